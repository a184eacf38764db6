//! Decides which output section each input section goes to: by a script's rules, or else by its name.

use super::Program;
use super::frames::Frames;
use super::section::{Role, Section};
use super::symbol::Place;
use crate::script::OutputDescription;
use ingot_linker_common::Pattern;
use ingot_linker_common::ids::{Id, SectionId};
use object::elf;
use rayon::prelude::*;

/// Stands for the rule of a section that none takes. It sorts after all others.
pub const NO_RULE: u32 = u32::MAX;

/// A section named one of these, alone or followed by a dot and more, goes to the output section of that name.
#[rustfmt::skip]
const FAMILIES: &[&str] = &[
    ".text", ".rodata", ".data.rel.ro", ".data", ".bss.rel.ro", ".bss", ".gcc_except_table", ".tdata", ".tbss",
    ".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors", ".ltext", ".lrodata", ".ldata", ".lbss",
    ".sdata", ".sbss", ".srodata", ".ARM.extab", ".ARM.exidx",
];
#[rustfmt::skip]
const DATA_FAMILIES: &[&str] = &[
    ".data.rel.ro.hot", ".data.rel.ro.unlikely", ".data.hot", ".data.unlikely", ".rodata.hot", ".rodata.unlikely",
    ".bss.hot", ".bss.unlikely",
];
const TEXT_FAMILIES: &[&str] =
    &[".text.hot", ".text.unknown", ".text.unlikely", ".text.startup", ".text.exit", ".text.split"];

impl<'a> Section<'a> {
    fn family(&self) -> &'a [u8] {
        match self.kind {
            elf::SHT_INIT_ARRAY => b".init_array",
            elf::SHT_FINI_ARRAY => b".fini_array",
            elf::SHT_PREINIT_ARRAY => b".preinit_array",
            _ if self.name == b"COMMON" => b".bss",
            _ => self.first_of(FAMILIES).unwrap_or(self.name),
        }
    }

    fn first_of(&self, families: &[&'static str]) -> Option<&'static [u8]> {
        families.iter().find(|family| self.is_named(family)).map(|family| family.as_bytes())
    }
}

impl<'a> Program<'a> {
    pub fn rule_of(&self, section: SectionId) -> u32 {
        self.rules.get(section.index()).copied().unwrap_or(NO_RULE)
    }

    /// The name of its output section, if no rule takes it.
    pub fn output_name(&self, section: &Section<'a>) -> &'a [u8] {
        if self.options.relocatable {
            return section.name;
        }
        let text_families = if self.options.keep_text_prefixes { TEXT_FAMILIES } else { &[] };
        let data_families = if self.options.keep_data_prefixes { DATA_FAMILIES } else { &[] };
        section.first_of(text_families).or_else(|| section.first_of(data_families)).unwrap_or_else(|| section.family())
    }

    /// Whether `--unique` gives it an output section of its own, if no rule takes it.
    pub fn is_unique(&self, section: &Section<'a>) -> bool {
        let options = self.options;
        let is_match = |glob: &Vec<u8>| Pattern::new(glob, false, false).is_ok_and(|it| it.matches(section.name));
        let is_orphan = || {
            let name = self.output_name(section);
            let is_known = FAMILIES.iter().chain(&[".init", ".fini"]).any(|family| family.as_bytes() == name);
            section.has(elf::SHF_ALLOC) && !is_known
        };
        options.unique_orphans && is_orphan() || options.unique_sections.iter().any(is_match)
    }

    /// The description of the output section that takes a section by this rule, or failing that by this name.
    pub fn description_for(&self, rule: u32, name: &[u8]) -> Option<usize> {
        let script = self.resolved.script();
        let by_name = || self.descriptions().find(|(_, output)| output.name == name).map(|(index, _)| index);
        script.rules.get(rule as usize).map(|rule| rule.output).or_else(by_name)
    }

    /// Those whose `ONLY_IF` holds.
    pub fn descriptions(&self) -> impl Iterator<Item = (usize, &'a OutputDescription<'a>)> {
        self.resolved.script().outputs.iter().enumerate().filter(|(index, _)| !self.disabled_outputs.contains(index))
    }

    /// The rule for a section that the linker makes.
    pub fn rule_for_own(&self, name: &[u8], flags: u32) -> u32 {
        self.resolved.script().rule_for(None, name, flags, &self.disabled_outputs).unwrap_or(NO_RULE)
    }

    pub fn discards(&self, rule: u32) -> bool {
        let script = self.resolved.script();
        script.rules.get(rule as usize).is_some_and(|rule| script.outputs[rule.output].discards())
    }

    pub(super) fn apply_rules(&mut self) {
        let script = self.resolved.script();
        if script.rules.is_empty() {
            return;
        }
        let names_files = script.rules.iter().any(|rule| rule.names_files());
        loop {
            let ids = (0..self.sections.len()).into_par_iter().map(SectionId::at);
            self.rules = ids.map(|id| self.find_rule(id, names_files).unwrap_or(NO_RULE)).collect();
            let is_writable = |output: usize| {
                let writable = self.sections.iter().zip(&self.rules).filter(|(section, _)| section.has(elf::SHF_WRITE));
                writable.filter_map(|(_, &rule)| script.rules.get(rule as usize)).any(|rule| rule.output == output)
            };
            let broken =
                self.descriptions().find(|&(index, it)| it.only_if_writable.is_some_and(|it| it != is_writable(index)));
            let Some((index, _)) = broken else { break };
            self.disabled_outputs.push(index);
        }
        let discards_frames = self.discards(self.rule_for_own(b".eh_frame", elf::SHF_ALLOC));
        for id in self.sections.ids() {
            let rule = self.rule_of(id);
            if self.discards(rule) {
                self.discard(id);
            } else if self.options.gc_sections && script.rules.get(rule as usize).is_some_and(|rule| rule.keep) {
                self.sections[id].flags |= elf::SHF_GNU_RETAIN;
            }
            if discards_frames {
                self.sections[id].frames = 0..0;
            }
        }
        if discards_frames {
            for object in self.objects.iter_mut() {
                object.frames = Frames::default();
            }
        }
        for symbol in self.symbols.iter_mut() {
            if matches!(symbol.place, Place::Section(section) if self.sections[section].role == Role::Discarded) {
                symbol.place = Place::Discarded;
            }
        }
    }

    fn find_rule(&self, id: SectionId, names_files: bool) -> Option<u32> {
        let section = &self.sections[id];
        let resolved = self.resolved;
        if section.role != Role::Content || self.options.relocatable && self.is_tied(id) {
            return None;
        }
        let file = if names_files { self.origin_for_rules(id) } else { None };
        let origin = file.map(|file| &resolved.files[file].origin);
        let script = resolved.script();
        if self.object_of(section).is_some_and(|object| resolved.bindings[object.file].compiled.is_some()) {
            script.rule_for_compiled(origin, section.name, section.family(), section.flags, &self.disabled_outputs)
        } else {
            script.rule_for(origin, section.name, section.flags, &self.disabled_outputs)
        }
    }

    /// Whether it must stay a section of its own in an object, as part of a group or a description of another.
    pub fn is_tied(&self, id: SectionId) -> bool {
        self.sections[id].has(elf::SHF_GROUP | elf::SHF_LINK_ORDER)
    }

    fn discard(&mut self, id: SectionId) {
        self.sections[id].role = Role::Discarded;
        let Some(object) = self.sections[id].object.map(|object| &self.objects[object]) else { return };
        for dependent in object.dependents_of(id).filter(|&it| object.described_by(it) == Some(id)) {
            self.sections[dependent].role = Role::Discarded;
        }
    }
}
