"""What an audited MCP server offers, and how long it takes."""

import sys
from pathlib import Path

from .observing import absent, same
from .trial import MIB, Trial

SERVER = Path(__file__).with_name("ample_server.py")


def audit(trial: Trial, manner: str, *words: str) -> str:
    trial.write(".mcp.json", {"mcpServers": {"ample": {"command": sys.executable, "args": [str(SERVER), manner]}}})
    return trial.audit("--only orchestration,security", "013", *words)


def try_mcp_time(trial: Trial) -> None:
    trial.write("reflexion.toml", "[mcp]\nstart_timeout = 2\ntimeout = 1\n")
    for method, rule in ("initialize", "mcp-server-fails"), ("tools/call", "mcp-call-fails"):
        audit(trial, method, rule, "did not answer")


def try_mcp_offers(trial: Trial) -> None:
    audit(trial, "many", "220 of the prompts and resources")
    # A second visit confirms what the first found, and asks for the same.
    asked = " ".join(set((trial.project / "asked").read_text().splitlines()))
    same("requests", [asked.count(word) for word in ("prompts/get", "note:plain", "note:filled")], [100, 20, 20])


def try_mcp_text(trial: Trial) -> None:
    audit(trial, str(MIB - 100), "mcp-hidden-instructions")
    absent(audit(trial, str(MIB)), "mcp-hidden-instructions")
