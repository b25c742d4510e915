//! Users' files as editors, Windows and spreadsheets save them.

use crate::gate::{lines, run};
use crate::support::Project;

/// The text with a byte order mark, in both kinds of UTF-16, and in Windows-1252, each with Windows' line ends.
fn as_saved(text: &str) -> [Vec<u8>; 4] {
    let text = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{text}");
    let wide = |unit: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(unit).collect();
    let latin = text.chars().map(|c| u8::try_from(c).unwrap()).collect();
    [wide(u16::to_le_bytes), wide(u16::to_be_bytes), latin, marked.into_bytes()]
}

fn save(project: &Project, name: &str, bytes: &[u8]) {
    project.write(name, "");
    std::fs::write(project.dir.join(name), bytes).unwrap();
}

fn with_people(people: &str) -> Project {
    let step = r#"{command: {run: "grep -x ${item.name} names"}}"#;
    Project::empty()
        .file("promises.yaml", &format!("workflows: [{{id: each, says: All are known, each: p.csv, steps: [{step}]}}]"))
        .file("names", "Zoë\nAnn\n")
        .file("tests/fixtures/p.csv", people)
}

#[test]
fn docs_pins_and_tables_are_read_in_every_encoding() {
    let files = [
        ("README.md", "# Café\n\n## Install\n\n```sh\npip install -r café.txt\n```\n"),
        ("requirements.txt", "# Zoë's pins\nflask==2.0.1\n"),
        ("requests.csv", "request;agent\nFind a café;scout\n"),
        ("tests/fixtures/p.csv", "sep=;\nname;age\nZoë;31\n  \nAnn;40\n"),
    ];
    for way in 0..4 {
        let routing = "[routing]\ncommand = \"grep -q café && echo scout\"\nrequests = \"requests.csv\"\n";
        let project = with_people("").file("reflexion.toml", routing);
        files.iter().for_each(|(name, text)| save(&project, name, &as_saved(text)[way]));
        let audit = project.audit(&["--offline", "--skip", "ux,accessibility,performance,security,privacy,architect"]);
        audit.outcome.says("needs the file café.txt").says("flask 2.0.1").says("100% (1 of 1)");
        assert_eq!(audit.report["workflows"][0]["status"], "kept", "{way}: {}", audit.report["workflows"]);
    }
}

#[test]
fn a_fixture_whose_header_is_not_what_the_workflow_names_is_an_error_and_no_finding() {
    for (people, fields) in [("Our people,\nname,age\nAnn,40\n", "Our people"), ("NAME,AGE\nAnn,40\n", "NAME")] {
        with_people(people).run(&["audit", "--only", "workflow"]).exits(2).says("${item.name}").says(fields);
    }
}

#[test]
fn an_export_that_powershell_saved_is_imported() {
    let project = Project::empty().file("step", r#"{"agent": "Zoë", "output": "Done."}"#);
    run(&project, &["gate", "step"]).exits(0);
    let export = run(&project, &["ledger", "export"]).stdout;
    save(&project, "export", &as_saved(&export)[0]);
    run(&project, &["ledger", "import", "export", "--store", "copy.db"]).exits(0);
    assert_eq!(run(&project, &["ledger", "export", "--store", "copy.db"]).stdout, export);
}

#[test]
fn a_count_of_tokens_is_read_as_a_spreadsheet_shows_it() {
    let counts = ["1200", "1200.0", "1,200", "1.200", "1\u{a0}200", "1.2E+03", "1,20E+03", "1200,00"];
    let project = Project::empty().file("steps", &format!("output;tokens\nDone.;{}\n", counts.join("\nDone.;")));
    run(&project, &["gate", "steps"]).exits(0);
    let records = lines(&run(&project, &["ledger", "export"]));
    let verdicts = records.iter().filter(|record| record["event"] == "agent_step");
    assert_eq!(verdicts.map(|record| record["payload"]["tokens"].as_u64()).collect::<Vec<_>>(), [Some(1200); 8]);
}

#[test]
fn a_file_without_end_is_refused() {
    let project = Project::empty();
    run(&project, &["gate", "/dev/zero"]).exits(2).says("not text");
    std::os::unix::fs::symlink("/dev/zero", project.dir.join("reflexion.toml")).unwrap();
    project.run(&["audit", "--only", "qa"]).exits(2).says("larger than 16 MiB");
}

#[test]
fn a_stray_byte_in_a_hosts_settings_stops_no_hook() {
    let hook = r#"{"type": "command", "command": "touch ran # café"}"#;
    let settings = format!(r#"{{"hooks": {{"PreToolUse": [{{"matcher": "Read", "hooks": [{hook}]}}]}}}}"#);
    let project = Project::empty();
    save(&project, ".claude/settings.json", &as_saved(&settings)[2]);
    let audit = project.audit(&["--only", "orchestration", "--offline"]);
    assert!(audit.of_rule("hook-settings-invalid").is_empty() && project.dir.join("ran").exists());
    project.run(&["hook", "install", "--host", "claude"]).exits(2).says("UTF-8");
}

#[test]
fn a_file_that_an_editor_has_renamed_is_pointed_out() {
    let project = Project::empty().file("Promises.yaml.txt", "promises: []\n");
    let audit = project.audit(&["--only", "qa", "--offline"]);
    assert!(audit.has_gap("Promises.yaml.txt"));
    audit.outcome.says("rename it to promises.yaml");
}
