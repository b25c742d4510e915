//! The sum of the gate's records, kept so that no step has to read them all.

use std::collections::{BTreeMap, VecDeque};

use jiff::Timestamp;
use reflexion_core::gate::{Decision, Label};
use reflexion_ledger::{Event, Ledger, LedgerError, Transaction, Window};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::events::{self, CalibrationRecord, DecisionRecord, EscalationRecord, Status, StepRecord};

/// A version that sums up differently takes another name, and so starts afresh.
const NAME: &str = "standing-1";
/// The scorer's variance and drift are taken over this many scores at a time.
const BLOCK: u64 = 100;
/// How many revised steps wait for their next try.
const AWAITED: usize = 32;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// The last record that has been added in.
    pub through: i64,
    /// When the latest of the gate's records was written.
    pub at: Option<Timestamp>,
    pub steps: u64,
    /// Steps that were sent back.
    pub revised: u64,
    /// Those of them that were tried again: the same agent, workflow, input and context.
    pub retried: u64,
    /// Those tries that were allowed, or had a higher quality.
    pub improved: u64,
    /// Escalations that were put to operators.
    pub escalated: u64,
    pub approved: u64,
    pub rejected: u64,
    /// Escalations that got no answer in time.
    pub expired: u64,
    /// The first few different operators who decided something.
    pub deciders: Vec<String>,
    /// The sum, over approved and rejected escalations, of the distance between the gate's score and the decision.
    pub gap: f64,
    /// The latest one.
    pub calibration: Option<Calibration>,
    /// When a calibration last learned from the operators' decisions.
    pub fed_back_at: Option<Timestamp>,
    /// For each scorer, the `seq` of its latest kept fit.
    pub fits: BTreeMap<String, i64>,
    /// Quality scores: the block that is filling, the last full one, and all before that.
    pub filling: Moments,
    pub recent: Moments,
    pub earlier: Moments,
    awaited: VecDeque<(u32, Option<f64>)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub seq: i64,
    pub at: Timestamp,
    pub scorer: String,
    pub calibrated: bool,
    pub samples: u64,
    pub from_operators: bool,
    pub auc: Option<f64>,
    pub calibration_error: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    pub count: u64,
    pub sum: f64,
    pub squares: f64,
}

impl Moments {
    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }

    pub fn deviation(&self) -> Option<f64> {
        self.mean().map(|mean| (self.squares / self.count as f64 - mean * mean).max(0.0).sqrt())
    }

    fn add(&mut self, other: Self) {
        *self =
            Self { count: self.count + other.count, sum: self.sum + other.sum, squares: self.squares + other.squares };
    }
}

impl Standing {
    /// What was kept, with the records that have come since.
    pub async fn read(ledger: &Ledger) -> Result<Self> {
        Self::within(&mut ledger.turn().await.read().await?).await
    }

    /// From the records alone. What is kept lies outside the chain, so a check should use this.
    pub async fn rebuild(ledger: &Ledger) -> Result<Self> {
        Self::default().caught_up(&mut ledger.turn().await.read().await?).await
    }

    /// As [`Self::read`].
    pub async fn within(transaction: &mut Transaction<'_>) -> Result<Self> {
        let kept = transaction.derived(NAME).await?.and_then(|text| serde_json::from_str::<Self>(&text).ok());
        kept.filter(|kept| kept.through <= transaction.last_seq()).unwrap_or_default().caught_up(transaction).await
    }

    /// For a ledger whose records came without their sums. Otherwise its first step would have to read them all, under
    /// the write lock, and a hook's host may not wait for that.
    pub async fn sum_up(ledger: &Ledger) -> Result<()> {
        let standing = Self::read(ledger).await?;
        let mut turn = ledger.turn().await;
        let mut transaction = turn.write().await?;
        standing.caught_up(&mut transaction).await?.keep(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// The caller has added in all that it appended.
    pub(crate) async fn keep(&mut self, transaction: &mut Transaction<'_>) -> Result<()> {
        self.through = transaction.last_seq();
        let text = serde_json::to_string(self).map_err(LedgerError::Unstorable)?;
        Ok(transaction.keep_derived(NAME, &text).await?)
    }

    async fn caught_up(mut self, transaction: &mut Transaction<'_>) -> Result<Self> {
        if self.through < transaction.last_seq() {
            let names = [events::AGENT_STEP, events::ESCALATION, events::DECISION, events::CALIBRATION];
            let window = Window { after_seq: self.through, since: None };
            transaction.each_event(&names, window, |event| self.add_event(&event)).await?;
            self.through = transaction.last_seq();
        }
        Ok(self)
    }

    fn add_event(&mut self, event: &Event) -> Result<(), LedgerError> {
        match event.name.as_str() {
            events::AGENT_STEP => self.add_step(&event.parse()?),
            events::ESCALATION => self.add_escalation(&event.parse()?),
            events::DECISION => self.add_decision(event.parse()?),
            _ => self.add_calibration(event, event.parse()?),
        }
        self.at = Some(event.recorded_at);
        Ok(())
    }

    pub(crate) fn awaits(&self, task: u32) -> bool {
        self.awaited.iter().any(|(awaited, _)| *awaited == task)
    }

    pub(crate) fn add_step(&mut self, step: &StepRecord) {
        self.steps += 1;
        let tried_before = self.awaited.iter().position(|(task, _)| Some(*task) == step.task);
        if let Some((_, before)) = tried_before.and_then(|index| self.awaited.remove(index)) {
            let is_higher = step.quality.zip(before).is_some_and(|(now, before)| now > before);
            self.retried += 1;
            self.improved += u64::from(is_higher || step.would.unwrap_or(step.decision) == Decision::Allow);
        }
        if step.decision == Decision::Revise {
            self.revised += 1;
            self.awaited.extend(step.task.map(|task| (task, step.quality)));
            self.awaited.drain(..self.awaited.len().saturating_sub(AWAITED));
        }
        if let Some(quality) = step.quality {
            self.filling.add(Moments { count: 1, sum: quality, squares: quality * quality });
            if self.filling.count >= BLOCK {
                self.earlier.add(self.recent);
                self.recent = std::mem::take(&mut self.filling);
            }
        }
    }

    pub(crate) fn add_escalation(&mut self, escalation: &EscalationRecord) {
        match escalation.status {
            Status::Escalated => self.escalated += u64::from(escalation.binding.is_some()),
            Status::Approved => self.approved += 1,
            Status::Rejected => self.rejected += 1,
            Status::Expired => self.expired += u64::from(escalation.approved_by.is_empty()),
            Status::Used => {}
        }
        if let Some(label) = escalation.label() {
            self.gap += (f64::from(label == Label::Good) - escalation.score()).abs();
        }
    }

    fn add_decision(&mut self, decision: DecisionRecord) {
        if self.deciders.len() < 8 && !self.deciders.contains(&decision.operator) {
            self.deciders.push(decision.operator);
        }
    }

    fn add_calibration(&mut self, event: &Event, record: CalibrationRecord) {
        let CalibrationRecord { scorer, calibrated, samples, from_operators, auc, calibration_error, .. } = record;
        let (seq, at) = (event.seq, event.recorded_at);
        if record.kept {
            self.fits.insert(scorer.clone(), seq);
            // The old scores are no yardstick for the new ones.
            (self.filling, self.recent, self.earlier) = Default::default();
        }
        if from_operators {
            self.fed_back_at = Some(at);
        }
        self.calibration =
            Some(Calibration { seq, at, scorer, calibrated, samples, from_operators, auc, calibration_error });
    }
}
