"""When a version 2 approval lapses, and the cause that it names."""

import pytest

from tests.support.common import DM, run_cli, write_files
from tests.support.linked_study import LINKED_STUDY, load_calculators
from tests.support.review_scenarios import COMMENT, ReviewScenario, approve_all, fill_row
from yamaa_docs import load
from yamaa_docs.reader.producers import ProducerFinder
from yamaa_docs.reader.yaml_loader import YamlLoader
from yamaa_docs.review.fingerprint import calculator as calculator_module
from yamaa_docs.review.fingerprint.calculator_v1 import FingerprintCalculatorV1
from yamaa_docs.review.fingerprint.schema_v1 import SCHEMA_V1
from yamaa_docs.review.fingerprint.schema_v2 import UNORDERED_KEYS

SYS = """  - {id: sys, dataset: RAW, derivations: {VSTESTCD: "'SYSBP'", VSSTRESN: RAW.SYS}}\n"""
DIA = """  - {id: dia, dataset: RAW, derivations: {VSTESTCD: "'DIABP'", VSSTRESN: RAW.DIA}}\n"""
SWAP_TEMPLATES = ("sdtm/vs.yaml", SYS + DIA, DIA + SYS)
CHANGE_AGE = ("sdtm/dm.yaml", "RAW.YEARS", "RAW.SITE")
UNBLIND = ("sdtm/dm.yaml", "blinded/", "unblinded/")


def get_fingerprint(path, subject):
    return load_calculators(path)[subject[0]][1].get_fingerprint(subject)


def replace_text(directory, name, old, new):
    text = (directory / name).read_text("utf-8")
    assert old in text
    (directory / name).write_text(text.replace(old, new), "utf-8")


def compare_stored(path, subject, stored):
    _, calculator = load_calculators(path)[subject[0]]
    return calculator.compare_fingerprint(subject, stored), calculator.describe_change(
        subject, stored
    )


def compare_after_changes(directory, subject, *changes, files=LINKED_STUDY):
    stored = get_fingerprint(write_files(directory, files), subject)
    assert stored
    for change in changes:
        replace_text(directory, *change)
    return compare_stored(directory, subject, stored)


def parse_variable(qualified_name):
    dataset_name, name = qualified_name.split(".")
    return dataset_name, "variable", name


def get_version_1_fingerprint(path, subject):
    (study,) = load(path)
    finder = ProducerFinder(YamlLoader(), study.directory, [study])
    return FingerprintCalculatorV1(study, finder).get_fingerprint(subject)


@pytest.mark.parametrize(
    ("variable", "changes", "cause"),
    [
        ("DM.AGE", [CHANGE_AGE], "its rule"),
        ("DM.AGE", [("sdtm/dm.yaml", "label: Age", "label: Years")], "its label"),
        ("DM.AGE", [("sdtm/dm.yaml", "AGE, type: int", "AGE, type: float")], "its type"),
        ("DM.AGE", [UNBLIND], "input RAW"),
        (
            "DM.AGE",
            [("sdtm/dm.yaml", "keys:", "filter: RAW.ARM = 'A'\nkeys:")],
            "the row construction",
        ),
        ("DM.SEXL", [("sdtm/dm.yaml", "Male: M, Female: F", "Male: F, Female: M")], "DM.SEX"),
        ("DM.SEXL", [("sdtm/dm.yaml", "source: SEX", "source: ARM")], "its rule"),
        ("DM.AGE", [("sdtm/dm.yaml", "RAW.SUBJECT", "RAW.ID")], "something that it depends on"),
        ("ADSL.AGE", [CHANGE_AGE], "DM.AGE"),
        ("ADSL.OLDFL", [CHANGE_AGE], "ADSL.AGE"),
        (
            "ADSL.AGE",
            [CHANGE_AGE, ("adam/adsl.yaml", "label: Age", "label: Years")],
            "its label and DM.AGE",
        ),
        ("ADSL.TRT", [UNBLIND], "DM.ARM and the rows of DM"),
        ("ADSL.FIRSTVAL", [("adam/adsl.yaml", "keep: first", "keep: last")], "lookup FIRST"),
        ("ADSL.FIRSTVAL", [SWAP_TEMPLATES], "something that it depends on"),
        ("ADSL.SITESEQ", [CHANGE_AGE], "something that it depends on"),  # DM is sorted by AGE
        ("ADEFF.OLDFL", [CHANGE_AGE], "ADSL.OLDFL"),
        ("VS.VSSEQ", [SWAP_TEMPLATES], "the order of the templates"),
    ],
)
def test_lapsed_approval_names_its_cause(tmp_path, variable, changes, cause):
    actual = compare_after_changes(tmp_path, parse_variable(variable), *changes)
    assert actual == ("changed", f"{cause} changed")


