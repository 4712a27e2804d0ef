"""Merging of the generated workbook into the package of the template."""

import re
from collections.abc import Sequence
from itertools import count

from .defined_names import convert_template_names, list_scoped_names
from .package import (
    MAIN,
    RELATIONSHIP_ID,
    ROOT_PART,
    Element,
    Package,
    create_element,
    ensure_child,
    parse_xml,
    serialize_xml,
)
from .reader import Template, TemplateSheet
from .sheet_copy import SheetCopy

_GENERATED_WORKBOOK_PART = "xl/workbook.xml"
_WORKBOOK_ORDER = (
    *("fileVersion", "fileSharing", "workbookPr", "AlternateContent", "revisionPtr"),
    *("workbookProtection", "bookViews", "sheets", "functionGroups", "externalReferences"),
    *("definedNames", "calcPr"),
)
_FORMAT_INDEX = re.compile(rb'(?<= s=")\d+')
_HIGHLIGHT_INDEX = re.compile(rb'(?<= dxfId=")\d+')
_DEFAULT_PAPER = re.compile(rb"<pageSetup (?!paperSize)")
_COLUMN_WIDTH = re.compile(rb'(?<= width=")[\d.]+')


def merge_workbooks(
    template: Template, generated: Package, copies: Sequence[SheetCopy], has_reviews: bool
) -> bytes:
    """Return the template with the sheets of `generated` at the position of the prototype."""
    package, workbook = template.package, template.workbook
    generated_workbook = parse_xml(generated.parts[_GENERATED_WORKBOOK_PART])
    copy_names = {copy.name for copy in copies}
    names = [
        *convert_template_names(template, list_scoped_names(workbook), copies, has_reviews),
        *(item for item in list_scoped_names(generated_workbook) if item[0] not in copy_names),
    ]
    entries = _merge_sheets(template, generated, generated_workbook, copies)
    sheet_list = workbook.find(f"{MAIN}sheets")
    position = sheet_list.index(template.prototype_sheet.entry)
    *visible_entries, manifest_entry = entries
    sheet_list[position : position + 1] = visible_entries
    sheet_list.append(manifest_entry)
    sheet_indexes = {entry.get("name"): str(index) for index, entry in enumerate(sheet_list)}
    for scope, item in names:
        if scope is not None:
            item.set("localSheetId", sheet_indexes[scope])
    ensure_child(workbook, "definedNames", _WORKBOOK_ORDER)[:] = [item for _, item in names]
    ensure_child(workbook, "calcPr", _WORKBOOK_ORDER).set("fullCalcOnLoad", "1")
    _activate_first_sheet(workbook)
    sheets: list[SheetCopy | TemplateSheet] = [*copies, *template.other_sheets]
    for sheet in sheets:
        for view in sheet.root.iterfind(f"{MAIN}sheetViews/*"):
            view.attrib.pop("tabSelected", None)
        package.parts[sheet.part] = serialize_xml(sheet.root)
    (styles_part,) = package.find_targets(template.workbook_part, "styles")
    package.parts[styles_part] = serialize_xml(template.styles.root)
    package.parts[template.workbook_part] = serialize_xml(workbook)
    _replace_global_parts(template, generated)
    return package.to_bytes()


def _merge_sheets(
    template: Template, generated: Package, workbook: Element, copies: Sequence[SheetCopy]
) -> list[Element]:
    """Add each sheet of `generated` to the template, and return the entries for its sheet list."""
    package = template.package
    (styles_part,) = generated.find_targets(_GENERATED_WORKBOOK_PART, "styles")
    offsets = template.styles.append_styles(parse_xml(generated.parts[styles_part]))
    copies_by_name = {copy.name: copy for copy in copies}
    used_ids = (int(entry.get("sheetId")) for entry in template.workbook.find(f"{MAIN}sheets"))
    sheet_ids = count(max(used_ids) + 1)
    entries = list(workbook.find(f"{MAIN}sheets"))
    for entry in entries:
        part = generated.get_target(_GENERATED_WORKBOOK_PART, entry.get(RELATIONSHIP_ID))
        content = _convert_sheet(generated.parts[part], *offsets, template.styles.column_unit)
        if copy := copies_by_name.get(entry.get("name")):
            copy.insert_table(parse_xml(content))
            relationship_id = copy.relationship_id
        else:
            generated.parts[part] = _set_paper_size(content, template)
            new_part = package.copy_part(generated, part)
            relationship_id = package.add_relationship(
                template.workbook_part, "worksheet", new_part
            )
        entry.attrib.update({RELATIONSHIP_ID: relationship_id, "sheetId": str(next(sheet_ids))})
    return entries


def _convert_sheet(
    content: bytes, format_offset: int, highlight_offset: int, column_unit: float
) -> bytes:
    """Adapt a generated sheet to the template's style indexes and unit of column width.

    Patterns are safe here: XlsxWriter keeps cell text in another part, and escapes attributes.
    """
    content = _FORMAT_INDEX.sub(lambda match: b"%d" % (int(match[0]) + format_offset), content)
    content = _HIGHLIGHT_INDEX.sub(lambda item: b"%d" % (int(item[0]) + highlight_offset), content)
    content = _COLUMN_WIDTH.sub(lambda item: b"%.2f" % (float(item[0]) / column_unit), content)
    return content.replace(b' tabSelected="1"', b"", 1)


def _set_paper_size(content: bytes, template: Template) -> bytes:
    """Give a generated sheet the paper size of the prototype, unless it needs a larger one."""
    setup = template.prototype_sheet.root.find(f"{MAIN}pageSetup[@paperSize]")
    if setup is None or not setup.get("paperSize").isdecimal():
        return content
    return _DEFAULT_PAPER.sub(b'<pageSetup paperSize="%d" ' % int(setup.get("paperSize")), content)


def _activate_first_sheet(workbook: Element) -> None:
    states = [entry.get("state", "visible") for entry in workbook.find(f"{MAIN}sheets")]
    views = ensure_child(workbook, "bookViews", _WORKBOOK_ORDER)
    if not len(views):
        views.append(create_element("workbookView"))
    for view in views:
        view.attrib.pop("firstSheet", None)
        view.set("activeTab", str(states.index("visible")))


def _replace_global_parts(template: Template, generated: Package) -> None:
    """Take the strings and properties of `generated`, and drop the parts that are now stale."""
    package, workbook_part = template.package, template.workbook_part
    package.content_types[workbook_part] = generated.content_types[_GENERATED_WORKBOOK_PART]
    package.remove_relationships(workbook_part, "sharedStrings", "calcChain")
    package.remove_relationships(ROOT_PART, "core-properties", "extended-properties", "thumbnail")
    for source, owner, kind in (
        (_GENERATED_WORKBOOK_PART, workbook_part, "sharedStrings"),
        (ROOT_PART, ROOT_PART, "core-properties"),
    ):
        (item,) = (item for item in generated.relationships[source] if item.kind == kind)
        package.parts[item.target] = generated.parts[item.target]
        package.content_types[item.target] = generated.content_types[item.target]
        package.relationships[item.target] = []
        package.relationships[owner].append(item._replace(id=f"rId-{kind}"))
