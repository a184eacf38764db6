//! `ingot ar`.

mod edit;
mod inspect;
mod options;
mod script;

pub use options::command;

use crate::archive::{Archive, Member, base_name};
use crate::write::write;
use crate::{as_bytes, as_path, print};
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_files::Storage;
use options::{Operation, Options, Task};
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

pub fn run(words: &[OsString]) -> Result<()> {
    match Task::parse(words)? {
        Task::Help => print(command().render_long_help().to_string().as_bytes()),
        Task::Version => print(command().render_version().as_bytes()),
        Task::Script(options) => script::run(&options),
        Task::Operate(operation, options) => operate(operation, &options),
    }
}

fn operate(operation: Operation, options: &Options) -> Result<()> {
    let storage = Storage::default();
    let creates = matches!(operation, Operation::Append | Operation::Replace) && !options.archive.exists();
    let mut archive = match creates {
        true => Archive::empty(&options.archive, options.thin, &storage),
        false => Archive::open(&options.archive, &storage)?,
    };
    match operation {
        Operation::List => return inspect::list(&archive, options),
        Operation::Print => return inspect::print_contents(&archive, options),
        Operation::Extract => return inspect::extract(&archive, options),
        _ => {}
    }
    if options.thin && !archive.thin && !archive.members.is_empty() {
        let error = Diagnostic::new(format!("{} exists, and is not a thin archive", options.archive.display()));
        return Err(error.remedy("delete it first").into());
    }
    archive.thin |= options.thin;
    if let Some((format, wide)) = options.format {
        archive.format = Some(format);
        archive.wide = wide;
    }
    let log = edit::apply(operation, &mut archive, options)?;
    write(&archive, options.settings)?;
    if creates && !options.quiet {
        let _ = writeln!(std::io::stderr(), "ingot: creating {}", options.archive.display());
    }
    if options.verbose { print(&log) } else { Ok(()) }
}

/// What a member's name and a name on the command line must share to be the same.
fn identity(name: &Path, archive: &Archive<'_>, options: &Options) -> PathBuf {
    if archive.thin {
        let folder = Path::new(".").join(name.parent().unwrap_or(name));
        folder.canonicalize().unwrap_or(folder).join(name.file_name().unwrap_or_default())
    } else if options.whole_paths {
        name.to_owned()
    } else {
        as_path(base_name(as_bytes(name))).to_owned()
    }
}

/// For each file on the command line, the position of the member that it names. A name given twice finds two members.
fn find(archive: &Archive<'_>, options: &Options) -> Vec<Option<usize>> {
    let mut positions = std::collections::HashMap::<PathBuf, Vec<usize>>::new();
    for (position, member) in archive.members.iter().enumerate().rev() {
        positions.entry(identity(as_path(&member.name), archive, options)).or_default().push(position);
    }
    let found = options.files.iter().map(|file| {
        let namesakes = positions.get_mut(&identity(file, archive, options))?;
        Some(namesakes.remove(namesakes.len().checked_sub(options.instance)?))
    });
    found.collect()
}

/// Like [`find`], for operations that need every member to be there.
fn find_all(archive: &Archive<'_>, options: &Options) -> Result<Vec<usize>> {
    let found = find(archive, options).into_iter().zip(&options.files);
    Error::gather(found.map(|(position, file)| position.ok_or_else(|| no_member(archive, file))))
}

fn no_member(archive: &Archive<'_>, name: &Path) -> Error {
    Diagnostic::new(format!("{} has no member {}", archive.path.display(), name.display())).into()
}

/// The line that the `v` modifier prints for one action.
fn log_line(action: u8, member: &Member<'_>) -> Vec<u8> {
    [&[action][..], b" - ", &member.name, b"\n"].concat()
}
