//! Decides how one relocation of a loaded section is satisfied: at link time, through a table, or by the loader.
//!
//! The decision is a pure function of the relocation, its symbol, the input's bytes and the options, and never of an
//! address. The scan asks for it to size the tables, and the writer asks again to fill in the bytes. The two therefore
//! cannot disagree, and nothing is stored for each relocation in between.
//!
//! A symbol that cannot be preempted is reached directly, and loads from the GOT and TLS sequences are relaxed where
//! the code allows. Any other goes through the GOT or the PLT, or gets a dynamic relocation if the place is a writable
//! pointer. What remains is code that holds the address itself. An executable satisfies that with a copy relocation or
//! a canonical PLT entry, and in a shared library it is an error.

use crate::arch::{Arch, DynamicKind, Field, Formula, Relaxation};
use crate::program::{Place, Program, Relocation, SHF_LARGE, Section, Symbol};
use object::elf;

/// What the output must provide for a symbol.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Needs(pub u8);

impl Needs {
    pub const NOTHING: Self = Self(0);
    pub const GOT: Self = Self(1);
    pub const PLT: Self = Self(2);
    /// An address in this executable for something in a library: a copy of data, or a function's PLT entry.
    pub const FIXED_ADDRESS: Self = Self(4);
    pub const THREAD_POINTER_OFFSET: Self = Self(8);
    pub const MODULE_AND_OFFSET: Self = Self(16);
    pub const DESCRIPTOR: Self = Self(32);
    pub const OWN_MODULE: Self = Self(64);
    pub const DYNAMIC_SYMBOL: Self = Self(128);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy)]
pub enum Action {
    Nothing,
    Write(Formula, Field),
    Relax(Relaxation),
    /// The loader finishes the word.
    Dynamic(DynamicKind),
}

/// Why a relocation cannot be satisfied.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ScanError {
    UnknownType,
    Undefined,
    Discarded,
    NotPositionIndependent,
    ReadOnly,
    NoCopy,
    Protected,
    ThreadLocalMismatch,
    LocalExecOutsideExecutable,
}

/// The bytes that relocations apply to.
#[derive(Clone, Copy)]
pub struct RelocatedBytes<'a> {
    pub data: &'a [u8],
    /// The loader may write to them.
    pub writable: bool,
}

impl<'a> RelocatedBytes<'a> {
    /// The records of `.eh_frame` are not code to relax, and the loader never writes to them.
    pub const FRAME_RECORD: Self = Self { data: &[], writable: false };

    pub fn of(program: &Program<'_>, section: &Section<'a>) -> Self {
        Self { data: section.data, writable: section.has(elf::SHF_WRITE) || program.options.text_relocations }
    }
}

type Plan = Result<(Action, Needs), ScanError>;

#[inline]
pub fn plan_relocation<A: Arch>(program: &Program<'_>, relocated: RelocatedBytes<'_>, relocation: &Relocation) -> Plan {
    let (formula, field) = A::describe(relocation.kind).ok_or(ScanError::UnknownType)?;
    let symbol = &program.symbols[relocation.symbol];
    let options = program.options;
    let write = |needs| Ok((Action::Write(formula, field), needs));
    let can_bypass_got =
        || options.relax && A::can_bypass_got(relocation.kind, relocated.data, relocation.offset, relocation.addend);
    match formula {
        Formula::None => return Ok((Action::Nothing, Needs::NOTHING)),
        _ if symbol.place == Place::Discarded => return Err(ScanError::Discarded),
        Formula::GotBase | Formula::Size | Formula::Label | Formula::LowPart => return write(Needs::NOTHING),
        _ if formula.is_thread_local() != is_thread_local(symbol) && symbol.place != Place::Undefined => {
            return Err(ScanError::ThreadLocalMismatch);
        }
        _ => {}
    }
    match formula {
        Formula::Call | Formula::CallFromGotBase => write(if symbol.preemptible { Needs::PLT } else { Needs::NOTHING }),
        Formula::GotEntry if !symbol.preemptible && is_near(program, symbol) && can_bypass_got() => {
            Ok((Action::Relax(Relaxation::BypassGot), Needs::NOTHING))
        }
        Formula::GotEntry | Formula::GotEntryFromGotBase | Formula::GotEntryFromGotPage => write(Needs::GOT),
        Formula::Absolute | Formula::PcRelative | Formula::FromGotBase | Formula::FromGlobalPointer => {
            direct::<A>(program, relocated, symbol, formula, field)
        }
        Formula::FromStaticBase if symbol.preemptible => Err(ScanError::NotPositionIndependent),
        Formula::FromStaticBase => write(Needs::NOTHING),
        Formula::InitialExec if !options.shared && !is_imported(symbol) && can_bypass_got() => {
            Ok((Action::Relax(Relaxation::InitialToLocalExec), Needs::NOTHING))
        }
        Formula::InitialExec => write(Needs::THREAD_POINTER_OFFSET),
        Formula::LocalExec if options.shared || is_imported(symbol) => match field {
            _ if field == A::POINTER && relocated.writable => {
                Ok((Action::Dynamic(DynamicKind::ThreadPointerOffset), Needs::DYNAMIC_SYMBOL))
            }
            _ => Err(ScanError::LocalExecOutsideExecutable),
        },
        _ if options.shared
            || !A::RELAXES_TLS_CALLS && !matches!(formula, Formula::Descriptor | Formula::DescriptorCall) =>
        {
            match formula {
                Formula::GeneralDynamic => write(Needs::MODULE_AND_OFFSET),
                Formula::LocalDynamic => write(Needs::OWN_MODULE),
                Formula::Descriptor => write(Needs::DESCRIPTOR),
                Formula::DescriptorCall => Ok((Action::Nothing, Needs::NOTHING)),
                _ => write(Needs::NOTHING),
            }
        }
        _ => Ok(relax_for_executable(formula, field, is_imported(symbol))),
    }
}

