//! One isolated tab.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::activity::{Activity, Dialog, text};
use crate::connection::{Connection, ROOT};
use crate::gate::{Gate, Gatekeeper, Window};
use crate::{Error, Result};

pub const VIEWPORT: (u32, u32) = (1280, 800);

/// A page that answers no command for this long is frozen.
const DEADLINE: Duration = Duration::from_secs(12);

/// Past this many, dialogs are left open: answering an endless loop of them would never end.
const MAX_DIALOGS: usize = 25;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    pub http_only: bool,
    pub secure: bool,
    /// `Strict`, `Lax` or `None`, if the app said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
}

#[derive(Default)]
struct Shared {
    activity: Activity,
    address: String,
    confirms: bool,
    workers: Vec<String>,
    /// What has been evaluated in the workers of this page, for those that start later.
    worker_history: String,
}

pub struct Tab {
    connection: Connection,
    keeper: Arc<Gatekeeper>,
    context: Context,
    target: String,
    session: String,
    shared: Arc<Mutex<Shared>>,
    pub(crate) has_mouse: AtomicBool,
}

/// A browser context. Dropping it closes its tabs, frozen ones too.
struct Context(Connection, Value);

impl Drop for Context {
    fn drop(&mut self) {
        self.0.send(ROOT, "Target.disposeBrowserContext", json!({"browserContextId": self.1}));
    }
}

