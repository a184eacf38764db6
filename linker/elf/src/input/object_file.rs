//! Relocatable ELF objects. Only the symbols and groups are read here, as most archive members are never loaded.

use super::debug_info::ObjectLines;
use super::symbols::{FileSymbols, Name, SymbolEntry};
use ingot_bitcode::symtab::{State, Visibility, is_bitcode};
use ingot_linker_common::{Machine, ParseError, ParseResult};
use object::read::elf::{FileHeader, SectionHeader as _, SymbolTable};
use object::{LittleEndian as LE, SymbolIndex, U32, elf};
use std::io::Read;
use std::sync::OnceLock;

pub type Header = elf::FileHeader64<LE>;
pub type SectionHeader = elf::SectionHeader64<LE>;
pub type Sym = elf::Sym64<LE>;
pub type Rela = elf::Rela64<LE>;

pub const SHT_LLVM_DEPENDENT_LIBRARIES: u32 = 0x6FFF_4C04;
const SHN_X86_64_LCOMMON: u16 = 0xFF02;

pub struct ObjectFile<'data> {
    pub bytes: &'data [u8],
    pub sections: &'data [SectionHeader],
    pub symbols: &'data [Sym],
    pub first_global: usize,
    pub groups: Vec<Group<'data>>,
    section_names: &'data [u8],
    symbol_names: &'data [u8],
    symbol_table: SymbolTable<'data, Header>,
    pub(super) lines: OnceLock<Box<ObjectLines>>,
}

/// Sections that are kept or dropped together.
pub struct Group<'data> {
    pub members: &'data [U32<LE>],
    /// An index into [`FileSymbols::comdats`], if the link keeps only one group of this name.
    pub comdat: Option<u32>,
    /// The index of the symbol that names it.
    pub signature: usize,
}

/// A symbol's `st_shndx`, decoded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolSection {
    Undefined,
    Absolute,
    Common,
    Index(usize),
}

impl<'data> ObjectFile<'data> {
    pub fn parse(bytes: &'data [u8]) -> ParseResult<(Self, FileSymbols<'data>)> {
        let header = header(bytes)?;
        let table = header.sections(LE, bytes)?;
        let sections = table.iter().as_slice();
        let symbol_table = table.symbols(LE, bytes, elf::SHT_SYMTAB)?;
        let symbols = symbol_table.symbols();
        let first_global = if symbols.is_empty() { 0 } else { table.section(symbol_table.section())?.sh_info(LE) };
        if first_global as usize > symbols.len() {
            return Err("the count of local symbols is too large".into());
        }
        let strings = |index: usize| sections.get(index).map_or(Ok(&[][..]), |section| section.data(LE, bytes));
        let mut object = Self {
            bytes,
            sections,
            symbols,
            first_global: first_global as usize,
            groups: Vec::new(),
            section_names: strings(header.shstrndx(LE, bytes)? as usize)?,
            symbol_names: strings(symbol_table.string_section().0)?,
            symbol_table,
            lines: OnceLock::new(),
        };
        let mut interface = FileSymbols::default();
        object.read_groups_and_libraries(&mut interface)?;
        interface.symbols = object.read_globals()?;
        Ok((object, interface))
    }

    /// Its `e_flags`.
    pub fn flags(&self) -> u32 {
        header(self.bytes).map_or(0, |header| header.e_flags.get(LE))
    }

