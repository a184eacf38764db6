//! Opens the inputs, recognises each by its contents, and parses them in parallel.

use super::bitcode::BitcodeFile;
use super::error::{FileError, FileResult};
use super::interface::Interface;
use super::object::{ObjectFile, file_type, is_mach_o};
use super::search::Search;
use super::{Contents, File, Inputs, Origin, libraries, read, stub, universal};
use crate::options::{Mode, Options, Source};
use crate::target::Cpu;
use ingot_bitcode::symtab::is_bitcode;
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use ingot_files::Storage;
use ingot_linker_common::ParseError;
use ingot_linker_common::archive::{self, is_optimizable_rlib};
use ingot_linker_common::collect::all_or_errors;
use ingot_linker_common::ids::Table;
use object::macho;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

enum Opened<'a> {
    Single(Box<File<'a>>),
    Archive(Vec<File<'a>>),
    Library(Vec<Interface>),
}

impl<'a> Inputs<'a> {
    pub fn load(options: &'a Options, storage: &'a Storage, reporter: &'a Reporter) -> Result<Self> {
        let mut inputs = Self {
            options,
            storage,
            reporter,
            files: Table::default(),
            dylibs: Table::default(),
            paths: Vec::new(),
            search: Search::new(options),
            position: 0,
            archives: FxHashMap::default(),
        };
        let opened = all_or_errors(options.inputs.par_iter().map(|(source, mode)| {
            let path = inputs.search.find(source)?;
            Ok((inputs.parse(&path, *mode)?, path, *mode))
        }))?;
        Error::gather(opened.into_iter().map(|(opened, path, mode)| inputs.add(opened, path, mode)))?;
        Ok(inputs)
    }

    /// Adds a library that an object asks for. Returns whether it was found; if it matters, a symbol will be missing.
    pub fn add_requested(&mut self, source: &Source) -> Result<bool> {
        let Ok(path) = self.search.find(source) else { return Ok(false) };
        if !self.paths.contains(&path) {
            self.add(self.parse(&path, Mode::Implicit)?, path, Mode::Implicit)?;
        }
        Ok(true)
    }

    fn add(&mut self, opened: Opened<'a>, path: PathBuf, mode: Mode) -> Result<()> {
        self.position += 1;
        self.paths.push(path.clone());
        let first = self.files.len();
        let range = match opened {
            Opened::Library(interfaces) => return self.add_library(&path, interfaces, mode),
            Opened::Single(file) => {
                self.files.push(*file);
                first..first + 1
            }
            Opened::Archive(members) => {
                let range = self.archives.entry(path.canonicalize().unwrap_or(path)).or_insert_with(|| {
                    self.files.extend(members);
                    first..self.files.len()
                });
                range.clone()
            }
        };
        let options = self.options;
        let position = self.position;
        let files: &mut [File<'a>] = &mut self.files;
        for file in files[first..].iter_mut() {
            file.origin.position = position;
        }
        files[range].par_iter_mut().for_each(|file| {
            let is_forced = || options.all_load || options.load_objc && file.has_objc();
            file.origin.is_lazy &= mode != Mode::ForceLoad && (mode == Mode::Implicit || !is_forced());
            file.origin.is_hidden |= mode == Mode::Hidden;
        });
        Ok(())
    }

    fn parse(&self, path: &Path, mode: Mode) -> Result<Opened<'a>> {
        let name = path.display().to_string();
        let cpu = self.options.cpu;
        let refuse = |error: FileError| error.in_file(&name, cpu);
        let bytes = universal::slice(read(self.storage, path)?, cpu).map_err(refuse)?;
        if archive::is_archive(bytes) {
            return self.parse_archive(path, bytes).map(Opened::Archive);
        }
        let kind = if is_mach_o(bytes) { file_type(bytes).ok() } else { None };
        let is_library = match kind {
            _ if mode == Mode::BundleLoader && kind != Some(macho::MH_EXECUTE) => {
                return Err(Diagnostic::new(format!("the bundle loader {name} is not a Mach-O program")).into());
            }
            Some(macho::MH_DYLIB | macho::MH_DYLIB_STUB) => true,
            Some(macho::MH_EXECUTE) => mode == Mode::BundleLoader,
            _ => false,
        };
        if is_library {
            return libraries::parse(bytes, cpu).map(Opened::Library).map_err(refuse);
        }
        if let Some(text) = stub::text_of(bytes) {
            return stub::parse(&text, cpu).map(Opened::Library).map_err(refuse);
        }
        let origin = Origin { name: name.clone(), path: path.to_owned(), ..Origin::default() };
        File::parse(bytes, origin, cpu, self.storage).map(|file| Opened::Single(file.into()))
    }

    fn parse_archive(&self, path: &Path, bytes: &'a [u8]) -> Result<Vec<File<'a>>> {
        let members = archive::members(bytes).map_err(|error| error.in_file(&path.display().to_string()))?;
        let archive = path.file_name().unwrap_or_default().to_string_lossy();
        let files = all_or_errors(members.into_par_iter().map(|member| {
            let name = format!("{archive}({})", member.name.display());
            let (bytes, path) = match member.bytes {
                Some(bytes) => {
                    let parts = [path.as_os_str(), "(".as_ref(), member.name.as_os_str(), ")".as_ref()];
                    (bytes, OsString::from_iter(parts).into())
                }
                None => {
                    let path = path.with_file_name(member.name);
                    (read(self.storage, &path)?, path)
                }
            };
            let bytes = universal::slice(bytes, self.options.cpu).map_err(|it| it.in_file(&name, self.options.cpu))?;
            // An archive may hold anything besides code, as Rust's libraries hold metadata.
            let is_code = is_mach_o(bytes) || is_bitcode(bytes) || bytes.starts_with(b"\x7FELF");
            if !is_code {
                return Ok(None);
            }
            let origin =
                Origin { name, path, is_lazy: true, is_in_rlib: is_optimizable_rlib(&archive), ..Origin::default() };
            File::parse(bytes, origin, self.options.cpu, self.storage).map(Some)
        }))?;
        Ok(files.into_iter().flatten().collect())
    }

    /// Replaces each native member of a Rust library by the bitcode that rustc embedded in it.
    /// Returns whether there was any.
    pub fn adopt_rlib_bitcode(&mut self) -> Result<bool> {
        let cpu = self.options.cpu;
        let storage = self.storage;
        let adopted = all_or_errors(self.files.par_iter_mut().filter(|file| file.origin.is_in_rlib).map(|file| {
            let section = file.object().and_then(|object| object.section(b"__LLVM", b"__bitcode"));
            let Some(bytes) = section.map(|it| it.data).filter(|bytes| is_bitcode(bytes)) else { return Ok(false) };
            *file = File::parse(bytes, file.origin.clone(), cpu, storage)?;
            Ok(true)
        }))?;
        Ok(adopted.contains(&true))
    }
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8], origin: Origin, cpu: Cpu, storage: &'a Storage) -> Result<Self> {
        let unsupported = |what: &str| Err(ParseError::Unsupported(what.into()).into());
        let parsed: FileResult<_> = match bytes {
            _ if is_bitcode(bytes) => {
                BitcodeFile::parse(bytes, cpu, storage).map(|(file, symbols)| (Contents::Bitcode(file), symbols))
            }
            [0x7F, b'E', b'L', b'F', ..] => Err(FileError::Foreign("a system that uses ELF".into())),
            [] => Err("it is empty".into()),
            _ if !is_mach_o(bytes) => unsupported("it is not an object, bitcode, an archive, a dylib or a text stub"),
            _ if file_type(bytes).is_ok_and(|kind| kind != macho::MH_OBJECT) => {
                unsupported("it is a finished program, bundle or other image, not an object file")
            }
            _ => ObjectFile::parse(bytes, cpu).map(|(file, symbols)| (Contents::Object(file), symbols)),
        };
        let (contents, symbols) = parsed.map_err(|error| error.in_file(&origin.name, cpu))?;
        Ok(Self { origin, contents, symbols })
    }
}
