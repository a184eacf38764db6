//! The whole program: the globals of all inputs, and what the link knows about each.

use super::cache::QueryCache;
use super::facts::{Facts, Origin, Untracked};
use super::slot::{Parts, Slot};
use super::source::Source;
use super::stale;
use super::symbol::{Annotation, Interface, Opaque, Symbol};
use super::version::{BodyVersion, LazyGlobal, Loader, Shared};
use super::view::{Globals, View};
use crate::intrinsics::Declared;
use ingot_bitcode::ir::{ConstId, Context, DataLayout, Global, GlobalId, GlobalKind, MdId, Name, TypeId, Variable};
use ingot_bitcode::stable::{Encodable, Fingerprint};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::any::{Any, type_name};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// No module has a record at so high a position.
const FIRST_ADDED_POSITION: u32 = 1 << 31;

/// Indexing gives a whole [`Global`], with its body. Dead globals stay as empty declarations, because ids are positions.
pub struct Program<'c> {
    pub context: &'c Context,
    pub layout: DataLayout,
    pub sources: Vec<Source>,
    /// Priority and function, in input order.
    pub constructors: Vec<(ConstId, ConstId)>,
    pub destructors: Vec<(ConstId, ConstId)>,
    pub declared: Declared,
    is_for_gpu: bool,
    cache: Option<(&'c QueryCache, &'c dyn Loader)>,
    pub(super) slots: Vec<Slot>,
    annotated: Vec<GlobalId>,
    /// Each module's names, once a pass has added a global.
    names: Option<FxHashSet<(u32, Name)>>,
}

/// What stands at the id of a global that is not alive.
fn placeholder() -> Global {
    Global::new(Name::EMPTY, TypeId::I8, GlobalKind::Variable(Variable::default()))
}

fn empty_symbol() -> Arc<Symbol> {
    Symbol::new(placeholder().map_body(|_| Opaque(())))
}

impl<'c> Program<'c> {
    /// A program of `count` globals that are not alive yet. Its target is that of the first source.
    pub(crate) fn new(
        context: &'c Context,
        sources: Vec<Source>,
        count: usize,
        declared: Declared,
        cache: Option<(&'c QueryCache, &'c dyn Loader)>,
    ) -> Self {
        let first = sources.first().map(|source| &source.header);
        let empty = empty_symbol();
        Self {
            context,
            layout: DataLayout::parse(first.map_or("", |header| &header.data_layout)),
            is_for_gpu: first.is_some_and(|header| header.is_for_gpu()),
            sources,
            constructors: Vec::new(),
            destructors: Vec::new(),
            declared,
            cache,
            slots: (0..count).map(|_| Slot::new(empty.clone())).collect(),
            annotated: Vec::new(),
            names: None,
        }
    }

    pub(crate) fn cache(&self) -> Option<&'c QueryCache> {
        self.cache.map(|(cache, _)| cache)
    }

    #[inline]
    pub(super) fn shared(&self) -> Shared<'_> {
        Shared {
            context: self.context,
            layout: &self.layout,
            declared: &self.declared,
            is_for_gpu: self.is_for_gpu,
            cache: self.cache(),
            loader: self.cache.map(|(_, loader)| loader as &dyn Loader),
        }
    }

    /// For work that is done on every link. Nothing is tracked.
    #[inline]
    pub(crate) fn view(&self) -> View<'_> {
        View::new(self.shared(), Globals::Current(&self.slots))
    }

    #[inline]
    pub(super) fn parts(&self, id: GlobalId) -> &Parts {
        self.slots[id.index()].parts(self.context)
    }

    fn symbol_mut(&mut self, id: GlobalId) -> &mut Symbol {
        Symbol::edit(&mut self.slots[id.index()].parts_mut(self.context).symbol)
    }
}

