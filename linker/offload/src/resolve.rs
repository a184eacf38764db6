//! Symbol resolution among device modules. Archive members join as they do on the host: only when they define a name
//! that is needed, wherever they stand.

use crate::arch::Arch;
use crate::module::{Module, unreadable};
use ingot_bitcode::symtab::{Resolution, State, Symbol, SymbolTable};
use ingot_diagnostics::{Diagnostic, Error, Result, demangle};
use ingot_driver::Backend;
use ingot_lto_interface::{Input, OutputKind, Request};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Resolved<'a> {
    modules: &'a [Module<'a>],
    /// One for each module.
    tables: &'a [SymbolTable<'a>],
    /// The modules that join, in order.
    pub loaded: Vec<usize>,
    /// The module and the position in its table of each name's definition.
    definitions: FxHashMap<&'a [u8], (usize, usize)>,
}

pub fn tables<'a>(modules: &'a [Module<'_>]) -> Result<Vec<SymbolTable<'a>>> {
    let table = |module: &'a Module<'_>| {
        Ok(SymbolTable::read(&module.bytes).map_err(|error| unreadable(&module.name, &error))?)
    };
    Error::gather(modules.iter().map(table))
}

fn is_needed(symbol: &Symbol<'_>) -> bool {
    symbol.state == State::Undefined && !symbol.weak
}

impl<'a> Resolved<'a> {
    pub fn new(modules: &'a [Module<'a>], tables: &'a [SymbolTable<'a>], arch: &Arch) -> Result<Self> {
        let (loaded, lazy): (Vec<usize>, Vec<usize>) = (0..modules.len()).partition(|&at| !modules[at].is_lazy);
        let mut lazy_symbols = FxHashMap::default();
        for number in lazy {
            for symbol in tables[number].symbols.iter().filter(|symbol| symbol.state != State::Undefined) {
                lazy_symbols.entry(&*symbol.name).or_insert(number);
            }
        }
        let mut resolved = Self { modules, tables, loaded: Vec::new(), definitions: FxHashMap::default() };
        let mut errors = Vec::new();
        for number in loaded {
            resolved.load(number, arch, &mut errors);
        }
        let mut next = 0;
        while let Some(&user) = resolved.loaded.get(next) {
            next += 1;
            for symbol in tables[user].symbols.iter().filter(|symbol| is_needed(symbol)) {
                if let Some(&member) = lazy_symbols.get(&*symbol.name)
                    && !resolved.defines(&symbol.name)
                {
                    resolved.load(member, arch, &mut errors);
                }
            }
        }
        Error::unless_empty(errors)?;
        Ok(resolved)
    }

    fn load(&mut self, number: usize, arch: &Arch, errors: &mut Vec<Diagnostic>) {
        self.loaded.push(number);
        let tables = self.tables;
        for (index, symbol) in tables[number].symbols.iter().enumerate().filter(|(_, it)| it.state != State::Undefined)
        {
            let holder = self.definitions.entry(&symbol.name).or_insert((number, index));
            match (tables[holder.0].symbols[holder.1].weak, symbol.weak) {
                (true, false) => *holder = (number, index),
                (false, false) if holder.0 != number => errors.push(
                    Diagnostic::new(format!("duplicate device symbol for {arch}: {}", demangle(&symbol.name)))
                        .place(format!("defined in {}", self.modules[holder.0].name))
                        .place(format!("defined in {}", self.modules[number].name))
                        .remedy("keep one definition, or make the others static or inline"),
                ),
                _ => {}
            }
        }
    }

    pub fn defines(&self, name: &[u8]) -> bool {
        self.definitions.contains_key(name)
    }

    /// The names that some code asks for and none defines. That code may yet turn out to be dead.
    pub fn missing(&self) -> impl Iterator<Item = &'a [u8]> {
        let tables = self.tables;
        let symbols = self.loaded.iter().flat_map(move |&number| &tables[number].symbols);
        symbols.filter(|symbol| is_needed(symbol) && !self.defines(&symbol.name)).map(|symbol| &*symbol.name)
    }

    /// The names of the modules that refer to a name without defining it.
    pub fn users(&self, name: &[u8]) -> impl Iterator<Item = &'a str> {
        let modules = self.modules;
        let uses = move |table: &SymbolTable<'_>| {
            table.symbols.iter().any(|it| *it.name == *name && it.state == State::Undefined)
        };
        self.loaded.iter().filter(move |&&number| uses(&self.tables[number])).map(move |&number| &*modules[number].name)
    }

    /// Optimizes the program from these roots, and returns the one object that the backend makes of it.
    pub fn compile(&self, backend: &Backend<'_>, roots: &FxHashSet<&[u8]>) -> Result<Vec<u8>> {
        let mut groups = FxHashSet::default();
        let decisions = self.loaded.iter().map(|&number| {
            let table = &self.tables[number];
            let resolutions = table.symbols.iter().enumerate().map(|(index, symbol)| Resolution {
                prevailing: self.definitions.get(&*symbol.name) == Some(&(number, index)),
                final_definition: self.defines(&symbol.name),
                visible_to_native: roots.contains(&*symbol.name),
                ..Resolution::default()
            });
            (resolutions.collect(), table.comdats.iter().map(|&name| groups.insert(name)).collect())
        });
        let decisions: Vec<(Vec<Resolution>, Vec<bool>)> = decisions.collect();
        let inputs = self.loaded.iter().zip(&decisions).map(|(&number, (resolutions, comdats_kept))| {
            let Module { name, bytes, .. } = &self.modules[number];
            Input { name, bytes, table: &self.tables[number], resolutions, comdats_kept }
        });
        let request = Request { inputs: inputs.collect(), strip_debug: false, bounded_sections: &[], placements: &[] };
        let object = backend.compile(&request, OutputKind::Executable)?.pop();
        Ok(object
            .ok_or_else(|| Diagnostic::new(format!("there is no device code for {}", backend.config().cpu)))?
            .bytes)
    }
}
