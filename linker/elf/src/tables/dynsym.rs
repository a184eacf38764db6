//! The dynamic symbol table: which symbols it holds, in what order, and under what names.

use super::dynstr::Strings;
use super::hash;
use super::slots::Slots;
use super::versions::Versions;
use crate::input::split_version;
use crate::program::Program;
use crate::prune::Libraries;
use crate::scan::Needs;
use ingot_linker_common::ids::{Id, SymbolId, Table};

#[derive(Default)]
pub struct DynamicSymbols {
    /// Each symbol after the null entry, with the offset of its name.
    pub symbols: Vec<(SymbolId, u32)>,
    /// The index of each global in the table; zero if it has none.
    pub indices: Table<SymbolId, u32>,
    pub strings: Strings,
    pub versions: Versions,
    pub gnu_hash: Vec<u8>,
    pub sysv_hash: Vec<u8>,
}

impl DynamicSymbols {
    pub fn new(
        program: &Program<'_>,
        libraries: &Libraries<'_>,
        needs: &[(SymbolId, Needs)],
        slots: &Slots,
        has_relr: bool,
    ) -> Self {
        let mut table = Self { indices: vec![0; program.globals().end].into(), ..Self::default() };
        if !program.is_dynamic {
            return table;
        }
        let name = |id: SymbolId| split_version(program.symbols[id].name).0;
        // The loader looks up only the symbols that have an address here, and needs those last, by bucket.
        let has_address = |id: SymbolId| {
            let symbol = &program.symbols[id];
            symbol.exported && symbol.is_defined()
                || symbol.preemptible && (slots.of(id).canonical || slots.copies.places.contains_key(&id))
        };
        let imports = needs.iter().map(|&(id, _)| id).filter(|&id| program.symbols[id].preemptible && !has_address(id));
        let mut order: Vec<SymbolId> = imports.collect();
        let exports = program.globals().map(SymbolId::at).filter(|&id| has_address(id));
        let mut exports: Vec<(u32, SymbolId)> = exports.map(|id| (object::elf::gnu_hash(name(id)), id)).collect();
        if program.options.gnu_hash {
            table.gnu_hash = hash::gnu_table(&mut exports, order.len() as u32 + 1, program.format.word);
        }
        order.extend(exports.into_iter().map(|(_, id)| id));
        if program.options.sysv_hash {
            table.sysv_hash = hash::sysv_table(order.iter().map(|&id| name(id)));
        }

        table.strings.append(b"");
        for (index, &id) in (1..).zip(&order) {
            table.indices[id] = index;
            table.symbols.push((id, table.strings.append(name(id))));
        }
        table.versions = Versions::new(program, libraries, &order, &mut table.strings, has_relr);
        table
    }
}
