//! OpenMP: one image for each device, and one table of entries for all of them.

mod cpu;

use crate::arch::{Arch, Vendor};
use crate::device_link::{Linked, Tools};
use crate::host::{DeviceLinker, OffloadFile};
use crate::image::{Image, Language, has_section};
use crate::registration::{self, EntryLayout};
use crate::sources::Program;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::Machine;
use ingot_linker_common::devices::DeviceInputs;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::fs;

/// The release that brought the long entries.
const FIRST_WITH_LONG_ENTRIES: u32 = 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Device<'a> {
    Cpu(&'a str),
    Gpu(Vendor),
}

/// Returns the IR that registers the images.
pub fn link(
    linker: &DeviceLinker<'_>,
    tools: &Tools<'_>,
    inputs: &DeviceInputs<'_>,
    files: &[OffloadFile<'_>],
) -> Result<String> {
    let registered: Vec<&OffloadFile<'_>> = files.iter().filter(|file| file.registers(Language::OpenMp)).collect();
    let layout = entry_layout(&registered, inputs)?;
    let devices = devices(&registered, inputs.triple)?;
    let images = devices.par_iter().map(|device| match *device {
        Device::Cpu(_) if !linker.archs.is_empty() => {
            Err(Diagnostic::new("OpenMP's device code for a CPU cannot be linked for other architectures").into())
        }
        Device::Cpu(triple) => Ok(vec![image(triple, String::new(), cpu::link(linker, inputs, files, triple)?)]),
        Device::Gpu(vendor) => link_for_gpus(tools, files, vendor, linker.archs),
    });
    let images: Vec<Image> = Error::gather(images.collect::<Vec<_>>())?.into_iter().flatten().collect();
    Ok(registration::openmp(&images, registered.iter().flat_map(|file| file.entries(Language::OpenMp)), layout))
}

/// The runtime looks up every entry in the image that it loads, so each file needs code for each device.
fn devices<'a>(files: &[&'a OffloadFile<'_>], host: &str) -> Result<BTreeSet<Device<'a>>> {
    let of_file = |file: &&'a OffloadFile<'_>| {
        let images = file.images.iter().filter(|image| image.language == Language::OpenMp);
        let devices = images.map(|image| match image.vendor() {
            Some(vendor) => Ok(Device::Gpu(vendor)),
            None if Machine::of_triple(&image.triple) == Machine::of_triple(host) => Ok(Device::Cpu(&image.triple)),
            None => {
                let headline =
                    format!("{} has OpenMP code for {}, which Ingot does not link", file.host.name, image.triple);
                Err(Diagnostic::new(headline)
                    .remedy("pass -fopenmp-targets to the link too, so that clang links that code")
                    .into())
            }
        });
        Ok(BTreeSet::from_iter(Error::gather(devices)?))
    };
    let own = Error::gather(files.iter().map(of_file))?;
    // Libraries are often built for more devices than the program.
    let has_objects = files.iter().any(|file| !file.host.is_member);
    let mut all = BTreeSet::new();
    for (other, wanted) in files.iter().zip(&own).filter(|(file, _)| !has_objects || !file.host.is_member) {
        for &device in wanted {
            if !all.insert(device) {
                continue;
            }
            let lacking = files.iter().zip(&own).find(|(_, devices)| !devices.contains(&device));
            if let (Device::Gpu(vendor), Some((file, _))) = (device, lacking) {
                return Err(Diagnostic::new(format!("{} has no OpenMP code for {vendor}'s GPUs", file.host.name))
                    .place(format!("{} has some", other.host.name))
                    .remedy("compile all files with the same --offload-arch")
                    .into());
            }
        }
    }
    Ok(all)
}

/// The objects and the runtime must agree on it, or the runtime would crash.
fn entry_layout(files: &[&OffloadFile<'_>], inputs: &DeviceInputs<'_>) -> Result<EntryLayout> {
    let layouts = files.iter().map(|file| {
        let is_short = has_section(file.host.bytes, b"omp_offloading_entries");
        (file.host.name, if is_short { EntryLayout::Short } else { EntryLayout::Long })
    });
    let runtimes = inputs.libraries.iter().filter_map(|&path| {
        let is_short = runtime_release(path)? < FIRST_WITH_LONG_ENTRIES;
        Some((path, if is_short { EntryLayout::Short } else { EntryLayout::Long }))
    });
    let all: Vec<(&str, EntryLayout)> = layouts.chain(runtimes).collect();
    let find = |wanted| all.iter().find(|&&(_, layout)| layout == wanted).map(|&(name, _)| name);
    match (find(EntryLayout::Short), find(EntryLayout::Long)) {
        (Some(old), Some(new)) => Err(Diagnostic::new("OpenMP's offloading differs between LLVM's releases")
            .place(format!("{old} is from LLVM 19 or older"))
            .place(format!("{new} is from LLVM 20 or newer"))
            .remedy("compile all files with one clang, and link the libomptarget that belongs to it")
            .into()),
        (Some(_), None) => Ok(EntryLayout::Short),
        (None, _) => Ok(EntryLayout::Long),
    }
}

/// The 22 of a path that leads to `libomptarget.so.22.1`.
fn runtime_release(path: &str) -> Option<u32> {
    let real = fs::canonicalize(path).ok().filter(|_| path.contains("libomptarget.so"))?;
    real.file_name()?.to_str()?.strip_prefix("libomptarget.so.")?.split('.').next()?.parse().ok()
}

fn link_for_gpus(tools: &Tools<'_>, files: &[OffloadFile<'_>], vendor: Vendor, chosen: &[Arch]) -> Result<Vec<Image>> {
    let program = Program::of_files(Language::OpenMp, vendor, files)?;
    let ptxas = if vendor == Vendor::Nvidia { tools.toolkit.ptxas()? } else { None };
    program.link(tools, &program.archs(chosen), |Linked { arch, code, level, sources }| {
        let bytes = match (&arch, &ptxas) {
            (Arch::Amd(_), _) => code,
            (&Arch::Nvidia(sm), Some(ptxas)) => ptxas.assemble(tools.backend, &code, sm, level, &sources)?,
            (Arch::Nvidia(_), None) => {
                let problem =
                    Diagnostic::new(format!("OpenMP's runtime cannot load PTX, so the code for {arch} needs ptxas"));
                return Err(problem.remedy("name the toolkit with --cuda-path, and do not pass --no-cubin").into());
            }
        };
        Ok(image(vendor.triple(), arch.to_string(), bytes))
    })
}

fn image(triple: &str, arch: String, bytes: Vec<u8>) -> Image {
    Image { language: Language::OpenMp, triple: triple.to_owned(), arch, features: String::new(), bytes }
}
