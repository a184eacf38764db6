//! HIP: gathers the code objects of all architectures into one offload bundle.
//!
//! clang's new offload driver describes kernels and variables in entries, as for CUDA. With the old one each object
//! registers its own, and only refers to the bundle and to a shared handle, under names of its own. Both may be mixed.

use crate::amdgpu::offload_bundle;
use crate::arch::{Arch, Vendor};
use crate::device_link::Tools;
use crate::host::OffloadFile;
use crate::image::{Language, has_section};
use crate::registration;
use crate::sources::{Program, Source};
use ingot_bitcode::symtab::SymbolTable;
use ingot_diagnostics::{Diagnostic, Error, Result, demangle};
use std::collections::BTreeSet;

/// Returns the IR that registers the bundle.
pub fn link(tools: &Tools<'_>, files: &[OffloadFile<'_>], chosen: &[Arch]) -> Result<String> {
    let program = Program::of_files(Language::Hip, Vendor::Amd, files)?;
    let with_code = files.iter().filter(|file| file.has_code_for(Language::Hip, Vendor::Amd));
    let old =
        with_code.zip(&program.sources).filter(|(file, _)| has_section(file.host.bytes, b"hip_offloading_entries"));
    Error::unless_empty(old.filter_map(|(_, source)| unregistered_managed_variable(source)).collect())?;
    let bundle = link_bundle(tools, &program, &program.archs(chosen))?;
    let entries = program.sources.iter().flat_map(|source| source.roots.iter().copied());
    let references = files.iter().flat_map(|file| file.host.hip_references.iter().copied());
    Ok(registration::hip(&bundle, entries, references))
}

pub fn link_bundle(tools: &Tools<'_>, program: &Program<'_>, archs: &BTreeSet<Arch>) -> Result<Vec<u8>> {
    let code_objects = program.link(tools, archs, |linked| Ok((linked.arch.to_string(), linked.code)))?;
    Ok(offload_bundle::write(&code_objects))
}

/// The short entries of clang 19 lack the address of a managed variable's pointer.
fn unregistered_managed_variable(source: &Source<'_>) -> Option<Diagnostic> {
    let table = SymbolTable::read(source.versions.first()?.bytes).ok()?;
    let mut managed = table.symbols.iter().filter_map(|symbol| symbol.name.strip_suffix(b".managed"));
    let name = demangle(managed.find(|name| source.roots.contains(name))?);
    let problem = Diagnostic::new(format!("{} does not say how to register the managed variable {name}", source.name));
    Some(problem.remedy("compile it with clang 20 or newer, or without --offload-new-driver"))
}
