//! Every parser with a public door, fed mutated samples. `docs/fuzzing.md` lists those that are fuzzed in their crates.

mod agent_layer;
mod documents;
mod folder;
mod gate;
mod model;
mod proxy;
mod settings;
mod stored;

use reflexion_fuzz::seeds;

fn samples(paths: &[&str]) -> Vec<String> {
    paths.iter().map(|path| reflexion_fuzz::sample(path)).collect()
}

/// What the code blocks of the manual's pages hold in this language.
fn blocks(language: &str, pages: &[&str]) -> Vec<String> {
    let text: String = pages.iter().map(|page| reflexion_fuzz::sample(&format!("docs/{page}.md"))).collect();
    let fence = format!("```{language}\n");
    text.split(&fence).skip(1).filter_map(|rest| rest.split("```").next()).map(str::to_owned).collect()
}

/// The outcome as a set of words, so that neither order nor repetition makes it new.
fn outcome<T: ToString>(parts: impl IntoIterator<Item = T>) -> String {
    let parts: std::collections::BTreeSet<_> = parts.into_iter().map(|part| part.to_string()).collect();
    Vec::from_iter(parts).join(" ")
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}
