//! Runs a test and says whether its fault is there. Verification and `replay` both come here.

use std::time::{Duration, Instant};

use reflexion_core::rules::*;
use reflexion_core::{Check, Fault, HttpCheck, Severity, Step, Stream};
use url::Url;

use crate::checks::{self, BROKEN_ANCHOR, Claim, Followed, HANDLER_SYNTAX, Judgement};
use crate::digest::digest;
use crate::discover::frontier::page_address;
use crate::explore::{observation_of, undressed};
use crate::lab::Lab;
use crate::observation::{Action, Breakdown, Observation, Referrer, Trail, Use};
use crate::page::{Lens, Page};
use crate::site::http::{Ask, Fetched, Trouble};
use crate::site::policy::Stance;
use crate::site::view::Role;
use crate::site::{markup, path_of, shape};
use crate::soak;

/// How long after an action the server is given to write its log.
pub const LOG_DELAY: Duration = Duration::from_millis(1200);

pub enum Trial {
    /// The fault is there: the claim as raised afresh, and what it rests on.
    Present(Box<Claim>, Box<Observation>),
    /// The fault is gone, but the same control has another.
    Replaced(Box<Claim>),
    Absent,
    /// Why the test could not tell.
    Unknown(String),
}

fn is(fault: &Fault, rules: &[&Rule]) -> bool {
    rules.iter().any(|rule| rule.id == fault.rule)
}

fn needs(fault: &Fault, need: Need) -> bool {
    find(&fault.rule).is_some_and(|rule| rule.needs.contains(&need))
}

pub fn parts(check: &Check) -> Option<(Trail, &Fault)> {
    let steps = match check {
        Check::Http(http) => return Some((Trail::to(&http.path), http.expect_no.as_ref()?)),
        Check::Browser(steps) => steps,
        _ => return None,
    };
    let [Step::Goto(path), uses @ .., Step::ExpectNo(fault)] = steps.as_slice() else { return None };
    let uses = uses.iter().map(|step| if let Step::Use(locator) = step { Some(locator.clone()) } else { None });
    Some((Trail { path: path.clone(), uses: uses.collect::<Option<_>>()? }, fault))
}

pub async fn run(lab: &Lab, page: &mut Option<Page>, check: &Check, stance: Stance) -> Trial {
    let Some((trail, fault)) = parts(check) else {
        return Trial::Unknown("its steps are not ones that this version can run".to_owned());
    };
    if is(fault, &[&MEMORY_GROWTH]) {
        return match soak::again(lab, &trail, fault).await {
            Ok(Some((claim, seen))) => Trial::Present(Box::new(claim), Box::new(seen)),
            Ok(None) => Trial::Absent,
            Err(why) => Trial::Unknown(why),
        };
    }
    let started = Instant::now();
    let recorded = match check {
        Check::Http(http) => by_http(lab, http, fault, stance).await,
        _ => by_browser(lab, page, &trail, fault, stance).await,
    };
    let (seen, mut judgement) = match recorded {
        Ok(recorded) => recorded,
        Err(why) => return Trial::Unknown(why),
    };
    if needs(fault, Need::Links) && judgement.claims.iter().all(|claim| claim.fault != *fault) {
        judgement.claims.extend(follow_links(lab, &seen, fault, stance).await);
    }
    if is(fault, &[&SERVER_LOG_ERROR]) {
        if !lab.server.has_log() {
            return Trial::Unknown("the server's log is not at hand".to_owned());
        }
        judgement.claims.extend(logged(lab, started, fault, &seen).await);
    }
    conclude(fault, seen, judgement)
}

fn conclude(fault: &Fault, seen: Observation, judgement: Judgement) -> Trial {
    let (mut same, others): (Vec<_>, Vec<_>) = judgement.claims.into_iter().partition(|claim| claim.fault == *fault);
    same.sort_by_key(|claim| std::cmp::Reverse(claim.severity));
    if let Some(claim) = same.into_iter().next() {
        return Trial::Present(Box::new(claim), Box::new(seen));
    }
    let is_ux = find(&fault.rule).is_some_and(|rule| rule.stream == Stream::Ux);
    let about_the_same = |claim: &Claim| {
        (claim.is_about_action && seen.action.is_some() && !needs(fault, Need::Links))
            || claim.fault.cause == fault.cause
    };
    if let Some(other) = others.into_iter().find(|claim| {
        is_ux && claim.stream == Stream::Ux && claim.severity >= Severity::Medium && about_the_same(claim)
    }) {
        return Trial::Replaced(Box::new(other));
    }
    let undecided = judgement.gaps.into_iter().find(|gap| gap.what.starts_with("Whether")).map(|gap| gap.why);
    let obstacle = match (&seen.breakdown, &seen.action, seen.status) {
        (Some(Breakdown::Hung(how)), ..) => Some(format!("the page {how}")),
        (Some(Breakdown::Unreached(why)), ..) => Some(why.clone()),
        (_, Some(Action { result: Use::Unusable(why), .. }), _) => Some((*why).to_owned()),
        (_, Some(Action { result: Use::Covered(_), .. }), _) => Some("the control is covered".to_owned()),
        (_, None, Some(status @ 400..)) => Some(format!("the page answers {status}")),
        _ => seen.withheld().map(str::to_owned),
    };
    obstacle.or(undecided.filter(|_| is_ux)).map_or(Trial::Absent, Trial::Unknown)
}

