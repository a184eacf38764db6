//! Writes an archive, byte for byte as `llvm-ar` would.
//!
//! The index comes first in the file, yet holds the offsets of the members after it, and its own size depends on how
//! wide those are. So the members are laid out first, with offsets counted from the end of the index and of GNU's
//! table of long names. The index's size follows from the symbols' names and the width alone, after which every
//! offset is known. It is built with 32-bit offsets, and again with 64-bit ones if the last member lies beyond them.
//!
//! The `ar_archive_writer` crate does not serve here: it takes names as UTF-8 and pads them by characters, cannot
//! leave out the index, and reads the members' symbols on one thread.

use crate::archive::{Archive, Format, Member, Metadata};
use crate::paths::{as_bytes, as_path, cannot_read};
use crate::symbols::{self, Symbols};
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use ingot_files::{OutputFile, cannot_write};
use rayon::prelude::*;
use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

const HEADER_SIZE: usize = 60;
/// The header has ten digits for it.
const MAX_MEMBER_SIZE: usize = 9_999_999_999;

#[derive(Clone, Copy)]
pub struct Settings {
    pub index: bool,
    /// Leaves out dates, owners and permissions.
    pub deterministic: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { index: true, deterministic: true }
    }
}

/// One member as it will be stored.
struct Entry<'a> {
    /// From the end of the index and the table of long names.
    offset: usize,
    header: Vec<u8>,
    contents: &'a [u8],
    padding: usize,
}

/// Replaces the archive's file in one step, or leaves it as it was.
pub fn write(archive: &Archive<'_>, settings: Settings) -> Result<()> {
    let contents = Error::gather(archive.members.iter().map(|member| archive.contents(member)))?;
    let tables = if settings.index { read_symbols(archive, &contents)? } else { Vec::new() };
    let is_for_darwin = || contents.first().is_some_and(|bytes| symbols::is_for_darwin(bytes));
    let format = match archive.format {
        _ if archive.thin => Format::Gnu,
        Some(format) => format,
        None if is_for_darwin() => Format::Darwin,
        None => Format::Gnu,
    };
    let (long_names, entries) = lay_out(archive, &contents, format, settings)?;

    let mut front = if archive.thin { object::archive::THIN_MAGIC } else { object::archive::MAGIC }.to_vec();
    // Apple's linker refuses an archive without an index, even an empty one.
    if tables.iter().any(Option::is_some) || settings.index && format == Format::Darwin {
        let symbols = tables.iter().zip(&entries).flat_map(|(table, entry)| {
            table.iter().flat_map(Symbols::index_names).map(|name| (name, long_names.len() + entry.offset))
        });
        let symbols: Vec<(&[u8], usize)> = symbols.collect();
        let last = long_names.len() + entries.last().map_or(0, |entry| entry.offset);
        let mut table = index(&symbols, format, if archive.wide { 8 } else { 4 });
        if !archive.wide && u32::try_from(front.len() + table.len() + last).is_err() {
            table = index(&symbols, format, 8);
        }
        front.extend(table);
    }
    front.extend(long_names);
    store(&archive.path, &front, &entries)
}

