//! Simplification within one function.
//!
//! LLVM polishes each changed function later. The job here is to let the whole-program passes see real sizes,
//! constants and direct calls, cheaply: every step is a linear sweep, and none makes code larger.

mod control;
mod dead;
mod fold;
mod identities;
mod memory;
mod promote;
mod redundancy;
mod split;
pub mod step;

pub use dead::remove_dead;
pub use identities::simplify_instruction;
pub use ingot_bitcode::ir::{Replacements, detach, retarget_phis, split_block};
pub use memory::read_constant;

use crate::program::Program;
use ingot_bitcode::ir::{Body, Dominators, Global, Op};

/// Each round works on what the one before exposed; later ones rarely find anything.
const MAX_ROUNDS: usize = 4;

/// Simplifies a function. The body may have stale phi entries and unreachable blocks on entry.
pub fn simplify(program: &Program<'_>, function: &mut Global) {
    if !simplify_if_possible(program, function) {
        tidy(function);
    }
}

/// As [`simplify`] for a function that is well formed. Says whether anything changed.
pub fn simplify_if_possible(program: &Program<'_>, function: &mut Global) -> bool {
    let Some(body) = function.body_mut() else { return false };
    let rounds = (0..MAX_ROUNDS).take_while(|_| round(program, body)).count();
    // A round that finds nothing has pruned already.
    if rounds == MAX_ROUNDS {
        control::prune(program, body);
    }
    let changed = remove_dead(program, body) || rounds > 0;
    if changed {
        tidy(function);
    }
    changed
}

fn tidy(function: &mut Global) {
    let Some(body) = function.body_mut() else { return };
    body.compact();
    if !body.inst_ids().any(|id| body[id].op.is_pad() || body[id].op == Op::Resume) {
        function.function_mut().into_iter().for_each(|function| function.personality = None);
    }
}

fn round(program: &Program<'_>, body: &mut Body) -> bool {
    let (mut cfg, pruned) = control::prune(program, body);
    let dominators = Dominators::new(&cfg);
    let mut changed = pruned | split::split_allocas(program, body, &cfg, &dominators);
    changed |= redundancy::remove_redundancy(program, body, &cfg, &dominators);
    if control::fold_branches(program, body) {
        (cfg, _) = control::prune(program, body);
        changed = true;
    }
    changed | control::merge_blocks(body, &cfg)
}
