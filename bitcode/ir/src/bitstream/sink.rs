//! Writes blocks and records.

use super::encoding::{DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION, UNABBREVIATED};

const TOP_LEVEL_CODE_WIDTH: u32 = 2;
const CODE_WIDTH: u32 = 4;

#[derive(Default)]
pub struct Sink {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
    depth: u32,
    /// How many abbreviations the open block has defined.
    abbreviations: u64,
}

impl Sink {
    pub fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }

    #[inline]
    pub fn fixed(&mut self, value: u64, width: u32) {
        self.pending |= value << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    #[inline]
    pub fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        if self.pending_bits > 0 {
            self.fixed(0, 32 - self.pending_bits);
        }
    }

    fn entry(&mut self, id: u64) {
        self.fixed(id, if self.depth == 0 { TOP_LEVEL_CODE_WIDTH } else { CODE_WIDTH });
    }

    pub fn block<T>(&mut self, id: u32, contents: impl FnOnce(&mut Self) -> T) -> T {
        self.entry(ENTER_BLOCK);
        self.vbr(id.into(), 8);
        self.vbr(CODE_WIDTH.into(), 4);
        self.align();
        self.fixed(0, 32);
        let start = self.bytes.len();
        let outer_abbreviations = std::mem::take(&mut self.abbreviations);
        self.depth += 1;
        let result = contents(self);
        self.entry(END_BLOCK);
        self.align();
        self.depth -= 1;
        self.abbreviations = outer_abbreviations;
        let words = ((self.bytes.len() - start) / 4) as u32;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
        result
    }

    pub fn record(&mut self, code: u32, fields: &[u64]) {
        self.record_from(code, fields.iter().copied());
    }

    pub fn text_record(&mut self, code: u32, text: &[u8]) {
        self.record_from(code, text.iter().map(|&byte| byte.into()));
    }

    fn record_from(&mut self, code: u32, fields: impl ExactSizeIterator<Item = u64>) {
        self.entry(UNABBREVIATED);
        self.vbr(code.into(), 6);
        self.vbr(fields.len() as u64, 6);
        for field in fields {
            self.vbr(field, 6);
        }
    }

    /// Defines an abbreviation for [`Self::bytes_record`] in the open block.
    pub fn define_bytes_record(&mut self, code: u32) -> u64 {
        self.define(&[Encoding::Literal(code.into()), Encoding::Array, Encoding::Fixed(8)])
    }

    pub fn bytes_record(&mut self, abbreviation: u64, bytes: &[u8]) {
        self.entry(abbreviation);
        self.vbr(bytes.len() as u64, 6);
        for &byte in bytes {
            self.fixed(byte.into(), 8);
        }
    }

    /// Each call uses up one of the block's twelve abbreviations.
    pub fn blob_record(&mut self, code: u32, fields: &[u64], blob: &[u8]) {
        let mut encodings = vec![Encoding::Literal(code.into())];
        encodings.extend(fields.iter().map(|_| Encoding::Vbr(6)));
        encodings.push(Encoding::Blob);
        let abbreviation = self.define(&encodings);
        self.entry(abbreviation);
        for &field in fields {
            self.vbr(field, 6);
        }
        self.vbr(blob.len() as u64, 6);
        self.align();
        self.bytes.extend_from_slice(blob);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    fn define(&mut self, encodings: &[Encoding]) -> u64 {
        self.entry(DEFINE_ABBREVIATION);
        self.vbr(encodings.len() as u64, 5);
        for &encoding in encodings {
            let (kind, width) = match encoding {
                Encoding::Literal(value) => {
                    self.fixed(1, 1);
                    self.vbr(value, 8);
                    continue;
                }
                Encoding::Fixed(width) => (1, Some(width)),
                Encoding::Vbr(width) => (2, Some(width)),
                Encoding::Array => (3, None),
                Encoding::Char6 => (4, None),
                Encoding::Blob => (5, None),
            };
            self.fixed(kind << 1, 4);
            if let Some(width) = width {
                self.vbr(width.into(), 5);
            }
        }
        self.abbreviations += 1;
        FIRST_ABBREVIATION + self.abbreviations - 1
    }
}
