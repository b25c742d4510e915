//! One audit on several runners: what a shard hands over. `explore/share.rs` deals out the work.

mod merge;
mod set;

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use reflexion_core::{Inventory, Report, Screenshot, Stream};
use serde::{Deserialize, Serialize};

pub use self::set::Shards;
use crate::Options;
use crate::coverage::Streams;
use crate::discover::piece::Piece;
use crate::explore::Explorer;

/// The streams that only the first shard runs. Of `devops`, each shard tries the restart, with the data that it put in.
pub const LED: &[Stream] = &[Stream::Install, Stream::Devops, Stream::Evidence, Stream::Orchestration];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Handover {
    streams: Vec<Stream>,
    offline: bool,
    depth: usize,
    exhaustive: bool,
    pieces: Vec<Piece>,
    /// Endpoints that pages called.
    called: BTreeSet<String>,
    /// Findings that only a probe raised, each with its endpoint.
    by_probe: Vec<(String, String)>,
    /// Submitted findings that were tested again.
    retested: Vec<String>,
    inventory: Inventory,
    pictures: Vec<Picture>,
}

#[derive(Serialize, Deserialize)]
struct Picture {
    finding: String,
    /// In base64.
    jpeg: String,
    size: (u32, u32),
    marks: Vec<[f64; 4]>,
}

impl Handover {
    pub fn of(explorer: &Explorer) -> Self {
        let (pieces, called, by_probe) =
            (explorer.pieces(), explorer.endpoints.called.clone(), explorer.record.by_probe());
        Self { pieces, called, by_probe, ..Self::default() }
    }

    pub fn attach(self, options: &Options, report: &mut Report) {
        let handover = Self {
            streams: options.streams.clone(),
            offline: options.offline,
            exhaustive: options.exhaustive,
            depth: options.project.config.crawl.depth,
            retested: options.submitted.iter().map(|finding| finding.id.clone()).collect(),
            inventory: std::mem::take(&mut report.inventory),
            ..self
        };
        report.handover = serde_json::to_value(handover).ok();
    }

    fn screenshot_of(&self, id: &str) -> Option<Screenshot> {
        let Picture { jpeg, size: (width, height), marks, .. } = self.pictures.iter().find(|it| it.finding == id)?;
        Some(Screenshot {
            jpeg: BASE64_STANDARD.decode(jpeg).ok()?,
            width: *width,
            height: *height,
            marks: marks.clone(),
        })
    }
}

/// Apart from the rest, since it has to come after masking: that would take parts of a picture for secrets.
pub fn attach_pictures(report: &mut Report) {
    let Some(handover) = &mut report.handover else { return };
    let pictures = report.findings.iter().filter_map(|finding| {
        let Screenshot { jpeg, width, height, marks } = finding.screenshot.as_ref()?;
        let (jpeg, marks) = (BASE64_STANDARD.encode(jpeg), marks.clone());
        Some(Picture { finding: finding.id.clone(), jpeg, size: (*width, *height), marks })
    });
    handover["pictures"] = serde_json::json!(pictures.collect::<Vec<_>>());
}

pub fn explain_streams(options: &Options, streams: &mut Streams) {
    streams.set(Stream::Architect, Err("`reflexion merge` gives the advice".to_owned()));
    for stream in LED.iter().filter(|_| !options.leads()) {
        streams.set(*stream, Err("the first shard runs it".to_owned()));
    }
}
