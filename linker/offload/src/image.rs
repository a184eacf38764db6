//! The device images in a host object's `.llvm.offloading` section: one for each architecture, back to back.
//! clang's old driver gives each image a section of its own instead.

use crate::amdgpu::offload_bundle;
use crate::arch::Vendor;
use crate::bytes::{c_string, number, part, skip_zeros};
use ingot_bitcode::ir::{ConstKind, Context, GlobalId};
use ingot_bitcode::read::{File, ModuleReader, Options};
use ingot_bitcode::symtab::is_bitcode;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_driver::Backend;
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian, elf};

pub const SECTION: &[u8] = b".llvm.offloading";
const MAGIC: &[u8] = b"\x10\xFF\x10\xAD";
/// LLVM 23's. It can hold several images, and gives the length of each text.
const NEWEST_FORMAT: u64 = 2;
const HEADER_SIZE: u64 = 32;
const ENTRY_SIZE: u64 = 40;
/// The flag of an entry that has only texts.
const NO_IMAGE: u64 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    OpenMp,
    Cuda,
    Hip,
    Other,
}

pub struct Image {
    pub language: Language,
    pub triple: String,
    pub arch: String,
    /// Such as `+ptx88`.
    pub features: String,
    /// Bitcode or a relocatable object.
    pub bytes: Vec<u8>,
}

impl Image {
    /// `None` if it is not for a GPU.
    pub fn vendor(&self) -> Option<Vendor> {
        Vendor::of_triple(&self.triple)
    }

    pub fn is_for(&self, language: Language, vendor: Vendor) -> bool {
        self.language == language && self.vendor() == Some(vendor)
    }

    /// A linked OpenMP image in a container of the first format, and where in that it starts.
    pub fn in_container(&self) -> (Vec<u8>, usize) {
        const OBJECT: u64 = 1;
        const OPENMP: u64 = 1;
        let texts = ["triple", &self.triple, "arch", &self.arch];
        let offsets_start = HEADER_SIZE + ENTRY_SIZE;
        let mut offsets = Vec::new();
        let mut strings = Vec::new();
        let strings_start = offsets_start + 8 * texts.len() as u64;
        for text in texts {
            offsets.push(strings_start + strings.len() as u64);
            strings.extend(text.bytes().chain([0]));
        }
        let start = (strings_start + strings.len() as u64).next_multiple_of(8);
        let size = (start + self.bytes.len() as u64).next_multiple_of(8);
        let header = [size, HEADER_SIZE, ENTRY_SIZE];
        let entry = [OBJECT | OPENMP << 16, offsets_start, texts.len() as u64 / 2, start, self.bytes.len() as u64];
        let mut container = [MAGIC, &1u32.to_le_bytes()].concat();
        container.extend(header.into_iter().chain(entry).chain(offsets).flat_map(u64::to_le_bytes));
        container.extend(strings);
        container.resize(start as usize, 0);
        container.extend(&self.bytes);
        container.resize(size as usize, 0);
        (container, start as usize)
    }
}

/// As [`find`], also in bitcode that is too old for Ingot to read.
pub fn find_in_any(backend: &Backend<'_>, name: &str, host: &[u8]) -> Result<Vec<Image>> {
    let is_old = File::read(host).is_ok_and(|file| file.modules[0].dialect().is_none());
    if is_old && has_section(host, SECTION) { find(name, &backend.upgrade(name, host)?) } else { find(name, host) }
}

/// `host` is an ELF object or bitcode.
pub fn find(name: &str, host: &[u8]) -> Result<Vec<Image>> {
    let damaged =
        |why: &str| Diagnostic::new(format!("cannot read the device code in {name}: {why}")).remedy("compile it again");
    let sections = if is_bitcode(host) {
        embedded_in_bitcode(host).map_err(|error| damaged(&error.to_string()))?
    } else {
        sections_named(host, SECTION).ok_or_else(|| damaged("it is damaged"))?.into_iter().map(Vec::from).collect()
    };
    let mut images = of_old_driver(host).unwrap_or_default();
    for section in &sections {
        let mut rest = skip_zeros(section);
        while !rest.is_empty() {
            if rest.starts_with(MAGIC) && number(rest, 4, 4).is_some_and(|version| version > NEWEST_FORMAT) {
                return Err(damaged("its format is newer than LLVM 23's").remedy("link with --offload-link").into());
            }
            let (found, after) = parse(rest).ok_or_else(|| damaged("it is truncated or damaged"))?;
            images.extend(found);
            rest = skip_zeros(after);
        }
    }
    Ok(images)
}

/// `None` unless the file is well-formed 64-bit little-endian ELF.
pub fn sections_named<'a>(file: &'a [u8], name: &[u8]) -> Option<Vec<&'a [u8]>> {
    Some(sections(file, |own| own == name)?.into_iter().map(|(_, bytes)| bytes).collect())
}

