"""The project's own commands: checks, resets, install steps, hooks and routers."""

import shlex
import sys

from .files import PROMISE
from .observing import absent, lasting, same
from .trial import Trial

INSTALL = "# Orchard\n\n## Install\n\n```sh\n%s\n```\n"


def hook(trial: Trial, command: str) -> None:
    hooks = [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]
    trial.write(".claude/settings.json", {"hooks": {"PreToolUse": hooks}})


def try_check_time(trial: Trial) -> None:
    trial.write("reflexion.toml", "[qa]\ntimeout = 1\n")
    trial.write("promises.yaml", PROMISE % "{command: {run: 'sleep 15'}}")
    with lasting(1, 14):
        trial.audit("--only qa", "1", "broken", "1 s")


def try_reset_time(trial: Trial) -> None:
    trial.write("reflexion.toml", '[workflow]\nreset = "sleep 500"\n')
    trial.write("promises.yaml", "workflows:\n- {id: it, says: It works, steps: [{file: {path: promises.yaml}}]}")
    with lasting(120, 150):
        trial.audit("--only workflow --allow-writes", "03", "the reset command", "skipped")


def try_install_time(trial: Trial) -> None:
    trial.write("README.md", INSTALL % "sh setup.sh")
    flood = "head -c 270000000 /dev/zero | tr '\\0' a; sleep 500"
    for settings, script, words in ("timeout = 1", "sleep 500", "within 1 s"), ("", flood, "last output: aaa"):
        trial.write("reflexion.toml", f"[install]\n{settings}\n")
        trial.write("setup.sh", f"{script}\n")
        with lasting(1, 90):
            trial.audit("--only install", "013", "Install step `sh setup.sh`", words)


def try_install_scripts(trial: Trial) -> None:
    trial.write("README.md", INSTALL % "sh step0.sh")
    ran = trial.scratch / "ran"
    for depth, words in (14, ["too deeply"]), (3, []):
        for number in range(depth):
            trial.write(f"step{number}.sh", f"sh step{number + 1}.sh\n")
        trial.write(f"step{depth}.sh", "python3 mark.py\n")
        trial.write("mark.py", f"open({str(ran)!r}, 'w')\n")
        trial.audit("--only install", "013", *words)
        same(f"a chain of {depth} ran", ran.exists(), not words)


def try_script_time(trial: Trial) -> None:
    trial.write("reflexion.toml", '[devops]\nchecks = ["sleep 60"]\ntimeout = 1\n')
    with lasting(1, 30):
        trial.audit("--only devops", "013", "sleep 60", "1 s")


def try_hook_processes(trial: Trial) -> None:
    hook(trial, "sleep 60 >/dev/null 2>&1 &")
    trial.audit("--only orchestration", "1", "hook-runaway")
    # Each process stays under the cap, and they share one block, which counts for each of them.
    script = "import os, time\nblock = b'a' * (150 << 20)\nfor _ in range(4): os.fork()\ntime.sleep(30)"
    trial.write("swell.py", script)
    hook(trial, shlex.join([sys.executable, "swell.py"]))
    trial.audit("--only orchestration", "1", "hook-runaway", "memory")


def try_hook_answer(trial: Trial) -> None:
    trial.write("reflexion.toml", "[hooks]\ntimeout = 1\n")
    hook(trial, "sleep 60")
    with lasting(1, 40):
        trial.audit("--only orchestration", "013", "1 s")


def try_hook_document(trial: Trial) -> None:
    hook(trial, "cat >/dev/null")
    claim = "A hook blocks every read of `.env`.\n"
    trial.write("README.md", claim)
    trial.audit("--only orchestration", "1", "blocks every read")
    trial.write("README.md", "\n" * (256 << 10) + claim)
    absent(trial.audit("--only orchestration", "013"), "blocks every read")


def try_router_time(trial: Trial) -> None:
    settings = '[routing]\ncommand = "echo >>asked; sleep 60 #"\nrequests = "requests.csv"\ntimeout = 1\n'
    trial.write("reflexion.toml", settings)
    trial.write("requests.csv", "request,agent\n" + "".join(f"Find pear {number},scout\n" for number in range(40)))
    trial.audit("--only orchestration", "013", "kept hanging")
    asked = len((trial.project / "asked").read_text())
    same(f"{asked} of 40 were asked, which is a few", 3 <= asked < 20, True)
