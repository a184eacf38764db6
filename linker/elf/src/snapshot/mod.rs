//! A link as data: its options and the inputs that joined it, from which it can be repeated where none of its files are.

mod options;

pub use crate::input::decompress;
pub use options::check;

use crate::input;
use crate::optimizer::ElfOptimizer;
use crate::options::Options;
use crate::resolve::{Definition, REGISTRATION, Resolved};
use ingot_bitcode::symtab::is_runtime_function;
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_files::Storage;
use ingot_linker_common::Machine;
use ingot_linker_common::ids::FileId;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

/// Holds the link, without what `strip` should remove.
pub const SECTION: &str = ".ingot.bitcode";
/// Holds the rest. Every `strip` removes what starts with `.debug`, and `dwz` refuses an unknown `.debug_`.
pub const DEBUG_SECTION: &str = ".debug.ingot";
/// The type of a program header for [`SECTION`]. `llvm-strip` removes every unloaded section that has none.
pub(crate) const SEGMENT: u32 = object::elf::PT_LOOS + u32::from_be_bytes(*b"\0ING");

/// One that is not loaded.
pub struct Section {
    pub name: &'static str,
    pub contents: Vec<u8>,
}

#[derive(Clone)]
pub struct Snapshot {
    pub machine: Machine,
    /// Each option's name without dashes, and its value. Those that name a file have its contents instead.
    pub options: Vec<(String, Option<Vec<u8>>)>,
    /// In the order in which they joined the link.
    pub files: Vec<File>,
}

#[derive(Clone)]
pub struct File {
    pub role: Role,
    /// For messages. It holds no folder.
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Object,
    /// The optimized program. The linker leaves one of these empty, where the optimizer's modules belong.
    Bitcode,
    /// The interface of a shared library.
    Library,
    LibraryAsNeeded,
    /// The linked device code.
    Registration,
    /// An archive member that only device code may need.
    DeviceMember,
}

impl Resolved<'_> {
    /// Adds the sections that `--store-bitcode` asks for. The bitcode must have been compiled.
    pub(crate) fn store(mut self, optimizer: &dyn ElfOptimizer, reporter: &Reporter) -> Result<Self> {
        if self.options.store_bitcode.is_none() {
            return Ok(self);
        }
        if !self.has_bitcode() && !self.loaded.iter().any(|&id| self.files[id].name() == REGISTRATION) {
            let problem = Diagnostic::new("--store-bitcode was given, but the link has no bitcode");
            return Err(problem.remedy("compile with -flto=thin").into());
        }
        for Section { name, contents } in reporter.phase("store bitcode", || optimizer.store(self.snapshot()?))? {
            let object = self.loader.storage.keep(input::wrap_in_section(name, &contents, self.loader.machine()));
            self.add_files(vec![input::File::compiled("the stored bitcode".into(), object)?]);
        }
        Ok(self)
    }

    fn snapshot(&self) -> Result<Snapshot> {
        let globals = self.names.globals.iter();
        let in_use = globals.filter(|it| {
            it.referenced || matches!(it.definition, Definition::Regular { .. } | Definition::Assigned(_))
        });
        let in_use: FxHashSet<&[u8]> = in_use.map(|global| input::split_version(global.name).0).collect();
        let mut files: Vec<File> = self.loaded.iter().filter_map(|&id| self.stored_file(id, &in_use)).collect();
        let mut has_bitcode = false;
        files.retain(|file| file.role != Role::Bitcode || !std::mem::replace(&mut has_bitcode, true));
        if files.iter().any(|file| file.role == Role::Registration) {
            let unloaded = self.files.entries().filter(|&(id, _)| !self.bindings[id].loaded).filter_map(|(_, file)| {
                let bytes = file.object().map(|it| it.bytes).or(file.bitcode().map(|it| it.bytes))?;
                let has_device_code = match file.bitcode() {
                    Some(bitcode) => {
                        bitcode.definitions().iter().any(|it| it.section.as_deref() == Some(b".llvm.offloading"))
                    }
                    None => memchr::memmem::find(bytes, b".llvm.offloading").is_some(),
                };
                has_device_code.then(|| File { role: Role::DeviceMember, name: bare_name(file), bytes: bytes.to_vec() })
            });
            files.extend(unloaded);
        }
        Ok(Snapshot {
            machine: self.loader.machine(),
            options: options::stored(self.options, self.loader.storage)?,
            files,
        })
    }

    fn stored_file(&self, id: FileId, in_use: &FxHashSet<&[u8]>) -> Option<File> {
        let file = &self.files[id];
        let (role, bytes) = match (file.shared(), file.object()) {
            _ if self.bindings[id].compiled.is_some() => (Role::Bitcode, Vec::new()),
            (Some(library), _) => {
                // Code for another CPU may call other parts of the runtime.
                let is_wanted = |name: &[u8]| in_use.contains(name) || is_runtime_function(name);
                let stub = library.stub(file.interface.symbols.len(), is_wanted, self.loader.machine());
                (if library.as_needed { Role::LibraryAsNeeded } else { Role::Library }, stub)
            }
            (_, object) => {
                let role = if file.name() == REGISTRATION { Role::Registration } else { Role::Object };
                (role, object?.without_embedded_ir())
            }
        };
        Some(File { role, name: if role == Role::Bitcode { "bitcode".into() } else { bare_name(file) }, bytes })
    }
}

fn bare_name(file: &input::File<'_>) -> String {
    let name = file.origin.member_of().map_or(file.name(), |(_, member)| member);
    // Objects are often temporary files, whose names would make each link's output differ.
    let is_stable = file.origin.archive.is_some() || file.shared().is_some();
    name.rsplit('/').next().filter(|_| is_stable).unwrap_or("object").to_owned()
}

impl Snapshot {
    pub fn has_option(&self, name: &str) -> bool {
        self.options.iter().any(|(stored, _)| stored == name)
    }

    /// Repeats the link, and adds `sections` to it. It reads no file, and writes only `output`.
    pub fn link(
        self,
        output: &Path,
        sections: &[Section],
        optimizer: &dyn ElfOptimizer,
        reporter: &Reporter,
    ) -> Result<()> {
        let mut contents: Vec<(PathBuf, Vec<u8>)> = Vec::new();
        let mut add = |name: &str, bytes: Vec<u8>| {
            let path = format!("{}-{name}", contents.len());
            contents.push((path.clone().into(), bytes));
            path.into_bytes()
        };
        let mut words = options::words(self.options, &mut add)?;
        let added =
            sections.iter().map(|section| input::wrap_in_section(section.name, &section.contents, self.machine));
        let added = added.map(|bytes| File { role: Role::Object, name: "stored".into(), bytes });
        for File { role, name, bytes } in self.files.into_iter().chain(added) {
            if !input::is_linkable(&bytes) {
                return Err(Diagnostic::new(format!("the stored input {name} is neither ELF nor bitcode")).into());
            }
            let (before, after) = match role {
                Role::LibraryAsNeeded => ("--as-needed", "--no-as-needed"),
                Role::DeviceMember => ("--start-lib", "--end-lib"),
                _ => ("--push-state", "--pop-state"),
            };
            words.extend([before.into(), add(&name, bytes), after.into()]);
        }
        let mut options = Options::from_words(words)?;
        output.clone_into(&mut options.output);
        options.dependent_libraries = false;
        options.rlib_lto = false;
        options.is_replay = true;
        crate::link_from(Storage::holding_only(contents), &options, optimizer, reporter)
    }
}
