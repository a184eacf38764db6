//! LLVM's relocatable object, as plain values.

use object::LittleEndian as LE;
use object::elf;
use object::read::elf::{FileHeader, Rela, SectionHeader, Sym};

pub struct Object<'a> {
    /// The first 16 bytes of the header, which have the version of the code object.
    pub identity: &'a [u8],
    pub flags: u32,
    pub sections: Vec<Section<'a>>,
    pub symbols: Vec<Symbol<'a>>,
}

pub struct Section<'a> {
    pub name: &'a [u8],
    pub kind: u32,
    pub flags: u64,
    pub align: u64,
    pub size: u64,
    pub bytes: &'a [u8],
    pub relocations: Vec<Relocation>,
}

pub struct Relocation {
    pub offset: u64,
    pub kind: u32,
    /// A valid index into [`Object::symbols`].
    pub symbol: usize,
    pub addend: i64,
}

pub struct Symbol<'a> {
    pub name: &'a [u8],
    pub binding: u8,
    pub kind: u8,
    pub visibility: u8,
    pub definition: Definition,
    pub value: u64,
    pub size: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definition {
    Undefined,
    Absolute,
    Section(usize),
    /// Shared memory to which LLVM has given no place.
    Unallocated,
}

impl<'a> Object<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let header = elf::FileHeader64::<LE>::parse(bytes).ok().filter(|it| it.e_machine(LE) == elf::EM_AMDGPU)?;
        let table = header.sections(LE, bytes).ok()?;
        let symbol_table = table.symbols(LE, bytes, elf::SHT_SYMTAB).ok()?;
        let mut sections = Vec::new();
        for section in table.iter() {
            sections.push(Section {
                name: table.section_name(LE, section).ok()?,
                kind: section.sh_type(LE),
                flags: section.sh_flags(LE),
                align: section.sh_addralign(LE).max(1),
                size: section.sh_size(LE),
                bytes: section.data(LE, bytes).ok()?,
                relocations: Vec::new(),
            });
        }
        let mut symbols = Vec::new();
        for (index, symbol) in symbol_table.enumerate() {
            let mut value = symbol.st_value(LE);
            let definition = match symbol_table.symbol_section(LE, symbol, index).ok()? {
                Some(section) if section.0 < table.len() => Definition::Section(section.0),
                Some(_) => return None,
                // A relocation that names the null symbol has only its addend.
                None if symbol.st_shndx(LE) == elf::SHN_ABS || index.0 == 0 => Definition::Absolute,
                None if symbol.st_shndx(LE) == elf::SHN_UNDEF => Definition::Undefined,
                // Such as the lock of an OpenMP critical section. Its value is its alignment.
                None if symbol.st_shndx(LE) == elf::SHN_COMMON => {
                    sections.push(Section::of_zeros(symbol.st_size(LE), std::mem::take(&mut value)));
                    Definition::Section(sections.len() - 1)
                }
                None => Definition::Unallocated,
            };
            symbols.push(Symbol {
                name: symbol_table.symbol_name(LE, symbol).ok()?,
                binding: symbol.st_bind(),
                kind: symbol.st_type(),
                visibility: symbol.st_visibility(),
                definition,
                value,
                size: symbol.st_size(LE),
            });
        }
        for section in table.iter() {
            let Some((records, _)) = section.rela(LE, bytes).ok()? else { continue };
            let target = sections.get_mut(section.sh_info(LE) as usize)?;
            for record in records {
                target.relocations.push(Relocation {
                    offset: record.r_offset(LE),
                    kind: record.r_type(LE, false),
                    symbol: Some(record.r_sym(LE, false) as usize).filter(|&index| index < symbols.len())?,
                    addend: record.r_addend(LE),
                });
            }
        }
        Some(Self { identity: bytes.get(..16)?, flags: header.e_flags(LE), sections, symbols })
    }
}

impl Section<'_> {
    fn of_zeros(size: u64, align: u64) -> Self {
        let flags = u64::from(elf::SHF_ALLOC | elf::SHF_WRITE);
        Self {
            name: b".bss",
            kind: elf::SHT_NOBITS,
            flags,
            align: align.max(1),
            size,
            bytes: &[],
            relocations: Vec::new(),
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.flags & u64::from(elf::SHF_ALLOC) != 0
    }
}
