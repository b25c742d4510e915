//! Findings that one change of design would end.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use reflexion_core::{Cited, Finding, Severity, counted};
use serde::Deserialize;

use crate::weighing::{CITED, Ground};

/// One minor finding, or a few, is no ground for another design.
const LEAST_WEIGHT: usize = 4;

#[derive(Deserialize)]
struct Cure {
    rules: Vec<String>,
    advice: String,
}

static CURES: LazyLock<Vec<Cure>> = LazyLock::new(|| {
    let file: BTreeMap<String, Vec<Cure>> = toml::from_str(include_str!("../data/cures.toml")).expect("valid cures");
    file.into_values().flatten().collect()
});

fn weight_of(finding: &&Finding) -> usize {
    match finding.severity {
        Severity::Critical => 16,
        Severity::High => 8,
        Severity::Medium => 4,
        Severity::Low | Severity::Info => 1,
    }
}

/// A finding that no cure names is counted in the evidence, and leads to no advice.
pub(crate) fn among(findings: &[&Finding]) -> (Vec<Ground>, Option<Cited>) {
    let mut clusters = BTreeMap::<_, Vec<&Finding>>::new();
    for finding in findings {
        let cure = CURES.iter().find(|cure| cure.rules.iter().any(|start| finding.rule.starts_with(start)));
        clusters.entry(cure.map(|cure| &cure.advice)).or_default().push(finding);
    }
    let (mut grounds, mut others) = (Vec::new(), 0);
    for (cure, findings) in clusters {
        let weight = findings.iter().map(weight_of).sum();
        match cure.filter(|_| weight >= LEAST_WEIGHT) {
            Some(cure) => grounds.push(Ground {
                weight,
                advice: format!("{cure} ({}).", counted(findings.len(), "finding")),
                evidence: findings.into_iter().take(CITED).map(Cited::from).collect(),
            }),
            None => others += findings.len(),
        }
    }
    let others =
        (others > 0).then(|| format!("For {} here, no cause in the design is known.", counted(others, "finding")));
    (grounds, others.map(|told| Cited::new(told, None)))
}
