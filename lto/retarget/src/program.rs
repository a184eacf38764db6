//! Finds a program's stored bitcode, and takes no more from it than the program itself still shows.

use crate::container::{Container, Fault};
use crate::{old_scripts, strip};
use ingot_bitcode::ir::Dialect;
use ingot_bitcode::read;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_elf::snapshot::Role;
use ingot_elf::snapshot::{DEBUG_SECTION, SECTION, Snapshot, decompress};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian as LE, elf};
use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io::Read;
use std::path::Path;

pub struct Stored {
    /// What the retargeted program is to hold.
    pub container: Container,
    pub snapshot: Snapshot,
    /// Of the payload and the debug part, as compressed.
    pub size: usize,
    /// Of the program, when it was read.
    pub metadata: Metadata,
}

impl Stored {
    /// The oldest libLLVM that can read all of its bitcode. Each module names the release that it is written for.
    pub fn minimum_llvm(&self) -> u32 {
        let files = self.snapshot.files.iter().filter(|file| file.role == Role::Bitcode);
        let modules = files.filter_map(|file| read::File::read(&file.bytes).ok()).flat_map(|file| file.modules);
        modules.filter_map(|module| module.llvm_version()).fold(Dialect::OLDEST.major(), u32::max)
    }

    pub fn read(program: &Path, side_file: Option<&Path>) -> Result<Self> {
        let (bytes, metadata) = read(program)?;
        let not_elf = || Diagnostic::new(format!("{} is not a whole 64-bit ELF file", program.display()));
        let sections = Sections::find(&bytes).ok_or_else(not_elf)?;
        let own = sections.stored.as_ref().map(|section| open(section, program)).transpose()?;
        let cpu = own.as_ref().map(|own| own.header.cpu.clone()).unwrap_or_default();
        let is_own_version_1 = own.as_ref().map(|own| own.is_version_1);
        let mut full = match side_file {
            Some(path) => open_side_file(path, program, own.as_ref(), &sections.build_id)?,
            None => open_embedded(program, own, sections.debug.as_deref())?,
        };
        let size = full.payload.len() + full.debug_part.as_ref().map_or(0, Vec::len);
        let damaged = || explain(Fault::Damaged, side_file.unwrap_or(program));
        let is_version_1 = is_own_version_1.unwrap_or(full.is_version_1);
        // Version 1 has no section that `strip` removes.
        let mut is_stripped = !sections.has_symbols || !is_version_1 && sections.debug.is_none();
        // A side file stays as it is, whatever its version.
        let stored_hash = full.payload_hash();
        if full.is_version_1 {
            let mut whole = full.snapshot().ok_or_else(damaged)?;
            old_scripts::migrate(&mut whole);
            let stripped = strip::strip(&whole)?;
            is_stripped |= stripped.had_debug_info && !sections.has_debug_info;
            full = Container::of_stripped(full.header, &stripped, &whole);
        }
        if is_stripped {
            full.debug_part = None;
        }
        let mut snapshot = full.snapshot().ok_or_else(damaged)?;
        if full.debug_part.is_none() {
            strip::strip_output(&mut snapshot, sections.has_symbols);
        }
        let mut container = full;
        if side_file.is_some() {
            container = container.reference();
            container.header.payload_hash = stored_hash;
        }
        container.header.cpu = cpu;
        Ok(Self { container, snapshot, size, metadata })
    }
}

fn open_embedded(program: &Path, own: Option<Container>, debug_section: Option<&[u8]>) -> Result<Container> {
    let name = program.display();
    let Some(mut container) = own else {
        let remedy = format!("link it with --store-bitcode, and do not remove its section {SECTION}");
        return Err(Diagnostic::new(format!("{name} holds no stored bitcode")).remedy(remedy).into());
    };
    if container.payload.is_empty() {
        let problem = Diagnostic::new(format!("the bitcode of {name} is in a side file"));
        return Err(problem.remedy("name that with --bitcode").into());
    }
    if let Some(section) = debug_section
        && !container.is_version_1
    {
        let debug = open(section, program)?;
        if debug.payload_hash() != container.payload_hash() {
            let problem = Diagnostic::new(format!("the section {DEBUG_SECTION} of {name} is from another link"));
            return Err(problem.remedy("install it again, or strip it").into());
        }
        container.debug_part = debug.debug_part;
    }
    Ok(container)
}

