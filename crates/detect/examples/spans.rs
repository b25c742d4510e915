//! The detectors alone, for `benches/peers.py`: prints the spans in the `output` of each step of a JSON Lines file.

use std::error::Error;
use std::io::{BufWriter, Write};

use reflexion_detect::{scalar_ranges, scan};
use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args().nth(1).ok_or("usage: spans STEPS.jsonl")?;
    let mut out = BufWriter::new(std::io::stdout().lock());
    for line in std::fs::read_to_string(file)?.lines() {
        let step: Value = serde_json::from_str(line)?;
        let text = step["output"].as_str().ok_or("a step has no `output`")?;
        let found = scan(text);
        let ranges = scalar_ranges(text, found.iter().map(|found| found.range.clone()));
        let spans: Vec<_> = found.iter().zip(ranges).map(|(found, at)| (found.kind, at.start, at.end)).collect();
        writeln!(out, "{}", serde_json::to_string(&spans)?)?;
    }
    Ok(out.flush()?)
}
