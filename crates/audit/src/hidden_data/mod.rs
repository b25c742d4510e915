//! A list that says "nothing yet" while the table or endpoint behind it has rows.
//!
//! A list may rightly hide rows: by a filter, an owner or a status. So the notice must name the very thing that the
//! table is named for, and rows that look put away are not counted.

mod notice;
mod rows;

use std::time::Instant;

use reflexion_core::rules::HIDDEN_DATA;
use reflexion_core::{Angle, Evidence, Finding, Inspection, Location, Severity, counted};
use serde_json::json;

use self::notice::{is_a_selection, noun_of};
use self::rows::{Source, at_endpoints, in_databases, is_put_away};
use crate::Options;
use crate::journal::Journal;
use crate::lab::Lab;
use crate::observation::{Observation, Trail};
use crate::options::OUT_OF_TIME;
use crate::page::{EmptyList, Lens};

const MAX_PAGES: usize = 20;

pub fn gap_about(path: &str) -> String {
    format!("Whether the empty list on {path} hides data")
}

/// The page's notices, and all of its text.
async fn look(lab: &Lab, path: &str) -> Option<(Observation, Vec<EmptyList>, String)> {
    let mut page = None;
    let seen = lab.observe_in(&mut page, &Trail::to(path), Lens::BARE).await;
    let tab = page.as_ref().filter(|_| seen.breakdown.is_none() && seen.missing.for_scripts().is_none())?;
    let (lists, text) = (tab.ask("emptyLists", json!([])).await.ok()?, tab.shown_texts().await.ok()?.concat());
    lab.return_page(page);
    Some((seen, lists, text))
}

async fn examine(lab: &Lab, options: &Options, path: &str) -> Inspection {
    let mut inspection = Inspection::default();
    let Some((seen, lists, _)) = look(lab, path).await else {
        inspection.gap(gap_about(path), "the page could not be loaded in full");
        return inspection;
    };
    inspection.tried(&HIDDEN_DATA);
    for (list, nouns) in lists.iter().filter_map(|list| Some((list, noun_of(list, path)?))) {
        let sources = async || {
            let mut sources: Vec<_> =
                in_databases(options, &nouns).await.into_iter().chain(at_endpoints(lab, &seen, &nouns).await).collect();
            sources.iter_mut().for_each(|source| source.rows.retain(|row| !is_put_away(row)));
            sources.retain(|source| !source.rows.is_empty());
            sources
        };
        // Rows before and after a second load, so that none can have come or gone in between.
        let again = if sources().await.is_empty() { None } else { look(lab, path).await };
        let (sources, Some((_, still, text))) = (sources().await, again) else {
            inspection.gap(gap_about(path), "no table or endpoint of its name has rows to compare it with");
            continue;
        };
        let values = sources
            .iter()
            .flat_map(|source| &source.rows)
            .flatten()
            .filter(|(column, _)| pattern!("(?i)^$|title|name|text|body|content").is_match(column));
        let shown_elsewhere =
            values.filter_map(|(_, value)| value.as_str()).any(|value| value.len() > 3 && text.contains(value));
        if sources.is_empty() || shown_elsewhere || still.iter().all(|other| other.text != list.text) {
            continue;
        }
        // Rows that belong to someone or something may not be this page's.
        let owned = |source: &Source| {
            source.rows[0].keys().any(|column| {
                pattern!("(?i:^(user|owner|author|account|tenant|team|created_?by)$|._id$)|[a-z]Id$").is_match(column)
            })
        };
        let severity = match (sources.iter().all(owned), path.trim_matches('/').contains('/')) {
            (true, true) => {
                inspection.gap(gap_about(path), "the rows of its name belong to other records, and so may this page");
                continue;
            }
            (true, false) => Severity::Low,
            _ if is_a_selection(path, &list.topic) => Severity::Low,
            (false, _) => Severity::Medium,
        };
        let says = Evidence::new(Angle::Browser, format!("On two fresh loads, the page says “{}”.", list.text));
        let rows = sources.iter().map(|Source { evidence, rows }| {
            Evidence::new(evidence.angle, format!("{} {}.", evidence.summary, counted(rows.len(), "row")))
        });
        let (file, line) = lab
            .site
            .source()
            .and_then(|source| source.text(&list.text, path))
            .map(|found| (found.file, found.line))
            .unzip();
        let place = Location {
            url: Some(seen.url.to_string()),
            label: Some(list.text.clone()),
            selector: Some(list.selector.clone()),
            file,
            line,
        };
        let title = format!("{path} says “{}”, though there is data", list.text);
        inspection.raise(Finding::inspected(
            &HIDDEN_DATA,
            severity,
            &format!("{path} {nouns}"),
            title,
            vec![place],
            rows.chain([says]).collect(),
        ));
    }
    inspection
}

pub async fn check(lab: &Lab, options: &Options, journal: &Journal, deadline: Instant) -> Inspection {
    let mut inspection = Inspection::default();
    if !options.wants(&[&HIDDEN_DATA]) {
        return inspection;
    }
    if let Err(why) = &lab.browser {
        inspection.undecided.insert(HIDDEN_DATA.id.to_owned());
        inspection.gaps.extend(
            journal.saying_empty.iter().map(|path| reflexion_core::Gap { what: gap_about(path), why: why.clone() }),
        );
        return inspection;
    }
    let paths = journal.saying_empty.iter().filter(|path| !lab.site.config.crawl.in_progress.matches(path));
    let examined = lab.each(paths.clone().take(MAX_PAGES), async |path| {
        tokio::time::timeout_at(deadline.into(), examine(lab, options, path)).await.ok()
    });
    let mut examined = examined.await.into_iter();
    for path in paths {
        match examined.next() {
            Some(Some(part)) => inspection.absorb(part),
            Some(None) => inspection.gap(gap_about(path), OUT_OF_TIME),
            None => inspection.gap(gap_about(path), format!("{MAX_PAGES} such pages were looked at already")),
        }
    }
    // Looking through the pages is the whole check where none says that it is empty.
    if inspection.tested == 0 && !journal.pages.is_empty() {
        inspection.tried(&HIDDEN_DATA);
    }
    inspection
}
