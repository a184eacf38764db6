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
mod replace;
mod split;
pub mod step;

pub use control::{detach, retarget_phis};
pub use dead::remove_dead;
pub use identities::simplify_instruction;
pub use memory::read_constant;
pub use replace::Replacements;

use crate::program::Program;
use ingot_bitcode::ir::{Body, Dominators, Global};

/// Each round works on what the one before exposed; later ones rarely find anything.
const MAX_ROUNDS: usize = 4;

/// Simplifies a function, and says whether anything changed. The body may have stale phi entries and unreachable
/// blocks on entry.
pub fn simplify(program: &Program<'_>, function: &mut Global) -> bool {
    let Some(body) = function.body_mut() else { return false };
    let mut changed = false;
    for _ in 0..MAX_ROUNDS {
        if !round(program, body) {
            break;
        }
        changed = true;
    }
    control::prune(program, body);
    changed |= remove_dead(program, body);
    body.compact();
    if !body.inst_ids().any(|id| body[id].op.is_pad() || body[id].op == ingot_bitcode::ir::Op::Resume) {
        function.function_mut().into_iter().for_each(|function| function.personality = None);
    }
    changed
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
