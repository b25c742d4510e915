//! For a terminal: short, with the summary last, where the eye lands.

mod promises;
mod review;
pub(crate) mod screen;

use reflexion_core::{Finding, Report, Severity};

use self::screen::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, Screen, YELLOW};
use crate::{
    drift,
    outline::{self, Outcome},
    summary, wording,
};

const ITEMS_SHOWN: usize = 3;
const REASONS_SHOWN: usize = 8;
const REFUTED_SHOWN: usize = 5;

pub(crate) fn render(report: &Report, colour: bool) -> String {
    let mut text = Text { report, screen: Screen::new(colour) };
    let run = &report.run;
    let address = run.url.as_ref().map(|url| format!("{url}, ")).unwrap_or_default();
    text.screen.line(&[
        (BOLD, &format!("Audit of {}", run.name)),
        (DIM, &format!(" ({address}{})", wording::duration(run.duration_ms))),
    ]);
    review::scorecard(&mut text.screen, report);
    text.findings();
    text.set_aside();
    promises::sections(&mut text.screen, report);
    drift::text::section(&mut text.screen, &report.drift);
    text.measured();
    text.carried();
    text.untested();
    text.coverage();
    review::sections(&mut text.screen, report);
    text.closing();
    text.screen.finish()
}

struct Text<'a> {
    report: &'a Report,
    screen: Screen,
}

