//! Joins the inputs into one [`Program`], decoding only what is alive.

mod assembly;
mod dead_variables;
mod declarations;
mod environment;
mod hooks;
mod literals;
mod live;
mod local_calls;
mod mismatch;
mod overlaps;
mod promises;
mod roots;
mod symbols;
mod unread;

pub use assembly::defined_by_inline_assembly;
pub use literals::rename_literals;
pub use live::make_declaration;
pub use unread::Unread;

use crate::intrinsics::{Declared, Intrinsic};
use crate::program::{Facts, Program, Source, is_gpu};
use crate::recall::{Notebook, Originals, Sight, Store};
use crate::session::Session;
use crate::{Input, Request};
use assembly::ModuleAssembly;
use ingot_bitcode::ir::{
    Context, DataLayout, Global, GlobalId, GlobalKind, Header, MdId, Module, Name, TypeId, Variable,
};
use ingot_bitcode::read::{File, GlobalRecord, ModuleReader, Options, Outline};
use ingot_bitcode::stable::{Fingerprint, Fingerprints};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;
use symbols::{Entry, Symbols};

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
    /// See [`Source::identity`].
    identity: u64,
    assembly: ModuleAssembly,
    /// Its locals by name, which only assembly text needs.
    locals: OnceLock<FxHashMap<Box<[u8]>, GlobalId>>,
    /// For each comdat of the outline, whether the link chose another input's copy.
    lost_comdats: OnceLock<Vec<bool>>,
}

/// Keeps all failures, in an order that does not depend on the threads.
fn all<T: Send>(outcomes: impl IndexedParallelIterator<Item = Outcome<T>>) -> Outcome<Vec<T>> {
    let mut values = Vec::new();
    let mut failures = Vec::new();
    for outcome in outcomes.collect::<Vec<_>>() {
        outcome.map_or_else(|more| failures.extend(more), |value| values.push(value));
    }
    if failures.is_empty() { Ok(values) } else { Err(failures) }
}

/// The inputs, of which only the symbols have been read and given their ids.
pub struct Merged<'a> {
    request: &'a Request<'a>,
    units: Vec<Unit<'a>>,
    symbols: Symbols<'a>,
    declared: Declared,
    /// The intrinsics that passes may call and no input declares.
    extra: Vec<(GlobalId, Global)>,
}

/// A module's reader, and its named metadata if the reader has skipped all metadata.
type Opened<'a> = (ModuleReader<'a>, Option<Vec<(Name, Vec<MdId>)>>);

/// Each module's types, attributes and constants.
pub struct Tables<'a> {
    readers: Vec<ModuleReader<'a>>,
    /// The [`Facts::literal`] of each global.
    literals: Vec<Option<u32>>,
}

impl<'a> Merged<'a> {
    /// The inputs marked in `opaque` stay outside, like native objects.
    pub fn new(context: &Context, request: &'a Request<'a>, opaque: &[bool]) -> Outcome<Self> {
        let units = outline(&request.inputs, opaque)?;
        let mut symbols = Symbols::merge(&request.inputs, opaque, &units);
        let mut extra = Vec::new();
        let declared = Declared::new(context, |name, declaration| {
            let id = symbols.declare(name);
            extra.extend(symbols.entries[id.index()].record.is_none().then_some((id, declaration)));
            id
        });
        Ok(Self { request, units, symbols, declared, extra })
    }

    pub fn options(&self) -> Options {
        Options { discard_names: true, strip_debug: self.request.strip_debug }
    }

    pub fn read_tables<'s>(&'s self, context: &'s Context) -> Outcome<Tables<'s>> {
        let readers = all(self.units.par_iter().zip(&self.symbols.ids).map(|(unit, ids)| {
            ModuleReader::open_without_metadata(context, &unit.outline, ids, self.options())
                .map_err(|error| vec![Failure { input: unit.input, error }])
        }))?;
        Ok(Tables { literals: self.number_literals(context, &readers), readers })
    }

    pub fn open_notebook(&self, context: &Context, tables: &Tables<'_>, store: &dyn Store) -> Option<Notebook> {
        let first = &self.units.first()?.outline;
        let target = Fingerprint::of_bytes(first.triple.as_bytes()).with(first.data_layout.as_bytes());
        let entries = self.symbols.entries.par_iter().zip(&tables.literals);
        let mut globals: Vec<Fingerprint> =
            entries.map(|(entry, &literal)| entry.fingerprint(&self.units, literal)).collect();
        self.extra
            .iter()
            .for_each(|(id, global)| globals[id.index()] = Fingerprint::of_bytes(context.text(global.name)));
        let modules: Vec<_> = self.units.iter().map(|unit| (unit.input, unit.identity)).collect();
        Some(Notebook::open(store, Fingerprints::new(globals), target, &modules))
    }

