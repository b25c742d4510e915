//! The queue: listing, waiting and deciding.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use jiff::Timestamp;
use reflexion_gate::events::{EscalationRecord, Role, Status};
use reflexion_gate::tokens::Identity;
use reflexion_gate::{Escalation, GateError};
use reflexion_ledger::Filter;
use serde::Deserialize;
use tokio::time::{Instant, timeout_at};
use utoipa::{IntoParams, ToSchema};

use super::{Listing, limit_of};
use crate::access::{Caller, Operator};
use crate::app::{App, soon};
use crate::body::{Body, Named, Query};
use crate::refusal::Refusal;

/// Room for the longest reason in emoji, each of which JSON may write in 12 bytes.
const LARGEST_GROUNDS: usize = 32 << 10;
const LONGEST_WAIT: f64 = 60.0;
/// A page ends with the real step that takes it past this many bytes.
const LARGEST_PAGE: usize = 4 << 20;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Which {
    #[default]
    Escalated,
    All,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Selection {
    /// Those that wait, by default.
    status: Option<Which>,
    before: Option<i64>,
    #[param(minimum = 1, maximum = 500)]
    limit: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Patience {
    /// Seconds to hold the answer back while the status is `escalated`.
    #[param(minimum = 0, maximum = 60)]
    wait: Option<f64>,
}

/// Any other field is refused, so that `"approved": false` cannot pass for a yes.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Grounds {
    /// It goes into the ledger.
    #[schema(max_length = 2000)]
    reason: Option<String>,
}

/// Newest first. Without a viewer, the steps are masked.
pub(crate) async fn escalation_page(
    app: &App,
    viewer: Option<&Identity>,
    which: Which,
    before: Option<i64>,
    limit: usize,
) -> Result<Listing<Escalation>, GateError> {
    let mut turn = app.ledger().turn().await;
    let mut reading = turn.read().await?;
    let (tickets, has_more): (Vec<(i64, String)>, bool) = if which == Which::All {
        let page = reading.page(Filter { escalated: true, before, ..Filter::default() }, limit).await?;
        let tickets = page.events.iter().map(|event| Ok((event.seq, event.parse::<EscalationRecord>()?.id)));
        (tickets.collect::<Result<_, GateError>>()?, page.next.is_some())
    } else {
        app.follow_escalations(&mut reading).await?;
        let (open, end) = (app.open.lock().await, before.unwrap_or(i64::MAX).min(reading.last_seq() + 1));
        let mut older = open.waiting(reading.now()).into_iter().rev().filter(|(seq, _)| *seq < end);
        (older.by_ref().take(limit).map(|(seq, ticket)| (seq, ticket.to_owned())).collect(), older.next().is_some())
    };
    let (mut items, mut bytes) = (Vec::new(), 0);
    for (index, (seq, ticket)) in tickets.iter().enumerate() {
        let escalation = app.gate.escalations().within(&mut reading, ticket, viewer).await?;
        bytes += escalation.real.as_ref().map_or(0, |real| serde_json::json!(real).to_string().len());
        items.push(escalation);
        let is_last = index + 1 == tickets.len();
        if if is_last { has_more } else { bytes > LARGEST_PAGE } {
            return Ok(Listing { items, next: Some(*seq) });
        }
    }
    Ok(Listing { items, next: None })
}

impl App {
    /// As soon as it no longer waits, or when the time is up or the server stops.
    pub async fn await_decision(
        &self,
        ticket: &str,
        viewer: &Identity,
        longest: Duration,
    ) -> Result<Escalation, Refusal> {
        let (deadline, mut decided) = (Instant::now() + longest, self.decided.subscribe());
        loop {
            let escalation = match soon(self.gate.escalations().get(ticket, Some(viewer))).await {
                Ok(found) if viewer.role == Role::Operator || found.agent.as_ref() == Some(&viewer.name) => found,
                Err(why) if why.code != "not_found" => return Err(why),
                // Another agent's is not told apart from one that does not exist.
                _ => return Err(Refusal::not_found("there is no such escalation")),
            };
            if escalation.status != Status::Escalated || Instant::now() >= deadline || self.stopping.is_cancelled() {
                return Ok(escalation);
            }
            let left = Duration::try_from(escalation.expires_at.duration_since(Timestamp::now())).unwrap_or_default();
            let wake = deadline
                .min(Instant::now() + left.clamp(Duration::from_millis(100), longest.max(Duration::from_millis(100))));
            let ending =
                async { while decided.changed().await.is_ok() && self.open.lock().await.is_waiting(&escalation.id) {} };
            self.stopping.run_until_cancelled(timeout_at(wake, ending)).await;
        }
    }

    pub async fn decide(
        &self,
        ticket: &str,
        operator: &Identity,
        approves: bool,
        reason: Option<&str>,
    ) -> Result<Escalation, Refusal> {
        let queue = self.gate.escalations();
        match approves {
            true => soon(queue.approve(ticket, operator, reason)).await,
            false => soon(queue.reject(ticket, operator, reason)).await,
        }
    }
}

/// List escalations
///
/// For operators. Newest first.
#[utoipa::path(get, path = "/v1/escalations", tag = "escalations", params(Selection),
    responses((status = 200, description = "A page of them.", body = Listing<Escalation>)))]
