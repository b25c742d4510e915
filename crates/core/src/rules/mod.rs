//! The catalogue of rules. Those of the page checks stand in the checks' own files; see [`page_rule`](crate::page_rule).

use std::sync::LazyLock;

macro_rules! catalogue {
    ($($name:ident $fields:tt)+) => {
        $(pub static $name: super::Rule = crate::rule_entry!($fields);)+
        pub(super) static LISTED: &[&super::Rule] = &[$(&$name),+];
    };
}

mod chat;
mod definitions;
mod devops;
mod docs;
mod entry;
mod hooks;
mod install;
mod memory;
mod privacy;
mod promises;
mod routes;
mod routing;
mod security;
mod servers;
mod submitted;

#[doc(hidden)]
pub use inventory::submit as enlist;

pub use self::entry::{Need, OfPages, Rule};
pub use self::{chat::*, definitions::*, devops::*, docs::*, hooks::*, install::*, memory::*, privacy::*};
pub use self::{promises::*, routes::*, routing::*, security::*, servers::*, submitted::*};

/// The id of the entry that every `axe-…` rule shares.
pub const AXE_FAMILY: &str = "axe";

static ALL: LazyLock<Vec<&'static Rule>> = LazyLock::new(|| {
    let mut of_pages: Vec<_> = inventory::iter::<OfPages>().map(|declared| declared.0).collect();
    // They come in the linker's order.
    of_pages.sort_by_key(|rule| rule.id);
    of_pages.extend(routes::LISTED);
    of_pages.sort_by_key(|rule| rule.stream);
    let of_app = [promises::LISTED, &of_pages, security::LISTED, chat::LISTED, privacy::LISTED, submitted::LISTED];
    let of_agents = [servers::LISTED, memory::LISTED, hooks::LISTED, routing::LISTED, definitions::LISTED];
    let of_project = [docs::LISTED, install::LISTED, devops::LISTED];
    [of_app.concat(), of_agents.concat(), of_project.concat()].concat()
});

/// In the order in which a user would want to hear of them.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    ALL.iter().copied()
}

/// The entry for a finding's `rule`.
pub fn find(id: &str) -> Option<&'static Rule> {
    let id = if id.starts_with("axe-") { AXE_FAMILY } else { id };
    all().find(|rule| rule.id == id)
}

/// Whether it is about an address or the server, and not about something on a page.
pub fn is_of_route(id: &str) -> bool {
    routes::LISTED.iter().any(|rule| rule.id == id)
}
