//! An archive in memory: read from a file, edited as a list of members, and handed to the writer.

use crate::paths::{as_bytes, as_path, cannot_read};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::Storage;
use object::read::archive::{ArchiveFile, ArchiveKind};
use std::borrow::Cow;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Gnu,
    Bsd,
    /// BSD's, with every member padded to eight bytes.
    Darwin,
}

pub struct Archive<'a> {
    pub path: PathBuf,
    /// Unknown in a new archive, whose first member then decides.
    pub format: Option<Format>,
    /// The index has 64-bit offsets even if 32 bits would do.
    pub wide: bool,
    /// It names its members' files instead of holding their contents.
    pub thin: bool,
    pub members: Vec<Member<'a>>,
    pub storage: &'a Storage,
}

#[derive(Clone)]
pub struct Member<'a> {
    /// In a thin archive, a path from the current folder.
    pub name: Cow<'a, [u8]>,
    /// Absent for a member of a thin archive, whose file may be gone.
    bytes: Option<&'a [u8]>,
    pub size: u64,
    /// Where its contents lay in the archive that it was read from.
    pub offset: u64,
    pub metadata: Metadata,
}

/// What a member's header says about the file that it came from.
#[derive(Clone, Copy, Default)]
pub struct Metadata {
    pub date: u64,
    pub user: u64,
    pub group: u64,
    pub mode: u32,
}

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::archive::MAGIC) || bytes.starts_with(&object::archive::THIN_MAGIC)
}

impl<'a> Archive<'a> {
    pub fn empty(path: &Path, thin: bool, storage: &'a Storage) -> Self {
        Self { path: path.to_owned(), format: None, wide: false, thin, members: Vec::new(), storage }
    }

    pub fn open(path: &Path, storage: &'a Storage) -> Result<Self> {
        Self::parse(path, storage.open(path).map_err(|error| cannot_read(path, &error))?, storage)
    }

    pub fn parse(path: &Path, bytes: &'a [u8], storage: &'a Storage) -> Result<Self> {
        // `mktemp` and `touch` leave empty files where an archive is to be.
        if bytes.is_empty() {
            return Ok(Self::empty(path, false, storage));
        }
        if !is_archive(bytes) {
            return Err(Diagnostic::new(format!("{} is not an archive", path.display())).into());
        }
        let damaged = |error| damaged(path, error);
        let file = ArchiveFile::parse(bytes).map_err(damaged)?;
        let members = file.members().map(|member| {
            let member = member?;
            let metadata = Metadata {
                date: member.date().unwrap_or(0),
                user: member.uid().unwrap_or(0),
                group: member.gid().unwrap_or(0),
                mode: member.mode().unwrap_or(0o644) as u32,
            };
            let (name, bytes) = match path.parent() {
                Some(folder) if member.is_thin() => {
                    (as_bytes(&folder.join(as_path(member.name()))).to_vec().into(), None)
                }
                _ => (member.name().into(), Some(member.data(bytes)?)),
            };
            Ok(Member { name, bytes, size: member.size(), offset: member.file_range().0, metadata })
        });
        let members: Vec<Member<'a>> = members.collect::<object::Result<_>>().map_err(damaged)?;
        let is_padded = || members.iter().all(|member| member.size % 8 == 0);
        let format = match file.kind() {
            ArchiveKind::Gnu | ArchiveKind::Gnu64 | ArchiveKind::Coff => Some(Format::Gnu),
            ArchiveKind::Bsd | ArchiveKind::Bsd64 if is_padded() => Some(Format::Darwin),
            ArchiveKind::Bsd | ArchiveKind::Bsd64 => Some(Format::Bsd),
            _ => None,
        };
        let wide = matches!(file.kind(), ArchiveKind::Gnu64 | ArchiveKind::Bsd64);
        Ok(Self { path: path.to_owned(), format, wide, thin: file.is_thin(), members, storage })
    }

    pub fn contents(&self, member: &Member<'a>) -> Result<&'a [u8]> {
        if let Some(bytes) = member.bytes {
            return Ok(bytes);
        }
        let path = as_path(&member.name);
        let place = format!("it is a member of the thin archive {}", self.path.display());
        self.storage.open(path).map_err(|error| cannot_read(path, &error).place(place).into())
    }

    /// A member's name for messages.
    pub fn describe(&self, member: &Member<'_>) -> String {
        format!("{}({})", self.path.display(), as_path(&member.name).display())
    }

    /// What a file adds to this archive: itself, or if it is an archive and `flatten` is set, its members.
    pub fn members_from(&self, path: &Path, whole_path: bool, flatten: bool) -> Result<Vec<Member<'a>>> {
        let failed = |error| cannot_read(path, &error);
        let metadata = path.metadata().map_err(failed)?;
        let bytes = self.storage.open(path).map_err(failed)?;
        // A thin archive's members would be out of reach from inside another archive.
        if flatten && is_archive(bytes) || self.thin && bytes.starts_with(&object::archive::THIN_MAGIC) {
            return self.members_of(&Self::parse(path, bytes, self.storage)?);
        }
        let metadata = Metadata {
            date: metadata.mtime().max(0) as u64,
            user: metadata.uid().into(),
            group: metadata.gid().into(),
            mode: metadata.mode() & 0o7777,
        };
        let name = if self.thin || whole_path { as_bytes(path) } else { base_name(as_bytes(path)) };
        Ok(vec![Member {
            name: name.to_vec().into(),
            bytes: Some(bytes),
            size: bytes.len() as u64,
            offset: 0,
            metadata,
        }])
    }

    /// The members of another archive, ready to join this one.
    pub fn members_of(&self, other: &Self) -> Result<Vec<Member<'a>>> {
        if self.thin && !other.thin && !other.members.is_empty() {
            let this = self.path.display();
            let other = other.path.display();
            let error = Diagnostic::new(format!("the thin archive {this} cannot take the members of {other}"));
            return Err(error.remedy("they are not files of their own; make both archives thin, or neither").into());
        }
        let members = other.members.iter().map(|member| {
            let name = if other.thin && !self.thin { base_name(&member.name) } else { &member.name };
            Ok(Member { name: name.to_vec().into(), bytes: Some(other.contents(member)?), ..*member })
        });
        members.collect()
    }
}

pub fn base_name(name: &[u8]) -> &[u8] {
    name.rsplit(|&byte| byte == b'/').next().unwrap_or(name)
}

pub fn damaged(path: &Path, error: object::Error) -> Diagnostic {
    Diagnostic::new(format!("the archive {} is damaged: {error}", path.display()))
        .remedy("delete it and build it again")
}