async fn by_http(
    lab: &Lab,
    http: &HttpCheck,
    fault: &Fault,
    stance: Stance,
) -> Result<(Observation, Judgement), String> {
    let ask = Ask {
        method: http.method.clone(),
        headers: http.headers.clone().into_iter().collect(),
        stance,
        ..Ask::get(lab.site.url(&http.path))
    };
    let fetched = lab.fetch(ask.with_json(http.json.as_ref())).await;
    if let Some(Trouble::Withheld(_) | Trouble::Refused(_)) = fetched.trouble {
        return Err(format!("{} {} {}", http.method, http.path, fetched.answer()));
    }
    let seen = observation_of(&fetched, markup::read(&fetched));
    let mut judgement = judge_answer(lab, &fetched, None, fault).await;
    if fetched.is_ok() {
        judgement.claims.extend(checks::judge_page(&lab.site, &seen).claims);
    }
    Ok((seen, judgement))
}

async fn judge_answer(lab: &Lab, fetched: &Fetched, from: Option<&Referrer>, fault: &Fault) -> Judgement {
    let mut view = None;
    if is(fault, &[&SOFT_404]) {
        let renders = lab.browser.is_ok() && fetched.is_html() && !fetched.redirected();
        view = if renders {
            lab.observe(&Trail::to(path_of(&fetched.ask.url)), Lens::BARE).await.view
        } else {
            Some(markup::read(fetched).view)
        };
    }
    let disguise = checks::disguised_not_found(&lab.site, fetched, view.as_ref());
    let undressed = undressed(lab, fetched).await;
    checks::judge_address(
        &lab.site,
        &Followed { fetched, from, disguise: disguise.as_deref(), undressed: undressed.as_ref() },
    )
}

async fn by_browser(
    lab: &Lab,
    page: &mut Option<Page>,
    trail: &Trail,
    fault: &Fault,
    stance: Stance,
) -> Result<(Observation, Judgement), String> {
    lab.browser.as_ref().map_err(Clone::clone)?;
    let axe_rule = fault.rule.strip_prefix("axe-");
    let lens = Lens {
        axe: axe_rule.map(|_| lab.axe.as_deref().map_err(Clone::clone)).transpose()?,
        axe_rule,
        keys: needs(fault, Need::Keys),
        dialogs: needs(fault, Need::Dialogs),
        second_look: needs(fault, Need::OtherStates),
        patient: needs(fault, Need::Patience),
        awaits_pollers: trail.uses.is_empty()
            && find(&fault.rule).is_some_and(|rule| rule.stream != Stream::Accessibility)
            && !is(fault, &[&HANDLER_SYNTAX, &BROKEN_LINK, &BROKEN_ASSET]),
        stance,
        seen: None,
    };
    page.iter_mut().for_each(Page::forget_state);
    let seen = lab.observe_in(page, trail, lens).await;
    let judgement = checks::judge_page(&lab.site, &seen);
    Ok((seen, judgement))
}

/// Follows those links of the page that the fault is about, until one shows it.
async fn follow_links(lab: &Lab, seen: &Observation, fault: &Fault, stance: Stance) -> Option<Claim> {
    let view = seen.view.as_ref()?;
    let opener = seen.action.as_ref().map(|action| &action.control.locator);
    let popups = seen.traffic.popups.iter().filter_map(|popup| Some((popup, opener?, Role::Link)));
    let anchors = is(fault, &[&BROKEN_ANCHOR]);
    let concerned = |url: &Url| {
        digest(&if anchors { checks::anchor_cause(url) } else { shape::endpoint("GET", url) }) == fault.cause
    };
    let candidates = view
        .references()
        .chain(popups)
        .filter_map(|(address, locator, role)| Some((lab.site.own(address).filter(concerned)?, locator, role)));
    for (url, locator, role) in candidates {
        let from = seen.referrer(view, locator, role);
        let fetched = lab.fetch(Ask { stance, ..Ask::get(page_address(url.clone())) }).await;
        let claim = if anchors {
            // With its fragment, since a script may draw the section for it.
            let target = if lab.browser.is_ok() {
                lab.observe(&Trail::to(path_of(&url)), Lens::BARE).await.view
            } else {
                Some(markup::read(&fetched).view)
            };
            target.filter(|target| !target.reads_fragment).and_then(|target| {
                checks::missing_anchor(&url, &from, |name| target.anchors.iter().any(|anchor| anchor == name))
            })
        } else {
            judge_answer(lab, &fetched, Some(&from), fault)
                .await
                .claims
                .into_iter()
                .find(|claim| claim.fault.cause == fault.cause && claim.stream == Stream::Ux)
        };
        if claim.is_some() {
            return claim;
        }
    }
    None
}

/// Waits for the error that the fault stands for to show in the log.
pub async fn await_logged(
    lab: &Lab,
    since: Instant,
    fault: &Fault,
    wait: Duration,
) -> Option<reflexion_project::LogError> {
    let start = Instant::now();
    loop {
        let error = lab.server.errors_since(since).into_iter().find(|error| digest(&error.signature) == fault.cause);
        if error.is_some() || start.elapsed() > wait {
            return error;
        }
        tokio::time::sleep(Duration::from_millis(40)).await;
    }
}

async fn logged(lab: &Lab, since: Instant, fault: &Fault, seen: &Observation) -> Option<Claim> {
    // What loading the page logs is not the doing of the control that is used afterwards.
    let since = if seen.action.is_some() { seen.started } else { since };
    let error = await_logged(lab, since, fault, LOG_DELAY).await?;
    let summary = format!("The server logged: {}", error.summary);
    Some(
        Claim::of(&SERVER_LOG_ERROR, Severity::Medium, &error.signature, String::new(), summary)
            .at_action(seen)
            .by(reflexion_core::Angle::Log),
    )
}
