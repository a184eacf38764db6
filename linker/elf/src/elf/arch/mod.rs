//! What the ELF writer needs to know about a processor. The rest of it reasons only in these terms.

/// Implements [`Arch::describe`] and [`Arch::relocation_name`] from one table.
macro_rules! relocations {
    ($($name:ident => $formula:ident, $field:expr;)*) => {
        #[inline]
        fn describe(relocation: u32) -> Option<(Formula, Field)> {
            use Field::*;
            match relocation {
                $($name => Some((Formula::$formula, $field)),)*
                _ => None,
            }
        }

        fn relocation_name(relocation: u32) -> String {
            match relocation {
                $($name => stringify!($name).to_owned(),)*
                _ => format!("type {relocation}"),
            }
        }
    };
}

pub mod aarch64;
mod x86_64;

pub use aarch64::AArch64;
pub use x86_64::X86_64;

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
    /// Branches have a short reach, and may need the help of [`super::veneers`].
    const HAS_VENEERS: bool;

    fn describe(relocation: u32) -> Option<(Formula, Field)>;
    fn relocation_name(relocation: u32) -> String;
    fn dynamic_type(kind: DynamicKind) -> u32;

    /// Whether the instruction that loads from the GOT here can compute the value itself.
    fn can_bypass_got(relocation: u32, code: &[u8], offset: u64, addend: i64) -> bool;
    /// How many of the following relocations belong to the code that a relaxation replaces.
    fn relocations_replaced(relaxation: Relaxation) -> usize;
    fn relax(relaxation: Relaxation, site: Site<'_>, target: u64) -> Result<(), Misfit>;

    /// The address, as the TLS template is laid out, that the thread pointer corresponds to.
    fn thread_pointer(start: u64, size: u64, alignment: u64) -> u64;

    fn plt_header_size(style: PltStyle) -> u64;
    fn plt_entry_size(style: PltStyle) -> u64;
    fn stub_size(style: PltStyle) -> u64;
    /// The tags of `.dynamic` that tell the loader about the PLT's code.
    fn plt_tags(_style: PltStyle) -> Vec<u32> {
        Vec::new()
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

/// A relocation in the output.
pub struct Site<'a> {
    /// The whole section.
    pub code: &'a mut [u8],
    pub offset: usize,
    pub address: u64,
    pub addend: i64,
    pub relocation: u32,
    pub next_relocation: Option<u32>,
}

/// What a relocation computes, from the symbol S, the addend A and the place P.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formula {
    None,
    /// S + A
    Absolute,
    /// S + A - P
    PcRelative,
    /// S + A - P, through the PLT if need be.
    Call,
    /// S + A - GOT
    FromGotBase,
    /// S + A - GOT, through the PLT if need be.
    CallFromGotBase,
    /// GOT + A - P
    GotBase,
    /// The GOT word that holds S, + A - P
    GotEntry,
    /// The GOT word that holds S, + A - GOT
    GotEntryFromGotBase,
    /// The same, from the start of the GOT's page.
    GotEntryFromGotPage,
    Size,
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
    /// S + A within its module's TLS block.
    ModuleOffset,
    Descriptor,
    DescriptorCall,
}

impl Formula {
    pub fn is_thread_local(self) -> bool {
        use Formula::*;
        matches!(
            self,
            GeneralDynamic | LocalDynamic | InitialExec | LocalExec | ModuleOffset | Descriptor | DescriptorCall
        )
    }
}

/// Where the result goes, with its width in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// As wide as an address.
    Word,
    Signed(u8),
    Unsigned(u8),
    /// Read as signed by some and as unsigned by others.
    Either(u8),
    Instruction(aarch64::Immediate),
}

/// Why a relocation could not be applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    OutsideSection,
    Overflow { value: i64, min: i64, max: i64 },
    Misaligned { alignment: u64 },
    UnexpectedCode,
}

impl Field {
    /// `address` is that of the field.
    #[inline]
    pub fn write(self, bytes: &mut [u8], offset: usize, value: u64, address: u64) -> Result<(), Misfit> {
        let (width, min, max) = match self {
            Self::Instruction(immediate) => return immediate.write(bytes, offset, value, address),
            Self::Word => (8, i64::MIN, i64::MAX),
            Self::Signed(width) => (width, -1 << (8 * width - 1), (1 << (8 * width - 1)) - 1),
            Self::Unsigned(width) => (width, 0, (1 << (8 * width)) - 1),
            Self::Either(width) => (width, -1 << (8 * width - 1), (1 << (8 * width)) - 1),
        };
        let place = bytes.get_mut(offset..).and_then(|rest| rest.get_mut(..width.into()));
        let place = place.ok_or(Misfit::OutsideSection)?;
        if !(min..=max).contains(&(value as i64)) {
            return Err(Misfit::Overflow { value: value as i64, min, max });
        }
        // The common widths get copies of a fixed size, which need no call.
        match width {
            4 => place.copy_from_slice(&(value as u32).to_le_bytes()),
            8 => place.copy_from_slice(&value.to_le_bytes()),
            _ => place.copy_from_slice(&value.to_le_bytes()[..width.into()]),
        }
        Ok(())
    }
}

/// A cheaper code sequence that the link makes possible. Each is told one target, given here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relaxation {
    /// The symbol's address.
    BypassGot,
    /// The symbol's offset from the thread pointer.
    InitialToLocalExec,
    GeneralToLocalExec,
    DescriptorToLocalExec,
    /// The address of the GOT word that holds that offset.
    GeneralToInitialExec,
    DescriptorToInitialExec,
    /// Nothing.
    ModuleToLocalExec,
    DropDescriptorCall,
}

/// Work for the dynamic loader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DynamicKind {
    Relative,
    Absolute,
    GotEntry,
    Copy,
    Module,
    ModuleOffset,
    ThreadPointerOffset,
    Descriptor,
    JumpSlot,
    Ifunc,
}
