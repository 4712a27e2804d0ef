"""A small study, and helpers that edit and import its workbook."""

import json
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import yaml

from tests.support.common import needs_program, run_cli, write_files

needs_libreoffice = needs_program("soffice")

STATUS, DECISION, COMMENT = "Review status", "Your decision", "Reviewer comment"
RULE = "Conversion Definition"
DEFINITION_SHEETS = ("Lookups", "Value level", "Codelists", "Recodes")

STUDY = {
    "project.yaml": """\
        yamaa: "1.0"
        type: project
        study: {id: S1, name: S1}
        codelists:
          - codelists:
              - id: SEX
                name: Sex
                data_type: text
                items: [{value: F, decode: Female}, {value: M, decode: Male}]
        sdtm:
          specs: [dm.yaml]
        adam:
          specs: [adsl.yaml, advs.yaml]
        """,
    "dm.yaml": """\
        yamaa: "1.0"
        type: spec
        domain: DM
        keys: [USUBJID]
        input:
          RAW: raw.csv
        output:
          path: dm.csv
          columns: [USUBJID, AGE, SEX, COUNTRY]
        columns:
          - {name: USUBJID, type: str, label: Subject, derivation: RAW.SUBJECT}
          - {name: MONTHS, type: int, label: Age in Months, derivation: RAW.MONTHS}
          - {name: AGE, type: int, label: Age, derivation: FLOOR(MONTHS / 12)}
          - name: SEX
            type: str
            label: Sex
            derivation: RAW.SEX
            submission: {codelist: SEX}
          - {name: COUNTRY, type: str, label: Country, derivation: "'USA'"}
        """,
    "adsl.yaml": """\
        yamaa: "1.0"
        type: spec
        domain: ADSL
        keys: [USUBJID]
        input:
          DM: {path: dm.csv, schema: dm.yaml}
          EX: ex.csv
        base: DM
        intermediates:
          - {id: FIRST, dataset: EX, key: [USUBJID], order_by: [EX.EXSTDTC], keep: first}
        output:
          path: adsl.csv
          columns: [USUBJID, AGE, OLDFL, SEXL, TRTSDT]
        columns:
          - {name: USUBJID, type: str, label: Subject, derivation: DM.USUBJID}
          - {name: AGE, type: int, label: Age, derivation: DM.AGE}
          - {name: OLDFL, type: str, label: Elderly, derivation: {flag: {condition: AGE >= 65}}}
          - name: SEXL
            type: str
            label: Sex in Words
            derivation: {decode: {source: DM.SEX, codelist: SEX}}
          - {name: TRTSDT, type: date, label: First Dose, derivation: FIRST.EXSTDTC}
        """,
    "advs.yaml": """\
        yamaa: "1.0"
        type: spec
        domain: ADVS
        keys: [USUBJID, PARAMCD]
        input:
          VS: {path: vs.csv, types: {HEIGHT: float, WEIGHT: float}}
        output:
          path: advs.csv
          columns: [USUBJID, PARAMCD, AVAL]
        columns:
          - {name: USUBJID, type: str, label: Subject, derivation: VS.USUBJID}
          - {name: PARAMCD, type: str, label: Parameter Code}
          - {name: AVAL, type: float, label: Analysis Value}
        rows:
          - id: height
            filter: VS.HEIGHT > 0
            derivations: {PARAMCD: "'HEIGHT'", AVAL: VS.HEIGHT}
          - id: weight
            derivations: {PARAMCD: "'WEIGHT'", AVAL: VS.WEIGHT}
        """,
}


VERSION_1_WORKBOOK = Path(__file__).parents[1] / "data" / "workbook_version_1.xlsx"
"""Built from TITLED_STUDY, in a directory named `specs`, by the first release."""
VERSION_2_WORKBOOK = VERSION_1_WORKBOOK.with_name("workbook_version_2.xlsx")
"""Built in the same way, with version 2 of the hidden sheet."""
TITLED_STUDY = {
    "yamaa-docs.yaml": "title: Study ABC\n",
    "dm.yaml": """\
        yamaa: "1.0"
        type: spec
        domain: DM
        keys: [USUBJID]
        input:
          RAW: raw.csv
        output:
          path: dm.csv
          columns: [STUDYID, USUBJID, AGE, SEX, RACE]
        columns:
          - {name: STUDYID, type: str, label: Study, derivation: "'ABC-101'"}
          - {name: USUBJID, type: str, label: Subject, derivation: {str_template: "ABC/{RAW.ID}"}}
          - {name: AGE, type: int, label: Age in Years, derivation: RAW.AGE}
          - {name: SEX, type: str, label: Sex, derivation: RAW.SEX}
          - {name: RACE, type: str, label: Race, derivation: RAW.RACE}
        """,
    "reviews.yaml": """\
        format: yamaa-docs-reviews
        version: 1
        reviews:
        - reviewer: Reviewer B
          date: '2020-01-02'
          entries:
          - {dataset: DM, variable: SEX, action: comment, text: As collected}
        """,
}


