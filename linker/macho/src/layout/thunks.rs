//! Range-extension thunks, which ld64 calls branch islands, for arm64 code that spans more than a branch can.
//!
//! Each code section has a site for thunks at both ends and about every 64 MiB between. A branch that falls short goes
//! to a thunk at the nearest site, which jumps the rest of the way. That moves code, so the layout repeats.

use super::{Layout, OutputSection};
use crate::graph::{AtomId, Graph, Kind, Target};
use crate::target::Cpu;
use ingot_linker_common::aarch64::{BRANCH_RANGE, branch_reaches};
use rustc_hash::FxHashMap;

const SPACING: u64 = 1 << 26;

#[derive(Default)]
pub struct Thunks {
    /// The thunks for each target.
    known: FxHashMap<(Target, i64), Vec<AtomId>>,
}

impl Thunks {
    /// Returns whether it added any, after which the addresses are out of date.
    pub fn add(&mut self, graph: &mut Graph<'_>, layout: &mut Layout) -> bool {
        if graph.options.cpu != Cpu::Arm64 || branch_reaches(layout.base, layout.end.0) {
            return false;
        }
        let before = graph.atoms.len();
        for segment in 0..layout.segments.len() {
            for index in 0..layout.segments[segment].sections.len() {
                let mut section = std::mem::take(&mut layout.segments[segment].sections[index]);
                self.add_to_section(graph, layout, &mut section);
                layout.segments[segment].sections[index] = section;
            }
        }
        graph.atoms.len() != before
    }

    fn add_to_section(&mut self, graph: &mut Graph<'_>, layout: &mut Layout, section: &mut OutputSection) {
        let sites = sites(graph, layout, section);
        let mut added: Vec<(usize, AtomId)> = Vec::new();
        for &atom in &section.atoms {
            for index in 0..graph.atoms[atom].relocations.len() {
                let branch = graph.atoms[atom].relocations[index];
                let from = layout.addresses[atom] + u64::from(branch.offset);
                let to = layout.target_address(graph, branch.target).wrapping_add_signed(branch.addend);
                if branch.kind != Kind::Branch26 || branch_reaches(from, to) {
                    continue;
                }
                // With a margin, so that what later rounds add seldom pushes a thunk out of reach.
                let is_near = |address: u64| address.abs_diff(from) < BRANCH_RANGE - (1 << 20);
                let thunks = self.known.entry((branch.target, branch.addend)).or_default();
                let thunk = thunks.iter().copied().find(|&thunk| is_near(layout.addresses[thunk])).or_else(|| {
                    let &(position, address) =
                        sites.iter().min_by_key(|(_, at)| at.abs_diff(from)).filter(|(_, at)| is_near(*at))?;
                    let thunk = graph.add_thunk(section.id, branch.target, branch.addend);
                    layout.addresses.push(address);
                    thunks.push(thunk);
                    added.push((position, thunk));
                    Some(thunk)
                });
                // Without a site in reach, the branch is left to fail when it is written.
                if let Some(thunk) = thunk {
                    let branch = &mut graph.atoms[atom].relocations[index];
                    branch.target = thunk.into();
                    branch.addend = 0;
                }
            }
        }
        if !added.is_empty() {
            added.extend(section.atoms.iter().copied().enumerate());
            added.sort_by_key(|&(position, _)| position);
            section.atoms = added.into_iter().map(|(_, atom)| atom).collect();
            section.align = section.align.max(2);
        }
    }
}

/// The position among the section's atoms, and the address, of each site.
fn sites(graph: &Graph<'_>, layout: &Layout, section: &OutputSection) -> Vec<(usize, u64)> {
    let mut sites = vec![(0, section.address)];
    for (position, &atom) in section.atoms.iter().enumerate() {
        let start = layout.addresses[atom];
        if sites.last().is_some_and(|&(_, last)| start + graph.atoms[atom].size - last > SPACING) {
            sites.push((position, start));
        }
    }
    sites.push((section.atoms.len(), section.address + section.size));
    sites
}
