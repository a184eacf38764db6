//! Tells the optimizer what resolution found, then resolves again with its objects in place of the bitcode.
//!
//! The optimizer may change or remove whatever only bitcode can see. So before it runs, every use that it cannot see is
//! marked: those of native objects, options, scripts and shared libraries, and the calls that code generation may add.
//! Afterwards each name that bitcode defined is undefined again, and the compiled objects join like any others. They
//! may load native archive members but no more bitcode. A link that needs some starts again.

use super::names::{Definition, Strength};
use super::{Compiled, Resolved};
use crate::input::{BitcodeFile, File};
use crate::options::Strip;
use ingot_bitcode::symtab::{Resolution, State, Visibility};
use ingot_diagnostics::{Error, Reporter, Result};
use ingot_linker_common::collect::all_or_errors;
use ingot_linker_common::ids::{FileId, SymbolId, Table};
use ingot_linker_common::{Optimizer, compiled_object_name};
use ingot_lto_interface::{Input, Object, Request};
use rayon::prelude::*;

/// What all the bitcode files together say about a name.
#[derive(Clone, Copy, Default)]
struct BitcodeUses {
    first_common: Option<FileId>,
    /// Some file declares it, or defines it in a way that other modules may rely on.
    address_matters: bool,
    overlaps: bool,
}

impl<'data> Resolved<'data> {
    /// Runs LTO if the link has bitcode. Afterwards every loaded file is a native object or a shared library.
    pub fn compile_bitcode(mut self, optimizer: &dyn Optimizer, reporter: &Reporter) -> Result<Self> {
        let Some(position) = self.loaded.iter().position(|&file| self.files[file].bitcode().is_some()) else {
            return Ok(self);
        };
        // The optimizer needs one definition for each name, and its work would be wasted on a link that fails.
        Error::unless_empty([self.duplicate_errors(), self.missing_name_errors()].concat())?;
        self.check_float_abi_of_bitcode()?;
        self.hide_excluded_definitions();
        let mut sources = self.loaded.clone();
        sources.retain(|&file| self.files[file].bitcode().is_some());
        sources.sort_unstable();
        self.expose_kept_definitions(&sources);
        self.expose_secure_entry_functions(&sources);
        let objects = reporter.phase("LTO", || self.optimize(&sources, optimizer))?;
        reporter.phase("resolve again", || self.replace_bitcode(&sources, objects, position))?;
        Ok(self)
    }

