"""The GitHub Action's steps, on a real app. test_release.py has it install a release."""

import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from harness import ROOT
from runner import run_action

UPLOAD = "github/codeql-action/upload-sarif"
TINY = {"target": "web apps/tiny", "arguments": "--only ux\n  --offline"}


@pytest.fixture
def workspace(new_project):
    """A repository with the app in a folder of its own."""
    project = new_project(None)
    apps = project.folder / "web apps"
    shutil.copytree(ROOT / "tests/apps/tiny", apps / "tiny", ignore=shutil.ignore_patterns(".reflexion"))
    for shared in ("tinyweb.py", "layout.html"):
        shutil.copy(ROOT / "tests/apps" / shared, apps)
    return project


def uploaded(job):
    """The results by rule, once the file has met what GitHub's "SARIF support for code scanning" requires."""
    log = json.loads(Path(job.used[UPLOAD]["sarif_file"]).read_text())
    assert log["$schema"] and log["version"] == "2.1.0"
    (run,) = log["runs"]
    assert run["tool"]["driver"]["name"] and run["invocations"][0]["executionSuccessful"]
    rules = run["tool"]["driver"]["rules"]
    for rule in rules:
        assert rule["help"]["text"] and len(rule["properties"]["tags"]) <= 20
        assert all(0 < len(rule[text]["text"]) <= 1024 for text in ("shortDescription", "fullDescription"))
    for result in run["results"]:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        assert result["message"]["text"] and result["partialFingerprints"]["primaryLocationLineHash"]
        for location in [result["locations"][0], *result["relatedLocations"]]:
            uri = location["physicalLocation"]["artifactLocation"]["uri"]
            assert re.fullmatch(r"[^/\s]\S*", uri) and not urlsplit(uri).scheme
            assert location["physicalLocation"]["region"]["startLine"] >= 1
    return {result["ruleId"]: result for result in run["results"]}


def commands(log):
    """The lines that the runner would obey."""
    obeyed = re.sub(r"^::stop-commands::(\w+)$.*?^::\1::$", "", log, flags=re.MULTILINE | re.DOTALL)
    return [line for line in obeyed.splitlines() if line.lstrip().startswith("::") or "##[" in line]


def test_findings_are_uploaded_and_summarised_before_the_job_fails(workspace):
    job = run_action(workspace, TINY | {"category": "shop"})
    assert (job.code, job.outputs["exit-code"], job.used[UPLOAD]["category"]) == (1, "1", "shop")
    place = uploaded(job)["dead-control"]["locations"][0]["physicalLocation"]
    source = (workspace.folder / unquote(place["artifactLocation"]["uri"])).read_text().splitlines()
    assert ">Save<" in source[place["region"]["startLine"] - 1]
    assert job.summary.startswith("# ") and "Save" in job.summary
    reports = Path(job.outputs["reports"])
    assert "<failure" in (reports / "report.xml").read_text()

    # A whole report passes through `merge` too, which spares these cases an audit each.
    report = json.loads((reports / "report.json").read_text())
    for finding in report["findings"]:
        finding["accepted"] = "known" if finding["rule"] == "dead-control" else None
    report["gaps"] += [{"what": f"page {number}", "why": f"{number} é" * 40} for number in range(5000)]
    (reports / "report.json").write_text(json.dumps(report))
    job = run_action(workspace, {"merge": str(reports), "fail-on": "critical"})
    assert job.code == 0 and "broken-link" in uploaded(job) and "dead-control" not in uploaded(job)
    assert 900_000 < len(job.summary.encode()) <= 2**20 and "only the start" in job.summary
    job = run_action(workspace, {"merge": str(reports), "upload-sarif": "false"})
    assert job.code == 1 and not job.used


def test_shards_upload_nothing_and_their_merge_needs_them_all(workspace):
    shards = workspace.folder / "shards"
    for shard in ("1/2", "2/2"):
        assert run_action(workspace, TINY | {"merge": "shards"}).code == 2
        job = run_action(workspace, TINY | {"shard": shard})
        assert job.code in (0, 1) and not job.used and shard in job.summary
        shutil.copytree(job.outputs["reports"], shards, dirs_exist_ok=True)
    job = run_action(workspace, TINY | {"merge": "shards"})
    assert job.code == 1 and {"dead-control", "broken-link"} <= set(uploaded(job))


def test_an_app_that_does_not_start_closes_no_alert_and_commands_no_runner(new_project):
    project = new_project(None)
    project.configure("""[app]\nstart = "echo '##[warning]from the app'; exit 1"\nurl = "http://127.0.0.1:{port}"\n""")
    job = run_action(project, {"arguments": "--only ux --offline"})
    assert job.code == 3 and not job.used and "from the app" in job.summary and "##[warning]from the app" in job.log
    assert commands(job.log) == ["::error title=Reflexion::The audit could not do its job; see the job summary."]


@pytest.mark.parametrize(
    ("inputs", "env", "code", "told"),
    [
        ({"install": "latest"}, {}, 2, "use release, source or none"),
        ({}, {"RUNNER_OS": "Windows"}, 2, "Linux or macOS"),
        ({"upload-sarif": "yes"}, {}, 2, "use true or false"),
        ({"shard": "1\n::notice::2"}, {}, 2, "like 2/4"),
        ({"shard": "1/2", "merge": "."}, {}, 2, "not both"),
        ({"arguments": "$(touch ran) *"}, {}, 2, "unexpected argument 'ran)'"),
        ({"target": "--help; touch ran"}, {}, 2, "--help; touch ran"),
        ({}, {"REFLEXION_BROWSER": "absent"}, 3, "REFLEXION_BROWSER names absent"),
    ],
)
def test_a_wrong_input_is_named_and_stays_text(new_project, inputs, env, code, told):
    project = new_project(None)
    job = run_action(project, inputs, env)
    assert job.code == code and told in job.log and not job.used
    assert len(commands(job.log)) == 1 and not (project.folder / "ran").exists()
