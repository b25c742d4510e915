//! Takes pages over from the last run, and leaves them for the next.

use std::collections::BTreeMap;

use reflexion_core::Gap;
use url::Url;

use super::Explorer;
use crate::delta::fingerprint;
use crate::discover::piece;
use crate::discover::plan::NOT_REACHED;
use crate::journal::{Journal, PageState};
use crate::observation::{Referrer, Trail};
use crate::options::OUT_OF_TIME;
use crate::page::NOT_FOUND_AGAIN;
use crate::site::http::Ask;
use crate::site::view::Role;
use crate::site::{NONSENSE_PATH, Site, markup, path_of};

/// Whether a page such as `/items/milk` is a record's: the source does not name it, and it has a twin or a route for any name.
fn is_record(site: &Site, name: &str, pages: &BTreeMap<String, PageState>) -> bool {
    let Some((parent, last)) = name.trim_end_matches('/').rsplit_once('/').filter(|(parent, _)| !parent.is_empty())
    else {
        return false;
    };
    let print = |name: &str| pages.get(name).and_then(|page| page.loose.first());
    let mut siblings = pages.keys().filter(|other| {
        *other != name && other.trim_end_matches('/').rsplit_once('/').is_some_and(|(it, _)| it == parent)
    });
    // One that was read and not visited is like those that were.
    let has_twin = siblings.any(|other| print(name).is_none_or(|own| Some(own) == print(other)));
    let Some(source) = site.source() else { return has_twin };
    let (own, any) = (source.route("GET", name), source.route("GET", &format!("{parent}{NONSENSE_PATH}")));
    let is_file = source.has_file_named(last);
    !is_file && (own.is_some() && own == any || has_twin && own.is_none() && source.text(name, name).is_none())
}

impl Explorer<'_> {
    /// Takes a page from the last run, and goes on to where it led then.
    pub(super) fn carry(&mut self, url: &Url, state: &PageState) {
        let (site, path) = (&self.lab.site, path_of(url));
        self.journal.pages.insert(path.to_owned(), PageState { is_carried: true, ..state.clone() });
        self.journal.saying_empty.extend(state.says_empty.then(|| path.to_owned()));
        self.endpoints.carried.extend(state.calls.iter().cloned());
        // The ledger masks personal data, also in an address.
        for lead in state.leads.iter().filter(|lead| !pattern!(r"\[[a-z-]+\]").is_match(&lead.to)) {
            let from = lead.by.clone().map(|(uses, locator)| Referrer {
                trail: Trail { path: path.to_owned(), uses },
                page: url.to_string(),
                locator,
                role: Role::ScriptedLink,
                angle: reflexion_core::Angle::Browser,
            });
            self.add_address(site.url(&lead.to), from);
        }
    }

    /// Records how the pages and their files stand at the end, and which pages were not done with.
    pub async fn close_journal(&mut self, unverified: &[Gap]) {
        let lab = self.lab;
        self.journal.is_whole = self.stopped.is_none() && !self.page_limit_reached && lab.browser.is_ok();
        let Journal { present, pages, records, .. } = &mut self.journal;
        *records = present.iter().filter(|name| is_record(&lab.site, name, pages)).cloned().collect();
        let passing = [NOT_REACHED, NOT_FOUND_AGAIN, OUT_OF_TIME];
        let open: Vec<_> = piece::gaps(&self.plan.pieces())
            .into_iter()
            .filter(|gap| passing.contains(&gap.why.as_str()))
            .chain(unverified.iter().cloned())
            .collect();
        // A shard cannot tell whether the others are done with a page.
        let unplaced =
            !unverified.is_empty() || self.stopped.is_some() || lab.browser.is_err() || self.options.shard.is_some();
        let fresh: Vec<_> = self
            .journal
            .pages
            .iter()
            .filter(|(_, page)| !page.is_carried && !unplaced)
            .map(|(path, page)| (path.clone(), page.needs.clone()))
            .collect();
        let closing = lab.each(fresh, async |(path, mut needs)| {
            // The audit's own writes may have changed the page, and the next run will find it so.
            let again = if lab.site.policy.writes {
                Some(self.in_time(lab.fetch(Ask::get(lab.site.url(&path)))).await?)
            } else {
                None
            };
            for (need, digest) in &mut needs {
                *digest = self.in_time(self.delta.digest_of(lab, need)).await?;
            }
            Some((path, needs, again.map(|again| fingerprint(&again, &markup::read(&again)))))
        });
        let closed: Vec<_> = closing.await.into_iter().flatten().collect();
        self.journal.pages.values_mut().for_each(|page| page.is_closed = page.is_carried);
        for (path, needs, prints) in closed {
            let Some(page) = self.journal.pages.get_mut(&path) else { continue };
            let is_open = open
                .iter()
                .any(|gap| gap.what.split(" (").next().is_some_and(|what| what.ends_with(&format!(" on {path}"))));
            (page.needs, page.is_closed) = (needs, !is_open && !page.is_unsettled);
            for (known, print) in [&mut page.loose, &mut page.exact].into_iter().zip(prints.into_iter().flatten()) {
                known.extend((!known.contains(&print)).then_some(print));
            }
        }
    }
}
