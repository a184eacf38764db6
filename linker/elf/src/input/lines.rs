//! The source lines of an object's code, for errors and maps. Debug information that cannot be read gives none.

use super::object_file::{Home, ObjectFile, Rela, decompress};
use gimli::{AttributeValue, DebugLine, DebugLineOffset, EndianSlice, LineProgramHeader, LittleEndian};
use object::read::elf::SectionHeader as _;
use object::{LittleEndian as LE, elf};

/// To tell sections apart, each is given an address with its index above this many bits.
const SECTION_SHIFT: u32 = 32;

type Reader<'a> = EndianSlice<'a, LittleEndian>;

#[derive(Default)]
pub struct Lines {
    files: Vec<String>,
    /// By address: an index into `files`, and a line. Line zero ends a run of code.
    rows: Vec<(u64, usize, u64)>,
}

impl ObjectFile<'_> {
    /// `sum.c:12`
    pub fn source_line(&self, section: usize, offset: u64) -> Option<String> {
        let Lines { files, rows } = &**self.lines.get_or_init(|| Box::new(self.read_lines().unwrap_or_default()));
        let address = (section as u64) << SECTION_SHIFT | offset;
        let &(_, file, line) = rows[..rows.partition_point(|&(start, ..)| start <= address)].last()?;
        files.get(file).filter(|_| line != 0).map(|file| format!("{file}:{line}"))
    }

    fn read_lines(&self) -> Option<Lines> {
        let programs = self.debug_section(b".debug_line")?;
        let strings = self.debug_section(b".debug_line_str").unwrap_or_default();
        let mut lines = Lines::default();
        let mut offset = 0;
        while offset < programs.len() {
            let program =
                DebugLine::new(&programs, LittleEndian).program(DebugLineOffset(offset), 8, None, None).ok()?;
            let header = program.header();
            offset += header.unit_length() + usize::from(header.format().initial_length_size());
            let first_file = lines.files.len();
            lines.files.extend(
                (0..=header.file_names().len() as u64).map(|it| file_name(header, it, &strings).unwrap_or_default()),
            );
            let mut rows = program.rows();
            while let Some((_, row)) = rows.next_row().ok()? {
                let line = row.line().filter(|_| !row.end_sequence()).map_or(0, u64::from);
                lines.rows.push((row.address(), first_file.saturating_add(row.file_index() as usize), line));
            }
        }
        lines.rows.sort_by_key(|&(address, _, line)| (address, line != 0));
        Some(lines)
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
                let Home::Section(section) = self.home(symbol).ok()? else { continue };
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

/// As the compiler was given it, without the folder that the compiler ran in.
fn file_name(header: &LineProgramHeader<Reader<'_>>, index: u64, strings: &[u8]) -> Option<String> {
    let text = |value: AttributeValue<Reader<'_>>| match value {
        AttributeValue::String(text) => Some(text.to_string_lossy().into_owned()),
        AttributeValue::DebugLineStrRef(offset) => {
            Some(String::from_utf8_lossy(super::object_file::string_at(strings, offset.0 as u32).ok()?).into_owned())
        }
        _ => None,
    };
    let file = header.file(index)?;
    let folder = file.directory(header).filter(|_| file.directory_index() != 0).and_then(text).unwrap_or_default();
    Some(std::path::Path::new(&folder).join(text(file.path_name())?).display().to_string())
}
