//! One file's device bitcode for one architecture.

use ingot_bitcode::ir::{Attr, Context, Global, GlobalId, GlobalKind, Linkage, Slot};
use ingot_bitcode::read::{self, File, ModuleReader, Options};
use ingot_bitcode::symtab::{State, SymbolTable};
use ingot_bitcode::write::write_module;
use ingot_diagnostics::{Diagnostic, Result};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

const KERNEL_CONVENTION: u16 = 71;
/// clang adds this and a hash to the name of a `static` device variable that the host uses.
const STATIC_MARK: &[u8] = b"__static__";

pub struct Module<'a> {
    pub name: &'a str,
    pub bytes: Cow<'a, [u8]>,
    /// It joins the link only if it defines a name that is needed.
    pub is_lazy: bool,
    /// As in `+ptx88`; 0 if it does not say.
    pub ptx_version: u32,
}

/// What a module says of itself when it comes without a host object.
#[derive(Default)]
pub struct Description {
    pub cpu: Option<String>,
    pub features: String,
    /// Its kernels and external variables.
    pub roots: Vec<Vec<u8>>,
}

pub fn ptx_version(features: &str) -> u32 {
    features.split(',').filter_map(|feature| feature.strip_prefix("+ptx")?.parse().ok()).max().unwrap_or(0)
}

pub fn unreadable(name: &str, error: &ingot_bitcode::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read the device code in {name}: {error}")).remedy("compile it again")
}

/// Code that clang generated before it decided to rename a `static` variable still refers to the plain name. This
/// makes that name an alias. `upgrade` gives the bitcode in Ingot's dialect.
pub fn alias_static_variables(module: &mut Module<'_>, upgrade: impl Fn(&Module<'_>) -> Result<Vec<u8>>) -> Result<()> {
    let failed = |error| unreadable(module.name, &error);
    let table = SymbolTable::read(&module.bytes).map_err(failed)?;
    let renamed =
        |plain: &[u8], other: &[u8]| other.strip_prefix(plain).is_some_and(|rest| rest.starts_with(STATIC_MARK));
    let mut undefined =
        table.symbols.iter().filter(|symbol| symbol.state == State::Undefined && symbol.name.starts_with(b"_Z"));
    if !undefined.any(|plain| table.symbols.iter().any(|other| renamed(&plain.name, &other.name))) {
        return Ok(());
    }
    let context = Context::default();
    let mut ir = read_first(&context, &upgrade(module)?).map_err(failed)?;
    for id in ir.ids().filter(|&id| !ir[id].is_definition()).collect::<Vec<_>>() {
        let is_target = |other: &Global| renamed(context.text(ir[id].name), context.text(other.name));
        if let Some(target) =
            ir.ids().find(|&other| is_target(&ir[other]) && ir[other].address_space == ir[id].address_space)
        {
            let kind = GlobalKind::Alias(context.address_of(target, ir[target].address_space));
            ir[id] = Global { kind, linkage: Linkage::Internal, dso_local: true, ..ir[id].clone() };
        }
    }
    module.bytes = Cow::Owned(write_module(&context, &ir));
    Ok(())
}

/// The bitcode must be in Ingot's dialect.
pub fn describe(name: &str, bitcode: &[u8]) -> Result<Description> {
    let context = Context::default();
    let mut description = Description::default();
    let ir = read_first(&context, bitcode).map_err(|error| unreadable(name, &error))?;
    if !ir.header.triple.starts_with("nvptx64") {
        let problem = Diagnostic::new(format!("{name} is for '{}', not for an NVIDIA GPU", ir.header.triple));
        return Err(problem.remedy("compile it for nvptx64-nvidia-cuda").into());
    }
    for global in ir.globals.iter().filter(|global| global.is_definition() && !global.linkage.is_local()) {
        let text = |key| context.attributes(global.attributes, Slot::Function).text(context.name(key));
        let text = |key| text(key).map(|value| String::from_utf8_lossy(context.text(value)).into_owned());
        description.cpu = description.cpu.or_else(|| text("target-cpu"));
        if let Some(features) =
            text("target-features").filter(|it| ptx_version(it) > ptx_version(&description.features))
        {
            description.features = features;
        }
        let is_root =
            global.function().map_or(global.linkage != Linkage::Appending, |it| it.convention == KERNEL_CONVENTION);
        if is_root {
            description.roots.push(context.text(global.name).to_vec());
        }
    }
    Ok(description)
}

/// Whether it defines a function of one of these names that may be optimized. The bitcode must be in Ingot's dialect.
pub fn optimizes_any(bitcode: &[u8], names: &FxHashSet<&[u8]>) -> ingot_bitcode::Result<bool> {
    let context = Context::default();
    for outline in &File::read(bitcode)?.modules {
        let ids: Vec<GlobalId> = (0..outline.globals.len()).map(GlobalId::new).collect();
        let reader = ModuleReader::open_without_metadata(&context, outline, &ids, Options::default())?;
        for (index, record) in outline.globals.iter().enumerate() {
            if record.is_function() && record.is_definition && names.contains(record.name) {
                let attributes = context.attributes(reader.global(index)?.attributes, Slot::Function);
                if !attributes.has(Attr::OptimizeNone) {
                    return Ok(true);
                }
            }
        }
    }
    Ok(false)
}

fn read_first(context: &Context, bitcode: &[u8]) -> ingot_bitcode::Result<ingot_bitcode::ir::Module> {
    let file = File::read(bitcode)?;
    read::read_module(
        context,
        file.modules.first().ok_or_else(|| ingot_bitcode::Error::Malformed("it has no module".into()))?,
    )
}
