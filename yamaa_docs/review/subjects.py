"""Construction of review subjects. Their names are persisted in reviews.yaml and in workbooks."""

from collections import Counter

from ..sheets.tables import Sheet, SheetRow, Table, render_cell_text
from .entries import ReviewSubject, SubjectKind

_SUBJECT_KINDS_BY_SHEET: frozendict[str, SubjectKind] = frozendict(
    mapping="variable",
    working="variable",
    rows="template",
    lookups="lookup",
    value_level="value_level",
    codelists="codelist",
    recodes="recode",
    issues="issue",
)
_STUDY_LEVEL_KINDS = ("codelist", "issue")
ROW_LABEL_KEYS = ("term", "from")
"""The keys of the columns that distinguish the rows of one subject."""
IDENTIFYING_KEYS = (
    "attribute",
    "name",
    "variable",
    "subject",
    "version",
    "about",
    "term",
    "from",
    "where",
)
"""The keys of the columns that identify a row."""

REVIEWER_NAME_SUBJECT = ReviewSubject("", "about", "The reviewer's name")
COVER_TITLE_SUBJECT = ReviewSubject("", "about", "Cover: the title")
WORKBOOK_SUBJECT = ReviewSubject("", "about", "The workbook")
_VERSION_DATE_SEPARATOR = " of "


def build_cover_subject(label: str) -> ReviewSubject:
    return ReviewSubject("", "about", f"Cover: {label}")


def build_tab_subject(dataset_name: str, tab_name: str) -> ReviewSubject:
    return ReviewSubject(dataset_name, "about", f"Sheet {tab_name}")


def build_added_sheet_subject(sheet_name: str) -> ReviewSubject:
    return ReviewSubject("", "about", f"The added sheet {sheet_name}")


def build_issue_subject(issue_id: str) -> ReviewSubject:
    return ReviewSubject("", "issue", issue_id)


def find_row_subject(sheet: Sheet, row: SheetRow) -> ReviewSubject | None:
    """Return the subject of `row`, or None if a reviewer cannot decide on that row."""
    kind = _SUBJECT_KINDS_BY_SHEET.get(sheet.kind)
    if kind is None or row.target is None:
        return None
    dataset_name = "" if kind in _STUDY_LEVEL_KINDS else row.target.dataset
    return ReviewSubject(dataset_name, kind, row.target.name)


def list_row_subjects(dataset_name: str, sheet: Sheet, table: Table) -> list[ReviewSubject]:
    """Return the subject of each row of `table`, a table of any kind of `sheet`."""
    if sheet.kind == "history":
        return list_revision_subjects(dataset_name, table)
    indexes = [n for n in map(table.find_column_index, IDENTIFYING_KEYS) if n is not None]
    subjects = []
    for row in table.rows:
        if subject := find_row_subject(sheet, row):
            subjects.append(subject)
            continue
        names = (render_cell_text(row.cells[index]) for index in indexes if row.cells[index])
        subjects.append(ReviewSubject(dataset_name, "about", f"{sheet.title}: {', '.join(names)}"))
    return subjects


def list_revision_subjects(dataset_name: str, table: Table) -> list[ReviewSubject]:
    """Return a subject named `VERSION of DATE` for each row of the revision history `table`.

    Tags can give several rows the same name; the second and later ones get the suffix `, row N`.
    """
    keys = [heading.key for heading in table.headings]
    name_counts = Counter[str]()
    subjects = []
    for row in table.rows:
        texts = (render_cell_text(row.cells[keys.index(key)]) for key in ("version", "date"))
        name = _VERSION_DATE_SEPARATOR.join(filter(None, texts))
        name_counts[name] += 1
        if name_counts[name] > 1:
            name += f", row {name_counts[name]}"
        subjects.append(ReviewSubject(dataset_name, "revision", name))
    return subjects


def parse_revision_version(subject: ReviewSubject) -> str:
    """Return the version in the name that `list_revision_subjects` gave to `subject`.

    Version 1 of reviews.yaml stores a revision only as that name. This is its only parser.
    """
    return subject.name.partition(_VERSION_DATE_SEPARATOR)[0]
