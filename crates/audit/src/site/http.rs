//! Plain HTTP: the cheap first look at every address, and the second angle on what the browser saw.

use std::error::Error;
use std::time::{Duration, Instant};

use reflexion_browser::Cookie;
use reqwest::header::{ALLOW, CONTENT_DISPOSITION, CONTENT_TYPE, LOCATION, SET_COOKIE};
use tokio::time::timeout;
use url::Url;

use super::body::{read_body, read_whole};
use super::policy::Stance;
use super::{Site, session};

const ACCEPTED: &str = "text/html,application/xhtml+xml,*/*;q=0.8";
const MAX_REDIRECTS: usize = 15;

#[derive(Debug, Clone)]
pub struct Ask {
    pub method: String,
    pub url: Url,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
    pub stance: Stance,
    /// Replaces the session's cookies.
    pub cookies: Option<Vec<Cookie>>,
    pub verbatim: Option<Verbatim>,
}

/// For a request that someone wrote out: its own headers win, and its answer is read whole, whatever its type.
#[derive(Debug, Clone, Default)]
pub struct Verbatim {
    pub patience: Duration,
    /// Redirects that are the answer.
    pub stop_at: Vec<u16>,
    pub logged_out: bool,
    /// A stream of events is read until it holds all of these.
    pub awaited: Vec<String>,
}

