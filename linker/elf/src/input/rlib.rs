//! Lets Rust's libraries take part in LTO.

use super::bitcode::BitcodeFile;
use super::loader::Loader;
use super::{Contents, File};
use ingot_diagnostics::Result;
use ingot_linker_common::archive::is_optimizable_rlib;
use ingot_linker_common::collect::all_or_errors;
use rayon::prelude::*;

/// Replaces each native member of a Rust library by the bitcode that rustc embedded in it.
/// Returns whether there was any.
pub fn adopt_rlib_bitcode<'data>(files: &mut [File<'data>], loader: &Loader<'data>) -> Result<bool> {
    let machine = loader.machine();
    let storage = loader.storage;
    let members = files.par_iter_mut().filter(|file| file.origin.archive.as_deref().is_some_and(is_optimizable_rlib));
    let adopted = all_or_errors(members.map(|file| {
        let Some(bytes) = file.object().and_then(|object| object.bitcode_in(b".llvmbc")) else { return Ok(false) };
        let (bitcode, interface) =
            BitcodeFile::parse(bytes, machine, storage).map_err(|error| error.in_file(file.name()))?;
        file.contents = Contents::Bitcode(bitcode);
        file.interface = interface;
        Ok(true)
    }))?;
    Ok(adopted.contains(&true))
}
