//! What options ask to be told about a link.

use crate::bytes::Append;
use crate::graph::Graph;
use crate::layout::Layout;
use crate::options::Options;
use crate::resolve::Resolved;
use crate::target::readable;
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_files::write_file;
use ingot_linker_common::IDENTITY;
use ingot_linker_common::ids::Id;
use std::fmt::Write as _;
use std::io::Write as _;
use std::path::PathBuf;

/// Call this before LTO, while the files are still the user's.
pub fn trace(resolved: &Resolved<'_>) {
    let mut text = String::new();
    if resolved.options.trace {
        let files = resolved.loaded().into_iter().map(|file| resolved.file_name(file));
        let dylibs = resolved.inputs.dylibs.iter().map(|dylib| dylib.name.as_str());
        text.extend(files.chain(dylibs).flat_map(|name| [name, "\n"]));
    }
    if resolved.options.why_load {
        for &(file, symbol) in &resolved.reasons {
            let name = readable(resolved.globals[symbol].name);
            let _ = writeln!(text, "{name} forced load of {}", resolved.file_name(file));
        }
    }
    // A closed output stream is no reason to fail a link.
    let _ = std::io::stdout().write_all(text.as_bytes());
}

pub fn check_warnings(options: &Options, reporter: &Reporter) -> Result<()> {
    if options.fatal_warnings && reporter.warning_count() != 0 {
        Err(Diagnostic::new("there were warnings, and -fatal_warnings is given").into())
    } else {
        Ok(())
    }
}

pub fn write_side_files(graph: &Graph<'_>, layout: &Layout) -> Result<()> {
    if let Some(path) = &graph.options.map {
        write_file(path, map(graph, layout).as_bytes())?;
    }
    if let Some(path) = &graph.options.dependency_info {
        write_file(path, &dependencies(graph.resolved))?;
    }
    Ok(())
}

/// In ld64's format, which size tools read.
fn map(graph: &Graph<'_>, layout: &Layout) -> String {
    let options = graph.options;
    let name = String::from_utf8_lossy;
    let mut text = format!("# Path: {}\n# Arch: {}\n# Object files:\n", options.output.display(), options.cpu.name());
    let files = graph.objects.iter().map(|object| object.file.origin.name.as_str());
    for (number, file) in std::iter::once("linker synthesized").chain(files).enumerate() {
        let _ = writeln!(text, "[{number:3}] {file}");
    }
    text += "# Sections:\n# Address\tSize    \tSegment\tSection\n";
    for placed in layout.sections() {
        let names = &graph.sections[placed.id].name;
        let _ = writeln!(
            text,
            "{:#010X}\t{:#010X}\t{}\t{}",
            placed.address,
            placed.size,
            name(&names.segment),
            name(&names.section)
        );
    }
    text += "# Symbols:\n# Address\tSize    \tFile  Name\n";
    for &id in layout.sections().flat_map(|placed| &placed.atoms) {
        let atom = &graph.atoms[id];
        let number = atom.object.map_or(0, |object| object.index() + 1);
        let labels: Vec<_> = graph
            .labels_of(id)
            .iter()
            .filter(|it| !it.is_temporary())
            .map(|it| (it.location.offset, it.name))
            .collect();
        let indirect_symbols = graph.indirect_symbols.get(&id).map(|&symbol| (0, graph.resolved.globals[symbol].name));
        let ends = labels.iter().skip(1).map(|&(offset, _)| offset).chain([atom.size]);
        for ((offset, label), end) in labels.iter().copied().chain(indirect_symbols).zip(ends) {
            let address = layout.addresses[id].wrapping_add(offset);
            let size = end.saturating_sub(offset);
            let _ = writeln!(text, "{address:#010X}\t{size:#010X}\t[{number:3}] {}", name(label));
        }
    }
    text
}

/// Xcode's format: a byte for the kind of each record, then its text.
fn dependencies(resolved: &Resolved<'_>) -> Vec<u8> {
    const VERSION: u8 = 0;
    const INPUT: u8 = 0x10;
    const OUTPUT: u8 = 0x40;
    let created = resolved.options.created_sections.iter().filter_map(|(_, path)| path.as_ref());
    let mut inputs: Vec<&PathBuf> = resolved.inputs.paths.iter().chain(created).collect();
    inputs.sort_unstable();
    inputs.dedup();
    let mut out = vec![VERSION];
    out.c_string(IDENTITY.as_bytes());
    for (kind, path) in inputs.into_iter().map(|path| (INPUT, path)).chain([(OUTPUT, &resolved.options.output)]) {
        out.push(kind);
        out.c_string(path.as_os_str().as_encoded_bytes());
    }
    out
}
