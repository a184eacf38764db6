//! `ingot cache`.

use ingot_diagnostics::Result;
use std::ffi::OsString;

/// Each subcommand's name and options, for help, completions and the manual.
pub fn commands() -> Vec<clap::Command> {
    Vec::new()
}

/// Runs one of [`commands`]. The first argument is its name.
pub fn run(_arguments: Vec<OsString>) -> Result<()> {
    Ok(())
}