    pub fn load<'c, 'u: 'c>(
        &self,
        context: &'c Context,
        Tables { readers, literals }: Tables<'_>,
        unread: Option<&'c Unread<'u>>,
        session: &mut Session<'_>,
    ) -> Outcome<Program<'c>> {
        let reporter = session.reporter;
        let Self { request, units, symbols, .. } = self;
        let readers = reporter.phase("read metadata", || self.read_metadata(readers, unread))?;
        let first = units.first().map(|unit| &unit.outline);
        let mut program = Program {
            context,
            layout: DataLayout::parse(first.map_or("", |first| &first.data_layout)).into(),
            module: Module { globals: vec![placeholder(); symbols.entries.len()], ..Module::default() },
            facts: literals.into_iter().map(|literal| Facts { literal, ..Facts::default() }).collect(),
            sources: units.iter().zip(&readers).map(|(unit, opened)| unit.source(opened)).collect(),
            constructors: Vec::new(),
            destructors: Vec::new(),
            declared: self.declared.clone(),
            is_for_gpu: first.is_some_and(|first| is_gpu(&first.triple)),
            notebook: unread.map(|unread| unread.notebook),
            originals: unread.map(|unread| unread as &dyn Originals),
            sight: if unread.is_some() { Sight::Watched } else { Sight::Plain },
            faces: symbols.entries.iter().filter_map(|_| unread.map(|_| 0.into())).collect(),
        };
        for (id, declaration) in &self.extra {
            let intrinsic = Intrinsic::named(context.text(declaration.name));
            *program.facts_mut(*id) = Facts { live: true, intrinsic, ..Facts::default() };
            program[*id] = declaration.clone();
        }
        let linker = Linker { context, request, units, readers: &readers, symbols, unread };
        let roots = linker.find_roots(&mut program)?;
        reporter.phase("decode live code", || linker.load_live(&mut program, roots))?;
        linker.describe_dead_variables(&mut program)?;
        if !session.config.no_mismatch_warnings {
            reporter.phase("compare types", || linker.warn_of_mismatches(&program, reporter));
        }
        linker.tie_inline_assembly(&mut program);
        linker.assign_environments(&mut program, session.config.is_partial);
        linker.isolate_overlapping_names(&mut program);
        reporter.phase("check promises", || linker.withdraw_false_promises(&mut program));
        linker.bind_local_calls(&mut program);
        for (entry, _) in
            symbols.entries.iter().zip(&program.facts).filter(|(entry, facts)| entry.defined && !facts.live)
        {
            let record = entry.record.map(|(unit, index)| &units[unit as usize].outline.globals[index as usize]);
            if let Some(record) = record.filter(|record| {
                !entry.is_private_copy && entry.stands_for.is_none() && !record.name.starts_with(b"llvm.")
            }) {
                session.note("definitions never decoded", || {
                    format!("removed {}", ingot_diagnostics::demangle(record.name))
                });
            }
        }
        Ok(program)
    }

    fn read_metadata<'r>(
        &self,
        readers: Vec<ModuleReader<'r>>,
        unread: Option<&Unread<'_>>,
    ) -> Outcome<Vec<Opened<'r>>> {
        all(readers.into_par_iter().zip(&self.units).enumerate().map(|(number, (mut reader, unit))| {
            let named = unread.and_then(|unread| unread.recall_module(number as u32));
            if named.is_none() {
                reader.read_metadata().map_err(|error| vec![Failure { input: unit.input, error }])?;
                unread.inspect(|unread| unread.note_module(number as u32, &reader));
            }
            Ok((reader, named))
        }))
    }
}

struct Linker<'a, 'u> {
    context: &'a Context,
    request: &'a Request<'a>,
    units: &'a [Unit<'a>],
    readers: &'a [Opened<'a>],
    symbols: &'a Symbols<'a>,
    unread: Option<&'a Unread<'u>>,
}

impl Linker<'_, '_> {
    fn failure(&self, unit: u32, error: ingot_bitcode::Error) -> Vec<Failure> {
        vec![Failure { input: self.units[unit as usize].input, error }]
    }

    fn entry(&self, id: GlobalId) -> &Entry {
        &self.symbols.entries[id.index()]
    }

    fn record(&self, (unit, index): (u32, u32)) -> &GlobalRecord<'_> {
        &self.units[unit as usize].outline.globals[index as usize]
    }

    /// It may lack its attachments.
    fn read_global(&self, (unit, index): (u32, u32)) -> Outcome<Global> {
        self.readers[unit as usize].0.global(index as usize).map_err(|error| self.failure(unit, error))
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
    let mut namesakes: FxHashMap<Vec<u8>, u64> = FxHashMap::default();
    let units = units.map(|(input, outline)| {
        let ordinal = namesakes.entry(file_name(&outline).into()).and_modify(|count| *count += 1).or_default();
        let identity = twox_hash::XxHash3_64::oneshot_with_seed(*ordinal, file_name(&outline));
        let assembly = ModuleAssembly::new(&outline);
        Unit { input, outline, identity, assembly, locals: OnceLock::new(), lost_comdats: OnceLock::new() }
    });
    Ok(units.collect())
}

/// The folder would make the same code differ between checkouts.
fn file_name<'a>(outline: &'a Outline<'_>) -> &'a [u8] {
    outline.source_filename.rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

impl Unit<'_> {
    fn source(&self, (reader, named): &Opened<'_>) -> Source {
        let mut header = Header { source_filename: file_name(&self.outline).into(), ..reader.header().clone() };
        header.named_metadata.extend(named.iter().flatten().cloned());
        header.asm.clone_from(&self.assembly.code);
        Source {
            input: self.input,
            header,
            identity: self.identity,
            version_bindings: Vec::new(),
            removed_variables: Vec::new(),
        }
    }
}
