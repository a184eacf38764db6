//! The entry functions of a secure image for ARMv8-M (CMSE).
//!
//! Non-secure code can enter such an image only at an `sg` instruction. A compiler gives an entry function `f` the second
//! name `__acle_se_f`, and the linker moves `f` to a gateway that leads there. Non-secure images are linked against the
//! gateways' addresses, so a new release of the secure one keeps those of the old import library.

use super::Resolved;
use super::names::Definition;
use crate::input::{self, ENTRY_PREFIX, File, GATEWAY_ALIGNMENT, GATEWAY_SIZE, SymbolSection};
use ingot_diagnostics::{Diagnostic, Reporter, Result, demangle};
use ingot_linker_common::Machine;
use ingot_linker_common::ids::{FileId, SymbolId};
use object::{LittleEndian as LE, elf};

/// More than any image's gateways span. It bounds what a damaged import library can ask for.
const MAX_SPAN: u64 = 1 << 20;

pub struct Gateway {
    pub symbol: SymbolId,
    /// Its value in the old import library.
    pub promised: Option<u64>,
}

impl<'data> Resolved<'data> {
    /// Nothing in the image need call them.
    pub(super) fn expose_secure_entry_functions(&mut self, sources: &[FileId]) {
        let names: Vec<_> = self.bitcode_files(sources).flat_map(|(_, file)| file.secure_entry_functions()).collect();
        for name in names {
            if let Some(symbol) = self.names.find(&name) {
                self.names[symbol].visible_to_native = true;
            }
        }
    }

    pub fn add_secure_gateways(mut self, reporter: &Reporter) -> Result<Self> {
        if self.loader.machine() != Machine::Arm || self.options.relocatable {
            return Ok(self);
        }
        let old = self.old_gateways()?;
        let start = old.first().map_or(0, |&(_, address)| address & !(GATEWAY_ALIGNMENT - 1));
        let mut end = old.last().map_or(0, |&(_, address)| address - 1 - start + GATEWAY_SIZE);
        let mut offsets = Vec::new();
        for (symbol, has_gateway) in self.entry_functions()? {
            let name = self.names[symbol].name;
            let promised = old.iter().find(|&&(known, _)| known == name).map(|&(_, address)| address);
            self.gateways.push(Gateway { symbol, promised });
            self.roots.push(symbol);
            if has_gateway {
                continue;
            }
            self.names[symbol].definition = Definition::None;
            match promised {
                Some(address) => offsets.push((name, address - 1 - start)),
                None => {
                    offsets.push((name, end));
                    end += GATEWAY_SIZE;
                }
            }
        }
        for (name, _) in old {
            if !self.gateways.iter().any(|gateway| self.names[gateway.symbol].name == name) {
                let name = demangle(name);
                reporter
                    .warn(&Diagnostic::new(format!("{name} is in the old import library, but is no entry function")));
            }
        }
        if !offsets.is_empty() {
            offsets.sort_by_key(|&(_, offset)| offset);
            let file = File::compiled("secure gateways".into(), input::gateway_object(&offsets), self.loader.storage)?;
            self.add_files(vec![file]);
        }
        Ok(self)
    }

    /// By name. Each comes with whether it has a gateway already, as assembly may give it.
    fn entry_functions(&self) -> Result<Vec<(SymbolId, bool)>> {
        let mut functions = Vec::new();
        for (id, global) in self.names.globals.entries().filter(|(_, global)| global.is_defined()) {
            let Some(name) = global.name.strip_prefix(ENTRY_PREFIX) else { continue };
            let entry = self.names.find(name).and_then(|symbol| Some((symbol, self.thumb_function(symbol)?)));
            let (Some((symbol, place)), Some(code)) = (entry, self.thumb_function(id)) else {
                let error = Diagnostic::new(format!("{} is not a valid entry function", demangle(name)));
                return Err(error.remedy("make both it and its __acle_se_ symbol global Thumb functions").into());
            };
            functions.push((symbol, place != code));
        }
        functions.sort_by_key(|&(symbol, _)| self.names[symbol].name);
        Ok(functions)
    }

    fn thumb_function(&self, symbol: SymbolId) -> Option<(FileId, SymbolSection, u64)> {
        let Definition::Regular { file, index, .. } = self.names[symbol].definition else { return None };
        let object = self.files[file].object()?;
        let index = object.first_global + index as usize;
        let entry = &object.symbols[index];
        let value = entry.st_value.get(LE);
        let section = object.symbol_section(index).ok()?;
        (entry.st_type() == elf::STT_FUNC && value & 1 == 1).then_some((file, section, value))
    }

    /// By address.
    fn old_gateways(&mut self) -> Result<Vec<(&'data [u8], u64)>> {
        let Some(path) = &self.options.old_import_library else { return Ok(Vec::new()) };
        let name = path.display().to_string();
        let bytes = self.loader.open(path)?;
        let mut old = input::read_import_library(bytes, self.loader.storage).map_err(|error| error.in_file(&name))?;
        old.sort_by_key(|&(_, address)| address);
        let overlap = old.windows(2).any(|pair| pair[1].1 - pair[0].1 < GATEWAY_SIZE);
        if overlap || old.iter().any(|&(_, address)| address - old[0].1 > MAX_SPAN) {
            return Err(Diagnostic::new(format!("the gateways of {name} overlap, or are not in one section")).into());
        }
        Ok(old)
    }
}
