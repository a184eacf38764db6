//! Turns stack slots that are only loaded and stored whole into SSA values.

use crate::engine::View;
use ingot_bitcode::ir::{
    Adjacency, BlockId, Body, Cfg, DebugRecord, Dominators, Flags, InstId, LocationId, Op, Replacements, TypeId, Value,
};

/// An alloca to promote.
pub struct Slot {
    pub alloca: InstId,
    pub ty: TypeId,
    /// The source variables that live in it: variable, expression and location for their debug records.
    pub variables: Vec<([Value; 2], Option<LocationId>)>,
}

pub fn promote(view: &View<'_>, body: &mut Body, cfg: &Cfg, dominators: &Dominators, slots: &[Slot]) {
    let mut numbers = vec![None; body.inst_capacity()];
    slots.iter().enumerate().for_each(|(number, slot)| numbers[slot.alloca.index()] = Some(number));
    let slot_of = |body: &Body, id: InstId| match body[id].op {
        Op::Load(_) | Op::Store(_) => *numbers.get(body.operands(id)[0].as_inst()?.index())?,
        _ => None,
    };
    let phis = place_phis(body, cfg, dominators, slots, &slot_of);
    let mut replacements = Replacements::new(body);
    let mut current: Vec<Value> = slots.iter().map(|slot| view.context.undef(slot.ty).into()).collect();
    let mut undo: Vec<(usize, Value)> = Vec::new();
    let mut incoming = Vec::new();
    let mut pending = vec![(BlockId::ENTRY, 0)];
    while let Some((block, undo_length)) = pending.pop() {
        undo.drain(undo_length..).rev().for_each(|(slot, value)| current[slot] = value);
        let old = std::mem::take(&mut body[block].insts);
        let mut new: Vec<InstId> = phis.of(block.index()).iter().map(|&(_, phi)| phi).collect();
        let mut unannounced = phis.of(block.index()).to_vec();
        unannounced
            .iter()
            .for_each(|&(slot, phi)| undo.push((slot, std::mem::replace(&mut current[slot], phi.into()))));
        for id in old {
            if !body[id].op.is_phi() && !body[id].op.is_pad() {
                unannounced.drain(..).for_each(|(slot, phi)| announce(body, &slots[slot], phi.into(), &mut new));
            }
            match slot_of(body, id) {
                Some(slot) if matches!(body[id].op, Op::Load(_)) => replacements.set(id, current[slot]),
                Some(slot) => {
                    let value = replacements.resolve(body.operands(id)[1]);
                    undo.push((slot, std::mem::replace(&mut current[slot], value)));
                    announce(body, &slots[slot], value, &mut new);
                }
                None => new.push(id),
            }
        }
        body[block].insts = new;
        for target in body.successors(block) {
            incoming.extend(
                phis.of(target.index()).iter().flat_map(|&(slot, phi)| [(phi.0, current[slot]), (phi.0, block.into())]),
            );
        }
        pending.extend(dominators.children(block).iter().map(|&child| (child, undo.len())));
    }
    let incoming = Adjacency::new(body.inst_capacity(), &incoming);
    for &(_, phi) in cfg.order.iter().flat_map(|block| phis.of(block.index())) {
        body.set_operands(phi, incoming.of(phi.index()));
    }
    replacements.apply(body);
}

/// Tells the debugger that the slot's variables now have a value.
fn announce(body: &mut Body, slot: &Slot, value: Value, block: &mut Vec<InstId>) {
    for &([variable, expression], location) in &slot.variables {
        let record = Op::Debug(DebugRecord::Value { list: false });
        block.push(body.create(record, TypeId::VOID, &[variable, expression, value], location));
    }
}

/// Makes an empty phi for each slot wherever its stores meet and its value is still needed. Returns them by block.
fn place_phis(
    body: &mut Body,
    cfg: &Cfg,
    dominators: &Dominators,
    slots: &[Slot],
    slot_of: &impl Fn(&Body, InstId) -> Option<usize>,
) -> Adjacency<(usize, InstId)> {
    let mut stores = Vec::new();
    let mut exposed_loads = Vec::new();
    let mut last_stored_in = vec![None; slots.len()];
    for &block in &cfg.order {
        for (id, slot) in body[block].insts.iter().filter_map(|&id| Some((id, slot_of(body, id)?))) {
            match body[id].op {
                _ if last_stored_in[slot] == Some(block) => {}
                Op::Load(_) => exposed_loads.push((slot as u32, block)),
                _ => {
                    last_stored_in[slot] = Some(block);
                    stores.push((slot as u32, block));
                }
            }
        }
    }
    let stores = Adjacency::new(slots.len(), &stores);
    let exposed_loads = Adjacency::new(slots.len(), &exposed_loads);
    let frontiers = dominance_frontiers(cfg, dominators);
    // Each table holds the number of the last slot for which the block had the property.
    let [mut stored, mut live, mut joined] = std::array::from_fn(|_| vec![usize::MAX; body.blocks.len()]);
    let mut phis = Vec::new();
    for (number, slot) in slots.iter().enumerate() {
        stores.of(number).iter().for_each(|block| stored[block.index()] = number);
        let mut pending = exposed_loads.of(number).to_vec();
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut live[block.index()], number) != number {
                pending.extend(cfg.predecessors(block).iter().filter(|from| stored[from.index()] != number));
            }
        }
        pending.extend(stores.of(number));
        while let Some(block) = pending.pop() {
            for &join in frontiers.of(block.index()) {
                if live[join.index()] == number && std::mem::replace(&mut joined[join.index()], number) != number {
                    phis.push((join.0, (number, body.create(Op::Phi(Flags::NONE), slot.ty, &[], None))));
                    pending.push(join);
                }
            }
        }
    }
    Adjacency::new(body.blocks.len(), &phis)
}

fn dominance_frontiers(cfg: &Cfg, dominators: &Dominators) -> Adjacency<BlockId> {
    let mut pairs = Vec::new();
    let mut last_added = vec![None; cfg.block_capacity()];
    for &join in cfg.order.iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
        for &from in cfg.predecessors(join) {
            let ancestors = std::iter::successors(Some(from), |&block| dominators.parent(block));
            let new = |block: &BlockId| {
                Some(*block) != dominators.parent(join) && last_added[block.index()].replace(join) != Some(join)
            };
            pairs.extend(ancestors.take_while(new).map(|block| (block.0, join)));
        }
    }
    Adjacency::new(cfg.block_capacity(), &pairs)
}
