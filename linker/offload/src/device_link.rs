//! Links the device bitcode of one architecture: into PTX for an NVIDIA GPU, and into a code object for an AMD one.

use crate::amdgpu::{self, Abi};
use crate::arch::Arch;
use crate::code_object::{self, Failure};
use crate::image::Language;
use crate::libraries::{self, LIBDEVICE_PREFIX, OPENMP_PREFIXES};
use crate::module::{Description, Module, has_static_mark};
use crate::ptx;
use crate::resolve::{self, Resolved};
use crate::toolkit::Toolkit;
use ingot_bitcode::symtab::{State, SymbolTable};
use ingot_codegen::Level;
use ingot_diagnostics::{Diagnostic, Error, Result, demangle};
use ingot_driver::Backend;
use ingot_llvm::{OpenMp, OpenMpRound};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// NVIDIA's driver provides these.
const SYSTEM_CALLS: [&[u8]; 5] = [b"vprintf", b"malloc", b"free", b"__assertfail", b"__profile"];

pub struct DeviceLink<'a> {
    language: Language,
    arch: Arch,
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
    pub library_paths: &'a [PathBuf],
}

pub struct Linked {
    pub arch: Arch,
    /// PTX or a code object.
    pub code: Vec<u8>,
    /// For ptxas: the link's, unless no kernel was compiled with optimization.
    pub level: Level,
    /// The names of the files that it came from.
    pub sources: String,
}

