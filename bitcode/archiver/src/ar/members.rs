//! Finds the members that a command line names.

use super::options::Options;
use crate::archive::{Archive, Member, base_name};
use crate::paths::{as_bytes, as_path};
use ingot_diagnostics::{Diagnostic, Error, Result};
use std::path::{Path, PathBuf};

/// What a member's name and a name on the command line must share to be the same.
pub fn identity(name: &Path, archive: &Archive<'_>, options: &Options) -> PathBuf {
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
pub fn find(archive: &Archive<'_>, options: &Options) -> Vec<Option<usize>> {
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
pub fn find_all(archive: &Archive<'_>, options: &Options) -> Result<Vec<usize>> {
    let found = find(archive, options).into_iter().zip(&options.files);
    Error::gather(found.map(|(position, file)| position.ok_or_else(|| no_member(archive, file))))
}

pub fn no_member(archive: &Archive<'_>, name: &Path) -> Error {
    Diagnostic::new(format!("{} has no member {}", archive.path.display(), name.display())).into()
}

/// The line that the `v` modifier prints for one action.
pub fn log_line(action: u8, member: &Member<'_>) -> Vec<u8> {
    [&[action][..], b" - ", &member.name, b"\n"].concat()
}
