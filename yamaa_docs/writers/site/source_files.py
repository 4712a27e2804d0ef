"""Source files as HTML, and links to the lines of a dataset's YAML files."""

from collections.abc import Collection
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from ...attachments.files import TextAttachment
from ...common.control_characters import escape_control_characters
from ...common.problems import Location
from .markup import escape_html
from .views import SourceFileView


class _LinkedFile(NamedTuple):
    id: str
    attachment: TextAttachment
    escaped_name: str
    line_count: int
    linked_lines: set[int]


class YamlLinker:
    """Renders links to YAML lines, and records which lines need an anchor."""

    def __init__(self, attachments: list[TextAttachment]) -> None:
        self._files = [
            _LinkedFile(
                f"yaml-{number}",
                attachment,
                escape_html(attachment.name),
                _count_lines(attachment.text),
                set(),
            )
            for number, attachment in enumerate(attachments, 1)
        ]
        self._files_by_path = {
            file.attachment.path: file for file in self._files if file.attachment.path
        }

    def can_link(self, location: Location) -> bool:
        return location.file in self._files_by_path

    def register_link(self, location: Location | None, name: str) -> str:
        """Record `location` as linked and return the link, or "" if its file is not published."""
        if not (location and (file := self._files_by_path.get(location.file))):
            return ""
        line = min(location.line, file.line_count)
        file.linked_lines.add(line)
        subject = f"YAML of {escape_html(name)}" if name else "YAML"
        title = f"{subject}: {file.escaped_name}, line {line}"
        return f'<a class="source" href="#{file.id}-{line}" title="{title}"></a>'

    def render_files(self) -> list[SourceFileView]:
        """Render each file, with anchors for the links that have been registered so far."""
        return [
            render_source_file(file.id, file.attachment, file.linked_lines) for file in self._files
        ]


def render_source_file(
    file_id: str, attachment: TextAttachment, linked_lines: Collection[int] = ()
) -> SourceFileView:
    """Render `attachment` with an anchor on each of `linked_lines`.

    Line numbers and syntax highlighting are added in the browser, by `js/highlight.js`.
    """
    text = escape_control_characters(attachment.text.removesuffix("\n"), keep_tabs=True)
    lines = escape(text, quote=False).split("\n")
    for number in linked_lines:
        lines[number - 1] = f'<span id="{file_id}-{number}">{lines[number - 1]}</span>'
    return SourceFileView(file_id, attachment, Markup("\n".join(lines)))


def _count_lines(text: str) -> int:
    return text.removesuffix("\n").count("\n") + 1
