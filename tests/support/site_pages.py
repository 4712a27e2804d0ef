"""Helpers that build a site, parse its pages and open them in Chromium."""

import re
import shutil
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import lxml.html
import pytest
lazy from axe_playwright_python.sync_playwright import Axe
lazy from playwright.sync_api import sync_playwright

import yamaa_docs
from tests.support.common import DM, write_files

needs_browser = pytest.mark.browser

_LOCALHOST_ONLY_FLAG = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

RAW = "SUBJECT,AGE\nS-1,34\nS-2,\n"
HOSTILE = "=1+1 <script>alert(1)</script> | *a* ]]> {{ x }} </pre> ' \\ &amp; 100%s"


def build_site(tmp_path, files=(), formats=("html",), **options):
    """Build the site of a small study in `tmp_path`/study, with `files` added or replaced."""
    study = write_files(tmp_path / "study", {"spec.yaml": DM, "raw.csv": RAW, **dict(files)})
    return yamaa_docs.build(study, tmp_path / "site", formats, **options).folder


def build_consumer_specs(count):
    """Return `count` specs by file name, for the datasets D0, D1, ..., which all read DM."""
    spec = DM.replace("raw.csv", "{path: in.csv, schema: spec.yaml}").replace("SUBJECT", "USUBJID")
    return {
        f"d{index}.yaml": spec.replace("DM", f"D{index}")
        .replace("dm.", f"d{index}.")
        .replace("in.csv", "dm.csv")
        for index in range(count)
    }


def parse_page(path):
    return lxml.html.document_fromstring(path.read_text("utf-8"))


def find_texts(page, xpath):
    return [" ".join(element.text_content().split()) for element in page.xpath(xpath)]


def read_all_output(site):
    return b"\n".join(file.read_bytes() for file in site.rglob("*") if file.is_file()).decode(
        errors="replace"
    )


def find_broken_links(site):
    """Return the external resources, unresolved links and duplicate ids in `site`."""

    @cache
    def read_ids(path):
        return parse_page(path).xpath("//@id")

    problems = []
    # Skip define.html: CDISC's stylesheet links it to submission files that are not built.
    for path in sorted({*site.rglob("*.html")} - {*site.rglob("define.html")}):
        if len(read_ids(path)) != len(set(read_ids(path))):
            problems.append(f"{path.name}: duplicate id")
        page = parse_page(path)
        resource_urls = page.xpath("//@src | //link/@href")
        for url in {*resource_urls, *page.xpath("//a/@href")}:
            url_parts = urlsplit(url)
            if url_parts.scheme == "data" or (
                url_parts.scheme.startswith("http") and url not in resource_urls
            ):
                continue
            target = (path.parent / unquote(url_parts.path)).resolve() if url_parts.path else path
            is_site_file = not url_parts.scheme and target.is_relative_to(site) and target.is_file()
            if not is_site_file or (
                url_parts.fragment and url_parts.fragment not in read_ids(target)
            ):
                problems.append(f"{path.relative_to(site)}: {url}")
    return problems


def link_or_skip(link: Path, target: Path):
    try:
        link.symlink_to(target)
    except OSError:
        pytest.skip("no permission to create symbolic links")


@contextmanager
def launch_chromium(**options):
    executable_path = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=executable_path, args=[_LOCALHOST_ONLY_FLAG], **options
        )
        yield browser
        browser.close()


def find_serious_violations(page):
    # Preloading would fetch the style sheet, which a page from the disk may not do.
    violations = Axe().run(page, options={"preload": False}).response["violations"]
    return [
        (violation["id"], violation["nodes"][0]["html"], violation["nodes"][0]["failureSummary"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]


class BrowserSession:
    """Opens file:// pages and records every console error and network request."""

    def __init__(self, browser):
        self._browser = browser
        self._contexts = []
        self.errors, self.requests = [], []

    def open(self, path, anchor="", width=1440, **options):
        context = self._browser.new_context(viewport={"width": width, "height": 900}, **options)
        context.set_default_timeout(15_000)
        context.route(re.compile("^https?:"), self._stub_request)
        self._contexts.append(context)
        page = context.new_page()
        page.on(
            "console", lambda message: message.type == "error" and self.errors.append(message.text)
        )
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", self._dismiss_dialog)
        page.goto(path.as_uri() + anchor)
        return page

    def close(self):
        for context in self._contexts:
            context.close()

    def _dismiss_dialog(self, dialog):
        self.errors.append("unexpected dialog")
        dialog.dismiss()

    def _stub_request(self, route):
        """Record the request and return an empty response without using the network."""
        self.requests.append(route.request.url)
        route.fulfill(body="", headers={"Access-Control-Allow-Origin": "*"})


@contextmanager
def open_browser_session(browser):
    session = BrowserSession(browser)
    yield session
    session.close()
    assert not (session.errors or session.requests), (session.errors, session.requests)
