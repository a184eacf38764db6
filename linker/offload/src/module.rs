//! One file's device bitcode for one architecture.

use crate::arch::Vendor;
use ingot_bitcode::ir::{Attr, Context, Global, GlobalId, GlobalKind, Linkage, Slot, Visibility};
use ingot_bitcode::read::{self, File, ModuleReader, Options};
use ingot_bitcode::symtab::{State, SymbolTable};
use ingot_bitcode::write::write_module;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_driver::Backend;
use rayon::prelude::*;
use std::borrow::Cow;

/// `ptx_kernel` and `amdgpu_kernel`.
const KERNEL_CONVENTIONS: [u16; 2] = [71, 91];
/// Both vendors' address space of shared memory, which the host cannot reach.
const SHARED: u32 = 3;
/// clang adds one of these and a hash to the name of a `static` device variable that the host uses.
const STATIC_MARKS: [&[u8]; 2] = [b"__static__", b".static."];

pub struct Module<'a> {
    pub name: Cow<'a, str>,
    pub bytes: Cow<'a, [u8]>,
    /// It joins the link only if it defines a name that is needed.
    pub is_lazy: bool,
    /// Its file is in the host's link too, which can therefore launch its kernels.
    pub is_in_host: bool,
    /// It belongs to OpenMP's device runtime.
    pub is_runtime: bool,
    /// As in `+ptx88`; 0 if it does not say.
    pub ptx_version: u32,
    /// The major version of the LLVM that wrote it, once it has joined.
    pub release: u32,
    /// Present once it has joined.
    pub description: Option<Description>,
}

/// What a module says of itself.
#[derive(Default)]
pub struct Description {
    pub triple: String,
    /// The processor and the features of its first function that names a processor.
    pub cpu: Option<String>,
    pub features: String,
    /// AMD's, times 100.
    pub code_object_version: Option<u64>,
    pub kernels: Vec<Vec<u8>>,
    /// The kernels without `optnone`.
    pub optimized_kernels: Vec<Vec<u8>>,
    /// The external variables that the host may look up.
    pub visible_variables: Vec<Vec<u8>>,
    pub other_variables: Vec<Vec<u8>>,
    pub local_variables: Vec<Vec<u8>>,
}

pub fn has_static_mark(name: &[u8]) -> bool {
    STATIC_MARKS.iter().any(|mark| name.windows(mark.len()).any(|part| part == *mark))
}

pub fn ptx_version(features: &str) -> u32 {
    features.split(',').filter_map(|feature| feature.strip_prefix("+ptx")?.parse().ok()).max().unwrap_or(0)
}

pub fn unreadable(name: &str, error: &ingot_bitcode::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read the device code in {name}: {error}")).remedy("compile it again")
}

impl<'a> Module<'a> {
    pub fn library(name: Cow<'a, str>, bytes: Cow<'a, [u8]>) -> Self {
        Self {
            name,
            bytes,
            is_lazy: true,
            is_in_host: false,
            is_runtime: false,
            ptx_version: 0,
            release: 0,
            description: None,
        }
    }

    /// Makes them join: brings each into Ingot's dialect, and reads what it says of itself.
    pub fn open_all(modules: &mut [Self], backend: &Backend<'_>, vendor: Vendor) -> Result<()> {
        let files: Vec<(&str, &[u8])> = modules.iter().map(|module| (&*module.name, &*module.bytes)).collect();
        let upgraded = backend.upgrade_each(&files)?;
        let results = modules.par_iter_mut().zip(upgraded).map(|(module, bitcode)| module.open(bitcode, vendor));
        Error::gather(results.collect::<Vec<_>>())?;
        Ok(())
    }

    fn open(&mut self, mut bitcode: Vec<u8>, vendor: Vendor) -> Result<()> {
        let failed = |error| unreadable(&self.name, &error);
        self.is_lazy = false;
        self.release = SymbolTable::read(&self.bytes).map_err(failed)?.llvm_version().unwrap_or(0);
        if let Some(mended) = alias_static_variables(&bitcode).map_err(failed)? {
            bitcode = mended;
        }
        let description = describe(&self.name, &bitcode)?;
        // An old libdevice names the 32-bit triple, and serves both.
        if Vendor::of_triple(&description.triple) != Some(vendor) && !description.triple.starts_with("nvptx-") {
            let problem =
                Diagnostic::new(format!("{} is for '{}', not for an {vendor} GPU", self.name, description.triple));
            return Err(problem.remedy(format!("compile it for {}", vendor.triple())).into());
        }
        self.description = Some(description);
        self.bytes = bitcode.into();
        Ok(())
    }
}

