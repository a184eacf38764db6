//! What the inliner needs to know about a callee, whatever the call.

use super::early_exit::EarlyExit;
use super::obstacle::{Obstacle, refuse_if};
use crate::analysis::body_size;
use crate::engine::{Analysis, Code, View};
use crate::intrinsics::Intrinsic;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Attr, BlockId, Body, GlobalId, InstId, Op, Slot, Tail, Type, TypeId};

type Possible<T> = Result<T, Obstacle>;

#[derive(Clone, Copy, Debug)]
pub struct CalleeSummary {
    pub size: u32,
    pub stack_bytes: u64,
    pub has_loop: bool,
    /// How vectors are passed depends on the caller's CPU features.
    pub passes_vectors: bool,
    /// Only its early exit can then be inlined.
    pub calls_itself: bool,
    pub early_exit: Option<EarlyExit>,
}

/// The annotation of each function while the inliner runs.
#[derive(Clone, Copy, Debug)]
pub struct InlineInfo {
    pub callee: Possible<CalleeSummary>,
    /// The number of its calls, if there are few and they are its only uses.
    pub few_calls: Option<u32>,
    /// It has so many calls that copies at the busy ones would add up.
    pub is_popular: bool,
    pub is_recursive: bool,
    /// `--why-inline` asks about its calls.
    pub is_asked_about: bool,
}

/// Finds out whether a function can be inlined anywhere.
pub struct Examine;

encodable!(struct CalleeSummary { size, stack_bytes, has_loop, passes_vectors, calls_itself, early_exit });
encodable!(struct InlineInfo { callee, few_calls, is_popular, is_recursive, is_asked_about });
encodable!(struct Examine);

impl InlineInfo {
    pub fn of(view: &View<'_>, id: GlobalId) -> Self {
        let declaration = Self {
            callee: Err(Obstacle::NoCode),
            few_calls: None,
            is_popular: false,
            is_recursive: false,
            is_asked_about: false,
        };
        view.annotation(id).copied().unwrap_or(declaration)
    }
}

impl Analysis for Examine {
    type Output = Possible<CalleeSummary>;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, code: &Code) -> Self::Output {
        CalleeSummary::new(view, id, code)
    }
}

impl CalleeSummary {
    fn new(view: &View<'_>, id: GlobalId, code: &Code) -> Possible<Self> {
        let Code { body, cfg, .. } = code;
        let context = view.context;
        let global = view.interface(id);
        let facts = view.facts(id);
        let function = global.function().ok_or(Obstacle::NoCode)?;
        refuse_if(facts.is_isolated, Obstacle::Isolated)?;
        refuse_if(!view.is_transparent(id), Obstacle::Opaque)?;
        let attributes = view.function_attributes(id);
        let special_parameters = [Attr::InAlloca, Attr::Preallocated, Attr::SwiftError];
        let has_odd_copy = |(index, &ty): (u32, &TypeId)| {
            let copied = context.attributes(global.attributes, Slot::Parameter(index)).type_of(Attr::ByVal);
            copied.is_some_and(|copied| ty != TypeId::PTR || view.layout.size(context, copied).is_none())
        };
        refuse_if(attributes.has(Attr::NoInline), Obstacle::NoInline)?;
        refuse_if(!facts.exact && !global.linkage.is_odr(), Obstacle::Interposable)?;
        refuse_if(facts.pinned, Obstacle::Pinned)?;
        refuse_if(function.prologue.is_some(), Obstacle::Prologue)?;
        refuse_if(attributes.has(Attr::ReturnsTwice), Obstacle::ReturnsTwice)?;
        refuse_if(context.signature(global.value_type).is_none_or(|(.., variadic)| variadic), Obstacle::Variadic)?;
        refuse_if(
            context.attribute_slots(global.attributes).any(|(_, set)| set.has_any(&special_parameters))
                || (0..).zip(&body.parameters).any(has_odd_copy),
            Obstacle::SpecialParameter,
        )?;
        let has_loop = cfg.has_cycle();
        let mut summary = Self {
            size: body_size(view, body),
            stack_bytes: 0,
            has_loop,
            passes_vectors: false,
            calls_itself: false,
            early_exit: None,
        };
        for block in body.block_ids() {
            refuse_if(body[block].label.is_some(), Obstacle::AddressedLabel)?;
            for &inst in &body[block].insts {
                summary.add(view, id, body, block, inst)?;
            }
        }
        let copies_argument = context.attribute_slots(global.attributes).any(|(_, set)| set.has(Attr::ByVal));
        if !copies_argument {
            summary.early_exit = EarlyExit::of(view, code);
        }
        Ok(summary)
    }

    fn add(&mut self, view: &View<'_>, function: GlobalId, body: &Body, block: BlockId, id: InstId) -> Possible<()> {
        let context = view.context;
        match body[id].op {
            Op::IndirectBr | Op::CallBr(_) => return Err(Obstacle::IndirectBranch),
            Op::CatchSwitch { .. } | Op::CleanupPad => return Err(Obstacle::Funclet),
            // A dynamic alloca would grow the caller's frame on every trip round a loop.
            Op::Alloca { element, in_alloca, .. } => {
                refuse_if(block != BlockId::ENTRY || in_alloca, Obstacle::DynamicAlloca)?;
                let count = body.operands(id)[0].as_constant().and_then(|count| context.as_int(count));
                let (count, _) = count.ok_or(Obstacle::DynamicAlloca)?;
                let size = view.layout.size(context, element).ok_or(Obstacle::DynamicAlloca)?;
                self.stack_bytes = self.stack_bytes.saturating_add(size.saturating_mul(count as u64));
            }
            Op::Call(call) | Op::Invoke(call) => {
                let intrinsic = view.intrinsic(body, id);
                let is_bound_to_frame = call.tail == Tail::Must
                    || matches!(intrinsic, Some(Intrinsic::FrameBound | Intrinsic::Coroutine))
                    || view
                        .call_attributes(body, id, Slot::Function)
                        .any(|set| set.has_any(&[Attr::ReturnsTwice, Attr::NoDuplicate]));
                refuse_if(is_bound_to_frame, Obstacle::FrameBoundCall)?;
                let has_foreign_bundle = body.has_bundles(id) && intrinsic != Some(Intrinsic::Assume);
                refuse_if(has_foreign_bundle, Obstacle::OperandBundle)?;
                self.calls_itself |= view.callee(body, id) == Some(function);
                self.passes_vectors |= intrinsic.is_none() && holds_vector(view, call.signature);
            }
            _ => {}
        }
        Ok(())
    }
}

fn holds_vector(view: &View<'_>, ty: TypeId) -> bool {
    let ty = view.context.ty(ty);
    matches!(ty, Type::Vector { .. }) || ty.parts().any(|part| holds_vector(view, part))
}
