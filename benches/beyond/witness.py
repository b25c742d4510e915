"""An app that a trial serves itself, so that it knows what was asked of it, and ways to read the report."""

import contextlib
import json
import threading
from collections.abc import Callable, Iterable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import unquote_plus

from .trial import Mismatch, Trial

HEAD = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Beyond</title><main><h1>Beyond</h1>'


class Request(NamedTuple):
    method: str
    path: str
    # The query and the body, decoded.
    sent: str


class Reply(NamedTuple):
    chunks: Iterable[str] = ()
    status: int = 200
    headers: Mapping[str, str] = {"Content-Type": "text/html"}


# A text is a page's markup, and None is a 404.
Answer = str | Reply | None


class Server(ThreadingHTTPServer):
    request_queue_size = 256


def serve(trial: Trial, answer: Callable[[Request], Answer], settings: str = "") -> list[Request]:
    """Makes it the project's app. The list grows with each request."""
    received: list[Request] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path, _, query = self.path.partition("?")
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
            request = Request(self.command, path, unquote_plus(query + body))
            received.append(request)
            given = answer(request)
            reply = Reply([HEAD + given]) if isinstance(given, str) else given or Reply(["Not found"], 404)
            with contextlib.suppress(ConnectionError):
                self.send_response(reply.status)
                for name, value in reply.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                for chunk in reply.chunks:
                    self.wfile.write(chunk.encode())

        do_POST = do_GET

        def log_message(self, format: str, *arguments: Any) -> None:
            pass

    server = trial.cleanup.enter_context(Server(("127.0.0.1", 0), Handler))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    trial.cleanup.callback(server.shutdown)
    trial.write("reflexion.toml", f"[app]\nurl = 'http://127.0.0.1:{server.server_port}'\n{settings}")
    return received


def serve_pages(trial: Trial, pages: Mapping[str, Answer], settings: str = "") -> list[Request]:
    """Any other address has an empty page."""
    return serve(trial, lambda request: pages.get(request.path, ""), settings)


def without_browser(trial: Trial) -> None:
    trial.environment["REFLEXION_BROWSER"] = "/nonexistent"


def word(number: int) -> str:
    """A name of its own for each number: the audit takes what differs only in digits for the same."""
    return "".join("bdfgklmnrt"[int(digit)] + "aoiu"[at] for at, digit in enumerate(f"{number:04}"))


def spread(number: int) -> str:
    """A path in a group of its own: a folder with over 30 names would count as one."""
    return f"/{word(number // 400)}/{word(number // 20 % 20)}/{word(number % 20)}"


def links(paths: Iterable[str]) -> str:
    return "".join(f'<a href="{path}">Note</a> ' for path in paths)


def form(action: str, *names: str, method: str = "post") -> str:
    fields = "".join(f'<label>{name} <input name="{name}"></label>' for name in names)
    return f'<form method="{method}" action="{action}">{fields}<button>Save</button></form>'


def asked(received: list[Request], start: str) -> set[str]:
    return {request.path for request in received if request.path.startswith(start)}


def report(trial: Trial) -> Any:
    """That of the last `audit`."""
    return json.loads((trial.scratch / "report.json").read_text())


def gaps(trial: Trial, words: str) -> list[str]:
    return [gap["what"] for gap in report(trial)["gaps"] if words in f"{gap['what']}: {gap['why']}"]


def findings(trial: Trial, rule: str) -> list[Any]:
    return [finding for finding in report(trial)["findings"] if rule in finding["rule"]]


def same(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise Mismatch(f"{what}: {str(found)[:700]}, and not {expected}")


def between(what: str, found: float, least: float, most: float) -> None:
    if not least <= found <= most:
        raise Mismatch(f"{what}: {found}, and not {least} to {most}")
