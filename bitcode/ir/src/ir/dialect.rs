//! The releases of LLVM whose IR this crate models, and how their records and text differ.
//!
//! The IR in memory can hold whatever any of them can say. A module has one dialect, which its writer and printer keep
//! to. What a release *adds* is marked `since` in the table that it belongs to: attributes, opcodes, node fields,
//! intrinsics and attachment kinds. What it *changes* is a column here.

use std::fmt;

/// A release of LLVM that Ingot fully supports. The default is the oldest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Dialect(u8);

crate::encodable!(struct Dialect(row));

pub(crate) struct Release {
    major: u32,
    /// The version in the top byte of the `memory` attribute. In memory it is always 1.
    pub memory_version: u64,
    /// The length of a function's record, after its name.
    pub function_fields: usize,
    /// Text has `+inf`, `+qnan` and `f0x...`, and decimals in every type, rather than doubles in hexadecimal.
    pub has_float_literals: bool,
    /// Text has a vector of null pointers as a splat, rather than as `zeroinitializer`.
    pub has_null_splats: bool,
}

/// Without gaps, the oldest first.
#[rustfmt::skip]
const RELEASES: &[Release] = &[
    Release { major: 22, memory_version: 1, function_fields: 19, has_float_literals: false, has_null_splats: false },
    Release { major: 23, memory_version: 2, function_fields: 20, has_float_literals: true,  has_null_splats: true },
];

impl Dialect {
    pub const OLDEST: Self = Self(0);
    pub const NEWEST: Self = Self(RELEASES.len() as u8 - 1);

    /// The first with types such as `b8`.
    pub(crate) const BYTES: Self = Self::llvm(23);
    /// The first in which module assembly names its CPU and features.
    pub(crate) const ASM_TARGETS: Self = Self::llvm(23);
    /// The first with `elementwise` on `atomicrmw`.
    pub(crate) const ELEMENTWISE_ATOMICS: Self = Self::llvm(23);
    /// The first with fast-math flags on `uitofp` and `sitofp`.
    pub(crate) const FAST_CONVERSIONS: Self = Self::llvm(23);
    /// The first with `prefalign` on functions.
    pub(crate) const PREFERRED_ALIGNMENT: Self = Self::llvm(23);
    /// The first in which `target_mem` stands for all of the target's kinds of memory.
    pub(crate) const TARGET_MEMORY: Self = Self::llvm(23);
    /// The first in which a subprogram retains its local types and static variables.
    pub(crate) const RETAINED_LOCALS: Self = Self::llvm(23);

    /// `None` for a release that is too old or too new.
    pub const fn of(major: u32) -> Option<Self> {
        match major.checked_sub(RELEASES[0].major) {
            Some(row) if (row as usize) < RELEASES.len() => Some(Self(row as u8)),
            _ => None,
        }
    }

    /// For tables, where a release that has no row does not compile.
    pub(crate) const fn llvm(major: u32) -> Self {
        Self::of(major).expect("the release has a row")
    }

    pub const fn major(self) -> u32 {
        self.release().major
    }

    pub(crate) const fn release(self) -> &'static Release {
        &RELEASES[self.0 as usize]
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LLVM {}", self.major())
    }
}
