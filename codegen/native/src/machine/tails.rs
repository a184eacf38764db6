//! Merges the ends of blocks that have the same bytes and go on to the same place, and drops jumps to jumps.
//!
//! Every tail has a number, which stands for its first instruction and the number of the rest, so finding the longest
//! known tail of a block takes one lookup for each of its instructions. Blocks that would otherwise gain a jump, and
//! frequent ones, come first and keep their code.

use super::code::CodeBlock;
use super::rotate::rotate_loops;
use super::{Atom, Code, End, Fixup, Unwinding};
use crate::lir::BlockId;
use rustc_hash::FxHashMap;

/// About the bytes of a jump.
const JUMP_SIZE: u32 = 4;
/// A block that runs this often for each call never gains a jump.
const WARM: f32 = 0.25;
/// Each case of a large `switch` in a loop seems rare, but together they are all of its work. So a block with this share
/// of the jumps to a place in a loop counts as warm.
const CASE_SHARE: f32 = 1.0 / 512.0;
const ROUNDS: usize = 3;
/// A block that ends in a jump through a register is copied into its predecessors up to this size, so that the CPU
/// predicts each of them apart.
const MAX_DISPATCH_SIZE: u32 = 48;

pub fn merge_tails(code: &mut Code, is_small: bool, optimizes: bool) {
    forward(code);
    if !optimizes {
        return;
    }
    if !is_small {
        rotate_loops(code);
    }
    for _ in 0..ROUNDS {
        if code.order.len() < 3 || !merge(code, is_small) {
            break;
        }
        forward(code);
    }
    if !is_small && !code.labels.is_empty() {
        copy_dispatch(code);
        forward(code);
    }
}

fn size_of(atoms: &[Atom]) -> u32 {
    atoms.iter().map(|atom| u32::from(atom.length)).sum()
}

/// Points everything past empty blocks, and takes what nothing reaches out of the order.
fn forward(code: &mut Code) {
    const MAX_STEPS: usize = 16;
    let destination = |mut block: BlockId| {
        for _ in 0..MAX_STEPS {
            match &code.blocks[block.index()] {
                CodeBlock { atoms, end: End::Jump(next), keeps_jump: false, .. } if atoms.is_empty() => block = *next,
                _ => break,
            }
        }
        block
    };
    let destinations: Vec<BlockId> = (0..code.blocks.len()).map(BlockId::new).map(destination).collect();
    let redirect = |block: &mut BlockId| *block = destinations[block.index()];
    let mut is_reached = vec![false; code.blocks.len()];
    let mut pending = vec![BlockId::ENTRY];
    let tabled = code.tables.iter_mut().flat_map(|(_, targets)| targets);
    for block in tabled.chain(code.labels.iter_mut().map(|(_, block)| block)) {
        redirect(block);
        pending.push(*block);
    }
    while let Some(id) = pending.pop() {
        if std::mem::replace(&mut is_reached[id.index()], true) {
            continue;
        }
        let block = &mut code.blocks[id.index()];
        block.end = match block.end {
            End::Stop => End::Stop,
            End::Jump(target) => End::Jump(destinations[target.index()]),
            End::Branch(condition, yes, no) => match [yes, no].map(|target| destinations[target.index()]) {
                [yes, no] if yes == no => End::Jump(yes),
                [yes, no] => End::Branch(condition, yes, no),
            },
        };
        pending.extend(block.end.targets());
        for atom in &mut block.atoms {
            if let Unwinding::Lands(pad, _) = &mut atom.unwinding {
                redirect(pad);
                pending.push(*pad);
            }
        }
    }
    for &block in code.order.iter().filter(|block| !is_reached[block.index()]) {
        // The loop that it started now starts at the next.
        let is_aligned = code.blocks[block.index()].is_aligned;
        code.blocks[destinations[block.index()].index()].is_aligned |= is_aligned;
    }
    code.order.retain(|block| is_reached[block.index()]);
}

#[derive(PartialEq, Eq, Hash)]
enum Tail<'a> {
    End(End, u8),
    Atom {
        rest: u32,
        bytes: &'a [u8],
        state: u8,
        is_glued: bool,
        align: u8,
        fixup: Option<Fixup>,
        unwinding: Unwinding,
    },
}

/// A block keeps its instructions up to a position, and jumps to a position in another.
struct Merge {
    block: BlockId,
    kept: usize,
    owner: BlockId,
    at: usize,
}

