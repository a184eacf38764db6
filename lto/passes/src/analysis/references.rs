//! Which globals refer to which.

use crate::engine::{BlockAddress, Program, as_block_address};
use ingot_bitcode::ir::{ConstKind, Context, Global, GlobalId, Name, Value};
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

impl Program<'_> {
    /// As [`for_each_reference`], without reading the body again.
    pub(crate) fn for_each_reference(&self, id: GlobalId, mut visit: impl FnMut(GlobalId)) {
        for_each_reference_outside_body(self.context, self.interface(id), &mut visit);
        if let Some(summary) = self.summary(id) {
            for used in summary.references() {
                visit(used);
            }
        }
    }

    /// The blocks whose addresses a global uses.
    pub(crate) fn block_addresses(&self, id: GlobalId) -> Vec<BlockAddress> {
        let context = self.context;
        let mut addresses = Vec::new();
        for constant in self.interface(id).constants() {
            context.walk_constant(constant, |part| addresses.extend(as_block_address(context, &part.kind)));
        }
        addresses.extend(self.summary(id).iter().flat_map(|summary| &summary.block_addresses));
        addresses
    }
}

pub fn for_each_reference_outside_body<B>(context: &Context, global: &Global<B>, mut visit: impl FnMut(GlobalId)) {
    let associated = global.attachment(Name::ASSOCIATED).into_iter().flat_map(|node| context.tuple_operands(node));
    for constant in global.constants().chain(associated.filter_map(|id| context.metadata_constant(id))) {
        context.for_each_global_in(constant, &mut visit);
    }
}

/// Visits the globals that one needs, some of them more than once. Debug info needs nothing.
pub fn for_each_reference(context: &Context, global: &Global, mut visit: impl FnMut(GlobalId)) {
    for_each_reference_outside_body(context, global, &mut visit);
    let Some(body) = global.body() else { return };
    for id in body.inst_ids().filter(|&id| !body[id].op.is_debug()) {
        for constant in body.operands(id).iter().filter_map(|value| value.as_constant()) {
            context.for_each_global_in(constant, &mut visit);
        }
    }
}

/// All of a function's inline assembly; `None` if it has none.
pub fn inline_assembly(context: &Context, global: &Global) -> Option<Vec<u8>> {
    let body = global.body()?;
    let mut texts: Vec<&[u8]> = Vec::new();
    for id in body.inst_ids() {
        if body[id].op.call().is_some()
            && let Value::Constant(callee) = body.operands(id)[0]
            && let ConstKind::InlineAsm(asm) = &context.constant(callee).kind
        {
            texts.push(&asm.text);
        }
    }
    (!texts.is_empty()).then(|| texts.join(&b'\n'))
}

/// How each function is used.
pub struct Uses(Vec<Use>);

#[derive(Default)]
struct Use {
    calls: AtomicU32,
    address_taken: AtomicBool,
    /// It has a caller that no pass may rewrite.
    rigid: AtomicBool,
}

impl Uses {
    pub fn new(program: &Program<'_>) -> Self {
        let uses = Self(std::iter::repeat_with(Use::default).take(program.len()).collect());
        let context = program.context;
        let take_address = |id: GlobalId| uses.0[id.index()].address_taken.store(true, Relaxed);
        program.live().collect::<Vec<_>>().par_iter().for_each(|&user| {
            for constant in program.interface(user).constants() {
                context.for_each_global_in(constant, take_address);
            }
            let Some(summary) = program.summary(user) else { return };
            for &id in &summary.addressed {
                take_address(id);
            }
            // A guaranteed tail call ties the two signatures together.
            uses.0[user.index()].rigid.fetch_or(summary.has_guaranteed_tail_call, Relaxed);
            for edge in &summary.edges {
                if !program.view().is_direct(edge) {
                    take_address(edge.id);
                    continue;
                }
                let callee = &uses.0[edge.id.index()];
                callee.calls.fetch_add(edge.count, Relaxed);
                if edge.is_rigid {
                    callee.rigid.store(true, Relaxed);
                }
            }
        });
        uses
    }

    pub fn calls(&self, id: GlobalId) -> u32 {
        self.0[id.index()].calls.load(Relaxed)
    }

    /// Whether it has any use but direct calls.
    pub fn is_address_taken(&self, id: GlobalId) -> bool {
        self.0[id.index()].address_taken.load(Relaxed)
    }

    /// Whether the direct calls are all that can reach the function.
    pub fn has_only_known_calls(&self, program: &Program<'_>, id: GlobalId) -> bool {
        program.is_closed(id) && !self.is_address_taken(id)
    }

    /// Whether a guaranteed tail call or an operand bundle depends on its signature.
    pub fn is_rigid(&self, id: GlobalId) -> bool {
        self.0[id.index()].rigid.load(Relaxed)
    }
}
