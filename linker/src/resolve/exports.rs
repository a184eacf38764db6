//! Decides how far each definition is seen. LTO and the ELF writer ask the same question here, so they agree.

use super::{Definition, Global, Resolved};
use crate::input::{Loader, split_version};
use crate::options::Symbolic;
use crate::script::{self, Matcher, Pattern, Version};
use ingot_bitcode::symtab::Visibility;
use ingot_diagnostics::{Diagnostic, Result, demangle};
use object::elf;
use std::path::PathBuf;

/// What version scripts and dynamic lists say.
#[derive(Default)]
pub struct ExportRules<'data> {
    /// The versions that the output defines. The first has index 2.
    pub versions: Vec<&'data [u8]>,
    version_of: Matcher<'data, u16>,
    listed: Matcher<'data, ()>,
    promised: Vec<&'data [u8]>,
}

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

impl<'data> ExportRules<'data> {
    pub(super) fn read(loader: &mut Loader<'data>) -> Result<Self> {
        let options = loader.options;
        let scripted = loader.script.versions.clone();
        let mut read_all = |paths: &'data [PathBuf]| -> Result<Vec<Version<'data>>> {
            let mut versions = Vec::new();
            for path in paths {
                versions.extend(script::parse_versions(path, loader.open(path)?)?);
            }
            Ok(versions)
        };
        let mut rules = Self::default();
        let versions = [read_all(&options.version_scripts)?, scripted].concat();
        rules.versions = versions.iter().filter_map(|version| version.name).collect();
        // Where wildcards of several versions match, the last version wins.
        for version in versions.into_iter().rev() {
            let index = version.name.and_then(|name| rules.version_index(name)).unwrap_or(elf::VER_NDX_GLOBAL);
            rules.promised.extend(version.global.iter().filter_map(Pattern::exact_name));
            version.global.into_iter().for_each(|pattern| rules.version_of.add(pattern, index));
            version.local.into_iter().for_each(|pattern| rules.version_of.add(pattern, elf::VER_NDX_LOCAL));
        }
        for pattern in read_all(&options.dynamic_lists)?
            .into_iter()
            .chain(read_all(&options.export_lists)?)
            .flat_map(|list| list.global)
        {
            rules.listed.add(pattern, ());
        }
        for text in &options.exported_patterns {
            rules.listed.add(Pattern::new(text, false, false).map_err(Diagnostic::new)?, ());
        }
        Ok(rules)
    }

    pub fn version_index(&self, name: &[u8]) -> Option<u16> {
        self.versions.iter().position(|&version| version == name).map(|position| (position + 2) as u16)
    }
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
            Some(outdated) => self.rules.version_index(outdated).map(|index| index | elf::VERSYM_HIDDEN),
            None => self.rules.version_of.find(name),
        };
        let version = version.unwrap_or(elf::VER_NDX_GLOBAL);
        let listed = self.rules.listed.find(name).is_some();
        let requested = listed || global.in_library;
        let exported = version != elf::VER_NDX_LOCAL && (options.shared || options.export_dynamic || requested);
        let bound_locally = match options.symbolic {
            _ if !options.dynamic_lists.is_empty() => true,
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

    /// Errors for the names that options and version scripts insist on, but nothing defines.
    pub fn missing_name_errors(&self) -> Vec<Diagnostic> {
        let lookup = |name| self.names.find(name).map(|symbol| &self.names[symbol]);
        let is_defined = |name| lookup(name).is_some_and(|global| global.is_defined() || global.was_bitcode);
        let has_old_version = |name: &[u8]| {
            let is_defined_as = |version: &&[u8]| {
                self.names.find(&[name, b"@", version].concat()).is_some_and(|id| self.names[id].is_defined())
            };
            self.rules.versions.iter().any(is_defined_as)
        };
        let is_imported = |name| lookup(name).is_some_and(|it| matches!(it.definition, Definition::Shared { .. }));
        let required = self.options.required.iter().filter(|name| !is_defined(name) && !is_imported(name));
        let required = required.map(|name| {
            Diagnostic::new(format!("undefined symbol: {}", demangle(name))).place("required by --require-defined")
        });
        let promised = self.rules.promised.iter().filter(|_| !self.options.allow_undefined_version);
        let promised = promised.filter(|name| !is_defined(name) && !has_old_version(name)).map(|name| {
            Diagnostic::new(format!("the version script names {}, which is not defined", demangle(name)))
                .remedy("remove it from the script, or pass --undefined-version")
        });
        required.chain(promised).collect()
    }
}
