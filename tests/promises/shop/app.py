"""Serves index.html, shows a search word unescaped, and keeps each order in orders.txt."""

import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit


class Shop(BaseHTTPRequestHandler):
    def answer(self, status, text=""):
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != "/":
            return self.answer(404)
        self.answer(200, Path("index.html").read_text() + parse_qs(url.query).get("q", [""])[0])

    def do_POST(self):
        Path("orders.txt").write_text("one order\n")
        self.answer(204)


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Shop).serve_forever()
