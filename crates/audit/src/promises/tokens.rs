//! Adds up the token usage that replies report, in the shapes that the common model APIs use.

use std::collections::BTreeMap;

use jiff::Timestamp;
use reflexion_ledger::{Filter, Ledger, LedgerError};
use serde_json::Value;

const STEPS_AT_ONCE: usize = 100;
const TOTALS: &[&str] = &["total_tokens", "totalTokens", "totalTokenCount", "tokens_used", "tokensUsed", "tokens"];
const PARTS: &[&str] = &[
    "prompt_tokens",
    "completion_tokens",
    "promptTokens",
    "completionTokens",
    "input_tokens",
    "output_tokens",
    "inputTokens",
    "outputTokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "prompt_eval_count",
    "eval_count",
];
const DEPTH: usize = 3;

type Counts = BTreeMap<&'static str, u64>;

#[derive(Debug, Clone, Default)]
pub struct Usage {
    anonymous: Option<u64>,
    /// A reply that is fetched again counts once.
    by_id: BTreeMap<String, u64>,
}

/// Lists are passed over: they hold the usage of earlier work.
fn counts_in(json: &Value, depth: usize) -> Option<Counts> {
    let fields = json.as_object()?;
    let own: Counts = TOTALS.iter().chain(PARTS).filter_map(|key| Some((*key, fields.get(*key)?.as_u64()?))).collect();
    let inner = || fields.values().filter(|_| depth > 0).find_map(|inner| counts_in(inner, depth - 1));
    Some(own).filter(|own| !own.is_empty()).or_else(inner)
}

/// What the steps that went through the gate under this workflow's name have cost since then.
pub async fn recorded(store: &str, workflow: &str, since: Timestamp) -> Option<u64> {
    let ledger = Ledger::open_existing(store).await.ok()?;
    let total = sum_since(&ledger, workflow, since).await;
    ledger.close().await.and(total).ok()?
}

/// It reads from the end, so the size of the ledger does not matter.
async fn sum_since(ledger: &Ledger, workflow: &str, since: Timestamp) -> Result<Option<u64>, LedgerError> {
    let mut turn = ledger.turn().await;
    let mut reading = turn.read().await?;
    let (mut total, mut before) = (None, None);
    loop {
        let page =
            reading.page(Filter { event: Some("agent_step"), before, ..Filter::default() }, STEPS_AT_ONCE).await?;
        for event in &page.events {
            if event.recorded_at < since {
                return Ok(total);
            }
            let step: Value = event.parse()?;
            if let Some(tokens) = step["tokens"].as_u64().filter(|_| step["workflow"] == workflow) {
                total = Some(tokens.saturating_add(total.unwrap_or_default()));
            }
        }
        before = page.next;
        if before.is_none() {
            return Ok(total);
        }
    }
}

impl Usage {
    pub fn total(&self) -> Option<u64> {
        self.anonymous.into_iter().chain(self.by_id.values().copied()).reduce(u64::saturating_add)
    }

    pub fn read_json(&mut self, json: &Value) -> bool {
        self.add(std::slice::from_ref(json))
    }

    /// One reply: JSON, JSON Lines or server-sent events.
    pub fn read(&mut self, text: &str) {
        if !pattern!("(?i)token|eval_count").is_match(text) {
            return;
        }
        let lines =
            || text.lines().filter_map(|line| serde_json::from_str(line.trim_start_matches("data:")).ok()).collect();
        self.add(&serde_json::from_str(text).map_or_else(|_| lines(), |json| vec![json]));
    }

    /// The events of a stream give running totals.
    fn add(&mut self, events: &[Value]) -> bool {
        let counts: Counts = events.iter().filter_map(|event| counts_in(event, DEPTH)).flatten().collect();
        let parts = || PARTS.iter().filter_map(|key| counts.get(key).copied()).reduce(u64::saturating_add);
        let Some(total) = TOTALS.iter().find_map(|key| counts.get(key).copied()).or_else(parts) else { return false };
        match events.iter().find_map(|event| event.get("id")) {
            Some(id) => drop(self.by_id.insert(id.to_string(), total)),
            None => self.anonymous = Some(self.anonymous.unwrap_or_default().saturating_add(total)),
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reply_counts_once_whatever_its_shape() {
        let mut usage = Usage::default();
        usage.read(r#"{"token": "abc", "runs": [{"usage": {"total_tokens": 900}}]}"#);
        assert_eq!(usage.total(), None);
        let reply = r#"{"id": "a", "usage": {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}}"#;
        usage.read(reply);
        usage.read(reply);
        usage.read(concat!(
            "data: {\"message\": {\"usage\": {\"input_tokens\": 100, \"output_tokens\": 1}}}\n\n",
            "data: {\"usage\": {\"output_tokens\": 20}}\n\n"
        ));
        assert_eq!(usage.total(), Some(130));
    }
}
