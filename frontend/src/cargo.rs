//! `ingot cargo`.
//!
//! The flags go in through a wrapper of rustc rather than `RUSTFLAGS`, which would replace the flags of the user's
//! configuration, and could not treat optimized crates and build scripts differently.

use crate::clang::{self, major};
use crate::process::{ask, variable};
use crate::rustc::{INNER_RUSTDOC, INNER_WRAPPER};
use crate::support::{Support, names};
use ingot_diagnostics::Result;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) const DETAILS: &str = "\
Any cargo command works, such as build, test, run and install.
Optimized crates are compiled to bitcode, and join the standard library in LTO.
If clang is found and CC is not set, so does C and C++ from build scripts.";

pub fn command(arguments: &[OsString], support: &Support) -> Result<Command> {
    let toolchain = arguments.first().filter(|first| first.as_encoded_bytes().starts_with(b"+"));
    // Only rustup's cargo, which is the one on PATH, understands a toolchain's name.
    let mut command = match variable("CARGO") {
        Some(cargo) if toolchain.is_none() => Command::new(cargo),
        _ => Command::new("cargo"),
    };
    command.args(arguments);
    for (name, inner, ours) in
        [("RUSTC_WRAPPER", INNER_WRAPPER, names::RUSTC), ("RUSTDOC", INNER_RUSTDOC, names::RUSTDOC)]
    {
        if let Some(theirs) = variable(name)
            && !Path::new(&theirs).ends_with(ours)
        {
            command.env(inner, theirs);
        }
        command.env(name, support.file(ours)?);
    }
    // The cc crate reads these names when it builds for the host, and prefers them to the plain ones.
    let tools = [("CC", names::CC), ("CXX", names::CXX), ("AR", names::AR), ("RANLIB", names::RANLIB)];
    let is_set = |tool: &str| variable(tool).or_else(|| variable(&format!("HOST_{tool}"))).is_some();
    if !is_set("CC")
        && let Some(clang) = fitting_clang(toolchain)
    {
        command.env("INGOT_CC", clang);
        for (tool, ours) in tools.into_iter().filter(|(tool, _)| !is_set(tool)) {
            command.env(format!("HOST_{tool}"), support.file(ours)?);
        }
    }
    Ok(command)
}

/// rustc indexes the C objects that it packs into a library, and cannot read bitcode newer than its own LLVM.
fn fitting_clang(toolchain: Option<&OsString>) -> Option<PathBuf> {
    let rustc = variable("RUSTC").unwrap_or_else(|| "rustc".into());
    let rustc_version = ask(Command::new(rustc).args(toolchain).arg("-vV")).ok()?;
    let rustc_llvm = rustc_version.lines().find_map(|line| major(line.strip_prefix("LLVM version: ")?))?;
    let clang = clang::find_up_to(rustc_llvm).ok()?;
    let clang_llvm = major(&ask(Command::new(&clang).arg("-dumpversion")).ok()?)?;
    // Build scripts run in other folders.
    let clang = std::path::absolute(clang).ok()?;
    (clang::OLDEST..=rustc_llvm).contains(&clang_llvm).then_some(clang)
}
