"""Rendered Markdown preserves any text."""

import json

import lxml.html
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import yamaa_docs
from tests.support.common import DM, write_files
from tests.support.detailed_study import DETAILED_SPEC
from yamaa_docs.common.control_characters import escape_control_characters
from yamaa_docs.describe.values import quote_text
from yamaa_docs.prose.plain_text import render_plain_text
from yamaa_docs.prose.tree import PatternSpan, build_note, build_sentence
from yamaa_docs.sheets.tables import Heading, SheetRow, Table
from yamaa_docs.writers.markdown import render_table

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = (
    *("=1+1", "<script>alert(1)</script>", "a|b", "*a* **b**", "]]>", "{{ x }}", "`a`", "a\\|b"),
    *("[x](javascript:alert(1))", "<javascript:alert(1)>", "![x](y)", "a\nb", "a\x0bb", "_a_"),
    *("&amp; &#60;", "~~a~~", "a\\", " a ", "<a@b.c>", "# a #", "a * b * c", "<1@b.c>"),
)
TEXTS = st.text() | st.text("ab _*`\\|[]()<>&#;!~\n@:/", max_size=12) | st.sampled_from(HOSTILE)
HYPOTHESIS_SETTINGS = settings(max_examples=1000, derandomize=True, deadline=None, database=None)


def render_element_texts(markdown, tag, expected_urls=()):
    page = lxml.html.fromstring(f"<div>{RENDERER.render(markdown)}</div>")
    for line_break in page.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "")
    assert page.xpath("//a/@href") == list(expected_urls)
    assert not page.xpath("//img | //script")
    return [element.text_content() for element in page.iter(tag)]


def render_cell_texts(*cells):
    headings = tuple(Heading("text", "Text") for _ in cells)
    return render_element_texts(render_table(Table(headings, [SheetRow(cells)])), "td")


@pytest.mark.slow
@HYPOTHESIS_SETTINGS
@given(TEXTS)
def test_cell_text_round_trips(text):
    assert render_cell_texts(text, "next") == [escape_control_characters(text), "next"]


@pytest.mark.slow
@HYPOTHESIS_SETTINGS
@given(TEXTS)
@example("a\\|b")
def test_constants_and_patterns_round_trip(text):
    rule = build_sentence("set ", quote_text(text)) + build_note("not ", quote_text(text))
    pattern = build_sentence("like ", PatternSpan(text))
    rule_text, pattern_text = render_cell_texts(rule, pattern)
    assert rule_text == escape_control_characters(render_plain_text(rule))
    assert pattern_text in (
        f"Like {escape_control_characters(text)}.",
        escape_control_characters(render_plain_text(pattern)),
    )


@pytest.mark.parametrize("text", HOSTILE)
def test_spec_labels_round_trip(text, tmp_path):
    spec = DM.replace("label: Age", f"label: {json.dumps(text)}")
    spec += f"submission: {{label: {json.dumps(text + '.')}}}\n"
    yamaa_docs.build(write_files(tmp_path / "specs", {"dm.yaml": spec}), tmp_path / "site", ["md"])
    markdown = (tmp_path / "site/markdown/dm.md").read_text(encoding="utf-8")
    assert escape_control_characters(text) in render_element_texts(markdown, "td", ["README.md"])
    assert render_element_texts(markdown, "h1", ["README.md"]) == [
        f"DM: {escape_control_characters(text)}."
    ]
    index = (tmp_path / "site/markdown/README.md").read_text(encoding="utf-8")
    assert f"{escape_control_characters(text)}." in render_element_texts(
        index, "td", ["dm.md", "sources.md"]
    )


def test_control_characters_are_escaped():
    assert escape_control_characters("a\x00\tb\x85\ufffe\n") == "a␀␉b<U+0085><U+FFFE>\n"


def test_index_links_every_dataset_and_holds_the_conventions(tmp_path):
    specs = {
        "dm.yaml": DETAILED_SPEC,
        "readme.yaml": DM.replace("DM", "README").replace("dm.", "r."),
    }
    yamaa_docs.build(write_files(tmp_path / "specs", specs), tmp_path / "site", ["md"])
    texts = {path.name: path.read_text("utf-8") for path in (tmp_path / "site/markdown").iterdir()}
    assert texts.keys() == {"README.md", "dm.md", "readme-dataset.md", "sources.md"}
    for name in ("dm.md", "readme-dataset.md"):
        assert f"]({name})" in texts["README.md"]
        assert "](README.md)" in texts[name]
    assert [name for name, text in texts.items() if "**Patterns.**" in text] == ["README.md"]
    assert "**Study day.**" not in texts["README.md"]
    assert render_element_texts(texts["dm.md"], "h2", ["README.md"])[:5] == [
        *("Dataset", "Row construction", "Lookups", "Mapping", "Working variables"),
    ]
