//! `--out-implib`: an object that gives non-secure code the addresses of a secure image's gateways.

use super::encoding::append;
use crate::layout::Image;
use ingot_diagnostics::Result;
use object::{LittleEndian as LE, U16, U32, U64, elf};

const SECTION_NAMES: &[u8] = b"\0.symtab\0.strtab\0";

pub fn import_library(image: &Image<'_>) -> Result<()> {
    let program = image.program;
    let Some(path) = &program.options.new_import_library else { return Ok(()) };
    let format = program.format;
    // One table of strings serves sections and symbols.
    let mut names = SECTION_NAMES.to_vec();
    let mut symbols = Vec::new();
    append(format, &mut symbols, &elf::Sym64::default());
    for gateway in &program.resolved.gateways {
        let symbol = &program.symbols[gateway.symbol];
        let entry = elf::Sym64 {
            st_name: U32::new(LE, names.len() as u32),
            st_info: elf::STB_GLOBAL << 4 | elf::STT_FUNC,
            st_other: elf::STV_DEFAULT,
            st_shndx: U16::new(LE, elf::SHN_ABS),
            st_value: U64::new(LE, image.address(gateway.symbol)),
            st_size: U64::new(LE, symbol.size),
        };
        append(format, &mut symbols, &entry);
        names.extend(symbol.name.iter().chain(&[0]));
    }

    let symbols_offset = format.file_header_size() + 3 * format.section_header_size();
    let names_offset = symbols_offset + symbols.len() as u64;
    let symbol_table = elf::SectionHeader64 {
        sh_link: U32::new(LE, 2),
        sh_info: U32::new(LE, 1),
        sh_entsize: U64::new(LE, format.symbol_size()),
        sh_addralign: U64::new(LE, format.word),
        ..section(1, elf::SHT_SYMTAB, symbols_offset, &symbols)
    };
    let mut file = Vec::new();
    append(format, &mut file, &file_header(image));
    append(format, &mut file, &section(0, elf::SHT_NULL, 0, &[]));
    append(format, &mut file, &symbol_table);
    append(format, &mut file, &section(9, elf::SHT_STRTAB, names_offset, &names));
    ingot_files::write_file(path, &[file, symbols, names].concat())
}

fn file_header(image: &Image<'_>) -> elf::FileHeader64<LE> {
    let format = image.program.format;
    let half = |value: u64| U16::new(LE, value as u16);
    elf::FileHeader64 {
        e_ident: elf::Ident {
            magic: elf::ELFMAG,
            class: elf::ELFCLASS32,
            data: elf::ELFDATA2LSB,
            version: elf::EV_CURRENT,
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            padding: [0; 7],
        },
        e_type: U16::new(LE, elf::ET_REL),
        e_machine: U16::new(LE, elf::EM_ARM),
        e_version: U32::new(LE, elf::EV_CURRENT.into()),
        e_entry: U64::default(),
        e_phoff: U64::default(),
        e_shoff: U64::new(LE, format.file_header_size()),
        e_flags: U32::new(LE, elf::EF_ARM_EABI_VER5),
        e_ehsize: half(format.file_header_size()),
        e_phentsize: half(0),
        e_phnum: half(0),
        e_shentsize: half(format.section_header_size()),
        e_shnum: half(3),
        e_shstrndx: half(2),
    }
}

/// `name` is an offset in [`SECTION_NAMES`].
fn section(name: u32, kind: u32, offset: u64, contents: &[u8]) -> elf::SectionHeader64<LE> {
    elf::SectionHeader64 {
        sh_name: U32::new(LE, name),
        sh_type: U32::new(LE, kind),
        sh_flags: U64::default(),
        sh_addr: U64::default(),
        sh_offset: U64::new(LE, offset),
        sh_size: U64::new(LE, contents.len() as u64),
        sh_link: U32::default(),
        sh_info: U32::default(),
        sh_addralign: U64::default(),
        sh_entsize: U64::default(),
    }
}
