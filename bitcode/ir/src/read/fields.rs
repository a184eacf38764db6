//! Checked access to a record's fields, and to the tables that they index.

use crate::{Error, Result};

/// The fields of a record that have not been read yet.
pub(super) struct Fields<'a>(pub &'a [u64]);

impl<'a> Fields<'a> {
    #[inline]
    pub fn next(&mut self) -> Result<u64> {
        self.optional().ok_or_else(too_short)
    }

    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.next()? != 0)
    }

    pub fn take(&mut self, count: u64) -> Result<&'a [u64]> {
        self.0.split_off(..count as usize).ok_or_else(too_short)
    }

    pub fn rest(&mut self) -> &'a [u64] {
        std::mem::take(&mut self.0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fields that nothing has read belong to a newer format, and must not be dropped.
    pub fn finish(&self, what: &str, code: u32) -> Result<()> {
        if self.is_empty() { Ok(()) } else { Err(Error::unsupported(format!("extra fields in {what} record {code}"))) }
    }
}

fn too_short() -> Error {
    Error::malformed("a record is too short")
}

pub(super) fn bytes(fields: &[u64]) -> Box<[u8]> {
    fields.iter().map(|&field| field as u8).collect()
}

#[inline]
pub(super) fn lookup<T: Copy>(table: &[T], index: u64, what: &str) -> Result<T> {
    table.get(index as usize).copied().ok_or_else(|| Error::malformed(format!("reference to an undefined {what}")))
}