    pub fn section_name(&self, section: &SectionHeader) -> ParseResult<&'data [u8]> {
        string_at(self.section_names, section.sh_name(LE))
    }

    pub fn symbol_name(&self, symbol: &Sym) -> ParseResult<&'data [u8]> {
        string_at(self.symbol_names, symbol.st_name.get(LE))
    }

    pub fn symbol_section(&self, index: usize) -> ParseResult<SymbolSection> {
        let symbol = self.symbols.get(index).ok_or("a symbol index is out of range")?;
        let section = match symbol.st_shndx.get(LE) {
            elf::SHN_UNDEF => return Ok(SymbolSection::Undefined),
            elf::SHN_ABS => return Ok(SymbolSection::Absolute),
            elf::SHN_COMMON | SHN_X86_64_LCOMMON => return Ok(SymbolSection::Common),
            elf::SHN_XINDEX => self.symbol_table.shndx(LE, SymbolIndex(index)),
            section => (section < elf::SHN_LORESERVE).then_some(section.into()),
        };
        let section = section.map(|section| section as usize).filter(|&section| section < self.sections.len());
        Ok(SymbolSection::Index(section.ok_or("a symbol is in a section that does not exist")?))
    }

    /// Whether it has GCC's intermediate code beside its machine code.
    pub fn has_gcc_code(&self) -> bool {
        memchr::memmem::find(self.section_names, b".gnu.lto_.symtab").is_some()
    }

    /// The bitcode in the section of this name.
    pub fn bitcode_in(&self, name: &[u8]) -> Option<&'data [u8]> {
        let is_unloaded = |section: &&SectionHeader| section.sh_flags(LE) & u64::from(elf::SHF_EXECINSTR) == 0;
        let mut candidates = self.sections.iter().rev().filter(is_unloaded);
        let section = candidates.find(|section| self.section_name(section).is_ok_and(|found| found == name))?;
        section.data(LE, self.bytes).ok().filter(|data| is_bitcode(data))
    }

    fn read_groups_and_libraries(&mut self, interface: &mut FileSymbols<'data>) -> ParseResult<()> {
        for section in self.sections {
            match section.sh_type(LE) {
                elf::SHT_GROUP => {
                    let words: &[U32<LE>] = section.data_as_array(LE, self.bytes)?;
                    let (flags, members) = words.split_first().ok_or("a section group is empty")?;
                    if members.iter().any(|member| member.get(LE) as usize >= self.sections.len()) {
                        return Err("a group holds a section that does not exist".into());
                    }
                    let comdat = (flags.get(LE) & elf::GRP_COMDAT != 0).then_some(interface.comdats.len() as u32);
                    if comdat.is_some() {
                        interface.comdats.push(Name::new(self.signature(section.sh_info(LE) as usize)?));
                    }
                    self.groups.push(Group { members, comdat, signature: section.sh_info(LE) as usize });
                }
                SHT_LLVM_DEPENDENT_LIBRARIES => {
                    let names = section.data(LE, self.bytes)?.split(|&byte| byte == 0);
                    interface.dependent_libraries.extend(names.filter(|name| !name.is_empty()));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn signature(&self, symbol: usize) -> ParseResult<&'data [u8]> {
        match self.symbol_section(symbol)? {
            SymbolSection::Index(section) if self.symbols[symbol].st_type() == elf::STT_SECTION => {
                self.section_name(&self.sections[section])
            }
            _ => self.symbol_name(&self.symbols[symbol]),
        }
    }

    fn read_globals(&self) -> ParseResult<Vec<SymbolEntry<'data>>> {
        let mut comdat_of = vec![None; if self.groups.is_empty() { 0 } else { self.sections.len() }];
        for group in &self.groups {
            for member in group.members {
                comdat_of[member.get(LE) as usize] = group.comdat;
            }
        }
        let mut entries = Vec::with_capacity(self.symbols.len() - self.first_global);
        for (index, symbol) in self.symbols.iter().enumerate().skip(self.first_global) {
            let name = self.symbol_name(symbol)?;
            let (state, comdat) = match self.symbol_section(index)? {
                SymbolSection::Undefined => (State::Undefined, None),
                SymbolSection::Common if name == b"__gnu_lto_slim" => return Err(ParseError::GccIr),
                SymbolSection::Common => (State::Common, None),
                SymbolSection::Absolute => (State::Defined, None),
                SymbolSection::Index(section) => (State::Defined, comdat_of.get(section).copied().flatten()),
            };
            let weak = matches!(symbol.st_bind(), elf::STB_WEAK | elf::STB_GNU_UNIQUE);
            entries.push(SymbolEntry {
                name: Name::of_symbol(name),
                state,
                weak,
                visibility: visibility(symbol),
                comdat,
            });
        }
        Ok(entries)
    }
}

pub fn header(bytes: &[u8]) -> ParseResult<&Header> {
    Ok(Header::parse(bytes).and_then(|header| header.endian().map(|_| header))?)
}

/// Fails unless an ELF file is for the processor of the link.
pub fn check_machine(bytes: &[u8], wanted: Machine) -> ParseResult<()> {
    match Machine::of_elf(bytes.first_chunk().ok_or("the ELF header is cut short")?) {
        Ok(found) if found == wanted => Ok(()),
        Ok(found) => Err(ParseError::Foreign { found: found.name().into(), wanted }),
        Err(found) => Err(ParseError::Foreign { found, wanted }),
    }
}

/// The names and values of the globals that an executable or shared library defines.
pub fn linked_globals(bytes: &[u8]) -> ParseResult<Vec<(&[u8], u64)>> {
    let table = header(bytes)?.sections(LE, bytes)?.symbols(LE, bytes, elf::SHT_SYMTAB)?;
    let globals = table.iter().filter(|it| it.st_bind() != elf::STB_LOCAL && it.st_shndx.get(LE) != elf::SHN_UNDEF);
    globals.map(|symbol| Ok((table.symbol_name(LE, symbol)?, symbol.st_value.get(LE)))).collect()
}

/// The contents and alignment of a section with `SHF_COMPRESSED`.
pub fn decompress(bytes: &[u8]) -> ParseResult<(Vec<u8>, u64)> {
    let (header, packed) = object::pod::from_bytes::<elf::CompressionHeader64<LE>>(bytes)
        .map_err(|()| "a compressed section has no header")?;
    Ok((unpack(header.ch_type.get(LE), packed, header.ch_size.get(LE))?, header.ch_addralign.get(LE)))
}

pub fn unpack(format: u32, packed: &[u8], size: u64) -> ParseResult<Vec<u8>> {
    let data = match format {
        elf::ELFCOMPRESS_ZLIB => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, size as usize).ok(),
        elf::ELFCOMPRESS_ZSTD => unzstd(packed, size),
        other => return Err(ParseError::Unsupported(format!("it uses the unknown compression type {other}"))),
    };
    Ok(data.filter(|data| data.len() as u64 == size).ok_or("a compressed section is corrupt")?)
}

fn unzstd(mut packed: &[u8], size: u64) -> Option<Vec<u8>> {
    let mut data = Vec::new();
    while !packed.is_empty() && data.len() as u64 <= size {
        ruzstd::decoding::StreamingDecoder::new(&mut packed)
            .ok()?
            .take(size.saturating_add(1))
            .read_to_end(&mut data)
            .ok()?;
    }
    Some(data)
}

pub fn string_at(table: &[u8], offset: u32) -> ParseResult<&[u8]> {
    let rest = table.get(offset as usize..).unwrap_or_default();
    Ok(&rest[..memchr::memchr(0, rest).ok_or("a name lies outside its string table")?])
}

fn visibility(symbol: &Sym) -> Visibility {
    match symbol.st_visibility() {
        elf::STV_DEFAULT => Visibility::Default,
        elf::STV_PROTECTED => Visibility::Protected,
        _ => Visibility::Hidden,
    }
}
