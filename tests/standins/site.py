"""A web site on loopback, in a thread, that remembers every connection made to it."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from urllib.parse import parse_qsl, urlsplit

import pytest

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
needs_browser = pytest.mark.skipif(
    not (CHROMIUM and find_spec("playwright")), reason="needs Playwright, and Chromium on PATH"
)


def redirect(url):
    return 302, {"Location": url}, ""


def as_json(value):
    return 200, {"Content-Type": "application/json"}, json.dumps(value)


def script(code):
    return 200, {"Content-Type": "text/javascript"}, code


def table(*rows, attributes=""):
    """The first row holds the headings."""
    lines = (
        "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in row) + "</tr>"
        for tag, row in zip(["th", *["td"] * len(rows)], rows, strict=False)
    )
    return f"<table {attributes}>{''.join(lines)}</table>"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        query = dict(parse_qsl(parts.query))
        self.server.requests.append((parts.path, query))
        page = self.server.pages.get(parts.path, (404, {}, "Not found"))
        page = page(query) if callable(page) else page
        status, headers, body = (200, {}, f"<!doctype html>{page}") if isinstance(page, str) else page
        self.send_response(status)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body)

    def log_message(self, *_):
        """Requests are in `requests`."""


class Site(ThreadingHTTPServer):
    """`pages` maps a path to HTML, to (status, headers, body), or to a function from the query to either."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.requests, self.connections = {}, [], 0
        self.port = self.server_address[1]
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add(self, page):
        """Serve a page at a new address, and return that."""
        path = f"/page-{len(self.pages)}"
        self.pages[path] = page
        return self.url + path

    def verify_request(self, *_):
        self.connections += 1
        return True

    def handle_error(self, *_):
        """Browsers hang up on requests that they no longer need."""
