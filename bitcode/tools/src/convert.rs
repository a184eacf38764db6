//! `ingot as` and `ingot dis`.

use crate::input::{Input, STANDARD_STREAM};
use crate::output::{self, Form};
use ingot_bitcode::ir::{Attr, Context, Global, Slot};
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
    let mut module = Input::open(input)?.module(&context)?;
    for global in &mut module.globals {
        reset_if_intrinsic(&context, global);
    }
    let path = output.clone().unwrap_or_else(|| output::beside(input, form.extension()));
    let written = output::write(&path, &form.encode_module(&context, &module));
    // The end of the process frees them faster.
    std::mem::forget((module, context));
    written
}

/// LLVM's reader gives each intrinsic the attributes of its own table, and so takes away those that a compiler had
/// inferred. No entry there has `mustprogress`, and few have `nofree` or `nosync` without `nocallback`.
fn reset_if_intrinsic(context: &Context, global: &mut Global) {
    if context.text(global.name).starts_with(b"llvm.") {
        let own = context.attributes(global.attributes, Slot::Function);
        let only_reads = own.int(Attr::Memory).is_some_and(|effects| effects & 0xAAA == 0);
        let inferred = [Attr::MustProgress, Attr::NoFree, Attr::NoSync];
        let count = if only_reads && !own.has(Attr::NoCallback) { inferred.len() } else { 1 };
        global.attributes = context.without_attributes(global.attributes, Slot::Function, &inferred[..count]);
    }
}
