"""The `history` setting: which text of earlier revisions is published."""

import re
import zipfile

import pytest

from tests.support.common import DM, run_cli, write_files
from tests.support.repositories import ScratchRepository, needs_git
from tests.support.review_scenarios import ReviewScenario, find_row
from yamaa_docs.history import revisions
from yamaa_docs.services.build import load_publication
from yamaa_docs.sheets.tables import render_cell_text
from yamaa_docs.writers.registry import FORMATS

pytestmark = needs_git

# Each `@` becomes a unique token. A line that ends in `#?` is valid to delete.
TOKEN_TEMPLATES = {
    "project.yaml": """\
yamaa: "1.0"
type: project
sdtm: {specs: [dm.yaml]}
functions:
  - name: score
    description: @
    returns: str
    params: [{name: x, type: str, default: @}]
    implementations: {r: @, @: code}
codelists:
  - codelists:
      - id: KEPT
        name: @
        alias: @  #?
        format_name: @  #?
        items:
          - {value: A, decode: @, alias: @}
          - {value: @, decode: @}  #?
          - {value: @}  #?
      - {id: <codelist>, name: @, external: {dictionary: @, version: @, href: @}}
""",
    "dm.yaml": """\
yamaa: "1.0"
type: spec
domain: DM
keys: [USUBJID, TEST]
metadata: {@: @, owner: @}  #?
submission: {label: @, structure: @, class: @, comment: @, artifact: @}  #?
input:
  RAW: @.csv
  EX: {path: @/ex.csv, key: [USUBJID]}
intermediates:
  - {id: DOSE, dataset: EX, key: [USUBJID], filter: "EX.KIND = '@'", order_by: [EX.D], keep: last}
output:
  path: @.csv
  columns:
    - USUBJID
    - TEST
    - SHORT
    - LONG
    - USER
    - TOTAL
    - SCORE
    - EXTRA  #?
    - NOVEL  #?
verifications:  #?
  - assert: {id: @, require: "USUBJID <> '@'"}  #?
rows:
  - {id: first, dataset: RAW, filter: "RAW.SITE <> '@'", derivations: {TEST: "'@'"}}
  - {id: second, dataset: RAW, filter: "RAW.SITE = '@'", derivations: {TEST: "'@'"}}  #?
columns:
  - name: USUBJID
    type: str
    label: @  #?
    derivation: RAW.SUBJECT
    metadata: {@: @, note: @}  #?
    verifications: [{matches: {pattern: @}}, {allowed_values: {values: [@]}}]  #?
    submission:
      codelist: KEPT
      comment: {text: @, oid: @}  #?
      method: {description: @, name: @, expression: {context: @, code: @}}  #?
      origins: [{type: Collected, description: @}]  #?
      role: @  #?
      display_format: @  #?
      value_level:  #?
        - {id: @, label: @, where: {TEST: [@]}, comment: @}  #?
        - {id: KEPT, label: @, where: {TEST: [@]}}  #?
  - {name: TEST, type: str, submission: {codelist: <codelist>}}
  - {name: SHORT, type: str, derivation: {mapping: {source: RAW.S, dict: {@: @}, unmapped: @}}}
  - {name: LONG, type: str, derivation: {mapping: {source: RAW.L, dict: pairs.yaml}}}
  - {name: HELPER, type: str, derivation: {case: [{when: "RAW.H = '@'", then: DOSE.D}]}}
  - {name: USER, type: str, derivation: {case: [{when: "HELPER = '@'", then: EX.D}]}}
  - name: TOTAL
    type: int
    derivation: {case: [{when: "RAW.T = '@'", then: <sum>}]}
  - {name: SCORE, type: str, derivation: {function: {name: score, args: {x: RAW.X}}}}
  - {name: EXTRA, type: str, label: @, derivation: "'@'"}  #?
  - {name: NOVEL, type: str, derivation: {@: {size: @}}}  #?
""".replace("<sum>", " + ".join(f"RAW.X{index}" for index in range(60))),
    "pairs.yaml": "".join(f"k{index}: v\n" for index in range(30))
    + "kept: @\n@: @  #?\n@: v  #?\n",
}
TOKEN = re.compile(r"zq\d+q", re.IGNORECASE)
TOKEN_COUNT = sum(text.count("@") for text in TOKEN_TEMPLATES.values())


