//! Copy relocations: room in the executable for a shared library's variables that its code addresses directly.

use crate::arch::DynamicKind;
use crate::program::{Place, Program};
use crate::scan::DynamicRelocation;
use crate::sections::{Chunk, Synthetic};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::ids::SymbolId;
use object::{LittleEndian as LE, elf};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Copies {
    pub writable: Area,
    pub read_only: Area,
    /// The section and offset of each copied symbol and of each of its aliases.
    pub places: BTreeMap<SymbolId, (Synthetic, u64)>,
}

#[derive(Default)]
pub struct Area {
    size: u64,
    pub alignment: u64,
}

impl Area {
    pub(super) fn parts(&self) -> Vec<u64> {
        if self.alignment == 0 { Vec::new() } else { vec![self.size] }
    }
}

impl Copies {
    /// Returns nothing if the variable has been copied already, under another of its names.
    pub(super) fn add(&mut self, program: &Program<'_>, id: SymbolId) -> Result<Option<DynamicRelocation>> {
        let symbol = &program.symbols[id];
        let Place::Shared(file) = symbol.place else { return Ok(None) };
        let Some((library, import)) = program.import(symbol) else { return Ok(None) };
        if self.places.contains_key(&id) {
            return Ok(None);
        }
        if !(1..1 << 40).contains(&symbol.size) {
            let headline = format!(
                "cannot copy {} from its shared library, which gives no size for it",
                program.describe_symbol(id)
            );
            let place = format!("defined in {}", program.resolved.files[file].name());
            return Err(Diagnostic::new(headline)
                .place(place)
                .remedy("recompile the code that uses it with -fPIC")
                .into());
        }
        let (synthetic, area) = if library.is_read_only(import.elf) {
            (Synthetic::RelroCopies, &mut self.read_only)
        } else {
            (Synthetic::Copies, &mut self.writable)
        };
        let alignment = library.alignment(import.elf);
        let offset = area.size.next_multiple_of(alignment);
        area.size = offset + symbol.size;
        area.alignment = area.alignment.max(alignment);

        // The library must see the copy whichever name it uses, as with `environ` and `__environ`.
        let address = import.elf.st_value.get(LE);
        let at_same_address = library.symbols.iter().filter(|other| {
            other.elf.st_value.get(LE) == address && other.is_defined() && other.elf.st_type() != elf::STT_TLS
        });
        let aliases = at_same_address.filter_map(|other| program.find(other.name)).filter(|&alias| {
            let alias = &program.symbols[alias];
            alias.place == symbol.place
                && program.import(alias).is_some_and(|(_, it)| it.elf.st_value.get(LE) == address)
        });
        self.places.extend(aliases.chain([id]).map(|alias| (alias, (synthetic, offset))));
        let chunk = Chunk::Synthetic(synthetic, 0);
        Ok(Some(DynamicRelocation { kind: DynamicKind::Copy, chunk, offset, symbol: Some(id), addend: 0 }))
    }
}
