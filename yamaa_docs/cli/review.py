"""`yamaa-docs review`: `import`, `status`, `reply` and `close`."""

import sys
from pathlib import Path
lazy import json

import click

from ..common.problems import InputError, format_path, get_errors
from . import PATH_ARGUMENT, print_message
lazy from ..publication import StudyDocument
lazy from ..review.entries import ReviewAction
lazy from ..review.store import get_reviews_path
lazy from ..services.answer_issue import close_issue, find_issue, reply_to_issue
lazy from ..services.build import disable_gc, load_publication
lazy from ..services.import_effects import describe_import_effects
lazy from ..services.import_review import ImportResult, import_review, normalize_reviewer_name
lazy from ..services.review_report import (
    format_status_lines,
    list_sign_off_gaps,
    serialize_status,
    summarize_import,
)


@click.group("review")
def command() -> None:
    """Import reviewers' comments and approvals, and answer and close their issues."""


@command.command("import")
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@PATH_ARGUMENT
@click.option("--reviewer", metavar="NAME", default="", help="The reviewer's name.")
@click.option("--study", metavar="NAME", default="", help="Import into this study, unchecked.")
def import_file(file: Path, path: Path, reviewer: str, study: str) -> None:
    """Add a returned workbook or review file to reviews.yaml.

    PATH is a spec, a project file or a directory; the default is `specs`.
    """
    with disable_gc():
        _print_import_result(import_review(file, _load_studies(path), reviewer, study))


@command.command("status")
@PATH_ARGUMENT
@click.option("--json", "as_json", is_flag=True, help="Print every issue and dataset as JSON.")
@click.option(
    "--require-signoff",
    is_flag=True,
    help="Exit with 1 unless every dataset has a current sign-off and no open request.",
)
def print_status(path: Path, as_json: bool, require_signoff: bool) -> None:
    """Summarise approvals and sign-offs, and list the issues that are not closed.

    PATH is a spec, a project file or a directory; the default is `specs`.
    """
    with disable_gc():
        studies = _load_studies(path)
        if as_json:
            click.echo(json.dumps(serialize_status(studies), indent=2))
        else:
            _print_status_text(studies, path)
        if require_signoff and (gaps := list(list_sign_off_gaps(studies))):
            print_message("\n  ".join(["Not signed off:", *gaps]), err=True)
            sys.exit(1)


def _parse_name(context: click.Context, parameter: click.Parameter, value: str) -> str:
    if name := normalize_reviewer_name(value):
        return name
    raise click.BadParameter("the name must not be empty")


@command.command("reply")
@click.argument("issue_id", metavar="ID")
@click.argument("text")
@PATH_ARGUMENT
@click.option("--author", metavar="NAME", required=True, callback=_parse_name, help="Your name.")
@click.option("--fixed", is_flag=True, help="The specs, as they are now, hold the change.")
@click.option("--rejected", is_flag=True, help="The specs will not be changed.")
def add_reply(
    issue_id: str, text: str, path: Path, author: str, fixed: bool, rejected: bool
) -> None:
    """Answer an issue. Its reviewer, or an approver, then closes it.

    PATH is a spec, a project file or a directory; the default is `specs`.
    """
    if fixed and rejected:
        raise click.UsageError("--fixed and --rejected exclude each other")
    if not (text := text.encode(errors="replace").decode().strip()):
        raise click.UsageError("TEXT must not be empty")
    action: ReviewAction = "rejected" if rejected else "replied"
    document, issue = find_issue(issue_id, _load_studies(path))
    reply_to_issue(document, issue, author, "fixed" if fixed else action, text)
    if issue.state == "closed":
        print_message(f"Added the reply to issue {issue.id}, which stays closed.")
    else:
        print_message(
            f"Answered issue {issue.id}. "
            f"Build again, and send the documents to {issue.review.reviewer}."
        )
    if fixed and document.study.digest == issue.review.specs_version:
        print_message(
            f"The specs are still version {document.study.digest}, on which the issue was raised. "
            "Change them and reply again, so that the reply names the fixed version."
        )


@command.command("close")
@click.argument("issue_id", metavar="ID")
@PATH_ARGUMENT
@click.option(
    "--reviewer",
    metavar="NAME",
    required=True,
    callback=_parse_name,
    help="The reviewer who raised the issue, or an approver.",
)
def record_closure(issue_id: str, path: Path, reviewer: str) -> None:
    """Close an issue.

    PATH is a spec, a project file or a directory; the default is `specs`.
    """
    document, issue = find_issue(issue_id, _load_studies(path))
    close_issue(document, issue, reviewer)
    was_closed = issue.state == "closed"
    print_message(f"Issue {issue.id} {'was already' if was_closed else 'is'} closed.")


def _print_status_text(studies: list[StudyDocument], path: Path) -> None:
    reviewed_studies = [study for study in studies if study.review_state]
    for index, study in enumerate(reviewed_studies):
        if index > 0:
            print_message("")
        print_message(f"Study {study.study.name}\n")
        print_message("\n".join(format_status_lines(study)))
    if not reviewed_studies:
        print_message(f"No review has been imported for {format_path(path)} yet.")
    elif len(reviewed_studies) < len(studies):
        print_message(f"\nStudies with no review yet: {len(studies) - len(reviewed_studies)}.")


def _load_studies(path: Path) -> list[StudyDocument]:
    publication, load_result = load_publication(path)
    if errors := get_errors(load_result.problems):
        raise InputError(errors)
    return publication.studies


def _print_import_result(result: ImportResult) -> None:
    study, review, duplicate_count, unsupported_content, old_state, new_state = result
    if unsupported_content:
        print_message(
            f"Keep the workbook: its {', '.join(unsupported_content)} cannot be imported."
        )
    file = format_path(get_reviews_path(study.study))
    if not review.entries:
        print_message(
            f"No new entries: {file} has all of them, under the name {review.reviewer}."
            if duplicate_count
            else "Nothing to import: the file holds no comments, approvals or edits."
        )
        return
    print_message(f"Imported from {review.reviewer} into {file}: {summarize_import(review)}.")
    if duplicate_count:
        print_message(f"Already there: {duplicate_count}.")
    if review.name_assumed:
        print_message(
            "The reviewer gave no name, so this file closes and withdraws nothing. "
            "To confirm or correct the name, import the file again with --reviewer."
        )
    for line in describe_import_effects(review, old_state, new_state):
        print_message(line)
    is_other_version = review.specs_version != study.study.digest
    compared_entries = (entry for entry in review.entries if is_other_version and entry.fingerprint)
    if outdated_count := sum(
        study.review_state.compare_fingerprint(entry) == "changed" for entry in compared_entries
    ):
        print_message(
            f"Entries marked as outdated, since their rules have changed: {outdated_count}."
        )
    print_message("Build again to show them in the documents.")
