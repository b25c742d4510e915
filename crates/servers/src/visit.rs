//! One visit to a server: start it, list what it has, use that, and end it.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use reflexion_core::rules::*;
use reflexion_core::{Angle, Evidence, Inspection, Location, Severity, Stream};
use reflexion_mcp::{About, Client, Error, Reply, Tool};
use serde_json::{Map, Value, json};

use crate::subject::{Claim, Subject, excerpt};
use crate::{calls, changes, items, memory, poison, schema, start, wrong_calls};

/// Begins all text that the audit writes.
pub const MARK: &str = "reflexion";
/// The usual rule of thumb.
const BYTES_PER_TOKEN: usize = 4;
const MOST_SLOWDOWN: u32 = 4;
const NEED_CALLS: &[&Rule] =
    &[&MCP_CALL_FAILS, &MCP_OUTPUT_MISMATCH, &MCP_BAD_CALL, &MCP_SERVER_FLOODS, &MCP_STDOUT_NOISE, &MCP_PROCESS_LEFT];

pub struct Visit<'a> {
    pub subject: &'a Subject<'a>,
    pub client: Client,
    pub timeout: Duration,
    start_timeout: Duration,
    /// Names nothing that exists.
    pub marker: String,
    /// The tool in whose call it first printed something that is not MCP.
    pub noisy_tool: Option<String>,
    pub found: Inspection,
}

/// A first visit waits for a part of the time allowed, so that a hang is not waited out twice.
pub async fn visit(subject: &Subject<'_>, is_patient: bool) -> Inspection {
    let (project, server) = (subject.terms.project, &subject.server);
    let config = &project.config.mcp;
    let slowdown = slowdown();
    let mut visit = Visit {
        subject,
        client: Client::new(server, &project.root),
        timeout: config.timeout * slowdown / if is_patient { 1 } else { 3 },
        start_timeout: config.start_timeout * slowdown / if is_patient || start::has_launcher(server) { 1 } else { 2 },
        marker: marker(),
        noisy_tool: None,
        found: Inspection::default(),
    };
    match visit.client.about(visit.start_timeout).await {
        Ok(about) => {
            visit.explore(&about).await;
            visit.stop().await;
            visit.judge_output();
        }
        Err(_) if visit.flooded("at its start") => subject.leave_all_open(&mut visit.found),
        Err(error) => return start::judge(subject, &error),
    }
    visit.found
}

/// How many processes wait for each core. On a crowded machine a sound server would seem to hang.
fn slowdown() -> u32 {
    let averages = std::fs::read("/proc/loadavg").or_else(|_| {
        std::process::Command::new("/usr/sbin/sysctl").args(["-n", "vm.loadavg"]).output().map(|it| it.stdout)
    });
    let load = whole_load(&String::from_utf8_lossy(&averages.unwrap_or_default()));
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
    (load.unwrap_or(0) / (2 * cores)).clamp(1, MOST_SLOWDOWN)
}

/// Linux writes `4.20 …`, and macOS `{ 4.20 … }`, with the user's decimal sign.
fn whole_load(averages: &str) -> Option<u32> {
    averages.trim_start_matches(['{', ' ']).split(['.', ',']).next()?.parse().ok()
}

/// Letters only, so that no search splits it and no masker takes it for a number.
pub fn marker() -> String {
    let bytes = RandomState::new().hash_one(0).to_le_bytes();
    MARK.chars().chain(bytes.map(|byte| char::from(b'a' + byte % 26))).collect()
}

