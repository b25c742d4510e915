"""Schemathesis makes requests from /openapi.json, and holds the answers to it. FUZZ_EXAMPLES makes the run longer."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ok, refused
from steps import EVERY_DECISION, GOOD, HARMLESS

EXAMPLES = os.environ.get("FUZZ_EXAMPLES")


@pytest.mark.parametrize("who", ["writer", "ana"])
def test_generated_requests_get_the_documented_answers(lite, who):
    server = lite.serve()
    server.gate(EVERY_DECISION)
    length = ["--max-examples", EXAMPLES] if EXAMPLES else ["--max-examples", "5", "--phases", "examples,fuzzing", "--generation-deterministic"]
    command = [Path(sys.executable).with_name("schemathesis"), "--config-file", Path(__file__).with_name("schemathesis.toml"), "run", f"{server.url}/openapi.json", "--url", server.url]
    command += ["--header", f"Authorization: Bearer {lite.token(who)}", "--no-color", *length]
    done = subprocess.run(command, cwd=lite.folder, env=lite.env, capture_output=True, text=True, timeout=3600)
    print(done.stdout)
    assert done.returncode == 0, done.stderr
    lite.cli("ledger", "verify")


def test_a_whole_number_may_have_a_point_and_a_wrong_one_is_not_taken_for_zero(lite):
    server = lite.serve()
    ok(server.post("/v1/feedback", "ana", {"evidence": float(server.gate(GOOD)["evidence"]), "label": "good"}))
    result = HARMLESS | {"context": "Fine."}
    assert ok(server.post("/v1/results", "writer", result | {"unscanned_bytes": 500.0}))["outcome"] == "warn"
    for wrong in ["500", -1, 0.5]:
        refused(server.post("/v1/results", "writer", result | {"unscanned_bytes": wrong}), 400, "bad_request")
