"""Reading and writing reviews.yaml. Every later release must still read versions 1 and 2.

Version 2 is designed for merges. Each line of a review holds the review's ID, so two reviews share
no line, and keeping both sides of a conflict cannot interleave them. Git's built-in `union` driver
does that without a conflict. The reader rejects an entry under a review with another ID.
A version 2 file keeps the reviews that version 1 stored, which have no ID, as they are.
"""

from codecs import BOM_UTF8
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, get_args

import yaml

from ..common.atomic_write import write_atomically
from ..common.locking import hold_lock
from ..common.problems import InputError, Location, Problem, format_suggestion, make_input_error
from ..model.study import Study
from ..reader.mapping_reader import MappingReader, expect_text
from ..reader.yaml_nodes import YamlNode, parse_yaml
from .entries import Review, ReviewAction, ReviewEntry, ReviewSubject, SubjectKind
from .yaml_editing import append_item, clear_flag, dump_flow, replace_field, replace_value

FILE_NAME = "reviews.yaml"
_FORMAT = "yamaa-docs-reviews"
_VERSION = 2
_EMPTY_FILE = f"""\
# Written by `yamaa-docs review`. Keep it and .gitattributes under version control.
format: {_FORMAT}
version: {_VERSION}
reviews:
"""
_MERGE_ATTRIBUTE = f"/{FILE_NAME} merge=union".encode()
_MERGE_FIX = "restore the file from git and import the reviews again"
_ACTIONS = get_args(ReviewAction)
_SUBJECT_KINDS = get_args(SubjectKind)


def get_reviews_path(study: Study) -> Path:
    return study.directory / FILE_NAME


def get_project_file_name(study: Study) -> str:
    return study.project.file.name if study.project.file else ""


def is_review_for_study(review: Review, study: Study) -> bool:
    """Return False if `review.project` names a different, existing project file.

    A file that no longer exists is assumed to have been renamed.
    """
    has_same_project = review.project in ("", get_project_file_name(study))
    return has_same_project or not (study.directory / review.project).is_file()


def load_study_reviews(study: Study) -> list[Review]:
    return [
        review
        for review in read_reviews(get_reviews_path(study))
        if is_review_for_study(review, study)
    ]


