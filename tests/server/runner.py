"""Runs the steps of action.yml as GitHub's runner would. A step that uses another action is only noted."""

import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from harness import BINARY, ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
EXPRESSION = re.compile(r"\$\{\{ (.*?) \}\}")


@dataclass
class Job:
    code: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict = field(default_factory=dict)
    used: dict = field(default_factory=dict)


def run_action(project, inputs, env=None):
    """The project's folder is the workspace. With `install: none`, the binary under test is on PATH."""
    temp = Path(tempfile.mkdtemp(prefix="runner temp ", dir=project.folder.parent))
    files = {name: temp / name for name in ("GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    for file in files.values():
        file.touch()
    inputs = {"install": "none"} | inputs
    assert set(inputs) <= set(ACTION["inputs"])
    context = {f"inputs.{name}": inputs.get(name, it["default"]) for name, it in ACTION["inputs"].items()}
    context |= {"github.action_repository": "makers/reflexion", "github.repository": "users/app"}
    env = project.env | files | {"CI": "true", "RUNNER_OS": "Linux", "RUNNER_TEMP": temp, "GITHUB_ACTION_PATH": ROOT, "GITHUB_WORKSPACE": project.folder} | (env or {})
    if inputs["install"] == "none":
        env["PATH"] = f"{BINARY.parent}:{env['PATH']}"

    def evaluate(expression):
        return next(filter(None, map(context.get, expression.split(" || "))), "")

    def fill(values):
        return {name: EXPRESSION.sub(lambda found: evaluate(found[1]), value) for name, value in values.items()}

    job = Job()
    for step in ACTION["runs"]["steps"]:
        if "if" in step and not evaluate(re.fullmatch(r"(\S+) != ''", step["if"])[1]):
            continue
        if "uses" in step:
            job.used[step["uses"].partition("@")[0]] = fill(step["with"])
            continue
        assert "${{" not in step["run"]
        path = ":".join([*files["GITHUB_PATH"].read_text().splitlines(), env["PATH"]])
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=project.folder, env=env | fill(step["env"]) | {"PATH": path}, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600)
        job.code, job.log = done.returncode, job.log + done.stdout
        for line in files["GITHUB_OUTPUT"].read_text().splitlines():
            name, _, value = line.partition("=")
            context[f"steps.{step['id']}.outputs.{name}"] = value
        files["GITHUB_OUTPUT"].write_text("")
        if job.code:
            break
    job.summary = files["GITHUB_STEP_SUMMARY"].read_text()
    job.outputs = fill({name: it["value"] for name, it in ACTION["outputs"].items()})
    print(job.log)  # pytest shows it when the test has failed.
    return job
