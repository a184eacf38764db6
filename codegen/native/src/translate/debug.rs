//! Debug records. They make no node but their own, so that `-g` leaves the code as it is.

use super::Translator;
use crate::lir::{DebugRecord, Op, Ty, Value};
use ingot_bitcode::ir::{self, ConstKind, DebugRecord as Kind};

impl Translator<'_, '_> {
    pub(super) fn debug_record(&mut self, kind: Kind, operands: &[ir::Value]) {
        let &[ir::Value::Metadata(variable), ir::Value::Metadata(expression), ref rest @ ..] = operands else { return };
        let (values, is_address, is_list) = match kind {
            Kind::Value { list } | Kind::DeclareValue { list } => (rest, false, list),
            Kind::Declare { list } => (rest, true, list),
            Kind::Assign { list } => {
                if self.describe_slot(variable, expression, rest) {
                    return;
                }
                (rest.get(3..).unwrap_or_default(), false, list)
            }
            Kind::Label => return,
        };
        let operand = values.first().copied().filter(|_| !is_list);
        let is_number =
            |id| matches!(self.context.constant(id).kind, ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Zero);
        let constant = operand.and_then(ir::Value::as_constant).filter(|&id| is_number(id) && !is_address);
        let value = operand.map_or(Value::NONE, |operand| self.existing(operand));
        self.add_record(DebugRecord { variable, expression, constant, is_address }, value);
    }

    /// A variable whose assignments are tracked lives in its slot, if that is still there.
    fn describe_slot(&mut self, variable: ir::MdId, expression: ir::MdId, rest: &[ir::Value]) -> bool {
        let &[_, ir::Value::Metadata(path), address, ..] = rest else { return false };
        let address = self.existing(address);
        let is_plain = self.context.node(path).is_some_and(|path| path.len() <= 1);
        if !address.is_some() || !matches!(self.b[address].op, Op::Frame(..)) || !is_plain {
            return false;
        }
        self.add_record(DebugRecord { variable, expression, constant: None, is_address: true }, address);
        true
    }

    fn existing(&self, operand: ir::Value) -> Value {
        let parts = match operand {
            ir::Value::Inst(id) => &self.results[id.index()],
            ir::Value::Argument(index) => &self.arguments[index as usize],
            _ => return Value::NONE,
        };
        if let [value] = parts[..] { value } else { Value::NONE }
    }

    fn add_record(&mut self, record: DebugRecord, value: Value) {
        self.b.debug_records.push(record);
        self.b.add(Op::Debug(self.b.debug_records.len() as u32 - 1), Ty::Void, &[value]);
    }
}
