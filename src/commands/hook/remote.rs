//! The hook as a client of `reflexion serve`, which keeps the store and the policy out of the agent's reach.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use reflexion_client::Client;
use reflexion_core::gate::{Decision, Step};
use reflexion_gate::Verdict;
use reflexion_gate::review::Inspection;
use reflexion_hosts::Ruling;
use serde_json::{Value, json};

use super::Failure;

/// What fits in one request, even where JSON takes two bytes for each.
pub const MOST_SENT: usize = 3 << 20;

#[derive(Args)]
pub struct Remote {
    /// Ask the gate at this address, with an agent's token from REFLEXION_TOKEN or --token-file
    #[arg(long, global = true, env = "REFLEXION_SERVER", value_name = "URL", hide_env_values = true)]
    server: Option<String>,
    /// The file that holds the agent's token
    #[arg(long, global = true, value_name = "FILE")]
    token_file: Option<PathBuf>,
}

pub struct Server<'a> {
    address: &'a str,
    client: Client,
}

impl Remote {
    pub fn address(&self) -> Option<&str> {
        self.server.as_deref().map(|address| address.trim().trim_end_matches('/')).filter(|address| !address.is_empty())
    }

    /// What an installed hook needs to be told. The token itself never goes into a host's settings.
    pub fn arguments(&self) -> Result<Option<Vec<String>>, Failure> {
        let Some(address) = self.address() else {
            return if self.token_file.is_some() { Err("--token-file needs --server".into()) } else { Ok(None) };
        };
        Client::new(address, "unknown")?;
        let mut arguments = vec!["--server".to_owned(), address.to_owned()];
        if let Some(file) = &self.token_file {
            self.token()?;
            arguments.extend(["--token-file".to_owned(), std::path::absolute(file)?.display().to_string()]);
        }
        Ok(Some(arguments))
    }

    pub fn needs_variable(&self) -> bool {
        self.address().is_some() && self.token_file.is_none()
    }

    fn token(&self) -> Result<String, Failure> {
        let token = match &self.token_file {
            Some(file) => {
                reflexion_project::read_text(file).map_err(|error| format!("{}: {}", file.display(), error.problem))?
            }
            None => std::env::var("REFLEXION_TOKEN").unwrap_or_default(),
        };
        let token = Some(token.trim().to_owned()).filter(|token| !token.is_empty());
        Ok(token.ok_or("--server needs an agent's token, in REFLEXION_TOKEN or --token-file")?)
    }

    pub fn connect(&self, deadline: Duration) -> Result<Option<Server<'_>>, Failure> {
        let Some(address) = self.address() else { return Ok(None) };
        // Less than the hook's own deadline, so that the block can name the cause.
        Ok(Some(Server { address, client: Client::new(address, &self.token()?)?.with_timeout(deadline.mul_f64(0.8)) }))
    }
}

impl Server<'_> {
    pub async fn before(&self, step: &Step) -> Result<Ruling, Failure> {
        let answer = self.client.post("/v1/gate", &json!(step)).await?;
        let verdict: Verdict = serde_json::from_value(answer).map_err(|_| "the server's answer is no verdict")?;
        let why = format!("Reflexion: {}", verdict.feedback.unwrap_or_default());
        Ok(match (verdict.decision, verdict.escalation) {
            (Decision::Allow, _) => Ruling::NoObjection,
            (Decision::Escalate, Some(ticket)) => Ruling::Deny(format!(
                "{why} Do not work around it or approve it yourself. Tell the user that the operators decide at \
                 {}/escalations/{ticket}",
                self.address
            )),
            _ => Ruling::Deny(why),
        })
    }

    pub async fn after(&self, step: &Step, unscanned_bytes: usize) -> Result<Inspection, Failure> {
        let mut body = json!(step);
        body["unscanned_bytes"] = unscanned_bytes.into();
        let answer = self.client.post("/v1/results", &body).await?;
        match (answer["outcome"].as_str(), &answer["reason"]) {
            (Some("clean"), _) => Ok(Inspection::Clean),
            (Some("warn"), Value::String(why)) => Ok(Inspection::Warn(why.clone())),
            (Some("withhold"), Value::String(why)) => Ok(Inspection::Withhold(why.clone())),
            _ => Err("the server's answer says nothing of the result".into()),
        }
    }
}
