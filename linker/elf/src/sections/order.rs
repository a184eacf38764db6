//! The order of the input sections within an output section.

use super::{call_graph, clusters};
use crate::program::{Place, Program, Section, temperature, without_suffix};
use crate::prune::Kept;
use crate::script::Sort;
use ingot_diagnostics::{Reporter, Result};
use ingot_linker_common::Pattern;
use ingot_linker_common::ids::SectionId;
use object::elf;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::cmp::{Ordering, Reverse};
use twox_hash::XxHash3_64;

/// The positions of the sections that come first: those of `--symbol-ordering-file`, and then those of the call graph.
pub struct Order(FxHashMap<SectionId, usize>);

impl Order {
    pub fn new(program: &Program<'_>, kept: &Kept, reporter: &Reporter) -> Result<Self> {
        let mut positions = listed_positions(program, kept, reporter)?;
        let edges = call_graph::edges(program, kept, reporter)?;
        let called = clusters::order(&edges, |id| program.sections[id].size);
        for (position, section) in (program.resolved.symbol_order.len()..).zip(called) {
            positions.entry(section).or_insert(position);
        }
        Ok(Self(positions))
    }

    pub fn sort(&self, program: &Program<'_>, output: &[u8], is_described: bool, members: &mut [SectionId]) {
        let sections = &program.sections;
        let position = |id: SectionId| self.0.get(&id).copied().unwrap_or(usize::MAX);
        match if is_described { b"" } else { output } {
            b".text" => members.par_sort_by_cached_key(|&id| temperature(&sections[id])),
            b".init_array" | b".fini_array" => return members.sort_by_cached_key(|&id| priority(&sections[id])),
            // No program may depend on the order of constants, and this one leaves the least padding.
            b".rodata" | b".data.rel.ro" => members.par_sort_by_cached_key(|&id| Reverse(sections[id].alignment_log2)),
            _ if members.iter().any(|&id| sections[id].has(elf::SHF_LINK_ORDER)) => members.sort_by_cached_key(|&id| {
                let described = program.object_of(&sections[id]).and_then(|object| object.described_by(id));
                described.map(|it| (program.rule_of(it), position(it), temperature(&sections[it]), it))
            }),
            _ => {}
        }
        if !matches!(output, b".init" | b".fini") {
            shuffle(program, members);
        }
        if !self.0.is_empty() && !matches!(output, b".init" | b".fini") {
            members.sort_by_key(|&id| position(id));
        }
        if is_described {
            members
                .sort_by(|&a, &b| program.rule_of(a).cmp(&program.rule_of(b)).then_with(|| within_rule(program, a, b)));
        }
    }
}

/// `--shuffle-sections`: the members that match trade places among themselves.
fn shuffle(program: &Program<'_>, members: &mut [SectionId]) {
    for &(ref glob, seed) in &program.options.shuffled_sections {
        let Ok(pattern) = Pattern::new(glob, false, false) else { continue };
        let places: Vec<usize> =
            (0..members.len()).filter(|&place| pattern.matches(program.sections[members[place]].name)).collect();
        let mut chosen: Vec<SectionId> = places.iter().map(|&place| members[place]).collect();
        if seed == -1 {
            chosen.reverse();
        } else {
            chosen.sort_by_cached_key(|id| XxHash3_64::oneshot_with_seed(seed as u64, &id.0.to_le_bytes()));
        }
        for (place, id) in places.into_iter().zip(chosen) {
            members[place] = id;
        }
    }
}

/// The position in `--symbol-ordering-file` of the first symbol of each section that it names.
fn listed_positions(program: &Program<'_>, kept: &Kept, reporter: &Reporter) -> Result<FxHashMap<SectionId, usize>> {
    let listed = &program.resolved.symbol_order;
    let mut positions = FxHashMap::default();
    if listed.is_empty() {
        return Ok(positions);
    }
    let wanted: FxHashMap<&[u8], usize> =
        listed.iter().enumerate().rev().map(|(at, &it)| (without_suffix(it), at)).collect();
    let mut found = vec![false; listed.len()];
    for symbol in program.symbols.iter() {
        let Some(&position) = wanted.get(without_suffix(symbol.name)) else { continue };
        if let Place::Section(section) = symbol.place {
            found[position] = true;
            let best = positions.entry(kept.leaders[section]).or_insert(position);
            *best = position.min(*best);
        }
    }
    let missing = listed.iter().map(|name| without_suffix(name)).filter(|name| !found[wanted[name]]);
    call_graph::report_missing(program, missing.collect(), reporter)?;
    Ok(positions)
}

fn within_rule(program: &Program<'_>, a: SectionId, b: SectionId) -> Ordering {
    let Some(rule) = program.resolved.script().rules.get(program.rule_of(a) as usize) else { return Ordering::Equal };
    let file = |id| program.origin(id).map(|file| program.resolved.files[file].name());
    let first = &program.sections[a];
    let second = &program.sections[b];
    let keys = rule.sort.iter().chain(&program.options.section_sort).take_while(|&&key| key != Sort::Never);
    keys.fold(Ordering::Equal, |order, key| {
        order.then_with(|| match key {
            Sort::File => file(a).cmp(&file(b)),
            Sort::Alignment => second.alignment_log2.cmp(&first.alignment_log2),
            Sort::Priority => priority(first).cmp(&priority(second)),
            Sort::Name | Sort::Never => first.name.cmp(second.name),
        })
    })
}

/// Lower numbers run first, and constructors without one run last.
fn priority(section: &Section<'_>) -> u32 {
    let suffix = section.name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    match str::from_utf8(suffix).ok().and_then(|digits| digits.parse::<u32>().ok()) {
        Some(number) if section.is_named(".ctors") || section.is_named(".dtors") => 65535_u32.saturating_sub(number),
        Some(number) => number,
        None => u32::MAX,
    }
}
