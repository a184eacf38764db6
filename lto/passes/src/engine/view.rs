//! The program as a query sees it.
//!
//! Every way to a global leads through [`View::symbol`] or [`View::version`], which record the read. A view cannot list
//! the globals, and offers nothing that is not in an interface hash or a body's fingerprint.

use super::definition::{Code, Definition};
use super::facts::Facts;
use super::slot::Slot;
use super::stale;
use super::summary::{CallEdge, FunctionSummary};
use super::symbol::{Interface, Symbol};
use super::tracker::Tracker;
use super::version::{BodyVersion, Shared};
use crate::intrinsics::{Declared, Intrinsic};
use ingot_bitcode::ir::{
    self, Attr, AttributeSet, Body, ConstId, Context, DataLayout, GlobalId, InstId, Name, TypeId, Value,
};
use ingot_bitcode::stable::{Encoder, Fingerprints};
use ingot_bitcode::symtab::is_library_function;
use rustc_hash::FxHashMap;
use std::any::Any;
use std::sync::Arc;

/// What one query read, as it was then.
pub struct Snapshot {
    pub query: &'static str,
    pub symbols: FxHashMap<GlobalId, Arc<Symbol>>,
    pub bodies: FxHashMap<GlobalId, Arc<BodyVersion>>,
}

#[derive(Clone, Copy)]
pub(super) enum Globals<'a> {
    Current(&'a [Slot]),
    Tracked(&'a [Slot], &'a Tracker),
    /// A query that reads what it did not read before has not been given the same inputs.
    Snapshot(&'a Snapshot),
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub context: &'a Context,
    pub layout: &'a DataLayout,
    /// Intrinsics that any transform may call.
    pub declared: &'a Declared,
    shared: Shared<'a>,
    globals: Globals<'a>,
}

impl<'a> View<'a> {
    #[inline]
    pub(super) fn new(shared: Shared<'a>, globals: Globals<'a>) -> Self {
        Self { context: shared.context, layout: shared.layout, declared: shared.declared, shared, globals }
    }

    #[inline]
    fn symbol(&self, id: GlobalId) -> &'a Symbol {
        match self.globals {
            Globals::Current(slots) => &slots[id.index()].parts(self.context).symbol,
            Globals::Tracked(slots, tracker) => {
                tracker.read_interface(id);
                &slots[id.index()].parts(self.context).symbol
            }
            Globals::Snapshot(snapshot) => snapshot.symbols.get(&id).unwrap_or_else(|| stale::give_up(snapshot.query)),
        }
    }

    #[inline]
    fn version(&self, id: GlobalId) -> Option<&'a BodyVersion> {
        match self.globals {
            Globals::Current(slots) => slots[id.index()].parts(self.context).body.as_deref(),
            _ if !self.interface(id).has_body() => None,
            Globals::Tracked(slots, tracker) => {
                tracker.read_body(id);
                slots[id.index()].parts(self.context).body.as_deref()
            }
            Globals::Snapshot(snapshot) => {
                Some(snapshot.bodies.get(&id).unwrap_or_else(|| stale::give_up(snapshot.query)))
            }
        }
    }

    #[inline]
    pub fn interface(&self, id: GlobalId) -> &'a Interface {
        &self.symbol(id).interface
    }

    #[inline]
    pub fn facts(&self, id: GlobalId) -> &'a Facts {
        &self.symbol(id).facts
    }

    /// What the running pass has given to [`Program::annotate`](super::Program::annotate).
    pub fn annotation<T: Any>(&self, id: GlobalId) -> Option<&'a T> {
        self.symbol(id).annotation.as_ref()?.value.downcast_ref()
    }

    /// `None` unless the global has a body. It never needs the body in memory.
    #[inline]
    pub fn summary(&self, id: GlobalId) -> Option<&'a FunctionSummary> {
        Some(&self.version(id)?.summary)
    }

    /// Materializes a function's body. Outside a query, that costs every relink.
    pub fn code(&self, id: GlobalId) -> Option<&'a Code> {
        Some(self.version(id)?.code(self.shared))
    }

    /// A copy of a function, as cheap as [`Self::code`].
    pub fn definition(&self, id: GlobalId) -> Option<Definition> {
        let code = self.code(id)?;
        let interface = self.interface(id);
        Some(Definition {
            value_type: interface.value_type,
            attributes: interface.attributes,
            personality: interface.function()?.personality,
            subprogram: code.subprogram,
            body: code.body.clone(),
        })
    }

    /// Hashes values so that the hash may be part of a query's result.
    pub fn encoder(&self) -> Encoder<'a> {
        self.shared.encoder()
    }

    /// `None` without a cache.
    pub(super) fn fingerprints(&self) -> Option<&'a Fingerprints> {
        Some(&self.shared.cache?.fingerprints)
    }

    /// A GPU's program is one module, in which every call is costly.
    pub fn is_for_gpu(&self) -> bool {
        self.shared.is_for_gpu
    }
}

