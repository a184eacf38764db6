//! Finds the atoms that stay, merges equal literals among them, and finds the dylibs that they need.
//!
//! Marking starts from the atoms that their retention keeps and from the globals that are needed outside. An atom of a
//! `live_support` section works the other way round, and stays if something that it refers to does. Marking one can
//! bring in others, so those atoms are tried again until none is added. Undefined symbols are checked afterwards, since
//! a reference from dead code is no error.

use super::Graph;
use super::atom::{AtomId, Place, Retention, State, Target};
use crate::input::DylibId;
use crate::options::Mode;
use crate::resolve::Definition;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::ids::SymbolId;
use rustc_hash::{FxHashMap, FxHashSet};

/// Ordinals are eight bits in the symbol table, and the last few have meanings of their own.
const MAX_DYLIBS: usize = 240;

impl Graph<'_> {
    pub fn mark_live(&mut self) -> Result<()> {
        let resolved = self.resolved;
        let strips = self.options.dead_strip;
        let least = if strips { Retention::Always } else { Retention::Ordinary };
        let atoms = self.atoms.entries().filter(|(_, atom)| atom.retention >= least).map(|(id, _)| id.into());
        let globals = resolved.globals.entries().filter(|(_, global)| {
            let is_header = global.definition == Definition::Synthetic && global.is_exported;
            global.is_required
                || is_header
                || resolved.is_needed_outside(global)
                || !strips && global.definition.file().is_some()
        });
        self.mark(atoms.chain(globals.map(|(id, _)| Target::Global(id))).collect());
        let mut supporters: Vec<AtomId> =
            self.atoms.ids().filter(|&id| self.atoms[id].retention == Retention::WithTargets).collect();
        loop {
            let is_kept =
                |(_, target)| matches!(self.place(target), Place::At(location) if self.is_kept(location.atom));
            let woken: Vec<_> =
                supporters.extract_if(.., |id| self.atoms[*id].targets().any(is_kept)).map(Target::from).collect();
            if woken.is_empty() {
                break;
            }
            self.mark(woken);
        }
        self.check_undefined()?;
        if !self.options.no_literal_merging {
            self.merge_literals();
        }
        Ok(())
    }

    fn mark(&mut self, mut pending: Vec<Target>) {
        while let Some(target) = pending.pop() {
            if let Target::Global(symbol) = target {
                self.is_used[symbol] = true;
            }
            if let Place::At(location) = self.place(target)
                && !self.is_kept(location.atom)
            {
                let atom = &mut self.atoms[location.atom];
                atom.state = State::Live;
                pending.extend(atom.targets().map(|(_, target)| target));
            }
        }
    }

    /// The first of equal literals stays, with the strictest alignment of them all.
    fn merge_literals(&mut self) {
        let mut firsts = FxHashMap::default();
        for id in self.atoms.ids() {
            let atom = &self.atoms[id];
            if atom.is_literal && atom.state == State::Live && atom.relocations.is_empty() {
                let first = *firsts.entry((atom.section, atom.data)).or_insert(id);
                let align = atom.align;
                if first != id {
                    self.atoms[id].state = State::Merged(first);
                    self.atoms[first].align = self.atoms[first].align.max(align);
                }
            }
        }
    }

    pub(super) fn choose_dylibs(&mut self) -> Result<()> {
        let dylibs = &self.resolved.inputs.dylibs;
        let used: FxHashSet<_> = self.imports().filter_map(|(_, dylib)| dylib).collect();
        let chosen = dylibs.entries().filter(|(id, dylib)| {
            let is_optional = self.options.dead_strip_dylibs || dylib.is_only_implicit();
            let is_wanted = used.contains(id) || !is_optional || dylib.is(Mode::Needed) || dylib.is(Mode::Reexport);
            // The loader refuses a program that does not lead to this one.
            (is_wanted || dylib.install_name == b"/usr/lib/libSystem.B.dylib") && !dylib.is(Mode::BundleLoader)
        });
        self.dylibs = chosen.map(|(id, _)| id).collect();
        if self.dylibs.len() > MAX_DYLIBS {
            let diagnostic = Diagnostic::new(format!("the output would load more than {MAX_DYLIBS} dylibs"));
            return Err(diagnostic.remedy("pass -dead_strip_dylibs").into());
        }
        Ok(())
    }

    /// The globals of other images that the output uses, each with its dylib if that is known.
    pub fn imports(&self) -> impl Iterator<Item = (SymbolId, Option<DylibId>)> {
        let used = self.resolved.globals.entries().filter(|&(symbol, _)| self.is_used[symbol]);
        used.filter_map(|(symbol, global)| match global.definition {
            Definition::Import(dylib, _) => Some((symbol, Some(dylib))),
            Definition::LookUp => Some((symbol, None)),
            _ => None,
        })
    }
}
