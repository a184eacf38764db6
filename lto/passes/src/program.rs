//! The whole program: one module of all inputs, and what the link knows about each global beyond its IR.

use crate::analysis::Heat;
use crate::inline::Inlining;
use crate::intrinsics::{Declared, Intrinsic};
use crate::recall::{Memo, Notebook, Originals, Sight};
use crate::removed::RemovedVariable;
use ingot_bitcode::ir::{
    Attr, AttributeSet, Body, ConstId, Context, DataLayout, Global, GlobalId, Header, InstId, Module, Slot, Value,
};
use ingot_bitcode::symtab::is_library_function;
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

pub struct Program<'c> {
    pub context: &'c Context,
    pub layout: Arc<DataLayout>,
    /// Dead globals stay as empty declarations, because ids are positions.
    pub module: Module,
    pub facts: Vec<Facts>,
    pub sources: Vec<Source>,
    /// Priority and function, in input order.
    pub constructors: Vec<(ConstId, ConstId)>,
    pub destructors: Vec<(ConstId, ConstId)>,
    pub declared: Declared,
    pub(crate) is_for_gpu: bool,
    /// Both are present if the link keeps notes, and bodies may then be stubs. It keeps none if it has passes other than
    /// the standard ones.
    pub(crate) notebook: Option<&'c Notebook>,
    pub(crate) originals: Option<&'c dyn Originals>,
    pub(crate) sight: Sight,
    /// The fingerprint of each global's face, as far as it is known. Empty without notes.
    pub(crate) faces: Vec<AtomicU64>,
}

pub fn is_gpu(triple: &str) -> bool {
    triple.starts_with("nvptx")
}

/// One module of one input.
pub struct Source {
    pub input: usize,
    pub header: Header,
    /// Tells this module's locals from others of the same name. It depends on no content, so edits leave it alone.
    pub identity: u64,
    /// The `.symver` lines that govern all its code. The header's assembly is without them.
    pub(crate) version_bindings: Vec<u8>,
    /// The variables that debug info must describe without their storage.
    pub(crate) removed_variables: Vec<RemovedVariable>,
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub live: bool,
    /// The module that defines or first declares it, and its position there.
    pub origin: (u32, u32),
    /// Something outside the IR uses it, so it stays and has users that no pass can see.
    pub root: bool,
    /// The list that names it, if any.
    pub used: Option<UsedList>,
    /// This definition is the one that will run.
    pub exact: bool,
    /// Its name was local to its module, so another global may have it too.
    pub was_local: bool,
    /// It was an inline function or a template, so every module that uses it had a copy.
    pub was_odr: bool,
    /// Assembly text ties it to its module: it must stay in that module's partition, under its own name.
    pub pinned: bool,
    /// Its address may be out of reach of other files' code, or mean another version there.
    pub(crate) is_confined: bool,
    /// A function that stays as its compiler left it, since it relies on what LLVM cannot see from beyond its file.
    pub(crate) is_isolated: bool,
    /// A script's symbol that only the position-independent files reach through the GOT.
    pub(crate) is_direct_unless_pic: bool,
    /// Stands for the code model and the `.symver` lines of its file. Code moves only between equal environments.
    pub(crate) environment: u64,
    /// A variable that keeps its initial value.
    pub immutable: bool,
    /// A function that changed enough to deserve LLVM's clean-up passes.
    pub reshaped: bool,
    /// A function whose parameters or result are no longer those of its source.
    pub new_signature: bool,
    pub heat: Heat,
    /// A guess at how often a function runs for each call that enters the program or goes through a pointer.
    pub activity: f32,
    pub intrinsic: Option<Intrinsic>,
    /// A pass has learnt something about it that its users have not been simplified with.
    pub has_news: bool,
    /// For a string or table that its compiler has only numbered, a number that comes from its contents instead.
    pub(crate) literal: Option<u32>,
    pub(crate) inlining: Inlining,
    pub(crate) memo: Memo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UsedList {
    /// `llvm.compiler.used`
    Compiler,
    /// `llvm.used`, which the linker must keep as well.
    Linker,
}

impl Index<GlobalId> for Program<'_> {
    type Output = Global;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global {
        self.sight.look(id).map_or_else(|| &self.module[id], |(global, _)| global)
    }
}

impl IndexMut<GlobalId> for Program<'_> {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        self.forget_face(id);
        &mut self.module[id]
    }
}

