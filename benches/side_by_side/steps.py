"""Reflexion's side of the rows that go through `reflexion gate`."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from tree_time import Cost

from .contest import Bench, timed

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Verdict = dict[str, Any]


def lines(steps: Sequence[Mapping[str, str]]) -> str:
    return "".join(json.dumps(step) + "\n" for step in steps)


def gate(bench: Bench, steps: Sequence[Mapping[str, str]], settings: str = "") -> tuple[Cost, list[Verdict]]:
    folder = bench.new_folder()
    (folder / "reflexion.toml").write_text(settings)
    (folder / "steps.jsonl").write_text(lines(steps))
    cost, printed = timed([bench.binary, "gate", "steps.jsonl"], folder, exits=(0, 1))
    return cost, [json.loads(line) for line in printed.splitlines()]


def with_and_without_loading(
    run: Callable[[list[Item]], tuple[Cost, Answer]], items: list[Item], trifle: Item
) -> tuple[Cost, Cost, Answer]:
    """Loading is what the same program takes for next to no work, so both sides are measured from outside."""
    loading, _ = run([trifle])
    whole, answer = run(items)
    return whole, whole - loading, answer