impl Tab {
    pub(crate) async fn open(
        connection: Connection,
        keeper: Arc<Gatekeeper>,
        page_script: &str,
        worker_script: Option<&str>,
    ) -> Result<Self> {
        let root = |method, params| connection.call(ROOT, method, params, DEADLINE * 3);
        let id = root("Target.createBrowserContext", json!({})).await?["browserContextId"].take();
        let context = Context(connection.clone(), id.clone());
        root("Browser.setDownloadBehavior", json!({"behavior": "deny", "browserContextId": id})).await?;
        let clipboard = ["clipboardReadWrite", "clipboardSanitizedWrite"];
        root("Browser.grantPermissions", json!({"permissions": clipboard, "browserContextId": id})).await?;
        let target = root("Target.createTarget", json!({"url": "about:blank", "browserContextId": id})).await?;
        let target = text(&target["targetId"]).to_owned();
        let session = root("Target.attachToTarget", json!({"targetId": target, "flatten": true})).await?;
        let session = text(&session["sessionId"]).to_owned();
        keeper.set_window(&target, Window::Tab(None));

        let tab =
            Self { connection, keeper, context, target, session, shared: Arc::default(), has_mouse: false.into() };
        tab.listen(worker_script.unwrap_or_default().to_owned());
        let (width, height) = VIEWPORT;
        // The real window is small, and emulation leaves its size showing.
        let page_script = format!("outerWidth = {width}; outerHeight = {height}; {page_script}");
        let setup = [
            ("Page.enable", json!({})),
            ("Network.enable", json!({"maxPostDataSize": 1 << 16, "maxResourceBufferSize": 1 << 20})),
            ("Page.setInterceptFileChooserDialog", json!({"enabled": true})),
            ("Page.addScriptToEvaluateOnNewDocument", json!({"source": page_script})),
            ("Emulation.setFocusEmulationEnabled", json!({"enabled": true})),
            (
                "Emulation.setDeviceMetricsOverride",
                json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false,
                    "screenWidth": width, "screenHeight": height}),
            ),
            (
                "Target.setAutoAttach",
                json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{"type": "worker"}]}),
            ),
        ];
        for reply in setup.map(|(method, params)| tab.connection.call(&tab.session, method, params, DEADLINE * 3)) {
            reply.await?;
        }
        Ok(tab)
    }

    fn listen(&self, worker_script: String) {
        let (shared, keeper) = (self.shared.clone(), self.keeper.clone());
        let (session, target) = (self.session.clone(), self.target.clone());
        let listener = move |connection: &Connection, method: &str, event: &Value| {
            let mut shared = shared.lock();
            shared.activity.record(method, event, &target);
            match method {
                "Page.frameNavigated" if event["frame"]["id"] == *target => {
                    shared.address =
                        format!("{}{}", text(&event["frame"]["url"]), text(&event["frame"]["urlFragment"]));
                }
                "Page.navigatedWithinDocument" if event["frameId"] == *target => {
                    shared.address = text(&event["url"]).to_owned();
                }
                "Network.loadingFailed" => {
                    let why = keeper.take_reason(text(&event["requestId"]));
                    if let Some(request) = shared.activity.request(event) {
                        request.withheld = why;
                    }
                }
                "Page.javascriptDialogOpening" => {
                    let accept = shared.confirms || event["type"] != "confirm";
                    if event["type"] != "beforeunload" {
                        shared
                            .activity
                            .dialogs
                            .push(Dialog { message: text(&event["message"]).to_owned(), declined: !accept });
                    }
                    if shared.activity.dialogs.len() < MAX_DIALOGS {
                        let answer = Some(text(&event["defaultPrompt"])).filter(|given| !given.is_empty());
                        let reply = json!({"accept": accept, "promptText": answer.unwrap_or("Zoë O'Neill")});
                        connection.send(&session, "Page.handleJavaScriptDialog", reply);
                    }
                }
                "Target.attachedToTarget" => {
                    let worker = text(&event["sessionId"]);
                    connection.send(
                        worker,
                        "Runtime.evaluate",
                        json!({"expression": format!("{worker_script};{}", shared.worker_history)}),
                    );
                    connection.send(worker, "Runtime.runIfWaitingForDebugger", json!({}));
                    shared.workers.push(worker.to_owned());
                    // A worker's script is reported as started here, and as finished only in the worker.
                    let script = json!({"requestId": event["targetInfo"]["targetId"]});
                    shared.activity.record("Network.loadingFinished", &script, &target);
                }
                "Target.detachedFromTarget" => shared.workers.retain(|worker| event["sessionId"] != **worker),
                "Inspector.targetCrashed" => connection.abandon(&session),
                _ => {}
            }
        };
        self.connection.listen(&self.session, Arc::new(listener));
    }

    /// Sends a DevTools command to the tab at once; the future is its reply.
    pub fn call(&self, method: &str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
        self.call_within(method, params, DEADLINE)
    }

    fn call_within(
        &self,
        method: &str,
        params: Value,
        deadline: Duration,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let (crashed, flooded) = self.activity(|activity| (activity.crashed, activity.dialogs.len() >= MAX_DIALOGS));
        let reply = self.connection.call(&self.session, method, params, deadline);
        async move {
            match (crashed, flooded) {
                (true, _) => Err(Error::Crashed),
                (_, true) => Err(Error::Unresponsive),
                _ => reply.await,
            }
        }
    }

    /// Starts a navigation and waits for the server's answer, not for the page to load.
    pub async fn navigate(&self, url: &str, deadline: Duration) -> Result<()> {
        self.shared.lock().worker_history.clear();
        let reply = self.call_within("Page.navigate", json!({"url": url}), deadline).await?;
        match reply["errorText"].as_str() {
            // An error status with no body still commits a page.
            None | Some("net::ERR_HTTP_RESPONSE_CODE_FAILURE") => Ok(()),
            Some(error) => Err(Error::Navigation(error.to_owned())),
        }
    }

    /// Evaluates JavaScript in the main frame and awaits its result. `extra` lengthens the deadline.
    pub async fn evaluate<T: DeserializeOwned>(&self, expression: &str, extra: Duration) -> Result<T> {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call_within("Runtime.evaluate", params, DEADLINE + extra).await?;
        if let Some(thrown) = reply.get("exceptionDetails") {
            return Err(Error::Script(thrown["exception"]["description"].as_str().unwrap_or("unknown").to_owned()));
        }
        serde_json::from_value(reply["result"]["value"].take()).map_err(|error| Error::Script(error.to_string()))
    }

    /// Also reaches the workers that the page starts from now on.
    pub async fn evaluate_in_workers(&self, expression: &str) {
        self.shared.lock().worker_history = expression.to_owned();
        let workers = self.shared.lock().workers.clone();
        for worker in workers {
            // A worker that is busy or has ended is no reason to give up on its page.
            let params = json!({"expression": expression});
            let _ = self.connection.call(&worker, "Runtime.evaluate", params, Duration::from_secs(1)).await;
        }
    }

    /// What the address bar shows.
    pub fn address(&self) -> String {
        self.shared.lock().address.clone()
    }

    pub fn has_workers(&self) -> bool {
        !self.shared.lock().workers.is_empty()
    }

    pub fn activity<T>(&self, read: impl FnOnce(&Activity) -> T) -> T {
        read(&self.shared.lock().activity)
    }

    /// Forgets what has happened so far, and keeps what is still true of the document.
    pub fn clear_activity(&self) {
        let activity = &mut self.shared.lock().activity;
        let Activity { loading, parsed, crashed, .. } = *activity;
        *activity = Activity { loading, parsed, crashed, ..Activity::default() };
    }

    /// Whether `confirm()` is answered with yes.
    pub fn set_confirms(&self, yes: bool) {
        self.shared.lock().confirms = yes;
    }

    /// Replaces the browser's gate for this tab's main frame, or with `None` restores it.
    pub fn set_gate(&self, gate: Option<Gate>) {
        self.keeper.set_window(&self.target, Window::Tab(gate));
    }

    pub async fn cookies(&self) -> Result<Vec<Cookie>> {
        let params = json!({"browserContextId": self.context.1});
        let mut reply = self.connection.call(ROOT, "Storage.getCookies", params, DEADLINE).await?;
        serde_json::from_value(reply["cookies"].take()).map_err(|error| Error::Protocol(error.to_string()))
    }

    /// Leaves exactly these cookies, and no IndexedDB data for `origin`.
    pub async fn reset_storage(&self, origin: &str, cookies: &[Cookie]) -> Result<()> {
        let databases = self.call("Storage.clearDataForOrigin", json!({"origin": origin, "storageTypes": "indexeddb"}));
        self.call("Network.clearBrowserCookies", json!({})).await?;
        if !cookies.is_empty() {
            self.call("Network.setCookies", json!({"cookies": cookies})).await?;
        }
        databases.await.map(drop)
    }

    pub async fn response_body(&self, request_id: &str) -> Option<String> {
        let reply = self.call("Network.getResponseBody", json!({"requestId": request_id})).await.ok()?;
        (reply["base64Encoded"] == false).then(|| text(&reply["body"]).to_owned())
    }

    /// The viewport as a JPEG, or an area of the document, `[x, y, width, height]`, as an exact PNG.
    pub async fn screenshot(&self, area: Option<[f64; 4]>) -> Result<Vec<u8>> {
        let params = match area {
            Some([x, y, width, height]) => {
                json!({"optimizeForSpeed": true, "clip": {"x": x, "y": y, "width": width, "height": height, "scale": 1}})
            }
            None => json!({"format": "jpeg", "quality": 70}),
        };
        let reply = self.call("Page.captureScreenshot", params).await?;
        BASE64_STANDARD.decode(text(&reply["data"])).map_err(|error| Error::Protocol(error.to_string()))
    }
}