class ReviewScenario:
    """The study in `specs`, its output in `site`, and returned files beside them."""

    def __init__(self, directory, files=STUDY):
        self.directory = directory
        self.specs = write_files(directory / "specs", files)
        self.site = directory / "site"
        self.workbook = self.site / "mapping-spec.xlsx"
        self.reviews = self.specs / "reviews.yaml"

    def build(self, formats="xlsx"):
        result = run_cli("build", self.specs, "-o", self.site, "--format", formats)
        assert result.exit_code == 0, result.output
        return openpyxl.load_workbook(self.workbook) if "xlsx" in formats else None

    def edit_spec(self, name, old, new):
        text = (self.specs / name).read_text("utf-8")
        assert old in text
        (self.specs / name).write_text(text.replace(old, new))

    @contextmanager
    def review_workbook(self, reviewer="Reviewer A"):
        """Yield the workbook of a new build, and import it on exit."""
        book = self.build()
        yield book
        self.import_workbook(book, reviewer)

    def import_workbook(self, book, reviewer="Reviewer A"):
        book.save(self.directory / "returned.xlsx")
        return self.import_file(self.directory / "returned.xlsx", reviewer)

    def import_file(self, file, reviewer="Reviewer A"):
        result = run_cli("review", "import", file, self.specs, "--reviewer", reviewer)
        assert result.exit_code == 0, result.output
        return result.output

    def run_review(self, *arguments):
        """Run a subcommand of `review`, whose last positional argument is the specs."""
        return run_cli("review", *arguments, self.specs)

    def read_issues(self):
        return json.loads(self.run_review("status", "--json").stdout)["issues"]

    def read_issue_states(self):
        return {issue["text"]: issue["state"] for issue in self.read_issues()}

    def find_issue_id(self, text):
        (issue_id,) = (issue["id"] for issue in self.read_issues() if issue["text"] == text)
        return issue_id

    def read_entries(self):
        """Return the entries of reviews.yaml, without their fingerprints and review IDs."""
        reviews = (
            yaml.safe_load(self.reviews.read_bytes())["reviews"] if self.reviews.exists() else []
        )
        return [
            {key: value for key, value in entry.items() if key not in ("fingerprint", "review")}
            for review in reviews
            for entry in review["entries"]
        ]


def get_headings(sheet):
    return [cell.value for cell in sheet[1]]


def find_row(sheet, *names):
    """Return the cells, by heading, of the first row that holds all of `names`."""
    row = next(row for row in sheet.iter_rows(min_row=2) if {*names} <= {c.value for c in row})
    return dict(zip(get_headings(sheet), row, strict=True))


def fill_row(sheet, name, decision=None, comment=None):
    row = find_row(sheet, name)
    decision_cell = row.get(DECISION) or row[STATUS]  # a workbook of the first release
    decision_cell.value = decision or decision_cell.value
    row[COMMENT].value = comment or row[COMMENT].value


def get_statuses(book):
    """Return the status of each variable and template in `book`, by sheet title and row name."""
    statuses = {}
    for sheet in book:
        for values in sheet.iter_rows(min_row=2, values_only=True):
            row = dict(zip(get_headings(sheet), values, strict=True))
            if STATUS in row and sheet.title not in DEFINITION_SHEETS:
                name = row.get("Variable Name") or row.get("Template") or row.get("Dataset")
                statuses[f"{sheet.title}.{name}"] = row[STATUS]
    return statuses


def approve_all(book):
    """Approve each variable and template."""
    for sheet in book:
        if STATUS in get_headings(sheet) and sheet.title not in DEFINITION_SHEETS:
            for row in sheet.iter_rows(min_row=2):
                row[get_headings(sheet).index(DECISION)].value = "Approved"


def sign_off_all(book, text="Signed"):
    """Sign off the latest revision of each dataset, below any earlier sign-offs."""
    sheet = book["Revision history"]
    column_index = get_headings(sheet).index("Sign-off")
    for cell in {row[0].value: row[column_index] for row in sheet.iter_rows(min_row=2)}.values():
        cell.value = f"{cell.value or ''}\n{text}"


def read_all_text(book):
    sheets = (sheet for sheet in book if sheet.sheet_state == "visible")
    return "\n".join(
        str(value) for sheet in sheets for row in sheet.values for value in row if value
    )


def edit_zip_member(file, member_name, pattern, replacement):
    """Apply a regular expression substitution to one part of a workbook."""
    with ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[member_name], count = re.subn(pattern, replacement, members[member_name])
    assert count
    with ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def resave_with_libreoffice(file, extension="xlsx"):
    directory = Path(file).parent / "libreoffice"
    profile = f"-env:UserInstallation={(directory / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        extension,
        "--outdir",
        directory,
        file,
    ]
    subprocess.run(command, check=True, capture_output=True)
    return directory / f"{Path(file).stem}.{extension}"