def make_specs(generations, keep_optional_lines=True):
    """`generations` holds a digit for each `@`; changing it replaces that token."""
    tokens = (f"zq{generation}{index:03}q" for index, generation in enumerate(generations))
    codelist_id = f"zq{min(generations) // 2}9999q"
    files = {}
    for name, template in TOKEN_TEMPLATES.items():
        text = re.sub("@", lambda _: next(tokens), template).replace("<codelist>", codelist_id)
        files[name] = text if keep_optional_lines else re.sub(r"(?m)^.*#\?\n", "", text)
    return files


def find_published_tokens(repo):
    site = repo.directory.parent / "site"
    result = run_cli("build", repo.specs, "-o", site, "--format", ",".join(FORMATS))
    assert result.exit_code == 0, result.output
    contents = []
    for file in filter(lambda path: path.is_file(), site.rglob("*")):
        contents.append(file.read_bytes())
        if file.suffix == ".xlsx":
            with zipfile.ZipFile(file) as archive:
                contents += map(archive.read, archive.namelist())
    return find_tokens(content.decode(errors="ignore") for content in contents)


def find_tokens(texts):
    return {token.lower() for text in texts for token in TOKEN.findall(text)}


def get_descriptions(repo):
    rows = load_publication(repo.specs)[0].studies[0].revisions["DM"]
    return [render_cell_text(row.description) for row in rows]


@pytest.fixture
def repo(tmp_path):
    return ScratchRepository(tmp_path / "repo")


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize("keep_optional_lines", [True, False])
@pytest.mark.slow
def test_removed_tokens_are_in_no_output(repo, keep_optional_lines, is_committed):
    generations = [0] * TOKEN_COUNT
    repo.commit(make_specs(generations, keep_optional_lines=False))
    repo.commit(make_specs(generations))
    # Small commits, since a row with many changes exceeds its length limit and quotes none.
    for first_index in range(0, TOKEN_COUNT, 3):
        generations[first_index : first_index + 3] = [1] * 3
        repo.commit(make_specs(generations))
    current = make_specs([2] * TOKEN_COUNT, keep_optional_lines)
    repo.commit(current) if is_committed else write_files(repo.specs, current)
    current_tokens = find_tokens(current.values())
    assert not any("cannot be read" in text for text in get_descriptions(repo))
    published_tokens = find_published_tokens(repo)
    assert published_tokens - current_tokens == set()
    assert len(published_tokens) > len(current_tokens) / 2

    write_files(repo.specs, {"yamaa-docs.yaml": "history: full"})
    assert len(find_tokens(get_descriptions(repo)) - current_tokens) > TOKEN_COUNT


@pytest.mark.slow
def test_replaced_token_is_withheld_and_replacement_is_quoted(repo):
    generations = [0] * TOKEN_COUNT
    repo.commit(make_specs(generations))
    for index in range(TOKEN_COUNT):
        generations[index] = 1
        specs = make_specs(generations)
        write_files(repo.specs, specs | {"yamaa-docs.yaml": "history: full"})
        full_descriptions = get_descriptions(repo)
        full_tokens = find_tokens(full_descriptions)
        (repo.specs / "yamaa-docs.yaml").unlink()
        expected_tokens = full_tokens & find_tokens(specs.values())
        # The line "In the spec, ..." depends on both sides, so it is never quoted.
        if "In the spec" in "".join(full_descriptions):
            expected_tokens = set()
        assert find_tokens(get_descriptions(repo)) == expected_tokens, full_descriptions
        generations[index] = 0


@pytest.mark.slow
def test_deleted_line_is_withheld(repo):
    specs = make_specs([0] * TOKEN_COUNT)
    repo.commit(specs)
    withheld_tokens = set()
    for name, text in specs.items():
        for line in re.findall(r"(?m)^.*zq.*#\?\n", text):
            write_files(repo.specs, specs | {name: text.replace(line, "")})
            # Some lines are valid to delete only together.
            if load_publication(repo.specs)[0].studies:
                assert find_tokens(get_descriptions(repo)).isdisjoint(find_tokens([line])), line
                withheld_tokens |= find_tokens([line])
    assert len(withheld_tokens) > TOKEN_COUNT / 3


