//! Finds where each slot's contents matter, so that slots can share memory.
//!
//! A slot is live from a marker that starts its lifetime, on every path, up to one that ends it. One without such a
//! marker, or with an access outside them, is taken to be live everywhere.

use crate::lir::{Area, Effect, Flow, Function, Op};
use crate::regalloc::{Segment, Segments};

/// The most words of bits for all blocks together.
const MAX_WORDS: usize = 1 << 20;

/// For each slot, ranges of positions in reverse postorder. `None` if it is live everywhere.
pub fn find(function: &Function, flow: &Flow) -> Vec<Option<Segments>> {
    let count = function.slots.len();
    let words = count.div_ceil(64);
    if count < 2 || words * function.blocks.len() > MAX_WORDS || function.calls_twice_returning() {
        return vec![None; count];
    }
    let live_in = solve(function, flow, words);
    let mut segments = vec![Segments::new(); count];
    let mut is_pinned = vec![false; count];
    // For each live slot, where its current segment began.
    let mut starts: Vec<Option<u32>> = vec![None; count];
    let mut previous = vec![0u64; words];
    let mut position = 0;
    let mut set = |starts: &mut [Option<u32>], slot: usize, is_live: bool, position: u32| match (starts[slot], is_live)
    {
        (None, true) => starts[slot] = Some(position),
        (Some(start), false) => {
            segments[slot].push(Segment { start, end: position });
            starts[slot] = None;
        }
        _ => {}
    };
    for &block in &flow.cfg.order {
        position += 1;
        for (word, &live) in live_in[block.index() * words..][..words].iter().enumerate() {
            let mut changed = live ^ std::mem::replace(&mut previous[word], live);
            while changed != 0 {
                let bit = changed.trailing_zeros() as usize;
                set(&mut starts, word * 64 + bit, live >> bit & 1 != 0, position);
                changed &= changed - 1;
            }
        }
        for value in function.real_nodes(block) {
            position += 1;
            let node = &function[value];
            if let Op::Lifetime(slot, is_live) = node.op {
                set(&mut starts, slot as usize, is_live, position);
                assign(&mut previous, slot, is_live);
            }
            for &arg in node.uses().iter().filter(|_| node.op.effect() != Effect::Pure) {
                if let Op::Frame(Area::Slot(slot), _) = function[arg].op {
                    is_pinned[slot as usize] |= starts[slot as usize].is_none();
                }
            }
        }
    }
    for slot in 0..count {
        set(&mut starts, slot, false, position + 1);
    }
    segments.into_iter().zip(is_pinned).map(|(own, is_pinned)| (!is_pinned && !own.is_empty()).then_some(own)).collect()
}

fn assign(bits: &mut [u64], slot: u32, is_live: bool) {
    let word = &mut bits[slot as usize / 64];
    *word = *word & !(1 << (slot % 64)) | u64::from(is_live) << (slot % 64);
}

/// For each block, the slots that may be live when it starts.
fn solve(function: &Function, flow: &Flow, words: usize) -> Vec<u64> {
    let mut live_in = vec![0u64; words * function.blocks.len()];
    let mut is_stale = vec![true; function.blocks.len()];
    let mut live = vec![0u64; words];
    let mut goes_on = true;
    while std::mem::take(&mut goes_on) {
        for &block in &flow.cfg.order {
            if !std::mem::take(&mut is_stale[block.index()]) {
                continue;
            }
            live.copy_from_slice(&live_in[block.index() * words..][..words]);
            for &value in &function[block].nodes {
                if let Op::Lifetime(slot, is_live) = function[value].op {
                    assign(&mut live, slot, is_live);
                }
            }
            for edge in &function[block].edges {
                for (known, &word) in live_in[edge.target.index() * words..].iter_mut().zip(&live) {
                    if word & !*known != 0 {
                        *known |= word;
                        is_stale[edge.target.index()] = true;
                        goes_on |= flow.cfg.rank(edge.target) <= flow.cfg.rank(block);
                    }
                }
            }
        }
    }
    live_in
}
