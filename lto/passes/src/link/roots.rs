//! The globals that must stay whether or not any code uses them.

use super::linker::Linker;
use super::unit::Outcome;
use crate::engine::{Origin, Program, UsedList};
use ingot_bitcode::Error;
use ingot_bitcode::ir::{ConstId, GlobalId, Linkage};
use rustc_hash::FxHashSet;

/// The loader or the start-up code finds these sections by name, with no reference to them.
const KEPT_SECTIONS: [&str; 8] =
    [".init", ".fini", ".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors", ".note"];

impl Linker<'_, '_> {
    pub(super) fn find_roots(&self, program: &mut Program<'_>) -> Outcome<Vec<GlobalId>> {
        for (id, entry) in program.ids().zip(&self.symbols.entries) {
            if entry.defined && entry.is_needed_outside() {
                program.facts_mut(id).root = true;
            }
        }
        for (number, unit) in (0..).zip(self.units) {
            for (index, record) in (0..).zip(&unit.outline.globals) {
                let id = self.symbols.ids[number as usize][index as usize];
                if record.linkage == Linkage::Appending {
                    self.read_list(program, record.name, (number, index))?;
                } else if self.is_kept(number, id)
                    && unit.outline.section(record).is_some_and(|s| self.keeps_section(s))
                {
                    mark_used(program, id, UsedList::Compiler);
                }
            }
            self.tie_module_assembly(program, number);
        }
        let roots = program.ids().filter(|&id| program.facts(id).root);
        Ok(roots.chain(program.declared.globals()).collect())
    }

    /// Whether the link keeps this unit's definition of a global.
    fn is_kept(&self, unit: u32, id: GlobalId) -> bool {
        let entry = &self.symbols.entries[id.index()];
        let Some((_, index)) = entry.record.filter(|&(owner, _)| entry.defined && owner == unit) else { return false };
        let unit = &self.units[unit as usize];
        let Some(comdat) = unit.outline.globals[index as usize].comdat else { return true };
        let find_lost = || {
            let input = &self.request.inputs[unit.input];
            let comdats = input.table.comdats.iter().zip(input.comdats_kept);
            let lost: FxHashSet<&[u8]> = comdats.filter(|(_, kept)| !**kept).map(|(name, _)| &name[..]).collect();
            unit.outline.comdats.iter().map(|(name, _)| lost.contains(name)).collect()
        };
        // A non-local definition that prevails is in a kept group; only locals need the search.
        !unit.outline.globals[index as usize].linkage.is_local()
            || !unit.lost_comdats.get_or_init(find_lost)[comdat as usize]
    }

    fn keeps_section(&self, section: &[u8]) -> bool {
        let is_or_under = |kept: &str| matches!(section.strip_prefix(kept.as_bytes()), Some([] | [b'.', ..]));
        self.request.bounded_sections.contains(&section) || KEPT_SECTIONS.into_iter().any(is_or_under)
    }

    /// Takes in one of the arrays through which a module names its constructors and its kept globals.
    fn read_list(&self, program: &mut Program<'_>, name: &[u8], place: Origin) -> Outcome<()> {
        let context = program.context;
        let members = |list: ConstId| context.constant(list).kind.operands();
        let global_in = |constant| {
            let mut found = None;
            context.for_each_global_in(constant, |id| found = Some(id));
            found
        };
        for &member in self.read_global(place)?.initializer().map_or(&[][..], members) {
            match (name, members(member)) {
                (b"llvm.used" | b"llvm.compiler.used", _) => {
                    let list = if name == b"llvm.used" { UsedList::Linker } else { UsedList::Compiler };
                    if let Some(id) = global_in(member).filter(|&id| self.is_kept(place.0, id)) {
                        mark_used(program, id, list);
                    }
                }
                (b"llvm.global_ctors" | b"llvm.global_dtors", &[priority, function, key]) => {
                    // An entry with a key belongs to that global, and goes if another copy of it prevails.
                    if let Some(id) = global_in(function)
                        && global_in(key).is_none_or(|key| self.is_kept(place.0, key))
                    {
                        program.facts_mut(id).root = true;
                        let is_constructor = name.ends_with(b"ctors");
                        let list = if is_constructor { &mut program.constructors } else { &mut program.destructors };
                        list.push((priority, function));
                    }
                }
                (b"llvm.global_ctors" | b"llvm.global_dtors" | b"llvm.global.annotations", _) => {}
                _ => {
                    let what = format!("the appending global {}", String::from_utf8_lossy(name));
                    return Err(self.failure(place.0, Error::Unsupported(what.into())));
                }
            }
        }
        Ok(())
    }
}

pub fn mark_used(program: &mut Program<'_>, id: GlobalId, list: UsedList) {
    let facts = program.facts_mut(id);
    facts.root = true;
    facts.used = facts.used.max(Some(list));
}
