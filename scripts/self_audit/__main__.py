"""Audits Reflexion's server, docs, agent layer and HTML report with Reflexion, and runs both checkpoints."""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from . import reach
from .checkpoints import run_checkpoints
from .stage import Failure, Stage

CHECKOUT = Path(__file__).resolve().parents[2]
KEPT = CHECKOUT / ".reflexion/self-audit"

PAGE_STREAMS = ["ux", "accessibility", "performance", "security"]
SERVER_STREAMS = [*PAGE_STREAMS, "privacy", "qa", "workflow", "install", "architect"]
# These come second: the MCP server then has a report to read, and the restart takes no record from under a probe.
AGENT_STREAMS = ["evidence", "orchestration", "devops"]

Reach = Callable[[reach.Report, list[str]], Iterator[str]]


def newest_page(project: Path) -> Path:
    pages = list(project.glob(".reflexion/reports/*.html"))
    if not pages:
        raise Failure(f"{project} has no HTML report")
    return max(pages, key=lambda page: page.stat().st_mtime_ns)


def audit(stage: Stage, name: str, project: Path, streams: list[str], must_reach: Reach) -> list[str]:
    # Naming `install` in --only would run the README's steps, which build Reflexion and run these tests.
    others = [stream for stream in SERVER_STREAMS + AGENT_STREAMS if stream not in streams]
    flags = ["--skip", ",".join(others), "--offline", "--full", "--fail-on", "low", "--format", "json"]
    report = json.loads(stage.run("reflexion", "audit", project, *flags, exits=(0, 1)))
    shutil.copy(newest_page(project), KEPT / f"{name}.html")
    counts = [f"{count['tested']} {kind}" for kind, count in report["coverage"].items() if count["tested"]]
    print(f"{name}: tested {', '.join(counts)} in {report['run']['duration_ms'] / 1000:.0f} s", flush=True)
    findings = [
        f"{it['severity']} {it['rule']}: {it['title']}" + "".join(f"\n    {seen['summary']}" for seen in it["evidence"])
        for it in report["findings"]
        if it["severity"] != "info"
    ]
    return [f"{name}: {problem}" for problem in [*findings, *must_reach(report, streams)]]


def audit_html_reports(stage: Stage) -> list[str]:
    """Its own, which has every section, and the one with findings and screenshots that a promise left."""
    site = stage.scratch / "reports"
    site.mkdir()
    shutil.copy(KEPT / "server.html", site / "index.html")
    shutil.copy(newest_page(stage.folder / ".reflexion/promises/dead-button"), site / "findings.html")
    (site / "reflexion.toml").write_text('[crawl]\ninclude = ["/findings.html"]\n')
    return audit(stage, "html-report", site, PAGE_STREAMS, reach.of_html_reports)


def check_gate(stage: Stage) -> list[str]:
    print(run_checkpoints(stage), end="", flush=True)
    return []


def main(binary: Path) -> int:
    shutil.rmtree(KEPT, ignore_errors=True)
    KEPT.mkdir(parents=True)
    problems: list[str] = []
    with tempfile.TemporaryDirectory(prefix="reflexion-self-audit-") as scratch:
        stage = Stage(CHECKOUT, binary, Path(scratch).resolve())
        parts: list[Callable[[], list[str]]] = [
            lambda: audit(stage, "server", stage.folder, SERVER_STREAMS, reach.of_server),
            lambda: audit(stage, "agent-layer", stage.folder, AGENT_STREAMS, reach.of_agent_layer),
            lambda: audit_html_reports(stage),
            lambda: check_gate(stage),
        ]
        for part in parts:
            try:
                problems += part()
            except (Failure, OSError) as failure:
                problems.append(str(failure))
    print(*problems, f"self-audit: {'FAILED' if problems else 'clean'}; the reports are in {KEPT}", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    try:
        sys.exit(main(Path(sys.argv[1]).resolve(strict=True)))
    except (Failure, OSError) as failure:
        sys.exit(f"self-audit: {failure}")
