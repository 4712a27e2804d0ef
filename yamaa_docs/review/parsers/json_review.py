"""The JSON review file that the site saves: for one dataset (version 1) or for the study (2)."""

import json
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, cast

from ...common.problems import Location, make_input_error
from ...sheets.tables import Sheet
from ..entries import ReviewAction, ReviewEntry, ReviewSubject, SubjectKind
from ..identity import (
    RuleSignature,
    StudyIdentity,
    digest_rule_texts,
    parse_identity,
)
from ..status import ReviewState
from ..subjects import build_issue_subject
from .parsed_review import ParsedReview

_FORMAT = "yamaa-docs-review"
_VERSIONS = (1, 2)
_SUBJECT_KINDS = ("variable", "template", "lookup", "recode", "value_level", "codelist")
_SUBJECT_DECISIONS = ("approved", "change requested", "withdrawn")
_ISSUE_DECISIONS = ("closed", "reopened")
_TYPE_NAMES = {str: "text", bool: "true or false", list: "a list", int: "an integer"}


def parse_json_review(content: bytes, path: Path) -> ParsedReview:
    """Parse `content`, which was read from `path`. Raise InputError if it is invalid."""
    try:
        document = json.loads(content, strict=False)
    except json.JSONDecodeError as error:
        message = f"the review file is damaged ({error.msg}); save it again from the page"
        raise make_input_error(message, Location(path, error.lineno, error.colno)) from None
    except ValueError, RecursionError:
        message = "the review file is damaged, or is not UTF-8 text; save it again from the page"
        raise make_input_error(message, Location(path)) from None
    try:
        return _parse_document(document)
    except ValueError as error:
        raise make_input_error(str(error), Location(path)) from None


def serialize_rule_signatures(sheets: Sequence[Sheet], state: ReviewState) -> list[dict[str, str]]:
    """Return `origin.rules` of a review file, by which an import identifies the study.

    `sheets` are those of the reviewed dataset.
    """
    return [
        {
            "dataset": subject.dataset,
            "variable": subject.name,
            "fingerprint": state.get_fingerprint(subject),
            "text_digest": text_digest,
        }
        for subject, text_digest in digest_rule_texts(sheets).items()
    ]


def _parse_document(document: Any) -> ParsedReview:
    if type(document) is not dict or document.get("format") != _FORMAT:
        raise ValueError(f"this is not a review file of the site: `format` must be `{_FORMAT}`")
    if (version := _read_field(document, "version", int)) not in _VERSIONS:
        raise ValueError(f"version {version} of the review file needs a newer yamaa-docs")
    review = ParsedReview(
        entries=[],
        datasets=set(),
        date=_read_date(document),
        specs_version=_read_string_field(document, "specs_version"),
        reviewer=_read_string_field(document, "reviewer"),
        study=_read_string_field(document, "study"),
    )
    parse_content = _parse_version_1 if version == 1 else _parse_version_2
    review = parse_content(document, review)
    entries = [entry for entry in review.entries if entry.text or entry.action != "comment"]
    return review._replace(entries=entries)


def _parse_version_2(document: Any, review: ParsedReview) -> ParsedReview:
    entries = [*_parse_subject_entries(item) for item in _read_list(document, "subjects")]
    for item in _read_list(document, "issues"):
        subject = build_issue_subject(_read_string_field(item, "id"))
        entries += _parse_decision(item, ReviewEntry(subject, "comment"), _ISSUE_DECISIONS)
    entries += map(_parse_sign_off, _read_list(document, "sign_offs"))
    for item in _read_list(document, "answers"):
        dataset_name = _read_string_field(item, "dataset")
        entries.append(_parse_answer(item, dataset_name, _read_string_field(item, "fingerprint")))
    identity, rules = _parse_study_reference(document.get("origin"), dataset_name="")
    subjects = [entry.subject for entry in entries] + [rule.subject for rule in rules]
    return review._replace(
        entries=entries,
        datasets={subject.dataset for subject in subjects} - {""},
        copy_id=_read_string_field(document, "draft_id"),
        identity=identity,
        rules=rules,
    )


