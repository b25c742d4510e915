//! The end of the chain, signed and kept outside the store. Whoever rewrites the store cannot rewrite that.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use ring::rand::{SecureRandom, SystemRandom};
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};

use crate::record::{GENESIS, hash_at};
use crate::{Damage, Ledger, LedgerError, Result, Verification};

const LARGEST_HEAD: u64 = 64 << 10;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SignedHead {
    format: u32,
    pub seq: u64,
    pub hash: String,
    pub signed_at: Timestamp,
    /// The Ed25519 public key, in hex.
    pub signer: String,
    signature: String,
}

pub struct Signer(Ed25519KeyPair);

impl Signer {
    /// Makes the key if there is none, and keeps its public half in `FILE.pub`.
    pub fn open(file: &Path) -> Result<Self> {
        let pair = Ed25519KeyPair::from_seed_unchecked(&secret_in(file)?);
        let signer = Self(pair.map_err(|error| LedgerError::file(file)(io::Error::other(error.to_string())))?);
        // The key may be mounted where nothing can be written, and each head names its signer anyway.
        let _ = fs::write(suffixed(file, ".pub"), signer.public() + "\n");
        Ok(signer)
    }

    pub fn public(&self) -> String {
        hex::encode(self.0.public_key())
    }

    pub fn sign(&self, verified: &Verification) -> SignedHead {
        let (seq, hash) = (verified.records, verified.head.clone().unwrap_or_else(|| GENESIS.to_owned()));
        let (signed_at, signer) = (Timestamp::now(), self.public());
        let head = SignedHead { format: 1, seq, hash, signed_at, signer, signature: String::new() };
        SignedHead { signature: hex::encode(self.0.sign(head.message().as_bytes())), ..head }
    }
}

impl SignedHead {
    /// Where the head of this snapshot is kept.
    pub fn beside(snapshot: &Path) -> PathBuf {
        suffixed(snapshot, ".head")
    }

    pub fn read(file: &Path) -> Result<Self> {
        let bad = |why: String| LedgerError::BadHead { path: file.to_owned(), why };
        let read = |file| io::read_to_string(io::Read::take(file, LARGEST_HEAD));
        let text = fs::File::open(file).and_then(read).map_err(|error| bad(error.to_string()))?;
        match serde_json::from_str::<Self>(text.trim_start_matches('\u{feff}')) {
            Ok(head) if head.format == 1 => Ok(head),
            Ok(_) => Err(bad("it has a newer format; upgrade Reflexion".into())),
            Err(_) => Err(bad("it is not what `reflexion ledger snapshot --sign` writes".into())),
        }
    }

    pub fn write(&self, file: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self).map_err(LedgerError::Unstorable)?;
        let written = draft(file, &text).and_then(|draft| Ok(draft.persist(file)?));
        written.map(drop).map_err(LedgerError::file(file))
    }

    fn message(&self) -> String {
        format!("reflexion head {}\n{}\n{}\n{}", self.format, self.seq, self.hash, self.signed_at)
    }

    /// Whether the holder of the key that it names has signed it.
    pub fn is_signed(&self) -> bool {
        let (Ok(key), Ok(signature)) = (hex::decode(&self.signer), hex::decode(&self.signature)) else { return false };
        UnparsedPublicKey::new(&ED25519, key).verify(self.message().as_bytes(), &signature).is_ok()
    }
}

impl Ledger {
    /// As [`Self::verify`], and the chain must pass through this head. `signer` is the public key that is trusted.
    pub async fn verify_against(&self, head: &SignedHead, signer: Option<&str>) -> Result<Verification> {
        let mut verified = self.verify().await?;
        let seq = i64::try_from(head.seq).unwrap_or(i64::MAX);
        let hash = hash_at(&mut self.turn().await.reading().await?, seq).await?;
        let when = format!("{:.0}", head.signed_at);
        let (seq, reason) = match () {
            () if verified.damage.is_some() => return Ok(verified),
            () if !head.is_signed() => (None, "the head does not match its signature".to_owned()),
            () if signer.is_some_and(|signer| !signer.eq_ignore_ascii_case(&head.signer)) => {
                (None, "the head was signed with another key".to_owned())
            }
            () if verified.records < head.seq => {
                let first = i64::try_from(verified.records + 1).ok();
                (first, format!("it is missing, with all after it; {seq} records were signed at {when}"))
            }
            () if hash != head.hash => {
                (Some(seq), format!("it is not as signed at {when}, so the chain was rewritten"))
            }
            () => return Ok(verified),
        };
        verified.damage = Some(Damage { seq, reason });
        Ok(verified)
    }
}

/// The 32 random bytes that the file holds in hex. If it is missing it is made, whole and with mode 0600; of several
/// processes one wins, and all read its secret.
pub fn secret_in(file: &Path) -> Result<[u8; 32]> {
    let text = match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => create_secret(file),
        read => read,
    };
    let mut secret = [0; 32];
    let damaged = |_| io::Error::other("it holds no key; restore it, or remove it to have a new one made");
    let decoded = text.and_then(|text| hex::decode_to_slice(text.trim(), &mut secret).map_err(damaged));
    decoded.map(|()| secret).map_err(LedgerError::file(file))
}

fn create_secret(file: &Path) -> io::Result<String> {
    let mut secret = [0; 32];
    SystemRandom::new().fill(&mut secret).map_err(|_| io::Error::other("the system gave no random numbers"))?;
    match draft(file, &hex::encode(secret))?.persist_noclobber(file) {
        Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error),
        _ => fs::read_to_string(file),
    }
}

fn draft(file: &Path, line: &str) -> io::Result<tempfile::NamedTempFile> {
    let file = std::path::absolute(file)?;
    let folder = file.parent().unwrap_or(&file);
    crate::ledger::create_folder(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(draft, "{line}")?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// The name of a file that belongs beside another.
pub fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
