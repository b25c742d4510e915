//! Quality alone, risk alone, and a look at a tool's result.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use futures_util::FutureExt;
use reflexion_core::gate::{Action, Assessment, Components, Decision, Signal, Step};
use reflexion_gate::events::Role;
use reflexion_gate::review::{self, Inspection};
use reflexion_gate::{Preview, step_from_value, value_from_json};
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::gate::{StepShape, step_in};
use crate::access::{Agent, Caller};
use crate::app::{App, soon};
use crate::body::{Body, whole_number};
use crate::refusal::Refusal;

#[derive(Serialize, ToSchema)]
pub(super) struct Quality {
    /// Null for a step with no output.
    quality: Option<f64>,
    confidence: f64,
    components: Components,
    /// What the context does not support.
    signals: Vec<Signal>,
    scorer: String,
    notes: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Risk {
    risk: f64,
    harm: f64,
    distrust: f64,
    /// What the policy makes of the step, before any approval.
    decision: Decision,
    signals: Vec<Signal>,
}

/// It can have a step's `id`, `workflow` and `cwd` too.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes what `result_in` reads")]
pub(super) struct ToolResult {
    action: Action,
    /// The result: a text, a list of texts, or any JSON. It can be called `output` or `result` instead.
    context: Value,
    /// How much of its end was left out for its size.
    unscanned_bytes: Option<usize>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Clean,
    Warn,
    Withhold,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Inspected {
    outcome: Outcome,
    reason: Option<String>,
}

/// Score a step's quality
///
/// For any token. Nothing is recorded. Another gate's `remote` scorer can call this.
#[utoipa::path(post, path = "/v1/quality", tag = "gate", request_body = StepShape,
    responses((status = 200, description = "Its quality.", body = Quality)))]
pub(super) async fn quality(State(app): State<Arc<App>>, _: Caller, body: Body) -> Result<Json<Quality>, Refusal> {
    let (size, own) = (body.bytes.len(), app.clone());
    let scoring = async move { Ok((own.gate.score(&step_in(&body.bytes)?).await?, body.room)) };
    let Assessment { quality, confidence, components, signals, scorer, notes, .. } =
        app.compute(size, scoring).await?.0;
    Ok(Json(Quality { quality, confidence, components, signals, scorer, notes }))
}

/// Score a step's risk
///
/// For any token. Nothing is recorded, and no escalation is opened, so the answer permits nothing.
#[utoipa::path(post, path = "/v1/risk", tag = "gate", request_body = StepShape,
    responses((status = 200, description = "Its risk.", body = Risk)))]
pub(super) async fn risk(State(app): State<Arc<App>>, caller: Caller, body: Body) -> Result<Json<Risk>, Refusal> {
    let (size, own) = (body.bytes.len(), app.clone());
    let scoring = async move {
        let step = step_in(&body.bytes)?;
        // An operator may ask how the rules for any agent would take it.
        let agent = if caller.identity.role == Role::Agent { Some(caller.identity.name) } else { step.agent.clone() };
        Ok((own.gate.preview(Step { agent, ..step }).await?, body.room))
    };
    let Preview { assessment, decision, risk, harm, distrust } = app.compute(size, scoring).await?.0;
    Ok(Json(Risk { risk, harm, distrust, decision, signals: assessment.signals }))
}

/// Scan a tool's result
///
/// For agents, after a call has run. It looks for planted instructions and secrets, and records that the call ran.
#[utoipa::path(post, path = "/v1/results", tag = "gate", request_body = ToolResult,
    responses((status = 200, description = "Whether the agent should read it.", body = Inspected)))]
pub(super) async fn inspect(
    State(app): State<Arc<App>>,
    Agent(caller): Agent,
    body: Body,
) -> Result<Json<Inspected>, Refusal> {
    let (size, own) = (body.bytes.len(), app.clone());
    let scanning = async move {
        let (step, unscanned_bytes) = result_in(&body.bytes).map_err(Refusal::bad_request)?;
        let step = Step { agent: Some(caller.identity.name), ..step };
        let mut inspecting = std::pin::pin!(review::inspect(&own.gate, step, unscanned_bytes));
        // The scan comes before its first wait, and its time is not the store's.
        let inspection = match inspecting.as_mut().now_or_never() {
            Some(done) => done?,
            None => soon(inspecting).await?,
        };
        Ok((inspection, body.room))
    };
    Ok(Json(match app.compute(size, scanning).await?.0 {
        Inspection::Clean => Inspected { outcome: Outcome::Clean, reason: None },
        Inspection::Warn(why) => Inspected { outcome: Outcome::Warn, reason: Some(why) },
        Inspection::Withhold(why) => Inspected { outcome: Outcome::Withhold, reason: Some(why) },
    }))
}

/// The step with the result as its context. A result that was not found must not pass for a clean one.
fn result_in(json: &[u8]) -> Result<(Step, usize), String> {
    let Value::Object(fields) = value_from_json(json)? else { return Err("the body must be a JSON object".into()) };
    let is_result = |key: &str| ["context", "output", "result"].iter().any(|name| key.eq_ignore_ascii_case(name));
    let (results, mut call): (Map<_, _>, Map<_, _>) = fields.into_iter().partition(|(key, _)| is_result(key));
    let unscanned = call.remove("unscanned_bytes").filter(|count| !count.is_null()).unwrap_or(0.into());
    let unscanned_bytes = whole_number(&unscanned).and_then(|count| count.try_into().ok());
    let unscanned_bytes = unscanned_bytes.ok_or("`unscanned_bytes` must be a whole number, from 0")?;
    let mut step = step_from_value(call.into()).map_err(|why| format!("a result needs its `action`: {why}"))?;
    if results.is_empty() && step.context.is_empty() {
        return Err("there is no result; give it as `context`".into());
    }
    let parts = results.into_iter().flat_map(|(_, it)| if let Value::Array(parts) = it { parts } else { vec![it] });
    step.context.extend(parts.map(|part| if let Value::String(text) = part { text } else { part.to_string() }));
    Ok((step, unscanned_bytes))
}
