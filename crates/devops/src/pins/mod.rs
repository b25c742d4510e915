//! What a project's lock files pin, and what its manifests ask for.

mod cargo;
mod lock;
mod node;
mod npm;
mod pep508;
mod pnpm;
mod pyproject;
mod python_lock;
mod requirements;
mod yarn;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use reflexion_core::rules::Rule;
use reflexion_core::{Inspection, Place};

pub use self::lock::{Declared, Lock, Pin, Source};
use crate::files::{self, Problem};
use crate::version::{Ecosystem, Version};

/// Each manifest, with the lock files that can lie beside it.
const LOCKS: &[(&str, &[&str])] = &[
    ("Cargo.toml", &["Cargo.lock"]),
    ("package.json", &["npm-shrinkwrap.json", "package-lock.json", "yarn.lock", "pnpm-lock.yaml"]),
    ("pyproject.toml", &["uv.lock", "poetry.lock"]),
    ("setup.cfg", &[]),
];
const UNREAD_LOCKS: &str = "go.mod Gemfile.lock composer.lock Pipfile.lock pdm.lock pylock.toml bun.lock bun.lockb \
                            deno.lock pom.xml gradle.lockfile packages.lock.json mix.lock pubspec.lock";

/// One version of one package from a registry, with every place that pins it.
#[derive(Debug, Clone)]
pub struct Package {
    pub ecosystem: Ecosystem,
    pub name: String,
    pub version: Version,
    pub pins: Vec<Pin>,
}

impl Package {
    pub fn label(&self) -> String {
        format!("{} {}", self.name, self.version)
    }

    pub fn cause(&self) -> String {
        format!("{} {}", self.ecosystem.name(), self.label())
    }

    pub fn places(&self) -> BTreeSet<Place> {
        self.pins.iter().map(|pin| pin.place.clone()).collect()
    }
}

#[derive(Debug, Default)]
pub struct Pins {
    pub locks: Vec<Lock>,
    pub unread: Vec<Problem>,
    /// Dependencies whose versions nothing fixes.
    pub unpinned: Vec<Problem>,
    /// Lock files of other package managers.
    pub foreign: Vec<String>,
    pub passed_over: Vec<String>,
}

impl Pins {
    pub fn read(root: &Path) -> Self {
        let is_lock = |file: &str| LOCKS.iter().any(|(_, locks)| locks.contains(&files::name(file)));
        let is_manifest = |file: &str| LOCKS.iter().any(|(manifest, _)| *manifest == files::name(file));
        let is_foreign = |file: &str| UNREAD_LOCKS.split_whitespace().any(|name| name == files::name(file));
        let has_pins = |file: &str| is_lock(file) || is_foreign(file) || requirements::is_one(file);
        let (found, unread) = files::find(root, |file| is_manifest(file) || has_pins(file));
        let test_data = pattern!(r"(^|/)(_*(test[-_]?)?fixtures?_*|test[-_]?data|__mocks__|[^/]*\{\{[^/]*)/");
        let (mut passed_over, found): (Vec<_>, Vec<_>) = found.into_iter().partition(|file| test_data.is_match(file));
        passed_over.retain(|file| has_pins(file));
        let manifests: Vec<&str> = found.iter().map(String::as_str).filter(|file| is_manifest(file)).collect();
        let mut lock_files: BTreeSet<String> = found.iter().filter(|file| is_lock(file)).cloned().collect();
        // A lock file that git ignores still decides what is installed here.
        for manifest in &manifests {
            let beside = LOCKS.iter().filter(|(name, _)| *name == files::name(manifest)).flat_map(|(_, locks)| *locks);
            let beside = beside.map(|lock| files::join(files::folder(manifest), lock));
            lock_files.extend(beside.filter(|file| root.join(file).is_file()));
        }
        let foreign = found.iter().filter(|file| is_foreign(file)).cloned().collect();
        let mut pins = Self { unread, passed_over, foreign, ..Self::default() };
        for file in &lock_files {
            let shrinkwrap = files::join(files::folder(file), "npm-shrinkwrap.json");
            pins.add(match files::name(file) {
                "Cargo.lock" => cargo::read(root, file, &manifests),
                "package-lock.json" if lock_files.contains(&shrinkwrap) => continue,
                "package-lock.json" | "npm-shrinkwrap.json" => npm::read(root, file, &manifests),
                "yarn.lock" => yarn::read(root, file, &manifests),
                "pnpm-lock.yaml" => pnpm::read(root, file, &manifests),
                _ => python_lock::read(root, file),
            });
        }
        for file in found.iter().filter(|file| requirements::is_one(file)) {
            pins.add(requirements::read(root, file));
        }
        manifests.iter().for_each(|manifest| pins.note_if_unlocked(root, manifest));
        pins
    }

