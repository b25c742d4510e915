//! How an audit's report reaches the user, and the exit code that goes with it.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use reflexion_core::Report;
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
        let Self { format, output: file } = self;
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
        Ok(exit_for(report))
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
