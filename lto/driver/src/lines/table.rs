//! Rewrites `.debug_line` with real line numbers and file checksums.
//!
//! A line program stores each row as a step from the one before, in as few bytes as possible, so a line cannot be
//! patched in place. The program is run instead, with two line registers: the placeholder that the old program has
//! reached, and the real line that the new one has. Each instruction that adds a row is encoded anew from the difference
//! of real lines. `DW_LNS_advance_line` only feeds the first register, and every other instruction is copied.
//!
//! So after each row, both programs agree in all registers but the line, which is the placeholder's real value.
//! Relocations lie only in copied bytes (the header and `DW_LNE_set_address`) and point only at a unit's start, which
//! is copied too, so the list of copied ranges is enough to move them.

use gimli::leb128::write::Leb128;
use gimli::{DW_LNE_end_sequence, DW_LNS_advance_line, DW_LNS_advance_pc, DW_LNS_copy, DW_LNS_fixed_advance_pc};
use gimli::{EndianSlice, LittleEndian, Reader};
use ingot_bitcode::write::Placeholders;

type Bytes<'a> = EndianSlice<'a, LittleEndian>;

const EXTENDED: u8 = 0;

#[derive(Default)]
pub struct Rewritten {
    pub bytes: Vec<u8>,
    /// The old and new offset of each range that was copied.
    copied_ranges: Vec<(u64, u64)>,
}

/// How one unit packs a step of address and line into a special opcode.
struct Encoding<'a> {
    line_base: i64,
    line_range: u8,
    /// The number of operands of each standard opcode. The special ones follow these.
    operand_counts: &'a [u8],
}

impl Rewritten {
    pub fn new(section: &[u8], placeholders: &Placeholders) -> Option<Self> {
        let mut rewritten = Self::default();
        let mut rest = Bytes::new(section, LittleEndian);
        while !rest.is_empty() {
            rewritten.add_unit(section, &mut rest, placeholders)?;
        }
        Some(rewritten)
    }

    /// Where a byte that was copied is now.
    pub fn moved(&self, offset: u64) -> u64 {
        let before = self.copied_ranges.partition_point(|&(old, _)| old <= offset);
        match self.copied_ranges[..before].last() {
            Some(&(old, new)) => offset - old + new,
            None => offset,
        }
    }

    fn add_unit(&mut self, section: &[u8], rest: &mut Bytes<'_>, placeholders: &Placeholders) -> Option<()> {
        let old_start = *rest;
        let start = self.bytes.len();
        let (length, format) = rest.read_initial_length().ok()?;
        let mut program = rest.split(length).ok()?;
        let version = program.read_u16().ok()?;
        program.skip(if version >= 5 { 2 } else { 0 }).ok()?;
        let header_length = program.read_length(format).ok()?;
        let mut header = program.split(header_length).ok()?;
        header.skip(if version >= 4 { 3 } else { 2 }).ok()?;
        let line_base = header.read_i8().ok()?.into();
        let line_range = header.read_u8().ok()?;
        if line_range == 0 {
            return None;
        }
        let standard_opcodes = header.read_u8().ok()?.checked_sub(1)?;
        let encoding =
            Encoding { line_base, line_range, operand_counts: header.slice().get(..standard_opcodes.into())? };

        self.copy(section, old_start, program);
        for at in start..self.bytes.len() {
            if let Some(stored) = self.bytes[at..].first_chunk_mut() {
                *stored = placeholders.checksum(stored).unwrap_or(*stored);
            }
        }
        self.add_program(section, program, &encoding, placeholders)?;
        let end = start + usize::from(format.initial_length_size());
        let width = usize::from(format.word_size());
        let length = (self.bytes.len() - end) as u64;
        self.bytes[end - width..end].copy_from_slice(&length.to_le_bytes()[..width]);
        Some(())
    }

    fn add_program(
        &mut self,
        section: &[u8],
        mut program: Bytes<'_>,
        encoding: &Encoding<'_>,
        placeholders: &Placeholders,
    ) -> Option<()> {
        let mut placeholder = 1i64;
        let mut written = 1i64;
        while !program.is_empty() {
            let start = program;
            let opcode = program.read_u8().ok()?;
            let special = opcode.checked_sub(encoding.operand_counts.len() as u8 + 1);
            let address_step = match special {
                Some(special) => {
                    placeholder += encoding.line_base + i64::from(special % encoding.line_range);
                    special / encoding.line_range
                }
                None if opcode == DW_LNS_copy.0 => 0,
                None if opcode == DW_LNS_advance_line.0 => {
                    placeholder = placeholder.checked_add(program.read_sleb128().ok()?)?;
                    continue;
                }
                None => {
                    if skip_operands(&mut program, opcode, encoding)? {
                        placeholder = 1;
                        written = 1;
                    }
                    self.copy(section, start, program);
                    continue;
                }
            };
            let line = i64::from(placeholders.line(placeholder.try_into().ok()?));
            encoding.add_row(&mut self.bytes, address_step, line - written)?;
            written = line;
        }
        Some(())
    }

    /// Copies what lies between the starts of two parts of the section.
    fn copy(&mut self, section: &[u8], from: Bytes<'_>, to: Bytes<'_>) {
        let whole = Bytes::new(section, LittleEndian);
        let from = from.offset_from(whole);
        let to = to.offset_from(whole);
        self.copied_ranges.push((from as u64, self.bytes.len() as u64));
        self.bytes.extend_from_slice(&section[from..to]);
    }
}

/// Says whether the instruction ends a sequence.
fn skip_operands(program: &mut Bytes<'_>, opcode: u8, encoding: &Encoding<'_>) -> Option<bool> {
    if opcode == EXTENDED {
        let length = program.read_uleb128().ok()?;
        return Some(program.split(length as usize).ok()?.first() == Some(&DW_LNE_end_sequence.0));
    }
    if opcode == DW_LNS_fixed_advance_pc.0 {
        program.skip(2).ok()?;
        return Some(false);
    }
    for _ in 0..encoding.operand_counts[usize::from(opcode) - 1] {
        program.skip_leb128().ok()?;
    }
    Some(false)
}

impl Encoding<'_> {
    fn special(&self, address_step: u8, line_step: i64) -> Option<u8> {
        let line = u8::try_from(line_step - self.line_base).ok().filter(|&line| line < self.line_range)?;
        address_step.checked_mul(self.line_range)?.checked_add(line)?.checked_add(self.operand_counts.len() as u8 + 1)
    }

    fn add_row(&self, out: &mut Vec<u8>, mut address_step: u8, mut line_step: i64) -> Option<()> {
        if self.special(0, line_step).is_none() {
            out.push(DW_LNS_advance_line.0);
            out.extend(Leb128::signed(line_step).bytes());
            line_step = 0;
        }
        if self.special(address_step, line_step).is_none() {
            out.push(DW_LNS_advance_pc.0);
            out.extend(Leb128::unsigned(address_step.into()).bytes());
            address_step = 0;
        }
        out.push(self.special(address_step, line_step)?);
        Some(())
    }
}
