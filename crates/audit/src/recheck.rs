//! Runs the tests of the last run's findings on the pages that a delta run does not visit.

use std::time::Instant;

use reflexion_core::rules::{MEMORY_GROWTH, SERVER_LOG_ERROR, SLOW_RESPONSE};
use reflexion_core::{Finding, Location};

use crate::delta::Delta;
use crate::journal::Journal;
use crate::lab::Lab;
use crate::options::PAGE_STREAMS;
use crate::site::path_of;
use crate::verify::Verified;
use crate::verify::retest::{Replayed, is_masked, run_test};
use crate::{Options, Progress};

pub async fn recheck(
    delta: &Delta,
    lab: &Lab,
    options: &Options,
    journal: &Journal,
    verified: &mut Verified,
    deadline: Instant,
) {
    let Some(last) = delta.last().filter(|_| journal.carries_any()) else { return };
    // The app may be on another port by now. What was visited again speaks for itself.
    let unvisited = |place: &Location| {
        let url = url::Url::parse(place.url.as_ref()?).ok()?;
        let was_visited = journal.pages.get(path_of(&url)).is_some_and(|page| !page.is_carried);
        (!was_visited).then(|| Location { url: Some(lab.site.url(path_of(&url)).into()), ..place.clone() })
    };
    let mut open = Vec::new();
    for old in last
        .findings
        .iter()
        .filter(|old| old.submitted.is_none())
        .filter(|old| PAGE_STREAMS.contains(&old.stream) && options.streams.contains(&old.stream))
    {
        let mut places: Vec<_> = old.locations.iter().filter_map(unvisited).collect();
        match verified.findings.iter_mut().find(|found| found.id == old.id) {
            Some(found) => {
                places.retain(|place| {
                    found.locations.iter().all(|known| (&known.url, &known.label) != (&place.url, &place.label))
                });
                found.locations.extend(places);
            }
            None if places.is_empty() => {}
            None => open.push(Finding { locations: places, history: None, ..old.clone() }),
        }
    }
    if !open.is_empty() {
        (options.progress)(Progress::Stage("Testing the open findings again"));
    }
    let test = async |finding: Finding| match tokio::time::timeout_at(deadline.into(), run_test(lab, &finding)).await {
        Ok(Replayed::Fixed) if !finding.test.iter().any(is_masked) => None,
        Ok(Replayed::StillThere(_)) => Some(Finding { carried_from: None, ..finding }),
        _ => Some(Finding { carried_from: finding.carried_from.or(Some(last.run.started_at)), ..finding }),
    };
    let (alone, together): (Vec<_>, Vec<_>) = open
        .into_iter()
        .partition(|finding| [SLOW_RESPONSE.id, SERVER_LOG_ERROR.id, MEMORY_GROWTH.id].contains(&&*finding.rule));
    let mut standing = lab.each(together, &test).await;
    for finding in alone {
        standing.push(test(finding).await);
    }
    for finding in standing.into_iter().flatten() {
        verified.refuted.retain(|refuted| refuted.id != finding.id);
        verified.findings.push(finding);
    }
}
