//! Makes the object that holds the secure gateways of an ARMv8-M image, and reads the import library of an earlier one.

use super::assemble::{Section, assemble, stack_note};
use super::object_file::{ObjectFile, Rela, Sym, check_machine};
use super::widen::widen;
use ingot_files::Storage;
use ingot_linker_common::{Machine, ParseResult};
use object::{I64, LittleEndian as LE, U16, U32, U64, elf, pod};

/// Before the name of an entry function, it names the function's own code.
pub const ENTRY_PREFIX: &[u8] = b"__acle_se_";
pub const GATEWAY_SIZE: u64 = 8;
/// `sg`, and a `b.w` to the function.
const GATEWAY: [u8; GATEWAY_SIZE as usize] = [0x7F, 0xE9, 0x7F, 0xE9, 0x00, 0xF0, 0x00, 0xB8];
/// The granule of the memory that non-secure code may call.
pub const GATEWAY_ALIGNMENT: u64 = 32;

/// It defines each name as a gateway at the given offset. The gaps are zeros, which cannot be taken for `sg`.
pub fn gateway_object(gateways: &[(&[u8], u64)]) -> Vec<u8> {
    let end = gateways.iter().map(|&(_, offset)| offset + GATEWAY_SIZE).max().unwrap_or(0);
    let mut code = vec![0; end.next_multiple_of(GATEWAY_ALIGNMENT) as usize];
    let mut names = b"\0$t\0".to_vec();
    let mapping = Sym { st_name: U32::new(LE, 1), st_shndx: U16::new(LE, 1), ..Sym::default() };
    let mut symbols = vec![Sym::default(), mapping];
    let mut relocations = Vec::new();
    for &(name, offset) in gateways {
        code[offset as usize..][..GATEWAY.len()].copy_from_slice(&GATEWAY);
        relocations.push(Rela {
            r_offset: U64::new(LE, offset + 4),
            r_info: Rela::r_info(LE, false, symbols.len() as u32, elf::R_ARM_THM_JUMP24),
            r_addend: I64::new(LE, -4),
        });
        let function = |name: usize| Sym {
            st_name: U32::new(LE, name as u32),
            st_info: elf::STB_GLOBAL << 4 | elf::STT_FUNC,
            ..Sym::default()
        };
        symbols.push(function(names.len()));
        symbols.push(Sym {
            st_shndx: U16::new(LE, 1),
            st_value: U64::new(LE, offset | 1),
            st_size: U64::new(LE, GATEWAY_SIZE),
            ..function(names.len() + ENTRY_PREFIX.len())
        });
        names.extend([ENTRY_PREFIX, name, b"\0"].concat());
    }
    let table = |name, kind, bytes| Section { name, kind, bytes, alignment: 8, ..Section::default() };
    let flags = elf::SHF_ALLOC | elf::SHF_EXECINSTR | elf::SHF_GNU_RETAIN;
    let sections = [
        Section { flags, alignment: GATEWAY_ALIGNMENT, ..table(".gnu.sgstubs", elf::SHT_PROGBITS, &code) },
        Section { link: 3, info: 2, ..table(".symtab", elf::SHT_SYMTAB, pod::bytes_of_slice(&symbols)) },
        table(".strtab", elf::SHT_STRTAB, &names),
        Section { link: 2, info: 1, ..table(".rela.gnu.sgstubs", elf::SHT_RELA, pod::bytes_of_slice(&relocations)) },
        stack_note(),
    ];
    assemble(elf::ET_REL, Machine::Arm, &sections, &[])
}

/// The name of each gateway, and its address with the lowest bit set.
pub fn read_import_library<'data>(bytes: &'data [u8], storage: &'data Storage) -> ParseResult<Vec<(&'data [u8], u64)>> {
    check_machine(bytes, Machine::Arm)?;
    let (object, _) = ObjectFile::parse(widen(bytes, storage)?)?;
    let mut gateways = Vec::new();
    for symbol in &object.symbols[object.first_global..] {
        let address = symbol.st_value.get(LE);
        if symbol.st_shndx.get(LE) != elf::SHN_ABS || symbol.st_type() != elf::STT_FUNC || address & 1 == 0 {
            return Err("an import library has only the absolute addresses of Thumb functions".into());
        }
        gateways.push((object.symbol_name(symbol)?, address));
    }
    Ok(gateways)
}
