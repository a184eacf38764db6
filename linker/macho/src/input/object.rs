//! Reads the tables of a native object. Its contents are not looked into until it is known to be part of the link.

use super::error::{FileError, FileResult};
use super::symbols::{Entry, Scope, State};
use crate::bytes::{Cursor, before_nul};
use crate::target::{Cpu, Version, cpu_name};
use ingot_linker_common::{ParseError, ParseResult};
use object::LittleEndian as LE;
use object::macho::{self, MachHeader64, Relocation};
use object::read::macho::{LoadCommandData, MachHeader, Section as _, Segment as _};

/// ld64's limit.
const MAX_ALIGN: u32 = 15;

#[derive(Default)]
pub struct ObjectFile<'a> {
    pub sections: Vec<Section<'a>>,
    pub symbols: Vec<Nlist<'a>>,
    /// Sections may be cut at each symbol.
    pub has_subsections: bool,
    pub minimum_os: Option<Version>,
    /// The words of each `LC_LINKER_OPTION`.
    pub linker_options: Vec<Vec<&'a [u8]>>,
    /// Eight bytes for each stretch of data in a code section.
    pub data_in_code: &'a [u8],
}

pub struct Section<'a> {
    pub segment: &'a [u8],
    pub name: &'a [u8],
    pub address: u64,
    pub size: u64,
    pub align: u8,
    pub flags: u32,
    /// Empty if it is filled with zeros.
    pub data: &'a [u8],
    pub relocations: &'a [Relocation<LE>],
}

#[derive(Clone, Copy)]
pub struct Nlist<'a> {
    pub name: &'a [u8],
    pub kind: u8,
    /// Counted from one.
    pub section: u8,
    pub description: u16,
    pub value: u64,
}

impl Nlist<'_> {
    /// The index of the section that it lies in.
    pub fn section_index(&self) -> Option<usize> {
        (self.kind & (macho::N_STAB | macho::N_TYPE) == macho::N_SECT).then(|| usize::from(self.section) - 1)
    }

    pub fn is_absolute(&self) -> bool {
        self.kind & (macho::N_STAB | macho::N_TYPE) == macho::N_ABS
    }

    pub fn is_external(&self) -> bool {
        self.kind & (macho::N_STAB | macho::N_EXT) == macho::N_EXT
    }
}

pub fn is_mach_o(bytes: &[u8]) -> bool {
    matches!(bytes, [0xCE | 0xCF, 0xFA, 0xED, 0xFE, ..] | [0xFE, 0xED, 0xFA, 0xCE | 0xCF, ..])
}

pub fn file_type(bytes: &[u8]) -> ParseResult<u32> {
    Ok(Cursor::at(bytes, 12).unsigned(4)? as u32)
}

/// The header of a file for this processor.
pub fn header(bytes: &[u8], cpu: Cpu) -> FileResult<&MachHeader64<LE>> {
    let mut cursor = Cursor::at(bytes, 4);
    let name = cpu_name(cursor.unsigned(4)? as u32, cursor.unsigned(4)? as u32);
    // A plain arm64 program may use an arm64e dylib.
    let is_usable = name == "arm64e" && cpu == Cpu::Arm64 && file_type(bytes)? != macho::MH_OBJECT;
    if name != cpu.name() && !is_usable {
        return Err(FileError::Foreign(name));
    }
    Ok(MachHeader64::parse(bytes, 0)?)
}

/// Gathers the systems that a file's load commands name. A file may be for two, or say nothing.
#[derive(Default)]
pub struct Systems {
    macos: Option<Version>,
    other: Option<u32>,
}

impl Systems {
    pub fn note(&mut self, command: LoadCommandData<'_, LE>) -> ParseResult<()> {
        let mut cursor = Cursor::at(command.raw_data(), 8);
        let platform = match command.cmd() {
            macho::LC_BUILD_VERSION => cursor.unsigned(4)? as u32,
            macho::LC_VERSION_MIN_MACOSX => macho::PLATFORM_MACOS,
            macho::LC_VERSION_MIN_IPHONEOS => macho::PLATFORM_IOS,
            macho::LC_VERSION_MIN_TVOS => macho::PLATFORM_TVOS,
            macho::LC_VERSION_MIN_WATCHOS => macho::PLATFORM_WATCHOS,
            _ => return Ok(()),
        };
        match platform {
            macho::PLATFORM_MACOS => self.macos = Some(Version(cursor.unsigned(4)? as u32)),
            other => self.other = Some(other),
        }
        Ok(())
    }

    /// The oldest macOS that the file is for.
    pub fn check(self) -> FileResult<Option<Version>> {
        let name = match (self.macos, self.other) {
            (None, Some(macho::PLATFORM_IOS)) => "iOS",
            (None, Some(macho::PLATFORM_IOSSIMULATOR)) => "the iOS simulator",
            (None, Some(macho::PLATFORM_MACCATALYST)) => "Mac Catalyst",
            (None, Some(_)) => "another Apple system",
            _ => return Ok(self.macos),
        };
        Err(FileError::Foreign(name.to_owned()))
    }
}

/// The bytes that a load command points to with an offset and a size, which lie `at` this place in it.
pub fn table_of<'a>(bytes: &'a [u8], command: LoadCommandData<'_, LE>, at: usize) -> ParseResult<&'a [u8]> {
    let mut cursor = Cursor::at(command.raw_data(), at);
    Cursor::at(bytes, cursor.unsigned(4)? as usize).take(cursor.unsigned(4)? as usize)
}

