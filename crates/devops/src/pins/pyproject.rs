//! What `pyproject.toml` and `setup.cfg` ask for.

use std::collections::BTreeSet;
use std::path::Path;

use pep508_rs::{MarkerTree, VersionOrUrl};
use reflexion_core::Place;

use super::{Declared, pep508};
use crate::document::Node;
use crate::files::{Problem, place};
use crate::version::{Ecosystem, Range};

#[derive(Debug, Clone)]
pub struct Want {
    /// As yet without pins.
    pub declared: Declared,
    pub marker: MarkerTree,
    /// It belongs to an extra or a group, which need not be installed.
    pub optional: bool,
}

#[derive(Default)]
pub struct Manifest {
    pub name: String,
    pub wants: Vec<Want>,
    /// The Pythons that the project supports.
    pub python: MarkerTree,
    pub overridden: BTreeSet<String>,
    pub unread: Vec<Problem>,
}

impl Want {
    /// Reads a PEP 508 requirement.
    pub fn parse(text: &str, place: Place) -> Result<Self, Problem> {
        let unreadable =
            || Problem { place: place.clone(), why: "this is not a requirement as PEP 508 has them".into() };
        // What follows `@` may be a path or hold variables, and only says that no registry is asked.
        let direct = pattern!(r"^\s*([\w.-]+)\s*(\[[^\]]*\])?\s*@.*?(\s;.*)?$").replace(text, "$1$3");
        // Text that was pasted from a page has other spaces.
        let plain = direct.trim().replace(char::is_whitespace, " ");
        let requirement = pep508::requirement(&plain).ok_or_else(unreadable)?;
        let (written, range) = match requirement.version_or_url {
            Some(VersionOrUrl::VersionSpecifier(range)) => (range.to_string(), Range::Python(vec![range])),
            _ => (String::new(), Range::Open),
        };
        let name = requirement.name.to_string();
        let declared = Declared { name, written, range, place, dev: false, required: false, pins: Vec::new() };
        Ok(Self { declared, marker: requirement.marker, optional: false })
    }
}

/// Whether the name of an extra or of a file says that it is not for production.
pub fn is_for_development(name: &str) -> bool {
    pattern!(
        r"(?i)(^|[^a-z])(dev|devel|develop|development|tests?|testing|docs?|lint|linting|typing|ci|local)($|[^a-z])"
    )
    .is_match(name)
}

pub fn read(root: &Path, file: &str) -> Result<Manifest, Problem> {
    let document = Node::read(root, file)?;
    let (project, uv, poetry) = (&document["project"], &document["tool"]["uv"], &document["tool"]["poetry"]);
    let name = project["name"].filled().or(poetry["name"].filled()).unwrap_or(&document["metadata"]["name"].text);
    let mut manifest = Manifest { name: Ecosystem::Python.normal(name), ..Manifest::default() };
    manifest.list(file, &project["dependencies"], false, false);
    manifest.list(file, &document["options"]["install_requires"], false, false);
    for (extra, list) in project["optional-dependencies"].table.iter().chain(&document["options.extras_require"].table)
    {
        manifest.list(file, list, true, is_for_development(extra));
    }
    manifest.list(file, &uv["dev-dependencies"], true, true);
    for (group, list) in &document["dependency-groups"].table {
        manifest.list(file, list, true, !group.contains("prod"));
    }
    // Beside `project.dependencies`, Poetry's own table only adds sources to those.
    if !project["dependencies"].exists() {
        manifest.poetry_table(file, &poetry["dependencies"], false);
    }
    manifest.poetry_table(file, &poetry["dev-dependencies"], true);
    for (name, group) in &poetry["group"].table {
        manifest.poetry_table(file, &group["dependencies"], name != "main" && !name.contains("prod"));
    }
    let overrides = uv["override-dependencies"].texts().into_iter();
    let overrides = overrides.filter_map(|text| Want::parse(text, place(file, 0)).ok()).map(|want| want.declared.name);
    manifest.overridden = overrides.chain(uv["exclude-dependencies"].texts().into_iter().map(String::from)).collect();
    manifest.python = python_marker(&project["requires-python"].text);
    Ok(manifest)
}

fn python_marker(range: &str) -> MarkerTree {
    let clauses = pattern!(r"([<>=!~]+)\s*([\w.*]+)").captures_iter(range);
    let clauses: Vec<_> =
        clauses.map(|clause| format!("python_full_version {} '{}'", &clause[1], &clause[2])).collect();
    pep508::marker(&clauses.join(" and "))
}

impl Manifest {
    fn list(&mut self, file: &str, list: &Node, optional: bool, dev: bool) {
        // `setup.cfg` allows a first item, or several, on the key's own line, and comments after each.
        let inline = list
            .filled()
            .filter(|text| !text.starts_with("file:"))
            .into_iter()
            .flat_map(|text| if text.contains(['"', '\'']) { vec![text] } else { text.split(';').collect() });
        let items = list.items.iter().map(|item| (item.text.as_str(), item.line));
        for (text, line) in inline.map(|text| (text, list.line)).chain(items) {
            let text = pattern!(r"(^|\s)#.*").replace(text, "");
            if text.trim().is_empty() {
                continue;
            }
            match Want::parse(&text, place(file, line)) {
                Ok(want) => self.wants.push(Want { declared: Declared { dev, ..want.declared }, optional, ..want }),
                Err(problem) => self.unread.push(problem),
            }
        }
    }

    fn poetry_table(&mut self, file: &str, table: &Node, dev: bool) {
        for (name, spec) in table.table.iter().filter(|(name, _)| *name != "python") {
            let choices: Vec<&Node> = if spec.items.is_empty() { vec![spec] } else { spec.items.iter().collect() };
            let ranges: Option<Vec<_>> = choices.iter().map(|one| one.filled().or(one["version"].filled())).collect();
            let written = ranges.unwrap_or_default().join(" || ");
            let mut marker = pep508::marker(&spec["markers"].text);
            if spec["python"].exists() || spec["platform"].exists() || !spec.items.is_empty() {
                // Stands for a condition in Poetry's own terms, which may or may not hold.
                marker.and("platform_release == 'some'".parse().unwrap_or_default());
            }
            let declared = Declared {
                name: Ecosystem::Python.normal(name),
                range: if written.is_empty() { Range::Open } else { Range::poetry(&written) },
                written,
                place: place(file, spec.line),
                dev,
                required: false,
                pins: Vec::new(),
            };
            self.wants.push(Want { declared, marker, optional: dev || spec["optional"].is_true() });
        }
    }
}
