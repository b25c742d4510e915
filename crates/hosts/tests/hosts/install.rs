use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use reflexion_hosts::{Coverage, Declared, Edit, Host, SettingsError};
use serde_json::{Value, json};

fn install(host: Host, file: &Path) -> Result<bool, SettingsError> {
    let edit = Edit::install(host, file, "/opt/my tools/reflexion", &[], 30)?;
    edit.write().map(|()| edit.changes)
}

fn text(file: &Path) -> String {
    fs::read_to_string(file).unwrap()
}

#[test]
fn each_host_gets_its_own_shape_unit_and_switch_once() {
    for (host, handler, more) in [
        (Host::Claude, "/hooks/PreToolUse/0/hooks/0", json!({"type": "command", "timeout": 30, "onFailure": "block"})),
        (Host::Codex, "/hooks/PreToolUse/0/hooks/0", json!({"type": "command", "timeout": 30})),
        (
            Host::Gemini,
            "/hooks/BeforeTool/0/hooks/0",
            json!({"type": "command", "timeout": 30000, "name": "reflexion"}),
        ),
        (Host::Cursor, "/hooks/preToolUse/0", json!({"timeout": 30, "failClosed": true})),
    ] {
        let project = tempfile::tempdir().unwrap();
        let file = host.project_file(project.path());
        assert!(install(host, &file).unwrap());
        assert!(!install(host, &file).unwrap());
        let mut expected = more;
        expected["command"] = format!("'/opt/my tools/reflexion' hook --host {} || exit 2", host.name()).into();
        let settings: Value = serde_json::from_str(&text(&file)).unwrap();
        assert_eq!(settings.pointer(handler), Some(&expected));
        assert_eq!(settings["version"] == 1, host == Host::Cursor);
        assert_eq!(Declared::read(host, project.path()).unwrap().gate, Coverage::Whole(file));
    }
}

#[test]
fn uninstalling_gives_back_the_very_bytes() {
    let other = "{\n\t\"z\": 1.50,\n\t\"hooks\": {\n\t\t\"PreToolUse\": [\n\t\t\t{\"matcher\": \"Bash\", \
        \"hooks\": [{\"type\": \"command\", \"command\": \"echo reflexion hook\"}]}\n\t\t]\n\t},\n\t\"a\": \"\\u00e9\"\n}\n";
    for (host, original) in [
        (Host::Claude, other.to_owned()),
        (Host::Claude, format!("\u{feff}{}", other.replace('\n', "\r\n"))),
        (Host::Gemini, "{\n    // mine\n    \"theme\": \"dark\"\n}".to_owned()),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real.json"), folder.path().join("settings.json"));
        fs::write(&real, &original).unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&real, &link).unwrap();
        assert!(install(host, &link).unwrap());
        let installed = text(&real);
        assert_eq!(installed.contains("\r\n"), original.contains("\r\n"));
        assert!(!original.contains('\t') || installed.lines().all(|line| !line.starts_with(' ')), "{installed}");
        Edit::uninstall(host, &link).unwrap().write().unwrap();
        assert_eq!(text(&real), original);
        assert!(link.is_symlink());
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}

#[test]
fn an_older_or_narrower_gate_is_replaced_and_its_neighbours_stay() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("settings.json");
    let before = json!({"hooks": {"PreToolUse": [
        {"matcher": "Bash", "hooks": [{"command": "reflexion hook"}, {"command": "lint"}]},
        {"hooks": [{"command": "/old/reflexion", "args": ["hook"], "async": true, "statusMessage": "mine"}]},
    ]}});
    fs::write(&file, before.to_string()).unwrap();
    install(Host::Claude, &file).unwrap();
    let after: Value = serde_json::from_str(&text(&file)).unwrap();
    let gate = json!({"type": "command", "command": "'/opt/my tools/reflexion' hook --host claude || exit 2",
        "timeout": 30, "onFailure": "block", "statusMessage": "mine"});
    assert_eq!(
        after["hooks"]["PreToolUse"],
        json!([{"matcher": "Bash", "hooks": [{"command": "lint"}]}, {"hooks": [gate]}])
    );
}

#[test]
fn a_file_that_cannot_be_read_is_left_alone() {
    let deep = "[".repeat(100_000);
    for (content, cause) in [
        (&b"{\n\"a\": 1,\n}"[..], "line 3"),
        (b"{// no\n}", "not JSON"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
        (b"[]", "not a JSON object"),
        (br#"{"hooks": []}"#, "`hooks` is not an object"),
        (br#"{"hooks": {"PostToolUse": {}}}"#, "`hooks.PostToolUse` is not a list"),
        (br#"{"hooks": {}, "hooks": {}}"#, "twice"),
        (deep.as_bytes(), "not JSON"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("settings.json");
        fs::write(&file, content).unwrap();
        let error = install(Host::Claude, &file).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("settings.json"), "{error}");
        assert_eq!(fs::read(&file).unwrap(), content);
    }
}

#[test]
fn a_space_that_json_does_not_have_is_not_an_empty_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("settings.json");
    fs::write(&file, "\u{a0}\n").unwrap();
    assert!(install(Host::Claude, &file).unwrap_err().reason.contains("not JSON"));
}
