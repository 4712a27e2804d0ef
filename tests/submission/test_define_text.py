"""Define-XML and its HTML view preserve any text and execute none of it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from tests.support.common import ROOT, run_cli
from tests.support.define_xml import (
    find_one,
    get_method,
    load_test_publication,
    render_document,
    write_submission,
)
from yamaa_docs.common.control_characters import escape_control_characters
from yamaa_docs.writers.registry import render_format

SPECIAL_TEXT = '=1+1 <script>alert(1)</script> | * ]]> {{ x }} & "é" 日本 --> \x07\nnext'
AGE = "dm.columns.AGE"


def set_text_fields(text):
    field_paths = (
        *(f"{AGE}.label", f"{AGE}.submission.method", f"{AGE}.submission.comment"),
        *("dm.submission.structure", "project.study.name", "project.sdtm.stylesheet"),
        *("project.sdtm.documents.0.link", "project.sdtm.documents.0.title"),
        "project.codelists.0.codelists.0.items.0.value",
    )
    return dict.fromkeys(field_paths, text)


@pytest.mark.slow
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.just(SPECIAL_TEXT) | st.text("a:/%#[]?@ \\\t", min_size=1) | st.text(min_size=1))
def test_text_round_trips(tmp_path_factory, text):
    root = render_document(write_submission(tmp_path_factory.mktemp("text"), set_text_fields(text)))

    assert get_method(root, "DM.AGE") == escape_control_characters(text, keep_tabs=True)
    assert find_one(root, "//ItemGroupDef[@Name='DM']/@Structure") == escape_control_characters(
        text, keep_tabs=True
    )
    assert root.findtext(".//StudyName") == escape_control_characters(text, keep_tabs=True)


def render_page(tmp_path, changes):
    pytest.importorskip("defineutils", reason="CDISC's stylesheet comes with defineutils")
    rendered = render_format(
        load_test_publication(write_submission(tmp_path, changes)), "define-html"
    )
    return html.fromstring(rendered["define/sdtm/define.html"])


def test_page_escapes_text(tmp_path):
    page = render_page(tmp_path, set_text_fields(SPECIAL_TEXT))

    assert escape_control_characters(SPECIAL_TEXT) in page.text_content()
    assert not any("alert" in script.text for script in page.iter("script"))


@pytest.mark.parametrize(
    "link", ["javascript:alert(1)", " JavaScript:alert(1)", "data:text/html,x"]
)
def test_page_has_no_script_links(link, tmp_path):
    dictionary = {"dictionary": "Words", "version": "1", "href": link}
    changes = {
        "project.sdtm.documents.0.link": link,
        "project.codelists.1.codelists.1.external": dictionary,
        f"{AGE}.submission.codelist": "MEDDRA",
    }

    links = render_page(tmp_path, changes).xpath("//a/@href")

    assert "dm.xpt" in links
    assert [target for target in links if ":" in target] == []


def test_draft_page_starts_with_notice(tmp_path):
    page = render_page(tmp_path, {f"{AGE}.label": None})

    assert page.get_element_by_id("main")[0].text.startswith("Draft:")


def test_missing_stylesheet_reports_install_command(tmp_path, monkeypatch):
    monkeypatch.setattr("yamaa_docs.writers.define.view.find_spec", lambda name: None)

    output_directory = tmp_path / "out"
    result = run_cli(
        "build", write_submission(tmp_path), "-o", output_directory, "--format", "define-html"
    )

    assert f'pip install "{ROOT}[define-html]"' in result.stderr
    assert (result.exit_code, output_directory.exists()) == (1, False)


def test_output_is_reproducible(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    outputs = []
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        publication = load_test_publication(write_submission(tmp_path / name))
        outputs.append(render_format(publication, "define") | render_format(publication, "p21"))

    assert outputs[0] == outputs[1]
    assert b'CreationDateTime="1970-01-02T00:00:00Z"' in outputs[0]["define/sdtm/define.xml"]
