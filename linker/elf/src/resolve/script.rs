//! What linker scripts and `--defsym` mean for resolution and for LTO: the symbols that they define, use and keep.

use super::Resolved;
use super::names::Definition;
use crate::script::{Assignment, Condition, Script};
use ingot_bitcode::symtab::{Visibility, is_runtime_function};
use ingot_linker_common::ids::FileId;
use object::elf;
use rustc_hash::FxHashMap;

/// The sections in which a compiler puts a definition that names none, with their flags.
const DEFAULT_SECTIONS: [(&str, u32); 4] = [
    (".text", elf::SHF_ALLOC | elf::SHF_EXECINSTR),
    (".rodata", elf::SHF_ALLOC),
    (".data", elf::SHF_ALLOC | elf::SHF_WRITE),
    (".bss", elf::SHF_ALLOC | elf::SHF_WRITE),
];

impl<'data> Resolved<'data> {
    pub fn script(&self) -> &Script<'data> {
        &self.loader.script
    }

    pub fn entry_name(&self) -> Option<&'data [u8]> {
        let options = self.options;
        let default = &b"_start"[..];
        let is_program = !options.shared && !options.relocatable;
        options.entry.as_deref().or(self.script().entry).or(is_program.then_some(default))
    }

    /// Unconditional assignments hold before any file is seen, so no archive member is loaded for their names.
    pub(super) fn apply_assignments(&mut self) {
        self.active_assignments = vec![false; self.script().assignments.len()];
        for index in 0..self.active_assignments.len() {
            if self.script().assignments[index].condition == Condition::Always {
                self.activate(index);
            }
        }
    }

    /// Loads what the script's expressions use, and applies the assignments whose condition has come true.
    /// Either may give the other more to do.
    pub(super) fn satisfy_script(&mut self) {
        let mut fresh = Vec::new();
        let mut waiting = FxHashMap::<_, Vec<usize>>::default();
        for (index, assignment) in self.script().assignments.iter().enumerate() {
            if self.active_assignments[index] {
                fresh.push(index)
            } else {
                waiting.entry(assignment.name).or_default().push(index)
            }
        }
        let mut needed = self.script().needed.clone();
        loop {
            let used = fresh.iter().flat_map(|&index| self.script().assignments[index].value.expression.symbols());
            let used: Vec<_> = used.chain(needed.drain(..)).collect();
            for &name in &used {
                let symbol = self.keep(name);
                self.names[symbol].referenced = true;
                self.want(symbol);
            }
            // Trying these first keeps a long chain of `PROVIDE`s linear.
            fresh = self.activate_those_that_apply(used.iter().filter_map(|name| waiting.get(name)).flatten().copied());
            if fresh.is_empty() {
                fresh = self.activate_those_that_apply(0..self.active_assignments.len());
            }
            if fresh.is_empty() {
                return;
            }
        }
    }

    fn activate_those_that_apply(&mut self, candidates: impl Iterator<Item = usize>) -> Vec<usize> {
        let may_gain_calls = !self.optimized && self.has_bitcode();
        let mut activated = Vec::new();
        for index in candidates {
            if !self.active_assignments[index] && self.applies(&self.script().assignments[index], may_gain_calls) {
                self.activate(index);
                activated.push(index);
            }
        }
        activated
    }

    fn applies(&self, assignment: &Assignment<'_>, may_gain_calls: bool) -> bool {
        let global = self.names.find(assignment.name).map(|symbol| &self.names[symbol]);
        let is_needed = match global {
            Some(global) if global.is_defined() || global.was_bitcode => return false,
            Some(global) if global.referenced || global.wanted => true,
            Some(global) if global.definition != Definition::None => false,
            _ => may_gain_calls && is_runtime_function(assignment.name),
        };
        is_needed || assignment.condition == Condition::IfUndefined
    }

    fn activate(&mut self, index: usize) {
        let Assignment { name, hidden, .. } = self.script().assignments[index];
        let symbol = self.keep(name);
        let global = &mut self.names[symbol];
        global.definition = Definition::Assigned(index as u32);
        global.redefined = true;
        global.restrict(if hidden { Visibility::Hidden } else { Visibility::Default });
        self.active_assignments[index] = true;
    }

    /// Whether `KEEP` applies to a section of this name in this file.
    fn keeps(&self, file: FileId, name: &[u8], flags: u32) -> bool {
        let rule = self.script().rule_for(Some(&self.files[file].origin), name, flags, &[]);
        rule.is_some_and(|rule| self.script().rules[rule as usize].keep)
    }

    /// The sections of bitcode files in which `KEEP` wants everything to survive LTO.
    pub(super) fn kept_sections(&self, sources: &[FileId]) -> Vec<&[u8]> {
        let mut names = Vec::new();
        if !self.script().has_keep() {
            return names;
        }
        for (file, bitcode) in self.bitcode_files(sources) {
            let sections = bitcode.definitions().iter().filter_map(|defined| defined.section.as_deref());
            let is_kept = |name| DEFAULT_SECTIONS.iter().any(|&(_, flags)| self.keeps(file, name, flags));
            names.extend(sections.filter(|name| is_kept(name)));
        }
        names
    }

    /// `KEEP` may also match the section that a global will get, as `.text.reset` does.
    pub(super) fn expose_kept_definitions(&mut self, sources: &[FileId]) {
        if !self.script().has_keep() {
            return;
        }
        let mut kept = Vec::new();
        for (file, bitcode) in self.bitcode_files(sources) {
            for defined in bitcode.definitions().iter().filter(|it| !it.is_local && it.section.is_none()) {
                let is_kept = DEFAULT_SECTIONS.iter().any(|&(family, flags)| {
                    let own = [family.as_bytes(), b".", &defined.name].concat();
                    self.keeps(file, &own, flags) || self.keeps(file, family.as_bytes(), flags)
                });
                if is_kept && let Some(symbol) = self.names.find(&defined.name) {
                    kept.push(symbol);
                }
            }
        }
        for symbol in kept {
            self.names[symbol].visible_to_native = true;
        }
    }
}