/// Reading.
impl Program<'_> {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Those of dead globals too.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = GlobalId> + use<> {
        (0..self.len()).map(GlobalId::new)
    }

    pub fn live(&self) -> impl DoubleEndedIterator<Item = GlobalId> {
        self.ids().filter(|&id| self.facts(id).live)
    }

    /// The live functions that have a body.
    pub fn functions(&self) -> Vec<GlobalId> {
        self.ids().filter(|&id| self.parts(id).body.is_some() && self.facts(id).live).collect()
    }

    /// The live global that goes by a name in all modules.
    pub fn find(&self, name: impl AsRef<[u8]>) -> Option<GlobalId> {
        let name = self.context.name(name);
        self.live().find(|&id| self.interface(id).name == name && !self.facts(id).was_local)
    }

    /// A global without its body and its debug info. Unlike indexing, this never makes a relink read an input.
    #[inline]
    pub fn interface(&self, id: GlobalId) -> &Interface {
        &self.parts(id).symbol.interface
    }

    #[inline]
    pub fn facts(&self, id: GlobalId) -> &Facts {
        &self.parts(id).symbol.facts
    }

    #[inline]
    pub(crate) fn untracked(&self, id: GlobalId) -> &Untracked {
        &self.slots[id.index()].untracked
    }

    /// Whether the simplifier has had this version of a function's body, or made it.
    pub(crate) fn is_simplified(&self, id: GlobalId) -> bool {
        self.slots[id.index()].is_simplified(self.context)
    }

    /// The index among [`Self::sources`] of the module that defines or first declares a global, and its position there.
    pub fn origin(&self, id: GlobalId) -> Origin {
        self.untracked(id).origin
    }

    pub fn source(&self, id: GlobalId) -> &Source {
        &self.sources[self.origin(id).0 as usize]
    }

    /// The number that a module gives one of its flags.
    pub fn module_flag(&self, source: &Source, key: &str) -> Option<u64> {
        source.header.number_flag(self.context, key)
    }

    /// The name that a global's compiler gave it.
    pub(crate) fn source_name(&self, id: GlobalId) -> &[u8] {
        self.context.text(self.untracked(id).source_name.unwrap_or(self.interface(id).name))
    }

    pub fn display_name(&self, id: GlobalId) -> String {
        ingot_diagnostics::demangle(self.source_name(id))
    }

    /// The debug attachments of a variable or a declaration, which may be proxies.
    pub(crate) fn debug_attachments(&self, id: GlobalId) -> &[MdId] {
        &self.parts(id).debug
    }

    /// A copy of a global that reads no input.
    pub(crate) fn lazy_copy(&self, id: GlobalId) -> LazyGlobal {
        self.parts(id).get()
    }

    /// A copy of a global with its body and its real debug info.
    pub(crate) fn materialize(&self, id: GlobalId) -> Global {
        self.materialize_copy(id, self.lazy_copy(id))
    }

    /// `copy` comes from [`Self::lazy_copy`] with this id.
    pub(crate) fn materialize_copy(&self, id: GlobalId, copy: LazyGlobal) -> Global {
        let mut subprogram = None;
        let mut global = copy.map_body(|version| {
            let code = version.code(self.shared());
            subprogram = code.subprogram;
            code.body.clone()
        });
        for (_, node) in &mut global.attachments {
            *node = self.resolve_proxy(self.origin(id), *node);
        }
        if let Some(subprogram) = subprogram {
            global.attachments.insert(0, (Name::DBG, subprogram));
        }
        global
    }

    /// The real node for an attachment of the global from this origin.
    pub(crate) fn resolve_proxy(&self, origin: Origin, node: MdId) -> MdId {
        let (Some((_, loader)), Some(proxied)) = (self.cache, self.context.proxied(node)) else { return node };
        loader.attachment(origin, proxied).unwrap_or_else(|| stale::give_up("a global's debug info"))
    }

    /// A module's real compile units.
    pub(crate) fn compile_units(&self, module: u32) -> &[MdId] {
        let name = self.context.name("llvm.dbg.cu");
        let units = self.sources[module as usize].header.named(name);
        match self.cache {
            Some((_, loader)) if units.iter().any(|&unit| self.context.proxied(unit).is_some()) => {
                loader.header(module).named(name)
            }
            _ => units,
        }
    }

    #[inline]
    pub(super) fn interface_hash(&self, id: GlobalId) -> Fingerprint {
        self.parts(id).symbol.hash(&self.shared(), id)
    }

    /// `None` without a body or without a cache.
    pub(super) fn body_fingerprint(&self, id: GlobalId) -> Option<Fingerprint> {
        Some(self.parts(id).body.as_ref()?.fingerprint(self.context, self.cache()?))
    }
}

