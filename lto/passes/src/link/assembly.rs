//! Keeps assembly text together with what it names, and with the code that it governs.
//!
//! Without LTO, a file is one input to the assembler: any of its text sees the labels, macros and `.symver` lines of
//! the rest. Here a file is spread over partitions, so two things stand in for that. What shares a name with the text
//! is *pinned*: it is neither inlined nor merged, and all that a file has pinned goes into one partition. And the
//! `.symver` lines that choose versions for a file's references, its *version bindings*, go into every partition with
//! its code.

use super::assembly_text::{defined_by_inline_assembly, may_define};
use super::linker::Linker;
use super::live::Loaded;
use super::roots::mark_used;
use super::unit::{Outcome, all};
use crate::engine::{Program, UsedList};
use ingot_bitcode::ir::GlobalId;
use ingot_bitcode::symtab::{assembly_identifiers, assembly_statements};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

impl Linker<'_, '_> {
    /// Comes before any code is loaded.
    pub(super) fn tie_module_assembly(&self, program: &mut Program<'_>, unit: u32) {
        let assembly = &self.units[unit as usize].assembly;
        for id in self.named_in_assembly(unit, &assembly.code) {
            self.tie_to_assembly(program, unit, id, true);
        }
        for (line, name) in &assembly.bindings {
            self.bind_version(program, unit, line, name);
        }
        if assembly.pins_all {
            for &id in &self.symbols.ids[unit as usize] {
                program.facts_mut(id).pinned |= self.entry(id).is_defined_in(unit);
            }
        }
    }

    fn bind_version(&self, program: &mut Program<'_>, unit: u32, line: &[u8], name: &[u8]) {
        program.sources[unit as usize].version_bindings.extend(line.iter().chain(b"\n"));
        let Some(id) = self.symbols.find(name) else { return };
        program.facts_mut(id).is_confined = true;
        if self.entry(id).defined {
            mark_used(program, id, UsedList::Compiler);
        }
    }

    /// The globals whose names occur in assembly text of a unit. Most words are mnemonics, and match nothing.
    pub(super) fn named_in_assembly(&self, unit: u32, text: &[u8]) -> Vec<GlobalId> {
        let all = assembly_identifiers(text).filter_map(|word| self.find_from(unit, word));
        all.filter(|&id| self.entry(id).record.is_some()).collect()
    }

    /// The global that a name means in a unit.
    fn find_from(&self, unit: u32, name: &[u8]) -> Option<GlobalId> {
        let ids = &self.symbols.ids[unit as usize];
        let unit = &self.units[unit as usize];
        let locals = unit.locals.get_or_init(|| {
            let locals = unit.outline.globals.iter().zip(ids).filter(|(record, _)| record.linkage.is_local());
            locals.map(|(record, &id)| (unit.outline.symbol_name(record).into(), id)).collect()
        });
        locals.get(name).copied().or_else(|| self.symbols.find(name))
    }

    /// Keeps a global that assembly text names, under that name. Returns whether the text must be in the same
    /// object, as it must for a local. Text that `defines` names may also alias, version or itself define this one.
    pub(super) fn tie_to_assembly(&self, program: &mut Program<'_>, unit: u32, id: GlobalId, defines: bool) -> bool {
        let entry = self.entry(id);
        let Some(place @ (owner, _)) = entry.record else { return false };
        let pinned = self.record(place).linkage.is_local() || defines && (owner == unit || !entry.defined);
        program.facts_mut(id).pinned |= pinned;
        if entry.defined {
            mark_used(program, id, UsedList::Compiler);
        }
        pinned
    }

