//! Tidies the location of a variable whose value is not known to its end.
//!
//! LLVM emits an empty piece only before a constant, so such a location ends in a zero that belongs to no piece. gdb
//! ignores that, but it is not DWARF. An attribute cannot shrink, so its length is spelled in more bytes instead.

use gimli::leb128::write::Leb128;
use gimli::{DW_OP_lit0, DW_OP_stack_value, Encoding, EndianSlice, LittleEndian, Operation, Reader};

const STRAY_ZERO: [u8; 2] = [DW_OP_lit0.0, DW_OP_stack_value.0];
/// Readers refuse a longer LEB128.
const MAX_LENGTH_BYTES: usize = 9;
const CONTINUES: u8 = 0x80;

/// `attribute` is a length and an expression. Anything unexpected is left alone.
pub fn trim(attribute: &mut [u8], encoding: Encoding) {
    let Some(kept) = part_to_keep(attribute, encoding) else { return };
    let length_bytes = attribute.len() - kept.len();
    if length_bytes > MAX_LENGTH_BYTES {
        return;
    }
    let length = Leb128::unsigned(kept.len() as u64);
    attribute.copy_within(kept, length_bytes);
    // The padding is high groups of zeros, so every byte but the last says that another follows.
    let padded = &mut attribute[..length_bytes];
    padded.fill(0);
    padded[..length.len()].copy_from_slice(length.bytes());
    for byte in &mut padded[..length_bytes - 1] {
        *byte |= CONTINUES;
    }
}

/// Nothing is kept of a lone empty piece: an empty location says the same, and every debugger knows it.
fn part_to_keep(attribute: &[u8], encoding: Encoding) -> Option<std::ops::Range<usize>> {
    let before_zero = attribute.strip_suffix(&STRAY_ZERO)?;
    let mut rest = EndianSlice::new(before_zero, LittleEndian);
    rest.skip_leb128().ok()?;
    let start = before_zero.len() - rest.len();
    let mut count = 0;
    let mut ends_in_piece = false;
    while !rest.is_empty() {
        ends_in_piece = matches!(Operation::parse(&mut rest, encoding).ok()?, Operation::Piece { .. });
        count += 1;
    }
    if !ends_in_piece {
        return None;
    }
    let end = if count == 1 { start } else { before_zero.len() };
    Some(start..end)
}
