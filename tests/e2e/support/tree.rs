//! The repository's own files.

use super::repository;

#[track_caller]
pub fn read(file: impl AsRef<str>) -> String {
    let file = file.as_ref();
    std::fs::read_to_string(repository().join(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
}

/// At any depth, in order, and named from the repository's root.
pub fn files_in(folder: &str, extension: &str) -> Vec<String> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(repository().join(folder)).unwrap().map(Result::unwrap) {
        let name = format!("{folder}/{}", entry.file_name().to_string_lossy());
        if entry.file_type().unwrap().is_dir() {
            files.extend(files_in(&name, extension));
        } else if entry.path().extension().is_some_and(|found| found == extension) {
            files.push(name);
        }
    }
    files.sort();
    files
}
