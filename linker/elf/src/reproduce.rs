//! `--reproduce`: an archive of all that a link has read, with a command line that links the copies.
//!
//! Each file lies at its absolute path under one folder. That folder is also the replay's sysroot, so the absolute
//! paths inside scripts such as `libc.so` lead to the copies too.

use crate::options::{Options, find_option};
use crate::resolve::Resolved;
use ingot_diagnostics::Result;
use ingot_files::{cannot_write, write_file};
use ingot_linker_common::IDENTITY;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};

/// Options that would make the replay depend on this machine, or repeat this step.
const DROPPED: &[&str] = &["--reproduce", "--sysroot", "--plugin", "--llvm-library", "--thinlto-cache-dir"];
/// Options whose value is a file to write.
const OUTPUTS: &[&str] =
    &["-o", "--Map", "--dependency-file", "--why-extract", "--lto-report", "--time-trace", "--out-implib"];
/// Options whose value means something at run time, even if a file of that name was read.
const LITERALS: &[&str] = &["--dynamic-linker", "--soname", "--rpath", "--filter", "--auxiliary", "-l"];

pub fn write(resolved: &Resolved<'_>) -> Result<()> {
    let Some(path) = &resolved.options.explain.reproduce else { return Ok(()) };
    write_file(path, &archive(resolved, path).map_err(|error| cannot_write(path, &error))?)
}

fn archive(resolved: &Resolved<'_>, path: &Path) -> io::Result<Vec<u8>> {
    let here = std::env::current_dir()?;
    let read = &resolved.loader.paths;
    let folder = Path::new(path.file_stem().unwrap_or(OsStr::new("reproduce")));
    let mut tar = tar::Builder::new(Vec::new());
    let mut add = |name: &Path, bytes: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        header.set_mtime(0);
        tar.append_data(&mut header, folder.join(name), bytes)
    };
    add(Path::new("response.txt"), &response(resolved.options, &here, read))?;
    add(Path::new("version.txt"), format!("{}\n", IDENTITY).as_bytes())?;
    for (copy, original) in read.iter().map(|path| (copy_of(&here, path), path)).collect::<BTreeMap<_, _>>() {
        add(&copy, resolved.loader.storage.open(original)?)?;
    }
    tar.into_inner()
}

/// Where a file lies in the archive's folder. There are no links in it, so `..` can be resolved by name.
fn copy_of(here: &Path, path: &Path) -> PathBuf {
    let mut copy = PathBuf::new();
    for component in here.join(path).components() {
        match component {
            Component::Normal(name) => copy.push(name),
            Component::ParentDir => {
                copy.pop();
            }
            _ => {}
        }
    }
    if copy.as_os_str().is_empty() { ".".into() } else { copy }
}

fn response(options: &Options, here: &Path, read: &[PathBuf]) -> Vec<u8> {
    let as_path = |bytes| Path::new(OsStr::from_bytes(bytes));
    let copy = |path: &Path| copy_of(here, path).into_os_string().into_vec();
    let sysroot = options.sysroot.as_deref().filter(|root| !root.as_os_str().is_empty()).unwrap_or(Path::new("/"));
    let mut lines = vec![[b"--sysroot=", &copy(sysroot)[..]].concat()];
    let mut words = options.words.iter().map(Vec::as_slice);
    while let Some(word) = words.next() {
        if word.len() < 2 || word[0] != b'-' {
            lines.push(copy(as_path(word)));
            continue;
        }
        let Some((spec, attached)) = find_option(word) else {
            if !word.starts_with(b"--lto-cache") && !word.starts_with(b"--thinlto-") {
                lines.push(word.into());
            }
            continue;
        };
        let is_among = |names: &[&str]| {
            names.iter().filter_map(|it| find_option(it.as_bytes())).any(|(it, _)| it.name() == spec.name())
        };
        let value = if attached.is_none() && spec.needs_value() { words.next() } else { attached };
        let new_value = match value {
            _ if is_among(DROPPED) => continue,
            Some(value) if is_among(OUTPUTS) => as_path(value).file_name().unwrap_or_default().as_bytes().into(),
            Some(value @ [b'=' | b'$', ..]) => value.into(),
            Some(value) if is_among(&["-L"]) => copy(as_path(value)),
            Some(value) if !is_among(LITERALS) && read.iter().any(|path| path == as_path(value)) => {
                copy(as_path(value))
            }
            value => value.unwrap_or_default().into(),
        };
        match attached {
            Some(old) => lines.push([&word[..word.len() - old.len()], &new_value].concat()),
            None if value.is_some() => lines.extend([word.into(), new_value]),
            None => lines.push(word.into()),
        }
    }
    // Scripts may name files relative to the working directory.
    lines.push([b"-L", &copy(here)[..]].concat());
    lines.iter().flat_map(|word| quoted(word)).collect()
}

fn quoted(word: &[u8]) -> Vec<u8> {
    let is_plain = !word.is_empty() && !word.iter().any(|byte| byte.is_ascii_whitespace() || b"\"'\\".contains(byte));
    if is_plain {
        return [word, b"\n"].concat();
    }
    let mut line = vec![b'"'];
    for &byte in word {
        if matches!(byte, b'"' | b'\\') {
            line.push(b'\\');
        }
        line.push(byte);
    }
    line.extend(b"\"\n");
    line
}