@pytest.mark.parametrize(
    ("variable", "change"),
    [
        ("VS.VSSTRESN", SWAP_TEMPLATES),
        ("ADVS.AVAL", SWAP_TEMPLATES),
        ("ADSL.TRT", CHANGE_AGE),
        ("ADSL.AGE", ("sdtm/dm.yaml", "label: Age", "label: Years")),
        ("ADVS.AVAL", ("adam/advs.yaml", "'SYSBP', 'SBP'", "'SBP', 'SYSBP'")),
        (
            "ADVS.AVAL",
            (
                "adam/advs.yaml",
                "VS.VSTESTCD IN ('SYSBP', 'SBP') AND VS.VSDY > 0",
                "VS.VSDY > 0 AND VS.VSTESTCD IN ('SYSBP', 'SBP')",
            ),
        ),
    ],
)
def test_approval_stands_if_values_cannot_change(tmp_path, variable, change):
    assert compare_after_changes(tmp_path, parse_variable(variable), change) == ("same", "")


def test_approval_lapses_with_codelist_of_upstream_project(tmp_path):
    mapping = "mapping: {source: SEX, dict: {F: Woman, M: Man}}"
    spec = LINKED_STUDY["sdtm/dm.yaml"].replace(mapping, "decode: {source: SEX, codelist: SEX}")
    subject = parse_variable("ADEFF.SEXL")
    write_files(tmp_path, LINKED_STUDY | {"sdtm/dm.yaml": spec})
    stored = get_fingerprint(tmp_path / "efficacy", subject)
    replace_text(tmp_path, "sdtm/project.yaml", "Female", "Woman")
    actual = compare_stored(tmp_path / "efficacy", subject, stored)
    assert actual == ("changed", "ADSL.SEXL changed")


def test_approval_stands_after_key_pairs_are_reordered(tmp_path):
    spec = LINKED_STUDY["adam/adsl.yaml"].replace(
        "VS, key: [USUBJID]", "VS, key: {USUBJID: USUBJID, VSDY: AGE}"
    )
    change = ("adam/adsl.yaml", "USUBJID: USUBJID, VSDY: AGE", "VSDY: AGE, USUBJID: USUBJID")
    files = LINKED_STUDY | {"adam/adsl.yaml": spec}
    assert compare_after_changes(
        tmp_path, parse_variable("ADSL.FIRSTVAL"), change, files=files
    ) == ("same", "")


@pytest.mark.parametrize("change", [UNBLIND, SWAP_TEMPLATES])
def test_sign_off_lapses_with_upstream_change(tmp_path, change):
    assert compare_after_changes(tmp_path, ("ADSL", "revision", "1"), change) == ("changed", "")


@pytest.mark.parametrize("prefix", ["/data", "C:/data"])
def test_absolute_input_path_is_covered_as_written(tmp_path, prefix):
    files = {"dm.yaml": DM.replace("raw.csv", f"{prefix}/blinded/raw.csv")}
    subject = parse_variable("DM.AGE")
    stored = get_fingerprint(write_files(tmp_path / "copy", files), subject)
    actual = compare_after_changes(
        tmp_path / "study", subject, ("dm.yaml", "blinded", "open"), files=files
    )
    assert actual == ("changed", "input RAW changed")
    assert stored == get_fingerprint(write_files(tmp_path / "study", files), subject)


