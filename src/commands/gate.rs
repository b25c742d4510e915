use std::fs::File;
use std::io::{ErrorKind, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum};
use reflexion_core::gate::{Decision, Step};
use reflexion_gate::{BadLine, Gate, ScorerChoice, Settings, Verdict, read_steps};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use crate::exit::{Exit, Problem};
use crate::{output, target};

/// Steps to a commit, if that many are waiting.
const BATCH: usize = 2048;
/// For a scorer that takes its time, so that verdicts keep coming.
const SLOW_BATCH: usize = 8;
/// About how many bytes of steps are held at once.
const HELD: usize = 8 << 20;

#[derive(Args)]
pub struct Arguments {
    /// A JSON object or array, JSON Lines, or CSV [default: standard input]
    file: Option<PathBuf>,
    /// fast, model, judge or remote [default: `scorer` under [gate], or fast]
    #[arg(long)]
    scorer: Option<ScorerChoice>,
    /// Say why each step got its decision
    #[arg(long)]
    explain: bool,
    /// How to print the verdicts [default: json, one a line; text for --explain on a terminal]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    #[value(alias = "jsonl")]
    Json,
    Text,
}

type Line = (Result<(u64, Step), BadLine>, OwnedSemaphorePermit);

impl Arguments {
    pub async fn run(mut self, store: Option<String>) -> Result<Exit, Problem> {
        let settings = Settings::load(&target::here()?)?;
        let input = open(self.file.as_deref().filter(|file| *file != Path::new("-")))?;
        if self.explain && std::io::stdout().is_terminal() {
            self.format.get_or_insert(Format::Text);
        }
        let store = settings.store(store);
        let gate = Gate::open(settings, &store, self.scorer).await?;
        let outcome = self.answer(&gate, read_ahead(input)).await;
        // After a failure, the sweep would only wait for the ledger once more.
        let closed = if outcome.is_ok() { gate.close().await } else { gate.close_ledger().await };
        outcome.and_then(|exit| Ok(closed.map(|()| exit)?))
    }

    async fn answer(&self, gate: &Gate, mut lines: mpsc::Receiver<Line>) -> Result<Exit, Problem> {
        let most = if gate.scorer() == ScorerChoice::Fast { BATCH } else { SLOW_BATCH };
        let (mut batch, mut stopped_any, mut bad_lines, mut first_bad) = (Vec::new(), false, 0, None);
        while lines.recv_many(&mut batch, most).await > 0 {
            let (mut steps, mut places, mut held) = (Vec::new(), Vec::new(), Vec::new());
            for (line, permit) in batch.drain(..) {
                places.push(line.map(|(line, step)| {
                    steps.push(step);
                    line
                }));
                held.push(permit);
            }
            let mut verdicts = if steps.is_empty() { Vec::new() } else { gate.judge(steps).await? }.into_iter();
            let mut printed = Vec::new();
            for place in places {
                match place.map(|line| (line, verdicts.next().expect("each step has a verdict"))) {
                    Ok((line, verdict)) => {
                        stopped_any |= verdict.decision != Decision::Allow;
                        self.print(line, verdict, &mut printed)?;
                    }
                    Err(bad) => {
                        self.print_bad(&bad, &mut printed)?;
                        bad_lines += 1;
                        first_bad.get_or_insert(bad);
                    }
                }
            }
            let mut out = std::io::stdout();
            match out.write_all(&printed).and_then(|()| out.flush()) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
                written => written.map_err(|error| Problem::tool(format!("cannot print the verdicts: {error}")))?,
            }
        }
        let Some(bad) = first_bad else { return Ok(if stopped_any { Exit::Found } else { Exit::Clean }) };
        let name = self.file.as_deref().map_or("standard input".into(), Path::to_string_lossy);
        let more = if bad_lines > 1 { format!(" (and {} more)", bad_lines - 1) } else { String::new() };
        Err(Problem::usage(format!("{name}, {bad}{more}")))
    }

    fn print(&self, line: u64, mut verdict: Verdict, out: &mut Vec<u8>) -> Result<(), Problem> {
        if !self.explain {
            verdict.reasons.clear();
        }
        match self.format {
            Some(Format::Text) => out.extend(described(line, &verdict, self.explain).bytes()),
            _ => serde_json::to_writer(&mut *out, &verdict).map_err(Problem::tool)?,
        }
        out.push(b'\n');
        Ok(())
    }

    fn print_bad(&self, bad: &BadLine, out: &mut Vec<u8>) -> Result<(), Problem> {
        match self.format {
            Some(Format::Text) => out.extend(reflexion_report::visible(&format!("error     {bad}")).bytes()),
            _ => serde_json::to_writer(&mut *out, bad).map_err(Problem::tool)?,
        }
        out.push(b'\n');
        Ok(())
    }
}

