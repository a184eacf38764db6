//! Brings the bitcode of older compilers to Ingot's dialect. libLLVM does that, whichever generator makes the code.

use crate::cache::Cache;
use crate::key::{self, Key};
use ingot_bitcode::read::DIALECT;
use ingot_diagnostics::{Error, Reporter, Result};
use ingot_llvm::LlvmGenerator;
use ingot_lto_interface::Input;
use rayon::prelude::*;
use std::borrow::Cow;

pub struct Upgrader<'a> {
    pub llvm: &'a LlvmGenerator<'a>,
    pub cache: Option<&'a Cache>,
    pub reporter: &'a Reporter,
}

impl Upgrader<'_> {
    pub fn upgrade_all<'i>(&self, inputs: &[Input<'i>]) -> Result<Vec<Cow<'i, [u8]>>> {
        let results: Vec<_> = inputs.par_iter().map(|input| self.upgrade(input)).collect();
        Error::gather(results).map_err(|mut error| {
            // Without libLLVM, every old input fails alike.
            error.0.dedup();
            error
        })
    }

    /// An input's bitcode, in Ingot's dialect unless it is newer.
    pub fn upgrade<'i>(&self, input: &Input<'i>) -> Result<Cow<'i, [u8]>> {
        if input.table.llvm_version() >= Some(DIALECT) {
            return Ok(Cow::Borrowed(input.bytes));
        }
        let contents = Key::of_bytes(input.bytes);
        if let Some((cache, key)) = self.entry(contents)
            && let Ok(bytes) = cache.read(key)
        {
            self.reporter.count("upgrades of old bitcode reused", 1);
            return Ok(Cow::Owned(bytes));
        }
        let bytes = self.llvm.library()?.upgrade(input.name, input.bytes)?;
        // Loading may have shown that the library is not the one that was expected.
        if let Some((cache, key)) = self.entry(contents) {
            cache.write(key, &bytes);
        }
        Ok(Cow::Owned(bytes))
    }

    fn entry(&self, contents: Key) -> Option<(&Cache, Key)> {
        let cache = self.cache?;
        let program = key::identify(self.llvm).ok()?.program;
        Some((cache, Key::of(("upgrade", program, self.llvm.command_line_key(), contents))))
    }
}
