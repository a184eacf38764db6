//! Variables, aliases and constructors, in the sections that LLVM would give them, and an object's notes.

use super::constants::{Piece, Reader, Referent, Sum};
use super::{Place, Relocation, SectionId, SymbolId};
use crate::unit::{Unit, is_emitted};
use ingot_bitcode::ir::{ConstId, ConstKind, Global, GlobalId, GlobalKind, Header, Linkage, Type, UnnamedAddr};
use ingot_codegen::{Obstacle, Partition, Subject};
use object::elf::{self, SHF_ALLOC, SHF_TLS, SHF_WRITE, SHT_NOBITS, SHT_PROGBITS};

const DEFAULT_PRIORITY: u128 = 65535;

/// The types and flags that the names of sections imply.
const NAMED_SECTIONS: [(&[u8], u32, u32); 7] = [
    (b".bss", SHT_NOBITS, SHF_WRITE),
    (b".sbss", SHT_NOBITS, SHF_WRITE),
    (b".tbss", SHT_NOBITS, SHF_WRITE | SHF_TLS),
    (b".tdata", SHT_PROGBITS, SHF_WRITE | SHF_TLS),
    (b".init_array", elf::SHT_INIT_ARRAY, 0),
    (b".fini_array", elf::SHT_FINI_ARRAY, 0),
    (b".preinit_array", elf::SHT_PREINIT_ARRAY, 0),
];

pub fn add_data(unit: &mut Unit<'_>, partition: &Partition<'_>) -> Result<(), Obstacle> {
    for (id, global) in partition.globals.iter().filter(|(_, global)| is_emitted(global)) {
        match (&global.kind, global.initializer(), unit.context.text(global.name)) {
            (GlobalKind::Function(_), ..) | (.., b"llvm.used" | b"llvm.compiler.used") => {}
            (_, Some(list), b"llvm.global_ctors") => {
                add_structors(unit, *id, list, ".init_array", elf::SHT_INIT_ARRAY)?
            }
            (_, Some(list), b"llvm.global_dtors") => {
                add_structors(unit, *id, list, ".fini_array", elf::SHT_FINI_ARRAY)?
            }
            (_, Some(value), _) => add_variable(unit, *id, global, value)?,
            (&GlobalKind::Alias(target), ..) => add_alias(unit, *id, global, target)?,
            _ => return Err(Obstacle::Symbol),
        }
    }
    Ok(())
}

fn reader<'a>(unit: &Unit<'a>, owner: GlobalId) -> Reader<'a> {
    Reader { context: unit.context, layout: unit.layout, owner }
}

fn add_alias(unit: &mut Unit<'_>, id: GlobalId, global: &Global, target: ConstId) -> Result<(), Obstacle> {
    let Some(Sum { plus: Some(Referent::Global(base)), minus: None, number }) = reader(unit, id).evaluate(target, 0)
    else {
        return Err(Obstacle::Constant);
    };
    let base = Some(unit.member(base)?).filter(|base| is_emitted(base.global)).ok_or(Obstacle::Symbol)?;
    let is_function = [global, base.global].iter().any(|it| unit.context.signature(it.value_type).is_some());
    let size = unit.layout.size(unit.context, global.value_type).unwrap_or(unit.object[base.named].size);
    let symbol = unit.member(id)?.named;
    let symbol = &mut unit.object[symbol];
    symbol.place = Place::Alias(base.named, number as u64);
    symbol.size = size;
    if symbol.kind != elf::STT_TLS {
        symbol.kind = if is_function { elf::STT_FUNC } else { elf::STT_OBJECT };
    }
    Ok(())
}

fn add_structors(unit: &mut Unit<'_>, id: GlobalId, list: ConstId, name: &str, kind: u32) -> Result<(), Obstacle> {
    let context = unit.context;
    for &entry in context.constant(list).kind.operands() {
        let &[priority, function, ConstId::NULL] = context.constant(entry).kind.operands() else {
            return Err(Obstacle::Constant);
        };
        // A null function ends the list.
        if function == ConstId::NULL {
            break;
        }
        let name = match context.as_int(priority) {
            Some((priority @ ..DEFAULT_PRIORITY, _)) => format!("{name}.{priority}"),
            _ => name.to_owned(),
        };
        let section = unit.object.shared_section(name.as_bytes(), kind, SHF_ALLOC | SHF_WRITE, None);
        let offset = unit.object[section].reserve(8, 8);
        write_value(unit, id, function, section, offset)?;
    }
    Ok(())
}

