//! Feeds mutated samples to a parser. Only tests use it; `docs/fuzzing.md` says how.
//!
//! It needs no instrumented build. In place of coverage, a target says what came of an input, and an input with a new
//! outcome joins the samples.

mod json;
mod mutate;
mod watch;

use std::collections::{BTreeMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use fastrand::Rng;
use watch::{Watch, processor_time};

/// That of a Tokio worker, on which the parsers run.
const STACK: usize = 2 << 20;
const MOST_KEPT: usize = 2000;
/// In a long run, the processor time in which an unoptimised build must be done with one input.
const TOO_SLOW: Duration = Duration::from_secs(3);

/// A file of the repository, as a seed.
pub fn sample(path: &str) -> String {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    std::fs::read_to_string(file).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
}

/// The samples in `tests/fuzz/seeds/NAME.txt`, which lines of `%%` keep apart.
pub fn seeds(name: &str) -> Vec<String> {
    sample(&format!("tests/fuzz/seeds/{name}.txt")).split("\n%%\n").map(str::to_owned).collect()
}

/// As [`bytes`], for a parser that takes text.
pub fn text(name: &str, rounds: usize, seeds: &[String], mut target: impl FnMut(&str) -> String + Send) {
    bytes(name, rounds, seeds, |input| target(&String::from_utf8_lossy(input)));
}

/// Gives `target` the same `rounds` inputs each time, or new ones for `FUZZ_SECONDS`. Panics if it did.
pub fn bytes(name: &str, rounds: usize, seeds: &[String], mut target: impl FnMut(&[u8]) -> String + Send) {
    if let Some(file) = std::env::var_os("FUZZ_INPUT") {
        return println!("{}", target(&std::fs::read(file).expect("FUZZ_INPUT names a file")));
    }
    let faults = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name(name.to_owned()).stack_size(STACK);
        let work = thread.spawn_scoped(scope, || explore(name, rounds, seeds, &mut target));
        work.expect("a thread starts").join().expect("the fuzzer itself does not fail")
    });
    let listed: Vec<_> =
        faults.values().map(|(what, file)| format!("{what}\n  FUZZ_INPUT={}", file.display())).collect();
    assert!(listed.is_empty(), "{name} failed:\n{}", listed.join("\n"));
}

/// One fault of each kind, with the file that holds its input.
type Faults = BTreeMap<String, (String, PathBuf)>;

fn explore(name: &str, rounds: usize, seeds: &[String], target: &mut dyn FnMut(&[u8]) -> String) -> Faults {
    let number = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().expect("a whole number"));
    let (length, seed) = (number("FUZZ_SECONDS").map(Duration::from_secs), number("FUZZ_SEED").unwrap_or(1));
    let mut corpus: Vec<_> = seeds.iter().map(|seed| seed.clone().into_bytes()).collect();
    let (mut rng, mut outcomes, mut faults) = (Rng::with_seed(seed), HashSet::new(), Faults::new());
    let watch = Watch::start(name);
    let (started, mut inputs, mut slowest) = (processor_time(), 0, Duration::ZERO);
    while length.map_or(inputs < rounds, |length| processor_time() - started < length) {
        // The first input pays for the patterns that are compiled on first use.
        let input = if inputs == 0 { corpus[0].clone() } else { mutate::next(&mut rng, &corpus) };
        watch.begin(&input);
        let before = processor_time();
        let result = catch_unwind(AssertUnwindSafe(|| target(&input)));
        let took = if inputs == 0 { Duration::ZERO } else { processor_time() - before };
        (inputs, slowest) = (inputs + 1, slowest.max(took));
        let fault = match result {
            Ok(_) if length.is_some() && took > TOO_SLOW => format!("{} bytes took {took:.0?}", input.len()),
            Ok(outcome) => {
                if outcomes.insert(shape(&outcome)) && corpus.len() < MOST_KEPT && input.len() < mutate::LARGEST / 8 {
                    corpus.push(input);
                }
                continue;
            }
            Err(panic) => {
                let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                message.unwrap_or("a panic").chars().take(200).collect()
            }
        };
        let count = faults.len();
        faults.entry(shape(&fault).chars().take(30).collect()).or_insert_with(|| (fault, watch.keep(count)));
    }
    println!("fuzzed {name}: {inputs} inputs, {} outcomes, slowest {slowest:.0?}, seed {seed}", outcomes.len());
    assert!(outcomes.len() > 1 || !faults.is_empty(), "every input of {name} ends alike, so none reaches the parser");
    faults
}

/// Without the numbers and quotations that differ from one input to the next.
fn shape(outcome: &str) -> String {
    outcome.split('`').step_by(2).flat_map(str::chars).filter(|c| !c.is_ascii_digit()).take(400).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    #[should_panic(expected = "char boundary")]
    fn a_slice_through_a_character_is_found() {
        super::text("own-test", 2000, &["key = value".to_owned()], |text| {
            text.find('=').filter(|at| at + 2 <= text.len()).map_or("none", |at| &text[at + 2..]).to_owned()
        });
    }
}
