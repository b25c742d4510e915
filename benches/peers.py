"""Runs Reflexion and its peers in turn on the same work, and prints a Markdown table.

The peers are installed into .tools/peers on first use. That needs npm, and micromamba for `model` and `personal-data`.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from binary import add_binary_option
from side_by_side import accessibility, audit, links, model, personal_data
from side_by_side.contest import Bench, Contest, Outcome
from side_by_side.table import HEAD, rows

ROWS: dict[str, Callable[[Bench], Iterator[Contest]]] = {
    "audit": audit.contests,
    "accessibility": accessibility.contests,
    "links": links.contests,
    "model": model.contests,
    "personal-data": personal_data.contests,
}


def hold(contest: Contest, runs: int, wanted: str) -> list[str]:
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    for _ in range(runs):
        for name, run in contest.sides.items():
            if wanted.lower() in name.lower():
                outcomes[name].append(outcome := run())
                times = f"{outcome.cost.wall:.2f} s, {outcome.cost.processor:.2f} s of processor time"
                print(f"{contest.work}: {name}: {times}; {outcome.covered}; {outcome.found}", file=sys.stderr)
    return rows(contest, outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}; default: all")
    parser.add_argument("--runs", type=int, default=1, metavar="N", help="the table has their median; default: 1")
    parser.add_argument("--side", default="", metavar="TEXT", help="run only the sides with this in their name")
    parser.add_argument("--work", default="", metavar="TEXT", help="run only the work with this in its name")
    options = parser.parse_args()
    if unknown := [row for row in options.rows if row not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; choose from {', '.join(ROWS)}")
    if options.runs < 1:
        parser.error("--runs must be 1 or more")
    if sys.platform != "linux":
        parser.error("measuring a whole tree of processes needs Linux")

    table: list[str] = []
    try:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(options.binary, Path(folder))
            for row in options.rows or ROWS:
                for contest in ROWS[row](bench):
                    if options.work.lower() in contest.work.lower():
                        table += hold(contest, options.runs, options.side)
    finally:
        # What was measured before a failure took minutes too.
        if table:
            print(HEAD, *table, sep="\n")
    if not table:
        parser.error("--side and --work leave nothing to run")


if __name__ == "__main__":
    main()
