//! Reads addresses by plain HTTP, and visits in the browser those that show something new.

use reflexion_core::{Angle, Severity, Stream};
use url::Url;

use super::Explorer;
use crate::checks::{self, Followed};
use crate::delta::fingerprint;
use crate::discover::endpoints::OWN_ACCOUNT;
use crate::discover::plan::Turn;
use crate::inputs::{Endpoint, Inputs};
use crate::observation::{Breakdown, Observation, Trail};
use crate::options::OUT_OF_TIME;
use crate::site::http::{Ask, Fetched, Trouble};
use crate::site::markup::{self, Markup};
use crate::site::policy::{OTHER_SITE, Stance};
use crate::site::risk::{self, Risk};
use crate::site::view::Role;
use crate::site::{path_of, shape};

/// Visited when only lists and forms are looked for.
const PAGES_FOR_LISTS: usize = 40;

impl Explorer<'_> {
    /// Works through one batch of addresses. False if there was none.
    pub(super) async fn crawl(&mut self) -> bool {
        let most = self.lab.site.config.crawl.max_pages.min(if self.options.uses_pages() || self.lists_inputs {
            usize::MAX
        } else {
            PAGES_FOR_LISTS
        });
        if self.pages_tested >= most {
            self.page_limit_reached = true;
            return false;
        }
        self.offer_queued();
        let batch = self.frontier.next_batch(most - self.pages_tested);
        let busy = !batch.is_empty();
        if self.options.links_only {
            self.read_links(batch).await;
        } else {
            self.read(batch, Stance::Exploring).await;
        }
        busy
    }

    /// Follows one link that looks destructive: the newest of its shape, and those that log out last.
    pub(super) async fn follow_risky_links(&mut self, stance: Stance) -> bool {
        let risky = &mut self.addresses.risky;
        let next = (0..risky.len())
            .rev()
            .min_by_key(|index| risk::of_address(&risky[*index]))
            .filter(|_| stance == Stance::Final);
        let Some(url) = next.map(|index| risky.remove(index)) else { return false };
        for twin in
            risky.extract_if(.., |other| shape::path_shape(other) == shape::path_shape(&url)).collect::<Vec<_>>()
        {
            self.leave_page(&twin, "it destroys something, and one link of the same shape was followed");
        }
        if risk::of_address(&url) != Risk::EndsSession
            && self.lab.site.config.app.login.is_some()
            && risk::concerns_accounts(url.path())
        {
            self.leave_page(&url, OWN_ACCOUNT);
        } else {
            self.frontier.know(url.clone());
            self.read(vec![url], stance).await;
        }
        true
    }

    async fn read(&mut self, urls: Vec<Url>, stance: Stance) {
        let lab = self.lab;
        let read = lab.each(&urls, async |url| {
            let mut fetched = self.in_time(lab.fetch(Ask { stance, ..Ask::get(url.clone()) })).await?;
            let markup = markup::read(&fetched);
            let prints = fingerprint(&fetched, &markup);
            let unchanged = self.in_time(self.delta.unchanged(lab, path_of(url), &prints)).await?;
            let unchanged = unchanged.filter(|page| !(page.talks && self.has_open_probes()));
            let declared = if self.lists_inputs { Inputs::declared_by(&fetched) } else { Vec::new() };
            let is_plain = self.markup_tells_all(&fetched, &declared);
            fetched.body.truncate(fetched.body.floor_char_boundary(1 << 16));
            Some((fetched, markup, prints, unchanged, declared, is_plain))
        });
        let mut visits = Vec::new();
        for (url, answer) in urls.iter().zip(read.await) {
            let Some((fetched, markup, prints, unchanged, declared, is_plain)) = answer else {
                self.leave_page(url, OUT_OF_TIME);
                continue;
            };
            self.record.trace_fetch(&fetched, self.addresses.first_referrer(&fetched.ask.url));
            self.journal.current = None;
            if self.lists_inputs && stance == Stance::Exploring {
                self.journal.inputs.note_reply(&lab.site, &fetched, &markup.view, declared);
            }
            if !self.is_page(&fetched) {
                self.close_address(fetched, None);
                continue;
            }
            if let Some(state) = unchanged {
                self.frontier.carried(url, &markup);
                self.carry(url, state);
            }
            if unchanged.is_some() || !self.frontier.wants_visit(url, &markup) {
                if unchanged.is_none() {
                    self.addresses.note_anchors_in_markup(url, &markup.view);
                }
                // Its links still count, or a chain of like pages could hide an unlike one.
                self.add_links(&observation_of(&fetched, Markup::default()), &markup.view);
                let disguise = checks::disguised_not_found(&lab.site, &fetched, None);
                self.journal.present.extend(disguise.is_none().then(|| shape::page_name(url)));
                self.close_address(fetched, disguise);
                continue;
            }
            self.journal.begin_page(&fetched, prints);
            self.share.deal(url, self.frontier.group_of(url).unwrap_or_default());
            if lab.browser.is_ok() && !is_plain {
                visits.push(fetched);
            } else {
                let seen = observation_of(&fetched, markup);
                self.take_in_page(fetched, &seen, stance);
            }
        }
        let visited = self.visit(&visits, stance).await;
        for (fetched, seen) in visits.into_iter().zip(visited) {
            match seen {
                Some(seen) => self.take_in_page(fetched, &seen, stance),
                None => self.leave_page(&fetched.ask.url, OUT_OF_TIME),
            }
        }
    }

    pub(super) fn count_page(&mut self, url: &Url) {
        self.pages_tested += 1;
        self.share.note_tested(url);
    }

    /// Whether a visit would add nothing, since only inputs are looked for and the page has nothing to send, and no
    /// script or those of a page that was visited.
    fn markup_tells_all(&self, fetched: &Fetched, declared: &[Endpoint]) -> bool {
        let only_inputs = self.options.streams.iter().all(|it| matches!(it, Stream::Security | Stream::Privacy));
        let sends = self.lab.site.policy.writes && declared.iter().any(Endpoint::writes);
        let url = &fetched.ask.url;
        let is_variant = url.query().is_some() && self.journal.pages.contains_key(url.path());
        let has_script = || pattern!(r"(?i)<(script|iframe|frame)\b|\son[a-z]+\s*=").is_match(&fetched.body);
        only_inputs && !sends && (is_variant || !has_script())
    }

    /// A fault that the last run found through a script's request shows again only if the script runs again.
    fn has_open_probes(&self) -> bool {
        let open = self.delta.last().into_iter().flat_map(|last| &last.findings);
        let mut serious = open.filter(|finding| finding.severity >= Severity::Medium);
        self.lists_inputs && serious.any(|finding| matches!(finding.stream, Stream::Security | Stream::Privacy))
    }

    /// Whether the answer is a page to look at. What else it can be is accounted for here.
    pub(super) fn is_page(&mut self, fetched: &Fetched) -> bool {
        let (site, url) = (&self.lab.site, &fetched.ask.url);
        let from = self.addresses.first_referrer(url).cloned();
        let is_image = from.as_ref().is_some_and(|from| from.role == Role::Image);
        match (&fetched.trouble, fetched.status) {
            _ if is_image => {}
            (Some(Trouble::Withheld(OTHER_SITE)), _) => {
                self.record.gap(
                    path_of(url),
                    format!("it redirects to another site, {}", fetched.final_url.origin().ascii_serialization()),
                );
            }
            (Some(Trouble::Withheld(why)), _) => self.leave_page(url, why),
            (Some(Trouble::Refused(cause)), _) => {
                self.leave_page(url, &format!("the app could not be reached: {cause}"))
            }
            (_, Some(401 | 403)) => self.leave_page(url, "it refused the audit's login, or there was none"),
            (_, Some(429)) => self.leave_page(url, "the app asked the audit to slow down; try --jobs 1"),
            (_, Some(404)) if from.is_none() && *url == site.start => {
                self.leave_page(url, "it is the start address, and answers 404; name the app's pages under `include`")
            }
            // A server may answer 404 for a route that the page's own script draws; a click will tell.
            (Some(_), _) | (_, Some(400..)) => self.count_page(url),
            _ if fetched.redirected() => {
                if site.is_login_page(&fetched.final_url)
                    && !site.is_login_page(url)
                    && risk::of_address(url) != Risk::EndsSession
                {
                    self.leave_page(url, "it leads to the login page; set or check [app.login] in reflexion.toml");
                }
                self.add_address(fetched.final_url.clone(), None);
            }
            _ if fetched.is_html() => return true,
            _ if fetched.mime.contains("json") => self.endpoints.probed(shape::endpoint("GET", url), fetched),
            _ => {}
        }
        false
    }

    pub(super) fn close_address(&mut self, fetched: Fetched, disguise: Option<String>) {
        let site = &self.lab.site;
        let plain_text = (!fetched.is_html() || fetched.redirected()).then(|| markup::read(&fetched).view);
        let disguise = disguise.or_else(|| {
            checks::disguised_not_found(site, &fetched, plain_text.as_ref()).filter(|_| plain_text.is_some())
        });
        let followed = Followed {
            fetched: &fetched,
            from: self.addresses.first_referrer(&fetched.ask.url),
            disguise: disguise.as_deref(),
            undressed: None,
        };
        let judgement = checks::judge_address(site, &followed);
        let is_suspect = !judgement.claims.is_empty() || !judgement.gaps.is_empty();
        self.addresses.answered(fetched, disguise, is_suspect);
    }

    fn take_in_page(&mut self, fetched: Fetched, seen: &Observation, stance: Stance) {
        let (site, url) = (&self.lab.site, &fetched.ask.url);
        match seen.breakdown {
            Some(Breakdown::Unreached(_)) => self.pages_failed += 1,
            _ => self.count_page(url),
        }
        let disguise = checks::disguised_not_found(site, &fetched, seen.view.as_ref());
        let mut judgement = checks::judge_page(site, seen);
        if disguise.is_some() {
            judgement.claims.retain(|claim| claim.fault.rule != reflexion_core::rules::EMPTY_BODY.id);
        }
        self.record.add(judgement, None);
        self.record.trace_observation(site, seen);
        let is_elsewhere = self.share.is_elsewhere(url);
        if !is_elsewhere {
            self.endpoints.absorb(site, seen);
        }
        self.journal.note(site, seen);
        if self.lists_inputs {
            self.journal.inputs.note_observation(site, seen);
        }
        self.journal.present.extend(disguise.is_none().then(|| shape::page_name(url)));
        if let Some(view) = &seen.view {
            self.frontier.visited(url, view);
            self.addresses.note_anchors(url, view);
            self.add_links(seen, view);
            if disguise.is_none() && seen.breakdown.is_none() {
                let turn = if is_elsewhere { Turn::Elsewhere } else { Turn::after_risk(stance == Stance::Final) };
                self.plan_controls(&seen.trail, view, turn);
                self.repeatable.extend((!is_elsewhere).then(|| seen.trail.clone()));
            }
        }
        self.report_progress(path_of(url));
        self.close_address(fetched, disguise);
    }

    /// The part of the app that a page belongs to. A control is used once in each.
    pub(super) fn scope_of(&self, address: &str) -> String {
        let Some(url) = self.lab.site.own(address) else { return String::new() };
        let group = self.frontier.group_of(&url).map(|group| group.split('?').next().unwrap_or(group).to_owned());
        group.unwrap_or_else(|| shape::path_shape(&url))
    }
}

/// What plain HTTP alone can tell of a page.
pub fn observation_of(fetched: &Fetched, markup: Markup) -> Observation {
    let url = &fetched.ask.url;
    Observation {
        view: Some(markup.view),
        status: fetched.status,
        ..Observation::new(Trail::to(path_of(url)), url.clone(), Angle::Http)
    }
}
