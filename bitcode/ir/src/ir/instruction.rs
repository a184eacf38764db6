//! Instructions and their operands.

use super::{AttrsId, BlockId, ConstId, InstId, LocationId, MdId, Name, TypeId};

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
    pub fn is_terminator(self) -> bool {
        matches!(
            self,
            Self::Ret
                | Self::Br
                | Self::Switch
                | Self::IndirectBr
                | Self::Invoke(_)
                | Self::CallBr(_)
                | Self::Resume
                | Self::Unreachable
                | Self::CleanupRet
                | Self::CatchRet
                | Self::CatchSwitch { .. }
        )
    }

    /// Whether it must come first after the phis of a block that only unwinding reaches.
    pub fn is_pad(self) -> bool {
        matches!(self, Self::LandingPad { .. } | Self::CatchSwitch { .. } | Self::CatchPad | Self::CleanupPad)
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

/// Optional flags, as bitcode packs them. Their meaning depends on the operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flags(pub u8);

impl Flags {
    pub const NONE: Self = Self(0);
    /// `inbounds`, with the `nusw` that it implies.
    pub const IN_BOUNDS: Self = Self(3);

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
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
    pub ordering: Ordering,
    /// The synchronization scope; empty for the whole system.
    pub scope: Name,
}

impl Access {
    pub fn plain(align: Alignment) -> Self {
        Self { align, volatile: false, ordering: Ordering::NotAtomic, scope: Name::EMPTY }
    }

    /// Neither volatile nor atomic.
    pub fn is_plain(self) -> bool {
        !self.volatile && self.ordering == Ordering::NotAtomic
    }
}

coded! {
    Ordering, "atomic ordering" {
        NotAtomic = 0, Unordered = 1, Monotonic = 2, Acquire = 3, Release = 4, AcquireRelease = 5, Sequential = 6,
    }
}

coded! {
    /// Bitcode gives a floating-point operation the code of its integer twin; here it has that code plus 16.
    BinaryOp, "binary operation" {
        Add = 0, Sub = 1, Mul = 2, UDiv = 3, SDiv = 4, URem = 5, SRem = 6, Shl = 7, LShr = 8, AShr = 9, And = 10,
        Or = 11, Xor = 12, FAdd = 16, FSub = 17, FMul = 18, FDiv = 20, FRem = 22,
    }
}

impl BinaryOp {
    pub(crate) const FLOAT: u64 = 16;

    pub fn is_float(self) -> bool {
        self as u64 >= Self::FLOAT
    }

    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::FAdd | Self::FMul)
    }
}

coded! {
    CastOp, "cast" {
        Trunc = 0, ZExt = 1, SExt = 2, FpToUi = 3, FpToSi = 4, UiToFp = 5, SiToFp = 6, FpTrunc = 7, FpExt = 8,
        PtrToInt = 9, IntToPtr = 10, BitCast = 11, AddrSpaceCast = 12, PtrToAddr = 13,
    }
}

coded! {
    /// A floating-point predicate's bits say whether it holds for equal, greater, less and unordered operands.
    Predicate, "comparison" {
        False = 0, OEq = 1, OGt = 2, OGe = 3, OLt = 4, OLe = 5, ONe = 6, Ordered = 7, Unordered = 8, FuEq = 9,
        FuGt = 10, FuGe = 11, FuLt = 12, FuLe = 13, FuNe = 14, True = 15,
        Eq = 32, Ne = 33, UGt = 34, UGe = 35, ULt = 36, ULe = 37, SGt = 38, SGe = 39, SLt = 40, SLe = 41,
    }
}

impl Predicate {
    pub fn is_float(self) -> bool {
        (self as u8) < Self::Eq as u8
    }
}

coded! {
    RmwOp, "atomic operation" {
        Exchange = 0, Add = 1, Sub = 2, And = 3, Nand = 4, Or = 5, Xor = 6, Max = 7, Min = 8, UMax = 9, UMin = 10,
        FAdd = 11, FSub = 12, FMax = 13, FMin = 14, UIncWrap = 15, UDecWrap = 16, USubCond = 17, USubSat = 18,
        FMaximum = 19, FMinimum = 20,
    }
}
