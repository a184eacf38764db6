//! All that the shared code knows of a target.

use crate::assembly::Assembler;
use crate::generate::Generate;
use crate::lir::{Builder, Ty, Value, VectorOp};
use crate::machine::{Branches, Reg, Registers, UnwindState};
use crate::translate::Convention;
use crate::{aarch64, x86};

pub struct Target {
    /// As ELF numbers it.
    pub machine: u16,
    pub convention: &'static Convention,
    pub registers: &'static Registers,
    pub relocations: Relocations,
    pub branches: Branches,
    pub at_entry: UnwindState,
    /// Its DWARF column, and its depth if a call puts it on the stack.
    pub return_address: (u8, Option<u32>),
    pub dwarf_number: fn(Reg) -> u8,
    /// The least, and that for speed.
    pub function_align: (u64, u64),
    /// The GNU property of control-flow protection, and the module flag for each of its bits. The first guards branches.
    pub property: (u32, &'static [&'static str]),
    /// The bytes of a `va_list`.
    pub list_size: u32,
    /// Fills a `va_list`, given the first variable argument on the stack, the saved registers, and how many integer and
    /// floating-point ones the named arguments take.
    pub start_list: fn(&mut Builder<'_>, Value, Value, Value, [i64; 2]),
    pub assembler: Assembler,
    pub has_vector_op: fn(VectorOp, Ty) -> bool,
    /// From a CPU and a list of features. `None` if they ask for something that the back end does not do.
    pub features: fn(&[u8], &[u8]) -> Option<Features>,
    pub generate: Generate,
}

/// The kinds of relocation for data.
pub struct Relocations {
    pub absolute_64: u32,
    pub absolute_32: u32,
    pub relative_64: u32,
    pub relative_32: u32,
    /// For the debug info of a thread-local variable, if there is one.
    pub thread_offset: Option<u32>,
}

/// What one function may use beyond the target's baseline.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub has_popcount: bool,
    pub has_rounding: bool,
    pub has_fma: bool,
    pub has_unsigned_conversions: bool,
    /// The names of the C library's functions mean those functions.
    pub knows_library: bool,
}

impl Target {
    pub fn of(triple: &str) -> Option<&'static Self> {
        let mut parts = triple.split('-');
        let target = match parts.next()? {
            "x86_64" => &x86::TARGET,
            "aarch64" => &aarch64::TARGET,
            _ => return None,
        };
        // Other systems keep the stack protector's guard and thread-local variables elsewhere.
        let mut rest = parts.skip_while(|&part| part != "linux");
        (rest.next().is_some() && matches!(rest.next(), None | Some("gnu" | "musl"))).then_some(target)
    }
}

/// Each feature of a list such as `+avx,-fma`, after whether it is on.
pub fn feature_list(list: &[u8]) -> impl Iterator<Item = (bool, &[u8])> {
    list.split(|&byte| byte == b',').filter_map(<[u8]>::split_first).map(|(&sign, name)| (sign == b'+', name))
}
