"""An app whose answers have no end."""

import shlex
import sys
from pathlib import Path

from .files import PROMISE
from .trial import Trial

APP = Path(__file__).with_name("unruly_app.py")


def app(trial: Trial, manner: str) -> None:
    start = shlex.join([sys.executable, str(APP), manner])
    trial.write("reflexion.toml", f"[app]\nstart = '''{start} {{port}}'''\nurl = 'http://127.0.0.1:{{port}}'\n")
    trial.environment["REFLEXION_BROWSER"] = "/nonexistent"


def crawl(trial: Trial, manner: str, *words: str, streams: str = "ux") -> None:
    """The audit must get past the page, and still find the broken link."""
    app(trial, manner)
    trial.audit(f"--only {streams}", "1", "Handbook", *words)


def try_page_size(trial: Trial) -> None:
    crawl(trial, "endless")
    crawl(trial, "gzip")


def try_page_time(trial: Trial) -> None:
    crawl(trial, "drip")


def try_first_byte(trial: Trial) -> None:
    crawl(trial, "silent", "page-hangs")


def try_page_nesting(trial: Trial) -> None:
    crawl(trial, "deep")


def try_page_links(trial: Trial) -> None:
    crawl(trial, "links", "/notes/")


def try_redirects(trial: Trial) -> None:
    crawl(trial, "redirects", "redirects in a loop")


def try_sitemaps(trial: Trial) -> None:
    crawl(trial, "sitemaps")


def try_openapi(trial: Trial) -> None:
    crawl(trial, "openapi", "/trees", streams="ux,security")


def try_app_log(trial: Trial) -> None:
    crawl(trial, "log")


def try_whole_answer(trial: Trial) -> None:
    trial.write("promises.yaml", PROMISE % "{http: {path: /beyond, contains: plums, timeout: 60}}")
    for manner in "endless", "gzip":
        app(trial, manner)
        trial.audit("--only qa", "03", "over 64 MB")


def try_app_start(trial: Trial) -> None:
    trial.write("reflexion.toml", '[app]\nstart = "yes"\nurl = "http://127.0.0.1:{port}"\nstart_timeout = 2\n')
    trial.run("audit --only ux", "3", "2 s")


def in_browser(trial: Trial, manner: str, stream: str, codes: str, words: str) -> None:
    environment = trial.environment.copy()
    app(trial, manner)
    trial.environment = environment
    trial.audit(f"--only {stream}", codes, words)


def try_frozen_page(trial: Trial) -> None:
    in_browser(trial, "frozen", "ux", "1", "page-hangs")


def try_tab_stops(trial: Trial) -> None:
    in_browser(trial, "stops", "accessibility", "01", "tab stops of /beyond after the first 250")


def try_time_budget(trial: Trial) -> None:
    app(trial, "silent")
    trial.audit("--only ux --time-budget 4", "013", "time budget")
