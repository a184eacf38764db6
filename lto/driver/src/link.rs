//! One link's way from bitcode to objects.

use crate::cache::Cache;
use crate::key::Key;
use crate::library::Library;
use crate::llvm_files;
use crate::notes::NoteStore;
use crate::progress::Progress;
use crate::reasons::Reasons;
use crate::record::{self, Fingerprint, Record, Warning};
use crate::task::Target;
use crate::{Backend, Object};
use ingot_bitcode::read::DIALECT;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_llvm::Relocation;
use ingot_passes::{Config, Input, Notes, Piece, Relink, Request};
use rayon::prelude::*;
use std::borrow::Cow;
use std::io::Write;
use std::sync::PoisonError;

pub struct Link<'a> {
    pub backend: &'a Backend<'a>,
    pub request: &'a Request<'a>,
    pub library: Library<'a>,
    pub target: Target,
    pub progress: Progress,
    cache: Option<&'a Cache>,
    /// Those of the files that LLVM's options name, from before they were hashed.
    file_versions: Key,
}

impl<'a> Link<'a> {
    pub fn new(
        backend: &'a Backend<'a>,
        request: &'a Request<'a>,
        relocation: Relocation,
        cache: Option<&'a Cache>,
    ) -> Self {
        let library = Library::new(request, &backend.config, backend.reporter);
        let file_versions = llvm_files::versions(&library.options);
        let target = Target::new(&backend.config, &backend.features, relocation, library.options.clone());
        Self { backend, request, library, target, progress: Progress::start(), cache, file_versions }
    }

    pub fn run(&self) -> Result<Vec<Object>> {
        let Backend { config, reporter, output, .. } = self.backend;
        let fingerprint = self.cache().map(|(_, tools)| {
            reporter.phase("hash inputs", || Fingerprint::new(tools, self.request, config, &self.target))
        });
        if let Some(objects) = fingerprint.as_ref().and_then(|fingerprint| self.replay(fingerprint)) {
            return Ok(objects);
        }
        let earlier_warnings = reporter.warning_count();
        let store = fingerprint.as_ref().zip(self.cache).filter(|_| config.can_skip_work());
        let store = store.map(|(fingerprint, cache)| NoteStore { cache, fingerprint, target: &self.target, output });
        let Relink { pieces, notes } = self.optimize(store.as_ref())?;
        // The fingerprint must describe what was optimized, or the notes and the record would mislead a later link.
        ingot_files::check_inputs()?;
        store.into_iter().zip([notes]).for_each(|(store, notes)| reporter.phase("keep notes", || store.keep(notes)));
        let warnings = reporter.warnings_after(earlier_warnings).into_iter().map(Warning::from).collect();
        let reasons = fingerprint.as_ref().zip(self.cache()).map(|(fingerprint, (cache, _))| {
            Reasons::new(fingerprint, Record::latest(cache, output), self.request, reporter)
        });
        let type_links: Vec<_> = pieces.iter().map(|piece| piece.type_links().clone()).collect();
        let objects = self.generate(pieces, &type_links, reasons.as_ref())?;
        match fingerprint.zip(self.cache()) {
            Some((fingerprint, (cache, _))) => {
                let objects = objects.iter().map(|(key, object)| (*key, object.inputs.clone())).collect();
                Record { fingerprint, objects, type_links, warnings, names: record::names(self.request) }
                    .write(cache, output);
            }
            None if self.cache.is_some() && !self.knows_llvm_files() => {
                reporter.remark("cache: a file that an LLVM option names is changing, or cannot be hashed".into());
            }
            None if self.cache.is_some() => {
                reporter.remark("cache: libLLVM's file is not known; give its path with --llvm-library".into());
            }
            None => {}
        }
        Ok(objects.into_iter().map(|(_, object)| object).collect())
    }

    /// The cache, and the key that stands for Ingot and libLLVM in it.
    pub fn cache(&self) -> Option<(&'a Cache, Key)> {
        Some((self.cache.filter(|_| self.knows_llvm_files())?, self.library.tools()?))
    }

