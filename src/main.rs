//! The command line: parse, wire, print.

mod commands;
mod delivery;
mod delta;
mod exit;
mod output;
mod progress;
mod target;

use std::process::ExitCode;

use clap::Parser;
use tokio::signal::unix::{SignalKind, signal};

use crate::commands::Command;
use crate::exit::{Exit, Problem};

/// Finds what is really broken in a web app by using it in a real browser.
#[derive(Parser)]
#[command(version, after_help = exit::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The ledger: a file, or a postgres:// address [default: .reflexion/ledger.db in the project, or in this folder for a URL]
    #[arg(long, global = true, env = "REFLEXION_STORE", value_name = "PATH", hide_env_values = true)]
    store: Option<String>,
}

/// Resolves to the exit code that a shell gives a process ended by the signal.
fn interrupted() -> std::io::Result<impl Future<Output = u8>> {
    let (mut hangup, mut interrupt, mut terminate) =
        (signal(SignalKind::hangup())?, signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = hangup.recv() => 129,
            _ = interrupt.recv() => 130,
            _ = terminate.recv() => 143,
        }
    })
}

fn run(command: Command, store: Option<String>) -> Result<Exit, Problem> {
    let command = match command {
        // A hook comes before every tool call: it has no time to start workers, and a signal must end it in a block.
        Command::Hook(arguments) => return arguments.run(store),
        Command::Serve(arguments) => return arguments.run(store),
        other => other,
    };
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    runtime.map_err(Problem::tool)?.block_on(async {
        let interrupted = interrupted().map_err(Problem::tool)?;
        // Dropping the command's future is what stops the app and the browser.
        tokio::select! {
            result = Box::pin(command.run(store)) => result,
            code = interrupted => Ok(Exit::Interrupted(code)),
        }
    })
}

fn main() -> ExitCode {
    let Cli { command, store } = Cli::parse();
    run(command, store.filter(|store| !store.is_empty())).unwrap_or_else(Problem::report).into()
}
