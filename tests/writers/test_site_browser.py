"""The site in Chromium, from file://. Every test also fails on a console error or a request."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

import yamaa_docs
from tests.support.common import DM, EXAMPLE, run_cli
from tests.support.detailed_study import DETAIL_TEXT, DETAILED_SPEC
from tests.support.site_pages import (
    HOSTILE,
    build_consumer_specs,
    build_site,
    find_serious_violations,
    needs_browser,
)

pytestmark = needs_browser
expect.set_options(timeout=15_000)

CONCERN = {"benchmark.yaml": "review:\n  concerns: [Age is in years.]\n"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return yamaa_docs.build(
        EXAMPLE, tmp_path_factory.mktemp("site") / "a b #é", ["html"], with_data=True
    ).folder


@pytest.fixture(scope="module")
def multi_study_site(tmp_path_factory):
    files = {"spec.yaml": DM, "other/spec.yaml": DM.replace("Age", "Years lived")}
    return build_site(tmp_path_factory.mktemp("studies"), files)


def get_tab(page, name):
    return page.get_by_role("tab", name=name, exact=True)


def search_site(page, query):
    page.keyboard.press("/")
    page.get_by_role("combobox").fill(query)
    expect(page.locator("#search-dialog [role=status]")).to_contain_text("result")
    return page.locator("#search-results b").all_inner_texts()


def fill_review_form(page, *choices):
    for question, choice in zip(page.locator("fieldset").all(), choices, strict=True):
        question.get_by_label(choice, exact=True).check()
    page.get_by_label("Your name").fill("Ann Lee")


def test_search_loads_lazily_and_ranks_exact_names_first(session, site):
    page = session.open(site / "index.html")
    assert page.locator("script[src*=catalogue]").count() == 0
    assert search_site(page, "age")[:2] == ["DM.AGE", "ADSL.AGE"]
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("adsl.html#AGE$"))
    expect(page.locator("#AGE")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("completion status", "LB.LBSTAT"),
        ("biopsy not taken", "LB.LBREASND"),
        ("forearm", "FOREARM"),
        ("lb.lbdy", "LB.LBDY"),
    ],
)
def test_search_covers_labels_rules_and_terms(session, site, query, expected):
    assert expected in search_site(session.open(site / "dm.html"), query)[:3]


def test_search_spans_studies_and_ranks_current_first(session, multi_study_site):
    page = session.open(multi_study_site / "dm.html")
    assert search_site(page, "age") == ["DM.AGE", "DM.AGE"]
    page.get_by_role("option").last.click()
    expect(page.locator("#AGE")).to_contain_text("Years lived")


def test_hostile_text_is_escaped_in_search_tooltips_lineage_and_yaml(session, tmp_path):
    spec = DM.replace("Age", json.dumps(HOSTILE))
    spec += "  - {name: MONTHS, type: int, derivation: AGE * 12}\n"
    spec = spec.replace("AGE]", "AGE, MONTHS]")
    page = session.open(build_site(tmp_path, {"spec.yaml": spec}) / "dm.html")
    page.locator("#MONTHS td.main a").focus()
    expect(page.get_by_role("tooltip")).to_contain_text(HOSTILE)
    page.click("#MONTHS .trace")
    expect(page.locator(".lineage")).to_contain_text(HOSTILE)
    get_tab(page, "YAML").click()
    assert page.locator("#yaml-1 pre").text_content() == spec.rstrip("\n")
    assert search_site(page, "<script> *a* \\") == ["DM.AGE"]
    expect(page.get_by_role("option")).to_contain_text(HOSTILE)


def test_tabs_follow_clicks_keys_url_and_history(session, site):
    page = session.open(site / "lb.html")
    expect(page.get_by_role("tabpanel")).to_have_id("sheet-mapping")
    get_tab(page, "Lookups").click()
    page.keyboard.press("ArrowRight")
    expect(get_tab(page, "Codelists")).to_be_focused()
    page.reload()
    expect(page.get_by_role("tabpanel")).to_have_id("sheet-codelists")
    page.go_back()
    expect(page.get_by_role("tabpanel")).to_have_id("sheet-mapping")


def test_back_and_reload_restore_scroll_position(session, site):
    page = session.open(site / "lb.html", "#STUDYID")
    page.locator("#LBLOBXFL a[href='#LBDT']").first.click()
    expect(page.locator("#LBDT")).to_be_in_viewport()
    for navigate in (page.go_back, page.reload):
        navigate()
        expect(page.locator("#LBLOBXFL")).to_be_in_viewport()


def test_sticky_header_does_not_cover_linked_row(session, site):
    page = session.open(site / "lb.html", "#LBREASND")
    header = page.locator("#sheet-mapping thead th").first
    expect(header).to_be_in_viewport(ratio=0.99)
    header_box, row = header.bounding_box(), page.locator("#LBREASND").bounding_box()
    assert header_box["y"] + header_box["height"] <= row["y"] < 300


def test_link_clears_text_and_origin_filters(session, site):
    page = session.open(site / "lb.html")
    names = page.locator("#sheet-mapping tbody th:visible")
    page.get_by_role("searchbox").fill("standard UNITS")
    expect(names).to_have_text(["LBSTRESN", "LBSTRESU"])
    page.get_by_role("button", name="Assigned").click()
    expect(names).to_have_text(["LBSTRESU"])
    page.locator("#LBSTRESU").get_by_role("link", name="LBORRESU").click()
    expect(page.locator("#LBORRESU")).to_be_in_viewport()


def test_rule_column_keeps_width_and_content_at_1280px(session, site):
    page = session.open(site / "lb.html", width=1280)
    rule = page.locator("#LBSEQ .main")
    assert rule.bounding_box()["width"] > 350
    assert "Numbers each subject's records" in rule.inner_text()
    page.get_by_text("Columns", exact=True).click()
    page.get_by_label("Author's Method").uncheck()
    assert "Numbers each subject's records" not in page.locator("#LBSEQ").inner_text()


def test_name_has_tooltip_and_links_to_row(session, site):
    page = session.open(site / "lb.html")
    tooltip = page.get_by_role("tooltip")
    page.locator("#LBORRES a[href='#lookup-FINAL_RUN']").first.hover()
    expect(tooltip).to_contain_text("highest ASSAY.RUN")
    page.locator("#LBLOBXFL a[href='#LBDT']").first.click()
    expect(get_tab(page, "Working variables")).to_have_attribute("aria-selected", "true")
    cross_dataset_link = page.locator("#RFSTDT a[href='dm.html#RFSTDTC']").first
    cross_dataset_link.focus()
    expect(tooltip).to_contain_text("Subject Reference Start Date")
    page.keyboard.press("Escape")
    expect(tooltip).to_have_count(0)
    cross_dataset_link.click()
    expect(page.locator("h1")).to_contain_text("Demographics")
    expect(page.locator("#RFSTDTC")).to_be_in_viewport()


def test_variable_links_to_highlighted_yaml_line(session, site):
    page = session.open(site / "lb.html")
    page.click("#LBSTAT .source")
    line = page.locator(".line.targeted")
    expect(line).to_be_in_viewport()
    expect(line).to_have_text("- name: LBSTAT")
    expect(line.locator(".token-key")).to_have_text("name")


def test_lineage_expands_across_datasets(session, site):
    page = session.open(site / "adsl.html")
    page.click("#AGE .trace")
    sources, dependents = page.locator(".side").first, page.locator(".side").last
    expect(sources.get_by_role("link").first).to_have_text("DM.AGE")
    expect(dependents).to_contain_text("ADAE.AGE")
    expect(sources).not_to_contain_text("DM.BRTHDT")
    count = sources.get_by_role("link").count()
    sources.get_by_label("Follow DM.AGE", exact=True).click()
    assert sources.get_by_role("link").count() > count
    dependents.get_by_role("link", name="ADAE.AGE", exact=True).click()
    expect(page).to_have_url(re.compile("adae.html#AGE$"))


def test_lineage_with_sixty_dependents_fits_viewport(session, tmp_path):
    page = session.open(build_site(tmp_path, build_consumer_specs(60)) / "dm.html")
    page.click("#USUBJID .trace")
    expect(page.locator(".lineage summary", has_text="D59").first).to_be_in_viewport()
    page.locator(".lineage summary", has_text="D7").first.click()
    expect(page.get_by_role("link", name="D7.USUBJID")).to_be_visible()


def test_click_highlights_subject_under_either_identifier(session, site):
    page = session.open(site / "lb.html", "#tab-data")
    subject = page.get_by_role("button", name="1001", exact=True).first
    subject.click()
    assert set(page.locator(".marked .subject").all_inner_texts()) == {"1001", "KVX417-101-1001"}
    expect(page.locator(".records:has(.marked)")).to_have_count(4)
    subject.click()
    expect(page.locator("tr.marked")).to_have_count(0)


def test_ambiguous_subject_number_highlights_only_itself(session, tmp_path):
    files = {"raw.csv": "SUBJECT,AGE\n7,1\n", "dm.csv": "USUBJID,AGE\nA-7,1\nB-7,1\n"}
    page = session.open(build_site(tmp_path, files, with_data=True) / "dm.html", "#tab-data")
    for name in ("7", "A-7"):
        page.get_by_role("button", name=name, exact=True).click()
        expect(page.locator(".marked .subject")).to_have_text([name])


def test_review_form_validates_persists_and_imports(session, tmp_path):
    page = session.open(build_site(tmp_path, CONCERN) / "dm.html", "#tab-review")
    fill_review_form(page, "Agree", "Disagree")
    save, reason = page.get_by_role("button", name="Save"), page.locator("textarea").last
    reason.fill("  ")
    save.click()
    expect(reason).to_be_focused()
    reason.fill("It is in months.")
    page.reload()
    with page.expect_download() as download:
        save.click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    review = json.loads(file.read_text("utf-8"))
    assert (review["format"], review["reviewer"]) == ("yamaa-docs-review", "Ann Lee")
    assert [question["agree"] for question in review["answers"]] == [True, False]
    assert run_cli("review", "import", file, tmp_path / "study").exit_code == 0
    build_site(tmp_path, CONCERN)
    page.reload()
    expect(page.locator("#sheet-issues")).to_contain_text("It is in months.")


def test_draft_agreement_is_cleared_when_rules_change(session, tmp_path):
    page = session.open(build_site(tmp_path) / "dm.html", "#tab-review")
    fill_review_form(page, "Agree")
    page.locator("textarea").first.fill("Fine.")
    build_site(tmp_path, {"spec.yaml": DM.replace("RAW.AGE", "RAW.YEARS")})
    page.reload()
    expect(page.get_by_text("has changed since your draft")).to_be_visible()
    expect(page.locator("fieldset :checked")).to_have_count(0)
    expect(page.locator("textarea").first).to_have_value("Fine.")


def test_discussion_and_giscus_load_on_demand(session, tmp_path):
    settings = """\
        site:
          repository: https://example.org/acme/trial
          discussion_category: reviews
          giscus: {repo: acme/trial, repo_id: R1, category: Reviews, category_id: C1}
        """
    page = session.open(build_site(tmp_path, {"yamaa-docs.yaml": settings}) / "dm.html")
    assert session.requests == []
    with page.expect_response("**/client.js"):
        get_tab(page, "Your review").click()
    expect(page.locator("#giscus-script")).to_have_attribute("data-repo-id", "R1")
    fill_review_form(page, "Disagree")
    page.locator("textarea").last.fill("A & B #1")
    page.evaluate("() => { window.open = (address) => (window.opened = address) }")
    page.get_by_role("button", name="Discussion").click()
    url = urlsplit(page.evaluate("opened"))
    query = parse_qs(url.query)
    assert (url.path, query["category"]) == ("/acme/trial/discussions/new", ["reviews"])
    assert query["body"][0].endswith("> A & B #1")
    assert session.requests.pop() == "https://giscus.app/client.js"


def test_all_content_is_readable_without_javascript(session, site):
    page = session.open(site / "lb.html", java_script_enabled=False)
    assert page.locator(".panel:visible").count() == page.locator(".tabs a").count() > 10
    expect(page.locator("#open-search")).to_be_hidden()


def test_print_includes_every_sheet_in_landscape(session, site):
    page = session.open(site / "lb.html")
    page.get_by_role("searchbox").fill("no such row")
    size = re.search(rb"/MediaBox \[0 0 (\d+)\S* (\d+)", page.pdf(prefer_css_page_size=True))
    assert int(size[1]) > int(size[2])
    page.emulate_media(media="print")
    expect(page.locator(".of-sheet:visible")).to_have_count(page.locator(".of-sheet").count())
    expect(page.locator("#LBSEQ")).to_be_visible()


@pytest.mark.parametrize(
    "name", ["index.html", "codelists.html", "sources.html", "lb.html", "lb.html#tab-data"]
)
def test_mobile_viewport_has_no_horizontal_scroll(session, site, name):
    file, separator, anchor = name.partition("#")
    page = session.open(site / file, separator + anchor, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_theme_persists_after_reload(session, site):
    page = session.open(site / "index.html")
    page.click("#switch-theme")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_axe_reports_no_serious_violations(session, site, multi_study_site, scheme, width):
    for path in (
        site / "index.html",
        site / "codelists.html",
        site / "sources.html",
        multi_study_site / "all-studies.html",
    ):
        assert find_serious_violations(session.open(path, width=width, color_scheme=scheme)) == []
    page = session.open(site / "suppdm.html", "#QVAL", width=width, color_scheme=scheme)
    page.click("#QVAL .trace")
    page.locator(".lineage a").first.wait_for()
    assert find_serious_violations(page) == []
    for name in ("Row construction", "Summary", "YAML", "Your review", "Inputs and output"):
        get_tab(page, name).click()
        assert find_serious_violations(page) == [], name
    page.locator(".subject").last.click()
    assert find_serious_violations(page) == []
    search_site(page, "age")
    assert find_serious_violations(page) == []


def test_details_switch_is_off_by_default_and_remembered(session, tmp_path):
    page = session.open(build_site(tmp_path, {"spec.yaml": DETAILED_SPEC}) / "dm.html")
    detail = page.locator("#CODE").get_by_text(DETAIL_TEXT)
    expect(detail).to_be_hidden()
    expect(page.locator("#CODE summary")).to_be_visible()
    expect(page.locator("#USUBJID summary")).to_have_count(0)
    page.get_by_role("switch", name="Show details").press("Space")
    expect(detail).to_be_visible()
    assert find_serious_violations(page) == []
    page.reload()
    expect(page.get_by_role("switch", name="Show details")).to_be_checked()
    expect(detail).to_be_visible()


def test_details_are_in_print_cards_search_and_pages_without_javascript(session, tmp_path):
    path = build_site(tmp_path, {"spec.yaml": DETAILED_SPEC}) / "dm.html"
    expect(session.open(path, java_script_enabled=False).get_by_text(DETAIL_TEXT)).to_be_visible()
    page = session.open(path)
    detail = page.locator("#CODE").get_by_text(DETAIL_TEXT)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(detail).to_be_visible()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(detail).to_be_hidden()
    page.locator("#COPY td.main a").focus()
    expect(page.get_by_role("tooltip")).to_contain_text(DETAIL_TEXT)
    assert search_site(page, DETAIL_TEXT) == ["DM.CODE"]
