//! The host code that hands device images to their runtime before `main`.
//!
//! clang describes each kernel and variable in a weak symbol. Naming those symbols, rather than walking their section,
//! registers a template's kernel once however many files have it, keeps them all alive under `--gc-sections`, and lets
//! the two layouts of different clangs mix.

use crate::amdgpu::offload_bundle;
use crate::image::Image;
use ingot_linker_common::devices::{ENTRY_PREFIX, HIP_BUNDLE_PREFIX};
use std::collections::BTreeSet;
use std::fmt::Write;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryLayout {
    /// Up to clang 19.
    Short,
    Long,
}

pub fn cuda<'a>(fatbin: &[u8], names: impl Iterator<Item = &'a [u8]>) -> String {
    let data = format!("@fatbin = private constant {}, section \".nv_fatbin\", align 8", array(fatbin));
    format!("{data}\n{}{}", entry_list(names).0, include_str!("registration/cuda.ll"))
}

/// `references` are the names by which objects of clang's old driver know the bundle and its handle.
pub fn hip<'a>(
    bundle: &[u8],
    names: impl Iterator<Item = &'a [u8]>,
    references: impl Iterator<Item = &'a [u8]>,
) -> String {
    let alignment = offload_bundle::ALIGNMENT;
    let mut text =
        format!("@bundle = internal constant {}, section \".hip_fatbin\", align {alignment}\n", array(bundle));
    text.push_str("@handle = internal global ptr null\n");
    for name in references.collect::<BTreeSet<_>>() {
        let target = if name.starts_with(HIP_BUNDLE_PREFIX) { "bundle" } else { "handle" };
        let _ = writeln!(text, "@\"{}\" = hidden alias i8, ptr @{target}", escape(name));
    }
    let (entries, count) = entry_list(names);
    if count > 0 {
        text.push_str(&entries);
        text.push_str(include_str!("registration/hip.ll"));
    }
    text
}

pub fn openmp<'a>(images: &[Image], names: impl Iterator<Item = &'a [u8]>, layout: EntryLayout) -> String {
    let (mut text, count) = entry_list(names);
    let bounds = format!("ptr @table, ptr getelementptr (%entry, ptr @table, i64 {count})");
    let mut records = Vec::new();
    for (number, image) in images.iter().enumerate() {
        // The runtime needs no container. It is there for tools, such as `llvm-objdump --offloading`.
        let (container, start) = image.in_container();
        let _ = writeln!(
            text,
            "@image{number} = private constant {}, section \".llvm.offloading\", align 8",
            array(&container)
        );
        let at = |offset: usize| format!("ptr getelementptr (i8, ptr @image{number}, i64 {offset})");
        records.push(format!("[4 x ptr] [{}, {}, {bounds}]", at(start), at(start + image.bytes.len())));
    }
    let words = if layout == EntryLayout::Short { 4 } else { 7 };
    let images = images.len();
    let records = records.join(", ");
    format!(
        "%entry = type [{words} x i64]\n{text}\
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