    fn optimize(&self, sources: &[FileId], optimizer: &dyn Optimizer) -> Result<Vec<Object>> {
        let uses = self.uses(sources);
        let files: Vec<(FileId, &BitcodeFile<'_>)> = self.bitcode_files(sources).collect();
        let resolutions: Vec<Vec<Resolution>> = files
            .par_iter()
            .map(|&(file, bitcode)| {
                (0..bitcode.table.symbols.len()).map(|index| self.resolution(file, index, &uses)).collect()
            })
            .collect();
        let inputs = files.iter().zip(&resolutions).map(|(&(file, bitcode), resolutions)| Input {
            name: self.files[file].name(),
            bytes: bitcode.bytes,
            table: &bitcode.table,
            resolutions,
            comdats_kept: &self.bindings[file].comdats_kept,
        });
        let request = Request {
            inputs: inputs.collect(),
            strip_debug: self.options.strip != Strip::Nothing,
            bounded_sections: &self.bounded_sections(sources),
            placements: &self.placements(sources),
        };
        optimizer.compile(&request, self.options.output_kind())
    }

    fn bounded_sections(&self, sources: &[FileId]) -> Vec<&[u8]> {
        let bounds = self.names.globals.iter().filter(|global| global.referenced && !global.is_defined());
        let mut sections: Vec<&[u8]> = bounds
            .filter_map(|global| global.name.strip_prefix(b"__start_").or_else(|| global.name.strip_prefix(b"__stop_")))
            .collect();
        if self.options.relocatable {
            // A later link may ask for the bounds of any section.
            let definitions = self.bitcode_files(sources).flat_map(|(_, bitcode)| bitcode.definitions());
            sections.extend(definitions.filter_map(|defined| defined.section.as_deref()));
        }
        sections.extend(self.kept_sections(sources));
        sections.sort_unstable();
        sections.dedup();
        sections
    }

    fn uses(&self, sources: &[FileId]) -> Table<SymbolId, BitcodeUses> {
        let mut table: Table<SymbolId, BitcodeUses> = vec![BitcodeUses::default(); self.names.globals.len()].into();
        for (file, bitcode) in self.bitcode_files(sources) {
            for (symbol, &id) in bitcode.table.symbols.iter().zip(&self.bindings[file].symbols) {
                table[id].address_matters |= !symbol.omittable;
                if symbol.state == State::Common {
                    table[id].first_common.get_or_insert(file);
                }
            }
        }
        for id in self.overlapping_names(sources) {
            table[id].overlaps = true;
        }
        table
    }

    fn resolution(&self, file: FileId, index: usize, uses: &Table<SymbolId, BitcodeUses>) -> Resolution {
        let (id, entry) = self.symbol_entry(file, index);
        let global = &self.names[id];
        let (prevailing, scope) = match global.definition {
            Definition::Regular { file: holder, index: held, strength } => {
                let prevailing = match strength {
                    Strength::Common => entry.state == State::Common && uses[id].first_common == Some(file),
                    // A file may have two entries for the name, one of them with a version.
                    _ => holder == file && entry.state == State::Defined,
                };
                let (spelling, is_function) = self.describe_definition(holder, held as usize);
                (prevailing, Some(self.scope(global, spelling, is_function, strength == Strength::Weak)))
            }
            Definition::Assigned(_) => (false, Some(self.scope(global, global.name, false, false))),
            Definition::None | Definition::Lazy(_) | Definition::Shared { .. } => (false, None),
        };
        let omittable = !uses[id].address_matters && !global.visible_to_native;
        let may_be_absolute = match global.definition {
            Definition::Regular { file, index, .. } => self.is_absolute(file, index),
            _ => global.redefined,
        };
        // A reference that `--wrap` sends elsewhere may end in a shared library.
        let stays_put = !may_be_absolute && (!global.redefined || global.visibility != Visibility::Default);
        Resolution {
            prevailing,
            final_definition: stays_put && scope.is_some_and(|scope| !scope.preemptible),
            visible_to_native: global.visible_to_native || self.options.relocatable,
            exported: scope.is_some_and(|scope| scope.exported && (scope.requested || !omittable)),
            redefined: global.redefined,
            undefined: global.definition == Definition::None,
            overlaps: uses[id].overlaps,
        }
    }

    fn replace_bitcode(&mut self, sources: &[FileId], objects: Vec<Object>, position: usize) -> Result<()> {
        let storage = self.loader.storage;
        let parsed = all_or_errors(objects.into_par_iter().map(|Object { bytes, inputs }| {
            let sources: Vec<FileId> = inputs.iter().filter_map(|&input| sources.get(input).copied()).collect();
            let names: Vec<&str> = sources.iter().map(|&file| self.files[file].name()).collect();
            let file = File::compiled(compiled_object_name(&names), bytes, storage)?;
            Ok((file, Some(Compiled { sources })))
        }))?;

        self.optimized = true;
        self.loaded.retain(|&file| self.files[file].bitcode().is_none());
        for global in self.names.globals.iter_mut() {
            if matches!(global.definition, Definition::Regular { file, .. } if self.files[file].bitcode().is_some()) {
                global.definition = Definition::None;
                global.was_bitcode = true;
            }
        }
        self.add_compiled(parsed, position);
        Ok(())
    }

    /// Adds an optimizer's objects at this position among the loaded files.
    pub(super) fn add_compiled(&mut self, parsed: Vec<(File<'data>, Option<Compiled>)>, position: usize) {
        let natives = self.loaded.clone();
        let later = self.loaded.split_off(position);
        let mut compiled_files = Vec::new();
        for (file, compiled) in parsed {
            let file = self.register(file);
            self.bindings[file].compiled = compiled;
            self.add_definitions(file);
            compiled_files.push(file);
        }
        self.restore_group_definitions(&natives);
        // Only now are all definitions in, so that a reference between two of the objects loads no archive member.
        // Members that are loaded go before the later files, since the last of those ends `.init` and `.fini`.
        for file in compiled_files {
            self.add_references(file);
        }
        for name in &self.options.wrapped {
            self.wrap(name);
        }
        self.satisfy_script();
        self.loaded.extend(later);
        self.bind_versioned_references();
    }
}
