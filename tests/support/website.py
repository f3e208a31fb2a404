"""A loopback web server for downloads and feeds."""

import threading
import zlib
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import guess_type
from urllib.parse import urlsplit
from xml.sax.saxutils import escape, quoteattr


@dataclass
class Site:
    """`pages` maps a path to its bytes or text, a status, or a function of the request handler."""

    pages: dict
    url: str = ""
    etags: bool = True
    answers_head: bool = True
    requests: list = field(default_factory=list)
    bodies_sent: list = field(default_factory=list)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, path = self.server.site, urlsplit(self.path).path
        site.requests.append((self.command, self.path, self.headers))
        page = site.pages.get(path, 404)
        with suppress(ConnectionError):
            page = page(self) if callable(page) else page
            if isinstance(page, int):
                self.send_error(page)
            elif page is not None:
                self._send(site, path, page.encode() if isinstance(page, str) else page)

    def do_HEAD(self):
        self.do_GET() if self.server.site.answers_head else self.send_error(405)

    def _send(self, site, path, body):
        etag = f'"{zlib.crc32(body)}"'
        unchanged = site.etags and self.headers["If-None-Match"] == etag
        self.send_response(304 if unchanged else 200)
        self.send_header("Content-Type", guess_type(path)[0] or "application/octet-stream")
        self.send_header("Content-Length", 0 if unchanged else len(body))
        if site.etags:
            self.send_header("ETag", etag)
        self.end_headers()
        if self.command == "GET" and not unchanged:
            site.bodies_sent.append(path)
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def website(pages):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.site = Site(pages, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.site
        finally:
            server.shutdown()


def redirect(address):
    def page(request):
        request.wfile.write(f"HTTP/1.0 302 Found\r\nLocation: {address}\r\n\r\n".encode())

    return page


def feed(*items, channel=""):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"
  xmlns:podcast="https://podcastindex.org/namespace/1.0" xmlns:atom="http://www.w3.org/2005/Atom"
  xmlns:psc="http://podlove.org/simple-chapters">
<channel><title>The Show</title>{channel}{"".join(items)}</channel></rss>"""


def episode(title, url, extra="", guid=None):
    return (
        f"<item><title>{escape(title)}</title><guid>{escape(guid or title)}</guid>"
        f'<enclosure url={quoteattr(url)} type="audio/mpeg"/>{extra}</item>'
    )
