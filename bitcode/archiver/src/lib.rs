//! `ar`, `ranlib` and `nm`. They read the symbols of bitcode without libLLVM, so its version never matters.

mod ar;
mod archive;
mod nm;
mod ranlib;
mod symbols;
mod write;

use clap::CommandFactory;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::print;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

/// libtool and other scripts choose their flags by the word GNU.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (Ingot, compatible with GNU binutils)");

/// Each subcommand's name and options, for help, completions and the manual.
pub fn commands() -> Vec<clap::Command> {
    vec![ar::command(), ranlib::Arguments::command(), nm::Arguments::command()]
}

/// Runs one of [`commands`]. The first argument is its name.
pub fn run(arguments: Vec<OsString>) -> Result<()> {
    let words: Vec<OsString> = ingot_files::response::expand(arguments)?.into_iter().map(OsString::from_vec).collect();
    match words.first().and_then(|name| name.to_str()) {
        Some("ar") => ar::run(&words[1..]),
        Some("ranlib") => ranlib::run(words),
        _ => nm::run(words),
    }
}

fn as_path(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name))
}

fn as_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

fn cannot_read(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {error}", path.display()))
}
