//! Keeps LTO's objects where `-object_path_lto` says, since their debug info is nowhere else.
//!
//! The option may name a file, and there are many objects, so they go into an archive. Debug maps can name members.

use crate::options::Options;
use ingot_diagnostics::Result;
use ingot_files::write_file;
use ingot_lto_interface::Object;
use std::path::PathBuf;

const HEADER_SIZE: usize = 60;
/// With the archive's magic number and a header, this many bytes of name leave each member aligned to eight.
const NAME_SIZE: usize = 20;

/// Returns the path by which a debug map names each object.
pub fn write(options: &Options, objects: &[Object]) -> Result<Vec<PathBuf>> {
    let Some(given) = &options.lto_object_path else { return Ok(vec![PathBuf::new(); objects.len()]) };
    let path = if given.is_dir() { given.join(format!("{}.lto.a", options.cpu.name())) } else { given.clone() };
    let mut archive = object::archive::MAGIC.to_vec();
    let mut paths = Vec::new();
    for (number, object) in objects.iter().enumerate() {
        let name = format!("lto.{number}.o");
        let size = object.bytes.len().next_multiple_of(8);
        let end = archive.len() + HEADER_SIZE + NAME_SIZE + size;
        let header = format!("#1/{NAME_SIZE:<13}{0:<12}{0:<6}{0:<6}{1:<8}{2:<10}`\n", 0, 644, NAME_SIZE + size);
        archive.extend(format!("{header}{name:\0<NAME_SIZE$}").bytes().chain(object.bytes.iter().copied()));
        archive.resize(end, 0);
        let mut member = path.clone().into_os_string();
        member.push(format!("({name})"));
        paths.push(member.into());
    }
    write_file(&path, &archive)?;
    Ok(paths)
}