fn add_variable(unit: &mut Unit<'_>, id: GlobalId, global: &Global, value: ConstId) -> Result<(), Obstacle> {
    let layout = unit.layout.of(unit.context, global.value_type).ok_or(Obstacle::Type)?;
    let align = match global.align.bytes() {
        Some(stated) if !unit.context.text(global.section).is_empty() => stated,
        Some(stated) => stated.max(layout.align),
        None if layout.size > 16 => layout.align.max(16),
        None => layout.align,
    };
    let symbol = unit.member(id)?.named;
    if global.linkage == Linkage::Common && global.thread_local == 0 {
        let symbol = &mut unit.object[symbol];
        (symbol.place, symbol.size, symbol.kind) = (Place::Common(align), layout.size.max(1), elf::STT_OBJECT);
        return Ok(());
    }
    let section = choose_section(unit, id, global, value, layout.size, align)?;
    // Objects without a size must still have addresses of their own, unless they mark a place in a named section.
    let is_padded = layout.size == 0 && unit.object[section].kind == SHT_NOBITS;
    let offset = unit.object[section].reserve(layout.size + u64::from(is_padded), align);
    let kind = if global.thread_local != 0 { elf::STT_TLS } else { elf::STT_OBJECT };
    unit.object.define(symbol, section, offset, layout.size, kind);
    write_value(unit, id, value, section, offset)
}

/// What a value needs of its section.
#[derive(Default)]
struct Needs {
    has_bytes: bool,
    has_relocations: bool,
    /// Some are left for the loader.
    has_addresses: bool,
}

impl Needs {
    fn of(reader: Reader<'_>, value: ConstId) -> Result<Self, Obstacle> {
        let mut needs = Self::default();
        let mut note = |_, piece: Piece<'_>| match piece {
            Piece::Bytes(bytes) => needs.has_bytes = needs.has_bytes || bytes.iter().any(|&byte| byte != 0),
            Piece::Address(_, sum, _) => {
                needs.has_relocations = true;
                needs.has_addresses |= sum.minus.is_none();
            }
        };
        reader.walk(value, 0, &mut note).ok_or(Obstacle::Constant)?;
        Ok(needs)
    }
}

/// For the value of a variable or an alias.
pub fn check_initializer(subject: Subject<'_>, value: ConstId) -> Result<(), Obstacle> {
    let Subject { context, layout, id, global, .. } = subject;
    let needs = Needs::of(Reader { context, layout, owner: id }, value)?;
    named_section(context.text(global.section), &needs).map(drop)
}

/// The type, if any, and the flags that the name of a section implies.
fn named_section(name: &[u8], needs: &Needs) -> Result<(Option<u32>, u32), Obstacle> {
    /// LLVM has rules of its own for these.
    const RESERVED: [&[u8]; 4] = [b".llvm", b"llvm.", b"__llvm_cov", b".gnu.linkonce"];
    let is_named = |stem: &[u8]| name.strip_prefix(stem).is_some_and(|rest| matches!(rest, [] | [b'.', ..]));
    match NAMED_SECTIONS.iter().find(|(stem, ..)| is_named(stem)) {
        Some(&(_, SHT_NOBITS, _)) if needs.has_bytes || needs.has_relocations => Err(Obstacle::Symbol),
        Some(&(_, kind, flags)) => Ok((Some(kind), flags)),
        None if name.starts_with(b".note") => Ok((Some(elf::SHT_NOTE), 0)),
        None if RESERVED.iter().any(|start| name.starts_with(start)) => Err(Obstacle::Symbol),
        None => Ok((None, 0)),
    }
}

fn choose_section(
    unit: &mut Unit<'_>,
    id: GlobalId,
    global: &Global,
    value: ConstId,
    size: u64,
    align: u64,
) -> Result<SectionId, Obstacle> {
    let needs = Needs::of(reader(unit, id), value)?;
    let explicit = unit.context.text(global.section);
    let is_constant = global.variable().is_some_and(|variable| variable.constant);
    let is_zero = !needs.has_bytes && !needs.has_relocations && !is_constant && explicit.is_empty();
    let (prefix, kind, mut flags) = match (global.thread_local != 0, is_zero) {
        (true, true) => (".tbss.", SHT_NOBITS, SHF_WRITE | SHF_TLS),
        (true, false) => (".tdata.", SHT_PROGBITS, SHF_WRITE | SHF_TLS),
        (false, true) => (".bss.", SHT_NOBITS, SHF_WRITE),
        _ if !is_constant => (".data.", SHT_PROGBITS, SHF_WRITE),
        _ if needs.has_addresses && unit.is_pic => (".data.rel.ro.", SHT_PROGBITS, SHF_WRITE),
        _ => (".rodata.", SHT_PROGBITS, 0),
    };
    let group = unit.group_of(global)?;
    let is_retained = unit.retained.contains(&id);
    let is_mergeable = flags == 0 && !needs.has_relocations && global.unnamed_addr == UnnamedAddr::Global;
    flags |= SHF_ALLOC | if is_retained { elf::SHF_GNU_RETAIN } else { 0 };
    if !explicit.is_empty() {
        let (named_kind, more) = named_section(explicit, &needs)?;
        let kind = named_kind.unwrap_or(kind);
        return Ok(unit.object.shared_section(explicit, kind, flags | more, group));
    }
    if is_mergeable && group.is_none() && !is_retained {
        if let Some(character) = character_size(unit, value) {
            return Ok(unit.object.merged_section(character, align, true));
        }
        if matches!(size, 4 | 8 | 16 | 32) && align <= size {
            let section = unit.object.merged_section(size, size, false);
            unit.object[section].align = size;
            return Ok(section);
        }
    }
    let name = [prefix.as_bytes(), &unit.object[unit.member(id)?.named].name].concat();
    Ok(unit.object.add_section(name, kind, flags, group))
}

