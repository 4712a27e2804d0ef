"""`yamaa-docs serve`."""

import os
import re
import subprocess
import sys
import threading
from contextlib import closing
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

import yamaa_docs
from tests.support.common import DM, EXAMPLE, run_cli, write_files
from tests.support.site_pages import RAW, launch_chromium, needs_browser
from yamaa_docs.preview import polling, watching
from yamaa_docs.preview.documents import PreviewDocuments
from yamaa_docs.preview.server import PreviewServer
from yamaa_docs.submission import text_lengths

INVALID_SPEC = DM.replace("RAW.AGE", "AEG")


@pytest.fixture
def study(tmp_path):
    return write_files(tmp_path / "study", {"spec.yaml": DM, "raw.csv": RAW})


@pytest.fixture
def server(study):
    with PreviewServer(PreviewDocuments(study), 0) as preview_server:
        threading.Thread(target=preview_server.serve_forever, args=[0.01], daemon=True).start()
        yield preview_server
        preview_server.shutdown()


def request_path(server, path, **headers):
    with closing(HTTPConnection(*server.server_address)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


@pytest.mark.slow
def test_preview_matches_build_output(tmp_path):
    result, documents = yamaa_docs.build(EXAMPLE, tmp_path), PreviewDocuments(EXAMPLE)
    names = [file.relative_to(tmp_path).as_posix() for file in result.files]
    assert [
        name for name in names if documents.render_file(name) != (tmp_path / name).read_bytes()
    ] == []


def test_server_binds_loopback_and_serves_only_output(server, study):
    assert server.socket.getsockname()[0] == "127.0.0.1"
    assert [request_path(server, path)[0] for path in ("/", "/dm.html?x", "/markdown/dm.md")] == [
        200
    ] * 3
    for path in ("/raw.csv", "/spec.yaml", "/../study/raw.csv", "/%2e%2e/raw.csv", "/assets/"):
        assert request_path(server, path)[0] == 404
    assert request_path(server, "/", Host="example.org")[0] == 403
    assert sorted(file.name for file in study.parent.rglob("*")) == [
        "raw.csv",
        "spec.yaml",
        "study",
    ]


def test_error_keeps_last_successful_build(study):
    documents = PreviewDocuments(study)
    build_id = documents.state.build_id
    write_files(study, {"spec.yaml": INVALID_SPEC})
    documents.reload_specs()
    assert "AEG" in documents.state.errors[0].message
    assert documents.state.build_id == build_id
    assert b"Unique Subject Identifier" in documents.render_file("dm.html")


def test_reload_does_not_measure_unchanged_data_again(study, monkeypatch):
    measured_paths = []

    def record_measurement(path, *arguments, measure_file=text_lengths._measure_file):
        measured_paths.append(path)
        return measure_file(path, *arguments)

    monkeypatch.setattr(text_lengths, "_measure_file", record_measurement)
    project = 'yamaa: "1.0"\ntype: project\nsdtm: {specs: [spec.yaml], transport: xpt}\n'
    write_files(study, {"project.yaml": project, "dm.csv": "USUBJID,AGE\nA-1,34\n"})
    documents = PreviewDocuments(study)
    for _ in range(2):
        assert documents.render_file("define/sdtm/define.xml")
        documents.reload_specs()
    assert measured_paths == [study / "dm.csv"]


def test_preview_recovers_from_initial_error(study):
    write_files(study, {"spec.yaml": INVALID_SPEC})
    documents = PreviewDocuments(study)
    assert documents.render_file("index.html") is None
    write_files(study, {"spec.yaml": DM})
    documents.reload_specs()
    assert (documents.state.errors, bool(documents.render_file("index.html"))) == ([], True)


def test_parent_outside_path_is_watched_and_reloaded(study):
    write_files(study.parent, {"shared/base.yaml": DM})
    write_files(study, {"spec.yaml": 'yamaa: "1.0"\ntype: spec\nparent: ../shared/base.yaml\n'})
    documents = PreviewDocuments(study)
    assert documents.watched_directories == {study, study.parent / "shared"}
    write_files(study.parent, {"shared/base.yaml": DM.replace("Age", "Years lived")})
    documents.reload_specs()
    assert b"Years lived" in documents.render_file("dm.html")


def test_save_with_unchanged_signature_is_reloaded(study):
    documents, spec = PreviewDocuments(study), study / "spec.yaml"
    original_stat = spec.stat()
    write_files(study, {"spec.yaml": DM.replace("label: Age", "label: Alt")})
    os.utime(spec, ns=(original_stat.st_atime_ns, original_stat.st_mtime_ns))
    documents.reload_specs([spec])
    assert b">Alt<" in documents.render_file("dm.html")


def test_template_error_returns_error_page(server, study):
    write_files(study, {"yamaa-docs.yaml": "site: {templates: t}", "t/review.html": "{% if %}"})
    server.documents.reload_specs()
    status, page = request_path(server, "/dm.html")
    assert (status, b"review.html:1:1: template rendering failed" in page) == (500, True)


def test_unavailable_port_and_missing_path_are_reported(server, study):
    port_result = run_cli("serve", study, "--port", server.server_port)
    assert (port_result.exit_code, "choose another with --port" in port_result.stderr) == (1, True)
    path_result = run_cli("serve", study / "gone")
    assert (path_result.exit_code, "gone does not exist" in path_result.stderr) == (1, True)


@needs_browser
def test_page_reloads_on_save_and_shows_error_until_fixed(study):
    command = [sys.executable, "-m", "yamaa_docs", "serve", study, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http\S+", process.stdout.readline())[0]
            with launch_chromium() as browser:
                page = browser.new_page()
                page.goto(f"{url}dm.html")
                write_files(study, {"spec.yaml": INVALID_SPEC})
                expect(page.get_by_role("alert")).to_contain_text("AEG", timeout=30_000)
                expect(page.locator("#AGE")).to_contain_text("RAW.AGE")
                write_files(study, {"spec.yaml": DM.replace("Age", "Years lived")})
                expect(page.locator("#AGE")).to_contain_text("Years lived", timeout=30_000)
                expect(page.get_by_role("alert")).to_have_count(0)
        finally:
            process.terminate()


@pytest.mark.parametrize(
    ("name", "content"),
    [("spec.yaml", DM.replace("Age", "Years lived")), ("README.md", "Years lived")],
)
def test_polling_detects_save_once_without_notifications(study, monkeypatch, name, content):
    stop = threading.Event()

    def watch_without_notifications(*directories, **options):
        yield set()
        write_files(study, {name: content})
        yield from (set(), set())
        stop.set()

    monkeypatch.setattr(watching, "watch", watch_without_notifications)
    monkeypatch.setattr(polling, "_IDLE_FACTOR", 0)
    documents = PreviewDocuments(study)
    assert len(list(watching.watch_documents(documents, stop))) == 1
    assert b"Years lived" in documents.render_file("dm.html")
