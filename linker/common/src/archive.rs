//! Lists the members of GNU, BSD and thin archives.
//!
//! The index is never read. It is missing or incomplete whenever the archiver did not understand bitcode, and
//! reading the members' own tables in parallel is about as fast.

use crate::parse_error::{ParseError, ParseResult};
use object::read::archive::ArchiveFile;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub struct Member<'data> {
    pub name: &'data Path,
    /// `None` in a thin archive, where the name is a path from the archive's folder.
    pub bytes: Option<&'data [u8]>,
}

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::archive::MAGIC) || bytes.starts_with(&object::archive::THIN_MAGIC)
}

pub fn members(bytes: &[u8]) -> ParseResult<Vec<Member<'_>>> {
    let members = ArchiveFile::parse(bytes)?.members().map(|member| {
        let member = member?;
        let contents = if member.is_thin() { None } else { Some(member.data(bytes)?) };
        Ok::<_, ParseError>(Member { name: Path::new(OsStr::from_bytes(member.name())), bytes: contents })
    });
    members.collect()
}

/// Crates whose machine code is always used: code generation calls into them after optimization is over.
const RUNTIME_CRATES: [&str; 3] = ["libcompiler_builtins", "libprofiler_builtins", "librustc_rt"];

/// Whether the archive is a Rust library whose embedded bitcode may take the place of its machine code.
pub fn is_optimizable_rlib(archive_file_name: &str) -> bool {
    archive_file_name.ends_with(".rlib") && !RUNTIME_CRATES.iter().any(|runtime| archive_file_name.starts_with(runtime))
}
