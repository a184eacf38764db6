//! An input section.

use super::pieces::Pieces;
use crate::input::{Rela, SHT_LLVM_DEPENDENT_LIBRARIES};
use crate::options::Options;
use crate::resolve::Resolved;
use ingot_files::Storage;
use ingot_linker_common::ids::ObjectId;
use ingot_linker_common::{IDENTITY, ParseResult};
use object::{LittleEndian as LE, elf, pod};
use std::ops::Range;

/// Marks data that the code reaches without a 32-bit distance, and which may therefore lie far away.
pub const SHF_LARGE: u32 = 0x1000_0000;

/// The type of the build attributes of both Arm and RISC-V.
pub const SHT_ATTRIBUTES: u32 = elf::SHT_ARM_ATTRIBUTES;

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
    pub is_dependent: bool,
    pub has_dependents: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Read by the linker, stripped, or in a discarded group.
    #[default]
    Discarded,
    Content,
    /// `.eh_frame`, whose records are placed one by one.
    EhFrame,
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
        if data.is_empty() {
            return None;
        }
        Some(Self::strings(b".deplibs", SHT_LLVM_DEPENDENT_LIBRARIES, storage.keep(data)))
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
        section.set_extent(size, alignment)?;
        Ok(section)
    }

    pub(super) fn set_extent(&mut self, size: u64, alignment: u64) -> ParseResult<()> {
        if size > MAX_SIZE || alignment > MAX_ALIGNMENT || !alignment.max(1).is_power_of_two() {
            return Err("a size or an alignment is impossible".into());
        }
        self.size = size;
        self.alignment_log2 = alignment.max(1).ilog2() as u8;
        Ok(())
    }

    pub(super) fn decompress(&mut self, storage: &'a Storage) -> ParseResult<()> {
        let (data, alignment) = crate::input::decompress(self.data)?;
        self.set_extent(data.len() as u64, alignment)?;
        self.data = storage.keep(data);
        self.flags &= !elf::SHF_COMPRESSED;
        Ok(())
    }

    /// Gives Arm's two relocations whose meaning is up to the platform the one that the options choose.
    pub(super) fn choose_platform_relocations(&mut self, options: &Options, storage: &'a Storage) {
        let meaning = |rela: &Rela| match rela.r_type(LE, false) {
            elf::R_ARM_TARGET1 => options.target1,
            elf::R_ARM_TARGET2 => options.target2,
            _ => None,
        };
        if self.relocations.iter().all(|rela| meaning(rela).is_none()) {
            return;
        }
        let mut relocations = self.relocations.to_vec();
        for rela in &mut relocations {
            if let Some(kind) = meaning(rela) {
                rela.set_r_info(LE, false, rela.r_sym(LE, false), kind);
            }
        }
        self.relocations = keep_relocations(&relocations, storage);
    }

    /// Relocations at one offset keep their order.
    pub(super) fn sort_relocations(&mut self, storage: &'a Storage) {
        if !self.relocations.is_sorted_by_key(|rela| rela.r_offset.get(LE)) {
            let mut sorted = self.relocations.to_vec();
            sorted.sort_by_key(|rela| rela.r_offset.get(LE));
            self.relocations = keep_relocations(&sorted, storage);
        }
    }

    /// Modern start-up code runs only `.init_array` and `.fini_array`, which go in the opposite direction.
    pub(super) fn convert_constructor_list(&mut self, word: u64, storage: &'a Storage) {
        self.kind = if self.is_named(".ctors") { elf::SHT_INIT_ARRAY } else { elf::SHT_FINI_ARRAY };
        let mut relocations = self.relocations.to_vec();
        for relocation in &mut relocations {
            relocation.r_offset.set(LE, self.size.wrapping_sub(word).wrapping_sub(relocation.r_offset.get(LE)));
        }
        self.relocations = keep_relocations(&relocations, storage);
    }
}

pub fn keep_relocations<'a>(relocations: &[Rela], storage: &'a Storage) -> &'a [Rela] {
    pod::slice_from_all_bytes(storage.keep(pod::bytes_of_slice(relocations).to_vec())).unwrap_or_default()
}

/// How often code runs, as the compiler tells by its section's name. Code of one kind shares pages and cache lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Temperature {
    Hot,
    Ordinary,
    Once,
    Cold,
}

pub fn temperature(section: &Section<'_>) -> Temperature {
    let word = section.name.strip_prefix(b".text.").and_then(|rest| rest.split(|&byte| byte == b'.').next());
    match word {
        Some(b"hot") => Temperature::Hot,
        Some(b"startup" | b"exit") => Temperature::Once,
        Some(b"unlikely" | b"split") => Temperature::Cold,
        _ => Temperature::Ordinary,
    }
}
