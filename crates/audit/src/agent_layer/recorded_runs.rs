//! When each agent first and last ran, by the ledger. It is kept there, so an audit reads only what has come since.

use std::collections::BTreeMap;

use jiff::Timestamp;
use reflexion_detect::Masker;
use reflexion_ledger::{Event, Ledger, LedgerError, Window};
use serde::{Deserialize, Serialize};

/// The ledger's events that show an agent at work.
const RUNS: &[&str] = &["agent_run", "agent_step", "tool_result"];
/// A version that sums up differently takes another name, and so starts afresh.
const NAME: &str = "agents-runs-1";
/// Fewer records than this are as quickly read again.
const FEWEST_KEPT: i64 = 500;

#[derive(Default, Serialize, Deserialize)]
struct Runs {
    /// Every record up to this one has been added in.
    through: i64,
    by_agent: BTreeMap<String, [Timestamp; 2]>,
}

#[derive(Deserialize)]
struct Run {
    agent: Option<String>,
}

/// Of the runs before `end`.
pub async fn first_and_last(store: &str, end: Timestamp) -> Result<BTreeMap<String, [Timestamp; 2]>, LedgerError> {
    let ledger = match Ledger::open_existing(store).await {
        Err(LedgerError::Missing(_)) => return Ok(BTreeMap::new()),
        opened => opened?,
    };
    let (runs, advanced) = caught_up(&ledger, end).await?;
    ledger.close().await?;
    if advanced >= FEWEST_KEPT {
        // A ledger that cannot be written to is only slower.
        let _ = keep(store, &runs).await;
    }
    Ok(runs.by_agent)
}

/// With how many records it has got further than what was kept.
async fn caught_up(ledger: &Ledger, end: Timestamp) -> Result<(Runs, i64), LedgerError> {
    let mut turn = ledger.turn().await;
    let mut reading = turn.read().await?;
    let kept = reading.derived(NAME).await?.and_then(|text| serde_json::from_str::<Runs>(&text).ok());
    let mut runs = kept.filter(|kept| kept.through <= reading.last_seq()).unwrap_or_default();
    let after_seq = std::mem::replace(&mut runs.through, reading.last_seq());
    let visit = |event: Event| {
        let at = event.recorded_at;
        if at >= end {
            // The next audit is to count it.
            runs.through = runs.through.min(event.seq - 1);
        } else if let Some(agent) = event.parse::<Run>()?.agent {
            let [first, last] = runs.by_agent.entry(agent).or_insert([at, at]);
            (*first, *last) = (at.min(*first), at.max(*last));
        }
        Ok(())
    };
    reading.each_event(RUNS, Window { after_seq, since: None }, visit).await?;
    let advanced = runs.through - after_seq;
    Ok((runs, advanced))
}

async fn keep(store: &str, runs: &Runs) -> Result<(), LedgerError> {
    let ledger = Ledger::open(store, Masker::default()).await?;
    {
        let mut turn = ledger.turn().await;
        let mut writing = turn.write().await?;
        writing.keep_derived(NAME, &serde_json::to_string(runs).map_err(LedgerError::Unstorable)?).await?;
        writing.commit().await?;
    }
    ledger.close().await
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::json;

    use super::*;

    async fn record(ledger: &Ledger, agent: &str, count: i64, days_ago: u64) -> Timestamp {
        ledger.turn_clock_back(Duration::from_secs(days_ago * 86_400));
        let mut turn = ledger.turn().await;
        let mut writing = turn.write().await.unwrap();
        for _ in 0..count {
            writing.append("agent_run", &json!({"agent": agent})).unwrap();
        }
        let at = writing.now();
        writing.commit().await.unwrap();
        at
    }

    #[tokio::test]
    async fn an_audit_reads_only_what_the_last_one_did_not_count() {
        let folder = tempfile::tempdir().unwrap();
        let store = folder.path().join("ledger.db").display().to_string();
        let ledger = Ledger::open(&store, Masker::default()).await.unwrap();
        let first = record(&ledger, "writer", FEWEST_KEPT, 9).await;
        let during = record(&ledger, "critic", 1, 5).await;
        let counted = first_and_last(&store, during).await.unwrap();
        assert_eq!(counted, BTreeMap::from([("writer".to_owned(), [first, first])]));

        let last = record(&ledger, "writer", 1, 1).await;
        let (runs, advanced) = caught_up(&ledger, Timestamp::now()).await.unwrap();
        assert_eq!(advanced, 2);
        assert_eq!((runs.by_agent["writer"], runs.by_agent["critic"]), ([first, last], [during, during]));
    }
}
