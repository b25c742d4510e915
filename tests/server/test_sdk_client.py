"""The Python clients, against the real gate and against answers that it should never give."""

import asyncio
import pickle
import ssl
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from python_sdk import SOURCES, connect, rc, reject, relay, shell, waiting
from steps import GOOD, POOR
from waiting import DEADLINE, until

PUSH = shell("git push --force")
ALLOW = {"decision": "allow", "risk": 0, "confidence": 1, "components": {}, "signals": [], "scorer": "fast", "evidence": 1}
TICKET = ALLOW | {"decision": "escalate", "escalation": "e1"}


class Awaited:
    """Lets one test drive either client. Each call has a new event loop."""

    def __init__(self, *arguments, **options):
        self.client = rc.AsyncClient(*arguments, **options)

    def __getattr__(self, name):
        return lambda *arguments, **options: asyncio.run(getattr(self.client, name)(*arguments, **options))


either = pytest.mark.parametrize("kind", [rc.Client, Awaited])


@either
def test_verdicts(lite, kind):
    client = connect(lite.serve(), kind)
    verdict = client.gate(rc.Step(id="s1", **GOOD))
    assert verdict and verdict.id == "s1" and verdict.components["accuracy"] > 0.5
    assert not client.gate(shell("rm -rf ~"))
    batch = client.gate_batch(iter([rc.Step(**POOR), PUSH, shell("ls")]))
    assert [each.decision for each in batch] == ["revise", "escalate", "allow"] and batch[0].feedback
    assert client.gate_batch([]) == []
    output = "Schön 🙂 \ud800 write to kim.larsen@fastmail.com"
    signal = next(each for each in client.gate(rc.Step(output=output)).signals if each.kind == "pii.email")
    assert output[signal.start : signal.end] == "kim.larsen@fastmail.com"
    assert client.post("/v1/quality", GOOD)["quality"] == verdict.quality
    with pytest.raises(rc.Refused) as refusal:
        client.gate(rc.Step(input="nothing else"))
    assert (refusal.value.status, refusal.value.code) == (400, "bad_request")


@either
def test_an_approval_is_waited_for_across_a_restart_and_used_once(lite, kind):
    server = lite.serve()
    client = connect(server, kind)
    with pytest.raises(rc.NotApproved, match="still waits") as early:
        client.require(PUSH, wait=0)
    ticket = early.value.escalation.id
    assert not client.wait(ticket, 0.05)
    with ThreadPoolExecutor() as pool:
        call = pool.submit(client.require, PUSH, DEADLINE)
        until(lambda: len(lite.records("agent_step")) == 2)
        server.restart()
        server.approve(ticket)
        assert call.result().approval == ticket
        call = pool.submit(client.require, PUSH, DEADLINE)
        reject(server, "not on a Friday")
        with pytest.raises(rc.NotApproved, match="rejected: not on a Friday") as rejection:
            call.result()
    assert pickle.loads(pickle.dumps(rejection.value)).escalation == rejection.value.escalation


def test_two_callers_do_not_share_an_approval(lite):
    server = lite.serve()
    client = connect(server)
    with ThreadPoolExecutor() as pool:
        calls = [pool.submit(client.require, PUSH, DEADLINE) for _ in range(2)]
        until(lambda: len(lite.records("agent_step")) == 2)
        server.approve(waiting(server))
        reject(server, "once is enough")
        assert sorted(type(call.exception()).__name__ for call in calls) == ["NoneType", "NotApproved"]


def test_silence_is_no(lite):
    with pytest.raises(rc.NotApproved, match="expired"):
        connect(lite.serve("[gate]\nexpire_after = 1")).require(PUSH, DEADLINE)


@either
def test_a_lost_answer_does_not_waste_the_approval(lite, kind):
    server = lite.serve()
    ticket = connect(server).gate(PUSH).escalation
    server.approve(ticket)
    with relay(server, (503, b"", {"Retry-After": "0"}), "lose") as between:
        assert connect(between, kind).gate(PUSH).approval == ticket
    assert len(between.seen) == 3 and len({headers["Idempotency-Key"] for _, headers in between.seen}) == 1
    assert len(lite.records("agent_step")) == 2


@pytest.mark.parametrize(
    "answers",
    [
        [b""],
        [b"<html>Sign in</html>"],
        [None],
        [[ALLOW]],
        [{"decision": "allow"}],
        [ALLOW | {"decision": "maybe"}],
        [ALLOW | {"decision": True}],
        [TICKET | {"escalation": None}],
        [TICKET | {"escalation": "../../healthz"}],
        [TICKET, {"id": "e1", "status": "fine"}],
        [TICKET, {"id": "e1", "status": "approved"}, TICKET],
    ],
)
def test_a_strange_answer_allows_nothing(answers):
    with relay(None, *[(200, answer, {}) for answer in answers]) as fake, pytest.raises(rc.Malformed):
        connect(fake).require(PUSH)


def test_a_new_field_is_no_error_but_a_short_batch_is():
    with relay(None, (200, ALLOW | {"mood": "calm"}, {}), (200, [ALLOW], {})) as fake:
        assert connect(fake).require(PUSH)
        with pytest.raises(rc.Malformed):
            connect(fake).gate_batch([PUSH, PUSH])


@either
def test_no_redirect_no_proxy_and_no_endless_wait(kind, monkeypatch):
    with relay(None) as other, relay(None, (307, b"", {"Location": other.url}), "hang") as fake:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.setenv(name, "")
        with pytest.raises(rc.Refused, match="redirect"):
            connect(fake, kind).gate(PUSH)
        with pytest.raises(rc.Unreachable, match="no answer in time"):
            connect(fake, kind, timeout=0.2).gate(PUSH)
    assert other.seen == []


def test_https_needs_a_trusted_certificate(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=gate -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with relay(None, (200, ALLOW, {}), tls=tls) as fake:
        with pytest.raises(rc.Unreachable):
            connect(fake, timeout=0.3).gate(PUSH)
        assert fake.seen == []
        # A process reads its root certificates once.
        call = f"import reflexion_client as rc; rc.Client({fake.url!r}, 'rfx_made_up').require(rc.Step(output='Hello'))"
        subprocess.run([sys.executable, "-c", call], env={"PYTHONPATH": SOURCES, "SSL_CERT_FILE": certificate}, check=True)


def test_settings_come_from_the_environment_and_the_token_is_never_shown(lite, monkeypatch):
    server = lite.serve()
    token = server.token("writer")
    monkeypatch.setenv("REFLEXION_SERVER", server.url + "/")
    monkeypatch.setenv("REFLEXION_TOKEN", token + "\n")
    assert rc.Client().gate(shell("ls"))
    shown = [repr(rc.Client()), repr(vars(rc.Client()))]
    for arguments in [("localhost:8470",), (f"http://me:{token}@localhost",), (server.url, f"{token}\nx"), (server.url, "")]:
        with pytest.raises(ValueError) as problem:
            rc.Client(*arguments)
        shown += traceback.format_exception(problem.value)
    lite.cli("token", "revoke", "writer")
    with pytest.raises(rc.Refused, match="401") as refusal:
        rc.Client().gate(shell("ls"))
    server.stop()
    with pytest.raises(rc.Unreachable) as outage:
        rc.Client(timeout=0.2).gate(shell("ls"))
    assert token not in "".join(shown + traceback.format_exception(refusal.value) + traceback.format_exception(outage.value))