fn merge(code: &mut Code, is_small: bool) -> bool {
    let mut merges = find_merges(code, is_small);
    for merge in &merges {
        let dropped = code.blocks[merge.block.index()].atoms.split_off(merge.kept);
        for (atom, twin) in code.blocks[merge.owner.index()].atoms[merge.at..].iter_mut().zip(&dropped) {
            atom.point = None;
            if atom.location != twin.location {
                atom.location = None;
            }
        }
        let block = &mut code.blocks[merge.block.index()];
        block.end_state = dropped[0].state;
        block.end_point = dropped[0].point;
        block.end_location = dropped[0].location;
    }
    merges.sort_by_key(|merge| (merge.owner, std::cmp::Reverse(merge.at)));
    let mut splits = Vec::new();
    for group in merges.chunk_by(|a, b| (a.owner, a.at) == (b.owner, b.at)) {
        let Merge { owner, at, .. } = group[0];
        code.blocks[owner.index()].end_point = None;
        let tail = if at == 0 { owner } else { code.add_block() };
        splits.extend((at > 0).then_some((owner, at, tail)));
        for merge in group {
            code.blocks[merge.block.index()].end = End::Jump(tail);
        }
    }
    let mut followers = vec![None; code.blocks.len()];
    for (owner, at, tail) in splits {
        let head = &mut code.blocks[owner.index()];
        let rest = CodeBlock { atoms: head.atoms.split_off(at), indirect: Vec::new(), is_aligned: false, ..*head };
        head.end = End::Jump(tail);
        head.end_state = rest.atoms[0].state;
        code.blocks[tail.index()] = rest;
        followers[tail.index()] = followers[owner.index()].replace(tail);
    }
    let chains = code.order.iter().map(|&block| std::iter::successors(Some(block), |it| followers[it.index()]));
    code.order = chains.flatten().collect();
    !merges.is_empty()
}

fn find_merges(code: &Code, is_small: bool) -> Vec<Merge> {
    let mut candidates = Vec::with_capacity(code.order.len());
    let mut sharers: FxHashMap<End, u32> = FxHashMap::default();
    for (position, &id) in code.order.iter().enumerate() {
        let block = &code.blocks[id.index()];
        let gains_jump = !matches!(block.end, End::Jump(target) if Some(&target) != code.order.get(position + 1));
        if !block.atoms.is_empty() && block.indirect.is_empty() {
            candidates.push((id, gains_jump));
            *sharers.entry(block.end).or_default() += 1;
        }
    }
    candidates.retain(|(id, _)| sharers[&code.blocks[id.index()].end] > 1);
    let frequency = |id: BlockId| code.blocks[id.index()].frequency;
    candidates.sort_by(|a, b| b.1.cmp(&a.1).then(frequency(b.0).total_cmp(&frequency(a.0))));

    // The number of each tail, where it first came up, and whether a jump follows it there.
    let mut tails: FxHashMap<Tail<'_>, (u32, BlockId, usize, bool)> = FxHashMap::default();
    let mut merges = Vec::new();
    for (id, gains_jump) in candidates {
        let block = &code.blocks[id.index()];
        let count = tails.len() as u32;
        let state = if block.end == End::Stop { 0 } else { block.end_state };
        let mut rest = tails.entry(Tail::End(block.end, state)).or_insert((count, id, 0, false)).0;
        let is_case = |target| frequency(target) > 1.0 && block.frequency >= frequency(target) * CASE_SHARE;
        let avoids_second_jump = !is_small && matches!(block.end, End::Jump(target) if is_case(target));
        let mut best = None;
        for (position, atom) in block.atoms.iter().enumerate().rev() {
            let Atom { state, is_glued, align, fixup, unwinding, .. } = *atom;
            let tail = Tail::Atom { rest, bytes: code.bytes_of(atom), state, is_glued, align, fixup, unwinding };
            let count = tails.len() as u32;
            let (number, owner, at, jumps) = *tails.entry(tail).or_insert((count, id, position, !gains_jump));
            if owner != id && !is_glued && !(avoids_second_jump && jumps && position > 0) {
                best = Some(Merge { block: id, kept: position, owner, at });
            }
            rest = number;
        }
        let Some(merge) = best else { continue };
        let adds_jump = gains_jump && (merge.kept > 0 || block.frequency >= WARM);
        let least = match block.frequency {
            _ if !adds_jump => 1,
            _ if is_small => JUMP_SIZE,
            WARM.. => u32::MAX,
            _ => JUMP_SIZE + 1,
        };
        let is_tiny = gains_jump && size_of(&block.atoms[merge.kept..]) < JUMP_SIZE;
        if size_of(&block.atoms[merge.kept..]) >= least && !is_tiny {
            merges.push(merge);
        }
    }
    merges
}

fn copy_dispatch(code: &mut Code) {
    for position in 0..code.order.len() {
        let id = code.order[position];
        let End::Jump(target) = code.blocks[id.index()].end else { continue };
        let dispatch = &code.blocks[target.index()];
        if dispatch.indirect.len() > 1 && size_of(&dispatch.atoms) <= MAX_DISPATCH_SIZE {
            let atoms = dispatch.atoms.clone();
            let block = &mut code.blocks[id.index()];
            block.atoms.extend(atoms);
            block.end = End::Stop;
        }
    }
}
