"""The preview's web server. It serves the documents in memory, and never a file on disk."""

import json
import os
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from ..common.control_characters import escape_control_characters
from ..common.problems import InputError
from ..settings.site import IMAGE_TYPES
from ..writers.template_directory import TEMPLATE_DIRECTORY
from .documents import PreviewDocuments, PreviewState
from .error_pages import render_missing_page, render_problems_page

HOST = "127.0.0.1"
_EVENTS_PATH = "/.events"
_HEARTBEAT_SECONDS = 15
# Not `mimetypes`, which on Windows reads them from the registry, where .js is often plain text.
_CONTENT_TYPES = {
    **IMAGE_TYPES,
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".md": "text/plain; charset=utf-8",
    ".xml": "application/xml",
}


class PreviewServer(ThreadingHTTPServer):
    # On Windows this option would let two previews bind the same port.
    allow_reuse_address = os.name != "nt"

    def __init__(self, documents: PreviewDocuments, port: int) -> None:
        """Listen on `port`, or on any free port if it is 0. Raise OSError if it is unavailable."""
        super().__init__((HOST, port), _RequestHandler)
        self.documents = documents
        self.live_script = (TEMPLATE_DIRECTORY / "js/live.js").read_text("utf-8")

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_port}/"


class _RequestHandler(BaseHTTPRequestHandler):
    server: PreviewServer

    def handle(self) -> None:
        with suppress(ConnectionError):  # the browser has navigated away
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Suppress the request log, so that the terminal shows only problems in the specs."""

    def do_GET(self) -> None:
        encoded_path, _, query = self.path.partition("?")
        path = unquote(encoded_path)
        # Without this check, any web page could read the preview through DNS rebinding.
        if self.headers.get("Host", "").partition(":")[0] not in (HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif path == _EVENTS_PATH:
            self._send_events(page_id=query)
        else:
            self._send_document((f"{path}index.html" if path.endswith("/") else path)[1:], query)

    do_HEAD = do_GET

    def _send_document(self, name: str, query: str) -> None:
        documents = self.server.documents
        state, status = documents.state, HTTPStatus.OK
        try:
            content = documents.render_file(name)
        except InputError as error:
            content, status = render_problems_page(error.problems), HTTPStatus.INTERNAL_SERVER_ERROR
        page_key = documents.pages.get_key(name)
        page_id = page_key.id if page_key else ""
        if content is None and (new_url := self._find_page_url(page_id)):
            self._send_redirect(f"{new_url}?{query}" if query else new_url)
            return
        if content is None:
            content, status = render_missing_page(name, documents.pages), HTTPStatus.NOT_FOUND
        suffix = PurePosixPath(name).suffix if status is HTTPStatus.OK else ".html"
        if suffix == ".html":
            attributes = f'data-build-id="{state.build_id}" data-page-id="{page_id}"'
            script = f"<script {attributes}>{self.server.live_script}</script>"
            content += script.encode()
        self._start_response(status, _CONTENT_TYPES.get(suffix, "application/octet-stream"))
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def _find_page_url(self, page_id: str) -> str | None:
        path = self.server.documents.pages.find_path(page_id)
        return f"/{quote(path)}" if path else None

    def _send_redirect(self, url: str) -> None:
        self._start_response(HTTPStatus.FOUND, _CONTENT_TYPES[".html"])
        self.send_header("Location", url)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def _send_events(self, page_id: str) -> None:
        self._start_response(HTTPStatus.OK, "text/event-stream")
        self.end_headers()
        state: PreviewState | None = None
        while self.command == "GET":  # until a write raises ConnectionError
            state = self.server.documents.wait_for_state(state, _HEARTBEAT_SECONDS)
            errors = [escape_control_characters(str(problem)) for problem in state.errors]
            payload = json.dumps(
                {"build_id": state.build_id, "errors": errors, "url": self._find_page_url(page_id)}
            )
            self.wfile.write(f"data: {payload}\n\n".encode())

    def _start_response(self, status: HTTPStatus, content_type: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
