//! Reads version scripts and dynamic lists into the rules that decide what is exported.

use crate::input::Loader;
use crate::script::{self, Version};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::{Matcher, Pattern};
use object::elf;
use rustc_hash::FxHashMap;
use std::path::PathBuf;

/// An index has 15 bits, and the first two are reserved.
const MAX_VERSIONS: usize = elf::VERSYM_VERSION as usize - 1;

/// What version scripts and dynamic lists say.
#[derive(Default)]
pub struct ExportRules<'data> {
    /// The versions that the output defines. The first has index 2.
    pub versions: Vec<&'data [u8]>,
    indices: FxHashMap<&'data [u8], u16>,
    /// The version of the exports that get no other, under `--default-symver`.
    pub(super) default_version: Option<u16>,
    pub(super) version_of: Matcher<'data, u16>,
    pub(super) listed: Matcher<'data, ()>,
    pub(super) exact_globals: Vec<&'data [u8]>,
}

impl<'data> ExportRules<'data> {
    pub(super) fn read(loader: &mut Loader<'data>) -> Result<Self> {
        let options = loader.options;
        let scripted = loader.script.versions.clone();
        let mut read_all = |paths: &'data [PathBuf]| -> Result<Vec<Version<'data>>> {
            let mut versions = Vec::new();
            for path in paths {
                let text = loader.open_text(&loader.find_script(path))?;
                versions.extend(script::parse_versions(path, text, options.is_replay)?);
            }
            Ok(versions)
        };
        let mut rules = Self::default();
        let versions = [read_all(&options.version_scripts)?, scripted].concat();
        rules.versions = versions.iter().filter_map(|version| version.name).collect();
        if options.default_symver && !rules.versions.contains(&options.own_name()) {
            rules.versions.push(options.own_name());
        }
        if rules.versions.len() > MAX_VERSIONS {
            let error = Diagnostic::new(format!("the version scripts define more than {MAX_VERSIONS} versions"));
            return Err(error.remedy("ELF cannot number more; merge some").into());
        }
        for (index, &name) in (2..).zip(&rules.versions) {
            rules.indices.entry(name).or_insert(index);
        }
        rules.default_version = rules.version_index(options.own_name()).filter(|_| options.default_symver);
        // Where wildcards of several versions match, the last version wins.
        for version in versions.into_iter().rev() {
            let index = version.name.and_then(|name| rules.version_index(name)).unwrap_or(elf::VER_NDX_GLOBAL);
            rules.exact_globals.extend(version.global.iter().filter_map(Pattern::exact_name));
            for pattern in version.global {
                rules.version_of.add(pattern, index);
            }
            for pattern in version.local {
                rules.version_of.add(pattern, elf::VER_NDX_LOCAL);
            }
        }
        for pattern in read_all(&options.dynamic_lists)?
            .into_iter()
            .chain(read_all(&options.export_lists)?)
            .flat_map(|list| list.global)
        {
            rules.listed.add(pattern, ());
        }
        for text in &options.listed_cpp_names {
            rules.listed.add(Pattern::new(text.as_bytes(), false, true).map_err(Diagnostic::new)?, ());
        }
        for text in &options.exported_patterns {
            rules.listed.add(Pattern::new(text, false, false).map_err(Diagnostic::new)?, ());
        }
        Ok(rules)
    }

    pub fn version_index(&self, name: &[u8]) -> Option<u16> {
        self.indices.get(name).copied()
    }
}
