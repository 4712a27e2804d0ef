"""Loading and validation of a template."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from lxml import etree

from ....common import limits
from ....common.problems import (
    InputError,
    Problem,
    format_choice_hint,
    format_suggestion,
    make_input_error,
)
from ....review.parsers.workbook_manifest import MANIFEST_SHEET_NAME
from ....settings.workbook import TemplateSettings
from .package import MAIN, RELATIONSHIP_ID, ROOT_PART, Element, Package, parse_xml, remove_element
from .placeholders import PLACEHOLDER_NAMES, find_placeholder_names, iterate_texts, join_runs
from .prototype import Prototype, analyze_prototype
from .references import list_references
from .stylesheet import StyleSheet
from .worksheets import normalize_cells

_WORKBOOK_TYPES = ("spreadsheetml.sheet.main+xml", "spreadsheetml.template.main+xml")
_COPYABLE_KINDS = ("drawing", "vmlDrawing", "comments", "image", "hyperlink", "printerSettings")
_FEATURES_BY_KIND = {
    "table": "an Excel table (choose Convert to Range)",
    "chart": "a chart",
    "pivotTable": "a pivot table",
    "threadedComment": "a threaded comment (convert it to a note)",
    "ctrlProp": "a form control",
    "control": "an ActiveX control",
    "oleObject": "an embedded object",
    "package": "an embedded object",
    "diagramData": "a SmartArt diagram",
}
_MALFORMED_FILE_ERRORS = (
    *(BadZipFile, zlib.error, etree.XMLSyntaxError),
    *(LookupError, ValueError, TypeError, AttributeError, NotImplementedError),
)
_PLACEHOLDER_HINT = f"; choose from {', '.join(PLACEHOLDER_NAMES)}, or double the braces"
FORMULA_TAGS = ("{*}f", "{*}formula", f"{MAIN}formula1", f"{MAIN}formula2")


class TemplateSheet(NamedTuple):
    name: str
    part: str
    root: Element
    entry: Element
    """Its element in the workbook's list of sheets."""


class Template(NamedTuple):
    package: Package
    workbook_part: str
    workbook: Element
    styles: StyleSheet
    prototype_sheet: TemplateSheet
    prototype: Prototype
    other_sheets: list[TemplateSheet]


def check_template(settings: TemplateSettings) -> list[Problem]:
    try:
        load_template(settings)
    except InputError as error:
        return list(error.problems)
    return []


def load_template(settings: TemplateSettings) -> Template:
    """Raise InputError if the template cannot be read, or cannot be filled without a loss."""
    try:
        template = _read_template(settings)
        messages = [
            *_find_uncopyable_features(template),
            *_find_ambiguous_references(template, settings),
            *_find_unknown_placeholders(template, settings),
        ]
    except OSError as error:
        raise _make_template_error(f"cannot be read: {error.strerror}", settings) from None
    except _MALFORMED_FILE_ERRORS:
        fix = "save it as an Excel Workbook (.xlsx) without a password"
        raise _make_template_error(f"is not a valid .xlsx file; {fix}", settings) from None
    if messages:
        raise InputError(Problem("error", text, settings.at) for text in dict.fromkeys(messages))
    return template


def has_sheet_per_dataset(settings: TemplateSettings) -> bool:
    return bool({"dataset", "dataset_label"} & {*find_placeholder_names(settings.sheet_name)})


def _make_template_error(predicate: str, settings: TemplateSettings) -> InputError:
    return make_input_error(f"the template {settings.file.name} {predicate}", settings.at)


def _read_template(settings: TemplateSettings) -> Template:
    with ZipFile(settings.file) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_UNPACKED_BYTES:
            megabytes = limits.WORKBOOK_UNPACKED_BYTES // 1024**2
            raise _make_template_error(f"unpacks to over the limit of {megabytes} MB", settings)
        package = Package(archive)
    (workbook_part,) = package.find_targets(ROOT_PART, "officeDocument")
    if not package.content_types[workbook_part].endswith(_WORKBOOK_TYPES):
        raise _make_template_error("may hold macros, which would be lost; use .xlsx", settings)
    if package.find_targets(ROOT_PART, "origin"):
        raise _make_template_error("has a digital signature, which would be lost", settings)
    workbook = parse_xml(package.parts[workbook_part])
    sheets = {sheet.name: sheet for sheet in _read_sheets(package, workbook_part, workbook)}
    if MANIFEST_SHEET_NAME in sheets:
        predicate = f"is a built workbook; delete its hidden sheet {MANIFEST_SHEET_NAME}"
        raise _make_template_error(predicate, settings)
    name = settings.prototype_sheet or next(iter(sheets), "")
    if name not in sheets:
        predicate = f"has no sheet `{name}`{format_choice_hint(name, sheets)}"
        raise _make_template_error(predicate, settings)
    prototype_sheet = sheets.pop(name)
    (styles_part,) = package.find_targets(workbook_part, "styles")
    return Template(
        package=package,
        workbook_part=workbook_part,
        workbook=workbook,
        styles=StyleSheet(parse_xml(package.parts[styles_part])),
        prototype_sheet=prototype_sheet,
        prototype=analyze_prototype(prototype_sheet.root, name, settings),
        other_sheets=list(sheets.values()),
    )


