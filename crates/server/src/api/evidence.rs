//! The ledger's records, labels on them, and the figures that they add up to.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use reflexion_core::gate::{Decision, Label};
use reflexion_gate::{labels, step_from_value};
use reflexion_ledger::{Event, Filter, LedgerError, Lookup, Page};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use super::gate::StepShape;
use super::{Listing, limit_of};
use crate::access::Operator;
use crate::app::{App, soon};
use crate::body::{Body, Named, Query, whole_number};
use crate::figures::{Figures, Range};
use crate::influx;
use crate::refusal::Refusal;

/// As in `reflexion ledger export`.
#[derive(Serialize, ToSchema)]
pub(super) struct Record {
    seq: i64,
    #[schema(format = DateTime)]
    recorded_at: String,
    event: String,
    #[schema(value_type = Value)]
    payload: Box<RawValue>,
    hash: String,
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(crate) struct Search {
    /// Such as `agent_step`.
    pub event: Option<String>,
    pub agent: Option<String>,
    pub decision: Option<Decision>,
    pub before: Option<i64>,
    /// With this the oldest come first, and otherwise the newest.
    pub after: Option<i64>,
    #[param(minimum = 1, maximum = 500)]
    pub limit: Option<usize>,
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Feedback {
    /// The verdict's.
    #[schema(value_type = i64)]
    evidence: Value,
    label: Label,
    #[schema(max_length = 2000)]
    reason: Option<String>,
    /// The step again. The verdict keeps only its beginning, so `calibrate --fit` needs this.
    #[schema(value_type = Option<StepShape>)]
    step: Option<Value>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Labelled {
    /// The label's own record.
    evidence: i64,
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Format {
    Json,
    Influx,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct View {
    range: Option<Range>,
    agent: Option<String>,
    format: Option<Format>,
}

impl Record {
    fn of(event: Event) -> Result<Self, LedgerError> {
        let (payload, recorded_at) = (event.parse()?, format!("{:.6}", event.recorded_at));
        Ok(Self { seq: event.seq, recorded_at, payload, event: event.name, hash: event.hash })
    }
}

impl Search {
    pub async fn page(&self, app: &App) -> Result<Page, Refusal> {
        let Self { event, agent, decision, before, after, limit } = self;
        let (event, agent, decision) = (event.as_deref(), agent.as_deref(), decision.map(Decision::as_str));
        let filter = Filter { event, agent, decision, before: *before, after: *after, escalated: false };
        let limit = limit_of(*limit, 500)?;
        soon(async { app.ledger().turn().await.read().await?.page(filter, limit).await }).await
    }
}

/// Checked against its hash.
pub(crate) async fn record_at(app: &App, seq: i64) -> Result<Event, Refusal> {
    let found = soon(async { app.ledger().turn().await.read().await?.find(Lookup::Seq(seq)).await }).await?.pop();
    found.ok_or_else(|| Refusal::not_found(format!("there is no record {seq}")))
}

/// List records
///
/// For operators.
#[utoipa::path(get, path = "/v1/evidence", tag = "evidence", params(Search),
    responses((status = 200, description = "A page of them.", body = Listing<Record>)))]
pub(super) async fn list_evidence(
    State(app): State<Arc<App>>,
    _: Operator,
    Query(search): Query<Search>,
) -> Result<Json<Listing<Record>>, Refusal> {
    let Page { events, next } = search.page(&app).await?;
    Ok(Json(Listing { items: events.into_iter().map(Record::of).collect::<Result<_, _>>()?, next }))
}

/// Read a record
///
/// For operators. One that does not match its hash is an error.
#[utoipa::path(get, path = "/v1/evidence/{seq}", tag = "evidence", params(("seq" = i64, Path)),
    responses((status = 200, description = "The record.", body = Record)))]
pub(super) async fn record(
    State(app): State<Arc<App>>,
    _: Operator,
    Named(seq): Named<i64>,
) -> Result<Json<Record>, Refusal> {
    Ok(Json(Record::of(record_at(&app, seq).await?)?))
}

/// Label a verdict
///
/// For operators. `reflexion calibrate` counts each verdict's last label.
#[utoipa::path(post, path = "/v1/feedback", tag = "evidence", request_body = Feedback,
    responses((status = 200, description = "It is recorded.", body = Labelled)))]
pub(super) async fn label(
    State(app): State<Arc<App>>,
    Operator(operator): Operator,
    body: Body<{ reflexion_gate::LARGEST_STEP }>,
) -> Result<Json<Labelled>, Refusal> {
    let Feedback { evidence, label, reason, step } = body.json(r#"{"evidence": NUMBER, "label": "good" or "bad"}"#)?;
    let evidence = whole_number(&evidence).ok_or_else(|| Refusal::bad_request("`evidence` must be a whole number"))?;
    let step = step.map(step_from_value).transpose().map_err(Refusal::bad_request)?;
    let evidence = soon(labels::add(&app.gate, &operator, evidence, label, reason.as_deref(), step.as_ref())).await?;
    Ok(Json(Labelled { evidence }))
}

/// The four figures
///
/// For operators: quality, risk, escalations and maturity, over the last 24 hours by default.
#[utoipa::path(get, path = "/v1/figures", tag = "evidence", params(View),
    responses((status = 200, description = "The figures, or with `influx` their points in line protocol.",
        content((Figures = "application/json"), (String = "text/plain")))))]
pub(super) async fn figures(
    State(app): State<Arc<App>>,
    _: Operator,
    Query(View { range, agent, format }): Query<View>,
) -> Result<Response, Refusal> {
    let figures = soon(Figures::read(&app, range.unwrap_or_default(), agent)).await?;
    Ok(if format == Some(Format::Influx) {
        influx::of_figures(&figures).into_response()
    } else {
        Json(figures).into_response()
    })
}
