//! Gets source code into bitcode and the bitcode to Ingot, by running clang, cargo and rustc with the right flags.
//!
//! Each front end only builds a [`Command`]; the caller replaces its process with it.

pub mod cargo;
pub mod cc;
mod clang;
mod cuda;
mod route;
pub mod rustc;
mod support;

pub use support::{Support, link, names};

use clap::{Arg, ValueHint};
use ingot_diagnostics::{Diagnostic, Error, Result};
use std::ffi::{OsStr, OsString};
use std::process::{Command, Stdio};

/// Each subcommand's name and options, for help, completions and the manual.
pub fn commands() -> Vec<clap::Command> {
    let wrapper = |name, about, help, details| {
        let words = Arg::new("ARGUMENT").num_args(0..).allow_hyphen_values(true).value_hint(ValueHint::AnyPath);
        clap::Command::new(name).about(about).arg(words.help(help)).after_help(details)
    };
    vec![
        wrapper("cc", "Run clang so that it writes bitcode and links with Ingot", "Passed to clang", cc::DETAILS),
        wrapper("c++", "Run clang++ so that it writes bitcode and links with Ingot", "Passed to clang++", cc::DETAILS),
        wrapper("cargo", "Run cargo so that Ingot optimizes and links all crates", "Passed to cargo", cargo::DETAILS),
    ]
}

/// Replaces this process, so that signals and the exit status reach the caller as they are. Returns only on failure.
pub fn become_command(mut command: Command) -> Error {
    let error = std::os::unix::process::CommandExt::exec(&mut command);
    cannot_run(command.get_program(), &error)
}

fn cannot_run(program: &OsStr, error: &std::io::Error) -> Error {
    Diagnostic::new(format!("cannot run {}: {error}", program.display())).into()
}

/// What a command prints. It is empty if the command fails, which the real run will then explain.
fn ask(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output().map_err(|error| cannot_run(command.get_program(), &error))?;
    Ok(if output.status.success() { String::from_utf8_lossy(&output.stdout).trim().to_owned() } else { String::new() })
}

/// An environment variable. An empty one counts as unset.
fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

fn joined(prefix: &str, value: impl AsRef<OsStr>) -> OsString {
    OsString::from_iter([prefix.as_ref(), value.as_ref()])
}

/// The number that a version starts with.
fn major(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}
