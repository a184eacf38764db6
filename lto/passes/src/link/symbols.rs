//! Gives every global of every module its id in the program; those of one name share one.
//!
//! The linker has resolved the names already, so this only carries its answers over. A first sweep joins, for each
//! name, what the resolutions of all inputs say. A second gives each record its id, and takes the definition of the
//! prevailing input. A third, with every definition known, adds the ids that no record has: private copies of
//! overridden definitions, and local aliases. Each id thus has at most one record that defines it. No body is read,
//! and ids follow the order of the inputs.

use super::unit::Unit;
use crate::engine::Origin;
use ingot_bitcode::ir::{GlobalId, Linkage, UnnamedAddr, Visibility};
use ingot_bitcode::read::GlobalRecord;
use ingot_bitcode::stable::Fingerprint;
use ingot_bitcode::symtab::Resolution;
use ingot_lto_interface::Input;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

#[derive(Default)]
pub struct Symbols<'a> {
    pub entries: Vec<Entry>,
    /// For each unit, the id of each of its globals.
    pub ids: Vec<Vec<GlobalId>>,
    /// The copy of each overridden definition that may have to live on, by unit and index.
    pub private_copies: FxHashMap<Origin, GlobalId>,
    by_name: FxHashMap<Cow<'a, [u8]>, GlobalId>,
}

/// All that the modules and the linker say about one global.
#[derive(Clone, Default)]
pub struct Entry {
    /// The unit and index of the prevailing definition, or else of the first mention.
    pub record: Option<Origin>,
    pub defined: bool,
    /// Every tentative definition of the name.
    pub commons: Vec<Origin>,
    /// Every mention, if no module defines it. The first is `record`.
    pub mentions: Vec<Origin>,
    pub resolution: Resolution,
    /// Some file has a definition that has lost, and that need not mean the same.
    pub has_lost_definition: bool,
    /// Some file other than the one that defines it takes it for a constant.
    pub is_declared_constant: bool,
    /// The bitcode defines it, and some file's `.symver` sends that file's uses to another version.
    pub is_rebound: bool,
    pub strongly_referenced: bool,
    pub visibility: Visibility,
    /// The least that any module promises about the address.
    pub unnamed_addr: Option<UnnamedAddr>,
    /// It is an overridden definition, which lives on as a local because an alias names it or its assembly defines a
    /// label.
    pub is_private_copy: bool,
    /// The private copy that this alias or ifunc must name instead of the symbol.
    pub own_target: Option<GlobalId>,
    /// What this function's own file may have to call it by.
    pub local_alias: Option<GlobalId>,
    /// It is the local alias of this function.
    pub alias_of: Option<GlobalId>,
    prevailing_input: Option<usize>,
    /// The prevailing definition is in an input that is compiled by itself.
    prevails_apart: bool,
}

impl Entry {
    pub fn is_needed_outside(&self) -> bool {
        self.resolution.visible_to_native || self.resolution.exported || self.resolution.redefined
    }

    pub fn is_defined_in(&self, unit: u32) -> bool {
        self.defined && self.record.is_some_and(|(defining, _)| defining == unit)
    }

