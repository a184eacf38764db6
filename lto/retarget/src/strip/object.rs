//! Strips a native object. Nothing in it moves, so the result differs from the original in few bytes: debug info and
//! the old string tables become zeros, and a new string table follows the end.

use super::aliases::Aliases;
use object::read::elf::{FileHeader, SectionHeader as _};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex, elf, pod};
use rustc_hash::{FxHashMap, FxHashSet};

type SectionHeader = elf::SectionHeader64<LE>;

/// How the names of sections start that describe the source.
const DEBUG_SECTIONS: [&str; 6] = [".debug", ".zdebug", ".gnu.debuglto_", ".gnu.lto_", ".stab", ".GCC.command.line"];
/// A compiler appends a symbol's name to these, and the linker reads no further. Longer ones come first.
const FAMILIES: &str = ".text.hot .text.unlikely .text.startup .text.exit .text.split .text.unknown .text .rodata \
    .data.rel.ro .data .bss.rel.ro .bss .tdata .tbss .ltext .lrodata .ldata .lbss .gcc_except_table";

pub struct Object<'a> {
    bytes: &'a [u8],
    sections: Vec<SectionHeader>,
    section_names: Vec<&'a [u8]>,
    symbols: Vec<elf::Sym64<LE>>,
    symbol_names: Vec<&'a [u8]>,
    /// By the index of the symbol.
    aliases: FxHashMap<usize, Vec<u8>>,
    /// The symbols that name a group, by which other objects' copies are found.
    signatures: FxHashSet<usize>,
    /// Where such a symbol is that of a section, the group has the section's name.
    signature_sections: FxHashSet<usize>,
    section_table_offset: usize,
    symbol_table: usize,
    string_tables: [usize; 2],
}

