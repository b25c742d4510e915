//! Reads addresses for their links alone.

use url::Url;

use super::{Explorer, observation_of};
use crate::checks;
use crate::options::OUT_OF_TIME;
use crate::site::http::{Ask, Fetched, Trouble};
use crate::site::markup::{self, Markup};

impl Explorer<'_> {
    pub(super) async fn read_links(&mut self, urls: Vec<Url>) {
        let lab = self.lab;
        let read = lab.each(&urls, async |url| {
            let mut fetched = self.in_time(lab.fetch(Ask::get(url.clone()))).await?;
            // Connections are kept here, and the server may just have closed this one.
            if matches!(fetched.trouble, Some(Trouble::Dropped(_))) {
                fetched = self.in_time(lab.fetch(fetched.ask)).await?;
            }
            let parse = move || {
                let markup = markup::read_with(&fetched, fetched.ask.url.query().is_some());
                fetched.body.truncate(fetched.body.floor_char_boundary(4096));
                fetched.body.shrink_to_fit();
                (fetched, markup)
            };
            Some(tokio::task::spawn_blocking(parse).await.expect("reading markup does not panic"))
        });
        for (url, answer) in urls.iter().zip(read.await) {
            match answer {
                Some((fetched, markup)) if self.is_page(&fetched) => self.take_in_links(fetched, markup),
                Some((fetched, _)) => self.close_address(fetched, None),
                None => self.leave_page(url, OUT_OF_TIME),
            }
        }
    }

    fn take_in_links(&mut self, fetched: Fetched, markup: Markup) {
        let url = &fetched.ask.url;
        self.count_page(url);
        self.addresses.note_anchors_in_markup(url, &markup.view);
        if self.frontier.wants_links(url, &markup) {
            self.add_links(&observation_of(&fetched, Markup::default()), &markup.view);
        }
        let disguise = checks::disguised_not_found(&self.lab.site, &fetched, Some(&markup.view));
        self.close_address(fetched, disguise);
    }

    pub fn leave_risky_links(&mut self) {
        for url in std::mem::take(&mut self.addresses.risky) {
            self.leave_page(&url, "it looks destructive, and --links-only follows no such link");
        }
    }
}
