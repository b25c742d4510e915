//! The streams that follow the crawl: the agent layer, security and privacy.

use reflexion_core::{Inspection, Report, Stream};

use crate::coverage::{self, Streams};
use crate::scene::Scene;
use crate::{Options, Progress, agent_layer, chat, privacy, security, shard};

const NEEDS_SOURCE: &str = "it needs the project's folder, and the target is a URL";

/// Whether one of these streams works on what exploring finds.
pub fn needs_pages(options: &Options) -> bool {
    let asked = |stream| options.streams.contains(&stream);
    asked(Stream::Security)
        || asked(Stream::Privacy)
        || (asked(Stream::Evidence) && agent_layer::evidence::needs_pages(options))
}

/// Those that work on the app as exploring has left it.
pub async fn examine(scene: &Scene<'_>, streams: &mut Streams, report: &mut Report) {
    let options = scene.world.options;
    if begin(options, Stream::Evidence, "Reading skills and agents") {
        let found = agent_layer::evidence::examine(scene).await;
        streams.set(Stream::Evidence, status(&found, "the project has no skills, agents or persona rules", None));
        coverage::absorb(report, found);
    }
    if !options.has_source() {
        streams.set(Stream::Orchestration, Err(NEEDS_SOURCE.to_owned()));
    } else if begin(options, Stream::Orchestration, "Trying the agent layer") {
        let found = agent_layer::orchestration(scene).await;
        let idle = "the project has no MCP servers, hooks, router or agents";
        streams.set(Stream::Orchestration, status(&found, idle, None));
        coverage::absorb(report, found);
    }
    if begin(options, Stream::Security, "Probing the inputs") {
        let mut found = security::examine(scene).await;
        found.absorb(chat::examine(scene).await);
        streams.set(Stream::Security, status(&found, "nothing was found to probe", without_app(scene)));
        coverage::absorb(report, found);
    }
}

/// It starts the app again, behind its own proxy.
pub async fn trace_personal_data(scene: &Scene<'_>, streams: &mut Streams, report: &mut Report) {
    if begin(scene.world.options, Stream::Privacy, "Tracing personal data") {
        let found = privacy::examine(scene).await;
        streams.set(Stream::Privacy, status(&found, "no input was found to put data through", without_app(scene)));
        coverage::absorb(report, found);
    }
}

/// Announces the stream, if this run is to take it.
fn begin(options: &Options, stream: Stream, stage: &'static str) -> bool {
    let is_due = options.streams.contains(&stream) && (options.leads() || !shard::LED.contains(&stream));
    if is_due {
        (options.progress)(Progress::Stage(stage));
    }
    is_due
}

fn without_app(scene: &Scene<'_>) -> Option<String> {
    scene.world.lab.err().map(|why| format!("what needs the app was left out: {why}"))
}

/// What a stream that ran left out, or why it did not run.
fn status(found: &Inspection, idle: &str, left_out: Option<String>) -> Result<Option<String>, String> {
    if found.tested > 0 || !found.findings.is_empty() {
        return Ok(left_out);
    }
    let gap = found.gaps.first().map(|gap| format!("{}: {}", gap.what, gap.why));
    Err(gap.or(left_out).unwrap_or_else(|| idle.to_owned()))
}
