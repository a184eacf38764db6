//! The host code that hands device images to their runtime before `main`.
//!
//! clang describes each kernel and variable in a weak symbol. Naming those symbols, rather than walking their section,
//! registers a template's kernel once however many files have it, keeps them all alive under `--gc-sections`, and lets
//! the two layouts of different clangs mix.

use ingot_bitcode::ir::Context;
use ingot_bitcode::symtab::{Resolution, SymbolTable};
use ingot_bitcode::{text, write};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_driver::Backend;
use ingot_linker_common::devices::ENTRY_PREFIX;
use ingot_lto_interface::{Input, OutputKind, Request};
use std::collections::BTreeSet;
use std::fmt::{Display, Write};

pub fn cuda<'a>(fatbin: &[u8], names: impl Iterator<Item = &'a [u8]>) -> String {
    let data = format!("@fatbin = private constant {}, section \".nv_fatbin\", align 8", array(fatbin));
    format!("{data}\n{}{}", entry_list(names).0, include_str!("registration/cuda.ll"))
}

pub fn openmp<'a>(images: &[Vec<u8>], names: impl Iterator<Item = &'a [u8]>) -> String {
    let (mut text, count) = entry_list(names);
    let bounds = format!("ptr @table, ptr getelementptr (%entry, ptr @table, i64 {count})");
    let mut records = Vec::new();
    for (number, image) in images.iter().enumerate() {
        let _ = writeln!(text, "@image{number} = private constant {}, align 8", array(image));
        let end = format!("getelementptr (i8, ptr @image{number}, i64 {})", image.len());
        records.push(format!("[4 x ptr] [ptr @image{number}, ptr {end}, {bounds}]"));
    }
    let images = images.len();
    let records = records.join(", ");
    format!(
        "%entry = type [7 x i64]\n{text}\
         @table = internal global [{count} x %entry] zeroinitializer, align 8\n\
         @images = internal global [{images} x [4 x ptr]] [{records}]\n\
         @descriptor = internal global {{ i32, ptr, ptr, ptr }} {{ i32 {images}, ptr @images, {bounds} }}\n{}",
        include_str!("registration/openmp.ll")
    )
}

/// `@entries`, which ends with a null, and their number.
fn entry_list<'a>(names: impl Iterator<Item = &'a [u8]>) -> (String, usize) {
    let symbols: BTreeSet<String> =
        names.map(|name| format!("@\"{}\"", escape(&[ENTRY_PREFIX, name].concat()))).collect();
    let declarations: String = symbols.iter().map(|symbol| symbol.clone() + " = external hidden global i8\n").collect();
    let pointers: String = symbols.iter().flat_map(|symbol| ["ptr ", symbol, ", "]).collect();
    (
        format!("{declarations}@entries = private constant [{} x ptr] [{pointers}ptr null]\n", symbols.len() + 1),
        symbols.len(),
    )
}

fn array(bytes: &[u8]) -> String {
    format!("[{} x i8] c\"{}\"", bytes.len(), escape(bytes))
}

fn escape(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => {
                let _ = write!(text, "\\{byte:02X}");
            }
        }
    }
    text
}

/// Returns native objects.
pub fn compile(backend: &Backend<'_>, language: &str, triple: &str, source: &str) -> Result<Vec<Vec<u8>>> {
    let name = format!("{language}-registration");
    let broken = |error: &dyn Display| {
        Diagnostic::new(format!("internal error in {name}: {error}")).remedy("please report this")
    };
    let context = Context::default();
    let source = format!("source_filename = \"{name}\"\ntarget triple = \"{triple}\"\n{source}");
    let module =
        text::parse(&context, source.as_bytes(), &text::Defaults::default()).map_err(|error| broken(&error))?;
    let bytes = &write::write_module(&context, &module);
    let table = &SymbolTable::read(bytes).map_err(|error| broken(&error))?;
    let resolutions = &vec![Resolution::default(); table.symbols.len()];
    let inputs = vec![Input { name: &name, bytes, table, resolutions, comdats_kept: &[] }];
    let request = Request { inputs, strip_debug: true, bounded_sections: &[], placements: &[] };
    Ok(backend
        .for_part(&name)
        .compile(&request, OutputKind::SharedLibrary)?
        .into_iter()
        .map(|object| object.bytes)
        .collect())
}
