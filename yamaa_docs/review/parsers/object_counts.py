"""Counting of the pictures, charts and other objects in the parts of an .xlsx file."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

PICTURES = "pictures"
_CONTENT_BY_DIRECTORY = {
    "charts": "charts",
    "chartsheets": "charts",
    "embeddings": "embedded objects",
    "ink": "drawings",
    "diagrams": "drawings",
    "activeX": "form controls",
    "ctrlProps": "form controls",
    "pivotTables": "pivot tables",
    "pivotCache": "pivot tables",
}
_IGNORED_DIRECTORIES = (
    *("_rels", "worksheets", "theme", "drawings", "comments", "threadedComments", "persons"),
    *("tables", "printerSettings", "namedSheetViews", "webextensions", "featurePropertyBag"),
    *("externalLinks", "revisions", "documenttasks", "richData"),
)
"""Any other directory under xl/ counts as content, so that an unknown feature is not lost."""
_CONTENT_BY_ELEMENT = {
    "drawings": ("drawings", re.compile(rb"<(?:\w+:)?(?:sp|cxnSp|contentPart)[\s>]")),
    "worksheets": ("charts", re.compile(rb"sparklineGroup ")),
}


def count_objects(part_names: Iterable[str], read_part: Callable[[str], bytes]) -> Counter[str]:
    """Return the number of objects by plural noun, such as "charts"."""
    counts = Counter[str]()
    pictures = set()  # a program may store a shared picture once for each sheet
    for name in part_names:
        match name.split("/"):
            case ["xl", "vbaProject.bin"]:
                counts["macros"] += 1
            case ["xl", "media", *_, file] if file:
                pictures.add(read_part(name))
            case ["xl", directory, file] if directory in _CONTENT_BY_ELEMENT:
                noun, element = _CONTENT_BY_ELEMENT[directory]
                if file.endswith(".xml"):
                    counts[noun] += len(element.findall(read_part(name)))
            case ["xl", directory, *_, file] if file and directory not in _IGNORED_DIRECTORIES:
                counts[_CONTENT_BY_DIRECTORY.get(directory, "other objects")] += 1
    counts[PICTURES] = len(pictures)
    return +counts
