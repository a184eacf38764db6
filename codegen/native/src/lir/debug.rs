//! Debug records: what the source's variables hold, and where its labels are.

use super::{Function, Op, Value};
use ingot_bitcode::ir::MdId;

/// The first bit and the number of bits of a part of a variable.
pub type Fragment = (u64, u64);

/// Says what a source variable holds from here on. The operand is the node's first argument. Without one, and without
/// a number, the variable is unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DebugRecord {
    /// Or a label, which has no operand.
    pub variable: MdId,
    pub inlined_at: Option<MdId>,
    pub fragment: Option<Fragment>,
    /// What to compute from the operand, if anything.
    pub expression: Option<MdId>,
    pub operand: DebugOperand,
    /// The operand's width in the IR. Its register may have more bits, or fewer.
    pub bits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DebugOperand {
    Value,
    /// A value that the variable has from the function's first instruction on.
    Argument,
    Number(u64),
    /// The variable's address.
    Address,
    /// The address of a slot that holds the variable's address.
    Indirect,
}

impl DebugRecord {
    /// The record for some bits of what this one describes. `None` if they are beyond it.
    pub fn narrowed(self, start: u64, bits: u64) -> Option<Self> {
        let (own_start, own_bits) = self.fragment.unwrap_or((0, u64::MAX));
        let rest = own_bits.checked_sub(start).filter(|&rest| rest > 0)?;
        Some(Self { fragment: Some((own_start.checked_add(start)?, bits.min(rest))), ..self })
    }
}

impl Function {
    /// Returns the operation of a node for it.
    pub fn add_debug_record(&mut self, record: DebugRecord) -> Op {
        self.debug_records.push(record);
        Op::Debug(self.debug_records.len() as u32 - 1)
    }

    pub fn debug_record(&self, node: Value) -> Option<DebugRecord> {
        let Op::Debug(index) = self[node].op else { return None };
        Some(self.debug_records[index as usize])
    }

    /// Whether a debugger can compute it from the frame alone. That includes the address of an over-aligned object.
    pub fn is_frame_address(&self, value: Value) -> bool {
        let is_masked = |value: Value| {
            let [base, mask, _] = self[value].args;
            self[value].op == Op::And && matches!(self[base].op, Op::Frame(..)) && self.as_constant(mask).is_some()
        };
        match self.split_address(value) {
            (Op::Frame(..), ..) => true,
            (Op::Add, base, _) => is_masked(base),
            _ => false,
        }
    }
}
