//! Builds a symbol table from a file's global records.

use super::SymbolTable;
use crate::{Error, Result};

pub(super) fn symbol_table(bytes: &[u8]) -> Result<SymbolTable<'_>> {
    Err(if super::is_bitcode(bytes) {
        Error::unsupported("module blocks")
    } else {
        Error::malformed("no magic number")
    })
}
