"""Every page, control and axe check, beside a plain Playwright script."""

import json
from collections.abc import Iterator
from functools import partial

from . import apps, tools
from .contest import REFLEXION, Bench, Contest, Outcome, tally, timed

STREAMS = ("--only", "ux,accessibility")


def playwright(audit: apps.Audit, once: bool) -> Outcome:
    folder = audit.bench.new_folder()
    launch = {"executablePath": tools.browser(), "args": apps.BROWSER_FLAGS, "chromiumSandbox": not apps.is_root()}
    job = {"pages": audit.pages(), "launch": launch, "workers": tools.cores(), "once": once}
    (folder / "job.json").write_text(json.dumps(job))
    cost, printed = timed([tools.program("node"), tools.node() / "audit.mjs", "job.json"], folder)
    result = json.loads(printed)
    covered = f"{result['pages']} pages, {result['controls']} controls, {result['links']} links"
    faults = [tally(result["faults"])] if result["faults"] else []
    violations = [f"axe: {', '.join(sorted(result['violations']))}"] if result["violations"] else []
    return Outcome(cost, covered, "; ".join(faults + violations) or "nothing")


def contests(bench: Bench) -> Iterator[Contest]:
    with apps.datasette(bench) as url:
        audit = apps.Audit(bench, url, *STREAMS)
        plain, thrifty = partial(playwright, audit, once=False), partial(playwright, audit, once=True)
        yield Contest(
            "audit of Datasette",
            3,
            {REFLEXION: audit.run, "Playwright": plain, "Playwright, like controls once": thrifty},
        )
    with apps.site(bench, "--dead", "5") as url:
        # The script sends the forms, so Reflexion has to. No two controls are alike here.
        audit = apps.Audit(bench, url, *STREAMS, "--allow-writes")
        plain = partial(playwright, audit, once=False)
        yield Contest("audit of 50 pages, 5 dead buttons", 3, {REFLEXION: audit.run, "Playwright": plain})
