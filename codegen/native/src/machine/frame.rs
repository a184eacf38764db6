//! Lays out the objects of a frame: its slots, of which those that are never live together share memory, and its spills.
//!
//! Those with the most uses for their size lie nearest to the register that addresses them, where offsets are short.
//! With a stack protector, arrays lie just below the guard, so that an overrun reaches it before anything else.

use super::{Location, RegSet, lifetimes};
use crate::lir::{Area, BlockId, Flow, Function, Op, Risk, Value};
use crate::regalloc::{Allocation, Segments, merge, overlap};

/// How many earlier objects a slot tries to share with.
const MAX_TRIES: usize = 48;

/// What decides the form of a prologue.
#[derive(Clone, Copy)]
pub struct FramePlan {
    pub has_frame_pointer: bool,
    /// The callee-saved registers that the function writes, without the frame pointer.
    pub saved: RegSet,
    /// It makes a call that returns to it.
    pub has_calls: bool,
    /// The block that starts with the prologue.
    pub start: BlockId,
    /// It may be called through a pointer.
    pub has_unknown_callers: bool,
}

struct Object {
    size: u32,
    align: u32,
    risk: Risk,
    uses: u32,
    live: Option<Segments>,
}

pub struct FrameObjects {
    objects: Vec<Object>,
    /// The object of each slot that is used, and of each spill.
    slots: Vec<Option<u32>>,
    first_spill: usize,
    /// For each object, how far its start is below the address that the stack pointer had before the call.
    depths: Vec<u32>,
}

impl FrameObjects {
    pub fn new(function: &Function, flow: &Flow, allocation: &Allocation, shares: bool) -> Self {
        let uses = count_uses(function);
        let mut lives = if shares { lifetimes::find(function, flow) } else { vec![None; uses.len()] };
        let mut used: Vec<usize> = (0..uses.len()).filter(|&slot| uses[slot] > 0).collect();
        used.sort_by_key(|&slot| std::cmp::Reverse(function.slots[slot].size));
        let mut objects: Vec<Object> = Vec::new();
        let mut slots = vec![None; uses.len()];
        for index in used {
            let slot = function.slots[index];
            let live = lives[index].take();
            let fits = |object: &Object| object.live.as_ref().zip(live.as_ref()).is_some_and(|(a, b)| !overlap(a, b));
            let found = objects.iter().rev().take(MAX_TRIES).position(fits).map(|back| objects.len() - 1 - back);
            slots[index] = Some(found.unwrap_or(objects.len()) as u32);
            let Some(found) = found else {
                objects.push(Object { size: slot.size, align: slot.align, risk: slot.risk, uses: uses[index], live });
                continue;
            };
            let object = &mut objects[found];
            object.align = object.align.max(slot.align);
            object.risk = object.risk.max(slot.risk);
            object.uses += uses[index];
            object.live = object.live.as_ref().zip(live).map(|(a, b)| merge(a, &b));
        }
        let first_spill = objects.len();
        for spill in &allocation.spills {
            objects.push(Object {
                size: spill.size,
                align: spill.size,
                risk: Risk::None,
                uses: spill.uses,
                live: None,
            });
        }
        Self { depths: vec![0; objects.len()], objects, slots, first_spill }
    }

    /// Places all objects below `depth`, and returns the depth of the lowest.
    pub fn place(&mut self, mut depth: u32, is_addressed_from_above: bool) -> u32 {
        let is_protected = self.objects.iter().any(|object| object.risk == Risk::Guard);
        let mut order: Vec<usize> = (0..self.objects.len()).collect();
        let density = |index: usize| self.objects[index].uses as f32 / self.objects[index].size.max(8) as f32;
        order.sort_by(|&a, &b| density(a).total_cmp(&density(b)));
        if is_addressed_from_above {
            order.reverse();
        }
        if is_protected {
            order.sort_by_key(|&index| std::cmp::Reverse(self.objects[index].risk));
        }
        for index in order {
            depth = (depth + self.objects[index].size).next_multiple_of(self.objects[index].align);
            self.depths[index] = depth;
        }
        depth
    }

    /// `None` if no code uses the slot.
    pub fn slot_depth(&self, slot: u32) -> Option<u32> {
        Some(self.depths[self.slots[slot as usize]? as usize])
    }

    pub fn spill_depth(&self, spill: u32) -> u32 {
        self.depths[self.first_spill + spill as usize]
    }

    /// A generous bound on the bytes that they take.
    pub fn size_bound(&self) -> u64 {
        self.objects.iter().map(|object| u64::from(object.size + object.align)).sum()
    }
}

fn count_uses(function: &Function) -> Vec<u32> {
    let mut uses = vec![0; function.slots.len()];
    if uses.is_empty() {
        return uses;
    }
    let mut count = |value: Value| {
        if let Op::Frame(Area::Slot(slot), _) = function[value].op {
            uses[slot as usize] += 1;
        }
    };
    for block in &function.blocks {
        for &used in block.nodes.iter().flat_map(|&value| function[value].uses()) {
            count(used);
        }
        for used in block.exit_uses() {
            count(used);
        }
    }
    uses
}

impl Location {
    /// Whether it exists only once the prologue has run.
    pub fn needs_frame(self, preserved: RegSet) -> bool {
        match self {
            Self::Reg(reg) => preserved & reg.bit() != 0,
            Self::Spill(_) => true,
            Self::Constant(_) => false,
        }
    }
}