/// The name and the contents of each chosen section.
fn sections(file: &[u8], is_chosen: impl Fn(&[u8]) -> bool) -> Option<Vec<(&[u8], &[u8])>> {
    let table = elf::FileHeader64::<LittleEndian>::parse(file).ok()?.sections(LittleEndian, file).ok()?;
    let named = table.iter().filter_map(|section| Some((table.section_name(LittleEndian, section).ok()?, section)));
    let chosen = named.filter(|(name, _)| is_chosen(name));
    chosen.map(|(name, section)| Some((name, section.data(LittleEndian, file).ok()?))).collect()
}

fn of_old_driver(host: &[u8]) -> Option<Vec<Image>> {
    let mut images = Vec::new();
    for (name, contents) in sections(host, |name| name.starts_with(offload_bundle::MAGIC))? {
        let id = String::from_utf8_lossy(&name[offload_bundle::MAGIC.len()..]);
        let (kind, triple, arch) = offload_bundle::split_id(&id);
        let language = match kind {
            "host" => continue,
            "hip" | "hipv4" => Language::Hip,
            _ => Language::Other,
        };
        let image = |bytes: &[u8]| Image {
            language,
            triple: triple.to_owned(),
            arch: arch.to_owned(),
            features: String::new(),
            bytes: bytes.to_vec(),
        };
        images.extend(split_bitcode(contents).into_iter().map(image));
    }
    Some(images)
}

/// `ld -r` joins the sections of one name. A file of bitcode is its magic number and then blocks, each of which has
/// its length in words as its second word. What does not look so stays whole, for the reader to report.
fn split_bitcode(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut files = Vec::new();
    let mut end = 4;
    while is_bitcode(bytes)
        && let Some(words) = number(bytes, end + 4, 4)
        && let Some((file, rest)) = bytes.split_at_checked((end + 8 + 4 * words) as usize)
    {
        end = file.len() as u64;
        if is_bitcode(rest) {
            files.push(file);
            bytes = rest;
            end = 4;
        }
    }
    files.push(bytes);
    files
}

/// `host` is an ELF object or bitcode.
pub fn has_section(host: &[u8], section: &[u8]) -> bool {
    let Ok(file) = File::read(host) else {
        return sections_named(host, section).is_some_and(|found| !found.is_empty());
    };
    file.modules.iter().any(|module| module.globals.iter().any(|global| module.section(global) == Some(section)))
}

fn embedded_in_bitcode(host: &[u8]) -> ingot_bitcode::Result<Vec<Vec<u8>>> {
    let mut blobs = Vec::new();
    for module in &File::read(host)?.modules {
        for index in (0..module.globals.len()).filter(|&at| module.section(&module.globals[at]) == Some(SECTION)) {
            let context = Context::default();
            let ids = (0..module.globals.len()).map(GlobalId::new).collect::<Vec<_>>();
            let reader =
                ModuleReader::open(&context, module, &ids, Options { discard_names: true, strip_debug: true })?;
            if let Some(ConstKind::Data(bytes)) =
                reader.global(index)?.initializer().map(|it| &context.constant(it).kind)
            {
                blobs.push(bytes.to_vec());
            }
        }
    }
    Ok(blobs)
}

/// The images of one container, and what follows it.
fn parse(bytes: &[u8]) -> Option<(Vec<Image>, &[u8])> {
    let size = number(bytes, 8, 8).filter(|&size| bytes.starts_with(MAGIC) && size >= HEADER_SIZE)?;
    let (own, rest) = bytes.split_at_checked(size.try_into().ok()?)?;
    let (count, text_size) = match number(own, 4, 4)? {
        1 => (1, 16),
        2 => (number(own, 24, 8)?, 24),
        _ => return None,
    };
    let entries = part(own, number(own, 16, 8)?, count.checked_mul(ENTRY_SIZE)?)?;
    let mut images = Vec::new();
    for entry in entries.chunks_exact(ENTRY_SIZE as usize) {
        if number(entry, 4, 4)? & NO_IMAGE == 0 {
            images.push(parse_entry(own, entry, text_size)?);
        }
    }
    Some((images, rest))
}

/// `own` is the entry's container, and `text_size` the size of the record of one key and its value.
fn parse_entry(own: &[u8], entry: &[u8], text_size: u64) -> Option<Image> {
    let strings = part(own, number(entry, 8, 8)?, number(entry, 16, 8)?.checked_mul(text_size)?)?;
    let text = |key: &str| {
        let value = |pair: &[u8]| {
            let name = c_string(own, number(pair, 0, 8)?)?;
            if name == key { c_string(own, number(pair, 8, 8)?) } else { None }
        };
        strings.chunks_exact(text_size as usize).filter_map(value).collect::<Vec<_>>().join(",")
    };
    let language = match number(entry, 2, 2)? {
        1 => Language::OpenMp,
        2 => Language::Cuda,
        // LLVM 21 changed the number.
        3 | 4 => Language::Hip,
        _ => Language::Other,
    };
    let bytes = part(own, number(entry, 24, 8)?, number(entry, 32, 8)?)?.to_vec();
    Some(Image { language, triple: text("triple"), arch: text("arch"), features: text("feature"), bytes })
}