def read_reviews(path: Path) -> list[Review]:
    """Return the reviews in `path`, in import order. Raise InputError if it is invalid."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return []
    except UnicodeDecodeError:
        message = "the file is not UTF-8 text; save it again with the encoding UTF-8"
        raise make_input_error(message, Location(path)) from None
    except OSError as error:
        raise make_input_error(f"cannot be read: {error.strerror}", Location(path)) from None
    return _parse_reviews(text, path)


def _parse_reviews(text: str, path: Path) -> list[Review]:
    return parse_reviews_tree(parse_yaml(text, path), path)


def parse_reviews_tree(tree: YamlNode, path: Path) -> list[Review]:
    if tree.value is None:
        return []
    if tree.get_child_text("format") != _FORMAT:
        message = f"this file name is reserved for reviews, but the file lacks `format: {_FORMAT}`"
        raise make_input_error(f"{message}; restore that line, or rename the file", Location(path))
    reader = MappingReader(tree, FILE_NAME)
    reader.ignore_keys("format")
    if (version := reader.require_integer("version")) not in (1, _VERSION):
        message = f"version {version} of this file needs a newer yamaa-docs; upgrade it"
        raise make_input_error(message, reader.require_node("version").location)
    return reader.reject_unknown_keys([_parse_review(node) for node in reader.get_list("reviews")])


def find_detached_entries(
    study: Study, reviews: Sequence[Review], issue_ids: Collection[str]
) -> Iterator[Problem]:
    """Yield a warning for each entry of `reviews` about an issue that is not in `issue_ids`."""
    subjects = (entry.subject for review in reviews for entry in review.entries)
    unknown_ids = {subject.name for subject in subjects if subject.kind == "issue"} - {*issue_ids}
    if not unknown_ids:
        return
    path = get_reviews_path(study)
    tree = parse_yaml(path.read_text(encoding="utf-8-sig"), path)
    for review_node in MappingReader(tree, FILE_NAME).get_list("reviews"):
        for node in MappingReader(review_node, "a review").get_list("entries"):
            if (issue_id := node.get_child_text("issue")) in unknown_ids:
                message = (
                    f"there is no issue `{issue_id}`, as after its entry was edited or removed; "
                    "restore that entry, or set `issue` to the id that `review status` now shows"
                )
                yield Problem("warning", message, node.location)


def append_review(reviews: list[Review], review: Review) -> Review:
    """Append `review` to `reviews` with an ID that is derived from its content, and return it."""
    # The count distinguishes a repeated reply, or a second close after a reopening.
    content = f"{len(reviews)} {_serialize_review(review)}"
    reviews.append(review._replace(id=sha256(content.encode()).hexdigest()[:12]))
    return reviews[-1]


def write_reviews(path: Path, reviews: Sequence[Review]) -> None:
    """Edit the text of `path`, preserving its comments, line endings and byte order mark.

    `reviews` are the stored ones, with assumed names corrected, and then any new ones. Raise
    InputError, without writing, unless the edited text parses to exactly `reviews`.
    """
    content = path.read_bytes() if path.exists() else b""
    text = content.decode("utf-8-sig").replace("\r\n", "\n")
    with suppress(InputError, yaml.YAMLError):
        text = _edit_reviews(text, reviews, path)
        if _parse_reviews(text, path) == list(reviews):
            text = text.replace("\n", "\r\n") if b"\r\n" in content else text
            encoding = "utf-8-sig" if content.startswith(BOM_UTF8) else "utf-8"
            write_atomically(path, text.encode(encoding))
            _enable_union_merge(path.with_name(".gitattributes"))
            return
    message = (
        "the review cannot be added without changing other content of this file; write `reviews` "
        "as a block list with each `reviewer` on one line, and end the file with a line break"
    )
    raise make_input_error(message, Location(path))


def _enable_union_merge(attributes_path: Path) -> None:
    """Add the merge attribute of reviews.yaml, unless the file already has a line for it."""
    content = attributes_path.read_bytes() if attributes_path.exists() else b""
    if FILE_NAME.encode() not in content:
        separator = b"\n" if content and not content.endswith(b"\n") else b""
        write_atomically(attributes_path, content + separator + _MERGE_ATTRIBUTE + b"\n")


def _edit_reviews(text: str, reviews: Sequence[Review], path: Path) -> str:
    tree = parse_yaml(text, path)
    stored_reviews = parse_reviews_tree(tree, path)
    if tree.value is None:
        text = (text.rstrip("\n") + "\n" if text else "") + _EMPTY_FILE
    elif tree.get_child_text("version") != str(_VERSION):
        text = replace_value(text, "version", _VERSION)
    for index, (old, new) in enumerate(zip(stored_reviews, reviews, strict=False)):
        if old.reviewer != new.reviewer:
            text = replace_field(text, "reviews", index, "reviewer", new.reviewer)
        if old.copy_id != new.copy_id:
            text = replace_field(text, "reviews", index, "copy", new.copy_id)
        if old.name_assumed and not new.name_assumed:
            text = clear_flag(text, "reviews", index, "name_assumed")
    for review in reviews[len(stored_reviews) :]:
        text = append_item(text, "reviews", _serialize_review(review))
    return text


@contextmanager
def lock_reviews_file(path: Path) -> Iterator[None]:
    """Lock `path`, so that concurrent imports do not overwrite each other's entries."""
    try:
        with hold_lock(path.with_name(f".{path.name}.lock"), path, "import"):
            yield
    except OSError as error:
        raise make_input_error(f"cannot be written: {error.strerror}", Location(path)) from None


