"""One writer for each format, listed in `registry`. Writers decide no wording and no fact."""

type RenderedFiles = dict[str, bytes]
"""File contents by POSIX path, relative to the output directory."""
