//! Finds an object's scratch units, and the entries that they name.

use super::elf::{Cuts, Editor};
use gimli::{Abbreviations, AttributeValue, DW_AT_language, DebugAbbrev, DebugInfo, LittleEndian};
use ingot_passes::TypeLinks;

/// All offsets are those from before the cuts.
#[derive(Default)]
pub struct Scratch {
    /// Where the scratch units are in `.debug_info`.
    pub units: Cuts,
    /// Where their line tables are in `.debug_line`.
    pub line_tables: Cuts,
    pub stubs: Vec<u64>,
    pub exports: Vec<u64>,
    /// The first entry of each unit that stays.
    pub other_units: Vec<u64>,
}

impl Scratch {
    pub fn read(object: &Editor<'_>, links: &TypeLinks) -> Option<Self> {
        let info = object.find(".debug_info")?;
        let lines = object.find(".debug_line")?;
        let mut scratch = Self::default();
        let mut units = DebugInfo::new(object.contents(info)?, LittleEndian).units();
        let tables = DebugAbbrev::new(object.contents(object.find(".debug_abbrev")?)?, LittleEndian);
        let mut table = (None, Abbreviations::default());
        while let Some(unit) = units.next().ok()? {
            let start = unit.offset().0 as u64;
            let extent = start..start + unit.length_including_self() as u64;
            // LLVM gives all units of an object one table.
            if table.0 != Some(unit.debug_abbrev_offset()) {
                table = (Some(unit.debug_abbrev_offset()), unit.abbreviations(&tables).ok()?);
            }
            let mut entries = unit.entries(&table.1);
            let root = entries.next_dfs().ok()??;
            match root.attr_value(DW_AT_language) {
                Some(AttributeValue::Language(language)) if language.0 == TypeLinks::STUBS_LANGUAGE => {
                    while let Some(stub) = entries.next_dfs().ok()? {
                        scratch.stubs.push(start + stub.offset().0 as u64);
                    }
                }
                Some(AttributeValue::Language(language)) if language.0 == TypeLinks::EXPORTS_LANGUAGE => {
                    scratch.exports = object.references(info, &extent, info)?;
                }
                _ => {
                    scratch.other_units.push(start + root.offset().0 as u64);
                    continue;
                }
            }
            for table in object.references(info, &extent, lines)? {
                let mut rest = gimli::EndianSlice::new(object.contents(lines)?.get(table as usize..)?, LittleEndian);
                let (length, format) = gimli::Reader::read_initial_length(&mut rest).ok()?;
                let length = (length as u64).checked_add(format.initial_length_size().into())?;
                scratch.line_tables.add(table..table.checked_add(length)?)?;
            }
            scratch.units.add(extent)?;
        }
        let is_complete =
            scratch.stubs.len() == links.stubs.len() && scratch.exports.len() == links.export_count as usize;
        is_complete.then_some(scratch)
    }
}
