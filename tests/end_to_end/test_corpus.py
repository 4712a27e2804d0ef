"""Every public spec is fully described, and selected cases have the expected content."""

import re

import pytest

from tests.support.common import BENCHMARKS, CORPUS, EXAMPLE, PILOT3, needs_shared, run_cli
from tests.support.wording_fixtures import load_fixtures
from tests.support.wording_snapshots import list_unexpected_problems
from yamaa_docs.prose.tree import LinkSpan, collect_spans
from yamaa_docs.services.build import load_publication
from yamaa_docs.sheets.tables import render_cell_text

RAW_SYNTAX = re.compile(
    r"\b(IS NULL|IS NOT|NOT IN|LIKE|BETWEEN|AND|OR|NULLIF|POWER|COUNT|ONLY|SELF|None)\b"
    r"|<>|>=|<=|str_\w+|[{}]|\.\*"
)


def load_documents(path):
    publication, reading = load_publication(path)
    assert reading.problems == []
    return [list(study.datasets.values()) for study in publication.studies]


def read_table(path, kind, dataset=None):
    """Return the headers of the first table of the sheet `kind`, and its rows by name."""
    (study,) = load_documents(path)
    (document,) = [document for document in study if dataset in (None, document.dataset.name)]
    first_table = next(sheet for sheet in document.sheets if sheet.kind == kind).tables[0]
    titles = [heading.title for heading in first_table.headings]
    rows = [
        dict(zip(titles, map(render_cell_text, row.cells), strict=True)) for row in first_table.rows
    ]
    return titles, {row.get("Variable Name") or row[titles[0]]: row for row in rows}


def assert_no_raw_syntax_or_broken_links(study):
    """Assert that raw syntax occurs only in quoted values, and that every link has a target row."""
    rows = [row for document in study for sheet in document.sheets for row in sheet.iterate_rows()]
    row_targets = {row.target for row in rows}
    for cell in (cell for row in rows for cell in row.cells if isinstance(cell, tuple)):
        for span in collect_spans(cell):
            if isinstance(span, str):
                assert not RAW_SYNTAX.search(span), render_cell_text(cell)
            elif isinstance(span, LinkSpan) and span.target:
                assert span.target in row_targets, f"{span.text} in {render_cell_text(cell)}"
        assert "Not described" not in render_cell_text(cell)


@pytest.mark.slow
@needs_shared
def test_corpus_rules_contain_no_raw_syntax():
    studies = load_documents(CORPUS)
    assert sum(map(len, studies)) >= 68
    for study in studies:
        assert_no_raw_syntax_or_broken_links(study)


@pytest.mark.slow
def test_example_and_fixture_rules_contain_no_raw_syntax(tmp_path):
    assert_no_raw_syntax_or_broken_links(load_documents(EXAMPLE)[0])
    for number, fixture in enumerate(load_fixtures()):
        publication, reading = load_publication(fixture.write(tmp_path / str(number)))
        assert list_unexpected_problems(fixture, reading.problems) == []
        assert_no_raw_syntax_or_broken_links(list(publication.studies[0].datasets.values()))


@pytest.mark.slow
@needs_shared
def test_strict_corpus_build_writes_every_dataset(tmp_path):
    result = run_cli("build", CORPUS, "-o", tmp_path, "--strict")
    assert result.exit_code == 0, result.output
    dataset_names = [
        document.dataset.name.lower() for study in load_documents(CORPUS) for document in study
    ]
    markdown_paths = [
        path for path in tmp_path.glob("*/markdown/*.md") if path.stem not in ("README", "sources")
    ]
    assert sorted(path.stem for path in markdown_paths) == sorted(dataset_names)
    for path in markdown_paths:
        assert "| Variable Name |" in path.read_text("utf-8"), path
        assert (path.parents[1] / f"{path.stem}.html").is_file(), path


@pytest.mark.slow
@needs_shared
def test_each_corpus_spec_passes_strict_check():
    spec_paths = [document.dataset.file for study in load_documents(CORPUS) for document in study]
    for file in spec_paths:
        result = run_cli("check", file, "--strict")
        assert result.exit_code == 0, result.output
        assert re.match(r"Checked [1-9]\d* datasets?: ", result.stdout), result.stdout
        assert [line for line in result.stderr.splitlines() if ": hint: " not in line] == []


@needs_shared
@pytest.mark.parametrize("case", ["sdtm-lb-compartments", "sdtm-lb-compartments-v1"])
def test_lb_compartments(case):
    titles, rows = read_table(BENCHMARKS / case, "mapping")
    assert titles == [
        *("Variable Name", "Variable Label", "Type", "Length", "Controlled Terms or Format"),
        *("Origin", "Core", "Conversion Definition", "Variable Type", "Variable Order"),
        *("Comments for Define", "Details", "Source"),
    ]
    rules = {name: row["Conversion Definition"] for name, row in rows.items()}
    assert rows["LBSEQ"]["Variable Order"] == "4"
    assert rules["DOMAIN"] == 'Set constant value "LB".'
    assert rules["LBSTRESN"] == "LBORRES as a number."
    assert "BX_RAW.LESRES" in rules["LBORRES"] and "BX_RAW.NLESRES" in rules["LBORRES"]
    assert (rows["LBORRES"]["Origin"], rows["LBLOC"]["Origin"]) == ("Collected", "Assigned")
    templates = read_table(BENCHMARKS / case, "rows")[1]
    assert templates["lesional"]["Include when"] == 'BX_RAW.COHORT is present and not "NONAD"'
    assert templates["non_lesional"]["Include when"] == "Always"
    assert read_table(BENCHMARKS / case, "codelists")[1]["LBSTAT"]["Permitted values"] == "NOT DONE"


@needs_shared
def test_adex_infusion_duration():
    case = BENCHMARKS / "adam-adex-infusion-duration"
    titles, rows = read_table(case, "mapping")
    assert titles == [
        *("Dataset Name", "Variable Name", "Variable Label", "Type"),
        *("Codelist/Controlled Terms", "Core", "Computational Method", "Origin"),
        *("Details", "Source"),
    ]
    assert rows["AVAL"]["Computational Method"].startswith(
        "First non-missing of COLLDUR and CALCDUR."
    )
    assert list(read_table(case, "working")[1]) == ["ASTDTM", "AENDTM", "COLLDUR"]


@needs_shared
def test_pilot_3_shows_authored_method_beside_rule():
    rows = read_table(PILOT3 / "submission" / "project.yaml", "mapping", "ADSL")[1]
    assert rows["AGE"]["Computational Method"] == "Copy value from DM.AGE."
    assert rows["TRTSDT"]["Computational Method"].startswith("Take EX.EXSTDTC of the record")
    assert rows["TRTSDT"]["Author's Method"].startswith("SV.SVSTDTC when")


@needs_shared
def test_analysis_time_shows_submission_format():
    rows = read_table(BENCHMARKS / "schema-time-column", "mapping")[1]
    assert rows["ASTTM"]["Codelist/Controlled Terms"] == "TIME8."
