//! `--links-only`: every link and image in the markup, by plain HTTP. A browser starts only to confirm a fault.

use std::time::Instant;

use reflexion_core::{Gap, Report, Severity, Stream, rules};

use crate::coverage::{self, Streams};
use crate::crawl::{EXPLORING_SHARE, take_cases};
use crate::delta::Delta;
use crate::explore::Explorer;
use crate::lab::Lab;
use crate::page::Seen;
use crate::site::policy::Stance;
use crate::verify::Verifier;
use crate::{Options, Progress, describe_run, findings};

const ONLY_LINKS: &str = "only the links and images in the markup were checked, because of --links-only";

pub async fn check(options: &Options) -> Report {
    let started = Instant::now();
    let mut report = Report::new(describe_run(options));
    let mut streams = Streams::new(options);
    let lab = if options.has_app() {
        Lab::set_up(options, false).await
    } else {
        Err(crate::lab::failure(options.why_no_app()))
    };
    match lab {
        Ok(mut lab) => {
            follow(&mut lab, options, &mut report).await;
            streams.set(Stream::Ux, Ok(Some(ONLY_LINKS.to_owned())));
            report.run.url = Some(lab.site.start.to_string());
            report.streams = streams.results();
            let reason = lab.casualty().or_else(|| coverage::why_nothing(options, &report));
            report.run.failure = reason.map(|reason| lab.failure(reason));
            lab.server.stop().await;
        }
        Err(failure) => {
            streams.of_pages(Err(&failure.reason));
            (report.streams, report.run.failure) = (streams.results(), Some(failure));
        }
    }
    for other in report.streams.iter_mut().filter(|stream| stream.name != Stream::Ux) {
        other.reason = Some("it was left out by --links-only".to_owned());
    }
    // A script may draw a link, so such a run cannot tell that any earlier finding is gone.
    report.undecided = rules::all().filter(|rule| rule.stream == Stream::Ux).map(|rule| rule.id.to_owned()).collect();
    report.run.needs_no_browser = true;
    report.run.duration_ms = started.elapsed().as_millis() as u64;
    report
}

async fn follow(lab: &mut Lab, options: &Options, report: &mut Report) {
    let (started, budget) = (Instant::now(), options.project.config.crawl.time_budget);
    let (delta, states) = (Delta::default(), Seen::default());
    (options.progress)(Progress::Stage("Following links"));
    let mut explorer = Explorer::new(lab, options, &delta, &states, started + budget.mul_f64(EXPLORING_SHARE));
    explorer.explore(Stance::Exploring).await;
    explorer.leave_risky_links();
    let (counts, mut gaps) = coverage::tally(lab, &explorer);
    gaps.retain(|gap| gap.what != coverage::NEEDS_BROWSER);
    gaps.insert(Gap { what: coverage::NEEDS_BROWSER.to_owned(), why: ONLY_LINKS.to_owned() });
    (report.coverage, report.gaps) = (counts, gaps.into_iter().collect());
    report.run.partial = explorer.unfinished();

    let cases = take_cases(lab, &mut explorer, &[Stream::Ux], &mut report.gaps);
    if cases.iter().any(|case| case.lead().severity >= Severity::Medium) {
        (options.progress)(Progress::Stage("Verifying"));
        lab.start_browser(options).await;
    }
    let verifier = Verifier::new(lab, started + budget);
    verifier.verify(cases, &[], &[], Stance::Exploring).await;
    verifier.result.into_inner().add_to(report);
    findings::sort(&mut report.findings);
    findings::sort(&mut report.refuted);
}
