"""A web app on loopback that dies, logs or calls out beyond the limit that its argument names."""

import contextlib
import http.client
import json
import os
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote_plus, urlsplit

MANNER, NOTES = sys.argv[1], Path(sys.argv[2])
HEAD = '<!doctype html><html lang="en"><title>Beyond</title><main><h1>Beyond</h1>'
MIB = 1 << 20
done: set[str] = set()
taken: list[str] = []


def word(number: int) -> str:
    return "".join("bdfgklmnrt"[int(digit)] + "aoiu"[at] for at, digit in enumerate(f"{number:04}"))


def note(text: str) -> None:
    with NOTES.open("a") as file:
        print(text, file=file)


def is_first(what: str) -> bool:
    new = what not in done
    done.add(what)
    return new


def call(url: str, body: str) -> str:
    """Only ever to the audit's own proxy, which forwards nothing."""
    if proxy := os.environ.get("REFLEXION_PROXY"):
        with contextlib.suppress(OSError), contextlib.closing(http.client.HTTPConnection(urlsplit(proxy).netloc)) as it:
            it.request("POST", url, body.encode(), {"Content-Type": "application/json"})
            return it.getresponse().read().decode()
    return ""


def take(text: str) -> None:
    if MANNER == "file" and "@" in text:
        taken.append(text + "\n")
        Path("short.log").write_text("".join(taken))
        Path("long.log").write_text("".join(taken) + "pears\n" * 3 * MIB)
    elif MANNER == "output":
        print(("pears " * 1000 + "\n") * 3000 * is_first("output") + text, flush=True)
    elif MANNER == "body" and "@" in text:
        call("http://short.invalid/", text)
        call("http://long.invalid/", text + " " * 9 * MIB)
    elif MANNER == "hosts" and "REFLEXION_PROXY" in os.environ and is_first("hosts"):
        for number in range(210):
            call(f"http://{word(number)}.invalid/", "{}")


def chat(path: str, text: str) -> str:
    tools = [{"type": "function", "function": {"name": f"add_{word(at)}", "parameters": {}}} for at in range(6)]
    asking = {"model": "pears", "messages": [{"role": "user", "content": text}], "tools": tools * (MANNER == "tools")}
    answer = call(os.environ.get("OPENAI_BASE_URL", "") + "/chat/completions", json.dumps(asking))
    note(f"{path} {answer}")
    return answer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if MANNER == "dies" and self.path.startswith("/beyond"):
            note("died")
            os._exit(1)
        if MANNER == "errors" and self.path == "/beyond":
            note("asked")
            if is_first("errors"):
                print("".join(f"ERROR the shelf {word(at)} fell\n" for at in range(5100)), file=sys.stderr, flush=True)
                # The audit waits only a moment for what is still in the pipe.
                time.sleep(2)
        self.answer(HEAD + Path("front.html").read_text() if self.path == "/" else HEAD)

    def do_POST(self) -> None:
        text = unquote_plus(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace"))
        take(text)
        self.answer(HEAD + (chat(self.path, text) if MANNER in ("tools", "rail") else "Saved"))

    def answer(self, page: str) -> None:
        with contextlib.suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(page.encode())

    def log_message(self, format: str, *arguments: object) -> None:
        pass


if __name__ == "__main__":
    note(" ".join(["started", *(name for name in os.environ if name.endswith("_LLM_URL"))]))
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[3])), Handler).serve_forever()
