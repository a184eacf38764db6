//! Writes the object as a file. Only the symbols that are defined or used get an entry.

use super::{Object, Place, Symbol, SymbolId, push_uleb};
use object::elf::{self, FileHeader64, Rela64, SectionHeader64, Sym64};
use object::{I64, LittleEndian as Le, U16, U32, U64, pod};

const SHT_LLVM_ADDRSIG: u32 = 0x6FFF_4C03;
const HEADER_SIZE: usize = size_of::<FileHeader64<Le>>();

/// The fields of a section's header that are known before it is written.
#[derive(Clone, Copy, Default)]
struct Entry {
    kind: u32,
    flags: u32,
    link: u32,
    info: u32,
    align: u64,
    entry_size: u64,
}

struct File {
    bytes: Vec<u8>,
    headers: Vec<SectionHeader64<Le>>,
    strings: Vec<u8>,
}

impl File {
    fn string(&mut self, parts: &[&[u8]]) -> u32 {
        let start = self.strings.len() as u32;
        for part in parts {
            self.strings.extend_from_slice(part);
        }
        self.strings.push(0);
        start
    }

    fn section(&mut self, name: u32, entry: Entry, contents: &[u8], size: u64) {
        self.bytes.resize(self.bytes.len().next_multiple_of(entry.align.clamp(1, 16) as usize), 0);
        self.headers.push(SectionHeader64 {
            sh_name: U32::new(Le, name),
            sh_type: U32::new(Le, entry.kind),
            sh_flags: U64::new(Le, entry.flags.into()),
            sh_addr: U64::new(Le, 0),
            sh_offset: U64::new(Le, if entry.kind == elf::SHT_NULL { 0 } else { self.bytes.len() as u64 }),
            sh_size: U64::new(Le, size),
            sh_link: U32::new(Le, entry.link),
            sh_info: U32::new(Le, entry.info),
            sh_addralign: U64::new(Le, entry.align),
            sh_entsize: U64::new(Le, entry.entry_size),
        });
        self.bytes.extend_from_slice(contents);
    }

    fn table(&mut self, name: &[u8], entry: Entry, contents: &[u8]) {
        let name = self.string(&[name]);
        self.section(name, entry, contents, contents.len() as u64);
    }
}

/// The positions of sections and symbols in the file.
struct Numbers {
    sections: Vec<u32>,
    symbol_table: u32,
    /// Zero for one without an entry.
    symbols: Vec<u32>,
    order: Vec<SymbolId>,
    first_global: u32,
}

impl Object {
    pub fn write(mut self, machine: u16) -> Vec<u8> {
        self.resolve_symbols();
        let numbers = self.number();
        let link = numbers.symbol_table;
        let size: usize = self.sections.iter().map(|it| it.bytes.len() + 24 * it.relocations.len() + 256).sum();
        let mut file = File { bytes: Vec::with_capacity(size), headers: Vec::new(), strings: vec![0] };
        file.bytes.resize(HEADER_SIZE, 0);
        file.section(0, Entry::default(), &[], 0);
        self.write_groups(&mut file, &numbers);
        for (section, &number) in self.sections.iter().zip(&numbers.sections) {
            let group = if section.group.is_some() { elf::SHF_GROUP } else { 0 };
            let prefix: &[u8] = if section.relocations.is_empty() { b"" } else { b".rela" };
            let name = file.string(&[prefix, &section.name]);
            let super::Section { kind, flags, align, entry_size, .. } = *section;
            let entry = Entry { kind, flags: flags | group, align, entry_size, ..Entry::default() };
            file.section(name + prefix.len() as u32, entry, &section.bytes, section.size());
            if section.relocations.is_empty() {
                continue;
            }
            let relocations = section.relocations.iter().map(|it| Rela64 {
                r_offset: U64::new(Le, it.offset),
                r_info: U64::new(Le, u64::from(numbers.symbols[it.symbol.0 as usize]) << 32 | u64::from(it.kind)),
                r_addend: I64::new(Le, it.addend),
            });
            let relocations: Vec<Rela64<Le>> = relocations.collect();
            let flags = elf::SHF_INFO_LINK | group;
            let entry = Entry { kind: elf::SHT_RELA, flags, link, info: number, align: 8, entry_size: 24 };
            file.section(name, entry, pod::bytes_of_slice(&relocations), 24 * relocations.len() as u64);
        }
        self.write_symbols(&mut file, &numbers);
        finish(file, machine, self.sections.iter().any(|section| section.flags & elf::SHF_GNU_RETAIN != 0))
    }

