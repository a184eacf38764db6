//! Computes relocations and writes them into the bytes of the output.

use crate::arch::{Arch, DynamicKind, Field, Formula, Relaxation, Site};
use crate::input::Rela;
use crate::layout::Image;
use crate::program::{LoadedObject, Place, Relocation, Role};
use crate::scan::{Action, RelocatedBytes, describe_relocation_error, plan_relocation};
use ingot_diagnostics::Diagnostic;
use ingot_linker_common::RelocationError;
use ingot_linker_common::aarch64::branch_reaches;
use ingot_linker_common::ids::SectionId;
use object::{LittleEndian as LE, elf};

/// A copy of a section, or of one record of it, at its place in the output.
pub struct Destination<'a> {
    pub bytes: &'a mut [u8],
    pub address: u64,
    pub section: SectionId,
    /// The offset in the section of the first byte.
    pub start: u64,
    pub errors: &'a mut Vec<Diagnostic>,
}

pub fn apply_loaded<A: Arch>(image: &Image<'_>, object: &LoadedObject<'_>, relocations: &[Rela], out: Destination<'_>) {
    let section = &image.program.sections[out.section];
    let relocated = match section.role {
        Role::EhFrame => RelocatedBytes::FRAME_RECORD,
        _ => RelocatedBytes::of(image.program, section),
    };
    let mut remaining = relocations.iter();
    while let Some(relocation) = remaining.next().map(|rela| object.decode(rela)) {
        let offset = relocation.offset.wrapping_sub(out.start);
        let address = out.address.wrapping_add(offset);
        let result = match plan_relocation::<A>(image.program, relocated, &relocation) {
            // The scan has reported what is refused.
            Ok((Action::Nothing, _)) | Err(_) => Ok(()),
            Ok((Action::Write(Formula::Call, field @ Field::Instruction(_)), _)) if A::NEEDS_THUNKS => {
                let target = branch_target(image, out.section, &relocation, address);
                field.write(out.bytes, offset as usize, target.wrapping_sub(address), address)
            }
            Ok((Action::Write(formula, field), _)) => {
                field.write(out.bytes, offset as usize, evaluate(image, formula, &relocation, address), address)
            }
            // A packed relative relocation has no addend but the word itself.
            Ok((Action::Dynamic(DynamicKind::Relative), _)) => Field::Word.write(
                out.bytes,
                offset as usize,
                image.target(relocation.symbol, relocation.addend),
                address,
            ),
            Ok((Action::Dynamic(_), _)) => Field::Word.write(out.bytes, offset as usize, 0, address),
            Ok((Action::Relax(relaxation), _)) => {
                let site = Site {
                    code: out.bytes,
                    offset: offset as usize,
                    address,
                    addend: relocation.addend,
                    relocation: relocation.kind,
                    next_relocation: remaining.as_slice().first().map(|next| next.r_type(LE, false)),
                };
                for _ in 0..A::relocations_replaced(relaxation) {
                    remaining.next();
                }
                A::relax(relaxation, site, relaxation_target(image, relaxation, &relocation))
            }
        };
        if let Err(error) = result {
            out.errors.push(describe_relocation_error::<A>(image.program, out.section, &relocation, error));
        }
    }
}

#[inline]
fn evaluate(image: &Image<'_>, formula: Formula, relocation: &Relocation, place: u64) -> u64 {
    let Relocation { symbol, addend, .. } = *relocation;
    let slots = || image.tables.slots.of(symbol);
    let word = |index| image.got_entry(index).wrapping_add_signed(addend);
    let callee = || image.callee(symbol, addend);
    let (value, base) = match formula {
        Formula::None | Formula::DescriptorCall => (0, 0),
        Formula::Absolute => (image.target(symbol, addend), 0),
        Formula::PcRelative => (image.target(symbol, addend), place),
        Formula::Call => (callee(), place),
        Formula::FromGotBase => (image.target(symbol, addend), image.got_base),
        Formula::CallFromGotBase => (callee(), image.got_base),
        Formula::GotBase => (image.got_base.wrapping_add_signed(addend), place),
        Formula::GotEntry => (word(slots().address), place),
        Formula::GotEntryFromGotBase => (word(slots().address), image.got_base),
        Formula::GotEntryFromGotPage => (word(slots().address), image.got_base & !0xFFF),
        Formula::Size => (image.program.symbols[symbol].size.wrapping_add_signed(addend), 0),
        Formula::GeneralDynamic => (word(slots().module_and_offset), place),
        Formula::LocalDynamic => (word(image.tables.slots.own_module), place),
        Formula::InitialExec => (word(slots().thread_pointer_offset), place),
        Formula::Descriptor => (word(slots().descriptor), place),
        Formula::LocalExec => (image.thread_pointer_offset(symbol).wrapping_add_signed(addend), 0),
        Formula::ModuleOffset => (image.target(symbol, addend), image.layout.tls_start),
    };
    value.wrapping_sub(base)
}

