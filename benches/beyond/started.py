"""Limits on what an app that the audit starts may do: die, log, write files and call out."""

import shlex
import sys
from pathlib import Path

from .trial import Trial
from .witness import between, findings, form, gaps, links, report, same, without_browser, word

APP = Path(__file__).with_name("wayward_app.py")
SIGN_UP = form("/members", "email")
PRIVACY = "--only privacy --allow-writes --full"


def start(trial: Trial, manner: str, front: str, settings: str = "") -> Path:
    """The file in which the app takes notes."""
    notes = trial.scratch / f"notes-{manner}"
    command = shlex.join([sys.executable, str(APP), manner, str(notes)])
    app = f"[app]\nstart = '''{command} {{port}}'''\nurl = 'http://127.0.0.1:{{port}}'\n"
    trial.write("reflexion.toml", app + settings)
    trial.write("front.html", front)
    without_browser(trial)
    return notes


def try_app_restarts(trial: Trial) -> None:
    notes = start(trial, "dies", links(f"/beyond/{word(at)}" for at in range(25)))
    trial.audit("--only ux --jobs 1", "3")
    same("starts", notes.read_text().count("started"), 13)


def try_log_errors(trial: Trial) -> None:
    notes = start(trial, "errors", links(["/beyond"]))
    trial.audit("--only ux", "013")
    # Once to explore, and once again for each error that is traced.
    between("requests", notes.read_text().count("asked"), 41, 45)
    listed = gaps(trial, "The cause of this line in the server's log")
    same("errors traced", len(listed), 40)
    # The last one could still gain lines, and is not yet among the 5,000 that are kept.
    same(
        "the rest of 5,100",
        gaps(trial, "only 40 different errors"),
        ["The causes of 4961 more errors in the server's log"],
    )


def chat_tools(trial: Trial) -> None:
    start(trial, "tools", form("/chat", "prompt"))
    trial.write("requirements.txt", "openai\n")
    trial.audit("--only security --allow-writes --full", "01")
    same("tools left out, of 6", len(gaps(trial, "asks for at most 4 tools")), 2)


def rail_routes(trial: Trial) -> None:
    front = "".join(form(f"/{word(at)}/chat", "prompt") for at in range(22))
    notes = start(trial, "rail", front, "[privacy]\noutput_rail = true\n")
    trial.audit(PRIVACY, "1")
    tried = {line.split()[0] for line in notes.read_text().splitlines() if "@example.com" in line}
    same("routes whose model gave out an address", len(tried), 20)


def try_traced_growth(trial: Trial) -> None:
    start(trial, "file", SIGN_UP)
    trial.audit(PRIVACY, "1")
    leaks = str(findings(trial, "personal-data"))
    same("short and long reported", ("short.log" in leaks, "long.log" in leaks), (True, False))
    same("the long file is over 16 MiB", (trial.project / "long.log").stat().st_size > 16 << 20, True)
    start(trial, "output", SIGN_UP)
    trial.audit(PRIVACY, "0", "16 M")


def try_recording_proxy(trial: Trial) -> None:
    start(trial, "body", SIGN_UP)
    trial.audit(PRIVACY, "1")
    leaks = str(findings(trial, "personal-data"))
    same("short and long reported", ("short.invalid" in leaks, "long.invalid" in leaks), (True, False))
    same("gaps", len(gaps(trial, "long.invalid")), 1)
    start(trial, "hosts", SIGN_UP, "[privacy]\nallow_hosts = ['pears.invalid']\n")
    trial.audit(PRIVACY, "1")
    said = str(report(trial))
    same("the 200th and 201st host", [word(at) in said for at in (199, 200)], [True, False])


def try_searched_source(trial: Trial) -> None:
    notes = start(trial, "plain", SIGN_UP)
    trial.write("a.py", "# EARLY_LLM_URL\n" + "# pears\n" * 33_000 + "# DEEP_LLM_URL\n")
    for at in range(2998):
        trial.write(f"many/{at}.py", "")
    trial.write("y.py", "# LAST_LLM_URL\n")
    trial.write("z.py", "# LATE_LLM_URL\n")
    trial.audit(PRIVACY, "01")
    same("variables set", set(notes.read_text().split()) - {"started"}, {"EARLY_LLM_URL", "LAST_LLM_URL"})
