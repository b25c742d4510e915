mod sample_audits;

use clap::Args;
use reflexion_gate::{Gate, ScorerChoice};
use reflexion_server::{DemoToken, Server, Settings};

use crate::exit::{Exit, Problem};
use crate::{output, target};

#[derive(Args)]
pub struct Arguments {
    /// Where to listen; port 0 takes a free one [default: 127.0.0.1:8470]
    #[arg(long, env = "REFLEXION_LISTEN", value_name = "HOST:PORT")]
    listen: Option<String>,
    /// Fill a throw-away ledger with sample steps and audits, and print tokens to sign in with
    #[arg(long)]
    demo: bool,
    /// Make the demo's tokens demo-ana, demo-ben and demo-writer, for scripts; on loopback only
    #[arg(long, requires = "demo")]
    fixed_tokens: bool,
    /// fast, model, judge or remote [default: as in reflexion.toml, or fast]
    #[arg(long)]
    scorer: Option<ScorerChoice>,
    /// Let agents audit this project or app through /mcp
    #[arg(long, value_name = "DIR or URL", conflicts_with = "demo")]
    audit: Option<String>,
    #[command(flatten, next_help_heading = "With --audit")]
    consent: super::audit::Consent,
}

impl Arguments {
    /// It has a runtime of its own, with a worker for each core, and on a signal it drains instead of dropping.
    pub fn run(self, store: Option<String>) -> Result<Exit, Problem> {
        // A panic's message may quote a step, so only its place is logged.
        std::panic::set_hook(Box::new(|panic| {
            output::note(&format!("error: failed at {}", panic.location().map_or("?".into(), ToString::to_string)));
        }));
        // At a limit on file size, a write must fail as on a full disk, and not end the process.
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::new(false.into()))
            .map_err(Problem::tool)?;
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build().map_err(Problem::tool)?;
        let outcome = runtime.block_on(self.serve(store));
        runtime.shutdown_background();
        outcome
    }

    async fn serve(self, store: Option<String>) -> Result<Exit, Problem> {
        let interrupted = crate::interrupted().map_err(Problem::tool)?;
        let scratch = self.demo.then(|| tempfile::TempDir::with_prefix("reflexion-demo-")).transpose();
        let scratch = scratch.map_err(|error| Problem::tool(format!("cannot make a temporary folder: {error}")))?;
        let folder = scratch.as_ref().map_or_else(target::here, |scratch| Ok(scratch.path().to_owned()))?;
        let policy = reflexion_gate::Settings::load(&folder)?;
        let mut settings = if self.demo { Settings::for_demo()? } else { Settings::read(&policy)? };
        settings.listen = self.listen.filter(|listen| !listen.trim().is_empty()).unwrap_or(settings.listen);
        if self.fixed_tokens && store.is_some() {
            return Err(Problem::usage("--fixed-tokens are no secret, so they go into no store that is kept"));
        }
        let store = policy.store(store);
        if let Some(named) = self.audit {
            let (target, project) = target::resolve(&named)?;
            self.consent.clone().options(target, project)?;
            settings.bench = Some(super::mcp::bench(named, self.consent, Some(store.clone()), false));
        }
        let starting = async {
            let server = Server::new(Gate::open_to_serve(policy, &store, self.scorer).await?, settings).await?;
            if !self.demo {
                return Ok((server, Vec::new()));
            }
            if self.fixed_tokens && !server.address().ip().is_loopback() {
                return Err(Problem::usage("--fixed-tokens are no secret, so --listen must be a loopback address"));
            }
            let tokens = server.fill_with_samples(self.fixed_tokens).await?;
            sample_audits::record(&folder, &store).await?;
            Ok((server, tokens))
        };
        tokio::pin!(interrupted);
        let (server, tokens) = tokio::select! {
            started = starting => started?,
            _ = &mut interrupted => return Ok(Exit::Clean),
        };

        let address = server.address();
        output::note(&format!("The ledger is {}", reflexion_ledger::shown(&store)));
        if !address.ip().is_loopback() {
            output::note("This address is not loopback, and the server speaks plain HTTP; put TLS in front of it.");
        }
        let ready = || {
            let lines = tokens.iter().map(|DemoToken { role, name, token }| format!("{role} {name} {token}\n"));
            let _ = output::print(&format!("{}Listening on http://{address}\n", lines.collect::<String>()));
            if self.demo {
                output::note("Open that address and sign in with an operator's token. Ctrl+C ends the demo.");
            }
        };
        server.run(ready, async { _ = interrupted.await }).await?;
        Ok(Exit::Clean)
    }
}
