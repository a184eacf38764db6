//! `-b binary`: makes an object that holds a file's bytes, between `_binary_NAME_start` and `_binary_NAME_end`.

use super::assemble::{Section, assemble, stack_note};
use super::object_file::Sym;
use ingot_linker_common::Machine;
use object::{LittleEndian as LE, U16, U32, U64, elf, pod};

pub fn wrap(path: &str, contents: &[u8], machine: Machine) -> Vec<u8> {
    let stem: String = path.bytes().map(|it| if it.is_ascii_alphanumeric() { char::from(it) } else { '_' }).collect();
    let mut names = "\0".to_owned();
    let mut symbols = vec![Sym::default()];
    for (suffix, section, value) in
        [("start", 1, 0), ("end", 1, contents.len()), ("size", elf::SHN_ABS, contents.len())]
    {
        symbols.push(Sym {
            st_name: U32::new(LE, names.len() as u32),
            st_info: elf::STB_GLOBAL << 4 | elf::STT_OBJECT,
            st_shndx: U16::new(LE, section),
            st_value: U64::new(LE, value as u64),
            ..Sym::default()
        });
        names += &format!("_binary_{stem}_{suffix}\0");
    }
    let table = |name, kind, bytes| Section { name, kind, bytes, alignment: 8, ..Section::default() };
    let sections = [
        Section { flags: elf::SHF_ALLOC | elf::SHF_WRITE, ..table(".data", elf::SHT_PROGBITS, contents) },
        Section { link: 3, info: 1, ..table(".symtab", elf::SHT_SYMTAB, pod::bytes_of_slice(&symbols)) },
        table(".strtab", elf::SHT_STRTAB, names.as_bytes()),
        stack_note(),
    ];
    assemble(elf::ET_REL, machine, &sections, &[])
}
