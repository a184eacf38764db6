//! Joins the inputs into one [`Program`], decoding only what is alive.

mod live;
mod mismatch;
mod roots;
mod symbols;

pub use live::make_declaration;

use crate::intrinsics::{Declared, Intrinsic};
use crate::program::{Facts, Program, Source};
use crate::session::Session;
use crate::{Input, Request};
use ingot_bitcode::ir::{Context, DataLayout, Global, GlobalId, GlobalKind, Header, Module, Name, TypeId, Variable};
use ingot_bitcode::read::{File, ModuleReader, Options, Outline};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;
use symbols::Symbols;

/// Why an input could not join the program.
pub struct Failure {
    pub input: usize,
    pub error: ingot_bitcode::Error,
}

type Outcome<T> = Result<T, Vec<Failure>>;

/// One module of one input.
struct Unit<'a> {
    input: usize,
    outline: Outline<'a>,
    /// Its locals by name, which only assembly text needs.
    locals: OnceLock<FxHashMap<Box<[u8]>, GlobalId>>,
    /// For each comdat of the outline, whether the link chose another input's copy.
    lost_comdats: OnceLock<Vec<bool>>,
}

/// Keeps all failures, in an order that does not depend on the threads.
fn all<T: Send>(outcomes: impl IndexedParallelIterator<Item = Outcome<T>>) -> Outcome<Vec<T>> {
    let (mut values, mut failures) = (Vec::new(), Vec::new());
    for outcome in outcomes.collect::<Vec<_>>() {
        outcome.map_or_else(|more| failures.extend(more), |value| values.push(value));
    }
    if failures.is_empty() { Ok(values) } else { Err(failures) }
}

/// The inputs marked in `opaque` stay outside, like native objects.
pub fn load<'c>(
    context: &'c Context,
    request: &Request<'_>,
    opaque: &[bool],
    session: &mut Session<'_>,
) -> Outcome<Program<'c>> {
    let reporter = session.reporter;
    let units = outline(&request.inputs, opaque)?;
    let mut symbols = reporter.phase("merge symbols", || Symbols::merge(&request.inputs, opaque, &units));
    let mut extra = Vec::new();
    let declared = Declared::new(context, |name, declaration| {
        let id = symbols.declare(name);
        extra.push((id, declaration));
        id
    });
    let options = Options { discard_names: true, strip_debug: request.strip_debug };
    let readers = reporter.phase("read modules", || {
        all(units.par_iter().zip(&symbols.ids).map(|(unit, ids)| {
            ModuleReader::open(context, &unit.outline, ids, options)
                .map_err(|error| vec![Failure { input: unit.input, error }])
        }))
    })?;
    let mut program = Program {
        context,
        layout: DataLayout::parse(units.first().map_or("", |unit| &unit.outline.data_layout)),
        module: Module { globals: vec![placeholder(); symbols.entries.len()], ..Module::default() },
        facts: vec![Facts::default(); symbols.entries.len()],
        sources: sources(&units, &readers),
        constructors: Vec::new(),
        destructors: Vec::new(),
        declared,
    };
    for (id, declaration) in extra.into_iter().filter(|(id, _)| symbols.entries[id.index()].record.is_none()) {
        let intrinsic = Intrinsic::named(context.text(declaration.name));
        *program.facts_mut(id) = Facts { live: true, intrinsic, ..Facts::default() };
        program[id] = declaration;
    }
    let linker = Linker { request, units: &units, readers: &readers, symbols: &symbols };
    let roots = linker.find_roots(&mut program)?;
    reporter.phase("decode live code", || linker.load_live(&mut program, roots))?;
    if !session.config.no_mismatch_warnings {
        reporter.phase("compare types", || linker.warn_of_mismatches(&program, reporter));
    }
    for (entry, _) in symbols.entries.iter().zip(&program.facts).filter(|(entry, facts)| entry.defined && !facts.live) {
        let record = entry.record.map(|(unit, index)| &units[unit as usize].outline.globals[index as usize]);
        if let Some(record) = record.filter(|record| !entry.is_private_copy && !record.name.starts_with(b"llvm.")) {
            session
                .note("definitions never decoded", || format!("removed {}", ingot_diagnostics::demangle(record.name)));
        }
    }
    Ok(program)
}

struct Linker<'a> {
    request: &'a Request<'a>,
    units: &'a [Unit<'a>],
    readers: &'a [ModuleReader<'a>],
    symbols: &'a Symbols<'a>,
}

impl Linker<'_> {
    fn failure(&self, unit: u32, error: ingot_bitcode::Error) -> Vec<Failure> {
        vec![Failure { input: self.units[unit as usize].input, error }]
    }

    fn read_global(&self, (unit, index): (u32, u32)) -> Outcome<Global> {
        self.readers[unit as usize].global(index as usize).map_err(|error| self.failure(unit, error))
    }
}

/// What stands at the id of a global that is not alive.
pub fn placeholder() -> Global {
    Global::new(Name::EMPTY, TypeId::I8, GlobalKind::Variable(Variable::default()))
}

fn outline<'a>(inputs: &[Input<'a>], opaque: &[bool]) -> Outcome<Vec<Unit<'a>>> {
    let files = all(inputs.par_iter().enumerate().map(|(input, file)| match opaque[input] {
        true => Ok(Vec::new()),
        false => File::read(file.bytes).map(|file| file.modules).map_err(|error| vec![Failure { input, error }]),
    }))?;
    let units = files.into_iter().enumerate().flat_map(|(input, modules)| modules.into_iter().map(move |m| (input, m)));
    Ok(units
        .map(|(input, outline)| Unit { input, outline, locals: OnceLock::new(), lost_comdats: OnceLock::new() })
        .collect())
}

fn sources(units: &[Unit<'_>], readers: &[ModuleReader<'_>]) -> Vec<Source> {
    let mut namesakes: FxHashMap<&[u8], u64> = FxHashMap::default();
    let sources = units.iter().zip(readers).map(|(unit, reader)| {
        // The folder would make the same code differ between checkouts.
        let name = unit.outline.source_filename.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let ordinal = namesakes.entry(name).and_modify(|count| *count += 1).or_default();
        let identity = twox_hash::XxHash3_64::oneshot_with_seed(*ordinal, name);
        Source {
            input: unit.input,
            header: Header { source_filename: name.into(), ..reader.header().clone() },
            identity,
        }
    });
    sources.collect()
}
