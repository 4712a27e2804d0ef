"""The `layout` setting adapts the sheets of every format to a sponsor's template."""

import pytest
from lxml import html

from tests.support.common import EXAMPLE, run_cli
from tests.support.review_scenarios import (
    STUDY,
    ReviewScenario,
    find_row,
    get_headings,
    get_statuses,
)
from yamaa_docs.services.build import load_publication
from yamaa_docs.settings.layout import COLUMN_KEYS, VARIABLE_FIELDS

LAYOUT = """\
layout:
  sdtm_mapping:
    title: Variables
    rename: {rule: Derivation, review_status: Verdict}
    hide: [length, core, kind, order, terms, comment, origin, annotations]
    add:
      - {title: Key, field: key}
      - {title: CRF page, annotation: page}
      - {title: Owner, text: Sponsor}
      - Remarks
    order: [Key, name, rule]
"""
HEADINGS = [
    *("Key", "Variable Name", "Derivation", "Variable Label", "Type", "Details", "Source"),
    *("CRF page", "Owner", "Remarks", "Verdict", "Reviewer comment"),
]


def create_scenario(directory, layout):
    scenario = ReviewScenario(directory, STUDY | {"yamaa-docs.yaml": layout})
    scenario.edit_spec("dm.yaml", "label: Subject,", "label: Subject, metadata: {page: '3'},")
    return scenario


def test_layout_applies_to_every_format(tmp_path):
    scenario = create_scenario(tmp_path, LAYOUT)
    workbook = scenario.build("xlsx,md,html")
    assert get_headings(workbook["DM"]) == [
        *HEADINGS[:-2],
        "See also",
        "Verdict",
        "Your decision",
        "Reviewer comment",
    ]
    row = find_row(workbook["DM"], "USUBJID")
    assert [row[title].value for title in ("Key", "CRF page", "Owner")] == [1, "3", "Sponsor"]
    assert "Computational Method" in get_headings(workbook["ADSL"])
    markdown = (scenario.site / "markdown/dm.md").read_text("utf-8")
    assert f"## Variables\n\n| {' | '.join(HEADINGS[:-2])} |\n" in markdown
    assert "An origin in italics" not in markdown
    table_headers = html.parse(scenario.site / "dm.html").iter("thead")
    assert [title for title in HEADINGS[:-2] if title != "Details"] in [
        [th.text_content().strip() for th in header.iter("th")] for header in table_headers
    ]


def test_review_imports_after_layout_change(tmp_path):
    scenario = create_scenario(tmp_path, LAYOUT)
    workbook = scenario.build()
    row = find_row(workbook["DM"], "AGE")
    row["Verdict"].value, row["Remarks"].value = "Approved", "Seen"
    (scenario.specs / "yamaa-docs.yaml").unlink()
    scenario.import_workbook(workbook)
    assert scenario.read_entries()[1]["text"] == "Seen"
    assert get_statuses(scenario.build())["DM.AGE"] == "Approved"


@pytest.mark.parametrize("title", ["Source", "Details"])
def test_added_column_can_have_the_title_of_a_standard_column(title, tmp_path):
    scenario = create_scenario(
        tmp_path, f"layout: {{mapping: {{add: [{title}], order: [{title}]}}}}"
    )
    workbook = scenario.build()
    sheet = workbook["DM"]
    assert get_headings(sheet).count(title) == 2
    sheet["A3"] = "Seen"
    scenario.import_workbook(workbook)
    assert [entry["text"] for entry in scenario.read_entries()] == ["Seen"]


def test_every_variable_field_can_be_added(tmp_path):
    added_columns = ", ".join(f"{{title: x{name}, field: {name}}}" for name in VARIABLE_FIELDS)
    workbook = create_scenario(tmp_path, f"layout: {{mapping: {{add: [{added_columns}]}}}}").build()
    row = find_row(workbook["DM"], "SEX")
    values = {name: value for name in VARIABLE_FIELDS if (value := row[f"x{name}"].value)}
    assert values == {"dataset": "DM", "order": 3, "codelist": "SEX", "mandatory": "No"}


def test_column_keys_cover_every_sheet():
    (document,) = load_publication(EXAMPLE, examples=False)[0].studies
    for dataset_document in document.datasets.values():
        for sheet in dataset_document.sheets_for_review:
            keys = {heading.key for table in sheet.tables for heading in table.headings}
            assert {key for key in keys if ":" not in key} <= {*COLUMN_KEYS[sheet.kind]}


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ("maping: {hide: [core]}", "1:10: the field `maping` of `layout`"),
        ("mapping: {hide: [lenght]}", "1:27: `lenght` is not a column of `mapping`; did you mean"),
        ("mapping: {rename: {Conversion Definition: X}}", "; choose from dataset, name, label"),
        ("mapping: {hide: [rule]}", "`rule` cannot be hidden"),
        ("mapping: {rename: {core: X}, add: [x]}", "two columns are headed x"),
        ("mapping: {add: [{title: X, field: rol}]}", "did you mean role?"),
        ("mapping: {add: [{title: X, field: role, text: a}]}", "either `field` or `text`"),
        ("lookups: {add: [{title: X, field: role}]}", "`field` needs a sheet of variables"),
        ("mapping: {order: name}", "`order` must be a list"),
    ],
)
def test_invalid_layout_is_reported(tmp_path, layout, message):
    result = run_cli("check", create_scenario(tmp_path, f"layout: {{{layout}}}").specs)
    assert result.exit_code == 1
    assert message in result.stderr
