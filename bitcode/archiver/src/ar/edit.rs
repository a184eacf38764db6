//! The operations that change an archive. They work on the list of members; nothing is written until all succeeded.

use super::members::{find, find_all, identity, log_line, no_member};
use super::options::{Operation, Options};
use crate::archive::{Archive, Member};
use crate::paths::as_path;
use ingot_diagnostics::{Error, Result};

/// Returns what the `v` modifier prints.
pub fn apply<'a>(operation: Operation, archive: &mut Archive<'a>, options: &Options) -> Result<Vec<u8>> {
    let mut log = Vec::new();
    let mut kept: Vec<Option<Member<'a>>> = archive.members.iter().cloned().map(Some).collect();
    let mut placed = Vec::new();
    match operation {
        Operation::Delete => {
            let deleted = find(archive, options).into_iter().filter_map(|position| kept[position?].take());
            log.extend(deleted.flat_map(|member| log_line(b'd', &member)));
        }
        Operation::Move => {
            let mut positions = find_all(archive, options)?;
            positions.sort_unstable();
            placed.extend(positions.into_iter().filter_map(|position| kept[position].take()));
            log.extend(placed.iter().flat_map(|member| log_line(b'm', member)));
        }
        Operation::Append => {
            placed = load(archive, options)?;
            log.extend(placed.iter().flat_map(|member| log_line(b'a', member)));
        }
        Operation::Replace => {
            let members = load(archive, options)?;
            // A flattened archive replaces members by the names of its own.
            let files = members.iter().map(|member| as_path(&member.name).to_owned()).collect();
            for (member, old) in members.into_iter().zip(find(archive, &Options { files, ..options.clone() })) {
                let is_newer = |old: usize| member.metadata.date >= archive.members[old].metadata.date;
                if options.only_newer && !old.is_none_or(is_newer) {
                    continue;
                }
                log.extend(log_line(if old.is_some() { b'r' } else { b'a' }, &member));
                match old {
                    Some(old) if options.position.is_none() => kept[old] = Some(member),
                    Some(old) => {
                        kept[old] = None;
                        placed.push(member);
                    }
                    None => placed.push(member),
                }
            }
        }
        Operation::Index | Operation::List | Operation::Print | Operation::Extract => {}
    }
    let at = insertion_point(archive, options)?;
    kept.splice(at..at, placed.into_iter().map(Some));
    archive.members = kept.into_iter().flatten().collect();
    Ok(log)
}

fn load<'a>(archive: &Archive<'a>, options: &Options) -> Result<Vec<Member<'a>>> {
    let members = options.files.iter().map(|file| archive.members_from(file, options.whole_paths, options.flatten));
    Ok(Error::gather(members)?.concat())
}

fn insertion_point(archive: &Archive<'_>, options: &Options) -> Result<usize> {
    let Some((name, after)) = &options.position else { return Ok(archive.members.len()) };
    let wanted = identity(name, archive, options);
    let position =
        archive.members.iter().position(|member| identity(as_path(&member.name), archive, options) == wanted);
    Ok(position.ok_or_else(|| no_member(archive, name))? + usize::from(*after))
}
