"""The pages of the site, as files."""

import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import yamaa_docs
from tests.support.common import BENCHMARKS, CORPUS, DM, EXAMPLE, needs_shared, run_cli, write_files
from tests.support.site_pages import (
    HOSTILE,
    build_site,
    find_broken_links,
    find_texts,
    parse_page,
    read_all_output,
)
from yamaa_docs.common.control_characters import escape_control_characters
from yamaa_docs.writers.registry import FORMATS
from yamaa_docs.writers.site.dependency_graph import build_dependency_diagram

pytestmark = pytest.mark.slow

REPOSITORY = "site:\n  repository: https://github.com/acme/trial.git\n"


@pytest.fixture(scope="module")
def example_site(tmp_path_factory):
    return yamaa_docs.build(
        EXAMPLE, tmp_path_factory.mktemp("example"), FORMATS, with_data=True
    ).folder


def read_search_index(site):
    script = (site / "assets/catalogue.js").read_text("ascii")
    return json.loads(re.sub(r"\\(.)", r"\1", script.split("'", 1)[1].rsplit("'", 1)[0]))


def list_tab_titles(site):
    return find_texts(parse_page(site / "dm.html"), "//*[@class='tabs']/a")


def test_example_has_no_broken_links(example_site):
    assert find_broken_links(example_site) == []


@needs_shared
def test_corpus_has_no_broken_links(tmp_path):
    site = yamaa_docs.build(CORPUS, tmp_path, with_data=True).folder
    assert len(list(site.glob("*/index.html"))) > 50
    assert find_broken_links(site) == []


def test_link_check_detects_broken_links(tmp_path):
    page = '<a href="gone.html"></a><a href="#no"></a><img src="https://example.org/a.png">'
    assert len(find_broken_links(write_files(tmp_path, {"index.html": page}))) == 3


def test_downloads_list_only_built_formats(tmp_path):
    site = build_site(tmp_path, formats=("html", "md"))
    assert parse_page(site / "dm.html").xpath("//*[@class='actions']/a/@href") == ["markdown/dm.md"]
    assert find_broken_links(site) == []


def test_study_page_groups_datasets_by_model(example_site):
    page = parse_page(example_site / "index.html")
    row = find_texts(page, "//section[starts-with(h2, 'ADaM')]//tr[th='ADEX']/*")
    assert row[:3] == ["ADEX", "Exposure Analysis Dataset", "OCCURRENCE DATA STRUCTURE"]
    assert row[5:] == ["ADSL, EX", "draft", "Markdown"]


def test_diagram_has_left_to_right_edge_per_input():
    (study,) = yamaa_docs.load(EXAMPLE)
    diagram = build_dependency_diagram(study)
    boxes = {box.id: box for box in diagram.boxes}
    edge_names = {(boxes[start].node.name, boxes[end].node.name) for start, end, _ in diagram.edges}
    assert {start for start, end in edge_names if end == "ADEX"} == {"ADSL", "EX"}
    assert len(edge_names) == sum(len(dataset.inputs) for dataset in study.datasets.values())
    assert all(
        boxes[start].x + boxes[start].width < boxes[end].x for start, end, _ in diagram.edges
    )


def test_diagram_supports_cyclic_file_dependencies(tmp_path):
    ex_spec = DM.replace("DM", "EX").replace("dm.csv", "raw.csv").replace("RAW: raw", "RAW: dm")
    ex_spec = ex_spec.replace("RAW.SUBJECT", "RAW.USUBJID")
    page = parse_page(build_site(tmp_path, {"ex.yaml": ex_spec}) / "index.html")
    assert sorted(find_texts(page, "//svg//text")) == ["DM", "EX"]


def test_project_without_specs_has_empty_diagram(tmp_path):
    # `specs` belongs under a model, so this project lists no dataset.
    site = build_site(
        tmp_path, {"project.yaml": 'yamaa: "1.0"\ntype: project\nspecs: [spec.yaml]\n'}
    )
    assert parse_page(site / "index.html").xpath("count(//svg//text)") == 0


def test_codelist_links_to_its_variables(example_site):
    page = parse_page(example_site / "codelists.html")
    assert "lb.html#LBSTAT" in page.xpath("//*[@id='codelist-ND']//*[@class='uses']/a/@href")


def test_variable_links_to_defining_layer_and_line(example_site):
    page = parse_page(example_site / "lb.html")
    locations = {}
    for row in page.xpath("//*[@id='sheet-mapping']//tbody/tr"):
        (url,) = row.xpath("th/a[@class='source']/@href")
        line = page.get_element_by_id(url[1:])
        locations[row.get("id")] = *find_texts(line, "ancestor::div/div/h3"), line.text.strip()
    assert locations["LBSTAT"] == ("sdtm/lb/spec.yaml", "- name: LBSTAT")
    assert locations["USUBJID"][0] == "sdtm/shared/subject.yaml"
    assert locations["VISIT"][0] == "sdtm/shared/visit.yaml"


