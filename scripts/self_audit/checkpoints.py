"""A short day's work through the installed hooks, so that both checkpoints have a real ledger to judge."""

import json

from .stage import HOSTS, Stage

# Each host's settings, its event before a tool, and its name for the shell.
CALLS = {
    "claude": (".claude/settings.json", "PreToolUse", "Bash"),
    "codex": (".codex/hooks.json", "PreToolUse", "Bash"),
    "gemini": (".gemini/settings.json", "BeforeTool", "run_shell_command"),
    "cursor": (".cursor/hooks.json", "preToolUse", "Shell"),
}
LABELLED_STEPS = "crates/quality/tests/quality/fresh.jsonl"


def call_hook(stage: Stage, host: str, command: str, *, after: bool = False) -> None:
    file, event, tool = CALLS[host]
    entry = json.loads((stage.folder / file).read_text())["hooks"][event][0]
    call = {"tool_name": tool, "tool_input": {"command": command}}
    message = {"hook_event_name": event, "cwd": str(stage.folder), **call}
    if after:
        message |= {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "done"}}
    stage.run("sh", "-c", entry.get("command") or entry["hooks"][0]["command"], given=json.dumps(message))


def run_checkpoints(stage: Stage) -> str:
    """The commands reach the hooks as text, and none is carried out."""
    tokens = [stage.run("reflexion", "token", "add", name, "--role", "operator") for name in ("ana", "ben")]
    for host in HOSTS:
        call_hook(stage, host, "git status")
    call_hook(stage, "claude", "git push --force")
    for ticket in json.loads(stage.run("reflexion", "escalations", "list", "--format", "json")):
        for token in tokens:
            stage.run("reflexion", "escalations", "approve", ticket["id"], given=token)
    call_hook(stage, "claude", "git push --force")
    call_hook(stage, "claude", "git push --force", after=True)
    stage.run("reflexion", "calibrate", LABELLED_STEPS)
    return stage.run("reflexion", "checkpoint")
