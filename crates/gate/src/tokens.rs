//! Who is who. The ledger holds a token's digest, and never the token.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use reflexion_detect::Masker;
use reflexion_ledger::{Ledger, Lookup, Transaction};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::events::{Role, TOKEN, TokenRecord};
use crate::{GateError, Result, vault};

const LONGEST_NAME: usize = 64;

/// Whom a valid token stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    pub name: String,
    pub role: Role,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Token {
    /// Tells two tokens of one name apart.
    pub id: String,
    pub name: String,
    pub role: Role,
    pub added_at: Timestamp,
    pub revoked: bool,
    #[serde(skip)]
    digest: String,
}

/// Returns the token, which cannot be had again.
pub async fn add(ledger: &Ledger, name: &str, role: Role) -> Result<String> {
    add_chosen(ledger, name, role, format!("rfx_{}", hex::encode(vault::random::<32>()?))).await
}

/// Only for a ledger that is thrown away: a token that someone chose can be guessed from its digest.
pub async fn add_chosen(ledger: &Ledger, name: &str, role: Role, token: String) -> Result<String> {
    let name = checked(name)?;
    let mut turn = ledger.turn().await;
    let mut transaction = turn.write().await?;
    let tokens = all(&mut transaction).await?;
    let mut namesakes = tokens.iter().filter(|token| same_name(&token.name, name));
    if namesakes.clone().any(|token| token.role != role && !token.revoked) {
        return Err(GateError::Conflict(format!("`{name}` already has the other role; choose another name")));
    }
    // One spelling, so that `Ana` and `ana` are never two operators.
    let name = namesakes.next().map_or(name, |token| &token.name).to_owned();
    transaction.append(TOKEN, &TokenRecord { name, role, digest: digest(&token), revoked: false })?;
    transaction.commit_to_disk().await?;
    Ok(token)
}

pub async fn list(ledger: &Ledger) -> Result<Vec<Token>> {
    all(&mut ledger.turn().await.read().await?).await
}

/// Revokes the token with this id, or all of this name, and returns them.
pub async fn revoke(ledger: &Ledger, name_or_id: &str) -> Result<Vec<Token>> {
    let wanted = name_or_id.trim();
    let mut turn = ledger.turn().await;
    let mut transaction = turn.write().await?;
    let mut tokens = all(&mut transaction).await?;
    tokens.retain(|token| !token.revoked && (token.id == wanted || same_name(&token.name, wanted)));
    if tokens.is_empty() {
        return Err(GateError::NotFound("no valid token has that name or id; see `reflexion token list`".into()));
    }
    for token in &mut tokens {
        token.revoked = true;
        let Token { name, role, digest, revoked, .. } = token.clone();
        transaction.append(TOKEN, &TokenRecord { name, role, digest, revoked })?;
    }
    transaction.commit_to_disk().await?;
    Ok(tokens)
}

pub async fn identify(ledger: &Ledger, token: &str) -> Result<Identity> {
    let directory = Directory::read(&mut ledger.turn().await.read().await?).await?;
    directory.holder(&digest(token)).cloned().ok_or(GateError::UnknownToken)
}

/// The valid tokens, for a service to keep for as long as `through` is the last record of a token.
#[derive(Debug, Default)]
pub struct Directory {
    pub through: i64,
    by_digest: HashMap<String, Identity>,
}

impl Directory {
    pub async fn read(transaction: &mut Transaction<'_>) -> Result<Self> {
        let valid = all(transaction).await?.into_iter().filter(|token| !token.revoked);
        let by_digest = valid.map(|Token { name, role, digest, .. }| (digest, Identity { name, role })).collect();
        Ok(Self { through: transaction.last_of(TOKEN).await?, by_digest })
    }

    pub fn holder(&self, digest: &str) -> Option<&Identity> {
        self.by_digest.get(digest)
    }
}

/// The names that hold a valid operator's token.
pub async fn operators(ledger: &Ledger) -> Result<BTreeSet<String>> {
    operators_within(&mut ledger.turn().await.read().await?).await
}

pub(crate) async fn operators_within(transaction: &mut Transaction<'_>) -> Result<BTreeSet<String>> {
    let tokens = all(transaction).await?.into_iter();
    Ok(tokens.filter(|token| token.role == Role::Operator && !token.revoked).map(|token| token.name).collect())
}

pub(crate) fn same_name(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

async fn all(transaction: &mut Transaction<'_>) -> Result<Vec<Token>> {
    let mut tokens: Vec<Token> = Vec::new();
    for event in transaction.find(Lookup::Named(TOKEN)).await? {
        let TokenRecord { name, role, digest, revoked } = event.parse()?;
        match tokens.iter_mut().find(|token| token.digest == digest) {
            Some(token) => token.revoked |= revoked,
            None => {
                let id = digest.chars().take(9).collect();
                tokens.push(Token { id, name, role, added_at: event.recorded_at, revoked, digest });
            }
        }
    }
    Ok(tokens)
}

/// A token is 256 random bits, so a slow hash would add nothing.
pub fn digest(token: &str) -> String {
    format!("t{}", hex::encode(Sha256::digest(token.trim())))
}

fn checked(name: &str) -> Result<&str> {
    let name = name.trim();
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || " ._-:/@+'".contains(c));
    if !is_plain || !(1..=LONGEST_NAME).contains(&name.chars().count()) {
        return Err(GateError::Invalid(format!("a name is 1 to {LONGEST_NAME} letters, digits, spaces or . _ - : /")));
    }
    if Masker::default().mask(name) != name {
        let why = "the ledger masks a name that looks like personal data or a secret; use a handle such as `ana`";
        return Err(GateError::Invalid(why.into()));
    }
    Ok(name)
}
