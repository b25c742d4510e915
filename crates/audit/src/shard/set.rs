//! The reports of all the shards of one audit. Anything less, or anything mixed, is refused.

use reflexion_core::{Report, Run, Stream};

use super::Handover;

pub(super) struct Part {
    pub report: Report,
    pub handover: Handover,
}

/// In the order of their numbers, and never empty.
pub struct Shards(pub(super) Vec<Part>);

/// What all shards of one audit have in common.
fn terms(Part { report, handover }: &Part) -> [(&'static str, String); 9] {
    let run = &report.run;
    let streams: Vec<_> = handover.streams.iter().map(Stream::to_string).collect();
    [
        ("the number of shards", run.shard.map_or(0, |shard| shard.count).to_string()),
        ("Reflexion's version", run.version.clone()),
        ("the commit", run.commit.clone().unwrap_or_else(|| "none".to_owned())),
        ("the kind of target", if run.project.is_some() { "a project" } else { "a URL" }.to_owned()),
        ("the streams", streams.join(",")),
        ("consent to writes", run.writes_allowed.to_string()),
        ("--offline", handover.offline.to_string()),
        ("--exhaustive", handover.exhaustive.to_string()),
        ("the depth", handover.depth.to_string()),
    ]
}

impl Shards {
    /// Each report comes with the name of its file.
    pub fn new(reports: Vec<(String, Report)>) -> Result<Self, String> {
        let mut parts = Vec::new();
        for (file, mut report) in reports {
            let (Some(shard), Some(handover)) = (report.run.shard, report.handover.take()) else {
                return Err(format!("{file} is the report of a whole audit, and not of one run with --shard"));
            };
            let handover = serde_json::from_value(handover).map_err(|error| format!("{file} is damaged: {error}"))?;
            if !(1..=shard.count).contains(&shard.index) {
                return Err(format!("{file} is damaged: there is no shard {shard}"));
            }
            parts.push((shard, file, Part { report, handover }));
        }
        parts.sort_by_key(|(shard, ..)| shard.index);
        let (shard, first_file, first) = parts.first().ok_or("no report was named")?;
        for (_, file, part) in &parts {
            if let Some(((what, one), (_, other))) = terms(first).into_iter().zip(terms(part)).find(|(a, b)| a != b) {
                return Err(format!(
                    "{first_file} and {file} are not of one audit: {what} is {one} in one, and {other} in the other"
                ));
            }
        }
        if let Some([(shard, one, _), (_, other, _)]) = parts.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(format!("{one} and {other} are both shard {shard}"));
        }
        if let Some(index) = (1..=shard.count).find(|index| parts.iter().all(|(shard, ..)| shard.index != *index)) {
            return Err(format!(
                "shard {index}/{} is missing, and without it the audit would pass untested pages",
                shard.count
            ));
        }
        Ok(Self(parts.into_iter().map(|(.., part)| part).collect()))
    }

    /// The first shard's.
    pub fn run(&self) -> &Run {
        &self.0[0].report.run
    }

    pub fn streams(&self) -> &[Stream] {
        &self.0[0].handover.streams
    }

    pub fn offline(&self) -> bool {
        self.0[0].handover.offline
    }
}
