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
use std::path::Path;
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
    if !is_set("CC") && has_fitting_clang(toolchain) {
        for (tool, ours) in tools.into_iter().filter(|(tool, _)| !is_set(tool)) {
            command.env(format!("HOST_{tool}"), support.file(ours)?);
        }
    }
    Ok(command)
}

/// rustc indexes the C objects that it packs into a library, and cannot read bitcode newer than its own LLVM.
fn has_fitting_clang(toolchain: Option<&OsString>) -> bool {
    let Ok(clang) = clang::find() else { return false };
    let rustc = variable("RUSTC").unwrap_or_else(|| "rustc".into());
    let rustc_version = ask(Command::new(rustc).args(toolchain).arg("-vV")).unwrap_or_default();
    let rustc_llvm = rustc_version.lines().find_map(|line| major(line.strip_prefix("LLVM version: ")?));
    let clang_llvm = ask(Command::new(clang).arg("-dumpversion")).ok().and_then(|version| major(&version));
    clang_llvm.is_some_and(|version| version >= clang::OLDEST) && clang_llvm <= rustc_llvm
}
