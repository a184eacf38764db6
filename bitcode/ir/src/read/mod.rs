//! Bitcode to IR.
//!
//! Reading has three stages, so that a link pays only for what it uses: [`File`] outlines the modules,
//! [`ModuleReader::open`] interns what one module's functions share, and [`ModuleReader::load_body`] decodes one
//! function. Bodies can be decoded on any thread, in any order, or never.

mod attributes;
mod constants;
mod fields;
mod function;
mod instruction;
mod metadata;
mod module;
mod operands;
mod outline;
mod split;
mod types;
mod upgrade;

pub use module::{ModuleReader, Options};
pub use outline::{File, GlobalRecord, Outline};
pub(crate) use outline::{GlobalFields, llvm_version};
pub use split::map_modules;

use crate::Result;
use crate::ir::{Context, GlobalId, Module};
use rayon::prelude::*;

/// Reads a whole module, its bodies in parallel. As in LLVM, attributes that do not fit their types are dropped.
pub fn read_module(context: &Context, outline: &Outline<'_>) -> Result<Module> {
    let ids: Vec<GlobalId> = (0..outline.globals.len()).map(GlobalId::new).collect();
    let reader = ModuleReader::open(context, outline, &ids, Options::default())?;
    let globals = (0..ids.len()).into_par_iter().map(|index| {
        let mut global = reader.global(index)?;
        reader.load_body(index, &mut global)?;
        upgrade::drop_incompatible_attributes(context, &mut global);
        Ok(global)
    });
    // Collected in two steps so that the error reported does not depend on thread timing.
    let globals = globals.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
    Ok(Module { header: reader.header().clone(), globals })
}
