//! Runs axe-core in the page.

use std::time::Duration;

use reflexion_browser::Result;
use serde_json::json;

use super::{AGENT, Page, Seen};
use crate::observation::AxeResult;

/// axe is slow on a large page, and that is no sign of a frozen one.
const EXTRA_TIME: Duration = Duration::from_secs(45);

impl Page {
    /// Runs every WCAG 2.2 A and AA rule, or just `rule`, on the page or on what the last action revealed.
    pub(super) async fn run_axe(&self, source: &str, revealed_only: bool, rule: Option<&str>) -> Result<AxeResult> {
        self.load_axe(source).await?;
        self.ask_slowly("runAxe", json!([revealed_only, rule]), EXTRA_TIME).await
    }

    /// Like [`Self::run_axe`] on the whole page, but an element that is like one judged before takes its verdicts.
    pub(super) async fn run_axe_on_new(&self, source: &str, seen: &Seen) -> Result<AxeResult> {
        let likenesses: Vec<Option<String>> = self.ask_slowly("listLikenesses", json!([]), EXTRA_TIME).await?;
        let known = seen.recall(likenesses.iter().flatten());
        if known.len() < likenesses.len() {
            self.load_axe(source).await?;
        }
        let mut result: AxeResult = self.ask_slowly("runAxeOnNew", json!([known]), EXTRA_TIME).await?;
        seen.learn(std::mem::take(&mut result.lessons));
        Ok(result)
    }

    async fn load_axe(&self, source: &str) -> Result<()> {
        // Sending it takes longer than starting it, so the tab keeps it for every later document.
        if !self.keeps_axe.replace(true) {
            // Its own `define` and `module` keep it from registering with the page's module loader.
            let source = format!("if (window === top) {AGENT}.keepAxe((define, module) => {{{source}\n}})");
            let script = json!({"source": source, "runImmediately": true});
            self.tab.call("Page.addScriptToEvaluateOnNewDocument", script).await?;
        }
        self.ask_slowly("startAxe", json!([]), EXTRA_TIME).await
    }
}
