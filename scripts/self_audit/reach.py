"""What each audit must have tested, so that none is clean by testing nothing. Each function yields what is amiss."""

from collections.abc import Iterator
from typing import Any

Report = dict[str, Any]

PAGES = [
    *["/", "/escalations", "/escalations/{id}", "/evidence", "/evidence/{id}"],
    *["/calibration", "/audits", "/audits/{id}", "/drift"],
]
HOSTS = ["Claude Code", "Codex", "Gemini CLI", "Cursor"]
# The tools that read, and so may answer an audit, less those that need the id of a finding or an escalation.
TOOLS = ["advice", "drift", "findings", "gaps", "pages", "promises", "recall", "references"]


def whole(report: Report, streams: list[str], rules: list[str], **least: int) -> Iterator[str]:
    if report["run"]["partial"]:
        yield f"it ended early: {report['run']['partial']}"
    for stream in report["streams"]:
        if stream["name"] in streams and stream["status"] != "ran":
            yield f"the stream {stream['name']} was skipped: {stream['reason']}"
    yield from (f"the rule {rule} was not tried" for rule in rules if rule not in report["probed"])
    for kind, wanted in least.items():
        if (tested := report["coverage"][kind]["tested"]) < wanted:
            yield f"it tested {tested} {kind}, and should test {wanted} or more"
    yield from (f"a baseline hides: {it['title']}" for it in report["findings"] if it.get("accepted"))


def of_server(report: Report, streams: list[str]) -> Iterator[str]:
    rules = ["broken-doc-link", "missing-flag", "unsaid-promise", "csrf", "missing-auth", "reflected-xss"]
    yield from whole(report, streams, rules, pages=len(PAGES), controls=20, forms=4, endpoints=10, promises=10)
    timed = {timing["what"] for timing in report["timings"] if timing["kind"] == "page"}
    yield from (f"the page {page} was not reached" for page in PAGES if f"GET {page}" not in timed)
    for promise in report["promises"]:
        if promise.get("written") and (promise["status"] != "kept" or promise["warnings"]):
            said = [promise["status"], promise.get("reason"), *promise["warnings"]]
            yield f"the promise {promise['id']} is {'; '.join(filter(None, said))}"


def of_agent_layer(report: Report, streams: list[str]) -> Iterator[str]:
    rules = ["mcp-call-fails", "mcp-hidden-instructions", "hook-unexpected-decision", "definition-missing-file"]
    yield from whole(report, streams, [*rules, "restart-fails"])
    facts = {fact["what"]: fact["value"] for fact in report["facts"]}
    yield from (f"no hook of {host} was found" for host in HOSTS if f"Hooks of {host}" not in facts)
    if not facts.get("Definitions", "").startswith("3 skills"):
        yield f"it should read the skill and its two installed copies, and read {facts.get('Definitions')}"
    listed = next((value for what, value in facts.items() if what.startswith("Tool fingerprints")), "")
    left_out = " ".join(gap["what"] for gap in report["gaps"])
    yield from (f"the tool {it} gave no result" for it in TOOLS if f"{it} (" not in listed or f"`{it}`" in left_out)
    if "decides on" in left_out or "expected decision" in left_out:
        yield "what a host decides on a call of [[hooks.expect]] could not be told"


def of_html_reports(report: Report, streams: list[str]) -> Iterator[str]:
    yield from whole(report, streams, [], pages=2, controls=10)