def test_superseded_values_are_not_quoted(repo):
    for label in ("Age", "Years", "Age in Years"):
        repo.commit({"dm.yaml": DM.replace("label: Age", f"label: {label}")})
    assert get_descriptions(repo)[1:] == [
        "Variable AGE: label changed.",
        "Variable AGE: label changed to “Age in Years”.",
    ]
    write_files(repo.specs, {"dm.yaml": DM})
    assert get_descriptions(repo)[1:] == [
        "Variable AGE: label changed from “Age”.",
        "Variable AGE: label changed.",
        "Variable AGE: label changed to “Age”. Not yet committed.",
    ]


def test_current_rule_types_and_names_are_quoted(repo):
    repo.commit({"dm.yaml": DM})
    repo.edit("dm.yaml", "RAW.AGE", "RAW.YEARS")
    repo.edit("dm.yaml", "domain: DM", "domain: DC")
    repo.edit("dm.yaml", "domain: DC", "domain: DM")
    headline, new_text = get_descriptions(repo)[1].split("\n")
    assert headline == "Variable AGE: rule changed:"
    assert new_text.startswith("- Now: ") and "RAW.YEARS" in new_text
    repo.edit("dm.yaml", "type: int", "type: float")
    assert get_descriptions(repo)[3:] == [
        "Dataset DM: name changed from “DC” to “DM”.",
        "Variable AGE: type changed from “integer” to “number”.",
    ]


def test_removed_members_are_counted(repo):
    specs = make_specs([0] * TOKEN_COUNT)
    repo.commit(specs)
    reduced = make_specs([0] * TOKEN_COUNT, keep_optional_lines=False)
    repo.commit({"pairs.yaml": reduced["pairs.yaml"]})
    repo.commit({"project.yaml": reduced["project.yaml"]})
    pairs, terms = get_descriptions(repo)[1:]
    assert pairs == "Variable LONG: 2 recode pairs removed."
    assert "Codelist KEPT: 2 terms removed." in terms.split("\n")


@pytest.mark.parametrize("value", ["off", "Off", "false", "no", '"off"'])
def test_history_off_has_one_row_and_reads_no_revision(repo, monkeypatch, value):
    repo.commit({"dm.yaml": DM, "yamaa-docs.yaml": f"history: {value}"})
    repo.edit("dm.yaml", "label: Age", "label: Years")
    monkeypatch.setattr(revisions, "VersionLoader", lambda _: pytest.fail("a revision was read"))
    document = load_publication(repo.specs)[0].studies[0]
    (row,) = document.revisions["DM"]
    assert row[:3] == (document.study.digest, "", "")


@pytest.mark.parametrize(
    ("value", "fix"), [("ful", "did you mean full?"), ("true", "choose from summary, full, off")]
)
def test_invalid_history_value_is_a_located_error(tmp_path, value, fix):
    write_files(tmp_path, {"dm.yaml": DM, "yamaa-docs.yaml": f"title: T\nhistory: {value}"})
    result = run_cli("check", tmp_path)
    assert result.exit_code == 1
    assert f"yamaa-docs.yaml:2:10: `{value}` is not a value of `history`; {fix}" in result.output


@pytest.mark.parametrize("signed_mode", ["full", "off"])
@pytest.mark.slow
def test_sign_off_is_shown_in_every_mode(repo, signed_mode):
    scenario = ReviewScenario(repo.directory)
    repo.commit({"yamaa-docs.yaml": f"history: {signed_mode}"})
    with scenario.review_workbook() as workbook:
        find_row(workbook["Revision history"], "DM")["Sign-off"].value = "Signed by me"
    for mode in ("summary", "full", "off"):
        write_files(repo.specs, {"yamaa-docs.yaml": f"history: {mode}"})
        sign_off = find_row(scenario.build()["Revision history"], "DM")["Sign-off"].value
        assert re.fullmatch(r"Signed by me \(\d{4}-\d\d-\d\d, specs version \w{8}\)", sign_off)
    repo.edit("dm.yaml", "RAW.SEX", "RAW.GENDER")
    for mode in ("summary", "full", "off"):
        write_files(repo.specs, {"yamaa-docs.yaml": f"history: {mode}"})
        scenario.build("md")
        markdown = (scenario.site / "markdown" / "dm.md").read_text("utf-8")
        assert re.search(r"(Changed since approval|on an earlier version).*Signed by me", markdown)
