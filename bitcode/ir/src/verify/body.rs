//! The structure of a body: blocks, phis, exception edges, dominance and locations.
//!
//! The checks run in three rounds, and each may rely on those before it. The first finds every instruction's place, and
//! that blocks are well formed. The second finds that operands exist and have the right types, after which the CFG can
//! be built without going out of bounds. The third checks edges, phis and dominance. That order is what lets damaged
//! input end in a fault rather than a panic.

use super::fault::{Check, require};
use super::types;
use crate::analysis::{Cfg, Dominators};
use crate::ir::{BlockId, Body, Context, Global, InstId, Location, MdId, Name, NodeKind, Op, Value, field};
use rustc_hash::FxHashSet;

/// An instruction's block and its position there.
type Place = Option<(BlockId, usize)>;

/// Leaves the instruction at fault, if there is one, in `culprit`.
pub(super) fn check(context: &Context, global: &Global, body: &Body, culprit: &mut Option<InstId>) -> Check {
    let signature = context.signature(global.value_type);
    let (result, ..) =
        signature.filter(|(_, parameters, _)| **parameters == *body.parameters).ok_or("wrong parameters")?;
    require(body.blocks.first().is_some_and(|entry| !entry.insts.is_empty()), "there is no entry block")?;
    let places = places(body)?;
    let mut each = |check: &dyn Fn(BlockId, InstId) -> Check| {
        for block in body.block_ids() {
            for &id in &body[block].insts {
                if let Err(problem) = check(block, id) {
                    *culprit = Some(id);
                    return Err(problem);
                }
            }
        }
        Ok(())
    };
    each(&|_, id| {
        check_operands_exist(body, &places, id)?;
        let needs_personality = body[id].op.is_pad() || body[id].op == Op::Resume;
        require(!needs_personality || global.function().is_some_and(|f| f.personality.is_some()), "no personality")?;
        require(types::is_well_typed(context, body, id, result), "the operands do not fit the operation")
    })?;
    let cfg = Cfg::new(body);
    require(cfg.predecessors(BlockId::ENTRY).is_empty(), "the entry block has a predecessor")?;
    let dominators = Dominators::new(&cfg);
    let flow = Flow { body, cfg: &cfg, dominators: &dominators, places: &places };
    each(&|block, id| flow.check(block, id))?;
    check_locations(context, global, body)
}

fn places(body: &Body) -> Result<Vec<Place>, String> {
    let mut places = vec![None; body.inst_capacity()];
    for block in body.block_ids() {
        let insts = &body[block].insts;
        let phis = body.phis(block).len();
        for (position, &id) in insts.iter().enumerate() {
            let op = body[id].op;
            require(places[id.index()].replace((block, position)).is_none(), "an instruction is listed twice")?;
            require(op.is_terminator() == (position + 1 == insts.len()), "a terminator is missing or misplaced")?;
            require(!op.is_phi() || position < phis, "a phi follows another instruction")?;
            let only_records_before = || insts[phis..position].iter().all(|&before| body[before].op.is_debug());
            require(!op.is_pad() || only_records_before(), "an exception pad is not first in its block")?;
        }
    }
    Ok(places)
}

fn check_operands_exist(body: &Body, places: &[Place], id: InstId) -> Check {
    let exists = |value: &Value| match *value {
        Value::Inst(used) => places.get(used.index()).is_some_and(Option::is_some),
        Value::Argument(index) => (index as usize) < body.parameters.len(),
        Value::Block(block) => body.blocks.get(block.index()).is_some_and(|block| !block.insts.is_empty()),
        _ => true,
    };
    require(body.operands(id).iter().all(exists), "an operand does not exist")
}

struct Flow<'a> {
    body: &'a Body,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    places: &'a [Place],
}

