//! The subcommands that work on IR.

mod opt;

use clap::CommandFactory;
use ingot_diagnostics::Result;
use std::ffi::OsString;

/// Each subcommand's name and options, for help, completions and the manual.
pub fn commands() -> Vec<clap::Command> {
    vec![opt::Arguments::command().name("opt")]
}

/// Runs one of [`commands`]. The first argument is its name.
pub fn run(arguments: Vec<OsString>) -> Result<()> {
    opt::run(arguments.into_iter())
}
