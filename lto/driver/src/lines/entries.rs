//! The lines in `.debug_info`, each of which fits where its placeholder is. The same pass tidies locations.

use super::locations;
use gimli::{AttributeSpecification, DebugAbbrev, DebugInfo, Encoding, LittleEndian};
use gimli::{DW_AT_call_line, DW_AT_decl_line, DW_AT_location};
use gimli::{DW_FORM_data1, DW_FORM_data2, DW_FORM_data4, DW_FORM_exprloc};
use ingot_bitcode::write::Placeholders;
use std::ops::Range;

#[derive(Default)]
struct Places {
    lines: Vec<Range<usize>>,
    locations: Vec<(Range<usize>, Encoding)>,
}

pub fn restore(info: &mut [u8], abbreviations: &[u8], placeholders: &Placeholders) -> Option<()> {
    let places = find_places(info, abbreviations)?;
    for place in places.lines {
        let stored = &mut info[place];
        let mut wide = [0; 4];
        wide[..stored.len()].copy_from_slice(stored);
        stored.copy_from_slice(&placeholders.line(u32::from_le_bytes(wide)).to_le_bytes()[..stored.len()]);
    }
    for (place, encoding) in places.locations {
        locations::trim(&mut info[place], encoding);
    }
    Some(())
}

fn is_of_interest(attribute: &AttributeSpecification) -> bool {
    [DW_AT_decl_line, DW_AT_call_line].contains(&attribute.name())
        || attribute.name() == DW_AT_location && attribute.form() == DW_FORM_exprloc
}

fn find_places(info: &[u8], abbreviations: &[u8]) -> Option<Places> {
    let mut units = DebugInfo::new(info, LittleEndian).units();
    let mut places = Places::default();
    let mut table = None;
    while let Some(unit) = units.next().ok()? {
        // All units of one object share their abbreviations.
        if table.is_none() {
            table = Some(unit.abbreviations(&DebugAbbrev::new(abbreviations, LittleEndian)).ok()?);
        }
        let start = unit.offset().0;
        let mut entries = unit.entries_raw(table.as_ref()?, None).ok()?;
        while !entries.is_empty() {
            // A null entry ends a list of children.
            let Some(abbreviation) = entries.read_abbreviation().ok()? else { continue };
            let mut attributes = abbreviation.attributes();
            while let Some(at) = attributes.iter().position(is_of_interest) {
                entries.skip_attributes(&attributes[..at]).ok()?;
                let before = start + entries.next_offset().0;
                entries.skip_attributes(&attributes[at..=at]).ok()?;
                let place = before..start + entries.next_offset().0;
                if attributes[at].name() == DW_AT_location {
                    places.locations.push((place, unit.encoding()));
                } else if [DW_FORM_data1, DW_FORM_data2, DW_FORM_data4].contains(&attributes[at].form()) {
                    places.lines.push(place);
                } else {
                    return None;
                }
                attributes = &attributes[at + 1..];
            }
            entries.skip_attributes(attributes).ok()?;
        }
    }
    Some(places)
}