/// Questions about a global.
impl<'a> View<'a> {
    pub fn name(&self, id: GlobalId) -> &'a [u8] {
        self.context.text(self.interface(id).name)
    }

    pub fn address(&self, id: GlobalId) -> ConstId {
        self.context.address_of(id, self.interface(id).address_space)
    }

    /// Whether the IR shows every use of a definition.
    pub fn is_closed(&self, id: GlobalId) -> bool {
        self.interface(id).linkage.is_local() && !self.facts(id).root
    }

    pub fn function_attributes(&self, id: GlobalId) -> &'a AttributeSet {
        self.context.attributes(self.interface(id).attributes, ir::Slot::Function)
    }

    /// The types of a function's parameters. `None` unless it has a body.
    pub fn parameters(&self, id: GlobalId) -> Option<&'a [TypeId]> {
        let interface = self.interface(id);
        if !interface.has_body() {
            return None;
        }
        let (_, parameters, _) = self.context.signature(interface.value_type)?;
        Some(parameters)
    }

    /// Whether it has a body that passes may change and learn from.
    pub fn is_transparent(&self, id: GlobalId) -> bool {
        let opaque = [Attr::OptimizeNone, Attr::Naked, Attr::NoIpa, Attr::PresplitCoroutine];
        self.interface(id).has_body() && !self.function_attributes(id).has_any(&opaque) && !self.facts(id).is_isolated
    }

    /// Whether what its body does is what every call of it does.
    pub fn has_exact_body(&self, id: GlobalId) -> bool {
        self.is_transparent(id) && self.facts(id).exact && !self.function_attributes(id).has(Attr::ReturnsTwice)
    }

    /// Whether LLVM takes calls of a function to mean what the C library's function of that name does.
    pub fn is_built_in(&self, id: GlobalId) -> bool {
        self.interface(id).function().is_some()
            && !self.function_attributes(id).has(Attr::NoBuiltin)
            && is_library_function(self.name(id))
    }

    /// How often the profile saw a function called.
    pub fn entry_count(&self, id: GlobalId) -> Option<u64> {
        let count = self.context.tuple_operands(self.interface(id).attachment(Name::PROF)?).nth(1)?;
        self.context.metadata_int(count).filter(|&count| count != u64::MAX)
    }

    /// Whether [`Self::callee`] finds the edge's target for its calls.
    pub fn is_direct(&self, edge: &CallEdge) -> bool {
        is_called_as(self.interface(edge.id), edge.signature, edge.convention)
    }

    /// The functions that a body calls directly, in order of id.
    pub fn callees(&self, id: GlobalId) -> impl Iterator<Item = GlobalId> + use<'a> {
        let view = *self;
        let edges = self.summary(id).map_or(&[][..], |summary| &summary.edges);
        edges.iter().filter(move |edge| view.is_direct(edge)).map(|edge| edge.id)
    }
}

/// Questions about values and instructions.
impl<'a> View<'a> {
    /// Whether a constant may move to any function. An address may not if it is a thread's own, a label that only its
    /// module's assembly defines, or confined to its environment.
    pub fn is_portable(&self, constant: ConstId) -> bool {
        let mut is_portable = true;
        self.context.for_each_global_in(constant, |id| {
            let Symbol { interface, facts, .. } = self.symbol(id);
            is_portable &= interface.thread_local == 0 && !facts.is_confined;
            is_portable &= interface.is_definition() || !facts.pinned;
        });
        is_portable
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
        is_called_as(self.interface(callee), call.signature, call.convention).then_some(callee)
    }

    pub fn intrinsic(&self, body: &Body, id: InstId) -> Option<Intrinsic> {
        self.facts(self.callee(body, id)?).intrinsic
    }

    /// The attributes of one slot of a call, at the call and on its callee.
    pub fn call_attributes(
        &self,
        body: &Body,
        id: InstId,
        slot: ir::Slot,
    ) -> impl Iterator<Item = &'a AttributeSet> + use<'a> {
        let context = self.context;
        let at_call = body[id].op.call().map(|call| call.attributes);
        let on_callee = self.callee(body, id).map(|callee| self.interface(callee).attributes);
        [at_call, on_callee].into_iter().flatten().map(move |list| context.attributes(list, slot))
    }

    pub fn call_has(&self, body: &Body, id: InstId, attribute: Attr) -> bool {
        self.call_attributes(body, id, ir::Slot::Function).any(|set| set.has(attribute))
    }
}

#[inline]
fn is_called_as(callee: &Interface, signature: TypeId, convention: u16) -> bool {
    callee.value_type == signature && callee.function().is_some_and(|function| function.convention == convention)
}
