//! Optimizes Rust's standard library for size if the program around it was compiled so.
//!
//! The library comes compiled for speed, whatever the user asks. Any other file was compiled as its user wanted, and stays so.

use crate::engine::{Program, Source};
use crate::session::Session;
use ingot_bitcode::ir::{Attr, Attribute, GlobalId, Slot};

const STANDARD_CRATES: &str = "addr2line adler2 alloc cfg_if core gimli hashbrown libc memchr miniz_oxide object \
    panic_abort panic_unwind rustc_demangle std std_detect unwind";
/// Compilers add a few functions of their own, without the attribute.
const MIN_PERCENT: u64 = 90;

pub fn inherit_size(program: &mut Program<'_>, session: &mut Session<'_>) {
    let is_standard: Vec<bool> = program.sources.iter().map(is_of_standard_library).collect();
    if !is_standard.contains(&true) {
        return;
    }
    let (library, own): (Vec<GlobalId>, Vec<GlobalId>) =
        program.functions().into_iter().partition(|&id| is_standard[program.origin(id).0 as usize]);
    let length = |&id: &GlobalId| program.summary(id).map_or(0, |summary| u64::from(summary.length));
    let total: u64 = own.iter().map(length).sum();
    let is_common = |&kind: &Attr| {
        let marked: u64 = own.iter().filter(|&&id| program.function_attributes(id).has(kind)).map(length).sum();
        marked > 0 && 100 * marked >= MIN_PERCENT * total
    };
    let kinds: Vec<Attr> = [Attr::OptimizeForSize, Attr::MinSize].into_iter().filter(is_common).collect();
    for id in library {
        let is_new = kinds.iter().any(|&kind| !program.function_attributes(id).has(kind));
        if !is_new || !program.is_transparent(id) || !session.may_change(program, id) {
            continue;
        }
        let old = program.interface(id).attributes;
        let flags = kinds.iter().map(|&kind| Attribute::Flag(kind));
        program.interface_mut(id).attributes =
            program.context.edit_attributes(old, Slot::Function, |it| it.extend(flags));
        session.note("functions optimized for size", || format!("optimized {} for size", program.display_name(id)));
    }
}

/// rustc names a module `CRATE.HASH-cgu.N`.
fn is_of_standard_library(source: &Source) -> bool {
    let Ok(name) = str::from_utf8(&source.header.source_filename) else { return false };
    let Some((krate, rest)) = name.split_once('.') else { return false };
    rest.contains("-cgu.") && STANDARD_CRATES.split_whitespace().any(|standard| standard == krate)
}
