"""Measures a command with every process that it starts. Linux only.

`time` and `getrusage` leave out a process whose parent did not wait for it, as most of Chromium's are. So the command
runs under this file, which adopts such orphans.
"""

import ctypes
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Cost:
    wall: float
    processor: float
    peak_mb: float
    """Of the largest process, and never less than a bare Python's."""

    def __sub__(self, other: "Cost") -> "Cost":
        return Cost(self.wall - other.wall, self.processor - other.processor, self.peak_mb)


def measure(
    command: Sequence[str | Path],
    folder: Path,
    *,
    stdin: IO[bytes] | int | None = subprocess.DEVNULL,
    stdout: IO[bytes] | int | None = subprocess.DEVNULL,
    variables: Mapping[str, str] | None = None,
    exits: Sequence[int] = (0,),
) -> Cost:
    """Ends the benchmark if the command's exit code is not among `exits`."""
    environment = {name: value for name, value in os.environ.items() if name != "REFLEXION_STORE"}
    with tempfile.NamedTemporaryFile() as result, tempfile.TemporaryFile() as log:
        adopter = [sys.executable, "-I", "-S", __file__, result.name, *command]
        environment.update(variables or {})
        done = subprocess.run(adopter, cwd=folder, env=environment, stdin=stdin, stdout=stdout, stderr=log, check=False)
        figures = result.read()
        if done.returncode not in exits or not figures:
            log.seek(0)
            said = log.read().decode(errors="replace")[-3000:]
            sys.exit(f"{' '.join(map(str, command))[:300]} gave exit {done.returncode}:\n{said}")
        return Cost(*json.loads(figures))


def adopt(result: Path, command: list[str]) -> int:
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        sys.exit("cannot adopt the command's processes")
    started = time.perf_counter()
    own = os.posix_spawnp(command[0], command, os.environ)
    wall, processor, peak_kib, code = 0.0, 0.0, 0, 0
    while True:
        try:
            ended, status, usage = os.wait4(-1, 0)
        except ChildProcessError:
            break
        processor += usage.ru_utime + usage.ru_stime
        peak_kib = max(peak_kib, usage.ru_maxrss)
        if ended == own:
            wall, code = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
    result.write_text(json.dumps([wall, processor, peak_kib * 1024 / 1e6]))
    return code


if __name__ == "__main__":
    sys.exit(adopt(Path(sys.argv[1]), sys.argv[2:]))
