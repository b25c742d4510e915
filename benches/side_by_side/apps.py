"""The apps that both sides work on, and Reflexion's side of an audit."""

import json
import os
import shlex
import socket
import subprocess
import sys
import time
import tomllib
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import tools
from .contest import Bench, Outcome, tally, timed

START_SECONDS = 60
# Nothing but the app can be reached, as with `--offline`.
BROWSER_FLAGS = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def running(bench: Bench, command: list[str], folder: str | None = None) -> Iterator[str]:
    """The address of the app that this command starts on `{port}`, once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    url, log = f"http://127.0.0.1:{port}", bench.new_folder() / "app.log"
    command = [word.replace("{port}", port) for word in command]
    with log.open("w") as out, subprocess.Popen(command, cwd=folder, stdout=out, stderr=out) as app:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not answers(url):
                if app.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{shlex.join(command)} did not come up:\n{log.read_text()[-3000:]}")
                time.sleep(0.1)
            yield url
        finally:
            app.terminate()


def fetch(url: str) -> str:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=10) as answer:
        return str(answer.read().decode())


def answers(url: str) -> bool:
    try:
        fetch(url)
    except OSError:
        return False
    return True


@contextmanager
def site(bench: Bench, *flags: str) -> Iterator[str]:
    with running(bench, [sys.executable, str(tools.ROOT / "benches/site.py"), "{port}", *flags]) as url:
        yield url


@contextmanager
def datasette(bench: Bench) -> Iterator[str]:
    folder = bench.new_folder()
    timed([tools.venv() / "python", tools.ROOT / "tests/apps/make_datasette.py", folder], folder)
    start = tomllib.loads((folder / "reflexion.toml").read_text())["app"]["start"]
    with running(bench, shlex.split(start), str(folder)) as url:
        yield url


class Audit:
    """Reflexion on one running app. The peers do not crawl, so they are given the pages that it visited."""

    def __init__(self, bench: Bench, url: str, *flags: str) -> None:
        self.bench, self.url, self.flags = bench, url, flags
        self.last_folder: Path | None = None

    def run(self) -> Outcome:
        folder = self.last_folder = self.bench.new_folder()
        variables = {"REFLEXION_BROWSER": tools.browser(), "REFLEXION_AXE": str(tools.node() / "node_modules/axe-core")}
        command = [str(self.bench.binary), "audit", self.url, "--offline", "--format", "json", *self.flags]
        cost, printed = timed(command, folder, variables, exits=(0, 1))
        report = json.loads(printed)
        return Outcome(cost, covered(report), tally(finding["rule"] for finding in report["findings"]))

    def pages(self) -> list[str]:
        if self.last_folder is None:
            self.run()
        assert self.last_folder
        _, records = timed([self.bench.binary, "ledger", "export"], self.last_folder)
        return [self.url + path for path in pages_in(records)]


def pages_in(records: str) -> list[str]:
    """The report only counts the pages. What `--delta` builds on names them."""
    for line in records.splitlines():
        payload = json.loads(line)["payload"]
        if pages := (payload.get("part", payload).get("checkpoint") or {}).get("pages"):
            return list(pages)
    sys.exit("the audit's ledger names no visited page")


def covered(report: dict[str, Any]) -> str:
    counts = {kind: report["coverage"][kind] for kind in ("pages", "controls")}
    parts = [f"{count['tested']} of {count['total']} {kind}" for kind, count in counts.items() if count["total"]]
    if partial := report["run"]["partial"]:
        parts.append(f"cut short: {partial}")
    return ", ".join(parts)


def is_root() -> bool:
    """Reflexion keeps Chromium's sandbox for everyone else, so the peers do."""
    return os.geteuid() == 0
