//! The steps from optimized LIR to encoded blocks, for any target.

use crate::lir::{BlockId, Exit, Flow, Function};
use crate::machine::{self, Code, Emit, FrameObjects, FramePlan, Select, Selection};
use crate::opt::Prepared;
use crate::regalloc::{self, Allocation, Problem};
use crate::traits::{FramePointer, Signing, Traits};
use crate::unit::Unit;

/// A target's selection rules and encoder.
pub trait Backend {
    type Rules: Select;
    type Encoder<'a, 'u: 'a>: Emit<Op = <Self::Rules as Select>::Op>;

    fn rules(function: &Function, unit: &Unit<'_>) -> Self::Rules;

    /// Places the frame's objects.
    fn encoder<'a, 'u>(unit: &'a mut Unit<'u>, function: &'a Function, setting: Setting<'a>) -> Self::Encoder<'a, 'u>;

    fn finish(encoder: Self::Encoder<'_, '_>) -> Code;
}

/// What an encoder needs to make a frame.
pub struct Setting<'a> {
    pub plan: FramePlan,
    pub objects: &'a mut FrameObjects,
    pub traits: &'a Traits,
}

/// The code, and what debug info needs to find variables in it.
pub struct Generated {
    pub code: Code,
    pub flow: Flow,
    pub selection: Selection,
    pub allocation: Allocation,
    pub objects: FrameObjects,
}

/// The flag says whether the function may be called through a pointer. The error is what the allocator's checker found.
pub type Generate = fn(&mut Unit<'_>, &mut Function, Prepared, &Traits, bool) -> Result<Generated, String>;

pub fn generate<B: Backend>(
    unit: &mut Unit<'_>,
    function: &mut Function,
    Prepared { flow, frame_start }: Prepared,
    traits: &Traits,
    has_unknown_callers: bool,
) -> Result<Generated, String> {
    let registers = unit.target.registers;
    let optimizes = traits.plan.optimizes;
    let order = machine::order_blocks(function, &flow, optimizes);
    let (selection, ops) = machine::select(B::rules(function, unit), function, &flow, order);
    let function = &*function;

    let has_calls = selection.insts.iter().any(|inst| inst.is_call);
    let has_frame_pointer = wants_frame_pointer(function, traits, has_calls);
    let is_free = matches!(traits.frame_pointer, FramePointer::Free | FramePointer::WithCalls { is_reserved: false });
    let reserved = if has_frame_pointer || !is_free { registers.frame_pointer.bit() } else { 0 };
    let problem = Problem { function, flow: &flow, selection: &selection, registers, reserved, frame_start };
    let allocation = regalloc::allocate(problem);
    if unit.settings.verify {
        regalloc::check(problem, &allocation)?;
    }

    let mut objects = FrameObjects::new(function, &flow, &allocation, optimizes);
    // Probing takes a register that is free only at the entry.
    let probes =
        traits.probe_size.is_some_and(|page| objects.size_bound() + u64::from(function.outgoing_size) > page.into());
    let is_avoided = |&start: &BlockId| {
        let mut outside = selection.order.iter().filter(|&&block| !flow.dominators.dominates(start, block));
        !probes && traits.signing != Signing::Always && outside.all(|&block| !allocation.needs_frame(problem, block))
    };
    let start = frame_start.filter(is_avoided).unwrap_or(BlockId::ENTRY);
    let named = function.assemblies.iter().fold(0, |set, assembly| set | assembly.registers());
    let plan = FramePlan {
        has_frame_pointer,
        saved: (allocation.used | named) & registers.preserved,
        has_calls,
        start,
        has_unknown_callers,
    };
    let mut encoder = B::encoder(unit, function, Setting { plan, objects: &mut objects, traits });
    machine::emit(&mut encoder, function, &flow, (&selection, &ops), &allocation, plan);
    let mut code = B::finish(encoder);
    if !optimizes {
        keep_jumps(&mut code, function);
    }
    machine::merge_tails(&mut code, function.is_small, optimizes && !function.keeps_calls_apart);
    Ok(Generated { code, flow, selection, allocation, objects })
}

/// Gives `break`, `continue` and `goto` an instruction. A jump may go only if it ends other code and leads to the block
/// that is next in the source.
fn keep_jumps(code: &mut Code, function: &Function) {
    for id in function.block_ids().filter(|&id| function[id].exit == Exit::Jump) {
        let block = &mut code.blocks[id.index()];
        block.keeps_jump = block.atoms.is_empty() || function[id].edges[0].target.index() != id.index() + 1;
    }
}

fn wants_frame_pointer(function: &Function, traits: &Traits, has_calls: bool) -> bool {
    let is_asked_for = match traits.frame_pointer {
        FramePointer::Always => true,
        FramePointer::WithCalls { .. } => has_calls,
        FramePointer::Free | FramePointer::Reserved => false,
    };
    is_asked_for || function.has_dynamic_alloca || function.needs_frame_pointer
}
