"""Two people approve exactly one action of one agent, once."""

import json
import select
from functools import partial

import wire
from harness import ok, refused
from steps import CARD, EMAIL, ESCALATED, GOOD, PERSONAL, POOR, bridge, push
from waiting import at_once, until


def test_two_operators_let_the_step_through_once(server):
    verdict = server.gate(ESCALATED)
    ticket = verdict["escalation"]
    assert ok(server.decide(ticket, "ana", reason="planned rebase"))["status"] == "escalated"
    server.project.tokens["ana again"] = server.cli("token", "add", "ANA", "--role", "operator").stdout.strip()
    for who in ["ana", "ana again"]:
        refused(server.decide(ticket, who), 409, "conflict")
    assert server.gate(ESCALATED)["escalation"] == ticket
    approved = ok(server.post(f"/v1/escalations/{ticket}/approve", "ben", {"reason": "agreed"}))
    assert (approved["status"], approved["used"], approved["agent"], approved["evidence"]) == ("approved", False, "writer", verdict["evidence"])
    refused(server.decide(ticket, "cy"), 409, "conflict")

    for step, who in [(ESCALATED | {"agent": "writer"}, "other"), (push("other"), "writer"), (ESCALATED | {"cwd": "/srv/bank"}, "writer")]:
        assert server.gate(step, who)["decision"] == "escalate"
    server.restart()
    allowed, again = server.gate([ESCALATED, ESCALATED])
    assert (allowed["decision"], allowed["approval"]) == ("allow", ticket)
    assert again["decision"] == "escalate" and again["escalation"] != ticket
    assert server.read(f"/v1/escalations/{ticket}")["used"]
    refused(server.decide(ticket, "cy", "reject"), 409, "conflict")

    decisions = [(it["id"], it["operator"], it["approved"], it["reason"]) for it in server.payloads("GIL_decision")]
    assert decisions == [(ticket, "ana", True, "planned rebase"), (ticket, "ben", True, "agreed")]
    assert [it["status"] for it in server.payloads("GIL_escalation") if it["id"] == ticket] == ["escalated", "approved", "used"]


def test_one_rejection_ends_it_even_after_approval(server):
    for approvers in [[], ["ana"], ["ana", "ben"]]:
        ticket = server.gate(ESCALATED)["escalation"]
        for who in approvers:
            ok(server.post(f"/v1/escalations/{ticket}/approve", who))
        assert ok(server.decide(ticket, "cy", "reject", "not today"))["status"] == "rejected"
        refused(server.decide(ticket, "dee"), 409, "conflict")
        assert server.read(f"/v1/escalations/{ticket}", "writer")["decisions"][-1].items() >= {"operator": "cy", "approved": False, "reason": "not today"}.items()
        assert server.gate(ESCALATED)["escalation"] not in (None, ticket)


def test_a_revoked_operators_yes_does_not_count(server):
    ticket = server.gate(ESCALATED)["escalation"]
    ok(server.decide(ticket, "ana"))
    server.cli("token", "revoke", "ana")
    assert ok(server.decide(ticket, "ben"))["status"] == "escalated"
    assert ok(server.decide(ticket, "cy"))["status"] == "approved"


def test_silence_is_no(project):
    server = project.serve("[gate]\nexpire_after = 1\n[serve.alerts]\nevery = 0.1\n")
    ticket = server.gate(ESCALATED)["escalation"]
    with wire.begin_poll(server, ticket) as poll:
        assert ok(wire.answer(poll))["status"] == "expired"
    refused(server.decide(ticket, "ana"), 409, "conflict")
    assert server.read("/v1/escalations")["items"] == [] and not server.read(f"/v1/escalations/{ticket}").get("real")
    until(lambda: [it["status"] for it in server.payloads("GIL_escalation")] == ["escalated", "expired"])
    assert server.gate(ESCALATED)["escalation"] not in (None, ticket)


def test_only_operators_see_the_real_step_and_only_while_it_is_open(project):
    first, second = project.serve(), project.serve()
    path = f"/v1/escalations/{(ticket := first.gate(PERSONAL)['escalation'])}"
    assert EMAIL in json.dumps(second.read(path)["real"]) and CARD in json.dumps(first.read(path)["real"])
    assert EMAIL not in first.get(path, "writer").text and "[email]" in first.get(path, "writer").text
    hidden = refused(first.get(path, "other"), 404, "not_found")
    assert hidden.replace(ticket, "e0000000000") == refused(first.get("/v1/escalations/e0000000000", "other"), 404, "not_found")
    ok(second.decide(ticket, "ana", "reject", f"ask {EMAIL}"))
    assert EMAIL not in first.get(path, "ana").text + json.dumps(project.records())


def test_bad_requests_decide_nothing(lite):
    server = lite.serve()
    path = f"/v1/escalations/{server.gate(ESCALATED)['escalation']}"
    for body in [b"{", b'{"reason": 7}', b"no", b'["no"]', b'{"approved": false}']:
        refused(server.post(f"{path}/approve", "ana", content=body), 400, "bad_request")
    refused(server.get(f"{path}/approve", "ana"), 405, "method_not_allowed")
    for unknown in ["e0000000000", "..%2Fledger.db", "%00", "e" * 5000]:
        refused(server.decide(unknown, "ana"), 404, "not_found")
    for wait in ["-1", "soon", "NaN", "1e400"]:
        refused(server.get(f"{path}?wait={wait}", "writer"), 400, "bad_request")
    assert server.records("GIL_decision") == []