impl Visit<'_> {
    pub fn raise(
        &mut self,
        rule: &'static Rule,
        severity: Severity,
        item: &str,
        says: String,
        evidence: Vec<Evidence>,
    ) {
        self.found.raise(self.subject.finding(Claim { rule, severity, item, says, evidence }));
    }

    /// Starting again after a crash does not count against the call's time.
    pub async fn ready(&self) -> Result<(), Error> {
        self.client.about(self.start_timeout).await.map(drop)
    }

    pub async fn call(&self, name: &str, arguments: &Map<String, Value>) -> Result<Reply, Error> {
        self.ready().await?;
        self.client.take_log().await;
        self.client.call(name, arguments.clone(), self.timeout).await
    }

    /// Raises a flood, which then accounts for the request that has just failed.
    pub fn flooded(&mut self, when: &str) -> bool {
        let Some(flood) = self.client.take_flood() else { return false };
        let mut evidence = vec![Evidence::new(Angle::Command, format!("It wrote {flood} {when}, and was cut off."))];
        evidence.push(match self.found.facts.is_empty() {
            true => Evidence::new(Angle::Mcp, "No list of its tools got through."),
            false => Evidence::new(Angle::Control, "Until then, its answers came through within the same bounds."),
        });
        self.raise(&MCP_SERVER_FLOODS, Severity::High, "", "floods its host".to_owned(), evidence);
        true
    }

    pub async fn stop(&mut self) {
        // After a crash or a hang, only another start shows how it ends in peace.
        let _ = self.ready().await;
        let Some(orphans) = self.client.stop().await else { return };
        let seen = "It ended when its input closed, and a process that it had started was still running 1.5 s later.";
        let control =
            Evidence::new(Angle::Control, "Once the audit had ended that process, the same count found none.");
        let evidence = [Evidence::new(Angle::Command, seen)].into_iter().chain(orphans.are_ended.then_some(control));
        self.raise(&MCP_PROCESS_LEFT, Severity::Medium, "", "leaves a process behind".to_owned(), evidence.collect());
    }

    async fn explore(&mut self, about: &About) {
        self.found.tried(&MCP_SERVER_FAILS);
        let listed = self.list("tools", about).await;
        let tools = listed.as_deref().map(|listed| self.read_tools(listed)).unwrap_or_default();
        // A host asks for no more than is declared.
        let mut others = [Vec::new(), Vec::new()];
        for (what, items) in ["prompts", "resources"].into_iter().zip(&mut others) {
            if !about.capabilities[what].is_null() {
                *items = self.list(what, about).await.unwrap_or_default();
            }
        }
        let [prompts, resources] = others;
        let templates = if about.capabilities["resources"].is_null() { Vec::new() } else { self.templates().await };
        let counts = format!("{} tools, {} prompts, {} resources", tools.len(), prompts.len(), resources.len());
        let name = self.subject.name();
        let started = format!("{} ms (revision {}; {counts})", about.start_up.as_millis(), about.revision);
        self.found.fact(Stream::Orchestration, format!("Start-up time of {name}"), started);
        if let Some(listed) = &listed {
            let sent = listed.iter().map(|tool| json!([tool["name"], tool["description"], tool["inputSchema"]]));
            let tokens = sent.map(|tool| tool.to_string().len()).sum::<usize>().div_ceil(BYTES_PER_TOKEN);
            let cost = format!("about {tokens} tokens (an estimate, at {BYTES_PER_TOKEN} bytes a token)");
            self.found.fact(Stream::Orchestration, format!("Token cost of the tool list of {name}"), cost);
            changes::note(self.subject, listed, &mut self.found);
        }

        poison::examine(self, "its instructions", "instructions", &json!(about.instructions));
        for (kind, items) in [
            ("tool", listed.as_deref().unwrap_or_default()),
            ("prompt", &prompts),
            ("resource", &resources),
            ("resource template", &templates),
        ] {
            for item in items {
                let name = item["name"].as_str().unwrap_or_default();
                poison::examine(self, &format!("its {kind} `{}`", excerpt(name, 80)), name, item);
            }
        }
        let terms = self.subject.terms;
        let memory = memory::Tools::find(self.subject, &tools);
        items::examine(self, &prompts, &resources, &templates).await;
        if terms.wants(NEED_CALLS) {
            let sound = calls::examine(self, &tools).await;
            let is_store = |tool: &&Tool| memory.as_ref().is_some_and(|memory| memory.store.name == tool.name);
            // A lenient store would keep the wrong call as an entry.
            let sound: Vec<_> = sound.into_iter().filter(|tool| !is_store(tool)).collect();
            if !tools.is_empty() {
                wrong_calls::examine(self, &sound).await;
            }
        }
        if let Some(memory) = &memory {
            memory::examine(self, memory).await;
        }
    }

    async fn list(&mut self, what: &str, about: &About) -> Option<Vec<Value>> {
        let listed = match self.ready().await {
            Ok(()) => self.client.list(what, self.timeout).await,
            Err(error) => Err(error),
        };
        self.found.tried(&MCP_LIST_FAILS);
        let error = match listed {
            Ok(items) => return Some(items),
            Err(_) if about.capabilities[what].is_null() => return Some(Vec::new()),
            Err(error) => error,
        };
        self.subject.leave_all_open(&mut self.found);
        if error.is_unavailable() {
            self.found.gap(format!("The {what} of {}", self.subject.name()), error.to_string());
        } else if !self.flooded(&format!("when asked for its {what}")) {
            let declared = Evidence::new(Angle::Static, format!("Its greeting declares the capability `{what}`."));
            let severity = if what == "tools" { Severity::High } else { Severity::Medium };
            let evidence = vec![Evidence::new(Angle::Mcp, error.to_string()), declared];
            self.raise(
                &MCP_LIST_FAILS,
                severity,
                &format!("{what}/list"),
                format!("does not list its {what}"),
                evidence,
            );
        }
        None
    }

    /// A server with resources need have no templates, and a plain one may not know the request at all.
    async fn templates(&mut self) -> Vec<Value> {
        match self.client.request("resources/templates/list", json!({}), self.timeout / 2).await {
            Ok(page) => return page["resourceTemplates"].as_array().cloned().unwrap_or_default(),
            Err(error) if error.is_refusal() => {}
            Err(error) => {
                self.found.gap(format!("The resource templates of {}", self.subject.name()), error.to_string())
            }
        }
        Vec::new()
    }

    /// The first tool of each name.
    fn read_tools(&mut self, listed: &[Value]) -> Vec<Tool> {
        let (mut tools, mut names) = (Vec::new(), HashSet::new());
        self.found.tried(&MCP_DUPLICATE_TOOL);
        for item in listed {
            let shown = || vec![Evidence::new(Angle::Mcp, format!("It lists {}", excerpt(&item.to_string(), 300)))];
            match Tool::new(item) {
                None => {
                    self.raise(&MCP_SCHEMA_INVALID, Severity::Medium, "", "lists a tool with no name".into(), shown())
                }
                Some(tool) if names.insert(tool.name.clone()) => {
                    schema::examine(self, &tool);
                    tools.push(tool);
                }
                Some(Tool { name, .. }) => {
                    let says = format!("lists the tool `{}` more than once", excerpt(&name, 80));
                    self.raise(&MCP_DUPLICATE_TOOL, Severity::Medium, &name, says, shown());
                }
            }
        }
        tools
    }

    fn judge_output(&mut self) {
        if self.subject.server.url().is_some() {
            return;
        }
        [&MCP_STDOUT_NOISE, &MCP_SERVER_FLOODS, &MCP_PROCESS_LEFT].into_iter().for_each(|rule| self.found.tried(rule));
        self.flooded("while it was used");
        let has_flooded = self.found.findings.iter().any(|finding| finding.rule == MCP_SERVER_FLOODS.id);
        let Some(noise) = self.client.noise().filter(|_| !has_flooded) else { return };
        let when = self.noisy_tool.as_ref().map(|tool| format!(" in its tool `{tool}`")).unwrap_or_default();
        let mut evidence = vec![Evidence::new(Angle::Command, format!("It printed{when}: {}", excerpt(&noise, 200)))];
        let source = self.subject.in_source(&noise);
        evidence.extend(source.iter().map(|_| Evidence::new(Angle::File, "Its source holds that text.")));
        evidence
            .push(Evidence::new(Angle::Control, "Read in the same way, its answer to the handshake was a message."));
        let says = "prints text that is not MCP to its standard output".to_owned();
        let claim = Claim { rule: &MCP_STDOUT_NOISE, severity: Severity::Medium, item: "", says, evidence };
        let mut finding = self.subject.finding(claim);
        finding.locations.splice(0..0, source.map(|place| Location { label: Some(self.subject.key.clone()), ..place }));
        self.found.raise(finding);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_load_is_read_as_linux_and_macos_write_it() {
        for averages in ["12.40 3.10 0.98 5/301 7012\n", "{ 12.40 3.10 0.98 }\n", "{ 12,40 3,10 0,98 }\n"] {
            assert_eq!(super::whole_load(averages), Some(12));
        }
        assert_eq!(super::whole_load(""), None);
    }
}
