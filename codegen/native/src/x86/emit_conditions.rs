//! Encodes tests and what depends on them. A test is left out if the flags are known to say the same already.

use super::emit::{Encoder, Input};
use super::encode::{self, Arg, binary, unary};
use super::op::{Op, Test};
use super::{cc, forms};
use crate::lir::Ty;
use crate::machine::{Cursor, Location, Reg};

/// What set the flags last.
#[derive(Clone, Copy, PartialEq)]
pub enum Flags {
    Unknown,
    /// An operation of this size gave what the register holds. Only the zero and sign flags are of use.
    Result(Reg, Ty),
    Compared(Ty, Reg, Operand),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Reg(Reg),
    Immediate(i32),
}

impl Flags {
    #[must_use]
    pub fn after_writing(self, written: Reg) -> Self {
        match self {
            Self::Result(reg, _) | Self::Compared(_, reg, _) if reg == written => Self::Unknown,
            Self::Compared(_, _, Operand::Reg(reg)) if reg == written => Self::Unknown,
            other => other,
        }
    }
}

/// A test with its places filled in.
#[derive(Clone, Copy)]
enum Placed {
    Compare(Ty, Arg, Input),
    And(Ty, Arg, Input),
    Bit(Ty, Arg, Input),
    Float(Ty, Reg, Arg),
    Done,
}

impl Placed {
    fn reads(self, reg: Reg) -> bool {
        let is_in = |arg: Arg| match arg {
            Arg::Reg(own) => own == reg,
            Arg::Mem(mem) => mem.base == Some(reg) || mem.index.is_some_and(|(index, _)| index == reg),
        };
        match self {
            Self::Compare(_, left, right) | Self::And(_, left, right) | Self::Bit(_, left, right) => {
                is_in(left) || matches!(right, Input::Arg(right) if is_in(right))
            }
            Self::Float(_, _, right) => is_in(right),
            Self::Done => true,
        }
    }

    /// What the flags are known to be afterwards.
    fn flags(self) -> Flags {
        match self {
            Self::Compare(size, Arg::Reg(left), Input::Immediate(right)) => {
                Flags::Compared(size, left, Operand::Immediate(right))
            }
            Self::Compare(size, Arg::Reg(left), Input::Arg(Arg::Reg(right))) => {
                Flags::Compared(size, left, Operand::Reg(right))
            }
            Self::Float(ty, left, Arg::Reg(right)) => Flags::Compared(ty, left, Operand::Reg(right)),
            _ => Flags::Unknown,
        }
    }
}

impl Encoder<'_, '_> {
    pub fn test(&mut self, test: Test, code: u8, operands: &mut Cursor<'_>) {
        let test = self.place_test(test, operands);
        self.run_test(test, code);
    }

    fn place_test(&mut self, test: Test, operands: &mut Cursor<'_>) -> Placed {
        match test {
            Test::Compare(size, left, right) => {
                Placed::Compare(size, self.arg(left, operands), self.input(right, operands))
            }
            Test::And(size, left, right) => Placed::And(size, self.arg(left, operands), self.input(right, operands)),
            Test::Zero(size) => Placed::Compare(size, self.place(operands.place()), Input::Immediate(0)),
            Test::Bit(size, position) => Placed::Bit(size, operands.reg().into(), self.input(position, operands)),
            Test::Float(ty, right) => Placed::Float(ty, operands.reg(), self.arg(right, operands)),
            Test::Done => Placed::Done,
        }
    }

    fn is_done(&self, test: Placed, code: u8) -> bool {
        match (test.flags(), self.flags) {
            (Flags::Unknown, _) => false,
            (Flags::Compared(size, reg, Operand::Immediate(0)), Flags::Result(..)) => {
                self.flags == Flags::Result(reg, size) && matches!(code, cc::E | cc::NE | cc::S | cc::NS)
            }
            (wanted, known) => wanted == known,
        }
    }

