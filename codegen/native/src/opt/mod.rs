//! The passes over LIR. They stand in for LLVM's clean-up after inlining, and for what it does to prepare for
//! instruction selection. Each is a few linear sweeps.

mod conditions;
mod copies;
mod dce;
mod debug_records;
mod induction;
mod lookup;
mod motion;
mod protector;
mod returns;
mod shrink_wrap;
mod simplify;
mod simplifycfg;
mod sroa;
mod ssa;
mod switch;
mod threading;
mod vectorize;

pub use copies::MAX_INLINE_COPY;
pub use protector::Protection;

use crate::lir::{BlockId, Flow, Function};
use crate::unit::Unit;

/// Each round works on what the one before has exposed.
const MAX_ROUNDS: usize = 4;

/// What the function's attributes and the link's level ask for.
#[derive(Clone, Copy)]
pub struct Plan {
    /// Without this, code stays as its source has it, for a debugger.
    pub optimizes: bool,
    pub allows_tail_calls: bool,
    pub allows_jump_tables: bool,
    pub protection: Protection,
}

/// What instruction selection needs besides the function.
pub struct Prepared {
    pub flow: Flow,
    /// The block that could set up the frame, if the function may return without one.
    pub frame_start: Option<BlockId>,
}

pub fn run(function: &mut Function, unit: &mut Unit<'_>, plan: Plan) -> Prepared {
    // Even unoptimized code must lose the calls that `__builtin_constant_p` has ruled out.
    let mut has_constants = simplifycfg::clean(function, plan.optimizes);
    let optimizes = plan.optimizes && !function.calls_twice_returning();
    if plan.optimizes {
        has_constants = simplify_thoroughly(function, optimizes);
    }
    let has_copies = copies::expand(function);
    if plan.optimizes {
        if has_copies {
            simplify::run(function);
        }
        dce::remove_dead(function);
        has_constants |= simplifycfg::clean(function, true);
    }
    if has_constants {
        simplify::fold_constants(function);
    }
    if plan.optimizes {
        if plan.allows_jump_tables {
            lookup::replace_switches(function, unit);
        }
        conditions::split(function);
    }
    switch::lower(function, plan.allows_jump_tables);
    let is_protected = protector::is_needed(function, plan.protection);
    returns::form_tail_calls(function, optimizes && !is_protected, plan.allows_tail_calls);
    if is_protected {
        protector::insert(function, unit);
    }
    simplifycfg::remove_unreachable(function);
    dce::remove_dead(function);
    if !optimizes {
        return Prepared { flow: Flow::new(function), frame_start: None };
    }
    shrink_wrap::separate_returns(function);
    motion::insert_preheaders(function);
    let mut flow = Flow::new(function);
    if vectorize::run(function, &flow, unit.target) {
        simplifycfg::remove_unreachable(function);
        dce::remove_dead(function);
        flow = Flow::new(function);
    }
    if induction::advance_late(function, &flow) {
        dce::remove_dead(function);
    }
    motion::schedule(function, &flow);
    match shrink_wrap::split_at_frame(function, &flow) {
        Some(start) => Prepared { flow: Flow::new(function), frame_start: Some(start) },
        None => Prepared { flow, frame_start: None },
    }
}

/// Says whether constants are yet to be folded.
fn simplify_thoroughly(function: &mut Function, promotes: bool) -> bool {
    for round in 0..MAX_ROUNDS {
        if round > 0 && promotes && !function.slots.is_empty() {
            // A dead sum would keep a slot's address in use.
            dce::remove_dead(function);
        }
        if promotes && sroa::promote_slots(function) {
            simplifycfg::clean(function, true);
        }
        let has_decided = simplify::run(function);
        if has_decided {
            simplifycfg::clean(function, true);
        }
        if threading::thread_jumps(function) {
            simplifycfg::clean(function, true);
        } else if !has_decided {
            return false;
        }
    }
    true
}
