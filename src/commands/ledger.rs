use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use reflexion_detect::Masker;
use reflexion_gate::{GateError, Open, Settings, Standing};
use reflexion_ledger::{Damage, Ledger, LedgerError, SignedHead, Signer, Verification, suffixed};
use serde_json::json;

use crate::exit::{Exit, Problem};
use crate::{output, target};

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
    /// How to print the result; influx is for export
    #[arg(long, value_enum, default_value = "text", global = true)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Influx,
}

#[derive(Subcommand)]
enum Action {
    /// Check the hash chain; exit 1 if it is damaged
    Verify {
        /// A signed head that the chain must pass through
        #[arg(long, value_name = "FILE")]
        head: Option<PathBuf>,
        /// The public key that must have signed it [default: this project's, if it has one]
        #[arg(long, value_name = "FILE", requires = "head")]
        signer: Option<PathBuf>,
    },
    /// Print one JSON record a line
    Export,
    /// Read an export into an empty store
    Import {
        /// Standard input by default
        file: Option<PathBuf>,
    },
    /// Write a consistent copy that verifies alone
    Snapshot {
        #[arg(default_value = "reflexive_learning_logs.db")]
        file: PathBuf,
        /// Also write its signed head to FILE.head
        #[arg(long)]
        sign: bool,
    },
}

impl Arguments {
    pub async fn run(self, store: Option<String>) -> Result<Exit, Problem> {
        let store = target::store_in(&target::here()?, store);
        let verified = match &self.action {
            Action::Export => return export(&Ledger::open_existing(&store).await?, self.format).await,
            _ if self.format == Format::Influx => return Err(Problem::usage("only `ledger export` can print influx")),
            Action::Verify { head, signer } => verify(&store, head.as_deref(), signer.as_deref()).await?,
            Action::Import { file } => import(&store, file.clone()).await?,
            Action::Snapshot { file, sign } => snapshot(&store, file, *sign).await?,
        };
        let text = match &verified.damage {
            _ if self.format == Format::Json => format!("{:#}", json!(verified)),
            Some(damage) => reflexion_report::terminal_safe(&format!("The ledger is damaged: {damage}")),
            None => format!(
                "{} records, chain intact, head {}",
                verified.records,
                verified.head.as_deref().unwrap_or("none")
            ),
        };
        output::print(&(text + "\n"))?;
        Ok(if verified.damage.is_some() { Exit::Found } else { Exit::Clean })
    }
}

fn signing_key() -> Result<PathBuf, Problem> {
    Ok(reflexion_server::signing_key(&Settings::load(&target::here()?)?)?)
}

async fn verify(store: &str, head: Option<&Path>, signer: Option<&Path>) -> Result<Verification, Problem> {
    let head = head.map(SignedHead::read).transpose()?;
    let signer = match (signer, &head) {
        (Some(file), _) => Some(public_key(file)?),
        (None, Some(head)) => public_key(&suffixed(&signing_key()?, ".pub")).ok().or_else(|| {
            output::note(&format!("Without --signer, see for yourself that {} is your key.", head.signer));
            None
        }),
        (None, None) => None,
    };
    let verifying = async {
        let ledger = Ledger::open_existing(store).await?;
        match &head {
            Some(head) => ledger.verify_against(head, signer.as_deref()).await,
            None => ledger.verify().await,
        }
    };
    match verifying.await {
        Err(error) if error.is_damage() => {
            let damage = match error {
                LedgerError::Damaged(damage) => damage,
                other => Damage { seq: None, reason: other.to_string() },
            };
            Ok(Verification { records: 0, head: None, damage: Some(damage) })
        }
        other => Ok(other?),
    }
}

fn public_key(file: &Path) -> Result<String, Problem> {
    let unusable = |why: &dyn std::fmt::Display| Problem::usage(format!("cannot use {}: {why}", file.display()));
    let text = reflexion_project::read_text(file).map_err(|error| unusable(&error.problem))?;
    let key = text.trim();
    let is_key = key.len() == 64 && key.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_key.then(|| key.to_owned()).ok_or_else(|| unusable(&"a public key is 64 hex digits, as in signing.key.pub"))
}

async fn snapshot(store: &str, file: &Path, signs: bool) -> Result<Verification, Problem> {
    let (ledger, head_file) = (Ledger::open_existing(store).await?, SignedHead::beside(file));
    if signs && head_file.exists() {
        return Err(LedgerError::Exists(head_file).into());
    }
    let signer = if signs { Some(Signer::open(&signing_key()?)?) } else { None };
    let verified = ledger.snapshot(file).await?;
    if let Some(signer) = signer {
        signer.sign(&verified).write(&head_file)?;
        output::note(&format!("Keep {} where whoever can write to the store cannot.", head_file.display()));
    }
    Ok(verified)
}

async fn import(store: &str, file: Option<PathBuf>) -> Result<Verification, Problem> {
    let input: Box<dyn BufRead + Send> = match file.filter(|file| file.as_os_str() != "-") {
        Some(file) => Box::new(BufReader::new(
            File::open(&file).map_err(|error| Problem::usage(format!("cannot read {}: {error}", file.display())))?,
        )),
        None if std::io::stdin().is_terminal() => return Err(Problem::usage("name an export, or pipe one in")),
        None => Box::new(BufReader::new(std::io::stdin())),
    };
    let (ledger, runtime) = (Ledger::open(store, Masker::default()).await?, tokio::runtime::Handle::current());
    // On a thread of its own, so that Ctrl+C still ends the command while it waits for input.
    let (sender, imported) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || {
        sender.send(runtime.block_on(async {
            let imported = ledger.import(input).await;
            if imported.is_ok() {
                // It only saves time, and whoever needs the sums next reports what is wrong with them.
                let _ = Standing::sum_up(&ledger).await;
            }
            if let (Ok(_), Ok(waiting @ 1..)) = (&imported, waiting_in(&ledger).await) {
                output::note(&format!(
                    "The key stays behind, so open escalations are void ({waiting}); agents must ask again."
                ));
            }
            ledger.close().await.and(imported)
        }))
    });
    Ok(imported.await.map_err(Problem::tool)??)
}

async fn waiting_in(ledger: &Ledger) -> Result<usize, GateError> {
    let (mut turn, mut open) = (ledger.turn().await, Open::default());
    let mut reading = turn.read().await?;
    open.follow(&mut reading).await?;
    Ok(open.waiting(reading.now()).len())
}

async fn export(ledger: &Ledger, format: Format) -> Result<Exit, Problem> {
    let mut out = BufWriter::new(std::io::stdout());
    let written = match format {
        Format::Influx => reflexion_server::influx::export(ledger, &mut out).await,
        Format::Text | Format::Json => ledger.export(&mut out).await,
    };
    match written.and_then(|()| out.flush().map_err(LedgerError::Output)) {
        Err(LedgerError::Output(error)) if error.kind() == ErrorKind::BrokenPipe => Ok(Exit::Clean),
        other => other.map(|()| Exit::Clean).map_err(Problem::from),
    }
}
