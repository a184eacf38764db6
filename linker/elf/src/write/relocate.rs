//! Computes relocations and writes them into the bytes of the output.

use crate::arch::{Arch, DynamicKind, Field, Formula, Relaxation, Site, riscv};
use crate::input::Rela;
use crate::layout::Image;
use crate::program::{LoadedObject, Relocation, Role};
use crate::scan::{Action, RelocatedBytes, describe_relocation_error, plan_relocation};
use ingot_diagnostics::Diagnostic;
use ingot_linker_common::ids::SectionId;
use ingot_linker_common::{Machine, RelocationError};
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
            Ok((Action::Write(Formula::Call, field), _)) if A::NEEDS_THUNKS && field.branch_size().is_some() => {
                let target = branch_target::<A>(image, out.section, &relocation, field, address);
                let distance = target.wrapping_sub(address).wrapping_sub(field.pipeline_offset());
                field.write(out.bytes, offset as usize, distance, address)
            }
            Ok((Action::Write(Formula::LowPart, field), _)) => upper_part::<A>(image, object, &relocation)
                .and_then(|value| field.write(out.bytes, offset as usize, value, address)),
            Ok((Action::Write(Formula::PcRelative, field), _))
                if is_nearer_to_zero::<A>(image, &relocation, address) =>
            {
                riscv::count_from_zero(out.bytes, offset as usize);
                field.write(out.bytes, offset as usize, image.target(relocation.symbol, relocation.addend), address)
            }
            Ok((Action::Write(formula, field), _)) => {
                let value = A::FORMAT.wrap(evaluate::<A>(image, formula, &relocation, address));
                field.write(out.bytes, offset as usize, value, address)
            }
            Ok((Action::Dynamic(kind), _)) => {
                A::POINTER.write(out.bytes, offset as usize, stored_addend::<A>(image, kind, &relocation), address)
            }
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

/// What a word that the loader finishes holds in the file.
#[inline]
fn stored_addend<A: Arch>(image: &Image<'_>, kind: DynamicKind, relocation: &Relocation) -> u64 {
    let Relocation { symbol, addend, .. } = *relocation;
    match kind {
        // A packed relative relocation has no addend but the word itself.
        DynamicKind::Relative => image.target(symbol, addend),
        _ if A::FORMAT.has_addends => 0,
        _ if image.program.symbols[symbol].preemptible => addend as u64,
        _ => image.target(symbol, addend).wrapping_sub(image.layout.tls_start),
    }
}

/// The value of the relocation that another takes the low bits of. It is at the label that the other names.
fn upper_part<A: Arch>(image: &Image<'_>, object: &LoadedObject<'_>, low: &Relocation) -> Result<u64, RelocationError> {
    let program = image.program;
    let (section, offset) = program.target(low.symbol, low.addend).ok_or(RelocationError::UnexpectedCode)?;
    // The label of a section that was folded has moved with that of its leader.
    let section = image.kept.leaders[section];
    let object = program.object_of(&program.sections[section]).unwrap_or(object);
    let all = program.sections[section].relocations;
    let from_label = &all[all.partition_point(|rela| rela.r_offset.get(LE) < offset)..];
    for upper in from_label.iter().map(|rela| object.decode(rela)).take_while(|it| it.offset == offset) {
        if let Some((formula, Field::RiscV(riscv::Operand::Upper { .. }))) = A::describe(upper.kind) {
            let place = image.layout.placements[section].address.wrapping_add(offset);
            let formula = if is_nearer_to_zero::<A>(image, &upper, place) { Formula::Absolute } else { formula };
            return Ok(evaluate::<A>(image, formula, &upper, place));
        }
    }
    Err(RelocationError::UnexpectedCode)
}

