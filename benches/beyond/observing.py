"""Stand-ins on loopback, and ways to tell what was left out and how long it took."""

import contextlib
import json
import socket
import threading
import time
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .trial import Mismatch, Trial

Answer = Callable[[str, Any], Any]


def stand_in(trial: Trial, answer: Answer) -> str:
    """Its address. `answer` gets the path and the JSON body, and gives HTML as text, JSON, or None to keep silent."""
    ended = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            said = answer(self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null"))
            if said is None:
                ended.wait()
                return
            kind, body = ("text/html", said) if isinstance(said, str) else ("application/json", json.dumps(said))
            head = f"HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(body.encode())}\r\n\r\n"
            with contextlib.suppress(ConnectionError):
                self.wfile.write((head + body).encode())

        do_POST = do_GET

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    server = trial.cleanup.enter_context(Server(("127.0.0.1", 0), Handler))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    trial.cleanup.callback(server.shutdown)
    trial.cleanup.callback(ended.set)
    return f"http://127.0.0.1:{server.server_port}"


def silent_port(trial: Trial, connects: bool = True) -> int:
    """Nothing answers there. Without `connects` its queue is full, so that a connection is never made."""
    listener = trial.cleanup.enter_context(socket.create_server(("127.0.0.1", 0), backlog=64 if connects else 0))
    for _ in range(0 if connects else 4):
        waiting = trial.cleanup.enter_context(socket.socket())
        waiting.setblocking(False)
        waiting.connect_ex(listener.getsockname())
    return int(listener.getsockname()[1])


def page(body: str) -> str:
    return f'<!doctype html><html lang="en"><title>Orchard</title><main><h1>Orchard</h1>{body}</main>'


def absent(said: str, *words: str) -> None:
    for word in words:
        if word in said:
            raise Mismatch(f"{word!r} is in: …{said[max(0, said.find(word) - 300) :][:700]}")


def same(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise Mismatch(f"{what}: {str(found)[:700]}, and not {wanted}")


@contextlib.contextmanager
def lasting(least: float, most: float) -> Iterator[None]:
    started = time.monotonic()
    yield
    if not least <= (seconds := time.monotonic() - started) <= most:
        raise Mismatch(f"it took {seconds:.1f} s, and not {least} to {most}")


def until(what: str, holds: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            raise Mismatch(f"waited {seconds} s for {what}")
        time.sleep(0.05)


def report(trial: Trial) -> Any:
    """Of the last `Trial.audit`."""
    return json.loads((trial.scratch / "report.json").read_text())
