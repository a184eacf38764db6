//! Decides how far each definition is seen. LTO and the ELF writer ask the same question here, so they agree.

use super::Resolved;
use super::names::{Definition, Global};
use crate::input::split_version;
use crate::options::Symbolic;
use ingot_bitcode::symtab::Visibility;
use ingot_diagnostics::{Diagnostic, demangle};
use object::elf;
use rustc_hash::FxHashSet;
use std::cell::OnceCell;

/// How a definition in the output is seen from outside.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    pub exported: bool,
    /// Another module's definition may take its place at run time.
    pub preemptible: bool,
    /// Something asks for this export in particular.
    pub requested: bool,
    /// Its entry in `.gnu.version`; `VER_NDX_LOCAL` makes the symbol local.
    pub version: u16,
}

impl Resolved<'_> {
    /// The scope of a name that the output defines. `spelling` is its name in the defining file, which may carry a
    /// version.
    pub fn scope(&self, global: &Global<'_>, spelling: &[u8], is_function: bool, is_weak: bool) -> Scope {
        let options = self.options;
        if options.relocatable {
            // The link that uses the object may need any of its globals, and may prefer another definition.
            let preemptible = is_weak || global.visibility == Visibility::Default;
            return Scope { exported: true, preemptible, requested: true, version: elf::VER_NDX_GLOBAL };
        }
        if global.visibility == Visibility::Hidden || self.is_from_excluded_library(global) {
            return Scope::default();
        }
        let (name, explicit) = split_version(spelling);
        let version = match explicit {
            Some([b'@', default @ ..]) => self.rules.version_index(default),
            Some(non_default) => self.rules.version_index(non_default).map(|index| index | elf::VERSYM_HIDDEN),
            None => self.rules.version_of.find(name),
        };
        let version = match version {
            None | Some(elf::VER_NDX_GLOBAL) => self.rules.default_version.unwrap_or(elf::VER_NDX_GLOBAL),
            Some(version) => version,
        };
        let listed = self.rules.listed.find(name).is_some() || options.lists_data && !is_function;
        let requested = listed || global.in_library;
        let exported = version != elf::VER_NDX_LOCAL && (options.shared || options.export_dynamic || requested);
        let bound_locally = match options.symbolic {
            _ if options.has_dynamic_list() => true,
            Symbolic::None => false,
            Symbolic::StrongFunctions => is_function && !is_weak,
            Symbolic::Functions => is_function,
            Symbolic::Strong => !is_weak,
            Symbolic::All => true,
        };
        let preemptible =
            exported && options.shared && global.visibility == Visibility::Default && (listed || !bound_locally);
        Scope { exported, preemptible, requested, version }
    }

    /// The version that a version script gives a name, if it is one with a name of its own.
    pub fn scripted_version(&self, name: &[u8]) -> Option<u16> {
        self.rules.version_of.find(name).filter(|&version| version > elf::VER_NDX_GLOBAL)
    }

    fn is_from_excluded_library(&self, global: &Global<'_>) -> bool {
        let Definition::Regular { file, .. } = global.definition else { return false };
        let Some(archive) = &self.files[file].origin.archive else { return false };
        self.options.excluded_libraries.iter().any(|name| name == b"ALL" || name == archive.as_bytes())
    }

    /// Hides the definitions of `--exclude-libs` for good, since LTO's objects belong to no archive.
    pub(super) fn hide_excluded_definitions(&mut self) {
        for symbol in self.names.globals.ids() {
            if self.is_from_excluded_library(&self.names[symbol]) {
                self.names[symbol].restrict(Visibility::Hidden);
            }
        }
    }

    /// Each `name` that the output defines as `name@version`.
    fn names_with_old_version(&self) -> FxHashSet<&[u8]> {
        let defined = self.names.globals.iter().filter(|global| global.is_defined());
        let names = defined.filter_map(|global| {
            let (name, version) = split_version(global.name);
            self.rules.version_index(version?).map(|_| name)
        });
        names.collect()
    }

    /// Errors for the names that options and version scripts insist on, but nothing defines.
    pub fn missing_name_errors(&self) -> Vec<Diagnostic> {
        let lookup = |name| self.names.find(name).map(|symbol| &self.names[symbol]);
        let is_defined = |name| lookup(name).is_some_and(|global| global.is_defined() || global.was_bitcode);
        let with_old_version = OnceCell::new();
        let has_old_version =
            |name: &[u8]| with_old_version.get_or_init(|| self.names_with_old_version()).contains(name);
        let is_imported = |name| lookup(name).is_some_and(|it| matches!(it.definition, Definition::Shared { .. }));
        let required = self.options.required.iter().filter(|name| !is_defined(name) && !is_imported(name));
        let required = required.map(|name| {
            Diagnostic::new(format!("undefined symbol: {}", demangle(name))).place("required by --require-defined")
        });
        if self.options.allow_undefined_version {
            return required.collect();
        }
        let listed =
            self.rules.exact_globals.iter().filter(|name| !is_defined(name) && !has_old_version(name)).map(|name| {
                Diagnostic::new(format!("the version script names {}, which is not defined", demangle(name)))
                    .remedy("remove it from the script, or pass --undefined-version")
            });
        required.chain(listed).collect()
    }
}