    /// Names the global in a way that edits elsewhere leave alone.
    pub(super) fn fingerprint(&self, units: &[Unit<'_>], literal: Option<u32>) -> Fingerprint {
        let Some((unit, index)) = self.record else { return Fingerprint::default() };
        let unit = &units[unit as usize];
        let record = &unit.outline.globals[index as usize];
        let module = Fingerprint(unit.identity);
        if let Some(number) = literal {
            module.with(b"literal").with(&number.to_le_bytes())
        } else if self.alias_of.is_some() {
            module.with(record.name).with(b"alias")
        } else if record.name.is_empty() {
            module.with(&[]).with(&index.to_le_bytes())
        } else if belongs_to_module(record) || self.is_private_copy {
            module.with(record.name)
        } else {
            Fingerprint::of_bytes(&unit.outline.symbol_name(record))
        }
    }

    fn mention(&mut self, input: usize, record: &GlobalRecord<'_>, place: Origin) {
        let is_own = belongs_to_module(record);
        let defines = record.is_emitted();
        if defines && !self.defined && (is_own || self.prevailing_input == Some(input)) {
            self.record = Some(place);
            self.defined = true;
        }
        // That input may inline its copy of an inline function and drop it, so the program keeps one of its own.
        if defines
            && !self.defined
            && self.prevails_apart
            && (record.linkage.is_odr() || record.linkage == Linkage::LinkOnce)
        {
            self.record = Some(place);
            self.defined = true;
            self.resolution.final_definition = false;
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
        let mut symbols = Self::default();
        for (index, input) in inputs.iter().enumerate() {
            symbols.add_resolutions(index, input, opaque[index]);
        }
        for (number, unit) in (0..).zip(units) {
            symbols.assign_ids(number, unit);
        }
        for (number, unit) in (0..).zip(units) {
            symbols.compare_mentions(number, unit);
            symbols.keep_overridden_targets(number, unit);
            symbols.keep_overridden_definers(number, unit);
            symbols.add_local_aliases(number, unit);
        }
        symbols
    }

    fn add_resolutions(&mut self, index: usize, input: &'a Input<'a>, is_opaque: bool) {
        for (symbol, resolution) in input.table.symbols.iter().zip(input.resolutions) {
            let id = self.named(Cow::Borrowed(&symbol.name));
            let entry = &mut self.entries[id.index()];
            // `-fsanitize=alloc-token` sends allocations to these only in the code generator.
            let is_called_late = symbol.name.starts_with(b"__alloc_token_");
            if resolution.prevailing {
                entry.prevailing_input = Some(index);
                entry.prevails_apart = is_opaque;
            }
            entry.resolution.final_definition |= resolution.final_definition;
            entry.resolution.visible_to_native |= resolution.visible_to_native || is_opaque || is_called_late;
            entry.resolution.exported |= resolution.exported;
            entry.resolution.redefined |= resolution.redefined;
            entry.resolution.undefined |= resolution.undefined;
            entry.resolution.overlaps |= resolution.overlaps;
        }
    }

    fn assign_ids(&mut self, number: u32, unit: &Unit<'a>) {
        let mut ids = Vec::with_capacity(unit.outline.globals.len());
        for (index, record) in (0..).zip(&unit.outline.globals) {
            let id = if belongs_to_module(record) {
                new_entry(&mut self.entries)
            } else {
                self.named(unit.outline.symbol_name(record))
            };
            self.entries[id.index()].mention(unit.input, record, (number, index));
            ids.push(id);
        }
        self.ids.push(ids);
    }

    /// Notes what a unit says of the symbols whose prevailing definitions it does not hold.
    fn compare_mentions(&mut self, number: u32, unit: &Unit<'_>) {
        for (index, record) in (0..).zip(&unit.outline.globals) {
            let entry = &mut self.entries[self.ids[number as usize][index as usize].index()];
            if !entry.defined {
                entry.mentions.push((number, index));
            } else if entry.record == Some((number, index)) {
                continue;
            }
            entry.has_lost_definition |= record.is_definition && !record.linkage.is_odr();
            entry.is_declared_constant |= unit.outline.is_constant(record);
        }
        for (_, name) in &unit.assembly.bindings {
            if let Some(id) = self.find(name) {
                self.entries[id.index()].is_rebound = self.entries[id.index()].defined;
            }
        }
    }

    /// An alias names a place in its own file, whichever definition of the target's name prevails.
    fn keep_overridden_targets(&mut self, number: u32, unit: &Unit<'_>) {
        let globals = &unit.outline.globals;
        let target_of = |index: u32| unit.outline.target(&globals[index as usize]);
        let aliases =
            (0..globals.len() as u32).filter(|&index| target_of(index).is_some() && self.prevails((number, index)));
        let mut pending: Vec<(u32, GlobalId)> = aliases.map(|index| (index, self.id((number, index)))).collect();
        while let Some((index, id)) = pending.pop() {
            let is_overridden =
                |&target: &u32| globals[target as usize].is_definition && !self.prevails((number, target));
            let Some(target) = target_of(index).filter(is_overridden) else { continue };
            let is_new = !self.private_copies.contains_key(&(number, target));
            let copy = self.private_copy((number, target));
            if is_new {
                pending.push((target, copy));
            }
            self.entries[id.index()].own_target = Some(copy);
        }
    }

    /// A name that nothing defines may be a label in a function that has lost.
    fn keep_overridden_definers(&mut self, number: u32, unit: &Unit<'_>) {
        if !self.ids[number as usize].iter().any(|id| self.entries[id.index()].resolution.undefined) {
            return;
        }
        for (index, record) in (0..).zip(&unit.outline.globals) {
            if record.is_function()
                && record.is_definition
                && !record.linkage.is_odr()
                && !self.prevails((number, index))
            {
                self.private_copy((number, index));
            }
        }
    }

    /// See [`super::local_calls`].
    fn add_local_aliases(&mut self, number: u32, unit: &Unit<'_>) {
        for (index, record) in (0..).zip(&unit.outline.globals) {
            let place = (number, index);
            let id = self.id(place);
            let Resolution { final_definition, redefined, .. } = self.entries[id.index()].resolution;
            let may_be_interposed = record.linkage == Linkage::External && !final_definition && !redefined;
            if may_be_interposed && record.is_function() && self.prevails(place) && unit.outline.is_dso_local(record) {
                let alias = new_entry(&mut self.entries);
                self.entries[alias.index()] =
                    Entry { record: Some(place), defined: true, alias_of: Some(id), ..Entry::default() };
                self.entries[id.index()].local_alias = Some(alias);
            }
        }
    }

    fn private_copy(&mut self, place: Origin) -> GlobalId {
        *self.private_copies.entry(place).or_insert_with(|| {
            let copy = new_entry(&mut self.entries);
            self.entries[copy.index()] =
                Entry { record: Some(place), defined: true, is_private_copy: true, ..Entry::default() };
            copy
        })
    }

    fn id(&self, (unit, index): Origin) -> GlobalId {
        self.ids[unit as usize][index as usize]
    }

    /// Whether a record is the definition that the link keeps.
    pub fn prevails(&self, place: Origin) -> bool {
        let entry = &self.entries[self.id(place).index()];
        entry.defined && entry.record == Some(place)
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

/// Whether a record is never joined with others of its name.
fn belongs_to_module(record: &GlobalRecord<'_>) -> bool {
    record.linkage.is_local() || record.linkage == Linkage::Appending
}

fn new_entry(entries: &mut Vec<Entry>) -> GlobalId {
    entries.push(Entry::default());
    GlobalId::new(entries.len() - 1)
}
