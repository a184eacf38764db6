//! The relocatable object: sections and symbols as they are added, the tables for unwinding, data, and the file.

mod constants;
mod data;
mod exceptions;
mod frames;
mod write;

pub use data::{add_data, add_notes, check_initializer};
pub use exceptions::ExceptionTable;
pub use frames::{Frames, add_frame};

use gimli::leb128::write::Leb128;
use object::elf;
use rustc_hash::FxHashMap;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionId(u32);

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Undefined,
    Section(SectionId, u64),
    /// With its alignment.
    Common(u64),
    /// At an offset from another symbol.
    Alias(SymbolId, u64),
}

pub struct Symbol {
    pub name: Vec<u8>,
    pub place: Place,
    pub size: u64,
    pub kind: u8,
    pub binding: u8,
    pub visibility: u8,
    /// It stays out of the file, and relocations name its section instead.
    pub is_temporary: bool,
    /// Its address matters, so its section must not be folded into an equal one.
    pub is_significant: bool,
}

impl Symbol {
    pub fn undefined(name: &[u8]) -> Self {
        Self {
            name: name.to_vec(),
            place: Place::Undefined,
            size: 0,
            kind: elf::STT_NOTYPE,
            binding: elf::STB_GLOBAL,
            visibility: elf::STV_DEFAULT,
            is_temporary: false,
            is_significant: false,
        }
    }

    pub fn local(name: &[u8]) -> Self {
        Self { binding: elf::STB_LOCAL, ..Self::undefined(name) }
    }
}

#[derive(Clone, Copy)]
pub struct Relocation {
    pub offset: u64,
    pub kind: u32,
    pub symbol: SymbolId,
    pub addend: i64,
}

pub struct Section {
    name: Vec<u8>,
    kind: u32,
    flags: u32,
    entry_size: u64,
    group: Option<usize>,
    pub align: u64,
    pub bytes: Vec<u8>,
    /// The size of a section that takes no room in the file.
    zeros: u64,
    pub relocations: Vec<Relocation>,
    /// Stands for its start.
    pub symbol: SymbolId,
}

impl Section {
    /// Returns the offset.
    pub fn append(&mut self, bytes: &[u8], align: u64) -> u64 {
        let offset = self.reserve(bytes.len() as u64, align);
        self.bytes[offset as usize..].copy_from_slice(bytes);
        offset
    }

    /// Adds zeros, and returns their offset.
    fn reserve(&mut self, size: u64, align: u64) -> u64 {
        self.align = self.align.max(align);
        let offset = self.size().next_multiple_of(align);
        if self.kind == elf::SHT_NOBITS {
            self.zeros = offset + size;
        } else {
            self.bytes.resize((offset + size) as usize, 0);
        }
        offset
    }

    fn size(&self) -> u64 {
        self.zeros + self.bytes.len() as u64
    }

    /// Adds a field that a relocation fills.
    fn refer(&mut self, size: usize, kind: u32, symbol: SymbolId, addend: i64) {
        self.relocations.push(Relocation { offset: self.size(), kind, symbol, addend });
        self.bytes.resize(self.bytes.len() + size, 0);
    }
}

pub struct Group {
    pub signature: SymbolId,
    /// The linker keeps only one group of its name.
    pub is_comdat: bool,
}

pub struct Object {
    sections: Vec<Section>,
    symbols: Vec<Symbol>,
    pub groups: Vec<Group>,
    /// The sections that several definitions share, by name, flags and group.
    shared: FxHashMap<(Vec<u8>, u32, Option<usize>), SectionId>,
    file_name: Vec<u8>,
}

macro_rules! index {
    ($id:ident, $item:ident, $list:ident) => {
        impl Index<$id> for Object {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Object {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0 as usize]
            }
        }
    };
}

index!(SymbolId, Symbol, symbols);
index!(SectionId, Section, sections);

impl Object {
    pub fn new(source: &[u8]) -> Self {
        let file_name = source.rsplit(|&byte| byte == b'/').next().unwrap_or_default().to_vec();
        Self { sections: Vec::new(), symbols: Vec::new(), groups: Vec::new(), shared: FxHashMap::default(), file_name }
    }

    pub fn add_symbol(&mut self, symbol: Symbol) -> SymbolId {
        self.symbols.push(symbol);
        SymbolId(self.symbols.len() as u32 - 1)
    }

    /// A label whose place is yet to be given.
    pub fn add_temporary(&mut self) -> SymbolId {
        self.add_symbol(Symbol { is_temporary: true, ..Symbol::local(b"") })
    }

    pub fn define(&mut self, id: SymbolId, section: SectionId, offset: u64, size: u64, kind: u8) {
        // The linker must know which entry is meant, whatever a relocation's addend.
        let is_merged = self[section].flags & elf::SHF_MERGE != 0;
        let symbol = &mut self[id];
        symbol.place = Place::Section(section, offset);
        symbol.size = size;
        symbol.kind = kind;
        symbol.is_temporary &= !is_merged;
    }

    pub fn add_section(&mut self, name: Vec<u8>, kind: u32, flags: u32, group: Option<usize>) -> SectionId {
        let id = SectionId(self.sections.len() as u32);
        let symbol =
            self.add_symbol(Symbol { place: Place::Section(id, 0), kind: elf::STT_SECTION, ..Symbol::local(b"") });
        let (bytes, relocations) = Default::default();
        self.sections.push(Section {
            name,
            kind,
            flags,
            entry_size: 0,
            group,
            align: 1,
            bytes,
            zeros: 0,
            relocations,
            symbol,
        });
        id
    }

    /// The one section with this name, these flags and this group.
    pub fn shared_section(&mut self, name: &[u8], kind: u32, flags: u32, group: Option<usize>) -> SectionId {
        let key = (name.to_vec(), flags, group);
        if let Some(&known) = self.shared.get(&key) {
            return known;
        }
        let id = self.add_section(name.to_vec(), kind, flags, group);
        self.shared.insert(key, id);
        id
    }

    /// One whose equal entries the linker merges: constants of a size, or strings with characters of that size.
    pub fn merged_section(&mut self, size: u64, align: u64, has_strings: bool) -> SectionId {
        let (name, flags) = match has_strings {
            true => (format!(".rodata.str{size}.{align}"), elf::SHF_STRINGS),
            false => (format!(".rodata.cst{size}"), 0),
        };
        self.entry_section(name.as_bytes(), elf::SHF_ALLOC | flags, size)
    }

    pub fn entry_section(&mut self, name: &[u8], flags: u32, size: u64) -> SectionId {
        let id = self.shared_section(name, elf::SHT_PROGBITS, elf::SHF_MERGE | flags, None);
        self[id].entry_size = size;
        id
    }
}

pub fn push_uleb(bytes: &mut Vec<u8>, number: u64) {
    bytes.extend_from_slice(Leb128::unsigned(number).bytes());
}

pub fn push_sleb(bytes: &mut Vec<u8>, number: i64) {
    bytes.extend_from_slice(Leb128::signed(number).bytes());
}
