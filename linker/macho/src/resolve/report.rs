//! The errors and warnings of resolution.

use super::Resolved;
use crate::target::readable;
use ingot_diagnostics::Diagnostic;
use ingot_linker_common::collect::group_by_key;
use ingot_linker_common::ids::FileId;

impl Resolved<'_> {
    pub(super) fn duplicate_errors(&self) -> Vec<Diagnostic> {
        let groups = group_by_key(self.duplicates.iter(), |(symbol, _)| *symbol);
        let errors = groups.into_iter().map(|group| {
            let global = &self.globals[group[0].0];
            let first = global.definition.file().map_or("an alias", |file| self.file_name(file));
            let files = std::iter::once(first).chain(group.iter().map(|(_, file)| self.file_name(*file)));
            Diagnostic {
                places: files.map(|file| format!("defined in {file}")).collect(),
                ..Diagnostic::new(format!("duplicate symbol: {}", readable(global.name)))
                    .remedy("keep one definition, or make the others static or inline")
            }
        });
        errors.collect()
    }

    pub(super) fn warn_of_newer_objects(&self) {
        let oldest = self.options.minimum_os;
        let version_of = |file: FileId| Some((self.inputs.files[file].object()?.minimum_os?, file));
        let mut newer = self.loaded().into_iter().filter_map(version_of).filter(|&(version, _)| version > oldest);
        if let Some((version, file)) = newer.next() {
            let name = self.file_name(file);
            let mut warning = Diagnostic::new(format!("{name} is for macOS {version}, but the link is for {oldest}"));
            let more = newer.count();
            if more > 0 {
                warning.places.push(format!("and {more} more"));
            }
            self.inputs.warn(&warning.remedy("compile and link with the same -mmacos-version-min"));
        }
    }
}
