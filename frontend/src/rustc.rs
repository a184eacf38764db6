//! The stand-ins for rustc and rustdoc that `ingot cargo` has cargo run.

use crate::process::{ask, joined, variable};
use crate::route::{Route, is_bare_metal};
use crate::support::{Support, names};
use ingot_diagnostics::{Diagnostic, Result};
use std::ffi::OsString;
use std::io::Write;
use std::process::Command;

/// What `RUSTC_WRAPPER` and `RUSTDOC` were before `ingot cargo` took them.
pub(crate) const INNER_WRAPPER: &str = "INGOT_RUSTC_WRAPPER";
pub(crate) const INNER_RUSTDOC: &str = "INGOT_RUSTDOC";

/// The first argument is the real rustc. Returns `None` if nothing is left to run.
pub fn rustc_command(arguments: &[OsString], support: &Support) -> Result<Option<Command>> {
    let mut words = variable(INNER_WRAPPER).into_iter().chain(arguments.first().cloned());
    let program = words.next().ok_or_else(|| Diagnostic::new(format!("{} is only for cargo to run", names::RUSTC)))?;
    let mut command = Command::new(program);
    command.args(words);
    let arguments = arguments.get(1..).unwrap_or_default();
    if arguments == ["-vV"] {
        // cargo names its files after this text, so ours and those of a plain build are never taken for each other.
        let version = ask(command.args(arguments))?;
        if version.is_empty() {
            return Ok(Some(command));
        }
        let _ = writeln!(std::io::stdout(), "{version}\nlinker: ingot");
        return Ok(None);
    }
    add_flags(&mut command, arguments, true, support)?;
    Ok(Some(command))
}

/// Documentation tests are linked against the crate's bitcode.
pub fn rustdoc_command(arguments: &[OsString], support: &Support) -> Result<Command> {
    let mut command = Command::new(variable(INNER_RUSTDOC).unwrap_or_else(|| "rustdoc".into()));
    if arguments.iter().any(|argument| argument == "--test") {
        add_flags(&mut command, arguments, false, support)?;
    } else {
        command.args(arguments);
    }
    Ok(command)
}

fn add_flags(command: &mut Command, arguments: &[OsString], may_optimize: bool, support: &Support) -> Result<()> {
    let words = normalized(arguments);
    let values = |prefix| words.iter().filter_map(move |word| word.to_str()?.strip_prefix(prefix));
    let host = format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS);
    let triple = values("--target=").next_back().unwrap_or(&host);
    let linker_flags = values("-Clink-arg=").chain(values("-Clink-args=").flat_map(str::split_whitespace));
    let route = Route::choose(triple, linker_flags);
    let is_firmware = is_bare_metal(triple) && route == Route::Elf;
    let is_linux = triple.contains("-linux") && !triple.contains("android");
    if !is_firmware && !is_linux || values("--crate-name=").next().is_none() {
        command.args(arguments);
        return Ok(());
    }
    // rustc would do LTO of its own, and leave Ingot one finished file.
    let is_lto = |word: &&OsString| word.to_str().is_some_and(|word| word == "-Clto" || word.starts_with("-Clto="));
    command.args(words.iter().filter(|word| !is_lto(word)));
    // Unoptimized crates, as build scripts and procedural macros are, gain nothing from LTO and build faster without.
    let optimizes = may_optimize && values("-Copt-level=").next_back().is_some_and(|level| level != "0");
    let link_argument = |flag: OsString| joined("-Clink-arg=", flag);
    // Without an operating system, rustc runs the linker itself, unless the build names a compiler driver.
    let has_driver = values("-Clinker=").next_back().is_some_and(|name| name.contains("cc") || name.contains("clang"));
    if is_firmware && !has_driver {
        command.args([joined("-Clinker=", support.program()?), "-Clinker-flavor=ld".into()]);
        command.arg(if optimizes { "-Clinker-plugin-lto" } else { "-Clink-arg=--no-rlib-lto" });
    } else if route == Route::AsNamed {
        command.args(optimizes.then_some("-Clinker-plugin-lto"));
    } else if route == Route::Elf {
        // Every version of gcc and clang looks for `ld.bfd` in a -B folder, and rustc's own has only `ld.lld`.
        let folder = support.file(names::LINKER)?.with_file_name("");
        command.args([joined("-B", folder), "-fuse-ld=bfd".into()].map(link_argument));
        // A dependency's bitcode would otherwise have the whole standard library compiled again.
        command.arg(if optimizes { "-Clinker-plugin-lto" } else { "-Clink-arg=-Wl,--no-rlib-lto" });
    } else if optimizes {
        command.arg(joined("-Clinker-plugin-lto=", support.plugin()?));
    } else {
        command.arg(link_argument(joined("-Wl,-plugin=", support.plugin()?)));
    }
    Ok(())
}

/// Gives the options that matter here one spelling: `-Cname=value`, `--target=value` and `--crate-name=value`.
fn normalized(arguments: &[OsString]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        let prefix = match argument.to_str() {
            Some("-C" | "--codegen") => Some("-C"),
            Some("--target") => Some("--target="),
            Some("--crate-name") => Some("--crate-name="),
            _ => None,
        };
        if let Some(prefix) = prefix
            && let Some(value) = arguments.next()
        {
            words.push(joined(prefix, value));
        } else {
            words.push(argument.clone());
        }
    }
    words
}
