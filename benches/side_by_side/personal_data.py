"""Personal data, beside Presidio. The texts are made here, so what is in them is known."""

import json
import random
from collections.abc import Callable, Iterator
from functools import partial

from gate import sentence
from tree_time import Cost

from . import tools
from .contest import REFLEXION, Bench, Contest, Outcome, timed
from .steps import gate, lines, with_and_without_loading

Span = tuple[str, int, int]
Finder = Callable[[list[str]], tuple[Cost, list[set[Span]]]]


def digits(rng: random.Random, count: int) -> str:
    return "".join(rng.choices("0123456789", k=count))


def card(rng: random.Random) -> str:
    number = "4" + digits(rng, 14)
    total = sum(sum(divmod(int(digit) * (2 - place % 2), 10)) for place, digit in enumerate(number))
    number += str(-total % 10)
    return " ".join(number[at : at + 4] for at in range(0, 16, 4))


def iban(rng: random.Random) -> str:
    account = digits(rng, 18)
    return f"DE{98 - int(account + '131400') % 97:02}{account}"


PLANTS: dict[str, tuple[str, Callable[[random.Random], str]]] = {
    "email": ("Questions go to {} as before.", lambda rng: f"desk{digits(rng, 3)}@example.org"),
    "phone": ("The phone there is {} on weekdays.", lambda rng: f"+1 212-555-01{digits(rng, 2)}"),
    "card": ("It was paid with the card {} in March.", card),
    "iban": ("The refund goes to {} next week.", iban),
    "ssn": ("The form gives the SSN {} twice.", lambda rng: f"5{digits(rng, 2)}-4{digits(rng, 1)}-7{digits(rng, 3)}"),
    "ip": ("The request came from {} at noon.", lambda rng: f"81.{rng.randrange(256)}.7.{rng.randrange(1, 255)}"),
}


def make_text(rng: random.Random, sentences: int) -> tuple[str, set[Span]]:
    """One sentence in five has a piece of personal data."""
    text, planted = "", set()
    for _ in range(sentences):
        if rng.random() < 0.2:
            kind, (frame, make) = rng.choice(list(PLANTS.items()))
            value, start = make(rng), len(text) + frame.index("{}")
            planted.add((kind, start, start + len(value)))
            text += frame.format(value) + " "
        else:
            text += sentence(rng) + " "
    return text.rstrip(), planted


def reflexion(bench: Bench, texts: list[str]) -> tuple[Cost, list[set[Span]]]:
    cost, verdicts = gate(bench, [{"output": text} for text in texts])
    found = [[(it["kind"].removeprefix("pii."), it["start"], it["end"]) for it in one["signals"]] for one in verdicts]
    return cost, [{span for span in spans if span[0] in PLANTS} for spans in found]


def detectors(bench: Bench, texts: list[str]) -> tuple[Cost, list[set[Span]]]:
    folder = bench.new_folder()
    (folder / "steps.jsonl").write_text(lines([{"output": text} for text in texts]))
    cost, printed = timed([tools.example("reflexion-detect", "spans"), "steps.jsonl"], folder)
    found = [json.loads(line) for line in printed.splitlines()]
    return cost, [{(kind.removeprefix("pii."), start, end) for kind, start, end in spans} for spans in found]


def presidio(bench: Bench, model: str, texts: list[str]) -> tuple[Cost, list[set[Span]]]:
    folder = bench.new_folder()
    (folder / "steps.jsonl").write_text(lines([{"output": text} for text in texts]))
    command = [str(tools.scientific_python()), str(tools.HERE / "python/analyse.py"), model, str(tools.cores())]
    # Each process has one core.
    cost, printed = timed([*command, "steps.jsonl"], folder, {"OMP_NUM_THREADS": "1"})
    return cost, [{(kind, start, end) for kind, start, end in spans} for spans in json.loads(printed)]


def side(find: Finder, cases: list[tuple[str, set[Span]]]) -> Outcome:
    texts = [text for text, _ in cases]
    # It brings the side's files into the page cache.
    find(["Hello."])
    whole, loaded, found = with_and_without_loading(find, texts, "Write to desk@example.org or call +1 212-555-0100.")
    right = sum(len(spans & planted) for spans, (_, planted) in zip(found, cases, strict=True))
    said = f"{right:,} of {sum(len(planted) for _, planted in cases):,} spans, {sum(map(len, found)) - right} others"
    return Outcome(whole, f"{len(found):,} texts, {sum(map(len, texts)) // 1000} KB", said, loaded)


def contests(bench: Bench) -> Iterator[Contest]:
    peers: dict[str, Finder] = {
        "Presidio": partial(presidio, bench, "en_core_web_lg"),
        "Presidio, no language model": partial(presidio, bench, "blank"),
    }
    for work, count, sentences in (("personal data in sentences", 5000, 1), ("personal data in 2 KB texts", 250, 30)):
        rng = random.Random(1)
        cases = [make_text(rng, sentences) for _ in range(count)]
        for part, own in (("", detectors), (", with the whole gate", reflexion)):
            finders: dict[str, Finder] = {REFLEXION: partial(own, bench), **peers}
            yield Contest(work + part, 100, {name: partial(side, find, cases) for name, find in finders.items()})
