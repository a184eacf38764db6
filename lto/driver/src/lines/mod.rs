//! Puts the real line numbers and file checksums into an object that was compiled with placeholders.
//!
//! An edit moves every line below it, and inlining carries a file's lines into many partitions. Compiled with
//! placeholders, their machine code can be reused, and only this has to be done again.

mod entries;
mod locations;
mod table;

use ingot_bitcode::write::Placeholders;
use ingot_diagnostics::Diagnostic;
use object::elf::{self, FileHeader64, Rela64, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian as Le, Pod, pod};
use std::ops::Range;

type Section = SectionHeader64<Le>;

/// `None` if the object is not as LLVM writes it.
pub fn restore(mut object: Vec<u8>, placeholders: &Placeholders) -> Option<Vec<u8>> {
    let header = FileHeader64::<Le>::parse(&object[..]).ok()?;
    let table = header.sections(Le, &object[..]).ok()?;
    let table_offset = header.e_shoff(Le) as usize;
    let sections: Vec<Section> = table.iter().copied().collect();
    let find = |name: &str| table.section_by_name(Le, name.as_bytes()).map(|(index, _)| index.0);
    let info = find(".debug_info");
    let abbreviations = find(".debug_abbrev");
    let lines = find(".debug_line");
    if let Some(info) = info
        && let Some(abbreviations) = abbreviations
    {
        let abbreviations = object.get(extent(&sections[abbreviations]))?.to_vec();
        entries::restore(object.get_mut(extent(&sections[info]))?, &abbreviations, placeholders)?;
    }
    let Some(lines) = lines else { return Some(object) };
    let old = extent(&sections[lines]);
    let rewritten = table::Rewritten::new(object.get(old.clone())?, placeholders)?;
    follow_moves(&mut object, &sections, lines, &rewritten)?;
    let start = if rewritten.bytes.len() <= old.len() { old.start } else { object.len() };
    object.resize(object.len().max(start + rewritten.bytes.len()), 0);
    object[start..][..rewritten.bytes.len()].copy_from_slice(&rewritten.bytes);
    let (section, _) =
        pod::from_bytes_mut::<Section>(object.get_mut(table_offset + lines * size_of::<Section>()..)?).ok()?;
    section.sh_offset.set(Le, start as u64);
    section.sh_size.set(Le, rewritten.bytes.len() as u64);
    Some(object)
}

/// Restores the lines in the `file:line:column` of a message of LLVM's.
pub fn restore_in_message(diagnostic: &mut Diagnostic, placeholders: &Placeholders) {
    let mut parts: Vec<String> = diagnostic.headline.split(':').map(String::from).collect();
    let is_column = |part: &String| part.starts_with(|first: char| first.is_ascii_digit());
    let position = parts.windows(2).position(|pair| pair[0].parse::<u32>().is_ok() && is_column(&pair[1]));
    // Inline assembly counts its own lines.
    if let Some(position) = position
        && position > 0
        && !parts[position - 1].ends_with('>')
    {
        parts[position] = placeholders.line(parts[position].parse().unwrap_or(0)).to_string();
        diagnostic.headline = parts.join(":");
    }
}

/// Updates the relocations in the line section, and those that point into it.
fn follow_moves(object: &mut [u8], sections: &[Section], lines: usize, rewritten: &table::Rewritten) -> Option<()> {
    let symbols = sections.iter().find(|section| section.sh_type(Le) == elf::SHT_SYMTAB)?;
    let mut starts = Vec::new();
    for (index, symbol) in (0..).zip(records::<Sym64<Le>>(object, symbols)?) {
        if usize::from(symbol.st_shndx.get(Le)) == lines && lines < usize::from(elf::SHN_LORESERVE) {
            starts.push(index);
            if symbol.st_value.get(Le) != 0 {
                return None;
            }
        }
    }
    for section in sections.iter().filter(|section| section.sh_type(Le) == elf::SHT_RELA) {
        for relocation in records::<Rela64<Le>>(object, section)? {
            if section.sh_info(Le) as usize == lines {
                relocation.r_offset.set(Le, rewritten.moved(relocation.r_offset.get(Le)));
            }
            if starts.contains(&relocation.r_sym(Le, false)) {
                relocation.r_addend.set(Le, rewritten.moved(relocation.r_addend.get(Le) as u64) as i64);
            }
        }
    }
    Some(())
}

fn records<'a, T: Pod>(object: &'a mut [u8], section: &Section) -> Option<&'a mut [T]> {
    pod::slice_from_all_bytes_mut(object.get_mut(extent(section))?).ok()
}

fn extent(section: &Section) -> Range<usize> {
    let start = section.sh_offset(Le) as usize;
    start..start.saturating_add(section.sh_size(Le) as usize)
}
