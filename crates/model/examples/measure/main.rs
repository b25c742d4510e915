//! Measures the `model` scorer on labelled steps, and fits its blend. See docs/scorers.md.

mod accuracy;
mod personal;

use std::error::Error;
use std::path::Path;

use reflexion_core::gate::Step;
use serde_json::Value;

type Outcome<T> = Result<T, Box<dyn Error>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["accuracy", data, readings, size] => accuracy::run(data.as_ref(), readings.as_ref(), size.parse()?).await,
        ["personal", data] => personal::run(data.as_ref()).await,
        _ => {
            Err("usage: measure accuracy DATA_FOLDER READINGS_FILE STEPS_PER_SET | measure personal DATA_FOLDER".into())
        }
    }
}

fn rows(path: &Path) -> Outcome<Vec<Value>> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

fn step(row: &Value) -> Step {
    let text = |field: &str| row[field].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let context = text("context").into_iter().collect();
    Step { id: text("id"), input: text("input"), context, output: text("output"), ..Step::default() }
}

/// Of all threads, so that other work on the machine does not count. Linux only.
fn cpu_seconds() -> f64 {
    let stat = std::fs::read_to_string("/proc/self/stat").expect("processor time is read from Linux's /proc");
    stat.split(' ').skip(13).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / 100.0
}
