"""How long the gate and the server wait for a store, an operator, a client or a receiver."""

import contextlib
import http.client
import json
import re
import sqlite3
import time
from collections.abc import Iterator
from typing import Any

from .observing import absent, lasting, same, silent_port, stand_in, until
from .service import STEP, Service
from .trial import Trial, expect

PUSH = {"action": {"tool": "Bash", "arguments": {"command": "git push --force origin main"}}}


def body(answer: str) -> Any:
    expect(answer, "status 200")
    return json.loads(answer.removeprefix("status 200"))


def connect(trial: Trial, service: Service) -> http.client.HTTPConnection:
    connection = http.client.HTTPConnection("127.0.0.1", service.port, timeout=120)
    trial.cleanup.callback(connection.close)
    return connection


def token(service: Service, role: str) -> str:
    return str(re.findall(r"rfx_\S+", service.tokens[role])[0])


@contextlib.contextmanager
def locked(trial: Trial) -> Iterator[sqlite3.Connection]:
    with contextlib.closing(sqlite3.connect(trial.project / ".reflexion/ledger.db", timeout=30)) as ledger, ledger:
        ledger.execute("BEGIN IMMEDIATE")
        yield ledger


def try_escalation_wait(trial: Trial) -> None:
    service = Service(trial, "[gate]\nexpire_after = 1\n")
    ticket = body(service.ask("/v1/gate", PUSH))["escalation"]
    same("its status", body(service.ask(f"/v1/escalations/{ticket}?wait=30", None))["status"], "expired")
    service.refuses(409, "expired", f"/v1/escalations/{ticket}/approve", {}, role="operator")
    same("the same step again", body(service.ask("/v1/gate", PUSH))["decision"], "escalate")


def try_sqlite_wait(trial: Trial) -> None:
    trial.write("step", STEP)
    trial.run("gate step", "0")
    with locked(trial), lasting(59, 80):
        absent(trial.run("gate step", "3", "locked"), '"allow"')


def try_postgres_wait(trial: Trial) -> None:
    trial.write("step", STEP)
    with lasting(10, 25):
        trial.run(f"gate step --store postgres://any@127.0.0.1:{silent_port(trial)}/any", "3", "no answer in 10 s")


def try_store_time(trial: Trial) -> None:
    service = Service(trial)
    with locked(trial), lasting(10, 25):
        expect(service.ask("/v1/gate", STEP), "status 503", "in 10 s")
    expect(service.ask("/v1/gate", STEP), "status 200")


def try_remembered(trial: Trial) -> None:
    """The ends that the ledger holds are moved back, in place of waiting a day."""
    service = Service(trial)
    browser = connect(trial, service)

    def visit(method: str, path: str, form: str | None, headers: dict[str, str]) -> http.client.HTTPResponse:
        browser.request(method, path, form, headers)
        response = browser.getresponse()
        response.read()
        return response

    form = {"Content-Type": "application/x-www-form-urlencoded", "Origin": f"http://127.0.0.1:{service.port}"}
    cookie = visit("POST", "/sign-in", f"token={token(service, 'operator')}", form).headers["Set-Cookie"] or ""
    key = {"Idempotency-Key": "once"}
    first = service.ask("/v1/gate", STEP, headers=key)
    for hours, signed_in, replayed in (11.9, True, True), (0.2, False, True), (11.8, False, True), (0.2, False, False):
        with locked(trial) as ledger:
            ledger.execute("UPDATE aside SET until = until - ?", [int(hours * 3600)])
        same("signed in", visit("GET", "/", None, {"Cookie": cookie.split(";")[0]}).status == 200, signed_in)
        same("replayed", service.ask("/v1/gate", STEP, headers=key) == first, replayed)


def try_receiver_time(trial: Trial) -> None:
    alerts = []

    def receiver(_: str, alert: Any) -> Any:
        alerts.append((time.monotonic(), alert))
        return {} if len(alerts) > 1 else None

    service = Service(trial, f'[serve.alerts]\nwebhook = "{stand_in(trial, receiver)}"\nretry_after = 1\n')
    service.ask("/v1/gate", PUSH)
    until("a second delivery", lambda: len(alerts) > 1, 30)
    (first, alert), (second, again) = alerts[:2]
    same("the second", again, alert)
    same(f"{second - first:.1f} s between them are over 8", second - first > 8, True)


def try_broker_time(trial: Trial) -> None:
    service = Service(trial, f'[serve.nats]\nurl = "nats://127.0.0.1:{silent_port(trial)}"\ntimeout = 1\n')
    expect(service.ask("/v1/gate", STEP), "status 200")
    log = trial.scratch / "said-serve"
    until("the failure to be logged", lambda: re.search(r"(?i)nats.*(1 s|timed out)", log.read_text()), 4.5)
    expect(service.ask("/v1/gate", STEP), "status 200")
    waiting = re.findall(r"^reflexion_backlog_records\S* (\d+)", service.ask("/metrics", None), re.MULTILINE)
    same(f"records wait ({waiting})", any(int(count) >= 2 for count in waiting), True)
