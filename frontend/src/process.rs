//! Running other programs, and the arguments and environment that they get.

use ingot_diagnostics::{Diagnostic, Error, Result};
use std::ffi::{OsStr, OsString};
use std::process::{Command, Stdio};

/// Replaces this process, so that signals and the exit status reach the caller as they are. Returns only on failure.
pub fn become_command(mut command: Command) -> Error {
    let error = std::os::unix::process::CommandExt::exec(&mut command);
    cannot_run(command.get_program(), &error)
}

pub fn cannot_run(program: &OsStr, error: &std::io::Error) -> Error {
    Diagnostic::new(format!("cannot run {}: {error}", program.display())).into()
}

/// What a command prints. It is empty if the command fails, which the real run will then explain.
pub fn ask(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output().map_err(|error| cannot_run(command.get_program(), &error))?;
    Ok(if output.status.success() { String::from_utf8_lossy(&output.stdout).trim().to_owned() } else { String::new() })
}

/// An environment variable. An empty one counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

pub fn joined(prefix: &str, value: impl AsRef<OsStr>) -> OsString {
    OsString::from_iter([prefix.as_ref(), value.as_ref()])
}
