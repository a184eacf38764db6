//! What the inliner needs to know about a callee, whatever the call.

use crate::analysis::body_size;
use crate::intrinsics::Intrinsic;
use crate::program::Program;
use ingot_bitcode::ir::{Attr, BlockId, Body, Cfg, GlobalId, InstId, Op, Slot, Tail, Type, TypeId};

#[derive(Clone, Copy)]
pub struct Summary {
    pub size: u32,
    pub stack_bytes: u64,
    pub has_loop: bool,
    /// How vectors are passed depends on the caller's CPU features.
    pub passes_vectors: bool,
}

impl Summary {
    /// `None` if the function can never be inlined.
    pub fn of(program: &Program<'_>, id: GlobalId) -> Option<Self> {
        let (context, global, facts) = (program.context, &program[id], program.facts(id));
        let (body, function) = (program.transparent_body(id)?, global.function()?);
        let special_parameters = [Attr::InAlloca, Attr::Preallocated, Attr::SwiftError];
        let has_odd_copy = |(index, &ty): (u32, &TypeId)| {
            let copied = context.attributes(global.attributes, Slot::Parameter(index)).type_of(Attr::ByVal);
            copied.is_some_and(|copied| ty != TypeId::PTR || program.layout.size(context, copied).is_none())
        };
        let refused = !(facts.exact || global.linkage.is_odr())
            || facts.pinned
            || function.prologue.is_some()
            || program.function_attributes(id).has_any(&[Attr::NoInline, Attr::ReturnsTwice])
            || context.signature(global.value_type)?.2
            || context.attribute_slots(global.attributes).any(|(_, set)| set.has_any(&special_parameters))
            || (0..).zip(&body.parameters).any(has_odd_copy);
        let mut summary = (!refused).then(|| Self {
            size: body_size(program, body),
            stack_bytes: 0,
            has_loop: Cfg::new(body).has_cycle(),
            passes_vectors: false,
        })?;
        for block in body.block_ids() {
            body[block].label.is_none().then_some(())?;
            body[block].insts.iter().try_for_each(|&inst| summary.add(program, id, body, block, inst))?;
        }
        Some(summary)
    }

    fn add(
        &mut self,
        program: &Program<'_>,
        function: GlobalId,
        body: &Body,
        block: BlockId,
        id: InstId,
    ) -> Option<()> {
        let context = program.context;
        match body[id].op {
            Op::IndirectBr | Op::CallBr(_) | Op::CatchSwitch { .. } | Op::CleanupPad => return None,
            // A dynamic alloca would grow the caller's frame on every trip round a loop.
            Op::Alloca { element, in_alloca, .. } => {
                let count = context
                    .as_int(body.operands(id)[0].as_constant().filter(|_| block == BlockId::ENTRY && !in_alloca)?)?
                    .0;
                self.stack_bytes = self
                    .stack_bytes
                    .saturating_add(program.layout.size(context, element)?.saturating_mul(count as u64));
            }
            Op::Call(call) | Op::Invoke(call) => {
                let intrinsic = program.intrinsic(body, id);
                let is_bound_to_frame = call.tail == Tail::Must
                    || matches!(intrinsic, Some(Intrinsic::FrameBound | Intrinsic::Coroutine))
                    || program
                        .call_attributes(body, id, Slot::Function)
                        .any(|set| set.has_any(&[Attr::ReturnsTwice, Attr::NoDuplicate]));
                let has_foreign_bundle = body.has_bundles(id) && intrinsic != Some(Intrinsic::Assume);
                (!is_bound_to_frame && !has_foreign_bundle && program.callee(body, id) != Some(function))
                    .then_some(())?;
                self.passes_vectors |= intrinsic.is_none() && holds_vector(program, call.signature);
            }
            _ => {}
        }
        Some(())
    }
}

fn holds_vector(program: &Program<'_>, ty: TypeId) -> bool {
    let ty = program.context.ty(ty);
    matches!(ty, Type::Vector { .. }) || ty.parts().any(|part| holds_vector(program, part))
}
