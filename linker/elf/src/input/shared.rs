//! Shared libraries: their dynamic symbols, the versions of those, and what a copy relocation must know.

use super::object_file::{Header, SectionHeader, Sym, header, string_at};
use super::symbols::{FileSymbols, Name, SymbolEntry};
use crate::options::InputMode;
use ingot_bitcode::symtab::{State, Visibility};
use ingot_linker_common::ParseResult;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader as _, SectionTable};
use object::{LittleEndian as LE, elf};

pub struct SharedFile<'data> {
    pub soname: &'data [u8],
    pub as_needed: bool,
    /// The libraries that this one needs.
    pub needs: Vec<&'data [u8]>,
    /// Where it tells the loader to look for them.
    pub run_path: &'data [u8],
    /// They join the link too.
    pub copies_needed: bool,
    /// The names of the versions that it defines, by index.
    pub versions: Vec<Option<&'data [u8]>>,
    /// Those of [`FileSymbols::symbols`] in the same order, then the ones that only `name@version` can reach.
    pub symbols: Vec<SharedSymbol<'data>>,
    pub(super) sections: &'data [SectionHeader],
    pub(super) segments: &'data [elf::ProgramHeader64<LE>],
}

#[derive(Clone, Copy)]
pub struct SharedSymbol<'data> {
    pub name: &'data [u8],
    pub elf: &'data Sym,
    /// Meaningful only above `VER_NDX_GLOBAL`.
    pub version: u16,
}

impl SharedSymbol<'_> {
    pub fn is_defined(&self) -> bool {
        self.elf.st_shndx.get(LE) != elf::SHN_UNDEF
    }
}

impl<'data> SharedFile<'data> {
    /// `default_soname` is what programs will look for if the library does not name itself.
    pub fn parse(
        bytes: &'data [u8],
        default_soname: &'data [u8],
        mode: InputMode,
    ) -> ParseResult<(Self, FileSymbols<'data>)> {
        let header = header(bytes)?;
        let table = header.sections(LE, bytes)?;
        if table.is_empty() {
            return Err("it has no section headers".into());
        }
        let mut file = Self {
            soname: default_soname,
            as_needed: mode.as_needed,
            run_path: b"",
            copies_needed: mode.copies_needed,
            needs: Vec::new(),
            versions: Vec::new(),
            symbols: Vec::new(),
            sections: table.iter().as_slice(),
            segments: header.program_headers(LE, bytes)?,
        };
        file.read_dynamic_section(&table, bytes)?;
        file.read_versions(&table, bytes)?;
        let symbols = file.read_symbols(&table, bytes)?;
        Ok((file, FileSymbols { symbols, ..FileSymbols::default() }))
    }

    pub fn version_name(&self, symbol: &SharedSymbol<'_>) -> Option<&'data [u8]> {
        self.versions.get(usize::from(symbol.version)).copied().flatten()
    }

    /// The alignment that a copy of the symbol needs. Only an upper bound is known.
    pub fn alignment(&self, symbol: &Sym) -> u64 {
        let section = self.sections.get(usize::from(symbol.st_shndx.get(LE)));
        let limit = section.map_or(4096, |section| section.sh_addralign(LE).clamp(1, 1 << 30));
        1 << (symbol.st_value.get(LE) | limit).trailing_zeros()
    }

    pub fn is_read_only(&self, symbol: &Sym) -> bool {
        self.segments.iter().any(|segment| {
            matches!(segment.p_type(LE), elf::PT_LOAD | elf::PT_GNU_RELRO)
                && segment.p_flags(LE) & elf::PF_W == 0
                && symbol.st_value.get(LE).wrapping_sub(segment.p_vaddr(LE)) < segment.p_memsz(LE)
        })
    }

    fn read_dynamic_section(&mut self, table: &SectionTable<'data, Header>, bytes: &'data [u8]) -> ParseResult<()> {
        let Some((entries, strings)) = table.dynamic(LE, bytes)? else { return Ok(()) };
        let strings = table.section(strings)?.data(LE, bytes)?;
        for entry in entries {
            let string = || string_at(strings, entry.d_val.get(LE) as u32);
            match u32::try_from(entry.d_tag.get(LE)) {
                Ok(elf::DT_NULL) => break,
                Ok(elf::DT_SONAME) => self.soname = string()?,
                Ok(elf::DT_RUNPATH | elf::DT_RPATH) => self.run_path = string()?,
                Ok(elf::DT_NEEDED) => self.needs.push(string()?),
                _ => {}
            }
        }
        Ok(())
    }

    fn read_versions(&mut self, table: &SectionTable<'data, Header>, bytes: &'data [u8]) -> ParseResult<()> {
        let Some((mut definitions, strings)) = table.gnu_verdef(LE, bytes)? else { return Ok(()) };
        let strings = table.section(strings)?.data(LE, bytes)?;
        while let Some((definition, mut names)) = definitions.next()? {
            let index = usize::from(definition.vd_ndx.get(LE) & elf::VERSYM_VERSION);
            if let Some(name) = names.next()?
                && index > elf::VER_NDX_GLOBAL.into()
            {
                self.versions.resize(self.versions.len().max(index + 1), None);
                self.versions[index] = Some(string_at(strings, name.vda_name.get(LE))?);
            }
        }
        Ok(())
    }

    fn read_symbols(
        &mut self,
        table: &SectionTable<'data, Header>,
        bytes: &'data [u8],
    ) -> ParseResult<Vec<SymbolEntry<'data>>> {
        let symbols = table.symbols(LE, bytes, elf::SHT_DYNSYM)?;
        if symbols.is_empty() {
            return Ok(Vec::new());
        }
        let strings = table.section(symbols.string_section())?.data(LE, bytes)?;
        let versions = table.gnu_versym(LE, bytes)?.map_or(&[][..], |(versions, _)| versions);
        let mut entries = Vec::with_capacity(symbols.len());
        let mut non_default = Vec::new();
        for (index, elf) in symbols.iter().enumerate().filter(|(_, symbol)| symbol.st_bind() != elf::STB_LOCAL) {
            let version = versions.get(index).map_or(elf::VER_NDX_GLOBAL, |version| version.0.get(LE));
            let name = string_at(strings, elf.st_name.get(LE))?;
            let symbol = SharedSymbol { name, elf, version: version & elf::VERSYM_VERSION };
            let state = if symbol.is_defined() { State::Defined } else { State::Undefined };
            if state == State::Defined && version & elf::VERSYM_HIDDEN != 0 {
                non_default.push(symbol);
            } else if state == State::Undefined || version != elf::VER_NDX_LOCAL {
                let weak = elf.st_bind() == elf::STB_WEAK;
                entries.push(SymbolEntry {
                    name: Name::new(name),
                    state,
                    weak,
                    visibility: Visibility::Default,
                    comdat: None,
                });
                self.symbols.push(symbol);
            }
        }
        self.symbols.extend(non_default);
        Ok(entries)
    }
}
