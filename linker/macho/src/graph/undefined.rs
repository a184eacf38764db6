//! Explains references that cannot be satisfied, in terms of the user's files and functions.

use super::Graph;
use super::atom::{Location, Place, State, Target};
use crate::input::{self, Entry};
use crate::options::{Source, Undefined};
use crate::resolve::Definition;
use crate::target::readable;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::hints::undefined_remedy;
use ingot_linker_common::ids::SymbolId;
use rustc_hash::FxHashMap;

const MAX_PLACES: usize = 3;

impl Graph<'_> {
    /// Only what stays can have an undefined reference.
    pub(super) fn check_undefined(&self) -> Result<()> {
        let options = self.options;
        let globals = &self.resolved.globals;
        let is_error = |symbol: SymbolId| {
            let is_entry = options.entry_name() == Some(globals[symbol].name);
            self.places[symbol] == Place::Undefined || is_entry && globals[symbol].definition == Definition::LookUp
        };
        let is_warning = |symbol: SymbolId| {
            options.undefined == Undefined::Warn
                && globals[symbol].definition == Definition::LookUp
                && options.may_be_undefined.iter().all(|name| name != globals[symbol].name)
        };
        let missing: Vec<_> =
            globals.ids().filter(|&it| self.is_used[it] && (is_error(it) || is_warning(it))).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let mut uses: FxHashMap<SymbolId, Vec<Location>> = missing.iter().map(|&symbol| (symbol, Vec::new())).collect();
        for (id, atom) in self.atoms.entries().filter(|(_, atom)| atom.state == State::Live) {
            for (offset, target) in atom.targets() {
                if let Target::Global(symbol) = target {
                    uses.entry(symbol).and_modify(|uses| uses.push(Location { atom: id, offset }));
                }
            }
        }
        let mut errors = Vec::new();
        for symbol in missing {
            let mut diagnostic = Diagnostic::new(format!("undefined symbol: {}", readable(globals[symbol].name)));
            diagnostic.places = self.places_of(Target::Global(symbol), &uses[&symbol]);
            if diagnostic.places.is_empty() {
                let is_entry = options.entry_name() == Some(globals[symbol].name);
                diagnostic.places.push(if is_entry { "it is the entry point" } else { "an option names it" }.into());
            }
            if !is_error(symbol) {
                self.resolved.inputs.warn(&diagnostic);
                continue;
            }
            // A hint takes a search, which is wasted on errors that will only be counted.
            if options.error_limit == 0 || errors.len() < options.error_limit {
                diagnostic.remedy = self.remedy(symbol);
            }
            errors.push(diagnostic);
        }
        Error::unless_empty(errors)
    }

    /// A line for each of the first few functions or variables that refer to something.
    pub fn places_of(&self, target: Target, uses: &[Location]) -> Vec<String> {
        let mut places = Vec::new();
        for (index, &location) in uses.iter().enumerate() {
            if places.len() == MAX_PLACES {
                places.push(format!("referenced {} more times", uses.len() - index));
                break;
            }
            let place =
                format!("referenced by {}, in {}", self.referring_file(target, location), self.describe(location));
            if !places.contains(&place) {
                places.push(place);
            }
        }
        places
    }

    /// LTO's objects mix several files. Of those that mention the target, prefer the one that defines the user.
    fn referring_file(&self, target: Target, location: Location) -> &str {
        let Some(object) = self.atoms[location.atom].object else { return "the linker" };
        let origin = &self.objects[object].file.origin;
        let files = &self.resolved.inputs.files;
        let Target::Global(symbol) = target else { return &origin.name };
        let name = self.resolved.globals[symbol].name;
        let labels = self.labels_of(location.atom);
        let sources = origin.sources.iter().map(|&file| &files[file]);
        let users = sources.filter(|file| file.symbols.iter().any(|entry| entry.name == name));
        let defines_user =
            |entry: &Entry<'_>| entry.state == input::State::Defined && labels.iter().any(|it| it.name == entry.name);
        users.min_by_key(|file| !file.symbols.iter().any(defines_user)).map_or(&origin.name, |file| &file.origin.name)
    }

    fn remedy(&self, symbol: SymbolId) -> Option<String> {
        let resolved = self.resolved;
        let global = &self.resolved.globals[symbol];
        if let Some(member) = resolved.late_bitcode(global.name).map(|member| resolved.file_name(member)) {
            return Some(format!("{member} defines it in bitcode, but it was not needed until after LTO; pass -Wl,-u"));
        }
        let own =
            resolved.globals.iter().filter(|it| it.definition.file().is_some() || it.was_bitcode).map(|it| it.name);
        let outside = resolved.inputs.dylibs.iter().flat_map(|dylib| dylib.exports.keys().map(Vec::as_slice));
        let defined = own.chain(outside).filter_map(|name| name.strip_prefix(b"_"));
        if defined.clone().any(|name| name == global.name) {
            return Some(format!("did you mean _{}? C names have an underscore on macOS", readable(global.name)));
        }
        let libraries = resolved.missing_libraries.iter().map(|source| match source {
            Source::Framework(name) => format!("-framework {}", name.display()),
            Source::Library(name) => format!("-l{}", name.display()),
            Source::Path(path) => path.display().to_string(),
        });
        let libraries = libraries.collect::<Vec<_>>().join(", ");
        let name = global.name.strip_prefix(b"_").unwrap_or(global.name);
        match undefined_remedy(name, global.was_bitcode, defined) {
            None if !libraries.is_empty() => Some(format!("objects ask for {libraries}, which cannot be found")),
            remedy => remedy,
        }
    }
}
