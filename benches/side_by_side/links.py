"""Links alone, beside lychee."""

import json
import re
from collections.abc import Iterator
from functools import partial

from . import apps, tools
from .contest import REFLEXION, Bench, Contest, Outcome, timed


def lychee(audit: apps.Audit) -> Outcome:
    folder, pages = audit.bench.new_folder(), audit.pages()
    # Other hosts are left alone. By default lychee would pace its requests to one host, and retry what fails.
    scope = ["--exclude", ".*", "--include", f"^{re.escape(audit.url)}/"]
    pace = ["--host-request-interval", "0ms", "--max-retries", "0"]
    command = [str(tools.venv() / "lychee"), "--no-progress", "--format", "json", *scope, *pace, *pages]
    cost, printed = timed(command, folder, exits=(0, 2))
    report = json.loads(printed)
    broken = {link["url"] for links in report["error_map"].values() for link in links}
    covered = f"{len(pages)} pages, {report['total'] - report['excludes']} links"
    return Outcome(cost, covered, f"{len(broken)} broken" if broken else "nothing")


def contest(work: str, bench: Bench, url: str) -> Contest:
    audit = apps.Audit(bench, url, "--links-only")
    return Contest(work, 1, {REFLEXION: audit.run, "lychee": partial(lychee, audit)})


def contests(bench: Bench) -> Iterator[Contest]:
    for pages in ("50", "500"):
        with apps.site(bench, "--pages", pages) as url:
            yield contest(f"links of {pages} pages", bench, url)
    with apps.datasette(bench, "--planted") as url:
        yield contest("links of Datasette, 1 broken", bench, url)
