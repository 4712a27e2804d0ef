"""The Markdown writer, which renders an index per study, and one file of tables per dataset."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from ..common.control_characters import escape_control_characters
from ..describe.conventions import list_conventions
from ..model.dataset import Dataset
from ..prose.plain_text import get_indentation, split_paragraphs
from ..prose.tree import LineBlock, PatternSpan, Prose
from ..publication import DatasetDocument, Publication, StudyDocument
from ..sheets import sort_in_computation_order
from ..sheets.cover import CONTENTS_TITLE
from ..sheets.examples import RuleTables, format_rule_label
from ..sheets.help_text import EXAMPLES_HELP, EXAMPLES_TITLE, READING_HELP_TITLE
from ..sheets.tab_titles import COMBINED_TAB_SUMMARIES
from ..sheets.tables import Sheet, SheetRow, Table
from . import RenderedFiles, paths

_INDEX_TITLES = ("Dataset", "Label", "Model", "Structure", "Variables")

# Only characters that would be parsed as markup are escaped, to keep the source readable.
_MARKUP = re.compile(
    r"""
    [\\`|~$]
    | \](?=[(\[:]) | (?<!\\)\[(?=\^)
    | <(?=[A-Za-z/!?]|\S*@)
    | &(?=\#?\w+;)
    | (?<![ ])\* | \*(?![ ])
    | (?<![^\W_])_ | _(?![^\W_])
    """,
    re.VERBOSE,
)
_MARKUP_CANDIDATE = re.compile(r"[\\`|~$\[\]<&*_\n]")
_EDGE_WHITESPACE = re.compile(r"^\s|\s$")
_INVALID_IN_CODE_SPAN = re.compile(r"`|\n|\\\||\\$|^ | $")


def render_markdown(publication: Publication) -> RenderedFiles:
    files = {}
    for study in publication.studies:
        files[study.output_prefix + paths.MARKDOWN_INDEX] = join_blocks(_render_index_blocks(study))
        sources_path = study.output_prefix + paths.MARKDOWN_SOURCES
        files[sources_path] = join_blocks(_render_sources_blocks(study))
        for name, document in study.datasets.items():
            path = study.output_prefix + paths.get_markdown_path(name)
            files[path] = join_blocks(_render_dataset_blocks(study, document))
    return files


def join_blocks(blocks: Iterable[str]) -> bytes:
    """Return the content of a Markdown file that consists of `blocks`."""
    return "\n\n".join(blocks).encode() + b"\n"


def _render_index_blocks(study: StudyDocument) -> Iterator[str]:
    cover = study.build_cover()
    yield f"# {escape_heading(cover.document_title)}"
    yield _render_definition_list(cover.attributes)
    yield f"## {CONTENTS_TITLE}"
    yield format_pipe_table(_INDEX_TITLES, map(_render_index_row, study.study.datasets.values()))
    sources_link = _render_file_link(study.sources_sheet.title, paths.MARKDOWN_SOURCES)
    yield f"{sources_link}: {COMBINED_TAB_SUMMARIES['sources']}."
    yield f"## {READING_HELP_TITLE}"
    yield _render_definition_list(list_conventions(study.study.datasets.values()))


def _render_sources_blocks(study: StudyDocument) -> Iterator[str]:
    sheet = study.sources_sheet
    yield f"# {escape_heading(sheet.title)}"
    yield escape_markdown(study.build_cover().footer)
    yield from map(escape_markdown, sheet.footnotes)
    yield from map(render_table, sheet.tables)


def _render_index_row(dataset: Dataset) -> list[str]:
    link = _render_file_link(dataset.name, paths.get_markdown_path(dataset.name))
    metadata = dataset.metadata
    texts = (metadata.label or "", dataset.model, metadata.structure or "")
    return [link, *map(_escape_cell_text, texts), str(len(dataset.delivered))]


