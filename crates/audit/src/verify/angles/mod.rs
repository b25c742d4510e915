//! The second angle on a fault that has repeated: other means than those that found it.

mod network;

use reflexion_core::Angle;
use reflexion_core::rules::{self, BROKEN_ASSET, MEMORY_GROWTH, PAGE_HANGS, Rule, SERVER_LOG_ERROR};

pub use crate::checks::Opinion;
use crate::checks::{self, Again, Claim, Subject};
use crate::lab::Lab;
use crate::observation::Observation;
use crate::page::Page;
use crate::site::policy::Stance;

/// `None` where an angle could not be taken, which leaves the finding partial.
type Taken = Option<Opinion>;

/// The faults of a route share the angles in [`network`]. Every other has its own, in its check's file.
pub async fn second_opinion(
    lab: &Lab,
    slot: &mut Option<Page>,
    claim: &Claim,
    seen: &Observation,
    stance: Stance,
) -> Opinion {
    let is = |rule: &Rule| rule.id == claim.fault.rule;
    let taken = match (&claim.subject, slot.as_mut().filter(|page| !page.broken)) {
        (_, page) if !rules::is_of_route(&claim.fault.rule) => {
            checks::take_second_angle(Again { lab, page, claim, seen }).await
        }
        _ if is(&MEMORY_GROWTH) => None,
        _ if is(&SERVER_LOG_ERROR) => network::logs_again(lab, slot, claim, seen, stance).await,
        (Subject::Address(ask, _), _) if is(&BROKEN_ASSET) && claim.evidence.angle == Angle::Browser => {
            network::asset_by_http(lab, ask).await
        }
        (Subject::Address(ask, from), _) => {
            network::address_in_browser(lab, slot, claim, ask, from.as_ref(), stance).await
        }
        (Subject::Request(request), page) => {
            network::request_by_http(lab, page.map(|page| &*page), claim, request, stance).await
        }
        _ if is(&PAGE_HANGS) => network::served_despite_hang(lab, seen).await,
        _ => None,
    };
    taken.unwrap_or(Opinion::Unsure(None))
}
