//! Decides which shared libraries the output depends on, and checks that their own needs are met.

use super::gc::Liveness;
use super::program::{Place, Program};
use crate::ids::{FileId, Id, SymbolId};
use crate::input::SharedFile;
use crate::resolve::Definition;
use ingot_bitcode::symtab::State;
use ingot_diagnostics::{Diagnostic, demangle};
use object::elf;

/// The libraries for `DT_NEEDED`, in command-line order.
pub type Libraries<'a> = Vec<(FileId, &'a SharedFile<'a>)>;

/// An `--as-needed` library is needed if live code has a reference to it that is not weak. Weak references to the
/// others become undefined.
pub fn select<'a>(program: &mut Program<'a>, live: &Liveness) -> Libraries<'a> {
    let resolved = program.resolved;
    let mut needed: Vec<bool> = resolved.files.iter().map(|it| it.shared().is_some_and(|it| !it.as_needed)).collect();
    for id in program.globals().map(SymbolId::at) {
        let symbol = &program.symbols[id];
        if let Place::Shared(file) = symbol.place {
            needed[file.index()] |= live.imports[id] && symbol.binding != elf::STB_WEAK;
        }
    }
    for symbol in program.symbols.iter_mut().take(live.imports.len()) {
        if matches!(symbol.place, Place::Shared(file) if !needed[file.index()]) {
            (symbol.place, symbol.value, symbol.size, symbol.binding) = (Place::Undefined, 0, 0, elf::STB_WEAK);
        }
    }
    let libraries = resolved.loaded.iter().filter(|file| needed[file.index()]);
    libraries.filter_map(|&file| Some((file, resolved.files[file].shared()?))).collect()
}

/// The names that the libraries need but will not find at run time. A library that depends on one outside the link
/// gets the benefit of the doubt.
pub fn unmet_needs(program: &Program<'_>, libraries: &Libraries<'_>) -> Vec<Diagnostic> {
    let resolved = program.resolved;
    if program.options.allow_library_undefined.unwrap_or(program.options.shared) {
        return Vec::new();
    }
    let mut errors = Vec::new();
    for &(file, library) in libraries.iter().filter(|(_, it)| it.needs.iter().all(|name| resolved.has_library(name))) {
        for (index, symbol) in library.symbols.iter().enumerate().take(resolved.bindings[file].symbols.len()) {
            let (id, entry) = resolved.mention(file, index);
            let global = &resolved.names[id];
            let is_met = program.symbols[id].exported || matches!(global.definition, Definition::Shared { .. });
            // Another library may define the name even though the output's own definition hides that.
            let is_offered = || {
                let mut libraries = resolved.loaded.iter().filter_map(|&file| resolved.files[file].shared());
                libraries.any(|other| other.symbols.iter().any(|it| it.name == symbol.name && it.is_defined()))
            };
            if entry.state != State::Undefined
                || entry.weak
                || symbol.version > elf::VER_NDX_GLOBAL
                || is_met
                || is_offered()
            {
                continue;
            }
            let error = if global.is_defined() || global.was_bitcode {
                Diagnostic::new(format!("a shared library needs {}, which is hidden", demangle(global.name)))
                    .remedy("give the definition default visibility")
            } else {
                Diagnostic::new(format!("undefined symbol: {}", demangle(global.name)))
                    .remedy("link the library that defines it, or pass --allow-shlib-undefined")
            };
            errors.push(error.place(format!("referenced by {}", resolved.files[file].name())));
        }
    }
    errors
}