def _read_sheets(
    package: Package, workbook_part: str, workbook: Element
) -> Iterator[TemplateSheet]:
    string_parts = package.find_targets(workbook_part, "sharedStrings")
    shared_strings = [*parse_xml(package.parts[part]) for part in string_parts]
    for entry in workbook.find(f"{MAIN}sheets"):
        part = package.get_target(workbook_part, entry.get(RELATIONSHIP_ID))
        root = parse_xml(package.parts[part])
        normalize_cells(root, shared_strings)
        valid_ids = {None, *(item.id for item in package.relationships[part])}
        for element in root.findall("{*}drawing") + root.findall("{*}legacyDrawing"):
            if element.get(RELATIONSHIP_ID) not in valid_ids:
                remove_element(element)
        yield TemplateSheet(entry.get("name"), part, root, entry)


def _find_uncopyable_features(template: Template) -> Iterator[str]:
    package, sheet = template.package, template.prototype_sheet
    parts = (sheet.part, *package.find_targets(sheet.part, "drawing"))
    kinds = [item.kind for part in parts for item in package.relationships[part]]
    unknown_kinds = [kind for kind in kinds if kind not in _COPYABLE_KINDS]
    features = [_FEATURES_BY_KIND[kind] for kind in unknown_kinds if kind in _FEATURES_BY_KIND]
    for feature in features or [f"an object of the type {kind}" for kind in unknown_kinds]:
        yield (
            f"the prototype sheet {sheet.name} has {feature}, which would be lost; "
            "remove it, or move it to another sheet"
        )


def _find_ambiguous_references(template: Template, settings: TemplateSettings) -> Iterator[str]:
    """Yield a message for each other sheet that reads a prototype with one copy per dataset."""
    prototype_name = template.prototype_sheet.name
    for sheet in template.other_sheets:
        package = template.package
        drawings = package.find_targets(sheet.part, "drawing")
        charts = [*package.find_targets(drawing, "chart") for drawing in drawings]
        roots = {"a chart": [parse_xml(package.parts[chart]) for chart in charts]}
        if has_sheet_per_dataset(settings):
            roots["a formula"] = [sheet.root]
        for noun, elements in roots.items():
            formulas = (item.text or "" for root in elements for item in root.iter(*FORMULA_TAGS))
            if any(name == prototype_name for f in formulas for name, _ in list_references(f)):
                yield (
                    f"{noun} on the sheet {sheet.name} refers to the prototype sheet "
                    f"{prototype_name}, which is replaced, so the reference would be lost"
                )


def _find_unknown_placeholders(template: Template, settings: TemplateSettings) -> Iterator[str]:
    texts = [("`sheet_name`", settings.sheet_name)]
    for sheet in (template.prototype_sheet, *template.other_sheets):
        drawings = template.package.find_targets(sheet.part, "drawing")
        for root in (sheet.root, *(parse_xml(template.package.parts[part]) for part in drawings)):
            texts += [
                (_describe_position(runs[0], sheet.name), text)
                for runs in iterate_texts(root)
                if "{" in (text := join_runs(runs))
            ]
    for position, text in texts:
        for name in find_placeholder_names(text):
            if name not in PLACEHOLDER_NAMES:
                hint = format_suggestion(name, PLACEHOLDER_NAMES) or _PLACEHOLDER_HINT
                yield f"{position} has the unknown placeholder `{{{name}}}`{hint}"


def _describe_position(run: Element, sheet_name: str) -> str:
    cell = next(run.iterancestors(f"{MAIN}c"), None)
    if cell is not None:
        return f"the cell {sheet_name}!{cell.get('r')} of the template"
    noun = "the page header or footer" if run.tag.startswith(MAIN) else "a text box"
    return f"{noun} of the template's sheet {sheet_name}"
