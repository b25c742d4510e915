"""Goes beyond the limits of docs/limits.md, each under a cap on memory and processor time, and checks what follows."""

import argparse
import re
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from beyond.trial import Mismatch, Trial
from binary import add_binary_option

PAGE = Path(__file__).resolve().parent.parent / "docs/limits.md"
# Some of the files are programs that a trial starts, and they run when they are imported.
FILES = [file for file in sorted(Path(__file__).with_name("beyond").glob("*.py")) if "\ndef try_" in file.read_text()]
MODULES = [import_module(f"beyond.{file.stem}") for file in FILES]
TRIALS = {
    name.removeprefix("try_"): function
    for module in MODULES
    for name, function in vars(module).items()
    if name.startswith("try_")
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument("names", nargs="*", help="the trials to run; default: all")
    parser.add_argument("--memory", type=int, default=1024, help="MiB of data for each process; default: 1024")
    parser.add_argument("--seconds", type=int, default=60, help="of processor time for each process; default: 60")
    options = parser.parse_args()
    if unknown := set(options.names) - TRIALS.keys():
        parser.error(f"no such trial: {', '.join(sorted(unknown))}")
    cited = set(re.findall(r"\| `(\w+)` \|$", PAGE.read_text(), re.MULTILINE))
    faults = sorted(cited ^ TRIALS.keys())
    if faults:
        print(f"either in {PAGE.name} or a trial, but not both: {', '.join(faults)}")
    for name in options.names or TRIALS:
        with tempfile.TemporaryDirectory() as folder:
            trial, result = Trial(options.binary, Path(folder), options.memory, options.seconds), "ok"
            try:
                with trial.cleanup:
                    TRIALS[name](trial)
            except (Mismatch, OSError) as error:
                result = f"FAILED: {error}"
                faults.append(name)
        # The peak is an upper bound: a process inherits that of this script.
        print(f"{name:22} {trial.peak_mib:5} MiB {trial.used_seconds:6.1f} s  {result}", flush=True)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
