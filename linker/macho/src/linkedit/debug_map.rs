//! The debug map. DWARF stays in the objects; these symbols tell `dsymutil` and debuggers where each object is, and
//! where its functions and variables went.

use super::nlist::SymbolTable;
use crate::graph::{Graph, LoadedObject};
use crate::input::ObjectFile;
use crate::layout::Layout;
use gimli::{EndianSlice, LittleEndian};
use object::macho;
use rayon::prelude::*;
use std::path::Path;

pub fn append<'a>(table: &mut SymbolTable<'a>, graph: &Graph<'a>, layout: &Layout) {
    let storage = graph.resolved.inputs.storage;
    for path in &graph.options.swift_modules {
        table.add(path, macho::N_AST, 0, 0, 0);
    }
    let sources: Vec<_> = graph.objects.par_iter().map(|object| source_path(object.native)).collect();
    for (object, source) in graph.objects.iter().zip(sources) {
        let kept = object.labels.iter().filter(|label| !label.is_temporary() && graph.is_kept(label.location.atom));
        let labels: Vec<_> = kept.collect();
        if labels.is_empty() {
            continue;
        }
        let Some(source) = source else { continue };
        let Some(path) = object_path(graph, object) else { continue };
        table.add(storage.keep(source), macho::N_SO, 0, 0, 0);
        // A time of zero tells readers not to compare it with the file's, and keeps the output reproducible.
        table.add(storage.keep(path), macho::N_OSO, graph.options.cpu.numbers().1 as u8, 1, 0);
        for (index, label) in labels.iter().enumerate() {
            let at = label.location;
            let section = table.section_number(graph, at);
            let address = layout.address(at);
            if graph.section_of(at.atom).is_code() {
                let next = labels[index..].iter().map(|next| next.location).find(|&next| next > at);
                let end =
                    next.filter(|next| next.atom == at.atom).map_or(graph.atoms[at.atom].size, |next| next.offset);
                table.add(label.name, macho::N_FUN, section, 0, address);
                table.add(b"", macho::N_FUN, 0, 0, end.saturating_sub(at.offset));
            } else {
                // A reader looks a global's address up in the symbol table, where a hidden one may be missing.
                let is_exported = label.global.is_some_and(|symbol| graph.resolved.globals[symbol].is_exported);
                table.add(label.name, if is_exported { macho::N_GSYM } else { macho::N_STSYM }, section, 0, address);
            }
        }
        table.add(b"", macho::N_SO, 1, 0, 0);
    }
}

fn object_path(graph: &Graph<'_>, object: &LoadedObject<'_>) -> Option<Vec<u8>> {
    let path = std::path::absolute(&object.file.origin.path).ok()?;
    let prefix = graph.options.object_path_prefix.as_ref().and_then(|prefix| std::path::absolute(prefix).ok());
    let shortened: Option<&Path> = prefix.and_then(|prefix| path.strip_prefix(prefix).ok());
    Some(shortened.unwrap_or(&path).as_os_str().as_encoded_bytes().into())
}

/// The source of the first compilation unit, if the object has debug info.
fn source_path(object: &ObjectFile<'_>) -> Option<Vec<u8>> {
    object.section(b"__DWARF", b"__debug_info")?;
    let load = |id: gimli::SectionId| {
        let name = id.name().replacen('.', "__", 1);
        let section = object.section(b"__DWARF", &name.as_bytes()[..name.len().min(16)]);
        Ok::<_, ()>(EndianSlice::new(section.map_or(&[][..], |section| section.data), LittleEndian))
    };
    let dwarf = gimli::Dwarf::load(load).ok()?;
    // The map can do without the name, so a unit that cannot be read is left for the debugger to complain about.
    let unit = dwarf.units().next().ok().flatten().and_then(|header| dwarf.unit(header).ok());
    let (folder, name) = unit.map_or((None, None), |unit| (unit.comp_dir, unit.name));
    let name = name.map_or(&b"<unknown>"[..], |name| name.slice());
    Some(match folder.map(|folder| folder.slice()) {
        Some(folder @ [_, ..]) if !name.starts_with(b"/") => {
            [folder.strip_suffix(b"/").unwrap_or(folder), b"/", name].concat()
        }
        _ => name.into(),
    })
}
