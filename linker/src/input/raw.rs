//! `-b binary`: makes an object that holds a file's bytes, between `_binary_NAME_start` and `_binary_NAME_end`.

use super::object::{Header, SectionHeader, Sym};
use crate::machine::Machine;
use object::{LittleEndian as LE, U16, U32, U64, elf, pod};

const SECTION_NAMES: &str = "\0.data\0.symtab\0.strtab\0";

pub fn wrap(path: &str, contents: &[u8], machine: Machine) -> Vec<u8> {
    let stem: String = path.bytes().map(|it| if it.is_ascii_alphanumeric() { char::from(it) } else { '_' }).collect();
    let (mut names, mut symbols) = (SECTION_NAMES.to_owned(), vec![Sym::default()]);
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
    let parts = [
        (0, elf::SHT_NULL, 0, &[][..]),
        (1, elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_WRITE, contents),
        (7, elf::SHT_SYMTAB, 0, pod::bytes_of_slice(&symbols)),
        (15, elf::SHT_STRTAB, 0, names.as_bytes()),
    ];
    let mut file = vec![0; size_of::<Header>() + parts.len() * size_of::<SectionHeader>()];
    for (index, (name, kind, flags, bytes)) in parts.into_iter().enumerate().skip(1) {
        let offset = file.len() as u64;
        file.extend(bytes);
        if let Ok((header, _)) =
            pod::from_bytes_mut::<SectionHeader>(&mut file[size_of::<Header>() + index * size_of::<SectionHeader>()..])
        {
            header.sh_name.set(LE, name);
            header.sh_type.set(LE, kind);
            header.sh_flags.set(LE, flags.into());
            header.sh_offset.set(LE, offset);
            header.sh_size.set(LE, bytes.len() as u64);
            header.sh_addralign.set(LE, 8);
            if kind == elf::SHT_SYMTAB {
                header.sh_link.set(LE, 3);
                header.sh_info.set(LE, 1);
            }
        }
    }
    if let Ok((header, _)) = pod::from_bytes_mut::<Header>(&mut file) {
        let ident = &mut header.e_ident;
        (ident.magic, ident.class, ident.data, ident.version) =
            (elf::ELFMAG, elf::ELFCLASS64, elf::ELFDATA2LSB, elf::EV_CURRENT);
        header.e_machine.set(LE, if machine == Machine::X86_64 { elf::EM_X86_64 } else { elf::EM_AARCH64 });
        header.e_shoff.set(LE, size_of::<Header>() as u64);
        header.e_shentsize.set(LE, size_of::<SectionHeader>() as u16);
        header.e_shnum.set(LE, parts.len() as u16);
        header.e_shstrndx.set(LE, 3);
    }
    file
}
