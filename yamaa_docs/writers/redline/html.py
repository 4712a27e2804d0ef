"""The writer of a redline as one self-contained HTML file."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...common.control_characters import escape_control_characters
from ...diff.report import EXAMPLES_LABEL, HEADINGS, LEGEND, TITLE, Redline
from ...sheets.help_text import EXAMPLES_HELP
from ..template_directory import TEMPLATE_DIRECTORY


def render_redline_html(redline: Redline) -> bytes:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=escape_control_characters,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    template = environment.get_template("redline.html")
    return template.render(
        redline=redline,
        title=TITLE,
        headings=HEADINGS,
        legend=LEGEND,
        examples_label=EXAMPLES_LABEL,
        examples_help=EXAMPLES_HELP,
    ).encode()