/// Code that clang generated before it decided to rename a `static` variable still refers to the plain name. This
/// makes that name an alias. `None` if there is no such name.
fn alias_static_variables(bitcode: &[u8]) -> ingot_bitcode::Result<Option<Vec<u8>>> {
    let table = SymbolTable::read(bitcode)?;
    let renamed = |plain: &[u8], other: &[u8]| {
        other.strip_prefix(plain).is_some_and(|rest| STATIC_MARKS.iter().any(|mark| rest.starts_with(mark)))
    };
    let mut undefined =
        table.symbols.iter().filter(|symbol| symbol.state == State::Undefined && symbol.name.starts_with(b"_Z"));
    if !undefined.any(|plain| table.symbols.iter().any(|other| renamed(&plain.name, &other.name))) {
        return Ok(None);
    }
    let context = Context::default();
    let mut ir = read::read_module(&context, &File::read(bitcode)?.modules[0])?;
    for id in ir.ids().filter(|&id| !ir[id].is_definition()).collect::<Vec<_>>() {
        let is_target = |other: &Global| renamed(context.text(ir[id].name), context.text(other.name));
        if let Some(target) =
            ir.ids().find(|&other| is_target(&ir[other]) && ir[other].address_space == ir[id].address_space)
        {
            let kind = GlobalKind::Alias(context.address_of(target, ir[target].address_space));
            let visibility = Visibility::Default;
            ir[id] = Global { kind, linkage: Linkage::Internal, visibility, dso_local: true, ..ir[id].clone() };
        }
    }
    Ok(Some(write_module(&context, &ir)))
}

/// The bitcode must be in Ingot's dialect. No function's body is read.
pub fn describe(name: &str, bitcode: &[u8]) -> Result<Description> {
    Ok(read_description(bitcode).map_err(|error| unreadable(name, &error))?)
}

fn read_description(bitcode: &[u8]) -> ingot_bitcode::Result<Description> {
    let context = Context::default();
    let file = File::read(bitcode)?;
    let mut description = Description { triple: file.modules[0].triple.clone(), ..Description::default() };
    for outline in &file.modules {
        let ids: Vec<GlobalId> = (0..outline.globals.len()).map(GlobalId::new).collect();
        let reader = ModuleReader::open(&context, outline, &ids, Options { discard_names: true, strip_debug: true })?;
        let version = reader.header().number_flag(&context, "amdhsa_code_object_version");
        description.code_object_version = description.code_object_version.or(version);
        for (index, record) in outline.globals.iter().enumerate() {
            if !record.is_definition || record.linkage == Linkage::Private {
                continue;
            }
            let global = reader.global(index)?;
            if !record.linkage.is_local() {
                description.add(&context, record.name, &global);
            } else if global.variable().is_some() {
                description.local_variables.push(record.name.to_vec());
            }
        }
    }
    Ok(description)
}

impl Description {
    fn add(&mut self, context: &Context, name: &[u8], global: &Global) {
        if let Some(function) = global.function() {
            let attributes = context.attributes(global.attributes, Slot::Function);
            let text =
                |key| Some(String::from_utf8_lossy(context.text(attributes.text(context.name(key))?)).into_owned());
            if self.cpu.is_none() {
                self.cpu = text("target-cpu");
                self.features = text("target-features").filter(|_| self.cpu.is_some()).unwrap_or_default();
            }
            if KERNEL_CONVENTIONS.contains(&function.convention) {
                self.kernels.push(name.to_vec());
                if !attributes.has(Attr::OptimizeNone) {
                    self.optimized_kernels.push(name.to_vec());
                }
            }
        } else if global.linkage != Linkage::Appending && global.address_space != SHARED {
            let is_for_host = global.variable().is_some_and(|variable| variable.externally_initialized);
            let is_optional = matches!(global.linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr) && !is_for_host;
            let is_visible = global.visibility != Visibility::Hidden && !is_optional;
            let list = if is_visible { &mut self.visible_variables } else { &mut self.other_variables };
            list.push(name.to_vec());
        }
    }
}
