use reflexion_core::*;

use crate::app::*;

fn dead_button() -> Finding {
    let url = Some("http://127.0.0.1:8123/items/7?tab=1".into());
    let at = Location { url, label: Some("Save".into()), ..Location::default() };
    let title = "“Save” does nothing".into();
    Finding {
        test: vec![Check::Browser(vec![Step::Goto("/items/7".into())])],
        ..Finding::inspected(&rules::FAILED_REQUEST, Severity::High, "save", title, vec![at], Vec::new())
    }
}

fn found(report: &mut Report) {
    report.findings = vec![dead_button()];
    report.run.writes_allowed = true;
}

fn gap(what: &str) -> Gap {
    Gap { what: what.into(), why: "it timed out".into() }
}

fn fates(report: &Report) -> Vec<Fate> {
    report.drift.findings.iter().map(|change| change.status).collect()
}

fn absent(report: &mut Report) {
    report.run.writes_allowed = true;
}

#[tokio::test]
async fn a_finding_is_new_open_fixed_and_back_again() {
    let mut app = App::new().await;
    assert_eq!(app.run(found).await.findings[0].history, Some(History::New));
    assert_eq!(app.run(found).await.findings[0].history, Some(History::Open));
    assert_eq!(fates(&app.run(absent).await), [Fate::Fixed]);
    assert_eq!(fates(&app.run(absent).await), []);
    let back = app.run(found).await;
    assert_eq!((back.findings[0].history, back.drift.findings[0].first_seen), (Some(History::BackAgain), day(1)));
}

#[tokio::test]
async fn a_finding_is_not_fixed_by_a_run_that_would_not_have_found_it() {
    let mut app = App::new().await;
    app.run(found).await;
    let excuses: [fn(&mut Report); 12] = [
        fail,
        |report| report.run.partial = Some("out of time".into()),
        |report| report.streams[0].status = StreamStatus::Skipped,
        |report| report.streams[0].reason = Some("only its HTTP checks ran".into()),
        |report| report.run.browser = None,
        |report| report.run.writes_allowed = false,
        |report| report.undecided = vec!["failed-request".into()],
        |report| report.refuted = vec![Finding { verdict: Verdict::Refuted, ..dead_button() }],
        |report| report.gaps = vec![gap("/items/7")],
        |report| report.gaps = vec![gap("3 more like /items/{id}")],
        |report| report.gaps = vec![gap("“Save” on /items/{id} (2 of them)")],
        |report| report.gaps = vec![gap("A suspected fault: “Save” does nothing")],
    ];
    for (at, excuse) in excuses.into_iter().enumerate() {
        let report = app
            .run(|report| {
                absent(report);
                excuse(report);
            })
            .await;
        assert_eq!(fates(&report), [Fate::NotRetested], "{at}");
        assert!(report.drift.findings[0].reason.is_some());
    }
    let carried =
        app.run(|report| report.findings = vec![Finding { carried_from: Some(day(1)), ..dead_button() }]).await;
    assert_eq!((carried.findings[0].history, carried.drift.findings[0].last_seen), (Some(History::Open), day(1)));
}

#[tokio::test]
async fn gaps_elsewhere_and_gaps_that_did_not_hide_it_before_do_not_keep_it_open() {
    let mut app = App::new().await;
    app.run(|report| (report.findings, report.gaps) = (vec![dead_button()], vec![gap("9 more like /items/{id}")]))
        .await;
    let gaps = ["12 more like /items/{id}", "“Delete” on /items/7", "/items", "/items/7/edit", "“Save” on /"];
    assert_eq!(fates(&app.run(|report| report.gaps = gaps.map(gap).into()).await), [Fate::Fixed]);
}

#[tokio::test]
async fn a_promises_finding_is_fixed_only_by_keeping_the_promise() {
    let mut app = App::new().await;
    let broken = |report: &mut Report| {
        let finding = Finding { stream: Stream::Qa, ..dead_button() };
        report.promises = vec![Promise { finding: Some(finding.id.clone()), ..promise("save", PromiseStatus::Broken) }];
        report.findings = vec![finding];
    };
    app.run(broken).await;
    for (status, fate) in [(PromiseStatus::Skipped, Fate::NotRetested), (PromiseStatus::Kept, Fate::Fixed)] {
        assert_eq!(fates(&app.run(|report| report.promises = vec![promise("save", status)]).await), [fate]);
    }
    app.run(broken).await;
    assert_eq!(fates(&app.run(|_| ()).await), []);
}

#[tokio::test]
async fn runs_from_before_subjects_count_for_the_same_app_alone() {
    let mut app = App::new().await;
    let old = app.report(|report| (report.run.subject, report.findings) = (String::new(), vec![dead_button()]));
    app.ledger.record_audit(&old).await.unwrap();
    let other = app
        .run(|report| {
            found(report);
            (report.run.subject, report.run.name) = ("shop".into(), "shop".into());
        })
        .await;
    assert_eq!(other.findings[0].history, Some(History::New));
    assert_eq!(app.run(found).await.findings[0].history, Some(History::Open));
}
