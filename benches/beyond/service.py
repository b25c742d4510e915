"""`reflexion serve`, and its proxy in front of an upstream on loopback."""

import contextlib
import http.client
import itertools
import json
import os
import re
import signal
import threading
import time
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .trial import DEADLINE, MIB, Mismatch, Trial, expect
from .unruly_app import packed

STEP = {"output": "Done."}
CHAT = {"model": "any", "messages": [{"role": "user", "content": "Hello"}]}


class Service:
    def __init__(self, trial: Trial, settings: str = "") -> None:
        trial.write("reflexion.toml", settings)
        self.tokens = {role: trial.run(f"token add {role} --role {role}", "0") for role in ("agent", "operator")}
        process, said = trial.start("serve", "--listen", "127.0.0.1:0")
        trial.cleanup.callback(trial.finish, process)
        trial.cleanup.callback(os.kill, process.pid, signal.SIGTERM)
        for _ in range(1200):
            if found := re.search(r"Listening on http://\S+:(\d+)", said.read_text()):
                self.port = int(found[1])
                return
            time.sleep(0.05)
        raise Mismatch(f"the server did not start: {said.read_text()}")

    def ask(self, path: str, body: Any, role: str = "agent", headers: dict[str, str] | None = None) -> str:
        """The status and the body. With no body it is a GET."""
        token = re.findall(r"rfx_\S+", self.tokens[role])[0]
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=DEADLINE)) as connection:
            data = json.dumps(body) if isinstance(body, dict | list) else body
            # The refusal may come, and the connection close, before all is sent.
            with contextlib.suppress(ConnectionError):
                method = "GET" if body is None else "POST"
                connection.request(method, path, data, {"Authorization": f"Bearer {token}"} | (headers or {}))
            response = connection.getresponse()
            return f"status {response.status} {response.read().decode()}"

    def refuses(self, status: int, words: str, path: str, body: Any, **more: Any) -> None:
        """And goes on serving."""
        expect(self.ask(path, body, **more), f"status {status}", words)
        expect(self.ask("/v1/gate", STEP), "status 200")


def proxy(trial: Trial, chunks: Iterable[bytes], encoding: str = "identity") -> Service:
    class Upstream(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            with contextlib.suppress(ConnectionError):
                self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Encoding: {encoding}\r\n\r\n".encode())
                for chunk in chunks:
                    self.wfile.write(chunk)

    upstream = trial.cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Upstream))
    threading.Thread(target=upstream.serve_forever, daemon=True).start()
    trial.cleanup.callback(upstream.shutdown)
    return Service(trial, f'[serve.proxy]\nupstream = "http://127.0.0.1:{upstream.server_port}/v1"\n')


def try_request_size(trial: Trial) -> None:
    service = Service(trial)
    service.refuses(413, "8192 KiB", "/v1/gate", itertools.repeat(b" " * 65536, 3000))
    service.refuses(413, "1 MB", "/v1/gate", {"output": "a" * MIB})
    service.refuses(413, "2048 KiB", "/mcp", " " * 3 * MIB)
    service.refuses(413, "100000 JSON values", "/v1/results", {"context": [0] * 100_001})
    service.refuses(413, "at most 1000", "/v1/gate", [STEP] * 1001)
    service.refuses(431, "", "/v1/gate", STEP, headers={"Cookie": "a" * 200_000})


def try_request_fields(trial: Trial) -> None:
    service = Service(trial)
    service.refuses(400, "1 to 255", "/v1/gate", STEP, headers={"Idempotency-Key": "a" * 256})
    service.refuses(400, "1 to 500", "/v1/evidence?limit=501", None, role="operator")
    service.refuses(400, "0 to 60", "/v1/escalations/any?wait=61", None)
    service.refuses(400, "2000 characters", "/v1/escalations/any/reject", {"reason": "a" * 2001}, role="operator")


def try_request_time(trial: Trial) -> None:
    service = Service(trial, "[serve]\nrequest_timeout = 1\n")
    service.refuses(408, "did not arrive", "/v1/gate", b"{", headers={"Content-Length": "100"})


def try_proxy_request(trial: Trial) -> None:
    proxy(trial, []).refuses(413, "20480 KiB", "/v1/chat/completions", " " * 21 * MIB)


def try_proxy_reply(trial: Trial) -> None:
    service = proxy(trial, packed(itertools.repeat(b" " * MIB)), "gzip")
    service.refuses(502, "over 128 MiB", "/v1/chat/completions", CHAT)


def try_proxy_parts(trial: Trial) -> None:
    choices = [{"index": index, "message": {"role": "assistant", "content": "Hi."}} for index in range(1001)]
    proxy(trial, [json.dumps({"choices": choices}).encode()]).refuses(502, "1000 parts", "/v1/chat/completions", CHAT)
