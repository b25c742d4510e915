//! Whether a server that does not start is at fault, or this machine is.

use std::path::Path;

use reflexion_core::rules::MCP_SERVER_FAILS;
use reflexion_core::{Angle, Evidence, Inspection, Severity};
use reflexion_mcp::{Error, Server};

use crate::subject::{Claim, Subject};

const MANIFESTS: &[&str] = &["package.json", "pyproject.toml", "requirements.txt", "Pipfile", "Cargo.toml"];

fn program(server: &Server) -> String {
    let command = server.command(Path::new(".")).and_then(|(_, words)| words.into_iter().next()).unwrap_or_default();
    command.rsplit('/').next().unwrap_or_default().to_owned()
}

/// Whether its command may download the server before it starts.
pub fn fetches(server: &Server) -> bool {
    let is_dlx = server.command(Path::new(".")).is_some_and(|(_, words)| words.iter().any(|word| word == "dlx"));
    is_dlx || phrase!("^(npx|bunx|pnpx|uvx|pipx|docker|podman)$").is_match(&program(server))
}

/// Whether it may download or build something first.
pub fn has_launcher(server: &Server) -> bool {
    fetches(server)
        || phrase!("^(uv|poetry|pipenv|npm|pnpm|yarn|deno|go|cargo|dotnet|mvn|gradle)$").is_match(&program(server))
}

/// The server with its launcher told to use its cache only, or why that cannot be done.
pub fn kept_offline(server: Server) -> Result<Server, String> {
    if fetches(&server) && !phrase!("^(npx|uvx|pnpx|pnpm)$").is_match(&program(&server)) {
        return Err("its launcher may download it, which `--offline` forbids".to_owned());
    }
    Ok(server.with_variable("npm_config_offline", "true").with_variable("UV_OFFLINE", "1"))
}

fn is_interpreter(server: &Server) -> bool {
    phrase!(r"^(python[0-9.]*|node|bun|tsx|ts-node|ruby|php|perl|java|sh|bash|cmd|pwsh|powershell)(\.exe)?$")
        .is_match(&program(server))
}

fn manifests(root: &Path) -> String {
    MANIFESTS.iter().filter_map(|name| std::fs::read_to_string(root.join(name)).ok()).collect()
}

/// Its program or script, if that is a path to nothing.
fn missing_file(server: &Server, root: &Path) -> Option<String> {
    let (dir, words) = server.command(root)?;
    let (command, arguments) = words.split_first()?;
    let first = arguments.iter().find(|word| !["-u", "run", "python", "--no-warnings"].contains(&word.as_str()));
    let script = first.filter(|word| {
        (is_interpreter(server) || program(server) == "uv")
            && phrase!(r"^[^-:][^:]*\.(py|[cm]?[jt]s|rb|php|sh|pl)$").is_match(word)
    });
    let path = Some(command).filter(|command| command.contains('/')).into_iter().chain(script);
    let missing = path.into_iter().find(|path| !dir.join(path).exists())?;
    Some(Path::new(missing).strip_prefix(root).map_or(missing.clone(), |path| path.display().to_string()))
}

fn is_to_be_made(path: &str, root: &Path) -> bool {
    phrase!(r"venv/|node_modules/|(^|/)target/").is_match(path)
        || (phrase!("(^|/)(dist|build|out)/").is_match(path) && manifests(root).contains("\"build\""))
}

/// Whether a file of the project's own that it needs is gone, which is no lack of this machine's.
pub fn is_own_program_missing(server: &Server, root: &Path) -> bool {
    missing_file(server, root).is_some_and(|path| !path.starts_with('/') && !is_to_be_made(&path, root))
}

/// What shows without starting it.
pub fn foreseen(subject: &Subject) -> Option<Inspection> {
    let root = &subject.terms.project.root;
    if let Some(defect) = subject.server.defect() {
        return Some(match defect.is_unavailable() {
            true => subject.untested(defect.to_string()),
            false => fails(subject, "is declared wrongly", vec![Evidence::new(Angle::Static, defect.to_string())]),
        });
    }
    let path = missing_file(&subject.server, root)?;
    let gone = Evidence::new(Angle::File, format!("Its command names {path}, which does not exist."));
    match is_to_be_made(&path, root) {
        true => Some(subject.untested(format!("{path} is not there yet; install and build the project first"))),
        // If it may run, running it is the second angle.
        false => subject.withheld.is_some().then(|| fails(subject, "cannot start", vec![gone])),
    }
}

