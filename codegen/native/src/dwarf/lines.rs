//! Each unit's files, and a sequence of lines for each function.

use super::fields::{block, file, subprogram};
use super::{DebugInfo, Result};
use crate::machine::{Assembled, Code, End};
use gimli::LineEncoding;
use gimli::write::{Address, FileId, FileInfo, LineProgram, LineString};
use ingot_bitcode::ir::{Body, LocationId, MdId, Node, NodeKind};

const MD5: u64 = 1;

impl DebugInfo<'_> {
    fn line_string(&mut self, node: &Node, field: usize, otherwise: &[u8]) -> LineString {
        LineString::new(self.text(node, field).unwrap_or(otherwise), self.encoding, &mut self.dwarf.line_strings)
    }

    pub(super) fn checksum(&self, file: &Node) -> Option<FileInfo> {
        let digits = self.text(file, file::CHECKSUM).filter(|_| file.number(file::CHECKSUM_KIND) == MD5)?;
        let md5 = u128::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?.to_be_bytes();
        Some(FileInfo { md5, ..FileInfo::default() })
    }

    pub(super) fn line_program(&mut self, file: &Node) -> LineProgram {
        let directory = self.line_string(file, file::DIRECTORY, b"");
        let name = self.line_string(file, file::NAME, b"<stdin>");
        LineProgram::new(self.encoding, LineEncoding::default(), directory, None, name, self.checksum(file))
    }

    pub(super) fn file(&mut self, unit: usize, id: MdId) -> Result<FileId> {
        if let Some(&known) = self.units[unit].files.get(&id) {
            return Ok(known);
        }
        let node = self.node(id)?;
        let directory =
            self.text(node, file::DIRECTORY).is_some().then(|| self.line_string(node, file::DIRECTORY, b""));
        let name = self.line_string(node, file::NAME, b"<stdin>");
        let checksum = self.checksum(node);
        let unit = &mut self.units[unit];
        unit.lacks_checksum |= checksum.is_none();
        let program = &mut self.dwarf.units.get_mut(unit.id).line_program;
        let directory = directory.map_or(program.default_directory(), |directory| program.add_directory(directory));
        Ok(*unit.files.entry(id).or_insert(program.add_file(name, directory, checksum)))
    }

    /// The file of a subprogram or a block.
    pub(super) fn file_of(&mut self, unit: usize, scope: &Node) -> Result<Option<FileId>> {
        let field = if scope.kind == NodeKind::Subprogram { subprogram::FILE } else { block::FILE };
        self.reference(scope, field).map(|file| self.file(unit, file)).transpose()
    }

    pub(super) fn add_lines(
        &mut self,
        unit: usize,
        function: &Node,
        body: &Body,
        start: Address,
        (blocks, code): (&Code, &Assembled),
    ) -> Result<()> {
        let Some(own_file) = self.file_of(unit, function)? else { return Ok(()) };
        let opening = [subprogram::SCOPE_LINE, subprogram::LINE].map(|field| function.number(field));
        // The offset, the file, the line, the column and the discriminator.
        let mut rows = vec![(0, (own_file, if opening[0] != 0 { opening[0] } else { opening[1] }, 0, 0))];
        let mut previous = None;
        let entered = entered_at(body, blocks, code);
        let mut prologue_end = None;
        for row in code.rows.iter().skip_while(|row| !has_line(body, row.location)) {
            let ends_prologue = prologue_end.is_none() && row.offset >= entered && has_line(body, row.location);
            if ends_prologue {
                prologue_end = Some(rows.len());
            }
            if previous.replace(row.location) == Some(row.location) && !ends_prologue {
                continue;
            }
            let (_, last) = rows[rows.len() - 1];
            let mut place = (last.0, 0, 0, 0);
            if let Some(location) = row.location.map(|id| body[id]) {
                let scope = self.node(self.own(location.scope))?;
                let discriminator =
                    if scope.kind == NodeKind::LexicalBlockFile { scope.number(block::DISCRIMINATOR) } else { 0 };
                place = (
                    self.file_of(unit, scope)?.unwrap_or(own_file),
                    location.line.into(),
                    location.column.into(),
                    discriminator,
                );
            }
            if place != last || rows.len() == 1 || ends_prologue {
                rows.push((row.offset, place));
            }
        }
        let program = &mut self.dwarf.units.get_mut(self.units[unit].id).line_program;
        program.begin_sequence(Some(start));
        let mut statement = None;
        for (index, (offset, (file, line, column, discriminator))) in rows.into_iter().enumerate() {
            let row = program.row();
            row.address_offset = offset.into();
            row.file = file;
            row.line = line;
            row.column = column;
            row.discriminator = discriminator;
            row.prologue_end = prologue_end == Some(index);
            row.is_statement = line != 0 && (statement.replace((file, line)) != Some((file, line)) || row.prologue_end);
            program.generate_row();
        }
        program.end_sequence(code.size.into());
        Ok(())
    }
}

fn has_line(body: &Body, location: Option<LocationId>) -> bool {
    location.is_some_and(|id| body[id].line != 0)
}

/// Where to look for the first line that runs. The entry may jump into a rotated loop before it has come to any.
fn entered_at(body: &Body, code: &Code, assembled: &Assembled) -> u32 {
    for pair in code.order.windows(2) {
        let block = &code.blocks[pair[0].index()];
        match block.end {
            _ if block.atoms.iter().any(|atom| has_line(body, atom.location)) => break,
            End::Jump(target) if target == pair[1] => {}
            End::Jump(target) if !has_line(body, block.end_location) => return assembled.offsets[target.index()],
            _ => break,
        }
    }
    0
}
