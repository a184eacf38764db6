//! What all targets share from instruction selection on: machine instructions with their operands, the frame, the order
//! of blocks, and encoded code on its way into a section.

mod assemble;
mod code;
mod emit;
mod frame;
mod lifetimes;
mod order;
mod rotate;
mod select;
mod tails;

pub use assemble::{Assembled, Branches, assemble};
pub use code::{Atom, Code, End, Fixup, UnwindState, Unwinding};
pub use emit::{Cursor, Emit, Landing, Site, emit};
pub use frame::{FrameObjects, FramePlan};
pub use order::order_blocks;
pub use select::{Select, Selector, select};
pub use tails::merge_tails;

use crate::lir::{BlockId, Ty, Value};
use ingot_bitcode::ir::LocationId;
use std::ops::Range;

/// Integer registers have the numbers below 32, as the target encodes them, and the others have 32 more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub u8);

/// A bit for each register.
pub type RegSet = u64;

impl Reg {
    pub const COUNT: usize = 64;

    pub const fn range<const N: usize>(first: u8) -> [Self; N] {
        let mut all = [Self(first); N];
        let mut index = 0;
        while index < N {
            all[index].0 += index as u8;
            index += 1;
        }
        all
    }

    /// The type in which it loads and stores a spilled value. An integer may pass through a floating-point register.
    pub fn holding(self, ty: Ty) -> Ty {
        match ty {
            _ if !ty.is_int() => ty,
            Ty::I64 if self.is_float() => Ty::F64,
            _ if self.is_float() => Ty::F32,
            _ => ty.max(Ty::I32),
        }
    }

    pub fn is_float(self) -> bool {
        self.0 >= 32
    }

    /// As the target encodes it.
    pub fn number(self) -> u8 {
        self.0 % 32
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub const fn bit(self) -> RegSet {
        1 << self.0
    }

    pub const fn set(mut regs: &[Self]) -> RegSet {
        let mut set = 0;
        while let [first, rest @ ..] = regs {
            set |= first.bit();
            regs = rest;
        }
        set
    }

    pub fn members(set: RegSet) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self).filter(move |reg| set & reg.bit() != 0)
    }
}

/// A target's registers, as the allocator sees them.
pub struct Registers {
    /// In the order of preference.
    pub ints: &'static [Reg],
    pub floats: &'static [Reg],
    /// What a call leaves as it was. Of a floating-point register, that is only the low 64 bits.
    pub preserved: RegSet,
    pub frame_pointer: Reg,
    /// Holds one value of a cycle of moves. It is never allocated.
    pub scratch: Reg,
}

/// How much of a register a value needs kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Up to 32 bits.
    Narrow,
    Wide,
    Float,
    Vector,
}

impl Kind {
    pub fn of(ty: Ty) -> Self {
        match ty {
            Ty::I64 => Self::Wide,
            Ty::F32 | Ty::F64 => Self::Float,
            Ty::V128 => Self::Vector,
            _ => Self::Narrow,
        }
    }

    /// The widest of its types.
    pub fn ty(self) -> Ty {
        [Ty::I32, Ty::I64, Ty::F64, Ty::V128][self as usize]
    }

    pub fn is_float(self) -> bool {
        self >= Self::Float
    }
}

/// What an instruction does with an operand, and so where the value must be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Read from a register, which a result may then take.
    Use,
    /// Read from a register after a result is written.
    Late,
    /// As [`Role::Use`], or from a spill slot; a floating-point constant may be read from memory too.
    Any,
    LateAny,
    /// Copied to the first result's register, from wherever it is.
    Tied,
    Fixed(Reg),
    Def,
    /// Written before the operands are read.
    EarlyDef,
    FixedDef(Reg),
    /// The register is overwritten. There is no value.
    Clobber(Reg),
}

impl Role {
    pub fn is_def(self) -> bool {
        matches!(self, Self::Def | Self::EarlyDef | Self::FixedDef(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// A value of LIR, or a temporary with a number beyond those.
    pub value: Value,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub operands: Range<u32>,
    /// It overwrites all registers that are not [preserved](Registers::preserved).
    pub is_call: bool,
    pub block: BlockId,
    pub location: Option<LocationId>,
}

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Reg(Reg),
    Spill(u32),
    /// Nowhere: it is this floating value, and can be made again.
    Constant(Value),
}

/// A function's machine instructions without their operations, which is all that the allocator needs.
///
/// No instruction reads the condition flags that another has set, unless only moves of registers and spill slots can
/// come between them. Each block ends with an instruction for its exit. The edges are still those of LIR.
#[derive(Default)]
pub struct Selection {
    pub insts: Vec<Inst>,
    pub operands: Vec<Operand>,
    /// The instructions of each block.
    pub blocks: Vec<Range<u32>>,
    /// The blocks in the order of their instructions.
    pub order: Vec<BlockId>,
    /// For each value and temporary.
    pub kinds: Vec<Kind>,
    /// Each debug record, after the position of the instruction that follows it.
    pub debug_records: Vec<(u32, Value)>,
}

impl Selection {
    pub fn operands_of(&self, inst: u32) -> Range<usize> {
        let range = &self.insts[inst as usize].operands;
        range.start as usize..range.end as usize
    }
}
