"""The results as rows of a Markdown table."""

from statistics import median

from tree_time import Cost

from .contest import REFLEXION, Contest, Outcome

HEAD = (
    "| work | side | wall s | processor s | ratio, wall | ratio, processor | target | covered | found |\n"
    "|---|---|---|---|---|---|---|---|---|"
)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def spread(values: list[float]) -> str:
    return figure(median(values)) + (f" ({figure(min(values))} to {figure(max(values))})" if len(values) > 1 else "")


def ratios(peer: list[Cost], own: list[Cost], target: float | None) -> list[str]:
    """The peer's median over Reflexion's, by wall and by processor time, and whether both reach the target."""
    pairs = [
        (median(getattr(cost, clock) for cost in peer), median(getattr(cost, clock) for cost in own))
        for clock in ("wall", "processor")
    ]
    if min(min(pair) for pair in pairs) <= 0:
        return ["lost in noise", "", ""]
    wall, processor = (theirs / ours for theirs, ours in pairs)
    verdict = "" if target is None else f"{target:g}: {'met' if min(wall, processor) >= target else 'not met'}"
    return [figure(wall), figure(processor), verdict]


def block(work: str, contest: Contest, costs: dict[str, list[Cost]], details: dict[str, list[str]]) -> list[str]:
    lines = []
    first_peer = list(contest.sides)[1]
    for name, runs in costs.items():
        compared = ["", "", ""]
        if name != REFLEXION and REFLEXION in costs:
            compared = ratios(runs, costs[REFLEXION], contest.target if name == first_peer else None)
        times = [spread([cost.wall for cost in runs]), spread([cost.processor for cost in runs])]
        lines.append("| " + " | ".join([work, name, *times, *compared, *details.get(name, ["", ""])]) + " |")
        work = ""
    return lines


def rows(contest: Contest, outcomes: dict[str, list[Outcome]]) -> list[str]:
    # Where runs differ in what they covered or found, each version is shown.
    details = {
        name: [" or ".join(dict.fromkeys(getattr(run, part) for run in runs)) for part in ("covered", "found")]
        for name, runs in outcomes.items()
    }
    whole = {name: [run.cost for run in runs] for name, runs in outcomes.items()}
    loaded = {name: [run.after_loading for run in runs if run.after_loading] for name, runs in outcomes.items()}
    loaded = {name: costs for name, costs in loaded.items() if costs}
    return block(contest.work, contest, whole, details) + block("the same, less loading", contest, loaded, {})
