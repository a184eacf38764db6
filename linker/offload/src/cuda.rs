//! CUDA: chooses the architectures and each file's image for them, and gathers their code into one fatbin.

use crate::arch::Arch;
use crate::device_link::{DeviceLink, Tools};
use crate::host::{DeviceLinker, OffloadFile};
use crate::image::{Image, Language};
use crate::module::{Module, ptx_version};
use crate::{fatbin, registration};
use ingot_bitcode::symtab::{SymbolTable, is_bitcode};
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::devices::DeviceInputs;
use rayon::prelude::*;
use std::collections::BTreeSet;

/// A file's device bitcode.
pub struct Source<'a> {
    pub name: &'a str,
    pub is_lazy: bool,
    /// The architecture of each version, if it has one, with its features and bitcode.
    pub versions: Vec<(Option<Arch>, &'a str, &'a [u8])>,
    pub roots: Vec<&'a [u8]>,
}

/// Returns the IR that registers the fatbin.
pub fn link(linker: &DeviceLinker<'_>, inputs: &DeviceInputs<'_>, files: &[OffloadFile<'_>]) -> Result<String> {
    let files: Vec<&OffloadFile<'_>> = files.iter().filter(|file| file.has(Language::Cuda)).collect();
    let sources = Error::gather(files.iter().map(|file| {
        let mut source = Source::of_images(file.host.name, !file.host.is_loaded, &file.images)?;
        source.roots.clone_from(&file.host.entries);
        if file.has(Language::OpenMp) {
            let table =
                source.versions.first().and_then(|(.., bytes)| SymbolTable::read(bytes).ok()).unwrap_or_default();
            source.roots.retain(|&root| table.symbols.iter().any(|symbol| *symbol.name == *root));
        }
        Ok(source)
    }))?;
    // Libraries are often built for more architectures than the program.
    let with_kernels = || files.iter().zip(&sources).filter(|(_, source)| !source.roots.is_empty());
    let has_own = with_kernels().any(|(file, _)| !file.host.is_member);
    let deciding = with_kernels().filter(|(file, _)| !has_own || !file.host.is_member);
    let archs = if linker.archs.is_empty() {
        deciding.flat_map(|(_, source)| source.archs()).collect()
    } else {
        linker.archs.iter().copied().collect()
    };
    let backend = linker.backend;
    let toolkit = linker.toolkit;
    let tools = Tools { backend, toolkit, ptxas: toolkit.ptxas()?, library_paths: inputs.library_paths };
    let fatbin = fatbin::write(&link_all(&tools, &sources, &archs)?);
    Ok(registration::cuda(&fatbin, sources.iter().flat_map(|source| source.roots.iter().copied())))
}

pub fn link_all(tools: &Tools<'_>, sources: &[Source<'_>], archs: &BTreeSet<Arch>) -> Result<Vec<fatbin::Entry>> {
    let links = Error::gather(archs.iter().map(|&arch| plan(sources, arch)))?;
    let entries = Error::gather(links.into_par_iter().with_max_len(1).map(|link| link.run(tools)).collect::<Vec<_>>())?;
    Ok(entries.into_iter().flatten().collect())
}

fn plan<'a>(sources: &[Source<'a>], arch: Arch) -> Result<DeviceLink<'a>> {
    let mut link = DeviceLink { arch, modules: Vec::new(), unsuitable: Vec::new(), roots: Vec::new() };
    let mut errors = Vec::new();
    for source in sources {
        let module = |&(_, features, bytes): &(_, &str, &'a [u8])| Module {
            name: source.name,
            bytes: bytes.into(),
            is_lazy: source.is_lazy,
            ptx_version: ptx_version(features),
        };
        let suitable = source.versions.iter().filter(|(own, ..)| own.is_none_or(|own| own.suits(arch)));
        let best = suitable.clone().map(|&(own, ..)| own).max();
        // `ld -r` leaves several images of one architecture in a file.
        link.modules.extend(suitable.filter(|(own, ..)| Some(*own) == best).map(module));
        link.roots.extend(source.roots.iter().map(|&root| (root, source.name)));
        if best.is_none() {
            let archs = source.archs().map(|arch| arch.to_string()).collect::<Vec<_>>().join(", ");
            let problem =
                Diagnostic::new(format!("{} has kernels only for {archs}, which {arch} cannot run", source.name));
            if !source.roots.is_empty() {
                errors.push(problem.remedy(format!("compile it with --offload-arch={arch}")));
            }
            link.unsuitable.extend(source.versions.iter().map(|version| (module(version), archs.clone())));
        }
    }
    Error::unless_empty(errors)?;
    Ok(link)
}

impl<'a> Source<'a> {
    pub fn of_images(name: &'a str, is_lazy: bool, images: &'a [Image]) -> Result<Self> {
        let (bitcode, assembled): (Vec<_>, Vec<_>) =
            images.iter().filter(|image| image.language == Language::Cuda).partition(|image| is_bitcode(&image.bytes));
        if !is_lazy && let Some(image) = assembled.first() {
            let problem =
                Diagnostic::new(format!("{name} has machine code for {}, which only nvlink can link", image.arch));
            return Err(problem.remedy("compile it with -foffload-lto, or link with --offload-link").into());
        }
        let versions = bitcode.into_iter().map(|image| {
            let arch = image.arch.parse().map_err(|why| Diagnostic::new(format!("{name}: {why}")))?;
            Ok((Some(arch), &image.features[..], &image.bytes[..]))
        });
        Ok(Self { name, is_lazy, versions: Error::gather(versions)?, roots: Vec::new() })
    }

    pub fn archs(&self) -> impl Iterator<Item = Arch> + use<> {
        self.versions.iter().filter_map(|&(arch, ..)| arch).collect::<BTreeSet<_>>().into_iter()
    }
}
