//! Rewrites of a body that both passes and code generators need.

use super::{BlockId, Body, Global, InstId, Location, Name, Value};
use smallvec::SmallVec;

/// Replaces all uses of values, without use lists: replacements are noted, then applied in one sweep.
pub struct Replacements {
    by: Vec<Option<Value>>,
    any: bool,
}

impl Replacements {
    pub fn new(body: &Body) -> Self {
        Self { by: vec![None; body.inst_capacity()], any: false }
    }

    /// Notes that `old` is to be deleted, and its uses given `new`, which must not lead back to it.
    pub fn set(&mut self, old: InstId, new: Value) {
        self.by[old.index()] = Some(new);
        self.any = true;
    }

    /// Notes that an instruction without uses is to be deleted.
    pub fn delete(&mut self, old: InstId) {
        self.set(old, Value::Index(0));
    }

    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(&Some(next)) = value.as_inst().and_then(|id| self.by.get(id.index())) {
            value = next;
        }
        value
    }

    /// Brings one instruction's operands up to date.
    #[inline]
    pub fn update(&self, body: &mut Body, id: InstId) {
        if self.any {
            for operand in body.operands_mut(id).iter_mut() {
                *operand = self.resolve(*operand);
            }
        }
    }

    /// Says whether there was anything to do.
    pub fn apply(self, body: &mut Body) -> bool {
        if self.any {
            for operand in body.all_operands_mut().iter_mut() {
                *operand = self.resolve(*operand);
            }
            for block in &mut body.blocks {
                block.insts.retain(|id| self.by.get(id.index()).is_none_or(Option::is_none));
            }
        }
        self.any
    }
}

/// Makes the phis of a block name `new` wherever they named the predecessor `old`.
pub fn retarget_phis(body: &mut Body, block: BlockId, old: BlockId, new: BlockId) {
    for position in 0..body.phis(block).len() {
        let operands = body.operands_mut(body[block].insts[position]);
        for operand in operands.iter_mut().filter(|operand| **operand == old.into()) {
            *operand = new.into();
        }
    }
}

/// Moves the instructions of `block` from a position on into a new block, which takes over its outgoing edges.
pub fn detach(body: &mut Body, block: BlockId, position: usize) -> BlockId {
    let rest = split_block(body, block, position);
    let mut successors: SmallVec<[BlockId; 4]> = body.successors(rest).collect();
    successors.sort_unstable();
    successors.dedup();
    for successor in successors {
        retarget_phis(body, successor, block, rest);
    }
    rest
}

/// As [`detach`], but the phis of the successors still name `block`.
pub fn split_block(body: &mut Body, block: BlockId, position: usize) -> BlockId {
    let rest = body.add_block();
    body[rest].insts = body[block].insts.split_off(position);
    rest
}

impl Global {
    /// Gives each call that lacks a location an artificial one, if the function has debug info. LLVM requires one on
    /// every call between two such functions.
    pub fn locate_calls(&mut self) {
        let Some(subprogram) = self.attachment(Name::DBG) else { return };
        let Some(body) = self.body() else { return };
        let is_unlocated = |&id: &InstId| body[id].location.is_none() && body[id].op.call().is_some();
        let unlocated: Vec<InstId> = body.inst_ids().filter(is_unlocated).collect();
        // Taking the body mutably would copy a shared one.
        if unlocated.is_empty() {
            return;
        }
        let Some(body) = self.body_mut() else { return };
        let nowhere = body.add_location(Location::artificial(subprogram));
        for id in unlocated {
            body[id].location = Some(nowhere);
        }
    }
}
