//! The debug part as it is stored: all that turns a stripped link back into the whole one.

use super::aliases::Aliases;
use super::bitcode;
use crate::fields::{Fields, put_bytes, put_number, put_options, put_packed};
use ingot_bitcode::ir::Context;
use ingot_elf::snapshot::{File, Snapshot};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// How an input relates to its stripped form. The values are the stored codes.
#[derive(Clone, Copy)]
pub enum Original {
    Same = 0,
    /// It has names where the stripped one has aliases.
    Renamed = 1,
    /// The debug part holds the exclusive or of the two.
    Difference = 2,
    /// The debug part holds all of it.
    Whole = 3,
}

impl Original {
    const ALL: [Self; 4] = [Self::Same, Self::Renamed, Self::Difference, Self::Whole];
}

/// `originals` has one entry for each input.
pub fn write(whole: &Snapshot, stripped: &Snapshot, aliases: &Aliases, originals: &[Original]) -> Vec<u8> {
    let mut tables = Vec::new();
    put_options(&mut tables, &whole.options);
    put_number(&mut tables, aliases.pairs.len());
    for (name, alias) in &aliases.pairs {
        put_bytes(&mut tables, alias);
        put_bytes(&mut tables, name);
    }
    let mut part = Vec::new();
    put_packed(&mut part, &tables);
    put_number(&mut part, whole.files.len());
    let files = whole.files.par_iter().zip(&stripped.files).zip(originals);
    part.par_extend(files.flat_map_iter(|((file, stripped), &original)| {
        let mut entry = Vec::new();
        put_number(&mut entry, original as usize);
        put_bytes(&mut entry, file.name.as_bytes());
        match original {
            Original::Same | Original::Renamed => put_packed(&mut entry, &[]),
            Original::Difference => put_packed(&mut entry, &exclusive_or(&file.bytes, &stripped.bytes)),
            Original::Whole => put_packed(&mut entry, &file.bytes),
        }
        entry
    }));
    part
}

/// `None` if the part is not well formed, or not that of this link.
pub fn restore(stripped: Snapshot, debug_part: &[u8]) -> Option<Snapshot> {
    let mut fields = Fields(debug_part);
    let tables = fields.packed()?.unpack()?;
    let mut tables = Fields(&tables);
    let options = tables.options()?;
    let names = tables.list(|tables| Some((tables.bytes()?, tables.bytes()?)))?;
    let names: FxHashMap<&[u8], &[u8]> = names.into_iter().collect();
    let entries =
        fields.list(|fields| Some((*Original::ALL.get(fields.number()?)?, fields.text()?, fields.packed()?)))?;
    if entries.len() != stripped.files.len() {
        return None;
    }
    let context = Context::default();
    let files = stripped.files.into_par_iter().zip(entries).map(|(file, (original, name, packed))| {
        let bytes = match original {
            Original::Same => file.bytes,
            Original::Renamed => bitcode::restore_names(&context, &file.bytes, &names)?,
            Original::Difference => exclusive_or(&packed.unpack()?, &file.bytes),
            Original::Whole => packed.unpack()?,
        };
        Some(File { role: file.role, name, bytes })
    });
    Some(Snapshot { machine: stripped.machine, options, files: files.collect::<Option<_>>()? })
}

/// As long as the shorter. A stripped object is never shorter than its original.
fn exclusive_or(first: &[u8], second: &[u8]) -> Vec<u8> {
    first.iter().zip(second).map(|(a, b)| a ^ b).collect()
}
