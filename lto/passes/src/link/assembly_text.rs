//! Reads what assembly text defines, assigns and gives versions to.

use ingot_bitcode::read::Outline;
use ingot_bitcode::symtab::{assembly_identifiers, assembly_statements, is_runtime_function};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// A module's own assembly text, taken apart.
#[derive(Default)]
pub struct ModuleAssembly {
    /// Each version binding, and the name that it is for.
    pub bindings: BTreeSet<(Vec<u8>, Vec<u8>)>,
    /// The text without those; empty if nothing else is in it.
    pub code: Vec<u8>,
    /// The symbols that it makes other names for something.
    pub assigned: Vec<Vec<u8>>,
    /// It may redirect calls that code generation invents, in a way that cannot be copied to other partitions.
    pub pins_all: bool,
}

impl ModuleAssembly {
    pub fn new(outline: &Outline<'_>) -> Self {
        if outline.asm.is_empty() {
            return Self::default();
        }
        let statements = assembly_statements(&outline.asm);
        let defined: FxHashSet<&[u8]> = statements.iter().flat_map(|statement| statement.definitions()).collect();
        let globals = outline.globals.iter().filter(|global| global.is_emitted());
        let own: FxHashSet<_> = globals.map(|global| outline.symbol_name(global)).collect();
        let is_exported = |name: &[u8]| {
            let mut exports =
                statements.iter().filter(|it| matches!(it.operation(), b".globl" | b".global" | b".weak"));
            exports.any(|it| assembly_identifiers(it.text).any(|word| word == name))
        };
        let mut assembly = Self { code: outline.asm.clone(), ..Self::default() };
        assembly.pins_all = defined.iter().any(|name| is_runtime_function(name) && !is_exported(name));
        assembly.assigned = statements.iter().filter_map(|it| it.assigned_name()).map(Vec::from).collect();
        let is_computed = statements.iter().any(|statement| expands(statement.operation()));
        let mut others = 0;
        for statement in &statements {
            let is_undefined =
                |&name: &&[u8]| !statement.sets_default_version() && !defined.contains(name) && !own.contains(name);
            match statement.versioned_name().filter(is_undefined) {
                Some(_) if is_computed => assembly.pins_all = true,
                Some(name) => {
                    assembly.bindings.insert((statement.text.to_vec(), name.to_vec()));
                    let start = statement.text.as_ptr().addr() - outline.asm.as_ptr().addr();
                    assembly.code[start..][..statement.text.len()].fill(b' ');
                }
                None => others += 1,
            }
        }
        if others == 0 {
            assembly.code.clear();
        }
        assembly
    }
}

/// Whether a directive makes the assembler read other than the text as it stands.
fn expands(directive: &[u8]) -> bool {
    directive.starts_with(b".if") || matches!(directive, b".include" | b".macro" | b".rept" | b".irp" | b".irpc")
}

/// The labels, symbols and macros that a function's inline assembly defines, so that it can be assembled only once.
pub fn defined_by_inline_assembly(text: &[u8]) -> Vec<&[u8]> {
    let mut names = Vec::new();
    let mut repeatable = FxHashSet::default();
    for statement in assembly_statements(text) {
        names.extend(statement.definitions());
        match statement.operation() {
            b".macro" => names.extend(statement.first_operand()),
            // Tracing probes are written so that they can be copied.
            b".ifndef" | b".ifnotdef" | b".purgem" => repeatable.extend(statement.first_operand()),
            _ => {}
        }
    }
    names.retain(|name| !repeatable.contains(name));
    names
}

/// Whether inline assembly may define a name that nothing else does, through a macro, a condition or an operand.
pub fn may_define(text: &[u8], name: &[u8]) -> bool {
    assembly_identifiers(text).any(|word| {
        let stem = word.split(|&byte| byte == b'$').next().unwrap_or(word);
        word == name || stem != word && name.starts_with(stem)
    })
}
