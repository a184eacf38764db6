//! Edits an ELF object in place: cuts ranges out of a section, and adds symbols.

use object::elf::{self, FileHeader64, Rela64, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian as Le, Pod, U16, U32, U64, pod};
use std::ops::Range;

type Section = SectionHeader64<Le>;

/// Ranges of a section that are to go, in ascending order.
#[derive(Default)]
pub struct Cuts(Vec<Range<u64>>);

impl Cuts {
    /// `None` unless the range follows all others.
    pub fn add(&mut self, range: Range<u64>) -> Option<()> {
        if self.0.last().is_some_and(|last| last.end > range.start) {
            return None;
        }
        self.0.push(range);
        Some(())
    }

    /// Where a byte will be. `None` if it goes.
    pub fn moved(&self, offset: u64) -> Option<u64> {
        let mut moved = offset;
        for cut in self.0.iter().take_while(|cut| cut.start <= offset) {
            if offset < cut.end {
                return None;
            }
            moved -= cut.end - cut.start;
        }
        Some(moved)
    }
}

pub struct Editor<'a> {
    bytes: &'a mut Vec<u8>,
    sections: Vec<Section>,
    table_offset: usize,
    /// The indices of the section names and the symbol table.
    names: usize,
    symbols: usize,
}

impl<'a> Editor<'a> {
    pub fn open(bytes: &'a mut Vec<u8>) -> Option<Self> {
        let header = FileHeader64::<Le>::parse(&bytes[..]).ok()?;
        let sections = header.section_headers(Le, &bytes[..]).ok()?.to_vec();
        let table_offset = header.e_shoff(Le) as usize;
        let names = header.shstrndx(Le, &bytes[..]).ok()? as usize;
        let symbols = sections.iter().position(|section| section.sh_type(Le) == elf::SHT_SYMTAB)?;
        let has_plain_indices = sections.len() < usize::from(elf::SHN_LORESERVE);
        has_plain_indices.then_some(Self { bytes, sections, table_offset, names, symbols })
    }

    /// Looks from the end, where debug sections are.
    pub fn find(&self, name: &str) -> Option<usize> {
        let names = self.contents(self.names)?;
        self.sections.iter().rposition(|section| {
            let rest = names.get(section.sh_name(Le) as usize..).and_then(|text| text.strip_prefix(name.as_bytes()));
            rest.is_some_and(|rest| rest.first() == Some(&0))
        })
    }

    pub fn contents(&self, section: usize) -> Option<&[u8]> {
        self.bytes.get(self.extent(section)?)
    }

    pub fn contents_mut(&mut self, section: usize) -> Option<&mut [u8]> {
        let extent = self.extent(section)?;
        self.bytes.get_mut(extent)
    }

    /// The offsets into `target` that a range of a section refers to, in the order of the references.
    pub fn references(&self, section: usize, range: &Range<u64>, target: usize) -> Option<Vec<u64>> {
        let symbol = self.section_symbol(target)?;
        let mut found = Vec::new();
        for table in self.relocation_tables().filter(|&table| self.sections[table].sh_info(Le) as usize == section) {
            for relocation in self.records::<Rela64<Le>>(table)? {
                let place = relocation.r_offset.get(Le);
                if range.contains(&place) && relocation.r_sym(Le, false) == symbol {
                    found.push((place, relocation.r_addend.get(Le) as u64));
                }
            }
        }
        found.sort_unstable();
        Some(found.into_iter().map(|(_, offset)| offset).collect())
    }