fn open(file: Option<&Path>) -> Result<Box<dyn Read + Send>, Problem> {
    let Some(file) = file else {
        if std::io::stdin().is_terminal() {
            output::note("Type one step a line, such as {\"output\": \"Hello.\"}; Ctrl+D ends.");
        }
        return Ok(Box::new(std::io::stdin()));
    };
    let opened = if file.is_dir() { Err(ErrorKind::IsADirectory.into()) } else { File::open(file) };
    Ok(Box::new(opened.map_err(|error| Problem::usage(format!("cannot read {}: {error}", file.display())))?))
}

/// Reads while the last batch is judged. A batch is whatever has come by then, so one line alone is answered at once.
fn read_ahead(input: Box<dyn Read + Send>) -> mpsc::Receiver<Line> {
    let (sender, receiver) = mpsc::channel(BATCH);
    let (room, runtime) = (Arc::new(Semaphore::new(HELD)), tokio::runtime::Handle::current());
    std::thread::spawn(move || {
        for line in read_steps(input) {
            let size = line.as_ref().map_or(0, |(_, step)| weight(step)).min(HELD) as u32;
            let Ok(permit) = runtime.block_on(room.clone().acquire_many_owned(size)) else { break };
            if sender.blocking_send((line, permit)).is_err() {
                break;
            }
        }
    });
    receiver
}

fn weight(step: &Step) -> usize {
    let texts = [&step.id, &step.agent, &step.workflow, &step.input, &step.output, &step.cwd].into_iter().flatten();
    // Parsed JSON takes several times the room of its text.
    let action = step.action.as_ref().map_or(0, |action| action.tool.len() + 8 * action.arguments.to_string().len());
    texts.chain(&step.context).map(|text| text.len() + 24).sum::<usize>() + action
}

fn described(line: u64, verdict: &Verdict, explain: bool) -> String {
    let score = |score: Option<f64>| score.map_or("none".into(), |score| format!("{score:.2}"));
    let word = |decision: Decision| format!("{decision:?}").to_lowercase();
    let name = verdict.id.clone().unwrap_or_else(|| format!("line {line}"));
    let Verdict { quality, risk, harm, distrust, confidence, components, scorer, evidence, .. } = verdict;
    let mut lines = vec![format!("{:<8}  {name}  quality {}  risk {risk:.2}", word(verdict.decision), score(*quality))];
    let mut say = |text: String| lines.push(format!("          {text}"));
    let unenforced = verdict.would.filter(|would| *would != Decision::Allow);
    unenforced.into_iter().for_each(|would| say(format!("watching only; it would be {}", word(would))));
    verdict.feedback.iter().chain(&verdict.notes).for_each(|text| say(text.clone()));
    if explain {
        for reason in &verdict.reasons {
            let source = reason.rule.map_or(String::new(), |rule| format!(" (rule {rule})"));
            say(format!("{}{source}: {}: {}", word(reason.decision), reason.about, reason.why));
        }
        verdict
            .signals
            .iter()
            .for_each(|it| say(format!("signal {} in {} at {}-{}", it.kind, it.field, it.start, it.end)));
        if quality.is_some() {
            let parts = [
                ("accuracy", components.accuracy),
                ("relevance", components.relevance),
                ("coherence", components.coherence),
                ("completion", components.completion),
                ("novelty", components.novelty),
            ];
            say(parts.map(|(part, value)| format!("{part} {}", score(value))).join(", "));
        }
        say(format!(
            "harm {harm:.2}, distrust {distrust:.2}, confidence {confidence:.2}, scorer {scorer}, record {evidence}"
        ));
    }
    lines.iter().map(|line| reflexion_report::visible(line)).collect::<Vec<_>>().join("\n")
}
