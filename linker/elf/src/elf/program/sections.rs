//! Reads one object's section headers, checks them, and decides what part each section plays.

use super::Object;
use super::frames::Frames;
use super::pieces::Pieces;
use crate::input::{Rela, SHT_LLVM_DEPENDENT_LIBRARIES};
use crate::options::{Options, Strip};
use crate::resolve::Resolved;
use ingot_files::Storage;
use ingot_linker_common::ids::{ObjectId, SectionId};
use ingot_linker_common::{IDENTITY, ParseError, ParseResult};
use object::read::elf::SectionHeader as _;
use object::{LittleEndian as LE, elf, pod};
use std::ops::Range;

const SHT_CREL: u32 = 0x4000_0014;
const MAX_SIZE: u64 = 1 << 44;
const MAX_ALIGNMENT: u64 = 1 << 32;

#[derive(Default)]
pub struct Section<'a> {
    pub name: &'a [u8],
    /// Decompressed, and empty for `SHT_NOBITS`.
    pub data: &'a [u8],
    pub relocations: &'a [Rela],
    pub size: u64,
    pub pieces: Option<Box<Pieces>>,
    pub kind: u32,
    pub flags: u32,
    pub entry_size: u32,
    /// `None` for a section that the linker adds.
    pub object: Option<ObjectId>,
    /// Its FDEs, among those of its object.
    pub frames: Range<u32>,
    pub alignment_log2: u8,
    pub role: Role,
    /// It stays only for the sake of another section: one of its group, or the one that it describes.
    pub dependent: bool,
    pub has_companions: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Read by the linker, stripped, or in a discarded group.
    #[default]
    Absent,
    Content,
    /// `.eh_frame`, whose records are placed one by one.
    Frames,
}

impl<'a> Section<'a> {
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub fn alignment(&self) -> u64 {
        1 << self.alignment_log2
    }

    /// Whether its name is `base`, alone or followed by a dot and more.
    pub fn is_named(&self, base: &str) -> bool {
        matches!(self.name.strip_prefix(base.as_bytes()), Some([] | [b'.', ..]))
    }

    /// Whether C code can refer to it through `__start_` and `__stop_` symbols.
    pub fn has_identifier_name(&self) -> bool {
        self.name.first().is_some_and(|first| !first.is_ascii_digit())
            && self.name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    pub(super) fn comment(storage: &'a Storage) -> Self {
        let data = storage.keep(format!("Linker: {}\0", IDENTITY).into_bytes());
        Self::strings(b".comment", elf::SHT_PROGBITS, data)
    }

    /// LTO's objects do not repeat the libraries that the bitcode names, which the link that uses an object must load.
    pub(super) fn libraries_of_bitcode(resolved: &Resolved<'_>, storage: &'a Storage) -> Option<Self> {
        let files =
            resolved.files.entries().filter(|&(id, file)| resolved.bindings[id].loaded && file.bitcode().is_some());
        let names = files.flat_map(|(_, file)| &file.interface.dependent_libraries);
        let data: Vec<u8> = names.flat_map(|name| name.iter().chain(&[0])).copied().collect();
        (!data.is_empty()).then(|| Self::strings(b".deplibs", SHT_LLVM_DEPENDENT_LIBRARIES, storage.keep(data)))
    }

    fn strings(name: &'a [u8], kind: u32, data: &'a [u8]) -> Self {
        Self {
            name,
            data,
            size: data.len() as u64,
            pieces: Pieces::split(data, 1, true).ok().map(Box::new),
            kind,
            flags: elf::SHF_MERGE | elf::SHF_STRINGS,
            entry_size: 1,
            role: Role::Content,
            ..Self::default()
        }
    }

    /// The space for one common symbol.
    pub(super) fn common(object: ObjectId, size: u64, alignment: u64, thread_local: bool) -> ParseResult<Self> {
        let mut section = Self {
            name: if thread_local { b".tbss" } else { b"COMMON" },
            kind: elf::SHT_NOBITS,
            flags: elf::SHF_ALLOC | elf::SHF_WRITE | if thread_local { elf::SHF_TLS } else { 0 },
            object: Some(object),
            role: Role::Content,
            ..Self::default()
        };
        section.set_extent(size, alignment).map(|()| section)
    }

    fn set_extent(&mut self, size: u64, alignment: u64) -> ParseResult<()> {
        if size > MAX_SIZE || alignment > MAX_ALIGNMENT || !alignment.max(1).is_power_of_two() {
            return Err("a size or an alignment is impossible".into());
        }
        self.size = size;
        self.alignment_log2 = alignment.max(1).ilog2() as u8;
        Ok(())
    }

    fn decompress(&mut self, storage: &'a Storage) -> ParseResult<()> {
        let (data, alignment) = crate::input::decompress(self.data)?;
        self.set_extent(data.len() as u64, alignment)?;
        self.data = storage.keep(data);
        self.flags &= !elf::SHF_COMPRESSED;
        Ok(())
    }

    /// Modern start-up code runs only `.init_array` and `.fini_array`, which go in the opposite direction.
    fn convert_constructor_list(&mut self, storage: &'a Storage) {
        self.kind = if self.is_named(".ctors") { elf::SHT_INIT_ARRAY } else { elf::SHT_FINI_ARRAY };
        let mut relocations = self.relocations.to_vec();
        for relocation in &mut relocations {
            relocation.r_offset.set(LE, self.size.wrapping_sub(8).wrapping_sub(relocation.r_offset.get(LE)));
        }
        self.relocations = keep_relocations(&relocations, storage);
    }
}

pub fn keep_relocations<'a>(relocations: &[Rela], storage: &'a Storage) -> &'a [Rela] {
    pod::slice_from_all_bytes(storage.keep(pod::bytes_of_slice(relocations).to_vec())).unwrap_or_default()
}

