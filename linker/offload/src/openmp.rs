//! OpenMP. The image for a device that is a CPU is a shared library, made by a link of its own.

use crate::host::{DeviceLinker, OffloadFile};
use crate::image::{Language, has_old_entries};
use crate::registration;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::Machine;
use ingot_linker_common::devices::DeviceInputs;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;

/// Returns the IR that registers the images.
pub fn link(linker: &DeviceLinker<'_>, inputs: &DeviceInputs<'_>, files: &[OffloadFile<'_>]) -> Result<String> {
    let declaring = files.iter().filter(|file| file.has(Language::OpenMp) && !file.host.entries.is_empty());
    let mut triples = BTreeSet::new();
    for file in declaring.clone() {
        let refuse = |what: String| Diagnostic::new(format!("{} has OpenMP code {what}", file.host.name));
        if has_old_entries(file.host.bytes, b"omp_offloading_entries") {
            return Err(refuse("from a clang older than 20".into()).remedy("compile it with a newer one").into());
        }
        for image in file.images.iter().filter(|image| image.language == Language::OpenMp) {
            if Machine::of_triple(&image.triple) != Machine::of_triple(inputs.triple) {
                let problem = refuse(format!("for {}, which Ingot does not link yet", image.triple));
                return Err(problem
                    .remedy("pass -fopenmp-targets to the link too, so that clang links that code")
                    .into());
            }
            triples.insert(&image.triple[..]);
        }
    }
    let images = Error::gather(triples.into_iter().map(|triple| link_image(linker, inputs, files, triple)))?;
    Ok(registration::openmp(&images, declaring.flat_map(|file| file.host.entries.iter().copied())))
}

fn link_image(
    linker: &DeviceLinker<'_>,
    inputs: &DeviceInputs<'_>,
    files: &[OffloadFile<'_>],
    triple: &str,
) -> Result<Vec<u8>> {
    let failed = |error| Diagnostic::new(format!("cannot use a temporary file for the device code: {error}"));
    let folder = ingot_files::ScratchFolder::new().map_err(failed)?;
    let output = folder.path().join("openmp-device.so");
    let mut arguments: Vec<OsString> =
        ["-shared", "-Bsymbolic", "--no-undefined", "--eh-frame-hdr", "--gc-sections", "--as-needed", "-o"]
            .map(OsString::from)
            .into();
    arguments.push(output.clone().into());
    let mut names = Vec::new();
    for file in files {
        for image in file.images.iter().filter(|image| image.language == Language::OpenMp && image.triple == triple) {
            let path = folder.path().join(format!("{}.o", names.len()));
            fs::write(&path, &image.bytes).map_err(failed)?;
            names.push((path.display().to_string(), file.host.name));
            if file.host.is_loaded {
                arguments.push(path.into())
            } else {
                arguments.extend(["--start-lib".into(), path.into(), "--end-lib".into()])
            }
        }
    }
    arguments.extend(inputs.libraries.iter().map(OsString::from));
    (linker.link_elf)(arguments).map_err(|mut error| {
        for diagnostic in &mut error.0 {
            diagnostic.headline = format!("in the device code for {triple}: {}", diagnostic.headline);
            for text in diagnostic.places.iter_mut().chain([&mut diagnostic.headline]) {
                *text = names.iter().fold(text.clone(), |text, (path, name)| text.replace(path, name));
            }
        }
        error
    })?;
    Ok(fs::read(output).map_err(failed)?)
}
