"""The licences of the crates in the binary, most of which ask that their text goes along with it."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
INTRODUCTION = """Reflexion is built from these crates, each unchanged. The source of each is published under its
name and version in Rust's package registry (`cargo info NAME@VERSION`).
"""


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked", "--quiet"], encoding="utf-8")


def crates() -> list[dict[str, Any]]:
    tree = cargo("tree", "--edges", "normal", "--prefix", "none")
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", "host-tuple"))["packages"]
    return [it for it in packages if it["source"] and (it["name"], f"v{it['version']}") in used]


def notices() -> str:
    """A line a crate, and then each distinct text once."""
    lines = [INTRODUCTION]
    holders: dict[str, list[str]] = {}
    for crate in crates():
        name = f"{crate['name']} {crate['version']}"
        lines.append(f"{name}: {crate['license']}; {crate['repository'] or 'no repository is named'}")
        for file in sorted(Path(crate["manifest_path"]).parent.iterdir()):
            if file.is_file() and LICENCE_FILE.match(file.name):
                holders.setdefault(file.read_text("utf-8", "replace").strip(), []).append(name)
    lines += [f"\n{'=' * 80}\n{', '.join(names)}\n\n{text}" for text, names in holders.items()]
    return "\n".join(lines) + "\n"
