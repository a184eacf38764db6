//! Keeps LLVM from taking the program's own functions for the C library's, or inventing calls of them.

use crate::engine::Program;
use ingot_bitcode::ir::{Attr, Attribute, AttrsId, Context, GlobalId, Name, Slot};
use ingot_bitcode::symtab::{is_library_function, is_runtime_function};

/// LLVM needs these to have their standard meaning in any program, and expands small calls of them in line.
const ALWAYS_BUILT_IN: [&[u8]; 5] = [b"memcpy", b"memmove", b"memset", b"memcmp", b"bcmp"];

pub struct LibraryNames {
    /// For every definition, so that LLVM invents no call of a function that the program has replaced.
    reserved: Vec<Attribute>,
}

impl LibraryNames {
    pub fn new(program: &Program<'_>) -> Self {
        Self { reserved: reserved_names(program) }
    }

    /// Adds to a function's attributes. `is_replaced` says that its calls reach other code than the library's.
    pub fn mark(&self, program: &Program<'_>, id: GlobalId, is_replaced: bool, mut list: AttrsId) -> AttrsId {
        let context = program.context;
        let global = program.interface(id);
        let name = context.text(global.name);
        if global.is_definition() && !self.reserved.is_empty() {
            list = context.edit_attributes(list, Slot::Function, |set| set.extend_from_slice(&self.reserved));
        }
        // Inlining a comparison into it must not make it call itself.
        if global.is_definition() && name == b"bcmp" {
            list = context.with_attribute(list, Slot::Function, no_builtin(context, name));
        }
        let is_the_programs = is_replaced || global.is_definition();
        if is_the_programs && is_library_function(name) && !ALWAYS_BUILT_IN.contains(&name) {
            list = context.with_attribute(list, Slot::Function, Attribute::Flag(Attr::NoBuiltin));
        }
        list
    }
}

fn reserved_names(program: &Program<'_>) -> Vec<Attribute> {
    let context = program.context;
    let mut reserved = Vec::new();
    for id in program.live().filter(|&id| program.interface(id).is_definition() && program.facts(id).root) {
        let name = program.name(id);
        let name = name.strip_prefix(b"__wrap_").unwrap_or(name);
        if is_runtime_function(name) && is_library_function(name) && !ALWAYS_BUILT_IN.contains(&name) {
            reserved.push(no_builtin(context, name));
        }
    }
    reserved
}

fn no_builtin(context: &Context, name: &[u8]) -> Attribute {
    Attribute::Text(context.name([b"no-builtin-", name].concat()), Name::EMPTY)
}