/// A branch to an absent weak function goes to the next instruction, and one that is too short to a thunk.
fn branch_target(image: &Image<'_>, section: SectionId, relocation: &Relocation, place: u64) -> u64 {
    let callee = image.callee(relocation.symbol, relocation.addend);
    if image.program.symbols[relocation.symbol].is_null() {
        place.wrapping_add(4)
    } else if branch_reaches(place, callee) {
        callee
    } else {
        image.layout.thunks.thunk_for(section, relocation.offset).map_or(callee, |it| image.thunk_address(it))
    }
}

fn relaxation_target(image: &Image<'_>, relaxation: Relaxation, relocation: &Relocation) -> u64 {
    use Relaxation::*;
    match relaxation {
        BypassGot => image.address(relocation.symbol),
        InitialToLocalExec | GeneralToLocalExec | DescriptorToLocalExec => {
            image.thread_pointer_offset(relocation.symbol)
        }
        GeneralToInitialExec | DescriptorToInitialExec => {
            image.got_entry(image.tables.slots.of(relocation.symbol).thread_pointer_offset)
        }
        ModuleToLocalExec | DropDescriptorCall => 0,
    }
}

/// Relocates debug information and the like, where nothing goes through a table. Removed code gets a tombstone;
/// folded code gets the address of the leader, so that a breakpoint in it still works.
pub fn apply_unloaded<A: Arch>(image: &Image<'_>, object: &LoadedObject<'_>, out: Destination<'_>) {
    let section = &image.program.sections[out.section];
    let tombstone = tombstone(section.name);
    for relocation in section.relocations.iter().map(|rela| object.decode(rela)) {
        let symbol = &image.program.symbols[relocation.symbol];
        let target = match symbol.place {
            Place::Section(defining) => {
                let within = if symbol.kind == elf::STT_SECTION { relocation.addend } else { 0 };
                let address = image.locate(defining, symbol.value.wrapping_add_signed(within));
                address.map(|address| address.wrapping_add_signed(relocation.addend.wrapping_sub(within)))
            }
            Place::Absolute | Place::LinkerSymbol(_) | Place::Computed { .. } => {
                Some(image.target(relocation.symbol, relocation.addend))
            }
            _ => None,
        };
        let offset = relocation.offset as usize;
        let mut write = |field: Field, base: u64| {
            field.write(out.bytes, offset, target.map_or(tombstone, |target| target.wrapping_sub(base)), 0)
        };
        let result = match A::describe(relocation.kind) {
            Some((Formula::Absolute, field)) => write(field, 0),
            Some((Formula::ModuleOffset, field)) => write(field, image.layout.tls_start),
            Some((Formula::PcRelative | Formula::Call, field)) => {
                write(field, out.address.wrapping_add(relocation.offset))
            }
            Some((Formula::FromGotBase, field)) => write(field, image.got_base),
            Some((Formula::Size, field)) => {
                field.write(out.bytes, offset, symbol.size.wrapping_add_signed(relocation.addend), 0)
            }
            Some((Formula::None, _)) => Ok(()),
            _ => Err(RelocationError::UnexpectedCode),
        };
        if let Err(error) = result {
            out.errors.push(describe_relocation_error::<A>(image.program, out.section, &relocation, error));
        }
    }
}

/// What a debug section says in place of the address of removed code.
pub fn tombstone(section: &[u8]) -> u64 {
    match section {
        // A pair of zeros would end one of these lists early.
        b".debug_loc" | b".debug_ranges" => 1,
        b".debug_names" => u32::MAX.into(),
        _ => 0,
    }
}
