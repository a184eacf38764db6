//! Merges a script's statements with the sections of the output into one sequence. A section that the script does
//! not describe, an orphan, follows the last one of its own kind.

use crate::layout::inputs::align_thread_locals;
use crate::program::{NO_RULE, Program};
use crate::script::{OutputDescription, OutputType, Statement};
use crate::sections::{Member, OutputSection, Rank, Synthetic, rank};
use ingot_diagnostics::{Diagnostic, Result};
use object::elf;

pub enum Step<'a> {
    Run(&'a Statement<'a>),
    Place(OutputSection<'a>),
    /// A described section with nothing in it. It has an address, but is left out.
    Skip(OutputSection<'a>),
}

impl<'a> Step<'a> {
    fn section(&self) -> Option<&OutputSection<'a>> {
        if let Self::Place(section) = self { Some(section) } else { None }
    }
}

/// `sections` are in the default order.
pub fn plan<'a>(program: &Program<'a>, sections: Vec<OutputSection<'a>>) -> Result<Vec<Step<'a>>> {
    let script = program.resolved.script();
    let mut described: Vec<Option<OutputSection<'a>>> = vec![None; script.outputs.len()];
    let (made, gathered): (Vec<_>, Vec<_>) =
        sections.into_iter().enumerate().partition(|(_, it)| it.synthetic.is_some());
    let mut orphans = Vec::new();
    for (position, section) in gathered {
        match section.description {
            Some(index) => described[index] = Some(section),
            None => orphans.push((position, section)),
        }
    }
    for (position, section) in made {
        let rule = rule_for(program, &section)?;
        match program.description_for(rule, section.name) {
            _ if program.discards(rule) => {}
            Some(index) => join(&mut described[index], section, rule),
            None => orphans.push((position, section)),
        }
    }
    // Code that is given an address comes first, and all else follows it.
    let code_leads = program.options.section_starts.iter().any(|(name, _)| name == b".text");
    orphans.sort_by_key(|(position, section)| (code_leads && section.rank != Rank::Code, *position));

    let mut expand = |statements: &'a [Statement<'a>]| -> Vec<Step<'a>> {
        let steps = statements.iter().filter_map(|statement| {
            let &Statement::Output(index) = statement else { return Some(Step::Run(statement)) };
            let (_, output) = program.descriptions().find(|&(enabled, it)| enabled == index && !it.discards())?;
            Some(describe(program, index, output, described[index].take()))
        });
        steps.collect()
    };
    let mut steps = expand(&script.statements);
    for (_, orphan) in orphans {
        let position = if script.has_sections { position_for(&steps, &orphan) } else { steps.len() };
        steps.insert(position, Step::Place(orphan));
    }
    for insertion in &script.insertions {
        let is_anchor =
            |step: &Step<'_>| matches!(step, Step::Place(it) | Step::Skip(it) if it.name == insertion.anchor);
        let anchor = steps.iter().position(is_anchor).ok_or_else(|| {
            Diagnostic::new(format!("cannot INSERT beside {}, which the output lacks", insertion.anchor.escape_ascii()))
        })?;
        let position = anchor + usize::from(insertion.after);
        steps.splice(position..position, expand(&insertion.statements));
    }
    align_thread_locals(steps.iter_mut().filter_map(|step| if let Step::Place(it) = step { Some(it) } else { None }));
    Ok(steps)
}

/// Some tables answer to the name that other linkers give them, or to that of the section that they would be in.
fn rule_for(program: &Program<'_>, section: &OutputSection<'_>) -> Result<u32> {
    let names: &[&[u8]] = match section.synthetic {
        Some(Synthetic::PltRelocations) if !program.is_dynamic => &[b".rela.iplt", b".rel.iplt", section.name],
        Some(Synthetic::Stubs) => &[section.name, b".plt"],
        Some(Synthetic::Copies) => &[section.name, b".bss"],
        _ => &[section.name],
    };
    let rule = names.iter().map(|name| program.rule_for_own(name, section.flags)).find(|&rule| rule != NO_RULE);
    let rule = rule.unwrap_or(NO_RULE);
    let is_used_by_code =
        section.has(elf::SHF_WRITE | elf::SHF_EXECINSTR) && section.synthetic != Some(Synthetic::Dynamic);
    if is_used_by_code && program.discards(rule) {
        return Err(Diagnostic::new(format!(
            "the script discards {}, which the code needs",
            section.name.escape_ascii()
        ))
        .into());
    }
    Ok(rule)
}

