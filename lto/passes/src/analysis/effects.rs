//! What instructions and calls may do besides giving a result.

use crate::engine::View;
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::{Attr, Attribute, AttributeSet, Body, ConstKind, InstId, Op, Slot};
use std::ops::{BitAnd, BitOr};

/// Whether memory may be read, written or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ModRef(u8);

impl ModRef {
    pub const NONE: Self = Self(0);
    pub const READ: Self = Self(1);
    pub const WRITE: Self = Self(2);
    pub const BOTH: Self = Self(3);

    pub fn reads(self) -> bool {
        self & Self::READ != Self::NONE
    }

    pub fn writes(self) -> bool {
        self & Self::WRITE != Self::NONE
    }
}

/// A [`ModRef`] for each kind of memory, as the `memory` attribute packs them: what arguments point to,
/// inaccessible memory, `errno`, all other memory, and two kinds that belong to the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory(u16);

ingot_bitcode::encodable!(struct Memory(bits));

macro_rules! bit_operators {
    ($($name:ident),*) => {$(
        impl BitOr for $name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl BitAnd for $name {
            type Output = Self;

            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }
    )*};
}
bit_operators!(ModRef, Memory);

impl Memory {
    pub const NONE: Self = Self(0);
    pub const ANY: Self = Self(0xFFF);
    /// Where each kind's two bits are. Those of arguments come first.
    const INACCESSIBLE_SHIFT: u32 = 2;
    const ERRNO_SHIFT: u32 = 4;
    const OTHER_SHIFT: u32 = 6;
    /// The write bit of every kind.
    const WRITES: u16 = 0xAAA;

    pub fn arguments(access: ModRef) -> Self {
        Self(access.0.into())
    }

    pub fn inaccessible(access: ModRef) -> Self {
        Self(u16::from(access.0) << Self::INACCESSIBLE_SHIFT)
    }

    /// Memory that is reached without an argument, `errno` included.
    pub fn other(access: ModRef) -> Self {
        Self(u16::from(access.0) << Self::ERRNO_SHIFT | u16::from(access.0) << Self::OTHER_SHIFT)
    }

    pub fn of(attributes: &AttributeSet) -> Self {
        attributes.int(Attr::Memory).map_or(Self::ANY, |bits| Self(bits as u16) & Self::ANY)
    }

    pub fn attribute(self) -> Attribute {
        Attribute::Int(Attr::Memory, Attribute::MEMORY_VERSION | u64::from(self.0))
    }

    pub fn of_arguments(self) -> ModRef {
        self.at(0)
    }

    pub fn of_inaccessible(self) -> ModRef {
        self.at(Self::INACCESSIBLE_SHIFT)
    }

    pub fn without_arguments(self) -> Self {
        Self(self.0 & !Self::arguments(ModRef::BOTH).0)
    }

    /// What it does to any memory that the program can name.
    pub fn of_accessible(self) -> ModRef {
        self.of_arguments() | self.at(Self::ERRNO_SHIFT) | self.at(Self::OTHER_SHIFT)
    }

    pub fn writes(self) -> bool {
        self.0 & Self::WRITES != 0
    }

    fn at(self, shift: u32) -> ModRef {
        ModRef((self.0 >> shift) as u8) & ModRef::BOTH
    }
}

pub fn call_memory(view: &View<'_>, body: &Body, id: InstId) -> Memory {
    match view.intrinsic(body, id) {
        Some(Intrinsic::Lifetime) => Memory::arguments(ModRef::BOTH),
        Some(Intrinsic::Assume | Intrinsic::ScopeDeclaration) => Memory::inaccessible(ModRef::BOTH),
        _ if body.has_bundles(id) => Memory::ANY,
        _ => view.call_attributes(body, id, Slot::Function).fold(Memory::ANY, |all, set| all & Memory::of(set)),
    }
}

/// What a call may do through the pointer that it is given at one position.
pub fn parameter_access(view: &View<'_>, body: &Body, id: InstId, position: usize) -> ModRef {
    if view.intrinsic(body, id) == Some(Intrinsic::Copy) {
        return if position == 0 { ModRef::WRITE } else { ModRef::READ };
    }
    let sets = || view.call_attributes(body, id, Slot::Parameter(position as u32));
    // The callee's attributes describe its own copy; the call reads the original whatever they say.
    if sets().any(|set| set.has(Attr::ByVal)) {
        return ModRef::READ;
    }
    let mut access = call_memory(view, body, id).of_arguments();
    for set in sets() {
        if set.has(Attr::ReadNone) {
            access = ModRef::NONE;
        } else if set.has(Attr::ReadOnly) {
            access = access & ModRef::READ;
        } else if set.has(Attr::WriteOnly) {
            access = access & ModRef::WRITE;
        }
    }
    access
}

/// Whether a call may keep, return or compare the pointer that it is given at one position.
pub fn is_captured_by(view: &View<'_>, body: &Body, id: InstId, position: usize) -> bool {
    let mut sets = view.call_attributes(body, id, Slot::Parameter(position as u32));
    !matches!(view.intrinsic(body, id), Some(Intrinsic::Lifetime | Intrinsic::Copy))
        && !sets.any(|set| set.int(Attr::Captures) == Some(0) || set.has(Attr::ByVal))
}

/// Whether a call or invoke may throw.
pub fn may_unwind(view: &View<'_>, body: &Body, id: InstId) -> bool {
    const ASM_MAY_UNWIND: u8 = 8;
    match body.operands(id)[0].as_constant().map(|callee| &view.context.constant(callee).kind) {
        Some(ConstKind::InlineAsm(asm)) => asm.flags & ASM_MAY_UNWIND != 0,
        _ => !view.call_has(body, id, Attr::NoUnwind),
    }
}

/// Whether an instruction may be deleted if nothing uses its result.
pub fn is_removable(view: &View<'_>, body: &Body, id: InstId) -> bool {
    match body[id].op {
        Op::Load(access) => access.is_plain(),
        Op::Call(_) => {
            !call_memory(view, body, id).writes()
                && view.call_has(body, id, Attr::WillReturn)
                && !may_unwind(view, body, id)
                && view.callee(body, id).is_some()
        }
        Op::Store(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::Fence(..) | Op::VaArg | Op::Debug(_) => false,
        op => !op.is_terminator() && !op.is_pad(),
    }
}
