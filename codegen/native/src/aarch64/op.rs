//! The operations that selection chooses. Most are one instruction that lacks only its registers.

use super::encode::{Access, Index, Word};
use crate::elf::SymbolId;
use crate::lir::{Area, TlsModel, Ty};

#[derive(Clone, Copy, Debug)]
pub enum Address {
    Frame(Area, i32),
    /// `[base]`
    Offset(i32),
    /// `[base, index]`, with whether the index is scaled.
    Indexed(Index, bool),
}

/// What sets the flags. The second instruction, if there is one, has the same registers.
#[derive(Clone, Copy, Debug)]
pub struct Test(pub Word, pub Option<Word>);

/// Each comment lists the operands.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    /// One for each field.
    Plain(Word),
    /// `[result, tied]`, of this type.
    Copy(Ty),
    /// `[register, address]`. A store of zero has no register.
    Access(Access, Address, bool),
    /// `[address]`, with the kind.
    Prefetch(Address, u8),
    /// `[result, test, others]`. The bits say which of the others are the zero register, and have no operand.
    Flagged(Test, Word, u8),
    /// `[result, test, tied, other]`, for a vector; the other if the condition holds.
    SelectVector(Test, u32),
    /// `[test]`
    Branch(Test, u32),
    /// `[register]`, for `cbz` and `tbz`.
    BranchOn(Word),
    /// `[result, vector]`
    SignBits(Ty),
    /// `[old, address, value]`, with the load, the operation unless it is an exchange, and the store.
    Modify(Word, Option<Word>, Word),
    /// `[old, address, expected, new]`, with the load, the comparison and the store.
    CompareExchange(Word, Word, Word),
    /// `[callee]`, with its number among the function's calls and whether it is a tail call.
    Call(u32, bool),
    Return,
    /// `[index]`
    Table,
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
    /// `[result]`, the stack protector's guard.
    Guard,
}
