use std::os::unix::fs::PermissionsExt;

use reflexion_core::gate::Decision::{Allow, Escalate, Revise};
use reflexion_gate::events::{Role, Status};
use reflexion_gate::{GateError, tokens};
use serde_json::json;

use crate::common::{FORCE_PUSH, Place, open, secret, shell, step, with};

#[tokio::test]
async fn two_different_operators_allow_a_step_once() {
    let (place, push) = (Place::new("").await, shell(FORCE_PUSH));
    let ticket = place.judge(push.clone()).await.escalation.unwrap();
    let escalations = place.gate.escalations();
    let (ana, ana_again) = (place.identity("ana", Role::Operator).await, place.identity("Ana", Role::Operator).await);
    assert_eq!(tokens::operators(place.gate.ledger()).await.unwrap().len(), 1);
    for not_allowed in [place.identity("bot", Role::Agent).await, place.identity("coder", Role::Operator).await] {
        assert!(matches!(escalations.approve(&ticket, &not_allowed, None).await, Err(GateError::Forbidden(_))));
    }
    assert_eq!(escalations.approve(&ticket, &ana, Some("planned")).await.unwrap().status, Status::Escalated);
    assert!(matches!(escalations.approve(&ticket, &ana_again, None).await, Err(GateError::Conflict(_))));
    assert_eq!(place.judge(push.clone()).await.escalation.as_ref(), Some(&ticket));

    let ben = place.identity("ben", Role::Operator).await;
    assert_eq!(escalations.approve(&ticket, &ben, None).await.unwrap().status, Status::Approved);
    let verdicts = place.gate.judge(vec![step(with(push, "id", "another call")); 3]).await.unwrap();
    assert_eq!(verdicts.iter().map(|verdict| verdict.decision).collect::<Vec<_>>(), [Allow, Escalate, Escalate]);
    assert_eq!(verdicts[0].approval.as_ref(), Some(&ticket));
    assert!(verdicts[1].escalation == verdicts[2].escalation && verdicts[1].escalation.as_ref() != Some(&ticket));
    assert!(escalations.get(&ticket, None).await.unwrap().used);
    assert_eq!(escalations.list(false, None).await.unwrap()[0].evidence, verdicts[1].evidence);
}

#[tokio::test]
async fn an_approval_covers_nothing_else() {
    let place = Place::new("").await;
    let push = |tail| shell(&format!("git push --force https://{}@git.example.com/a.git main", secret(tail)));
    place.approved(&push("1111")).await;
    let mut other_tool = push("1111");
    other_tool["action"]["tool"] = json!("Shell");
    for other in [push("2222"), with(push("1111"), "agent", "other"), with(push("1111"), "cwd", "/srv"), other_tool] {
        assert_eq!(place.judge(other).await.decision, Escalate);
    }
    assert_eq!(place.judge(with(push("1111"), "output", secret("3333"))).await.decision, Revise);
    assert_eq!(place.judge(push("1111")).await.decision, Allow);
}

#[tokio::test]
async fn one_no_ends_it_and_a_revoked_yes_does_not_count() {
    let (place, push) = (Place::new("").await, shell(FORCE_PUSH));
    let (escalations, ledger) = (place.gate.escalations(), place.gate.ledger());
    let ticket = place.approved(&push).await;
    let (cy, di) = (place.identity("cy", Role::Operator).await, place.identity("di", Role::Operator).await);
    assert_eq!(escalations.reject(&ticket, &cy, Some("not today")).await.unwrap().status, Status::Rejected);
    assert!(escalations.approve(&ticket, &di, None).await.is_err());

    let again = place.judge(push).await;
    assert!(again.feedback.unwrap().contains("rejected"));
    let ticket = again.escalation.unwrap();
    escalations.approve(&ticket, &cy, None).await.unwrap();
    tokens::revoke(ledger, "cy").await.unwrap();
    assert!(escalations.reject(&ticket, &cy, None).await.is_err());
    assert_eq!(escalations.approve(&ticket, &di, None).await.unwrap().status, Status::Escalated);
}

