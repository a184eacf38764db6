//! Encodes moves between registers, spill slots and constants.

use super::emit::Encoder;
use super::emit_conditions::Flags;
use super::encode::{self, Arg, Mem, binary, unary};
use super::select::load_form;
use super::{RAX, TEMPORARY, forms};
use crate::lir::{Op, Ty, Value};
use crate::machine::{Kind, Location, Reg};
use object::elf;

impl Encoder<'_, '_> {
    /// A constant must not be an integer.
    pub fn place(&mut self, location: Location) -> Arg {
        match location {
            Location::Reg(reg) => reg.into(),
            Location::Spill(spill) => self.frame.spill(spill).into(),
            Location::Constant(value) => {
                let node = self.function[value];
                let bits = self.function.as_vector(value).or(self.function.as_constant(value).map(|it| it as u128));
                self.literal(&bits.unwrap_or(0).to_le_bytes()[..node.ty.bytes() as usize]).into()
            }
        }
    }

    pub fn literal(&mut self, bytes: &[u8]) -> Mem {
        Mem::relative(self.unit.literal(bytes), elf::R_X86_64_PC32, 0)
    }

    /// Copies a value of this type into a register. It leaves the flags alone only if it is told to keep them.
    pub fn load(&mut self, to: Reg, from: Location, ty: Ty) {
        self.load_with(to, from, ty, false);
    }

    pub fn load_with(&mut self, to: Reg, from: Location, ty: Ty, keeps_flags: bool) {
        let size = if ty.is_int() { ty.max(Ty::I32) } else { Ty::I32 };
        match from {
            Location::Reg(from) if from == to => return,
            Location::Reg(from) => match (to.is_float(), from.is_float()) {
                (true, true) => binary(&mut self.code, forms::MOVAPS, Ty::I32, to, from),
                (true, false) => binary(&mut self.code, forms::MOVQ_IN, Ty::I64, to, from),
                (false, true) => binary(&mut self.code, forms::MOVQ_OUT, Ty::I64, from, to),
                (false, false) => binary(&mut self.code, forms::MOV_LOAD, size, to, from),
            },
            Location::Spill(spill) => {
                let (form, size) = load_form(to.holding(ty));
                binary(&mut self.code, form, size, to, self.frame.spill(spill));
            }
            Location::Constant(value) => self.make(to, value, keeps_flags),
        }
        self.flags = self.flags.after_writing(to);
    }

    pub fn store(&mut self, to: Mem, from: Reg, ty: Ty) {
        let (form, size) = match ty {
            Ty::F32 => (forms::MOVSS_STORE, Ty::I32),
            Ty::F64 => (forms::MOVSD_STORE, Ty::I32),
            Ty::V128 => (forms::MOVUPS_STORE, Ty::I32),
            _ => (forms::MOV_STORE, ty),
        };
        binary(&mut self.code, form, size, from, to);
    }

    pub fn move_value(&mut self, to: Location, from: Location, kind: Kind, spare: Option<Reg>) {
        let ty = kind.ty();
        let spill = match to {
            Location::Reg(to) => return self.load(to, from, ty),
            Location::Spill(spill) => self.frame.spill(spill),
            Location::Constant(_) => unreachable!("a constant is never written"),
        };
        let number = if let Location::Constant(value) = from { self.function.as_constant(value) } else { None };
        let through = match from {
            Location::Reg(from) => from,
            _ if let Some(number) = number.and_then(|number| i32::try_from(number).ok()) => {
                return unary(&mut self.code, forms::MOV_IMM, ty.as_int(), spill, number);
            }
            _ if kind.is_float() => TEMPORARY,
            _ if let Some(spare) = spare => spare,
            Location::Spill(_) => TEMPORARY,
            Location::Constant(_) => {
                self.load(TEMPORARY, Location::Reg(RAX), Ty::I64);
                self.move_value(to, from, kind, Some(RAX));
                return self.load(RAX, Location::Reg(TEMPORARY), Ty::I64);
            }
        };
        self.load(through, from, ty);
        self.store(spill, through, through.holding(ty));
    }

    fn make(&mut self, to: Reg, value: Value, keeps_flags: bool) {
        let node = self.function[value];
        let code = &mut self.code;
        match node.op {
            Op::Undef => {}
            _ if to.is_float() => match self.function.as_vector(value) {
                Some(u128::MAX) => binary(code, forms::PCMPEQD, Ty::I32, to, to),
                bits if bits == Some(0) || node.op == Op::Const(0) => binary(code, forms::XORPS, Ty::I32, to, to),
                _ => {
                    let literal = self.place(Location::Constant(value));
                    binary(&mut self.code, load_form(node.ty).0, Ty::I32, to, literal);
                }
            },
            Op::Const(0) if !keeps_flags => {
                binary(code, &forms::XOR.load, Ty::I32, to, to);
                self.flags = Flags::Unknown;
            }
            Op::Const(number) if node.ty == Ty::I8 => encode::load_byte(code, to, number as u8),
            Op::Const(number) => encode::load_number(code, to, node.ty.unsigned(number) as i64),
            Op::Symbol(symbol, offset) if !self.unit.is_pic => encode::load_address(code, to, symbol, offset),
            Op::Symbol(symbol, offset) => {
                binary(code, forms::LEA, Ty::I64, to, Mem::relative(symbol, elf::R_X86_64_PC32, offset));
            }
            Op::Got(symbol) => {
                binary(code, forms::MOV_LOAD, Ty::I64, to, Mem::relative(symbol, elf::R_X86_64_REX_GOTPCRELX, 0));
            }
            Op::Frame(area, offset) => match self.frame.address(area, offset) {
                Mem { base: Some(base), displacement: 0, .. } => binary(code, forms::MOV_LOAD, Ty::I64, to, base),
                address => binary(code, forms::LEA, Ty::I64, to, address),
            },
            op => unreachable!("{op:?} is no constant"),
        }
    }
}