impl<'a> Object<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let header = elf::FileHeader64::<LE>::parse(bytes).ok()?;
        let sections = header.sections(LE, bytes).ok()?;
        let symbols = sections.symbols(LE, bytes, elf::SHT_SYMTAB).ok()?;
        let section_names = sections.iter().map(|section| sections.section_name(LE, section).unwrap_or_default());
        let section_names: Vec<&[u8]> = section_names.collect();
        let mut signatures = FxHashSet::default();
        for section in sections.iter() {
            if let Some((_, members)) = section.group(LE, bytes).ok()? {
                let describes_source = |member: &object::U32<LE>| {
                    let index = member.get(LE) as usize;
                    let member = sections.section(SectionIndex(index));
                    member.is_ok_and(|member| {
                        member.sh_type(LE) == elf::SHT_RELA || is_debug(member, section_names[index])
                    })
                };
                // The group of a header's macros is named after the header.
                if !members.iter().all(describes_source) {
                    signatures.insert(section.sh_info(LE) as usize);
                }
            }
        }
        let signature_sections = signatures.iter().filter_map(|&index| {
            let symbol = symbols.symbols().get(index).filter(|symbol| symbol.st_type() == elf::STT_SECTION)?;
            Some(symbols.symbol_section(LE, symbol, SymbolIndex(index)).ok()??.0)
        });
        Some(Self {
            bytes,
            signature_sections: signature_sections.collect(),
            sections: sections.iter().copied().collect(),
            section_names,
            symbols: symbols.symbols().to_vec(),
            symbol_names: symbols.iter().map(|symbol| symbols.symbol_name(LE, symbol).unwrap_or_default()).collect(),
            aliases: FxHashMap::default(),
            signatures,
            section_table_offset: header.e_shoff(LE) as usize,
            symbol_table: symbols.section().0,
            string_tables: [header.shstrndx(LE, bytes).ok()? as usize, symbols.string_section().0],
        })
    }

    pub fn has_debug_info(&self) -> bool {
        self.section_names.contains(&&b".debug_info"[..]) || self.section_names.contains(&&b".debug_line"[..])
    }

    /// Without their versions.
    pub fn global_names(&self) -> Vec<&'a [u8]> {
        let globals = self.symbols.iter().zip(&self.symbol_names).filter(|(it, _)| it.st_bind() != elf::STB_LOCAL);
        globals.filter_map(|(_, name)| name.split(|&byte| byte == b'@').next()).collect()
    }

    pub fn hide_names(&mut self, aliases: &mut Aliases) {
        for (index, (symbol, name)) in self.symbols.iter().zip(&self.symbol_names).enumerate() {
            // These tell AArch64's code from its data.
            let is_mapping = matches!(name, [b'$', b'x' | b'd'] | [b'$', b'x' | b'd', b'.', ..]);
            if symbol.st_bind() != elf::STB_LOCAL || name.is_empty() || is_mapping || self.signatures.contains(&index) {
                continue;
            }
            let alias = match symbol.st_type() {
                elf::STT_FILE | elf::STT_SECTION => b"",
                _ if name.starts_with(b".L") => &b".L"[..],
                _ => aliases.of(name),
            };
            self.aliases.insert(index, alias.to_vec());
        }
    }

    pub fn write(mut self) -> Vec<u8> {
        let mut bytes = self.bytes.to_vec();
        let mut strings = Strings::default();
        for index in 0..self.sections.len() {
            let is_debug_info = self.is_debug_info(index);
            if is_debug_info || self.string_tables.contains(&index) {
                contents(&mut bytes, &self.sections[index]).fill(0);
            }
            let name = strings.add(if is_debug_info { b"" } else { self.new_section_name(index) });
            self.sections[index].sh_name.set(LE, name);
            if is_debug_info {
                self.sections[index].sh_type.set(LE, elf::SHT_NULL);
            }
        }
        for (index, symbol) in self.symbols.iter_mut().enumerate() {
            let name = self.aliases.get(&index).map_or(self.symbol_names[index], Vec::as_slice);
            symbol.st_name.set(LE, strings.add(name));
        }
        if !self.symbols.is_empty() {
            let symbols = pod::bytes_of_slice(&self.symbols);
            bytes[self.sections[self.symbol_table].sh_offset(LE) as usize..][..symbols.len()].copy_from_slice(symbols);
        }
        for index in self.string_tables.into_iter().filter(|&index| index != 0) {
            self.sections[index].sh_offset.set(LE, bytes.len() as u64);
            self.sections[index].sh_size.set(LE, strings.bytes.len() as u64);
        }
        let headers = pod::bytes_of_slice(&self.sections);
        bytes[self.section_table_offset..][..headers.len()].copy_from_slice(headers);
        bytes.extend(strings.bytes);
        bytes
    }

    /// Relocations count as the section that they apply to.
    fn is_debug_info(&self, index: usize) -> bool {
        let section = &self.sections[index];
        let index = if section.sh_type(LE) == elf::SHT_RELA { section.sh_info(LE) as usize } else { index };
        self.sections.get(index).is_some_and(|section| is_debug(section, self.section_names[index]))
    }

    fn new_section_name(&self, index: usize) -> &'a [u8] {
        let name = self.section_names[index];
        let is_named = |family: &&str| matches!(name.strip_prefix(family.as_bytes()), Some([] | [b'.', ..]));
        match self.sections[index].sh_type(LE) {
            elf::SHT_RELA => b".rela",
            elf::SHT_GROUP => b".group",
            _ if self.signature_sections.contains(&index) => name,
            _ => FAMILIES.split_whitespace().find(is_named).map_or(name, str::as_bytes),
        }
    }
}

fn is_debug(section: &SectionHeader, name: &[u8]) -> bool {
    section.sh_flags(LE) & u64::from(elf::SHF_ALLOC) == 0
        && DEBUG_SECTIONS.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
}

/// Empty if the section lies outside the file.
fn contents<'b>(file: &'b mut [u8], section: &SectionHeader) -> &'b mut [u8] {
    let (offset, size) = section.file_range(LE).unwrap_or_default();
    file.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..size as usize)).unwrap_or_default()
}

/// An ELF string table.
struct Strings {
    bytes: Vec<u8>,
    offsets: FxHashMap<Vec<u8>, u32>,
}

impl Default for Strings {
    fn default() -> Self {
        Self { bytes: vec![0], offsets: [(Vec::new(), 0)].into_iter().collect() }
    }
}

impl Strings {
    fn add(&mut self, text: &[u8]) -> u32 {
        *self.offsets.entry(text.to_vec()).or_insert_with(|| {
            let offset = self.bytes.len() as u32;
            self.bytes.extend(text);
            self.bytes.push(0);
            offset
        })
    }
}
