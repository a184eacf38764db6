//! Removes the functions and data that other passes have left without users.
//!
//! It marks from the roots in parallel waves, and sweeps the rest. A comdat lives or dies as a whole.

use crate::engine::Program;
use crate::session::Session;
use ingot_bitcode::ir::{GlobalId, Name};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub fn remove_dead_globals(program: &mut Program<'_>, session: &mut Session<'_>) {
    let mut groups: FxHashMap<Name, Vec<GlobalId>> = FxHashMap::default();
    for id in program.live() {
        if let Some(comdat) = program.interface(id).comdat {
            groups.entry(comdat.name).or_default().push(id);
        }
    }
    let reached: Vec<AtomicBool> = program.ids().map(|_| AtomicBool::default()).collect();
    let is_new = |id: &GlobalId| !reached[id.index()].load(Relaxed) && !reached[id.index()].swap(true, Relaxed);
    let roots = program.live().filter(|&id| program.facts(id).root).chain(program.declared.globals());
    let mut wave: Vec<GlobalId> = roots.filter(is_new).collect();
    while !wave.is_empty() {
        let next = wave.par_iter().flat_map_iter(|&id| {
            let mut found = Vec::new();
            if let Some(comdat) = program.interface(id).comdat {
                found.extend(groups[&comdat.name].iter().copied().filter(is_new));
            }
            program.for_each_reference(id, |used| {
                if is_new(&used) {
                    found.push(used);
                }
            });
            found
        });
        wave = next.collect();
    }
    for id in program.live().filter(|id| !reached[id.index()].load(Relaxed)).collect::<Vec<_>>() {
        remove_global(program, session, id);
    }
}

/// Nothing that is alive may use it.
pub fn remove_global(program: &mut Program<'_>, session: &mut Session<'_>, id: GlobalId) {
    if program.interface(id).is_definition() {
        session.note_change(program, id, "definitions removed", "Removed", || {
            format!("removed {}", program.display_name(id))
        });
    }
    program.describe_by_value(id);
    program.remove(id);
}
