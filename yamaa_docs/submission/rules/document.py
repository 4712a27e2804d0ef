"""Validation rules for the whole document: its standards, links and length limits."""

import re
from collections.abc import Iterator

from ...common.problems import Location
from .. import vocabulary
from ..finding_collector import FindingCollector, format_alternatives
from ..model import Citation, Define

_MAX_ATTRIBUTE_LENGTH = 1000
_NON_RELATIVE_LINK = re.compile(r"\s*$|[/\\]|[A-Za-z][\w+.-]*:|.*\\")


def check_document(define: Define, collector: FindingCollector) -> None:
    _check_standards(define, collector)
    _check_links(define, collector)
    _check_annotated_crf(define, collector)
    _check_uncited_documents(define, collector)
    if define.is_2_0:
        for feature, location in _find_2_1_features(define):
            message = f"Define-XML 2.0 does not support {feature}"
            fix = "remove it, or use a `define_version` of 2.1"
            collector.report_missing(None, message, fix, location)
    for owner, values, location in _iterate_text_attributes(define):
        if any(value and len(value) > _MAX_ATTRIBUTE_LENGTH for value in values):
            message = f"{owner} has an attribute of more than {_MAX_ATTRIBUTE_LENGTH:,} characters"
            collector.report_violation("DD0086", message, "shorten it", location)


def _check_standards(define: Define, collector: FindingCollector) -> None:
    used_guides = {group.standard for group in define.groups}
    for guide in define.guides:
        known_versions = vocabulary.GUIDE_VERSIONS.get(guide.name)
        if known_versions and guide.version not in known_versions:
            message = f'"{guide.version}" is not a known version of {guide.name}'
            fix = f"unless it is newer, use {format_alternatives(known_versions)}"
            collector.report_violation("DD0022", message, fix, guide.location)
        if guide not in used_guides and len(define.guides) > 1 and not define.is_2_0:
            message = f"no dataset follows {guide.name}"
            fix = "remove it, or name it as a dataset's `standard`"
            collector.report_violation("DD0139", message, fix, guide.location)
    if not (define.is_2_0 or define.terminologies):
        message = f"the {define.model} document cites no controlled terminology"
        fix = "bind a variable to a codelist whose source names its `standard`"
        collector.report_violation("DD0150", message, fix, define.location)


def _check_links(define: Define, collector: FindingCollector) -> None:
    section = define.section
    is_reproduced = all(group.dataset.metadata.reproduced for group in define.groups)
    if not (section.transport or is_reproduced):
        message = f"the {define.model} document links no transport files"
        fix = f"add `transport: xpt` to the `{define.model.lower()}` section of the project file"
        collector.report_violation(None, message, fix, define.location)
    fix = "give its path relative to define.xml"
    if section.stylesheet is None and section.context == "Submission" and section.at:
        message = f"the {define.model} document names no stylesheet"
        stylesheet_fix = (
            f"add `stylesheet: define{'2-0' if define.is_2_0 else '2-1'}.xsl` to its section"
        )
        collector.report_violation("DD0085", message, stylesheet_fix, define.location)
    if section.stylesheet and _NON_RELATIVE_LINK.match(section.stylesheet):
        message = "the stylesheet is outside the package"
        collector.report_violation("DD0085", message, fix, define.location)
    dataset_leaves = [group.leaf for group in define.groups if group.leaf]
    for leaf in (*define.documents, *dataset_leaves):
        if _NON_RELATIVE_LINK.match(leaf.link):
            message = f'"{leaf.title}" is outside the package'
            collector.report_violation("DD0084", message, fix, leaf.location)


def _check_annotated_crf(define: Define, collector: FindingCollector) -> None:
    crf_leaves = [leaf for leaf in define.documents if leaf.is_annotated_crf]
    for leaf in crf_leaves[:1]:
        if leaf.link.rpartition("/")[2] != "acrf.pdf":
            message = f'the annotated CRF is "{leaf.link}"'
            collector.report_violation("DD0102", message, "name the file acrf.pdf", leaf.location)
    for leaf in crf_leaves[1:]:
        message = f'"{leaf.title}" is a second annotated CRF'
        collector.report_violation("DEFINE-14", message, "make it `supplemental`", leaf.location)


def _check_uncited_documents(define: Define, collector: FindingCollector) -> None:
    """Report each document that is neither cited nor in one of the document lists."""
    unlisted_leaves = [
        leaf for leaf in define.documents if leaf.kind not in ("annotated_crf", "supplemental")
    ]
    if not unlisted_leaves:
        return
    cited_leaves = {citation.leaf for citation in _iterate_citations(define)}
    for leaf in unlisted_leaves:
        if leaf not in cited_leaves:
            message = f'nothing cites the document "{leaf.title}"'
            fix = "remove it, or make it `supplemental`"
            collector.report_violation("DD0078", message, fix, leaf.location)


def _iterate_citations(define: Define) -> Iterator[Citation]:
    origins = [*item.origins for item in define.items]
    for owners in (origins, define.methods, define.comments, define.displays):
        for owner in owners:
            yield from owner.citations
    for result in define.results:
        yield from result.documentation_citations + result.code_citations


def _find_2_1_features(define: Define) -> Iterator[tuple[str, Location]]:
    """Yield a description and the location of each declaration that requires Define-XML 2.1."""
    for guide in define.guides[1:]:
        yield f"the second guide, {guide.name}", guide.location
    for group in define.groups:
        metadata = group.dataset.metadata
        for key, value in (
            ("subclass", metadata.subclass),
            ("non_standard", metadata.non_standard),
            ("has_no_data", metadata.has_no_data),
        ):
            if value:
                yield f"`{key}` of {group.name}", group.location
    for item in define.items:
        if item.declared.has_no_data:
            yield f"`has_no_data` of {item.qualified_name}", item.location


def _iterate_text_attributes(define: Define) -> Iterator[tuple[str, list[str | None], Location]]:
    """Yield the name, the free-text attribute values and the location of each definition."""
    metadata_version = define.metadata_version
    values = [metadata_version.name, metadata_version.description, define.section.originator]
    yield "the document", values, define.location
    for leaf in define.documents:
        yield leaf.id, [leaf.link], leaf.location
    for group in define.groups:
        yield group.name, [group.structure], group.location
    for item in define.items:
        values = [item.display_format, item.role]
        if item.method:
            values.append(item.method.name)
        values += [pages.refs for origin in item.origins for _, pages in origin.citations if pages]
        yield item.qualified_name, values, item.location
    for codelist in define.codelists:
        declared = codelist.declared
        values = [declared.name, *(term.value for term in codelist.terms)]
        yield f"the codelist {declared.id}", values, declared.at