impl Text<'_> {
    fn findings(&mut self) {
        let (serious, minor): (Vec<_>, Vec<_>) =
            outline::open(self.report).into_iter().partition(|finding| finding.severity >= Severity::Medium);
        for finding in serious {
            self.serious(finding);
        }
        if !minor.is_empty() {
            self.screen.heading("Minor");
        }
        for finding in minor {
            let mut place = finding.locations.first().map(|at| wording::place(self.report, at)).unwrap_or_default();
            if finding.locations.len() > 1 {
                place += &format!(" and {} more", finding.locations.len() - 1);
            }
            self.screen.line(&[
                (CYAN, &format!("  {:<5}", finding.severity)),
                (PLAIN, &finding.title),
                (DIM, &format!("  {place}  {}{}", finding.id, self.history(finding))),
            ]);
        }
        if !outline::open(self.report).is_empty() {
            self.screen.blank();
            self.screen
                .line(&[(DIM, "`reflexion explain ID` says what a finding's rule counts as a fault, and what not.")]);
        }
    }

    fn serious(&mut self, finding: &Finding) {
        self.screen.blank();
        let style = if finding.severity >= Severity::High { RED } else { YELLOW };
        self.screen
            .line(&[(style, &format!("{:<9}", finding.severity.as_str().to_uppercase())), (BOLD, &finding.title)]);
        let (verdict, history) = (wording::verdict(finding.verdict), self.history(finding));
        self.field("id", DIM, &format!("{}  {}, {verdict}{history}", finding.id, finding.rule));
        for (at, location) in finding.locations.iter().take(ITEMS_SHOWN).enumerate() {
            self.field(if at == 0 { "where" } else { "and" }, PLAIN, &wording::place(self.report, location));
        }
        self.screen.more(9, finding.locations.len(), ITEMS_SHOWN);
        if let Some(evidence) = finding.evidence.first() {
            self.field("seen", PLAIN, &evidence.summary);
        }
        if !finding.owasp.is_empty() {
            self.field("owasp", PLAIN, &finding.owasp.join(", "));
        }
        if let Some(remedy) = wording::plain_remedy(finding) {
            self.field("fix", PLAIN, &remedy);
        }
        if let Some(command) = wording::replay(finding) {
            self.field("check", CYAN, &command);
        }
    }

    fn history(&self, finding: &Finding) -> String {
        wording::history(self.report, finding).map(|history| format!(", {history}")).unwrap_or_default()
    }

    fn set_aside(&mut self) {
        let report = self.report;
        let accepted = outline::accepted(report);
        if !accepted.is_empty() {
            self.screen.heading("Accepted in the baseline");
        }
        for finding in accepted.iter().take(REASONS_SHOWN) {
            self.aside(finding, finding.accepted.as_deref());
        }
        self.screen.more(2, accepted.len(), REASONS_SHOWN);

        if !report.refuted.is_empty() {
            self.screen.heading("Investigated, not confirmed");
        }
        for finding in report.refuted.iter().take(REFUTED_SHOWN) {
            self.aside(finding, finding.evidence.last().map(|evidence| evidence.summary.as_str()));
        }
        self.screen.more(2, report.refuted.len(), REFUTED_SHOWN);
    }

    fn aside(&mut self, finding: &Finding, why: Option<&str>) {
        let why = why.map(|why| format!("  ({why})")).unwrap_or_default();
        self.screen.line(&[(DIM, &format!("  {}  ", finding.id)), (PLAIN, &finding.title), (DIM, &why)]);
    }

    fn measured(&mut self) {
        if !self.report.facts.is_empty() {
            self.screen.heading("Measured");
        }
        for fact in &self.report.facts {
            self.screen
                .line(&[(DIM, &format!("  {:<10} ", fact.stream)), (PLAIN, &format!("{}: {}", fact.what, fact.value))]);
        }
    }

    fn carried(&mut self) {
        let carried = &self.report.carried;
        if !carried.is_empty() {
            self.screen.heading("Carried over, not tested again");
        }
        for one in carried.iter().take(REASONS_SHOWN) {
            self.screen.line(&[(DIM, &format!("  {}  ", wording::time(one.tested_at))), (PLAIN, &one.what)]);
        }
        self.screen.more(2, carried.len(), REASONS_SHOWN);
    }

    fn untested(&mut self) {
        let groups = outline::gaps(self.report);
        if !groups.is_empty() {
            self.screen.heading("Not tested");
        }
        for group in groups.iter().take(REASONS_SHOWN) {
            self.screen.line(&[(PLAIN, &format!("  {:>4}  {}", group.items.len(), group.why))]);
            for item in group.items.iter().take(ITEMS_SHOWN) {
                self.screen.line(&[(DIM, &format!("        - {item}"))]);
            }
            self.screen.more(8, group.items.len(), ITEMS_SHOWN);
        }
        if groups.len() > REASONS_SHOWN {
            let rest = &groups[REASONS_SHOWN..];
            let items: usize = rest.iter().map(|group| group.items.len()).sum();
            self.screen
                .line(&[(DIM, &format!("  and {items} more, for {}", wording::count(rest.len(), "other reason")))]);
        }
    }

    fn coverage(&mut self) {
        self.screen.heading("Coverage");
        let counts = outline::coverage(self.report);
        let counts: Vec<_> = counts.iter().map(|(noun, n)| format!("{noun}s {}/{}", n.tested, n.total)).collect();
        if !counts.is_empty() {
            self.screen.line(&[(PLAIN, &format!("  {}", counts.join("   ")))]);
        }
        if let advice @ reflexion_core::Count { total: 1.., .. } = self.report.coverage.advice {
            self.screen.line(&[(PLAIN, &format!("  parts weighed for advice: {}/{}", advice.tested, advice.total))]);
        }
        let lists = outline::owasp(self.report).into_iter().map(|(list, n)| format!("{list} {}/{}", n.tested, n.total));
        if let lists @ [_, ..] = &lists.collect::<Vec<_>>()[..] {
            self.screen.line(&[(PLAIN, &format!("  categories probed: {}", lists.join("   ")))]);
        }
        for (status, group) in outline::streams(self.report) {
            let why = if group.why.is_empty() { String::new() } else { format!(" ({})", group.why) };
            self.screen.line(&[(PLAIN, &format!("  {status}: {}", group.items.join(", "))), (DIM, &why)]);
        }
    }

    fn closing(&mut self) {
        let output = outline::last_output(self.report);
        if !output.is_empty() {
            self.screen.heading("The app's last output");
        }
        for line in output {
            self.screen.line(&[(DIM, "  | "), (PLAIN, line)]);
        }
        let outcome = Outcome::of(self.report);
        let style = match outcome {
            Outcome::Passed => GREEN,
            Outcome::Incomplete => YELLOW,
            Outcome::CouldNotRun | Outcome::NothingTested | Outcome::Failed => RED,
        };
        self.screen.blank();
        self.screen.line(&[(style, outcome.label())]);
        self.screen.whole_line(&summary(self.report));
    }

    fn field(&mut self, name: &str, style: &str, value: &str) {
        self.screen.line(&[(DIM, &format!("  {name:<7}")), (style, value)]);
    }
}
