//! The names under which partitions refer to each other.
//!
//! A definition that another partition uses becomes a hidden global. If its name was local to its module, it gets
//! a suffix from that module's identity, in the `.llvm.N` form that demanglers and profilers know to drop.

use super::plan::Plan;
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
        plan.parts.iter().flat_map(|part| &part.imports).for_each(|id| shared[id.index()] = true);
        let renamed = plan.parts.par_iter().flat_map_iter(|part| {
            let mut counts: FxHashMap<Name, u32> = FxHashMap::default();
            part.definitions
                .iter()
                .chain(&part.imports)
                .for_each(|&id| *counts.entry(program.interface(id).name).or_default() += 1);
            // Inline assembly that is not pinned means the global of a name, and never another module's static.
            let texts: Vec<Vec<u8>> = part.definitions.iter().filter_map(|&id| program.inline_assembly(id)).collect();
            let words = texts.iter().flat_map(|text| assembly_identifiers(text));
            // Some targets put an underscore before each name.
            let words: FxHashSet<&[u8]> =
                words.flat_map(|word| [word, word.strip_prefix(b"_").unwrap_or(word)]).collect();
            let needs_suffix = |&id: &GlobalId| {
                let name = program.interface(id).name;
                let text = program.name(id);
                // A call that LLVM invents must not bind to another module's static function of that name.
                let is_taken =
                    counts[&name] > 1 || name == Name::EMPTY || is_runtime_function(text) || words.contains(text);
                program.facts(id).was_local && (shared[id.index()] || is_taken && !program.facts(id).pinned)
            };
            part.definitions
                .iter()
                .copied()
                .filter(needs_suffix)
                .map(|id| (id, with_suffix(program, id)))
                .collect::<Vec<_>>()
        });
        let mut names: Vec<Name> = program.ids().map(|id| program.interface(id).name).collect();
        renamed.collect::<Vec<_>>().into_iter().for_each(|(id, name)| names[id.index()] = name);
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
