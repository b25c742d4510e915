use std::path::{Path, PathBuf};

use clap::Args;
use reflexion_audit::{Shards, Target};
use reflexion_core::{REPORT_SCHEMA, Report, Severity};
use reflexion_engine::Engine;
use reflexion_project::Project;

use super::audit::Consent;
use crate::delivery::Delivery;
use crate::exit::{Exit, Problem};
use crate::target;

#[derive(Args)]
pub struct Arguments {
    /// The JSON report of every shard; or that of one whole audit, to print it in another format
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    delivery: Delivery,
    /// The lowest severity that gives exit 1 [default: that of the audit]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
    /// The project that the shards audited, for its baseline, its ledger and the advice
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
}

fn read(file: &Path) -> Result<(String, Report), Problem> {
    let name = file.display().to_string();
    let text = reflexion_project::read_text(file)?;
    match serde_json::from_str::<Report>(&text) {
        Ok(report) if report.schema <= REPORT_SCHEMA => Ok((name, report)),
        Ok(report) => {
            Err(Problem::usage(format!("{name} is of Reflexion {}, which is newer than this one", report.run.version)))
        }
        Err(error) => {
            Err(Problem::usage(format!("{name} is not a report of `reflexion audit --format json`: {error}")))
        }
    }
}

impl Arguments {
    pub async fn run(self, store: Option<String>) -> Result<Exit, Problem> {
        let mut reports = self.files.iter().map(|file| read(file)).collect::<Result<Vec<_>, _>>()?;
        if let [(_, whole)] = reports.as_mut_slice()
            && whole.run.shard.is_none()
        {
            whole.run.fail_on = self.fail_on.unwrap_or(whole.run.fail_on);
            self.delivery.check()?;
            return self.delivery.deliver(whole);
        }
        let shards = Shards::new(reports).map_err(Problem::usage)?;
        let run = shards.run();
        let (target, project) = match &run.project {
            Some(_) => (Target::Project, Project::load(&self.project)?),
            None => target::resolve(run.url.as_ref().unwrap_or(&format!("http://{}", run.name)))?,
        };
        let store = target::store_in(&project.root, store);
        let subject = target::subject(&target, &project, &store);
        // Nothing is sent to the app, so its host needs no consent.
        let mut options = Consent { offline: shards.offline(), ..Consent::default() }.unchecked(target, project);
        (options.streams, options.fail_on) = (shards.streams().to_vec(), self.fail_on.unwrap_or(run.fail_on));
        self.delivery.check()?;
        let mut engine = Engine::open(options, &store, subject).await?;
        let finished = engine.merge(shards).await;
        self.delivery.finish(finished, engine).await
    }
}
