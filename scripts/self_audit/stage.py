"""A copy of the checkout with Reflexion's hook, skill and MCP server installed, as a user's project has them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

HOSTS = ["claude", "codex", "gemini", "cursor"]


class Failure(Exception):
    pass


class Stage:
    def __init__(self, checkout: Path, binary: Path, scratch: Path) -> None:
        self.scratch, self.folder = scratch, scratch / "reflexion"
        tools = scratch / "bin"
        tools.mkdir()
        (tools / "reflexion").symlink_to(binary)
        # Of the caller's settings, only those that find the browser and axe-core may count.
        kept = {"REFLEXION_BROWSER", "REFLEXION_AXE"}
        foreign = {name for name in os.environ if name.startswith(("REFLEXION_", "GIT_")) or "_PROJECT_DIR" in name}
        self.variables = {name: value for name, value in os.environ.items() if name not in foreign - kept}
        self.variables |= {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", "REFLEXION_USER_FOLDER": "off"}
        self._copy(checkout)
        self._install()

    def run(self, *command: str | Path, given: str = "", exits: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run(command, cwd=self.folder, env=self.variables, input=given, capture_output=True, text=True)
        if done.returncode not in exits:
            said = (done.stdout + done.stderr)[-4000:]
            raise Failure(f"`{' '.join(map(str, command))}` gave exit {done.returncode}:\n{said}")
        return done.stdout

    def _copy(self, checkout: Path) -> None:
        """With the history, which the docs' checks and the advice read, and with what is not committed yet."""
        self.folder.mkdir()
        self.run("git", "clone", "--quiet", "--shared", "--no-checkout", checkout, ".")
        self.run("git", "reset", "--quiet")
        listed = self.run("git", "-C", checkout, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        for name in listed.split("\0"):
            if (checkout / name).is_file():
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(checkout / name, self.folder / name, follow_symlinks=False)

    def _install(self) -> None:
        for host in HOSTS:
            self.run("reflexion", "hook", "install", "--host", host)
        self.run("reflexion", "skill", "install")
        servers = {"mcpServers": {"reflexion": {"command": "reflexion", "args": ["mcp"]}}}
        (self.folder / ".mcp.json").write_text(json.dumps(servers))
