//! The operations that selection chooses. Each becomes one instruction or a short fixed sequence.

use super::forms::{Alu, Form, Shift};
use crate::elf::SymbolId;
use crate::lir::{Area, TlsModel, Ty};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Base {
    None,
    /// The next operand.
    Register,
    Frame(Area),
    Symbol(SymbolId),
    /// The symbol's entry in the GOT.
    Got(SymbolId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address {
    pub base: Base,
    /// The logarithm of the index's factor. The index is the operand after the base.
    pub scale: Option<u8>,
    pub displacement: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// The next operand.
    Operand,
    Immediate(i32),
    Memory(Address),
}

/// What sets the flags.
#[derive(Clone, Copy, Debug)]
pub enum Test {
    Compare(Ty, Source, Source),
    And(Ty, Source, Source),
    /// Of a register with itself.
    Zero(Ty),
    /// Of a register, at the position that the source gives.
    Bit(Ty, Source),
    /// Of a register with the source.
    Float(Ty, Source),
    /// The instruction before has.
    Done,
}

/// Each comment lists the operands. A type is the size of the operation.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    /// `[result, tied]`, of this type.
    Copy(Ty),
    /// `[result, source]`
    Read(&'static Form, Ty, Source),
    /// `[result, source]`, with an immediate.
    ReadWith(&'static Form, Ty, Source, i32),
    /// `[result, source]`, for a form that writes only a part of its result.
    Convert(&'static Form, Ty, Source),
    /// `[result, register]`, for a form that has its result in `r/m`.
    Extract(&'static Form, Ty),
    /// `[result, tied, source]`
    Binary(&'static Form, Ty, Source),
    /// `[result, tied, source]`. It may be done without setting the flags.
    Alu(&'static Alu, Ty, Source),
    /// `[result, tied]`, with an immediate if the form has one.
    Unary(&'static Form, Ty, i32),
    /// `[result, tied]`, with a constant vector.
    Masked(&'static Form, u64),
    /// `[result, tied]`, by `cl` if there is no count.
    Shift(&'static Shift, Ty, Option<u8>),
    Bswap(Ty),
    /// `[source]`, with `rax` and `rdx`.
    Widening(&'static Form, Ty, Source),
    /// `[result, address]`
    Lea(Ty, Address),
    /// `[address, source]`, of a value of this type.
    Store(Ty, Address, Source),
    /// `[address, source]`, with whether it is atomic.
    Modify(&'static Alu, Ty, Address, Source, bool),
    /// `[result, tied, address]`
    Exchange(&'static Form, Ty, Address),
    /// `[new, address]`, with `rax`.
    CompareExchange(Ty, Address),
    /// `[temporary, value, address]`, with `rax`.
    FetchAnd(&'static Alu, Ty, Address),
    /// `[address]`
    Touch(&'static Form, Address),

    /// `[result, test]`, with whether it is zero-extended.
    Set(Test, u8, bool),
    /// `[result, test, tied, other]`; the other if the condition holds.
    Select(Test, u8, Ty),
    /// `[result, test, tied, register]`
    SelectFloat(Test, u8, Ty),
    /// `[result, left, right, if true, if false]`, with the predicate of `cmpsd`.
    Blend(Ty, u8),
    /// `[result, test, tied]`, which adds or subtracts the carry.
    Carry(Test, &'static Alu, Ty),
    /// `[result]`, after an operation that may have overflowed.
    SetOverflow,
    /// `[test]`
    Branch(Test, u8),

    /// `[result, tied sum, factor, factor]`
    Fma(Ty),
    /// `[result, scalar]`, of this type.
    Splat(Ty),
    /// `[result, vector]`, for lanes of 16 bits.
    WordSigns,

    /// `[callee]`, with its number among the function's calls and whether it is a tail call.
    Call(u32, Option<Source>, bool),
    Return,
    /// `[temporary, temporary, index]`
    Table,
    /// `[source]`
    Jump(Source),
    /// `[result]`
    ThreadLocal(SymbolId, TlsModel),
    /// `[result, size]`
    Alloca,
    /// `[result]`
    StackSave,
    /// `[saved]`
    StackRestore,
    FrameAddress,
    ReturnAddress,
    /// `[temporary, address]`, with whether it checks rather than sets.
    Guard(Address, bool),
    Bytes(&'static [u8]),
    SanitizerTrap(u8),
}
