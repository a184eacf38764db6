//! Simplification within one function.
//!
//! The code generator polishes each changed function later. The job here is to let the whole-program passes see real
//! sizes, constants and direct calls, cheaply: every step is a linear sweep, and none makes code larger.

mod constant_fold;
mod constant_load;
mod cse;
mod dce;
mod instsimplify;
mod mem2reg;
mod simplifycfg;
mod sroa;
mod step;

pub use constant_load::read_constant;
pub use dce::remove_dead;
pub use instsimplify::simplify_instruction;
pub use step::Step;

use crate::engine::{Definition, View};
use ingot_bitcode::ir::{Body, Dominators, Op};

/// Each round works on what the one before exposed; later ones rarely find anything.
const MAX_ROUNDS: usize = 4;

/// Simplifies a function. The body may have stale phi entries and unreachable blocks on entry.
pub fn simplify(view: &View<'_>, function: &mut Definition) {
    if !simplify_if_possible(view, function) {
        tidy(function);
    }
}

/// As [`simplify`] for a function that is well formed. Says whether anything changed.
pub fn simplify_if_possible(view: &View<'_>, function: &mut Definition) -> bool {
    let body = function.body_mut();
    let mut rounds = 0;
    while rounds < MAX_ROUNDS && round(view, body) {
        rounds += 1;
    }
    // A round that finds nothing has pruned already.
    if rounds == MAX_ROUNDS {
        simplifycfg::prune(view, body);
    }
    let changed = remove_dead(view, body) || rounds > 0;
    if changed {
        tidy(function);
    }
    changed
}

fn tidy(function: &mut Definition) {
    let body = function.body_mut();
    body.compact();
    if !body.inst_ids().any(|id| body[id].op.is_pad() || body[id].op == Op::Resume) {
        function.personality = None;
    }
}

fn round(view: &View<'_>, body: &mut Body) -> bool {
    let (mut cfg, mut changed) = simplifycfg::prune(view, body);
    let dominators = Dominators::new(&cfg);
    changed |= sroa::split_allocas(view, body, &cfg, &dominators);
    changed |= cse::remove_redundancy(view, body, &cfg, &dominators);
    if simplifycfg::fold_branches(view, body) {
        (cfg, _) = simplifycfg::prune(view, body);
        changed = true;
    }
    changed |= simplifycfg::merge_blocks(body, &cfg);
    changed
}
