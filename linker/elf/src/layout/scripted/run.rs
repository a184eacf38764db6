//! One run through a script: gives each output section, and each member of it, its address.

use super::contents::Contents;
use super::evaluate::{Bounds, Evaluator, align, checked_alignment};
use super::steps::Step;
use crate::layout::segments;
use crate::script::{OutputDescription, OutputType};
use crate::sections::{OutputSection, Rank};
use ingot_diagnostics::Diagnostic;
use object::elf;

/// What the last loaded section passes on to the next.
#[derive(Clone, Copy, Default)]
struct Previous {
    region: Option<usize>,
    load_region: Option<usize>,
    load_offset: u64,
    /// Its permissions, and whether it is RELRO.
    protection: Option<(u32, bool)>,
    end_of_thread_zeros: u64,
}

pub fn run<'a>(evaluator: &mut Evaluator<'_, 'a>, steps: &[Step<'a>]) -> Vec<OutputSection<'a>> {
    let inputs = evaluator.inputs;
    evaluator.dot = if inputs.program.resolved.script().has_sections {
        inputs.program.options.image_base.unwrap_or(0)
    } else {
        inputs.base + evaluator.values.header_size
    };
    let mut sections = Vec::new();
    let mut previous = Previous::default();
    for step in steps {
        match step {
            Step::Run(statement) => evaluator.execute(statement),
            Step::Place(section) => sections.push(place(evaluator, section, &mut previous)),
            Step::Skip(section) => {
                let dot = evaluator.dot;
                let ends: Vec<u64> = evaluator.regions.iter().map(|it| it.next).collect();
                place(evaluator, section, &mut previous.clone());
                evaluator.dot = dot;
                for (region, end) in evaluator.regions.iter_mut().zip(ends) {
                    region.next = end;
                }
            }
        }
    }
    sections
}

fn place<'a>(
    evaluator: &mut Evaluator<'_, 'a>,
    planned: &OutputSection<'a>,
    previous: &mut Previous,
) -> OutputSection<'a> {
    let program = evaluator.inputs.program;
    let page_size = evaluator.inputs.page_size;
    let options = program.options;
    let script = program.resolved.script();
    let blank = OutputDescription::default();
    let before = evaluator.dot;
    let output = planned.description.map_or(&blank, |index| &script.outputs[index]);
    let mut section = OutputSection { members: Vec::with_capacity(planned.members.len()), ..*planned };
    let is_loaded = section.rank != Rank::Unloaded;
    if let Some(alignment) = &output.alignment {
        section.alignment = section.alignment.max(checked_alignment(evaluator, alignment));
    }
    let fixed = options.section_starts.iter().rfind(|(name, _)| name == section.name).map(|&(_, address)| address);
    // CMSIS's scripts mark out their heaps and stacks by `(COPY)` sections, which have addresses but are not loaded.
    let is_marker = output.kind == OutputType::Unallocated
        && !options.relocatable
        && (output.region.is_some() || output.address.is_some());
    let has_address = is_loaded || is_marker;
    let (region, load_region) =
        if has_address { regions(evaluator, planned, output, previous, fixed.is_some()) } else { (None, None) };
    if let Some(region) = region {
        evaluator.dot = evaluator.regions[region].next;
    }
    let protection = (segments::permissions(&section, options), options.relro && section.rank.is_relro());
    if !script.has_sections && options.paged && previous.protection.is_some_and(|it| it != protection) {
        let within_page = if options.separate_code { 0 } else { evaluator.dot % page_size };
        evaluator.dot = align(evaluator.dot, page_size).wrapping_add(within_page);
    }
    let start = evaluator.dot.max(if section.rank == Rank::TlsZeros { previous.end_of_thread_zeros } else { 0 });
    section.address = match (fixed, &output.address) {
        _ if !has_address => 0,
        (Some(address), _) => address,
        (None, Some(address)) => evaluator.value(address),
        (None, None) => align(start, section.alignment),
    };
    evaluator.dot = section.address;
    section.load_offset = match (&output.load_address, load_region) {
        _ if !is_loaded => 0,
        (Some(address), _) => {
            // The address may be given by the section's own.
            evaluator.values.sections.entry(section.name).or_default().address = section.address;
            evaluator.value(address).wrapping_sub(section.address)
        }
        (None, Some(load_region)) if Some(load_region) != region => {
            let next = evaluator.regions[load_region].next;
            if output.pads_load_address {
                next.wrapping_sub(start)
            } else {
                align(next, section.alignment).wrapping_sub(section.address)
            }
        }
        _ if region == previous.region && previous.load_region.is_none() => previous.load_offset,
        _ => 0,
    };
    let old_size = evaluator.values.sections.get(section.name).map_or(0, |bounds| bounds.size);
    evaluator.values.sections.insert(section.name, bounds(&section, old_size));
    Contents { evaluator, section: &mut section, fill: None }.place(output, &planned.members);
    evaluator.values.sections.insert(section.name, bounds(&section, section.size));

    if is_marker && region.is_some() {
        occupy(evaluator, region, section.name, section.address, section.size);
        return section;
    }
    if !is_loaded || section.rank == Rank::TlsZeros {
        evaluator.dot = before;
        if is_loaded {
            previous.end_of_thread_zeros = section.end();
        }
        return section;
    }
    // The region's next free address lies after the largest section of an overlay.
    let taken = region.filter(|_| output.overlay.is_some()).map(|index| (index, evaluator.regions[index].next));
    occupy(evaluator, region, section.name, section.address, section.size);
    if let Some((index, end)) = taken {
        evaluator.regions[index].next = evaluator.regions[index].next.max(end);
    }
    if section.kind != elf::SHT_NOBITS && load_region != region {
        occupy(evaluator, load_region, section.name, section.load_address(), section.size);
    }
    let protection = if section.size > 0 { Some(protection) } else { previous.protection };
    *previous = Previous { region, load_region, load_offset: section.load_offset, protection, end_of_thread_zeros: 0 };
    section
}

