use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use reflexion_audit::{Options, Target};
use reflexion_core::{Severity, Shard, Stream};
use reflexion_engine::{Engine, Extras, Models};
use reflexion_project::{Project, Promises};

use crate::delivery::Delivery;
use crate::exit::{Exit, Problem};
use crate::progress::Meter;
use crate::{delta, target};

#[derive(Args)]
pub struct Arguments {
    /// A project's folder, or the URL of a running app
    #[arg(value_name = "DIR or URL", default_value = ".")]
    target: String,
    #[command(flatten)]
    flags: Flags,
}

/// What the audit may do to its target.
#[derive(Args, Clone, Default)]
pub struct Consent {
    /// Let requests other than GET, HEAD and OPTIONS through, and use destructive controls
    #[arg(long)]
    pub allow_writes: bool,
    /// Allow a host that is not loopback; may be repeated
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    pub allow_host: Vec<String>,
    /// Let pages load nothing from other origins, and ask no service about packages
    #[arg(long)]
    pub offline: bool,
    /// Run none of the project's commands: no app, MCP server, hook, router or check
    #[arg(long)]
    pub no_exec: bool,
}

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    delivery: Delivery,
    /// Run only these streams: ux, accessibility, performance, security, privacy, qa, workflow, install, devops,
    /// evidence, orchestration, architect
    #[arg(long, value_name = "STREAM,…", value_delimiter = ',')]
    only: Vec<Stream>,
    /// Leave these streams out
    #[arg(long, value_name = "STREAM,…", value_delimiter = ',')]
    skip: Vec<Stream>,
    /// The lowest severity that gives exit 1: info, low, medium, high or critical
    #[arg(long, value_name = "SEVERITY", default_value = "medium")]
    fail_on: Severity,
    #[command(flatten)]
    consent: Consent,
    /// Test only open findings, what has changed, and the last run's gaps
    #[arg(long)]
    delta: bool,
    /// Test everything, and do not ask
    #[arg(long, conflicts_with = "delta")]
    full: bool,
    /// Also repeat pages and controls, and report memory that keeps growing
    #[arg(long)]
    soak: bool,
    /// Also plant faults in the app's replies, and measure how many are caught
    #[arg(long)]
    self_test: bool,
    /// Also have a language model play eleven testers; see [deep] in reflexion.toml
    #[arg(long)]
    deep: bool,
    /// The endpoint for --deep, in place of `url` under [deep]; no key is sent to it
    #[arg(long, value_name = "URL", requires = "deep")]
    deep_url: Option<String>,
    /// The model for --deep, in place of `model` under [deep]
    #[arg(long, value_name = "NAME", requires = "deep")]
    deep_model: Option<String>,
    /// The most tokens that --deep may use [default: 400000]
    #[arg(long, value_name = "TOKENS", requires = "deep")]
    token_budget: Option<NonZeroU64>,
    /// Check only the links and images in the markup, by plain HTTP
    #[arg(long, conflicts_with_all = ["only", "skip", "delta", "soak", "self_test", "deep", "shard"])]
    links_only: bool,
    /// Visit every page of a template, and take no shortcut; much slower
    #[arg(long, conflicts_with_all = ["delta", "links_only"])]
    exhaustive: bool,
    /// How many clicks deep to look; 0 looks at each page as it loads, and uses no control [default: 4]
    #[arg(long, value_name = "CLICKS")]
    depth: Option<usize>,
    /// Do the Ith of N shares of the audit; `reflexion merge` joins their JSON reports
    #[arg(long, value_name = "I/N", conflicts_with_all = ["delta", "self_test", "deep"])]
    shard: Option<Shard>,
    /// Tabs at work at one time [default: twice the number of cores, 8 at most]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// End with a partial report after this long [default: 900]
    #[arg(long, value_name = "SECONDS")]
    time_budget: Option<NonZeroU64>,
}

const MAX_JOBS: usize = 64;
const MAX_BUDGET_SECONDS: u64 = 7 * 24 * 3600;

impl Arguments {
    pub async fn run(self, store: Option<String>) -> Result<Exit, Problem> {
        let (target, project) = target::resolve(&self.target)?;
        let store = target::store_in(&project.root, store);
        self.flags.audit(target, project, &store).await
    }
}

