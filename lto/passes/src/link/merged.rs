//! The steps from the inputs' symbols to a whole program.

use super::lazy::{LazyInputs, LazyModule};
use super::linker::{Linker, Opened};
use super::literals::{Literals, rename_literals};
use super::symbols::Symbols;
use super::unit::{Failure, Outcome, Unit, all, file_name, outline};
use crate::engine::{Facts, Loader, Program, QueryCache, QueryStore, Source};
use crate::intrinsics::{Declared, Intrinsic};
use crate::session::Session;
use ingot_bitcode::ir::{Context, Global, GlobalId, Header};
use ingot_bitcode::read::{ModuleReader, Options};
use ingot_bitcode::stable::{Fingerprint, Fingerprints};
use ingot_diagnostics::demangle;
use ingot_lto_interface::Request;
use rayon::prelude::*;

/// The inputs, of which only the symbols have been read and given their ids.
pub struct Merged<'a> {
    request: &'a Request<'a>,
    units: Vec<Unit<'a>>,
    symbols: Symbols<'a>,
    declared: Declared,
    /// The intrinsics that passes may call and no input declares.
    extra: Vec<(GlobalId, Global)>,
}

/// Each module's types, attributes and constants.
pub struct Tables<'a> {
    readers: Vec<ModuleReader<'a>>,
    /// For each global that is a literal, a number that comes from its contents.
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
            if symbols.entries[id.index()].record.is_none() {
                extra.push((id, declaration));
            }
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
        let literals = Literals { context, units: &self.units, symbols: &self.symbols, readers: &readers }.number();
        Ok(Tables { literals, readers })
    }

    /// `None` if no input joins the program.
    pub fn open_cache(&self, context: &Context, tables: &Tables<'_>, store: &dyn QueryStore) -> Option<QueryCache> {
        let first = &self.units.first()?.outline;
        let target = Fingerprint::of_bytes(first.triple.as_bytes()).with(first.data_layout.as_bytes());
        let entries = self.symbols.entries.par_iter().zip(&tables.literals);
        let mut globals: Vec<Fingerprint> =
            entries.map(|(entry, &literal)| entry.fingerprint(&self.units, literal)).collect();
        for (id, global) in &self.extra {
            globals[id.index()] = Fingerprint::of_bytes(context.text(global.name));
        }
        let modules: Vec<_> = self.units.iter().map(|unit| (unit.input, unit.identity)).collect();
        Some(QueryCache::open(store, Fingerprints::new(globals), target, &modules))
    }

    /// What it takes to open each module again once `self` is gone.
    pub fn lazy_modules(&self) -> Vec<LazyModule<'a>> {
        let files = self.units.chunk_by(|a, b| a.input == b.input).flat_map(|units| units.iter().enumerate());
        let modules = files.zip(&self.symbols.ids).map(|((position, unit), ids)| {
            LazyModule::new(self.request.inputs[unit.input].bytes, position, ids.clone(), unit.identity)
        });
        modules.collect()
    }

    pub fn load<'c, 'u: 'c>(
        &self,
        context: &'c Context,
        Tables { readers, literals }: Tables<'_>,
        lazy: Option<&'c LazyInputs<'u>>,
        session: &mut Session<'_>,
    ) -> Outcome<Program<'c>> {
        let reporter = session.reporter;
        let Self { request, units, symbols, .. } = self;
        let readers = reporter.phase("read metadata", || self.read_metadata(readers, lazy))?;
        let mut program = self.empty_program(context, &readers, lazy);
        let linker = Linker { context, request, units, readers: &readers, symbols, lazy };
        let roots = linker.find_roots(&mut program)?;
        reporter.phase("decode live code", || linker.load_live(&mut program, roots))?;
        linker.describe_dead_variables(&mut program)?;
        if !session.config.no_mismatch_warnings {
            reporter.phase("compare types", || linker.warn_of_mismatches(&program, reporter));
        }
        linker.tie_inline_assembly(&mut program);
        rename_literals(&mut program, &literals);
        linker.assign_environments(&mut program, session.config.is_partial);
        linker.isolate_overlapping_names(&mut program);
        reporter.phase("check promises", || linker.withdraw_false_promises(&mut program));
        linker.bind_local_calls(&mut program);
        self.note_undecoded(&program, session);
        Ok(program)
    }

    fn read_metadata<'r>(
        &self,
        readers: Vec<ModuleReader<'r>>,
        lazy: Option<&LazyInputs<'_>>,
    ) -> Outcome<Vec<Opened<'r>>> {
        all(readers.into_par_iter().zip(&self.units).enumerate().map(|(number, (mut reader, unit))| {
            let cached_metadata = lazy.and_then(|lazy| lazy.find_module(number as u32));
            if cached_metadata.is_none() {
                reader.read_metadata().map_err(|error| vec![Failure { input: unit.input, error }])?;
                if let Some(lazy) = lazy {
                    lazy.add_module(number as u32, &reader);
                }
            }
            Ok(Opened { reader, cached_metadata })
        }))
    }

    /// Nothing is alive in it but the intrinsics that no input declares.
    fn empty_program<'c, 'u: 'c>(
        &self,
        context: &'c Context,
        readers: &[Opened<'_>],
        lazy: Option<&'c LazyInputs<'u>>,
    ) -> Program<'c> {
        let sources = self.units.iter().zip(readers).map(|(unit, opened)| source(unit, opened)).collect();
        let cache = lazy.map(|lazy| (lazy.cache, lazy as &dyn Loader));
        let mut program = Program::new(context, sources, self.symbols.entries.len(), self.declared.clone(), cache);
        for (id, declaration) in &self.extra {
            *program.facts_mut(*id) =
                Facts { live: true, intrinsic: Intrinsic::of(context, declaration), ..Facts::default() };
            program.replace(*id, declaration.clone());
        }
        program
    }

    fn note_undecoded(&self, program: &Program<'_>, session: &mut Session<'_>) {
        for (id, entry) in program.ids().zip(&self.symbols.entries) {
            let Some((unit, index)) = entry.record else { continue };
            let name = self.units[unit as usize].outline.globals[index as usize].name;
            let is_from_source = !entry.is_private_copy && entry.alias_of.is_none() && !name.starts_with(b"llvm.");
            if entry.defined && !program.facts(id).live && is_from_source {
                session.note("definitions never decoded", || format!("removed {}", demangle(name)));
            }
        }
    }
}

fn source(unit: &Unit<'_>, opened: &Opened<'_>) -> Source {
    let mut header = Header { source_filename: file_name(&unit.outline).into(), ..opened.reader.header().clone() };
    header.named_metadata.extend(opened.cached_metadata.iter().flatten().cloned());
    header.asm.clone_from(&unit.assembly.code);
    Source::new(unit.input, header, unit.identity)
}
