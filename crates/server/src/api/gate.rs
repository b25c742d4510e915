//! Steps in, recorded verdicts out.

use std::sync::Arc;
use std::time::Instant;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use reflexion_core::gate::{Action, Step};
use reflexion_gate::{LARGEST_STEP, Verdict, step_from_json};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use crate::access::{Caller, KnownAgent};
use crate::app::App;
use crate::body::{Body, Query, SMALL_BODY};
use crate::recorder::{Key, Recorded};
use crate::refusal::Refusal;

pub(super) const LARGEST_BATCH: usize = 1000;

/// It needs `output` or `action`. Its `agent` is the token's name, whatever it says.
#[derive(ToSchema)]
#[schema(as = Step)]
#[expect(dead_code, reason = "it only describes what `step_from_json` reads")]
pub(super) struct StepShape {
    id: Option<Name>,
    workflow: Option<Name>,
    /// The task.
    input: Option<String>,
    context: Option<Sources>,
    /// What the agent said.
    output: Option<String>,
    action: Option<Action>,
    /// The folder in which the action would run.
    cwd: Option<String>,
    /// What the step cost.
    tokens: Option<u64>,
}

/// What the output must rest on.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes")]
enum Sources {
    One(String),
    Several(Vec<serde_json::Value>),
    #[schema(value_type = Object)]
    Data(()),
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes")]
enum Name {
    Text(String),
    Number(f64),
}

/// One step, or from 1 to 1000.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes")]
enum Steps {
    #[schema(value_type = StepShape)]
    One(()),
    #[schema(value_type = Vec<StepShape>)]
    Batch(()),
}

/// One verdict for one step, and a list for a list.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum Verdicts {
    One(Box<Verdict>),
    Batch(Vec<Verdict>),
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Options {
    /// Add what the policy weighed, as `reasons`.
    explain: Option<bool>,
}

/// Judge a step, or a batch
///
/// For agents. The answer comes once the verdicts are on the disk. A batch is recorded whole or not at all.
#[utoipa::path(post, path = "/v1/gate", tag = "gate", request_body = Steps,
    params(Options, ("Idempotency-Key" = Option<String>, Header,
        description = "For 24 hours, the same key and body get the first answer again and record nothing.")),
    responses((status = 200, description = "The verdicts.", body = Verdicts,
        headers(("Idempotent-Replayed" = bool, description = "Present if this is an earlier answer.")))))]
pub(super) async fn judge(
    State(app): State<Arc<App>>,
    KnownAgent(caller): KnownAgent,
    Query(options): Query<Options>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Refusal> {
    let key = match headers.get("idempotency-key").map(HeaderValue::to_str) {
        None => None,
        Some(Ok(key)) if (1..=255).contains(&key.len()) => {
            Some(Key::new(app.gate.vault(), &caller.identity.name, key, &body.bytes)?)
        }
        Some(_) => return Err(Refusal::bad_request("an Idempotency-Key is 1 to 255 ASCII characters")),
    };
    let (is_batch, size) = (body.trimmed().starts_with(b"["), body.bytes.len());
    let read = move || Ok((if is_batch { batch_in(&body)? } else { vec![step_in(&body.bytes)?] }, body.room));
    let Recorded { mut verdicts, replayed } = app.judge(&caller, size, read, key).await?;
    if options.explain != Some(true) {
        verdicts.iter_mut().for_each(|verdict| verdict.reasons.clear());
    }
    let answer = match verdicts.pop_if(|_| !is_batch) {
        Some(verdict) => Verdicts::One(Box::new(verdict)),
        None => Verdicts::Batch(verdicts),
    };
    Ok((replayed.then_some([("idempotent-replayed", "true")]), Json(answer)).into_response())
}

impl App {
    /// `read` gives the steps, which take about `size` bytes, and whatever must be held until they are recorded.
    pub async fn judge<Held: Send + 'static>(
        self: &Arc<Self>,
        caller: &Caller,
        size: usize,
        read: impl FnOnce() -> Result<(Vec<Step>, Held), Refusal> + Send + 'static,
        key: Option<Key>,
    ) -> Result<Recorded, Refusal> {
        let (started, app, agent) = (Instant::now(), self.clone(), caller.identity.name.clone());
        let weighing = async move {
            let (mut steps, held) = read()?;
            steps.iter_mut().for_each(|step| step.agent = Some(agent.clone()));
            Ok((app.gate.weigh(steps).await?, held))
        };
        let (weighed, _held) = self.compute(size, weighing).await?;
        let recorded = self.record(caller, weighed, key).await?;
        if !recorded.replayed {
            self.metrics.count_verdicts(&caller.identity.name, &recorded.verdicts, started.elapsed());
        }
        Ok(recorded)
    }

    /// Runs work on this many bytes where it holds up no other request.
    pub async fn compute<T: Send + 'static>(
        &self,
        size: usize,
        work: impl Future<Output = Result<T, Refusal>> + Send + 'static,
    ) -> Result<T, Refusal> {
        if size <= SMALL_BODY {
            return work.await;
        }
        let (place, runtime) = (self.heavy_work.clone().acquire_owned().await, tokio::runtime::Handle::current());
        let done = tokio::task::spawn_blocking(move || (runtime.block_on(work), place)).await;
        done.map_err(|_| Refusal::internal("the gate failed on this request"))?.0
    }
}

pub(super) fn step_in(json: &[u8]) -> Result<Step, Refusal> {
    step_from_json(json).map_err(if json.len() > LARGEST_STEP { Refusal::too_large } else { Refusal::bad_request })
}

fn batch_in(body: &Body) -> Result<Vec<Step>, Refusal> {
    let items: Vec<&RawValue> = serde_json::from_slice(body.trimmed()).map_err(|error| {
        Refusal::bad_request(format!(
            "the batch is not valid JSON; see line {}, column {}",
            error.line(),
            error.column()
        ))
    })?;
    match items.len() {
        0 => return Err(Refusal::bad_request("the batch has no step")),
        count if count > LARGEST_BATCH => {
            return Err(Refusal::too_large(format!("a batch has at most {LARGEST_BATCH} steps, and this has {count}")));
        }
        _ => {}
    }
    let step = |(index, json): (usize, &RawValue)| {
        let named = |why: Refusal| Refusal { error: format!("step {} of the batch: {why}", index + 1), ..why };
        step_in(json.get().as_bytes()).map_err(named)
    };
    items.into_iter().enumerate().map(step).collect()
}
