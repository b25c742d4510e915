"""Requirements, OSV, registries and the sources of references. Every service is a stand-in on loopback."""

import json
from typing import Any

from .observing import absent, lasting, same, silent_port, stand_in
from .trial import MIB, Trial, expect


def online(trial: Trial, osv: str, index: str, packages: int = 1) -> str:
    """The gaps of an audit that asks these two."""
    trial.environment.pop("REFLEXION_OSV_OFFLINE", None)
    trial.environment["REFLEXION_OSV_URL"] = osv
    pins = "".join(f"pear{number}==1.0\n" for number in range(packages))
    trial.write("requirements.txt", f"--index-url {index}/simple\n{pins}")
    file = trial.scratch / "report.json"
    trial.run(f"audit --only devops --format json --output {file}", "013")
    return json.dumps(json.loads(file.read_text())["gaps"])


def nothing_known(path: str, body: Any) -> Any:
    if body:
        return {"results": [{} for _ in body["queries"]]}
    return {"versions": ["1.0"], "files": [{"filename": f"{path.split('/')[2]}-1.0.tar.gz"}]}


def try_included_requirements(trial: Trial) -> None:
    trial.write("requirements.txt", "".join(f"-r parts/{number}.in\n" for number in range(250)))
    for number in range(250):
        trial.write(f"parts/{number}.in", {150: "early ===\n", 240: "late ===\n"}.get(number, ""))
    absent(trial.audit("--only devops", "013", "parts/150.in"), "parts/240.in")


def try_requirement_syntax(trial: Trial) -> None:
    markers = {
        "letter": "os_name == 'é'",
        "brackets": "(" * 33 + "os_name == 'nt'" + ")" * 33,
        "digits": f"python_version < '3.{'9' * 19}'",
        "within": "(" * 32 + f"python_version < '3.{'9' * 18}'" + ")" * 32,
    }
    for name, marker in markers.items():
        trial.write(f"{name}/requirements.txt", f"pear==1.0 ; {marker}\n")
    said = trial.audit("--only devops", "013", *(f"{name}/requirements.txt" for name in list(markers)[:3]))
    absent(json.dumps(json.loads(said)[0]), "within/requirements.txt")


def try_pack_source(trial: Trial) -> None:
    pack = 'name = "own"\ntitle = "Own fruit"\ndated = 2026-01-01\n[[entry]]\nid = "e1"\ntitle = "One"\n'
    answers = [pack, pack + "#" * 16 * MIB, None]
    url = stand_in(trial, lambda *_: answers.pop(0))
    trial.write("reflexion.toml", f'[references]\nsources = ["{url}/own.toml"]\n')
    trial.run("references refresh", "0")
    trial.run("references refresh", "3", "over 16 MiB")
    with lasting(30, 45):
        trial.run("references refresh", "3", "cannot be reached")
    same("the pack in use", (trial.project / ".reflexion/references/own.toml").read_text().endswith('"One"\n'), True)


def try_looked_up(trial: Trial) -> None:
    asked = set()

    def index(path: str, body: Any) -> Any:
        asked.add(path)
        return nothing_known(path, body)

    expect(online(trial, stand_in(trial, nothing_known), stand_in(trial, index), 501), "no more than 500 packages")
    same("packages looked up", len(asked), 500)


def try_osv_answer(trial: Trial) -> None:
    index = stand_in(trial, nothing_known)
    expect(online(trial, stand_in(trial, lambda *_: " " * 65 * MIB), index), "more than 64 MiB")
    endless = stand_in(trial, lambda *_: {"results": [{"next_page_token": "more"}]})
    expect(online(trial, endless, index), "more than 50 pages")
    for connects, least in (True, 7), (False, 3):
        with lasting(least, 4 * least + 5):
            expect(online(trial, f"http://127.0.0.1:{silent_port(trial, connects)}", index), "in time")


def try_osv_record(trial: Trial) -> None:
    trial.write("requirements.txt", "pear==1.0\n")
    affected = [{"package": {"ecosystem": "PyPI", "name": "pear"}, "versions": ["1.0"]}]
    for name, size in ("small", 0), ("large", 32 * MIB):
        record = json.dumps({"id": f"PYSEC-{name}", "modified": "2026-01-01T00:00:00Z", "affected": affected})
        trial.write(f"osv/{name}.json", " " * size + record)
    trial.environment["REFLEXION_OSV_OFFLINE"] = str(trial.project / "osv")
    absent(trial.audit("--only devops", "013", "PYSEC-small", "cannot be read: large.json"), "PYSEC-large")
