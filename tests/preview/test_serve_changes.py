"""The preview's response to added and removed datasets, commits and review errors."""

import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.common import DM, write_files
from tests.support.repositories import ScratchRepository, needs_git
from tests.support.site_pages import needs_browser
from yamaa_docs.preview import watching
from yamaa_docs.preview.documents import PreviewDocuments
from yamaa_docs.preview.server import PreviewServer

AE = DM.replace("domain: DM", "domain: AE").replace("dm.csv", "ae.csv")


@contextmanager
def open_preview(browser, specs, path):
    """Yield the page at `path` and the server."""
    with PreviewServer(PreviewDocuments(specs), 0) as server, browser.new_page() as page:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        page.goto(server.url + path)
        try:
            yield page, server
        finally:
            server.shutdown()


@needs_browser
def test_open_page_follows_dataset_between_directories(browser, tmp_path):
    write_files(tmp_path, {"a/dm.yaml": DM})
    with open_preview(browser, tmp_path, "dm.html#AGE") as (page, server):
        write_files(tmp_path, {"b/ae.yaml": AE})
        server.documents.reload_specs()
        expect(page).to_have_url(f"{server.url}a/dm.html#AGE")
        page.goto(f"{server.url}dm.html#USUBJID")
        expect(page).to_have_url(f"{server.url}a/dm.html#USUBJID")
        shutil.rmtree(tmp_path / "b")
        server.documents.reload_specs()
        expect(page).to_have_url(f"{server.url}dm.html#USUBJID")
        # Another study takes over the path of the open page.
        write_files(tmp_path, {"dm.yaml": DM.replace("Age", "Other study")})
        server.documents.reload_specs()
        expect(page).to_have_url(f"{server.url}a/dm.html#USUBJID")
        expect(page.locator("#AGE")).not_to_contain_text("Other study")


@needs_browser
def test_removed_dataset_is_explained_until_restored(browser, tmp_path):
    write_files(tmp_path, {"dm.yaml": DM, "ae.yaml": AE})
    with open_preview(browser, tmp_path, "ae.html") as (page, server):
        (tmp_path / "ae.yaml").unlink()
        server.documents.reload_specs()
        expect(page.locator("h1")).to_have_text("The dataset AE is no longer in the specs.")
        expect(page.locator("code")).to_contain_text("ae.yaml")
        write_files(tmp_path, {"ae.yaml": AE})
        server.documents.reload_specs()
        expect(page.locator("#AGE")).to_be_visible()
        write_files(tmp_path, {"ae.yaml": AE.replace("domain: AE", "domain: CE")})
        server.documents.reload_specs()
        expect(page).to_have_url(f"{server.url}ce.html")


@needs_browser
def test_review_error_is_shown_over_last_build(browser, tmp_path):
    write_files(tmp_path, {"dm.yaml": DM})
    with open_preview(browser, tmp_path, "missing.html") as (page, server):
        write_files(tmp_path, {"reviews.yaml": "reviews: [\n"})
        server.documents.reload_specs()
        page.goto(f"{server.url}dm.html")
        expect(page.get_by_role("alert")).to_contain_text(re.compile(r"reviews\.yaml:\d+:\d+"))
        expect(page.locator("#AGE")).to_be_visible()
        (tmp_path / "reviews.yaml").unlink()
        server.documents.reload_specs()
        expect(page.get_by_role("alert")).to_have_count(0)


@needs_browser
def test_download_links_save_files(browser, tmp_path):
    specs = write_files(tmp_path / "abc", {"dm.yaml": DM})
    with open_preview(browser, specs, "index.html") as (page, _):
        file_names = []
        for text in ("Workbook", "SDTM define.xml", "Markdown"):
            with page.expect_download() as download:
                page.get_by_role("link", name=text).click()
            file_names.append(download.value.suggested_filename)
    assert file_names == ["abc-mapping-spec.xlsx", "abc-sdtm-define.xml", "abc-dm.md"]


@needs_git
def test_commit_reloads_history_once(tmp_path, monkeypatch):
    repository, stop = ScratchRepository(tmp_path), threading.Event()
    repository.commit({"dm.yaml": DM})
    write_files(repository.specs, {"dm.yaml": DM.replace("Age", "Years lived")})
    documents = PreviewDocuments(repository.specs)
    assert b"Programmer B" not in documents.render_file("dm.html")

    def watch_without_notifications(*directories, **options):
        yield set()
        repository.commit(author="Programmer B")
        yield from (set(), set())
        stop.set()

    monkeypatch.setattr(watching, "watch", watch_without_notifications)
    assert len(list(watching.watch_documents(documents, stop))) == 1
    assert b"Programmer B" in documents.render_file("dm.html")
    repository.git("tag", "v1.0")
    assert documents.has_stale_history


@pytest.mark.slow
def test_warnings_reach_terminal(tmp_path):
    write_files(tmp_path, {"dm.yaml": DM.replace("RAW.AGE", "{frobnicate: {source: RAW.AGE}}")})
    command = [sys.executable, "-m", "yamaa_docs", "serve", tmp_path, "--port", "0"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **options) as process:
        try:
            assert re.search(r"dm\.yaml:\d+:\d+: warning: .*frobnicate", process.stdout.readline())
            assert process.stdout.readline().startswith("Serving")
            write_files(tmp_path, {"dm.yaml": DM.replace("RAW.AGE", "USUBJID + 1")})
            assert re.search(r"dm\.yaml:\d+:\d+: warning: ", process.stdout.readline())
        finally:
            process.terminate()
