//! The app under audit: where it is, what may be sent to it, and what has been learnt of its habits.

mod body;
pub mod features;
pub mod html;
pub mod http;
pub mod markup;
pub mod policy;
pub mod risk;
pub mod session;
pub mod shape;
mod unresolved;
pub mod view;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use reflexion_project::{Config, SourceIndex};
use url::{Position, Url};

use self::http::Fetched;
use self::policy::Policy;
use self::session::Session;
use crate::site::view::View;
use crate::{Options, Target};

/// An address that no app has, to learn how this one says "not found".
pub const NONSENSE_PATH: &str = "/reflexion-asks-for-a-missing-page";

pub struct Site {
    pub start: Url,
    pub config: Config,
    pub policy: Arc<Policy>,
    pub session: Mutex<Arc<Session>>,
    pub not_found: OnceLock<NotFound>,
    /// Shapes of requests that stay open by design, which no page load waits for twice.
    pub long_lived: Mutex<HashSet<String>>,
    /// Digests of timers that repeat, whose first tick no page load waits for twice.
    pub pollers: Mutex<HashSet<String>>,
    /// The project's folder, if its source is at hand.
    root: Option<PathBuf>,
    source: OnceLock<SourceIndex>,
    client: reqwest::Client,
}

/// The app's answer to [`NONSENSE_PATH`].
pub struct NotFound {
    pub fetched: Fetched,
    pub rendered: Option<View>,
}

impl Site {
    pub fn new(start: Url, options: &Options) -> Result<Self, String> {
        Ok(Self {
            client: http::client(&start, options.links_only)?,
            policy: Arc::new(Policy::new(&start, options)),
            start,
            config: options.project.config.clone(),
            root: matches!(options.target, Target::Project).then(|| options.project.root.clone()),
            source: OnceLock::new(),
            session: Mutex::default(),
            not_found: OnceLock::new(),
            long_lived: Mutex::default(),
            pollers: Mutex::default(),
        })
    }

    /// The address of a path. Whatever the path says, the origin stays the target's.
    pub fn url(&self, path: &str) -> Url {
        let origin = self.start.origin().ascii_serialization();
        Url::parse(&format!("{origin}/{}", path.strip_prefix('/').unwrap_or(path)))
            .unwrap_or_else(|_| self.start.clone())
    }

    /// Parses an address if it is the target's.
    pub fn own(&self, address: &str) -> Option<Url> {
        Url::parse(address).ok().filter(|url| url.origin() == self.start.origin() && url.scheme() != "blob")
    }

    /// Indexed on first use, since a clean audit never needs it.
    pub fn source(&self) -> Option<&SourceIndex> {
        self.root.as_ref().map(|root| self.source.get_or_init(|| SourceIndex::build(root)))
    }

    pub fn is_login_page(&self, url: &Url) -> bool {
        let login = self
            .config
            .app
            .login
            .as_ref()
            .and_then(|login| login.url.as_ref())
            .and_then(|path| self.start.join(path).ok());
        match login.filter(|login| login.path() != "/") {
            Some(login) => login.path().trim_end_matches('/') == url.path().trim_end_matches('/'),
            None => pattern!(r"(?i)/(log|sign)[-_]?in\b").is_match(url.path()),
        }
    }

    /// How long a server may take to begin its answer.
    pub fn patience(&self) -> Duration {
        (self.config.performance.slow * 3).max(Duration::from_secs(10))
    }

    /// Whether this is the answer that the app gives when it has no such route.
    pub fn is_routeless(&self, status: u16, body: &str, url: &Url) -> bool {
        let Some(NotFound { fetched, .. }) = self.not_found.get() else { return false };
        let without_path = |body: &str, path: &str| body.replace(path, "").replace(&path[1..], "");
        fetched.status == Some(status) && without_path(&fetched.body, NONSENSE_PATH) == without_path(body, url.path())
    }
}

/// Path, query and fragment.
pub fn path_of(url: &Url) -> &str {
    &url[Position::BeforePath..]
}