/// Changing, on one thread. Whatever a query has read of a global is hashed anew afterwards.
impl Program<'_> {
    /// It must not give a function a body or take one away: [`Self::replace`] does that.
    pub fn interface_mut(&mut self, id: GlobalId) -> &mut Interface {
        &mut self.symbol_mut(id).interface
    }

    pub fn facts_mut(&mut self, id: GlobalId) -> &mut Facts {
        &mut self.symbol_mut(id).facts
    }

    pub(crate) fn untracked_mut(&mut self, id: GlobalId) -> &mut Untracked {
        &mut self.slots[id.index()].untracked
    }

    pub(crate) fn mark_simplified(&mut self, id: GlobalId) {
        self.slots[id.index()].mark_simplified(self.context);
    }

    /// Changes all live globals, on all cores.
    pub(crate) fn edit_live(&mut self, edit: impl Fn(GlobalId, &mut Interface, &mut Facts) + Sync) {
        let context = self.context;
        let slots = self.slots.par_iter_mut().enumerate();
        slots.filter(|(_, slot)| slot.parts(context).symbol.facts.live).for_each(|(index, slot)| {
            let symbol = Symbol::edit(&mut slot.parts_mut(context).symbol);
            edit(GlobalId::new(index), &mut symbol.interface, &mut symbol.facts);
        });
    }

    pub(crate) fn set_origin(&mut self, id: GlobalId, origin: Origin) {
        self.untracked_mut(id).origin = origin;
        self.facts_mut(id).file = self.sources[origin.0 as usize].identity;
    }

    /// Puts another global in the place of one, which keeps its facts.
    pub fn replace(&mut self, id: GlobalId, global: Global) {
        self.replace_lazily(id, self.prepare(id, global));
    }

    /// The part of [`Self::replace`] that can run on any thread.
    pub(crate) fn prepare(&self, id: GlobalId, global: Global) -> LazyGlobal {
        BodyVersion::wrap(self.context, global, self.parts(id).body.as_ref())
    }

    pub(crate) fn replace_lazily(&mut self, id: GlobalId, global: LazyGlobal) {
        self.slots[id.index()].change_body(self.context, |parts| parts.set(global));
    }

    pub(crate) fn drop_debug_attachments(&mut self, id: GlobalId) {
        self.slots[id.index()].parts_mut(self.context).debug = Box::default();
    }

    /// Nothing that is alive may use it.
    pub(crate) fn remove(&mut self, id: GlobalId) {
        self.replace(id, placeholder());
        self.facts_mut(id).live = false;
    }

    /// Adds a declaration or a local definition, which counts as coming from the same file as `beside`. A local gets a
    /// number after its name if that file has the name already.
    pub fn add(&mut self, global: Global, beside: GlobalId) -> GlobalId {
        self.add_lazily(BodyVersion::wrap(self.context, global, None), beside)
    }

    pub(super) fn add_lazily(&mut self, mut global: LazyGlobal, beside: GlobalId) -> GlobalId {
        let id = GlobalId::new(self.len());
        let (module, _) = self.origin(beside);
        if global.linkage.is_local() {
            global.dso_local = true;
            global.name = self.unused_name(module, global.name);
        }
        if let Some(cache) = self.cache() {
            // The next link must know it for the same global, whatever else that link adds.
            let identity = cache.fingerprints.of_global(beside).with(self.context.text(global.name));
            cache.fingerprints.add_global(id, identity);
        }
        self.slots.push(Slot::new(empty_symbol()));
        let environment = self.facts(beside).environment;
        *self.facts_mut(id) = Facts { environment, ..Facts::from_linkage(self.context, &global) };
        self.replace_lazily(id, global);
        let source = &mut self.sources[module as usize];
        let position = FIRST_ADDED_POSITION + source.added;
        source.added += 1;
        self.set_origin(id, (module, position));
        id
    }

    fn unused_name(&mut self, module: u32, wanted: Name) -> Name {
        if wanted == Name::EMPTY {
            return wanted;
        }
        let mut names = match self.names.take() {
            Some(names) => names,
            None => self.live().map(|id| (self.origin(id).0, self.interface(id).name)).collect(),
        };
        let mut name = wanted;
        let mut number = 0;
        while !names.insert((module, name)) {
            number += 1;
            name = self.context.name([self.context.text(wanted), format!(".{number}").as_bytes()].concat());
        }
        self.names = Some(names);
        name
    }

    /// Lets the running pass's queries read a value through [`View::annotation`], as a tracked part of the global.
    pub(crate) fn annotate<T: Encodable + Any + Send + Sync>(&mut self, id: GlobalId, value: T) {
        let hash = self.shared().encoder().bytes(type_name::<T>().as_bytes()).put(&value).fingerprint();
        if self.symbol_mut(id).annotation.replace(Annotation { value: Arc::new(value), hash }).is_none() {
            self.annotated.push(id);
        }
    }

    /// Left in place, one pass's annotations would void the entries of every later pass.
    pub(crate) fn clear_annotations(&mut self) {
        for id in std::mem::take(&mut self.annotated) {
            self.symbol_mut(id).annotation = None;
        }
    }
}

impl Index<GlobalId> for Program<'_> {
    type Output = Global;

    fn index(&self, id: GlobalId) -> &Global {
        self.slots[id.index()].whole(|| self.materialize(id))
    }
}

impl IndexMut<GlobalId> for Program<'_> {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        self.slots[id.index()].whole(|| self.materialize(id));
        self.slots[id.index()].lend()
    }
}
