//! Reads what a linked Mach-O file offers to its clients.

use super::error::FileResult;
use super::interface::{Export, Interface};
use super::object::{Systems, header, table_of};
use crate::bytes::Cursor;
use crate::target::{Cpu, Version};
use ingot_linker_common::{ParseError, ParseResult};
use object::read::macho::MachHeader;
use object::{LittleEndian as LE, macho};

/// Where `LC_DYLD_INFO` gives the export trie's place.
const EXPORTS_IN_DYLD_INFO: usize = 40;

pub fn parse(bytes: &[u8], cpu: Cpu) -> FileResult<Interface> {
    let header = header(bytes, cpu)?;
    let mut interface = Interface::default();
    let mut systems = Systems::default();
    let mut trie = None;
    let mut commands = header.load_commands(LE, bytes, 0)?;
    while let Some(command) = commands.next()? {
        systems.note(command)?;
        let field = |at| Cursor::at(command.raw_data(), at).unsigned(4);
        let path = || Ok::<_, ParseError>(Cursor::at(command.raw_data(), field(8)? as usize).c_string()?.to_vec());
        match command.cmd() {
            macho::LC_ID_DYLIB => {
                interface.install_name = path()?;
                interface.current_version = Version(field(16)? as u32);
                interface.compatibility_version = Version(field(20)? as u32);
            }
            macho::LC_REEXPORT_DYLIB => interface.reexports.push(path()?),
            macho::LC_RPATH => interface.run_paths.push(path()?),
            macho::LC_DYLD_EXPORTS_TRIE => trie = Some(table_of(bytes, command, 8)?),
            macho::LC_DYLD_INFO | macho::LC_DYLD_INFO_ONLY => {
                trie = Some(table_of(bytes, command, EXPORTS_IN_DYLD_INFO)?);
            }
            _ => {}
        }
    }
    systems.check()?;
    if interface.install_name.is_empty() && header.filetype(LE) != macho::MH_EXECUTE {
        return Err("it has no install name".into());
    }
    interface.exports = exports(trie.ok_or(ParseError::Unsupported("it has no export trie".into()))?)?;
    Ok(interface)
}

fn exports(trie: &[u8]) -> ParseResult<Vec<(Vec<u8>, Export)>> {
    let mut found = Vec::new();
    if trie.is_empty() {
        return Ok(found);
    }
    let mut seen = vec![false; trie.len()];
    let mut pending = vec![(0, Vec::new())];
    while let Some((node, name)) = pending.pop() {
        if seen.get_mut(node).is_none_or(|seen| std::mem::replace(seen, true)) {
            return Err("its export trie is not a tree".into());
        }
        let mut cursor = Cursor::at(trie, node);
        let size = cursor.uleb()?;
        let terminal = cursor.take(size as usize)?;
        for _ in 0..cursor.unsigned(1)? {
            let longer = [&name, cursor.c_string()?].concat();
            pending.push((cursor.uleb()? as usize, longer));
        }
        if !terminal.is_empty() {
            let flags = Cursor::at(terminal, 0).uleb()? as u32;
            let export = Export {
                is_weak: flags & macho::EXPORT_SYMBOL_FLAGS_WEAK_DEFINITION != 0,
                is_thread_local: flags & macho::EXPORT_SYMBOL_FLAGS_KIND_MASK
                    == macho::EXPORT_SYMBOL_FLAGS_KIND_THREAD_LOCAL,
                ..Export::default()
            };
            found.push((name, export));
        }
    }
    Ok(found)
}