impl Program<'_> {
    #[inline]
    pub fn facts(&self, id: GlobalId) -> &Facts {
        self.sight.look(id).map_or_else(|| &self.facts[id.index()], |(_, facts)| facts)
    }

    pub fn facts_mut(&mut self, id: GlobalId) -> &mut Facts {
        self.forget_face(id);
        &mut self.facts[id.index()]
    }

    pub fn len(&self) -> usize {
        self.facts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.facts.is_empty()
    }

    pub fn live(&self) -> impl DoubleEndedIterator<Item = GlobalId> {
        self.module.ids().filter(|&id| self.facts(id).live)
    }

    /// The live functions that have a body.
    pub fn functions(&self) -> Vec<GlobalId> {
        self.live().filter(|&id| self[id].body().is_some()).collect()
    }

    /// A GPU's program is one module of PTX, in which every call is costly.
    pub fn is_for_gpu(&self) -> bool {
        self.is_for_gpu
    }

    pub fn source(&self, id: GlobalId) -> &Source {
        &self.sources[self.facts(id).origin.0 as usize]
    }

    /// The number that a module gives one of its flags.
    pub fn module_flag(&self, source: &Source, key: &str) -> Option<u64> {
        let context = self.context;
        source.header.named(context.name("llvm.module.flags")).iter().find_map(|&flag| {
            let mut operands = context.tuple_operands(flag).skip(1);
            (context.metadata_text(operands.next()?)? == key.as_bytes())
                .then(|| context.metadata_int(operands.next()?))?
        })
    }

    pub fn display_name(&self, id: GlobalId) -> String {
        ingot_diagnostics::demangle(self.context.text(self[id].name))
    }

    pub fn address(&self, id: GlobalId) -> ConstId {
        self.context.address_of(id, self[id].address_space)
    }

    /// Whether the IR shows every use of a definition.
    pub fn is_closed(&self, id: GlobalId) -> bool {
        self[id].linkage.is_local() && !self.facts(id).root
    }

    pub fn function_attributes(&self, id: GlobalId) -> &AttributeSet {
        self.context.attributes(self[id].attributes, Slot::Function)
    }

    /// The body, unless passes must leave it alone and learn nothing from it.
    pub fn transparent_body(&self, id: GlobalId) -> Option<&Body> {
        let opaque = [Attr::OptimizeNone, Attr::Naked, Attr::PresplitCoroutine];
        self[id].body().filter(|_| !self.function_attributes(id).has_any(&opaque) && !self.facts(id).is_isolated)
    }

    /// The body, if what it does is what every call of the function does.
    pub fn exact_body(&self, id: GlobalId) -> Option<&Body> {
        self.transparent_body(id)
            .filter(|_| self.facts(id).exact && !self.function_attributes(id).has(Attr::ReturnsTwice))
    }

    /// Whether LLVM takes calls of a function to mean what the C library's function of that name does.
    pub(crate) fn is_built_in(&self, id: GlobalId) -> bool {
        self[id].function().is_some()
            && !self.function_attributes(id).has(Attr::NoBuiltin)
            && is_library_function(self.context.text(self[id].name))
    }

    /// Whether a constant means the same in every function. An address does not if it is a thread's own, a
    /// label that only its module's assembly defines, or confined to its environment.
    pub fn means_the_same_everywhere(&self, constant: ConstId) -> bool {
        let mut means_the_same_everywhere = true;
        self.context.for_each_global_in(constant, |id| {
            let facts = self.facts(id);
            means_the_same_everywhere &= self[id].thread_local == 0 && !facts.is_confined;
            means_the_same_everywhere &= self[id].is_definition() || !facts.pinned;
        });
        means_the_same_everywhere
    }

    #[inline]
    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        self.context.as_global(value.as_constant()?)
    }

    /// The function that an instruction calls directly, with its own type and convention.
    #[inline]
    pub fn callee(&self, body: &Body, id: InstId) -> Option<GlobalId> {
        let call = body[id].op.call()?;
        let callee = self.as_global(body.operands(id)[0])?;
        (self[callee].function()?.convention == call.convention && self[callee].value_type == call.signature)
            .then_some(callee)
    }

    pub fn intrinsic(&self, body: &Body, id: InstId) -> Option<Intrinsic> {
        self.facts(self.callee(body, id)?).intrinsic
    }

    /// The attributes of one slot of a call, at the call and on its callee.
    pub fn call_attributes(&self, body: &Body, id: InstId, slot: Slot) -> impl Iterator<Item = &AttributeSet> {
        let lists = [body[id].op.call().map(|call| call.attributes), self.callee(body, id).map(|f| self[f].attributes)];
        lists.into_iter().flatten().map(move |list| self.context.attributes(list, slot))
    }

    pub fn call_has(&self, body: &Body, id: InstId, attribute: Attr) -> bool {
        self.call_attributes(body, id, Slot::Function).any(|set| set.has(attribute))
    }
}
