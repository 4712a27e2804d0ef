"""Render the sentences of each wording fixture.

Run this module to write them into the fixtures and to regenerate docs/wording.md.
"""

import tempfile
from pathlib import Path

from tests.support.wording_fixtures import WORDING, load_fixtures, parse_fixtures
from yamaa_docs.model.base import walk_nodes
from yamaa_docs.services.build import load_publication
from yamaa_docs.sheets.tables import render_cell_text

_RULE_SHEETS = ("mapping", "working")
_FILE_ATTRIBUTES = ("Input ", "Output", "Sort order")


def list_unexpected_problems(fixture, problems):
    """A rejection is expected only if every proof of `fixture` shows that the run fails."""
    if fixture.proofs and all(proof.expected_error for proof in fixture.proofs):
        return [problem for problem in problems if "yamaa refuses" not in problem.message]
    return problems


def load_document(fixture, directory):
    publication, reading = load_publication(fixture.write(directory))
    problems = list_unexpected_problems(fixture, reading.problems)
    assert not problems, "\n".join(map(str, problems))
    return publication.studies[0].datasets[fixture.domain]


def render_sentences(fixture, directory):
    """Render each rule as `name: text`. Omit files and the automatic ID unless they are tested."""
    document = load_document(fixture, directory)
    spec_text = "".join(fixture.files.values())
    entries = []
    for sheet in document.sheets:
        for table in sheet.tables:
            for row in table.rows:
                cells = {
                    heading.key: render_cell_text(cell)
                    for heading, cell in zip(table.headings, row.cells, strict=True)
                }
                entries += _extract_entries(sheet.kind, cells, document, spec_text, fixture)
    return "".join(f"{name}: {text}".replace("\n", "\n    ") + "\n" for name, text in entries)


def _extract_entries(sheet_kind, cells, document, spec_text, fixture):
    if sheet_kind in _RULE_SHEETS and (cells["name"] != "ID" or "name: ID" in spec_text):
        details = f"\nDetails: {cells['details']}" if cells.get("details") else ""
        return [(cells["name"], cells["rule"] + details)]
    if sheet_kind == "rows" and "name" in cells:
        text = f"Made from: {cells['makes']}\nInclude when: {cells['include']}"
        return [(f"Template {cells['name']}", text)]
    if sheet_kind == "rows" and ("keys:" in spec_text or document.dataset.filter):
        return [("Rows", cells["rule"])]
    if sheet_kind == "lookups":
        return [(f"Lookup {cells.pop('name')}", "\n".join(filter(None, cells.values())))]
    if sheet_kind == "checks":
        return [("Check", f"{cells['rule']} ({cells['severity']})")]
    if sheet_kind == "recodes":
        return [(f"Table {cells['name']}", f"{cells['from']} to {cells['to']}")]
    if sheet_kind == "value_level":
        return [(f"{cells['variable']} where", cells["where"])]
    if sheet_kind == "dataset" and fixture.path.stem == "lookups" and " matches " in cells["value"]:
        return [(cells["attribute"], cells["value"])]
    is_about_files = fixture.path.stem in ("inputs-and-output", "layers", "newer-releases")
    if (
        sheet_kind == "dataset"
        and is_about_files
        and cells["attribute"].startswith(_FILE_ATTRIBUTES)
    ):
        section = "input" if cells["attribute"].startswith("Input") else "output"
        return [(cells["attribute"], cells["value"])] if f"{section}:" in spec_text else []
    return []


MANUAL = WORDING.parent.parent / "docs" / "wording.md"
_FAMILIES = (
    *("values-and-conversion", "formulas", "conditions", "choices", "text", "dates", "windows"),
    *("aggregates", "lookups", "rows", "odm-and-functions", "checks", "newer-releases"),
)
_INTRODUCTION = """\
# How each operation is worded

One example of each construct, generated from the fixtures by \
`python -m tests.support.wording_snapshots`. Each
heading links to the fixtures of its family, which cover every field and prove each edge case on
the yamaa engine. Each rule is followed by its "Details", which have their own column on a sheet.
What holds for every rule stands once, under "How to read this" in each document.
"""


def render_manual(directory):
    """Render docs/wording.md from the first fixture of each family and of each model class."""
    sections, documented_classes = [_INTRODUCTION], set()
    for family in _FAMILIES:
        path = WORDING / f"{family}.md"
        title = path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
        sections.append(f"## [{title}](../tests/wording/{path.name})\n")
        for index, fixture in enumerate(parse_fixtures(path)):
            dataset = load_document(fixture, Path(directory, fixture.id)).dataset
            node_classes = {type(node) for node in walk_nodes(dataset)}
            if index == 0 or not node_classes <= documented_classes:
                documented_classes |= node_classes
                spec, text = fixture.files["spec.yaml"], fixture.sentences
                sections.append(
                    f"### {fixture.title}\n\n```yaml\n{spec}```\n\n```text\n{text}```\n"
                )
    return "\n".join(sections)


def refresh_fixtures():
    for fixture in reversed(load_fixtures()):
        with tempfile.TemporaryDirectory() as directory:
            block = f"```text\n{render_sentences(fixture, directory)}```\n"
        lines = fixture.path.read_text(encoding="utf-8").splitlines(keepends=True)
        start, stop = fixture.sentences_span
        lines[start:stop] = [block if start < stop else f"\n{block}"]
        fixture.path.write_text("".join(lines), encoding="utf-8", newline="\n")
    with tempfile.TemporaryDirectory() as directory:
        MANUAL.write_text(render_manual(directory), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    refresh_fixtures()
