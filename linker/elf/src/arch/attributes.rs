//! Build attributes, in which objects for Arm and RISC-V say what processor and conventions they were compiled for.
//!
//! A section holds, for each vendor, a list of tags with numbers or strings. The output gets one list for all inputs.

use crate::number::put_uleb128;
use gimli::{EndianSlice, LittleEndian, Reader as _};
use ingot_diagnostics::Result;
use ingot_linker_common::ParseError;
use std::collections::BTreeMap;

const FORMAT_VERSION: u8 = b'A';
/// Its attributes hold for the whole file. Those for single sections and symbols are obsolete.
const TAG_FILE: u8 = 1;
/// On Arm it has a number and then a string.
const TAG_COMPATIBILITY: u64 = 32;

/// What the inputs together say about the output.
#[derive(Default)]
pub struct Abi {
    /// `e_flags`
    pub flags: u32,
    /// The contents of the section of attributes.
    pub attributes: Vec<u8>,
    pub arm: super::arm::Features,
}

/// What one object says.
pub struct Declaration<'a> {
    pub file: &'a str,
    pub flags: u32,
    pub section: &'a [u8],
    /// Without code, an object follows no calling convention.
    pub has_code: bool,
}

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub numbers: BTreeMap<u64, u64>,
    pub strings: BTreeMap<u64, Vec<u8>>,
}

impl Attributes {
    pub fn read(declaration: &Declaration<'_>, vendor: &str, is_string: fn(u64) -> bool) -> Result<Self> {
        let damaged = |_| ParseError::from("its build attributes cannot be read").in_file(declaration.file);
        Self::parse(declaration.section, vendor, is_string).map_err(damaged)
    }

    pub fn number(&self, tag: u64) -> u64 {
        self.numbers.get(&tag).copied().unwrap_or(0)
    }

    fn parse(section: &[u8], vendor: &str, is_string: fn(u64) -> bool) -> gimli::Result<Self> {
        let mut attributes = Self::default();
        let mut rest = EndianSlice::new(section.strip_prefix(&[FORMAT_VERSION]).unwrap_or_default(), LittleEndian);
        while !rest.is_empty() {
            // Both kinds of length count from the start of their own headers.
            let length = rest.read_u32()?.wrapping_sub(4);
            let mut part = rest.split(length as usize)?;
            if part.read_null_terminated_slice()?.slice() != vendor.as_bytes() {
                continue;
            }
            while !part.is_empty() {
                let scope = part.read_u8()?;
                let length = part.read_u32()?.wrapping_sub(5);
                let mut list = part.split(length as usize)?;
                while scope == TAG_FILE && !list.is_empty() {
                    let tag = list.read_uleb128()?;
                    if tag == TAG_COMPATIBILITY && is_string(tag) {
                        list.read_uleb128()?;
                        list.read_null_terminated_slice()?;
                    } else if is_string(tag) {
                        attributes.strings.insert(tag, list.read_null_terminated_slice()?.to_vec());
                    } else {
                        attributes.numbers.insert(tag, list.read_uleb128()?);
                    }
                }
            }
        }
        Ok(attributes)
    }

    /// Empty if there are none.
    pub fn encode(&self, vendor: &str) -> Vec<u8> {
        let mut tags: Vec<u64> = self.numbers.keys().chain(self.strings.keys()).copied().collect();
        tags.sort_unstable();
        let mut list = Vec::new();
        for tag in tags {
            put_uleb128(&mut list, tag);
            match self.strings.get(&tag) {
                Some(text) => list.extend(text.iter().chain(&[0])),
                None => put_uleb128(&mut list, self.number(tag)),
            }
        }
        if list.is_empty() {
            return list;
        }
        let list_length = list.len() as u32 + 5;
        let part_length = list_length + vendor.len() as u32 + 5;
        let part = [&part_length.to_le_bytes(), vendor.as_bytes(), &[0, TAG_FILE], &list_length.to_le_bytes(), &list];
        [&[FORMAT_VERSION], &part.concat()[..]].concat()
    }
}
