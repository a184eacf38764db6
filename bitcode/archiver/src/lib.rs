//! `ar`, `ranlib` and `nm`. They read the symbols of bitcode without libLLVM, so its version never matters.

mod ar;
mod archive;
mod nm;
mod paths;
mod ranlib;
mod symbols;
mod version;
mod write;

use clap::CommandFactory;
use ingot_diagnostics::Result;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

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
