//! One running Chromium.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::activity::text;
use crate::connection::{Connection, ROOT};
use crate::gate::{Gate, Gatekeeper, Window};
use crate::launch::Process;
use crate::{Error, Result, Tab};

const START_DEADLINE: Duration = Duration::from_secs(60);

/// How long a popup may live: enough to make its first request, which the gate rules on.
const POPUP_LIFE: Duration = Duration::from_millis(500);

pub struct Browser {
    connection: Connection,
    keeper: Arc<Gatekeeper>,
    version: String,
    _process: Process,
}

impl Browser {
    /// Starts a browser with a new profile. With `only_host`, no other host's name resolves.
    pub async fn launch(program: &Path, gate: Gate, only_host: Option<&str>) -> Result<Self> {
        let flags =
            Vec::from_iter(only_host.map(|host| format!("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {host}")));
        let (process, connection) =
            Process::spawn(program, &flags).map_err(|error| Error::Launch(error.to_string()))?;
        let keeper = Arc::new(Gatekeeper::new(gate));
        let listening = keeper.clone();
        connection
            .listen(ROOT, Arc::new(move |connection, method, event| on_event(&listening, connection, method, event)));

        let call = |method, params| connection.call(ROOT, method, params, START_DEADLINE);
        let version = call("Browser.getVersion", json!({})).await.map_err(|_| Error::Launch(process.last_words()))?;
        // Every request: no filter by resource type can name a prefetch.
        call("Fetch.enable", json!({})).await?;
        call("Target.setDiscoverTargets", json!({"discover": true, "filter": [{"type": "page"}]})).await?;
        Ok(Self { connection, keeper, version: text(&version["product"]).to_owned(), _process: process })
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    pub fn is_gone(&self) -> bool {
        self.connection.is_closed()
    }

    /// Opens a tab that shares no cookies, storage or cache with any other. `page_script` runs first in each
    /// of its documents, and `worker_script` in each of their workers.
    pub async fn tab(&self, page_script: &str, worker_script: Option<&str>) -> Result<Tab> {
        Tab::open(self.connection.clone(), self.keeper.clone(), page_script, worker_script).await
    }

    /// The method, address and reason of every request that the gate has kept back.
    pub fn withheld(&self) -> Vec<(String, String, &'static str)> {
        self.keeper.withheld()
    }
}

fn on_event(keeper: &Gatekeeper, connection: &Connection, method: &str, event: &Value) {
    match method {
        "Fetch.requestPaused" => keeper.rule_on(connection, event),
        "Target.targetCreated" if event["targetInfo"]["openerId"].is_string() => {
            let (connection, popup) = (connection.clone(), text(&event["targetInfo"]["targetId"]).to_owned());
            keeper.set_window(&popup, Window::Popup);
            tokio::spawn(async move {
                tokio::time::sleep(POPUP_LIFE).await;
                connection.send(ROOT, "Target.closeTarget", json!({"targetId": popup}));
            });
        }
        "Target.targetDestroyed" => keeper.forget_window(text(&event["targetId"])),
        "Target.detachedFromTarget" => connection.abandon(text(&event["sessionId"])),
        _ => {}
    }
}
