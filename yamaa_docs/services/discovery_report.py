"""Summary lines on the specs that a reader may not expect to find, or not to find."""

from ..common.problems import format_path
from ..common.text import format_count
from ..publication import Publication
from ..reader import LoadResult
from ..writers.paths import get_page_path

_MAX_LISTED_SPECS = 10


def summarize_discovery(publication: Publication, load_result: LoadResult) -> list[str]:
    """Name the specs that no project lists, and the complete specs that are not documented."""
    lines = [
        f"Not documented: {format_path(file)}, because a child spec in its directory has the same "
        "`domain`; move one of them, or list each in its own project."
        for file in load_result.shadowed_files
    ]
    if not any(location.project_file for location in load_result.locations):
        return lines
    has_site = "html" in publication.settings.formats
    unlisted_lines = [
        f"No project lists {format_path(dataset.file)}; it is documented in "
        f"{document.output_prefix}{get_page_path(name) if has_site else ''}."
        for document in publication.studies
        if document.study.project.file is None
        for name, dataset in document.study.datasets.items()
    ]
    lines += unlisted_lines[:_MAX_LISTED_SPECS]
    if omitted_lines := unlisted_lines[_MAX_LISTED_SPECS:]:
        lines.append(f"No project lists {format_count(len(omitted_lines), 'further spec')}.")
    return lines