@pytest.mark.parametrize(
    ("variable", "path"),
    [
        ("ADVS.TRT", "adam"),
        ("ADVS.TRT", "adam/project.yaml"),
        ("ADVS.TRT", "adam/advs.yaml"),
        ("ADEFF.SEXL", "efficacy"),
        ("ADEFF.LASTVAL", "efficacy/adeff.yaml"),
    ],
)
def test_fingerprint_is_independent_of_path_and_location(tmp_path, variable, path):
    subject = parse_variable(variable)
    expected = get_fingerprint(write_files(tmp_path / "study", LINKED_STUDY), subject)
    (tmp_path / "elsewhere").mkdir()
    moved_directory = (tmp_path / "study").rename(tmp_path / "elsewhere" / "renamed")
    assert get_fingerprint(moved_directory / path, subject) == expected


def test_producer_with_an_error_is_not_compared(tmp_path):
    subject = parse_variable("ADEFF.TRT")
    stored = get_fingerprint(write_files(tmp_path, LINKED_STUDY), subject)
    replace_text(tmp_path, "adam/adsl.yaml", "AGE >= 65", "AGE >=")
    assert compare_stored(tmp_path / "efficacy", subject, stored) == ("unknown", "")


def test_version_1_approval_with_uncovered_producer_is_not_compared(tmp_path):
    write_files(tmp_path, LINKED_STUDY)
    matches = {}
    for directory, variable in [("sdtm", "DM.AGE"), ("adam", "ADSL.AGE"), ("adam", "ADVS.TRT")]:
        subject = parse_variable(variable)
        stored = get_version_1_fingerprint(tmp_path / directory, subject)
        matches[variable], _ = compare_stored(tmp_path, subject, stored)
    assert matches == {"DM.AGE": "same", "ADSL.AGE": "unknown", "ADVS.TRT": "unknown"}


def test_lapsed_version_1_approval_names_no_cause(tmp_path):
    subject = parse_variable("DM.AGE")
    stored = get_version_1_fingerprint(write_files(tmp_path, LINKED_STUDY) / "sdtm", subject)
    replace_text(tmp_path, *CHANGE_AGE)
    assert compare_stored(tmp_path, subject, stored) == ("changed", "")


def test_version_1_is_not_computed_for_version_2_entries(tmp_path, monkeypatch):
    monkeypatch.setattr(calculator_module, "FingerprintCalculatorV1", None)
    assert compare_after_changes(tmp_path, parse_variable("ADSL.AGE"), CHANGE_AGE)[0] == "changed"


@pytest.mark.parametrize("stored", ["v2.", "v2.0", "v2.0.0.0", "v2.....", "text"])
def test_damaged_fingerprint_lapses_without_a_cause(tmp_path, stored):
    write_files(tmp_path, {"dm.yaml": DM})
    assert compare_stored(tmp_path, parse_variable("DM.AGE"), stored) == ("changed", "")


def test_fingerprint_length_is_bounded(tmp_path):
    names = [f"V{index}" for index in range(200)]
    columns = [f"  - {{name: {name}, type: int, derivation: AGE + 1}}\n" for name in names]
    columns.append(f"  - {{name: TOTAL, type: int, derivation: {' + '.join(names)}}}\n")
    files = {"dm.yaml": DM.replace("AGE]", "TOTAL]") + "".join(columns)}
    subject = parse_variable("DM.TOTAL")
    actual = compare_after_changes(tmp_path, subject, ("dm.yaml", "RAW.AGE", "RAW.X"), files=files)
    assert actual == ("changed", "something that it depends on changed")
    assert len(get_fingerprint(tmp_path, subject)) <= 50


