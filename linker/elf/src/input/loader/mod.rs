//! Turns the inputs of the command line into parsed files: a quick serial walk through archives and scripts fixes
//! their order, then all files are parsed in parallel.

mod scripts;

use super::bitcode::BitcodeFile;
use super::object_file::{self, ObjectFile};
use super::search::SearchPath;
use super::shared::SharedFile;
use super::symbols::FileSymbols;
use super::widen::widen;
use super::{Contents, File, gcc, ir_text, raw};
use crate::gcc_plugin::Location;
use crate::options::{InputMode, Options, Source};
use crate::origin::Origin;
use crate::script::Script;
use ingot_bitcode::symtab::{SymbolTable, is_bitcode};
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use ingot_files::{Storage, text};
use ingot_linker_common::collect::all_or_errors;
use ingot_linker_common::{Machine, ParseError, ParseResult, Pattern, archive};
use object::{LittleEndian as LE, elf};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub struct Loader<'data> {
    pub options: &'data Options,
    pub storage: &'data Storage,
    /// Every file that was read, in order.
    pub paths: Vec<PathBuf>,
    pub script: Script<'data>,
    /// The contents of each of those.
    contents: Vec<&'data [u8]>,
    reporter: &'data Reporter,
    search: SearchPath<'data>,
    lazy_archives: FxHashSet<PathBuf>,
    open_scripts: Vec<PathBuf>,
    pending: Vec<Unparsed<'data>>,
    errors: Vec<Diagnostic>,
}

struct Unparsed<'data> {
    origin: Origin,
    bytes: &'data [u8],
    default_soname: &'data [u8],
    mode: InputMode,
}

/// How a file was named, which decides what a shared library without a soname is called.
#[derive(Clone, Copy)]
enum Named {
    ByPath,
    BySearch,
}

impl<'data> Loader<'data> {
    pub fn new(options: &'data Options, storage: &'data Storage, reporter: &'data Reporter) -> Self {
        Self {
            options,
            storage,
            paths: Vec::new(),
            contents: Vec::new(),
            script: Script::default(),
            reporter,
            search: SearchPath::new(options),
            lazy_archives: FxHashSet::default(),
            open_scripts: Vec::new(),
            pending: Vec::new(),
            errors: Vec::new(),
        }
    }

    pub fn load_command_line(mut self) -> Result<(Vec<File<'data>>, Self)> {
        for input in &self.options.inputs {
            let result = match &input.source {
                Source::Script(name) => {
                    let path = self.find_script(name);
                    self.open_text(&path).and_then(|text| self.add_script(&path, text, input.mode))
                }
                Source::Definition(text) => self.add_definition(text),
                Source::SymbolsOf(path) => self.add_symbols_of(path),
                Source::Path(path) => self.add_file(path, Named::ByPath, input.mode),
                Source::Library(name) => {
                    let static_only = input.mode.static_only || self.options.relocatable;
                    self.add_library(name.as_bytes(), InputMode { static_only, ..input.mode })
                }
            };
            if let Err(error) = result {
                self.errors.extend(error.0);
            }
        }
        Ok((self.parse_pending()?, self))
    }