fn open_side_file(path: &Path, program: &Path, own: Option<&Container>, build_id: &[u8]) -> Result<Container> {
    let side = open(&read(path)?.0, path)?;
    // Retargeting changes the build id, so the program also names the payload.
    let is_named = own.is_some_and(|own| own.header.payload_hash == side.payload_hash());
    if !is_named && (build_id.is_empty() || side.header.build_id != build_id) {
        let problem = format!("{} is not the bitcode of this build of {}", path.display(), program.display());
        return Err(Diagnostic::new(problem).remedy("use the file that was written with the program").into());
    }
    Ok(side)
}

/// Ties a container to the program that has just been linked.
pub fn write_side_file(path: &Path, mut container: Container, program: &Path) -> Result<()> {
    let bytes = if program.is_file() { read(program)?.0 } else { Vec::new() };
    container.header.build_id = Sections::find(&bytes).map(|sections| sections.build_id).unwrap_or_default();
    ingot_files::write_file(path, &container.to_bytes())
}

fn read(path: &Path) -> Result<(Vec<u8>, Metadata)> {
    let unreadable = |error| Diagnostic::new(format!("cannot read {}: {error}", path.display()));
    let mut file = File::open(path).map_err(unreadable)?;
    let metadata = file.metadata().map_err(unreadable)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(unreadable)?;
    Ok((bytes, metadata))
}

fn open(bytes: &[u8], path: &Path) -> Result<Container> {
    Container::from_bytes(bytes).map_err(|fault| explain(fault, path))
}

fn explain(fault: Fault, path: &Path) -> Error {
    let (what, remedy) = match fault {
        Fault::Foreign => ("is not Ingot's".to_owned(), "use a file from --store-bitcode"),
        Fault::Newer(version) => {
            (format!("has format version {version}, which is newer than this Ingot"), "upgrade Ingot")
        }
        Fault::Damaged => ("is truncated or damaged".to_owned(), "install it again"),
    };
    Diagnostic::new(format!("the stored bitcode in {} {what}", path.display())).remedy(remedy).into()
}

/// What matters here of an ELF file.
struct Sections<'a> {
    stored: Option<Cow<'a, [u8]>>,
    debug: Option<Cow<'a, [u8]>>,
    /// It may be empty.
    build_id: Vec<u8>,
    has_symbols: bool,
    has_debug_info: bool,
}

impl<'a> Sections<'a> {
    fn find(file: &'a [u8]) -> Option<Self> {
        const NOTE_HEADER: usize = 16;
        let table = elf::FileHeader64::<LE>::parse(file).ok()?.sections(LE, file).ok()?;
        let header = |name: &str| table.section_by_name(LE, name.as_bytes()).map(|(_, header)| header);
        let contents = |name: &str| {
            let Some(header) = header(name) else { return Some(None) };
            let bytes = header.data(LE, file).ok()?;
            // `objcopy --compress-debug-sections` may have been at it.
            match header.sh_flags(LE) & u64::from(elf::SHF_COMPRESSED) {
                0 => Some(Some(Cow::Borrowed(bytes))),
                _ => Some(Some(Cow::Owned(decompress(bytes).ok()?.0))),
            }
        };
        let note = contents(".note.gnu.build-id")?.unwrap_or_default();
        Some(Self {
            stored: contents(SECTION)?,
            debug: contents(DEBUG_SECTION)?,
            build_id: note.get(NOTE_HEADER..).unwrap_or_default().to_vec(),
            has_symbols: header(".symtab").is_some(),
            has_debug_info: header(".debug_info").is_some() || header(".debug_line").is_some(),
        })
    }
}
