//! Keeps account of what becomes of each definition, when the link is to be explained.

use crate::analysis::function_size;
use crate::engine::Program;
use ingot_bitcode::ir::GlobalId;
use ingot_bitcode::symtab::State;
use ingot_diagnostics::remarks::{Backend, Definition, Outcome};
use ingot_lto_interface::Input;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Remarks {
    definitions: Vec<Definition>,
    positions: FxHashMap<GlobalId, usize>,
}

impl Remarks {
    /// Starts from the program as it was loaded.
    pub fn open(program: &Program<'_>, inputs: &[Input<'_>]) -> Self {
        let mut remarks = Self::default();
        let mut loaded = FxHashSet::default();
        for id in program.live().filter(|&id| program.interface(id).is_definition()) {
            let name = program.source_name(id);
            let input = program.source(id).input;
            let name = name.strip_prefix(b"\x01").unwrap_or(name);
            let interface = program.interface(id);
            let data = match interface.variable() {
                Some(_) => program.layout.size(program.context, interface.value_type),
                None => None,
            };
            loaded.insert((input, name));
            remarks.positions.insert(id, remarks.definitions.len());
            remarks.definitions.push(Definition {
                name: name.to_vec(),
                input: inputs[input].name.to_owned(),
                outcome: Outcome::Removed,
                size_before: size(program, id),
                data_bytes: data.unwrap_or(0),
                ..Definition::default()
            });
        }
        for (number, input) in inputs.iter().enumerate() {
            for (symbol, resolution) in input.table.symbols.iter().zip(input.resolutions) {
                let is_defined = resolution.prevailing && symbol.state != State::Undefined;
                if is_defined && !loaded.contains(&(number, &symbol.name[..])) {
                    remarks.definitions.push(Definition {
                        name: symbol.name.to_vec(),
                        input: input.name.to_owned(),
                        ..Definition::default()
                    });
                }
            }
        }
        remarks
    }

    pub fn inlined(&mut self, callee: GlobalId, caller: GlobalId, size: u32) {
        if let (Some(&callee), Some(&caller)) = (self.positions.get(&callee), self.positions.get(&caller)) {
            self.definitions[callee].inlined_into.push(caller);
            self.definitions[callee].inlined_size += u64::from(size);
        }
    }

    pub fn merged(&mut self, twin: GlobalId, survivor: GlobalId) {
        if let (Some(&twin), Some(&survivor)) = (self.positions.get(&twin), self.positions.get(&survivor)) {
            self.definitions[twin].outcome = Outcome::Merged(survivor);
        }
    }

    /// `reason` says why the function goes to libLLVM, if it does.
    pub fn compiled(&mut self, function: GlobalId, reason: Option<&'static str>) {
        if let Some(&position) = self.positions.get(&function) {
            self.definitions[position].backend = Some(reason.map_or(Backend::Ingot, Backend::Llvm));
        }
    }

    /// Ends with the program as the passes left it.
    pub fn close(mut self, program: &Program<'_>) -> Vec<Definition> {
        for (&id, &position) in self.positions.iter().filter(|(id, _)| program.facts(**id).live) {
            let definition = &mut self.definitions[position];
            definition.size_after = size(program, id);
            if definition.outcome == Outcome::Removed {
                definition.outcome = Outcome::Kept;
            }
        }
        self.definitions
    }
}

fn size(program: &Program<'_>, id: GlobalId) -> u32 {
    function_size(program, id).unwrap_or(0)
}
