//! Gives every global of every module its id in the program; those of one name share one.

use super::Unit;
use crate::Input;
use ingot_bitcode::ir::{GlobalId, Linkage, UnnamedAddr, Visibility};
use ingot_bitcode::read::GlobalRecord;
use ingot_bitcode::symtab::Resolution;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

pub struct Symbols<'a> {
    pub entries: Vec<Entry>,
    /// For each unit, the id of each of its globals.
    pub ids: Vec<Vec<GlobalId>>,
    by_name: FxHashMap<Cow<'a, [u8]>, GlobalId>,
}

/// All that the modules and the linker say about one global.
#[derive(Clone, Default)]
pub struct Entry {
    /// The unit and index of the prevailing definition, or else of the first mention.
    pub record: Option<(u32, u32)>,
    pub defined: bool,
    /// Every tentative definition of the name.
    pub commons: Vec<(u32, u32)>,
    pub resolution: Resolution,
    pub strongly_referenced: bool,
    pub visibility: Visibility,
    /// The least that any module promises about the address.
    pub unnamed_addr: Option<UnnamedAddr>,
    prevailing_input: Option<usize>,
}

impl Entry {
    pub fn is_needed_outside(&self) -> bool {
        self.resolution.visible_to_native || self.resolution.exported || self.resolution.redefined
    }

    fn mention(&mut self, input: usize, record: &GlobalRecord<'_>, place: (u32, u32)) {
        let is_own = record.linkage.is_local() || record.linkage == Linkage::Appending;
        let defines = record.is_definition && record.linkage != Linkage::AvailableExternally;
        if defines && !self.defined && (is_own || self.prevailing_input == Some(input)) {
            (self.record, self.defined) = (Some(place), true);
        }
        self.record.get_or_insert(place);
        if record.linkage == Linkage::Common {
            self.commons.push(place);
        }
        self.strongly_referenced |= record.linkage != Linkage::ExternalWeak;
        if self.visibility != Visibility::Hidden && record.visibility != Visibility::Default {
            self.visibility = record.visibility;
        }
        self.unnamed_addr = Some(match (self.unnamed_addr.unwrap_or(UnnamedAddr::Global), record.unnamed_addr) {
            (UnnamedAddr::None, _) | (_, UnnamedAddr::None) => UnnamedAddr::None,
            (UnnamedAddr::Global, UnnamedAddr::Global) => UnnamedAddr::Global,
            _ => UnnamedAddr::Local,
        });
    }
}

impl<'a> Symbols<'a> {
    pub fn merge(inputs: &'a [Input<'a>], opaque: &[bool], units: &[Unit<'a>]) -> Self {
        let mut symbols = Self { entries: Vec::new(), ids: Vec::new(), by_name: FxHashMap::default() };
        for (index, input) in inputs.iter().enumerate() {
            for (symbol, resolution) in input.table.symbols.iter().zip(input.resolutions) {
                let id = symbols.named(Cow::Borrowed(&symbol.name));
                let entry = &mut symbols.entries[id.index()];
                if resolution.prevailing {
                    entry.prevailing_input = Some(index);
                }
                entry.resolution.final_definition |= resolution.final_definition;
                entry.resolution.visible_to_native |= resolution.visible_to_native || opaque[index];
                entry.resolution.exported |= resolution.exported;
                entry.resolution.redefined |= resolution.redefined;
            }
        }
        for (number, unit) in (0..).zip(units) {
            let ids = (0..).zip(&unit.outline.globals).map(|(index, record)| {
                let id = match record.linkage.is_local() || record.linkage == Linkage::Appending {
                    true => new_entry(&mut symbols.entries),
                    false => symbols.named(unit.outline.symbol_name(record)),
                };
                symbols.entries[id.index()].mention(unit.input, record, (number, index));
                id
            });
            let ids = ids.collect();
            symbols.ids.push(ids);
        }
        symbols
    }

    pub fn declare(&mut self, name: &'static [u8]) -> GlobalId {
        self.named(name.into())
    }

    pub fn find(&self, name: &[u8]) -> Option<GlobalId> {
        self.by_name.get(name).copied()
    }

    fn named(&mut self, name: Cow<'a, [u8]>) -> GlobalId {
        *self.by_name.entry(name).or_insert_with(|| new_entry(&mut self.entries))
    }
}

fn new_entry(entries: &mut Vec<Entry>) -> GlobalId {
    entries.push(Entry::default());
    GlobalId::new(entries.len() - 1)
}
