"""The template context that docs/site.md documents for overrides."""

import re

import pytest

import yamaa_docs
from tests.support.common import DM, ROOT, write_files
from tests.support.site_pages import find_texts, parse_page
from yamaa_docs.common.version import VERSION

PROJECT = """\
yamaa: "1.0"
type: project
study: {name: ABC, description: A trial, protocol_name: ABC-101}
sdtm:
  specs: [spec.yaml]
"""

# Documented name: (Jinja expression, expected text on the page of dataset DM in study ABC).
DATASET_PAGE_CASES = {
    "site_title": ("site_title", "Acme"),
    "tool_version": ("tool_version", VERSION),
    "root": ("root", "../"),
    "logo": ("logo", "assets/logo.svg"),
    "format_count": ("format_count(2, 'row')", "2 rows"),
    "study": ("study is not none", "True"),
    "study.name": ("study.name", "ABC"),
    "study.protocol_name": ("study.protocol_name", "ABC-101"),
    "study.description": ("study.description", "A trial"),
    "study.date": ("study.date", "2023-11-14"),
    "study.directory": ("study.directory", "first/"),
    "study.datasets": ("study.datasets|map(attribute='url')|join", "dm.html"),
    "study.downloads": ("study.downloads|map(attribute='url')|join", "mapping-spec.xlsx"),
    "dataset": ("dataset in study.datasets", "True"),
    "dataset.name": ("dataset.name", "DM"),
    "dataset.label": ("dataset.label", "Demographics"),
    "dataset.model": ("dataset.model", "SDTM"),
    "dataset.lifecycle": ("dataset.lifecycle", "draft"),
    "dataset.variable_count": ("dataset.variable_count", "2"),
    "dataset.url": ("dataset.url", "dm.html"),
    "dataset.downloads": ("dataset.downloads|length", "2"),
    "link.text": ("dataset.downloads[1].text", "Markdown"),
    "link.url": ("dataset.downloads[1].url", "markdown/dm.md"),
    "link.file_name": ("dataset.downloads[1].file_name", "abc-first-dm.md"),
}
BLOCK_XPATHS = {
    "title": "//title",
    "head": "//head/style",
    "menu_label": "//nav//summary",
    "footer": "//footer",
}


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    paragraphs = "".join(
        f'<p id="{name}">{{{{ {expression} }}}}</p>'
        for name, (expression, _) in DATASET_PAGE_CASES.items()
    )
    dataset_template = """\
        {% extends "default/dataset.html" %}
        {% block title %}title{% endblock %}
        {% block head %}<style>head</style>{% endblock %}
        {% block menu_label %}menu_label{% endblock %}
        {% block footer %}footer{% endblock %}
        {% block content %}<p id="study.version">{{ study.version }}</p>PARAGRAPHS{% endblock %}
        """
    files = {
        "yamaa-docs.yaml": "title: Acme\nsite: {logo: logo.svg, templates: look, lifecycle: draft}",
        "logo.svg": "<svg/>",
        "look/dataset.html": dataset_template.replace("PARAGRAPHS", paragraphs),
        "look/studies.html": "<p>{{ study }}: {{ studies|join(', ', attribute='name') }}</p>",
        "first/project.yaml": PROJECT,
        "first/spec.yaml": f"{DM}submission:\n  label: Demographics\n",
        "second/project.yaml": PROJECT.replace("ABC", "XYZ"),
        "second/spec.yaml": DM,
    }
    input_directory = write_files(tmp_path_factory.mktemp("specs"), files)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
        formats = ["html", "md", "xlsx"]
        return yamaa_docs.build(input_directory, tmp_path_factory.mktemp("site"), formats).folder


@pytest.mark.parametrize("name", DATASET_PAGE_CASES)
def test_override_receives_documented_value(output_directory, name):
    _, expected = DATASET_PAGE_CASES[name]
    assert find_texts(parse_page(output_directory / "first/dm.html"), f"//p[@id='{name}']") == [
        expected
    ]


def test_override_receives_specs_version(output_directory):
    page = parse_page(output_directory / "first/dm.html")
    (version,) = find_texts(page, "//p[@id='study.version']")
    assert (
        f"specs version {version}"
        in (output_directory / "first/markdown/dm.md").read_text("utf-8").lower()
    )


def test_studies_override_receives_every_study(output_directory):
    assert find_texts(parse_page(output_directory / "index.html"), "//p") == ["None: ABC, XYZ"]


@pytest.mark.parametrize(("block", "xpath"), BLOCK_XPATHS.items())
def test_override_replaces_documented_block(output_directory, block, xpath):
    assert find_texts(parse_page(output_directory / "first/dm.html"), xpath) == [block]


def test_every_documented_name_is_tested():
    section = (ROOT / "docs/site.md").read_text("utf-8").split("### Template context")[1]
    name_cells = [line.split("|")[2] for line in section.splitlines() if line.startswith("|")]
    documented_names = {*re.findall("`(.+?)`", " ".join(name_cells))}
    assert documented_names == {*DATASET_PAGE_CASES, "study.version", "studies"}
