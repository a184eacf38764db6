//! `ingot nm`.

mod lines;
mod options;

pub use options::Arguments;

use crate::archive::{Archive, damaged, is_archive};
use crate::paths::{as_bytes, cannot_read};
use crate::symbols::Symbols;
use clap::Parser;
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use ingot_files::{Storage, print};
use object::read::archive::ArchiveFile;
use options::Format;
use rayon::prelude::*;
use std::ffi::OsString;
use std::path::Path;

pub fn run(words: Vec<OsString>) -> Result<()> {
    let arguments = Arguments::parse_from(words);
    Error::gather(arguments.files.iter().map(|path| list_file(path, &arguments))).map(drop)
}

fn list_file(path: &Path, arguments: &Arguments) -> Result<()> {
    let storage = Storage::default();
    let bytes = storage.open(path).map_err(|error| cannot_read(path, &error))?;
    if !is_archive(bytes) {
        let name = || path.display().to_string();
        let symbols = Symbols::read(bytes, arguments.dynamic, name)?
            .ok_or_else(|| Diagnostic::new(format!("{} is not an object file, bitcode or an archive", name())))?;
        return print(&list_object(symbols, as_bytes(path), None, arguments));
    }
    let archive = Archive::parse(path, bytes, &storage)?;
    if arguments.print_armap {
        print(&index_text(bytes).map_err(|error| damaged(path, error))?)?;
    }
    let texts = archive.members.par_iter().map(|member| {
        let symbols = Symbols::read(archive.contents(member)?, arguments.dynamic, || archive.describe(member))?;
        Ok(symbols.map(|symbols| list_object(symbols, as_bytes(path), Some(&member.name), arguments)))
    });
    let texts: Vec<Result<_>> = texts.collect();
    Error::gather(texts.into_iter().map(|text| print(&text?.unwrap_or_default()))).map(drop)
}

fn index_text(bytes: &[u8]) -> object::Result<Vec<u8>> {
    let file = ArchiveFile::parse(bytes)?;
    let mut text = Vec::new();
    let Some(symbols) = file.symbols()? else { return Ok(text) };
    for symbol in symbols {
        let symbol = symbol?;
        text.extend([symbol.name(), b" in ", file.member(symbol.offset())?.name(), b"\n"].concat());
    }
    Ok(if text.is_empty() { text } else { [b"Archive map\n", &text[..], b"\n"].concat() })
}

fn list_object(symbols: Symbols<'_>, file: &[u8], member: Option<&[u8]>, arguments: &Arguments) -> Vec<u8> {
    let format = arguments.format();
    let name = member.unwrap_or(file);
    if symbols.list.is_empty() && !arguments.quiet {
        Reporter::default().warn(&Diagnostic::new(format!("{} has no symbols", String::from_utf8_lossy(name))));
    }
    let mut text = Vec::new();
    let mut prefix = Vec::new();
    if arguments.print_file_name {
        prefix = match member {
            Some(member) if format == Format::Posix => [file, b"[", member, b"]: "].concat(),
            Some(member) => [file, b":", member, b": "].concat(),
            None => [file, b": "].concat(),
        };
    } else {
        if member.is_some() || arguments.files.len() > 1 && format != Format::Sysv {
            text = [b"\n", name, b":\n"].concat();
        }
        if format == Format::Sysv {
            text.extend([b"\n\nSymbols from ", name, b":\n\n", lines::sysv_heading(symbols.is_64_bit)].concat());
        }
    }
    let style = lines::Style { arguments, is_64_bit: symbols.is_64_bit, family: symbols.family };
    for symbol in arguments.select(symbols.list) {
        text.extend(&prefix);
        style.write(&symbol, &mut text);
    }
    text
}