#[tokio::test]
async fn silence_expires_to_no() {
    let place = Place::new("[gate]\napprovals = 1\nexpire_after = 0.000001").await;
    let (ana, escalations) = (place.identity("ana", Role::Operator).await, place.gate.escalations());
    let ticket = place.judge(shell(FORCE_PUSH)).await.escalation.unwrap();
    assert!(escalations.approve(&ticket, &ana, None).await.unwrap_err().to_string().contains("expired"));
    assert_ne!(place.judge(shell(FORCE_PUSH)).await.escalation.unwrap(), ticket);
    escalations.sweep().await.unwrap();
    escalations.sweep().await.unwrap();
    assert_eq!(place.records().await.iter().filter(|record| record["payload"]["status"] == "expired").count(), 2);
    assert_eq!(place.folder.path().join(".reflexion/ledger.db.escalations").read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn only_an_operator_sees_the_real_step_and_only_while_it_waits() {
    let place = Place::new("gate.approvals = 1").await;
    let command = format!("{FORCE_PUSH} -o {}", secret("1234"));
    let ticket = place.judge(shell(&command)).await.escalation.unwrap();
    let (ana, bot) = (place.identity("ana", Role::Operator).await, place.identity("bot", Role::Agent).await);
    let escalations = place.gate.escalations();
    escalations.sweep().await.unwrap();
    let real = escalations.get(&ticket, Some(&ana)).await.unwrap().real.unwrap();
    assert_eq!(real.action.unwrap().arguments["command"], command);
    assert!(!json!(escalations.get(&ticket, Some(&bot)).await.unwrap()).to_string().contains(&secret("")));
    let beside = place.folder.path().join(".reflexion");
    assert_eq!(beside.join("ledger.db.key").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(escalations.approve(&ticket, &ana, None).await.unwrap().status, Status::Approved);
    assert!(!beside.join("ledger.db.escalations").join(&ticket).exists());
    place.judge(shell(&format!("{command} --tags"))).await.escalation.unwrap();
    assert!(!place.stores(&secret("")));
}

#[tokio::test]
async fn gates_that_race_use_an_approval_once() {
    let (place, push) = (Place::new("").await, shell(FORCE_PUSH));
    place.approved(&push).await;
    let race = |_| async { open(&place.folder).await.judge(vec![step(push.clone())]).await.unwrap()[0].decision };
    let decisions = futures_util::future::join_all((0..6).map(race)).await;
    assert_eq!(decisions.iter().filter(|decision| **decision == Allow).count(), 1);
}

#[tokio::test]
async fn a_host_s_own_prompt_leaves_a_record_and_no_ticket() {
    let place = Place::new("").await;
    let verdict = place.gate.judge_asking_host(vec![step(shell(FORCE_PUSH))]).await.unwrap().remove(0);
    assert_eq!((verdict.decision, verdict.escalation), (Escalate, None));
    assert_eq!(place.records().await[0]["payload"]["status"], "escalated");
    assert!(place.gate.escalations().list(true, None).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_sweep_does_not_read_again_what_was_left_to_the_host() {
    let place = Place::new("").await;
    let pushes = (0..200).map(|branch| step(shell(&format!("{FORCE_PUSH}-{branch}"))));
    place.gate.judge_asking_host(pushes.collect()).await.unwrap();
    place.gate.escalations().sweep().await.unwrap();
    {
        let mut turn = place.gate.ledger().turn().await;
        let mut reading = turn.read().await.unwrap();
        assert_eq!(reading.derived("escalations-ended-through").await.unwrap(), Some(reading.last_seq().to_string()));
    }
    let ticket = place.judge(shell(FORCE_PUSH)).await.escalation.unwrap();
    assert_eq!(place.gate.escalations().list(false, None).await.unwrap()[0].id, ticket);
}

#[tokio::test]
async fn tokens_are_stored_hashed_and_names_stay_apart() {
    let place = Place::new("").await;
    let ledger = place.gate.ledger();
    let token = tokens::add(ledger, "ana", Role::Operator).await.unwrap();
    assert!(!place.stores(&token[4..]));
    for (name, role) in
        [("ANA", Role::Agent), ("", Role::Agent), ("a\nb", Role::Agent), ("ana@mail.net", Role::Operator)]
    {
        assert!(tokens::add(ledger, name, role).await.unwrap_err().is_usage(), "{name}");
    }
    tokens::revoke(ledger, &tokens::list(ledger).await.unwrap()[0].id).await.unwrap();
    assert!(matches!(tokens::identify(ledger, &token).await, Err(GateError::UnknownToken)));
}
