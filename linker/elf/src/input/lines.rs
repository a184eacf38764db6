//! A DWARF line table, sorted for look-up. Debug information that cannot be read gives no lines.

use gimli::{AttributeValue, DebugLine, DebugLineOffset, DebugLineStr, EndianSlice, LineProgramHeader, LittleEndian};

type Reader<'a> = EndianSlice<'a, LittleEndian>;

#[derive(Default)]
pub struct Lines {
    files: Vec<String>,
    /// By address: an index into `files`, and a line. Line zero ends a run of code.
    rows: Vec<(u64, usize, u64)>,
}

impl Lines {
    /// Reads the relocated contents of `.debug_line` and `.debug_line_str`.
    pub fn read(programs: &[u8], strings: &[u8], address_size: u8) -> Option<Self> {
        let mut lines = Self::default();
        let mut offset = 0;
        while offset < programs.len() {
            let program = DebugLine::new(programs, LittleEndian)
                .program(DebugLineOffset(offset), address_size, None, None)
                .ok()?;
            let header = program.header();
            offset += header.unit_length() + usize::from(header.format().initial_length_size());
            let first_file = lines.files.len();
            for index in 0..=header.file_names().len() as u64 {
                lines.files.push(file_name(header, index, strings).unwrap_or_default());
            }
            let mut rows = program.rows();
            while let Some((_, row)) = rows.next_row().ok()? {
                let line = if row.end_sequence() { 0 } else { row.line().map_or(0, u64::from) };
                lines.rows.push((row.address(), first_file.saturating_add(row.file_index() as usize), line));
            }
        }
        lines.rows.sort_by_key(|&(address, _, line)| (address, line != 0));
        Some(lines)
    }

    /// `sum.c:12`
    pub fn find(&self, address: u64) -> Option<String> {
        let end = self.rows.partition_point(|&(start, ..)| start <= address);
        let &(_, file, line) = self.rows[..end].last()?;
        if line == 0 {
            return None;
        }
        Some(format!("{}:{line}", self.files.get(file)?))
    }
}

/// As the compiler was given it, without the folder that the compiler ran in.
fn file_name(header: &LineProgramHeader<Reader<'_>>, index: u64, strings: &[u8]) -> Option<String> {
    let text = |value: AttributeValue<Reader<'_>>| match value {
        AttributeValue::String(text) => Some(text.to_string_lossy().into_owned()),
        AttributeValue::DebugLineStrRef(offset) => {
            let text = DebugLineStr::new(strings, LittleEndian).get_str(offset).ok()?;
            Some(text.to_string_lossy().into_owned())
        }
        _ => None,
    };
    let file = header.file(index)?;
    let folder = if file.directory_index() == 0 { None } else { file.directory(header).and_then(text) };
    let folder = folder.unwrap_or_default();
    Some(std::path::Path::new(&folder).join(text(file.path_name())?).display().to_string())
}
