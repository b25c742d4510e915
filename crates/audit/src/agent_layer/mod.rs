//! The streams `orchestration` and `evidence`, which need no web app.

pub mod evidence;
mod hooks;
mod liveness;
mod recorded_runs;
mod routing;
mod servers;

use reflexion_core::{Inspection, Stream};

pub use self::servers::TOLD_BY_ORCHESTRATION;
use crate::Options;
use crate::scene::Scene;

/// A server, hook or router may be a route of the app.
pub fn needs_app(options: &Options) -> bool {
    options.has_source()
        && options.streams.contains(&Stream::Orchestration)
        && (servers::needs_app(options) || hooks::needs_app(options) || routing::needs_app(options))
}

pub async fn orchestration(scene: &Scene<'_>) -> Inspection {
    let mut inspection = servers::examine(scene).await;
    inspection.absorb(hooks::examine(scene).await);
    // Before routing, whose requests make agents run.
    inspection.absorb(liveness::examine(scene).await);
    inspection.absorb(routing::examine(scene).await);
    inspection
}
