//! From a file to its text, however an editor saved it. Every line ends in `\n`.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::ConfigError;
use crate::text::line_at;

/// Lock files are the largest that are read whole.
const LARGEST_FILE: u64 = 128 << 20;

/// For formats that demand Unicode: UTF-8 or UTF-16, with or without a byte order mark.
pub fn read_text(path: &Path) -> Result<String, ConfigError> {
    read_up_to(path, LARGEST_FILE)
}

/// For prose, code and tables, which Windows also saves in its own encoding.
pub fn read_leniently(path: &Path) -> Result<String, ConfigError> {
    Ok(with_plain_breaks(&decode(&bytes(path, LARGEST_FILE)?)))
}

pub(crate) fn read_up_to(path: &Path, most: u64) -> Result<String, ConfigError> {
    let bytes = bytes(path, most)?;
    let encoding = encoding_of(&bytes);
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes).ok_or_else(|| {
        let line = line_at(&String::from_utf8_lossy(&bytes), Encoding::utf8_valid_up_to(&bytes));
        ConfigError::new(path, (encoding == UTF_8).then_some(line), "this is not UTF-8 text", "save the file as UTF-8")
    })?;
    Ok(with_plain_breaks(text.trim_start_matches('\u{feff}')))
}

/// As [`read_leniently`] does, but the line breaks stay as they are.
pub fn decode(bytes: &[u8]) -> String {
    let text = match encoding_of(bytes) {
        narrow if narrow == UTF_8 => utf8_or_windows(bytes),
        wide => wide.decode_without_bom_handling(bytes).0,
    };
    text.trim_start_matches('\u{feff}').to_owned()
}

/// Bytes that are not UTF-8 are read as Windows-1252.
pub fn utf8_or_windows(bytes: &[u8]) -> Cow<'_, str> {
    let mixed = |_| {
        let parts = bytes.utf8_chunks().flat_map(|chunk| {
            [Cow::Borrowed(chunk.valid()), WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0]
        });
        Cow::Owned(parts.collect())
    };
    std::str::from_utf8(bytes).map_or_else(mixed, Cow::Borrowed)
}

/// A link to a device has no size to ask for, and no end.
fn bytes(path: &Path, most: u64) -> Result<Vec<u8>, ConfigError> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes));
    if read.map_err(|error| ConfigError::io(path, "read", &error))? as u64 > most {
        let problem = format!("it is larger than {} MiB", most >> 20);
        return Err(ConfigError::new(path, None, problem, "check that it is the right file"));
    }
    Ok(bytes)
}

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => UTF_16LE,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => UTF_16BE,
        _ => UTF_8,
    }
}

fn with_plain_breaks(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
