//! Instructions and their operands.

use super::keywords::Bits;
use super::{
    AttrsId, BinaryOp, BlockId, CastOp, ConstId, Flags, InstId, LocationId, MdId, Name, Opcode, Ordering, Predicate,
    Property, RmwOp, TypeId,
};

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Inst(InstId),
    Argument(u32),
    Constant(ConstId),
    Block(BlockId),
    Metadata(MdId),
    /// An index of `extractvalue` or `insertvalue`.
    Index(u32),
    /// Starts an operand bundle with this tag.
    Bundle(Name),
}

impl Value {
    pub fn as_inst(self) -> Option<InstId> {
        if let Self::Inst(id) = self { Some(id) } else { None }
    }

    pub fn as_constant(self) -> Option<ConstId> {
        if let Self::Constant(id) = self { Some(id) } else { None }
    }

    pub fn as_block(self) -> Option<BlockId> {
        if let Self::Block(id) = self { Some(id) } else { None }
    }

    pub fn as_metadata(self) -> Option<MdId> {
        if let Self::Metadata(id) = self { Some(id) } else { None }
    }
}

impl From<InstId> for Value {
    fn from(id: InstId) -> Self {
        Self::Inst(id)
    }
}

impl From<ConstId> for Value {
    fn from(id: ConstId) -> Self {
        Self::Constant(id)
    }
}

impl From<BlockId> for Value {
    fn from(id: BlockId) -> Self {
        Self::Block(id)
    }
}

/// A run of entries in one of a body's pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub(super) start: u32,
    pub(super) len: u32,
}

impl Span {
    pub(super) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    /// The type of the result; void if there is none.
    pub ty: TypeId,
    pub location: Option<LocationId>,
    pub(super) operands: Span,
    pub(super) attachments: Span,
}

