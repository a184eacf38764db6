//! What options ask to be told about a link: the map, the removed and folded sections, and the files read.

use crate::layout::Image;
use crate::program::{Place, Role};
use crate::sections::Chunk;
use ingot_bitcode::symtab::State;
use ingot_diagnostics::{Result, demangle};
use ingot_files::write_file;
use ingot_linker_common::ids::{SectionId, SymbolId};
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
    let references = if options.cross_references { cross_references(image) } else { String::new() };
    match &options.map {
        Some(path) => emit(path, (map(image) + &references).as_bytes())?,
        None => emit(Path::new(STANDARD_OUTPUT), references.as_bytes())?,
    }
    if options.print_memory_usage {
        emit(Path::new(STANDARD_OUTPUT), memory_usage(image).as_bytes())?;
    }
    if let Some(path) = &options.dependency_file {
        emit(path, &dependencies(image.program.resolved.loader.output(), &image.program.resolved.loader.paths))?;
    }
    Ok(())
}

fn emit(path: &Path, text: &[u8]) -> Result<()> {
    if path == Path::new(STANDARD_OUTPUT) {
        // A closed standard output is no reason to fail a link.
        let _ = std::io::stdout().write_all(text);
        return Ok(());
    }
    write_file(path, text)
}

fn removed_sections(image: &Image<'_>) -> String {
    let sections = image.program.sections.entries();
    let removed = sections.filter(|&(id, section)| section.role == Role::Content && !image.kept.live.sections[id]);
    removed.map(|(id, _)| format!("removing unused section {}\n", image.program.describe_section(id))).collect()
}

fn folded_sections(image: &Image<'_>) -> String {
    let describe = |section| image.program.describe_section(section);
    let folded = image.kept.leaders.entries().filter(|&(id, &leader)| id != leader);
    folded.map(|(id, &leader)| format!("folding {} into {}\n", describe(id), describe(leader))).collect()
}

/// Each output section, the input sections in it, and the symbols in those.
fn map(image: &Image<'_>) -> String {
    let program = image.program;
    let mut symbols = FxHashMap::<SectionId, Vec<(u64, SymbolId)>>::default();
    let mut computed = FxHashMap::<u32, Vec<(u64, SymbolId)>>::default();
    for (id, symbol) in program.symbols.entries().filter(|(_, it)| !it.name.is_empty() && !it.name.starts_with(b".L")) {
        if let Place::Section(section) = symbol.place
            && let Some(address) = image.locate(section, symbol.value)
        {
            symbols.entry(image.kept.leaders[section]).or_default().push((address, id));
        } else if matches!(symbol.place, Place::Computed { .. }) {
            computed.entry(image.definition(id).header).or_default().push((image.address(id), id));
        }
    }
    let mut text = format!("{:>16} {:>10} {:>5} Out     In      Symbol\n", "Address", "Size", "Align");
    let list = |text: &mut String, address: u64, id: SymbolId| {
        let symbol = &program.symbols[id];
        let mut line = String::new();
        if symbol.kind == elf::STT_FUNC
            && let Some((section, offset)) = program.target(id, 0)
            && let Some(source) = program.source_line(section, offset)
        {
            line = format!(" at {source}");
        }
        let _ = writeln!(text, "{address:16x} {:10x} {:21} {}{line}", symbol.size, "", program.describe_symbol(id));
    };
    for (header, section) in (1..).zip(&image.layout.sections) {
        let name = String::from_utf8_lossy(section.name);
        let loaded =
            if section.load_offset == 0 { String::new() } else { format!(", loaded at {:x}", section.load_address()) };
        let _ = writeln!(text, "{:16x} {:10x} {:5} {name}{loaded}", section.address, section.size, section.alignment);
        let mut computed: Vec<_> = computed.remove(&header).unwrap_or_default();
        computed.sort_unstable();
        for (address, id) in computed {
            list(&mut text, address, id);
        }
        for member in &section.members {
            let Chunk::Input(id) = member.chunk else { continue };
            let address = section.address + member.offset;
            let alignment = program.sections[id].alignment();
            let _ = writeln!(
                text,
                "{address:16x} {:10x} {alignment:5}         {}",
                member.size,
                program.describe_section(id)
            );
            if !section.has(elf::SHF_ALLOC) {
                continue;
            }
            let mut inside = symbols.remove(&id).unwrap_or_default();
            inside.sort_unstable();
            for (address, id) in inside {
                list(&mut text, address, id);
            }
        }
    }
    text
}

/// Each global, with the file that defines it and then those that use it.
fn cross_references(image: &Image<'_>) -> String {
    let resolved = image.program.resolved;
    let mut mentions = Vec::new();
    for (file, binding) in resolved.bindings.entries().filter(|(_, it)| it.loaded && it.compiled.is_none()) {
        let is_library = resolved.files[file].shared().is_some();
        let all = (0..binding.symbols.len()).map(|index| resolved.symbol_entry(file, index));
        mentions.extend(
            all.map(|(id, entry)| (resolved.names[id].name, entry.state == State::Undefined, is_library, file)),
        );
    }
    mentions.sort_unstable();
    let mut text = format!("\nCross Reference Table\n\n{:49} File\n", "Symbol");
    for files in
        mentions.chunk_by(|a, b| a.0 == b.0).filter(|files| files.iter().any(|&(_, _, is_library, _)| !is_library))
    {
        let mut name = demangle(files[0].0);
        for &(.., file) in files {
            let _ = writeln!(text, "{:49} {}", std::mem::take(&mut name), resolved.files[file].name());
        }
    }
    text
}

fn memory_usage(image: &Image<'_>) -> String {
    let mut text = format!("{:>16} {:>12} {:>12} {:>8}\n", "Memory region", "Used", "Size", "Share");
    for region in &image.layout.regions {
        let used = region.next.wrapping_sub(region.origin);
        let name = String::from_utf8_lossy(region.name);
        let share = 100.0 * used as f64 / region.length.max(1) as f64;
        let _ = writeln!(text, "{name:>15}: {used:10} B {:10} B {share:7.2}%", region.length);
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
    for input in inputs.iter() {
        text.extend([b"\n", &input[..], b":\n"].concat());
    }
    text
}
