//! From an export back to a ledger.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::database::Session;
use crate::record::Record;
use crate::{Ledger, LedgerError, Result, Verification, canonical};

/// PostgreSQL holds no larger `jsonb` value.
const LONGEST_LINE: u64 = 256 << 20;

#[derive(Deserialize)]
struct Line<'a> {
    seq: i64,
    recorded_at: Timestamp,
    event: String,
    /// Apart, so that the line does not count towards how deeply it may be nested.
    #[serde(borrow)]
    payload: &'a serde_json::value::RawValue,
    hash: String,
}

impl Ledger {
    /// Takes in all of an export or none of it. The ledger must be empty, and each record must match its hash.
    pub async fn import(&self, input: impl Read) -> Result<Verification> {
        // PowerShell's `>` saves an export as UTF-16.
        let mut input = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input));
        let mut turn = self.turn().await;
        let mut transaction = turn.write().await?;
        if transaction.last_seq() > 0 {
            return Err(LedgerError::NotEmpty(transaction.last_seq()));
        }
        if let Session::Postgres(_) = transaction.session {
            // The input can be slow to come.
            transaction.session.execute("SET LOCAL idle_in_transaction_session_timeout = 0", &[]).await?;
        }
        let (mut text, mut line, mut head) = (String::new(), 0, None);
        loop {
            text.clear();
            line += 1;
            let bad = move |why: String| LedgerError::BadExport { line, why };
            match input.by_ref().take(LONGEST_LINE).read_line(&mut text).map_err(|error| bad(error.to_string()))? as u64
            {
                0 => break,
                LONGEST_LINE => return Err(bad(format!("it is longer than {} MiB", LONGEST_LINE >> 20))),
                _ => {}
            }
            let json = text.trim_start_matches('\u{feff}').trim();
            if json.is_empty() {
                continue;
            }
            let record =
                read(json).ok_or_else(|| bad("it is not a whole record of `reflexion ledger export`".into()))?;
            head = Some(record.hash.clone());
            transaction.adopt(record).await.map_err(|error| match error {
                LedgerError::Damaged(damage) => bad(damage.to_string()),
                other => other,
            })?;
        }
        if head.is_none() {
            return Err(LedgerError::BadExport { line: 1, why: "there is no record".into() });
        }
        let records = transaction.last_seq().unsigned_abs();
        transaction.commit_to_disk().await?;
        Ok(Verification { records, head, damage: None })
    }
}

fn read(json: &str) -> Option<Record> {
    let Line { seq, recorded_at, event, payload, hash } = serde_json::from_str(json).ok()?;
    let payload = canonical::text(&serde_json::from_str::<Value>(payload.get()).ok()?);
    Some(Record { seq, recorded_at: format!("{recorded_at:.6}"), event, payload, hash })
}
