//! Links the device bitcode of one architecture into PTX. Archive members join as they do on the host: only when they
//! define a name that is needed, wherever they stand.

use crate::arch::Arch;
use crate::fatbin::{Entry, Kind};
use crate::module::{self, Module, unreadable};
use crate::ptx;
use crate::toolkit::{Ptxas, Toolkit};
use ingot_bitcode::symtab::{Resolution, State, SymbolTable};
use ingot_codegen::Level;
use ingot_diagnostics::{Diagnostic, Error, Result, demangle};
use ingot_driver::Backend;
use ingot_lto_interface::{Input, OutputKind, Request};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::PathBuf;

/// The driver provides these.
const SYSTEM_CALLS: [&[u8]; 5] = [b"vprintf", b"malloc", b"free", b"__assertfail", b"__profile"];
const LIBDEVICE_PREFIX: &[u8] = b"__nv_";

pub struct DeviceLink<'a> {
    pub arch: Arch,
    pub modules: Vec<Module<'a>>,
    /// Lazy modules that have no code for this architecture, each with the ones that it has, to explain an error.
    pub unsuitable: Vec<(Module<'a>, String)>,
    /// The names that the host will look up, each with the file that declares it.
    pub roots: Vec<(&'a [u8], &'a str)>,
}

/// What all architectures of a link share.
pub struct Tools<'a> {
    pub backend: &'a Backend<'a>,
    pub toolkit: &'a Toolkit,
    pub ptxas: Option<Ptxas>,
    pub library_paths: &'a [PathBuf],
}

impl Tools<'_> {
    /// PTX, after its cubin if there is a ptxas.
    pub fn package(&self, ptx: Vec<u8>, arch: Arch, level: Level, sources: &str) -> Result<Vec<Entry>> {
        let ptx = Entry::of_ptx(ptx, arch);
        let mut entries = Vec::new();
        if let Some(ptxas) = &self.ptxas {
            let bytes = ptxas.assemble(self.backend, &ptx.bytes, arch, level, sources)?;
            entries.push(Entry { kind: Kind::Cubin, bytes, ..ptx });
        }
        entries.push(ptx);
        Ok(entries)
    }
}

/// The module and the position in its table of each name's definition.
type Definitions<'a> = FxHashMap<&'a [u8], (usize, usize)>;