pub fn judge(subject: &Subject, error: &Error) -> Inspection {
    let said = error.to_string();
    let missing = missing_file(&subject.server, &subject.terms.project.root);
    if let Some(remedy) = lack(subject, error, &said).filter(|_| missing.is_none()) {
        return subject.untested(format!("{remedy}: {said}"));
    }
    let (greeting, printed) = said.split_once('\n').unwrap_or((&said, ""));
    let mut evidence = vec![Evidence::new(Angle::Mcp, greeting)];
    let process = match greeting.rsplit_once("; it ") {
        _ if subject.server.url().is_some() => None,
        Some((_, ending)) => Some(format!("Its process {ending}.")),
        None => error.is_timeout().then(|| "Its process was still running, and had to be ended.".to_owned()),
    };
    evidence.extend(process.map(|summary| Evidence::new(Angle::Command, summary)));
    evidence.extend((!printed.is_empty()).then(|| Evidence::new(Angle::Log, printed)));
    evidence.extend(missing.map(|path| Evidence::new(Angle::File, format!("There is no {path}."))));
    let says = match error {
        _ if error.is_timeout() => "hangs at its start",
        _ if error.is_crash() || error.is_missing_program() || greeting.contains("be started") => "does not start",
        _ => "gives no valid answer to the handshake",
    };
    fails(subject, says, evidence)
}

/// What to do about this machine, if the failure is its lack.
fn lack(subject: &Subject, error: &Error, said: &str) -> Option<&'static str> {
    let server = &subject.server;
    let module = phrase!(r#"(?:No module named|Cannot find (?:module|package)) ['"]?(@?\w[\w./-]*)"#).captures(said);
    let root = &subject.terms.project.root;
    // Python names the first part that is missing, so `mcp.server` is another fault than `mcp`.
    let plain = |text: &str| text.to_lowercase().replace(['_', '.'], "-");
    let is_declared = |name: &str| {
        let name =
            if name.starts_with('@') { name.split('/').take(2).collect::<Vec<_>>().join("/") } else { name.into() };
        let listed = plain(&manifests(root));
        let mut words = listed.split(|c: char| !c.is_alphanumeric() && !"@/-".contains(c));
        words.any(|word| word == plain(&name)) && !root.join("node_modules").join(&name).is_dir()
    };
    let cannot_fetch = phrase!(
        r"npm (err|error)|ERR_PNPM|ENOTFOUND|EAI_AGAIN|ENOTCACHED|",
        r"failed to (fetch|download|resolve)|no solution found|",
        r"network|offline|dns error|docker daemon|docker api|",
        r"unable to find image|could not (resolve|download|find a version)",
    );
    let wants_variable = phrase!(
        r"(?-i:\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b).{0,40}(required|not set|must be set|missing|not configured)|",
        r"(missing|\bset|requires?|provide|KeyError:) .{0,40}(?-i:\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b)",
    );
    // A traceback quotes source, which may say anything.
    let mut messages = said.lines().filter(|line| !line.starts_with("    "));
    if error.is_missing_program() {
        let is_known = has_launcher(server) || is_interpreter(server) || is_declared(&program(server));
        is_known.then_some("install what it runs on")
    } else if error.is_unavailable() {
        Some("it cannot be tried here")
    } else if server.url().is_some() && !subject.is_in_app && said.contains("could not be reached") {
        Some("start it before the audit, or let `start` under [app] do so")
    } else if has_launcher(server) && ((error.is_timeout() && fetches(server)) || cannot_fetch.is_match(said)) {
        Some("its launcher could not fetch it here; run its command once by hand")
    } else if module.is_some_and(|module| is_declared(&module[1])) {
        Some("install the project's dependencies first")
    } else {
        messages.any(|line| wants_variable.is_match(line)).then_some("set the variable that it asks for")
    }
}

fn fails(subject: &Subject, says: &str, evidence: Vec<Evidence>) -> Inspection {
    let mut inspection = Inspection::default();
    let (rule, severity) = (&MCP_SERVER_FAILS, Severity::High);
    inspection.tried(rule);
    subject.leave_all_open(&mut inspection);
    let finding = subject.finding(Claim { rule, severity, item: "", says: says.to_owned(), evidence });
    inspection.raise(finding);
    inspection
}
