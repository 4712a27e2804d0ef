"""Selection of the study that a returned file belongs to.

Identifiers decide, since cloned studies share most of their rules. Content decides only where no
identifier can be compared.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ..common.problems import Location, format_suggestion, make_input_error
from ..publication import StudyDocument
from ..review.entries import ReviewEntry
from ..review.identity import StudyIdentity, digest_rule_texts, identify_study
from ..review.parsers.parsed_review import ParsedReview
from ..review.store import load_study_reviews

type _TitleRelation = Literal["same", "different", "reworded", "unknown"]

_WORD = re.compile(r"[^\W\d_]+|\d+")
_VERSION_OR_DATE = re.compile(
    r"\b(?:(?:v|version|draft|rev|revision|round|amendment)\.? ?\d[\d.]*"
    r"|phase [\dIV/]+[ab]?|\d+(?:\.\d+)+|20\d\d(?:-\d\d){1,2})(?![\w-])",
    re.IGNORECASE,
)
_GENERIC_WORDS = frozenset(
    """an and for in of on the to study trial clinical protocol project phase data dataset
    datasets mapping mappings spec specs specification specifications sheet sheets documentation
    sdtm send adam cdisc draft final revised updated review sponsor""".split()  # noqa: SIM905
)


class _StudyComparison(NamedTuple):
    mismatch: str
    """The reason why the file belongs to another study; empty if it matches."""
    is_identified: bool = False
    """Whether an identifier decided, rather than the content."""


def select_study(
    parsed: ParsedReview, studies: Sequence[StudyDocument], study_name: str, path: Path
) -> StudyDocument:
    """Return the one of `studies` that `parsed` belongs to, or raise InputError.

    `study_name` is the value of --study, which skips the comparison.
    """
    if study_name:
        candidates = [document for document in studies if _has_name(document, study_name)]
        if not candidates:
            names = sorted({document.study.name for document in studies})
            fix = format_suggestion(study_name, names) or f"; there is {', '.join(names[:10])}"
            raise make_input_error(f"no study here is named {study_name}{fix}", Location(path))
    else:
        candidates = _find_matching_studies(parsed, studies, path)
    candidates = [
        candidate for candidate in candidates if _has_name(candidate, parsed.study)
    ] or candidates
    candidates = [
        candidate for candidate in candidates if parsed.output_prefix in candidate.known_prefixes
    ] or candidates
    if len(candidates) > 1:
        message = "several studies here match the file; give the directory or project file of one"
        raise make_input_error(message, Location(path))
    return candidates[0]


def _has_name(document: StudyDocument, name: str) -> bool:
    return name in (document.study.name, document.study.stable_name)


def _find_matching_studies(
    parsed: ParsedReview, studies: Sequence[StudyDocument], path: Path
) -> list[StudyDocument]:
    comparisons = {document: _compare_study(parsed, document) for document in studies}
    matches = [document for document in studies if not comparisons[document].mismatch]
    if identified := [document for document in matches if comparisons[document].is_identified]:
        return identified
    # If the study that built the file has been rewritten, its clone must not receive the review.
    source_studies = [
        candidate
        for candidate in studies
        if _has_name(candidate, parsed.study) and parsed.output_prefix in candidate.known_prefixes
    ]
    if matches and all(document in matches for document in source_studies):
        return matches
    nearest_studies = source_studies or studies
    cause = f" ({comparisons[nearest_studies[0]].mismatch})" if len(nearest_studies) == 1 else ""
    name = f'"{nearest_studies[0].study.stable_name}"' if len(nearest_studies) == 1 else "NAME"
    datasets = ", ".join(sorted(parsed.datasets)[:5])
    message = (
        f"the file is a review of {datasets} in the study "
        f"{parsed.identity.title or parsed.study}, which is not here{cause}; give the path of "
        f"its specs or, if this is the same study, add --study {name}"
    )
    raise make_input_error(message, Location(path))


def _compare_study(parsed: ParsedReview, document: StudyDocument) -> _StudyComparison:
    study = document.study
    if parsed.datasets and parsed.datasets.isdisjoint(study.datasets):
        return _StudyComparison("the specs have none of its datasets")
    current = identify_study(study, document.settings.title)
    project = _compare_projects(parsed, current, study.directory.name)
    if project and project.mismatch:
        return project
    comparisons = [project] if project else []
    has_same_specs = parsed.specs_version == study.digest
    comparisons += _compare_identifiers(parsed.identity, current, has_same_specs)
    # The most reliable identifier decides, unless two others contradict it.
    mismatches = [comparison for comparison in comparisons if comparison.mismatch]
    if len(mismatches) > 1:
        return mismatches[0]
    return comparisons[0] if comparisons else _compare_content(parsed, document)


def _compare_projects(
    parsed: ParsedReview, current: StudyIdentity, directory_name: str
) -> _StudyComparison | None:
    old_id, old_name = parsed.identity.project_id, parsed.identity.project_name
    if parsed.is_version_1 and parsed.study != directory_name:
        old_name = parsed.study  # the project's name or id, or else the directory's name
    old_values = [*filter(None, (old_name, old_id))]
    new_values = [*filter(None, (current.project_name, current.project_id))]
    if not (old_values and new_values):
        return None
    relation = _compare_titles(old_values[0], new_values[0])
    if old_id and current.project_id:
        if old_id != current.project_id:
            return _describe_mismatch("study id", [old_id], [current.project_id])
        is_same = relation != "different"
    else:
        is_same = relation == "same" or not set(old_values).isdisjoint(new_values)
    return (
        _StudyComparison("", True)
        if is_same
        else _describe_mismatch("study", old_values, new_values)
    )


def _compare_identifiers(
    old: StudyIdentity, new: StudyIdentity, has_same_specs: bool
) -> Iterator[_StudyComparison]:
    """Yield a comparison for each identifier that both have, the most reliable first."""
    yield from _compare_values("STUDYID", old.studyid_values, new.studyid_values)
    relation = _compare_titles(old.title, new.title)
    old_codes, new_codes = (_find_codes(_find_keywords(identity.title)) for identity in (old, new))
    has_same_codes = bool(old_codes) and old_codes == new_codes
    title_mismatch = _describe_mismatch("title", [old.title], [new.title])
    if relation == "different":
        yield title_mismatch
    elif has_same_codes:
        yield _StudyComparison("", True)
    yield from _compare_values("USUBJID prefix", old.usubjid_prefixes, new.usubjid_prefixes)
    if relation == "reworded" and not has_same_specs:
        yield title_mismatch
    elif relation == "same" and not has_same_codes:
        yield _StudyComparison("", True)


def _compare_values(
    label: str, old: Sequence[str], new: Sequence[str]
) -> Iterator[_StudyComparison]:
    if old and new:
        is_different = set(old).isdisjoint(new)
        yield _describe_mismatch(label, old, new) if is_different else _StudyComparison("", True)


def _describe_mismatch(label: str, old: Sequence[str], new: Sequence[str]) -> _StudyComparison:
    return _StudyComparison(f'its {label} is "{old[0]}", but the specs have "{new[0]}"', True)


def _compare_titles(old: str, new: str) -> _TitleRelation:
    """Return "different" if a code such as ABC-101 was replaced, and "reworded" if another
    keyword was. Adding or removing words leaves a title the same.
    """
    old_words, new_words = _find_keywords(old), _find_keywords(new)
    if not (old_words and new_words):
        return "unknown"
    if old_words.keys() <= new_words.keys() or new_words.keys() <= old_words.keys():
        return "same"
    old_codes, new_codes = _find_codes(old_words), _find_codes(new_words)
    if old_codes - new_words.keys() and new_codes - old_words.keys():
        return "different"
    return "same" if old_codes & new_codes else "reworded"


def _find_keywords(title: str) -> dict[str, str]:
    """Map each word or number that could name a study, case-folded, to its spelling."""
    words = _WORD.findall(_VERSION_OR_DATE.sub("", title.removeprefix("A ")))
    return {
        word.casefold(): word
        for word in words
        if word != "a" and word.casefold() not in _GENERIC_WORDS
    }


def _find_codes(keywords: dict[str, str]) -> set[str]:
    return {key for key, word in keywords.items() if word.isupper() or word.isdecimal()}


def _compare_content(parsed: ParsedReview, document: StudyDocument) -> _StudyComparison:
    study, state = document.study, document.review_state
    known_versions = {study.digest, *(review.specs_version for review in load_study_reviews(study))}
    if parsed.specs_version in known_versions:
        return _StudyComparison("")
    datasets = [document.datasets[name] for name in parsed.datasets & study.datasets.keys()]
    texts = digest_rule_texts(sheet for dataset in datasets for sheet in dataset.sheets)
    rules = [rule for rule in parsed.rules if rule.subject.dataset in study.datasets]
    equal_count = sum(
        texts.get(subject) == text_digest
        or state.compare_fingerprint(ReviewEntry(subject, "comment", fingerprint=fingerprint))
        != "changed"
        for subject, fingerprint, text_digest in rules
    )
    is_tie_in_same_directory = 2 * equal_count == len(rules) > 0 and _has_name(
        document, parsed.study
    )
    if 2 * equal_count > len(rules) or is_tie_in_same_directory:
        return _StudyComparison("")
    if len(rules) > 1:
        difference = f"only {equal_count} of its {len(rules)} rules are in the specs"
    else:
        difference = "its dataset differs from the specs"
    return _StudyComparison(
        f"it shares no study id, STUDYID or title with the specs, and {difference}"
    )
