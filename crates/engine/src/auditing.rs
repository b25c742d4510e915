//! One audit: the streams, what was asked for beside them, the record, and the outputs.

use std::time::Instant;

use futures_util::future::LocalBoxFuture;
use reflexion_audit::{Progress, Shards};
use reflexion_core::{Report, Stream, StreamStatus};
use reflexion_project::Git;
use reflexion_review::StreamRun;

use crate::outputs::{self, Filed};
use crate::{Engine, Error, Models, Result};

const TREND: &str = "promise-trend.jsonl";

#[derive(Default)]
pub struct Extras {
    /// Test only what is open or has changed, if there was an earlier run.
    pub delta: bool,
    pub self_test: bool,
    pub deep: Option<Models>,
}

/// Each copy of the result is made even if another cannot be.
pub struct Finished {
    pub report: Report,
    pub filed: Result<Filed>,
    pub recorded: Result<()>,
}

impl Engine {
    /// Dropping the future stops the app and the browser, and records nothing.
    // Boxed, so that its callers do not each compile it again.
    #[inline(never)]
    pub fn audit(&mut self, extras: Extras) -> LocalBoxFuture<'_, Result<Finished>> {
        Box::pin(self.run_audit(extras))
    }

    async fn run_audit(&mut self, extras: Extras) -> Result<Finished> {
        let started = Instant::now();
        self.look_back().await?;
        if let Some(shard) = self.options.shard {
            // Shards must take the pages in one order, whatever their ledgers hold.
            self.options.first.clear();
            self.options.submitted.retain(|_| shard.index == 1);
        }
        if self.options.streams == [Stream::Architect] {
            let testing: Vec<_> = Stream::ALL.iter().copied().filter(|stream| *stream != Stream::Architect).collect();
            self.options.last = self.ledger.last_audit_of(&self.subject, &testing).await?.map(Into::into);
        }
        if extras.delta {
            self.options.since = self.options.last.clone();
            if self.options.since.is_none() {
                self.notice("The ledger has no earlier run to compare with, so this is a full audit.");
            }
        }

        let mut report = reflexion_audit::audit(&self.options).await;
        if extras.self_test {
            reflexion_audit::self_test(&self.options, &mut report).await;
        }
        if let Some(models) = extras.deep {
            Box::pin(self.go_deep(&models, &mut report)).await;
        }
        report.run.duration_ms = started.elapsed().as_millis() as u64;
        self.finish(report).await
    }

    /// Records the shards' work as one audit.
    pub async fn merge(&mut self, shards: Shards) -> Result<Finished> {
        self.look_back().await?;
        Box::pin(self.finish(shards.merge(&self.options))).await
    }

    async fn look_back(&mut self) -> Result<()> {
        // A mistake in the baseline is found out before the work, not after it.
        self.accept(&mut Report::new(Default::default()))?;
        self.options.submitted = self.notebook().open_findings().await?;
        let earlier = self.notebook().current().await?.and_then(|last| last.review.meta);
        self.options.first = earlier.map(|meta| meta.first).unwrap_or_default();
        Ok(())
    }

    async fn finish(&self, report: Report) -> Result<Finished> {
        let mut report = self.masked_report(report)?;
        report.run.subject = self.subject.clone();
        report.run.user = outputs::user_name(&self.options.project.config);
        self.accept(&mut report)?;
        report.review.scorecard = reflexion_review::scorecard(&report);
        // In the ledger, a part of an audit would pass for the end of every fault outside it.
        if report.run.shard.is_some() {
            reflexion_audit::attach_pictures(&mut report);
            return Ok(Finished { filed: self.file(&report), report, recorded: Ok(()) });
        }

        let recorded = self.record(&mut report).await;
        let trend = self.options.project.config.report.dir.join(TREND);
        let filed = self.file(&report).and_then(|filed| {
            let unwritten = |error| Error::Tool(format!("cannot write to {}: {error}", trend.display()));
            reflexion_drift::append_trend(&trend, &report).map(|()| filed).map_err(unwritten)
        });
        Ok(Finished { report, filed, recorded })
    }

    /// An audit that leaves its record in the ledger, and no file.
    pub async fn audit_into_ledger(&self) -> Result<()> {
        let mut report = self.masked_report(Box::pin(reflexion_audit::audit(&self.options)).await)?;
        report.run.subject = self.subject.clone();
        report.review.scorecard = reflexion_review::scorecard(&report);
        self.record(&mut report).await
    }

    pub(crate) fn notice(&self, text: impl Into<String>) {
        (self.options.progress)(Progress::Notice(text.into()));
    }

    fn masked_report(&self, mut report: Report) -> Result<Report> {
        let mut masked = self.masked(&report)?;
        for (copy, original) in masked.findings.iter_mut().zip(&mut report.findings) {
            copy.screenshot = original.screenshot.take();
        }
        // It is in no report, but drift shows names from it.
        masked.inventory = report.inventory;
        for surface in &mut masked.inventory.surfaces {
            (surface.name, surface.text) = (self.masker.mask(&surface.name), self.masker.mask(&surface.text));
        }
        Ok(masked)
    }

    async fn record(&self, report: &mut Report) -> Result<()> {
        let git = report.run.commit.as_ref().and_then(|_| Git::open(&self.options.project.root).ok());
        let compared = reflexion_drift::update(&self.ledger, report, git.as_ref()).await;
        compared.and(self.ledger.record_audit(report).await)?;
        if report.run.failure.is_some() {
            return Ok(());
        }
        let (notebook, run) = (self.notebook(), report.run.id.clone());
        let is_there = |id: &String| report.findings.iter().any(|finding| finding.id == *id);
        let retested = self.options.submitted.iter().filter(|finding| self.options.streams.contains(&finding.stream));
        let fixed = retested.map(|finding| &finding.id).filter(|id| !is_there(id) && !report.undecided.contains(id));
        notebook.set_open(fixed, false).await?;
        let is_new = |id: &&String| self.options.submitted.iter().all(|known| known.id != **id);
        let submitted = report.findings.iter().filter(|finding| finding.submitted.is_some());
        notebook.set_open(submitted.map(|finding| &finding.id).filter(is_new), true).await?;

        notebook.log(&run, self.stream_runs(report)).await?;
        let reflexion = reflexion_review::own_reflexion(report);
        notebook.add_reflexion(&run, &reflexion).await?;
        report.review.reflexions.push(reflexion);
        self.conclude(report).await
    }

    fn stream_runs(&self, report: &Report) -> Vec<StreamRun> {
        let asked = report.streams.iter().filter(|stream| self.options.streams.contains(&stream.name));
        let own = asked.map(|stream| StreamRun {
            stream: stream.name,
            by: "reflexion".to_owned(),
            status: if stream.status == StreamStatus::Ran { "ran" } else { "skipped" }.to_owned(),
            summary: stream.reason.clone().unwrap_or_default(),
            findings: report.findings.iter().filter(|finding| finding.stream == stream.name).count(),
            tokens: None,
        });
        let roles = report.review.deep.iter().flat_map(|deep| deep.roles.iter().map(move |role| (deep, role)));
        let roles = roles.map(|(deep, role)| StreamRun {
            stream: role.stream,
            by: format!("{} ({})", role.role, deep.model),
            status: if role.failure.is_some() { "failed" } else { "ran" }.to_owned(),
            summary: role.failure.clone().unwrap_or_else(|| format!("{} proposed", role.proposed)),
            findings: role.verified,
            tokens: Some(role.tokens),
        });
        own.chain(roles).collect()
    }
}
