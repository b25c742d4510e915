//! The escalations that have not ended, kept up to date without reading them all again.

use std::collections::HashMap;

use jiff::Timestamp;
use reflexion_ledger::{Event, Transaction, Window};

use crate::events::{ESCALATION, EscalationRecord, Status};
use crate::{Gate, Result};

/// Names the `seq` up to which every escalation has ended.
const ENDED_THROUGH: &str = "escalations-ended-through";
/// Fewer records than this are read again sooner than the disk is waited for.
const FEWEST_PASSED: usize = 100;

/// Good for lists and for waking; a decision reads the checked records.
#[derive(Debug, Default)]
pub struct Open {
    through: Option<i64>,
    by_ticket: HashMap<String, EscalationRecord>,
    /// How many records have been read since [`ENDED_THROUGH`] was kept.
    passed: usize,
}

impl Open {
    /// Adds in what has been recorded since, and says whether any has stopped waiting.
    pub async fn follow(&mut self, transaction: &mut Transaction<'_>) -> Result<bool> {
        let after_seq = match self.through {
            Some(through) => through,
            None => {
                let kept = transaction.derived(ENDED_THROUGH).await?.and_then(|text| text.parse().ok());
                kept.filter(|seq| *seq <= transaction.last_seq()).unwrap_or_default()
            }
        };
        let mut any_decided = false;
        let visit = |event: Event| {
            let record: EscalationRecord = event.parse()?;
            self.passed += 1;
            any_decided |= record.status != Status::Escalated;
            match record.is_open() {
                true => self.by_ticket.insert(record.id.clone(), record.becoming(record.status)),
                false => self.by_ticket.remove(&record.id),
            };
            Ok(())
        };
        if after_seq < transaction.last_seq() {
            transaction.each_event(&[ESCALATION], Window { after_seq, since: None }, visit).await?;
        }
        self.through = Some(after_seq.max(transaction.last_seq()));
        Ok(any_decided)
    }

    pub fn is_waiting(&self, ticket: &str) -> bool {
        self.by_ticket.get(ticket).is_some_and(|record| record.status == Status::Escalated)
    }

    /// Those that wait for operators, oldest first, each with the `seq` of the record that opened it.
    pub fn waiting(&self, now: Timestamp) -> Vec<(i64, &str)> {
        let waiting = self.by_ticket.values().filter(|it| it.status == Status::Escalated && !it.is_overdue(now));
        let mut waiting: Vec<_> = waiting.map(|record| (record.evidence - 1, record.id.as_str())).collect();
        waiting.sort_unstable();
        waiting
    }

    pub fn has_overdue(&self, now: Timestamp) -> bool {
        self.by_ticket.values().any(|record| record.is_overdue(now))
    }

    /// Records the end of up to `most` that have run out, and removes their real steps.
    pub async fn expire(&mut self, gate: &Gate, mut transaction: Transaction<'_>, most: usize) -> Result<()> {
        self.follow(&mut transaction).await?;
        let mut records: Vec<_> = self.by_ticket.values().collect();
        records.sort_by_key(|record| record.evidence);
        let (mut ended, mut through) = (Vec::new(), i64::MAX);
        for record in records {
            if ended.len() < most && record.is_overdue(transaction.now()) {
                transaction.append(ESCALATION, &record.becoming(Status::Expired))?;
                ended.push(record.id.clone());
            } else {
                through = through.min(record.evidence - 2);
            }
        }
        if self.by_ticket.is_empty() && self.passed < FEWEST_PASSED {
            return Ok(());
        }
        self.passed = 0;
        let through = through.min(transaction.last_seq());
        transaction.keep_derived(ENDED_THROUGH, &through.to_string()).await?;
        gate.vault.commit_without(&ended, transaction).await
    }
}
