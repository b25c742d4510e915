//! Logs in by form, header or saved cookies, and again when the session is lost.

use std::sync::Arc;

use reflexion_browser::Cookie;
use reflexion_project::Login;
use url::Url;

use super::Lab;
use crate::observation::Observation;
use crate::observation::Trail;
use crate::page::Lens;
use crate::site::http::Ask;
use crate::site::policy::Stance;
use crate::site::risk::Risk;
use crate::site::session::Session;
use crate::site::{markup, path_of};

pub const MAX_RETRIES: usize = 4;
pub const KEEPS_ENDING: &str = "the login or the app ended each time that this was tried";

impl Lab {
    fn form_login(&self) -> Option<&Login> {
        self.site.config.app.login.as_ref().filter(|login| !login.fields.is_empty())
    }

    pub(super) async fn log_in(&self) -> Result<(), String> {
        let Some(login) = &self.site.config.app.login else { return Ok(()) };
        let previous = self.site.session.lock().clone();
        let session = self.session_of(login).await?;
        *self.site.session.lock() = Arc::new(Session { generation: previous.generation + 1, ..session });
        if login.fields.is_empty() && self.is_logged_out().await {
            return Err("the app does not accept the saved cookies or headers".to_owned());
        }
        Ok(())
    }

    /// Logs in afresh, and leaves the audit's own session as it is.
    pub async fn session_of(&self, login: &Login) -> Result<Session, String> {
        let saved = Session { cookies: self.saved_cookies(login)?, ..Session::default() };
        if login.fields.is_empty() { Ok(saved) } else { self.log_in_by_form(login, saved).await }
    }

    fn saved_cookies(&self, login: &Login) -> Result<Vec<Cookie>, String> {
        let host = self.site.start.host_str().unwrap_or_default();
        let is_loopback = |name: &str| matches!(name, "localhost" | "127.0.0.1" | "[::1]");
        let for_target = |domain: &str| {
            host == domain || host.ends_with(&format!(".{domain}")) || (is_loopback(host) && is_loopback(domain))
        };
        let saved = login.saved_cookies().map_err(|error| error.to_string())?.into_iter();
        let cookies = saved
            .filter(|cookie| cookie.domain.as_ref().is_none_or(|domain| for_target(domain.trim_start_matches('.'))));
        Ok(cookies
            .map(|cookie| Cookie {
                name: cookie.name,
                value: cookie.value,
                domain: host.to_owned(),
                path: cookie.path,
                http_only: cookie.http_only,
                secure: cookie.secure,
                same_site: None,
            })
            .collect())
    }

    async fn log_in_by_form(&self, login: &Login, saved: Session) -> Result<Session, String> {
        let url = self.site.start.join(login.url.as_deref().unwrap_or_default()).map_err(|error| error.to_string())?;
        if self.browser.is_err() {
            return self.post_login_form(url, login, saved).await;
        }
        let mut page = self.take_page().await?;
        page.use_session(Some(Arc::new(saved)));
        let session = page.log_in(path_of(&url), &login.fields).await;
        page.use_session(None);
        page.broken = session.is_err();
        self.return_page(Some(page));
        session.map_err(|error| error.to_string())?
    }

    /// Without a browser: sends the page's own form, hidden fields included.
    async fn post_login_form(&self, url: Url, login: &Login, saved: Session) -> Result<Session, String> {
        let page =
            self.site.fetch(Ask { stance: Stance::LoggingIn, cookies: Some(saved.cookies), ..Ask::get(url) }).await;
        let (action, hidden) =
            markup::login_form(&page).ok_or("its page has no plain form, and there is no browser to use it with")?;
        let body = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(hidden.iter().chain(&login.fields))
            .finish();
        let ask = Ask {
            method: "POST".to_owned(),
            body: Some(body),
            stance: Stance::LoggingIn,
            cookies: Some(page.cookies),
            ..Ask::get(action)
        };
        let ask = ask
            .with_header("content-type", "application/x-www-form-urlencoded")
            .with_header("referer", page.final_url.as_str());
        let sent = self.site.fetch(ask).await;
        if !sent.is_ok() || markup::login_form(&sent).is_some() {
            return Err("the app did not accept it".to_owned());
        }
        Ok(Session { cookies: sent.cookies, landing: Some(sent.final_url), ..Session::default() })
    }

    /// Whether a request for `asked` was sent to the login page, or refused as if logged out.
    pub fn turns_away(&self, asked: &Url, reached: &Url, status: Option<u16>) -> bool {
        matches!(status, Some(401 | 403)) || (self.site.is_login_page(reached) && !self.site.is_login_page(asked))
    }

    pub(super) fn was_turned_away(&self, seen: &Observation) -> bool {
        if seen.action.as_ref().is_some_and(|action| action.control.risk() == Risk::EndsSession) {
            return false;
        }
        let asked = self.site.url(&seen.trail.path);
        let requests = seen.traffic.exchanges.iter().map(|exchange| &exchange.request);
        let mut addresses = requests.filter_map(|request| {
            Some((self.site.own(&request.url)?, self.site.own(&request.final_url)?, request.status))
        });
        let shown = seen.view.as_ref().and_then(|view| self.site.own(&view.url)).unwrap_or_else(|| seen.url.clone());
        seen.breakdown.is_some()
            || self.turns_away(&asked, &shown, None)
            || addresses.any(|(asked, reached, status)| self.turns_away(&asked, &reached, status))
    }

    /// Asks the page that the login led to. An app that decides this in its scripts is asked in the browser.
    async fn is_logged_out(&self) -> bool {
        let session = self.site.session.lock().clone();
        let landing = session.landing.clone().unwrap_or_else(|| self.site.start.clone());
        let fetched = self.site.fetch(Ask::get(landing.clone())).await;
        if self.turns_away(&landing, &fetched.final_url, fetched.status)
            || (self.form_login().is_some() && markup::login_form(&fetched).is_some())
        {
            return true;
        }
        let scripted = self.form_login().is_some()
            && (session.storage.iter().any(|store| !store.is_empty()) || markup::read(&fetched).is_shell);
        let Some(mut page) = (if scripted { self.take_page().await.ok() } else { None }) else { return false };
        let seen = page.observe(&Trail::to(path_of(&landing)), Lens::BARE).await;
        self.return_page(Some(page));
        let refused = seen.traffic.exchanges.iter().any(|exchange| exchange.request.status == Some(401));
        refused
            || seen
                .view
                .and_then(|view| self.site.own(&view.url))
                .is_some_and(|shown| self.turns_away(&landing, &shown, None))
    }

    /// Returns whether there is a newer session than the one of `generation` to try again with.
    pub async fn renew_login(&self, generation: usize) -> bool {
        if self.form_login().is_none() {
            return false;
        }
        let _alone = self.logging_in.lock().await;
        let renewed_meanwhile = self.site.session.lock().generation != generation;
        renewed_meanwhile || (self.is_logged_out().await && self.log_in().await.is_ok())
    }
}