/// Adds a table to a described section, after the inputs that the same rule takes.
fn join<'a>(output: &mut Option<OutputSection<'a>>, mut table: OutputSection<'a>, rule: u32) {
    for member in &mut table.members {
        member.rule = rule;
    }
    table.members[0].alignment_log2 = table.alignment.ilog2() as u8;
    let Some(output) = output else {
        *output = Some(table);
        return;
    };
    let position = output.members.partition_point(|member: &Member| member.rule <= rule);
    output.members.splice(position..position, table.members);
    output.flags = (output.flags | table.flags) & !(elf::SHF_MERGE | elf::SHF_STRINGS);
    output.alignment = output.alignment.max(table.alignment);
    if (output.kind, output.entry_size) != (table.kind, table.entry_size) {
        if output.kind != table.kind {
            output.kind = elf::SHT_PROGBITS;
        }
        output.entry_size = 0;
        output.synthetic = None;
    }
}

fn describe<'a>(
    program: &Program<'a>,
    index: usize,
    output: &OutputDescription<'a>,
    contents: Option<OutputSection<'a>>,
) -> Step<'a> {
    let has = |test: fn(&Statement<'_>) -> bool| output.statements.iter().any(test);
    let has_data = has(|it| matches!(it, Statement::Data(..)));
    let has_bytes = has_data || output.fill.is_some() || has(|it| matches!(it, Statement::Fill(_)));
    let is_active =
        |it: &Statement<'_>| matches!(*it, Statement::Assign(index) if program.resolved.active_assignments[index]);
    let is_kept = contents.is_some()
        || has_data
        || has(|it| matches!(it, Statement::Move(_)))
        || output.statements.iter().any(is_active);
    // Room that a script sets aside, as for a stack, is writable and takes none in the file.
    let (kind, flags) = if has_bytes { (elf::SHT_PROGBITS, 0) } else { (elf::SHT_NOBITS, elf::SHF_WRITE) };
    let blank = || OutputSection { kind, flags: elf::SHF_ALLOC | flags, alignment: 1, ..OutputSection::default() };
    let mut section = OutputSection { name: output.name, description: Some(index), ..contents.unwrap_or_else(blank) };
    if has_data && section.kind == elf::SHT_NOBITS {
        section.kind = elf::SHT_PROGBITS;
    }
    if output.statements.iter().any(|it| matches!(it, Statement::Data(..) | Statement::Move(_))) {
        section.flags &= !(elf::SHF_MERGE | elf::SHF_STRINGS);
    }
    match output.kind {
        OutputType::AsInputs => {}
        OutputType::NoLoad => section.kind = elf::SHT_NOBITS,
        OutputType::Unallocated => section.flags &= !elf::SHF_ALLOC,
        OutputType::ReadOnly => section.flags &= !elf::SHF_WRITE,
    }
    if section.synthetic.is_none() || output.kind != OutputType::AsInputs {
        section.rank = rank(&section, program.options);
    }
    if is_kept { Step::Place(section) } else { Step::Skip(section) }
}

/// Never before the first section, whose address the hardware or a boot loader may depend on.
fn position_for(steps: &[Step<'_>], orphan: &OutputSection<'_>) -> usize {
    let loaded = steps.iter().enumerate().filter_map(|(index, step)| Some((index, step.section()?)));
    let loaded = loaded.filter(|(_, section)| section.rank != Rank::Unloaded && !section.members.is_empty());
    let is_writable = |section: &OutputSection<'_>| section.has(elf::SHF_WRITE | elf::SHF_TLS);
    let likeness = |&(index, section): &(usize, &OutputSection<'_>)| {
        let distance = (section.rank as i32 - orphan.rank as i32).abs();
        (is_writable(section) == is_writable(orphan), section.rank <= orphan.rank, -distance, index)
    };
    if orphan.rank == Rank::Unloaded {
        return steps.len();
    }
    let Some((index, _)) = loaded.max_by_key(likeness) else { return steps.len() };
    // Assignments belong to the section before them, such as `_etext = .`, unless they move the location counter.
    let is_assignment = |step: &&Step<'_>| matches!(step, Step::Run(Statement::Assign(_) | Statement::Check(_)));
    index + 1 + steps[index + 1..].iter().take_while(is_assignment).count()
}
