"""What every row is made of: some work, the sides that do it, and what came of it."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tree_time import Cost, measure

REFLEXION = "Reflexion"


@dataclass(frozen=True)
class Outcome:
    cost: Cost
    covered: str
    found: str
    after_loading: Cost | None = None


@dataclass(frozen=True)
class Contest:
    work: str
    target: float
    """How many times as fast as the first peer Reflexion is meant to be."""
    sides: dict[str, Callable[[], Outcome]]
    """Reflexion first, since a peer may be given what it visited."""


@dataclass(frozen=True)
class Bench:
    binary: Path
    scratch: Path

    def new_folder(self) -> Path:
        """No run may profit from the ledger or cache of another."""
        return Path(tempfile.mkdtemp(dir=self.scratch))


def timed(
    command: Sequence[str | Path], folder: Path, variables: Mapping[str, str] | None = None, exits: Sequence[int] = (0,)
) -> tuple[Cost, str]:
    """What the command cost, and what it printed."""
    with tempfile.TemporaryFile() as out:
        cost = measure(command, folder, stdout=out, variables=variables, exits=exits)
        out.seek(0)
        return cost, out.read().decode()


def tally(kinds: Iterable[str]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in sorted(Counter(kinds).items())) or "nothing"
