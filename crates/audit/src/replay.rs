//! Tells whether one fault is there now. `replay` and `bisect` ask this.

use reflexion_core::rules::{self, *};
use reflexion_core::{Finding, PromiseStatus, Report, Stream, finding_id};
use reflexion_project::{Promises, Written};

use crate::lab::Lab;
use crate::options::PAGE_STREAMS;
use crate::verify::retest::{Replayed, is_masked, run_test};
use crate::{Options, audit, hidden_data};

/// Rules whose findings are about one entry of `promises.yaml`.
const OF_WRITTEN: &[&Rule] =
    &[&BROKEN_PROMISE, &VACUOUS_PROMISE, &WEAK_PROMISE, &BROKEN_WORKFLOW, &VACUOUS_WORKFLOW, &TOKEN_BUDGET];

pub enum Sought {
    Finding(Box<Finding>),
    /// The id of a promise or workflow, whose being broken is the fault.
    Broken(String),
}

pub fn needs_promises(rule: &str) -> bool {
    OF_WRITTEN.iter().chain([&&HIDDEN_DATA]).any(|known| known.id == rule)
}

pub async fn replay(options: &Options, sought: &Sought) -> Replayed {
    match sought {
        Sought::Broken(id) => by_promise(options, |written| written.id == *id, None).await,
        Sought::Finding(finding) if finding.submitted.is_some() => {
            match crate::submitted::replay(options, finding).await {
                Ok(seen) => seen.map_or(Replayed::Fixed, Replayed::StillThere),
                Err(why) => Replayed::Unknown(why),
            }
        }
        Sought::Finding(finding) if OF_WRITTEN.iter().any(|rule| rule.id == finding.rule) => {
            by_promise(options, |written| finding_id(&finding.rule, &written.id) == finding.id, Some(&finding.rule))
                .await
        }
        Sought::Finding(finding) if PAGE_STREAMS.contains(&finding.stream) => on_page(options, finding).await,
        Sought::Finding(finding) => by_inspection(options, finding).await,
    }
}

async fn on_page(options: &Options, finding: &Finding) -> Replayed {
    if !options.has_app() {
        return Replayed::Unknown(options.why_no_app().to_owned());
    }
    let lab = match Lab::set_up(options, true).await {
        Ok(lab) => lab,
        Err(failure) => return Replayed::Unknown([vec![failure.reason], failure.output].concat().join("\n")),
    };
    lab.learn_not_found().await;
    let result = run_test(&lab, finding).await;
    lab.server.stop().await;
    match result {
        Replayed::Fixed if finding.test.iter().any(is_masked) => Replayed::Unknown(
            "Its test held personal data or a secret, which the ledger masked; run the audit again.".to_owned(),
        ),
        result => result,
    }
}

/// What the report says of a finding, as far as that is plain: it is there, or the run failed.
fn plainly(report: &Report, id: &str) -> Option<Replayed> {
    if let Some(failure) = &report.run.failure {
        return Some(Replayed::Unknown([std::slice::from_ref(&failure.reason), &failure.output].concat().join("\n")));
    }
    let found = report.findings.iter().find(|finding| finding.id == id)?;
    Some(Replayed::StillThere(found.evidence.first().map_or(&found.title, |evidence| &evidence.summary).clone()))
}

/// The promise is run as it is written today, since its author may have corrected it.
async fn by_promise(options: &Options, is_it: impl Fn(&Written) -> bool, rule: Option<&str>) -> Replayed {
    let only = |all: &[Written]| all.iter().filter(|written| is_it(written)).cloned().collect::<Vec<_>>();
    let promises =
        Promises { promises: only(&options.promises.promises), workflows: only(&options.promises.workflows) };
    let (stream, broken) = if promises.workflows.is_empty() {
        (Stream::Qa, &BROKEN_PROMISE)
    } else {
        (Stream::Workflow, &BROKEN_WORKFLOW)
    };
    let rule = rule.unwrap_or(broken.id);
    let Some(id) =
        promises.promises.iter().chain(&promises.workflows).next().map(|written| finding_id(rule, &written.id))
    else {
        return Replayed::Unknown("promises.yaml no longer has this promise".to_owned());
    };
    let report =
        audit(&Options { promises, streams: vec![stream], only_rule: Some(rule.to_owned()), ..options.clone() }).await;
    plainly(&report, &id).unwrap_or_else(|| match report.promises.iter().chain(&report.workflows).next() {
        Some(promise) if promise.status == PromiseStatus::Kept => Replayed::Fixed,
        Some(promise) => Replayed::Unknown(format!(
            "it is {}{}",
            promise.status,
            promise.reason.as_ref().map(|why| format!(": {why}")).unwrap_or_default()
        )),
        None => Replayed::Unknown("it was not run".to_owned()),
    })
}

async fn by_inspection(options: &Options, finding: &Finding) -> Replayed {
    let Some(rule) = rules::find(&finding.rule) else {
        return Replayed::Unknown(format!("this version has no rule {}", finding.rule));
    };
    let mut options = Options { streams: vec![rule.stream], only_rule: Some(finding.rule.clone()), ..options.clone() };
    options.install = options.exec && reflexion_install::needs_run(rule.id);
    options.replayed = Some(finding.clone());
    options.last = reflexion_servers::run_before(finding).map(Into::into).or(options.last);
    let place = finding.locations.first().cloned().unwrap_or_default();
    let page = place.url.and_then(|url| url::Url::parse(&url).ok()).map(|url| crate::site::shape::page_name(&url));
    if rule == &HIDDEN_DATA {
        // Promises put data in too.
        options.streams.push(Stream::Qa);
        options.project.config.crawl.include.extend(page.clone());
    }
    let report = audit(&options).await;
    plainly(&report, &finding.id).unwrap_or_else(|| {
        let label = place.label.unwrap_or_default();
        let about_it = [page.map(|page| hidden_data::gap_about(&page)), Some(format!("The promise {label}"))];
        let gap = report.gaps.iter().find(|gap| about_it.iter().flatten().any(|what| *what == gap.what));
        let undecided = [&finding.rule, &finding.id].iter().any(|it| report.undecided.contains(it))
            || report.refuted.iter().any(|refuted| refuted.id == finding.id);
        // A label such as `GET /search q` begins with its route.
        let route = label.splitn(3, ' ').take(2).collect::<Vec<_>>().join(" ");
        let mut gaps = report.gaps.iter().rev().filter(|gap| undecided && !gap.what.starts_with("OWASP"));
        let naming_it = gaps.clone().find(|gap| !route.is_empty() && gap.what.contains(&route));
        match gap.or(naming_it).or(gaps.next()) {
            Some(gap) => Replayed::Unknown(format!("{}: {}", gap.what, gap.why)),
            None if undecided => Replayed::Unknown("its check settled nothing".to_owned()),
            None => Replayed::Fixed,
        }
    })
}