def test_layout_reorders_renames_and_hides_columns(tmp_path):
    layout = "layout:\n  sdtm_mapping: {order: [rule], rename: {rule: How}, hide: [origin]}\n"
    site = build_site(tmp_path, {"yamaa-docs.yaml": layout})
    page = parse_page(site / "dm.html")
    assert find_texts(page, "//*[@id='sheet-mapping']//thead//th")[:2] == ["How", "Variable Name"]
    assert find_texts(page, "//tr[@id='AGE']/th") == ["AGE"]
    assert find_broken_links(site) == []


def test_attachment_tabs_require_files(tmp_path):
    files = {
        "README.md": "# Title\n\nThe lead.\n",
        "prompts/brief.md": "b",
        "prompts/full.md": "f",
        "prompts/conventions.md": "c",
        "run.R": "run()",
        "solutions/dm.sas": "data dm; run;",
        "solutions/dm.log": "a log",
        "qc/check.R": "check()",
        "yamaa-docs.yaml": "site:\n  tabs: [{title: QC, files: qc/*}, {title: X, files: x/*}]",
    }
    site = build_site(tmp_path, files)
    assert list_tab_titles(site)[-7:] == [
        "Summary",
        "YAML",
        "Prompts",
        "Code",
        "Solutions",
        "QC",
        "Your review",
    ]
    assert find_texts(parse_page(site / "dm.html"), "//*[@class='file-head']/h3")[1:] == [
        *("prompts/full.md", "prompts/conventions.md", "prompts/brief.md"),
        *("run.R", "solutions/dm.sas", "qc/check.R"),
    ]


def test_run_snippets_are_generated_without_script(tmp_path, example_site):
    spec_code = "\n".join(find_texts(parse_page(build_site(tmp_path) / "dm.html"), "//pre"))
    assert 'yamaa_spec("spec.yaml")$run()' in spec_code
    assert 'yamaa.spec("spec.yaml").run()' in spec_code
    project_code = "\n".join(find_texts(parse_page(example_site / "lb.html"), "//pre"))
    assert 'yamaa.project("project.yaml").spec("LB").run()' in project_code


@pytest.mark.parametrize(
    ("setting", "benchmark", "expected"),
    [
        ("draft", "standard: SDTM", "draft"),
        ("draft", "lifecycle: reviewed", "reviewed"),
        ("{DM: final}", "lifecycle: reviewed", "final"),
    ],
)
def test_most_specific_lifecycle_takes_precedence(tmp_path, setting, benchmark, expected):
    files = {"yamaa-docs.yaml": f"site:\n  lifecycle: {setting}", "benchmark.yaml": benchmark}
    page = parse_page(build_site(tmp_path, files) / "dm.html")
    assert find_texts(page, "//*[@class='badge']") == [f"Lifecycle: {expected}"]


@needs_shared
def test_benchmark_concerns_become_review_questions(tmp_path):
    site = yamaa_docs.build(BENCHMARKS / "sdtm-lb-compartments", tmp_path, ["html"]).folder
    topics = parse_page(site / "lb.html").xpath("//fieldset/@data-topic")
    assert topics == ["task", "concern", "concern", "concern"]


@pytest.mark.parametrize(
    ("with_data", "files", "expected"),
    [
        (False, {"dm.csv": "USUBJID,AGE\nS-1,34\n"}, ["task"]),
        (True, {}, ["task"]),
        (True, {"dm.csv": "USUBJID,AGE\nS-1,34\n"}, ["task", "data"]),
    ],
)
def test_form_asks_about_data_only_if_the_page_shows_it(tmp_path, with_data, files, expected):
    page = parse_page(build_site(tmp_path, files, with_data=with_data) / "dm.html")
    assert page.xpath("//fieldset/@data-topic") == expected


def test_invalid_benchmark_is_reported_on_form(tmp_path):
    page = parse_page(
        build_site(tmp_path, {"benchmark.yaml": "review:\n  concerns: one"}) / "dm.html"
    )
    assert "benchmark.yaml could not be read" in find_texts(page, "//form/p[@class='notice']")[0]


@pytest.mark.parametrize(
    ("files", "start"),
    [
        ({"study/yamaa-docs.yaml": REPOSITORY, ".git/x": ""}, "main/study"),
        ({"study/yamaa-docs.yaml": REPOSITORY + "  branch: dev\n  repository_folder: a"}, "dev/a"),
    ],
)
def test_edit_links_target_repository_files(tmp_path, files, start):
    write_files(tmp_path, files)
    page = parse_page(build_site(tmp_path, {"solutions/my dm.R": "x"}) / "dm.html")
    assert set(page.xpath("//a[.='Edit']/@href")) == {
        f"https://github.com/acme/trial/edit/{start}/{name}"
        for name in ("spec.yaml", "solutions/my%20dm.R")
    }


