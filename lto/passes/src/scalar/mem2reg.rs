//! Turns stack slots that are only loaded and stored whole into SSA values.
//!
//! This is the construction of Cytron et al., pruned. A slot gets a phi in each block of the iterated dominance
//! frontier of its stores at whose start it is live. Then a walk down the dominator tree renames: it keeps each slot's
//! current value, which a store or a phi sets and a load reads. With the phis in place, the nearest dominating
//! definition is the only one that can reach a load. An undo log restores the values when the walk leaves a subtree.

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

/// What each slot holds at one point of the walk.
struct CurrentValues {
    values: Vec<Value>,
    /// Each change on the way there: the slot, and what it held before.
    undo: Vec<(usize, Value)>,
}

impl CurrentValues {
    fn set(&mut self, slot: usize, value: Value) {
        self.undo.push((slot, self.values[slot]));
        self.values[slot] = value;
    }

    fn roll_back(&mut self, undo_length: usize) {
        for (slot, value) in self.undo.drain(undo_length..).rev() {
            self.values[slot] = value;
        }
    }
}

pub fn promote(view: &View<'_>, body: &mut Body, cfg: &Cfg, dominators: &Dominators, slots: &[Slot]) {
    let mut numbers = vec![None; body.inst_capacity()];
    for (number, slot) in slots.iter().enumerate() {
        numbers[slot.alloca.index()] = Some(number);
    }
    let slot_of = |body: &Body, id: InstId| match body[id].op {
        Op::Load(_) | Op::Store(_) => *numbers.get(body.operands(id)[0].as_inst()?.index())?,
        _ => None,
    };
    let phis = place_phis(body, cfg, dominators, slots, &slot_of);
    let mut replacements = Replacements::new(body);
    let values = slots.iter().map(|slot| view.context.undef(slot.ty).into()).collect();
    let mut current = CurrentValues { values, undo: Vec::new() };
    let mut incoming = Vec::new();
    let mut pending = vec![(BlockId::ENTRY, 0)];
    while let Some((block, undo_length)) = pending.pop() {
        current.roll_back(undo_length);
        let old = std::mem::take(&mut body[block].insts);
        let mut new: Vec<InstId> = phis.of(block.index()).iter().map(|&(_, phi)| phi).collect();
        // Their debug records must wait until the phis and the pad have gone by.
        let mut undescribed = phis.of(block.index()).to_vec();
        for &(slot, phi) in &undescribed {
            current.set(slot, phi.into());
        }
        for id in old {
            if !body[id].op.is_phi() && !body[id].op.is_pad() {
                for (slot, phi) in undescribed.drain(..) {
                    add_debug_values(body, &slots[slot], phi.into(), &mut new);
                }
            }
            match slot_of(body, id) {
                Some(slot) if matches!(body[id].op, Op::Load(_)) => replacements.set(id, current.values[slot]),
                Some(slot) => {
                    let value = replacements.resolve(body.operands(id)[1]);
                    current.set(slot, value);
                    add_debug_values(body, &slots[slot], value, &mut new);
                }
                None => new.push(id),
            }
        }
        body[block].insts = new;
        for target in body.successors(block) {
            for &(slot, phi) in phis.of(target.index()) {
                incoming.push((phi.0, current.values[slot]));
                incoming.push((phi.0, block.into()));
            }
        }
        pending.extend(dominators.children(block).iter().map(|&child| (child, current.undo.len())));
    }
    let incoming = Adjacency::new(body.inst_capacity(), &incoming);
    for &(_, phi) in cfg.order.iter().flat_map(|block| phis.of(block.index())) {
        body.set_operands(phi, incoming.of(phi.index()));
    }
    replacements.apply(body);
}

/// Tells the debugger that the slot's variables now have a value.
fn add_debug_values(body: &mut Body, slot: &Slot, value: Value, block: &mut Vec<InstId>) {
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
    let Accesses { stores, exposed_loads } = find_accesses(body, cfg, slots.len(), slot_of);
    let frontiers = dominance_frontiers(cfg, dominators);
    // Each table holds the number of the last slot for which the block had the property.
    let mut stored = vec![usize::MAX; body.blocks.len()];
    let mut live = stored.clone();
    let mut joined = stored.clone();
    let mut phis = Vec::new();
    for (number, slot) in slots.iter().enumerate() {
        for block in stores.of(number) {
            stored[block.index()] = number;
        }
        let mut pending = exposed_loads.of(number).to_vec();
        while let Some(block) = pending.pop() {
            if live[block.index()] != number {
                live[block.index()] = number;
                pending.extend(cfg.predecessors(block).iter().filter(|from| stored[from.index()] != number));
            }
        }
        pending.extend(stores.of(number));
        while let Some(block) = pending.pop() {
            for &join in frontiers.of(block.index()) {
                if live[join.index()] == number && joined[join.index()] != number {
                    joined[join.index()] = number;
                    let phi = body.create(Op::Phi(Flags::NONE), slot.ty, &[], None);
                    phis.push((join.0, (number, phi)));
                    pending.push(join);
                }
            }
        }
    }
    Adjacency::new(body.blocks.len(), &phis)
}

/// For each slot, the blocks that store to it, and those that load from it before they do.
struct Accesses {
    stores: Adjacency<BlockId>,
    exposed_loads: Adjacency<BlockId>,
}

fn find_accesses(
    body: &Body,
    cfg: &Cfg,
    slot_count: usize,
    slot_of: &impl Fn(&Body, InstId) -> Option<usize>,
) -> Accesses {
    let mut stores = Vec::new();
    let mut exposed_loads = Vec::new();
    let mut last_stored_in = vec![None; slot_count];
    for &block in &cfg.order {
        for &id in &body[block].insts {
            let Some(slot) = slot_of(body, id) else { continue };
            if last_stored_in[slot] == Some(block) {
                continue;
            }
            if let Op::Load(_) = body[id].op {
                exposed_loads.push((slot as u32, block));
            } else {
                last_stored_in[slot] = Some(block);
                stores.push((slot as u32, block));
            }
        }
    }
    Accesses { stores: Adjacency::new(slot_count, &stores), exposed_loads: Adjacency::new(slot_count, &exposed_loads) }
}

/// As Cooper, Harvey and Kennedy find them: a join is in the frontier of each block on the way up from one of its
/// predecessors to its immediate dominator.
fn dominance_frontiers(cfg: &Cfg, dominators: &Dominators) -> Adjacency<BlockId> {
    let mut pairs = Vec::new();
    let mut last_added = vec![None; cfg.block_capacity()];
    for &join in cfg.order.iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
        for &from in cfg.predecessors(join) {
            let mut runner = Some(from);
            while let Some(block) = runner
                && runner != dominators.parent(join)
                && last_added[block.index()] != Some(join)
            {
                last_added[block.index()] = Some(join);
                pairs.push((block.0, join));
                runner = dominators.parent(block);
            }
        }
    }
    Adjacency::new(cfg.block_capacity(), &pairs)
}
