//! The files that users write for Reflexion.

use reflexion_fuzz as fuzz;
use reflexion_project::{Baseline, GateConfig, Login, Project, Promises};
use reflexion_references::References;

use crate::folder::{Folder, demo, verdict};
use crate::{blocks, outcome, samples, seeds};

#[test]
fn reflexion_toml() {
    let pages = ["configuration", "gate", "serve", "alerts", "proxy", "privacy", "agents", "hook-audit", "mcp", "deep"];
    let (folder, mut files) = (Folder::new(), vec![demo("reflexion.toml")]);
    files.extend(blocks("toml", &pages));
    fuzz::bytes("reflexion_toml", 300, &files, |input| {
        folder.write("reflexion.toml", input);
        let gate = GateConfig::load(folder.root());
        let server = gate.as_ref().ok().and_then(|gate| reflexion_server::Settings::read(gate).err());
        outcome([verdict(Project::load(folder.root())), verdict(gate), outcome(server)])
    });
}

#[test]
fn promises_yaml() {
    let (folder, mut files) = (Folder::new(), vec![demo("promises.yaml")]);
    files.extend(samples(&["tests/apps/ideas/promises.yaml", "tests/apps/pantry/promises.yaml"]));
    files.extend(blocks("yaml", &["promises", "workflows"]));
    files.extend(seeds("promises"));
    fuzz::bytes("promises_yaml", 500, &files, |input| {
        folder.write("promises.yaml", input);
        let read = Promises::load(folder.root());
        let invalid = read.as_ref().ok().and_then(|all| reflexion_audit::validate(&folder.project(), all).err());
        verdict(read) + &outcome(invalid)
    });
}

#[test]
fn baseline() {
    let folder = Folder::new();
    fuzz::bytes("baseline", 300, &seeds("baseline"), |input| {
        let file = folder.write("baseline.toml", input);
        let accepted = Baseline::accept(&file, "0123456789ab", &String::from_utf8_lossy(input), "known");
        if accepted.is_ok() {
            assert_eq!(Baseline::load(&file).unwrap().reason("0123456789ab"), Some("known"));
        }
        verdict(accepted)
    });
}

#[test]
fn saved_logins() {
    let folder = Folder::new();
    fuzz::bytes("saved_logins", 500, &seeds("cookies"), |input| {
        let cookies = Some(folder.write("cookies.txt", input));
        verdict(Login { url: None, fields: Vec::new(), headers: Vec::new(), cookies }.saved_cookies())
    });
}

#[test]
fn reference_packs() {
    let folder = Folder::new();
    let packs = samples(&["crates/references/packs/vendors.toml", "crates/references/packs/benchmarks.toml"]);
    fuzz::bytes("reference_packs", 20, &packs, |input| {
        folder.write(".reflexion/references/own.toml", input);
        outcome(References::load(folder.root()).unreadable.into_iter().map(|(_, why)| why))
    });
}