    /// Whether the target's hashes still describe the files that LLVM will read.
    pub fn knows_llvm_files(&self) -> bool {
        self.target.llvm_files.iter().all(|file| file.contents.is_some())
            && llvm_files::versions(&self.library.options) == self.file_versions
    }

    fn replay(&self, fingerprint: &Fingerprint) -> Option<Vec<Object>> {
        let Backend { config, reporter, output, .. } = self.backend;
        let cache = self.cache.filter(|_| !config.observes_passes() && !config.save_temps)?;
        let objects =
            reporter.phase("look for the whole link", || fingerprint.replay(cache, self.request, reporter))?;
        fingerprint.make_latest(cache, output);
        reporter.count("partitions reused", objects.len());
        reporter.remark("cache: the same bitcode was linked before, so the optimizer did not run".into());
        Some(objects)
    }

    fn optimize(&self, store: Option<&NoteStore<'_>>) -> Result<Relink> {
        let Backend { config, reporter, .. } = self.backend;
        let bitcode =
            Error::gather(self.request.inputs.par_iter().map(|input| self.upgrade(input)).collect::<Vec<_>>());
        let bitcode = bitcode.map_err(|mut error| {
            // Without libLLVM, every old input fails alike.
            error.0.dedup();
            error
        })?;
        let inputs = self.request.inputs.iter().zip(&bitcode).map(|(input, bytes)| Input { bytes, ..*input });
        let program = Request { inputs: inputs.collect(), ..*self.request };
        let config = &Config { share_types: !program.strip_debug && self.library.is_of_dialect(), ..config.clone() };
        let relink = reporter.phase("optimize", || match store {
            Some(store) => ingot_passes::relink(&program, config, reporter, store),
            None => self.optimize_in_full(&program, config),
        })?;
        let must_stand_alone = self.backend.is_sealed || config.store;
        let open = relink.pieces.iter().find_map(|piece| match piece {
            Piece::New(partition) if must_stand_alone && !partition.is_self_contained => Some(partition),
            _ => None,
        });
        if let Some(partition) = open {
            let problem = Diagnostic::new(
                "stored bitcode may have no assembly that includes a file, and none that Ingot cannot model",
            );
            let names = partition.inputs.iter().map(|&input| format!("in {}", self.request.inputs[input].name));
            return Err(names.fold(problem, Diagnostic::place).remedy("compile that file without -flto").into());
        }
        Ok(relink)
    }

    fn optimize_in_full(&self, program: &Request<'_>, config: &Config) -> Result<Relink> {
        let optimized = ingot_passes::optimize(program, config, self.backend.reporter)?;
        // A closed output stream is no reason to fail a link.
        let _ = optimized.changes.iter().try_for_each(|change| writeln!(std::io::stdout(), "{change}"));
        let mut stored = self.backend.stored_modules.lock().unwrap_or_else(PoisonError::into_inner);
        stored.extend(optimized.stored.into_iter().map(|module| module.bitcode));
        Ok(Relink { pieces: optimized.partitions.into_iter().map(Piece::New).collect(), notes: Notes::new() })
    }

    /// An input's bitcode, in Ingot's dialect unless it is newer.
    pub fn upgrade(&self, input: &Input<'a>) -> Result<Cow<'a, [u8]>> {
        if input.table.llvm_version() >= Some(DIALECT) {
            return Ok(Cow::Borrowed(input.bytes));
        }
        let contents = Key::of_bytes(input.bytes);
        let options = (&self.target.llvm_options, &self.target.llvm_files);
        let entry = || self.cache().map(|(cache, tools)| (cache, Key::of(("upgrade", tools, options, contents))));
        if let Some(bytes) = entry().and_then(|(cache, key)| cache.read(key).ok()) {
            self.backend.reporter.count("upgrades of old bitcode reused", 1);
            return Ok(Cow::Owned(bytes));
        }
        let bytes = self.library.load()?.upgrade(input.name, input.bytes)?;
        entry().into_iter().for_each(|(cache, key)| cache.write(key, &bytes));
        Ok(Cow::Owned(bytes))
    }
}
