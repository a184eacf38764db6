//! `ingot bundle create`: links device code without a host, so that all kernels and external variables stay.

use crate::arch::{Arch, Vendor};
use crate::device_link::Tools;
use crate::fatbin::{self, Entry, Kind};
use crate::image::{self, Image, Language};
use crate::libraries::read_file;
use crate::module::{self, Description};
use crate::sm::Sm;
use crate::sources::{Program, Source, Version};
use crate::{cuda, hip, ptx};
use ingot_bitcode::ir::Context;
use ingot_bitcode::symtab::{SymbolTable, is_bitcode};
use ingot_bitcode::{text, write};
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_driver::Backend;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Returns a fatbin for NVIDIA's GPUs, or an offload bundle for AMD's.
pub fn create(tools: &Tools<'_>, paths: &[PathBuf], archs: &[Arch]) -> Result<Vec<u8>> {
    let files = Error::gather(paths.iter().map(|path| Ok((path.display().to_string(), read_file(path)?))))?;
    let is_ptx = |(_, bytes): &(_, Vec<u8>)| !bytes.contains(&0) && ptx::directive(bytes, ".target").is_some();
    if files.iter().any(is_ptx) {
        let Some((other, _)) = files.iter().find(|file| !is_ptx(file)) else { return package_ptx(tools, files, archs) };
        return Err(Diagnostic::new(format!("{other} cannot be linked with PTX"))
            .remedy("give all device code as bitcode")
            .into());
    }
    let default_vendor = archs.first().map_or(Vendor::Nvidia, Arch::vendor);
    let images =
        Error::gather(files.iter().map(|(name, bytes)| images_of(tools.backend, name, bytes, default_vendor)))?;
    let vendor = common_vendor(&files, &images, archs)?;
    let described = files.iter().zip(&images).map(|((name, _), images)| {
        Error::gather(images.iter().map(|image| module::describe(name, &tools.backend.upgrade(name, &image.bytes)?)))
    });
    let described = Error::gather(described)?;
    let sources = files.iter().zip(&images).zip(&described).map(|(((name, _), images), own)| source(name, images, own));
    let language = if vendor == Vendor::Amd { Language::Hip } else { Language::Cuda };
    let program = Program { language, vendor, sources: sources.collect() };
    let mut wanted = archs.to_vec();
    if wanted.is_empty() {
        wanted.extend(program.sources.iter().flat_map(Source::archs));
    }
    let archs = program.archs(&wanted);
    if archs.is_empty() {
        let problem = Diagnostic::new("the inputs name no architecture");
        return Err(problem.remedy("give one, as in --arch=sm_80 or --arch=gfx90a").into());
    }
    match vendor {
        Vendor::Nvidia => cuda::link_fatbin(tools, &program, &archs),
        Vendor::Amd => hip::link_bundle(tools, &program, &archs),
    }
}

fn common_vendor(files: &[(String, Vec<u8>)], images: &[Vec<Image>], archs: &[Arch]) -> Result<Vendor> {
    let mut vendors = BTreeMap::new();
    for ((name, _), images) in files.iter().zip(images) {
        vendors.extend(images.iter().filter_map(|image| Some((image.vendor()?, name.clone()))));
    }
    vendors.extend(
        archs
            .iter()
            .filter(|arch| !vendors.contains_key(&arch.vendor()))
            .map(|arch| (arch.vendor(), arch.to_string()))
            .collect::<Vec<_>>(),
    );
    if vendors.len() < 2 {
        return Ok(vendors.into_keys().next().unwrap_or(Vendor::Nvidia));
    }
    let mut problem = Diagnostic::new("one bundle cannot hold code for the GPUs of two vendors");
    for (vendor, name) in vendors {
        problem = problem.place(format!("{name} is for {vendor}'s"));
    }
    Err(problem.remedy("create one for each").into())
}

fn source<'a>(name: &'a str, images: &'a [Image], descriptions: &'a [Description]) -> Source<'a> {
    let versions = images.iter().zip(descriptions).map(|(image, own)| {
        let arch = image.arch.parse().ok().or_else(|| match own.cpu.as_ref()?.parse().ok()? {
            Arch::Amd(id) => Some(Arch::Amd(id.with_features(&own.features))),
            nvidia @ Arch::Nvidia(_) => Some(nvidia),
        });
        let features = if image.features.is_empty() { &own.features } else { &image.features };
        Version { arch, features, bytes: &image.bytes }
    });
    let mut roots = Vec::new();
    if let Some(own) = descriptions.first() {
        roots.extend(own.kernels.iter().chain(&own.visible_variables).map(Vec::as_slice));
        // On AMD's GPUs those are the tables and switches of libraries.
        if images[0].vendor() == Some(Vendor::Nvidia) {
            roots.extend(own.other_variables.iter().map(Vec::as_slice));
        }
    }
    Source {
        name,
        is_lazy: false,
        is_member: false,
        is_registered: !roots.is_empty(),
        versions: versions.collect(),
        roots,
    }
}