def _parse_review(node: YamlNode) -> Review:
    reader = MappingReader(node, "a review")
    review_id = _read_text(reader, "id")
    if reader.get_node("entries") is None:
        message = f"this review has no `entries`, as after a faulty merge; {_MERGE_FIX}"
        raise make_input_error(message, node.location)
    _check_review_id(reader, "end", review_id)
    review = Review(
        id=review_id,
        copy_id=_read_text(reader, "copy"),
        reviewer=_read_text(reader, "reviewer") or reader.require_text("reviewer"),
        name_assumed=reader.get_boolean("name_assumed", False),
        date=reader.require_text("date"),
        project=_read_text(reader, "project"),
        specs_version=_read_text(reader, "specs_version"),
        file_digest=_read_text(reader, "file_digest"),
        entries=tuple([_parse_entry(node, review_id) for node in reader.get_list("entries")]),
    )
    return reader.reject_unknown_keys(review)


def _check_review_id(reader: MappingReader, key: str, expected_id: str) -> None:
    if (actual_id := _read_text(reader, key)) != expected_id:
        message = (
            f"`{key}` is {actual_id or 'absent'}, but the `id` of the enclosing review is "
            f"{expected_id or 'absent'}, as after a faulty merge; {_MERGE_FIX}"
        )
        raise make_input_error(message, (reader.get_node(key) or reader.node).location)


def _parse_entry(node: YamlNode, review_id: str) -> ReviewEntry:
    reader = MappingReader(node, "an entry")
    _check_review_id(reader, "review", review_id)
    action: Any = reader.require_text("action")
    if action not in _ACTIONS:
        fix = format_suggestion(action, _ACTIONS) or f"; choose from {', '.join(_ACTIONS)}"
        location = reader.require_node("action").location
        raise make_input_error(f"`{action}` is not an action{fix}", location)
    kinds = [kind for kind in _SUBJECT_KINDS if kind in node.value]
    if len(kinds) != 1:
        message = f"an entry needs exactly one of {', '.join(_SUBJECT_KINDS)}; got {len(kinds)}"
        raise make_input_error(message, node.location)
    entry = ReviewEntry(
        subject=ReviewSubject(
            dataset=_read_text(reader, "dataset"), kind=kinds[0], name=_read_text(reader, kinds[0])
        ),
        action=action,
        row=_read_text(reader, "row"),
        column=_read_text(reader, "column"),
        old_text=_read_text(reader, "was"),
        text=_read_text(reader, "text"),
        signer=_read_text(reader, "signer"),
        fingerprint=_read_text(reader, "fingerprint"),
    )
    return reader.reject_unknown_keys(entry)


def _read_text(reader: MappingReader, key: str) -> str:
    """Return the source text of the scalar `key`, or "" if it is absent.

    The source text is needed because YAML parses a fingerprint such as 1e99999999999999 as a
    missing number.
    """
    reader.ignore_keys(key)
    node = reader.node.get_child(key)
    if node is None:
        return ""
    if node.value is None:
        return node.text
    return expect_text(node, f"`{key}`")


def _serialize_review(review: Review) -> str:
    """Return a flow mapping with one line per entry."""
    optional_fields = {
        "id": review.id,
        "reviewer": review.reviewer,
        "name_assumed": review.name_assumed,
        "date": review.date,
        "project": review.project,
        "specs_version": review.specs_version,
        "file_digest": review.file_digest,
        "copy": review.copy_id,
    }
    header = dump_flow({key: value for key, value in optional_fields.items() if value})
    lines = [
        f"{header.removesuffix('}')}, entries: [",
        *(f"    {dump_flow(_serialize_entry(entry, review.id))}," for entry in review.entries),
        f"  ], end: {dump_flow(review.id)}}}",
    ]
    return "\n".join(lines)


def _serialize_entry(entry: ReviewEntry, review_id: str) -> dict[str, str]:
    """Omit each empty field except the subject's name, whose key gives the subject's kind."""
    fields = {
        "dataset": entry.subject.dataset,
        entry.subject.kind: entry.subject.name,
        "action": entry.action,
        "row": entry.row,
        "column": entry.column,
        "was": entry.old_text,
        "text": entry.text,
        "signer": entry.signer,
        "fingerprint": entry.fingerprint,
        "review": review_id,
    }
    return {key: value for key, value in fields.items() if value or key == entry.subject.kind}