fn starts_with_any(name: &[u8], prefixes: &[&[u8]]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

impl<'a> DeviceLink<'a> {
    pub fn new(language: Language, arch: Arch) -> Self {
        Self { language, arch, modules: Vec::new(), unsuitable: Vec::new(), roots: Vec::new() }
    }

    pub fn run(mut self, tools: &Tools<'_>) -> Result<Linked> {
        let features = self.load_with_libraries(tools)?;
        let tables = resolve::tables(&self.modules)?;
        let resolved = Resolved::new(&self.modules, &tables, &self.arch)?;
        let roots = self.all_roots();
        let sources = self.modules.iter().map(|module| &*module.name).collect::<Vec<_>>().join(", ");
        let compiled = match self.language {
            Language::OpenMp => self.compile_openmp(tools, &features, &resolved, &roots, &sources),
            _ => resolved.compile(&self.backend(tools.backend, &features), &roots),
        };
        let mut code = match (compiled, &self.arch) {
            (Err(_), Arch::Amd(id))
                if amdgpu::is_unknown(&self.backend(&tools.backend.for_part("probe"), &features), id) =>
            {
                return Err(amdgpu::unknown(id).into());
            }
            (compiled, _) => compiled?,
        };

        let mut missing = BTreeSet::new();
        // OpenMP's entries also describe things that have no symbol.
        if self.language != Language::OpenMp {
            let undefined = self.roots.iter().map(|&(name, _)| name).filter(|name| !resolved.defines(name));
            missing.extend(undefined.filter(|name| !self.is_static_variable(name)).map(Vec::from));
        }
        match &self.arch {
            Arch::Nvidia(_) => {
                ptx::drop_idle_debug_mark(&mut code);
                let external = ptx::external_names(&code).into_iter();
                missing.extend(
                    external.filter(|name| !resolved.defines(name) && !SYSTEM_CALLS.contains(name)).map(Vec::from),
                );
            }
            Arch::Amd(id) => match code_object::link(&code, id) {
                Ok(code_object) => code = code_object,
                Err(Failure::Undefined(names)) => missing.extend(names),
                Err(Failure::UnknownTarget) => return Err(amdgpu::unknown(id).into()),
                Err(Failure::Other(why)) => {
                    let problem = Diagnostic::new(format!("cannot link the device code for {id}: {why}"));
                    return Err(problem.place(format!("in {sources}")).into());
                }
            },
        }
        Error::unless_empty(missing.iter().map(|name| self.undefined(name, &resolved)).collect())?;
        let is_optimized =
            self.descriptions().flat_map(|(_, it)| &it.optimized_kernels).any(|name| roots.contains(&name[..]));
        let level = if is_optimized { tools.backend.config().level } else { Level::O0 };
        Ok(Linked { arch: self.arch.clone(), code, level, sources })
    }

    /// Leaves only the modules that join, and returns the features to compile them with.
    fn load_with_libraries(&mut self, tools: &Tools<'_>) -> Result<String> {
        let mut missing = self.load(tools)?;
        if self.language == Language::OpenMp && missing.iter().any(|name| starts_with_any(name, &OPENMP_PREFIXES)) {
            self.modules.extend(libraries::openmp_runtime(tools, &self.arch, self.release())?);
            missing = self.load(tools)?;
        }
        let wants = |prefixes: &[&[u8]]| missing.iter().any(|name| starts_with_any(name, prefixes));
        let (features, libraries) = match &self.arch {
            Arch::Nvidia(sm) => {
                let loaded = self.modules.iter().filter(|module| !module.is_lazy);
                let version = loaded.map(|module| module.ptx_version).fold(sm.oldest_ptx(), u32::max);
                let libraries = if wants(&[LIBDEVICE_PREFIX]) { libraries::libdevice(tools)? } else { Vec::new() };
                (format!("+ptx{version}"), libraries)
            }
            Arch::Amd(id) => {
                let abi = Abi::of(id, &self.modules)?;
                let libraries =
                    if wants(&amdgpu::LIBRARY_PREFIXES) { libraries::rocm(tools, id, &abi)? } else { Vec::new() };
                (abi.features(id), libraries)
            }
        };
        if !libraries.is_empty() {
            self.modules.extend(libraries);
            self.load(tools)?;
        }
        self.modules.retain(|module| !module.is_lazy);
        Ok(features)
    }

    /// Moves the modules that join to the front, in order, and opens them. Returns the names that are still missing.
    fn load(&mut self, tools: &Tools<'_>) -> Result<Vec<Vec<u8>>> {
        let tables = resolve::tables(&self.modules)?;
        let resolved = Resolved::new(&self.modules, &tables, &self.arch)?;
        let missing = resolved.missing().map(Vec::from).collect();
        let loaded = resolved.loaded;
        let mut others: Vec<Option<Module<'a>>> = self.modules.drain(..).map(Some).collect();
        self.modules.extend(loaded.into_iter().filter_map(|number| others[number].take()));
        let opened = self.modules.iter().take_while(|module| module.description.is_some()).count();
        Module::open_all(&mut self.modules[opened..], tools.backend, self.arch.vendor())?;
        self.modules.extend(others.into_iter().flatten());
        Ok(missing)
    }

    fn descriptions(&self) -> impl Iterator<Item = (&Module<'a>, &Description)> {
        self.modules.iter().filter_map(|module| Some((module, module.description.as_ref()?)))
    }

    /// clang also registers `static` variables that it leaves local, such as `used` ones, and constants that it does not
    /// emit. No other file could define those, and the runtime looks for a variable only when the host asks for it.
    fn is_static_variable(&self, name: &[u8]) -> bool {
        has_static_mark(name) || self.descriptions().any(|(_, it)| it.local_variables.iter().any(|local| local == name))
    }

    /// That of the oldest LLVM that compiled any of the program's own code.
    fn release(&self) -> u32 {
        self.modules.iter().filter(|module| module.is_in_host).map(|module| module.release).min().unwrap_or(0)
    }

    /// CUDA's entries name all that the host will look up. HIP's old driver leaves no entries, and OpenMP's runtime
    /// looks up more than they name, so there the host's files keep their kernels and visible variables.
    fn all_roots(&self) -> FxHashSet<&[u8]> {
        let mut roots: FxHashSet<&[u8]> = self.roots.iter().map(|&(name, _)| name).collect();
        for (module, description) in self.descriptions().filter(|_| self.language != Language::Cuda) {
            if module.is_in_host {
                roots.extend(description.kernels.iter().map(Vec::as_slice));
            }
            if module.is_in_host || module.is_runtime {
                roots.extend(description.visible_variables.iter().map(Vec::as_slice));
            }
        }
        roots
    }

    fn backend<'b>(&self, parent: &Backend<'b>, features: &str) -> Backend<'b> {
        let mut backend = parent.for_gpu(&self.arch.to_string(), features);
        if let Arch::Amd(id) = &self.arch {
            backend.config_mut().cpu.clone_from(&id.processor);
        }
        backend
    }

    /// In the two rounds that [`OpenMp`] explains.
    fn compile_openmp(
        &self,
        tools: &Tools<'_>,
        features: &str,
        resolved: &Resolved<'_>,
        roots: &FxHashSet<&[u8]>,
        sources: &str,
    ) -> Result<Vec<u8>> {
        let mut second = self.backend(&tools.backend.for_part("openmp"), features);
        // The runtime's checks for debugging refer to a C library that may not be there, until they are folded away.
        if second.config().level == Level::O0 {
            second.config_mut().level = Level::O1;
        }
        let release = self.release();
        let mut first = self.backend(&tools.backend.for_part("openmp-merge"), features);
        first.config_mut().level = Level::O0;
        first.llvm_options_mut().openmp = Some(OpenMp { release, round: OpenMpRound::First });
        let kept = roots.iter().copied().chain(OpenMp::HELPERS).collect();
        let merged =
            [Module { is_lazy: false, ..Module::library(sources.into(), resolved.compile(&first, &kept)?.into()) }];

        second.llvm_options_mut().openmp = Some(OpenMp { release, round: OpenMpRound::Second });
        let tables = resolve::tables(&merged)?;
        Resolved::new(&merged, &tables, &self.arch)?.compile(&second, roots)
    }

    fn undefined(&self, name: &[u8], resolved: &Resolved<'_>) -> Diagnostic {
        let arch = &self.arch;
        let declaring = self.roots.iter().filter(|&&(root, _)| root == name).map(|&(_, file)| file);
        let mut problem = Diagnostic::new(format!("undefined device symbol for {arch}: {}", demangle(name)));
        for user in resolved.users(name).chain(declaring) {
            problem = problem.place(format!("referenced by {user}"));
        }
        let is_definition =
            |symbol: &ingot_bitcode::symtab::Symbol<'_>| *symbol.name == *name && symbol.state != State::Undefined;
        let defines =
            |module: &Module<'_>| SymbolTable::read(&module.bytes).is_ok_and(|it| it.symbols.iter().any(is_definition));
        if let Some((module, archs)) = self.unsuitable.iter().find(|(module, _)| defines(module)) {
            return problem
                .place(format!("defined in {}, but only for {archs}", module.name))
                .remedy(format!("compile that with --offload-arch={arch}"));
        }
        problem.remedy(if name.starts_with(LIBDEVICE_PREFIX) {
            "it is in libdevice: name the toolkit with --cuda-path"
        } else if starts_with_any(name, &amdgpu::LIBRARY_PREFIXES) {
            "it is in ROCm's device libraries: name a ROCm that knows this GPU with --rocm-path"
        } else if self.language != Language::OpenMp {
            "link the object that defines it, compiled with -fgpu-rdc -foffload-lto"
        } else if starts_with_any(name, &OPENMP_PREFIXES) {
            "it is in the OpenMP device runtime of the compiler's release: name its folder with --device-lib-path"
        } else {
            "define it in a `declare target` region, and compile that with -foffload-lto"
        })
    }
}
