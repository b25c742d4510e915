//! What an audit reads of a project's own files: docs, lock files, source and logs.

use std::io::Write;
use std::time::Instant;

use reflexion_docs::Docs;
use reflexion_fuzz as fuzz;
use reflexion_project::{AppLog, ControlHint, Project, Promises, SourceIndex};

use crate::folder::{Folder, demo, found};
use crate::{runtime, samples, seeds};

fn readmes() -> Vec<String> {
    let mut all = seeds("readme");
    all.extend(samples(&["tests/apps/ideas/README.md", "tests/apps/pantry/README.md"]));
    all.push(demo("README.md"));
    all
}

/// A seed's first line is the name of its file. One file is changed at a time, beside the others as they were.
fn among_files(name: &str, rounds: usize, files: &[String], mut target: impl FnMut(&Folder) -> String + Send) {
    let known: Vec<_> = files.iter().filter_map(|file| file.split_once('\n')).collect();
    fuzz::bytes(name, rounds, files, |input| {
        let is_named = |path: &&str| input.starts_with(format!("{path}\n").as_bytes());
        let Some(path) = known.iter().map(|(path, _)| *path).find(is_named) else { return String::new() };
        let (part, folder) = (path.split('/').next().unwrap(), Folder::new());
        for (other, text) in &known {
            if let Some(other) = other.strip_prefix(&format!("{part}/")) {
                folder.write(other, text);
            }
        }
        folder.write(&path[part.len() + 1..], &input[path.len() + 1..]);
        format!("{path} {}", target(&folder))
    });
}

fn claims(folder: &Folder, runtime: &tokio::runtime::Runtime) -> String {
    let project = folder.project();
    let docs = Docs::read(&project);
    let inspection = runtime.block_on(reflexion_docs::inspect(&docs, &project, &[]));
    assert!(inspection.gaps.iter().all(|gap| !gap.why.contains("panicked")), "{:?}", inspection.gaps);
    folder.write("promises.yaml", reflexion_docs::draft(&docs));
    Promises::load(folder.root()).expect("the draft can be read");
    format!("{} claims {}", "x".repeat(docs.claims().len().min(9)), found(&inspection))
}

#[test]
fn claims_in_docs() {
    let (runtime, mut files) = (runtime(), seeds("programs"));
    for (text, number) in readmes().iter().zip(0..) {
        files.push(format!("{number}/README.{}\n{text}", if text.contains("::\n") { "rst" } else { "md" }));
    }
    among_files("claims_in_docs", 100, &files, |folder| claims(folder, &runtime));
}

#[test]
fn install_steps() {
    let folder = Folder::new();
    fuzz::bytes("install_steps", 60, &readmes(), |input| {
        folder.write("README", input);
        let steps = reflexion_install::steps(&folder.project()).map(|steps| "x".repeat(steps.len().min(20)));
        format!("{steps:?} {}", found(&reflexion_install::inspect(&folder.project())))
    });
}

#[test]
fn lock_files() {
    among_files("lock_files", 300, &seeds("pins"), |folder| {
        found(&reflexion_devops::pins_against_ranges(&folder.project()))
    });
}

#[test]
fn source_files() {
    among_files("source_files", 30, &seeds("source"), |folder| {
        let (index, page_path) = (SourceIndex::build(folder.root()), "/settings".to_owned());
        let (id, handler) = (Some("save".into()), Some("save()".into()));
        let hint = ControlHint { id, label: "Save".into(), handler, href: None, page_path };
        let places = [index.control(&hint), index.route("POST", "/api/items/7"), index.text("Saved", "/settings")];
        let stack = Project::load(folder.root()).map(|project| project.detected);
        format!("{:?} {stack:?}", places.map(|place| place.map(|place| place.file)))
    });
}

#[test]
fn app_logs() {
    let path = Folder::new();
    let mut file = std::fs::File::create(path.root().join("app.log")).unwrap();
    let log = AppLog::watch_files(&[path.root().join("app.log")]);
    fuzz::bytes("app_logs", 300, &seeds("logs"), |input| {
        let since = Instant::now();
        file.write_all(&[input, b"\n"].concat()).unwrap();
        // What the log holds depends on time, so it must not steer the next inputs.
        log.errors_since(since).iter().for_each(|error| assert!(error.summary.len() < 1000, "a summary has no end"));
        "x".repeat(input.len() % 64)
    });
}
