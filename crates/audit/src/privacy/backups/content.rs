//! Tells by its bytes whether a file is encrypted. Packing and encoding are taken off first, and a header alone proves
//! nothing.

use std::io::Read;

use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};

use crate::privacy::readings::from_base64;

/// Of a file, and of what is packed in it.
pub const SAMPLE: u64 = 1 << 20;
const MAX_LAYERS: usize = 5;
/// Fewer bytes cannot be told from random ones.
const LEAST: usize = 24;

#[derive(Debug, PartialEq, Eq)]
pub enum Content {
    Encrypted,
    /// Completes "It is …".
    Readable(String),
    TooShort,
    TooDeep,
}

/// Formats that compress so well that they look random, or that are plain at a glance.
const READABLE: [(&[u8], &str); 9] = [
    (b"SQLite format 3\0", "a plain SQLite database"),
    (b"PGDMP", "a plain PostgreSQL dump"),
    (b"REDIS0", "a plain Redis dump"),
    (b"\x28\xb5\x2f\xfd", "only compressed with zstd"),
    (b"\xfd7zXZ\0", "only compressed with xz"),
    (b"1AY&SY", "only compressed with bzip2"),
    (b"\x04\x22\x4d\x18", "only compressed with LZ4"),
    (b"\x5d\0\0\x80\0\xff\xff", "only compressed with LZMA"),
    (b"%PDF-", "a PDF document"),
];

pub fn judge(bytes: &[u8]) -> Content {
    peel(bytes, 0)
}

fn peel(bytes: &[u8], layer: usize) -> Content {
    let under = |wrapping: &str, inner: &[u8]| match peel(inner, layer + 1) {
        Content::Readable(what) => Content::Readable(format!("{what}, {wrapping}")),
        other => other,
    };
    let head = &bytes[..bytes.len().min(64)];
    if let Some((_, what)) = READABLE.iter().find(|(magic, _)| find(head, magic).is_some()) {
        return Content::Readable((*what).to_owned());
    }
    if layer > MAX_LAYERS {
        return Content::TooDeep;
    }
    if let Some((wrapping, inner)) = unwrapped(bytes) {
        return under(wrapping, &inner);
    }
    if let Some(members) = members_of_tar(bytes).or_else(|| members_of_zip(bytes)) {
        // A list of contents or a checksum may lie beside the data, so the largest member decides.
        let largest = members.iter().max_by_key(|member| member.len());
        return largest.map_or(Content::Encrypted, |member| under("in an archive with no password", member));
    }
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]);
    match () {
        _ if text.contains("ENC[AES256_GCM,") => Content::Encrypted,
        _ if pattern!(r"(?i)\b(create table|insert into)\b").is_match(&text) => {
            Content::Readable("plain SQL".to_owned())
        }
        _ if is_text(bytes) && bytes.len() >= LEAST => {
            let is_json = text.trim_start().starts_with(['{', '[']);
            Content::Readable(if is_json { "plain JSON" } else { "plain text" }.to_owned())
        }
        _ if bytes.len() < LEAST => Content::TooShort,
        _ if looks_random(bytes) => Content::Encrypted,
        _ => Content::Readable("far from random, as no cipher's output is".to_owned()),
    }
}

/// The outermost layer that needs no key, and what is under it.
fn unwrapped(bytes: &[u8]) -> Option<(&'static str, Vec<u8>)> {
    let packed = match bytes {
        [0x1f, 0x8b, 8, ..] => Some(("compressed with gzip", inflated(MultiGzDecoder::new(bytes)))),
        [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] => Some(("compressed with zlib", inflated(ZlibDecoder::new(bytes)))),
        // What `gpg --store` and `gpg --sign` write.
        [0xa3, 1, rest @ ..] => Some(("packed by GnuPG", inflated(DeflateDecoder::new(rest)))),
        [0xa3, 2, rest @ ..] => Some(("packed by GnuPG", inflated(ZlibDecoder::new(rest)))),
        _ if bytes.starts_with(b"Salted__") => Some(("behind OpenSSL's header", bytes[8..].to_vec())),
        _ if bytes.starts_with(b"age-encryption.org/") => {
            let closing = find(bytes, b"\n--- ").map_or(0, |at| at + 1);
            Some(("behind age's header", bytes[closing + find(&bytes[closing..], b"\n")? + 1..].to_vec()))
        }
        _ => None,
    };
    packed.filter(|(_, inner)| inner.len() >= LEAST).or_else(|| decoded(bytes)).or_else(|| without_xor(bytes))
}

