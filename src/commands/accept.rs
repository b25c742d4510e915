use clap::Args;
use reflexion_core::Finding;
use reflexion_project::{Baseline, Project};
use serde_json::json;

use crate::exit::{Exit, Problem};
use crate::output::Answer;
use crate::target;

#[derive(Args)]
pub struct Arguments {
    /// The id from an audit's report
    #[arg(required_unless_present = "all")]
    finding_id: Option<String>,
    /// Accept every finding that failed the last audit
    #[arg(long, conflicts_with = "finding_id")]
    all: bool,
    /// Why it may stay; reports show this
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    answer: Answer,
}

async fn failing_last(store: Option<String>) -> Result<Vec<Finding>, Problem> {
    let (ledger, subject) = target::history(store).await?;
    let last = ledger.last_audit(&subject).await?;
    let last = last.ok_or_else(|| Problem::usage("the ledger has no audit; run `reflexion audit` first"))?;
    Ok(last.failing(last.run.fail_on).cloned().collect())
}

impl Arguments {
    pub async fn run(self, store: Option<String>) -> Result<Exit, Problem> {
        let findings = match &self.finding_id {
            Some(id) => vec![target::recorded(id, store).await?.0],
            None => failing_last(store).await?,
        };
        let baseline = Project::load(&target::here()?)?.config.report.baseline;
        let (mut lines, mut entries) = (Vec::new(), Vec::new());
        for finding in findings {
            Baseline::accept(&baseline, &finding.id, &finding.title, &self.reason)?;
            lines.push(format!("Accepted in {}: {}", baseline.display(), finding.title));
            entries.push(json!({"id": finding.id, "reason": self.reason, "baseline": baseline}));
        }
        let text = if lines.is_empty() { "No finding failed the last audit.".to_owned() } else { lines.join("\n") };
        self.answer.print(&text, &if self.all { json!(entries) } else { entries.remove(0) })?;
        Ok(Exit::Clean)
    }
}