def _parse_subject_entries(item: Any) -> Iterator[ReviewEntry]:
    kind = cast(SubjectKind, _read_choice(item, "kind", _SUBJECT_KINDS))
    entry = ReviewEntry(
        ReviewSubject(_read_string_field(item, "dataset"), kind, _read_string_field(item, "name")),
        "comment",
        fingerprint=_read_string_field(item, "fingerprint"),
        row=_read_optional_string(item, "row"),
    )
    return _parse_decision(item, entry, _SUBJECT_DECISIONS)


def _parse_decision(
    item: Any, comment_entry: ReviewEntry, decisions: Sequence[str]
) -> Iterator[ReviewEntry]:
    """Yield the decision and the comment of `item`, each as a copy of `comment_entry`."""
    if _read_optional_string(item, "decision"):
        action = cast(ReviewAction, _read_choice(item, "decision", decisions))
        yield comment_entry._replace(action=action)
    yield comment_entry._replace(text=_read_optional_string(item, "comment"))


def _parse_sign_off(item: Any) -> ReviewEntry:
    dataset_name, revision, text, fingerprint = (
        _read_string_field(item, key) for key in ("dataset", "revision", "text", "fingerprint")
    )
    subject = ReviewSubject(dataset_name, "revision", revision)
    return ReviewEntry(subject, "signed", text, fingerprint=fingerprint)


def _parse_version_1(document: Any, review: ParsedReview) -> ParsedReview:
    dataset_name = _read_string_field(document, "dataset")
    fingerprint = _read_string_field(document, "fingerprint")
    answers = _read_field(document, "answers", list)
    entries = [_parse_answer(answer, dataset_name, fingerprint) for answer in answers]
    review = review._replace(entries=entries, datasets={dataset_name})
    if document.get("origin") is None:  # saved by a page of the first release
        rules = [RuleSignature(ReviewSubject(dataset_name, "about", ""), fingerprint, "")]
        return review._replace(rules=rules, is_version_1=True)
    identity, rules = _parse_study_reference(document["origin"], dataset_name)
    return review._replace(identity=identity, rules=rules)


def _parse_answer(answer: Any, dataset_name: str, fingerprint: str) -> ReviewEntry:
    subject = ReviewSubject(dataset_name, "about", _read_string_field(answer, "question"))
    comment = _read_optional_string(answer, "comment")
    action: ReviewAction = "comment"
    if answer.get("agree") is not None:
        action = "agreed" if _read_field(answer, "agree", bool) else "disagreed"
    return ReviewEntry(subject, action, comment, fingerprint=fingerprint)


def _parse_study_reference(
    reference: Any, dataset_name: str
) -> tuple[StudyIdentity, list[RuleSignature]]:
    try:
        identity = parse_identity(reference["identity"])
    except TypeError, KeyError:
        raise ValueError("`origin` of the review file is damaged; save it again") from None
    rules = [
        RuleSignature(
            ReviewSubject(
                dataset_name or _read_string_field(rule, "dataset"),
                "variable",
                _read_string_field(rule, "variable"),
            ),
            _read_string_field(rule, "fingerprint"),
            _read_string_field(rule, "text_digest"),
        )
        for rule in _read_field(reference, "rules", list)
    ]
    return identity, rules


def _read_date(document: Any) -> str:
    text = _read_string_field(document, "date")
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        message = f"`date` of the review file must be written YYYY-MM-DD, got {text!r}"
        raise ValueError(message) from None


def _read_list(json_object: Any, key: str) -> list[Any]:
    return [] if json_object.get(key) is None else _read_field(json_object, key, list)


def _read_optional_string(json_object: Any, key: str) -> str:
    return "" if json_object.get(key) is None else _read_string_field(json_object, key)


def _read_choice(json_object: Any, key: str, choices: Sequence[str]) -> str:
    if (text := _read_string_field(json_object, key)) not in choices:
        expected = ", ".join(choices)
        raise ValueError(f"`{key}` of the review file must be one of {expected}, got {text!r}")
    return text


def _read_field[T](json_object: Any, key: str, expected_type: type[T]) -> T:
    value = json_object.get(key) if type(json_object) is dict else None
    if not isinstance(value, expected_type):
        type_name = _TYPE_NAMES[expected_type]
        raise ValueError(f"`{key}` of the review file must be {type_name}; save it again")
    return value


def _read_string_field(json_object: Any, key: str) -> str:
    """Return `json_object[key]` stripped, with LF line endings and lone surrogates replaced."""
    text = _read_field(json_object, key, str)
    return text.encode(errors="replace").decode().replace("\r\n", "\n").strip()
