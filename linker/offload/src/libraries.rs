//! Finds the bitcode libraries that a device link may need: OpenMP's device runtime, ROCm's libraries and libdevice.
//!
//! All join as archive members do, so only what the program reaches is compiled.

use crate::amdgpu::{Abi, TargetId};
use crate::arch::Arch;
use crate::device_link::Tools;
use crate::module::Module;
use ingot_bitcode::symtab::is_bitcode;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::archive;
use std::fs;
use std::path::{Path, PathBuf};

/// Only OpenMP's device runtime defines names that start with these.
pub const OPENMP_PREFIXES: [&[u8]; 4] = [b"__kmpc_", b"omp_", b"ompx_", b"__llvm_omp_"];
pub const LIBDEVICE_PREFIX: &[u8] = b"__nv_";

/// `release` is that of the LLVM that compiled the program. Empty if there is none.
pub fn openmp_runtime(tools: &Tools<'_>, arch: &Arch, release: u32) -> Result<Vec<Module<'static>>> {
    let triple = arch.vendor().triple();
    let (family, processor) = match arch {
        Arch::Nvidia(sm) => ("nvptx", format!("sm_{}", sm.number)),
        Arch::Amd(id) => ("amdgpu", id.processor.clone()),
    };
    let names = [
        // Up to LLVM 19 there is one for each processor.
        format!("libomptarget-{family}-{processor}.bc"),
        format!("libomptarget-{family}.bc"),
        "libompdevice.a".to_owned(),
    ];
    let mut folders: Vec<PathBuf> = tools.toolkit.device_lib_paths().to_vec();
    folders.extend_from_slice(tools.library_paths);
    folders.push(format!("/usr/lib/llvm-{release}/lib").into());
    // Since LLVM 21 each target has a folder of its own, beside or within the host's.
    let places =
        folders.iter().flat_map(|folder| [folder.join(triple), folder.join("..").join(triple), folder.clone()]);
    let mut paths = places.flat_map(|place| names.iter().map(move |name| place.join(name)));
    let mut modules = paths.find(|path| path.is_file()).map_or(Ok(Vec::new()), |path| read(&path))?;
    for module in &mut modules {
        module.is_runtime = true;
    }
    Ok(modules)
}

/// clang copies in what it needs of these, unless told `-nogpulib`.
pub fn rocm(tools: &Tools<'_>, id: &TargetId, abi: &Abi) -> Result<Vec<Module<'static>>> {
    let Some(folder) = tools.toolkit.rocm_bitcode(tools.library_paths) else { return Ok(Vec::new()) };
    let libraries = Error::gather(abi.libraries(id, &folder).iter().map(|path| read(path)))?;
    Ok(libraries.into_iter().flatten().collect())
}

/// As [`rocm`].
pub fn libdevice(tools: &Tools<'_>) -> Result<Vec<Module<'static>>> {
    let Some(path) = tools.toolkit.libdevice(tools.library_paths) else { return Ok(Vec::new()) };
    // It is too old to have a table that Ingot can read.
    let bytes = tools.backend.upgrade("libdevice", &read_file(&path)?)?;
    Ok(vec![Module::library("libdevice".into(), bytes.into())])
}

/// A file of bitcode, or an archive of them.
fn read(path: &Path) -> Result<Vec<Module<'static>>> {
    let bytes = read_file(path)?;
    let name = path.display().to_string();
    if !archive::is_archive(&bytes) {
        return Ok(vec![Module::library(name.into(), bytes.into())]);
    }
    let members = archive::members(&bytes).map_err(|_| Diagnostic::new(format!("{name} is a damaged archive")))?;
    let modules = members.iter().filter_map(|member| {
        let bytes = member.bytes.filter(|bytes| is_bitcode(bytes))?;
        Some(Module::library(format!("{name}({})", member.name.display()).into(), bytes.to_vec().into()))
    });
    Ok(modules.collect())
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    Ok(fs::read(path).map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))?)
}
