//! Puts labelled requests through the project's router.

use std::cell::Cell;
use std::time::Instant;

use futures_util::{StreamExt, stream};
use reflexion_agents::Definitions;
use reflexion_agents::routing::{self, Answer, Labelled, Names, Trial, says_no_agent};
use reflexion_core::rules::DESCRIPTIONS_COLLIDE;
use reflexion_core::{Angle, HttpCheck, Inspection, Location, McpCheck, Place};
use reflexion_project::{LabelledRequests, Router, Written};

use crate::Options;
use crate::options::OUT_OF_TIME;
use crate::promises::{Attempt, Halt, connect, excerpt, kinds};
use crate::scene::Scene;

const SETTINGS: &str = "reflexion.toml";
const REQUEST: &str = "${request}";
/// After this many requests without an answer, no more are waited for.
const MOST_HANGS: usize = 3;

pub fn needs_app(options: &Options) -> bool {
    let address = pattern!(r"\$\{(url|port)\}|\{port\}|REFLEXION_URL");
    let needs = |(router, _): &(Router, _)| match router {
        Router::Command(line) => address.is_match(line),
        Router::Http(_) => true,
        Router::Mcp(call) => {
            let declared = reflexion_mcp::declared(&options.project.root).unwrap_or_default();
            declared.iter().any(|server| server.name == call.server && server.url().is_some())
        }
    };
    options.wants(routing::RULES) && options.project.config.routing.router.as_ref().is_some_and(needs)
}

pub async fn examine(scene: &Scene<'_>) -> Inspection {
    let (options, project) = (scene.world.options, &scene.world.options.project);
    let estimate = |routed: &[Labelled]| match options.wants(&[&DESCRIPTIONS_COLLIDE]) {
        true => routing::collisions(&Definitions::read(project), routed),
        false => Inspection::default(),
    };
    let Some((router, source)) = project.config.routing.router.as_ref().filter(|_| options.wants(routing::RULES))
    else {
        return estimate(&[]);
    };
    let may_run = options.exec || matches!(router, Router::Http(_));
    let requests = routing::read(project, source)
        .and_then(|read| may_run.then_some(read).ok_or("--no-exec forbids running the router".into()));
    let requests = match requests {
        Ok(requests) => requests,
        Err(why) => {
            let mut inspection = if may_run { Inspection::default() } else { estimate(&[]) };
            inspection.undecided.extend(routing::RULES.iter().map(|rule| rule.id.to_owned()));
            inspection.gap("Routing", why);
            return inspection;
        }
    };
    let definitions = Definitions::read(project);
    let names = Names::new(&project.config.routing, &definitions, &requests);
    let caller = Caller { scene, router, names: &names, hangs: Cell::new(0) };
    let (first, second) = caller.ask_twice(&requests).await;
    let file = match source {
        LabelledRequests::File(file) => file.to_string_lossy(),
        LabelledRequests::Inline(_) => SETTINGS.into(),
    };
    let (angle, router) = caller.describe();
    let trial =
        Trial { names: &names, requests: &requests, file: &file, router, angle, first: &first, second: &second };
    let mut inspection = trial.judge();
    inspection.absorb(estimate(&requests));
    inspection
}

struct Caller<'a> {
    scene: &'a Scene<'a>,
    router: &'a Router,
    names: &'a Names<'a>,
    hangs: Cell<usize>,
}