    pub fn load_dependent_library(&mut self, name: &[u8], user: &str) -> Result<Vec<File<'data>>> {
        let static_only = self.options.inputs.last().is_some_and(|input| input.mode.static_only);
        let path = self.search.dependent_library(name, static_only).ok_or_else(|| {
            Diagnostic::new(format!("cannot find dependent library {}", String::from_utf8_lossy(name)))
                .place(format!("named by {user}"))
                .remedy("name its folder with -L, or pass --no-dependent-libraries")
        })?;
        self.add_file(&path, Named::BySearch, InputMode { static_only, ..InputMode::default() })?;
        self.parse_pending()
    }

    /// The library that a `DT_NEEDED` entry of `user` names. `None` if it is nowhere to be found.
    pub fn load_needed_library(&mut self, name: &'data [u8], user: &File<'data>) -> Result<Option<File<'data>>> {
        let Some(library) = user.shared() else { return Ok(None) };
        let found = self.search.needed_library(name, Path::new(user.name()), library.run_path, self.options);
        let Some(path) = found else { return Ok(None) };
        let bytes = self.open(&path)?;
        if !bytes.starts_with(&elf::ELFMAG) {
            return Ok(None);
        }
        let origin = Origin { name: path.display().to_string(), ..Origin::default() };
        let mode = InputMode { as_needed: true, copies_needed: library.copies_needed, ..InputMode::default() };
        self.enqueue(Unparsed { origin, bytes, default_soname: name, mode });
        Ok(self.parse_pending()?.pop().filter(|file| file.shared().is_some()))
    }

    /// The file to write. `-` stands for standard output.
    pub fn output(&self) -> &'data Path {
        match self.script.output {
            Some(name) if !self.options.names_output => super::search::as_path(name),
            _ => &self.options.output,
        }
    }

    pub fn open(&mut self, path: &Path) -> Result<&'data [u8]> {
        let cannot_open = |error| Diagnostic::new(format!("cannot open {}: {error}", path.display()));
        let bytes = self.storage.open(path).map_err(cannot_open)?;
        self.paths.push(path.to_owned());
        self.contents.push(bytes);
        Ok(bytes)
    }

    pub fn find_script(&self, name: &Path) -> PathBuf {
        self.search.script(name, &[])
    }

    pub fn open_text(&mut self, path: &Path) -> Result<&'data [u8]> {
        let bytes = self.open(path)?;
        Ok(self.storage.keep(text::decode(bytes)))
    }

    pub fn machine(&self) -> Machine {
        self.search.machine.unwrap_or_default()
    }

    /// Without `-m`, the first input decides which processor the link is for.
    fn enqueue(&mut self, file: Unparsed<'data>) {
        if self.search.machine.is_none() {
            self.search.machine = machine_of(file.bytes);
        }
        self.pending.push(file);
    }

    fn add_library(&mut self, name: &[u8], mode: InputMode) -> Result<()> {
        self.add_file(&self.search.library(name, mode.static_only)?, Named::BySearch, mode)
    }

    fn add_file(&mut self, path: &Path, named: Named, mode: InputMode) -> Result<()> {
        let is_match =
            |glob: &[u8]| Pattern::new(glob, false, false).is_ok_and(|it| it.matches(path.as_os_str().as_bytes()));
        let remapped = self.options.remapped_inputs.iter().find(|(glob, _)| is_match(glob));
        let path = remapped.map_or(path, |(_, replacement)| replacement);
        // Members stay available for the whole link, so a second mention of an archive adds nothing.
        if !mode.whole_archive && self.lazy_archives.contains(path) {
            return Ok(());
        }
        let bytes = self.open(path)?;
        let origin = Origin { name: path.display().to_string(), ..Origin::default() };
        if mode.raw {
            self.pending.push(Unparsed { origin, bytes, default_soname: b"", mode });
            return Ok(());
        }
        if archive::is_archive(bytes) {
            return self.add_archive(path, bytes, mode);
        }
        let origin = Origin { lazy: mode.lazy, ..origin };
        if is_linkable(bytes) {
            let soname = match named {
                Named::ByPath => path.as_os_str(),
                Named::BySearch => path.file_name().unwrap_or_default(),
            };
            let default_soname = self.storage.keep(soname.as_bytes().to_vec());
            self.enqueue(Unparsed { origin, bytes, default_soname, mode });
            return Ok(());
        }
        let text = text::decode(bytes);
        if ir_text::is_ir(path, &text) {
            let bitcode = self.storage.keep(ir_text::assemble(path, &text, self.machine())?);
            self.enqueue(Unparsed { origin, bytes: bitcode, default_soname: b"", mode });
            return Ok(());
        }
        if text.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace()) {
            return self.add_script(path, self.storage.keep(text), mode);
        }
        if bytes.starts_with(b"__CLANG_OFFLOAD_BUNDLE__") {
            let problem = Diagnostic::new(format!("{} is an offload bundle, not an object", origin.name));
            return Err(problem.remedy("compile it with --offload-new-driver, or without -flto").into());
        }
        let headline = format!("{} is {}, not an ELF object, bitcode, archive or script", origin.name, describe(bytes));
        Err(Diagnostic::new(headline).remedy(format!("rebuild it for {} Linux", self.machine().name())).into())
    }

    fn add_archive(&mut self, path: &Path, bytes: &'data [u8], mode: InputMode) -> Result<()> {
        self.lazy_archives.insert(path.to_owned());
        let archive = path.file_name().map(|name| name.to_string_lossy().into_owned());
        for member in archive::members(bytes).map_err(|error| error.in_file(&path.display().to_string()))? {
            let name = format!("{}({})", path.display(), member.name.display());
            let bytes = match member.bytes {
                Some(bytes) => bytes,
                None => self.open(&path.with_file_name(member.name)).map_err(|error| mention(error, path))?,
            };
            if is_linkable(bytes) {
                let origin = Origin { name, archive: archive.clone(), lazy: !mode.whole_archive };
                self.enqueue(Unparsed { origin, bytes, default_soname: b"", mode });
            } else if member.name.extension().is_some_and(|extension| extension == "o") {
                self.reporter.warn(&Diagnostic::new(format!("skipping {name}, which is {}", describe(bytes))));
            }
        }
        Ok(())
    }

    fn parse_pending(&mut self) -> Result<Vec<File<'data>>> {
        let pending = std::mem::take(&mut self.pending);
        let files = all_or_errors(pending.into_par_iter().with_max_len(4).map(|unparsed| {
            let (contents, interface) = self.parse(&unparsed).map_err(|error| error.in_file(&unparsed.origin.name))?;
            let lazy = unparsed.origin.lazy && !matches!(contents, Contents::Shared(_));
            Ok(File { origin: Origin { lazy, ..unparsed.origin }, interface, contents })
        }));
        let mut errors = std::mem::take(&mut self.errors);
        match files {
            Ok(mut files) if errors.is_empty() => {
                gcc::read_symbols(&mut files, self.options, self.storage)?;
                return Ok(files);
            }
            Ok(_) => {}
            Err(error) => errors.extend(error.0),
        }
        Err(Error(errors))
    }

    /// Where on disk a file or an archive member is.
    fn locate(&self, bytes: &[u8]) -> Option<Location> {
        let position = self.contents.iter().position(|whole| whole.as_ptr_range().contains(&bytes.as_ptr()))?;
        let offset = bytes.as_ptr().addr() - self.contents[position].as_ptr().addr();
        Some(Location { path: self.paths[position].clone(), offset: offset as u64, size: bytes.len() as u64 })
    }

    fn parse(&self, file: &Unparsed<'data>) -> ParseResult<(Contents<'data>, FileSymbols<'data>)> {
        let as_bitcode = |bytes| {
            BitcodeFile::parse(bytes, self.machine(), self.storage)
                .map(|(bitcode, interface)| (Contents::Bitcode(bitcode), interface))
        };
        if file.mode.raw {
            let wrapped = self.storage.keep(raw::wrap(&file.origin.name, file.bytes, self.machine()));
            return ObjectFile::parse(wrapped).map(|(object, interface)| (Contents::Object(object), interface));
        }
        if is_bitcode(file.bytes) {
            return as_bitcode(file.bytes);
        }
        let unsupported = |what: &str| Err(ParseError::Unsupported(what.to_owned()));
        object_file::check_machine(file.bytes, self.machine())?;
        let bytes = widen(file.bytes, self.storage)?;
        match object_file::header(bytes)?.e_type.get(LE) {
            elf::ET_REL => {
                let parsed = ObjectFile::parse(bytes);
                let is_for_gcc = || match &parsed {
                    Ok((object, _)) => object.has_gcc_code() && gcc::is_lto_requested(),
                    Err(error) => matches!(error, ParseError::GccIr),
                };
                if self.options.gcc_plugin.is_some()
                    && is_for_gcc()
                    && let Some(location) = self.locate(file.bytes)
                {
                    return Ok((Contents::GccCode(location), FileSymbols::default()));
                }
                let (object, interface) = parsed?;
                if self.options.fat_lto_objects
                    && let Some(bitcode) = object.bitcode_in(b".llvm.lto")
                {
                    return as_bitcode(bitcode);
                }
                Ok((Contents::Object(object), interface))
            }
            elf::ET_DYN if file.origin.archive.is_some() => unsupported("it is a shared library inside an archive"),
            elf::ET_DYN if self.options.relocatable => unsupported("it is a shared library, and -r makes an object"),
            elf::ET_DYN if file.mode.static_only => unsupported("it is a shared library, and -static is in force"),
            elf::ET_DYN => {
                let (shared, interface) = SharedFile::parse(bytes, file.default_soname, file.mode)?;
                Ok((Contents::Shared(shared), interface))
            }
            _ => unsupported("it is an executable or a core file, not an object or a shared library"),
        }
    }
}

pub fn is_linkable(bytes: &[u8]) -> bool {
    bytes.starts_with(&elf::ELFMAG) || is_bitcode(bytes)
}

fn machine_of(bytes: &[u8]) -> Option<Machine> {
    if is_bitcode(bytes) {
        Machine::of_triple(&SymbolTable::read(bytes).ok()?.triple)
    } else {
        Machine::of_elf(bytes.first_chunk()?).ok()
    }
}

fn describe(bytes: &[u8]) -> &'static str {
    match bytes {
        [] => "empty",
        [0xCE | 0xCF, 0xFA, 0xED, 0xFE, ..] | [0xCA, 0xFE, 0xBA, 0xBE, ..] => "a Mach-O file",
        [b'M', b'Z', ..] | [0x64, 0x86 | 0xAA, ..] => "a Windows file",
        [0, b'a', b's', b'm', ..] => "a WebAssembly file",
        _ => "of an unknown format",
    }
}

fn mention(error: Error, file: &Path) -> Error {
    Error(error.0.into_iter().map(|diagnostic| diagnostic.place(format!("named by {}", file.display()))).collect())
}
