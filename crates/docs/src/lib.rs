//! Reads a project's docs: what they claim, and whether what they name exists.

#[macro_use(re)]
extern crate reflexion_core;

mod checks;
mod claims;
mod draft;
mod manifests;
mod matching;
mod read;
mod shell;
mod text;
mod tree;

use std::sync::Arc;

use reflexion_core::rules::{self, Rule};
use reflexion_core::{Gap, Inspection, Place};
use reflexion_project::{Project, Written};

pub use claims::{Claim, ClaimKind};
pub use draft::draft;

#[derive(Clone)]
pub struct Docs(Arc<Contents>);

struct Contents {
    tree: tree::Tree,
    manifests: manifests::Manifests,
    /// The README comes first.
    documents: Vec<read::Document>,
    /// The docs tell the reader to install or import the project, so their examples are of the reader's own files.
    is_library: bool,
    claims: Vec<Claim>,
    gaps: Vec<Gap>,
}

impl Docs {
    pub fn read(project: &Project) -> Self {
        let tree = tree::Tree::walk(&project.root, &project.config.qa.ignore);
        let (documents, gaps) = read::all(&tree, &project.config.qa.docs);
        let manifests = manifests::Manifests::read(&tree);
        let is_library = manifests.is_library(&documents);
        let mut contents = Contents { tree, manifests, documents, is_library, claims: Vec::new(), gaps };
        contents.claims = claims::all(&contents);
        Self(Arc::new(contents))
    }

    /// Whether no document has any text.
    pub fn is_empty(&self) -> bool {
        self.0.documents.iter().all(|document| document.blocks.is_empty())
    }

    pub fn claims(&self) -> &[Claim] {
        &self.0.claims
    }

    /// The line of the docs that says the promise.
    pub fn locate(&self, written: &Written) -> Option<Place> {
        matching::locate(&self.0, written)
    }

    /// Whether the promise is about the claim: it has the same sentence, or its checks exercise it.
    pub fn covers(&self, written: &Written, claim: &Claim) -> bool {
        matching::covers(written, claim)
    }

    /// Where the docs say that data is saved, or survives a restart.
    pub fn promises_persistence(&self) -> Option<Place> {
        claims::persistence(&self.0.documents)
    }
}

/// The rules that [`inspect`] can raise.
pub const RULES: &[&Rule] = &[
    &rules::MISSING_COMMAND,
    &rules::MISSING_FLAG,
    &rules::BROKEN_LAUNCHER,
    &rules::MISSING_FILE,
    &rules::BROKEN_DOC_LINK,
    &rules::BROKEN_DOC_ANCHOR,
    &rules::UNSAID_PROMISE,
];

/// Checks what the docs and the launchers name. It runs nothing but `git`.
pub async fn inspect(docs: &Docs, project: &Project, written: &[Written]) -> Inspection {
    let (docs, root, written) = (docs.clone(), project.root.clone(), written.to_vec());
    let work = tokio::task::spawn_blocking(move || checks::all(&docs.0, &root, &written));
    work.await.unwrap_or_else(|error| checks::unfinished("the docs", &error.to_string()))
}
