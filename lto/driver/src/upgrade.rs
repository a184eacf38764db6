//! Brings all inputs to one dialect. libLLVM does that, whichever generator makes the code, and it writes only its own.

use crate::cache::Cache;
use crate::key::{self, Key};
use ingot_bitcode::ir::Dialect;
use ingot_bitcode::read::{File, map_modules};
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
        let newest =
            inputs.iter().filter_map(|input| Dialect::of(input.table.llvm_version()?)).max().unwrap_or_default();
        let mut all: Vec<_> = inputs.iter().map(|input| Cow::Borrowed(input.bytes)).collect();
        self.upgrade_older(inputs, &mut all, newest)?;
        // The library may be newer than any input. Then the others must follow those that it has upgraded.
        let upgraded = all.iter().filter(|bytes| matches!(bytes, Cow::Owned(_))).min_by_key(|bytes| bytes.len());
        if let Some(written) = upgraded.and_then(|bytes| File::read(bytes).ok()?.modules[0].dialect()) {
            self.upgrade_older(inputs, &mut all, written)?;
        }
        Ok(all)
    }

    /// Skips those that have been upgraded.
    fn upgrade_older<'i>(&self, inputs: &[Input<'i>], all: &mut [Cow<'i, [u8]>], dialect: Dialect) -> Result<()> {
        let results = inputs.par_iter().zip(all).map(|(input, bytes)| {
            if let Cow::Borrowed(_) = bytes {
                *bytes = self.upgrade_if_older(input, dialect)?;
            }
            Ok(())
        });
        Error::gather(results.collect::<Vec<_>>()).map_err(|mut error| {
            // Without libLLVM, every old input fails alike.
            error.0.dedup();
            error
        })?;
        Ok(())
    }

    /// An input's bitcode, upgraded if it is too old for Ingot to read.
    pub fn upgrade<'i>(&self, input: &Input<'i>) -> Result<Cow<'i, [u8]>> {
        self.upgrade_if_older(input, Dialect::OLDEST)
    }

    fn upgrade_if_older<'i>(&self, input: &Input<'i>, dialect: Dialect) -> Result<Cow<'i, [u8]>> {
        if input.table.llvm_version() >= Some(dialect.major()) {
            return Ok(Cow::Borrowed(input.bytes));
        }
        let contents = Key::of_bytes(input.bytes);
        if let Some((cache, key)) = self.entry(contents)
            && let Ok(bytes) = cache.read(key)
        {
            self.reporter.count("upgrades of old bitcode reused", 1);
            return Ok(Cow::Owned(bytes));
        }
        let llvm = self.llvm.library()?;
        let bytes = map_modules(input.bytes, |module| llvm.upgrade(input.name, module))?;
        // Loading may have shown that the library is not the one that was expected.
        if let Some((cache, key)) = self.entry(contents) {
            cache.write(key, &bytes);
        }
        Ok(Cow::Owned(bytes))
    }

    fn entry(&self, contents: Key) -> Option<(&Cache, Key)> {
        let cache = self.cache?;
        key::hash_llvm(self.llvm, self.cache);
        let program = key::identify(self.llvm).ok()?.program;
        Some((cache, Key::of(("upgrade", program, self.llvm.command_line_key(), contents))))
    }
}
