//! Puts tracers through the inputs, looks for them, and does it again with new ones wherever it found any.

mod addresses;
mod browser;
mod calls;
mod gravity;
mod leak;
mod logs;
mod marks;
mod pages;

use std::collections::BTreeMap;

use reflexion_core::rules::*;
use reflexion_core::{Angle, Inspection, Severity};

use self::leak::Leak;
use self::marks::Marks;
pub use self::pages::sweep;
use super::doors::{Doors, LAG, leave_open};
use super::files::Snapshot;
use super::outside::Outside;
use crate::inputs::{Endpoint, Sender};
use crate::options::OUT_OF_TIME;

pub const RULES: &[&Rule] = &[
    &PERSONAL_DATA_LOGGED,
    &PERSONAL_DATA_IN_URL,
    &PERSONAL_DATA_EXPOSED,
    &PERSONAL_DATA_TO_THIRD_PARTY,
    &PERSONAL_DATA_TO_MODEL,
];

struct Trace<'a> {
    doors: &'a Doors<'a>,
    /// If the app is behind it.
    outside: Option<&'a Outside>,
    /// Those who must not see what the main user puts in, each with a name.
    others: Vec<(String, Sender<'a>)>,
}

impl<'a> Trace<'a> {
    /// Those that are `typed` are also filled in in the browser.
    async fn round(
        &self,
        endpoints: &[&'a Endpoint],
        typed: &[&'a Endpoint],
        inspection: &mut Inspection,
    ) -> Vec<Leak<'a>> {
        let (world, mut marks) = (self.doors.scene.world, Marks::default());
        let before = Snapshot::take(world.options);
        logs::begin(world);
        marks.send(self.doors, endpoints).await;
        // What is typed may replace what was sent, so the pages are read in between.
        let pages = pages::sweep(self.doors, &self.doors.sender, &marks.landings(), &marks.finder()).await;
        let mut leaks = addresses::in_replies(self.doors, &marks, &pages);
        leaks.extend(pages::exposed(self, &marks, &pages).await);
        leaks.extend(browser::requests(self.doors, &mut marks, typed, &pages, inspection).await);
        match self.outside {
            Some(outside) => leaks.extend(calls::leaks(self.doors, &marks, &outside.take_calls(LAG).await)),
            None => tokio::time::sleep(LAG).await,
        }
        leaks.extend(logs::leaks(self.doors, &marks, &before, inspection));
        marks.account(self.doors, inspection);
        leaks.retain(|leak| world.options.wants(&[leak.rule]));
        leaks
    }
}

/// The endpoints that take personal data or prose. Those that may not be used become gaps.
fn usable<'a>(doors: &'a Doors<'a>, inspection: &mut Inspection) -> Vec<&'a Endpoint> {
    let (mut usable, mut refused) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for endpoint in doors.endpoints.iter().filter(|endpoint| !doors.of(endpoint).is_empty()) {
        match doors.sender.refusal(endpoint) {
            Some(why) => {
                leave_leaks_open(inspection, endpoint);
                refused.entry(why).or_default().push(endpoint.name())
            }
            None => usable.push(endpoint),
        }
    }
    for (why, names) in refused {
        if why == crate::site::policy::NO_CONSENT {
            // Their findings are named after a page, a host or a log, which any write may feed.
            inspection
                .undecided
                .extend([&PERSONAL_DATA_EXPOSED, &PERSONAL_DATA_TO_THIRD_PARTY].map(|rule| rule.id.to_owned()));
            leave_open(inspection, &PERSONAL_DATA_LOGGED, logs::EVERY_REQUEST);
        }
        inspection.gap(format!("Where personal data goes from {}", some_of(&names)), why);
    }
    usable
}

fn leave_leaks_open(inspection: &mut Inspection, endpoint: &Endpoint) {
    for cause in [leak::slight(&endpoint.name()), endpoint.name()] {
        RULES.iter().for_each(|rule| leave_open(inspection, rule, &cause));
    }
}

pub fn undecide(inspection: &mut Inspection) {
    inspection.undecided.extend(RULES.iter().map(|rule| rule.id.to_owned()));
}

fn some_of(names: &[String]) -> String {
    reflexion_core::first_few(names, 8)
}

pub async fn examine<'a>(doors: &'a Doors<'a>, outside: Option<&'a Outside>) -> Inspection {
    let mut inspection = Inspection::default();
    let endpoints = usable(doors, &mut inspection);
    let trace = Trace { doors, outside, others: pages::others(doors, &mut inspection).await };
    let first = trace.round(&endpoints, &endpoints, &mut inspection).await;
    let serious = || first.iter().filter(|leak| leak.severity >= Severity::Medium);
    let leaking = |wanted: &dyn Fn(&Leak<'a>) -> bool| {
        let leaks =
            |endpoint: &&Endpoint| serious().any(|leak| std::ptr::eq(leak.door.endpoint, *endpoint) && wanted(leak));
        endpoints.iter().copied().filter(leaks).collect::<Vec<_>>()
    };
    let needs_typing =
        |leak: &Leak<'a>| serious().all(|other| other.put_in_by == Angle::Browser || !other.is_like(leak));
    let (suspects, typed) = (leaking(&|_| true), leaking(&needs_typing));
    let second =
        if suspects.is_empty() { Vec::new() } else { trace.round(&suspects, &typed, &mut Inspection::default()).await };
    leak::raise(doors, &first, &second, &mut inspection);

    let has_log = doors.scene.world.lab.is_ok_and(|lab| lab.server.has_log()) || doors.scene.world.options.has_source();
    let looked = [has_log, doors.site().is_some(), !trace.others.is_empty(), doors.site().is_some(), outside.is_some()];
    let looked = RULES.iter().zip(looked).filter(|(_, looked)| *looked && inspection.tested > 0);
    let probed: Vec<_> = looked.map(|(rule, _)| rule.id).collect();
    inspection.probed.extend(probed);
    if !doors.in_time() {
        undecide(&mut inspection);
        inspection.gap("Where personal data goes from the inputs that were left", OUT_OF_TIME);
    }
    inspection
}
