"""Fills SQLite ledgers of growing size through `reflexion gate`, and measures what reads and writes them.

The ledgers are in TMPDIR, one at a time, and take about 350 bytes a record. Linux only.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from binary import add_binary_option
from gate import COMMANDS, ENVIRONMENT, sentence
from serve import running
from tree_time import Cost, measure

BLOCK = 5000
"""Steps in the file that is sent again and again. A step makes two records."""
WAITING = 10
SETTINGS = "[serve.snapshot]\nenabled = false\n"
AGENT = "---\nname: agent1\ndescription: Writes reports.\n---\nCall `log_agent_run` at the end.\n"
WORKFLOW = (
    "workflows: [{id: w, says: A step is allowed, steps: [{command: {run: '%s gate one.json', contains: allow}}]}]"
)
PAGES = ["/", "/?range=all", "/?range=all&agent=agent3", "/escalations", "/escalations?status=all", "/evidence"]
PAGES += [f"/evidence?{query}" for query in ("agent=nobody", "decision=deny", "event=token", "before=1000")]
PAGES += ["/calibration", "/audits", "/drift", "/metrics"]


def shell(command: str) -> dict[str, object]:
    return {"action": {"tool": "Bash", "arguments": {"command": command}}}


def block() -> Iterator[dict[str, object]]:
    """Half are tool calls. Of a thousand steps, one escalates and one is denied."""
    rng = random.Random(2)
    for number in range(BLOCK):
        rare = {1: f"git push --force origin fix-{number}", 3: "rm -rf ~"}
        fact, command = sentence(rng), rare.get(number % 1000) or rng.choice(COMMANDS)
        names = {"id": f"s{number}", "agent": f"agent{number % 5}"}
        yield {**names, **(shell(command) if number % 2 else {"context": fact, "output": fact})}


class Ledger:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder = binary, folder
        call = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
        files = {
            "block.jsonl": "".join(json.dumps(step) + "\n" for step in block()),
            "waiting.json": json.dumps([shell(f"git push --force origin late-{n}") for n in range(WAITING)]),
            "one.json": json.dumps({"workflow": "w", "output": "The pears are ripe.", "tokens": 70}),
            "hook.json": json.dumps({"hook_event_name": "PreToolUse", "cwd": str(folder), **call}),
            ".claude/agents/agent1.md": AGENT,
            "promises.yaml": WORKFLOW % binary,
        }
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def run(self, *arguments: str, times: int = 1, stdin: str = "/dev/null", exits: tuple[int, ...] = (0,)) -> Cost:
        costs = []
        for _ in range(times):
            with (self.folder / stdin).open("rb") as source:
                costs.append(measure([self.binary, *arguments], self.folder, stdin=source, exits=exits))
        return median(costs)

    def ask(self, *arguments: str) -> str:
        return subprocess.check_output([self.binary, *arguments], cwd=self.folder, env=ENVIRONMENT, text=True).strip()

    def fill(self, records: int) -> Cost:
        # These escalations run out at once, as old ones would have.
        (self.folder / "reflexion.toml").write_text(SETTINGS + "[gate]\nexpire_after = 0.001\n")
        repeat = ["cat", *["block.jsonl"] * max(1, records // (2 * BLOCK))]
        with subprocess.Popen(repeat, cwd=self.folder, stdout=subprocess.PIPE) as steps:
            cost = measure([self.binary, "gate"], self.folder, stdin=steps.stdout, exits=(1,))
        (self.folder / "reflexion.toml").write_text(SETTINGS)
        return cost

    def commands(self) -> Iterator[tuple[str, Cost]]:
        self.run("gate", "waiting.json", exits=(1,))
        if (listed := len(json.loads(self.ask("escalations", "list", "--format", "json")))) != WAITING:
            sys.exit(f"{listed} escalations wait, and not {WAITING}")
        yield "`escalations list`", self.run("escalations", "list", times=5)
        yield "one `hook`", self.run("hook", times=21, stdin="hook.json")
        audit = ("audit", "--only", "workflow,orchestration", "--offline", "--full")
        yield "`audit` of a workflow and an agent, the first", self.run(*audit)
        yield "the same, later", self.run(*audit, times=3)
        yield "`drift`", self.run("drift", times=5)
        yield f"`gate` on {BLOCK:,} more steps", self.run("gate", "block.jsonl", times=3, exits=(1,))
        yield "`ledger verify`", self.run("ledger", "verify")
        yield "`ledger export`", self.run("ledger", "export")
        yield "`maturity`", self.run("maturity")

    def serve(self) -> Iterator[tuple[str, Cost]]:
        token = self.ask("token", "add", "ana", "--role", "operator")
        web = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
        for which in ("the first time", "later"):
            started = time.perf_counter()
            with running([str(self.binary), "serve", "--listen", "127.0.0.1:0"], self.folder) as (pid, announced):
                yield f"`serve` starts, {which}", so_far(pid, started)
                if which == "later":
                    url = f"http://127.0.0.1:{announced.rpartition(':')[2]}"
                    if b"Sign out" not in web.open(f"{url}/sign-in", f"token={token}".encode()).read():
                        sys.exit("could not sign in")
                    rounds = []
                    for _ in range(5):
                        before = so_far(pid, started)
                        for path in PAGES:
                            web.open(url + path, timeout=600).read()
                        rounds.append(so_far(pid, started) - before)
                    yield f"{len(PAGES)} of its pages, in all", median(rounds)


def median(costs: list[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.processor)[len(costs) // 2]


def so_far(pid: int, started: float) -> Cost:
    """Of a process that is still running."""
    # The id of its processor clock, as `clock_getcpuclockid` makes it.
    processor = time.clock_gettime((~pid << 3) | 2)
    peak_kib = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])
    return Cost(time.perf_counter() - started, processor, peak_kib * 1024 / 1e6)


def measurements(binary: Path, records: int) -> Iterator[tuple[str, Cost]]:
    with tempfile.TemporaryDirectory() as folder:
        ledger = Ledger(binary, Path(folder))
        yield "filling it with `gate`", ledger.fill(records)
        size = sum(file.stat().st_size for file in Path(folder).glob(".reflexion/ledger.db*"))
        print(f"{records:,} records take {size / 1e6:,.0f} MB", file=sys.stderr)
        yield from ledger.commands()
        yield from ledger.serve()


def seconds(value: float) -> str:
    return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.1f} s"


def shown(cost: Cost) -> str:
    return f"{seconds(cost.processor)} ({seconds(cost.wall)}), {cost.peak_mb:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument("sizes", nargs="*", type=int, default=[10**6, 10**7], help="records; default: 1 and 10 million")
    options = parser.parse_args()
    table: dict[str, list[Cost]] = {}
    for records in options.sizes:
        for what, cost in measurements(options.binary, records):
            print(f"{records:,}: {what}: {shown(cost)}", file=sys.stderr, flush=True)
            table.setdefault(what, []).append(cost)
    sizes = " | ".join(f"{records:,} records" for records in options.sizes)
    print(f"| processor time (wall time), peak memory | {sizes} | growth in processor time |")
    print("|---" * (len(options.sizes) + 2) + "|")
    for what, costs in table.items():
        print(f"| {what} | {' | '.join(map(shown, costs))} | {costs[-1].processor / costs[0].processor:.1f} |")


if __name__ == "__main__":
    main()