def _render_definition_list(entries: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- **{term}.** {escape_markdown(text)}" for term, text in entries)


def _render_file_link(text: str, path: str) -> str:
    """Return a link to `path`, which is in the directory of all Markdown files."""
    return f"[{escape_markdown(text)}]({posixpath.basename(path)})"


def _render_dataset_blocks(study: StudyDocument, document: DatasetDocument) -> Iterator[str]:
    yield f"# {escape_heading(document.title)}"
    version, date = study.build_info.version, study.build_info.date_text
    yield escape_markdown(f"Study {study.study.name}. Specs version {version}, {date}.")
    yield f"The {_render_file_link('conventions', paths.MARKDOWN_INDEX)} apply to every rule."
    for sheet in sort_in_computation_order(document.sheets):
        yield from render_sheet_blocks(sheet)
    if document.example_tables:
        yield from (f"## {EXAMPLES_TITLE}", escape_markdown(EXAMPLES_HELP))
    for target, rule in document.example_tables.items():
        yield from render_example_blocks(format_rule_label(target), rule)


def render_example_blocks(title: str, rule: RuleTables) -> Iterator[str]:
    yield f"### {escape_heading(title)}"
    for table in rule.tables:
        if table.caption:
            yield f"{escape_markdown(table.caption)}:"
        yield render_table(table.build_table())
    if rule.note:
        yield escape_markdown(rule.note)


def render_sheet_blocks(sheet: Sheet) -> Iterator[str]:
    """Yield the heading, the tables and the footnotes of `sheet` as Markdown blocks."""
    yield f"## {escape_heading(sheet.title)}"
    yield from map(render_table, sheet.tables)
    yield from map(escape_markdown, sheet.footnotes)


def render_table(table: Table) -> str:
    origin_index = table.find_column_index("origin")
    titles = [escape_markdown(heading.title) for heading in table.headings]
    return format_pipe_table(titles, (_render_row(row, origin_index) for row in table.rows))


def format_pipe_table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table of `titles` and `rows`, whose cells must already be Markdown."""
    lines = (titles, ["---"] * len(titles), *rows)
    return "\n".join([f"| {' | '.join(cells)} |" for cells in lines])


def _render_row(row: SheetRow, origin_index: int | None) -> list[str]:
    cells = [
        _render_prose(cell) if isinstance(cell, tuple) else _escape_cell_text(cell)
        for cell in row.cells
    ]
    if row.is_origin_inferred and origin_index is not None:
        cells[origin_index] = f"*{cells[origin_index]}*"
    return cells


@lru_cache(maxsize=4096, typed=True)
def _escape_cell_text(value: str | int) -> str:
    """Escape `value`, including leading and trailing whitespace, which a table would strip."""
    return _EDGE_WHITESPACE.sub(lambda match: f"&#{ord(match[0])};", escape_markdown(str(value)))


def _render_prose(prose: Prose) -> str:
    lines = []
    for paragraph in split_paragraphs(prose):
        first_line, *note_lines = paragraph.lines
        if first_line.is_note:
            text = _render_notes(paragraph.lines)
        elif note_lines:
            text = f"{_render_spans(first_line)} {_render_notes(note_lines)}"
        else:
            text = _render_spans(first_line)
        if paragraph.depth:
            text = get_indentation(paragraph).replace("   ", "&emsp;") + paragraph.marker + text
        lines.append(text)
    return "<br>".join(lines)


def _render_notes(lines: Iterable[LineBlock]) -> str:
    return f"*{' '.join(map(_render_spans, lines))}*"


def _render_spans(line: LineBlock) -> str:
    """Render `line`, escaping adjacent spans together because markup depends on its context."""
    markdown, pending_text = "", ""
    for span in line.spans:
        if isinstance(span, str):
            pending_text += span
        elif type(span) is PatternSpan:
            markdown += escape_markdown(pending_text) + _render_pattern(span.text)
            pending_text = ""
        else:
            pending_text += span.text
    return markdown + escape_markdown(pending_text)


def _render_pattern(pattern: str) -> str:
    """Return `pattern` as a code span or, if a table cannot contain that span, between slashes."""
    if not pattern or _INVALID_IN_CODE_SPAN.search(pattern):
        return f"/{escape_markdown(pattern)}/"
    return "`" + escape_control_characters(pattern).replace("|", "\\|") + "`"


def escape_heading(text: str) -> str:
    return escape_markdown(text).replace("#", "\\#")


def escape_markdown(text: str) -> str:
    text = escape_control_characters(text)
    if _MARKUP_CANDIDATE.search(text):
        return _MARKUP.sub(r"\\\g<0>", text).replace("\n", "<br>")
    return text
