//! Rewrites a module so that LLVM's default target options give the Mach-O object that a compiler would.
//!
//! By default LLVM lists constructors backwards, as ELF's old `.ctors` wants them, and dyld would run them so.

use crate::elf::constructors::{DEFAULT_PRIORITY, Entry, add_slot, take_entries};
use crate::global::Global;
use crate::invocation::Stage;
use crate::machine::Machine;
use crate::module::Module;
use crate::stages::{self, Runner};
use ingot_diagnostics::Result;

pub fn is_format_of(module: &Module) -> bool {
    let triple = module.triple();
    ["apple", "darwin", "macho"].iter().any(|part| triple.contains(part))
}

pub fn prepare(module: &mut Module, machine: &Machine) -> Result<()> {
    // Destructors are registered by constructors, which must join the list before it is lowered.
    stages::run(module, &mut Runner { machine, tools: None }, &Stage::everywhere("lower-global-dtors"))?;
    let mut entries = take_entries(module, c"llvm.global_ctors");
    // Mach-O has one section for all priorities, which order the constructors only within an object.
    entries.sort_by_key(|entry| entry.priority);
    for entry in entries.into_iter().filter(|entry| entry.key.is_none_or(Global::is_emitted)) {
        add_slot(module, &Entry { priority: DEFAULT_PRIORITY, ..entry }, "__DATA,__mod_init_func,mod_init_funcs");
    }
    Ok(())
}
