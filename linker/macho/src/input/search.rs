//! Finds the files that `-l`, `-framework` and install names stand for.

use crate::options::{Options, Source};
use ingot_diagnostics::Diagnostic;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const DYNAMIC: &[&str] = &[".tbd", ".dylib", ".so"];

pub struct Search<'a> {
    options: &'a Options,
    roots: &'a [PathBuf],
    libraries: Vec<PathBuf>,
    frameworks: Vec<PathBuf>,
}

impl<'a> Search<'a> {
    pub fn new(options: &'a Options) -> Self {
        // A last root of `/` cancels the others.
        let is_rooted = options.roots.last().is_some_and(|root| root != Path::new("/"));
        let roots = if is_rooted { &options.roots[..] } else { &[] };
        let folders = |given: &[PathBuf], defaults: [&str; 2]| {
            let mut folders = Vec::new();
            for folder in given {
                let rooted: Vec<_> = under(roots, folder).filter(|rooted| rooted.is_dir()).collect();
                folders.extend(if rooted.is_empty() { vec![folder.clone()] } else { rooted });
            }
            if options.no_default_paths {
                return folders;
            }
            for folder in defaults.map(Path::new) {
                folders.extend(under(roots, folder));
                if !is_rooted {
                    folders.push(folder.to_owned());
                }
            }
            folders
        };
        Self {
            options,
            roots,
            libraries: folders(&options.library_paths, ["/usr/lib", "/usr/local/lib"]),
            frameworks: folders(&options.framework_paths, ["/Library/Frameworks", "/System/Library/Frameworks"]),
        }
    }

    pub fn find(&self, source: &Source) -> Result<PathBuf, Diagnostic> {
        let missing = |what: String, folders: &[PathBuf], option: &str| Diagnostic {
            places: folders.iter().map(|folder| format!("not in {}", folder.display())).collect(),
            ..Diagnostic::new(format!("cannot find {what}"))
                .remedy(format!("name its folder with {option}, or its SDK with -syslibroot"))
        };
        match source {
            Source::Path(path) if path.extension().is_some_and(|extension| extension == "o") => Ok(path.clone()),
            Source::Path(path) => Ok(under(self.roots, path).find_map(stub_or_file).unwrap_or_else(|| path.clone())),
            Source::Library(name) => self
                .library(name)
                .ok_or_else(|| missing(format!("library -l{}", name.display()), &self.libraries, "-L")),
            Source::Framework(name) => self
                .framework(name)
                .ok_or_else(|| missing(format!("framework {}", name.display()), &self.frameworks, "-F")),
        }
    }

    fn library(&self, name: &OsStr) -> Option<PathBuf> {
        if name.as_bytes().ends_with(b".o") {
            return self.libraries.iter().map(|folder| folder.join(name)).find(|path| path.is_file());
        }
        let find = |extensions: &[&str]| {
            let file = |extension: &&str| OsString::from_iter([OsStr::new("lib"), name, OsStr::new(extension)]);
            let mut paths = self.libraries.iter().flat_map(|folder| extensions.iter().map(|it| folder.join(file(it))));
            paths.find(|path| path.is_file())
        };
        if self.options.dylibs_first
            && let Some(dylib) = find(DYNAMIC)
        {
            return Some(dylib);
        }
        find(&[DYNAMIC, &[".a"]].concat())
    }

    /// `NAME,SUFFIX` asks for a variant such as `NAME_debug`, if there is one.
    fn framework(&self, name: &OsStr) -> Option<PathBuf> {
        let mut parts = name.as_bytes().splitn(2, |&byte| byte == b',').map(OsStr::from_bytes);
        let name = parts.next()?;
        let suffix = parts.next();
        self.frameworks.iter().find_map(|folder| {
            let plain = with_suffix(&folder.join(name), ".framework").join(name);
            let variant = suffix.and_then(|suffix| Some(with_suffix(&plain.canonicalize().ok()?, suffix)));
            variant.filter(|variant| variant.is_file()).or_else(|| stub_or_file(plain))
        })
    }

    /// The file for an install name that the dylib at `user` mentions.
    pub fn installed(&self, name: &[u8], user: &Path, run_paths: &[Vec<u8>]) -> Option<PathBuf> {
        let as_path = |bytes| Path::new(OsStr::from_bytes(bytes));
        let name = as_path(name);
        let beside_user = user.canonicalize().ok()?.parent()?.to_owned();
        let expand = |path: &Path| match (path.strip_prefix("@loader_path"), path.strip_prefix("@executable_path")) {
            (Ok(rest), _) => beside_user.join(rest),
            (_, Ok(rest)) => self.options.output.with_file_name(rest),
            _ => path.to_owned(),
        };
        let leaf = name.file_name()?;
        let is_framework = name.iter().any(|part| part == with_suffix(Path::new(leaf), ".framework"));
        let in_search_path = if is_framework {
            self.framework(leaf)
        } else {
            self.libraries.iter().find_map(|folder| stub_or_file(folder.join(leaf)))
        };
        if in_search_path.is_some() {
            return in_search_path;
        }
        let mut candidates: Vec<PathBuf> = under(self.roots, name).collect();
        if let Ok(rest) = name.strip_prefix("@rpath") {
            for folder in run_paths.iter().chain(&self.options.run_paths) {
                candidates.push(expand(as_path(folder)).join(rest));
            }
            candidates.push(beside_user.join(rest));
        }
        candidates.push(expand(name));
        candidates.into_iter().find_map(stub_or_file)
    }
}

/// An absolute path under each root.
fn under<'a>(roots: &'a [PathBuf], path: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
    path.strip_prefix("/").into_iter().flat_map(|relative| roots.iter().map(move |root| root.join(relative)))
}

fn stub_or_file(path: PathBuf) -> Option<PathBuf> {
    let is_dylib = path.extension().is_some_and(|extension| extension == "dylib");
    let stub = if is_dylib { path.with_extension("tbd") } else { with_suffix(&path, ".tbd") };
    [stub, path].into_iter().find(|path| path.is_file())
}

fn with_suffix(path: &Path, suffix: impl AsRef<OsStr>) -> PathBuf {
    OsString::from_iter([path.as_os_str(), suffix.as_ref()]).into()
}
