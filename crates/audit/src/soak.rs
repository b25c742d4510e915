//! Repeats pages and controls a bounded number of times, and watches memory.

use std::time::Duration;

use reflexion_core::rules::MEMORY_GROWTH;
use reflexion_core::{Angle, Fault, Gap, Severity};
use serde_json::json;

use crate::checks::{Claim, Judgement};
use crate::lab::Lab;
use crate::observation::{Action, Observation, Trail, Use};
use crate::page::{Manner, Page};

/// The first round only warms caches up, and each later one must add to memory.
const ROUNDS: usize = 5;
const USES_PER_ROUND: usize = 6;
const MAX_TRAILS: usize = 60;
/// Growth per use below which an honest list or log cannot be told from a leak.
const HEAP_PER_USE: u64 = 40 << 10;
const APP_PER_USE: u64 = 150 << 10;

/// Bytes gained per use, if every round gained at least `least` a use.
fn steady_growth(samples: &[u64], least: u64) -> Option<u64> {
    let steady =
        samples.len() == ROUNDS && samples.windows(2).all(|pair| pair[1] >= pair[0] + least * USES_PER_ROUND as u64);
    steady.then(|| (samples[ROUNDS - 1] - samples[0]) / ((ROUNDS - 1) * USES_PER_ROUND) as u64)
}

async fn heap(page: &Page) -> Option<u64> {
    page.tab.call("HeapProfiler.collectGarbage", json!({})).await.ok()?;
    let usage = page.tab.call("Runtime.getHeapUsage", json!({})).await.ok()?;
    Some(
        ["usedSize", "backingStorageSize", "embedderHeapUsedSize"]
            .iter()
            .filter_map(|part| usage[part].as_f64())
            .sum::<f64>() as u64,
    )
}

/// Loads the page, or uses the trail's last control, again and again. `None` if that cannot be repeated.
async fn repeat(lab: &Lab, page: &mut Page, trail: &Trail) -> Option<(Observation, Vec<Claim>)> {
    let mut seen = Observation::new(trail.clone(), lab.site.url(&trail.path), Angle::Browser);
    let last = trail.split_last();
    page.reach(last.as_ref().map_or(trail, |(before, _)| before), false).await.ok()?;
    let (mut heaps, mut apps) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        for _ in 0..USES_PER_ROUND {
            match &last {
                None => page.load(&trail.path, false).await.ok()?,
                Some((_, locator)) => {
                    seen.action = Some(
                        page.use_control(locator, Manner::PLAIN)
                            .await
                            .ok()?
                            .filter(|action: &Action| matches!(action.result, Use::Done(_)))?,
                    )
                }
            }
        }
        if last.is_some() {
            heaps.extend(heap(page).await);
        }
        apps.extend(lab.server.memory_bytes());
    }
    let name =
        seen.action.as_ref().map_or_else(|| format!("Loading {}", seen.url.path()), |action| action.control.name());
    let grown = [
        ("the page's heap", steady_growth(&heaps, HEAP_PER_USE)),
        ("the app's memory", steady_growth(&apps, APP_PER_USE)),
    ];
    let claims = grown.into_iter().filter_map(|(what, growth)| {
        let summary = format!(
            "Over {} uses, {what} grew in every round, by {} kB a use.",
            (ROUNDS - 1) * USES_PER_ROUND,
            growth? >> 10
        );
        Some(
            Claim::of(
                &MEMORY_GROWTH,
                Severity::Medium,
                &format!("{what} {name}"),
                format!("{name} makes {what} grow and grow"),
                summary,
            )
            .at_action(&seen),
        )
    });
    let claims = claims.collect();
    Some((seen, claims))
}

pub async fn soak(lab: &Lab, trails: &[Trail], budget: Duration) -> Judgement {
    let mut out = Judgement::default();
    if lab.server.memory_bytes().is_none() {
        out.gap("The growth of the app's memory", "the audit did not start the app, so it cannot see its processes");
    }
    lab.close_idle_pages();
    let deadline = tokio::time::Instant::now() + budget;
    for (index, trail) in trails.iter().enumerate() {
        let what = format!(
            "Repeated use of {} on {}",
            trail.uses.last().map_or("the page".to_owned(), |control| format!("“{}”", control.label)),
            trail.path
        );
        let Some(mut page) = lab.take_page().await.ok().filter(|_| index < MAX_TRAILS) else {
            out.gap(what, "a soak has a limit on what it repeats, or there was no browser");
            continue;
        };
        match tokio::time::timeout_at(deadline, repeat(lab, &mut page, trail)).await {
            Ok(Some((_, claims))) => out.claims.extend(claims),
            Ok(None) => out.gaps.push(Gap { what, why: "it cannot be used twice in a row".to_owned() }),
            Err(_) => out.gap(what, crate::options::OUT_OF_TIME),
        }
        lab.return_page(Some(page));
    }
    out
}

/// The fault's claim if it shows again, with what that rests on. The error says why that cannot be told.
pub async fn again(lab: &Lab, trail: &Trail, fault: &Fault) -> Result<Option<(Claim, Observation)>, String> {
    let mut page = lab.take_page().await?;
    let (seen, claims) = repeat(lab, &mut page, trail).await.ok_or("it could not be repeated")?;
    Ok(claims.into_iter().find(|claim| claim.fault == *fault).map(|claim| (claim, seen)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cache_that_fills_up_is_no_leak() {
        assert_eq!(steady_growth(&[0, 600, 1200, 1800, 2400], 50), Some(100));
        assert_eq!(steady_growth(&[0, 6000, 9000, 9000, 9000], 50), None);
    }
}