/// The size of a string's characters, if its only zero is its last.
fn character_size(unit: &Unit<'_>, value: ConstId) -> Option<u64> {
    let constant = unit.context.constant(value);
    let &Type::Array { length, element } = unit.context.ty(constant.ty) else { return None };
    let size = unit.context.int_bits(element).filter(|bits| matches!(bits, 8 | 16 | 32))? as usize / 8;
    let is_string = match &constant.kind {
        ConstKind::Zero => length == 1,
        ConstKind::Data(bytes) => {
            bytes.chunks(size).position(|character| character.iter().all(|&byte| byte == 0))
                == Some(length as usize - 1)
        }
        _ => false,
    };
    is_string.then_some(size as u64)
}

fn write_value(
    unit: &mut Unit<'_>,
    id: GlobalId,
    value: ConstId,
    section: SectionId,
    start: u64,
) -> Result<(), Obstacle> {
    let mut addresses = Vec::new();
    let reader = reader(unit, id);
    let contents = &mut unit.object[section].bytes;
    let mut write = |offset: u64, piece: Piece<'_>| match piece {
        // A section without contents is given only zeros.
        Piece::Bytes(_) if contents.is_empty() => {}
        Piece::Bytes(bytes) => contents[(start + offset) as usize..][..bytes.len()].copy_from_slice(bytes),
        Piece::Address(referent, sum, size) => addresses.push((offset, referent, sum, size)),
    };
    reader.walk(value, 0, &mut write).ok_or(Obstacle::Constant)?;
    let kinds = &unit.target.relocations;
    for (offset, referent, sum, size) in addresses {
        let symbol: SymbolId = match referent {
            Referent::Global(global) if sum.minus.is_some() => unit.member(global)?.symbol,
            Referent::Global(global) => unit.member(global)?.named,
            Referent::Label(function, label) => unit.label(function, label),
        };
        let (kind, addend) = match (sum.minus, size) {
            (None, 8) => (kinds.absolute_64, sum.number),
            (None, _) => (kinds.absolute_32, sum.number),
            (_, 8) => (kinds.relative_64, sum.number + offset as i64),
            _ => (kinds.relative_32, sum.number + offset as i64),
        };
        unit.object[section].relocations.push(Relocation { offset: start + offset, kind, symbol, addend });
    }
    Ok(())
}

/// The compilers' names, the mark that the stack need not be executable, and the control-flow protection of the code.
pub fn add_notes(unit: &mut Unit<'_>, header: &Header) {
    let context = unit.context;
    let key = context.name("llvm.ident");
    for &node in header.named_metadata.iter().filter(|(name, _)| *name == key).flat_map(|(_, nodes)| nodes) {
        if let Some(text) = context.tuple_operands(node).next().and_then(|text| context.metadata_text(text)) {
            let section = unit.object.entry_section(b".comment", elf::SHF_STRINGS, 1);
            unit.object[section].append(&[text, &[0]].concat(), 1);
        }
    }
    unit.object.add_section(b".note.GNU-stack".to_vec(), SHT_PROGBITS, 0, None);
    let (property, flags) = unit.target.property;
    let is_set = |flag: &&str| header.number_flag(context, flag).is_some_and(|value| value != 0);
    let bits = flags.iter().rev().fold(0, |bits, flag| bits << 1 | u32::from(is_set(flag)));
    if bits != 0 {
        let name = u32::from_le_bytes(*b"GNU\0");
        let words = [4, 16, elf::NT_GNU_PROPERTY_TYPE_0, name, property, 4, bits, 0];
        let section = unit.object.add_section(b".note.gnu.property".to_vec(), elf::SHT_NOTE, SHF_ALLOC, None);
        unit.object[section].append(words.map(u32::to_le_bytes).as_flattened(), 8);
    }
}