pub(super) async fn list_escalations(
    State(app): State<Arc<App>>,
    Operator(operator): Operator,
    Query(Selection { status, before, limit }): Query<Selection>,
) -> Result<Json<Listing<Escalation>>, Refusal> {
    let page = escalation_page(&app, Some(&operator), status.unwrap_or_default(), before, limit_of(limit, 500)?);
    soon(page).await.map(Json)
}

/// Read an escalation, or wait for its end
///
/// For its agent, and for operators. After `approved`, send the identical step to the gate again: it is allowed once.
#[utoipa::path(get, path = "/v1/escalations/{id}", tag = "escalations", params(("id" = String, Path), Patience),
    responses((status = 200, description = "As it stands.", body = Escalation)))]
pub(super) async fn escalation(
    State(app): State<Arc<App>>,
    caller: Caller,
    Named(id): Named<String>,
    Query(Patience { wait }): Query<Patience>,
) -> Result<Json<Escalation>, Refusal> {
    let seconds = Some(wait.unwrap_or(0.0)).filter(|seconds| (0.0..=LONGEST_WAIT).contains(seconds));
    let seconds = seconds.ok_or_else(|| Refusal::bad_request("`wait` is from 0 to 60 seconds"))?;
    app.await_decision(&id, &caller.identity, Duration::from_secs_f64(seconds.abs())).await.map(Json)
}

/// Say yes
///
/// For operators. It is approved once enough different ones have.
#[utoipa::path(post, path = "/v1/escalations/{id}/approve", tag = "escalations", params(("id" = String, Path)),
    request_body = Option<Grounds>, responses((status = 200, description = "As it now stands.", body = Escalation)))]
pub(super) async fn approve(
    State(app): State<Arc<App>>,
    Operator(operator): Operator,
    Named(id): Named<String>,
    body: Body<LARGEST_GROUNDS>,
) -> Result<Json<Escalation>, Refusal> {
    app.decide(&id, &operator, true, reason_in(&body)?.as_deref()).await.map(Json)
}

/// Say no
///
/// For operators. One rejection ends it, also after an approval that has not been used.
#[utoipa::path(post, path = "/v1/escalations/{id}/reject", tag = "escalations", params(("id" = String, Path)),
    request_body = Option<Grounds>, responses((status = 200, description = "As it now stands.", body = Escalation)))]
pub(super) async fn reject(
    State(app): State<Arc<App>>,
    Operator(operator): Operator,
    Named(id): Named<String>,
    body: Body<LARGEST_GROUNDS>,
) -> Result<Json<Escalation>, Refusal> {
    app.decide(&id, &operator, false, reason_in(&body)?.as_deref()).await.map(Json)
}

fn reason_in(body: &Body<LARGEST_GROUNDS>) -> Result<Option<String>, Refusal> {
    Ok(body.json::<Option<Grounds>>(r#"{"reason": "…"}"#)?.and_then(|grounds| grounds.reason))
}
