"""Reflexion's own MCP server, as an agent calls it."""

import json
import subprocess
from typing import Any

from .observing import absent, page, same, stand_in
from .trial import Mismatch, Trial, expect


class Agent:
    def __init__(self, trial: Trial) -> None:
        command, pipe = [*trial.command, "mcp", "--offline"], subprocess.PIPE
        process = subprocess.Popen(command, cwd=trial.project, env=trial.environment, stdin=pipe, stdout=pipe)
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, trial.cleanup.enter_context(process.stdout)
        trial.cleanup.callback(trial.finish, process)
        trial.cleanup.callback(self.input.close)
        about = {"name": "trial", "version": "1"}
        self.ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about})
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, Any]) -> None:
        self.input.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.input.flush()

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        self.send({"id": 1, "method": method, "params": params})
        for message in map(json.loads, self.output):
            if "result" in message:
                return message["result"]
            if "error" in message:
                raise Mismatch(f"{method}: {message}")
        raise Mismatch("the server ended")

    def call(self, tool: str, **arguments: Any) -> Any:
        result = self.ask("tools/call", {"name": tool, "arguments": arguments})
        text = result["content"][0]["text"]
        return f"refused: {text}" if result.get("isError") else json.loads(text)

    def submit(self, test: list[Any]) -> str:
        claim = {"title": "A claim", "severity": "high", "evidence": "I saw it.", "angle": "http"}
        return json.dumps(self.call("submit_finding", **claim, test=test))


def promised(trial: Trial, count: int, says: str) -> Agent:
    checks = [{"file": {"path": "promises.yaml"}}]
    promises = [{"id": f"p{n}", "says": f"{n}{says}", "checks": checks} for n in range(count)]
    trial.write("promises.yaml", {"promises": promises})
    trial.audit("--only qa", "0")
    return Agent(trial)


def try_tool_lists(trial: Trial) -> None:
    listed = promised(trial, 120, "").call("promises", limit=500)
    same("items and cursor", (len(listed["items"]), listed["next_cursor"]), (100, 100))
    listed = promised(trial, 120, " pears" * 100).call("promises", limit=100)
    size = len(json.dumps(listed["items"], separators=(",", ":")))
    same(f"{size} bytes are nearly 12 kB", 11_000 < size < 12_100, True)
    same("the cursor", listed["next_cursor"], len(listed["items"]))


def try_tool_texts(trial: Trial) -> None:
    url = stand_in(trial, lambda *_: page("pears " * 1500 + "quinces"))
    trial.write("reflexion.toml", f'[app]\nurl = "{url}"\n')
    agent = promised(trial, 1, " pears" * 300)
    says = agent.call("promises")["items"][0]["says"]
    same("a long text", (len(says), says[-1]), (1001, "…"))
    first = agent.call("look", path="/")
    same("a page's text and cursor", (len(first["text"]), first["next_cursor"]), (6000, 6000))
    expect(agent.call("look", path="/", cursor=6000)["text"], "quinces")


def try_tool_arguments(trial: Trial) -> None:
    agent = promised(trial, 1, " pears")
    expect(agent.call("remember", text="a" * 2001), "refused", "over 2000 characters")
    expect(agent.call("remember", text="A lesson", tags=list("abcdefghijk")), "refused", "at most 10")


def try_submitted_test(trial: Trial) -> None:
    trial.write("reflexion.toml", f'[app]\nurl = "{stand_in(trial, lambda *_: page(""))}"\n')
    agent = promised(trial, 1, " pears")
    expect(agent.submit([{"http": {"path": "/"}}] * 13), "hypothesis", "1 to 12 checks")
    expect(agent.submit([{"browser": [{"goto": "/"}] * 41}]), "hypothesis", "at most 40 steps")


def try_claim_words(trial: Trial) -> None:
    asked = set()

    def app(path: str, _: Any) -> str:
        asked.add(path)
        scripts = "".join(f'<script src="/s{number}.js"></script>' for number in range(30))
        links = "".join(f'<a href="/{a}{b}leaf">{a}{b}</a>' for a in "bcdfghjk" for b in "aeiouylmnr")
        return "" if path.endswith(".js") else page(links + scripts if path == "/" else f"<p>{path}")

    trial.write("reflexion.toml", f'[app]\nurl = "{stand_in(trial, app)}"\n')
    trial.environment["REFLEXION_BROWSER"] = "/nonexistent"
    trial.audit("--only ux", "013")
    same("pages that the audit read", sum(path.count("leaf") for path in asked), 80)
    asked.clear()
    absent(Agent(trial).submit([{"http": {"path": "/", "contains": "quinces"}}]), "refuted")
    pages, scripts = (sum(path.endswith(end) for path in asked) for end in ("leaf", ".js"))
    same(f"{pages} other pages and {scripts} scripts are those allowed", 50 < pages < 60 and scripts == 20, True)
