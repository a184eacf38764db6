//! Reads one object's section headers, checks them, and decides what part each section plays.

use super::frames::Frames;
use super::loaded_object::LoadedObject;
use super::pieces::Pieces;
use super::section::{Role, SHT_ATTRIBUTES, Section};
use crate::format::Format;
use crate::options::{Options, Strip};
use crate::resolve::Resolved;
use ingot_files::Storage;
use ingot_linker_common::ids::ObjectId;
use ingot_linker_common::{Machine, ParseError, ParseResult};
use object::read::elf::SectionHeader as _;
use object::{LittleEndian as LE, elf};

const SHT_CREL: u32 = 0x4000_0014;

pub(super) fn read<'a>(
    object: &mut LoadedObject<'a>,
    id: ObjectId,
    sections: &mut [Section<'a>],
    resolved: &Resolved<'_>,
    storage: &'a Storage,
) -> ParseResult<()> {
    let elf = object.elf;
    let machine = resolved.loader.machine();
    for (section, header) in sections.iter_mut().zip(elf.sections) {
        section.object = Some(id);
        section.kind = header.sh_type(LE);
        if matches!(section.kind, elf::SHT_NULL | elf::SHT_RELA | elf::SHT_GROUP) {
            continue;
        }
        section.name = elf.section_name(header)?;
        section.flags = header.sh_flags(LE) as u32;
        section.entry_size = header.sh_entsize(LE) as u32;
        section.data = header.data(LE, elf.bytes)?;
        section.set_extent(header.sh_size(LE), header.sh_addralign(LE))?;
        let is_attributes = section.kind == SHT_ATTRIBUTES && (machine == Machine::Arm || machine.is_riscv());
        section.role = if is_attributes { Role::Discarded } else { role(section, resolved.options)? };
    }
    for header in elf.sections.iter().filter(|header| header.sh_type(LE) == elf::SHT_RELA) {
        let target = sections.get_mut(header.sh_info(LE) as usize).ok_or("relocations apply to no section")?;
        target.relocations = header.data_as_array(LE, elf.bytes)?;
    }
    apply_groups(object, sections, &resolved.bindings[object.file].comdats_kept);
    if resolved.options.dissolve_groups || resolved.script().dissolves_groups {
        for section in sections.iter_mut() {
            section.flags &= !elf::SHF_GROUP;
        }
    }
    apply_link_order(object, sections)?;
    object.dependents.sort_unstable();

    for section in sections.iter_mut().filter(|section| section.role == Role::Content) {
        if section.has(elf::SHF_COMPRESSED) {
            section.decompress(storage)?;
        }
        if resolved.options.relocatable {
            continue;
        }
        if machine == Machine::Arm {
            section.choose_platform_relocations(resolved.options, storage);
        }
        // RISC-V's relocations find their partners by offset, and those of Arm's index their entries.
        if machine.is_riscv() || machine == Machine::Arm && section.kind == elf::SHT_ARM_EXIDX {
            section.sort_relocations(storage);
        }
        if is_mergeable(section) {
            let pieces = Pieces::split(section.data, section.entry_size as usize, section.has(elf::SHF_STRINGS))?;
            section.pieces = Some(Box::new(pieces));
        }
        // Without relocations it is an end marker, which old start-up files walk the list by.
        let is_list = section.is_named(".ctors") || section.is_named(".dtors");
        if is_list && !section.relocations.is_empty() && !resolved.script().has_sections {
            section.convert_constructor_list(Format::of(machine).word, storage);
        }
    }
    object.frames = Frames::read(elf, sections, storage)?;
    Ok(())
}

