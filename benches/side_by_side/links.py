"""Links alone, beside lychee."""

import json
import re
import sys
from collections.abc import Iterator
from functools import partial
from urllib.error import HTTPError

from . import apps, tools
from .contest import REFLEXION, Bench, Contest, Outcome, timed


def every_page(url: str) -> list[str]:
    """lychee does not crawl, so this is done for it, outside its time."""
    paths, pages = ["/"], []
    for path in paths:
        try:
            markup = apps.fetch(url + path)
        except HTTPError:
            continue
        pages.append(url + path)
        paths += [link for link in dict.fromkeys(re.findall(r'<a href="(/[^"]*)"', markup)) if link not in paths]
    return pages


def lychee(bench: Bench, url: str) -> Outcome:
    folder, pages = bench.new_folder(), every_page(url)
    # Other hosts are left alone. By default lychee would pace its requests to one host, and retry what fails.
    scope = ["--exclude", ".*", "--include", f"^{re.escape(url)}/"]
    pace = ["--host-request-interval", "0ms", "--max-retries", "0"]
    command = [str(tools.venv() / "lychee"), "--no-progress", "--format", "json", *scope, *pace, *pages]
    cost, printed = timed(command, folder, exits=(0, 2))
    report = json.loads(printed)
    broken = {link["url"] for links in report["error_map"].values() for link in links}
    covered = f"{len(pages)} pages, {report['total'] - report['excludes']} links"
    return Outcome(cost, covered, f"{len(broken)} broken" if broken else "nothing")


def contest(work: str, bench: Bench, url: str) -> Contest:
    audit = apps.Audit(bench, url, "--links-only")
    return Contest(work, 1, {REFLEXION: audit.run, "lychee": partial(lychee, bench, url)})


def contests(bench: Bench) -> Iterator[Contest]:
    for pages in ("50", "500"):
        with apps.site(bench, "--pages", pages) as url:
            yield contest(f"links of {pages} pages", bench, url)
    with apps.running(bench, [sys.executable, str(tools.HERE / "site_with_gap.py"), "/quotes", "{port}"]) as url:
        yield contest("links of 50 pages, 1 gone", bench, url)
