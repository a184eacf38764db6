//! What the linker needs to know about a processor. The rest of it reasons only in these terms.

use super::relocation::{DynamicKind, Field, Formula, Relaxation, Site};
use ingot_linker_common::RelocationError;

pub trait Arch {
    const MACHINE: u16;
    const MAX_PAGE_SIZE: u64;
    const COMMON_PAGE_SIZE: u64;
    /// Where an executable that is not position-independent starts.
    const IMAGE_BASE: u64;
    const INTERPRETER: &[u8];
    /// Fills the gaps between functions.
    const TRAP: u8;
    /// Fills the gaps in `.init` and `.fini`, which execution runs through.
    const NOP: [u8; 4];
    /// The GNU property whose bits hold for the output only if they hold for every input.
    const FEATURE_PROPERTY: u32;
    /// `_GLOBAL_OFFSET_TABLE_` is the start of `.got.plt`, not of `.got`.
    const GOT_BASE_IS_PLT_SLOTS: bool;
    /// An executable's calls to `__tls_get_addr` are replaced.
    const RELAXES_TLS_CALLS: bool;
    /// Branches have a short reach, and may need the help of thunks.
    const NEEDS_THUNKS: bool;

    fn describe(relocation: u32) -> Option<(Formula, Field)>;
    fn relocation_name(relocation: u32) -> String;
    fn dynamic_type(kind: DynamicKind) -> u32;

    /// Whether the instruction that loads from the GOT here can compute the value itself.
    fn can_bypass_got(relocation: u32, code: &[u8], offset: u64, addend: i64) -> bool;
    /// How many of the following relocations belong to the code that a relaxation replaces.
    fn relocations_replaced(relaxation: Relaxation) -> usize;
    fn relax(relaxation: Relaxation, site: Site<'_>, target: u64) -> Result<(), RelocationError>;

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
}
