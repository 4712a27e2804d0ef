"""The location of the default templates, style sheets and scripts."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parents[1]

# The directory is inside an installed package, and next to the package in a checkout.
TEMPLATE_DIRECTORY = next(
    directory
    for directory in (_PACKAGE_DIRECTORY / "templates", _PACKAGE_DIRECTORY.parent / "templates")
    if directory.is_dir()
)
