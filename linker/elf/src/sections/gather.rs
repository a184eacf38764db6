//! Sorts the input sections into output sections.

use super::order::Order;
use super::output::{Chunk, OutputSection};
use super::rank::Rank;
use super::relocatable;
use crate::options::{Options, Severity};
use crate::program::{NO_RULE, Program, SHF_LARGE};
use crate::prune::Kept;
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_linker_common::collect::par_group_by_key;
use ingot_linker_common::ids::{Id, SectionId};
use object::elf;
use rayon::prelude::*;

const OUTPUT_FLAGS: u32 = elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_EXECINSTR | elf::SHF_TLS | SHF_LARGE;
const MERGE_FLAGS: u32 = elf::SHF_MERGE | elf::SHF_STRINGS;

/// The output sections that inputs make up, in order of first appearance, with their members at their offsets.
pub fn gather<'a>(program: &Program<'a>, kept: &Kept, reporter: &Reporter) -> Result<Vec<OutputSection<'a>>> {
    let order = Order::new(program, kept, reporter)?;
    let is_member = |&id: &SectionId| kept.is_emitted(id) && !program.is_exception_index(&program.sections[id]);
    let ids = (0..program.sections.len()).into_par_iter().map(SectionId::at);
    let members: Vec<SectionId> = ids.filter(is_member).collect();
    let groups = par_group_by_key(&members, |&id| {
        let section = &program.sections[id];
        match description(program, id) {
            Some(description) => (&b""[..], [description as u32, 0, 0, 0, u32::MAX]),
            None if program.is_unique(section) => (section.name, [0, 0, 0, 0, id.0 + 1]),
            None if program.options.relocatable => (section.name, relocatable::kind_of(program, id)),
            None => (program.output_name(section), [section.flags & (elf::SHF_TLS | elf::SHF_ALLOC), 0, 0, 0, 0]),
        }
    });
    let mut sections: Vec<_> =
        groups.into_par_iter().with_max_len(1).map(|members| assemble(program, kept, &order, members)).collect();
    // A section that has no member cannot be referred to either.
    sections.retain(|section| !section.members.is_empty());
    for (symbol, section) in (1..).zip(&mut sections) {
        section.symbol = symbol;
    }
    if program.options.relocatable {
        sections.splice(..0, relocatable::groups(program, kept));
    }
    if program.resolved.script().has_sections && program.options.orphans != Severity::Ignore {
        let orphans = program.sections.ids().filter(|&id| kept.is_emitted(id) && program.rule_of(id) == NO_RULE);
        let orphans =
            orphans.map(|id| Diagnostic::new(format!("the script does not place {}", program.describe_section(id))));
        program.options.orphans.report(orphans.collect(), reporter)?;
    }
    Ok(sections)
}

#[inline]
fn description(program: &Program<'_>, id: SectionId) -> Option<usize> {
    if program.resolved.script().outputs.is_empty() || program.options.relocatable && program.is_tied(id) {
        return None;
    }
    program.description_for(program.rule_of(id), program.output_name(&program.sections[id]))
}

fn assemble<'a>(program: &Program<'a>, kept: &Kept, order: &Order, mut members: Vec<SectionId>) -> OutputSection<'a> {
    let first = &program.sections[members[0]];
    let description = description(program, members[0]);
    let name = match description {
        Some(index) => program.resolved.script().outputs[index].name,
        None if program.is_unique(first) => first.name,
        None => program.output_name(first),
    };
    order.sort(program, name, description.is_some(), &mut members);
    let is_exact = program.options.relocatable && description.is_none();
    let mut output = OutputSection {
        description,
        name,
        kind: first.kind,
        flags: first.flags & if is_exact { u32::MAX } else { MERGE_FLAGS },
        entry_size: first.entry_size.into(),
        alignment: 1,
        ..OutputSection::default()
    };
    for id in members {
        let section = &program.sections[id];
        output.flags |= section.flags & OUTPUT_FLAGS;
        if output.entry_size != u64::from(section.entry_size)
            || section.flags & MERGE_FLAGS != output.flags & MERGE_FLAGS
        {
            output.flags &= !MERGE_FLAGS;
            output.entry_size = 0;
        }
        if output.kind != section.kind {
            output.kind = elf::SHT_PROGBITS;
        }
        let is_merged = section.pieces.is_some();
        let size = if is_merged { kept.merged.size_of(id) } else { section.size };
        if is_merged && size == 0 {
            continue;
        }
        output.append(Chunk::Input(id), size, section.alignment());
        if let Some(member) = output.members.last_mut() {
            member.rule = program.rule_of(id);
        }
    }
    output.kind = match name {
        b".init_array" => elf::SHT_INIT_ARRAY,
        b".fini_array" => elf::SHT_FINI_ARRAY,
        b".preinit_array" => elf::SHT_PREINIT_ARRAY,
        _ if is_exact => output.kind,
        // The loader supplies zeros only where it may write.
        _ if output.kind == elf::SHT_NOBITS && output.has(elf::SHF_ALLOC) && !output.has(elf::SHF_WRITE) => {
            elf::SHT_PROGBITS
        }
        _ => output.kind,
    };
    output.rank = rank(&output, program.options);
    output
}

pub fn rank(section: &OutputSection<'_>, options: &Options) -> Rank {
    let is_relro = matches!(section.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY)
        || matches!(
            section.name,
            b".data.rel.ro" | b".bss.rel.ro" | b".ctors" | b".dtors" | b".jcr" | b".got" | b".dynamic"
        );
    let (data, zeros) = if !section.has(elf::SHF_ALLOC) || options.relocatable {
        return Rank::Unloaded;
    } else if section.has(elf::SHF_TLS) {
        (Rank::TlsData, Rank::TlsZeros)
    } else if section.has(elf::SHF_EXECINSTR) {
        return Rank::Code;
    } else if section.has(elf::SHF_WRITE) && is_relro {
        (Rank::Relro, Rank::RelroZeros)
    } else if section.has(elf::SHF_WRITE) && section.has(SHF_LARGE) {
        (Rank::LargeData, Rank::LargeZeros)
    } else if section.has(elf::SHF_WRITE) {
        (Rank::Data, Rank::Zeros)
    } else if section.kind == elf::SHT_NOTE {
        return Rank::Note;
    } else if section.name == b".interp" {
        return Rank::Interpreter;
    } else if section.has(SHF_LARGE) {
        return Rank::LargeReadOnly;
    } else {
        return Rank::ReadOnly;
    };
    if section.kind == elf::SHT_NOBITS { zeros } else { data }
}
