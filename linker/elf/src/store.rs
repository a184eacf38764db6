//! `--store-bitcode`: takes a snapshot of the link, and adds the sections that the optimizer makes of it.

use crate::input;
use crate::optimizer::ElfOptimizer;
use crate::options::stored_options;
use crate::resolve::{Definition, REGISTRATION, Resolved};
use crate::snapshot::{File, Role, Section, Snapshot};
use ingot_bitcode::symtab::is_runtime_function;
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_linker_common::ids::FileId;
use rustc_hash::FxHashSet;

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
            let object = input::wrap_in_section(name, &contents, self.loader.machine());
            self.add_files(vec![input::File::compiled("the stored bitcode".into(), object, self.loader.storage)?]);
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
                    None => [".llvm.offloading", "__CLANG_OFFLOAD_BUNDLE__"]
                        .iter()
                        .any(|name| memchr::memmem::find(bytes, name.as_bytes()).is_some()),
                };
                has_device_code.then(|| File { role: Role::DeviceMember, name: bare_name(file), bytes: bytes.to_vec() })
            });
            files.extend(unloaded);
        }
        let mut options = stored_options(self.options, self.loader.storage, |name| self.loader.find_script(name))?;
        // The libraries that use these are not stored.
        for symbol in self.used_by_indirect_libraries() {
            options.push(("export-dynamic-symbol".into(), Some(self.names[symbol].name.to_vec())));
        }
        Ok(Snapshot { machine: self.loader.machine(), options, files })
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
    if !is_stable {
        return "object".to_owned();
    }
    name.rsplit('/').next().unwrap_or(name).to_owned()
}
