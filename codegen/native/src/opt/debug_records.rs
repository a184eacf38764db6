//! Keeps debug records true when a pass takes away the slot, the block or the value that they rest on.
//!
//! A record that is merely dropped would leave its variable with the value from before.

use crate::lir::{Area, BlockId, Builder, DebugOperand, DebugRecord, Function, Op, Ty, Value};
use ingot_bitcode::ir::MdId;
use rustc_hash::FxHashMap;

/// Each store to a promoted slot gets a record for each variable in it, so this keeps their number linear.
const MAX_RESIDENTS: usize = 8;
/// Bounds the walk along a cycle of empty blocks.
const MAX_STEPS: usize = 8;

/// For each slot, the variables that are in it, each after its offset.
pub struct Residents(Vec<Vec<(u32, DebugRecord)>>);

impl Residents {
    pub fn find(function: &Function) -> Self {
        if function.debug_records.is_empty() {
            return Self(Vec::new());
        }
        let mut slots: Vec<Vec<(u32, DebugRecord)>> = vec![Vec::new(); function.slots.len()];
        for &node in function.blocks.iter().flat_map(|block| &block.nodes) {
            let Some((slot, offset, record)) = as_resident(function, node) else { continue };
            let is_covered = slots[slot].iter().any(|(_, known)| {
                let is_same = (known.variable, known.inlined_at) == (record.variable, record.inlined_at);
                is_same && (known.fragment.is_none() || known.fragment == record.fragment)
            });
            if !is_covered && slots[slot].len() < MAX_RESIDENTS {
                slots[slot].push((offset, record));
            }
        }
        Self(slots)
    }

    /// Adds the records which say that the bytes of a slot from `start` on now hold `value`.
    pub fn assign(&self, builder: &mut Builder<'_>, slot: usize, start: u32, value: Value) {
        let bits = builder.ty(value).bits();
        for &(offset, record) in self.0.get(slot).into_iter().flatten() {
            let Some(distance) = start.checked_sub(offset) else { continue };
            let Some(part) = record.narrowed(8 * u64::from(distance), bits.into()) else { continue };
            let op = builder.add_debug_record(DebugRecord { operand: DebugOperand::Value, bits, ..part });
            builder.add(op, Ty::Void, &[value]);
        }
    }
}

/// The slot and the offset at which a record says that its variable is.
pub fn as_resident(function: &Function, node: Value) -> Option<(usize, u32, DebugRecord)> {
    let record = function.debug_record(node)?;
    let address = function[node].args[0];
    if record.operand != DebugOperand::Address || record.expression.is_some() || !address.is_some() {
        return None;
    }
    let Op::Frame(Area::Slot(slot), offset) = function[address].op else { return None };
    Some((slot as usize, offset.try_into().ok()?, record))
}

/// Moves the records of the blocks that edges will skip to the blocks that those jump to. Where other paths join there,
/// their variables become unknown, unless those paths are a loop that leaves them alone.
pub fn move_past(function: &mut Function, is_skipped: &[bool]) {
    if function.debug_records.is_empty() {
        return;
    }
    let cfg = function.cfg();
    let mut counts = None;
    for &id in cfg.order.iter().filter(|&&id| is_skipped[id.index()] && id != BlockId::ENTRY) {
        let edge = function[id].edges[0].clone();
        let others = || cfg.predecessors(edge.target).iter().filter(|&&from| from != id && cfg.is_reachable(from));
        let joins = others().next().is_some();
        let enters_loop = joins && others().all(|&from| cfg.rank(from) >= cfg.rank(edge.target));
        let nodes = std::mem::take(&mut function[id].nodes);
        for &node in &nodes {
            let value = function[node].args[0];
            if function[id].params.contains(&value) {
                let position = edge.args.iter().position(|&arg| arg == value);
                function[node].args[0] = position.map_or(Value::NONE, |at| function[edge.target].params[at]);
            }
            let Some(record) = function.debug_record(node) else { continue };
            let holds_throughout = enters_loop
                && !function[edge.target].params.contains(&function[node].args[0])
                && counts.get_or_insert_with(|| count_records(function))[&(record.variable, record.inlined_at)] == 1;
            if joins && !holds_throughout {
                forget(function, node, record);
            }
        }
        // The header of a loop has had its turn already.
        let is_done = |block: BlockId| is_skipped[block.index()] && cfg.rank(block) <= cfg.rank(id);
        let onward = |&block: &BlockId| is_done(block).then(|| function[block].edges[0].target);
        let target = std::iter::successors(Some(edge.target), onward).take(MAX_STEPS).last().unwrap_or(edge.target);
        function[target].nodes.splice(..0, nodes);
    }
}

/// For each variable, with the call that it was inlined at.
fn count_records(function: &Function) -> FxHashMap<(MdId, Option<MdId>), u32> {
    let mut counts = FxHashMap::default();
    for record in &function.debug_records {
        *counts.entry((record.variable, record.inlined_at)).or_default() += 1;
    }
    counts
}

/// A variable that has a slot keeps it, whatever the path.
fn forget(function: &mut Function, node: Value, record: DebugRecord) {
    let value = function[node].args[0];
    if record.operand == DebugOperand::Address && value.is_some() && function.is_frame_address(value) {
        return;
    }
    function[node].op = function.add_debug_record(DebugRecord { operand: DebugOperand::Value, ..record });
    function[node].args[0] = Value::NONE;
}

/// Gives the records of some blocks the new names of values.
pub fn rename(function: &mut Function, blocks: impl Iterator<Item = BlockId>, renamed: &FxHashMap<Value, Value>) {
    if function.debug_records.is_empty() {
        return;
    }
    for block in blocks {
        for position in 0..function[block].nodes.len() {
            let node = function[block].nodes[position];
            if let (Op::Debug(_), Some(&new)) = (function[node].op, renamed.get(&function[node].args[0])) {
                function[node].args[0] = new;
            }
        }
    }
}
