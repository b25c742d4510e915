//! `uv.lock` and `poetry.lock`, which pin for every platform, extra and group at once.

use std::path::Path;

use pep508_rs::MarkerTree;

use super::{Lock, Pin, Source, pyproject};
use crate::document::Node;
use crate::files::{self, Problem, place};
use crate::version::{Ecosystem, Range};

pub fn read(root: &Path, file: &str) -> Result<Lock, Problem> {
    let document = Node::read(root, file)?;
    let (packages, is_uv) = (&document["package"].items, files::name(file) == "uv.lock");
    if packages.is_empty() && !document["metadata"].exists() && !document["requires-python"].exists() {
        return Err(Problem::new(file, None, "it lists no package"));
    }
    let mut lock = Lock::new(file, Ecosystem::Python);
    for package in packages {
        let name = Ecosystem::Python.normal(&package["name"].text);
        let place = place(file, package["name"].line);
        lock.pins.push(Pin::new(&name, &package["version"].text, source(&package["source"]), place));
    }
    let named = lock.by_name();
    let mut folders = vec!["."];
    for (pin, package) in lock.pins.iter_mut().zip(packages) {
        let folder = package["source"]["editable"].filled().or(package["source"]["virtual"].filled());
        if folder == Some(".") || document["manifest"]["members"].texts().contains(&pin.name.as_str()) {
            folders.extend(folder.filter(|folder| *folder != "."));
            continue;
        }
        let lists = package["optional-dependencies"].table.values().chain([&package["dependencies"]]);
        let names = lists.flat_map(|list| list.items.iter().map(|edge| &edge["name"].text).chain(list.table.keys()));
        pin.needs = names.filter_map(|name| named.get(&Ecosystem::Python.normal(name))).flatten().copied().collect();
    }

    let mut top = None;
    for folder in folders {
        let path = files::join(&files::join(files::folder(file), folder), "pyproject.toml");
        lock.manifests.extend([path.clone(), files::join(files::folder(&path), "setup.cfg")]);
        let Ok(manifest) = pyproject::read(root, &path).map_err(|problem| lock.unread.push(problem)) else { continue };
        let (python, overridden) = top.get_or_insert((manifest.python, manifest.overridden));
        lock.unread.extend(manifest.unread);
        for mut want in manifest.wants.into_iter().filter(|want| want.declared.name != manifest.name) {
            let always = want.marker.is_true();
            want.marker.and(python.clone());
            let declared = &mut want.declared;
            let same_name = named.get(&declared.name).into_iter().flatten().copied();
            declared.pins = same_name.filter(|index| !marker(&packages[*index]).is_disjoint(&want.marker)).collect();
            // Poetry before 2.2 leaves `[dependency-groups]` out, and uv knows nothing of Poetry's tables.
            declared.required = always && !overridden.contains(&declared.name) && (is_uv || !want.optional);
            // uv lets a source stand in for a range. A pin without a marker may be meant for other platforms only.
            let replaced = declared.pins.iter().any(|index| lock.pins[*index].source == Source::Elsewhere);
            let unsure = !always && !is_uv && declared.pins.iter().any(|index| marker(&packages[*index]).is_true());
            if replaced || unsure || overridden.contains(&declared.name) {
                declared.range = Range::Open;
            }
            lock.declared.push(want.declared);
        }
    }
    if is_uv {
        lock.forget_what_uv_does_not_read(root);
    } else {
        // Poetry 2 names each pin's groups; before 1.5 it named a category.
        for (pin, package) in lock.pins.iter_mut().zip(packages) {
            let groups = package["groups"].texts();
            let for_production =
                groups.is_empty() || groups.iter().any(|name| *name == "main" || name.contains("prod"));
            pin.dev = !for_production || package["category"].text == "dev";
        }
    }
    Ok(lock)
}

impl Lock {
    fn forget_what_uv_does_not_read(&mut self, root: &Path) {
        for file in &self.manifests {
            let Ok(manifest) = Node::read(root, file) else { continue };
            let poetry = &manifest["tool"]["poetry"];
            let groups = poetry["group"].table.values().map(|group| &group["dependencies"]);
            let tables = groups.chain([&poetry["dependencies"], &poetry["dev-dependencies"]]);
            let places: Vec<_> =
                tables.flat_map(|table| table.table.values()).map(|spec| place(file, spec.line)).collect();
            self.declared.retain(|declared| !places.contains(&declared.place));
        }
    }
}

fn source(source: &Node) -> Source {
    let legacy = source["url"].filled().filter(|_| source["type"].text == "legacy");
    match source["registry"].filled().or(legacy) {
        Some(index) if index.starts_with("http") => Source::Registry(Some(index.to_owned())),
        // A folder of wheels.
        Some(_) => Source::Registry(None),
        None if source.exists() => Source::Elsewhere,
        None => Source::Registry(None),
    }
}

/// Where the pin applies.
fn marker(package: &Node) -> MarkerTree {
    let by_group = package["markers"].table.values().filter_map(Node::filled);
    let mut each = package["resolution-markers"].texts();
    each.extend(package["markers"].filled());
    // A group that has no marker has the pin everywhere.
    if package["markers"].table.len() == package["groups"].items.len() {
        each.extend(by_group);
    }
    super::pep508::marker(&each.iter().map(|text| format!("({text})")).collect::<Vec<_>>().join(" or "))
}