    /// Removes ranges of a section with their relocations. A reference to an offset in one gets the symbol and addend
    /// that `redirect` gives it, where no symbol means the section's own.
    pub fn cut(
        &mut self,
        section: usize,
        cuts: &Cuts,
        redirect: impl Fn(u64) -> Option<(Option<u32>, u64)>,
    ) -> Option<()> {
        // There is none if nothing refers to the section.
        let own_symbol = self.section_symbol(section);
        for table in self.relocation_tables().collect::<Vec<_>>() {
            let patched = self.sections[table].sh_info(Le) as usize;
            // Code and data do not refer to debug info.
            if self.sections.get(patched)?.sh_flags(Le) & u64::from(elf::SHF_ALLOC) != 0 {
                continue;
            }
            let relocations: &mut [Rela64<Le>] = pod::slice_from_all_bytes_mut(self.contents_mut(table)?).ok()?;
            let mut kept = 0;
            for index in 0..relocations.len() {
                let mut relocation = relocations[index];
                if patched == section {
                    let Some(place) = cuts.moved(relocation.r_offset.get(Le)) else { continue };
                    relocation.r_offset.set(Le, place);
                }
                if let Some(own_symbol) = own_symbol
                    && relocation.r_sym(Le, false) == own_symbol
                {
                    let offset = relocation.r_addend.get(Le) as u64;
                    let (symbol, addend) = match cuts.moved(offset) {
                        Some(moved) => (None, moved),
                        None => redirect(offset)?,
                    };
                    relocation.set_r_info(Le, false, symbol.unwrap_or(own_symbol), relocation.r_type(Le, false));
                    relocation.r_addend.set(Le, addend as i64);
                }
                relocations[kept] = relocation;
                kept += 1;
            }
            self.place(table, self.extent(table)?.start, kept * size_of::<Rela64<Le>>())?;
        }
        let mut contents = self.contents_mut(section)?;
        for cut in cuts.0.iter().rev() {
            let length = contents.len().checked_sub(cut.end as usize)? + cut.start as usize;
            contents.copy_within(cut.end as usize.., cut.start as usize);
            contents = &mut contents[..length];
        }
        let length = contents.len();
        self.place(section, self.extent(section)?.start, length)
    }

    /// Adds hidden symbols, each undefined or at the start of a section, and returns the index of the first. Definitions
    /// are weak, as two of one name are in equal objects.
    pub fn add_symbols(&mut self, added: &[(String, Option<usize>)]) -> Option<u32> {
        let mut symbols = self.records::<Sym64<Le>>(self.symbols)?.to_vec();
        let first = symbols.len() as u32;
        if added.is_empty() {
            return Some(first);
        }
        let string_table = self.sections[self.symbols].sh_link(Le) as usize;
        let mut strings = self.contents(string_table)?.to_vec();
        for (name, section) in added {
            let binding = if section.is_some() { elf::STB_WEAK } else { elf::STB_GLOBAL };
            symbols.push(Sym64 {
                st_name: U32::new(Le, strings.len() as u32),
                st_info: binding << 4 | elf::STT_NOTYPE,
                st_other: elf::STV_HIDDEN,
                st_shndx: U16::new(Le, section.unwrap_or(0) as u16),
                st_value: U64::new(Le, 0),
                st_size: U64::new(Le, 0),
            });
            strings.extend(name.bytes().chain([0]));
        }
        self.bytes.reserve_exact(size_of_val(&symbols[..]) + strings.len() + 16);
        self.replace(self.symbols, pod::bytes_of_slice(&symbols))?;
        self.replace(string_table, &strings)?;
        Some(first)
    }

    /// Puts new contents at the end of the file.
    fn replace(&mut self, section: usize, contents: &[u8]) -> Option<()> {
        let start = self.bytes.len().next_multiple_of(8);
        self.bytes.resize(start, 0);
        self.bytes.extend_from_slice(contents);
        self.place(section, start, contents.len())
    }

    fn place(&mut self, section: usize, start: usize, length: usize) -> Option<()> {
        let header = self.sections.get_mut(section)?;
        header.sh_offset.set(Le, start as u64);
        header.sh_size.set(Le, length as u64);
        let stored = self.bytes.get_mut(self.table_offset + section * size_of::<Section>()..)?;
        stored.get_mut(..size_of::<Section>())?.copy_from_slice(pod::bytes_of(header));
        Some(())
    }

    fn section_symbol(&self, section: usize) -> Option<u32> {
        let symbols = self.records::<Sym64<Le>>(self.symbols)?;
        let is_it = |it: &Sym64<Le>| it.st_type() == elf::STT_SECTION && usize::from(it.st_shndx.get(Le)) == section;
        symbols.iter().position(is_it).map(|index| index as u32)
    }

    fn relocation_tables(&self) -> impl Iterator<Item = usize> {
        (0..self.sections.len()).filter(|&index| self.sections[index].sh_type(Le) == elf::SHT_RELA)
    }

    fn records<T: Pod>(&self, section: usize) -> Option<&[T]> {
        pod::slice_from_all_bytes(self.contents(section)?).ok()
    }

    fn extent(&self, section: usize) -> Option<Range<usize>> {
        let header = self.sections.get(section)?;
        let start = header.sh_offset(Le) as usize;
        Some(start..start.checked_add(header.sh_size(Le) as usize)?)
    }
}
