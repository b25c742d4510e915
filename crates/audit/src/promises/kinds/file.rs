use std::fs;

use reflexion_core::FileCheck;
use reflexion_project::decode;

use crate::promises::Halt;
use crate::promises::attempt::Attempt;
use crate::promises::expect::{Found, asks_anything};

const MAX_BYTES: u64 = 64 << 20;

/// A folder's result is the list of its entries.
pub fn run(attempt: &Attempt, check: &FileCheck) -> Result<Found, Halt> {
    let path = attempt.world.path(&attempt.variables.text(&check.path)?);
    let name = attempt.world.relative(&path);
    let unreadable = |error: std::io::Error| Halt::Unable(format!("{name} cannot be read: {error}"));
    match fs::metadata(&path) {
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => Err(unreadable(error)),
        Err(_) if check.absent => Ok(Found::default()),
        Err(_) => Err(Halt::failed(format!("a file {name}"), "there is none")),
        Ok(_) if check.absent => Err(Halt::failed(format!("no file {name}"), "it is there")),
        Ok(_) if !asks_anything(&check.expect) => Ok(Found::default()),
        Ok(entry) if entry.is_dir() => {
            let entries = fs::read_dir(&path).map_err(unreadable)?.flatten();
            let mut names: Vec<_> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
            names.sort();
            Ok(Found::of_json(names.into()))
        }
        // A pipe or a device might never end.
        Ok(entry) if !entry.is_file() => Err(Halt::Unable(format!("{name} is not a regular file"))),
        Ok(entry) if entry.len() > MAX_BYTES => Err(Halt::Unable(format!("{name} is over 64 MB"))),
        Ok(_) => Ok(Found::of_text(decode(&fs::read(&path).map_err(unreadable)?))),
    }
}
