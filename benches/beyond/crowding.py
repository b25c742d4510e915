"""How much the server and its proxy take at one time, give in one answer, and keep."""

import json
import os
import re
import resource
import signal
import socket
import time
from typing import Any

from .observing import lasting, same, silent_port, stand_in, until
from .service import CHAT, STEP, Service
from .trial import MIB, Trial, expect
from .waits import body, connect, token

COMPLETIONS = "/v1/chat/completions"


def proxy(trial: Trial, upstream: str, settings: str = "") -> Service:
    return Service(trial, f'[serve.proxy]\nupstream = "{upstream}/v1"\n{settings}\n')


def unfinished(trial: Trial, port: int, key: str, sent: int) -> socket.socket:
    """A request whose last byte never comes."""
    client = trial.cleanup.enter_context(socket.create_connection(("127.0.0.1", port)))
    head = f"POST /v1/gate HTTP/1.1\r\nHost: any\r\nAuthorization: Bearer {key}\r\nContent-Length: {sent + 1}\r\n\r\n"
    client.sendall(head.encode() + b" " * sent)
    return client


def try_small_bodies(trial: Trial) -> None:
    service = Service(trial)
    service.refuses(413, "", "/v1/feedback", " " * (MIB + 64 * 1024), role="operator")
    service.refuses(413, "32 KiB", "/v1/escalations/any/approve", " " * 32769, role="operator")
    service.refuses(413, "", "/sign-in", "a" * 32769, headers={"Origin": f"http://127.0.0.1:{service.port}"})


def try_at_one_time(trial: Trial) -> None:
    service = Service(trial, "[serve]\nmax_requests = 5\nrequest_timeout = 120\n")
    for count, size, step, words in (
        (5, 1, STEP, "requests"),
        (3, 8 * MIB - 9, {"output": "a " * 20_000}, "large bodies"),
    ):
        clients = [unfinished(trial, service.port, token(service, "agent"), size) for _ in range(count)]
        time.sleep(2)
        expect(service.ask("/v1/gate", step), "status 503", words)
        for client in clients:
            client.close()
        until("room", lambda: "status 200" in service.ask("/v1/gate", STEP))
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 5000), hard))
    for _ in range(4096):
        trial.cleanup.enter_context(socket.create_connection(("127.0.0.1", service.port)))
    expect(service.ask("/v1/gate", STEP), "status 503", "connections")


def try_listing_size(trial: Trial) -> None:
    service = Service(trial)
    for number in range(450):
        command = f"git push --force origin b{number} # " + "pears " * 2500
        body(service.ask("/v1/gate", {"action": {"tool": "Bash", "arguments": {"command": command}}}))
    for path, most in ("/v1/evidence", 2 * MIB), ("/v1/escalations", 4 * MIB):
        answer = service.ask(f"{path}?limit=450", None, role="operator")
        first = body(answer)
        what = f"{path}, with {len(first['items'])} items in {len(answer)} bytes, ends early"
        # Of an escalation only the real step counts, and its masked copy comes on top.
        size = sum(len(json.dumps(item.get("real", item))) for item in first["items"])
        same(what, len(first["items"]) < 450 and 0.8 * most < size < 1.2 * most, True)
        rest = body(service.ask(f"{path}?limit=1&before={first['next']}", None, role="operator"))
        same("items of the next page", len(rest["items"]), 1)


def drains(trial: Trial) -> None:
    asked: list[str] = []
    upstream = stand_in(trial, lambda path, _: asked.append(path))
    trial.write("reflexion.toml", f'[serve.proxy]\nupstream = "{upstream}/v1"\n')
    key = re.findall(r"rfx_\S+", trial.run("token add agent --role agent", "0"))[0]
    process, said = trial.start("serve", "--listen", "127.0.0.1:0")
    trial.cleanup.callback(process.kill)
    until("the server", lambda: "Listening on" in said.read_text())
    port = int(re.findall(r"Listening on http://\S+:(\d+)", said.read_text())[0])
    client, chat = trial.cleanup.enter_context(socket.create_connection(("127.0.0.1", port))), json.dumps(CHAT)
    head = f"POST {COMPLETIONS} HTTP/1.1\r\nHost: any\r\nAuthorization: Bearer {key}\r\nContent-Length: {len(chat)}"
    client.sendall(f"{head}\r\n\r\n{chat}".encode())
    until("the upstream to be asked", lambda: asked)
    with lasting(24, 40):
        os.kill(process.pid, signal.SIGTERM)
        trial.finish(process)
    expect(said.read_text(), "were cut off")


def try_idle_connection(trial: Trial) -> None:
    connection = connect(trial, Service(trial))
    connection.request("GET", "/healthz")
    connection.getresponse().read()
    with lasting(74, 100):
        same("what comes", connection.sock.recv(1), b"")
    trial.cleanup.close()
    drains(trial)


def try_proxy_time(trial: Trial) -> None:
    service = proxy(trial, f"http://127.0.0.1:{silent_port(trial)}", "timeout = 1")
    with lasting(1, 9):
        service.refuses(504, "upstream_timeout", COMPLETIONS, CHAT)
    # The next server writes to the same file.
    trial.cleanup.close()
    service = proxy(trial, f"http://127.0.0.1:{silent_port(trial, connects=False)}")
    with lasting(10, 25):
        service.refuses(504, "upstream_timeout", COMPLETIONS, CHAT)


def reply(message: dict[str, Any]) -> dict[str, Any]:
    return {"choices": [{"index": 0, "message": {"role": "assistant"} | message, "finish_reason": "stop"}]}


def try_proxy_sources(trial: Trial) -> None:
    fact = "The bridge in Lisbon opened in 1966, and it is 2277 metres long."
    service = proxy(trial, stand_in(trial, lambda *_: reply({"content": fact})), 'replies = "grounded"\nrevisions = 0')
    for size, status in (500, "status 200"), (513, "needs_revision"):
        texts = [fact, "Pears grow here\n" * 64 * size, "When did the bridge open, and how long is it?"]
        chat = CHAT | {"messages": [{"role": "user", "content": text} for text in texts]}
        expect(service.ask(COMPLETIONS, chat), status)


def try_held_replies(trial: Trial) -> None:
    asked = []

    def upstream(_: str, chat: Any) -> Any:
        asked.append(chat["model"])
        push = {"name": "Bash", "arguments": json.dumps({"command": f"git push --force origin {chat['model']}"})}
        # A reply counts twice, so three of these are over 64 MiB.
        return reply({"tool_calls": [{"id": "a", "type": "function", "function": push}]}) | {"more": "a" * 11 * MIB}

    service = proxy(trial, stand_in(trial, upstream), "wait = 0")
    for name in "aabcca":
        expect(service.ask(COMPLETIONS, CHAT | {"model": name}), "escalation_pending")
    same("the model was asked for", "".join(asked), "abca")
