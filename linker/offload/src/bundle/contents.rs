//! The linked device code in a fatbin, an offload bundle or a program, for `ingot bundle list` and `extract`.

use crate::amdgpu::offload_bundle;
use crate::arch::Vendor;
use crate::fatbin::{self, Kind};
use crate::image::{self, Language, sections_named};
use crate::libraries::read_file;
use ingot_bitcode::symtab::is_bitcode;
use ingot_diagnostics::{Diagnostic, Result};
use std::path::Path;

pub struct Item {
    /// It is fit for a file's name.
    pub arch: String,
    pub extension: String,
    pub bytes: Vec<u8>,
}

impl Item {
    /// The name of the architecture comes from the file, and must not lead out of a folder.
    fn new(arch: &str, extension: &str, bytes: Vec<u8>) -> Self {
        let arch = arch.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"_-+:".contains(letter), "_");
        Self { arch, extension: extension.to_owned(), bytes }
    }
}

pub fn read(path: &Path) -> Result<Vec<Item>> {
    let bytes = read_file(path)?;
    let problem = |what: &str| Diagnostic::new(format!("{} {what}", path.display()));
    let in_sections =
        |names: &[&[u8]]| names.iter().filter_map(|name| sections_named(&bytes, name)).flatten().collect();
    let is_bundle = bytes.starts_with(offload_bundle::MAGIC) || bytes.starts_with(offload_bundle::COMPRESSED_MAGIC);
    let bundles: Vec<&[u8]> = if is_bundle { vec![&bytes] } else { in_sections(&[b".hip_fatbin"]) };
    let is_fatbin = bytes.starts_with(&fatbin::MAGIC);
    let fatbins: Vec<&[u8]> = if is_fatbin { vec![&bytes] } else { in_sections(&[b".nv_fatbin", b"__nv_relfatbin"]) };

    let mut items = Vec::new();
    for fatbin in &fatbins {
        for entry in fatbin::read(fatbin).ok_or_else(|| problem("has a truncated or damaged fatbin"))? {
            let extension = match entry.kind {
                Kind::Ptx => "ptx".into(),
                Kind::Cubin => "cubin".into(),
                Kind::Other(code) => format!("kind{code}"),
            };
            items.push(Item::new(&entry.arch.to_string(), &extension, entry.bytes));
        }
    }
    for bundle in &bundles {
        if bundle.starts_with(offload_bundle::COMPRESSED_MAGIC) {
            return Err(problem("has a compressed offload bundle").remedy("open it with clang-offload-bundler").into());
        }
        let contents =
            offload_bundle::read(bundle).ok_or_else(|| problem("has a truncated or damaged offload bundle"))?;
        for (id, bytes) in contents {
            let (kind, _, arch) = offload_bundle::split_id(id);
            if kind != "host" {
                items.push(Item::new(arch, if is_bitcode(bytes) { "bc" } else { "hsaco" }, bytes.to_vec()));
            }
        }
    }
    if !in_sections(&[image::SECTION]).is_empty() {
        let images = image::find(&path.display().to_string(), &bytes)?.into_iter();
        for image in images.filter(|image| image.language == Language::OpenMp && !is_bitcode(&image.bytes)) {
            items.push(match image.vendor() {
                Some(Vendor::Nvidia) => Item::new(&image.arch, "cubin", image.bytes),
                Some(Vendor::Amd) => Item::new(&image.arch, "hsaco", image.bytes),
                None => Item::new(image.triple.split('-').next().unwrap_or_default(), "so", image.bytes),
            });
        }
    }
    if items.is_empty() && fatbins.is_empty() && bundles.is_empty() {
        return Err(problem("is no fatbin or offload bundle, and holds none").into());
    }
    Ok(items)
}
