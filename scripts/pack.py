"""Writes the files of a release, and prints their paths. `scripts/release` runs it in the repository's root."""

import gzip
import hashlib
import importlib
import io
import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Iterator
from pathlib import Path

from notices import notices

TEXTS = ["LICENSE", "*.md", "docs/**/*", "schemas/*"]
COMPLETIONS = {
    "bash": "reflexion.bash",
    "zsh": "_reflexion",
    "fish": "reflexion.fish",
    "powershell": "_reflexion.ps1",
    "elvish": "reflexion.elv",
}


def contents(binary: Path) -> Iterator[tuple[str, bytes]]:
    yield "reflexion", binary.read_bytes()
    yield "THIRD-PARTY-NOTICES", notices().encode()
    for shell, name in COMPLETIONS.items():
        yield f"completions/{name}", subprocess.check_output([binary, "completions", shell])
    for pattern in TEXTS:
        yield from ((str(path), path.read_bytes()) for path in sorted(Path().glob(pattern)) if path.is_file())


def archive(output: Path, binary: Path, name: str) -> list[Path]:
    """Not made with `tar`, whose flags for leaving out owners and attributes differ from system to system."""
    path, files = output / f"{name}.tar.gz", list(contents(binary))
    date = int(os.environ.get("SOURCE_DATE_EPOCH") or time.time())
    with gzip.GzipFile(path, "wb", compresslevel=6, mtime=date) as packed, tarfile.open(None, "w", packed) as tar:
        for file, content in files:
            entry = tarfile.TarInfo(f"{name}/{file}")
            entry.size, entry.mtime, entry.mode = len(content), date, 0o755 if file == "reflexion" else 0o644
            tar.addfile(entry, io.BytesIO(content))
    return [path]


def python_package(output: Path) -> list[Path]:
    backend = importlib.import_module("flit_core.buildapi")
    os.chdir("sdk/python")
    return [output / build(str(output)) for build in (backend.build_wheel, backend.build_sdist)]


def main(kind: str, folder: str, binary: str = "", name: str = "") -> None:
    output = Path(folder).resolve()
    output.mkdir(parents=True, exist_ok=True)
    for path in archive(output, Path(binary), name) if kind == "archive" else python_package(output):
        Path(f"{path}.sha256").write_text(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n")
        print(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
