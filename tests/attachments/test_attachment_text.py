"""The files beside a spec are shown as typed, except for YAML comments."""

import pytest
import yaml

from tests.support.common import DM, EXAMPLE
from tests.support.site_pages import build_site, find_texts, parse_page, read_all_output
from yamaa_docs.attachments.yaml_comments import strip_yaml_comments

COMMENTED_SPEC = "# Subject 01-701 is excluded\n" + DM.replace("Age", "Age # ask about 01-702")


@pytest.mark.parametrize(
    "text", ["BP ~120/80", "10 mg /kg/day", "fit@results.table", "/hpf/field", "C:/trial/dm.csv"]
)
def test_data_code_readme_and_concerns_are_shown_as_typed(tmp_path, text):
    files = {
        "README.md": f"# DM\n\nReadme {text}\n",
        "run.R": f"code <- {text}\n",
        "raw.csv": f"SUBJECT,AGE\nRecord {text},1\n",
        "benchmark.yaml": f"review:\n  concerns: ['Concern {text}']\n",
    }
    (page,) = find_texts(
        parse_page(build_site(tmp_path, files, with_data=True) / "dm.html"), "//body"
    )
    for prefix in ("Readme", "code <-", "Record", "Concern"):
        assert f"{prefix} {text}" in page


def test_yaml_tab_omits_comments_and_keeps_line_numbers(tmp_path):
    site = build_site(tmp_path, {"spec.yaml": COMMENTED_SPEC})
    assert "01-70" not in read_all_output(site)
    page = parse_page(site / "dm.html")
    assert page.xpath("//*[@id='yaml-1']//code")[0].text_content() == "\n" + DM.rstrip()
    assert "Comments are left out." in find_texts(page, "//*[@id='yaml-1']")[0]


def test_setting_shows_yaml_comments(tmp_path):
    files = {"spec.yaml": COMMENTED_SPEC, "yamaa-docs.yaml": "site: {yaml_comments: true}"}
    assert "# ask about 01-702" in read_all_output(build_site(tmp_path, files))


def test_yaml_in_a_custom_tab_has_no_comments_even_if_it_is_invalid(tmp_path):
    files = {
        "qc/valid.yml": "a: 1 # 01-701",
        "qc/invalid.yml": "a: 'x # 01-702",
        "yamaa-docs.yaml": "site: {tabs: [{title: QC, files: qc/*}]}",
    }
    published = read_all_output(build_site(tmp_path, files))
    assert "01-70" not in published and "it is not valid YAML" in published


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a: 'x # y' # z\nb: \"#\"#z\n", "a: 'x # y'\nb: \"#\"\n"),
        ("a: x#y # z", "a: x#y"),
        ("a: | # z\n  # kept\n  b # kept\n# z\nc: 1\n", "a: |\n  # kept\n  b # kept\n\nc: 1\n"),
        ("a: >- # z\n  b\n # z\n", "a: >-\n  b\n\n"),
        ("a: 'first\n  # kept'\n", "a: 'first\n  # kept'\n"),
        ("é年😀: ['😀#', # it's z\n  2] # z\n", "é年😀: ['😀#',\n  2]\n"),
        ('a: "\\x23" # z\n', 'a: "\\x23"\n'),
        ("# only a comment", ""),
    ],
)
def test_only_comments_are_stripped(source, expected):
    assert strip_yaml_comments(source) == expected


def test_stripping_preserves_the_values_of_the_example():
    for file in EXAMPLE.rglob("*.yaml"):
        source = file.read_text("utf-8")
        stripped = strip_yaml_comments(source)
        assert yaml.load(stripped, yaml.CBaseLoader) == yaml.load(source, yaml.CBaseLoader)
        assert stripped.count("\n") == source.count("\n")


def test_syntax_error_after_the_last_comment_is_detected():
    with pytest.raises(yaml.YAMLError):
        strip_yaml_comments("# comment\na: 1\nb: 2\nc: 'unclosed\n")