    /// Gives aliases their places, and has what refers to a temporary refer to its section.
    fn resolve_symbols(&mut self) {
        for index in 0..self.symbols.len() {
            while let Place::Alias(target, offset) = self.symbols[index].place {
                self.symbols[index].place = match self[target].place {
                    Place::Section(section, start) => Place::Section(section, start.wrapping_add(offset)),
                    Place::Alias(next, more) if next.0 as usize != index => {
                        Place::Alias(next, more.wrapping_add(offset))
                    }
                    _ => Place::Undefined,
                };
            }
        }
        let starts: Vec<SymbolId> = self.sections.iter().map(|section| section.symbol).collect();
        for relocation in self.sections.iter_mut().flat_map(|section| &mut section.relocations) {
            if let Symbol { is_temporary: true, place: Place::Section(section, offset), .. } =
                self.symbols[relocation.symbol.0 as usize]
            {
                relocation.symbol = starts[section.0 as usize];
                relocation.addend += offset as i64;
            }
        }
        for index in 0..self.symbols.len() {
            if let Symbol { is_temporary: true, is_significant: true, place: Place::Section(section, _), .. } =
                self.symbols[index]
            {
                self[starts[section.0 as usize]].is_significant = true;
            }
        }
    }

    fn number(&self) -> Numbers {
        let mut next = 1 + self.groups.len() as u32;
        let mut sections = Vec::new();
        for section in &self.sections {
            sections.push(next);
            next += 1 + u32::from(!section.relocations.is_empty());
        }
        let is_defined = |symbol: &Symbol| match symbol.kind {
            elf::STT_SECTION => symbol.is_significant,
            _ => symbol.place != Place::Undefined && !symbol.is_temporary,
        };
        let mut is_listed: Vec<bool> = self.symbols.iter().map(is_defined).collect();
        let relocated = self.sections.iter().flat_map(|section| &section.relocations).map(|it| it.symbol);
        for symbol in relocated.filter(|&symbol| !self[symbol].is_temporary) {
            is_listed[symbol.0 as usize] = true;
        }
        for group in &self.groups {
            is_listed[group.signature.0 as usize] = true;
        }
        let listed = (0..self.symbols.len() as u32).filter(|&index| is_listed[index as usize]).map(SymbolId);
        let (mut order, globals): (Vec<SymbolId>, Vec<SymbolId>) =
            listed.partition(|&id| self[id].binding == elf::STB_LOCAL);
        // The first two entries are the null symbol and the file's name.
        let first_global = 2 + order.len() as u32;
        order.extend(globals);
        let mut symbols = vec![0; self.symbols.len()];
        for (id, number) in order.iter().zip(2..) {
            symbols[id.0 as usize] = number;
        }
        Numbers { sections, symbol_table: next, symbols, order, first_global }
    }

    fn write_groups(&self, file: &mut File, numbers: &Numbers) {
        let mut words: Vec<Vec<u32>> =
            self.groups.iter().map(|it| vec![if it.is_comdat { elf::GRP_COMDAT } else { 0 }]).collect();
        for (section, &number) in self.sections.iter().zip(&numbers.sections) {
            if let Some(group) = section.group {
                words[group].extend(number..=number + u32::from(!section.relocations.is_empty()));
            }
        }
        for (group, words) in self.groups.iter().zip(words) {
            let info = numbers.symbols[group.signature.0 as usize];
            let entry =
                Entry { kind: elf::SHT_GROUP, flags: 0, link: numbers.symbol_table, info, align: 4, entry_size: 4 };
            file.table(b".group", entry, &words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<u8>>());
        }
    }

