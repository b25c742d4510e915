"""Apps with more pages and addresses than an audit takes."""

import threading
import time

from .trial import Trial
from .witness import (
    Reply,
    Request,
    asked,
    between,
    findings,
    gaps,
    links,
    report,
    same,
    serve,
    serve_pages,
    spread,
    without_browser,
    word,
)


def try_page_count(trial: Trial) -> None:
    without_browser(trial)
    serve_pages(trial, {"/": links(map(spread, range(1100)))})
    trial.audit("--only ux", "013", "`max_pages` in reflexion.toml was reached")
    same("pages", report(trial)["coverage"]["pages"], {"tested": 1000, "total": 1101})


def try_address_count(trial: Trial) -> None:
    without_browser(trial)
    lists = {spread(at): links(f"/notes/{at * 2900 + number}" for number in range(2900)) for at in range(36)}
    received = serve_pages(trial, {"/": links(lists), **lists})
    trial.audit("--only ux", "013")
    same("lists read", len(lists.keys() & asked(received, "/")), 36)
    unread = sum(int(gap.split()[0]) for gap in gaps(trial, "a long run of addresses"))
    between("notes known, of 104,400", unread + len(asked(received, "/notes/")), 99_900, 100_000)


def try_group_size(trial: Trial) -> None:
    without_browser(trial)
    notes, files = [f"/notes/{number}" for number in range(400)], [f"/files/{number}.txt" for number in range(40)]
    front = links([*notes, *files, *(f"/search?q={word(number)}" for number in range(60))])
    text = Reply(["pears"], headers={"Content-Type": "text/plain"})
    received = serve_pages(trial, {"/": front, **dict.fromkeys(files, text)})
    trial.audit("--only ux", "013")
    same("groups that ended early", len(gaps(trial, "a long run of addresses")), 3)
    # The first batch of eight shows something new.
    between("notes read", len(asked(received, "/notes/")), 150, 158)
    between("queries read", len({request.sent for request in received if request.path == "/search"}), 20, 28)
    same("files read", len(asked(received, "/files/")), 8)


def try_group_visits(trial: Trial) -> None:
    without_browser(trial)
    notes = {f"/notes/{number}": f'<button onclick="{word(number)}()">{word(number)}</button>' for number in range(70)}
    serve_pages(trial, {"/": links(notes), **notes})
    trial.audit("--only ux", "013")
    same("left out", gaps(trial, "the most visits that one group gets"), ["10 more like /notes/{id}"])


def try_other_sites(trial: Trial) -> None:
    without_browser(trial)
    serve_pages(trial, {"/": links(f"http://{word(number)}.invalid/" for number in range(600))})
    trial.audit("--only ux", "013")
    same("listed", len(gaps(trial, "it is on another site")), 500)


def try_doubtful_anchors(trial: Trial) -> None:
    parts = links(f"/guide#{word(number)}" for number in range(13))
    serve_pages(trial, {"/": parts, "/guide": "<h1>Guide</h1><script>0</script>"})
    trial.audit("--links-only", "1")
    same("findings", len(findings(trial, "broken-anchor")), 10)
    same("gaps", len(gaps(trial, "whether a script draws it")), 3)


def try_job_count(trial: Trial) -> None:
    """Probes share the limit with tabs, and the app can count them."""
    without_browser(trial)
    lock, waiting, most = threading.Lock(), 0, 0

    def answer(request: Request) -> str:
        nonlocal waiting, most
        if "'" in request.sent:
            with lock:
                waiting += 1
                most = max(most, waiting)
            time.sleep(1)
            with lock:
                waiting -= 1
        return links(f"{spread(number)}?q=pears" for number in range(100)) if request.path == "/" else ""

    serve(trial, answer)
    trial.audit("--only security --jobs 500", "01")
    same("probes at one time", most, 64)


def try_browser_start(trial: Trial) -> None:
    browser = trial.write("browser", "#!/bin/sh\nexec sleep 300\n")
    browser.chmod(0o755)
    trial.environment["REFLEXION_BROWSER"] = str(browser)
    serve_pages(trial, {"/": '<a href="/gone">Handbook</a>', "/gone": None})
    began = time.monotonic()
    trial.audit("--only ux", "1", "Handbook")
    between("seconds", time.monotonic() - began, 60, 90)
    same("browser", report(trial)["run"]["browser"], None)
