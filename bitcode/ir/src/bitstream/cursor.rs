//! Reads the entries of one block. Nested blocks are stepped over, to be entered later or on another thread.

use super::encoding::{DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION, UNABBREVIATED};
use crate::{Error, Result};

type Abbreviation = Box<[Encoding]>;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// Where a block's contents lie, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub id: u32,
    code_width: u32,
    start: usize,
    pub end: usize,
}

pub enum Entry {
    Record,
    Block(Block),
    End,
}

/// A buffer that successive records are read into.
#[derive(Default)]
pub struct Record<'data> {
    pub code: u32,
    pub fields: Vec<u64>,
    pub blob: &'data [u8],
}

impl Record<'_> {
    pub fn text(&self) -> Vec<u8> {
        self.fields.iter().map(|&field| field as u8).collect()
    }
}

/// Abbreviations that every block of a kind starts with.
#[derive(Default)]
pub struct BlockInfo(Vec<(u32, Vec<Abbreviation>)>);

impl BlockInfo {
    pub fn read(bytes: &[u8], block: Block) -> Result<Self> {
        const SET_BLOCK_ID: u32 = 1;
        let none = Self::default();
        let mut cursor = Cursor::enter(bytes, block, &none);
        let mut info = Self::default();
        let mut record = Record::default();
        loop {
            let more = cursor.next_record(&mut record)?;
            if let Some((_, abbreviations)) = info.0.last_mut() {
                abbreviations.append(&mut cursor.local);
            }
            match record.fields.first() {
                _ if !more => return Ok(info),
                Some(&id) if record.code == SET_BLOCK_ID => info.0.push((id as u32, Vec::new())),
                _ => {}
            }
        }
    }
}

pub struct Cursor<'data, 'info> {
    bits: Bits<'data>,
    code_width: u32,
    inherited: &'info [Abbreviation],
    local: Vec<Abbreviation>,
}

impl<'data, 'info> Cursor<'data, 'info> {
    pub fn top_level(bytes: &'data [u8], offset: usize) -> Self {
        Self { bits: Bits { bytes, position: offset * 8 }, code_width: 2, inherited: &[], local: Vec::new() }
    }

    /// `bytes` is the stream in which `block` was found.
    pub fn enter(bytes: &'data [u8], block: Block, info: &'info BlockInfo) -> Self {
        let inherited = info.0.iter().find(|(id, _)| *id == block.id).map_or(&[][..], |(_, list)| list);
        let bits = Bits { bytes: &bytes[..block.end], position: block.start * 8 };
        Self { bits, code_width: block.code_width, inherited, local: Vec::new() }
    }

    /// Reads the block's next record, ignoring nested blocks. False at the block's end.
    pub fn next_record(&mut self, record: &mut Record<'data>) -> Result<bool> {
        loop {
            match self.next(record)? {
                Entry::Record => return Ok(true),
                Entry::End => return Ok(false),
                Entry::Block(_) => {}
            }
        }
    }

    pub fn next(&mut self, record: &mut Record<'data>) -> Result<Entry> {
        let entry = loop {
            match self.bits.fixed(self.code_width) {
                END_BLOCK => break Entry::End,
                ENTER_BLOCK => break Entry::Block(self.step_over_block()?),
                DEFINE_ABBREVIATION => self.local.push(self.bits.abbreviation()?),
                UNABBREVIATED => {
                    self.bits.unabbreviated(record)?;
                    break Entry::Record;
                }
                id => {
                    let index = (id - FIRST_ABBREVIATION) as usize;
                    let known = self.inherited.get(index).or_else(|| self.local.get(index - self.inherited.len()));
                    self.bits.abbreviated(known.ok_or_else(|| Error::malformed("undefined abbreviation"))?, record)?;
                    break Entry::Record;
                }
            }
        };
        if self.bits.position > self.bits.bytes.len() * 8 { Err(truncated()) } else { Ok(entry) }
    }

    fn step_over_block(&mut self) -> Result<Block> {
        let id = self.bits.vbr(8) as u32;
        let code_width = self.bits.vbr(4);
        self.bits.align();
        let length = self.bits.fixed(32) as usize * 4;
        let start = self.bits.position / 8;
        if !(2..=32).contains(&code_width) {
            return Err(Error::malformed("a block has an impossible code width"));
        }
        self.bits.position += length * 8;
        Ok(Block { id, code_width: code_width as u32, start, end: start + length })
    }

