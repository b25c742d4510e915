"""Times `reflexion audit` on the app in site.py, measures its memory, and says whether every run found the same."""

import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from binary import add_binary_option

SAMPLE_SECONDS = 0.02
# Reading the whole tree's memory takes time from the audit.
TREE_SAMPLE_SECONDS = 2


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_mb: float
    tree_mb: float
    report: dict[str, Any]


def write_project(project: Path, dead: int, size: str = "") -> None:
    # Under its own name the copy would shadow the standard library's `site`.
    shutil.copy(Path(__file__).with_name("site.py"), project / "app.py")
    start = f"{shlex.quote(sys.executable)} app.py {{port}} --dead {dead} {size}"
    config = f'[app]\nstart = {json.dumps(start)}\nurl = "http://127.0.0.1:{{port}}"\ndisposable = true\n'
    (project / "reflexion.toml").write_text(config)


def peak_rss_mb(pid: int) -> float:
    """The kernel's high-water mark for this process alone; `getrusage` would count Chromium too."""
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0


def tree_pss_mb(pid: int) -> float:
    """Of the process and all that it has started, with shared pages counted once."""
    with suppress(OSError):
        found = re.search(r"^Pss:\s*(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
        children = [
            int(word) for file in Path(f"/proc/{pid}/task").glob("*/children") for word in file.read_text().split()
        ]
        return (int(found[1]) * 1024 / 1e6 if found else 0.0) + sum(map(tree_pss_mb, children))
    return 0.0


def run(command: list[str], folder: Path) -> Measurement:
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as log:
        peak = tree = sampled = 0.0
        started = time.monotonic()
        with subprocess.Popen([*command, "--format", "json"], cwd=folder, stdout=out, stderr=log) as process:
            while process.poll() is None:
                peak = max(peak, peak_rss_mb(process.pid))
                if time.monotonic() > sampled + TREE_SAMPLE_SECONDS:
                    tree, sampled = max(tree, tree_pss_mb(process.pid)), time.monotonic()
                time.sleep(SAMPLE_SECONDS)
        seconds = time.monotonic() - started
        out.seek(0)
        log.seek(0)
        output = out.read()
        if process.returncode not in (0, 1) or not output:
            sys.exit(f"the audit failed with exit {process.returncode}:\n{(output + log.read()).decode()[-3000:]}")
        return Measurement(seconds, peak, tree, json.loads(output))


@contextmanager
def fresh_project(options: argparse.Namespace) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder) / "project"
        if options.project:
            shutil.copytree(options.project, project, ignore=shutil.ignore_patterns(".reflexion"))
        else:
            project.mkdir()
            write_project(project, options.dead, f"--pages {options.pages} --controls {options.controls}")
        yield project


def measure(options: argparse.Namespace, *flags: str) -> Measurement:
    with fresh_project(options) as project:
        return run([str(options.binary), "audit", *options.flags, *flags], project)


def measure_shards(options: argparse.Namespace) -> Measurement:
    """One after the other, each with the whole machine, as on a runner of its own. The slowest sets the time."""
    shards = [measure(options, f"--shard={index}/{options.shards}") for index in range(1, options.shards + 1)]
    print("shards:", ", ".join(f"{shard.seconds:.1f} s" for shard in shards))
    with fresh_project(options) as project:
        files = [project.with_name(f"{index}.json") for index in range(len(shards))]
        for file, shard in zip(files, shards, strict=True):
            file.write_text(json.dumps(shard.report))
        merged = run([str(options.binary), "merge", *map(str, files)], project)
    slowest = max(shards, key=lambda shard: shard.seconds)
    return Measurement(slowest.seconds + merged.seconds, slowest.peak_mb, slowest.tree_mb, merged.report)


@contextmanager
def busy_cores(count: int) -> Iterator[None]:
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def compare(runs: list[Measurement]) -> bool:
    """Names each finding that is not in every run with the same rule, severity and verdict."""
    keys = ("id", "rule", "severity", "verdict")
    findings = [finding for each in runs for finding in each.report["findings"]]
    counts = Counter(tuple(finding[key] for key in keys) for finding in findings)
    titles = {finding["id"]: finding["title"] for finding in findings}
    unsteady = {found: count for found, count in counts.items() if count != len(runs)}
    for found, count in unsteady.items():
        print(f"in {count} of {len(runs)} runs: {' '.join(found)} {titles[found[0]]}")
    print(f"{len(counts) - len(unsteady)} of {len(counts)} findings are the same in every run")
    return not unsteady


def describe(measured: Measurement) -> str:
    report = measured.report
    coverage = ", ".join(f"{kind} {count['tested']}/{count['total']}" for kind, count in report["coverage"].items())
    rules = Counter(finding["rule"] for finding in report["findings"])
    findings = ", ".join(f"{count} {rule}" for rule, count in sorted(rules.items())) or "none"
    lines = [
        f"{measured.seconds:.1f} s, peak RSS {measured.peak_mb:.0f} MB, all processes {measured.tree_mb:.0f} MB",
        f"  tested: {coverage}",
        f"  findings: {findings}; refuted: {len(report['refuted'])}; gaps: {len(report['gaps'])}",
    ]
    # A run that left work out is fast for the wrong reason, so say so beside its time.
    streams = [each for each in report["streams"] if each["name"] in ("ux", "accessibility", "performance")]
    lines += [f"  {each['name']} {each['status']}: {each['reason']}" for each in streams if each["reason"]]
    if partial := report["run"].get("partial"):
        lines.append(f"  partial: {partial}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="default: 3")
    parser.add_argument("--dead", type=int, default=0, metavar="N", help="plant N dead buttons")
    parser.add_argument("--pages", type=int, default=50, metavar="N", help="a multiple of 50")
    parser.add_argument("--controls", type=int, default=2, metavar="N", help="on each page; default: 2")
    parser.add_argument("--project", type=Path, metavar="DIR", help="audit copies of this project instead")
    parser.add_argument("--busy", type=int, default=0, metavar="N", help="keep N cores busy meanwhile")
    parser.add_argument("--shards", type=int, default=0, metavar="N", help="also run it once in N shards")
    parser.add_argument("flags", nargs="*", help="after `--`: further flags for `reflexion audit`")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be 1 or more")
    if not Path("/proc/self/status").exists():
        parser.error("measuring one process's peak memory needs Linux's /proc")

    runs = []
    with busy_cores(options.busy):
        for number in range(1, options.runs + 1):
            runs.append(measure(options))
            print(f"run {number}: {describe(runs[-1])}", flush=True)
    times = [each.seconds for each in runs]
    print(
        f"median {statistics.median(times):.1f} s ({min(times):.1f} to {max(times):.1f}),"
        f" peak RSS {max(each.peak_mb for each in runs):.0f} MB, on {len(os.sched_getaffinity(0))} cores"
    )
    if options.shards:
        runs.append(measure_shards(options))
        print(f"merged: {describe(runs[-1])}")
    sys.exit(0 if compare(runs) else 1)


if __name__ == "__main__":
    main()
