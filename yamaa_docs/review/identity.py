"""The identifiers and rule signatures that tie a workbook or a review file to its study."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..analysis.identifiers import list_studyid_values, list_usubjid_prefixes
from ..model.study import Study
from ..sheets.tables import Sheet, render_cell_text
from .entries import ReviewSubject
from .parsers.cell_digests import compute_digest, normalize_cell_text

RULE_KEY = "rule"


class StudyIdentity(NamedTuple):
    """The identifiers of a study. A field is empty if the study does not define it."""

    project_id: str = ""
    project_name: str = ""
    title: str = ""
    studyid_values: tuple[str, ...] = ()
    usubjid_prefixes: tuple[str, ...] = ()


class RuleSignature(NamedTuple):
    """Two digests of a variable's rule.

    An edit to a filter changes only `fingerprint`; a release that rewords rules changes only
    `text_digest`.
    """

    subject: ReviewSubject
    fingerprint: str
    text_digest: str


def identify_study(study: Study, title: str | None) -> StudyIdentity:
    return StudyIdentity(
        project_id=study.project.study.id or "",
        project_name=study.project.study.name or "",
        title=title or "",
        studyid_values=list_studyid_values(study.datasets.values()),
        usubjid_prefixes=list_usubjid_prefixes(study.datasets.values()),
    )


def serialize_identity(identity: StudyIdentity) -> dict[str, object]:
    """Return the JSON object for `identity`. Its keys are persisted."""
    return {
        "project_id": identity.project_id,
        "project_name": identity.project_name,
        "title": identity.title,
        "studyid_values": identity.studyid_values,
        "usubjid_prefixes": identity.usubjid_prefixes,
    }


def parse_identity(json_object: Any) -> StudyIdentity:
    """Invert `serialize_identity`. Raise TypeError if `json_object` is malformed."""
    fields: dict[str, Any] = {**json_object}
    identity = StudyIdentity(
        project_id=fields.pop("project_id", ""),
        project_name=fields.pop("project_name", ""),
        title=fields.pop("title", ""),
        studyid_values=tuple(fields.pop("studyid_values", ())),
        usubjid_prefixes=tuple(fields.pop("usubjid_prefixes", ())),
    )
    if fields:
        raise TypeError(f"unknown identity keys: {', '.join(fields)}")
    require_strings([identity.project_id, identity.project_name, identity.title])
    require_strings([*identity.studyid_values, *identity.usubjid_prefixes])
    return identity


def require_strings(values: list[Any]) -> None:
    """Raise TypeError unless each of `values` is a string."""
    "".join(values)


def digest_rule_text(subject: ReviewSubject, text: str) -> str:
    return compute_digest(subject.name, normalize_cell_text(text)).hex()


def digest_rule_texts(sheets: Iterable[Sheet]) -> dict[ReviewSubject, str]:
    """Return the digest of each variable's rule text on the mapping sheets among `sheets`."""
    digests = {}
    for table in [*sheet.tables for sheet in sheets if sheet.kind == "mapping"]:
        rule_index = table.find_column_index(RULE_KEY)
        for row in table.rows:
            if row.target and rule_index is not None:
                subject = ReviewSubject(row.target.dataset, "variable", row.target.name)
                text = render_cell_text(row.cells[rule_index])
                digests[subject] = digest_rule_text(subject, text)
    return digests
