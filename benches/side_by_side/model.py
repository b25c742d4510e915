"""The `model` scorer, beside the same model in PyTorch."""

import json
import math
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from gate import DEEDS, sentence
from tree_time import Cost

from . import tools
from .contest import REFLEXION, Bench, Contest, Outcome, timed
from .steps import gate, with_and_without_loading

MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
STEPS, CLAIMS = 32, 4
# Reflexion reads each claim against all of a context up to this long, so the pairs are known.
LONGEST_CONTEXT = 600
# Reflexion rounds its scores.
AGREEMENT = 0.002


@dataclass(frozen=True)
class Case:
    context: str
    claims: list[str]

    def step(self) -> dict[str, str]:
        return {"context": self.context, "output": " ".join(self.claims)}


TRIFLE = Case("The lamp is red.", ["The lamp is bright."])


def make_case(rng: random.Random) -> Case:
    facts = [sentence(rng) for _ in range(rng.randint(CLAIMS, 8))]
    assert len(" ".join(facts)) <= LONGEST_CONTEXT
    # With another verb the model is often unsure, and an unsure reading shows a difference between the sides.
    reworded = (" ".join(rng.choice(DEEDS) if word in DEEDS else word for word in fact.split()) for fact in facts)
    return Case(" ".join(facts), rng.sample(list(reworded), CLAIMS))


def accuracies(bench: Bench, scorer: str, cases: list[Case]) -> tuple[Cost, list[float]]:
    settings = (
        f'[gate]\nscorer = "{scorer}"\n[gate.model]\nname = "{MODEL}"\nnames = false\nthreads = {tools.cores()}\n'
    )
    cost, verdicts = gate(bench, [case.step() for case in cases], settings)
    if other := next((verdict for verdict in verdicts if verdict["scorer"] != scorer), None):
        sys.exit(f"the model did not score: {other.get('notes')}")
    return cost, [verdict["components"]["accuracy"] for verdict in verdicts]


def readings(bench: Bench, cases: list[Case], offline: bool = True) -> tuple[Cost, tuple[list[float], int]]:
    folder = bench.new_folder()
    (folder / "pairs.json").write_text(json.dumps([[case.context, claim] for case in cases for claim in case.claims]))
    command = [str(tools.scientific_python()), str(tools.HERE / "python/entailment.py"), MODEL, str(tools.cores())]
    cost, printed = timed([*command, "pairs.json"], folder, {"HF_HUB_OFFLINE": "1"} if offline else {})
    result = json.loads(printed)
    return cost, (result["entailed"], result["tokens"])


def blended(fast_accuracy: float, entailed: list[float]) -> float:
    """The accuracy that Reflexion would print for these readings, as in crates/model/src/local/blend.rs."""
    weights = json.loads((tools.ROOT / "crates/model/src/local/blend.json").read_text())
    fast, *read = (math.log(p / (1 - p)) for p in (min(max(p, 0.002), 0.998) for p in (fast_accuracy, *entailed)))
    features = [1, fast, sum(read) / len(read), min(read)]
    return 1 / (1 + math.exp(-sum(feature * weight for feature, weight in zip(features, weights, strict=False))))


class Sides:
    def __init__(self, bench: Bench) -> None:
        rng = random.Random(1)
        self.bench, self.cases = bench, [make_case(rng) for _ in range(STEPS)]
        self.scores: list[float] = []

    def reflexion(self) -> Outcome:
        run = partial(accuracies, self.bench, "model")
        # It fetches the model, or brings it into the page cache.
        run([TRIFLE])
        whole, loaded, self.scores = with_and_without_loading(run, self.cases, TRIFLE)
        return Outcome(whole, f"{len(self.scores)} steps of {CLAIMS} claims", summary(self.scores), loaded)

    def pytorch(self) -> Outcome:
        readings(self.bench, [TRIFLE], offline=False)
        whole, loaded, (entailed, tokens) = with_and_without_loading(partial(readings, self.bench), self.cases, TRIFLE)
        _, fast = accuracies(self.bench, "fast", self.cases)
        scores = [blended(score, entailed[CLAIMS * at : CLAIMS * (at + 1)]) for at, score in enumerate(fast)]
        found = summary(scores)
        if self.scores:
            apart = max(abs(ours - theirs) for ours, theirs in zip(self.scores, scores, strict=True))
            if apart > AGREEMENT:
                sys.exit(f"Reflexion's and PyTorch's accuracy of a step are {apart:.4f} apart")
            found += f", each within {apart:.4f} of Reflexion's"
        return Outcome(whole, f"{len(entailed)} pairs, {tokens:,} tokens", found, loaded)


def summary(scores: list[float]) -> str:
    return f"accuracies from {min(scores):.3f} to {max(scores):.3f}"


def contests(bench: Bench) -> Iterator[Contest]:
    sides = Sides(bench)
    yield Contest("`model` scorer", 1, {REFLEXION: sides.reflexion, "PyTorch": sides.pytorch})
