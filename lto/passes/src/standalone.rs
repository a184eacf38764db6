//! One module as a [`Program`], without a link: others may use, and sometimes replace, whatever is not local to it.

use crate::analysis::{for_each_reference, inline_assembly};
use crate::intrinsics::{Declared, Intrinsic};
use crate::program::{Facts, Program, Source, UsedList, is_gpu};
use crate::recall::Sight;
use ingot_bitcode::ir::{Context, DataLayout, Global, GlobalId, Header, Linkage, Module};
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
        let mut program = Program {
            context,
            layout: DataLayout::parse(&module.header.data_layout).into(),
            is_for_gpu: is_gpu(&module.header.triple),
            facts: (0..).zip(&module.globals).map(|(index, global)| facts_of(context, index, global)).collect(),
            sources: vec![Source {
                input: 0,
                header: std::mem::take(&mut module.header),
                identity: 0,
                version_bindings: Vec::new(),
                removed_variables: Vec::new(),
            }],
            module,
            constructors: Vec::new(),
            destructors: Vec::new(),
            declared,
            notebook: None,
            originals: None,
            sight: Sight::Plain,
            faces: Vec::new(),
        };
        mark_hidden_users(&mut program);
        Self { program, own_count }
    }

    pub fn header(&self) -> &Header {
        &self.program.sources[0].header
    }

    /// What the passes have left.
    pub fn globals(&self) -> Vec<(GlobalId, &Global)> {
        let program = &self.program;
        let mut used = FxHashSet::default();
        program.live().for_each(|id| for_each_reference(program.context, &program[id], |id| _ = used.insert(id)));
        let is_spare = |id: GlobalId| id.index() >= self.own_count && program.declared.globals().contains(&id);
        program.live().filter(|&id| !is_spare(id) || used.contains(&id)).map(|id| (id, &program[id])).collect()
    }
}

/// For passes that add to the program.
impl Program<'_> {
    /// The live global that goes by a name in all modules.
    pub fn find(&self, name: impl AsRef<[u8]>) -> Option<GlobalId> {
        let name = self.context.name(name);
        self.live().find(|&id| self[id].name == name && !self.facts(id).was_local)
    }

    /// Adds a declaration or a local definition, which counts as coming from the same file as `beside`.
    pub fn add(&mut self, mut global: Global, beside: GlobalId) -> GlobalId {
        global.dso_local |= global.linkage.is_local();
        // No record of that file has so high a position, and names are made from it.
        let origin = (self.facts(beside).origin.0, (1 << 31) + self.len() as u32);
        let environment = self.facts(beside).environment;
        self.facts.push(Facts { origin, environment, ..facts_of(self.context, 0, &global) });
        self.module.add(global)
    }
}

fn facts_of(context: &Context, index: u32, global: &Global) -> Facts {
    let linkage = global.linkage;
    let is_defined = global.is_definition();
    let may_be_dropped = linkage.is_local()
        || matches!(linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::AvailableExternally);
    let exact = is_defined && (linkage.is_local() || linkage == Linkage::External);
    let is_constant = global.variable().is_some_and(|variable| variable.constant && !variable.externally_initialized);
    Facts {
        live: true,
        origin: (0, index),
        root: is_defined && !may_be_dropped,
        exact,
        was_local: linkage.is_local(),
        was_odr: linkage.is_odr(),
        immutable: is_constant && (exact || is_defined && linkage.is_odr()),
        intrinsic: global.function().and_then(|_| Intrinsic::named(context.text(global.name))),
        ..Facts::default()
    }
}

/// Assembly text and the lists such as `llvm.used` use globals in ways that no pass can follow.
fn mark_hidden_users(program: &mut Program<'_>) {
    let context = program.context;
    let inline = program.module.globals.iter().filter_map(|global| inline_assembly(context, global));
    let texts: Vec<Vec<u8>> = inline.chain([program.sources[0].header.asm.clone()]).collect();
    let words: FxHashSet<&[u8]> = texts.iter().flat_map(|text| assembly_identifiers(text)).collect();
    let mut used: Vec<GlobalId> = program.live().filter(|&id| words.contains(context.text(program[id].name))).collect();
    for list in program.module.globals.iter().filter(|global| global.linkage == Linkage::Appending) {
        for_each_reference(context, list, |id| used.push(id));
    }
    for id in used {
        let facts = program.facts_mut(id);
        facts.root = true;
        facts.used = Some(UsedList::Compiler);
    }
}
