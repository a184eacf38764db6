//! `ingot as` and `ingot dis`.

use crate::input::{Input, STANDARD_STREAM};
use crate::output::{self, Form};
use ingot_bitcode::ir::Context;
use ingot_diagnostics::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Text, bitcode, or an object with embedded bitcode
    #[arg(default_value = STANDARD_STREAM)]
    input: PathBuf,
    /// The file to write, or - for standard output [default: beside the input]
    #[arg(short)]
    output: Option<PathBuf>,
}

pub fn assemble(arguments: &Arguments) -> Result<()> {
    convert(arguments, Form::Bitcode)
}

pub fn disassemble(arguments: &Arguments) -> Result<()> {
    convert(arguments, Form::Text)
}

fn convert(Arguments { input, output }: &Arguments, form: Form) -> Result<()> {
    let context = Context::default();
    let module = Input::open(input)?.module(&context)?;
    let path = output.clone().unwrap_or_else(|| output::beside(input, form.extension()));
    let written = output::write(&path, &form.encode_module(&context, &module));
    // The end of the process frees them faster.
    std::mem::forget((module, context));
    written
}