fn read_symbols<'a>(archive: &Archive<'_>, contents: &[&'a [u8]]) -> Result<Vec<Option<Symbols<'a>>>> {
    let tables = archive.members.par_iter().zip(contents);
    let tables = tables.map(|(member, bytes)| Symbols::read(bytes, false, || archive.describe(member)));
    let tables = Error::gather(tables.collect::<Vec<_>>())?;
    let is_gcc_ir = |table: &Option<Symbols<'_>>| table.as_ref().is_some_and(Symbols::is_gcc_ir);
    if let Some(member) = tables.iter().position(is_gcc_ir).map(|position| &archive.members[position]) {
        let warning =
            Diagnostic::new(format!("{} holds GCC's IR, which the index leaves out", archive.describe(member)));
        Reporter::default().warn(&warning.remedy("compile it with `ingot cc`, or archive it with gcc-ar"));
    }
    Ok(tables)
}

/// Returns the member that holds GNU's long names, if there are any, and the ordinary members.
fn lay_out<'a>(
    archive: &Archive<'_>,
    contents: &[&'a [u8]],
    format: Format,
    settings: Settings,
) -> Result<(Vec<u8>, Vec<Entry<'a>>)> {
    let mut long_names = Vec::new();
    let mut name_offsets: HashMap<Vec<u8>, usize> = HashMap::new();
    let mut entries: Vec<Entry<'a>> = Vec::new();
    let mut offset = 0;
    for ((member, &contents), metadata) in
        archive.members.iter().zip(contents).zip(member_metadata(archive, format, settings))
    {
        let name = stored_name(archive, member)?;
        let size = if format == Format::Darwin { contents.len().next_multiple_of(8) } else { contents.len() };
        if size + name.len() + 8 > MAX_MEMBER_SIZE {
            return Err(Diagnostic::new(format!("{} is too large for an archive", archive.describe(member))).into());
        }
        let header = if format != Format::Gnu {
            bsd_header(offset, &name, metadata, size)
        } else if archive.thin || name.len() >= 16 || name.contains(&b'/') || name.starts_with(b"#1") {
            let at = name_offsets.entry(name.to_vec()).or_insert_with(|| {
                let at = long_names.len();
                long_names.extend([&name, &b"/\n"[..]].concat());
                at
            });
            header(format!("/{at}").as_bytes(), metadata, size)
        } else {
            header(&[&name, &b"/"[..]].concat(), metadata, size)
        };
        let (contents, padding) =
            if archive.thin { (&[][..], 0) } else { (contents, size.next_multiple_of(2) - contents.len()) };
        let next = offset + header.len() + contents.len() + padding;
        entries.push(Entry { offset, header, contents, padding });
        offset = next;
    }
    if !long_names.is_empty() {
        long_names.resize(long_names.len().next_multiple_of(2), b'\n');
        long_names.splice(..0, format!("{:48}{:<10}`\n", "//", long_names.len()).into_bytes());
    }
    Ok((long_names, entries))
}

fn member_metadata(archive: &Archive<'_>, format: Format, settings: Settings) -> Vec<Metadata> {
    if !settings.deterministic {
        return archive.members.iter().map(|member| member.metadata).collect();
    }
    let mut all = vec![Metadata { mode: 0o644, ..Metadata::default() }; archive.members.len()];
    // Darwin's debuggers tell members of one name apart by their dates.
    if format == Format::Darwin {
        let mut namesakes: HashMap<&[u8], Vec<usize>> = HashMap::new();
        for (position, member) in archive.members.iter().enumerate() {
            namesakes.entry(&member.name).or_default().push(position);
        }
        for positions in namesakes.values().filter(|positions| positions.len() > 1) {
            for (date, &position) in (1..).zip(positions) {
                all[position].date = date;
            }
        }
    }
    all
}

fn stored_name<'m>(archive: &Archive<'_>, member: &'m Member<'_>) -> Result<Cow<'m, [u8]>> {
    if member.name.is_empty() || member.name.contains(&b'\n') {
        let error = Diagnostic::new(format!("an archive cannot hold the name {:?}", as_path(&member.name)));
        return Err(error.remedy("rename the file").into());
    }
    let path = as_path(&member.name);
    if !archive.thin || path.is_absolute() && !archive.path.is_absolute() {
        return Ok(member.name[..].into());
    }
    Ok(as_bytes(&path_between(&archive.path, path)?).to_vec().into())
}

/// The way from one file's folder to another file. It goes by the real folders, since `..` does.
fn path_between(from: &Path, to: &Path) -> Result<PathBuf> {
    let folder_of = |file: &Path| {
        let folder = Path::new(".").join(file.parent().unwrap_or(file));
        folder.canonicalize().map_err(|error| cannot_read(&folder, &error))
    };
    let start = folder_of(from)?;
    let end = folder_of(to)?;
    let shared = start.components().zip(end.components()).take_while(|(a, b)| a == b).count();
    let up = start.components().skip(shared).map(|_| Component::ParentDir);
    Ok(up.chain(end.components().skip(shared)).chain(to.file_name().map(Component::Normal)).collect())
}

