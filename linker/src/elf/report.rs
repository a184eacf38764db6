//! What options ask to be told about a link: the map, the removed and folded sections, and the files read.

use super::layout::Chunk;
use super::program::{Place, Role};
use super::write::Image;
use crate::ids::{SectionId, SymbolId};
use ingot_diagnostics::{Result, demangle};
use ingot_files::cannot_write;
use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::Write as _;
use std::io::Write as _;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const STANDARD_OUTPUT: &str = "-";

pub fn print_requested(image: &Image<'_>) -> Result<()> {
    let options = image.program.options;
    if options.print_gc_sections {
        emit(Path::new(STANDARD_OUTPUT), removed_sections(image).as_bytes())?;
    }
    if options.print_icf_sections {
        emit(Path::new(STANDARD_OUTPUT), folded_sections(image).as_bytes())?;
    }
    if let Some(path) = &options.map {
        emit(path, map(image).as_bytes())?;
    }
    if let Some(path) = &options.dependency_file {
        emit(path, &dependencies(&options.output, &image.program.resolved.loader.paths))?;
    }
    Ok(())
}

fn emit(path: &Path, text: &[u8]) -> Result<()> {
    if path == Path::new(STANDARD_OUTPUT) {
        // A closed standard output is no reason to fail a link.
        let _ = std::io::stdout().write_all(text);
        return Ok(());
    }
    std::fs::write(path, text).map_err(|error| cannot_write(path, &error))
}

fn removed_sections(image: &Image<'_>) -> String {
    let sections = image.program.sections.entries();
    let removed = sections.filter(|&(id, section)| section.role == Role::Content && !image.kept.live.sections[id]);
    removed.map(|(id, _)| format!("removing unused section {}\n", image.program.describe_section(id))).collect()
}

fn folded_sections(image: &Image<'_>) -> String {
    let describe = |section| image.program.describe_section(section);
    let folded = image.kept.survivors.entries().filter(|&(id, &survivor)| id != survivor);
    folded.map(|(id, &survivor)| format!("folding {} into {}\n", describe(id), describe(survivor))).collect()
}

/// Each output section, the input sections in it, and the symbols in those.
fn map(image: &Image<'_>) -> String {
    let program = image.program;
    let mut symbols = FxHashMap::<SectionId, Vec<(u64, SymbolId)>>::default();
    for (id, symbol) in program.symbols.entries().filter(|(_, it)| !it.name.is_empty() && !it.name.starts_with(b".L")) {
        if let Place::Section(section) = symbol.place
            && let Some(address) = image.locate(section, symbol.value)
        {
            symbols.entry(image.kept.survivors[section]).or_default().push((address, id));
        }
    }
    let mut text = format!("{:>16} {:>10} {:>5} Out     In      Symbol\n", "Address", "Size", "Align");
    for section in &image.layout.sections {
        let name = String::from_utf8_lossy(section.name);
        let _ = writeln!(text, "{:16x} {:10x} {:5} {name}", section.address, section.size, section.alignment);
        for member in &section.members {
            let Chunk::Input(id) = member.chunk else { continue };
            let (address, alignment) = (section.address + member.offset, program.sections[id].alignment());
            let _ = writeln!(
                text,
                "{address:16x} {:10x} {alignment:5}         {}",
                member.size,
                program.describe_section(id)
            );
            let mut inside = symbols.remove(&id).filter(|_| section.has(elf::SHF_ALLOC)).unwrap_or_default();
            inside.sort_unstable();
            for (address, symbol) in inside.into_iter().map(|(address, id)| (address, &program.symbols[id])) {
                let _ = writeln!(text, "{address:16x} {:10x} {:21} {}", symbol.size, "", demangle(symbol.name));
            }
        }
    }
    text
}

/// A rule for make, with an empty rule for each input so that deleting one does not stop the build.
fn dependencies(output: &Path, inputs: &[std::path::PathBuf]) -> Vec<u8> {
    let escape = |path: &Path| -> Vec<u8> {
        let escaped = path.as_os_str().as_bytes().iter().flat_map(|&byte| match byte {
            b' ' | b'#' => vec![b'\\', byte],
            b'$' => vec![b'$', byte],
            _ => vec![byte],
        });
        escaped.collect()
    };
    let mut seen = FxHashSet::default();
    let inputs: Vec<Vec<u8>> = inputs.iter().filter(|path| seen.insert(*path)).map(|path| escape(path)).collect();
    let mut text = [escape(output), b": \\\n ".into(), inputs.join(&b" \\\n "[..]), b"\n".into()].concat();
    inputs.iter().for_each(|input| text.extend([b"\n", &input[..], b":\n"].concat()));
    text
}
