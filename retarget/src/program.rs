//! Finding a program's stored bitcode, and putting a new program in a file's place.

use crate::container::{Container, Fault, Header};
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_files::cannot_write;
use ingot_linker_core::snapshot::{SECTION, Snapshot};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian as LE, elf};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

pub struct Stored {
    /// What the program itself holds.
    pub container: Container,
    pub snapshot: Snapshot,
    /// Of the payload, as compressed.
    pub size: usize,
}

impl Stored {
    pub fn read(program: &Path, side_file: Option<&Path>) -> Result<Self> {
        let (bytes, name) = (read(program)?, program.display());
        let (section, build_id) =
            inspect(&bytes).ok_or_else(|| Diagnostic::new(format!("{name} is not a whole 64-bit ELF file")))?;
        let own = section.map(|section| open(section, program)).transpose()?;
        let (container, full) = match (own, side_file) {
            (own, Some(path)) => {
                let side = open(&read(path)?, path)?;
                // Retargeting changes the build id, so the program also names the payload.
                let is_named = own.as_ref().is_some_and(|own| own.header.payload_hash == side.payload_hash());
                if !is_named && (build_id.is_empty() || side.header.build_id != build_id) {
                    let problem =
                        Diagnostic::new(format!("{} is not the bitcode of this build of {name}", path.display()));
                    return Err(problem.remedy("use the file that was written with the program").into());
                }
                (own.unwrap_or_else(|| side.reference()), side)
            }
            (Some(own), None) if own.payload.is_empty() => {
                return Err(Diagnostic::new(format!("the bitcode of {name} is in a side file"))
                    .remedy("name that with --bitcode")
                    .into());
            }
            (Some(own), None) => (own.clone(), own),
            (None, None) => {
                let remedy = format!("link it with --store-bitcode, and do not remove its section {SECTION}");
                return Err(Diagnostic::new(format!("{name} holds no stored bitcode")).remedy(remedy).into());
            }
        };
        let snapshot = full.snapshot().ok_or_else(|| explain(Fault::Damaged, side_file.unwrap_or(program)))?;
        Ok(Self { container, snapshot, size: full.payload.len() })
    }
}

impl Container {
    /// What a program holds when this container is its side file.
    pub fn reference(&self) -> Self {
        let header = Header { build_id: Vec::new(), payload_hash: self.payload_hash(), ..self.header.clone() };
        Self { header, payload: Vec::new() }
    }
}

/// Ties a container to the program that has just been linked.
pub fn write_side_file(path: &Path, mut container: Container, program: &Path) -> Result<()> {
    let bytes = if program.is_file() { read(program)? } else { Vec::new() };
    container.header.build_id = inspect(&bytes).map(|(_, id)| id.to_vec()).unwrap_or_default();
    ingot_files::write_file(path, &container.to_bytes())
}

/// Has `write` make a file, then gives that the mode of `model` and moves it to `path`. In place, it keeps the owner too.
pub fn replace_atomically(path: &Path, model: &Path, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let failed = |error| cannot_write(path, &error);
    if path.exists() && !path.is_file() {
        return write(path);
    }
    let real = path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(failed)?;
    let folder = ingot_files::ScratchFolder::inside(real.parent().unwrap_or(&real), ".ingot-").map_err(failed)?;
    let new = folder.path().join(real.file_name().unwrap_or_default());
    write(&new)?;
    let (old, mut mode_mask) = (fs::metadata(model).map_err(failed)?, 0o777);
    if model.canonicalize().is_ok_and(|model| model == real) {
        // A change of owner clears the set-id bits, so it comes first. Another owner's copy must not get them.
        std::os::unix::fs::chown(&new, Some(old.uid()), Some(old.gid())).map_err(failed)?;
        mode_mask = 0o7777;
    }
    fs::set_permissions(&new, std::os::unix::fs::PermissionsExt::from_mode(old.mode() & mode_mask)).map_err(failed)?;
    fs::File::open(&new).and_then(|file| file.sync_all()).and_then(|()| fs::rename(&new, &real)).map_err(failed)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    Ok(fs::read(path).map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))?)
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

/// An ELF file's stored section if it has one, and its build id, which may be empty.
fn inspect(file: &[u8]) -> Option<(Option<&[u8]>, &[u8])> {
    const NOTE_HEADER: usize = 16;
    let table = elf::FileHeader64::<LE>::parse(file).ok()?.sections(LE, file).ok()?;
    let contents =
        |name: &str| table.section_by_name(LE, name.as_bytes()).map(|(_, it)| it.data(LE, file)).transpose().ok();
    Some((
        contents(SECTION)?,
        contents(".note.gnu.build-id")?.and_then(|note| note.get(NOTE_HEADER..)).unwrap_or_default(),
    ))
}
