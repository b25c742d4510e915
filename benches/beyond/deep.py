"""`audit --deep`, with a stand-in for the model."""

import json
from typing import Any

from .observing import absent, lasting, report, same, stand_in
from .trial import Trial, expect

NOTHING: dict[str, Any] = {"findings": [], "drafts": [], "advice": []}


def model(trial: Trial, answer: dict[str, Any] | None, settings: str = "") -> list[Any]:
    """The requests that it gets. With no answer it keeps silent."""
    asked = []

    def reply(_: str, body: Any) -> Any:
        asked.append(body)
        choice = {"message": {"role": "assistant", "content": json.dumps(answer)}, "finish_reason": "stop"}
        return answer and {"choices": [choice], "usage": {"prompt_tokens": 5000, "completion_tokens": 1000}}

    trial.write("reflexion.toml", f'[deep]\nurl = "{stand_in(trial, reply)}/v1"\nmodel = "any"\n{settings}\n')
    trial.write("README.md", "# Orchard\n\nA list of fruit.\n")
    return asked


def try_deep_budget(trial: Trial) -> None:
    asked = model(trial, NOTHING, "budget = 30000\nmax_tokens = 1000\njobs = 1")
    trial.audit("--deep --only qa,workflow,install,devops,evidence,orchestration,architect", "03", "The role", "budget")
    same(f"{len(asked)} requests of 6,000 tokens fit", 0 < len(asked) <= 5, True)


def try_deep_shown(trial: Trial) -> None:
    asked = model(trial, NOTHING, "budget = 9000000")
    for number in range(24):
        trial.write(f"docs/{number}.md", f"# Tree {number}\n\nIt is old.\n")
    trial.audit("--deep --only qa", "03", "documents: 5 of 25 not shown")
    trial.write("README.md", "# Orchard\n\n" + "The trees are old.\n\n" * 20_000)
    trial.audit("--deep --only qa", "03", "cut short", "60000 bytes a question")
    longest = max(len(body["messages"][-1]["content"]) for body in asked)
    same(f"a question of {longest} bytes is within the limit", longest <= 60_000, True)


def try_deep_claims(trial: Trial) -> None:
    claims = [{"title": f"Claim {letter}", "severity": "low", "evidence": "I saw it."} for letter in "ABCDEF"]
    model(trial, NOTHING | {"findings": claims})
    trial.write("promises.yaml", {"promises": [{"id": f"p{n}", "says": f"It has {n} pears"} for n in range(45)]})
    trial.audit("--deep --only qa", "03", "drafts for 40 promises, which leaves")
    same("drafts", len(report(trial)["deep"]["drafts"]), 40)
    expect(said := json.dumps(report(trial)), "Claim E")
    absent(said, "Claim F")


def try_deep_time(trial: Trial) -> None:
    model(trial, None, "timeout = 1")
    with lasting(1, 30):
        trial.audit("--deep --only qa", "3", "The role", "1 s")