    /// Decodes the unused functions of each file that uses a name without a definition. Returns those whose assembly
    /// defines one, and leaves all in `decoded`.
    pub(super) fn find_unused_definers(
        &self,
        program: &Program<'_>,
        decoded: &mut FxHashMap<GlobalId, Loaded>,
    ) -> Outcome<Vec<GlobalId>> {
        let is_missing = |id: GlobalId| {
            let entry = self.entry(id);
            program.facts(id).live && entry.resolution.undefined && entry.strongly_referenced
        };
        let missing = program.ids().filter(|&id| is_missing(id));
        let units: BTreeSet<u32> = missing.flat_map(|id| &self.entry(id).mentions).map(|&(unit, _)| unit).collect();
        let mut unused = Vec::new();
        for unit in units {
            for (index, &id) in (0..).zip(&self.symbols.ids[unit as usize]) {
                let record = self.record((unit, index));
                let own = if self.symbols.prevails((unit, index)) {
                    Some(id)
                } else {
                    self.symbols.private_copies.get(&(unit, index)).copied()
                };
                if record.is_function()
                    && !record.linkage.is_odr()
                    && let Some(id) = own
                    && !program.facts(id).live
                {
                    unused.push(id);
                }
            }
        }
        let loaded = all(unused.par_iter().map(|&id| self.load_one(program, id)))?;
        decoded.extend(unused.iter().copied().zip(loaded));
        unused.retain(|id| {
            let text = decoded[id].summary().and_then(|summary| summary.assembly.as_deref());
            let names = defined_by_inline_assembly(text.unwrap_or_default());
            names.into_iter().filter_map(|name| self.symbols.find(name)).any(is_missing)
        });
        Ok(unused)
    }

    /// Pins each function whose inline assembly defines a name, and the users of that name in its file.
    pub(super) fn tie_inline_assembly(&self, program: &mut Program<'_>) {
        // A label in PTX belongs to the braces round it, and a GPU's program is one partition anyway.
        if program.is_for_gpu() {
            return;
        }
        let mut texts: BTreeMap<u32, Vec<(GlobalId, Vec<u8>)>> = BTreeMap::new();
        for id in program.live() {
            if let Some(text) = program.inline_assembly(id) {
                texts.entry(program.origin(id).0).or_default().push((id, text));
            }
        }
        for (unit, functions) in texts {
            let is_missing = |&&id: &&GlobalId| program.facts(id).live && self.entry(id).resolution.undefined;
            let missing = self.symbols.ids[unit as usize].iter().filter(is_missing);
            let missing: Vec<&[u8]> = missing.map(|&id| program.name(id)).collect();
            let mut names = FxHashSet::default();
            for (id, text) in &functions {
                let mut own = defined_by_inline_assembly(text);
                own.extend(missing.iter().copied().filter(|name| may_define(text, name)));
                let gives_versions = self.read_inline_versions(program, unit, text);
                if !own.is_empty() || gives_versions {
                    program.facts_mut(*id).pinned = true;
                    // Native code may use a label of a function that the bitcode ceases to call.
                    mark_used(program, *id, UsedList::Compiler);
                }
                names.extend(own);
            }
            if !names.is_empty() {
                self.pin_users(program, unit, &functions, &names);
            }
        }
    }

    /// Takes in the `.symver` lines of a function. Says whether one of them is for a definition.
    fn read_inline_versions(&self, program: &mut Program<'_>, unit: u32, text: &[u8]) -> bool {
        let mut is_for_definition = false;
        for line in assembly_statements(text) {
            let Some(name) = line.versioned_name() else { continue };
            let is_own = |&id: &GlobalId| self.entry(id).defined && program.origin(id).0 == unit;
            match self.find_from(unit, name).filter(is_own) {
                Some(id) => is_for_definition |= self.tie_to_assembly(program, unit, id, true),
                None if line.sets_default_version() => is_for_definition = true,
                None => self.bind_version(program, unit, line.text, name),
            }
        }
        is_for_definition
    }

    fn pin_users(
        &self,
        program: &mut Program<'_>,
        unit: u32,
        functions: &[(GlobalId, Vec<u8>)],
        names: &FxHashSet<&[u8]>,
    ) {
        for (id, text) in functions {
            program.facts_mut(*id).pinned |= assembly_identifiers(text).any(|word| names.contains(word));
        }
        let declared = names.iter().filter_map(|name| self.symbols.find(name));
        let is_defined_elsewhere = |id: GlobalId| self.entry(id).defined && program.origin(id).0 != unit;
        let labels: FxHashSet<GlobalId> =
            declared.filter(|&id| !self.entry(id).defined || is_defined_elsewhere(id)).collect();
        for &id in &self.symbols.ids[unit as usize] {
            if labels.contains(&id) && self.entry(id).defined {
                // In this file the name means the label, so no use of it may rely on that definition.
                let facts = program.facts_mut(id);
                facts.exact = false;
                facts.immutable = false;
                facts.is_confined = true;
                facts.root |= facts.live;
                continue;
            }
            let mut is_tied = labels.contains(&id);
            if program.origin(id).0 == unit {
                program.for_each_reference(id, |used| is_tied |= labels.contains(&used));
            }
            program.facts_mut(id).pinned |= is_tied;
        }
    }
}
