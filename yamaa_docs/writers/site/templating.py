"""Loading and rendering of templates, style sheets and scripts, with the user's overrides."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import jinja2
lazy from jinja2.sandbox import SandboxedEnvironment

from ...common.control_characters import escape_control_characters
from ...common.file_access import FileAccessPolicy, FileUnavailableError
from ...common.problems import Location, make_input_error
from ...common.text import format_count
from ...common.version import VERSION
from ...settings import Settings
from ..template_directory import TEMPLATE_DIRECTORY

_STYLE_SHEETS = (
    *("theme", "layout", "bar", "controls", "tables", "sheets", "examples", "lineage", "overview"),
    *("files", "data", "overlays", "review", "narrow", "review-rows", "large-tables"),
    *("print", "custom"),
)
_SCRIPTS = (
    *("shared", "theme", "view-state", "tabs", "navigation", "copy-link", "dataset-menu"),
    *("large-tables", "tables", "filters", "details", "search", "hover"),
    *("lineage-edges", "lineage-graph", "lineage", "highlight", "subjects", "flow"),
    *("review-draft", "review-rows", "review", "custom"),
)


class TemplateRenderer:
    def __init__(self, settings: Settings) -> None:
        self._override_directory = settings.site.templates
        self._access_policy = FileAccessPolicy(settings.directory)
        self._logo_path = settings.site.logo
        self._logo_url = f"assets/logo{self._logo_path.suffix.lower()}" if self._logo_path else ""
        default_loader = jinja2.FileSystemLoader(TEMPLATE_DIRECTORY)
        self._loader = jinja2.ChoiceLoader(
            [
                jinja2.FunctionLoader(self._load_override),
                default_loader,
                # The prefix lets an override extend the template that it replaces.
                jinja2.PrefixLoader({"default": default_loader}),
            ]
        )
        # Overrides run in a sandbox, so that building an untrusted study executes no code.
        environment_class = SandboxedEnvironment if self._override_directory else jinja2.Environment
        self._environment = environment_class(
            loader=self._loader,
            autoescape=True,
            auto_reload=False,
            optimized=False,  # constant folding costs more time than it saves
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=jinja2.StrictUndefined,
            finalize=_finalize_value,
        )
        self._environment.globals |= {
            "site_title": settings.title or "",
            "logo": self._logo_url,
            "tool_version": VERSION,
            "format_count": format_count,
        }

    def render_page(self, template_name: str, **context: object) -> bytes:
        """Render `template_name`. Raise a located InputError if an override fails."""
        try:
            template = self._environment.get_template(template_name)
            template.globals = self._environment.globals  # the default ChainMap is slow to copy
            return template.render(context).encode()
        except Exception as error:
            location = self._find_override_location(error)
            if location is None:
                raise
            raise make_input_error(f"template rendering failed: {error}", location) from None

    def plan_assets(self) -> dict[str, Callable[[], bytes]]:
        """Return a function that produces each asset, keyed by output path."""
        assets: dict[str, Callable[[], bytes]] = {
            "assets/site.css": partial(self._bundle_sources, "css", _STYLE_SHEETS),
            "assets/site.js": partial(self._bundle_sources, "js", _SCRIPTS),
        }
        if self._logo_path:
            assets[self._logo_url] = partial(self._read_logo, self._logo_path)
        return assets

    def _bundle_sources(self, extension: str, stems: tuple[str, ...]) -> bytes:
        names = (f"{extension}/{stem}.{extension}" for stem in stems)
        sources = (self._loader.get_source(self._environment, name)[0] for name in names)
        return "\n".join(sources).encode()

    def _read_logo(self, path: Path) -> bytes:
        with _require_file(path, "site.logo"):
            return self._access_policy.read_bytes(path)

    def _load_override(self, template_name: str) -> tuple[str, str, None] | None:
        if self._override_directory is None:
            return None
        path = self._override_directory / template_name
        if not path.is_file():
            return None
        with _require_file(path, "site.templates"):
            return self._access_policy.read_text(path), str(path), None

    def _find_override_location(self, error: Exception) -> Location | None:
        """Return the innermost override line in the traceback, which has Jinja's frames."""
        if self._override_directory is None:
            return None
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if Path(frame.filename).is_relative_to(self._override_directory):
                return Location(Path(frame.filename), frame.lineno or 1)
        return None


def _finalize_value(value: object) -> object:
    """Escape control characters in a plain string. Return Markup and other types unchanged."""
    return escape_control_characters(value) if type(value) is str else value


@contextmanager
def _require_file(path: Path, setting_name: str) -> Iterator[None]:
    """Raise InputError if `path` is unavailable: unlike an attachment, it cannot be skipped."""
    try:
        yield
    except FileUnavailableError as error:
        message = f"cannot load this file for `{setting_name}`: {error}"
        raise make_input_error(message, Location(path)) from None
