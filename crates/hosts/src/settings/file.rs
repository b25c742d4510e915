//! Reads a settings file so that it can be written back as it was, and replaces it in one move.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;

use super::SettingsError;
use crate::Host;

const LARGEST: u64 = 16 << 20;
const NOT_UTF_8: &str = "it is not UTF-8 text; save it as UTF-8";

/// As its host reads it. Those that run on JavaScript replace a byte that is not UTF-8, and go on.
pub(crate) fn read(file: &Path) -> Result<Option<String>, SettingsError> {
    let is_strict = file.parent().is_some_and(|folder| folder.ends_with(".codex"));
    match bytes(file)? {
        Some(bytes) if !is_strict && !bytes.contains(&0) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
        other => whole_text(file, other),
    }
}

/// For writing it back, which must lose no byte.
pub(super) fn read_exactly(file: &Path) -> Result<Option<String>, SettingsError> {
    whole_text(file, bytes(file)?)
}

fn whole_text(file: &Path, bytes: Option<Vec<u8>>) -> Result<Option<String>, SettingsError> {
    bytes.map(String::from_utf8).transpose().map_err(|_| SettingsError::new(file, NOT_UTF_8))
}

/// `None` if there is no such file.
fn bytes(file: &Path) -> Result<Option<Vec<u8>>, SettingsError> {
    let refuse = |reason: &str| Err(SettingsError::new(file, reason));
    match fs::metadata(file) {
        Err(error) if error.kind() == ErrorKind::NotFound && file.is_symlink() => refuse("it is a link to nothing"),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => refuse("it is not a file"),
        Ok(found) if found.len() > LARGEST => refuse("it is over 16 MB"),
        _ => fs::read(file).map(Some).map_err(|error| SettingsError::new(file, error)),
    }
}

pub(super) fn strict(allow_comments: bool) -> ParseOptions {
    ParseOptions {
        allow_comments,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

/// As strict as the host: a hook in a file that the host cannot read would never run.
pub(super) fn parse(file: &Path, text: &str, host: Host) -> Result<CstRootNode, SettingsError> {
    let options = strict(matches!(host, Host::Gemini | Host::Cursor));
    let text = text.trim_start_matches('\u{feff}');
    let refuse = |error: String| SettingsError::new(file, format!("it is not JSON that {host} reads: {error}"));
    // The tree keeps comments whatever its options say.
    if !options.allow_comments && !text.trim_matches([' ', '\t', '\r', '\n']).is_empty() {
        serde_json::from_str::<serde::de::IgnoredAny>(text).map_err(|error| refuse(error.to_string()))?;
    }
    CstRootNode::parse(text, &options).map_err(|error| refuse(error.to_string()))
}

pub(super) fn replace(file: &Path, text: &str) -> std::io::Result<()> {
    // A link, as into a folder of dotfiles, stays a link.
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let folder = file.parent().ok_or(ErrorKind::InvalidFilename)?;
    let existing = fs::metadata(&file).ok();
    if existing.as_ref().is_some_and(|found| found.permissions().readonly()) {
        return Err(std::io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    if existing.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut draft = builder.tempfile_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Some(existing) = existing {
        use std::os::unix::fs::MetadataExt;
        // Only root may, and only root needs to: the file would otherwise become root's.
        let _ = std::os::unix::fs::fchown(draft.as_file(), Some(existing.uid()), Some(existing.gid()));
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&file)?;
    Ok(())
}
