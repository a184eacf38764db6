//! Decides which shared libraries the output depends on, and checks that their own needs are met.

use super::gc::Liveness;
use crate::input::{File, SharedFile};
use crate::program::{Place, Program};
use crate::resolve::{Definition, Resolved};
use ingot_bitcode::symtab::{State, Visibility};
use ingot_diagnostics::{Diagnostic, demangle};
use ingot_linker_common::ids::{FileId, Id, SymbolId};
use object::elf;
use rustc_hash::FxHashSet;

/// The libraries for `DT_NEEDED`, in command-line order.
pub type Libraries<'a> = Vec<(FileId, &'a SharedFile<'a>)>;

/// An `--as-needed` library is needed if live code has a reference to it that is not weak, or if another library has
/// one and nothing else would load it. Weak references to the others become undefined.
pub fn select<'a>(program: &mut Program<'a>, live: &Liveness) -> Libraries<'a> {
    let resolved = program.resolved;
    let mut needed: Vec<bool> = resolved.files.iter().map(|it| it.shared().is_some_and(|it| !it.as_needed)).collect();
    for id in program.globals().map(SymbolId::at) {
        let symbol = &program.symbols[id];
        if let Place::Shared(file) = symbol.place {
            needed[file.index()] |= live.imports[id] && symbol.binding != elf::STB_WEAK;
        }
    }
    add_unnamed_dependencies(program, &mut needed);
    for symbol in program.symbols.iter_mut().take(live.imports.len()) {
        if matches!(symbol.place, Place::Shared(file) if !needed[file.index()]) {
            symbol.place = Place::Undefined;
            symbol.value = 0;
            symbol.size = 0;
            symbol.binding = elf::STB_WEAK;
        }
    }
    let libraries = resolved.loaded.iter().filter(|file| needed[file.index()]);
    libraries.filter_map(|&file| Some((file, resolved.files[file].shared()?))).collect()
}

/// Follows the loader from the needed libraries through those that they name, and adds each library that one of them
/// uses but none names.
fn add_unnamed_dependencies(program: &Program<'_>, needed: &mut [bool]) {
    let resolved = program.resolved;
    let mut run_time = RunTime { resolved, order: Vec::new(), is_loaded: vec![false; needed.len()] };
    for &file in resolved.loaded.iter().filter(|file| needed[file.index()]) {
        run_time.load(file);
    }
    let mut next = 0;
    while let Some(&(user, library)) = run_time.order.get(next) {
        next += 1;
        for symbol in unversioned_references(resolved, user, library) {
            if let Some(provider) = provider(program, symbol)
                && !run_time.is_loaded[provider.index()]
            {
                needed[provider.index()] = true;
                run_time.load(provider);
            }
        }
    }
}

/// The libraries of the link that the loader will map.
struct RunTime<'a> {
    resolved: &'a Resolved<'a>,
    order: Libraries<'a>,
    is_loaded: Vec<bool>,
}

impl RunTime<'_> {
    fn load(&mut self, file: FileId) {
        let mut pending = vec![file];
        while let Some(file) = pending.pop() {
            if let Some(library) = self.resolved.files[file].shared()
                && !self.is_loaded[file.index()]
            {
                self.is_loaded[file.index()] = true;
                self.order.push((file, library));
                pending.extend(library.needs.iter().filter_map(|name| self.resolved.library_named(name)));
            }
        }
    }
}

/// What a library uses and cannot do without. A reference with a version is left out: it names its library.
fn unversioned_references(
    resolved: &Resolved<'_>,
    file: FileId,
    library: &SharedFile<'_>,
) -> impl Iterator<Item = SymbolId> {
    (0..resolved.bindings[file].symbols.len()).filter_map(move |index| {
        let (id, entry) = resolved.symbol_entry(file, index);
        let is_versioned = library.symbols[index].version > elf::VER_NDX_GLOBAL;
        (entry.state == State::Undefined && !entry.weak && !is_versioned).then_some(id)
    })
}

/// The library in which the loader will find a name, unless the output exports it.
fn provider(program: &Program<'_>, id: SymbolId) -> Option<FileId> {
    let resolved = program.resolved;
    let global = &resolved.names[id];
    if let Definition::Shared { file, .. } = global.definition {
        return Some(file);
    }
    // A definition that the output keeps to itself hid any other from resolution, but not from the loader.
    let is_private = global.is_defined() || global.was_bitcode || global.visibility != Visibility::Default;
    if program.symbols[id].exported || !is_private {
        return None;
    }
    let defines = |library: &SharedFile<'_>| library.symbols.iter().any(|it| it.name == global.name && it.is_defined());
    resolved.loaded.iter().copied().find(|&file| resolved.files[file].shared().is_some_and(defines))
}

/// The names that the libraries need but will not find at run time. A library that depends on one that was not opened
/// gets the benefit of the doubt.
pub fn unmet_needs(program: &Program<'_>, libraries: &Libraries<'_>) -> Vec<Diagnostic> {
    let resolved = program.resolved;
    if program.options.allow_library_undefined.unwrap_or(program.options.shared) {
        return Vec::new();
    }
    let indirect = || resolved.indirect_libraries.iter().filter_map(File::shared);
    let is_open = |name: &&[u8]| resolved.library_named(name).is_some() || indirect().any(|it| it.soname == *name);
    let symbols = indirect().flat_map(|library| &library.symbols);
    let supplied: FxHashSet<&[u8]> = symbols.filter(|it| it.is_defined()).map(|it| it.name).collect();

    let mut errors = Vec::new();
    let direct = libraries.iter().map(|&(file, _)| &resolved.files[file]);
    for file in direct.chain(loaded_indirectly(resolved, libraries)) {
        let Some(library) = file.shared().filter(|it| it.needs.iter().all(is_open)) else { continue };
        for (entry, symbol) in file.interface.symbols.iter().zip(&library.symbols) {
            if symbol.is_defined() || entry.weak || symbol.version > elf::VER_NDX_GLOBAL {
                continue;
            }
            let id = program.find(symbol.name);
            let is_met = id.is_some_and(|id| program.symbols[id].exported || provider(program, id).is_some());
            if is_met || supplied.contains(symbol.name) {
                continue;
            }
            let error = if id.is_some_and(|id| resolved.names[id].is_defined() || resolved.names[id].was_bitcode) {
                Diagnostic::new(format!("a shared library needs {}, which is hidden", demangle(symbol.name)))
                    .remedy("give the definition default visibility")
            } else {
                Diagnostic::new(format!("undefined symbol: {}", demangle(symbol.name)))
                    .remedy("link the library that defines it, or pass --allow-shlib-undefined")
            };
            errors.push(error.place(format!("referenced by {}", file.name())));
        }
    }
    errors
}

/// The libraries outside the link that the needed ones bring with them.
fn loaded_indirectly<'a>(resolved: &'a Resolved<'a>, libraries: &Libraries<'_>) -> Vec<&'a File<'a>> {
    let mut names: FxHashSet<&[u8]> = libraries.iter().flat_map(|(_, it)| &it.needs).copied().collect();
    let mut files = Vec::new();
    // They were opened breadth first, so each comes after one that needs it.
    for file in &resolved.indirect_libraries {
        if let Some(library) = file.shared().filter(|it| names.contains(it.soname)) {
            names.extend(&library.needs);
            files.push(file);
        }
    }
    files
}
