"""The optional settings in `yamaa-docs.yaml`. Each is described in docs/commands.md."""

from copy import replace
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..common.problems import Location
from ..model.metadata import MethodSource
from .layout import Layout
from .site import SiteSettings
from .workbook import WorkbookSettings

HistoryMode = Literal["summary", "full", "off"]


class StandardFile(NamedTuple):
    path: Path
    at: Location
    """The location of the entry in the settings file."""


@dataclass(frozen=True)
class Settings:
    """The effective settings. All paths are absolute."""

    directory: Path
    """The directory of the settings file or, without one, of the specs."""
    formats: tuple[str, ...]
    """Keys of `writers.registry.FORMATS`."""
    output_directory: Path | None = None
    strict: bool = False
    with_data: bool = False
    examples: bool = False
    title: str | None = None
    version_tags: str | None = None
    """A glob for the git tags that name the versions in the revision history."""
    history: HistoryMode = "summary"
    """`summary` quotes only text that the current specs still hold; `full` quotes both sides."""
    approvers: tuple[str, ...] = ()
    """`review.approvers`: who must sign off each dataset, and may close any issue."""
    define_methods: MethodSource = "authored"
    """The text that Define-XML has for a variable with an authored method."""
    standards: tuple[StandardFile, ...] = ()
    """The terminology and implementation guide files that the user supplies."""
    layout: Layout = field(default_factory=dict)
    site: SiteSettings = field(default_factory=SiteSettings)
    workbook: WorkbookSettings = field(default_factory=WorkbookSettings)

    def apply_overrides(self, **overrides: Any) -> Settings:
        """Return a copy with each of `overrides` that is not None applied."""
        return replace(
            self, **{name: value for name, value in overrides.items() if value is not None}
        )
