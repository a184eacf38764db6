//! CUDA: gathers the code of all architectures into one fatbin.

use crate::arch::{Arch, Vendor};
use crate::device_link::Tools;
use crate::fatbin::{Entry, Kind};
use crate::host::OffloadFile;
use crate::image::Language;
use crate::sm::Sm;
use crate::sources::Program;
use crate::toolkit::Ptxas;
use crate::{fatbin, registration};
use ingot_codegen::Level;
use ingot_diagnostics::Result;
use std::collections::BTreeSet;

/// Returns the IR that registers the fatbin.
pub fn link(tools: &Tools<'_>, files: &[OffloadFile<'_>], chosen: &[Arch]) -> Result<String> {
    let program = Program::of_files(Language::Cuda, Vendor::Nvidia, files)?;
    let fatbin = link_fatbin(tools, &program, &program.archs(chosen))?;
    Ok(registration::cuda(&fatbin, program.sources.iter().flat_map(|source| source.roots.iter().copied())))
}

pub fn link_fatbin(tools: &Tools<'_>, program: &Program<'_>, archs: &BTreeSet<Arch>) -> Result<Vec<u8>> {
    let ptxas = tools.toolkit.ptxas()?;
    let entries = program.link(tools, archs, |linked| match linked.arch {
        Arch::Nvidia(sm) => {
            package(tools, ptxas.as_ref(), Entry::of_ptx(linked.code, sm), sm, linked.level, &linked.sources)
        }
        Arch::Amd(_) => unreachable!("a program's architectures are its vendor's"),
    })?;
    Ok(fatbin::write(&entries.into_iter().flatten().collect::<Vec<_>>(), tools.toolkit.compression()))
}

/// The PTX, after its cubin for `sm` if there is a ptxas.
pub fn package(
    tools: &Tools<'_>,
    ptxas: Option<&Ptxas>,
    ptx: Entry,
    sm: Sm,
    level: Level,
    sources: &str,
) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    if let Some(ptxas) = ptxas {
        let bytes = ptxas.assemble(tools.backend, &ptx.bytes, sm, level, sources)?;
        entries.push(Entry { kind: Kind::Cubin, arch: sm, bytes, ..ptx });
    }
    entries.push(ptx);
    Ok(entries)
}
