//! OpenMP on a device that is a CPU. Its image is a shared library, made by a link of its own.

use crate::host::{DeviceLinker, OffloadFile};
use crate::image::Language;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::devices::DeviceInputs;
use std::ffi::OsString;
use std::fs;

pub fn link(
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
