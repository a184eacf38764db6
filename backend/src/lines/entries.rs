//! The lines in `.debug_info`. Each fits where its placeholder is.

use gimli::{DW_AT_call_line, DW_AT_decl_line, DW_FORM_data1, DW_FORM_data2, DW_FORM_data4};
use gimli::{DebugAbbrev, DebugInfo, LittleEndian};
use ingot_bitcode::write::Placeholders;
use std::ops::Range;

pub fn restore(info: &mut [u8], abbreviations: &[u8], placeholders: &Placeholders) -> Option<()> {
    for place in find_lines(info, abbreviations)? {
        let (stored, mut wide) = (&mut info[place], [0; 4]);
        wide[..stored.len()].copy_from_slice(stored);
        stored.copy_from_slice(&placeholders.line(u32::from_le_bytes(wide)).to_le_bytes()[..stored.len()]);
    }
    Some(())
}

fn find_lines(info: &[u8], abbreviations: &[u8]) -> Option<Vec<Range<usize>>> {
    let (mut units, mut places) = (DebugInfo::new(info, LittleEndian).units(), Vec::new());
    let mut table = None;
    while let Some(unit) = units.next().ok()? {
        // All units of one object share their abbreviations.
        if table.is_none() {
            table = Some(unit.abbreviations(&DebugAbbrev::new(abbreviations, LittleEndian)).ok()?);
        }
        let (start, mut entries) = (unit.offset().0, unit.entries_raw(table.as_ref()?, None).ok()?);
        while !entries.is_empty() {
            let mut attributes = entries.read_abbreviation().ok()?.map_or(&[][..], |entry| entry.attributes());
            while let Some(at) =
                attributes.iter().position(|it| [DW_AT_decl_line, DW_AT_call_line].contains(&it.name()))
            {
                [DW_FORM_data1, DW_FORM_data2, DW_FORM_data4].contains(&attributes[at].form()).then_some(())?;
                entries.skip_attributes(&attributes[..at]).ok()?;
                let before = start + entries.next_offset().0;
                entries.skip_attributes(&attributes[at..=at]).ok()?;
                places.push(before..start + entries.next_offset().0);
                attributes = &attributes[at + 1..];
            }
            entries.skip_attributes(attributes).ok()?;
        }
    }
    Some(places)
}