pub(super) fn read<'a>(
    object: &mut Object<'a>,
    id: ObjectId,
    sections: &mut [Section<'a>],
    resolved: &Resolved<'_>,
    storage: &'a Storage,
) -> ParseResult<()> {
    let elf = object.elf;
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
        section.role = role(section, resolved.options)?;
    }
    for header in elf.sections.iter().filter(|header| header.sh_type(LE) == elf::SHT_RELA) {
        let target = sections.get_mut(header.sh_info(LE) as usize).ok_or("relocations apply to no section")?;
        target.relocations = header.data_as_array(LE, elf.bytes)?;
    }
    apply_groups(object, sections, &resolved.bindings[object.file].comdats_kept);
    apply_link_order(object, sections)?;
    object.companions.sort_unstable();

    for section in sections.iter_mut().filter(|section| section.role == Role::Content) {
        if section.has(elf::SHF_COMPRESSED) {
            section.decompress(storage)?;
        }
        if resolved.options.relocatable {
            continue;
        }
        if is_mergeable(section) {
            let pieces = Pieces::split(section.data, section.entry_size as usize, section.has(elf::SHF_STRINGS))?;
            section.pieces = Some(Box::new(pieces));
        }
        // Without relocations it is an end marker, which old start-up files walk the list by.
        let is_list = section.is_named(".ctors") || section.is_named(".dtors");
        if is_list && !section.relocations.is_empty() && !resolved.script().has_sections {
            section.convert_constructor_list(storage);
        }
    }
    object.frames = Frames::read(elf, sections, storage)?;
    Ok(())
}

fn role(section: &Section<'_>, options: &Options) -> ParseResult<Role> {
    let unsupported = |what: &str| Err(ParseError::Unsupported(what.to_owned()));
    let is_loaded = section.has(elf::SHF_ALLOC);
    Ok(match (section.kind, section.name) {
        (elf::SHT_REL | SHT_CREL, _) => return unsupported("its relocations are not in the RELA format"),
        (elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX | elf::SHT_STRTAB, _) => Role::Absent,
        (_, b".note.GNU-stack" | b".deplibs" | b".llvm.offloading") if options.relocatable => Role::Content,
        (_, name) if options.relocatable && name.starts_with(b".gnu.warning") => Role::Content,
        _ if section.has(elf::SHF_EXCLUDE) => Role::Absent,
        (elf::SHT_LOOS..=elf::SHT_HIOS, b".deplibs" | b".llvm_addrsig" | b".llvm.call-graph-profile") => Role::Absent,
        (_, b".note.GNU-stack" | b".note.gnu.property" | b".note.gnu.build-id") => Role::Absent,
        (_, b".note.GNU-split-stack") => return unsupported("it was compiled with -fsplit-stack"),
        (_, b".eh_frame") => Role::Frames,
        _ if is_loaded => Role::Content,
        (_, name) if name.starts_with(b".gnu.warning") || name.starts_with(b".gnu.lto_") => Role::Absent,
        (_, name)
            if options.strip != Strip::Nothing && (name.starts_with(b".debug") || name.starts_with(b".zdebug")) =>
        {
            Role::Absent
        }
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
fn apply_groups(object: &mut Object<'_>, sections: &mut [Section<'_>], comdats_kept: &[bool]) {
    let mut members = Vec::new();
    for group in &object.elf.groups {
        members.clear();
        members.extend(group.members.iter().map(|member| member.get(LE) as usize));
        members.retain(|&member| sections[member].role == Role::Content || sections[member].role == Role::Frames);
        if group.comdat.is_some_and(|comdat| !comdats_kept[comdat as usize]) {
            members.iter().for_each(|&member| sections[member].role = Role::Absent);
        } else if group.comdat.is_none() && members.len() == 1 {
            sections[members[0]].flags &= !elf::SHF_GROUP;
        } else if members.len() > 1 && members.iter().any(|&member| sections[member].has(elf::SHF_ALLOC)) {
            for (position, &member) in members.iter().enumerate() {
                let next = members[(position + 1) % members.len()];
                object.companions.push((object.section(member), object.section(next)));
                sections[member].has_companions = true;
                sections[member].dependent =
                    !sections[member].has(elf::SHF_ALLOC) || sections[member].kind == elf::SHT_NOTE;
            }
        }
    }
}

fn apply_link_order(object: &mut Object<'_>, sections: &mut [Section<'_>]) -> ParseResult<()> {
    for (index, header) in object.elf.sections.iter().enumerate() {
        let described = header.sh_link(LE) as usize;
        if sections[index].role != Role::Content || !sections[index].has(elf::SHF_LINK_ORDER) || described == 0 {
            continue;
        }
        if sections.get(described).ok_or("a section is linked to one that does not exist")?.role == Role::Absent {
            sections[index].role = Role::Absent;
        } else {
            object.companions.push((object.section(described), object.section(index)));
            sections[described].has_companions = true;
            sections[index].dependent = true;
        }
    }
    Ok(())
}

impl Object<'_> {
    /// The section that an `SHF_LINK_ORDER` section describes.
    pub fn described_by(&self, section: SectionId) -> Option<SectionId> {
        let header = self.elf.sections.get(section.0 as usize - self.first_section)?;
        let link = header.sh_link(LE) as usize;
        (header.sh_flags(LE) as u32 & elf::SHF_LINK_ORDER != 0 && link != 0).then(|| self.section(link))
    }

    pub fn companions_of(&self, section: SectionId) -> impl Iterator<Item = SectionId> {
        let first = self.companions.partition_point(|&(owner, _)| owner < section);
        self.companions[first..].iter().take_while(move |&&(owner, _)| owner == section).map(|&(_, other)| other)
    }
}
