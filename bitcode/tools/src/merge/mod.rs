//! `ingot merge`: several modules become one, by the rules of a link, but nothing is optimized or left out.
//!
//! Constants name globals by id, and only the bitcode reader can give them other ids. So each module is written and
//! read again, with the ids that its globals have in the result.

mod header;
mod part;
mod symbols;

use crate::input::{Input, STANDARD_STREAM};
use crate::output::{self, Form};
use ingot_bitcode::ir::{Context, Dialect, Global, GlobalId, Module};
use ingot_bitcode::read::{File, ModuleReader, Options};
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use ingot_llvm::Llvm;
use part::{Part, unreadable};
use rayon::prelude::*;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Text, bitcode, or objects with embedded bitcode
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// The file to write
    #[arg(short, default_value = STANDARD_STREAM)]
    output: PathBuf,
    /// Write text instead of bitcode
    #[arg(short = 'S')]
    text: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let context = Context::default();
    let inputs = arguments.inputs.par_iter().map(|path| {
        let input = Input::open(path)?;
        let encode = |module: &Module| {
            (input.name.clone(), Form::Bitcode.encode_module(&context, module), module.header.dialect)
        };
        Ok(input.modules(&context, "")?.iter().map(encode).collect::<Vec<_>>())
    });
    let encoded = in_one_dialect(Error::gather(inputs.collect::<Vec<_>>())?.concat())?;
    let ids = symbols::assign_ids(&encoded)?;
    let parts = encoded.par_iter().zip(&ids).map(|((name, bytes), ids)| {
        let module = read_with_ids(&context, bytes, ids).map_err(|error| unreadable(name, &error))?;
        Ok(Part { name: name.clone(), module })
    });
    let parts = Error::gather(parts.collect::<Vec<_>>())?;
    let header = header::merge(&context, &parts, &Reporter::default())?;
    let module = Module { header, globals: symbols::resolve(&context, &parts, &ids)? };
    ingot_bitcode::verify::verify_module(&context, &module)
        .map_err(|fault| Diagnostic::new(format!("the modules do not fit together: {fault}")))?;
    output::write(&arguments.output, &Form::text_if(arguments.text).encode_module(&context, &module))
}

/// Has libLLVM upgrade the modules if their dialects differ. It may be newer than any of them, so it takes them all.
fn in_one_dialect(modules: Vec<(String, Vec<u8>, Dialect)>) -> Result<Vec<(String, Vec<u8>)>> {
    let newest = modules.iter().map(|&(.., dialect)| dialect).max().unwrap_or_default();
    if modules.iter().all(|&(.., dialect)| dialect == newest) {
        return Ok(modules.into_iter().map(|(name, bytes, _)| (name, bytes)).collect());
    }
    let llvm = Llvm::load(None, newest.major(), &[])?;
    Error::gather(modules.into_iter().map(|(name, bytes, _)| Ok((name.clone(), llvm.upgrade(&name, &bytes)?))))
}

fn read_with_ids(context: &Context, bytes: &[u8], ids: &[GlobalId]) -> ingot_bitcode::Result<Module> {
    let file = File::read(bytes)?;
    let reader = ModuleReader::open(context, &file.modules[0], ids, Options::default())?;
    let globals = (0..ids.len()).map(|index| {
        let mut global: Global = reader.global(index)?;
        reader.load_body(index, &mut global)?;
        Ok(global)
    });
    Ok(Module { header: reader.header().clone(), globals: globals.collect::<ingot_bitcode::Result<_>>()? })
}
