//! Which pages are this shard's to test.
//!
//! Every shard first follows the links to their end, and so sees the same pages. Each of those is dealt to one shard,
//! with its controls. What a shard finds after that, by using a control, is its own.

use std::collections::HashMap;

use reflexion_core::Shard;
use url::Url;

use crate::digest::digest;
use crate::discover::piece::{ELSEWHERE, Piece, Sort};
use crate::site::path_of;

#[derive(Default)]
pub struct Share {
    shard: Option<Shard>,
    pub is_dealing: bool,
    dealt_of_group: HashMap<String, usize>,
    tickets: HashMap<Url, String>,
    /// Those that were dealt or tested. It stays empty unless the run is a shard.
    pub pages: Vec<Piece>,
}

impl Share {
    pub fn new(shard: Option<Shard>) -> Self {
        Self { shard, is_dealing: shard.is_some(), ..Self::default() }
    }

    /// The ticket is the page's place in its group, since each runner's app may give its records other ids.
    pub fn deal(&mut self, url: &Url, group: &str) {
        if self.is_dealing {
            let place = self.dealt_of_group.entry(group.to_owned()).or_default();
            *place += 1;
            self.tickets.insert(url.clone(), format!("{group} {place}"));
        }
    }

    pub fn is_elsewhere(&self, url: &Url) -> bool {
        let (Some(Shard { index, count }), Some(ticket)) = (self.shard, self.tickets.get(url)) else { return false };
        u32::from_str_radix(&digest(ticket)[..8], 16).unwrap_or_default() % count != index - 1
    }

    pub fn note_tested(&mut self, url: &Url) {
        if self.shard.is_some() {
            let (path, untested) = (path_of(url), self.is_elsewhere(url).then_some(ELSEWHERE));
            let key = self.tickets.get(url).map_or(path, String::as_str);
            self.pages.push(Piece::new(Sort::Page, key, path.to_owned(), untested));
        }
    }
}