DEFINITIONS = LINKED_STUDY | {
    "sdtm/dm.yaml": LINKED_STUDY["sdtm/dm.yaml"].replace(
        "Female: F}", f"Female: F, {', '.join(f'K{index}: M' for index in range(60))}}}"
    ),
    "sdtm/vs.yaml": LINKED_STUDY["sdtm/vs.yaml"].replace(
        "label: Result",
        "label: Result, submission: {value_level: ["
        "{id: sys, where: {VSTESTCD: [SYSBP]}, length: 8},"
        " {id: dia, where: {VSTESTCD: [DIABP]}, length: 7}]}",
    ),
}
LOOKUP, RECODE = ("ADSL", "lookup", "FIRST"), ("DM", "recode", "SEX")
ENTRY, CODELIST = ("VS", "value_level", "VSSTRESN.sys"), ("DM", "codelist", "SEX")


@pytest.mark.parametrize(
    ("subject", "change", "cause"),
    [
        (LOOKUP, ("adam/adsl.yaml", "keep: first", "keep: last"), "its rule changed"),
        (LOOKUP, ("sdtm/vs.yaml", "RAW.DAY", "RAW.DAY + 1"), "VS.VSDY changed"),
        (LOOKUP, SWAP_TEMPLATES, "something that it depends on changed"),
        (LOOKUP, CHANGE_AGE, ""),
        (RECODE, ("sdtm/dm.yaml", "K7: M", "K7: F"), "its pairs changed"),
        (RECODE, ("sdtm/dm.yaml", "K7: M, K8: M", "K8: M, K7: M"), ""),
        (ENTRY, ("sdtm/vs.yaml", "length: 8", "length: 9"), "its metadata changed"),
        (ENTRY, ("sdtm/vs.yaml", "[SYSBP]", "[SBP]"), "its condition changed"),
        (ENTRY, ("sdtm/vs.yaml", "RAW.SYS", "RAW.SYS + 1"), "VS.VSSTRESN changed"),
        (ENTRY, ("sdtm/vs.yaml", "length: 7", "length: 9"), ""),
        (CODELIST, ("sdtm/project.yaml", "Female", "Woman"), "the codelist changed"),
        (CODELIST, CHANGE_AGE, ""),
    ],
)
def test_definition_lapses_only_with_its_own_meaning(tmp_path, subject, change, cause):
    actual = compare_after_changes(tmp_path, subject, change, files=DEFINITIONS)
    assert actual == ("changed" if cause else "same", cause)


@pytest.mark.parametrize(
    "kind", ["variable", "template", "lookup", "recode", "value_level", "codelist"]
)
def test_undefined_subject_has_no_fingerprint(tmp_path, kind):
    assert get_fingerprint(write_files(tmp_path, {"dm.yaml": DM}), ("DM", kind, "NONE")) == ""


def test_unordered_keys_are_keys_of_the_schema():
    for node_class, keys in UNORDERED_KEYS.items():
        assert set(keys) <= set(SCHEMA_V1[node_class].keys.values())


def test_status_and_workbook_show_the_cause(tmp_path):
    scenario = ReviewScenario(tmp_path)
    with scenario.review_workbook() as book:
        approve_all(book)
    scenario.edit_spec("dm.yaml", "MONTHS / 12", "MONTHS / 13")
    output = run_cli("review", "status", scenario.specs).stdout
    assert "  AGE: its rule changed\n" in output
    assert "  AGE: DM.AGE changed\n  OLDFL: ADSL.AGE changed\n" in output
    with scenario.review_workbook() as book:
        rows = list(book["ADSL"].values)
        headings = next(row for row in rows if COMMENT in row)
        comment = next(row for row in rows if "AGE" in row)[headings.index(COMMENT)]
        fill_row(book["ADSL"], "AGE", comment=f"{comment}\nWhy 13?")
    stored_text = (scenario.specs / "reviews.yaml").read_text("utf-8")
    assert comment == "Since approval, DM.AGE changed."
    assert "Why 13?" in stored_text
    assert "Since approval" not in stored_text
