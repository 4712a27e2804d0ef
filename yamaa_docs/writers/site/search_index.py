"""The index for search, hover cards and lineage, as one script that loads on first use.

It is a script, not JSON, because a page at a `file:` URL cannot fetch a file. `js/shared.js`
unpacks it. Entries are arrays, because object keys would be a third of its size.
"""

import json
from collections.abc import Iterable, Iterator

from ...analysis.lineage import LineageEdges
from ...common.control_characters import escape_control_characters
from ...model.terminology import Codelist
from ...prose.tree import LinkTarget
from ...publication import DatasetDocument
from ...sheets.tables import Sheet
from .. import paths
from .anchors import format_anchor, get_anchor, get_panel_id
from .codelist_usages import format_usages_text
from .dataset_page import DatasetPage
from .markup import HtmlRenderer
from .study_site import StudySite

_INDEXED_SHEET_KINDS = ("rows", "lookups", "recodes", "checks")
_JSON_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


class SearchIndex:
    """Keeps only the encoded entry of each dataset, so that its page and caches can be freed."""

    def __init__(self, sites: list[StudySite]) -> None:
        self._sites = sites
        self._entries: dict[DatasetDocument, bytes] = {}

    def add_page(self, page: DatasetPage) -> None:
        """Index the dataset of `page`, reusing any cells that `page` has already rendered."""
        self._entries[page.document] = _encode_value(_pack_dataset(page))

    def render_script(self) -> bytes:
        studies = _enclose_array(map(self._encode_study, self._sites))
        # Browsers parse JSON about twice as fast as the same text as a JavaScript literal.
        return b"".join([b"receiveCatalogue(JSON.parse('", *studies, b"'));\n"])

    def _encode_study(self, site: StudySite) -> list[bytes]:
        documents = site.document.datasets.values()
        for document in documents:
            if document not in self._entries:
                self.add_page(DatasetPage(site, document))
        codelists = site.study.project.codelists.values()
        elements = [
            [_encode_value(escape_control_characters(site.study.name))],
            [_encode_value(site.document.output_prefix)],
            _enclose_array([self._entries[document]] for document in documents),
            [_encode_value([_pack_codelist(site, codelist) for codelist in codelists])],
        ]
        return _enclose_array(elements)


def _encode_value(value: object) -> bytes:
    """Return the JSON of `value`, escaped for a JavaScript string in single quotes."""
    return _JSON_ENCODER.encode(value).replace("\\", "\\\\").replace("'", "\\'").encode()


def _enclose_array(elements: Iterable[list[bytes]]) -> list[bytes]:
    """Return the chunks of a JSON array, given the chunks of each of its `elements`."""
    separated_chunks = [*(b",", *chunks) for chunks in elements]
    return [b"[", *separated_chunks[1:], b"]"]


def _pack_dataset(page: DatasetPage) -> list[object]:
    dataset = page.dataset
    sheets = [sheet for sheet in page.document.sheets if sheet.kind in _INDEXED_SHEET_KINDS]
    return [
        dataset.name,
        paths.get_page_path(dataset.name),
        escape_control_characters(dataset.metadata.label or ""),
        list(_pack_variables(page)),
        _pack_edges(page.site.document.lineage.get_row_sources(dataset.name)),
        [*_pack_sheet_rows(sheet, page.html_renderer) for sheet in sheets],
        dataset.model,
    ]


def _pack_variables(page: DatasetPage) -> Iterator[list[object]]:
    dataset = page.dataset
    lineage = page.site.document.lineage
    rule_html_by_target = dict(_render_rules(page))
    for name, variable in dataset.variables.items():
        target = LinkTarget(dataset.name, "variable", name)
        yield [
            name,
            get_anchor(target),
            escape_control_characters(variable.label or ""),
            rule_html_by_target[target],
            _pack_edges(lineage.find_variable_sources(dataset, variable)),
            int(name in dataset.working_variables),
        ]


def _render_rules(page: DatasetPage) -> Iterator[tuple[LinkTarget | None, str]]:
    """Yield the HTML of each variable's rule and details."""
    render_cell = page.html_renderer.render_cell
    for sheet in page.document.sheets:
        if sheet.kind not in ("mapping", "working"):
            continue
        for table in sheet.tables:
            rule_index = [heading.key for heading in table.headings].index("rule")
            details_index = table.find_column_index("details")
            for row in table.rows:
                html = render_cell(row.cells[rule_index])
                if details_index is not None and (details := row.cells[details_index]):
                    html += f'<div class="quiet-details">{render_cell(details)}</div>'
                yield row.target, html


def _pack_edges(edges: LineageEdges) -> list[list[object]]:
    """Pack lineage `edges`, adding the input's anchor for a field of an external input."""
    packed_edges = []
    for node, is_value_dependency in edges.items():
        packed_edge: list[object] = [
            node.dataset,
            escape_control_characters(node.name),
            int(is_value_dependency),
        ]
        if node.external:
            packed_edge.append(format_anchor("input", node.dataset))
        packed_edges.append(packed_edge)
    return packed_edges


def _pack_sheet_rows(sheet: Sheet, html_renderer: HtmlRenderer) -> Iterator[list[str]]:
    for table in sheet.tables:
        # The values that a row template assigns are indexed with the rules of those variables.
        column_indexes = [
            index
            for index, heading in enumerate(table.headings)
            if heading.key != "name" and not heading.key.startswith("variable:")
        ]
        for row in table.rows:
            html = " ".join([html_renderer.render_cell(row.cells[i]) for i in column_indexes])
            if row.target:
                yield [
                    escape_control_characters(row.target.name),
                    get_anchor(row.target),
                    sheet.title,
                    html,
                ]
            else:
                yield ["", get_panel_id(sheet), sheet.title, html]


def _pack_codelist(site: StudySite, codelist: Codelist) -> list[object]:
    return [
        escape_control_characters(codelist.name),
        format_anchor("codelist", codelist.id),
        escape_control_characters(codelist.id),
        escape_control_characters(codelist.code or ""),
        [
            [
                escape_control_characters(term.value),
                escape_control_characters(term.decode or ""),
                escape_control_characters(term.code or ""),
            ]
            for term in codelist.terms
        ],
        escape_control_characters(format_usages_text(site.codelist_usages.get(codelist.id, []))),
    ]
