"""The placeholders in the text of a template. They are replaced literally, never evaluated."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from ....common.control_characters import escape_control_characters
from .package import MAIN, Element

PLACEHOLDER_NAMES = ("study", "version", "date", "status", "dataset", "dataset_label")
_PLACEHOLDER = re.compile(r"\{(\{\w+\})\}|\{([A-Za-z_][\w.\[\]!:-]*)\}")
"""`{{name}}` stands for the text `{name}`."""
_MAX_PAGE_HEADER_LENGTH = 255
"""Excel reports a file with a longer page header or footer as damaged."""
_EXCEL_ESCAPE = re.compile(r"_x[0-9A-Fa-f]{4}_")
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"

type PlaceholderValues = Mapping[str, str]


def find_placeholder_names(text: str) -> list[str]:
    return [match[2] for match in _PLACEHOLDER.finditer(text) if match[2]]


def fill_text(text: str, values: PlaceholderValues) -> str:
    return _PLACEHOLDER.sub(lambda match: match[1] or values[match[2]], text)


def iterate_texts(root: Element) -> Iterator[list[Element]]:
    """Yield the text runs of each cell, page header and text box paragraph under `root`."""
    for string in root.iter(f"{MAIN}is"):
        yield list_text_runs(string)
    for item in root.iterfind(f"{MAIN}headerFooter/*"):
        yield [item]
    for paragraph in root.iter(f"{_DRAWING}p"):
        yield list(paragraph.iter(f"{_DRAWING}t"))


def list_text_runs(string: Element) -> list[Element]:
    """Return the text elements of a cell or a note, without its phonetic runs."""
    return [run for run in string.iter(f"{MAIN}t") if run.getparent().tag != f"{MAIN}rPh"]


def join_runs(runs: Sequence[Element]) -> str:
    return "".join([run.text or "" for run in runs])


def fill_placeholders(root: Element, values: PlaceholderValues) -> bool:
    """Replace the placeholders under `root`, and return whether there were any."""
    has_placeholders = False
    for runs in list(iterate_texts(root)):
        for match in reversed(list(_PLACEHOLDER.finditer(join_runs(runs)))):
            _replace_span(runs, match, match[1] or values[match[2]])
            has_placeholders = True
    return has_placeholders


def _replace_span(runs: Sequence[Element], match: re.Match[str], value: str) -> None:
    """Replace `match`, which may span several of `runs`, in the font of its first character."""
    starts = accumulate((len(run.text or "") for run in runs), initial=0)
    for run, start in list(zip(runs, starts, strict=False)):
        text = run.text or ""
        if start >= match.end() or start + len(text) <= match.start():
            continue
        inserted_text = _escape_value(value, run) if start <= match.start() else ""
        prefix, suffix = text[: max(match.start() - start, 0)], text[match.end() - start :]
        run.text = prefix + inserted_text + suffix
        if run.tag == f"{MAIN}t":
            run.set(_XML_SPACE, "preserve")


def _escape_value(value: str, run: Element) -> str:
    value = _EXCEL_ESCAPE.sub(r"_x005F\g<0>", escape_control_characters(value))
    if run.getparent().tag != f"{MAIN}headerFooter":
        return value
    max_length = max(_MAX_PAGE_HEADER_LENGTH - len(run.text) - value.count("&"), 1)
    if len(value) > max_length:
        value = value[: max_length - 1] + "…"
    return value.replace("&", "&&")
