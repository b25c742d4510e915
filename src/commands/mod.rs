//! One file a command.

mod accept;
mod audit;
mod bisect;
mod calibrate;
mod checkpoint;
mod completions;
mod demo;
mod doctor;
mod drift;
mod escalations;
mod explain;
mod gate;
mod hook;
mod init;
mod ledger;
mod maturity;
mod mcp;
mod merge;
mod recall;
mod references;
mod replay;
mod serve;
mod skill;
mod token;

use std::path::PathBuf;

use clap::Subcommand;

use crate::exit::{Exit, Problem};

#[derive(Subcommand)]
pub enum Command {
    /// Use every page and control of an app, and report what is broken
    Audit(audit::Arguments),
    /// Join the reports of an audit that was run in shards, and record it
    Merge(merge::Arguments),
    /// Audit the example app that ships inside this program
    Demo(demo::Arguments),
    /// Detect a project's stack and write its reflexion.toml and promises.yaml
    Init(init::Arguments),
    /// Run a finding's acceptance test: exit 1 while the fault is there, 0 once fixed, 2 if it cannot tell
    Replay(replay::Arguments),
    /// Say what a rule counts as a fault, how it is confirmed and how to fix it
    Explain(explain::Arguments),
    /// Show how promises, pages, controls and tools have fared over the runs
    Drift(drift::Arguments),
    /// Name the commit that broke a promise or brought a finding
    Bisect(bisect::Arguments),
    /// Add a finding to the baseline, so that it no longer fails the audit
    Accept(accept::Arguments),
    /// Search what earlier audits remembered
    Recall(recall::Arguments),
    /// Show or refresh the dated references that an audit is held to
    References(references::Arguments),
    /// Be an MCP server on standard input and output, so that an agent can audit and use the gate
    Mcp(mcp::Arguments),
    /// Install the Agent Skill that leads an agent through a full audit
    Skill(skill::Arguments),
    /// Judge an agent's steps: one verdict a line, each recorded before it is printed
    Gate(gate::Arguments),
    /// Be the gate in an agent host's hook, or install that hook
    Hook(hook::Arguments),
    /// Run the gate as a service: HTTP API, approval pages, dashboards, metrics and alerts
    Serve(serve::Arguments),
    /// Measure the gate's scores against labelled steps, and refit them
    Calibrate(calibrate::Arguments),
    /// Say which level the gate's use has earned, and what the next one needs
    Maturity(maturity::Arguments),
    /// Check in CI that the gate is built in and that its rules were kept
    Checkpoint(checkpoint::Arguments),
    /// List, approve or reject the steps that wait for people
    Escalations(escalations::Arguments),
    /// Add, list or revoke the tokens of agents and operators
    Token(token::Arguments),
    /// Say what is installed and what is missing
    Doctor(doctor::Arguments),
    /// Verify, export, import or copy the ledger
    Ledger(ledger::Arguments),
    /// Print the script that completes commands and flags in a shell
    Completions(completions::Arguments),
    /// Serve the example app; `demo` starts this
    #[command(hide = true)]
    DemoApp {
        #[arg(long)]
        port: u16,
        #[arg(long)]
        fixed: bool,
    },
    /// Be one of the example app's MCP servers
    #[command(hide = true)]
    DemoTools { file: PathBuf },
    /// Serve a folder on loopback; a project of static files is started with this
    #[command(hide = true)]
    ServeStatic {
        dir: PathBuf,
        #[arg(long)]
        port: u16,
    },
}

impl Command {
    pub async fn run(self, store: Option<String>) -> Result<Exit, Problem> {
        let served = |result: std::io::Result<()>| result.map(|()| Exit::Clean).map_err(Problem::tool);
        match self {
            Self::Audit(arguments) => arguments.run(store).await,
            Self::Merge(arguments) => arguments.run(store).await,
            Self::Demo(arguments) => arguments.run(store).await,
            Self::Init(arguments) => arguments.run(),
            Self::Replay(arguments) => arguments.run(store).await,
            Self::Explain(arguments) => arguments.run(store).await,
            Self::Drift(arguments) => arguments.run(store).await,
            Self::Bisect(arguments) => arguments.run(store).await,
            Self::Accept(arguments) => arguments.run(store).await,
            Self::Recall(arguments) => arguments.run(store).await,
            Self::References(arguments) => arguments.run().await,
            Self::Mcp(arguments) => arguments.run(store).await,
            Self::Skill(arguments) => arguments.run(),
            Self::Gate(arguments) => arguments.run(store).await,
            Self::Hook(_) | Self::Serve(_) => unreachable!("these bring their own runtime"),
            Self::Calibrate(arguments) => arguments.run(store).await,
            Self::Maturity(arguments) => arguments.run(store).await,
            Self::Checkpoint(arguments) => arguments.run(store).await,
            Self::Escalations(arguments) => arguments.run(store).await,
            Self::Token(arguments) => arguments.run(store).await,
            Self::Doctor(arguments) => arguments.run(store).await,
            Self::Ledger(arguments) => arguments.run(store).await,
            Self::Completions(arguments) => arguments.run(),
            Self::DemoApp { port, fixed } => served(reflexion_demo::serve(port, fixed).await),
            Self::DemoTools { file } => served(reflexion_demo::serve_tools(&file)),
            Self::ServeStatic { dir, port } => served(reflexion_project::serve_static(&dir, port).await),
        }
    }
}
