//! Layout by a linker script, or by options that fix addresses.
//!
//! `steps` merges the script's statements and the output sections into one sequence. `run` walks it with the location
//! counter, and `loads` then groups the placed sections into segments.
//!
//! An expression may use what is placed only later, such as `SIZEOF` of a following section or `SIZEOF_HEADERS`. So the
//! whole sequence runs repeatedly, and a value that this run has not yet assigned comes from the run before. When a run
//! changes no symbol, section bound or placement, every expression in it saw final values, and the layout satisfies the
//! script. Earlier runs saw provisional values, so their errors are dropped and only the last run's count. A script
//! need not have such a fixed point, and the number of runs is bounded.

mod contents;
mod evaluate;
mod loads;
mod run;
mod steps;

use super::inputs::{LayoutInputs, check_size};
use super::{Layout, Placement};
use crate::arch::Arch;
use crate::program::{Place, Program};
use crate::sections::{OutputSection, Rank};
use evaluate::Evaluator;
use ingot_diagnostics::{Diagnostic, Error, Result};
use object::elf;

const MAX_RUNS: usize = 16;

pub fn is_needed(program: &Program<'_>) -> bool {
    let script = program.resolved.script();
    let options = program.options;
    let is_described = script.has_sections || !script.insertions.is_empty() || script.segments.is_some();
    is_described || !options.relocatable && (!options.section_starts.is_empty() || !options.paged || is_flat(program))
}

fn is_flat(program: &Program<'_>) -> bool {
    !program.options.relocatable && (program.options.binary_output || program.resolved.script().is_binary)
}

pub fn place<'a, A: Arch>(inputs: LayoutInputs<'_, 'a>, sections: Vec<OutputSection<'a>>) -> Result<Layout<'a>> {
    let steps = steps::plan(inputs.program, sections)?;
    let mut layout = converge(Evaluator::new(inputs, None), |evaluator| {
        let mut sections = run::run(evaluator, &steps);
        check_size(&sections)?;
        sections.sort_by_key(|section| (section.kind != elf::SHT_GROUP, section.rank == Rank::Unloaded));
        let (segments, base, end) = loads::arrange(evaluator, &mut sections);
        Ok(Layout::new::<A>(inputs, sections, segments, base, end))
    })?;
    if inputs.program.options.check_sections && layout.errors.is_empty() {
        layout.errors = loads::overlaps(inputs.program.resolved.script(), &layout.sections);
    }
    if is_flat(inputs.program) {
        loads::flatten(&mut layout);
    }
    Ok(layout)
}

/// Runs the assignments and assertions of a script that leaves the layout alone.
pub fn compute_symbols<'a>(inputs: LayoutInputs<'_, 'a>, layout: Layout<'a>) -> Result<Layout<'a>> {
    let statements = &inputs.program.resolved.script().statements;
    if statements.is_empty() {
        return Ok(layout);
    }
    converge(Evaluator::new(inputs, Some(layout)), |evaluator| {
        for statement in statements.iter() {
            evaluator.execute(statement);
        }
        evaluator.previous.take().ok_or_else(divergence)
    })
}

fn converge<'m, 'a>(
    mut evaluator: Evaluator<'m, 'a>,
    mut run: impl FnMut(&mut Evaluator<'m, 'a>) -> Result<Layout<'a>>,
) -> Result<Layout<'a>> {
    for count in 0..MAX_RUNS {
        let before = evaluator.values.clone();
        evaluator.restart();
        let mut layout = run(&mut evaluator)?;
        let has_moved = evaluator.previous.as_ref().is_some_and(|previous| *previous.placements != *layout.placements);
        if count > 0 && !has_moved && before == evaluator.values {
            record_symbols(&evaluator, &mut layout);
            layout.regions = evaluator.regions;
            layout.errors = evaluator.errors;
            // Relaxation may yet make the code fit its region.
            if !evaluator.inputs.program.machine.is_riscv() {
                Error::unless_empty(std::mem::take(&mut layout.errors))?;
            }
            return Ok(layout);
        }
        evaluator.previous = Some(layout);
    }
    Err(divergence())
}

fn divergence() -> Error {
    let error = Diagnostic::new("the addresses that the linker script assigns do not settle");
    error.remedy("look for a symbol or section whose value depends on itself").into()
}

/// An address counts as part of the section that it was assigned in, or else of the last one that starts before it.
fn record_symbols(evaluator: &Evaluator<'_, '_>, layout: &mut Layout<'_>) {
    let program = evaluator.inputs.program;
    for (&id, &(address, within)) in &evaluator.values.symbols {
        let Place::Computed { absolute } = program.symbols[id].place else { continue };
        let before = (1..).zip(&layout.sections).filter(|(_, it)| it.occupies_memory() && it.address <= address);
        let header = match within.and_then(|name| layout.named(name)) {
            Some((header, _)) => header,
            None => before.max_by_key(|(_, section)| section.address).map_or(1, |(header, _)| header),
        };
        layout.computed.insert(id, Placement { address, header: if absolute { 0 } else { header } });
    }
}
