"""How much of a project's source and prose is read."""

import json
import os

from .files import PROMISE
from .observing import absent, page, report, same
from .trial import MIB, Trial, expect

SKILL = "---\nname: sort\ndescription: Use it to sort pears.\n---\n"


def fill(trial: Trial, name: str, count: int, text: str) -> None:
    """Hard links, which take no room. A file system allows only so many to one file."""
    for number in range(count):
        if number % 10_000 == 0:
            first = trial.write(name % number, text)
        else:
            os.link(first, trial.project / (name % number))


def try_promise_id(trial: Trial) -> None:
    for length, code in (200, "0"), (201, "2"):
        promise = {"id": "a" * length, "says": "It works", "checks": [{"file": {"path": "promises.yaml"}}]}
        trial.write("promises.yaml", {"promises": [promise]})
        trial.run("audit --offline --only qa", code)


def try_paragraph_size(trial: Trial) -> None:
    trial.write("README.md", "# Orchard\n\n" + "pears and plums " * 20_000 + "see [the guide](docs/gone.md).\n")
    trial.audit("--only qa", "01", "docs/gone.md")
    trial.write(".claude/skills/sort/SKILL.md", SKILL + "Sort " + "pears and " * 20_000 + "run `scripts/gone.py`.\n")
    trial.audit("--only evidence,orchestration", "01", "scripts/gone.py")


def try_file_count(trial: Trial) -> None:
    trial.write("docs/guide.md", "# Guide\n\nSee [the rest](gone.md).\n")
    trial.audit("--only qa", "01", "gone.md")
    fill(trial, "a/%d.x", 500_001, "")
    trial.audit("--only devops", "03", "only the first 500000 files")
    absent(trial.audit("--only qa", "03"), "gone.md")


def try_placed_source(trial: Trial) -> None:
    trial.environment["REFLEXION_BROWSER"] = "/nonexistent"

    def is_placed() -> bool:
        trial.audit("--links-only", "1", "Handbook")
        return '"file": "site/index.html"' in json.dumps(report(trial)["findings"])

    text = page('<a href="/gone">Handbook</a>')
    trial.write("reflexion.toml", '[app]\nstart = "reflexion serve-static site --port {port}"\n')
    trial.write("site/index.html", text)
    same("a small file is named", is_placed(), True)
    trial.write("site/index.html", text + "\n" * MIB)
    same("a file of over 1 MiB is named", is_placed(), False)
    trial.write("site/index.html", text + "\n" * 1000)
    fill(trial, "%d.html", 24, (" " * 63 + "\n") * (MIB // 64))
    same("a file after 24 MiB is named", is_placed(), False)


def try_flag_source(trial: Trial) -> None:
    trial.write("README.md", "# Orchard\n\n## Usage\n\n```sh\npython3 tool.py --ripen\n```\n")
    trial.write("tool.py", 'import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument("--sort")\n')
    trial.audit("--only qa", "01", "missing-flag")
    fill(trial, "a/%d.go", 50, " " * MIB)
    absent(trial.audit("--only qa", "03", "too much source to search"), "missing-flag")


def try_detected_files(trial: Trial) -> None:
    app = "from flask import Flask\napp = Flask(__name__)\n"
    trial.write("requirements.txt", "")

    def detected() -> str:
        for name in "reflexion.toml", "promises.yaml":
            (trial.project / name).unlink(missing_ok=True)
        return trial.run("init", "0")

    trial.write("zoo.py", app)
    expect(detected(), "Flask")
    trial.write("zoo.py", app + "\n" * MIB)
    absent(detected(), "Flask")
    trial.write("zoo.py", app)
    fill(trial, "a%d.py", 400, "")
    absent(detected(), "Flask")


def try_delta_hashes(trial: Trial) -> None:
    trial.write("promises.yaml", PROMISE % "{file: {path: promises.yaml}}")
    fill(trial, "full%02d.bin", 15, " " * 8 * MIB)
    sizes = {"a.bin": 8 * MIB, "large.bin": 8 * MIB + 1, "past-the-total.bin": 8 * MIB}
    files = {name: trial.write(name, " " * size) for name, size in sizes.items()}
    trial.audit("--only qa --full", "0")
    for name, file in files.items():
        os.utime(file, (1e9, 1e9))
        trial.audit("--only qa --delta", "0")
        same(f"carried once {name} is touched", bool(report(trial)["promises"][0]["carried_from"]), name == "a.bin")
