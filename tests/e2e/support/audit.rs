//! One audit's report, read as plain JSON so that a renamed field fails here as it would in a user's script.

// Linking it brings the page checks' rules into the catalogue.
use reflexion_audit as _;
use reflexion_core::rules;
use serde_json::Value;

use super::{Outcome, assert_none};

pub struct Audit {
    pub outcome: Outcome,
    pub report: Value,
    pub requests: Vec<Value>,
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().expect("a JSON array")
}

pub(super) fn is_serious(finding: &Value) -> bool {
    !matches!(text(&finding["severity"]), "info" | "low")
}

pub(super) fn describe(finding: &Value) -> String {
    let places = list(&finding["locations"]).iter().take(3).map(|place| format!("{} {}", place["url"], place["label"]));
    let evidence = list(&finding["evidence"]).iter().map(|evidence| text(&evidence["summary"]));
    format!(
        "{} ({}): {}\n    at {}\n    {}",
        text(&finding["rule"]),
        text(&finding["severity"]),
        finding["title"],
        places.collect::<Vec<_>>().join(", "),
        evidence.collect::<Vec<_>>().join(" / "),
    )
}

pub(super) fn has_label(finding: &Value, label: &str) -> bool {
    list(&finding["locations"]).iter().any(|place| text(&place["label"]).contains(label))
}

/// Every audit of every test holds the catalogue to what was really reported.
fn fits_its_entry(finding: &Value) -> bool {
    rules::find(text(&finding["rule"])).is_some_and(|rule| {
        let mut severities = rule.severity.split(|c: char| !c.is_alphabetic());
        let is_in_stream = finding["stream"] == rule.stream.as_str() || *rule == rules::SUBMITTED;
        is_in_stream && severities.any(|word| finding["severity"] == word)
    })
}

impl Audit {
    pub fn new(outcome: Outcome, requests: Vec<Value>) -> Self {
        let report = serde_json::from_str(&outcome.stdout)
            .unwrap_or_else(|error| panic!("standard output is not JSON ({error}):\n{}", outcome.said()));
        let audit = Self { outcome, report, requests };
        let findings = ["findings", "refuted"].iter().filter_map(|part| audit.report[part].as_array()).flatten();
        assert_none(findings.filter(|it| !fits_its_entry(it)).map(|it| format!("NOT AS EXPLAINED {}", describe(it))));
        audit
    }

    pub fn findings(&self) -> &[Value] {
        list(&self.report["findings"])
    }

    /// Those of medium or worse.
    pub fn serious(&self) -> impl Iterator<Item = &Value> {
        self.findings().iter().filter(|finding| is_serious(finding))
    }

    /// For an app in which these streams have nothing to find.
    pub fn false_alarms(&self, streams: &[&str]) -> Vec<String> {
        self.serious()
            .filter(|finding| streams.contains(&text(&finding["stream"])))
            .map(|finding| format!("FALSE ALARM {}", describe(finding)))
            .collect()
    }

    pub fn with_label(&self, label: &str) -> Vec<&Value> {
        self.findings().iter().filter(|finding| has_label(finding, label)).collect()
    }

    #[track_caller]
    pub fn finding(&self, rule: &str, label: &str) -> &Value {
        let Some(finding) = self.with_label(label).into_iter().find(|finding| finding["rule"] == rule) else {
            let found: Vec<String> = self.findings().iter().map(describe).collect();
            panic!("no {rule} on {label:?} among:\n{}\ngaps: {}", found.join("\n"), self.report["gaps"]);
        };
        finding
    }

    #[track_caller]
    pub fn stream(&self, name: &str) -> &Value {
        list(&self.report["streams"]).iter().find(|stream| stream["name"] == name).expect("the stream is listed")
    }

    /// A promise or a workflow.
    #[track_caller]
    pub fn promise(&self, id: &str) -> &Value {
        let mut all = ["promises", "workflows"].into_iter().flat_map(|kind| list(&self.report[kind]));
        all.find(|promise| promise["id"] == id)
            .unwrap_or_else(|| panic!("no promise {id} in {:#}", self.report["promises"]))
    }

    #[track_caller]
    pub fn has_statuses(&self, expected: &[(&str, &str)]) -> &Self {
        let wrong = expected.iter().filter(|(id, status)| self.promise(id)["status"] != *status);
        super::assert_none(wrong.map(|(id, status)| format!("{id} is not {status}: {:#}", self.promise(id))));
        self
    }

    pub fn of_rule(&self, rule: &str) -> Vec<&Value> {
        self.findings().iter().filter(|finding| finding["rule"] == rule).collect()
    }

    pub fn tested(&self, kind: &str) -> u64 {
        self.report["coverage"][kind]["tested"].as_u64().unwrap()
    }

    pub fn has_gap(&self, words: &str) -> bool {
        list(&self.report["gaps"]).iter().any(|gap| format!("{} {}", gap["what"], gap["why"]).contains(words))
    }

    /// How often the app received this method and path.
    pub fn received(&self, method: &str, path: &str) -> usize {
        self.requests.iter().filter(|request| request["method"] == method && request["path"] == path).count()
    }
}
