//! The DevTools protocol: NUL-separated JSON messages on a pair of pipes.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use reflexion_core::without_lone_surrogates;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::sync::{mpsc, oneshot};

use crate::{Error, Result};

/// The session of the browser itself, as opposed to one of its tabs.
pub const ROOT: &str = "";

/// Runs on the reading task, so an event is always seen before any later reply. It must not block.
pub type Listener = Arc<dyn Fn(&Connection, &str, &Value) + Send + Sync>;

#[derive(Clone)]
pub struct Connection {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    routes: Arc<Mutex<Routes>>,
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    closed: bool,
    waiting: HashMap<u64, (String, oneshot::Sender<Result<Value>>)>,
    listeners: HashMap<String, Listener>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    id: Option<u64>,
    session_id: String,
    method: String,
    params: Value,
    result: Value,
    error: Option<Value>,
}

impl Connection {
    pub fn new(mut to_browser: pipe::Sender, from_browser: pipe::Receiver) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await
                && to_browser.write_all(&message).await.is_ok()
            {}
        });
        let connection = Self { outgoing, routes: Arc::default() };
        tokio::spawn(connection.clone().read(from_browser));
        connection
    }

    async fn read(self, from_browser: pipe::Receiver) {
        let mut reader = BufReader::with_capacity(1 << 16, from_browser);
        let mut bytes = Vec::new();
        while reader.read_until(0, &mut bytes).await.is_ok_and(|read| read > 0) {
            bytes.pop();
            let json = String::from_utf8_lossy(&bytes);
            // Pages may hold half an emoji. Chromium passes it on, and no Rust string can.
            let mended = |_| serde_json::from_str(&without_lone_surrogates(&json));
            if let Ok(message) = serde_json::from_str(&json).or_else(mended) {
                self.route(message);
            }
            bytes.clear();
            bytes.shrink_to(1 << 20);
        }
        *self.routes.lock() = Routes { closed: true, ..Routes::default() };
    }

    fn route(&self, message: Message) {
        let Some(id) = message.id else {
            let listener = self.routes.lock().listeners.get(&message.session_id).cloned();
            return listener.map_or((), |listener| listener(self, &message.method, &message.params));
        };
        if let Some((_, caller)) = self.routes.lock().waiting.remove(&id) {
            let _ = caller.send(match message.error {
                Some(error) => Err(Error::Protocol(error["message"].as_str().unwrap_or_default().to_owned())),
                None => Ok(message.result),
            });
        }
    }

    pub fn is_closed(&self) -> bool {
        self.routes.lock().closed
    }

    pub fn listen(&self, session: &str, listener: Listener) {
        self.routes.lock().listeners.insert(session.to_owned(), listener);
    }

    /// Ends a session: its calls fail now instead of at their deadlines.
    pub fn abandon(&self, session: &str) {
        let mut routes = self.routes.lock();
        routes.listeners.remove(session);
        for (_, (_, caller)) in routes.waiting.extract_if(|_, (owner, _)| owner == session) {
            let _ = caller.send(Err(Error::Crashed));
        }
    }

    /// Sends a command whose reply does not matter.
    pub fn send(&self, session: &str, method: &str, params: Value) {
        self.dispatch(session, method, params, None);
    }

    /// Sends at once, before the future is polled, so that several commands can be in flight in order.
    pub fn call(
        &self,
        session: &str,
        method: &str,
        params: Value,
        deadline: Duration,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let (caller, reply) = oneshot::channel();
        self.dispatch(session, method, params, Some(caller));
        async move {
            tokio::time::timeout(deadline, reply).await.map_err(|_| Error::Unresponsive)?.map_err(|_| Error::Gone)?
        }
    }

    fn dispatch(&self, session: &str, method: &str, params: Value, caller: Option<oneshot::Sender<Result<Value>>>) {
        let mut routes = self.routes.lock();
        if routes.closed {
            return;
        }
        routes.last_id += 1;
        let id = routes.last_id;
        if let Some(caller) = caller {
            routes.waiting.insert(id, (session.to_owned(), caller));
        }
        let mut message = json!({"id": id, "method": method});
        message["params"] = params;
        if session != ROOT {
            message["sessionId"] = session.into();
        }
        let mut bytes = message.to_string().into_bytes();
        bytes.push(0);
        let _ = self.outgoing.send(bytes);
    }
}
