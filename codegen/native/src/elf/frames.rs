//! Call frame information, which is right at every instruction. Each row comes from comparing two neighbouring states.

use super::{Group, SectionId, Symbol, SymbolId, push_sleb, push_uleb};
use crate::machine::{Assembled, Code, Reg, UnwindState};
use crate::target::Target;
use crate::unit::Unit;
use gimli::constants::*;
use object::elf;
use rustc_hash::FxHashMap;

const RELATIVE: u8 = DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0;
/// The distance to a pointer.
pub const INDIRECT: u8 = DW_EH_PE_indirect.0 | RELATIVE;
const DATA_ALIGN: u32 = 8;

#[derive(Default)]
pub struct Frames {
    /// The offset of the common entry for each personality, in either section.
    common: FxHashMap<(Option<SymbolId>, bool), u64>,
    pointers: FxHashMap<SymbolId, SymbolId>,
}

/// A word that holds a symbol's address. That for a global name is shared by all objects, so their entries can be too.
pub fn pointer_to(unit: &mut Unit<'_>, target: SymbolId) -> SymbolId {
    if let Some(&known) = unit.frames.pointers.get(&target) {
        return known;
    }
    let object = &mut unit.object;
    let name = [b"DW.ref.", &object[target].name[..]].concat();
    let is_shared = object[target].binding != elf::STB_LOCAL;
    let shared = Symbol { binding: elf::STB_WEAK, visibility: elf::STV_HIDDEN, ..Symbol::undefined(&name) };
    let pointer = if is_shared { object.add_symbol(shared) } else { object.add_temporary() };
    object.groups.extend(is_shared.then_some(Group { signature: pointer, is_comdat: true }));
    let group = is_shared.then(|| object.groups.len() - 1);
    let section =
        object.add_section([b".data.", &name[..]].concat(), elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_WRITE, group);
    object[section].align = 8;
    object[section].refer(8, unit.target.relocations.absolute_64, target, 0);
    object.define(pointer, section, 0, 8, elf::STT_OBJECT);
    unit.frames.pointers.insert(target, pointer);
    pointer
}

/// `handler` is the personality and its table. With `is_for_debugger`, the entry is not loaded with the program.
pub fn add_frame(
    unit: &mut Unit<'_>,
    text: SectionId,
    code: &Code,
    assembled: &Assembled,
    handler: Option<(SymbolId, SymbolId)>,
    is_for_debugger: bool,
) {
    let target = unit.target;
    let kind = if target.machine == elf::EM_X86_64 { elf::SHT_X86_64_UNWIND } else { elf::SHT_PROGBITS };
    let id = match is_for_debugger {
        true => unit.object.shared_section(b".debug_frame", elf::SHT_PROGBITS, 0, None),
        false => unit.object.shared_section(b".eh_frame", kind, elf::SHF_ALLOC, None),
    };
    let key = (handler.map(|(personality, _)| personality), is_for_debugger);
    let common = unit.frames.common.get(&key).copied().unwrap_or_else(|| add_common_entry(unit, id, key));
    unit.frames.common.insert(key, common);

    let function = unit.object[text].symbol;
    let section = &mut unit.object[id];
    let start = section.reserve(4, 4);
    if is_for_debugger {
        section.refer(4, target.relocations.absolute_32, section.symbol, common as i64);
        section.refer(8, target.relocations.absolute_64, function, 0);
        section.bytes.extend(u64::from(assembled.size).to_le_bytes());
    } else {
        section.bytes.extend(((start + 4 - common) as u32).to_le_bytes());
        section.refer(4, target.relocations.relative_32, function, 0);
        section.bytes.extend(assembled.size.to_le_bytes());
        section.bytes.push(if handler.is_some() { 4 } else { 0 });
        if let Some((_, table)) = handler {
            section.refer(4, target.relocations.relative_32, table, 0);
        }
    }
    write_rows(&mut section.bytes, target, code, assembled);
    close_entry(&mut section.bytes, start, is_for_debugger);
}

