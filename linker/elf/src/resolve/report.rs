//! The errors of resolution, and what `--trace` prints about it.

use super::Resolved;
use super::names::{Definition, Strength};
use crate::arch::arm::float_abi_clash;
use crate::input;
use ingot_bitcode::symtab::State;
use ingot_diagnostics::{Diagnostic, Reporter, Result, demangle};
use ingot_linker_common::collect::group_by_key;
use ingot_linker_common::ids::{FileId, SymbolId};
use std::io::Write as _;

impl Resolved<'_> {
    /// One error for each name that has several strong definitions.
    pub fn duplicate_errors(&self) -> Vec<Diagnostic> {
        let clashes = group_by_key(self.duplicates.iter(), |(symbol, ..)| *symbol);
        let errors = clashes.into_iter().map(|clashes| {
            let &(symbol, first, _) = clashes[0];
            let files = std::iter::once(first).chain(clashes.iter().map(|&&(.., other)| other));
            Diagnostic {
                headline: format!("duplicate symbol: {}", demangle(self.names[symbol].name)),
                places: files.map(|file| self.describe_definer(file, symbol)).collect(),
                remedy: Some("keep one definition, or make the others static, inline or weak".into()),
            }
        });
        errors.collect()
    }

    fn describe_definer(&self, file: FileId, symbol: SymbolId) -> String {
        let line = || {
            let object = self.files[file].object()?;
            let index = object.first_global + self.bindings[file].symbols.iter().position(|&it| it == symbol)?;
            let input::SymbolSection::Index(section) = object.symbol_section(index).ok()? else { return None };
            object.source_line(self.loader.machine(), section, object.symbols[index].st_value.get(object::LittleEndian))
        };
        format!(
            "defined in {}{}",
            self.files[file].name(),
            line().map(|line| format!(", at {line}")).unwrap_or_default()
        )
    }

    /// Arm's triples say how floating-point arguments are passed. LTO would hide a difference from the later check.
    pub(super) fn check_float_abi_of_bitcode(&self) -> Result<()> {
        let with_suffix = |suffix: &str| {
            self.bitcode_files(&self.loaded).find(|(_, it)| it.table.triple.ends_with(suffix)).map(|(file, _)| file)
        };
        match (with_suffix("eabihf"), with_suffix("eabi")) {
            (Some(hard), Some(soft)) => Err(float_abi_clash(self.files[hard].name(), self.files[soft].name()).into()),
            _ => Ok(()),
        }
    }

    pub fn warn_of_commons(&self, reporter: &Reporter) {
        for &(symbol, common, other) in &self.common_clashes {
            let name = demangle(self.names[symbol].name);
            let headline = match self.names[symbol].definition {
                Definition::Regular { strength: Strength::Common, .. } => format!("multiple common of {name}"),
                _ => format!("common {name} is overridden"),
            };
            let warning = Diagnostic::new(headline)
                .place(format!("common in {}", self.files[common].name()))
                .place(self.describe_definer(other, symbol));
            reporter.warn(&warning.remedy("define it in one file, and declare it extern in the others"));
        }
    }

    /// Prints what `--trace` and `--trace-symbol` ask for.
    pub fn trace(&self) {
        if !self.options.trace && self.options.traced_symbols.is_empty() {
            return;
        }
        let mut text = String::new();
        for (id, file) in self.files.entries() {
            if !self.bindings[id].loaded || self.bindings[id].compiled.is_some() {
                continue;
            }
            if self.options.trace {
                text += &format!("{}\n", file.name());
            }
            for entry in &file.interface.symbols {
                if self.options.traced_symbols.iter().any(|traced| traced == entry.name.bytes) {
                    let role = if entry.state == State::Undefined { "reference to" } else { "definition of" };
                    text += &format!("{}: {role} {}\n", file.name(), String::from_utf8_lossy(entry.name.bytes));
                }
            }
        }
        // A closed standard output is no reason to fail a link.
        let _ = std::io::stdout().write_all(text.as_bytes());
    }
}