impl Consent {
    /// Options for every stream, with no progress shown.
    pub fn options(self, target: Target, project: Project) -> Result<Options, Problem> {
        let options = self.unchecked(target, project);
        options.check_host().map_err(Problem::usage)?;
        Ok(options)
    }

    pub fn unchecked(self, target: Target, project: Project) -> Options {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Options {
            target,
            project,
            promises: Promises::default(),
            streams: Stream::ALL.to_vec(),
            install: false,
            since: None,
            last: None,
            submitted: Vec::new(),
            first: Vec::new(),
            outputs: Vec::new(),
            store: None,
            only_rule: None,
            replayed: None,
            fail_on: Severity::Medium,
            allow_writes: self.allow_writes,
            exec: !self.no_exec,
            allow_hosts: self.allow_host,
            offline: self.offline,
            soak: false,
            links_only: false,
            exhaustive: false,
            shard: None,
            jobs: (cores * 2).min(8),
            progress: Arc::new(drop),
        }
    }
}

impl Flags {
    pub fn without_asking(self) -> Self {
        Self { full: !self.delta, ..self }
    }

    fn models(&self, mut config: reflexion_project::DeepConfig) -> Result<Models, Problem> {
        if let Some(url) = &self.deep_url {
            (config.endpoint.url, config.endpoint.key_env) = (Some(url.clone()), None);
        }
        config.endpoint.model = self.deep_model.clone().or(config.endpoint.model);
        config.budget = self.token_budget.map_or(config.budget, |tokens| tokens.get().min(1 << 40));
        Ok(Models::new(config)?)
    }

    pub async fn audit(self, target: Target, mut project: Project, store: &str) -> Result<Exit, Problem> {
        let mut streams = Stream::ALL.to_vec();
        streams.retain(|stream| (self.only.is_empty() || self.only.contains(stream)) && !self.skip.contains(stream));
        streams.retain(|stream| !self.links_only || *stream == Stream::Ux);
        if let Some(seconds) = self.time_budget {
            project.config.crawl.time_budget = Duration::from_secs(seconds.get().min(MAX_BUDGET_SECONDS));
        }
        project.config.crawl.depth = self.depth.unwrap_or(project.config.crawl.depth);
        let deep = self.deep.then(|| self.models(project.config.deep.clone())).transpose()?;
        let mut options =
            Options { streams, fail_on: self.fail_on, soak: self.soak, ..self.consent.options(target, project)? };
        (options.links_only, options.exhaustive, options.shard) = (self.links_only, self.exhaustive, self.shard);
        options.jobs = self.jobs.map_or(options.jobs, |jobs| jobs.get().min(MAX_JOBS));
        options.install = options.exec && (self.only.contains(&Stream::Install) || options.project.config.install.run);
        let runs_promises =
            [Stream::Qa, Stream::Workflow, Stream::Devops].iter().any(|it| options.streams.contains(it));
        // The other streams only ask which commands they declare.
        let promises = target::promises(&options.target, &options.project);
        options.promises = if runs_promises { promises? } else { promises.unwrap_or_default() };
        self.delivery.check()?;
        let subject = target::subject(&options.target, &options.project, store);
        let mut engine = Engine::open(options, store, subject.clone()).await?;
        let is_whole = self.only.is_empty() && !self.links_only && self.shard.is_none();
        let asks = !self.delta && !self.full && !self.exhaustive && is_whole;
        let delta = self.delta || (asks && delta::is_chosen(engine.notebook().ledger, &subject).await?);
        engine.options.outputs = target::outputs(store, self.delivery.output.clone());

        let is_full = !delta && is_whole && engine.options.streams.contains(&Stream::Ux);
        let self_test = self.self_test || (is_full && engine.options.project.config.self_test.run);
        let meter = Arc::new(Meter::new(engine.masker.clone()));
        let showing = meter.clone();
        engine.options.progress = Arc::new(move |progress| showing.show(progress));
        let finished = engine.audit(Extras { delta, self_test, deep }).await;
        meter.finish();
        self.delivery.finish(finished, engine).await
    }
}
