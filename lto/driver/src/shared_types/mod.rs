//! Joins the debug info of partitions that share types.
//!
//! Where another partition describes a type, an object refers to a stub in a scratch compile unit of its own. Each such
//! reference has a relocation, which is pointed here at the real entry: a symbol at the start of the other object's
//! `.debug_info`, plus an offset. The scratch units are then cut out. Any linker can do the rest.
//!
//! Offsets change with every edit, so this is done on each link, and the cache keeps the objects as they were before.

mod elf;
mod scratch;

use elf::Editor;
use ingot_lto_interface::Object;
use ingot_passes::{Export, TypeLinks};
use rayon::prelude::*;
use scratch::Scratch;
use std::collections::BTreeMap;
use twox_hash::XxHash3_64;

/// The abbreviation of an imported module in another unit, from its tag on: no children, and only `DW_AT_import` as
/// `DW_FORM_ref_addr`. LLVM keeps real modules and namespaces in the importing unit.
const UNIT_IMPORT: [u8; 6] = [0x3A, 0, 0x18, 0x10, 0, 0];

/// `links` has an entry for each object. The error is the position of an object that is not as LLVM writes it.
pub fn join(objects: &mut [Object], links: &[TypeLinks]) -> Result<(), usize> {
    if links.iter().all(TypeLinks::is_empty) {
        return Ok(());
    }
    if links.len() != objects.len() {
        return Err(0);
    }
    let read = objects.par_iter_mut().zip(links).enumerate().map(|(number, (object, links))| {
        if links.is_empty() {
            return Ok(Scratch::default());
        }
        let object = Editor::open(&mut object.bytes).ok_or(number)?;
        Scratch::read(&object, links).ok_or(number)
    });
    // Collected in order first, so that the same object is blamed on every run.
    let scratches = read.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?;
    // The outputs of several links with `-r` may meet in another.
    let hashes: Vec<[u8; 8]> = objects.par_iter().map(|it| XxHash3_64::oneshot(&it.bytes).to_le_bytes()).collect();
    let mut joiner = Joiner {
        scratches,
        link: XxHash3_64::oneshot(hashes.as_flattened()),
        is_referred_to: vec![false; links.len()],
    };
    for (number, links) in links.iter().enumerate() {
        for &(Export::Type { partition, .. } | Export::Unit { partition, .. }) in &links.stubs {
            let owner = partition as usize;
            if owner != number {
                *joiner.is_referred_to.get_mut(owner).ok_or(number)? = true;
            }
        }
    }
    let joined = objects.par_iter_mut().zip(links).enumerate().filter(|(_, (_, links))| !links.is_empty());
    let results: Vec<Result<(), usize>> =
        joined.map(|(number, (object, links))| joiner.join(number, &mut object.bytes, links).ok_or(number)).collect();
    results.into_iter().collect()
}

struct Joiner {
    scratches: Vec<Scratch>,
    /// Tells this link's symbols from those of any other.
    link: u64,
    is_referred_to: Vec<bool>,
}

impl Joiner {
    fn join(&self, number: usize, bytes: &mut Vec<u8>, links: &TypeLinks) -> Option<()> {
        let mut object = Editor::open(bytes)?;
        let scratch = &self.scratches[number];
        let info = object.find(".debug_info")?;
        let targets: Vec<(usize, u64)> = links.stubs.iter().map(|&stub| self.locate(stub)).collect::<Option<_>>()?;

        let mut symbols = BTreeMap::new();
        let mut added = Vec::new();
        for &(owner, _) in targets.iter().filter(|&&(owner, _)| owner != number) {
            symbols.entry(owner).or_insert_with(|| {
                added.push((self.symbol(owner), None));
                added.len() as u32 - 1
            });
        }
        if self.is_referred_to[number] {
            added.push((self.symbol(number), Some(info)));
        }
        let first_symbol = object.add_symbols(&added)?;

        object.cut(info, &scratch.units, |offset| {
            let (owner, offset) = targets[scratch.stubs.binary_search(&offset).ok()?];
            Some((symbols.get(&owner).map(|symbol| first_symbol + symbol), offset))
        })?;
        object.cut(object.find(".debug_line")?, &scratch.line_tables, |_| None)?;

        let abbreviations = object.contents_mut(object.find(".debug_abbrev")?)?;
        if let Some(tag) = abbreviations.windows(UNIT_IMPORT.len()).position(|window| window == UNIT_IMPORT) {
            abbreviations[tag] = gimli::DW_TAG_imported_unit.0 as u8;
        }
        Some(())
    }

    /// The object that has an entry, and the entry's offset once the scratch units are gone.
    fn locate(&self, export: Export) -> Option<(usize, u64)> {
        let (Export::Type { partition, index } | Export::Unit { partition, index }) = export;
        let scratch = self.scratches.get(partition as usize)?;
        let offsets = if matches!(export, Export::Type { .. }) { &scratch.exports } else { &scratch.other_units };
        Some((partition as usize, scratch.units.moved(*offsets.get(index as usize)?)?))
    }

    fn symbol(&self, number: usize) -> String {
        format!("__ingot_debug_info.{:016x}.{number}", self.link)
    }
}
