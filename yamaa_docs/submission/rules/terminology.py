"""Validation of codelists against the controlled terminology that the user supplies."""

from ...model.terminology import Codelist, Term
from ...standards.model import PublishedCodelist
from ..finding_collector import FindingCollector


def check_terminology_conformance(
    codelist: Codelist, published: PublishedCodelist, collector: FindingCollector
) -> None:
    """Check `codelist` against `published`. A sponsor's subset may omit terms."""
    if codelist.extensible and published.is_extensible is False:
        message = (
            f"the codelist {codelist.id} is `extensible`, but {_format_title(published)} is not"
        )
        collector.report_violation("CT-6", message, "remove `extensible`", codelist.at)
    for term in codelist.terms:
        subject = f'"{term.value}" in the codelist {codelist.id}'
        if term.value in published.term_codes:
            _check_published_term(term, subject, published, collector)
        else:
            _check_unpublished_term(term, subject, published, collector)


def _check_published_term(
    term: Term, subject: str, published: PublishedCodelist, collector: FindingCollector
) -> None:
    code = published.term_codes[term.value]
    if term.extended:
        message = (
            f"{subject} is marked as an extension, but is a term of {_format_title(published)}"
        )
        fix = f"replace `extended` with `alias: {code}`"
        collector.report_violation("DD0132", message, fix, term.at)
    elif term.code and term.code != code:
        message, fix = (
            f"{subject} has the NCI code {term.code}",
            f"{published.file.name} has {code}",
        )
        collector.report_violation("DD0028", message, fix, term.at)


def _check_unpublished_term(
    term: Term, subject: str, published: PublishedCodelist, collector: FindingCollector
) -> None:
    message = f"{subject} is not a term of {_format_title(published)}"
    is_closed = published.is_extensible is False
    if term.extended and not is_closed:
        return
    if is_closed:
        message += ", which is not extensible"
    terms = published.term_codes.items()
    values = [value for value, code in terms if code == term.code]
    if values:
        fix = f'{published.file.name} has "{values[0]}" for {term.code}'
    elif spellings := [value for value, _ in terms if value.casefold() == term.value.casefold()]:
        fix = f'did you mean "{spellings[0]}"?'
    elif is_closed:
        fix = "recode it to a published term"
    else:
        fix = "correct it, or mark it `extended: true`, with no `alias`"
    collector.report_violation("DD0024", message, fix, term.at)


def _format_title(published: PublishedCodelist) -> str:
    return f"{published.code} ({published.short_name})"
