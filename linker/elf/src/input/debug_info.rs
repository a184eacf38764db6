//! Finds the source line of a place in an object, for errors and maps.

use super::lines::Lines;
use super::object_file::{ObjectFile, Rela, SymbolSection, decompress};
use object::read::elf::SectionHeader as _;
use object::{LittleEndian as LE, elf};

/// To tell sections apart, each is given an address with its index above this many bits.
const SECTION_SHIFT: u32 = 32;

impl ObjectFile<'_> {
    /// `sum.c:12`
    pub fn source_line(&self, section: usize, offset: u64) -> Option<String> {
        let lines = self.lines.get_or_init(|| Box::new(self.read_lines().unwrap_or_default()));
        lines.find((section as u64) << SECTION_SHIFT | offset)
    }

    fn read_lines(&self) -> Option<Lines> {
        let programs = self.debug_section(b".debug_line")?;
        let strings = self.debug_section(b".debug_line_str").unwrap_or_default();
        Lines::read(&programs, &strings)
    }

    /// Its contents, relocated.
    fn debug_section(&self, name: &[u8]) -> Option<Vec<u8>> {
        let index = self.sections.iter().position(|section| self.section_name(section).is_ok_and(|it| it == name))?;
        let header = &self.sections[index];
        let applies_to = index as u32;
        let bytes = header.data(LE, self.bytes).ok()?;
        let is_compressed = header.sh_flags(LE) as u32 & elf::SHF_COMPRESSED != 0;
        let mut bytes = if is_compressed { decompress(bytes).ok()?.0 } else { bytes.to_vec() };
        for table in self.sections.iter().filter(|it| it.sh_type(LE) == elf::SHT_RELA && it.sh_info(LE) == applies_to) {
            for relocation in table.data_as_array::<Rela, _>(LE, self.bytes).ok()? {
                let symbol = relocation.r_sym(LE, false) as usize;
                let SymbolSection::Index(section) = self.symbol_section(symbol).ok()? else { continue };
                let offset = self.symbols[symbol].st_value.get(LE).wrapping_add_signed(relocation.r_addend.get(LE));
                let value = ((section as u64) << SECTION_SHIFT | offset).to_le_bytes();
                let width =
                    if matches!(relocation.r_type(LE, false), elf::R_X86_64_64 | elf::R_AARCH64_ABS64) { 8 } else { 4 };
                bytes
                    .get_mut(relocation.r_offset.get(LE) as usize..)?
                    .get_mut(..width)?
                    .copy_from_slice(&value[..width]);
            }
        }
        Some(bytes)
    }
}
