"""Steps, tool calls, hook messages and the ledger."""

import json
import os
from pathlib import Path
from typing import Any

from .trial import MIB, Trial

NEXT = '\n{"id": "next", "output": "Done."}\n'


def judge(trial: Trial, arguments: Any, *words: str, tool: str = "Bash") -> None:
    trial.write("step", {"action": {"tool": tool, "arguments": arguments}})
    trial.run("gate step", "01", *words)


def hook(trial: Trial, fields: dict[str, Any], codes: str, *words: str) -> None:
    message = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}} | fields
    trial.write("reflexion.toml", "[gate]\nhook_deadline = 300\n")
    trial.run("hook", codes, *words, stdin=trial.write("message", message))


def try_step_size(trial: Trial) -> None:
    trial.write("steps", json.dumps({"output": "a" * 20 * MIB}) + NEXT)
    trial.run("gate steps", "2", "larger than 1 MB", '"next"')
    trial.write("steps", "id,output\n1," + "a" * 20 * MIB + "\nnext,Done.\n")
    trial.run("gate steps", "2", "larger than 1 MB", '"next"')


def try_step_nesting(trial: Trial) -> None:
    trial.write("steps", '{"output": ' + "[" * 100_000 + "]" * 100_000 + "}" + NEXT)
    trial.run("gate steps", "2", "nested more than 64", '"next"')


def try_step_preamble(trial: Trial) -> None:
    trial.write("steps", "A title\n" * 51 + NEXT)
    trial.run("gate steps", "2", "neither JSON nor CSV")


def try_step_endless(trial: Trial) -> None:
    trial.run("gate", "2", "not text", stdin=Path("/dev/zero"))


def try_shell_nesting(trial: Trial) -> None:
    for command in "$(" * 20_000 + ")" * 20_000, "{ " * 20_000 + "ls" + "; }" * 20_000, "ls" + " | cat" * 5000:
        judge(trial, {"command": command}, "action.unreadable")


def try_shell_expansion(trial: Trial) -> None:
    judge(trial, {"command": "a=xxxxxxxx; " + "a=$a$a; " * 60 + "rm -r $a"}, "action.unreadable")


def try_argument_nesting(trial: Trial) -> None:
    judge(trial, json.loads('{"a":' * 50 + '"x"' + "}" * 50), "action.unreadable", tool="mcp__notes__save")


def try_sql_nesting(trial: Trial) -> None:
    judge(trial, {"sql": "DROP TABLE users; SELECT " + "(" * 50_000 + "1" + ")" * 50_000}, "escalate", tool="query")


def try_hook_call(trial: Trial) -> None:
    hook(trial, {"tool_input": {"command": "a" * 2 * MIB}}, "2", "1 MB")


def try_hook_message(trial: Trial) -> None:
    trial.run("hook", "2", "larger than 64 MB", stdin=Path("/dev/zero"))


def try_hook_result(trial: Trial) -> None:
    hook(trial, {"hook_event_name": "PostToolUse", "tool_response": "A plain line.\n" * 700_000}, "0", "scanned")


def try_hook_deadline(trial: Trial) -> None:
    os.mkfifo(pipe := trial.scratch / "pipe")
    trial.cleanup.callback(os.close, os.open(pipe, os.O_RDWR))
    trial.run("hook", "2", "deadline of 10 s", stdin=pipe)


def try_token_name(trial: Trial) -> None:
    trial.run(f"token add {'a' * 65} --role agent", "2", "1 to 64")


def try_import_line(trial: Trial) -> None:
    trial.run("ledger import", "2", "longer than 256 MiB", stdin=Path("/dev/zero"))
