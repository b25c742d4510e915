//! One record in OSV's schema, and what it says of a version.

use reflexion_core::Severity;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::pins::Package;
use crate::version::{Ecosystem, Version};

#[derive(Debug, Deserialize)]
pub struct Record {
    pub id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub modified: String,
    pub withdrawn: Option<String>,
    pub summary: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub aliases: Vec<String>,
    severity: Option<Vec<Score>>,
    affected: Option<Vec<Affected>>,
    #[serde(default)]
    database_specific: Value,
}

#[derive(Debug, Deserialize)]
struct Score {
    #[serde(default)]
    score: Value,
}

#[derive(Debug, Deserialize)]
struct Affected {
    package: Option<Named>,
    severity: Option<Vec<Score>>,
    versions: Option<Vec<String>>,
    ranges: Option<Vec<Span>>,
    #[serde(default)]
    database_specific: Value,
    #[serde(default)]
    ecosystem_specific: Value,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Named {
    ecosystem: String,
    name: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Span {
    r#type: String,
    events: Vec<Event>,
}

#[derive(Debug, Deserialize)]
struct Event {
    introduced: Option<String>,
    fixed: Option<String>,
    last_affected: Option<String>,
    limit: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Reach {
    Affected { fixed: Option<Version> },
    Spared,
    Unknown,
}

/// Some databases write `null` for an empty list.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

impl Affected {
    fn package(&self) -> Option<(Ecosystem, String)> {
        let named = self.package.as_ref()?;
        let ecosystem = Ecosystem::ALL.into_iter().find(|known| known.name() == named.ecosystem)?;
        Some((ecosystem, ecosystem.normal(&named.name)))
    }

    /// GitHub leaves a range open when the fix is not in the registry, and notes its end apart.
    fn is_past_known_end(&self, ecosystem: Ecosystem, version: &Version) -> bool {
        let end = self.database_specific["last_known_affected_version_range"].as_str().unwrap_or_default();
        match end.split_once(' ').and_then(|(operator, end)| Some((operator, ecosystem.version(end)?))) {
            Some(("<", end)) => *version >= end,
            Some(("<=", end)) => *version > end,
            _ => false,
        }
    }
}

impl Record {
    pub fn packages(&self) -> impl Iterator<Item = (Ecosystem, String)> {
        self.affected.iter().flatten().filter_map(Affected::package)
    }

    pub fn only_ecosystem(&self) -> Option<Ecosystem> {
        let (first, _) = self.packages().next()?;
        let mut named = self.affected.iter().flatten().filter_map(|affected| affected.package.as_ref());
        named.all(|named| named.ecosystem == first.name()).then_some(first)
    }

    fn about(&self, package: &Package) -> impl Iterator<Item = &Affected> {
        let wanted = Some((package.ecosystem, package.name.clone()));
        self.affected.iter().flatten().filter(move |affected| affected.package() == wanted)
    }

    pub fn reach(&self, package: &Package, version: &Version) -> Reach {
        let ecosystem = package.ecosystem;
        let mut verdicts = Vec::new();
        for affected in self.about(package) {
            let before = verdicts.len();
            let ranges =
                affected.ranges.iter().flatten().filter(|span| matches!(&*span.r#type, "SEMVER" | "ECOSYSTEM"));
            verdicts.extend(ranges.map(|span| match span.reach(ecosystem, version) {
                Some(Reach::Affected { fixed: None }) if affected.is_past_known_end(ecosystem, version) => {
                    Reach::Spared
                }
                reach => reach.unwrap_or(Reach::Unknown),
            }));
            let listed = affected.versions.as_deref().unwrap_or_default();
            if listed.iter().any(|listed| ecosystem.version(listed).as_ref() == Some(version)) {
                verdicts.push(Reach::Affected { fixed: None });
            } else if verdicts.len() == before {
                verdicts.push(if listed.is_empty() { Reach::Unknown } else { Reach::Spared });
            }
        }
        let weight = |reach: &Reach| match reach {
            Reach::Affected { fixed } => (2, fixed.clone()),
            Reach::Unknown => (1, None),
            Reach::Spared => (0, None),
        };
        verdicts.into_iter().max_by_key(weight).unwrap_or(Reach::Unknown)
    }

    pub fn is_malware(&self) -> bool {
        self.id.starts_with("MAL-")
    }

    /// RustSec's word, such as `unmaintained`, for what is no vulnerability.
    pub fn informational(&self, package: &Package) -> Option<&str> {
        let notes = self.about(package).map(|affected| &affected.database_specific).chain([&self.database_specific]);
        notes.filter_map(|notes| notes["informational"].as_str()).next()
    }

    /// With the grounds for it: the score of the newest CVSS version, or else the database's word.
    pub fn severity(&self, package: &Package) -> Option<(Severity, String)> {
        let scores = self.about(package).map(|affected| &affected.severity).chain([&self.severity]).flatten().flatten();
        let vectors = scores.filter_map(|score| score.score.as_str());
        let scored = vectors.filter_map(|vector| {
            let edition = vector.strip_prefix("CVSS:").and_then(|rest| rest.get(..3));
            Some((edition, vector.parse::<cvss::Cvss>().ok()?.score()))
        });
        if let Some((_, score)) = scored.max_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1))) {
            let severity = match score {
                9.0.. => Severity::Critical,
                7.0.. => Severity::High,
                4.0.. => Severity::Medium,
                _ => Severity::Low,
            };
            return Some((severity, format!("CVSS {score:.1}")));
        }
        let notes =
            self.about(package).flat_map(|affected| [&affected.database_specific, &affected.ecosystem_specific]);
        notes.chain([&self.database_specific]).find_map(|notes| {
            let word = notes["severity"].as_str()?.to_lowercase();
            Some((word.replace("moderate", "medium").parse().ok()?, format!("rated {word}")))
        })
    }
}

impl Span {
    /// The schema's evaluation, over events that need not be in order. `None` if a bound cannot be read.
    fn reach(&self, ecosystem: Ecosystem, version: &Version) -> Option<Reach> {
        let bounds = |field: fn(&Event) -> &Option<String>, endless: &str| -> Option<Vec<Option<Version>>> {
            let texts = self.events.iter().filter_map(|event| field(event).as_deref());
            texts.map(|text| if text == endless { Some(None) } else { ecosystem.version(text).map(Some) }).collect()
        };
        let (starts, limits) = (bounds(|event| &event.introduced, "0")?, bounds(|event| &event.limit, "*")?);
        let (fixes, lasts) = (bounds(|event| &event.fixed, "")?, bounds(|event| &event.last_affected, "")?);
        starts.first()?;
        let pinned = Some(version.clone());
        let Some(start) = starts.into_iter().filter(|start| *start <= pinned).max() else { return Some(Reach::Spared) };
        let ended = fixes.iter().any(|fix| start < *fix && *fix <= pinned)
            || lasts.iter().any(|last| last.is_some() && start <= *last && *last < pinned)
            || (!limits.is_empty() && limits.iter().all(|limit| limit.is_some() && *limit <= pinned));
        let fixed = fixes.into_iter().flatten().filter(|fix| fix > version).min();
        Some(if ended { Reach::Spared } else { Reach::Affected { fixed } })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_advisories() {
        reflexion_fuzz::bytes("advisories", 500, &reflexion_fuzz::seeds("advisories"), |input| {
            let Ok(record) = serde_json::from_slice::<Record>(input) else { return String::new() };
            let judge = |ecosystem: Ecosystem| {
                let version = ecosystem.version("1.2.0").unwrap();
                let package = Package { ecosystem, name: "left".into(), version, pins: Vec::new() };
                (record.reach(&package, &package.version) == Reach::Spared, record.severity(&package).map(|it| it.0))
            };
            format!("{:?}", Ecosystem::ALL.map(judge))
        });
    }
}
