//! Debug records. They make no node but their own, so that `-g` leaves the code as it is.

use super::{Scalar, Translator};
use crate::dwarf::split_fragment;
use crate::lir::{BlockId, DebugOperand, DebugRecord, Ty, Value};
use ingot_bitcode::ir::{self, ConstKind, DebugRecord as Kind, InstId, MdId};

impl Translator<'_, '_> {
    pub(super) fn debug_record(&mut self, id: InstId, kind: Kind) {
        let &[ir::Value::Metadata(variable), ref operands @ ..] = self.body.operands(id) else { return };
        let inlined_at = self.body[id].location.and_then(|location| self.body[location].inlined_at);
        let operand = DebugOperand::Value;
        let mut record = DebugRecord { variable, inlined_at, fragment: None, expression: None, operand, bits: 64 };
        let &[ir::Value::Metadata(expression), ref rest @ ..] = operands else {
            return self.add_record(record, Value::NONE);
        };
        if let Some((fragment, has_operations)) = self.context.node(expression).map(split_fragment) {
            record.fragment = fragment;
            record.expression = has_operations.then_some(expression);
        }
        match (kind, rest) {
            (Kind::Value { list: false } | Kind::DeclareValue { list: false }, &[value]) => {
                self.describe_value(id, record, value);
            }
            (Kind::Declare { list: false }, &[address]) => self.describe_address(record, address),
            (Kind::Assign { list }, &[_, ir::Value::Metadata(path), address, ref values @ ..]) => {
                let is_in_slot = self.describe_slot(record, path, address);
                // The value counts once the slot is promoted. A copy has none, and promotion describes what it stores.
                match *values {
                    [value] if !list && self.is_known(value) => self.describe_value(id, record, value),
                    _ if is_in_slot => {}
                    _ => self.add_record(record, Value::NONE),
                }
            }
            _ => self.add_record(record, Value::NONE),
        }
    }

    /// A variable whose assignments are tracked lives in its slot, if that is still there.
    fn describe_slot(&mut self, record: DebugRecord, path: MdId, address: ir::Value) -> bool {
        let &[address] = self.existing(address) else { return false };
        let is_plain = self.context.node(path).is_some_and(|path| path.len() <= 1);
        if !is_plain || !self.b.is_frame_address(address) {
            return false;
        }
        // The expression is that of the value.
        self.add_record(DebugRecord { expression: None, operand: DebugOperand::Address, ..record }, address);
        true
    }

    fn describe_address(&mut self, record: DebugRecord, address: ir::Value) {
        let &[address] = self.existing(address) else { return self.add_record(record, Value::NONE) };
        match self.frame.address_slots.get(&address) {
            Some(&slot) => self.add_record(DebugRecord { operand: DebugOperand::Indirect, ..record }, slot),
            None => self.add_record(DebugRecord { operand: DebugOperand::Address, ..record }, address),
        }
    }

    /// A value in two registers gets a record for each.
    fn describe_value(&mut self, id: InstId, mut record: DebugRecord, value: ir::Value) {
        let scalar = if self.is_known(value) { self.scalar_of(value).ok() } else { None };
        let (bits, count) = match scalar {
            // Its lanes are wider in a register than in the variable.
            None | Some(Scalar::Mask(_)) => return self.add_record(record, Value::NONE),
            Some(scalar) => (scalar.bits(), scalar.parts().count()),
        };
        if matches!(value, ir::Value::Argument(_)) && record.inlined_at.is_none() && self.is_leading(id) {
            record.operand = DebugOperand::Argument;
        }
        if count == 1 {
            return self.describe_part(DebugRecord { bits, ..record }, value, 0);
        }
        if record.expression.is_some() {
            return self.add_record(record, Value::NONE);
        }
        for index in 0..count {
            if let Some(part) = record.narrowed(64 * index as u64, 64) {
                self.describe_part(part, value, index);
            }
        }
    }

    fn describe_part(&mut self, record: DebugRecord, value: ir::Value, index: usize) {
        match self.words_of(value) {
            Some(words) => {
                self.add_record(DebugRecord { operand: DebugOperand::Number(words[index]), ..record }, Value::NONE);
            }
            None => self.add_record(record, self.existing(value)[index]),
        }
    }

    /// Whether nothing that runs comes before it in the function.
    fn is_leading(&self, id: InstId) -> bool {
        let is_silent = |inst: &&InstId| matches!(self.body[**inst].op, ir::Op::Debug(_) | ir::Op::Alloca { .. });
        self.body[BlockId::ENTRY].insts.iter().take_while(is_silent).any(|&inst| inst == id)
    }

    fn is_known(&self, value: ir::Value) -> bool {
        self.words_of(value).is_some() || !self.existing(value).is_empty()
    }

    fn words_of(&self, value: ir::Value) -> Option<[u64; 2]> {
        match self.context.constant(value.as_constant()?).kind {
            ConstKind::Int(words) | ConstKind::Float(words) => Some(words),
            ConstKind::Zero => Some([0; 2]),
            _ => None,
        }
    }

    fn existing(&self, operand: ir::Value) -> &[Value] {
        match operand {
            ir::Value::Inst(id) => &self.results[id.index()],
            ir::Value::Argument(index) => &self.arguments[index as usize],
            _ => &[],
        }
    }

    fn add_record(&mut self, record: DebugRecord, value: Value) {
        let op = self.b.add_debug_record(record);
        self.b.add(op, Ty::Void, &[value]);
    }
}
