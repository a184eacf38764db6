//! Moves the end of a loop ahead of its header, so that it runs into the header without a jump.
//!
//! This pays where several paths meet at the end, as the cases of an interpreter's `switch` do. Each then takes one jump
//! for a round instead of two, which also leaves the CPU more history to predict the next case from.

use super::{Code, End};
use crate::lir::BlockId;

/// A latch brings along at most this many of the blocks that run into it.
const MAX_CHAIN: usize = 8;
/// The jumps saved must outnumber those that the way into the loop gains by this factor.
const MIN_GAIN: f32 = 2.0;

pub fn rotate_loops(code: &mut Code) {
    let mut positions = vec![0; code.blocks.len()];
    for (position, block) in code.order.iter().enumerate() {
        positions[block.index()] = position;
    }
    // For the position of each header, the jumps saved and the positions of the blocks to put before it.
    let mut moves = vec![None; code.order.len()];
    for (latch, &block) in code.order.iter().enumerate() {
        let End::Jump(target) = code.blocks[block.index()].end else { continue };
        let header = positions[target.index()];
        if header == 0 || header >= latch {
            continue;
        }
        let start = chain_start(code, header, latch);
        let saved = code.blocks[block.index()].frequency - running_into(code, start);
        let least = moves[header].map_or(MIN_GAIN * running_into(code, header).max(1.0), |(best, _, _)| best);
        if saved > least {
            moves[header] = Some((saved, start, latch));
        }
    }
    if moves.iter().all(Option::is_none) {
        return;
    }
    let mut keys: Vec<(usize, bool)> = (0..code.order.len()).map(|position| (position, true)).collect();
    for (header, chosen) in moves.into_iter().enumerate() {
        let Some((_, start, latch)) = chosen else { continue };
        keys[start..=latch].fill((header, false));
        let is_aligned = std::mem::take(&mut code.blocks[code.order[header].index()].is_aligned);
        code.blocks[code.order[start].index()].is_aligned |= is_aligned;
    }
    code.order.sort_by_key(|block| keys[positions[block.index()]]);
}

/// Where cutting off the blocks that run into a latch costs the fewest jumps.
fn chain_start(code: &Code, header: usize, latch: usize) -> usize {
    let mut best = latch;
    for start in (header + 1..latch).rev().take(MAX_CHAIN) {
        if code.blocks[code.order[start].index()].end != End::Jump(code.order[start + 1]) {
            break;
        }
        if running_into(code, start) < running_into(code, best) {
            best = start;
        }
    }
    best
}

/// At most how often the block at a position is entered from the one before it, without a jump.
fn running_into(code: &Code, position: usize) -> f32 {
    let frequency = |block: BlockId| code.blocks[block.index()].frequency;
    let (before, block) = (code.order[position - 1], code.order[position]);
    let is_successor = code.blocks[before.index()].end.targets().any(|target| target == block);
    if is_successor { frequency(before).min(frequency(block)) } else { 0.0 }
}