/// What an instruction does. Each comment lists the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[]` or `[value]`
    Ret,
    /// `[target]` or `[condition, if true, if false]`
    Br,
    /// `[value, default, (case, target)...]`
    Switch,
    /// `[address, target...]`
    IndirectBr,
    /// As a call, then `[normal, unwind]`
    Invoke(Call),
    /// As a call, then `[fall-through, target...]`
    CallBr(Call),
    /// `[exception]`
    Resume,
    Unreachable,
    /// `[pad]` or `[pad, unwind]`
    CleanupRet,
    /// `[pad, target]`
    CatchRet,
    /// `[parent, handler...]`, then the unwind block if there is one
    CatchSwitch {
        has_unwind: bool,
    },
    /// `[parent, argument...]`
    CatchPad,
    /// `[parent, argument...]`
    CleanupPad,
    /// `[clause...]`; a clause of array type is a filter
    LandingPad {
        cleanup: bool,
    },
    /// `[callee, argument..., (bundle tag, value...)...]`
    Call(Call),
    /// `[(value, predecessor)...]`, one pair per edge
    Phi(Flags),
    /// `[left, right]`
    Binary(BinaryOp, Flags),
    /// `[value]`
    FNeg(Flags),
    /// `[value]`
    Cast(CastOp, Flags),
    /// `[left, right]`
    Compare(Predicate, Flags),
    /// `[condition, if true, if false]`
    Select(Flags),
    /// `[value]`
    Freeze,
    /// `[pointer, index...]`
    Gep {
        source: TypeId,
        flags: Flags,
    },
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[vector, vector, mask]`
    Shuffle,
    /// `[aggregate, index...]`
    ExtractValue,
    /// `[aggregate, member, index...]`
    InsertValue,
    /// `[count]`
    Alloca {
        element: TypeId,
        align: Alignment,
        in_alloca: bool,
        swift_error: bool,
    },
    /// `[pointer]`
    Load(Access),
    /// `[pointer, value]`
    Store(Access),
    /// `[pointer, expected, new]`
    CmpXchg {
        access: Access,
        failure: Ordering,
        weak: bool,
    },
    /// `[pointer, value]`
    AtomicRmw(RmwOp, Access),
    Fence(Ordering, Name),
    /// `[list]`
    VaArg,
    /// A debug record. It is no use of its operands, and must never change what code is generated.
    Debug(DebugRecord),
}

impl Op {
    /// Its row in the table of opcodes.
    #[inline]
    pub fn opcode(self) -> Opcode {
        match self {
            Self::Ret => Opcode::Ret,
            Self::Br => Opcode::Br,
            Self::Switch => Opcode::Switch,
            Self::IndirectBr => Opcode::IndirectBr,
            Self::Invoke(_) => Opcode::Invoke,
            Self::CallBr(_) => Opcode::CallBr,
            Self::Resume => Opcode::Resume,
            Self::Unreachable => Opcode::Unreachable,
            Self::CleanupRet => Opcode::CleanupRet,
            Self::CatchRet => Opcode::CatchRet,
            Self::CatchSwitch { .. } => Opcode::CatchSwitch,
            Self::CatchPad => Opcode::CatchPad,
            Self::CleanupPad => Opcode::CleanupPad,
            Self::LandingPad { .. } => Opcode::LandingPad,
            Self::Call(_) => Opcode::Call,
            Self::Phi(_) => Opcode::Phi,
            Self::Binary(..) => Opcode::Binary,
            Self::FNeg(_) => Opcode::FNeg,
            Self::Cast(..) => Opcode::Cast,
            Self::Compare(..) => Opcode::Compare,
            Self::Select(_) => Opcode::Select,
            Self::Freeze => Opcode::Freeze,
            Self::Gep { .. } => Opcode::Gep,
            Self::ExtractElement => Opcode::ExtractElement,
            Self::InsertElement => Opcode::InsertElement,
            Self::Shuffle => Opcode::Shuffle,
            Self::ExtractValue => Opcode::ExtractValue,
            Self::InsertValue => Opcode::InsertValue,
            Self::Alloca { .. } => Opcode::Alloca,
            Self::Load(Access { ordering: Ordering::NotAtomic, .. }) => Opcode::Load,
            Self::Load(_) => Opcode::AtomicLoad,
            Self::Store(Access { ordering: Ordering::NotAtomic, .. }) => Opcode::Store,
            Self::Store(_) => Opcode::AtomicStore,
            Self::CmpXchg { .. } => Opcode::CmpXchg,
            Self::AtomicRmw(..) => Opcode::AtomicRmw,
            Self::Fence(..) => Opcode::Fence,
            Self::VaArg => Opcode::VaArg,
            Self::Debug(DebugRecord::Value { .. }) => Opcode::DebugValue,
            Self::Debug(DebugRecord::Declare { .. }) => Opcode::DebugDeclare,
            Self::Debug(DebugRecord::DeclareValue { .. }) => Opcode::DebugDeclareValue,
            Self::Debug(DebugRecord::Assign { .. }) => Opcode::DebugAssign,
            Self::Debug(DebugRecord::Label) => Opcode::DebugLabel,
        }
    }

    /// What it is called in the text form.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Binary(op, _) => op.keyword(),
            Self::Cast(op, _) => op.keyword(),
            Self::Compare(predicate, _) => predicate.comparison().keyword(),
            _ => self.opcode().keyword(),
        }
    }

    /// What the bits of its flags mean.
    pub(crate) fn flag_keywords(self) -> Bits {
        match self {
            Self::Binary(op, _) => op.flags(),
            Self::Cast(op, _) => op.flags(),
            Self::Compare(predicate, _) => predicate.comparison().flags(),
            _ => self.opcode().flags(),
        }
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        self.opcode().has(Property::Terminator)
    }

    /// Whether it must come first after the phis of a block that only unwinding reaches.
    #[inline]
    pub fn is_pad(self) -> bool {
        self.opcode().has(Property::Pad)
    }

    pub fn is_phi(self) -> bool {
        matches!(self, Self::Phi(_))
    }

    pub fn is_debug(self) -> bool {
        matches!(self, Self::Debug(_))
    }

    pub fn call(self) -> Option<Call> {
        match self {
            Self::Call(call) | Self::Invoke(call) | Self::CallBr(call) => Some(call),
            _ => None,
        }
    }

    pub fn call_mut(&mut self) -> Option<&mut Call> {
        match self {
            Self::Call(call) | Self::Invoke(call) | Self::CallBr(call) => Some(call),
            _ => None,
        }
    }

    /// The flags that promise something about the operands, and may always be dropped.
    pub fn flags_mut(&mut self) -> Option<&mut Flags> {
        match self {
            Self::Phi(flags) | Self::FNeg(flags) | Self::Select(flags) | Self::Gep { flags, .. } => Some(flags),
            Self::Binary(_, flags) | Self::Cast(_, flags) | Self::Compare(_, flags) => Some(flags),
            _ => None,
        }
    }
}

/// Each comment lists the operands. With `list`, the values form a `DIArgList`; without it there is one, which is
/// an empty tuple if the variable has no location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DebugRecord {
    /// `[variable, expression, value...]`
    Value { list: bool },
    /// `[variable, expression, address...]`
    Declare { list: bool },
    /// `[variable, expression, value...]`
    DeclareValue { list: bool },
    /// `[variable, expression, assignment id, address expression, address, value...]`
    Assign { list: bool },
    /// `[label]`
    Label,
}

impl DebugRecord {
    pub(crate) fn from_opcode(opcode: Opcode, list: bool) -> Option<Self> {
        match opcode {
            Opcode::DebugValue | Opcode::DebugSimpleValue => Some(Self::Value { list }),
            Opcode::DebugDeclare => Some(Self::Declare { list }),
            Opcode::DebugDeclareValue => Some(Self::DeclareValue { list }),
            Opcode::DebugAssign => Some(Self::Assign { list }),
            Opcode::DebugLabel => Some(Self::Label),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub signature: TypeId,
    pub attributes: AttrsId,
    pub convention: u16,
    pub tail: Tail,
    pub flags: Flags,
}

impl Call {
    pub const C: u16 = 0;
    pub const FAST: u16 = 8;

    pub fn plain(signature: TypeId) -> Self {
        Self { signature, attributes: AttrsId::NONE, convention: Self::C, tail: Tail::None, flags: Flags::NONE }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tail {
    None,
    /// The callee does not touch the caller's stack frame.
    Allowed,
    Must,
    Never,
}

/// The exponent plus one, or zero if not stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Alignment(pub(crate) u8);

impl Alignment {
    /// The largest power of two that divides `bytes`.
    pub fn of(bytes: u64) -> Self {
        Self(bytes.trailing_zeros().min(32) as u8 + 1)
    }

    pub fn bytes(self) -> Option<u64> {
        self.0.checked_sub(1).map(|exponent| 1 << exponent)
    }

    /// What is left of this alignment `offset` bytes further on.
    #[must_use]
    pub fn at_offset(self, offset: u64) -> Self {
        self.min(Self::of(offset))
    }

    pub(crate) fn decode(code: u64) -> crate::Result<Self> {
        if code <= 33 { Ok(Self(code as u8)) } else { Err(crate::Error::malformed("invalid alignment")) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Alignment,
    pub volatile: bool,
    /// Each lane of a vector is atomic by itself. Only `atomicrmw` can say so.
    pub elementwise: bool,
    pub ordering: Ordering,
    /// The synchronization scope; empty for the whole system.
    pub scope: Name,
}

impl Access {
    pub fn plain(align: Alignment) -> Self {
        Self { align, volatile: false, elementwise: false, ordering: Ordering::NotAtomic, scope: Name::EMPTY }
    }

    /// Neither volatile nor atomic.
    pub fn is_plain(self) -> bool {
        !self.volatile && self.ordering == Ordering::NotAtomic
    }
}
