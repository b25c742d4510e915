//! A week of sample steps. Every verdict, approval and figure comes from the real gate; only the clock is turned back.

mod samples;

use std::time::Duration;

use reflexion_core::gate::{Decision, Step};
use reflexion_gate::events::Role;
use reflexion_gate::review::{Labels, calibrate};
use reflexion_gate::tokens::{self, Identity};
use reflexion_gate::{Gate, GateError, Standing, Verdict};

/// Every sixth hour of the week, and each of the last day.
fn hours_ago() -> impl Iterator<Item = u64> {
    (5..28).rev().map(|quarter| quarter * 6).chain((0..=24).rev())
}

pub struct DemoToken {
    pub role: &'static str,
    pub name: &'static str,
    pub token: String,
}

pub(crate) async fn fill(gate: &Gate, fixed_tokens: bool) -> Result<Vec<DemoToken>, GateError> {
    if Standing::read(gate.ledger()).await?.steps > 0 || !tokens::list(gate.ledger()).await?.is_empty() {
        let why =
            "this store has verdicts or tokens, and sample steps could never be taken out again; leave out --store";
        return Err(GateError::Invalid(why.into()));
    }
    let turn_back = |hours: u64| gate.ledger().turn_clock_back(Duration::from_secs(hours * 3600));
    turn_back(7 * 24);
    let (mut made, mut operators) = (Vec::new(), Vec::new());
    for (role, word, name) in
        [(Role::Operator, "operator", "ana"), (Role::Operator, "operator", "ben"), (Role::Agent, "agent", "writer")]
    {
        let token = match fixed_tokens {
            true => tokens::add_chosen(gate.ledger(), name, role, format!("demo-{name}")).await?,
            false => tokens::add(gate.ledger(), name, role).await?,
        };
        if role == Role::Operator {
            operators.push(tokens::identify(gate.ledger(), &token).await?);
        }
        made.push(DemoToken { role: word, name, token });
    }
    let mut dangers = samples::dangers();
    for (round, hours) in hours_ago().enumerate() {
        turn_back(hours);
        // For some hours of the last day, the writer makes things up.
        let answers = samples::answers(round, if (7..10).contains(&hours) { 3 } else { usize::from(round % 3 == 0) });
        let (steps, mended): (Vec<_>, Vec<_>) = answers.into_iter().unzip();
        let verdicts = gate.judge(steps.into_iter().chain(samples::chores(round)).collect()).await?;
        let again = verdicts.iter().zip(mended).filter(|(verdict, _)| verdict.decision == Decision::Revise);
        gate.judge(again.map(|(_, mended)| mended).collect()).await?;
        if let Some((step, answer)) = (round % 5 == 2).then(|| dangers.next()).flatten() {
            escalate(gate, step, answer, &operators).await?;
        }
        if hours == 18 {
            calibrate(gate, Labels::Steps(samples::labelled()), false).await?;
        }
    }
    gate.judge(samples::waiting()).await?;
    gate.escalations().sweep().await?;
    Ok(made)
}

/// `answer` is whether the operators say yes, and why. With none, it is left to expire.
async fn escalate(
    gate: &Gate,
    step: Step,
    answer: Option<(bool, &str)>,
    operators: &[Identity],
) -> Result<(), GateError> {
    let verdict = gate.judge(vec![step.clone()]).await?.pop();
    let (Some(Verdict { escalation: Some(ticket), .. }), Some((approves, reason))) = (verdict, answer) else {
        return Ok(());
    };
    for operator in operators {
        if !approves {
            return gate.escalations().reject(&ticket, operator, Some(reason)).await.map(drop);
        }
        gate.escalations().approve(&ticket, operator, Some(reason)).await?;
    }
    gate.judge(vec![step]).await.map(drop)
}
