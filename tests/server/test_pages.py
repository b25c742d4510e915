"""The operators' pages, in Chromium."""

import re

import pytest
from audited import audit
from browser import button, chromium, shown, sign_in, submit, violations, visit  # noqa: F401
from harness import ok
from playwright.sync_api import expect
from steps import EMAIL, ESCALATED, GOOD, PERSONAL, POOR, push, shell

# ruff: noqa: F811
LISTS = ["/", "/escalations", "/evidence", "/calibration", "/audits", "/drift"]
HOSTILE = "</pre></textarea></script>\"'><img src=/planted onerror=alert(1)><b id=planted>{{7*7}}"
PHONE = {"width": 360, "height": 740}


def tab_to(page, target):
    for _ in range(40):
        if target.evaluate("it => it === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {target}")


def is_too_wide(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


def test_two_operators_approve_one_with_the_mouse_and_one_with_the_keyboard(server, visit):
    ticket = server.gate(PERSONAL)["escalation"]
    ana = visit(server, "ana")
    ana.goto("/escalations")
    ana.locator(f'a[href="/escalations/{ticket}"]').first.click()
    button(ana, "Review").click()
    assert EMAIL in shown(ana)
    ana.get_by_role("dialog").get_by_label("Reason").fill("planned rebase")
    submit(ana, "Approve")
    assert "planned rebase" in shown(ana) and server.gate(PERSONAL)["decision"] == "escalate"

    # Ben comes by the link in an alert, and has not signed in yet.
    ben = visit(server)
    ben.goto(f"/escalations/{ticket}")
    tab_to(ben, ben.get_by_label("Token", exact=True))
    ben.keyboard.type(server.token("ben"))
    with ben.expect_navigation(url=f"**/escalations/{ticket}"):
        ben.keyboard.press("Enter")
    tab_to(ben, button(ben, "Review"))
    ben.keyboard.press("Enter"), ben.keyboard.press("Escape")
    expect(ben.get_by_role("dialog")).to_be_hidden()
    expect(button(ben, "Review")).to_be_focused()
    ben.keyboard.press("Enter")
    tab_to(ben, ben.get_by_label("Reason"))
    # Enter in the field must not decide.
    ben.keyboard.type("agreed\n")
    tab_to(ben, button(ben, "Approve"))
    with ben.expect_navigation():
        ben.keyboard.press("Enter")
    assert "approved" in shown(ben).lower() and EMAIL not in shown(ben) and not button(ben, "Approve").count()
    assert [(it["operator"], it["reason"]) for it in server.payloads("GIL_decision")] == [("ana", "planned rebase"), ("ben", "agreed")]
    assert server.gate(PERSONAL)["approval"] == ticket


def test_a_rejection_a_decision_that_comes_too_late_and_a_label(lite, visit):
    server = lite.serve()
    first, second, poor = server.gate([push("a"), push("b"), POOR])
    page = visit(server, "ana")
    page.goto(f"/escalations/{first['escalation']}")
    button(page, "Review").click()
    submit(page, "Reject")
    assert server.read(f"/v1/escalations/{first['escalation']}")["status"] == "rejected"
    page.goto(f"/escalations/{second['escalation']}")
    button(page, "Review").click()
    ok(server.decide(second["escalation"], "ben", "reject"))
    submit(page, "Approve")
    assert "rejected" in shown(page).lower()
    page.goto(f"/evidence/{poor['evidence']}")
    submit(page, "Bad")
    assert [(it["evidence"], it["label"], it["operator"]) for it in server.payloads("feedback")] == [(poor["evidence"], "bad", "ana")]


def test_what_an_agent_writes_stays_text_and_fits_a_phone(lite, visit):
    server = lite.serve()
    texts = {field: HOSTILE + "w" * 300 for field in ["id", "workflow", "input", "context", "output"]}
    step = shell(f"git push --force origin main # \u202e\x1b[2K {HOSTILE}{'w' * 3000}\n\n\necho the-last-line") | texts
    verdict = server.gate(step)
    lite.cli("gate", input=ESCALATED | {"agent": HOSTILE + "w" * 80}, code=1)
    ok(server.decide(verdict["escalation"], "ben", reason=HOSTILE + "w" * 300))
    page = visit(server, "ana", viewport=PHONE)
    records = [f"/evidence/{record['seq']}" for record in lite.records() if record["event"] != "token"]
    for path in [*LISTS, *records, f"/?agent={HOSTILE}", f"/evidence?agent={HOSTILE}", f"/escalations/{verdict['escalation']}"]:
        assert page.goto(path).status == 200, path
        assert not page.locator("#planted, img[onerror]").count() and not is_too_wide(page), path
    text = shown(page)
    assert "<b id=planted>{{7*7}}" in text and "the-last-line" in text
    assert "\u202e" not in text and "\x1b" not in text and "202e" in text.lower()


def test_the_pages_of_an_empty_ledger_say_so(server, visit):
    page = visit(server, "ana")
    for path in LISTS:
        assert page.goto(path).status == 200, path
        assert len(shown(page).split()) > 5 and not re.search(r"\b(NaN|null|None|undefined|inf)\b", shown(page)), path
        assert server.project.on_postgres or violations(page) == []
    for path in ["/nothing", "/escalations/e0000000000", "/evidence/999", "/audits/1"]:
        response = page.goto(path)
        assert response.status == 404 and response.headers["content-type"].startswith("text/html"), path


def test_the_demo_is_accessible_in_the_dark_on_a_phone(new_project, visit):
    """scripts/self-audit sees it in the light, once signed in."""
    server = new_project(None).serve(None, "--demo")
    people = re.findall(r"^(operator|agent) (\w+) (rfx_\w+)$", server.stdout, re.MULTILINE)
    assert [person[:2] for person in people] == [("operator", "ana"), ("operator", "ben"), ("agent", "writer")]
    server.project.tokens = {name: token for _, name, token in people}
    assert server.gate(GOOD)["decision"] == "allow" and server.read("/v1/figures")["steps"] > 20
    waiting = server.read("/v1/escalations")["items"][0]
    assert [audit["findings"] for audit in server.read("/v1/audits")["items"]] == [1, 0, 1]
    page = visit(server)

    def check():
        assert violations(page) == [] and not is_too_wide(page), page.url

    page.goto("/sign-in")
    sign_in(page, "rfx_wrong"), check()
    page.emulate_media(color_scheme="dark"), page.set_viewport_size(PHONE)
    check(), sign_in(page, server.token("ben"))
    for path in [*LISTS, f"/evidence/{waiting['evidence']}", f"/escalations/{waiting['id']}"]:
        assert page.goto(path).status == 200, path
        check()
    button(page, "Review").click(), check()
    server.stop()
    assert [file.name for file in server.project.folder.iterdir()] == ["reflexion.toml"]


def test_fixed_tokens_go_into_no_store_that_is_kept(new_project):
    project = new_project(None)
    refused = project.cli("serve", "--demo", "--fixed-tokens", "--listen", "127.0.0.1:0", "--store", "kept.db", code=2)
    assert "no secret" in refused.stderr and not (project.folder / "kept.db").exists()
    project.cli("serve", "--fixed-tokens", "--listen", "127.0.0.1:0", code=2)


def test_an_audit_and_its_drift_are_shown(server, visit):
    audit(server.project, kept=True), audit(server.project, kept=False)
    page = visit(server, "ana", viewport=PHONE)
    page.goto("/audits")
    with page.expect_navigation():
        page.locator('main a[href^="/audits/"]').first.click()
    for _ in range(2):
        text = page.locator("body").inner_text()
        assert "The list names pears" in text and "broken" in text.lower() and not is_too_wide(page)
        assert server.project.on_postgres or violations(page) == []
        page.goto("/drift")
