//! `ingot opt`: takes a module through Ingot's IR and back.

use clap::{Parser, ValueEnum};
use ingot_bitcode::ir::Context;
use ingot_bitcode::{read, verify, write};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::write_file;
use ingot_linker_core::embedded_bitcode;
use std::ffi::OsString;
use std::fmt::Display;
use std::path::PathBuf;

/// Reads LLVM 22 bitcode into Ingot's IR, runs passes on it, and writes it back.
#[derive(Parser)]
#[command(name = "ingot opt", bin_name = "ingot opt")]
pub struct Arguments {
    /// A bitcode file, or an ELF object with embedded bitcode
    input: PathBuf,
    /// The bitcode file to write; without it, nothing is written
    #[arg(short)]
    output: Option<PathBuf>,
    /// The passes to run; also spelled -passes
    #[arg(long, value_delimiter = ',')]
    passes: Vec<Pass>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Pass {
    /// Check that the module is well formed. Every run does so first.
    Verify,
}

pub fn run(arguments: impl Iterator<Item = OsString>) -> Result<()> {
    let arguments = Arguments::parse_from(arguments.map(with_two_dashes));
    let name = arguments.input.display();
    let unreadable = |cause: &dyn Display| Diagnostic::new(format!("cannot read {name}: {cause}"));
    let bytes = std::fs::read(&arguments.input).map_err(|error| unreadable(&error))?;
    let file = read::File::read(embedded_bitcode(&bytes).unwrap_or(&bytes)).map_err(|error| unreadable(&error))?;
    let [outline] = &file.modules[..] else {
        return Err(unreadable(&"it holds several modules").remedy("take one out with llvm-modextract").into());
    };
    let context = Context::default();
    let module = read::read_module(&context, outline).map_err(|error| unreadable(&error))?;
    for pass in [Pass::Verify].iter().chain(&arguments.passes) {
        match pass {
            Pass::Verify => verify::verify_module(&context, &module).map_err(|fault| unreadable(&fault))?,
        }
    }
    let Some(output) = arguments.output else { return Ok(()) };
    write_file(&output, &write::write_module(&context, &module))
}

/// LLVM's tools take long options with one dash.
fn with_two_dashes(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(text) if text.starts_with("-passes") => format!("-{text}").into(),
        _ => argument,
    }
}