    fn write_symbols(&self, file: &mut File, numbers: &Numbers) {
        let source = Sym64 {
            st_name: U32::new(Le, file.string(&[&self.file_name])),
            st_info: elf::STT_FILE,
            st_shndx: U16::new(Le, elf::SHN_ABS),
            ..Sym64::default()
        };
        let mut symbols = vec![Sym64::default(), source];
        let mut long_indices = vec![0u8; 8];
        let mut significant = Vec::new();
        for &id in &numbers.order {
            let symbol = &self[id];
            let (section, value) = match symbol.place {
                Place::Section(section, offset) => (numbers.sections[section.0 as usize], offset),
                Place::Common(align) => (0, align),
                // A group's signature needs no definition, but a local symbol must have a section.
                _ if symbol.binding == elf::STB_LOCAL => {
                    (self.groups.iter().position(|group| group.signature == id).map_or(0, |group| group as u32 + 1), 0)
                }
                _ => (0, 0),
            };
            let short = u16::try_from(section).ok().filter(|&section| section < elf::SHN_LORESERVE);
            long_indices.extend(if short.is_some() { 0 } else { section }.to_le_bytes());
            let is_common = matches!(symbol.place, Place::Common(_));
            if symbol.is_significant {
                push_uleb(&mut significant, symbols.len() as u64);
            }
            symbols.push(Sym64 {
                st_name: U32::new(Le, if symbol.name.is_empty() { 0 } else { file.string(&[&symbol.name]) }),
                st_info: symbol.binding << 4 | symbol.kind,
                st_other: symbol.visibility,
                st_shndx: U16::new(Le, if is_common { elf::SHN_COMMON } else { short.unwrap_or(elf::SHN_XINDEX) }),
                st_value: U64::new(Le, value),
                st_size: U64::new(Le, symbol.size),
            });
        }
        let has_long_indices = numbers.symbol_table >= elf::SHN_LORESERVE.into();
        let link = numbers.symbol_table;
        let strings = link + 2 + u32::from(has_long_indices);
        let entry = Entry {
            kind: elf::SHT_SYMTAB,
            flags: 0,
            link: strings,
            info: numbers.first_global,
            align: 8,
            entry_size: 24,
        };
        file.table(b".symtab", entry, pod::bytes_of_slice(&symbols));
        let entry = Entry { kind: SHT_LLVM_ADDRSIG, flags: elf::SHF_EXCLUDE, link, align: 1, ..Entry::default() };
        file.table(b".llvm_addrsig", entry, &significant);
        if has_long_indices {
            let entry = Entry { kind: elf::SHT_SYMTAB_SHNDX, link, align: 4, entry_size: 4, ..Entry::default() };
            file.table(b".symtab_shndx", entry, &long_indices);
        }
    }
}

/// Adds the strings and the headers.
fn finish(mut file: File, machine: u16, has_gnu_flags: bool) -> Vec<u8> {
    let name = file.string(&[b".strtab"]);
    let strings = std::mem::take(&mut file.strings);
    file.section(name, Entry { kind: elf::SHT_STRTAB, align: 1, ..Entry::default() }, &strings, strings.len() as u64);
    let File { mut bytes, mut headers, .. } = file;
    let count = u16::try_from(headers.len()).ok().filter(|&count| count < elf::SHN_LORESERVE);
    if count.is_none() {
        headers[0].sh_size = U64::new(Le, headers.len() as u64);
        headers[0].sh_link = U32::new(Le, headers.len() as u32 - 1);
    }
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    let header = FileHeader64 {
        e_ident: elf::Ident {
            magic: elf::ELFMAG,
            class: elf::ELFCLASS64,
            data: elf::ELFDATA2LSB,
            version: elf::EV_CURRENT,
            os_abi: if has_gnu_flags { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
            abi_version: 0,
            padding: [0; 7],
        },
        e_type: U16::new(Le, elf::ET_REL),
        e_machine: U16::new(Le, machine),
        e_version: U32::new(Le, elf::EV_CURRENT.into()),
        e_entry: U64::new(Le, 0),
        e_phoff: U64::new(Le, 0),
        e_shoff: U64::new(Le, bytes.len() as u64),
        e_flags: U32::new(Le, 0),
        e_ehsize: U16::new(Le, HEADER_SIZE as u16),
        e_phentsize: U16::new(Le, 0),
        e_phnum: U16::new(Le, 0),
        e_shentsize: U16::new(Le, size_of::<SectionHeader64<Le>>() as u16),
        e_shnum: U16::new(Le, count.unwrap_or(0)),
        e_shstrndx: U16::new(Le, count.map_or(elf::SHN_XINDEX, |count| count - 1)),
    };
    bytes[..HEADER_SIZE].copy_from_slice(pod::bytes_of(&header));
    bytes.extend_from_slice(pod::bytes_of_slice(&headers));
    bytes
}
