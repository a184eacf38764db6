//! Writes tables of fixed-size entries. The linker makes each entry in its 64-bit form, and here it takes the output's.

use crate::format::Format;
use crate::input::Rela;
use object::{I32, LittleEndian as LE, U32, U64, elf, pod};

/// Fills `out` with values of one size.
pub fn put_all<T: object::Pod>(out: &mut [u8], values: impl IntoIterator<Item = T>) {
    for (place, value) in out.chunks_exact_mut(size_of::<T>()).zip(values) {
        place.copy_from_slice(pod::bytes_of(&value));
    }
}

pub fn put_words(format: Format, out: &mut [u8], words: impl Iterator<Item = u64>) {
    if format.is_wide() {
        put_all(out, words.map(|word| U64::new(LE, word)));
    } else {
        put_all(out, words.map(|word| U32::new(LE, word as u32)));
    }
}

pub fn put_symbols(format: Format, out: &mut [u8], symbols: impl Iterator<Item = elf::Sym64<LE>>) {
    if format.is_wide() { put_all(out, symbols) } else { put_all(out, symbols.map(|it| it.narrow())) }
}

/// Without addends, it is for the caller to put them in the places that the relocations apply to.
pub fn put_relocations(format: Format, out: &mut [u8], relocations: impl Iterator<Item = Rela>) {
    if format.is_wide() {
        put_all(out, relocations);
    } else if format.has_addends {
        put_all(out, relocations.map(|it| it.narrow()));
    } else {
        put_all(
            out,
            relocations.map(|it| it.narrow()).map(|it| elf::Rel32 { r_offset: it.r_offset, r_info: it.r_info }),
        );
    }
}

pub fn append<T: Entry>(format: Format, bytes: &mut Vec<u8>, entry: &T) {
    if format.is_wide() {
        bytes.extend(pod::bytes_of(entry));
    } else {
        bytes.extend(pod::bytes_of(&entry.narrow()));
    }
}

/// A structure of 64-bit ELF that has a 32-bit counterpart.
pub trait Entry: object::Pod {
    type Narrow: object::Pod;
    fn narrow(&self) -> Self::Narrow;
}

fn low(word: U64<LE>) -> U32<LE> {
    U32::new(LE, word.get(LE) as u32)
}

/// Lists the fields that are the same in both forms, and those that are words.
macro_rules! entries {
    ($($wide:ident => $narrow:ident { $($same:ident),*; $($word:ident),* })*) => {$(
        impl Entry for elf::$wide<LE> {
            type Narrow = elf::$narrow<LE>;

            fn narrow(&self) -> Self::Narrow {
                elf::$narrow { $($same: self.$same,)* $($word: low(self.$word),)* }
            }
        }
    )*};
}

entries! {
    FileHeader64 => FileHeader32 {
        e_ident, e_type, e_machine, e_version, e_flags, e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;
        e_entry, e_phoff, e_shoff
    }
    ProgramHeader64 => ProgramHeader32 { p_type, p_flags; p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align }
    SectionHeader64 => SectionHeader32 {
        sh_name, sh_type, sh_link, sh_info;
        sh_flags, sh_addr, sh_offset, sh_size, sh_addralign, sh_entsize
    }
    Sym64 => Sym32 { st_name, st_info, st_other, st_shndx; st_value, st_size }
    CompressionHeader64 => CompressionHeader32 { ch_type; ch_size, ch_addralign }
}

impl Entry for Rela {
    type Narrow = elf::Rela32<LE>;

    fn narrow(&self) -> Self::Narrow {
        elf::Rela32 {
            r_offset: low(self.r_offset),
            r_info: U32::new(LE, self.r_sym(LE, false) << 8 | self.r_type(LE, false)),
            r_addend: I32::new(LE, self.r_addend.get(LE) as i32),
        }
    }
}