/// An executable's TLS block, and those of the libraries that it starts with, lie at fixed offsets from the
/// thread pointer.
fn relax_for_executable(formula: Formula, field: Field, imported: bool) -> (Action, Needs) {
    let (relaxation, needs) = match (formula, imported) {
        (Formula::GeneralDynamic, true) => (Relaxation::GeneralToInitialExec, Needs::THREAD_POINTER_OFFSET),
        (Formula::GeneralDynamic, false) => (Relaxation::GeneralToLocalExec, Needs::NOTHING),
        (Formula::Descriptor, true) => (Relaxation::DescriptorToInitialExec, Needs::THREAD_POINTER_OFFSET),
        (Formula::Descriptor, false) => (Relaxation::DescriptorToLocalExec, Needs::NOTHING),
        (Formula::DescriptorCall, _) => (Relaxation::DropDescriptorCall, Needs::NOTHING),
        (Formula::LocalDynamic, _) => (Relaxation::ModuleToLocalExec, Needs::NOTHING),
        // The module's base has become the thread pointer, so offsets from the one are now from the other.
        _ => return (Action::Write(Formula::LocalExec, field), Needs::NOTHING),
    };
    (Action::Relax(relaxation), needs)
}

/// A reference that names the address itself, without a table.
#[inline]
fn direct<A: Arch>(
    program: &Program<'_>,
    relocated: RelocatedBytes<'_>,
    symbol: &Symbol<'_>,
    formula: Formula,
    field: Field,
) -> Plan {
    let options = program.options;
    let write = |needs| Ok((Action::Write(formula, field), needs));
    let is_pointer = formula == Formula::Absolute && field == A::POINTER;
    let cause = if is_pointer { ScanError::ReadOnly } else { ScanError::NotPositionIndependent };
    let moves = formula == Formula::Absolute && options.is_position_independent();
    if !symbol.preemptible {
        return match symbol.place {
            Place::Absolute if !moves && options.is_position_independent() => Err(cause),
            _ if !moves || symbol.is_absolute() => write(Needs::NOTHING),
            _ if is_pointer && relocated.writable => Ok((Action::Dynamic(DynamicKind::Relative), Needs::NOTHING)),
            _ => Err(cause),
        };
    }
    match symbol.place {
        _ if is_pointer && relocated.writable => Ok((Action::Dynamic(DynamicKind::Absolute), Needs::DYNAMIC_SYMBOL)),
        _ if options.shared => Err(cause),
        Place::Shared(_) if moves => Err(cause),
        Place::Shared(_) if symbol.kind != elf::STT_FUNC && !options.copy_relocations => Err(ScanError::NoCopy),
        Place::Shared(_) if is_protected(program, symbol) => Err(ScanError::Protected),
        Place::Shared(_) => write(Needs::FIXED_ADDRESS),
        _ => write(Needs::NOTHING),
    }
}

fn is_imported(symbol: &Symbol<'_>) -> bool {
    symbol.preemptible && !symbol.is_defined()
}

fn is_thread_local(symbol: &Symbol<'_>) -> bool {
    symbol.is_tls_section || symbol.kind == elf::STT_TLS
}

/// Whether code can reach it with a 32-bit distance, wherever the output is loaded.
fn is_near(program: &Program<'_>, symbol: &Symbol<'_>) -> bool {
    match symbol.place {
        _ if symbol.is_far => false,
        // HWASan keeps a tag in the top bits of a symbol's value.
        Place::Section(_) if symbol.value >> 32 != 0 => false,
        Place::Section(section) => !(program.has_large_sections && program.sections[section].has(SHF_LARGE)),
        Place::Computed { .. } => false,
        _ => !symbol.is_absolute(),
    }
}

/// A library keeps using its own protected symbols, so a stand-in in the executable would split them in two.
fn is_protected(program: &Program<'_>, symbol: &Symbol<'_>) -> bool {
    program.import(symbol).is_some_and(|(_, import)| import.elf.st_visibility() == elf::STV_PROTECTED)
}