fn bounds(section: &OutputSection<'_>, size: u64) -> Bounds {
    Bounds { address: section.address, load_address: section.load_address(), size, alignment: section.alignment }
}

/// The regions that a section runs in and is loaded into. An orphan shares those of the section before it.
fn regions(
    evaluator: &mut Evaluator<'_, '_>,
    section: &OutputSection<'_>,
    output: &OutputDescription<'_>,
    previous: &Previous,
    is_fixed: bool,
) -> (Option<usize>, Option<usize>) {
    let script = evaluator.inputs.program.resolved.script();
    if section.description.is_none() && previous.region.is_some() && !is_fixed {
        let load_region = if section.kind == elf::SHT_NOBITS { None } else { previous.load_region };
        return (previous.region, load_region);
    }
    let mut complain = |problem: String| {
        evaluator.errors.push(Diagnostic::new(format!("section {} {problem}", section.name.escape_ascii())))
    };
    let mut find_region = |name: Option<&[u8]>| {
        let name = name?;
        let found = script.region_named(name);
        if found.is_none() {
            complain(format!("goes to region {}, which MEMORY does not have", name.escape_ascii()));
        }
        found
    };
    let region = find_region(output.region);
    let load_region = find_region(output.load_region);
    if output.region.is_some() || output.address.is_some() || is_fixed || script.regions.is_empty() {
        return (region, load_region);
    }
    let fitting = script.regions.iter().position(|region| accepts(region.attributes, section));
    if fitting.is_none() && !section.members.is_empty() {
        complain("fits the attributes of no region; name one with `> REGION`".into());
    }
    (fitting, load_region)
}

/// A section must have one of the attributes, and none of those after `!`.
fn accepts(attributes: &[u8], section: &OutputSection<'_>) -> bool {
    let has = |attribute: &u8| match attribute.to_ascii_lowercase() {
        b'r' => !section.has(elf::SHF_WRITE),
        b'w' => section.has(elf::SHF_WRITE),
        b'x' => section.has(elf::SHF_EXECINSTR),
        b'i' | b'l' => section.kind != elf::SHT_NOBITS,
        other => other == b'a',
    };
    let (wanted, unwanted) = attributes.split_at(memchr::memchr(b'!', attributes).unwrap_or(attributes.len()));
    wanted.iter().any(has) && !unwanted.iter().any(has)
}

fn occupy(evaluator: &mut Evaluator<'_, '_>, region: Option<usize>, name: &[u8], start: u64, size: u64) {
    let Some(region) = region.map(|index| &mut evaluator.regions[index]) else { return };
    region.next = start.wrapping_add(size);
    let problem = match region.next.wrapping_sub(region.origin).checked_sub(region.length) {
        _ if size == 0 => return,
        _ if start < region.origin => "starts before".to_owned(),
        Some(excess @ 1..) => format!("ends {excess} bytes beyond"),
        _ => return,
    };
    evaluator.errors.push(Diagnostic::new(format!(
        "section {} {problem} region {}",
        name.escape_ascii(),
        region.name.escape_ascii()
    )));
}
