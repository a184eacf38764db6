//! The DWARF expression for what a debug record says, given the register or the memory that has its operand.

use super::expressions::{Operations, with_signed, with_unsigned};
use crate::generate::Generated;
use crate::lir::{Area, DebugOperand, DebugRecord, Function, Op, Value};
use crate::machine::{Location, Reg};
use crate::target::Target;
use gimli::constants::*;
use ingot_bitcode::ir::Context;

#[derive(Clone, Copy)]
pub enum Place {
    /// Nowhere: the debugger computes it.
    Constant,
    Register(Reg),
    /// At this distance from the frame's base.
    Frame(i64),
}

#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub context: &'a Context,
    pub target: &'a Target,
    pub function: &'a Function,
    pub generated: &'a Generated,
}

impl Places<'_> {
    pub fn of(self, location: Location) -> Option<Place> {
        match location {
            Location::Reg(reg) => Some(Place::Register(reg)),
            Location::Spill(spill) => Some(Place::Frame(-i64::from(self.generated.objects.spill_depth(spill)))),
            Location::Constant(_) => None,
        }
    }

    pub fn describe(self, record: DebugRecord, value: Value, place: Place) -> Option<Vec<u8>> {
        let is_address = matches!(record.operand, DebugOperand::Address | DebugOperand::Indirect);
        let is_plain = record.expression.is_none() && !is_address;
        let mut bytes = match (place, record.operand) {
            (Place::Constant, DebugOperand::Number(number)) => with_unsigned(DW_OP_constu, number),
            (Place::Constant, _) => self.compute(value)?,
            (Place::Register(reg), _) => match (is_plain, (self.target.dwarf_number)(reg)) {
                (true, number @ ..32) => return Some(vec![DW_OP_reg0.0 + number]),
                (true, number) => return Some(with_unsigned(DW_OP_regx, number.into())),
                (false, number @ ..32) if !reg.is_float() => vec![DW_OP_breg0.0 + number, 0],
                (false, _) => return None,
            },
            (Place::Frame(offset), _) => {
                let ty = self.function[value].ty;
                let mut bytes = with_signed(DW_OP_fbreg, offset);
                // A register may stand for its own zero extension, but a slot need not hold the upper bits.
                if is_plain && record.bits <= ty.bits() {
                    return Some(bytes);
                }
                bytes.extend([DW_OP_deref_size.0, ty.bytes().min(8) as u8]);
                bytes
            }
        };
        if record.operand == DebugOperand::Indirect {
            bytes.push(DW_OP_deref.0);
        }
        let operations = record.expression.and_then(|id| self.context.node(id)).map(Operations::of).unwrap_or_default();
        operations.extend_operand(&mut bytes, record.bits);
        operations.after(bytes, is_address)
    }

    /// Leaves a constant or an address in the frame on the stack.
    fn compute(self, value: Value) -> Option<Vec<u8>> {
        let node = &self.function[value];
        match node.op {
            Op::Const(number) => Some(with_unsigned(DW_OP_constu, node.ty.unsigned(number))),
            Op::Frame(Area::Slot(slot), offset) => {
                let depth = self.generated.objects.slot_depth(slot)?;
                Some(with_signed(DW_OP_fbreg, i64::from(offset) - i64::from(depth)))
            }
            Op::Frame(Area::Incoming, offset) => Some(with_signed(DW_OP_fbreg, offset.into())),
            Op::And | Op::Add => {
                let mut bytes = self.compute(node.args[0])?;
                bytes.extend(with_signed(DW_OP_consts, self.function.as_constant(node.args[1])?));
                bytes.push(if node.op == Op::And { DW_OP_and.0 } else { DW_OP_plus.0 });
                Some(bytes)
            }
            _ => None,
        }
    }
}
