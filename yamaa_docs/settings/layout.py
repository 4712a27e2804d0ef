"""The settings under `layout`, which fit the sheets to a sponsor's own template."""

from dataclasses import dataclass, field

_REVIEW_COLUMNS = ("review_status", "review_decision", "review_comment")
_MAPPING_COLUMNS = (
    *("dataset", "name", "label", "type", "length", "terms", "origin", "core", "rule", "kind"),
    *("order", "comment", "details", "sources", "pages", "method", "annotations", "role"),
    *_REVIEW_COLUMNS,
)
COLUMN_KEYS = {
    "mapping": _MAPPING_COLUMNS,
    "sdtm_mapping": tuple(key for key in _MAPPING_COLUMNS if key != "dataset"),
    "adam_mapping": tuple(key for key in _MAPPING_COLUMNS if key not in ("kind", "order", "role")),
    "dataset": ("attribute", "value"),
    "working": ("name", "label", "type", "rule", "details", "annotations", *_REVIEW_COLUMNS),
    "rows": ("name", "include", "makes", "rule", *_REVIEW_COLUMNS),
    "lookups": ("name", "records", "match", "choice", "none", *_REVIEW_COLUMNS),
    "value_level": (
        *("variable", "where", "label", "type", "length", "digits", "terms", "origin", "core"),
        *("method", "comment", *_REVIEW_COLUMNS),
    ),
    "codelists": (
        *("name", "term", "decode", "codelist_code", "term_code", "extension"),
        *("variable", "values", *_REVIEW_COLUMNS),
    ),
    "recodes": ("name", "from", "to", *_REVIEW_COLUMNS),
    "checks": ("subject", "rule", "severity", "name"),
    "history": ("version", "date", "author", "description", "reviewer", "sign_off"),
}
"""The valid column keys, by sheet key."""

HIDEABLE_COLUMNS = (
    *("dataset", "label", "type", "length", "digits", "terms", "origin", "core", "kind", "order"),
    *("comment", "method", "annotations", "decode", "codelist_code", "term_code", "extension"),
    *("sources", "pages", "severity", "author", "role"),
)
"""Hiding any other column would let a reviewer approve a rule, or sign a version, unseen."""

VARIABLE_FIELDS = (
    *("dataset", "order", "key", "length", "significant_digits", "data_type", "display_format"),
    *("codelist", "role", "mandatory", "source", "pages"),
)

ADDED_PREFIX = "added:"


@dataclass(frozen=True)
class AddedColumn:
    """A custom column, filled from at most one of `variable_field`, `annotation` and `text`."""

    title: str
    variable_field: str | None = None
    annotation: str | None = None
    text: str = ""

    @property
    def key(self) -> str:
        return ADDED_PREFIX + self.title


@dataclass(frozen=True)
class SheetLayout:
    title: str | None = None
    rename: dict[str, str] = field(default_factory=dict)
    hide: tuple[str, ...] = ()
    add: tuple[AddedColumn, ...] = ()
    order: tuple[str, ...] = ()
    """The keys of the columns that come first. The others follow in the default order."""


Layout = dict[str, SheetLayout]
