"""Detection of pages that were built with data, so that a build without data can delete them.

The marker is in the page itself, because the output manifest can be lost and a page copied.
"""

RECORDS_MARKER = b"<!-- yamaa-docs: built with data -->\n"

# Release 0.1 wrote no marker. User text is escaped, so it cannot contain these tags.
_MARKERS = (RECORDS_MARKER, b'<section id="tab-data"', b'<table class="sheet records">')


def has_records(page: bytes) -> bool:
    return any(marker in page for marker in _MARKERS)
