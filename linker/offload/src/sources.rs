//! Chooses the architectures of a device program, and each file's code for each of them.

use crate::amdgpu::TargetId;
use crate::arch::{Arch, Vendor};
use crate::device_link::{DeviceLink, Linked, Tools};
use crate::host::OffloadFile;
use crate::image::{Image, Language};
use crate::module::{Module, ptx_version};
use ingot_bitcode::symtab::is_bitcode;
use ingot_diagnostics::{Diagnostic, Error, Result};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// The device code of one language for the GPUs of one vendor.
pub struct Program<'a> {
    pub language: Language,
    pub vendor: Vendor,
    pub sources: Vec<Source<'a>>,
}

/// A file's device bitcode.
pub struct Source<'a> {
    pub name: &'a str,
    /// The host's link has not fetched it.
    pub is_lazy: bool,
    pub is_member: bool,
    /// The host registers kernels or variables of it, so every architecture needs its code.
    pub is_registered: bool,
    pub versions: Vec<Version<'a>>,
    /// The names that the host will look up, as far as its symbols tell.
    pub roots: Vec<&'a [u8]>,
}

pub struct Version<'a> {
    /// `None` if it suits all.
    pub arch: Option<Arch>,
    pub features: &'a str,
    pub bytes: &'a [u8],
}

impl<'a> Program<'a> {
    pub fn of_files(language: Language, vendor: Vendor, files: &'a [OffloadFile<'_>]) -> Result<Self> {
        let sources = files.iter().filter(|file| file.has_code_for(language, vendor)).map(|file| {
            let images = file.images.iter().filter(|image| image.is_for(language, vendor));
            let source = Source::of_images(file.host.name, !file.host.is_loaded, images)?;
            let is_registered = file.registers(language);
            Ok(Source { is_member: file.host.is_member, is_registered, roots: file.entries(language), ..source })
        });
        Ok(Self { language, vendor, sources: Error::gather(sources)? })
    }

    /// Those of `chosen` that are this vendor's, or else those that the files were compiled for.
    pub fn archs(&self, chosen: &[Arch]) -> BTreeSet<Arch> {
        let mut archs: Vec<Arch> = chosen.iter().filter(|arch| arch.vendor() == self.vendor).cloned().collect();
        if archs.is_empty() {
            // Libraries are often built for more architectures than the program.
            let registered = || self.sources.iter().filter(|source| source.is_registered);
            let has_own = registered().any(|source| !source.is_member);
            archs.extend(registered().filter(|source| !has_own || !source.is_member).flat_map(Source::archs));
        }
        let mut complete = BTreeSet::new();
        let mut ids = Vec::new();
        for arch in archs {
            match arch {
                Arch::Amd(id) => ids.push(id),
                Arch::Nvidia(_) => {
                    complete.insert(arch);
                }
            }
        }
        complete.extend(TargetId::complete(&ids).into_iter().map(Arch::Amd));
        complete
    }

    /// Links for each architecture, in parallel. `finish` is part of each one's work.
    pub fn link<T: Send>(
        &self,
        tools: &Tools<'_>,
        archs: &BTreeSet<Arch>,
        finish: impl Fn(Linked) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let links = Error::gather(archs.iter().map(|arch| self.plan(arch)))?;
        let results = links.into_par_iter().with_max_len(1).map(|link| finish(link.run(tools)?));
        Error::gather(results.collect::<Vec<_>>())
    }

    fn plan(&self, arch: &Arch) -> Result<DeviceLink<'a>> {
        let mut link = DeviceLink::new(self.language, arch.clone());
        let mut errors = Vec::new();
        for source in &self.sources {
            let module = |version: &Version<'a>| Module {
                is_lazy: source.is_lazy,
                is_in_host: !source.is_lazy,
                ptx_version: ptx_version(version.features),
                ..Module::library(source.name.into(), version.bytes.into())
            };
            let suitable = source.versions.iter().filter(|it| it.arch.as_ref().is_none_or(|own| own.suits(arch)));
            let best = suitable.clone().map(|version| &version.arch).max();
            // `ld -r` leaves several images of one architecture in a file.
            link.modules.extend(suitable.filter(|version| Some(&version.arch) == best).map(module));
            link.roots.extend(source.roots.iter().map(|&root| (root, source.name)));
            if best.is_none() {
                let archs = source.archs().iter().map(Arch::to_string).collect::<Vec<_>>().join(", ");
                if source.is_registered {
                    errors.push(self.mismatch(source, &archs, arch));
                }
                link.unsuitable.extend(source.versions.iter().map(|version| (module(version), archs.clone())));
            }
        }
        Error::unless_empty(errors)?;
        Ok(link)
    }

    fn mismatch(&self, source: &Source<'_>, own: &str, arch: &Arch) -> Diagnostic {
        let mut problem =
            Diagnostic::new(format!("{} has kernels only for {own}, which {arch} cannot run", source.name));
        if let Some(other) = self.sources.iter().find(|other| other.is_registered && other.archs().contains(arch)) {
            problem = problem.place(format!("{} has kernels for {arch}", other.name));
        }
        problem.remedy(format!("compile {} with --offload-arch={arch}", source.name))
    }
}

impl<'a> Source<'a> {
    pub fn of_images(name: &'a str, is_lazy: bool, images: impl Iterator<Item = &'a Image>) -> Result<Self> {
        let (bitcode, assembled): (Vec<_>, Vec<_>) = images.partition(|image| is_bitcode(&image.bytes));
        if !is_lazy && let Some(image) = assembled.first() {
            let linker = if image.vendor() == Some(Vendor::Amd) { "clang" } else { "nvlink" };
            let problem =
                Diagnostic::new(format!("{name} has machine code for {}, which only {linker} can link", image.arch));
            return Err(problem.remedy("compile it with -foffload-lto, or link with --offload-link").into());
        }
        let versions = bitcode.into_iter().map(|image| {
            let arch = match &*image.arch {
                // OpenMP's runtime and LLVM's C library are built so.
                "" | "generic" if is_lazy => None,
                named => Some(named.parse().map_err(|why| Diagnostic::new(format!("{name}: {why}")))?),
            };
            if arch.as_ref().is_some_and(|arch: &Arch| Some(arch.vendor()) != image.vendor()) {
                let problem = Diagnostic::new(format!("{name}: {} is no architecture of {}", image.arch, image.triple));
                return Err(problem.remedy("compile it again").into());
            }
            Ok(Version { arch, features: &image.features, bytes: &image.bytes })
        });
        let versions = Error::gather(versions)?;
        Ok(Self { name, is_lazy, is_member: false, is_registered: false, versions, roots: Vec::new() })
    }

    pub fn archs(&self) -> BTreeSet<Arch> {
        self.versions.iter().filter_map(|version| version.arch.clone()).collect()
    }
}
