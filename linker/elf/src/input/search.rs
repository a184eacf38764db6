//! Finds the files that `-l`, scripts and `#pragma comment(lib)` name.

use crate::options::Options;
use crate::script::Command;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::Machine;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub struct SearchPath<'a> {
    folders: Vec<PathBuf>,
    sysroot: Option<&'a Path>,
    /// The processor of the link, once an option or an input has shown it.
    pub machine: Option<Machine>,
}

impl<'a> SearchPath<'a> {
    pub fn new(options: &'a Options) -> Self {
        let sysroot = options.sysroot.as_deref().filter(|root| !root.as_os_str().is_empty());
        let mut search = Self { folders: Vec::new(), sysroot, machine: options.machine };
        for folder in &options.library_paths {
            search.add(folder);
        }
        search
    }

    pub fn add(&mut self, folder: &Path) {
        self.folders.push(self.expand_sysroot(folder));
    }

    /// The file for `-lNAME`.
    pub fn library(&self, name: &[u8], static_only: bool) -> Result<PathBuf> {
        let with_extension = |extension: &[u8]| [b"lib", name, extension].concat();
        let candidates = match name.strip_prefix(b":") {
            Some(exact) => vec![exact.to_vec()],
            None if static_only => vec![with_extension(b".a")],
            None => vec![with_extension(b".so"), with_extension(b".a")],
        };
        self.find(&candidates).ok_or_else(|| {
            let wanted: Vec<_> = candidates.iter().map(|name| String::from_utf8_lossy(name)).collect();
            let headline = format!("cannot find library -l{}", String::from_utf8_lossy(name));
            let remedy = format!("install {}, or name its folder with -L", wanted.join(" or "));
            Diagnostic::new(headline).remedy(remedy).into()
        })
    }

    /// The file that a script's `INPUT` or `GROUP` names.
    pub fn script_input(&self, name: &[u8], script: &Path) -> PathBuf {
        let path = as_path(name);
        let contains_script = |root: &&Path| match (script.canonicalize(), root.canonicalize()) {
            (Ok(script), Ok(root)) => script.starts_with(root),
            _ => false,
        };
        if let Ok(relative) = path.strip_prefix("/") {
            return match self.sysroot.filter(contains_script) {
                Some(root) => root.join(relative),
                None => path.to_owned(),
            };
        }
        let nearby = [script.with_file_name(path), self.expand_sysroot(path)].into_iter().find(|path| path.is_file());
        nearby.or_else(|| self.find(&[name.to_vec()])).unwrap_or_else(|| path.to_owned())
    }

    /// The file for `-T` or `INCLUDE`. A script may have named more folders among its `earlier` commands.
    pub fn script(&self, name: &Path, earlier: &[Command<'_>]) -> PathBuf {
        let named = earlier.iter().filter_map(|command| match command {
            Command::SearchDirectory(folder) => Some(self.expand_sysroot(as_path(folder))),
            Command::Input { .. } | Command::Startup(_) => None,
        });
        let folders = std::iter::once(PathBuf::new()).chain(self.folders.iter().cloned()).chain(named);
        folders.map(|folder| folder.join(name)).find(|path| path.exists()).unwrap_or_else(|| name.to_owned())
    }

    /// The file for a dependent library, which may be given by its short name, its file name or its path.
    pub fn dependent_library(&self, name: &[u8], static_only: bool) -> Option<PathBuf> {
        let as_given = || Some(as_path(name).to_owned()).filter(|path| path.is_file());
        self.library(name, static_only).ok().or_else(|| self.find(&[name.to_vec()])).or_else(as_given)
    }

    /// The file that the loader would map for a `DT_NEEDED` entry of the library at `user`.
    pub fn needed_library(&self, name: &[u8], user: &Path, run_path: &[u8], options: &Options) -> Option<PathBuf> {
        if name.contains(&b'/') {
            return Some(as_path(name).to_owned()).filter(|path| path.is_file());
        }
        let origin = user.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let in_sysroot = |folder: &Path| match (self.sysroot, folder.strip_prefix("/")) {
            (Some(root), Ok(relative)) => root.join(relative),
            _ => folder.to_owned(),
        };
        let at_run_time = |folder: &[u8]| match folder.strip_prefix(b"$ORIGIN").or(folder.strip_prefix(b"${ORIGIN}")) {
            Some(rest) => as_path(&[origin.as_os_str().as_bytes(), rest].concat()).to_owned(),
            None => in_sysroot(as_path(folder)),
        };
        let is_colon = |byte: &u8| *byte == b':';
        let mut folders = Vec::new();
        for list in &options.link_run_paths {
            folders.extend(list.split(is_colon).map(|folder| self.expand_sysroot(as_path(folder))));
        }
        for list in options.run_paths.iter().map(Vec::as_slice).chain([run_path]) {
            folders.extend(list.split(is_colon).filter(|folder| !folder.is_empty()).map(at_run_time));
        }
        folders.extend(self.folders.iter().cloned());
        let mut paths = folders.iter().map(|folder| folder.join(as_path(name)));
        paths.find(|path| path.is_file() && !is_foreign(path, self.machine))
    }

    /// Passes over libraries for other processors, as a multilib search path has them, unless there is no other.
    fn find(&self, names: &[Vec<u8>]) -> Option<PathBuf> {
        let paths = self.folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(as_path(name))));
        let mut existing = paths.filter(|path| path.is_file());
        existing.clone().find(|path| !is_foreign(path, self.machine)).or_else(|| existing.next())
    }

    fn expand_sysroot(&self, path: &Path) -> PathBuf {
        let bytes = path.as_os_str().as_bytes();
        match bytes.strip_prefix(b"=").or_else(|| bytes.strip_prefix(b"$SYSROOT")).map(as_path) {
            Some(rest) => self.sysroot.unwrap_or(Path::new("/")).join(rest.strip_prefix("/").unwrap_or(rest)),
            None => path.to_owned(),
        }
    }
}

fn is_foreign(path: &Path, wanted: Option<Machine>) -> bool {
    let mut start = [0; 20];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start.starts_with(&object::elf::ELFMAG)
        && !Machine::of_elf(&start).is_ok_and(|found| wanted.is_none_or(|wanted| wanted == found))
}

pub fn as_path(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name))
}
