//! The steps of resolution before and after LTO, in order.

use super::export_lists::ExportLists;
use super::reserved::{self, STUB_BINDER, header_name};
use super::{Definition, Resolved};
use crate::input::{Inputs, Scope};
use crate::options::{Kind, Undefined};
use ingot_diagnostics::{Error, Result};
use ingot_linker_common::ids::Table;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

impl<'a> Resolved<'a> {
    pub fn new(inputs: Inputs<'a>) -> Result<Self> {
        let mut resolved = Self::resolve(inputs)?;
        if resolved.has_bitcode() && !resolved.options.no_rlib_lto && resolved.inputs.adopt_rlib_bitcode()? {
            resolved = Self::resolve(resolved.inputs)?;
        }
        Ok(resolved)
    }

    fn resolve(inputs: Inputs<'a>) -> Result<Self> {
        let options = inputs.options;
        let mut resolved = Self {
            options,
            inputs,
            globals: Table::default(),
            bindings: Table::default(),
            reasons: Vec::new(),
            missing_libraries: Vec::new(),
            by_name: FxHashMap::default(),
            lazy_symbols: FxHashMap::default(),
            wanted: VecDeque::new(),
            requested_libraries: Vec::new(),
            duplicates: Vec::new(),
            lists: ExportLists::new(options)?,
            is_optimized: false,
        };
        let listed = resolved.lists.exact_names.clone();
        for name in options.entry_name().into_iter().chain(options.required.iter().map(Vec::as_slice)).chain(listed) {
            let symbol = resolved.refer_natively(name);
            resolved.globals[symbol].is_required = true;
        }
        for (existing, new) in &options.aliases {
            let existing = resolved.refer_natively(existing);
            let new = resolved.intern(new);
            resolved.globals[new].definition = Definition::Alias(existing);
            resolved.globals[new].scope = Scope::Visible;
        }
        resolved.add_new_files();
        resolved.load_wanted_members()?;
        Ok(resolved)
    }

    /// Binds what no loaded file defines, and settles what is exported.
    pub fn finish(&mut self) -> Result<()> {
        Error::unless_empty(self.duplicate_errors())?;
        if !self.options.chained_fixups {
            self.intern(STUB_BINDER);
        }
        if self.options.kind == Kind::Executable {
            let header = self.intern(header_name(Kind::Executable));
            self.globals[header].scope = Scope::Visible;
        }
        for id in self.globals.ids() {
            // A definition that LTO removed must not silently give way to a dylib's.
            if self.globals[id].definition == Definition::None && !self.globals[id].was_bitcode {
                self.globals[id].definition = self.outside_definition(self.globals[id].name);
            }
        }
        self.decide_exports();
        self.warn_of_unexportable_names();
        self.warn_of_newer_objects();
        Ok(())
    }

    fn outside_definition(&self, name: &[u8]) -> Definition {
        let options = self.options;
        if reserved::is_synthetic(name, options.kind) {
            Definition::Synthetic
        } else if let Some((dylib, export)) = self.first_exporter(name) {
            Definition::Import(dylib, export)
        } else if options.undefined != Undefined::Error || options.may_be_undefined.iter().any(|it| it == name) {
            Definition::LookUp
        } else {
            Definition::None
        }
    }
}
