"""The variables and lookups that use each codelist."""

from collections.abc import Callable, Sequence

from ...model.study import Study
from ...prose.tree import LinkTarget
from .anchors import format_anchor, get_target_url
from .markup import escape_html

_MAX_LISTED_USAGES = 4
"""Only the codelists page lists all: on each dataset's page, the site's size would be quadratic."""


def index_codelist_usages(study: Study) -> dict[str, list[LinkTarget]]:
    """Return the variables and lookups that use each codelist, by codelist id."""
    usages: dict[str, list[LinkTarget]] = {}
    for dataset in study.datasets.values():
        for codelist_id, names in dataset.codelist_uses.items():
            usages.setdefault(codelist_id, []).extend(
                LinkTarget(
                    dataset.name, "variable" if name in dataset.variables else "lookup", name
                )
                for name in names
            )
    return usages


def format_usage_name(usage: LinkTarget) -> str:
    return f"{usage.dataset}.{usage.name}"


def format_usages_text(usages: Sequence[LinkTarget]) -> str:
    return _format_usages(usages, format_usage_name, str)


def render_usages_html(codelist_id: str, usages: Sequence[LinkTarget], dataset_name: str) -> str:
    """Return the first `usages` as links, starting with those in the dataset `dataset_name`."""

    def render_usage_link(usage: LinkTarget) -> str:
        return f'<a href="{get_target_url(usage)}">{escape_html(format_usage_name(usage))}</a>'

    def render_remainder_link(text: str) -> str:
        return f'<a href="codelists.html#{format_anchor("codelist", codelist_id)}">{text}</a>'

    sorted_usages = sorted(usages, key=lambda usage: usage.dataset != dataset_name)
    html = _format_usages(sorted_usages, render_usage_link, render_remainder_link)
    return f'<p class="uses">{html}</p>'


def _format_usages(
    usages: Sequence[LinkTarget],
    format_usage: Callable[[LinkTarget], str],
    format_remainder: Callable[[str], str],
) -> str:
    if not usages:
        return ""
    text = "Used by " + ", ".join(map(format_usage, usages[:_MAX_LISTED_USAGES]))
    if (remainder_count := len(usages) - _MAX_LISTED_USAGES) > 0:
        text += " and " + format_remainder(f"{remainder_count} more")
    return text + "."