pub fn role(section: &Section<'_>, options: &Options) -> ParseResult<Role> {
    let unsupported = |what: &str| Err(ParseError::Unsupported(what.to_owned()));
    let is_loaded = section.has(elf::SHF_ALLOC);
    Ok(match (section.kind, section.name) {
        (elf::SHT_REL | SHT_CREL, name) if name.ends_with(b".llvm.call-graph-profile") => Role::Discarded,
        (elf::SHT_REL | SHT_CREL, _) => return unsupported("its relocations are not in the RELA format"),
        (elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX | elf::SHT_STRTAB, _) => Role::Discarded,
        (_, b".note.GNU-stack" | b".deplibs" | b".llvm.offloading") if options.relocatable => Role::Content,
        (_, name) if options.relocatable && name.starts_with(b".gnu.warning") => Role::Content,
        (_, name) if options.relocatable && name.starts_with(b"__CLANG_OFFLOAD_BUNDLE__") => Role::Content,
        _ if section.has(elf::SHF_EXCLUDE) => Role::Discarded,
        (elf::SHT_LOOS..=elf::SHT_HIOS, b".deplibs" | b".llvm_addrsig" | b".llvm.call-graph-profile") => {
            Role::Discarded
        }
        (_, b".note.GNU-stack" | b".note.gnu.property" | b".note.gnu.build-id") => Role::Discarded,
        (_, b".note.GNU-split-stack") => return unsupported("it was compiled with -fsplit-stack"),
        (_, b".eh_frame") => Role::EhFrame,
        _ if is_loaded => Role::Content,
        (_, name) if name.starts_with(b".gnu.warning") || name.starts_with(b".gnu.lto_") => Role::Discarded,
        (_, name)
            if options.strip != Strip::Nothing && (name.starts_with(b".debug") || name.starts_with(b".zdebug")) =>
        {
            Role::Discarded
        }
        (_, b".debug_gnu_pubnames" | b".debug_gnu_pubtypes") if options.gdb_index => Role::Discarded,
        (_, name) if name.starts_with(b".zdebug") => {
            return unsupported("it has obsolete .zdebug sections; use -gz=zlib");
        }
        _ => Role::Content,
    })
}

fn is_mergeable(section: &Section<'_>) -> bool {
    section.has(elf::SHF_MERGE)
        && !section.has(elf::SHF_WRITE | elf::SHF_LINK_ORDER)
        && section.entry_size != 0
        && section.relocations.is_empty()
        && (1..u32::MAX as usize).contains(&section.data.len())
}

/// Drops the groups that another object supplies, and chains the members of the rest so that they stay together.
fn apply_groups(object: &mut LoadedObject<'_>, sections: &mut [Section<'_>], comdats_kept: &[bool]) {
    let mut members = Vec::new();
    for group in &object.elf.groups {
        members.clear();
        members.extend(group.members.iter().map(|member| member.get(LE) as usize));
        members.retain(|&member| sections[member].role == Role::Content || sections[member].role == Role::EhFrame);
        if group.comdat.is_some_and(|comdat| !comdats_kept[comdat as usize]) {
            for &member in members.iter() {
                sections[member].role = Role::Discarded;
            }
        } else if group.comdat.is_none() && members.len() == 1 {
            sections[members[0]].flags &= !elf::SHF_GROUP;
        } else if members.len() > 1 && members.iter().any(|&member| sections[member].has(elf::SHF_ALLOC)) {
            for (position, &member) in members.iter().enumerate() {
                let next = members[(position + 1) % members.len()];
                object.dependents.push((object.section(member), object.section(next)));
                sections[member].has_dependents = true;
                sections[member].is_dependent =
                    !sections[member].has(elf::SHF_ALLOC) || sections[member].kind == elf::SHT_NOTE;
            }
        }
    }
}

fn apply_link_order(object: &mut LoadedObject<'_>, sections: &mut [Section<'_>]) -> ParseResult<()> {
    for (index, header) in object.elf.sections.iter().enumerate() {
        let described = header.sh_link(LE) as usize;
        if sections[index].role != Role::Content || !sections[index].has(elf::SHF_LINK_ORDER) || described == 0 {
            continue;
        }
        if sections.get(described).ok_or("a section is linked to one that does not exist")?.role == Role::Discarded {
            sections[index].role = Role::Discarded;
        } else {
            object.dependents.push((object.section(described), object.section(index)));
            sections[described].has_dependents = true;
            sections[index].is_dependent = true;
        }
    }
    Ok(())
}