def test_the_longest_reason_fits_however_json_writes_it(lite):
    server = lite.serve()
    path = f"/v1/escalations/{server.gate(ESCALATED)['escalation']}/reject"
    refused(server.post(path, "ana", content='{"reason": "' + "\\ud83c\\udf50" * 2001 + '"}'), 400, "bad_request")
    assert server.post(path, "ana", content='{"reason": "' + "\\ud83c\\udf50" * 2000 + '"}').json()["status"] == "rejected"


def test_races_on_two_replicas_have_one_winner(project):
    replicas = [project.serve(), project.serve()]
    for name in ["writer", "ana", "ben", "cy", "dee"]:
        project.token(name)
    for number in range(4):
        asks = [partial(server.gate, push(f"b{number}")) for server in replicas * 4]
        (ticket,) = {verdict["escalation"] for verdict in at_once(asks)}
        for names in [["ana"] * 6, ["ben", "cy", "dee"] * 2]:
            answers = at_once([partial(server.decide, ticket, who) for server, who in zip(replicas * 3, names, strict=True)])
            assert sorted(answer.status_code for answer in answers) == [200] + [409] * 5
        assert sorted(verdict["decision"] for verdict in at_once(asks)) == ["allow"] + ["escalate"] * 7

        # A late rejection and the step itself: one of them comes too late.
        replicas[0].approve(ticket := asks[0]()["escalation"])
        verdict, rejection = at_once([asks[0], partial(replicas[1].decide, ticket, "cy", "reject")])
        assert (verdict["decision"], rejection.status_code) in [("allow", 409), ("escalate", 200)]
    project.cli("ledger", "verify")


def test_a_long_poll_wakes_on_a_decision_made_anywhere(project):
    first, second = project.serve(), project.serve()
    here, there, typed = (first.gate(push(branch))["escalation"] for branch in "abc")
    assert first.read(f"/v1/escalations/{here}", "writer", wait=1)["status"] == "escalated"
    with wire.begin_poll(first, here) as poll:
        ok(first.decide(here, "ana"))
        assert not select.select([poll], [], [], 0.1)[0]
        ok(first.decide(here, "ben"))
        assert ok(wire.answer(poll))["status"] == "approved"
    with wire.begin_poll(first, there) as poll:
        second.approve(there)
        assert ok(wire.answer(poll))["status"] == "approved"
    with wire.begin_poll(first, typed) as poll:
        project.cli("escalations", "reject", typed, env={"REFLEXION_TOKEN": project.token("ana")})
        assert ok(wire.answer(poll))["status"] == "rejected"


def test_the_list_is_paged_newest_first(server):
    tickets = [verdict["escalation"] for verdict in server.gate([push(f"b{n}") for n in range(7)])][::-1]
    server.approve(tickets[1]), ok(server.decide(tickets[2], "ana", "reject"))
    for query, expected in [({}, tickets[:1] + tickets[3:]), ({"status": "all"}, tickets)]:
        assert [item["id"] for item in server.pages("/v1/escalations", limit=2, **query)] == expected
    refused(server.get("/v1/escalations?status=odd", "ana"), 400, "bad_request")


def test_decisions_and_feedback_become_labels(server):
    for verdict, approve in zip(server.gate([push(branch) for branch in "abcd"]), [True, True, False, False], strict=True):
        server.approve(verdict["escalation"]) if approve else ok(server.decide(verdict["escalation"], "ana", "reject"))
    assert labels(server) == (2, 2)
    verdicts = server.gate([GOOD, bridge(1), POOR])
    for verdict, label in zip(verdicts, ["good", "good", "bad"], strict=True):
        seq = ok(server.post("/v1/feedback", "ana", {"evidence": verdict["evidence"], "label": label, "reason": f"told {EMAIL}"}))["evidence"]
    record = server.read(f"/v1/evidence/{seq}")
    assert record["event"] == "feedback" and record["payload"]["operator"] == "ana" and EMAIL not in json.dumps(record)
    assert labels(server) == (4, 3)
    # A change of mind replaces the label.
    ok(server.post("/v1/feedback", "ana", {"evidence": verdicts[0]["evidence"], "label": "bad"}))
    assert labels(server) == (3, 4)

    for body in [{"evidence": verdicts[0]["evidence"], "label": "fine"}, {"label": "good"}, {"evidence": "x", "label": "good"}]:
        refused(server.post("/v1/feedback", "ana", body), 400, "bad_request")
    for no_verdict in [seq, 9999]:
        assert server.post("/v1/feedback", "ana", {"evidence": no_verdict, "label": "good"}).status_code in (400, 404)


def labels(server):
    report = json.loads(server.cli("calibrate", "--format", "json").stdout)
    return report["good"], report["bad"]
