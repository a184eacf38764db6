//! The files that LLVM's options name, which shape the code as much as the options do.
//!
//! libLLVM does not say which of its options take a path, so every value that is the name of a file counts as one. A
//! wrong guess costs only a cache miss.

use ingot_codegen::Key;
use serde::{Deserialize, Serialize};
use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt};

#[derive(Clone, Hash, PartialEq, Serialize, Deserialize)]
pub struct NamedFile {
    pub path: String,
    /// `None` if it cannot be read, or only once, as a pipe can.
    pub contents: Option<Key>,
}

/// The files that the options name at this moment.
pub fn named_by(options: &[String]) -> Vec<NamedFile> {
    let mut files = Vec::new();
    for path in values(options) {
        let Ok(metadata) = fs::metadata(path) else { continue };
        // Options name folders and devices to write to.
        if metadata.is_dir() || metadata.file_type().is_char_device() {
            continue;
        }
        let bytes = if metadata.is_file() { fs::read(path).ok() } else { None };
        files.push(NamedFile { path: path.to_owned(), contents: bytes.map(|bytes| Key::of_bytes(&bytes)) });
    }
    files
}

/// Changes whenever one of the files is written or replaced, and is cheaper than reading them.
pub fn versions(options: &[String]) -> Key {
    let files = values(options).into_iter().filter_map(|path| fs::metadata(path).ok()).filter(fs::Metadata::is_file);
    Key::of(files.map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec())).collect::<Vec<_>>())
}

/// What follows an option's `=` or is a word of its own, and each member if that is a list.
fn values(options: &[String]) -> Vec<&str> {
    let mut values = Vec::new();
    for option in options {
        let value = match option.split_once('=') {
            _ if !option.starts_with('-') => option,
            Some((_, value)) => value,
            None => continue,
        };
        values.push(value);
        if value.contains(',') {
            values.extend(value.split(','));
        }
    }
    values
}