fn header(name: &[u8], Metadata { date, user, group, mode }: Metadata, size: usize) -> Vec<u8> {
    let mut header = name.to_vec();
    header.resize(16, b' ');
    // Numbers that would overflow their fields lose their leading digits.
    let date = date % 10_u64.pow(12);
    let user = user % 1_000_000;
    let group = group % 1_000_000;
    let mode = mode & 0o177_777;
    header.extend(format!("{date:<12}{user:<6}{group:<6}{mode:<8o}{size:<10}`\n").bytes());
    header
}

/// The name follows the header, padded so that the contents are aligned.
fn bsd_header(offset: usize, name: &[u8], metadata: Metadata, size: usize) -> Vec<u8> {
    let room = (offset + HEADER_SIZE + name.len()).next_multiple_of(8) - offset - HEADER_SIZE;
    let mut header = header(format!("#1/{room}").as_bytes(), metadata, room + size);
    header.extend(name);
    header.resize(HEADER_SIZE + room, 0);
    header
}

/// The index, header included. Each symbol comes with its member's offset from the end of the index.
fn index(symbols: &[(&[u8], usize)], format: Format, width: usize) -> Vec<u8> {
    let mut names: Vec<u8> = symbols.iter().flat_map(|(name, _)| name.iter().chain(&[0])).copied().collect();
    let (mut index, size) = if format == Format::Gnu {
        // Solaris cannot read an index without names.
        names.resize(names.len().max(3), 0);
        let size = (width * (1 + symbols.len()) + names.len()).next_multiple_of(2);
        (header(if width == 4 { b"/" } else { b"/SYM64/" }, Metadata::default(), size), size)
    } else {
        let size = (2 * width * (1 + symbols.len()) + names.len()).next_multiple_of(8);
        (bsd_header(0, if width == 4 { b"__.SYMDEF" } else { b"__.SYMDEF_64" }, Metadata::default(), size), size)
    };
    let length = index.len() + size;
    let mut put = |number: usize| match format {
        Format::Gnu => index.extend(&(number as u64).to_be_bytes()[8 - width..]),
        Format::Bsd | Format::Darwin => index.extend(&(number as u64).to_le_bytes()[..width]),
    };
    let start = object::archive::MAGIC.len() + length;
    if format == Format::Gnu {
        put(symbols.len());
        for (_, offset) in symbols {
            put(start + offset);
        }
    } else {
        put(2 * width * symbols.len());
        let mut name_offset = 0;
        for (name, offset) in symbols {
            put(name_offset);
            put(start + offset);
            name_offset += name.len() + 1;
        }
        put(names.len());
    }
    index.extend(names);
    index.resize(length, 0);
    index
}

fn store(path: &Path, front: &[u8], entries: &[Entry<'_>]) -> Result<()> {
    // An update goes through a link, and keeps the old file's permissions.
    let target = if path.is_symlink() { path.canonicalize().unwrap_or_else(|_| path.into()) } else { path.into() };
    let end = entries.last().map_or(0, |last| last.offset + last.header.len() + last.contents.len() + last.padding);
    let size = (front.len() + end) as u64;
    let output = OutputFile::with_mode(&target, size, 0o666)?;
    if let Some(file) = output.file()
        && let Ok(old) = target.metadata()
    {
        file.set_permissions(old.permissions()).map_err(|error| cannot_write(path, &error))?;
    }
    output.reserve(size);
    output.write_at(0, front)?;
    for entry in entries {
        let mut offset = (front.len() + entry.offset) as u64;
        for part in [&entry.header, entry.contents, &[b'\n'; 8][..entry.padding]] {
            output.write_at(offset, part)?;
            offset += part.len() as u64;
        }
    }
    output.commit()
}
