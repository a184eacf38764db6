//! Gives a loop of one block a copy that does a 128-bit vector's worth of rounds at a time.
//!
//! ```text
//! preheader ─ checks ─ vector loop ─ sums ─ the loop as it was
//!                └──────────────────────────┘
//! ```
//!
//! The old loop stays and always does the last round, so all that the code after it uses is still computed there. The
//! vector loop therefore needs only a lower bound on the number of rounds, and only the work that goes into stores
//! and sums. Checks at run time send it past if its accesses overlap in a way that the new order would change.

mod plan;
mod rewrite;

use crate::lir::{BlockId, Exit, Flow, Function};
use crate::target::Target;

/// Says whether it has changed anything.
pub fn run(function: &mut Function, flow: &Flow, target: &Target) -> bool {
    /// A loop that goes round less often for each call is on a cold path.
    const MIN_FREQUENCY: f32 = 0.1;
    if function.is_small || function.forbids_vectorizing {
        return false;
    }
    let mut has_changed = false;
    for id in flow.loops.ids() {
        if let &[block] = flow.loops.blocks(id)
            && flow.frequency(block) >= MIN_FREQUENCY
            && let Some(preheader) = preheader(function, flow, block)
            && let Some(plan) = plan::Plan::of(function, target, block)
        {
            has_changed |= rewrite::apply(function, preheader, &plan);
        }
    }
    has_changed
}

fn preheader(function: &Function, flow: &Flow, block: BlockId) -> Option<BlockId> {
    let &[first, second] = flow.cfg.predecessors(block) else { return None };
    let preheader = if first == block { second } else { first };
    (function[preheader].exit == Exit::Jump && function[block].exit == Exit::Branch).then_some(preheader)
}
