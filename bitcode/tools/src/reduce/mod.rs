//! `ingot reduce`: delta debugging.
//!
//! A reduction walks the module and asks, for each thing that it could drop, whether to do so. The search tries to
//! drop all of them, then halves, then quarters, and keeps each try that is valid and still interesting.

mod blocks;
mod case;
mod instructions;
mod module;
mod options;
mod oracle;

pub use options::Arguments;

use crate::input::{Input, STANDARD_STREAM};
use crate::output::{self, Form};
use crate::threads;
use case::{Case, Picker};
use ingot_bitcode::ir::Context;
use ingot_bitcode::read;
use ingot_diagnostics::{Diagnostic, Error, Result};
use oracle::Oracle;
use rustc_hash::FxHashSet;
use std::num::NonZeroUsize;

/// It must ask the same questions whatever the answers are.
type Reduction = fn(&Context, &mut Case, &mut Picker<'_>);

/// The coarsest first.
const REDUCTIONS: &[(&str, Reduction)] = &[
    ("globals", module::drop_globals),
    ("debug info", module::drop_debug_info),
    ("passes", |_, case, picker| case.passes.retain(|_| !picker.drops())),
    ("blocks", blocks::drop_blocks),
    ("first targets", |context, case, picker| blocks::decide_branches(context, case, picker, true)),
    ("last targets", |context, case, picker| blocks::decide_branches(context, case, picker, false)),
    ("instructions", instructions::drop_instructions),
    ("operands", instructions::drop_operands),
    ("jumps", blocks::join_blocks),
    ("attributes and metadata", instructions::drop_annotations),
    ("properties", module::drop_properties),
];

pub fn run(arguments: &Arguments) -> Result<()> {
    let context = Context::default();
    let input = Input::open(&arguments.input)?;
    let passes = ingot_passes::Pipeline::parse(&arguments.passes)?.passes().map(|pass| pass.name()).collect();
    let mut case = Case { module: input.module(&context)?, gone: FxHashSet::default(), passes };
    let form = Form::text_if(input.is_text() || arguments.text);
    let path = arguments.output.clone().unwrap_or_else(|| format!("reduced.{}", form.extension()).into());
    let oracle = Oracle::new(&context, arguments, Form::text_if(input.is_text()), &case)?;
    let jobs = arguments.jobs.map_or_else(rayon::current_num_threads, NonZeroUsize::get);
    let mut fruitless = 0;
    for &(name, reduction) in REDUCTIONS.iter().cycle() {
        if fruitless == REDUCTIONS.len() {
            break;
        }
        fruitless += 1;
        let Some(smaller) = search(&context, &oracle, &case, reduction, jobs)? else { continue };
        case = compacted(&context, smaller)?;
        fruitless = 0;
        let instructions: usize = case.module.globals.iter().filter_map(|it| Some(it.body()?.inst_ids().count())).sum();
        let globals = case.module.globals.len();
        output::log(format!("reduced {name}: {globals} globals and {instructions} instructions are left\n"));
        // An interrupted run leaves its best result.
        if path.as_os_str() != STANDARD_STREAM {
            output::write(&path, &case.encode(&context, form))?;
        }
    }
    if !arguments.passes.is_empty() {
        output::log(format!("the passes that are left: {}\n", case.passes.join(",")));
    }
    output::write(&path, &case.encode(&context, form))
}

/// The smallest case that one reduction finds, if it finds any. It does not depend on the number of jobs.
fn search(
    context: &Context,
    oracle: &Oracle<'_>,
    base: &Case,
    reduction: Reduction,
    jobs: usize,
) -> Result<Option<Case>> {
    let apply = |dropped: &[bool]| {
        let mut case = base.clone();
        let mut picker = Picker { dropped, asked: 0 };
        reduction(context, &mut case, &mut picker);
        (case, picker.asked)
    };
    let count = apply(&[]).1;
    let mut dropped = vec![false; count];
    let mut best = None;
    let mut current = (base.encode(context, Form::Bitcode), base.passes.len());
    let mut size = count;
    while size > 0 {
        let left: Vec<usize> = (0..count).filter(|&index| !dropped[index]).collect();
        let chunks: Vec<&[usize]> = left.chunks(size).collect();
        let mut next = 0;
        while next < chunks.len() {
            let attempt = |chunk: &[usize]| {
                let mut dropped = dropped.clone();
                for &index in chunk {
                    dropped[index] = true;
                }
                let case = apply(&dropped).0;
                let Some(state) = oracle.valid_bitcode(&case).map(|it| (it, case.passes.len())) else {
                    return Ok(None);
                };
                Ok((state != current && oracle.is_interesting(&case, &state.0)?).then_some((dropped, case, state)))
            };
            let batch = &chunks[next..chunks.len().min(next + jobs)];
            let outcomes = Error::gather(threads::all_at_once(batch, &|chunk: &&[usize]| attempt(chunk))?)?;
            // Those after the first success started from a case that is now out of date, and are tried again.
            next += outcomes.iter().position(Option::is_some).map_or(batch.len(), |first| first + 1);
            if let Some((now_dropped, case, state)) = outcomes.into_iter().flatten().next() {
                dropped = now_dropped;
                best = Some(case);
                current = state;
            }
        }
        size = if size == 1 { 0 } else { size.min(left.len()).div_ceil(2) };
    }
    Ok(best)
}

/// The same case without the gaps.
fn compacted(context: &Context, case: Case) -> Result<Case> {
    let bytes = case.encode(context, Form::Bitcode);
    let module = read::File::read(&bytes).and_then(|file| read::read_module(context, &file.modules[0]));
    let module =
        module.map_err(|error| Diagnostic::new(format!("internal error: cannot read a reduced module: {error}")))?;
    Ok(Case { module, gone: FxHashSet::default(), passes: case.passes })
}
