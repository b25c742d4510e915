//! The JSON API. One list makes both the routes and their OpenAPI document.

mod audits;
mod conditions;
mod escalations;
mod evidence;
mod gate;
mod proxy;
mod scores;
mod service;

use std::sync::Arc;

use axum::{Extension, Router};
use serde::Serialize;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{ContentBuilder, Ref, ResponseBuilder};
use utoipa::{OpenApi, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

pub(crate) use self::audits::{AuditEntry, audit_page, drift_of};
pub(crate) use self::escalations::{Which, escalation_page};
pub(crate) use self::evidence::{Search, record_at};
use crate::app::App;
use crate::refusal::Refusal;

#[derive(OpenApi)]
#[openapi(
    info(title = "Reflexion", description = "Scores agents' steps, and sends the dangerous ones to people."),
    security(("token" = [])),
    components(schemas(Refusal, Which, crate::figures::Range, evidence::Format))
)]
struct Document;

/// One page of a list.
#[derive(Serialize, ToSchema)]
pub(crate) struct Listing<T> {
    pub items: Vec<T>,
    /// Pass it as `before`, or as `after` if that was given, for the next page. Null on the last.
    pub next: Option<i64>,
}

fn limit_of(limit: Option<usize>, most: usize) -> Result<usize, Refusal> {
    let limit = Some(limit.unwrap_or(50)).filter(|limit| (1..=most).contains(limit));
    limit.ok_or_else(|| Refusal::bad_request(format!("`limit` is from 1 to {most}")))
}

pub(crate) fn routes() -> Router<Arc<App>> {
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(gate::judge))
        .routes(routes!(scores::quality))
        .routes(routes!(scores::risk))
        .routes(routes!(scores::inspect))
        .routes(routes!(evidence::label))
        .routes(routes!(escalations::list_escalations))
        .routes(routes!(escalations::escalation))
        .routes(routes!(escalations::approve))
        .routes(routes!(escalations::reject))
        .routes(routes!(evidence::list_evidence))
        .routes(routes!(evidence::record))
        .routes(routes!(evidence::figures))
        .routes(routes!(audits::list_audits))
        .routes(routes!(audits::audit))
        .routes(routes!(audits::drift))
        .routes(routes!(proxy::chat))
        .routes(routes!(proxy::responses))
        .routes(routes!(proxy::models))
        .routes(routes!(service::health))
        .routes(routes!(service::metrics))
        .routes(routes!(service::openapi))
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    let refusal = ContentBuilder::new().schema(Some(Ref::from_schema_name("Refusal"))).build();
    let refusal = ResponseBuilder::new().description("It was not done.").content("application/json", refusal).build();
    // The proxy passes on errors in OpenAI's shape.
    let own = document.paths.paths.values_mut().flat_map(|path| path.get.iter_mut().chain(&mut path.post));
    for operation in own.filter(|operation| !operation.tags.iter().flatten().any(|tag| tag == "proxy")) {
        operation.responses.responses.insert("default".into(), refusal.clone().into());
    }
    let mut document = serde_json::to_value(document).expect("the document holds only JSON values");
    conditions::add(&mut document);
    let json = format!("{document:#}");
    router.layer(Extension(service::OpenApiJson(json.into())))
}