/// What a text holds that is mostly one run of hex or base64, as armour, tokens and envelopes are.
fn decoded(bytes: &[u8]) -> Option<(&'static str, Vec<u8>)> {
    let text = std::str::from_utf8(bytes).ok()?;
    let runs = pattern!(r"(?:[A-Za-z0-9+/_-]{60,}\r?\n)+[A-Za-z0-9+/_-]*|[A-Za-z0-9+/_-]{32,}").find_iter(text);
    let runs: Vec<_> = runs.map(|run| run.as_str()).collect();
    let around = text.len() - runs.iter().map(|run| run.len()).sum::<usize>();
    let run = runs
        .into_iter()
        .max_by_key(|run| run.len())
        .filter(|_| around < (text.len() / 4).max(200).min(text.len() * 2 / 3))?;
    let digits = run.replace(['\r', '\n'], "");
    match hex::decode(&digits[..digits.len() / 2 * 2]) {
        Ok(inner) => Some(("written in hex", inner)),
        Err(_) => Some(("written in base64", from_base64(run)?)),
    }
}

fn without_xor(bytes: &[u8]) -> Option<(&'static str, Vec<u8>)> {
    let known = pattern!(r#"(?i)^SQLite format 3|^PGDMP|create table|insert into|^\s*[\[{\s]+"\w+":"#);
    let xored = |key: u8, length: usize| bytes.iter().take(length).map(|byte| byte ^ key).collect::<Vec<_>>();
    let is_known = |key: &u8| {
        let head = xored(*key, 128);
        head.starts_with(b"\x1f\x8b\x08")
            || head.starts_with(b"PK\x03\x04")
            || known.is_match(&String::from_utf8_lossy(&head))
    };
    let key = (0..=255).find(is_known).filter(|key| *key != 0)?;
    Some(("with every byte changed by one XOR", xored(key, bytes.len())))
}

fn members_of_tar(bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
    bytes.get(257..262).filter(|magic| *magic == b"ustar")?;
    let mut archive = tar::Archive::new(bytes);
    Some(archive.entries().ok()?.map_while(Result::ok).map(inflated).chain([Vec::new()]).collect())
}

/// Those that have no password.
fn members_of_zip(bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
    const ENTRY: &[u8] = b"PK\x03\x04";
    bytes.starts_with(ENTRY).then_some(())?;
    let member = |entry: &[u8]| {
        let number = |at: usize| Some(usize::from(u16::from_le_bytes(entry.get(at..at + 2)?.try_into().ok()?)));
        let data = entry.get(30 + number(26)? + number(28)?..).filter(|_| entry[6] & 1 == 0)?;
        let stored = &data[..(number(18)? + (number(20)? << 16)).min(data.len())];
        let content = if number(8)? == 8 { inflated(DeflateDecoder::new(data)) } else { stored.to_vec() };
        Some(content).filter(|content| !content.is_empty())
    };
    let starts = (0..bytes.len()).filter(|at| bytes[*at..].starts_with(ENTRY));
    Some(starts.take(32).filter_map(|at| member(&bytes[at..])).collect())
}

/// As much as can be read: a sample ends in mid-stream.
fn inflated(reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = reader.take(SAMPLE).read_to_end(&mut bytes);
    bytes
}

fn find(bytes: &[u8], part: &[u8]) -> Option<usize> {
    bytes.windows(part.len()).position(|window| window == part)
}

fn is_text(bytes: &[u8]) -> bool {
    let odd = String::from_utf8_lossy(bytes)
        .chars()
        .filter(|c| *c == '\u{fffd}' || (c.is_control() && !c.is_whitespace()))
        .count();
    odd * 50 <= bytes.len()
}

/// Whether two of its bytes are equal no more often than chance has it, with room for a header.
fn looks_random(bytes: &[u8]) -> bool {
    let mut counts = [0.0_f64; 256];
    bytes.iter().for_each(|byte| counts[usize::from(*byte)] += 1.0);
    let pairs = |count: f64| count * (count - 1.0) / 2.0;
    let expected = pairs(bytes.len() as f64) / 256.0;
    counts.into_iter().map(pairs).sum::<f64>() <= 1.3 * expected + 6.0 * expected.sqrt() + 15.0
}

#[cfg(test)]
mod tests {
    use flate2::{Compression, read::GzEncoder};

    use super::*;

    #[test]
    fn fuzzed_backups() {
        let sql = "create table people (name text); insert into people values ('Ann');";
        let seeds = [
            sql.to_owned(),
            hex::encode(sql),
            format!("Salted__{sql}"),
            format!("age-encryption.org/v1\n-> X25519\n--- mac\n{sql}"),
            format!("PK\x03\x04{}\x40\0\0\0\x40\0\0\0\x01\0\0\0a{sql}", "\0".repeat(14)),
            format!("{}ustar{}", "\0".repeat(257), "\0".repeat(250)),
        ];
        reflexion_fuzz::bytes("backups", 200, &seeds, |input| {
            let plain = judge(input);
            let packed = judge(&inflated(GzEncoder::new(input, Compression::fast())));
            let is_hidden = matches!(plain, Content::Readable(_)) && packed == Content::Encrypted;
            assert!(!is_hidden || input.len() < LEAST, "gzip passed for a cipher");
            format!("{plain:?}")
        });
    }
}
