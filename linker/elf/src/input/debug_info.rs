//! Finds the source line of a place in an object, for errors and maps.

use super::lines::Lines;
use super::object_file::{ObjectFile, Rela, SymbolSection, decompress};
use crate::arch;
use crate::format::Format;
use ingot_linker_common::Machine;
use object::read::elf::SectionHeader as _;
use object::{LittleEndian as LE, elf};

/// The lines of an object whose loaded sections lie one after another.
#[derive(Default)]
pub struct ObjectLines {
    addresses: Vec<u64>,
    lines: Lines,
}

impl ObjectFile<'_> {
    /// `sum.c:12`
    pub fn source_line(&self, machine: Machine, section: usize, offset: u64) -> Option<String> {
        let ObjectLines { addresses, lines } =
            &**self.lines.get_or_init(|| Box::new(self.read_lines(machine).unwrap_or_default()));
        let address = addresses.get(section).filter(|&&address| address != 0)?;
        lines.find(address.wrapping_add(offset))
    }

    fn read_lines(&self, machine: Machine) -> Option<ObjectLines> {
        let mut addresses = Vec::new();
        let mut next = 1_u64;
        for section in self.sections {
            let is_loaded = section.sh_flags(LE) as u32 & elf::SHF_ALLOC != 0;
            addresses.push(if is_loaded { next } else { 0 });
            if is_loaded {
                next = next.checked_add(section.sh_size(LE))?.checked_add(1)?;
            }
        }
        let programs = self.debug_section(b".debug_line", machine, &addresses)?;
        let strings = self.debug_section(b".debug_line_str", machine, &addresses).unwrap_or_default();
        let lines = Lines::read(&programs, &strings, Format::of(machine).word as u8)?;
        Some(ObjectLines { addresses, lines })
    }

    /// Its contents, relocated.
    fn debug_section(&self, name: &[u8], machine: Machine, addresses: &[u64]) -> Option<Vec<u8>> {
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
                let (_, field) = arch::describe(machine, relocation.r_type(LE, false))?;
                let value = addresses[section].wrapping_add(offset);
                field.write(&mut bytes, relocation.r_offset.get(LE) as usize, value, 0).ok()?;
            }
        }
        Some(bytes)
    }
}