impl Flow<'_> {
    fn check(&self, block: BlockId, id: InstId) -> Check {
        let body = self.body;
        match body[id].op {
            Op::Debug(_) => return Ok(()),
            Op::Phi(_) => return self.check_phi(block, id),
            Op::Br | Op::Switch | Op::IndirectBr | Op::CallBr(_) => {
                require(!body.successors(block).any(|target| self.is_pad(target)), "a branch to an exception pad")?;
            }
            Op::Invoke(_) => {
                let pads = body.successors(block).map(|target| self.is_pad(target));
                require(pads.eq([false, true]), "an invoke must unwind to an exception pad, and only that")?;
            }
            _ => {}
        }
        let position = self.places[id.index()].map_or(0, |(_, position)| position);
        let available = body.operands(id).iter().all(|&value| self.is_available(value, block, position));
        require(available, "a definition does not dominate its use")
    }

    fn is_pad(&self, block: BlockId) -> bool {
        let mut ops = self.body[block].insts.iter().map(|&id| self.body[id].op);
        ops.find(|op| !op.is_phi() && !op.is_debug()).is_some_and(Op::is_pad)
    }

    fn check_phi(&self, block: BlockId, phi: InstId) -> Check {
        let mut incoming: smallvec::SmallVec<[_; 8]> = self.body.incoming(phi).collect();
        incoming.sort_by_key(|&(_, from)| from);
        let same_edges = incoming.iter().map(|(_, from)| from).eq(self.cfg.predecessors(block));
        require(same_edges, "a phi does not have one entry for each edge")?;
        let consistent = incoming.windows(2).all(|pair| pair[0].1 != pair[1].1 || pair[0].0 == pair[1].0);
        require(consistent, "a phi has two values for one predecessor")?;
        let available = incoming.iter().all(|&(value, from)| {
            let from_terminator = value == Value::Inst(self.body.terminator(from));
            from_terminator && !self.is_pad(block) || self.is_available(value, from, usize::MAX)
        });
        require(available, "a definition does not dominate its use")
    }

    fn is_available(&self, value: Value, block: BlockId, position: usize) -> bool {
        let Some((id, Some((defining_block, at)))) = value.as_inst().map(|id| (id, self.places[id.index()])) else {
            return true;
        };
        if !self.cfg.is_reachable(block) {
            return true;
        }
        if !self.cfg.is_reachable(defining_block) {
            return false;
        }
        match (self.body[id].op, self.body.successors(defining_block).next()) {
            // The result of an invoke exists only along its normal edge.
            (Op::Invoke(_), Some(normal)) => {
                let enters_elsewhere = |&from: &BlockId| {
                    from != defining_block && self.cfg.is_reachable(from) && !self.dominators.dominates(normal, from)
                };
                self.dominators.dominates(normal, block) && !self.cfg.predecessors(normal).iter().any(enters_elsewhere)
            }
            _ if defining_block == block => at < position,
            _ => self.dominators.dominates(defining_block, block),
        }
    }
}

/// Every location must lead, through its inlined-at chain and its scopes, to the function's own subprogram.
fn check_locations(context: &Context, global: &Global, body: &Body) -> Check {
    let Some(subprogram) = global.attachment(Name::DBG) else { return Ok(()) };
    let mut leads_there = FxHashSet::from_iter([subprogram]);
    let mut path = FxHashSet::default();
    for at in body.inst_ids().filter_map(|id| body[id].location) {
        let mut step = body[at].inlined_at.unwrap_or(body[at].scope);
        while !leads_there.contains(&step) {
            require(path.insert(step), "debug scopes form a cycle")?;
            step = enclosing(context, step).ok_or("a location belongs to another function")?;
        }
        leads_there.extend(path.drain());
    }
    Ok(())
}

fn enclosing(context: &Context, id: MdId) -> Option<MdId> {
    let node = context.node(id)?;
    match node.kind {
        NodeKind::Location => Location::from_node(node).map(|at| at.inlined_at.unwrap_or(at.scope)),
        NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => node.reference(field::SCOPE),
        _ => None,
    }
}
