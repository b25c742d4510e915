//! How an audit's report reaches the user, and the exit code that goes with it.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use reflexion_core::{PromiseStatus, Report, Stream, StreamStatus};
use reflexion_engine::{Engine, Error, Finished};
use reflexion_report::Format;

use crate::exit::{Exit, Problem};
use crate::{output, target};

#[derive(Args)]
pub struct Delivery {
    /// text, json, markdown, html, sarif or junit
    #[arg(long, default_value = "text")]
    format: Format,
    /// Write the report to a file instead of standard output
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Give exit 3 if the run was cut short, a written promise was skipped, or axe-core was missing
    #[arg(long)]
    strict: bool,
}

impl Delivery {
    /// Whatever would lose the result is found out before the work, not after it.
    pub fn check(&self) -> Result<(), Problem> {
        let Some(path) = &self.output else { return Ok(()) };
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        let writable = folder.and_then(|()| std::fs::OpenOptions::new().create(true).append(true).open(path));
        writable.map(drop).map_err(|error| Problem::usage(format!("cannot write to {}: {error}", path.display())))
    }

    pub async fn finish(self, finished: Result<Finished, Error>, engine: Engine) -> Result<Exit, Problem> {
        let closed = engine.close().await;
        let Finished { report, filed, recorded } = finished?;
        let exit = self.deliver(&report)?;
        let (filed, here) = (filed?, target::here()?);
        let html = &filed.project.html;
        output::note(&format!("The report with screenshots is {}", html.strip_prefix(&here).unwrap_or(html).display()));
        if let Some(folder) = filed.personal.as_ref().and_then(|copy| copy.html.parent()) {
            output::note(&format!("Your own copy is in {}", folder.display()));
        }
        recorded.and(closed)?;
        Ok(exit)
    }

    pub fn deliver(self, report: &Report) -> Result<Exit, Problem> {
        let Self { format, output: file, strict } = self;
        let colour = file.is_none()
            && std::io::stdout().is_terminal()
            && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
        let rendered = reflexion_report::render(report, format, colour);
        match &file {
            Some(path) => std::fs::write(path, rendered)
                .map_err(|error| Problem::tool(format!("cannot write to {}: {error}", path.display())))?,
            None => output::print(&rendered)?,
        }
        // The text report has these in it already.
        if file.is_some() || format != Format::Text {
            report
                .run
                .failure
                .iter()
                .flat_map(|failure| &failure.output)
                .for_each(|line| output::note(&format!("  | {line}")));
            output::note(&reflexion_report::summary(report));
        }
        let exit = exit_for(report);
        match shortfall(report).filter(|_| strict && exit == Exit::Clean) {
            Some(why) => Ok(Problem::tool(format!("--strict was given, and {why}")).report()),
            None => Ok(exit),
        }
    }
}

fn exit_for(report: &Report) -> Exit {
    if report.run.failure.is_some() {
        Exit::CouldNotWork
    } else if report.failing(report.run.fail_on).next().is_some() {
        Exit::Found
    } else if report.run.lacked_browser() {
        Exit::CouldNotWork
    } else {
        Exit::Clean
    }
}

/// What the user asked to have tested, and was not.
fn shortfall(report: &Report) -> Option<String> {
    let mut written = report.promises.iter().chain(&report.workflows).filter(|promise| promise.written.is_some());
    let skipped = written.find(|promise| promise.status == PromiseStatus::Skipped);
    let accessibility = report.streams.iter().find(|stream| stream.name == Stream::Accessibility);
    let in_part = accessibility.filter(|stream| stream.status == StreamStatus::Ran).and_then(|it| it.reason.as_ref());
    let reasons = [
        report.run.partial.as_ref().map(|why| format!("the run was cut short: {why}")),
        skipped.map(|it| format!("`{}` was skipped: {}", it.id, it.reason.as_deref().unwrap_or_default())),
        in_part.map(|why| format!("of accessibility, {why}")),
    ];
    reasons.into_iter().flatten().next()
}
