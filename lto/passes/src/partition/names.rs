//! The names under which partitions refer to each other.
//!
//! A definition that another partition uses becomes a hidden global. If its name was local to its module, it gets
//! a suffix from that module's identity, in the `.llvm.N` form that demanglers and profilers know to drop.

use super::plan::{Part, Plan};
use crate::engine::Program;
use ingot_bitcode::ir::{GlobalId, Name};
use ingot_bitcode::symtab::{assembly_identifiers, is_runtime_function};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Names {
    shared: Vec<bool>,
    names: Vec<Name>,
}

impl Names {
    pub fn new(program: &Program<'_>, plan: &Plan) -> Self {
        let mut shared = vec![false; program.len()];
        for id in plan.parts.iter().flat_map(|part| &part.imports) {
            shared[id.index()] = true;
        }
        let renamed: Vec<_> = plan.parts.par_iter().flat_map_iter(|part| renamed_in(program, part, &shared)).collect();
        let mut names: Vec<Name> = program.ids().map(|id| program.interface(id).name).collect();
        for (id, name) in renamed {
            names[id.index()] = name;
        }
        Self { shared, names }
    }

    /// Whether a partition other than its own uses the global.
    pub fn is_shared(&self, id: GlobalId) -> bool {
        self.shared[id.index()]
    }

    pub fn of(&self, id: GlobalId) -> Name {
        self.names[id.index()]
    }
}

/// The definitions of a partition that cannot keep their names, and their new ones.
fn renamed_in(program: &Program<'_>, part: &Part, shared: &[bool]) -> Vec<(GlobalId, Name)> {
    let mut counts: FxHashMap<Name, u32> = FxHashMap::default();
    for &id in part.definitions.iter().chain(&part.imports) {
        *counts.entry(program.interface(id).name).or_default() += 1;
    }
    // Inline assembly that is not pinned means the global of a name, and never another module's static.
    let texts: Vec<Vec<u8>> = part.definitions.iter().filter_map(|&id| program.inline_assembly(id)).collect();
    let mut words: FxHashSet<&[u8]> = FxHashSet::default();
    for word in texts.iter().flat_map(|text| assembly_identifiers(text)) {
        words.insert(word);
        // Some targets put an underscore before each name.
        if let Some(bare) = word.strip_prefix(b"_") {
            words.insert(bare);
        }
    }
    let mut renamed = Vec::new();
    for &id in &part.definitions {
        let name = program.interface(id).name;
        let text = program.name(id);
        // A call that LLVM invents must not bind to another module's static function of that name.
        let is_taken = counts[&name] > 1 || name == Name::EMPTY || is_runtime_function(text) || words.contains(text);
        if program.facts(id).was_local && (shared[id.index()] || is_taken && !program.facts(id).pinned) {
            renamed.push((id, with_suffix(program, id)));
        }
    }
    renamed
}

fn with_suffix(program: &Program<'_>, id: GlobalId) -> Name {
    let stem = match program.name(id) {
        [] => format!("anon.{}", program.origin(id).1).into_bytes(),
        // The assembler would keep such a name out of the symbol table.
        [1, b'.', b'L', rest @ ..] | [b'.', b'L', rest @ ..] | [1, b'L' | b'l', rest @ ..] => {
            [b"local.", rest].concat()
        }
        name => name.to_vec(),
    };
    program.context.name([stem, format!(".llvm.{}", program.source(id).identity).into_bytes()].concat())
}