    fn run_test(&mut self, test: Placed, condition: u8) {
        if self.is_done(test, condition) {
            return;
        }
        let code = &mut self.code;
        match test {
            Placed::Compare(size, Arg::Reg(reg), Input::Immediate(0)) => binary(code, forms::TEST, size, reg, reg),
            Placed::Compare(size, left, Input::Immediate(right)) => {
                encode::with_immediate(code, forms::CMP, size, left, right)
            }
            Placed::Compare(size, Arg::Reg(left), Input::Arg(right)) => {
                binary(code, &forms::CMP.load, size, left, right)
            }
            Placed::Compare(size, left, Input::Arg(Arg::Reg(right))) => {
                binary(code, &forms::CMP.store, size, right, left)
            }
            Placed::And(size, left, Input::Immediate(mask)) => encode::test_immediate(code, size, left, mask),
            Placed::And(size, left, Input::Arg(Arg::Reg(right))) => binary(code, forms::TEST, size, right, left),
            Placed::Bit(size, value, Input::Immediate(position)) => unary(code, forms::BT_IMM, size, value, position),
            Placed::Bit(size, value, Input::Arg(Arg::Reg(position))) => binary(code, forms::BT, size, position, value),
            Placed::Float(ty, left, right) => {
                binary(code, if ty == Ty::F32 { forms::UCOMISS } else { forms::UCOMISD }, Ty::I32, left, right);
            }
            Placed::Done => {}
            _ => unreachable!("a test has at most one operand in memory"),
        }
        self.flags = test.flags();
    }

    pub fn conditional(&mut self, op: Op, operands: &mut Cursor<'_>) {
        let result = operands.reg();
        match op {
            Op::Set(test, code, is_extended) => {
                let test = self.place_test(test, operands);
                self.set(result, test, code, is_extended);
            }
            Op::Select(test, code, size) => {
                let test = self.place_test(test, operands);
                self.select(result, test, code, size, [operands.place(), operands.place()]);
            }
            Op::SelectFloat(test, code, ty) => {
                self.test(test, code, operands);
                self.load_with(result, operands.place(), ty, true);
                let other = operands.reg();
                self.skip_if(code ^ 1, |this| binary(&mut this.code, forms::MOVAPS, Ty::I32, result, other));
            }
            Op::Carry(test, alu, size) => {
                self.test(test, cc::B, operands);
                self.load_with(result, operands.place(), size, true);
                encode::with_immediate(&mut self.code, alu, size, result.into(), 0);
                self.flags = Flags::Unknown;
            }
            _ => unreachable!("{op:?} has no condition"),
        }
        self.flags = self.flags.after_writing(result);
    }

    /// Encodes a jump over a few instructions.
    fn skip_if(&mut self, condition: u8, body: impl FnOnce(&mut Self)) {
        encode::short_jump(&mut self.code, condition, 0);
        let start = self.code.bytes.len();
        self.code.next.is_glued = true;
        body(self);
        self.code.next.is_glued = false;
        self.code.bytes[start - 1] = (self.code.bytes.len() - start) as u8;
    }

    fn set(&mut self, result: Reg, test: Placed, code: u8, is_extended: bool) {
        let is_cleared = is_extended && !test.reads(result) && !self.is_done(test, code);
        if is_cleared {
            binary(&mut self.code, &forms::XOR.load, Ty::I32, result, result);
            self.flags = Flags::Unknown;
        }
        self.run_test(test, code);
        let first = if code > cc::G { cc::E + code % 2 } else { code };
        unary(&mut self.code, &forms::SET[usize::from(first)], Ty::I32, result, 0);
        if code > cc::G {
            self.skip_if(cc::NP, |this| encode::load_byte(&mut this.code, result, code % 2));
        }
        if is_extended && !is_cleared {
            binary(&mut self.code, forms::MOVZX_8, Ty::I32, result, result);
        }
    }

    fn select(&mut self, result: Reg, test: Placed, mut code: u8, size: Ty, [mut tied, mut other]: [Location; 2]) {
        if other == Location::Reg(result) && code <= cc::G {
            std::mem::swap(&mut tied, &mut other);
            code ^= 1;
        }
        // Zero is shorter to make while the flags do not matter.
        let is_early = matches!(tied, Location::Constant(_)) && !test.reads(result) && !self.is_done(test, code);
        if is_early {
            self.load(result, tied, size);
        }
        self.run_test(test, code);
        if !is_early {
            self.load_with(result, tied, size, true);
        }
        let other = self.place(other);
        for &code in if code > cc::G { &[cc::NE, cc::P][..] } else { std::slice::from_ref(&code) } {
            binary(&mut self.code, &forms::CMOV[usize::from(code)], size, result, other);
        }
    }
}