    fn add(&mut self, lock: Result<Lock, Problem>) {
        let add_new = |known: &mut Vec<Problem>, problems: Vec<Problem>| {
            let new: Vec<_> = problems.into_iter().filter(|problem| !known.contains(problem)).collect();
            known.extend(new);
        };
        match lock {
            Ok(mut lock) => {
                lock.classify();
                add_new(&mut self.unread, std::mem::take(&mut lock.unread));
                add_new(&mut self.unpinned, std::mem::take(&mut lock.unpinned));
                self.locks.push(lock);
            }
            Err(problem) => add_new(&mut self.unread, vec![problem]),
        }
    }

    fn note_if_unlocked(&mut self, root: &Path, manifest: &str) {
        let its_locks = LOCKS.iter().find(|(name, _)| *name == files::name(manifest)).map_or(&[][..], |entry| entry.1);
        let lock_is_unread = self.unread.iter().map(|problem| &problem.place.file).any(|file| {
            its_locks.contains(&files::name(file)) && files::within(files::folder(file), manifest).is_some()
        });
        if lock_is_unread || self.locks.iter().any(|lock| lock.manifests.iter().any(|known| known == manifest)) {
            return;
        }
        let has_dependencies = match files::name(manifest) {
            "Cargo.toml" => cargo::has_dependencies(root, manifest),
            "package.json" => node::has_dependencies(root, manifest),
            _ => pyproject::read(root, manifest).map(|manifest| !manifest.wants.is_empty()),
        };
        match has_dependencies {
            Ok(true) => self.unpinned.push(Problem::new(manifest, None, "no lock file that can be read pins them")),
            Ok(false) => {}
            Err(problem) => self.unread.push(problem),
        }
    }

    /// The registries' packages among the pins that `wanted` accepts. What cannot be listed becomes a gap.
    pub fn packages(
        &self,
        rule: &Rule,
        subject: &str,
        inspection: &mut Inspection,
        wanted: impl Fn(Ecosystem, &Pin) -> bool,
    ) -> Vec<Package> {
        for Problem { place, why } in &self.unread {
            inspection.cannot_tell(rule, format!("{subject} of the dependencies in {place}"), why);
        }
        // What has no pin has no finding about its pin, so this leaves none open.
        for Problem { place, why } in &self.unpinned {
            inspection.gap(format!("{subject} of the dependencies in {place}"), why);
        }
        let mut packages = BTreeMap::<_, Vec<Pin>>::new();
        for Lock { ecosystem, pins, .. } in &self.locks {
            for pin in pins.iter().filter(|pin| pin.source != Source::Elsewhere && wanted(*ecosystem, pin)) {
                match ecosystem.version(&pin.version) {
                    Some(version) => {
                        packages.entry((*ecosystem, pin.name.clone(), version)).or_default().push(pin.clone())
                    }
                    None => {
                        let what = format!("{subject} of {} in {}", pin.name, pin.place);
                        inspection.cannot_tell(rule, what, "its version cannot be read");
                    }
                }
            }
        }
        let package = |((ecosystem, name, version), pins)| Package { ecosystem, name, version, pins };
        packages.into_iter().map(package).collect()
    }
}
