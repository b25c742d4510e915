"""What `scripts/release` makes, used as its users would."""

import functools
import hashlib
import importlib.metadata
import re
import subprocess
import sys
import tarfile
import threading
import tomllib
import venv
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import BINARY, ROOT
from packaging.requirements import Requirement
from runner import run_action

VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
USE_THE_GATE = """
import importlib.metadata, importlib.resources, sys
import reflexion_client as rc

assert rc.__file__.startswith(sys.prefix)
assert importlib.resources.files(rc).joinpath("py.typed").is_file()
package = importlib.metadata.distribution("reflexion-client")
assert package.metadata["License-Expression"] == "MIT" and "MIT License" in package.read_text("licenses/LICENSE")
verdict = rc.Client(*sys.argv[1:]).gate(rc.Step(action=rc.Action("Bash", {"command": "git push --force"})))
print(package.version, verdict.decision)
"""


def release(output, *arguments):
    made = subprocess.check_output([ROOT / "scripts/release", *arguments, "--output", output], text=True)
    files = [Path(line) for line in made.splitlines()]
    for file in files:
        assert Path(f"{file}.sha256").read_text() == f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
    return files


def lend(requirements, site):
    """Links these packages and theirs into `site`, so that pip needs no registry and nothing else can be imported."""
    for requirement in map(Requirement, requirements or []):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            package = importlib.metadata.distribution(requirement.name)
            for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
                if not (site / top).exists():
                    (site / top).symlink_to(package.locate_file(top))
            lend(package.requires, site)


def test_the_wheel_installs_in_a_fresh_venv_and_asks_a_real_gate(lite, tmp_path):
    wheel, sdist = release(tmp_path / "dist", "python")
    with tarfile.open(sdist) as sources:
        assert {f"reflexion_client-{VERSION}/{name}" for name in ("LICENSE", "pyproject.toml", "reflexion_client/py.typed")} <= set(sources.getnames())
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv/bin/python"
    (site,) = tmp_path.glob("venv/lib/python*/site-packages")
    lend(importlib.metadata.PathDistribution(zipfile.Path(wheel, f"reflexion_client-{VERSION}.dist-info/")).requires, site)
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "--no-index", wheel], check=True)
    server = lite.serve()
    told = subprocess.check_output([python, "-I", "-c", USE_THE_GATE, server.url, server.token("writer")], cwd=tmp_path, env=lite.env, text=True)
    assert told.split() == [VERSION, "escalate"]


def test_the_action_installs_the_archive_unless_it_is_damaged_or_missing(new_project, tmp_path):
    (archive,) = release(tmp_path / f"github/makers/reflexion/releases/download/v{VERSION}", "archive", "--binary", BINARY)
    project = new_project(None)
    (project.folder / "README.md").write_text("# Notes\n\nSee [the guide](guide.md).\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "github")) as github:
        threading.Thread(target=github.serve_forever, args=(0.01,), daemon=True).start()
        install = functools.partial(run_action, project, {"install": "release", "fail-on": "info", "arguments": "--only qa --offline"}, {"GITHUB_SERVER_URL": f"http://127.0.0.1:{github.server_port}"})
        try:
            job = install()
            assert job.code == 1 and f"reflexion {VERSION}" in job.log and "guide.md" in job.summary
            archive.write_bytes(b"cut short")
            job = install()
            assert job.code == 3 and "does not match its checksum" in job.log
            archive.unlink()
            job = install()
            assert job.code == 3 and f"cannot fetch {archive.name}" in job.log
        finally:
            github.shutdown()

    (unpacked,) = tmp_path.glob(f"runner*/*/{archive.name.removesuffix('.tar.gz')}")
    assert all((unpacked / name).stat().st_size for name in ("LICENSE", "README.md", "docs/setup.md", "completions/_reflexion"))
    notices = (unpacked / "THIRD-PARTY-NOTICES").read_text()
    assert re.search(r"^selectors \S+ MPL-2.0", notices, re.MULTILINE) and "Tokio Contributors" in notices


def test_a_tag_of_another_version_makes_no_release(lite, tmp_path):
    done = subprocess.run([ROOT / "scripts/release", "--binary", BINARY, "--output", tmp_path / "dist"], env=lite.env | {"RELEASE_TAG": "v0.0.1"}, capture_output=True, text=True)
    assert done.returncode == 3 and "the tag is v0.0.1" in done.stderr and not (tmp_path / "dist").exists()
