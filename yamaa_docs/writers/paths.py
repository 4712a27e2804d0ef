"""The path of each document, relative to the output directory of its study."""

import re

lazy from ..model.study import MODELS

WORKBOOK = "mapping-spec.xlsx"
PDF = "mapping-spec.pdf"
MARKDOWN_INDEX = "markdown/README.md"
MARKDOWN_SOURCES = "markdown/sources.md"

# The site's fixed pages, and the device names that Windows reserves.
_RESERVED_STEM = re.compile(r"index|codelists|sources|con|prn|aux|nul|(com|lpt)[0-9]")


def get_studies_path(has_root_study: bool) -> str:
    """Return the path of the list of studies, relative to the top of the output directory."""
    return "all-studies.html" if has_root_study else "index.html"


def get_model_workbook_path(model: str) -> str:
    return f"mapping-spec-{model.lower()}.xlsx"


def is_workbook_name(file_name: str) -> bool:
    return file_name in (WORKBOOK, *map(get_model_workbook_path, MODELS))


def get_page_path(dataset_name: str) -> str:
    return f"{_get_file_stem(dataset_name)}.html"


def get_markdown_path(dataset_name: str) -> str:
    stem = _get_file_stem(dataset_name)
    if stem == "readme":  # `MARKDOWN_INDEX`, on a case-insensitive file system
        stem += "-dataset"
    return f"markdown/{stem}.md"


def get_define_path(model: str) -> str:
    return f"define/{model.lower()}/define.xml"


def get_define_view_path(model: str) -> str:
    return f"define/{model.lower()}/define.html"


def get_pinnacle21_path(model: str) -> str:
    return f"pinnacle21/{model.lower()}.xlsx"


def get_download_name(path: str, study_name: str, output_prefix: str) -> str:
    """Return a file name for the document `path` that no other document of the site has."""
    directory, _, file_name = path.rpartition("/")
    model = directory.partition("/")[2]  # as in define/sdtm/define.xml
    parts = dict.fromkeys((study_name.lower(), output_prefix.removesuffix("/"), model, file_name))
    return re.sub(r"[^\w.]+", "-", "-".join(parts)).lstrip(".-")


def _get_file_stem(dataset_name: str) -> str:
    """Return a stem without separators: the reader allows only letters, digits and _ in a name."""
    stem = dataset_name.lower()
    return f"{stem}-dataset" if _RESERVED_STEM.fullmatch(stem) else stem
