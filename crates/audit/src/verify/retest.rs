//! Runs the tests of a stored finding.

use reflexion_core::{Check, Finding, Step};

use super::runner::{self, Trial};
use crate::lab::Lab;
use crate::site::policy::Stance;

pub enum Replayed {
    /// What was seen.
    StillThere(String),
    Fixed,
    /// Why the test could not tell.
    Unknown(String),
}

/// Whether masking changed what the test sends, in which case its passing proves nothing.
pub fn is_masked(check: &Check) -> bool {
    let sent = match check {
        Check::Http(http) => format!("{} {:?}", http.path, http.json),
        Check::Browser(steps) => steps
            .iter()
            .filter_map(|step| if let Step::Goto(path) = step { Some(path.as_str()) } else { None })
            .collect(),
        _ => return false,
    };
    pattern!(r"\[(secret|email|card|phone)\]").is_match(&sent)
}

pub async fn run_test(lab: &Lab, finding: &Finding) -> Replayed {
    let mut page = None;
    let mut result =
        if finding.test.is_empty() { Replayed::Unknown("the finding has no test".to_owned()) } else { Replayed::Fixed };
    for check in &finding.test {
        match runner::run(lab, &mut page, check, Stance::Final).await {
            Trial::Present(claim, _) => result = Replayed::StillThere(claim.evidence.summary),
            Trial::Replaced(claim) => {
                result = Replayed::StillThere(format!(
                    "It now fails in another way: {}. {}",
                    claim.title, claim.evidence.summary
                ))
            }
            Trial::Unknown(why) => result = Replayed::Unknown(why),
            Trial::Absent => {}
        }
        if matches!(result, Replayed::StillThere(_)) {
            break;
        }
    }
    lab.return_page(page);
    result
}
