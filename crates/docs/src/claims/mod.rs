//! What the docs say that the product does.

mod endpoints;
mod features;
mod shortcuts;

use std::collections::{HashMap, HashSet};

use reflexion_core::{Place, finding_id};

use crate::Contents;
use crate::read::Document;
use crate::text::{plain, says_gone, says_planned, sentences, slug};
pub(crate) use shortcuts::chord;

/// With a digest after it, this is the most that `promises.yaml` takes.
const LONGEST_ID: usize = 193;

#[derive(Debug, Clone, PartialEq)]
pub struct Claim {
    pub id: String,
    pub says: String,
    pub place: Place,
    pub kind: ClaimKind,
    /// The docs call it planned or unfinished. Only a feature can be so.
    pub in_progress: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ClaimKind {
    Feature,
    Endpoint {
        method: String,
        /// As documented, with placeholders such as `{id}`, `:id` and `<id>`.
        path: String,
        /// Without its `?`.
        query: Option<String>,
        json: Option<serde_json::Value>,
        /// The path may hold sample values, or be of an app that the reader builds, so a 404 proves nothing.
        example: bool,
    },
    Shortcut {
        chord: String,
        /// Where or when the docs say that it works, such as "in the editor".
        context: Option<String>,
    },
}

impl Claim {
    fn new(says: String, place: Place, kind: ClaimKind) -> Self {
        Self { id: String::new(), says, place, kind, in_progress: false }
    }

    /// The same for two claims only if they claim the same.
    fn subject(&self) -> String {
        match &self.kind {
            ClaimKind::Feature => plain(&self.says),
            ClaimKind::Endpoint { method, path, .. } => {
                let segments = path.split('/').map(|segment| if is_parameter(segment) { "{}" } else { segment });
                format!("{method} {}", segments.collect::<Vec<_>>().join("/"))
            }
            ClaimKind::Shortcut { chord, .. } => format!("key {chord}"),
        }
    }

    fn slug(&self) -> String {
        match &self.kind {
            ClaimKind::Feature => Some(slug(&self.says, 4)).filter(|slug| slug.starts_with(char::is_alphabetic)),
            ClaimKind::Endpoint { method, path, .. } => {
                let path = if path == "/" { "root" } else { path };
                Some(plain(&format!("{method} {path}")).replace(|c: char| !c.is_ascii_alphanumeric(), "-"))
            }
            ClaimKind::Shortcut { chord, .. } => {
                let named = chord.replace('?', "question").replace('/', "slash").replace(',', "comma");
                Some(plain(&format!("key {named}")).replace(' ', "-"))
            }
        }
        .unwrap_or_else(|| format!("claim-{}", &finding_id("", &self.subject())[1..7]))
    }
}

/// Whether a path, or a part of one, has a placeholder.
pub(crate) fn is_parameter(path: &str) -> bool {
    re!(r"[{<\[(*$…]|(^|/):|\.\.\.|(^|/)[A-Z][A-Z_]+(/|$)").is_match(path)
}

pub(crate) fn all(docs: &Contents) -> Vec<Claim> {
    let mut claims = features::all(&docs.documents);
    let exact: Vec<_> = endpoints::all(docs).into_iter().chain(shortcuts::all(&docs.documents)).collect();
    // A sentence that gives an endpoint or a shortcut is one claim, not two.
    let said: HashSet<_> = exact.iter().map(|claim| (&claim.place, &claim.says)).collect();
    claims.retain(|claim| !said.contains(&(&claim.place, &claim.says)));
    claims.extend(exact);
    let mut seen = HashSet::new();
    claims.retain(|claim| {
        let is_ignored = match &claim.kind {
            ClaimKind::Feature => false,
            ClaimKind::Endpoint { path: name, .. } | ClaimKind::Shortcut { chord: name, .. } => {
                docs.tree.is_ignored(name)
            }
        };
        !is_ignored && seen.insert(claim.subject())
    });
    let mut uses = HashMap::<_, usize>::new();
    for claim in &mut claims {
        claim.id = claim.slug();
        claim.id.truncate(claim.id.floor_char_boundary(LONGEST_ID));
        *uses.entry(claim.id.clone()).or_default() += 1;
    }
    // A digest, unlike a counter, does not depend on the order of the lines.
    for claim in claims.iter_mut().filter(|claim| uses[&claim.id] > 1) {
        claim.id = format!("{}-{}", claim.id, &finding_id("", &claim.subject())[1..7]);
    }
    claims
}

pub(crate) fn persistence(documents: &[Document]) -> Option<Place> {
    let keeps = re!(
        r"(?i)\b(survives?|persists?|persisted|kept|preserved|remembered|saved|retained)\b[^.]{0,40}\b(restart|reboot)|\bpersistent (storage|data)|\b(stored?s?|saved?s?|kept|keeps|persist(s|ed)?|lives?)\b[^.]{0,40}\b(in|to|on) (\S+ ){0,3}`?(disk|sqlite3?|postgres(ql)?|mysql|database|json file|\S+\.(db|sqlite3?))\b|\bstill there\b[^.]{0,30}\brestart"
    );
    let denies = re!(
        r"(?i)\b(not|never|no|nothing|without|lost|reset|wiped|cleared|in[- ]memory|temporary|if|optional(ly)?|can|could|browser|local ?storage)\b|n't"
    );
    let front = documents.iter().filter(|d| d.is_current() && (!d.path.contains('/') || documents.len() < 30));
    front.flat_map(|document| document.blocks.iter().map(move |block| (document, block))).find_map(
        |(document, block)| {
            let holds =
                |text: &str| keeps.is_match(text) && !denies.is_match(text) && !says_planned(text) && !says_gone(text);
            let (at, _) = sentences(&block.text).into_iter().find(|(_, text)| holds(&text.replace('\n', " ")))?;
            (!block.is_code() && !document.is_planned(block)).then(|| document.place(block.line_of(at)))
        },
    )
}
