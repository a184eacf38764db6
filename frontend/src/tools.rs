//! The tools that build systems look for beside a compiler, on `PATH` or with `-print-prog-name`.
//!
//! Ingot is the archiver itself. The others read what one release of clang writes, so Ingot stands in for them and runs
//! those of the clang that `ingot cc` would run.

use crate::cc::{self, Language};
use crate::clang;
use crate::process::ask;
use crate::support::Support;
use ingot_diagnostics::{Diagnostic, Result};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The subcommand that a program of this name is, with or without `ingot-` before it.
pub fn subcommand(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix("ingot-").unwrap_or(name) {
        "cc" | "clang" => "cc",
        "c++" | "clang++" => "c++",
        "ar" | "llvm-ar" => "ar",
        "ranlib" | "llvm-ranlib" => "ranlib",
        "nm" | "llvm-nm" => "nm",
        _ => return None,
    })
}

/// The command that a program of this name stands for, if it is one of clang's tools.
pub fn command(name: &str, arguments: &[OsString], support: &Support) -> Option<Result<Command>> {
    let name = name.strip_prefix("ingot-").unwrap_or(name);
    match name {
        "clang-scan-deps" => Some(scanner(arguments, support)),
        "llvm-cov" | "llvm-profdata" => Some(find(name, "llvm").map(|tool| {
            let mut command = Command::new(tool);
            command.args(arguments);
            command
        })),
        _ => None,
    }
}

/// The scanner runs no compiler, but acts on the command after `--` as clang would. That must be clang's own, since
/// its path leads to the headers, and some flags are errors without `-flto`.
fn scanner(arguments: &[OsString], support: &Support) -> Result<Command> {
    let mut command = Command::new(find("clang-scan-deps", "clang-tools")?);
    let start = arguments.iter().position(|word| word == "--").map_or(arguments.len(), |dashes| dashes + 1);
    let (own, compile) = arguments.split_at(start);
    command.args(own);
    let compiler = compile.first().and_then(|path| Path::new(path).file_name()?.to_str());
    let language = match compiler.filter(|name| name.starts_with("ingot-")).and_then(subcommand) {
        Some("cc") => Language::C,
        Some("c++") => Language::Cxx,
        _ => {
            command.args(compile);
            return Ok(command);
        }
    };
    let clang = cc::command(language, &compile[1..], support)?;
    command.arg(clang.get_program()).args(clang.get_args());
    Ok(command)
}

/// `package` is Debian's, without its version.
fn find(name: &str, package: &str) -> Result<PathBuf> {
    let clang = clang::find()?;
    let version = ask(Command::new(&clang).arg("-dumpversion"))?;
    let major = version.split('.').next().unwrap_or_default();
    // clang looks beside itself and then on PATH, where the plain name may be another release's.
    for candidate in [format!("{name}-{major}"), name.to_owned()] {
        let answer = ask(Command::new(&clang).arg(format!("-print-prog-name={candidate}")))?;
        if let Some(tool) = clang::locate(answer.as_ref()).or_else(|| clang::locate(candidate.as_ref())) {
            return Ok(tool);
        }
    }
    let problem = Diagnostic::new(format!("cannot find the {name} of {}", clang.display()));
    Err(problem.remedy(format!("install it ({package}-{major} on Debian)")).into())
}
