//! The crates depend on one another only as the code map in `ARCHITECTURE.md` allows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{assert_none, list, read, repository, text};

const AND_BELOW: &str = "and what those use";
const NO_CRATE: [&str; 4] = ["", "nothing", "all", "the binary"];

/// What each row's "may use" says. A row is named by its folder, without `crates/`.
struct Map(BTreeMap<String, Vec<String>>);

impl Map {
    fn read() -> Self {
        let page = read("ARCHITECTURE.md");
        let table = page.lines().skip_while(|line| !line.ends_with("| may use |")).skip(2);
        let mut rows = BTreeMap::new();
        for row in table.take_while(|line| line.starts_with('|')) {
            let cells: Vec<_> = row.trim_matches('|').split('|').map(str::trim).collect();
            let uses = cells[cells.len() - 1].split(", ").filter(|name| !NO_CRATE.contains(name));
            let uses: Vec<_> = uses.map(str::to_owned).collect();
            for folder in cells[0].split('`').skip(1).step_by(2) {
                rows.insert(folder.trim_start_matches("crates/").trim_end_matches('/').to_owned(), uses.clone());
            }
        }
        Self(rows)
    }

    fn row_of(&self, folder: &Path) -> &str {
        let folder = folder.strip_prefix(repository()).unwrap();
        let folder = folder.strip_prefix("crates").unwrap_or(folder);
        let row = self.0.keys().find(|row| folder.starts_with(row));
        row.unwrap_or_else(|| panic!("the code map has no row for {}", folder.display()))
    }

    fn named(&self, row: &str) -> impl Iterator<Item = &str> {
        let names = self.0.get(row).unwrap_or_else(|| panic!("the code map names `{row}`, and has no row for it"));
        names.iter().map(String::as_str).filter(|name| *name != AND_BELOW)
    }

    fn below(&self, row: &str) -> BTreeSet<&str> {
        let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(self.named(row)));
        while let Some(next) = waiting.pop() {
            if found.insert(next) {
                waiting.extend(self.named(next));
            }
        }
        found
    }

    /// A crate's tests may use all that is below it, and any crate that uses nothing.
    fn allows(&self, user: &str, used: &str, in_tests: bool) -> bool {
        let is_open = in_tests || self.0[user].iter().any(|name| name == AND_BELOW);
        let is_bottom = in_tests && self.0[used].is_empty();
        user == used
            || is_bottom
            || self.named(user).any(|name| name == used)
            || (is_open && self.below(user).contains(used))
    }
}

#[test]
fn the_layers_have_no_circle() {
    let map = Map::read();
    assert!(map.below("server").contains("core"));
    assert_none(map.0.keys().filter(|row| map.below(row).contains(row.as_str())).cloned());
}

#[test]
fn no_crate_depends_on_one_that_it_may_not_use() {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version", "1"];
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(repository()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let (metadata, map) = (serde_json::from_slice::<Value>(&output.stdout).unwrap(), Map::read());
    let mut uses = Vec::new();
    // The command line may use all.
    for package in list(&metadata["packages"]).iter().filter(|package| package["name"] != "reflexion") {
        let user = map.row_of(Path::new(text(&package["manifest_path"])));
        for dependency in list(&package["dependencies"]).iter().filter(|dependency| dependency["path"].is_string()) {
            uses.push((user, map.row_of(Path::new(text(&dependency["path"]))), dependency["kind"] == "dev"));
        }
    }
    assert!(uses.contains(&("audit", "browser", false)), "{uses:?}");
    let against = uses.into_iter().filter(|(user, used, in_tests)| !map.allows(user, used, *in_tests));
    assert_none(against.map(|(user, used, _)| format!("{user} uses {used}")));
}

/// The modules of the audit crate, each with those that its files name.
fn parts_of_the_audit() -> Map {
    let root = repository().join("crates/audit/src");
    let named = reflexion_core::pattern!(r"crate::(\w+|\{[\w\s,]*\})");
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    let mut waiting = vec![root.clone()];
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let part = Path::new(path.strip_prefix(&root).unwrap().iter().next().unwrap()).file_stem().unwrap();
        let source = std::fs::read_to_string(&path).unwrap();
        let names = named.captures_iter(&source).flat_map(|found| {
            found[1].split(|it: char| !it.is_alphanumeric() && it != '_').map(str::to_owned).collect::<Vec<_>>()
        });
        parts.entry(part.to_str().unwrap().to_owned()).or_default().extend(names);
    }
    let known: BTreeSet<_> = parts.keys().cloned().collect();
    parts.iter_mut().for_each(|(part, uses)| uses.retain(|used| used != part && known.contains(used)));
    Map(parts)
}

#[test]
fn the_parts_of_the_audit_have_no_circle() {
    let map = parts_of_the_audit();
    assert!(map.below("explore").contains("site"));
    assert_none(map.0.keys().filter(|part| map.below(part).contains(part.as_str())).cloned());
}
