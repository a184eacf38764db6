//! Split DWARF: whether a link wants it, and writing its `.dwo` files.
//!
//! A file is named `OUTPUT-HASH.dwo` after its partition's contents, so a relink leaves most names alone. The files that
//! an earlier link of the same output wrote, and that this one does not need, are removed.

use ingot_bitcode::ir::{Context, GlobalId, field};
use ingot_bitcode::read::{File, ModuleReader, Options};
use ingot_codegen::split_dwarf;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::{cannot_write, write_file};
use ingot_lto_interface::{Input, Object};
use rayon::prelude::*;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

const HASH_DIGITS: usize = 32;

/// How the paths of the files start. `folder` is the one that the user named.
pub fn prefix(folder: Option<&Path>, output: &Path, inputs: &[Input<'_>]) -> Result<Option<String>> {
    let folder = match folder {
        Some(folder) => folder.to_owned(),
        None if inputs.par_iter().any(is_split_by_rustc) => {
            let mut folder = output.as_os_str().to_owned();
            folder.push("_dwo");
            folder.into()
        }
        None => return Ok(None),
    };
    let prefix = folder.join(output.file_name().unwrap_or_default());
    let not_text = || Diagnostic::new(format!("{} is not UTF-8, as a .dwo file's path must be", prefix.display()));
    Ok(Some(format!("{}-", prefix.to_str().ok_or_else(not_text)?)))
}

/// Under `-Csplit-debuginfo`, rustc names a `.dwo` file in each compile unit, writes none, and tells the linker nothing.
/// It then packs the files that the program refers to.
fn is_split_by_rustc(input: &Input<'_>) -> bool {
    // Searching spares nearly every link the reading of metadata.
    if !input.table.producer.contains("rust") || memchr::memmem::find(input.bytes, b".dwo").is_none() {
        return false;
    }
    let Ok(file) = File::read(input.bytes) else { return false };
    let context = Context::default();
    file.modules.iter().any(|outline| {
        let ids: Vec<GlobalId> = (0..outline.globals.len()).map(GlobalId::new).collect();
        let Ok(reader) = ModuleReader::open(&context, outline, &ids, Options::default()) else { return false };
        let units = reader.header().named(context.name("llvm.dbg.cu"));
        units.iter().any(|&unit| context.node(unit).and_then(|unit| unit.reference(field::UNIT_SPLIT_FILE)).is_some())
    })
}

/// Takes the files off their objects.
pub fn write_files(prefix: &str, objects: &mut [Object]) -> Result<()> {
    let files: Vec<_> = objects.iter_mut().filter_map(|object| split_dwarf::detach(&mut object.bytes)).collect();
    let folder = Path::new(prefix).parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if files.is_empty() {
        return Ok(());
    }
    fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
    files.par_iter().try_for_each(|file| write_file(file.name.as_ref(), &file.contents))?;
    let current: HashSet<_> = files.iter().filter_map(|file| Path::new(&file.name).file_name()).collect();
    let stem = prefix.rsplit('/').next().unwrap_or(prefix);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let hash = name.to_str().and_then(|name| name.strip_prefix(stem)?.strip_suffix(".dwo"));
        let is_ours =
            hash.is_some_and(|hash| hash.len() == HASH_DIGITS && hash.bytes().all(|it| it.is_ascii_hexdigit()));
        if is_ours && !current.contains(&*name) {
            // A file that stays does no harm.
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

/// Returns the folder that `-plugin-opt=dwo_dir=` names, and the other arguments.
pub fn extract_folder(mut arguments: Vec<String>) -> (Option<PathBuf>, Vec<String>) {
    const OPTION: &str = "plugin-opt=dwo_dir=";
    let last = arguments.extract_if(.., |argument| argument.starts_with(OPTION)).last();
    let folder = last.map(|argument| PathBuf::from(&argument[OPTION.len()..]));
    (folder.filter(|folder| !folder.as_os_str().is_empty()), arguments)
}
