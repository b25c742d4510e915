"""MCP servers, hooks, skills and labelled requests."""

import sys
from pathlib import Path

from .files import alias_bomb
from .trial import MIB, Trial

SERVER = Path(__file__).with_name("unruly_server.py")


def server(trial: Trial, manner: str, *words: str) -> None:
    trial.write(".mcp.json", {"mcpServers": {"unruly": {"command": sys.executable, "args": [str(SERVER), manner]}}})
    trial.audit("--only orchestration", "01", *words)


def try_mcp_line(trial: Trial) -> None:
    server(trial, "line", "mcp-server-floods")


def try_mcp_chatter(trial: Trial) -> None:
    server(trial, "chatter", "mcp-server-floods")


def try_mcp_log(trial: Trial) -> None:
    server(trial, "log", "mcp-server-floods")


def try_mcp_pages(trial: Trial) -> None:
    server(trial, "pages", "without end")


def try_mcp_crashes(trial: Trial) -> None:
    server(trial, "crashes", "too many calls before hung or crashed")


def try_mcp_schema(trial: Trial) -> None:
    server(trial, "schema", "unruly")


def try_host_settings(trial: Trial) -> None:
    trial.write(".claude/settings.json", " " * 17 * MIB)
    trial.write(".cursor/hooks.json", "[" * 100_000)
    trial.write(".gemini/settings.json", '{"a":' * 100_000)
    trial.write(".mcp.json", "[" * 100_000)
    trial.endless(".geminiignore")
    trial.audit("--only orchestration", "1", "over 16 MB", ".cursor/hooks.json", "mcp-config-invalid")


def try_hook_output(trial: Trial) -> None:
    hooks = [{"matcher": "Bash", "hooks": [{"type": "command", "command": "yes"}]}]
    trial.write(".claude/settings.json", {"hooks": {"PreToolUse": hooks}})
    trial.audit("--only orchestration", "1", "hook-runaway")


def try_skill_size(trial: Trial) -> None:
    trial.write(".claude/skills/large/SKILL.md", "A line.\n" * 300_000)
    trial.audit("--only evidence", "03", "at most 2 MiB")


def try_skill_yaml(trial: Trial) -> None:
    for name, more in ("bomb", alias_bomb()), ("deep", "a: " + "[" * 5000 + "]" * 5000 + "\n"):
        trial.write(f".claude/skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: Use it.\n{more}---\nRead.\n")
    trial.audit("--only evidence", "01", "2 skills")


def try_routing_requests(trial: Trial) -> None:
    trial.write("reflexion.toml", '[routing]\ncommand = "echo scout"\nrequests = "requests.csv"\n')
    trial.write("requests.csv", "request,agent\n" + "Find it,scout\n" * 5001)
    trial.audit("--only orchestration", "03", "over 5000 requests")
