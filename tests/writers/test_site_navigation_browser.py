"""View state, search ranking, lineage and large studies, in Chromium."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import ANY

import pytest
from playwright.sync_api import expect

import yamaa_docs
from tests.support.common import DM, EXAMPLE
from tests.support.site_pages import (
    build_consumer_specs,
    build_site,
    launch_chromium,
    needs_browser,
)

pytestmark = needs_browser
expect.set_options(timeout=15_000)

LARGE_ROW_COUNT = 300
READ_VIEW = """() => ({
  url: location.href,
  filter: document.querySelector(".panel.open .tools input").value,
  origins: [...document.querySelectorAll(".tools [aria-pressed=true]")].map((node) => node.value),
  lineage: [...document.querySelectorAll(".side a")].map((node) => node.textContent),
  top: Math.round(document.querySelector("#LBLOBXFL").getBoundingClientRect().top / 4),
})"""


@pytest.fixture(scope="module")
def browser():
    # Playwright disables the back/forward cache by default. Chromium uses it only over HTTP.
    with launch_chromium(ignore_default_args=["--disable-back-forward-cache"]) as chromium:
        yield chromium


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return yamaa_docs.build(EXAMPLE, tmp_path_factory.mktemp("site"), ["html"]).folder


@pytest.fixture(scope="module")
def site_url(site):
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def large_page_path(tmp_path_factory):
    names = [f"V{index}" for index in range(LARGE_ROW_COUNT)] + ["LAST_WITH_A_LONG_NAME"]
    spec = DM.replace("AGE]", f"AGE, {', '.join(names)}]") + "".join(
        f"  - {{name: {name}, type: int, label: {'Word ' * 7}, derivation: AGE * {index}}}\n"
        for index, name in enumerate(names)
    )
    return build_site(tmp_path_factory.mktemp("large"), {"spec.yaml": spec}) / "dm.html"


def set_up_view(page):
    """Filter LB, expand the lineage of LBLOBXFL, and return the resulting view."""
    page.get_by_role("searchbox").fill("lb")
    page.get_by_role("button", name="Derived").click()
    page.click("#LBLOBXFL .trace")
    page.locator(".side").first.get_by_label("Follow LB.LBDT", exact=True).click()
    # The offset distinguishes a restored position from a scroll to the fragment.
    page.evaluate("document.querySelector('#LBLOBXFL').scrollIntoView(); scrollBy(0, -120)")
    return page.evaluate(READ_VIEW)


def wait_for_view(page, expected):
    page.wait_for_function(
        f"""(expected) => document.querySelector("#LBLOBXFL") && document.querySelector(".side")
          && JSON.stringify(({READ_VIEW})()) === JSON.stringify(expected)""",
        arg=expected,
    )


def search_site(page, query):
    page.keyboard.press("/")
    page.get_by_role("combobox").fill(query)
    return page.get_by_role("option")


def test_site_size_is_linear_in_dataset_count(tmp_path):
    def measure_site_bytes(dataset_count):
        site = build_site(tmp_path / str(dataset_count), build_consumer_specs(dataset_count - 1))
        return sum(path.stat().st_size for path in site.rglob("*.html"))

    assert measure_site_bytes(150) <= 11 * measure_site_bytes(15)


def test_dataset_menu_navigates_with_and_without_javascript(session, site):
    page = session.open(site / "lb.html")
    page.click(".bar summary")
    page.locator(".datasets").get_by_role("link", name="Demographics").first.click()
    expect(page).to_have_url(re.compile("/dm.html$"))
    page = session.open(site / "lb.html", java_script_enabled=False)
    page.click(".bar summary")
    page.get_by_role("link", name="All datasets").click()
    page.locator(".directory th").get_by_role("link", name="DM", exact=True).click()
    expect(page).to_have_url(re.compile("/dm.html$"))


def test_large_table_skips_offscreen_rows_and_aligns_columns(session, large_page_path):
    page = session.open(large_page_path, "#LAST_WITH_A_LONG_NAME")
    row = page.locator("#LAST_WITH_A_LONG_NAME")
    expect(row).to_be_in_viewport(ratio=0.99)
    heading = page.locator("#sheet-mapping thead .main")
    expect(heading).to_be_in_viewport()
    assert row.locator(".main").bounding_box()["x"] == heading.bounding_box()["x"]
    assert row.locator("th").evaluate("(cell) => cell.scrollWidth <= cell.clientWidth")
    is_rendered = "(cell) => cell.checkVisibility({contentVisibilityAuto: true})"
    assert not page.locator("#V150 th").evaluate(is_rendered)
    page.get_by_role("searchbox").fill("V150")
    expect(page.locator("#sheet-mapping tbody tr:visible")).to_have_count(1)


def test_overflowing_table_keeps_header_between_tabs_and_target(session, large_page_path):
    page = session.open(large_page_path, "#V200", width=800)
    page.wait_for_function("!pendingScroll")
    expect(page.locator("#sheet-mapping .scroll")).not_to_contain_class("fits")
    selectors = (".tabs", "#sheet-mapping thead", "#V200")
    tabs, header, row = (page.locator(selector).bounding_box() for selector in selectors)
    assert tabs["y"] + tabs["height"] <= header["y"]
    assert header["y"] + header["height"] <= row["y"] < 300


def test_large_table_restores_position_after_back(session, large_page_path):
    page = session.open(large_page_path, "#V200")
    link = page.locator("#V205 .main a")
    link.hover()
    expected_top = link.bounding_box()["y"]
    link.click()
    expect(page.locator("#AGE")).to_be_in_viewport()
    for navigate in (page.go_back, page.reload):
        navigate()
        page.wait_for_function("history.state && !pendingScroll")
        assert link.bounding_box()["y"] == pytest.approx(expected_top, abs=2)


def test_large_table_is_complete_without_javascript(session, large_page_path):
    page = session.open(large_page_path, java_script_enabled=False)
    expect(page.locator("#sheet-mapping table")).to_have_css("display", "table")
    expect(page.locator("#V299")).to_contain_text("AGE * 299", use_inner_text=True)


def test_back_restores_view_from_disk(session, site):
    page = session.open(site / "lb.html")
    expected = set_up_view(page)
    assert (expected["filter"], expected["origins"]) == ("lb", ["Derived"])
    # The filters hide LBORRES, so its link clears them.
    page.locator("#LBLOBXFL .main a[href='#LBORRES']").first.click()
    expect(page.locator("#LBORRES")).to_be_in_viewport()
    expect(page.get_by_role("searchbox")).to_have_value("")
    page.go_back()
    wait_for_view(page, expected)
    page.locator(".bar").get_by_role("link", name="Sources").click()
    expect(page.locator("h1")).to_have_text("Sources")
    page.go_back()
    wait_for_view(page, expected)


@pytest.mark.parametrize("uses_cache", [True, False])
def test_back_restores_served_view(browser, site_url, uses_cache):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{site_url}/lb.html")
        expected = set_up_view(page)
        if not uses_cache:
            page.evaluate("void (new BroadcastChannel('test').onmessage = () => {})")
        page.evaluate("window.isOriginalDocument = true")
        devtools, eviction_events = context.new_cdp_session(page), []
        devtools.on("Page.backForwardCacheNotUsed", lambda event: eviction_events.append(event))
        devtools.send("Page.enable")
        # A pending scroll event or save could run during the navigation and evict the page.
        page.wait_for_function("history.state?.top === scrollY")
        page.goto(f"{site_url}/sources.html")
        # A message evicts a page that listens to the channel from the back/forward cache.
        page.evaluate("new BroadcastChannel('test').postMessage('')")
        page.go_back(wait_until="commit")
        wait_for_view(page, expected)
        assert page.evaluate("'isOriginalDocument' in window") == uses_cache, eviction_events


def test_copied_link_opens_same_view(browser, site_url):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.goto(f"{site_url}/lb.html")
        expected = set_up_view(page)
        page.get_by_title("Copy a link to this view").click()
        expect(page.locator("#copy-status")).to_have_text("Link copied")
        url = page.evaluate("navigator.clipboard.readText()")
        other_page = context.new_page()
        other_page.goto(url)
        other_page.locator(".side").first.wait_for()
        expect(other_page.locator("#LBLOBXFL")).to_be_in_viewport()
        # A link names a row, not a scroll position.
        assert other_page.evaluate(READ_VIEW) == expected | {"top": ANY}


@pytest.mark.parametrize(
    ("file_name", "anchor"),
    [("lb.html", "LBGONE"), ("lb.html", "yaml-1-99999"), ("codelists.html", "100%")],
)
def test_unknown_anchor_shows_notice(session, site, file_name, anchor):
    page = session.open(site / file_name, f"#{anchor}")
    expect(page.get_by_role("alert")).to_contain_text(f"This page has no “{anchor}”")
    page.evaluate("location.hash = 'main-content'")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_search_ranks_open_dataset_and_codelist_id_first(session, site):
    page = session.open(site / "vs.html")
    expect(search_site(page, "usubjid").first).to_contain_text("VS.USUBJID")
    page.get_by_role("combobox").fill("NY")
    expect(page.get_by_role("option").first).to_have_attribute("href", "codelists.html#codelist-NY")
    expect(page.get_by_role("option").first).to_contain_text("Used by")


def test_enter_waits_for_search_index(browser, site_url):
    with browser.new_context() as context:
        page, routes = context.new_page(), []
        page.route("**/catalogue.js*", lambda route: routes.append(route))
        page.goto(f"{site_url}/index.html")
        with page.expect_request("**/catalogue.js*"):
            search_site(page, "lbstat")
        page.keyboard.press("Enter")
        expect(page.locator("#search-dialog [role=status]")).to_have_text("Loading…")
        routes[0].continue_()
        expect(page).to_have_url(re.compile("lb.html#LBSTAT$"))


def test_hidden_rule_column_hides_no_other_column_or_study(session, site, tmp_path):
    page = session.open(site / "lb.html", width=1280)
    page.get_by_text("Columns", exact=True).click()
    page.get_by_label(page.locator("#sheet-mapping thead .main").inner_text(), exact=True).uncheck()
    expect(page.locator("#LBSEQ .main")).to_be_hidden()
    assert "Numbers each subject's records" in page.locator("#LBSEQ").inner_text()
    page.goto((site / "dm.html").as_uri())
    expect(page.locator("#AGE .main")).to_be_hidden()
    page.goto((build_site(tmp_path) / "dm.html").as_uri())
    expect(page.locator("#AGE .main")).to_be_visible()


def test_expand_all_count_matches_distinct_nodes(session, site):
    page = session.open(site / "adsl.html", "?lineage=AGE#AGE")
    sources = page.locator(".side").first
    button, links = sources.locator(".expand-all"), sources.locator("a")
    expected_count = int(re.fullmatch(r"Expand all \((\d+)\)", button.inner_text())[1])
    initial_count = links.count()
    button.click()
    page.reload()
    expect(button).to_have_text("Collapse all")
    assert len(set(links.all_inner_texts())) == expected_count > initial_count
    button.click()
    expect(links).to_have_count(initial_count)


def test_lineage_graph_orders_input_before_consumers(session, tmp_path):
    page = session.open(build_site(tmp_path, build_consumer_specs(1)) / "dm.html", "?lineage=AGE")
    nodes = page.locator(".lineage-graph text")
    expect(nodes).to_have_count(3)
    ordered_nodes = sorted(nodes.all(), key=lambda node: node.bounding_box()["x"])
    assert [node.text_content() for node in ordered_nodes] == ["RAW.AGE", "DM.AGE", "D0.AGE"]
    expect(page.locator(".lineage-graph path")).to_have_count(2)
    ordered_nodes[-1].click()
    expect(page).to_have_url(re.compile("d0.html#AGE$"))


def test_lineage_graph_reports_omitted_branches(session, tmp_path):
    page = session.open(build_site(tmp_path, build_consumer_specs(12)) / "dm.html", "?lineage=AGE")
    expect(page.locator("figcaption")).to_contain_text("Some branches are left out")
    expect(page.locator(".lineage-graph text")).to_have_count(6)


def test_codelist_lists_usages_in_tooltip_and_sheet(session, site):
    page = session.open(site / "lb.html")
    link = page.locator("#LBLOBXFL a[href='#codelist-Y']").first
    link.focus()
    expect(page.get_by_role("tooltip")).to_contain_text("Used by LB.")
    link.click()
    page.locator("#codelist-Y .uses").get_by_role("link", name="LB.LBLOBXFL").click()
    expect(page.locator("#LBLOBXFL")).to_be_in_viewport()


@pytest.mark.parametrize("width", [1440, 390])
def test_dataset_name_and_search_stay_in_viewport(session, site, width):
    page = session.open(site / "lb.html", "#LBLOBXFL", width=width)
    expect(page.locator("h1")).not_to_be_in_viewport()
    expect(page.locator(".bar summary", has_text="LB")).to_be_in_viewport(ratio=1)
    expect(page.locator("#open-search")).to_be_in_viewport(ratio=1)