impl Caller<'_> {
    fn describe(&self) -> (Angle, Location) {
        let world = self.scene.world;
        let labelled = |label: String| Location { label: Some(label), ..Location::default() };
        match self.router {
            Router::Command(line) => {
                let script =
                    line.split_whitespace().rfind(|word| !word.starts_with('/') && world.dir.join(word).is_file());
                (
                    Angle::Command,
                    Location {
                        file: script.map(|it| it.trim_start_matches("./").to_owned()),
                        ..labelled(line.clone())
                    },
                )
            }
            Router::Http(http) => {
                let path = http.path.split('?').next().unwrap_or_default();
                let source = world.lab.ok().and_then(|lab| lab.site.source()?.route(&http.method, path));
                let (file, line) = source.map(|source| (source.file, source.line)).unzip();
                let url = world.url(path).ok().map(String::from);
                (Angle::Http, Location { url, file, line, ..labelled(format!("{} {path}", http.method)) })
            }
            Router::Mcp(call) => (Angle::Mcp, labelled(format!("{} of {}", call.tool, call.server))),
        }
    }

    /// What was not right is asked again, one at a time, since the router may not bear several requests at once.
    async fn ask_twice(&self, requests: &[Labelled]) -> (Vec<Answer>, Vec<Answer>) {
        let world = self.scene.world;
        let mut first = Vec::new();
        // The first request starts a server, if there is one to start.
        for batch in [&requests[..1], &requests[1..]] {
            let asked = stream::iter(batch).map(|labelled| self.ask(&labelled.request));
            first.extend(asked.buffered(world.options.jobs.clamp(1, 8)).collect::<Vec<_>>().await);
        }
        let (mut second, mut hangs_again) = (first.clone(), false);
        self.hangs.set(0);
        world.close_servers().await;
        for (labelled, answer) in
            requests.iter().zip(&mut second).filter(|(labelled, answer)| !self.names.is_right(labelled, answer))
        {
            if !(hangs_again && matches!(answer, Answer::Hung | Answer::Unasked(_))) {
                *answer = self.ask(&labelled.request).await;
                hangs_again |= *answer == Answer::Hung;
            }
        }
        (first, second)
    }

    async fn ask(&self, request: &str) -> Answer {
        if self.hangs.get() >= MOST_HANGS {
            return Answer::Unasked("the router kept hanging".to_owned());
        }
        let asked = async {
            match self.router {
                Router::Command(line) => self.by_command(line, request).await,
                Router::Http(http) => self.by_http(http, request).await,
                Router::Mcp(call) => self.by_tool(call, request).await,
            }
        };
        let in_time = Instant::now() < self.scene.deadline;
        let result = if in_time { tokio::time::timeout_at(self.scene.deadline.into(), asked).await.ok() } else { None };
        let answer = match result {
            Some(Ok(answer)) => answer,
            None => Answer::Unasked(OUT_OF_TIME.to_owned()),
            Some(Err(Halt::Unable(why))) => Answer::Unasked(why),
            Some(Err(Halt::Failed { actual, .. })) if actual.starts_with("it timed out") => Answer::Hung,
            Some(Err(Halt::Failed { actual, .. })) if actual.starts_with("status 4") && says_no_agent(&actual) => {
                Answer::Declined(actual)
            }
            Some(Err(Halt::Failed { actual, .. })) => Answer::Failed(actual),
        };
        self.hangs.update(|hangs| hangs + usize::from(answer == Answer::Hung));
        answer
    }

    async fn by_command(&self, line: &str, request: &str) -> Result<Answer, Halt> {
        let world = self.scene.world;
        let mut variables = world.variables();
        variables.set("request", request);
        let mut shell = world.shell(line, &variables, world.options.project.config.routing.timeout);
        if !line.contains(REQUEST) {
            shell.stdin = format!("{request}\n");
        }
        let ran = shell.run().await.map_err(|error| Halt::Unable(format!("the router could not be run: {error}")))?;
        let told = format!("it {}, and printed {}", ran.ending(), excerpt(&ran.tail(3)));
        let is_quiet = ran.stderr.trim().is_empty() && self.names.read(&ran.stdout, None) == Answer::Nobody;
        Ok(match ran.status.map(|status| status.code()) {
            None => Answer::Hung,
            Some(Some(0)) => self.names.read(&ran.stdout, None),
            // Like grep, a router may say by its status that nothing fits.
            Some(Some(1..=3)) if is_quiet || says_no_agent(&ran.tail(40)) => Answer::Declined(told),
            Some(Some(127))
                if !line.split_whitespace().next().unwrap_or_default().contains('/')
                    && ran.stderr.contains("not found") =>
            {
                Answer::Unasked(format!("the router's program is not installed: {told}"))
            }
            Some(_) => Answer::Failed(told),
        })
    }

    async fn by_http(&self, http: &HttpCheck, request: &str) -> Result<Answer, Halt> {
        let (world, written) = (self.scene.world, unwritten());
        let mut attempt = Attempt::new(world, &written, &Default::default());
        attempt.variables.set("request", request);
        let found = kinds::http::run(&mut attempt, http, world.options.project.config.routing.timeout).await?;
        let is_read_by_pattern = world.options.project.config.routing.choice.is_some();
        Ok(self.names.read(found.decoded.as_ref().filter(|_| !is_read_by_pattern).unwrap_or(&found.text), None))
    }

    async fn by_tool(&self, call: &McpCheck, request: &str) -> Result<Answer, Halt> {
        let (world, config) = (self.scene.world, &self.scene.world.options.project.config);
        let client = connect(world, &call.server, config.qa.timeout.max(config.routing.timeout)).await?;
        let mut variables = world.variables();
        variables.set("request", request);
        let mut arguments = variables.json(&call.arguments.clone().into())?.as_object().cloned().unwrap_or_default();
        if arguments.is_empty() {
            let tools = client.tools(config.routing.timeout).await.unwrap_or_default();
            let schema = tools.iter().find(|tool| tool.name == call.tool).map(|tool| &tool.input_schema);
            let first = schema.and_then(|it| {
                it["required"][0].as_str().or_else(|| Some(it["properties"].as_object()?.keys().next()?))
            });
            arguments.insert(first.unwrap_or("request").to_owned(), request.into());
        }
        let refusal = match client.call(&call.tool, arguments, config.routing.timeout).await {
            Ok(reply) if !reply.is_error => return Ok(self.names.read(&reply.text, reply.structured.as_ref())),
            Ok(reply) => reply.text,
            Err(error) if error.is_refusal() => error.to_string(),
            Err(error) => {
                world.servers.lock().remove(&call.server);
                return Ok(if error.is_timeout() { Answer::Hung } else { Answer::Failed(error.to_string()) });
            }
        };
        let told = format!("the tool refused with {}", excerpt(&refusal));
        Ok(if says_no_agent(&refusal) { Answer::Declined(told) } else { Answer::Failed(told) })
    }
}

/// The runner of HTTP checks works for a promise; this one has no say in anything.
fn unwritten() -> Written {
    Written { place: Place { file: SETTINGS.to_owned(), line: None }, ..Written::new("", "", Vec::new()) }
}
