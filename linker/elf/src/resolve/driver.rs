//! The steps of resolution before LTO, in order.

use super::Resolved;
use super::export_rules::ExportRules;
use super::names::Names;
use crate::input::{self, File, Loader};
use ingot_diagnostics::Result;
use ingot_linker_common::ids::Table;
use ingot_linker_common::symbol_list::name_list;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::PathBuf;

/// `late` are the names that an earlier attempt needed only after LTO.
pub fn resolve<'data>(
    mut files: Vec<File<'data>>,
    loader: Loader<'data>,
    late: &[&'data [u8]],
) -> Result<Resolved<'data>> {
    let options = loader.options;
    let surely_has_bitcode = files.iter().any(|file| !file.origin.lazy && file.bitcode().is_some());
    if options.rlib_lto && surely_has_bitcode {
        input::adopt_rlib_bitcode(&mut files, &loader)?;
    }
    let mut resolved = Resolved::walk(files, loader, late)?;
    // Whether an archive's bitcode is loaded shows only now. If it is, Rust's libraries change their form, and
    // with it the names that they define and need.
    if options.rlib_lto
        && !surely_has_bitcode
        && resolved.has_bitcode()
        && input::adopt_rlib_bitcode(&mut resolved.files, &resolved.loader)?
    {
        resolved = Resolved::walk(std::mem::take(&mut resolved.files), resolved.loader, late)?;
    }
    resolved.open_indirect_libraries()?;
    resolved.bind_versioned_references();
    Ok(resolved)
}

impl<'data> Resolved<'data> {
    fn walk(files: Vec<File<'data>>, mut loader: Loader<'data>, late: &[&'data [u8]]) -> Result<Self> {
        let options = loader.options;
        let mut read_lines = |path: &Option<PathBuf>| -> Result<Option<Vec<&'data [u8]>>> {
            path.as_ref().map(|path| name_list(path, loader.open_text(path)?, options.is_replay)).transpose()
        };
        let mut resolved = Self {
            symbol_order: read_lines(&options.symbol_order)?.unwrap_or_default(),
            call_graph: read_lines(&options.call_graph)?,
            retained_symbols: read_lines(&options.retained_symbols)?.map(FxHashSet::from_iter),
            options,
            rules: ExportRules::read(&mut loader)?,
            loader,
            names: Names::with_capacity(files.iter().map(|file| file.interface.symbols.len()).sum::<usize>() / 2),
            files: Table::default(),
            bindings: Table::default(),
            loaded: Vec::new(),
            roots: Vec::new(),
            redirects: FxHashMap::default(),
            active_assignments: Vec::new(),
            extractions: Vec::new(),
            gateways: Vec::new(),
            sonames: FxHashMap::default(),
            indirect_libraries: Vec::new(),
            common_clashes: Vec::new(),
            duplicates: Vec::new(),
            optimized: false,
            gcc_has_run: false,
            late_bitcode: Vec::new(),
        };
        resolved.apply_early_options();
        resolved.add_files(files);
        resolved.add_dependent_libraries(0)?;
        let settled = resolved.loaded.len();
        resolved.copy_needed_libraries()?;
        for name in late {
            let symbol = resolved.keep(name);
            resolved.want(symbol);
        }
        resolved.apply_late_options()?;
        if resolved.has_bitcode() {
            resolved.load_libcall_bitcode();
        }
        resolved.add_dependent_libraries(settled)?;
        Ok(resolved)
    }

    /// Adds the libraries named by the loaded files from this one on, and by the members that those bring in.
    fn add_dependent_libraries(&mut self, mut next: usize) -> Result<()> {
        if !self.options.dependent_libraries {
            return Ok(());
        }
        let mut seen = FxHashSet::default();
        while let Some(&user) = self.loaded.get(next) {
            next += 1;
            for name in self.files[user].interface.dependent_libraries.clone() {
                if seen.insert(name) {
                    let files = self.loader.load_dependent_library(name, self.files[user].name())?;
                    self.add_files(files);
                }
            }
        }
        Ok(())
    }
}