impl<'a> ObjectFile<'a> {
    pub fn parse(bytes: &'a [u8], cpu: Cpu) -> FileResult<(Self, Vec<Entry<'a>>)> {
        let header = header(bytes, cpu)?;
        let has_subsections = header.flags(LE) & macho::MH_SUBSECTIONS_VIA_SYMBOLS != 0;
        let mut file = Self { has_subsections, ..Self::default() };
        let mut systems = Systems::default();
        let mut strings = None;
        let mut commands = header.load_commands(LE, bytes, 0)?;
        while let Some(command) = commands.next()? {
            systems.note(command)?;
            if let Some((segment, sections)) = command.segment_64()? {
                for section in segment.sections(LE, sections)? {
                    file.sections.push(Section::parse(section, bytes)?);
                }
            } else if let Some(table) = command.symtab()? {
                let names = table_of(bytes, command, 16)?;
                let symbols = table.symbols::<MachHeader64<LE>, _>(LE, bytes)?;
                let symbols = symbols.iter().map(|symbol| Nlist {
                    name: string_at(names, symbol.n_strx.get(LE).into()),
                    kind: symbol.n_type,
                    section: symbol.n_sect,
                    description: symbol.n_desc.get(LE),
                    value: symbol.n_value.get(LE),
                });
                file.symbols = symbols.collect();
                strings = Some(names);
            } else if command.cmd() == macho::LC_DATA_IN_CODE {
                file.data_in_code = table_of(bytes, command, 8)?;
            } else if command.cmd() == macho::LC_LINKER_OPTION {
                let mut cursor = Cursor::at(command.raw_data(), 8);
                file.linker_options
                    .push((0..cursor.unsigned(4)?).map(|_| cursor.c_string()).collect::<ParseResult<_>>()?);
            }
        }
        file.minimum_os = systems.check()?;
        let entries = file.entries(strings.unwrap_or_default())?;
        Ok((file, entries))
    }

    pub fn section(&self, segment: &[u8], name: &[u8]) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.segment == segment && section.name == name)
    }

    fn entries(&self, strings: &'a [u8]) -> ParseResult<Vec<Entry<'a>>> {
        let mut entries = Vec::new();
        for (index, symbol) in (0..).zip(&self.symbols).filter(|(_, symbol)| symbol.kind & macho::N_STAB == 0) {
            let state = match symbol.kind & macho::N_TYPE {
                macho::N_SECT => {
                    let section = self.sections.get(usize::from(symbol.section).wrapping_sub(1));
                    let section = section.ok_or("a symbol's section is missing")?;
                    // An assembler's temporary label may lie anywhere, as `.set` can put it.
                    if symbol.is_external() && symbol.value.wrapping_sub(section.address) > section.size {
                        return Err("a symbol lies outside its section".into());
                    }
                    State::Defined
                }
                macho::N_ABS => State::Defined,
                macho::N_UNDF if symbol.value == 0 => State::Undefined,
                macho::N_UNDF if symbol.value >> 40 != 0 => return Err("a common symbol is too large".into()),
                macho::N_UNDF => {
                    let natural = symbol.value.next_power_of_two().ilog2().min(MAX_ALIGN) as u8;
                    let given = (symbol.description >> 8 & 15) as u8;
                    State::Common { size: symbol.value, align: if given == 0 { natural } else { given } }
                }
                macho::N_INDR => State::Alias(string_at(strings, symbol.value)),
                _ => return Err("a symbol is of an unknown type".into()),
            };
            if symbol.is_external() {
                let has = |flags: u16| symbol.description & flags == flags;
                let scope = match state {
                    _ if symbol.kind & macho::N_PEXT != 0 => Scope::Hidden,
                    State::Defined if has(macho::N_WEAK_DEF | macho::N_WEAK_REF) => Scope::Omittable,
                    _ => Scope::Visible,
                };
                if state == State::Defined && has(macho::N_SYMBOL_RESOLVER) {
                    return Err(ParseError::Unsupported("it has a .symbol_resolver".into()));
                }
                let weak = has(if state == State::Undefined { macho::N_WEAK_REF } else { macho::N_WEAK_DEF });
                entries.push(Entry { name: symbol.name, state, weak, scope, index });
            }
        }
        Ok(entries)
    }
}

fn string_at(strings: &[u8], offset: u64) -> &[u8] {
    before_nul(strings.get(offset as usize..).unwrap_or_default())
}

impl<'a> Section<'a> {
    fn parse(section: &'a macho::Section64<LE>, bytes: &'a [u8]) -> ParseResult<Self> {
        let address = section.addr(LE);
        let size = section.size(LE);
        if section.align(LE) > MAX_ALIGN {
            return Err(ParseError::Unsupported(format!("a section is aligned to more than {} bytes", 1 << MAX_ALIGN)));
        }
        if (address | size) >> 40 != 0 {
            return Err("a section is too large".into());
        }
        Ok(Self {
            segment: section.segment_name(),
            name: section.name(),
            address,
            size,
            align: section.align(LE) as u8,
            flags: section.flags(LE),
            data: section.data(LE, bytes).map_err(|()| "a section lies outside the file")?,
            relocations: section.relocations(LE, bytes)?,
        })
    }

    pub fn kind(&self) -> u32 {
        self.flags & macho::SECTION_TYPE
    }
}
