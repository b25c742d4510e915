"""A web app on loopback whose `/beyond` exceeds the limit that its argument names. `/gone` is a broken link."""

import contextlib
import itertools
import json
import sys
import time
import zlib
from collections.abc import Iterable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HEAD = b'<!doctype html><html lang="en"><title>Beyond</title><main><h1>Beyond</h1>'
LINE = b"<p>" + b"pears " * 10_000


def packed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(wbits=31)
    return (packer.compress(chunk) + packer.flush(zlib.Z_SYNC_FLUSH) for chunk in chunks)


def dripping() -> Iterator[bytes]:
    while True:
        yield b"<p>pears"
        time.sleep(0.2)


def openapi() -> bytes:
    fields = {f"part{number}": {"$ref": "#/tree"} for number in range(40)}
    post = {"requestBody": {"content": {"application/json": {"schema": {"$ref": "#/tree"}}}}}
    tree = {"type": "object", "properties": fields | {"name": {"type": "string"}}, "required": [*fields, "name"]}
    return json.dumps({"paths": {"/trees": {"post": post}}, "tree": tree}).encode()


def body(manner: str) -> Iterable[bytes]:
    bodies: dict[str, Iterable[bytes]] = {
        "endless": itertools.repeat(LINE),
        "gzip": itertools.repeat(LINE * 16),
        "drip": dripping(),
        "frozen": [b"<script>for (;;);</script>"],
        "stops": [b"<div>%s</div>" % (b'<p tabindex="0">Stop</p>' * 20) for _ in range(20)],
        "deep": [b"<div>x" * 300_000],
        "links": [b"".join(b'<a href="/notes/%d">Note</a>' % number for number in range(50_000))],
    }
    return itertools.chain([HEAD], bodies.get(manner, []))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        manner, status, headers = sys.argv[1], 200, {"Content-Type": "text/html"}
        chunks: Iterable[bytes] = [HEAD + b'<a href="/beyond">More</a> <a href="/gone">Handbook</a>']
        if self.path.startswith("/beyond") and manner == "redirects":
            status, headers = 302, {"Location": self.path + "x"}
        elif self.path == "/beyond" and manner == "gzip":
            chunks, headers = packed(body(manner)), headers | {"Content-Encoding": "gzip"}
        elif self.path == "/beyond":
            time.sleep(600 if manner == "silent" else 0)
            chunks = body(manner)
        elif self.path == "/openapi.json" and manner == "openapi":
            chunks, headers = [openapi()], {"Content-Type": "application/json"}
        elif self.path.startswith("/sitemap") and manner == "sitemaps":
            chunks = [f"<sitemapindex><loc>{self.path}x</loc><loc>{self.path}y</loc></sitemapindex>".encode()]
        elif self.path != "/" and not self.path.startswith("/notes/"):
            status, chunks = 404, [b"Not found"]
        if manner == "log" and self.path == "/beyond":
            for _ in range(400):
                print("a" * 100_000)
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in chunks:
                self.wfile.write(chunk)


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Handler).serve_forever()