/// `default_vendor` is that of text without a triple.
fn images_of(backend: &Backend<'_>, name: &str, bytes: &[u8], default_vendor: Vendor) -> Result<Vec<Image>> {
    let bare = |triple: String, bytes| {
        let language = match Vendor::of_triple(&triple) {
            Some(Vendor::Nvidia) => Language::Cuda,
            Some(Vendor::Amd) => Language::Hip,
            None => {
                let problem = Diagnostic::new(format!("{name} is for '{triple}', not for a GPU"));
                return Err(problem.remedy("compile it for nvptx64-nvidia-cuda or amdgcn-amd-amdhsa").into());
            }
        };
        Ok(vec![Image { language, triple, arch: String::new(), features: String::new(), bytes }])
    };
    if !is_bitcode(bytes) && !bytes.starts_with(b"\x7FELF") {
        let context = Context::default();
        let module = text::parse(&context, &ingot_files::text::decode(bytes), &text::Defaults::default());
        let mut module = module.map_err(|error| Diagnostic::new(format!("{name}:{error}")))?;
        if module.header.triple.is_empty() {
            module.header.triple = default_vendor.triple().into();
        }
        return bare(module.header.triple.clone(), write::write_module(&context, &module));
    }
    if let Ok(table) = SymbolTable::read(bytes)
        && Vendor::of_triple(&table.triple).is_some()
    {
        return bare(table.triple, bytes.to_vec());
    }
    let mut images = image::find_in_any(backend, name, bytes)?;
    images.retain(|image| image.is_for(Language::Cuda, Vendor::Nvidia) || image.is_for(Language::Hip, Vendor::Amd));
    Source::of_images(name, false, images.iter())?;
    if images.is_empty() {
        return Err(Diagnostic::new(format!("{name} has no CUDA or HIP bitcode"))
            .remedy("compile it with -fgpu-rdc -foffload-lto")
            .into());
    }
    Ok(images)
}

/// PTX is not linked: each architecture takes the newest file that suits it.
fn package_ptx(tools: &Tools<'_>, files: Vec<(String, Vec<u8>)>, archs: &[Arch]) -> Result<Vec<u8>> {
    let mut by_arch = BTreeMap::new();
    for (name, bytes) in files {
        let text = ingot_files::text::decode(&bytes);
        let target = ptx::directive(&text, ".target").unwrap_or_default().parse::<Sm>();
        let arch = target.map_err(|why| Diagnostic::new(format!("{name}: {why}")))?;
        if let Some((other, _)) = by_arch.insert(arch, (name.clone(), text)) {
            let problem = Diagnostic::new(format!("{other} and {name} are both for {arch}, and PTX cannot be linked"));
            return Err(problem.remedy("give the device code as bitcode").into());
        }
    }
    let mut archs: BTreeSet<Arch> = archs.iter().cloned().collect();
    if archs.is_empty() {
        archs.extend(by_arch.keys().copied().map(Arch::Nvidia));
    }
    let ptxas = tools.toolkit.ptxas()?;
    let mut entries = Vec::new();
    let mut embedded = BTreeSet::new();
    for arch in archs {
        let none_suits = || Diagnostic::new(format!("none of the PTX can run on {arch}"));
        let Arch::Nvidia(sm) = arch else { return Err(none_suits().into()) };
        let (&own, (name, text)) = by_arch.iter().rfind(|(own, _)| own.suits(sm)).ok_or_else(none_suits)?;
        let ptx = Entry::of_ptx(text.clone(), own);
        let packaged = cuda::package(tools, ptxas.as_ref(), ptx, sm, tools.backend.config().level, name)?;
        let is_new = embedded.insert(own);
        entries.extend(packaged.into_iter().filter(|entry| entry.kind == Kind::Cubin || is_new));
    }
    Ok(fatbin::write(&entries, tools.toolkit.compression()))
}
