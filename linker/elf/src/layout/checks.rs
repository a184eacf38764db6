//! What options and scripts forbid of a finished layout: lax permissions, and references between certain sections.

use super::image::Image;
use crate::options::Severity;
use crate::program::Place;
use crate::script::Prohibition;
use crate::sections::{Chunk, OutputSection};
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use object::elf;

pub fn check(image: &Image<'_>, reporter: &Reporter) -> Result<()> {
    if image.program.options.relocatable {
        return Ok(());
    }
    check_address_space(image)?;
    check_permissions(image, reporter)?;
    check_gateways(image)?;
    let prohibitions = image.program.resolved.script().prohibitions.iter();
    Error::unless_empty(prohibitions.flat_map(|it| cross_references(image, it)).collect())
}

fn check_address_space(image: &Image<'_>) -> Result<()> {
    const LIMIT: u64 = 1 << 32;
    if image.program.format.is_wide() {
        return Ok(());
    }
    let fits = |start: u64, size: u64| start < LIMIT && size <= LIMIT - start;
    let loaded = image.layout.sections.iter().filter(|section| section.occupies_memory());
    let outside = loaded.filter(|it| !fits(it.address, it.size) || !fits(it.load_address() % LIMIT, it.file_size()));
    let errors = outside.map(|section| {
        Diagnostic::new(format!("section {} does not fit the 32-bit address space", section.name.escape_ascii()))
            .place(format!("it has {:#x} bytes at {:#x}", section.size, section.address))
    });
    Error::unless_empty(errors.collect())?;
    if image.layout.file_size() > LIMIT {
        return Err(Diagnostic::new("the output is larger than the 4 GiB that 32-bit ELF can describe").into());
    }
    Ok(())
}

fn check_gateways(image: &Image<'_>) -> Result<()> {
    for gateway in &image.program.resolved.gateways {
        let address = image.address(gateway.symbol);
        if let Some(promised) = gateway.promised.filter(|&promised| promised != address) {
            let name = image.program.describe_symbol(gateway.symbol);
            let error = Diagnostic::new(format!("the gateway of {name} has moved from {promised:#x} to {address:#x}"));
            return Err(error.remedy("put .gnu.sgstubs where it was when the old import library was written").into());
        }
    }
    Ok(())
}

fn check_permissions(image: &Image<'_>, reporter: &Reporter) -> Result<()> {
    let options = image.program.options;
    let severity = |warns: Option<bool>, refuses: bool| match (warns, refuses) {
        (Some(false), _) | (None, false) => Severity::Ignore,
        (_, true) => Severity::Error,
        (Some(true), false) => Severity::Warning,
    };
    if options.executable_stack {
        let problem = Diagnostic::new("the output has an executable stack").remedy("leave out -z execstack");
        severity(options.warn_executable_stack, options.refuse_executable_stack).report(vec![problem], reporter)?;
    }
    if options.warn_text_relocations && image.tables.relocations.touch_text {
        reporter.warn(&Diagnostic::new("the output has text relocations").remedy("recompile with -fPIC"));
    }
    let both = elf::PF_W | elf::PF_X;
    let segments = image.layout.segments.iter().filter(|it| it.kind == elf::PT_LOAD && it.flags & both == both);
    let problems = segments.map(|segment| {
        let sections = image.layout.sections[segment.sections.clone()].iter();
        let names: Vec<String> = sections.map(|section| section.name.escape_ascii().to_string()).collect();
        Diagnostic::new("the output has a segment with RWX permissions")
            .place(format!("it holds {}", names.join(", ")))
            .remedy("keep code and writable data on separate pages")
    });
    severity(options.warn_rwx_segments, options.refuse_rwx_segments).report(problems.collect(), reporter)
}

fn cross_references(image: &Image<'_>, prohibition: &Prohibition<'_>) -> Vec<Diagnostic> {
    let program = image.program;
    let is_among = |names: &[&[u8]], section: &OutputSection<'_>| names.contains(&section.name);
    let mut errors = Vec::new();
    for from in image.layout.sections.iter().filter(|section| is_among(&prohibition.from, section)) {
        for member in &from.members {
            let Chunk::Input(id) = member.chunk else { continue };
            let Some(object) = program.object_of(&program.sections[id]) else { continue };
            for relocation in program.sections[id].relocations.iter().map(|rela| object.decode(rela)) {
                let symbol = relocation.symbol;
                let Place::Section(_) = program.symbols[symbol].place else { continue };
                let header = image.definition(symbol).header as usize;
                let Some(to) = image.layout.sections.get(header.wrapping_sub(1)) else { continue };
                if to.name == from.name || !is_among(&prohibition.to, to) {
                    continue;
                }
                let headline = format!(
                    "prohibited cross reference from {} to {} in {}",
                    from.name.escape_ascii(),
                    program.describe_symbol(symbol),
                    to.name.escape_ascii()
                );
                let error = Diagnostic::new(headline).place(format!("referenced by {}", program.describe_section(id)));
                errors.push(error.remedy("move one of the two, or change the script's NOCROSSREFS"));
            }
        }
    }
    errors.dedup();
    errors
}
