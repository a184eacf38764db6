//! The questions of a [`View`](super::View), asked of the program itself.

use super::program::Program;
use super::summary::FunctionSummary;
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::{Attr, AttributeSet, Body, ConstId, GlobalId, InstId, Slot, Value};

impl<'c> Program<'c> {
    /// A GPU's program is one module, in which every call is costly.
    pub fn is_for_gpu(&self) -> bool {
        self.view().is_for_gpu()
    }

    pub(crate) fn name(&self, id: GlobalId) -> &'c [u8] {
        self.context.text(self.interface(id).name)
    }

    #[inline]
    pub(crate) fn summary(&self, id: GlobalId) -> Option<&FunctionSummary> {
        self.view().summary(id)
    }

    pub(crate) fn callees(&self, id: GlobalId) -> impl Iterator<Item = GlobalId> {
        self.view().callees(id)
    }

    pub fn address(&self, id: GlobalId) -> ConstId {
        self.view().address(id)
    }

    /// Whether the IR shows every use of a definition.
    pub fn is_closed(&self, id: GlobalId) -> bool {
        self.view().is_closed(id)
    }

    pub fn function_attributes(&self, id: GlobalId) -> &AttributeSet {
        self.view().function_attributes(id)
    }

    pub(crate) fn is_transparent(&self, id: GlobalId) -> bool {
        self.view().is_transparent(id)
    }

    pub(crate) fn has_exact_body(&self, id: GlobalId) -> bool {
        self.view().has_exact_body(id)
    }

    /// The body, unless passes must leave it alone and learn nothing from it.
    pub fn transparent_body(&self, id: GlobalId) -> Option<&Body> {
        if self.is_transparent(id) { self[id].body() } else { None }
    }

    /// The body, if what it does is what every call of the function does.
    pub fn exact_body(&self, id: GlobalId) -> Option<&Body> {
        if self.has_exact_body(id) { self[id].body() } else { None }
    }

    /// How often the profile saw a function called.
    pub fn entry_count(&self, id: GlobalId) -> Option<u64> {
        self.view().entry_count(id)
    }

    /// All of a function's inline assembly.
    pub fn inline_assembly(&self, id: GlobalId) -> Option<Vec<u8>> {
        self.summary(id)?.assembly.clone()
    }

    /// Whether a constant may move to any function.
    pub fn is_portable(&self, constant: ConstId) -> bool {
        self.view().is_portable(constant)
    }

    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        self.view().as_global(value)
    }

    /// The function that an instruction calls directly, with its own type and convention.
    pub fn callee(&self, body: &Body, id: InstId) -> Option<GlobalId> {
        self.view().callee(body, id)
    }

    pub fn intrinsic(&self, body: &Body, id: InstId) -> Option<Intrinsic> {
        self.view().intrinsic(body, id)
    }

    /// The attributes of one slot of a call, at the call and on its callee.
    pub fn call_attributes(&self, body: &Body, id: InstId, slot: Slot) -> impl Iterator<Item = &AttributeSet> {
        self.view().call_attributes(body, id, slot)
    }

    pub fn call_has(&self, body: &Body, id: InstId, attribute: Attr) -> bool {
        self.view().call_has(body, id, attribute)
    }
}
