"""Accessibility alone, beside pa11y-ci."""

import json
import sys
from collections.abc import Iterator
from functools import partial

from . import apps, tools
from .contest import REFLEXION, Bench, Contest, Outcome, timed


def pa11y(audit: apps.Audit) -> Outcome:
    folder, node = audit.bench.new_folder(), tools.program("node")
    _, rules = timed([node, tools.node() / "pa11y_rules.mjs"], folder)
    flags = apps.BROWSER_FLAGS + (["--no-sandbox"] if apps.is_root() else [])
    defaults = {
        "runners": ["axe"],
        "concurrency": tools.cores(),
        # By default it makes a browser context for each page, which nothing here needs.
        "useIncognitoBrowserContext": False,
        "includeWarnings": True,
        "includeNotices": True,
        "viewport": {"width": 1280, "height": 800},
        "chromeLaunchConfig": {"executablePath": tools.browser(), "args": flags},
        "reporters": [["json", {"fileName": "report.json"}]],
        **json.loads(rules),
    }
    (folder / "config.json").write_text(json.dumps({"defaults": defaults, "urls": audit.pages()}))
    cost, _ = timed(
        [node, tools.node() / "node_modules/.bin/pa11y-ci", "--config", "config.json"], folder, exits=(0, 2)
    )
    report = json.loads((folder / "report.json").read_text())
    issues = [issue for page in report["results"].values() for issue in page]
    if failure := next((issue for issue in issues if "code" not in issue), None):
        sys.exit(f"pa11y-ci could not test a page: {failure['message']}")
    violated = sorted({issue["code"] for issue in issues if not issue["runnerExtras"]["needsFurtherReview"]})
    return Outcome(cost, f"{report['total']} pages", f"axe: {', '.join(violated)}" if violated else "nothing")


def pair(work: str, bench: Bench, url: str) -> Iterator[Contest]:
    """pa11y-ci sees a page only as it loads. By default Reflexion also judges what each control reveals."""
    for name, flags in ((work, ["--depth", "0"]), (f"{work}, with every control", [])):
        audit = apps.Audit(bench, url, "--only", "accessibility", *flags)
        yield Contest(name, 3, {REFLEXION: audit.run, "pa11y-ci": partial(pa11y, audit)})


def contests(bench: Bench) -> Iterator[Contest]:
    with apps.datasette(bench) as url:
        yield from pair("accessibility of Datasette", bench, url)
    with apps.site(bench) as url:
        yield from pair("accessibility of 50 pages", bench, url)
