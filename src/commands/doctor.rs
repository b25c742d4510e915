use std::path::Path;
use std::sync::Arc;

use clap::Args;
use reflexion_audit::axe;
use reflexion_browser::{Browser, Ruling};
use reflexion_gate::Settings;
use reflexion_hosts::{Coverage, Declared, Host};
use reflexion_ledger::{Ledger, LedgerError, Verification};
use reflexion_model::ModelSettings;
use reflexion_project::Project;
use serde_json::json;

use crate::exit::{Exit, Problem};
use crate::output::{self, Answer};
use crate::target;

#[derive(Args)]
pub struct Arguments {
    /// Fetch axe-core if it is missing
    #[arg(long)]
    install: bool,
    #[command(flatten)]
    answer: Answer,
}

/// What is there, or what is wrong and what to do about it.
type Health = Result<String, String>;

/// Starts the browser and runs a script in it, since a program that is there may still not work.
async fn browser() -> reflexion_browser::Result<String> {
    let program = reflexion_browser::find()?;
    let browser = Browser::launch(&program, Arc::new(|_| Ruling::Withhold("doctor loads nothing")), None).await?;
    let is_recent: bool =
        browser.tab("", None).await?.evaluate("typeof URL.parse === 'function'", Default::default()).await?;
    let found = format!("{} at {}", browser.version(), program.display());
    if is_recent {
        Ok(found)
    } else {
        Err(reflexion_browser::Error::NotFound(format!("{found} is too old; version 126 or later is needed")))
    }
}

async fn axe_core(install: bool) -> Health {
    if install && axe::find().is_err() {
        output::note(&format!("Fetching axe-core {} with npm", axe::VERSION));
        axe::install().await?;
    }
    axe::find().map(|path| path.display().to_string())
}

async fn ledger(store: &str) -> Health {
    let shown = reflexion_ledger::shown(store);
    match async { Ledger::open_existing(store).await?.verify().await }.await {
        Err(LedgerError::Missing(_)) => Ok(format!("none yet; the first audit makes {shown}")),
        Err(error) => Err(error.to_string()),
        Ok(Verification { damage: Some(damage), .. }) => Err(damage.to_string()),
        Ok(Verification { records, .. }) => Ok(format!("{records} records in {shown}")),
    }
}

fn project(folder: &Path) -> Health {
    let project = Project::load(folder).map_err(|error| error.to_string())?;
    Ok(match (&project.config.app.start, &project.config.app.url) {
        (Some(start), _) => {
            format!("starts with `{}`", reflexion_detect::Masker::new(project.config.secrets()).mask(start))
        }
        (None, Some(url)) => format!("runs at {url}"),
        (None, None) => "no web app in this folder; a URL can still be audited".to_owned(),
    })
}

fn hooks(settings: &Settings) -> Health {
    let mut hosts = Vec::new();
    for host in Host::ALL {
        // The audit has no need of a host's settings, so a file of theirs that is broken is only mentioned.
        match Declared::read(host, &settings.root).map(|declared| declared.gate) {
            Ok(Coverage::Whole(file)) => {
                // Only the host knows what a variable stands for.
                let is_gone = |program: &String| !program.contains(['$', '~']) && which::which(program).is_err();
                if let Some(program) = reflexion_hosts::gate_programs(host, &file).into_iter().find(is_gone) {
                    return Err(format!("{host} calls {program}, which is not there; run `reflexion hook install`"));
                }
                hosts.push(format!("{host} calls the gate"));
            }
            Ok(Coverage::Broken(why)) => return Err(format!("{why}; see `reflexion hook install`")),
            Ok(Coverage::Absent) => {}
            Err(error) => hosts.push(error.to_string()),
        }
    }
    Ok(if hosts.is_empty() {
        "none in this project; `reflexion hook install` adds one".into()
    } else {
        hosts.join("; ")
    })
}

/// They are missing only if the settings choose the scorer that needs them.
fn models(settings: &Settings) -> Health {
    let is_needed = settings.scorer == "model";
    let mut chosen: ModelSettings = settings.scorer_table("model").map_err(|error| error.to_string())?;
    chosen.folder.iter_mut().chain(&mut chosen.names_folder).for_each(|folder| *folder = settings.root.join(&*folder));
    let models = reflexion_model::status(&chosen);
    let detail = models.iter().map(|model| format!("{}: {}", model.name, model.detail)).collect::<Vec<_>>().join("; ");
    match (is_needed, models.iter().all(|model| model.ready)) {
        (true, false) => Err(detail),
        (false, false) => Ok(format!("`{}` needs none; {detail}", settings.scorer)),
        (_, true) => Ok(detail),
    }
}

fn gate(folder: &Path) -> Vec<(&'static str, Health)> {
    match Settings::load(folder) {
        Ok(settings) => {
            let policy = &settings.policy;
            let mode = if policy.base.watch == Some(true) { "only watches" } else { "enforces" };
            let summary = format!("{mode}; scorer `{}`, approvals {}", settings.scorer, policy.approvals);
            vec![("gate", Ok(summary)), ("hooks", hooks(&settings)), ("models", models(&settings))]
        }
        Err(error) => vec![("gate", Err(error.to_string()))],
    }
}

impl Arguments {
    pub async fn run(self, store: Option<String>) -> Result<Exit, Problem> {
        let here = target::here()?;
        let mut checks = vec![
            ("browser", browser().await.map_err(|error| error.to_string())),
            ("axe-core", axe_core(self.install).await),
            ("ledger", ledger(&target::store_in(&here, store)).await),
            ("project", project(&here)),
        ];
        checks.extend(gate(&here));
        let rows =
            checks.iter().map(|(name, health)| (name, health.is_ok(), health.as_ref().unwrap_or_else(|why| why)));
        let text: String = rows
            .clone()
            .map(|(name, ok, detail)| format!("{:<8} {name:<9} {detail}\n", if ok { "ok" } else { "MISSING" }))
            .collect();
        let json: Vec<_> = rows.map(|(name, ok, detail)| json!({"name": name, "ok": ok, "detail": detail})).collect();
        let healthy = checks.iter().all(|(_, health)| health.is_ok());
        self.answer.print(&text, &json!({"ok": healthy, "checks": json}))?;
        Ok(if healthy { Exit::Clean } else { Exit::CouldNotWork })
    }
}
