//! What the linker needs to know about a processor. The rest of it reasons only in these terms.

use super::attributes::Abi;
use super::relocation::{DynamicKind, Field, Formula, Relaxation, Site};
use crate::format::Format;
use ingot_linker_common::{Machine, RelocationError};

pub trait Arch {
    const MACHINE: Machine;
    const FORMAT: Format = Format::of(Self::MACHINE);
    /// The field that holds a whole address.
    const POINTER: Field = if Self::FORMAT.is_wide() { Field::Word } else { Field::Wrapping(4) };
    const MAX_PAGE_SIZE: u64;
    const COMMON_PAGE_SIZE: u64;
    /// Where an executable that is not position-independent starts.
    const IMAGE_BASE: u64;
    /// Fills the gaps between functions.
    const TRAP: u8;
    /// Fills the gaps in `.init` and `.fini`, which execution runs through.
    const NOP: [u8; 4];
    /// The GNU property whose bits hold for the output only if they hold for every input.
    const FEATURE_PROPERTY: Option<u32> = None;
    /// `_GLOBAL_OFFSET_TABLE_` is the start of `.got.plt`, not of `.got`.
    const GOT_BASE_IS_PLT_SLOTS: bool;
    /// An executable's calls to `__tls_get_addr` are replaced.
    const RELAXES_TLS_CALLS: bool;
    /// What is taken off an offset within a module's TLS block, so that a signed immediate reaches more of it.
    const MODULE_OFFSET_BIAS: u64 = 0;
    /// The words at the start of `.got.plt` that belong to the loader.
    const RESERVED_PLT_SLOTS: usize = 3;
    /// Branches have a short reach, and may need the help of thunks.
    const NEEDS_THUNKS: bool = false;

    fn interpreter(abi: &Abi) -> &'static [u8];

    fn describe(relocation: u32) -> Option<(Formula, Field)>;
    fn relocation_name(relocation: u32) -> String;
    /// What a relocation that `describe` does not know belongs to, if it is a valid one.
    fn unsupported_feature(_relocation: u32) -> Option<Unsupported> {
        None
    }
    fn dynamic_type(kind: DynamicKind) -> u32;

    /// Whether the instruction that loads from the GOT here can compute the value itself.
    fn can_bypass_got(_relocation: u32, _code: &[u8], _offset: u64, _addend: i64) -> bool {
        false
    }
    /// How many of the following relocations belong to the code that a relaxation replaces.
    fn relocations_replaced(_: Relaxation) -> usize {
        0
    }
    fn relax(_: Relaxation, _: Site<'_>, _target: u64) -> Result<(), RelocationError> {
        Err(RelocationError::UnexpectedCode)
    }

    fn thunk_shape(_: &Abi, _is_position_independent: bool) -> ThunkShape {
        ThunkShape::default()
    }
    /// Where a branch is to arrive, given the sum of its symbol and addend. On Arm, the lowest bit is set for Thumb.
    fn branch_destination(_: &Abi, _: Field, _instruction: &[u8], target: u64, _is_function: bool) -> u64 {
        target
    }
    /// Whether a branch is of a kind that a thunk can help, and needs one to get to its destination.
    fn needs_thunk(_: &Abi, _: Field, _from: u64, _destination: u64) -> bool {
        false
    }

    /// The address, as the TLS template is laid out, that the thread pointer corresponds to.
    fn thread_pointer(start: u64, size: u64, alignment: u64) -> u64;

    fn plt_header_size(style: PltStyle) -> u64;
    fn plt_entry_size(style: PltStyle) -> u64;
    fn stub_size(style: PltStyle) -> u64;
    /// The tags of `.dynamic` that tell the loader about the PLT's code.
    fn plt_tags(_style: PltStyle) -> Vec<u32> {
        Vec::new()
    }
    /// Where in an entry its indirect jump is, which `-z mark-plt` tells the loader.
    fn plt_jump_offset(_style: PltStyle) -> u64 {
        0
    }
    fn write_plt_header(code: &mut [u8], plt: &Plt);
    /// Writes the entry at `address`, which jumps through the word at `slot`.
    fn write_plt_entry(code: &mut [u8], plt: &Plt, index: u32, address: u64, slot: u64);
    /// What the entry's slot holds until the function is first called.
    fn lazy_target(plt: &Plt, entry_address: u64) -> u64;
    /// Writes a jump through a GOT word that is filled before the program starts.
    fn write_stub(code: &mut [u8], plt: &Plt, address: u64, slot: u64);
}

pub struct Unsupported {
    pub feature: &'static str,
    pub remedy: &'static str,
}

#[derive(Clone, Copy, Default)]
pub struct ThunkShape {
    pub size: u64,
    pub alignment: u64,
    /// The most code between two islands of thunks. The rest of a branch's reach is left for them to grow in.
    pub spacing: u64,
}

pub struct Plt {
    pub address: u64,
    pub got_plt: u64,
    pub style: PltStyle,
}

#[derive(Clone, Copy)]
pub struct PltStyle {
    /// The output's bits of [`Arch::FEATURE_PROPERTY`].
    pub features: u32,
    /// Entries authenticate the pointers in their slots.
    pub signed: bool,
    /// They are Arm's Thumb code.
    pub is_thumb: bool,
}
