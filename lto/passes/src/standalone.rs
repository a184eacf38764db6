//! One module as a [`Program`], without a link: others may use, and sometimes replace, whatever is not local to it.

use crate::analysis::{for_each_reference, inline_assembly};
use crate::engine::{Facts, Program, Source, UsedList};
use crate::intrinsics::Declared;
use ingot_bitcode::ir::{Context, Global, GlobalId, Header, Linkage, Module};
use ingot_bitcode::symtab::assembly_identifiers;
use rustc_hash::FxHashSet;

/// What `ingot opt` runs passes on.
pub struct Standalone<'c> {
    pub program: Program<'c>,
    /// The globals after these are intrinsics that were declared in case a pass needs them.
    own_count: usize,
}

impl<'c> Standalone<'c> {
    /// The module must be valid.
    pub fn new(context: &'c Context, mut module: Module) -> Self {
        let own_count = module.globals.len();
        let declared = Declared::new(context, |_, declaration| {
            let existing = module.ids().find(|&id| module[id].name == declaration.name);
            existing.unwrap_or_else(|| module.add(declaration))
        });
        let hidden_uses = hidden_uses(context, &module);
        let sources = vec![Source::new(0, module.header, 0)];
        let mut program = Program::new(context, sources, module.globals.len(), declared, None);
        for (id, global) in program.ids().zip(module.globals) {
            *program.facts_mut(id) = Facts::from_linkage(context, &global);
            program.set_origin(id, (0, id.0));
            program.replace(id, global);
        }
        for id in hidden_uses {
            let facts = program.facts_mut(id);
            facts.root = true;
            facts.used = Some(UsedList::Compiler);
        }
        Self { program, own_count }
    }

    pub fn header(&self) -> &Header {
        &self.program.sources[0].header
    }

    /// A call that a pass has made direct needs a location, if its function has debug info.
    pub fn locate_calls(&mut self) {
        for id in self.program.functions() {
            if self.program.facts(id).modified {
                self.program[id].locate_calls();
            }
        }
    }

    /// What the passes have left.
    pub fn globals(&self) -> Vec<(GlobalId, &Global)> {
        let program = &self.program;
        let mut used = FxHashSet::default();
        for id in program.live() {
            program.for_each_reference(id, |id| {
                used.insert(id);
            });
        }
        let is_spare = |id: GlobalId| id.index() >= self.own_count && program.declared.globals().contains(&id);
        program.live().filter(|&id| !is_spare(id) || used.contains(&id)).map(|id| (id, &program[id])).collect()
    }
}

/// Assembly text and the lists such as `llvm.used` use globals in ways that no pass can follow.
fn hidden_uses(context: &Context, module: &Module) -> Vec<GlobalId> {
    let inline = module.globals.iter().filter_map(|global| inline_assembly(context, global));
    let texts: Vec<Vec<u8>> = inline.chain([module.header.asm.clone()]).collect();
    let words: FxHashSet<&[u8]> = texts.iter().flat_map(|text| assembly_identifiers(text)).collect();
    let mut used: Vec<GlobalId> = module.ids().filter(|&id| words.contains(context.text(module[id].name))).collect();
    for list in module.globals.iter().filter(|global| global.linkage == Linkage::Appending) {
        for_each_reference(context, list, |id| used.push(id));
    }
    used
}
