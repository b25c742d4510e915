"""What is drawn from git and from earlier audits."""

import json
import os
import shutil
import subprocess
from collections.abc import Container

from .files import PROMISE
from .observing import absent, lasting, report, same
from .trial import MIB, Trial, expect


def commit(trial: Trial, changes: list[dict[str, str]]) -> None:
    """A repository with a commit for each."""
    stream = ""
    for number, files in enumerate(changes):
        stream += f"commit refs/heads/main\ncommitter Ana <ana@example.org> {1_700_000_000 + number} +0000\n"
        stream += "data 6\nChange\n"
        stream += "".join(f"M 644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items())
    for line, given in ("init -qb main", ""), ("fast-import --quiet", stream), ("reset -q --hard", ""):
        subprocess.run(["git", *line.split()], cwd=trial.project, input=given.encode(), check=True)


def try_bisect_copies(trial: Trial) -> None:
    log = trial.scratch / "seen"
    first = {
        "promises.yaml": PROMISE % "{file: {path: fruit, contains: pears}}",
        "reflexion.toml": f'[bisect]\nsetup = "ls >>{log}"\n',
        "fruit": "pears",
    }
    commit(trial, [first, {"fruit": "plums"}, {"other": "a"}])
    trial.write("small.bin", "a")
    os.truncate(trial.write("large.bin", ""), 513 * MIB)
    trial.audit("--only qa", "1")
    trial.run("bisect it", "01")
    expect(log.read_text(), "small.bin")
    absent(log.read_text(), "large.bin")


def try_drift_search(trial: Trial) -> None:
    documents = {
        "README.md": "# Orchard\n\n## Features\n\n- Exports all figs as CSV\n",
        "promises.yaml": PROMISE % "{file: {path: README.md}}",
    }
    commit(trial, [documents])
    log, path = trial.scratch / "searches", trial.environment["PATH"]
    slow = trial.scratch / "git"
    search = f'echo "$*" >>{log}; [ -n "$SLOW" ] && exec sleep 60'
    real = shutil.which("git")
    slow.write_text(f'#!/bin/sh\ncase "$*" in *"--literal-pathspecs log"*) {search};; esac\nexec {real} "$@"\n')
    slow.chmod(0o755)
    trial.environment |= {"PATH": f"{trial.scratch}{os.pathsep}{path}", "SLOW": "1"}
    with lasting(3, 30):
        trial.audit("--only qa", "03")
    same("searches of the first audit", len(log.read_text().splitlines()), 1)
    del trial.environment["SLOW"]
    trial.audit("--only qa", "03")
    expect(log.read_text(), *documents)


def try_fixed_findings(trial: Trial) -> None:
    def audit(numbers: Container[int]) -> dict[str, str]:
        promises = [{"id": f"p{n}", "says": f"Has {n}", "checks": [{"file": {"path": f"f{n}"}}]} for n in range(2001)]
        trial.write("promises.yaml", {"promises": promises})
        for number in range(2001):
            if number in numbers:
                (trial.project / f"f{number}").unlink(missing_ok=True)
            else:
                trial.write(f"f{number}", "a")
        trial.audit("--only qa --full", "01")
        return {finding["title"]: finding["history"] for finding in report(trial)["findings"]}

    audit([0])
    audit(range(1, 2001))
    audit([])
    back = audit([0, 1])
    same("the oldest and the next", [back[title] for title in sorted(back)], ["new", "back-again"])


def try_advice_commits(trial: Trial) -> None:
    calm = {f"calm{number}.py": "a = 1\n" for number in range(9)}
    old = [{"old.py": f"a = {number}\n" * 500} for number in range(100)]
    new = [{"new.py": f"a = {number}\n" * 500} for number in range(299)]
    commit(trial, [*old, calm, *new])
    trial.audit("--only architect", "03")
    said = json.dumps(report(trial))
    expect(said, "299 of the last 300 commits")
    absent(said, "100 of the last")