impl DeviceLink<'_> {
    pub fn run(mut self, tools: &Tools<'_>) -> Result<Vec<Entry>> {
        let upgrade = |module: &Module<'_>| tools.backend.upgrade(module.name, &module.bytes);
        for module in &mut self.modules {
            module::alias_static_variables(module, upgrade)?;
        }
        self.add_libdevice(tools)?;
        let tables = self.tables()?;
        let (loaded, definitions) = self.resolve(&tables)?;
        let roots: FxHashSet<&[u8]> = self.roots.iter().map(|&(name, _)| name).collect();
        let mut groups = FxHashSet::default();
        let resolved = loaded.iter().map(|&number| {
            let resolutions = tables[number].symbols.iter().enumerate().map(|(index, symbol)| Resolution {
                prevailing: definitions.get(&*symbol.name) == Some(&(number, index)),
                final_definition: definitions.contains_key(&*symbol.name),
                visible_to_native: roots.contains(&*symbol.name),
                ..Resolution::default()
            });
            (resolutions.collect(), tables[number].comdats.iter().map(|&name| groups.insert(name)).collect())
        });
        let resolved: Vec<(Vec<Resolution>, Vec<bool>)> = resolved.collect();
        let inputs = loaded.iter().zip(&resolved).map(|(&number, (resolutions, comdats_kept))| {
            let Module { name, bytes, .. } = &self.modules[number];
            Input { name, bytes, table: &tables[number], resolutions, comdats_kept }
        });
        let request = Request { inputs: inputs.collect(), strip_debug: false, bounded_sections: &[], placements: &[] };
        let version =
            loaded.iter().map(|&number| self.modules[number].ptx_version).fold(self.arch.oldest_ptx(), u32::max);
        let backend = tools.backend.for_gpu(&self.arch.to_string(), &format!("+ptx{version}"));
        let mut objects = backend.compile(&request, OutputKind::Executable)?;
        let mut ptx =
            objects.pop().ok_or_else(|| Diagnostic::new(format!("there is no device code for {}", self.arch)))?.bytes;
        ptx::drop_idle_debug_mark(&mut ptx);
        let missing = external_names(&ptx).into_iter().chain(self.roots.iter().map(|&(name, _)| name));
        let mut seen = FxHashSet::default();
        let missing = missing
            .filter(|name| !definitions.contains_key(name) && !SYSTEM_CALLS.contains(name) && seen.insert(*name));
        Error::unless_empty(missing.map(|name| self.undefined(name, &loaded, &tables)).collect())?;
        let sources: Vec<&str> = request.inputs.iter().map(|input| input.name).collect();
        tools.package(ptx, self.arch, self.level(tools, &loaded, &roots)?, &sources.join(", "))
    }

    /// The level for ptxas: the link's, unless no kernel was compiled with optimization.
    fn level(&self, tools: &Tools<'_>, loaded: &[usize], roots: &FxHashSet<&[u8]>) -> Result<Level> {
        let level = tools.backend.config().level;
        if tools.ptxas.is_none() {
            return Ok(level);
        }
        for &number in loaded {
            let Module { name, bytes, .. } = &self.modules[number];
            let bitcode = tools.backend.upgrade(name, bytes)?;
            if module::optimizes_any(&bitcode, roots).map_err(|error| unreadable(name, &error))? {
                return Ok(level);
            }
        }
        Ok(Level::O0)
    }

    fn tables(&self) -> Result<Vec<SymbolTable<'_>>> {
        Error::gather(
            self.modules
                .iter()
                .map(|it| Ok(SymbolTable::read(&it.bytes).map_err(|error| unreadable(it.name, &error))?)),
        )
    }

    /// clang copies in what it needs of libdevice, unless told `-nogpulib`.
    fn add_libdevice(&mut self, tools: &Tools<'_>) -> Result<()> {
        let is_wanted = self
            .tables()?
            .iter()
            .flat_map(|table| &table.symbols)
            .any(|symbol| symbol.state == State::Undefined && symbol.name.starts_with(LIBDEVICE_PREFIX));
        if !is_wanted {
            return Ok(());
        }
        let Some(path) = tools.toolkit.libdevice(tools.library_paths) else { return Ok(()) };
        let bytes = std::fs::read(&path)
            .map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))?;
        let bytes = tools.backend.upgrade("libdevice", &bytes)?.into();
        self.modules.push(Module { name: "libdevice", bytes, is_lazy: true, ptx_version: 0 });
        Ok(())
    }

    /// The modules that join, in order, and the definitions that they give.
    fn resolve<'t>(&self, tables: &'t [SymbolTable<'_>]) -> Result<(Vec<usize>, Definitions<'t>)> {
        let defined =
            |number: usize| tables[number].symbols.iter().enumerate().filter(|(_, it)| it.state != State::Undefined);
        let (mut loaded, lazy): (Vec<usize>, Vec<usize>) = (0..tables.len()).partition(|&at| !self.modules[at].is_lazy);
        let lazy_symbols =
            lazy.iter().rev().flat_map(|&number| defined(number).map(move |(_, symbol)| (&*symbol.name, number)));
        let lazy_symbols: FxHashMap<&[u8], usize> = lazy_symbols.collect();
        let mut definitions = Definitions::default();
        let mut errors = Vec::new();
        let mut define = |definitions: &mut Definitions<'t>, number: usize| {
            for (index, symbol) in defined(number) {
                let holder = definitions.entry(&*symbol.name).or_insert((number, index));
                match (tables[holder.0].symbols[holder.1].weak, symbol.weak) {
                    (true, false) => *holder = (number, index),
                    (false, false) if holder.0 != number => {
                        errors.push(self.duplicate(&symbol.name, [holder.0, number]))
                    }
                    _ => {}
                }
            }
        };
        for &number in loaded.iter() {
            define(&mut definitions, number);
        }
        let mut next = 0;
        while let Some(&user) = loaded.get(next) {
            next += 1;
            for symbol in tables[user].symbols.iter().filter(|it| it.state == State::Undefined && !it.weak) {
                if let Some(&member) = lazy_symbols.get(&*symbol.name)
                    && !definitions.contains_key(&*symbol.name)
                {
                    loaded.push(member);
                    define(&mut definitions, member);
                }
            }
        }
        Error::unless_empty(errors)?;
        Ok((loaded, definitions))
    }

    fn duplicate(&self, name: &[u8], modules: [usize; 2]) -> Diagnostic {
        let problem = Diagnostic::new(format!("duplicate device symbol for {}: {}", self.arch, demangle(name)));
        let places = modules.map(|number| format!("defined in {}", self.modules[number].name));
        places
            .into_iter()
            .fold(problem, Diagnostic::place)
            .remedy("keep one definition, or make the others static or inline")
    }

    fn undefined(&self, name: &[u8], loaded: &[usize], tables: &[SymbolTable<'_>]) -> Diagnostic {
        let mentions = |table: &SymbolTable<'_>, defined| {
            table.symbols.iter().any(|symbol| *symbol.name == *name && (symbol.state != State::Undefined) == defined)
        };
        let users =
            loaded.iter().filter(|&&number| mentions(&tables[number], false)).map(|&number| self.modules[number].name);
        let users = users.chain(self.roots.iter().filter(|&&(root, _)| root == name).map(|&(_, file)| file));
        let problem = Diagnostic::new(format!("undefined device symbol for {}: {}", self.arch, demangle(name)));
        let problem = users.fold(problem, |problem, user| problem.place(format!("referenced by {user}")));
        let defines = |module: &Module<'_>| SymbolTable::read(&module.bytes).is_ok_and(|table| mentions(&table, true));
        match self.unsuitable.iter().find(|(module, _)| defines(module)) {
            Some((module, archs)) => problem
                .place(format!("defined in {}, but only for {archs}", module.name))
                .remedy(format!("compile that with --offload-arch={}", self.arch)),
            None if name.starts_with(LIBDEVICE_PREFIX) => {
                problem.remedy("it is in libdevice: name the toolkit with --cuda-path")
            }
            None => problem.remedy("link the object that defines it, compiled with -fgpu-rdc -foffload-lto"),
        }
    }
}

/// What the PTX leaves for another module to define. Code that was dead asks for nothing.
fn external_names(ptx: &[u8]) -> Vec<&[u8]> {
    let declarations =
        ptx.split(|&byte| byte == b'\n').filter_map(|line| str::from_utf8(line).ok()?.strip_prefix(".extern "));
    // Shared memory without a definition gets its size at launch.
    let names = declarations.filter(|line| !line.starts_with(".shared")).filter_map(|line| {
        let after_result = line.split_once(") ").map_or(line, |(_, rest)| rest);
        after_result.split(['(', '[', ';']).next()?.split_whitespace().next_back()
    });
    names.map(str::as_bytes).collect()
}
