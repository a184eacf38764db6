//! Repeats the link that a snapshot describes.

use crate::input;
use crate::link::link_from;
use crate::optimizer::ElfOptimizer;
use crate::options::{Options, replay_arguments};
use crate::snapshot::{File, Role, Section, Snapshot};
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_files::Storage;
use std::path::{Path, PathBuf};

impl Snapshot {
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
        let mut words = replay_arguments(self.options, &mut add)?;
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
        link_from(Storage::holding_only(contents), &options, optimizer, reporter)
    }
}
