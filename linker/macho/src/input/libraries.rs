//! The dylibs of a link, with what they re-export.
//!
//! A re-exported dylib in a public place is one that the program could have named itself, and it is linked directly
//! if it is used. Any other is a detail of its umbrella, to which its symbols are bound.

use super::error::FileResult;
use super::interface::{Dylib, Interface};
use super::{Inputs, directives, dylib, stub, universal};
use crate::options::Mode;
use crate::target::Cpu;
use ingot_diagnostics::{Diagnostic, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

/// The main library comes first, and then those that a stub holds inline.
pub fn parse(bytes: &[u8], cpu: Cpu) -> FileResult<Vec<Interface>> {
    match stub::text_of(bytes) {
        Some(text) => stub::parse(&text, cpu),
        None => Ok(vec![dylib::parse(bytes, cpu)?]),
    }
}

impl Inputs<'_> {
    pub(super) fn add_library(&mut self, path: &Path, mut interfaces: Vec<Interface>, mode: Mode) -> Result<()> {
        let main = interfaces.remove(0);
        self.add_dylib(path, main, &mut interfaces, mode)
    }

    fn add_dylib(&mut self, path: &Path, mut main: Interface, inline: &mut Vec<Interface>, mode: Mode) -> Result<()> {
        let mut seen = FxHashSet::from_iter([main.install_name.clone()]);
        let former = directives::apply(&mut main, self.options.minimum_os);
        let mut implicit: Vec<_> = former.into_iter().map(|former| (path.to_owned(), former)).collect();
        if let Some(known) = self.dylibs.iter_mut().find(|known| known.install_name == main.install_name) {
            known.modes.push(mode);
            // Two stubs may have been one dylib on the oldest system.
            known.exports.extend(main.exports);
            return Ok(());
        }
        let id = self.dylibs.add(Dylib {
            name: path.display().to_string(),
            install_name: main.install_name.clone(),
            current_version: main.current_version,
            compatibility_version: main.compatibility_version,
            exports: FxHashMap::default(),
            position: self.position,
            modes: vec![mode],
        });
        let mut parts = vec![(path.to_owned(), main)];
        while let Some((path, part)) = parts.pop() {
            for name in part.reexports.iter().filter(|&name| seen.insert(name.clone())) {
                let is_direct = is_public(name) && !self.options.no_implicit_dylibs;
                if is_direct && self.dylibs.iter().any(|known| known.install_name == *name) {
                    continue;
                }
                let (path, mut inner) = self.find_reexport(name, &path, &part, inline)?;
                if is_direct {
                    implicit.push((path, inner));
                } else {
                    let former = directives::apply(&mut inner, self.options.minimum_os);
                    implicit.extend(former.into_iter().map(|former| (path.clone(), former)));
                    parts.push((path, inner));
                }
            }
            let exports = &mut self.dylibs[id].exports;
            exports.reserve(part.exports.len());
            for (name, export) in part.exports {
                exports.entry(name).or_insert(export);
            }
        }
        for (path, inner) in implicit {
            self.add_dylib(&path, inner, inline, Mode::Implicit)?;
        }
        Ok(())
    }

    fn find_reexport(
        &mut self,
        name: &[u8],
        user_path: &Path,
        user: &Interface,
        inline: &mut Vec<Interface>,
    ) -> Result<(PathBuf, Interface)> {
        if let Some(found) = inline.iter().find(|interface| interface.install_name == name) {
            return Ok((user_path.to_owned(), found.clone()));
        }
        let path = self.search.installed(name, user_path, &user.run_paths).ok_or_else(|| {
            Diagnostic::new(format!("cannot find {}", String::from_utf8_lossy(name)))
                .place(format!("re-exported by {}", user_path.display()))
                .remedy("name its folder with -L or -F, or its SDK with -syslibroot")
        })?;
        let cpu = self.options.cpu;
        let interfaces = universal::slice(self.open(&path)?, cpu).and_then(|bytes| parse(bytes, cpu));
        let mut interfaces = interfaces.map_err(|error| error.in_file(&path.display().to_string(), cpu))?;
        let found = interfaces.remove(0);
        inline.extend(interfaces);
        Ok((path, found))
    }
}

fn is_public(install_name: &[u8]) -> bool {
    let parts: Vec<&[u8]> = install_name.split(|&byte| byte == b'/').collect();
    match parts.as_slice() {
        [b"", b"usr", b"lib", _] => true,
        [b"", b"System", b"Library", b"Frameworks", folder, .., leaf] => {
            folder.strip_suffix(b".framework") == Some(leaf)
        }
        _ => false,
    }
}