impl Ask {
    pub fn get(url: Url) -> Self {
        Self {
            method: "GET".to_owned(),
            url,
            headers: Vec::new(),
            body: None,
            stance: Stance::Exploring,
            cookies: None,
            verbatim: None,
        }
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn with_json(self, json: Option<&serde_json::Value>) -> Self {
        let Some(json) = json else { return self };
        Self { body: Some(json.to_string()), ..self.with_header("content-type", "application/json") }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trouble {
    Withheld(&'static str),
    NoAnswer,
    RedirectLoop,
    /// Nothing listens there.
    Refused(String),
    /// The server took the request and hung up.
    Dropped(String),
}

#[derive(Debug, Clone)]
pub struct Fetched {
    pub ask: Ask,
    /// After redirects; if one was withheld, where it led.
    pub final_url: Url,
    pub status: Option<u16>,
    pub trouble: Option<Trouble>,
    pub mime: String,
    pub download: bool,
    /// It listed the route's methods.
    pub allows: bool,
    pub body: String,
    /// Kept only for a verbatim request.
    pub headers: Vec<(String, String)>,
    pub cookies: Vec<Cookie>,
    pub set_cookie: bool,
    /// The status of the first redirect.
    pub redirect: Option<u16>,
    pub started: Instant,
    /// To the end of the body, or to its start if it streams.
    pub elapsed: Duration,
}

impl Fetched {
    pub fn unanswered(ask: Ask, cookies: Vec<Cookie>) -> Self {
        Self {
            final_url: ask.url.clone(),
            cookies,
            ask,
            status: None,
            trouble: None,
            mime: String::new(),
            download: false,
            allows: false,
            body: String::new(),
            headers: Vec::new(),
            set_cookie: false,
            redirect: None,
            started: Instant::now(),
            elapsed: Duration::ZERO,
        }
    }

    pub fn is_ok(&self) -> bool {
        self.status.is_some_and(|status| status < 400)
    }

    pub fn is_html(&self) -> bool {
        self.mime.contains("html") && !self.download
    }

    pub fn redirected(&self) -> bool {
        self.final_url[..url::Position::AfterQuery] != self.ask.url[..url::Position::AfterQuery]
    }

    /// Completes "GET /path …".
    pub fn answer(&self) -> String {
        match (&self.trouble, self.status) {
            (Some(Trouble::Withheld(why)), _) => format!("was not sent: {why}"),
            (Some(Trouble::NoAnswer), _) => format!("got no answer in {} s", self.elapsed.as_secs()),
            (Some(Trouble::RedirectLoop), _) => "redirects in a loop".to_owned(),
            (Some(Trouble::Refused(cause) | Trouble::Dropped(cause)), _) => format!("failed: {cause}"),
            (None, status) => format!("answered {}", status.unwrap_or_default()),
        }
    }
}

pub fn client(start: &Url, keeps_connections: bool) -> Result<reqwest::Client, String> {
    // Fails only if a provider is installed already, which serves as well.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange; the alternative adds minutes to the build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("Mozilla/5.0 (compatible; Reflexion/", env!("CARGO_PKG_VERSION"), ")"))
        .http1_title_case_headers()
        // A kept connection that the server has since closed would read as a fault of the app.
        .pool_max_idle_per_host(if keeps_connections { usize::MAX } else { 0 });
    if super::policy::host_is_allowed(start, &[]) {
        builder = builder.no_proxy();
    }
    if start.scheme() == "http" {
        // Reading the system's roots takes time, and fails on a machine that has none.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| format!("cannot set up HTTP: {}", root_cause(&error)))
}

pub(super) fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string()
}

impl Site {
    /// Sends a request and follows its redirects, each under the policy.
    pub async fn fetch(&self, ask: Ask) -> Fetched {
        let cookies = ask.cookies.clone().unwrap_or_else(|| self.session.lock().cookies.clone());
        let mut fetched = Fetched::unanswered(ask, cookies);
        if let Err(trouble) = self.follow(&mut fetched).await {
            fetched.trouble = Some(trouble);
            fetched.elapsed = fetched.started.elapsed();
        }
        fetched
    }

    async fn follow(&self, fetched: &mut Fetched) -> Result<(), Trouble> {
        let (mut method, mut body) = (fetched.ask.method.clone(), fetched.ask.body.clone());
        for _ in 0..MAX_REDIRECTS {
            let response = self.send(&method, body.clone(), fetched).await?;
            let header = |name| response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
            for cookie in response.headers().get_all(SET_COOKIE) {
                session::remember(
                    &mut fetched.cookies,
                    &String::from_utf8_lossy(cookie.as_bytes()),
                    &fetched.final_url,
                );
                fetched.set_cookie = true;
            }
            let status = response.status();
            let verbatim = fetched.ask.verbatim.clone();
            let is_answer = verbatim.as_ref().is_some_and(|verbatim| verbatim.stop_at.contains(&status.as_u16()));
            match header(LOCATION)
                .and_then(|next| fetched.final_url.join(&next).ok())
                .filter(|_| status.is_redirection() && !is_answer)
            {
                Some(next) => {
                    (fetched.final_url, fetched.redirect) = (next, fetched.redirect.or(Some(status.as_u16())))
                }
                None => {
                    fetched.status = Some(status.as_u16());
                    fetched.allows = header(ALLOW).is_some();
                    fetched.mime = header(CONTENT_TYPE).unwrap_or_default().to_ascii_lowercase();
                    fetched.download = header(CONTENT_DISPOSITION).is_some_and(|value| value.starts_with("attachment"));
                    if let Some(verbatim) = verbatim {
                        return read_whole(response, fetched, &verbatim).await;
                    }
                    read_body(response, fetched).await;
                    return Ok(());
                }
            }
            if !matches!(status.as_u16(), 307 | 308) {
                (method, body) = ("GET".to_owned(), None);
            }
        }
        Err(Trouble::RedirectLoop)
    }

    async fn send(&self, method: &str, body: Option<String>, fetched: &Fetched) -> Result<reqwest::Response, Trouble> {
        let url = &fetched.final_url;
        let foreign = self.own(url.as_str()).is_none().then_some(super::policy::OTHER_SITE);
        if let Some(why) = foreign.or_else(|| self.policy.refusal(method, url, fetched.ask.stance)) {
            return Err(Trouble::Withheld(why));
        }
        let method = method.parse().map_err(|_| Trouble::Withheld("its method is not one that HTTP has"))?;
        let mut request = self.client.request(method, url.clone());
        let verbatim = fetched.ask.verbatim.as_ref();
        let login = if verbatim.is_some_and(|verbatim| verbatim.logged_out) { &[][..] } else { &self.policy.headers };
        let usual = [
            ("accept".to_owned(), if verbatim.is_some() { "*/*" } else { ACCEPTED }.to_owned()),
            ("cookie".to_owned(), session::header(&fetched.cookies, url)),
        ];
        let usual: Vec<_> = usual.into_iter().filter(|(_, value)| !value.is_empty()).collect();
        let own = fetched.ask.headers.as_slice();
        let by_rank = if verbatim.is_some() { [own, login, &usual] } else { [login, own, &usual] };
        for (rank, headers) in by_rank.iter().enumerate() {
            for (name, value) in *headers {
                // Cookies add up.
                let outranked =
                    by_rank[..rank].iter().copied().flatten().any(|(set, _)| set.eq_ignore_ascii_case(name));
                if !outranked || (name == "cookie" && verbatim.is_none()) {
                    request = request.header(name, value);
                }
            }
        }
        if let Some(body) = body {
            request = request.body(body);
        }
        let patience = verbatim.map_or_else(|| self.patience(), |verbatim| verbatim.patience);
        timeout(patience, request.send()).await.map_err(|_| Trouble::NoAnswer)?.map_err(|error| {
            if error.is_connect() || error.is_builder() {
                Trouble::Refused(root_cause(&error))
            } else {
                Trouble::Dropped(root_cause(&error))
            }
        })
    }
}