fn add_common_entry(
    unit: &mut Unit<'_>,
    id: SectionId,
    (personality, is_for_debugger): (Option<SymbolId>, bool),
) -> u64 {
    let target = unit.target;
    let personality = personality.map(|personality| pointer_to(unit, personality));
    let section = &mut unit.object[id];
    section.align = 8;
    let start = section.reserve(4, 4);
    section.bytes.extend([if is_for_debugger { 0xFF } else { 0 }; 4]);
    section.bytes.push(1);
    section.bytes.extend::<&[u8]>(match personality {
        _ if is_for_debugger => b"\0",
        Some(_) => b"zPLR\0",
        None => b"zR\0",
    });
    let (column, depth) = target.return_address;
    push_uleb(&mut section.bytes, target.function_align.0);
    push_sleb(&mut section.bytes, -i64::from(DATA_ALIGN));
    section.bytes.push(column);
    if let Some(personality) = personality {
        section.bytes.extend([7, INDIRECT]);
        section.refer(4, target.relocations.relative_32, personality, 0);
        section.bytes.extend([RELATIVE; 2]);
    } else if !is_for_debugger {
        section.bytes.extend([1, RELATIVE]);
    }
    section.bytes.extend([DW_CFA_def_cfa.0, (target.dwarf_number)(target.at_entry.base), target.at_entry.offset as u8]);
    if let Some(depth) = depth {
        section.bytes.extend([DW_CFA_offset.0 | column, (depth / DATA_ALIGN) as u8]);
    }
    close_entry(&mut section.bytes, start, is_for_debugger);
    start
}

/// Pads an entry, and writes its length.
fn close_entry(bytes: &mut Vec<u8>, start: u64, is_for_debugger: bool) {
    bytes.resize(bytes.len().next_multiple_of(if is_for_debugger { 8 } else { 4 }), DW_CFA_nop.0);
    let length = bytes.len() as u32 - start as u32 - 4;
    bytes[start as usize..][..4].copy_from_slice(&length.to_le_bytes());
}

fn write_rows(bytes: &mut Vec<u8>, target: &Target, code: &Code, assembled: &Assembled) {
    let mut state = 0;
    let mut offset = 0;
    for row in &assembled.rows {
        if row.state == state {
            continue;
        }
        match (row.offset - offset) / target.function_align.0 as u32 {
            0 => {}
            distance @ ..0x40 => bytes.push(DW_CFA_advance_loc.0 | distance as u8),
            distance @ ..0x100 => bytes.extend([DW_CFA_advance_loc1.0, distance as u8]),
            distance @ ..0x1_0000 => bytes.extend([DW_CFA_advance_loc2.0, distance as u8, (distance >> 8) as u8]),
            distance => {
                bytes.push(DW_CFA_advance_loc4.0);
                bytes.extend(distance.to_le_bytes());
            }
        }
        write_change(bytes, target, code, code.states[usize::from(state)], code.states[usize::from(row.state)]);
        state = row.state;
        offset = row.offset;
    }
}

fn write_change(bytes: &mut Vec<u8>, target: &Target, code: &Code, old: UnwindState, new: UnwindState) {
    let base = (target.dwarf_number)(new.base);
    match (old.base == new.base, old.offset == new.offset) {
        (true, true) => {}
        (true, false) => bytes.push(DW_CFA_def_cfa_offset.0),
        (false, true) => bytes.extend([DW_CFA_def_cfa_register.0, base]),
        (false, false) => bytes.extend([DW_CFA_def_cfa.0, base]),
    }
    if old.offset != new.offset {
        push_uleb(bytes, new.offset.into());
    }
    for reg in Reg::members(old.saved ^ new.saved) {
        let is_saved = new.saved & reg.bit() != 0;
        match ((target.dwarf_number)(reg), is_saved) {
            (number @ ..0x40, true) => bytes.push(DW_CFA_offset.0 | number),
            (number @ ..0x40, false) => bytes.push(DW_CFA_restore.0 | number),
            (number, true) => bytes.extend([DW_CFA_offset_extended.0, number]),
            (number, false) => bytes.extend([DW_CFA_restore_extended.0, number]),
        }
        if is_saved {
            push_uleb(bytes, (code.save_depths[reg.index()] / DATA_ALIGN).into());
        }
    }
    if old.is_signed != new.is_signed {
        bytes.push(DW_CFA_AARCH64_negate_ra_state.0);
    }
}
