//! Real audits of a made-up shop, so that the demo's pages of audits and drift have something to show. Its promises
//! read files, and so need no browser.

use std::path::Path;

use reflexion_audit::{Options, Target};
use reflexion_core::Stream;
use reflexion_engine::Engine;
use reflexion_project::Project;

use crate::commands::audit::Consent;
use crate::exit::Problem;
use crate::target;

const README: &str = "# Shop

## Features

- The price list has every product in euros.
- Delivery takes two days.
- Returns are free for 30 days, as [the terms](terms.md) say.
";

const PROMISES: &str = "promises:
  - id: prices
    says: The price list has every product in euros
    source: README.md
    checks: [file: {path: prices.csv, contains: [euros, desk lamp, oak shelf]}]
  - id: delivery
    says: Delivery takes two days
    source: README.md
    checks: [file: {path: terms.md, contains: two days}]
  - id: returns
    says: Returns are free for 30 days
    source: README.md
    checks: [file: {path: terms.md, contains: 30 days}]
";

/// The price list and the terms at each audit: one fault is mended, and then another comes.
const HISTORY: [(&str, &str); 3] = [
    ("product,euros\ndesk lamp,39\n", "Delivery takes two days. Returns are free for 30 days.\n"),
    ("product,euros\ndesk lamp,39\noak shelf,85\n", "Delivery takes two days. Returns are free for 30 days.\n"),
    ("product,euros\ndesk lamp,39\noak shelf,85\n", "Delivery takes two days. Returns are free for 14 days.\n"),
];

/// The shop is made in `scratch`. A store that has audits is left as it is.
pub async fn record(scratch: &Path, store: &str) -> Result<(), Problem> {
    let shop = scratch.join("shop");
    let unwritten = |error| Problem::tool(format!("cannot write to {}: {error}", shop.display()));
    std::fs::create_dir(&shop).map_err(unwritten)?;
    for (run, (prices, terms)) in HISTORY.into_iter().enumerate() {
        let files = [("README.md", README), ("promises.yaml", PROMISES), ("prices.csv", prices), ("terms.md", terms)];
        files.iter().try_for_each(|(name, text)| std::fs::write(shop.join(name), text)).map_err(unwritten)?;
        let project = Project::load(&shop)?;
        let promises = target::promises(&Target::Project, &project)?;
        let options = Consent::default().options(Target::Project, project)?;
        let options = Options { promises, streams: vec![Stream::Qa], offline: true, ..options };
        let engine = Engine::open(options, store, "shop".to_owned()).await?;
        if run == 0 && engine.notebook().ledger.latest_subject().await?.is_some() {
            return Ok(engine.close().await?);
        }
        engine.audit_into_ledger().await?;
        engine.close().await?;
    }
    Ok(())
}
