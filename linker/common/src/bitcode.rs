//! Finds bitcode in inputs, and reads its symbols.

use crate::parse_error::{ParseError, ParseResult};
use ingot_bitcode::symtab::{SymbolTable, is_bitcode};
use object::LittleEndian as LE;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, SectionHeader as _, SectionTable};

/// The bitcode that an ELF object carries beside its machine code, from `-ffat-lto-objects` or from rustc.
pub fn embedded_bitcode(bytes: &[u8]) -> Option<&[u8]> {
    let sections: SectionTable<'_, FileHeader64<LE>> =
        FileHeader64::<LE>::parse(bytes).ok()?.sections(LE, bytes).ok()?;
    [&b".llvm.lto"[..], b".llvmbc"].into_iter().find_map(|name| {
        let (_, section) = sections.section_by_name(LE, name)?;
        section.data(LE, bytes).ok().filter(|data| is_bitcode(data))
    })
}

pub fn read_symbol_table(bytes: &[u8]) -> ParseResult<SymbolTable<'_>> {
    SymbolTable::read(bytes).map_err(|error| match error {
        ingot_bitcode::Error::Malformed(what) => ParseError::Damaged(what.into()),
        unsupported => ParseError::Unsupported(unsupported.to_string()),
    })
}