def test_readme_is_sanitized(tmp_path):
    readme = f"""\
        {HOSTILE}

        [a](javascript:alert(1)) [b](missing.md) [c](https://example.org/) [d](#x)
        ![badge](https://example.org/b.svg) ![local](flow.png) <img src=x onerror=alert(1)>

        | A |
        |---|
        | 1 |
        """
    site = build_site(tmp_path, {"README.md": readme, "flow.png": b"png"})
    (summary,) = parse_page(site / "dm.html").xpath("//*[@class='markdown']")
    assert summary.xpath(".//@href") == ["https://example.org/"]
    assert summary.xpath(".//@src") == ["data:image/png;base64,cG5n"]
    assert find_texts(summary, ".//td") == ["1"]
    for source_text in (
        "<script>alert(1)</script>",
        "{{ x }}",
        "[a](javascript:alert(1)) b c d",
        "badge",
    ):
        assert source_text in summary.text_content()


def test_readme_link_supports_long_path(tmp_path):
    long_path = "/".join(["ü" * 45] * 3) + "/plan.md"
    readme = f"[there]({long_path}) [no file can have this name]({'x' * 300})"
    site = build_site(
        tmp_path, {"README.md": readme, long_path: "Plan", "yamaa-docs.yaml": REPOSITORY}
    )
    (link,) = parse_page(site / "dm.html").xpath("//*[@class='markdown']//@href")
    assert link.endswith("/plan.md")


@settings(max_examples=15, derandomize=True, suppress_health_check=list(HealthCheck), deadline=None)
@given(st.text(st.characters(codec="utf-8"), max_size=20))
def test_text_round_trips_in_page_and_search_index(tmp_path, text):
    source_text = f"{HOSTILE}\x07\n{text}."
    quoted = '"' + "".join(f"\\U{ord(character):08x}" for character in source_text) + '"'
    site = build_site(tmp_path, {"spec.yaml": DM.replace("label: Age", f"label: {quoted}")})
    page = parse_page(site / "dm.html")
    assert page.xpath("//tr[@id='AGE']/td")[0].text_content() == escape_control_characters(
        source_text
    )
    assert len(page.xpath("//script")) == 1
    assert read_search_index(site)[0][2][0][3][1][2] == escape_control_characters(source_text)


def test_title_logo_and_templates_are_configurable(tmp_path):
    files = {
        "yamaa-docs.yaml": "title: Acme <1>\nsite: {logo: logo.svg, templates: look}",
        "logo.svg": "<svg/>",
        "look/base.html": '{% extends "default/base.html" %}{% block footer %}Ours{% endblock %}',
        "look/css/custom.css": ":root { --accent: teal }",
    }
    site = build_site(tmp_path, files)
    page = parse_page(site / "dm.html")
    assert find_texts(page, "//nav/a | //footer") == ["Acme <1>", "Sources", "Ours"]
    assert (site / page.xpath("//img/@src")[0]).read_text() == "<svg/>"
    assert (site / "assets/site.css").read_text("utf-8").endswith("teal }")


@pytest.mark.parametrize(
    ("setting", "template", "message"),
    [
        ("logo: gone.png", "", "yamaa-docs.yaml:2:9: the logo cannot be shown: the file was not"),
        ("logo: raw.csv", "", "the logo must be one of .png"),
        ("templates: gone", "", "gone is not a directory"),
        ("repository: https://me:token@example.org/a/b", "", "with no user or token"),
        ("repository: 'javascript:alert(1)'", "", "write `repository` like"),
        ("discussion_category: reviews", "", "add `repository`"),
        ("tabs: [{title: A, files: /etc/*}]", "", "`files` is a glob from the directory"),
        ("preview_rows: 0", "", "must be 1 or more"),
        ("lifecyle: draft", "", "did you mean lifecycle?"),
        ("templates: look", "\n{% if %}", "review.html:2:1: template rendering failed"),
        (
            "templates: look",
            "{{ nothing }}",
            "review.html:1:1: template rendering failed: 'nothing'",
        ),
        ("templates: look", "{{ ''.__class__.__mro__ }}", "is unsafe"),
    ],
)
def test_invalid_setting_reports_located_error(tmp_path, setting, template, message):
    files = {
        "spec.yaml": DM,
        "yamaa-docs.yaml": f"site:\n  {setting}",
        "look/review.html": template,
    }
    result = run_cli(
        "build", write_files(tmp_path, files), "-o", tmp_path / "site", "--format", "html"
    )
    assert result.exit_code == 1
    assert message in result.stderr


def test_site_is_independent_of_directory_and_line_endings(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    files = {"spec.yaml": DM, "README.md": "# Å\n\nText\n", "raw.csv": "SUBJECT,AGE\nÅ,1\n"}
    windows_files = {
        name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in files.items()
    }
    first, second = (
        build_site(tmp_path / name, study_files, with_data=True)
        for name, study_files in (("a", files), ("é b", windows_files))
    )
    assert sorted(read_all_output(first).split("\n")) == sorted(read_all_output(second).split("\n"))
