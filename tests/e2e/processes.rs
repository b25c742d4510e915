//! No way out of an audit leaves the app or the browser running, a profile on the disk, or the ledger damaged.

use std::process::Command;

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use crate::support::{Outcome, Project, assert_none, eventually};

/// The app keeps the browser's first page back, so that the audit cannot end before the test has ended it.
const HOLDING: &str = r#"
import time
def hold(request):
    while "Chrome" in request.headers["User-Agent"] and not os.path.exists("go"):
        open("held", "w").close()
        time.sleep(0.02)
app.guard = hold
app.run()"#;

#[derive(Clone)]
struct Process {
    pid: i32,
    parent: i32,
    command: String,
}

/// Zombies are dead, and only wait for a container's init to collect them.
fn living() -> Vec<Process> {
    let table = Command::new("ps").args(["-A", "-o", "pid=,ppid=,stat=,comm="]).output().expect("ps is installed");
    let parse = |line: &str| {
        let mut words = line.split_whitespace();
        let (pid, parent, state) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?, words.next()?);
        (!state.starts_with('Z')).then(|| Process { pid, parent, command: words.collect() })
    };
    String::from_utf8_lossy(&table.stdout).lines().filter_map(parse).collect()
}

fn descendants(of: i32, table: &[Process]) -> Vec<Process> {
    let children = table.iter().filter(|process| process.parent == of);
    children.flat_map(|child| descendants(child.pid, table).into_iter().chain([child.clone()])).collect()
}

/// Ends an audit once it is under way, and fails if anything that it started is left.
fn end_audit(end: impl FnOnce(Pid, &[Process])) -> Outcome {
    // The app has a child of its own that ignores polite requests to stop.
    let start = "(trap '' TERM INT HUP; exec sleep 900) &\npython3 tiny_app.py \"$1\"\n";
    let project = Project::app("tiny").file("start.sh", start);
    let config = project.read("reflexion.toml").replace("python3 tiny_app.py", "sh start.sh");
    let scratch = tempfile::tempdir().unwrap();
    let project = project.file("reflexion.toml", &config).env("TMPDIR", scratch.path());
    let left_behind = || Vec::from_iter(std::fs::read_dir(scratch.path()).unwrap().map(|entry| entry.unwrap().path()));
    project.run(&["audit", "--only", "qa"]);
    project.edit("tiny_app.py", "app.run()", HOLDING);

    let audit = project.start(&["audit", "--only", "ux"]);
    let mut started = Vec::new();
    let under_way = eventually(|| {
        let was_held = project.dir.join("held").exists();
        started = descendants(audit.pid().as_raw(), &living());
        let runs = |name: &str| started.iter().any(|process| process.command.to_lowercase().contains(name));
        runs("sleep") && runs("chrom") && was_held
    });
    assert!(under_way, "the app and the browser never ran together");
    assert!(!left_behind().is_empty(), "the profile is somewhere else");
    end(audit.pid(), &started);
    project.write("go", "");
    let outcome = audit.finish();

    let survivors = || {
        let mut table = living();
        table.retain(|process| started.iter().any(|ours| ours.pid == process.pid && ours.command == process.command));
        table
    };
    eventually(|| survivors().is_empty());
    assert_none(survivors().iter().map(|process| {
        let stopped = kill(Pid::from_raw(process.pid), Signal::SIGKILL);
        format!("{} ({}) was left running; stopping it: {stopped:?}", process.command, process.pid)
    }));
    assert!(eventually(|| left_behind().is_empty()), "left behind: {:?}", left_behind());
    project.run(&["ledger", "verify"]).exits(0);
    outcome
}

#[test]
fn a_finished_audit_leaves_no_process() {
    end_audit(|_, _| ()).exits(1);
}

#[test]
fn ctrl_c_leaves_no_process_and_is_no_pass() {
    // A terminal signals the whole foreground group.
    let outcome = end_audit(|audit, _| killpg(audit, Signal::SIGINT).unwrap());
    assert_ne!(outcome.code, Some(0), "{}", outcome.said());
}

#[test]
fn sigterm_leaves_no_process_and_is_no_pass() {
    let outcome = end_audit(|audit, _| kill(audit, Signal::SIGTERM).unwrap());
    assert_ne!(outcome.code, Some(0), "{}", outcome.said());
}

#[test]
fn sigkill_leaves_no_process() {
    assert_eq!(end_audit(|audit, _| kill(audit, Signal::SIGKILL).unwrap()).code, None);
}

#[test]
fn sigkill_of_the_whole_group_leaves_no_process() {
    assert_eq!(end_audit(|audit, _| killpg(audit, Signal::SIGKILL).unwrap()).code, None);
}

#[test]
fn a_browser_that_is_killed_fails_the_audit() {
    let outcome = end_audit(|_, started| {
        for process in started.iter().filter(|process| process.command.to_lowercase().contains("chrom")) {
            // One may have ended with its parent.
            let _ = kill(Pid::from_raw(process.pid), Signal::SIGKILL);
        }
    });
    outcome.exits(3).says("the browser stopped");
}
