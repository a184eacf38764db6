//! Tells the optimizer what resolution found, then resolves again with its objects in place of the bitcode.

use super::reserved::Bound;
use super::{Definition, Reference, Resolved, kept_objects};
use crate::input::{File, Origin, State};
use crate::options::Kind;
use ingot_bitcode::symtab::{Resolution, runtime_functions};
use ingot_diagnostics::{Error, Result};
use ingot_linker_common::collect::all_or_errors;
use ingot_linker_common::ids::{FileId, SymbolId};
use ingot_linker_common::{Optimizer, compiled_object_name};
use ingot_lto_interface::{Input, Object, OutputKind, Request};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The loader finds these by their names or types, with no reference to them.
const KEPT_SECTIONS: [&str; 5] = [
    "__DATA,__mod_init_func",
    "__DATA,__mod_init_func,mod_init_funcs",
    "__DATA,__mod_term_func",
    "__DATA,__mod_term_func,mod_term_funcs",
    "__DATA,__interpose",
];

impl Resolved<'_> {
    /// Afterwards every loaded file is a native object.
    pub fn compile_bitcode(&mut self, optimizer: &dyn Optimizer) -> Result<()> {
        self.keep_libcalls()?;
        // The optimizer needs one definition for each name, and its work would be wasted on a link that fails.
        Error::unless_empty(self.duplicate_errors())?;
        self.decide_exports();
        let mut sources = self.loaded();
        sources.retain(|&file| self.inputs.files[file].bitcode().is_some());
        let reporter = self.inputs.reporter;
        let objects = reporter.phase("LTO", || self.optimize(&sources, optimizer))?;
        reporter.phase("resolve again", || self.replace_bitcode(&sources, objects))
    }

    /// Code generation may call functions that no bitcode mentions. If one is itself bitcode, it must be loaded
    /// before LTO and survive it; if it is a native archive member, so must the bitcode that the member uses.
    fn keep_libcalls(&mut self) -> Result<()> {
        let names = runtime_functions().into_iter().map(|name| format!("_{name}"));
        let known = |name: String| {
            let offered = self.lazy_symbols.get_key_value(name.as_bytes()).map(|(name, _)| *name);
            offered.or_else(|| Some(self.globals[self.find(name.as_bytes())?].name))
        };
        let mut pending: Vec<&[u8]> = names.filter_map(known).collect();
        let mut seen = FxHashSet::default();
        while let Some(name) = pending.pop() {
            let symbol = self.intern(name);
            self.globals[symbol].visible_to_native = true;
            if self.globals[symbol].definition != Definition::None {
                continue;
            }
            let Some(&member) = self.lazy_symbols.get(name) else { continue };
            if !seen.insert(member) {
                continue;
            }
            let member = &self.inputs.files[member];
            match member.bitcode() {
                Some(_) => self.wanted.push_back(symbol),
                None => {
                    pending.extend(member.symbols.iter().filter(|it| it.state == State::Undefined).map(|it| it.name))
                }
            }
        }
        self.load_wanted_members()
    }

    /// As the IR spells them.
    fn kept_sections(&self) -> Vec<Vec<u8>> {
        let bounds = self.globals.iter().filter_map(|global| Bound::named(global.name));
        let bounded = bounds.filter_map(|bound| Some([bound.segment, b",", bound.section?].concat()));
        KEPT_SECTIONS.into_iter().map(Vec::from).chain(bounded).collect()
    }

    fn optimize(&self, sources: &[FileId], optimizer: &dyn Optimizer) -> Result<Vec<Object>> {
        let resolutions = self.resolutions(sources);
        let files = sources.iter().filter_map(|&file| Some((file, self.inputs.files[file].bitcode()?)));
        // Mach-O has no groups of sections to discard.
        let most_comdats = files.clone().map(|(_, bitcode)| bitcode.table.comdats.len()).max();
        let all_kept = vec![true; most_comdats.unwrap_or(0)];
        let inputs = files.zip(&resolutions).map(|((file, bitcode), resolutions)| Input {
            name: self.file_name(file),
            bytes: bitcode.bytes,
            table: &bitcode.table,
            resolutions,
            comdats_kept: &all_kept[..bitcode.table.comdats.len()],
        });
        let sections = self.kept_sections();
        let sections: Vec<&[u8]> = sections.iter().map(Vec::as_slice).collect();
        let request = Request {
            inputs: inputs.collect(),
            // Debug info stays in the objects, and is of no use unless they are kept.
            strip_debug: self.options.strip_debug || self.options.lto_object_path.is_none(),
            bounded_sections: &sections,
            placements: &[],
        };
        let output = match self.options.kind {
            Kind::Executable => OutputKind::PositionIndependentExecutable,
            _ => OutputKind::SharedLibrary,
        };
        optimizer.compile(&request, output)
    }

    /// For each of these files, the resolution of each of its symbols.
    fn resolutions(&self, sources: &[FileId]) -> Vec<Vec<Resolution>> {
        let mentions = |file: FileId| self.bindings[file].iter().flatten().zip(&self.inputs.files[file].symbols);
        let mut first_common = FxHashMap::default();
        for &file in sources {
            for (&symbol, _) in mentions(file).filter(|(_, entry)| matches!(entry.state, State::Common { .. })) {
                first_common.entry(symbol).or_insert(file);
            }
        }
        let of_file = |&file: &FileId| {
            let resolutions = mentions(file).map(|(&symbol, entry)| {
                let prevailing = match self.globals[symbol].definition {
                    Definition::Regular { file: holder, index, .. } => holder == file && index == entry.index,
                    Definition::Common { .. } => first_common.get(&symbol) == Some(&file),
                    _ => false,
                };
                Resolution { prevailing, ..self.resolution(symbol) }
            });
            resolutions.collect()
        };
        sources.par_iter().map(of_file).collect()
    }

    fn resolution(&self, symbol: SymbolId) -> Resolution {
        let global = &self.globals[symbol];
        let has_address = match global.definition {
            Definition::Regular { file, index, .. } => {
                self.inputs.files[file].object().is_none_or(|object| !object.symbols[index as usize].is_absolute())
            }
            Definition::Common { .. } => true,
            _ => false,
        };
        Resolution {
            final_definition: has_address && !self.is_replaceable(global),
            visible_to_native: global.visible_to_native,
            exported: self.is_needed_outside(global),
            undefined: matches!(global.definition, Definition::None),
            ..Resolution::default()
        }
    }

    fn replace_bitcode(&mut self, sources: &[FileId], objects: Vec<Object>) -> Result<()> {
        let options = self.options;
        let storage = self.inputs.storage;
        let paths = kept_objects::write(options, &objects)?;
        let position = self.inputs.files[sources[0]].origin.position;
        let compiled = all_or_errors(objects.into_par_iter().zip(paths).map(|(Object { bytes, inputs }, path)| {
            let sources: Vec<FileId> = inputs.iter().map(|&input| sources[input]).collect();
            let names: Vec<&str> = sources.iter().map(|&file| self.file_name(file)).collect();
            let origin = Origin { name: compiled_object_name(&names), path, position, sources, ..Origin::default() };
            File::parse(storage.keep(bytes), origin, options.cpu, storage)
        }))?;
        for global in self.globals.iter_mut() {
            if global.definition.file().is_some_and(|file| self.inputs.files[file].bitcode().is_some()) {
                global.definition = Definition::None;
                global.was_bitcode = true;
                // Its archive member is spent, and must not be loaded again.
                self.lazy_symbols.remove(global.name);
            }
        }
        for &file in sources.iter() {
            self.bindings[file] = None;
        }
        self.is_optimized = true;
        let weak_imports = self.globals.entries().filter(|(_, global)| global.reference == Reference::Weak);
        let weak_imports: Vec<SymbolId> = weak_imports.map(|(id, _)| id).collect();
        self.inputs.files.extend(compiled);
        self.add_new_files();
        // The source said that these may be missing, whatever a call that LLVM has made up says.
        for id in weak_imports {
            self.globals[id].reference = Reference::Weak;
        }
        self.load_wanted_members()
    }

    /// The archive member with bitcode that would have defined a name, had it been wanted before LTO.
    pub fn late_bitcode(&self, name: &[u8]) -> Option<FileId> {
        self.lazy_symbols.get(name).copied().filter(|&member| self.inputs.files[member].bitcode().is_some())
    }
}