    /// Decodes the string lengths at the head of a metadata string table.
    pub fn vbr6_list(bytes: &[u8], count: u64) -> Result<Vec<u64>> {
        let mut bits = Bits { bytes, position: 0 };
        Ok((0..bits.plausible(count)?).map(|_| bits.vbr(6)).collect())
    }
}

fn truncated() -> Error {
    Error::malformed("the file is truncated")
}

/// Reads past the end give zeros; the cursor checks the position once per entry.
struct Bits<'data> {
    bytes: &'data [u8],
    position: usize,
}

impl<'data> Bits<'data> {
    #[inline]
    fn fixed(&mut self, width: u32) -> u64 {
        let byte = self.position / 8;
        let word = match self.bytes.get(byte..).and_then(<[u8]>::first_chunk) {
            Some(word) => u64::from_le_bytes(*word),
            None => self.last_word(byte),
        };
        let value = (word >> (self.position % 8)) & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    #[cold]
    fn last_word(&self, byte: usize) -> u64 {
        self.bytes.iter().skip(byte).rev().fold(0, |word, &next| word << 8 | u64::from(next))
    }

    #[inline]
    fn vbr(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let mut value = 0;
        let mut shift = 0;
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            shift += width - 1;
            if chunk & more == 0 || shift >= 64 {
                return value;
            }
        }
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    /// Refuses a count of items that could not fit in what is left, before anything is sized by it.
    fn plausible(&self, count: u64) -> Result<usize> {
        let left = (self.bytes.len() * 8).saturating_sub(self.position);
        if count <= left as u64 { Ok(count as usize) } else { Err(truncated()) }
    }

    fn length(&mut self, width: u32) -> Result<usize> {
        let count = self.vbr(width);
        self.plausible(count)
    }

    fn abbreviation(&mut self) -> Result<Abbreviation> {
        let invalid = || Error::malformed("invalid abbreviation");
        let mut encodings = Vec::new();
        for _ in 0..self.length(5)? {
            encodings.push(match self.fixed(1) {
                1 => Encoding::Literal(self.vbr(8)),
                _ => match self.fixed(3) {
                    kind @ (1 | 2) => match (kind, self.vbr(5)) {
                        (_, 0) => Encoding::Literal(0),
                        (1, width @ 1..=32) => Encoding::Fixed(width as u32),
                        (2, width @ 2..=32) => Encoding::Vbr(width as u32),
                        _ => return Err(invalid()),
                    },
                    3 => Encoding::Array,
                    4 => Encoding::Char6,
                    5 => Encoding::Blob,
                    _ => return Err(invalid()),
                },
            });
        }
        let scalar = |encoding: &Encoding| !matches!(encoding, Encoding::Array | Encoding::Blob);
        let head = match &encodings[..] {
            [head @ .., Encoding::Array, element] if scalar(element) => head,
            [head @ .., Encoding::Blob] | head => head,
        };
        if head.is_empty() || !head.iter().all(scalar) { Err(invalid()) } else { Ok(encodings.into()) }
    }

    fn unabbreviated(&mut self, record: &mut Record<'data>) -> Result<()> {
        record.code = self.vbr(6) as u32;
        let count = self.length(6)?;
        record.blob = &[];
        record.fields.clear();
        record.fields.extend((0..count).map(|_| self.vbr(6)));
        Ok(())
    }

    #[inline]
    fn scalar(&mut self, encoding: Encoding) -> u64 {
        match encoding {
            Encoding::Literal(value) => value,
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Vbr(width) => self.vbr(width),
            _ => u64::from(CHAR6[self.fixed(6) as usize]),
        }
    }

    fn abbreviated(&mut self, encodings: &[Encoding], record: &mut Record<'data>) -> Result<()> {
        record.code = self.scalar(encodings[0]) as u32;
        record.blob = &[];
        record.fields.clear();
        for &encoding in &encodings[1..] {
            match encoding {
                Encoding::Array => {
                    let count = self.length(6)?;
                    let element = encodings[encodings.len() - 1];
                    record.fields.extend((0..count).map(|_| self.scalar(element)));
                    break;
                }
                Encoding::Blob => {
                    let length = self.length(6)?;
                    self.align();
                    let start = self.position / 8;
                    record.blob = self.bytes.get(start..start + length).ok_or_else(truncated)?;
                    self.position += length * 8;
                    self.align();
                }
                _ => record.fields.push(self.scalar(encoding)),
            }
        }
        Ok(())
    }
}
