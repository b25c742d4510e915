//! The streams that follow the crawl: the agent layer, security and privacy.

use reflexion_core::{Inspection, Report, Stream};

use crate::coverage::{self, Streams};
use crate::scene::Scene;
use crate::{Options, Progress, agent_layer, chat, privacy, security, shard};

/// Those that work on the app as exploring has left it.
pub const ON_THIS_APP: &[Stream] = &[Stream::Evidence, Stream::Orchestration, Stream::Security];
const NEEDS_SOURCE: &str = "it needs the project's folder, and the target is a URL";

/// Whether one of these streams works on what exploring finds.
pub fn needs_pages(options: &Options) -> bool {
    let asked = |stream| options.streams.contains(&stream);
    asked(Stream::Security)
        || asked(Stream::Privacy)
        || (asked(Stream::Evidence) && agent_layer::evidence::needs_pages(options))
}

pub async fn examine(scene: &Scene<'_>, turn: &[Stream], streams: &mut Streams, report: &mut Report) {
    let options = scene.world.options;
    let is_due = |stream| {
        turn.contains(&stream)
            && options.streams.contains(&stream)
            && (options.leads() || !shard::LED.contains(&stream))
    };
    let begin = |stream, stage| is_due(stream).then(|| (options.progress)(Progress::Stage(stage)));
    if !options.has_source() {
        streams.set(Stream::Orchestration, Err(NEEDS_SOURCE.to_owned()));
    }
    let no_app = scene.world.lab.err().map(|why| format!("what needs the app was left out: {why}"));
    let mut close = |stream, inspection: Inspection, idle: &str, part: Option<String>| {
        let ran = inspection.tested > 0 || !inspection.findings.is_empty();
        let gap = inspection.gaps.first().map(|gap| format!("{}: {}", gap.what, gap.why));
        streams.set(stream, if ran { Ok(part) } else { Err(gap.or(part).unwrap_or_else(|| idle.to_owned())) });
        coverage::absorb(report, inspection);
    };
    if begin(Stream::Evidence, "Reading skills and agents").is_some() {
        let found = agent_layer::evidence::examine(scene).await;
        close(Stream::Evidence, found, "the project has no skills, agents or persona rules", None);
    }
    if options.has_source() && begin(Stream::Orchestration, "Trying the agent layer").is_some() {
        let found = agent_layer::orchestration(scene).await;
        close(Stream::Orchestration, found, "the project has no MCP servers, hooks, router or agents", None);
    }
    if begin(Stream::Security, "Probing the inputs").is_some() {
        let mut found = security::examine(scene).await;
        found.absorb(chat::examine(scene).await);
        close(Stream::Security, found, "nothing was found to probe", no_app.clone());
    }
    if begin(Stream::Privacy, "Tracing personal data").is_some() {
        close(Stream::Privacy, privacy::examine(scene).await, "no input was found to put data through", no_app);
    }
}
