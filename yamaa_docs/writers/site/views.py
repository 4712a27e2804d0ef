"""The values that templates receive, in place of model objects.

Template overrides depend on the fields that docs/site.md lists: do not rename or remove those.
A URL is relative to the study's directory in the output, unless it is absolute.
"""

from typing import NamedTuple

from markupsafe import Markup

from ...attachments.files import TextAttachment
from ...settings.site import Giscus
from ...sheets.review_questions import ReviewQuestion


class LinkView(NamedTuple):
    text: str
    url: str


class DownloadView(NamedTuple):
    text: str
    url: str
    file_name: str
    """The name under which the browser saves the file; empty for a page, which it opens."""


class DatasetView(NamedTuple):
    name: str
    label: str
    title: str
    model: str
    observation_class: str
    structure: str
    lifecycle: str
    variable_count: int
    working_variable_count: int
    url: str
    markdown_link: DownloadView | None
    """None unless the Markdown format is built."""
    downloads: list[DownloadView]


class StudyView(NamedTuple):
    name: str
    protocol_name: str
    description: str
    directory: str
    """Relative to the site root, with a trailing slash; empty for the root study."""
    version: str
    date: str
    datasets: list[DatasetView]
    datasets_by_model: dict[str, list[DatasetView]]
    codelist_count: int
    downloads: list[DownloadView]


class CodelistView(NamedTuple):
    anchor: str
    id: str
    name: str
    code: str
    release: str
    """The name, publishing set and version of the terminology release, or empty."""
    term_count: int
    usages: list[LinkView]
    terms_html: Markup


class SheetView(NamedTuple):
    id: str
    kind: str
    title: str
    html: Markup
    footnotes: tuple[str, ...]


class SourceFileView(NamedTuple):
    id: str
    attachment: TextAttachment
    html: Markup


class FileTabView(NamedTuple):
    id: str
    title: str
    files: list[SourceFileView]


class ReadmeView(NamedTuple):
    attachment: TextAttachment
    html: Markup
    title: str
    lead: str
    """The plain text of the first paragraph that contains text."""


class DataFileView(NamedTuple):
    name: str
    file_name: str
    producer_url: str
    """The page of the other dataset that writes this file, or empty."""
    is_expected: bool
    unavailable_reason: str
    """Set if `html` is empty."""
    html: Markup = Markup()
    count_text: str = ""
    subject_note: str = ""


class DataTabView(NamedTuple):
    inputs: list[DataFileView]
    output: DataFileView


class ReviewSummaryView(NamedTuple):
    is_signed_off: bool
    approvals: str
    open_requests: str
    sign_offs: str


class ReviewFormView(NamedTuple):
    questions: list[ReviewQuestion]
    concerns_error: str
    fingerprint: str
    summary: ReviewSummaryView | None
    repository_url: str
    discussion_category: str | None
    giscus: Giscus | None
    giscus_term: str