/// Whether an `auipc` cannot reach an address that `lui` can. Code above 2 GiB takes such addresses of absent weak
/// symbols, of devices and of sizes that a script defines.
#[inline]
fn is_nearer_to_zero<A: Arch>(image: &Image<'_>, relocation: &Relocation, place: u64) -> bool {
    if A::MACHINE != Machine::RiscV64 || relocation.kind != elf::R_RISCV_PCREL_HI20 {
        return false;
    }
    let fits = |value: u64| i32::try_from(value.wrapping_add(0x800) as i64).is_ok();
    let target = image.target(relocation.symbol, relocation.addend);
    !image.program.options.is_position_independent() && !fits(target.wrapping_sub(place)) && fits(target)
}

#[inline]
fn evaluate<A: Arch>(image: &Image<'_>, formula: Formula, relocation: &Relocation, place: u64) -> u64 {
    let Relocation { symbol, addend, .. } = *relocation;
    let slots = || image.tables.slots.of(symbol);
    let word = |index| image.got_entry(index).wrapping_add_signed(addend);
    let callee = || image.callee(symbol, addend);
    let (value, base) = match formula {
        Formula::None | Formula::DescriptorCall | Formula::LowPart => (0, 0),
        Formula::Absolute | Formula::Label => (image.target(symbol, addend), 0),
        Formula::FromGlobalPointer => (image.target(symbol, addend), image.global_pointer.unwrap_or(0)),
        Formula::FromStaticBase => (image.target(symbol, addend), image.segment_start(image.address(symbol))),
        // Address zero may be out of reach, and the call of an absent weak function is never made.
        Formula::Call if A::MACHINE.is_riscv() && image.program.symbols[symbol].is_null() => (0, 0),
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
        Formula::ModuleOffset => (image.target(symbol, addend), image.layout.tls_start + A::MODULE_OFFSET_BIAS),
    };
    value.wrapping_sub(base)
}

/// A branch to an absent weak function goes to the next instruction, and one that is too short to a thunk.
fn branch_target<A: Arch>(
    image: &Image<'_>,
    section: SectionId,
    relocation: &Relocation,
    field: Field,
    place: u64,
) -> u64 {
    if image.program.symbols[relocation.symbol].is_null() {
        return place.wrapping_add(field.branch_size().unwrap_or(0)) | field.mode();
    }
    let destination = image.branch_destination::<A>(section, relocation, field);
    if !A::needs_thunk(&image.program.abi, field, place, destination) {
        return destination;
    }
    let thunk = image.layout.thunks.thunk_for(section, relocation.offset);
    thunk.map_or(destination, |it| image.thunk_address(it) | field.mode())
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
        let target = image.described_target(relocation.symbol, relocation.addend);
        let offset = relocation.offset as usize;
        let from = |base: u64| target.map_or(tombstone, |target| target.wrapping_sub(base));
        let result = match A::describe(relocation.kind) {
            // Nearly all are of these two kinds, which thus get code for their own width.
            Some((Formula::Absolute, Field::Word)) => Field::Word.write(out.bytes, offset, from(0), 0),
            Some((Formula::Absolute, Field::Unsigned(4))) => Field::Unsigned(4).write(out.bytes, offset, from(0), 0),
            Some((Formula::None, _)) => Ok(()),
            Some((formula, field)) => {
                let value = match formula {
                    Formula::Absolute | Formula::Label => Ok(from(0)),
                    Formula::ModuleOffset => Ok(from(image.layout.tls_start + A::MODULE_OFFSET_BIAS)),
                    Formula::PcRelative | Formula::Call => Ok(from(out.address.wrapping_add(relocation.offset))),
                    Formula::FromGotBase => Ok(from(image.got_base)),
                    Formula::FromStaticBase => Ok(from(image.segment_start(image.address(relocation.symbol)))),
                    Formula::Size => {
                        Ok(image.program.symbols[relocation.symbol].size.wrapping_add_signed(relocation.addend))
                    }
                    _ => Err(RelocationError::UnexpectedCode),
                };
                value.and_then(|value| field.write(out.bytes, offset, value, 0))
            }
            None => Err(RelocationError::UnexpectedCode),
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
