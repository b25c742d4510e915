"""A scratch project, and the binary run in it under caps."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

MIB = 1 << 20
DEADLINE = 600
# The caps are set by a program of their own, since `preexec_fn` is not safe beside threads.
CAPPED = """import os, resource, sys
for cap, value in (resource.RLIMIT_DATA, sys.argv[1]), (resource.RLIMIT_CPU, sys.argv[2]):
    resource.setrlimit(cap, (int(value), int(value)))
os.execv(sys.argv[3], sys.argv[3:])"""


class Mismatch(Exception):
    pass


def expect(said: str, *words: str) -> None:
    for word in words:
        if word not in said:
            raise Mismatch(f"no {word!r} in: {said[:1500]}")


class Trial:
    def __init__(self, binary: Path, folder: Path, memory_mib: int, seconds: int) -> None:
        self.command = [sys.executable, "-c", CAPPED, str(memory_mib * MIB), str(seconds), str(binary)]
        self.scratch, self.project = folder, folder / "project"
        self.project.mkdir()
        self.environment = {name: value for name, value in os.environ.items() if name != "REFLEXION_STORE"}
        self.cleanup = contextlib.ExitStack()
        self.peak_mib, self.used_seconds = 0, 0.0

    def write(self, name: str, content: Any) -> Path:
        """What is not text is written as JSON."""
        file = self.project / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))
        return file

    def endless(self, name: str) -> None:
        file = self.write(name, "")
        file.unlink()
        file.symlink_to("/dev/zero")

    def start(self, *arguments: str, stdin: Path = Path(os.devnull)) -> tuple["subprocess.Popen[bytes]", Path]:
        """The process, and the file with all that it says."""
        said = self.scratch / f"said-{arguments[0]}"
        with stdin.open("rb") as source, said.open("wb") as sink:
            command = [*self.command, *arguments]
            process = subprocess.Popen(
                command, cwd=self.project, env=self.environment, stdin=source, stdout=sink, stderr=sink
            )
        return process, said

    def finish(self, process: "subprocess.Popen[bytes]") -> int:
        watchdog = threading.Timer(DEADLINE, os.kill, (process.pid, signal.SIGKILL))
        watchdog.start()
        _, status, usage = os.wait4(process.pid, 0)
        watchdog.cancel()
        self.peak_mib = max(self.peak_mib, usage.ru_maxrss // (MIB if sys.platform == "darwin" else 1024))
        self.used_seconds += usage.ru_utime + usage.ru_stime
        process.returncode = os.waitstatus_to_exitcode(status)
        return process.returncode

    def run(self, line: str, codes: str, *words: str, stdin: Path = Path(os.devnull)) -> str:
        """Checks that the command ends with one of the digits in `codes`, and says all of `words`."""
        process, file = self.start(*line.split(), stdin=stdin)
        code, said = self.finish(process), file.read_text(errors="replace")
        if str(code) not in list(codes) or "panicked at" in said:
            raise Mismatch(f"`{line}` exited {code}: {said[-700:]}")
        expect(said, *words)
        return said

    def audit(self, flags: str, codes: str, *words: str) -> str:
        """As `run`, on the findings, gaps, facts and promises of the report."""
        file = self.scratch / "report.json"
        self.run(f"audit --offline --format json --output {file} {flags}", codes)
        report = json.loads(file.read_text())
        parts = [report.get(part) for part in ("gaps", "promises", "workflows", "findings", "facts")]
        said = json.dumps(parts, ensure_ascii=False)
        expect(said, *words)
        return said
