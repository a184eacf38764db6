//! Little-endian and variable-length numbers, read with bounds checks and appended to buffers.

use gimli::leb128::write::Leb128;
use gimli::{EndianSlice, LittleEndian, leb128};
use ingot_linker_common::ParseResult;

pub trait Append {
    fn u16(&mut self, value: u16);
    fn u32(&mut self, value: u32);
    fn u32s(&mut self, values: &[u32]);
    fn u64(&mut self, value: u64);
    fn uleb(&mut self, value: u64);
    fn sleb(&mut self, value: i64);
    fn c_string(&mut self, text: &[u8]);
    fn align(&mut self, alignment: usize);
    fn set_u32(&mut self, offset: usize, value: u32);
}

impl Append for Vec<u8> {
    fn u16(&mut self, value: u16) {
        self.extend(value.to_le_bytes());
    }

    fn u32(&mut self, value: u32) {
        self.extend(value.to_le_bytes());
    }

    fn u32s(&mut self, values: &[u32]) {
        for &value in values.iter() {
            self.u32(value);
        }
    }

    fn u64(&mut self, value: u64) {
        self.extend(value.to_le_bytes());
    }

    fn uleb(&mut self, value: u64) {
        self.extend(Leb128::unsigned(value).bytes());
    }

    fn sleb(&mut self, value: i64) {
        self.extend(Leb128::signed(value).bytes());
    }

    fn c_string(&mut self, text: &[u8]) {
        self.extend_from_slice(text);
        self.push(0);
    }

    fn align(&mut self, alignment: usize) {
        self.resize(self.len().next_multiple_of(alignment), 0);
    }

    fn set_u32(&mut self, offset: usize, value: u32) {
        self[offset..][..4].copy_from_slice(&value.to_le_bytes());
    }
}

/// The text before the first NUL, or all of it.
pub fn before_nul(bytes: &[u8]) -> &[u8] {
    std::ffi::CStr::from_bytes_until_nul(bytes).map_or(bytes, |text| text.to_bytes())
}

pub struct Cursor<'a> {
    bytes: &'a [u8],
    pub position: usize,
}

impl<'a> Cursor<'a> {
    pub fn at(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    pub fn take(&mut self, count: usize) -> ParseResult<&'a [u8]> {
        let taken = self.bytes.get(self.position..).and_then(|rest| rest.get(..count)).ok_or("a field is cut off")?;
        self.position += count;
        Ok(taken)
    }

    /// A number of one to eight bytes.
    pub fn unsigned(&mut self, size: usize) -> ParseResult<u64> {
        let mut bytes = [0; 8];
        bytes[..size].copy_from_slice(self.take(size)?);
        Ok(u64::from_le_bytes(bytes))
    }

    pub fn signed(&mut self, size: usize) -> ParseResult<i64> {
        Ok(sign_extend(self.unsigned(size)?, size as u32 * 8))
    }

    pub fn uleb(&mut self) -> ParseResult<u64> {
        let rest = self.bytes.get(self.position..).unwrap_or_default();
        let mut reader = EndianSlice::new(rest, LittleEndian);
        let value = leb128::read::unsigned(&mut reader).map_err(|_| "a number is cut off or too long")?;
        self.position += rest.len() - reader.len();
        Ok(value)
    }

    pub fn c_string(&mut self) -> ParseResult<&'a [u8]> {
        let text = before_nul(self.bytes.get(self.position..).unwrap_or_default());
        self.take(text.len() + 1).map(|_| text)
    }
}

pub fn sign_extend(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}
