"""An authored method that contradicts its rule is marked, is reported, and can be replaced."""

import pytest

from tests.support.common import run_cli
from tests.support.define_xml import (
    get_method,
    list_gaps,
    load_test_publication,
    render_document,
    write_submission,
)

YES_OR_MISSING = {"case": [{"when": "RAW.MONTHS > 1", "then": "'Y'"}]}
YES_OR_NO = {"case": [{"when": "RAW.MONTHS > 1", "then": "'Y'"}, {"otherwise": "'N'"}]}
WRONG_METHOD = "Y if over a month old, otherwise N"


def build_column(method, derivation=YES_OR_MISSING, **metadata):
    origins = [{"type": "Derived", "source": "Sponsor"}]
    submission = {"length": 9, "origins": origins, "method": method, **metadata}
    return {"derivation": derivation, "submission": submission}


def write_flag(directory, *arguments, settings=None, **metadata):
    if settings:
        (directory / "yamaa-docs.yaml").write_text(settings)
    return write_submission(directory, {"dm.columns.OLDFL": build_column(*arguments, **metadata)})


def get_sheet(file, kind="mapping"):
    sheets = load_test_publication(file).studies[0].datasets["DM"].sheets
    return next(sheet for sheet in sheets if sheet.kind == kind)


def get_last_method_cell(sheet):
    (table,) = sheet.tables
    return table.rows[-1].cells[table.find_column_index("method")]


@pytest.mark.parametrize(
    ("method", "derivation", "conflict"),
    [
        (WRONG_METHOD, YES_OR_MISSING, 'gives "N", which its derivation never does'),
        ("If old then OLDFL='Y'. Otherwise OLDFL='N'", YES_OR_MISSING, 'gives "N"'),
        ('"YES" if over a month old.', YES_OR_MISSING, 'gives "YES"'),
        ("Y if old. Null otherwise", YES_OR_NO, "gives missing"),
        ("Y if RAW.YEARS is positive", YES_OR_NO, "names RAW.YEARS, which its derivation never"),
        ("Y if YEARS > 1", YES_OR_NO, "names YEARS,"),
        ("MONTHS / DAYS", YES_OR_NO, "names DAYS,"),
        ("{case: [{when: RAW.MONTHS > 1}]}", YES_OR_NO, "is YAML"),
        ("case:\n  - when: RAW.MONTHS > 1", YES_OR_NO, "is YAML"),
    ],
)
def test_conflict_is_marked_reported_and_makes_draft(method, derivation, conflict, tmp_path):
    file = write_flag(tmp_path, method, derivation)

    (message,) = list_gaps(file)

    assert message.startswith(f"the method of DM.OLDFL {conflict}")
    assert render_document(file).get("Context") == "Other"
    cell = get_last_method_cell(get_sheet(file))
    assert cell.startswith(f"{method}\nCONTRADICTS THE RULE: this text {conflict}")


@pytest.mark.parametrize(
    "method",
    [
        "Y if MONTHS > 1, otherwise null",
        "OLDFL='Y' if the reason is 'N' or \"X=1\"; see the SAP and the CRF.",
        "Y if AGE >= 1, within USUBJID = the subject",
        "Note: set as in the protocol. Otherwise 3 months are assumed.",
        "Y if RAW.MONTHS is above 1; ADY and other variables use it.",
    ],
)
def test_consistent_method_is_not_marked(method, tmp_path):
    file = write_flag(tmp_path, method)

    assert list_gaps(file) == []
    assert get_last_method_cell(get_sheet(file)) == method


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("Computed from MONTHS.", ["the method of DM.SITE is a copy of the method of OLDFL"]),
        ("See the SAP.", []),
    ],
)
def test_shared_text_is_copy_only_if_it_fits_another_variable(method, expected, tmp_path):
    changes = {
        "dm.columns.OLDFL": build_column(method),
        "dm.columns.SITE": build_column(method, "RAW.SITE"),
    }

    messages = list_gaps(write_submission(tmp_path, changes))

    assert [message.partition(";")[0] for message in messages] == expected


def test_entries_are_checked_and_inherited_conflict_is_reported_once(tmp_path):
    entries = [
        {"id": "F", "where": {"SEX": ["F"]}},
        {"id": "M", "where": {"SEX": ["M"]}, "method": "RAW.YEARS"},
    ]
    file = write_flag(tmp_path, WRONG_METHOD, value_level=entries)

    assert sorted(message.split()[3] for message in list_gaps(file)) == ["DM.OLDFL", "DM.OLDFL.M"]
    assert "CONTRADICTS THE RULE" in get_last_method_cell(get_sheet(file, "value_level"))


def test_authored_text_is_submitted_by_default(tmp_path):
    file = write_flag(tmp_path, WRONG_METHOD)

    assert get_method(render_document(file), "DM.OLDFL") == WRONG_METHOD
    assert "Define-XML submits that text, not the rule" in get_sheet(file).footnotes[-1]


def test_setting_submits_generated_text(tmp_path):
    method = {"description": WRONG_METHOD, "expression": {"context": "R", "code": "x"}}
    file = write_flag(tmp_path, method, settings="define: {methods: generated}")

    root = render_document(file)

    assert get_method(root, "DM.OLDFL").startswith('"Y" if RAW.MONTHS is above 1; otherwise miss')
    assert (root.get("Context"), root.xpath("//FormalExpression")) == ("Submission", [])
    assert list_gaps(file) == []
    assert "submits a method generated from the rule" in get_sheet(file).footnotes[-1]


def test_setting_keeps_authored_text_of_undescribed_rule(tmp_path):
    file = write_flag(tmp_path, "A guess.", {"guess": {}}, settings="define: {methods: generated}")

    assert get_method(render_document(file), "DM.OLDFL") == "A guess."


@pytest.mark.parametrize("settings", ["define: {methods: ours}", "define: {method: generated}"])
def test_invalid_setting_is_located_error(settings, tmp_path):
    result = run_cli("check", write_flag(tmp_path, "Text.", settings=settings))

    assert result.exit_code == 1 and "yamaa-docs.yaml:1:" in result.stderr
