//! What a file says about all its code that no attribute of a function carries: its code model and its `.symver` lines.
//!
//! The zone that a linker script gives a definition counts as part of it.
//!
//! A partition has one such environment, and takes it from its files. So code must not move between environments, by
//! inlining or merging, and nor must an address that only its own environment is sure to reach.

use super::linker::Linker;
use crate::engine::{Program, Source};
use ingot_bitcode::ir::{GlobalId, Name};
use twox_hash::XxHash3_64;

/// As the `Code Model` flag numbers it. It is every target's default.
const SMALL: u64 = 1;

impl Linker<'_, '_> {
    /// In a partial link, the relocation model counts too.
    pub(super) fn assign_environments(&self, program: &mut Program<'_>, is_partial: bool) {
        let models: Vec<Model> = program.sources.iter().map(|source| Model::of(program, source, is_partial)).collect();
        let are_mixed = models.iter().any(|model| *model != models[0]);
        let mut environments = Vec::new();
        for (unit, model) in models.into_iter().enumerate() {
            let seed = model.code ^ u64::from(model.stays_pic) << 7 ^ model.large_data_threshold << 8;
            environments.push(XxHash3_64::oneshot_with_seed(seed, &program.sources[unit].version_bindings));
            if let Some(placement) = self.request.placements.get(program.sources[unit].input) {
                program.sources[unit].placement_class = placement.class;
            }
            if are_mixed && (model.code != SMALL || model.stays_pic) {
                for &id in &self.symbols.ids[unit] {
                    program.facts_mut(id).is_confined = true;
                }
            }
        }
        for id in program.live().collect::<Vec<_>>() {
            let entry = self.entry(id);
            if program.interface(id).is_definition() {
                let zone = self.zone(program, id);
                self.fix_section(program, id, zone);
                program.facts_mut(id).environment = environments[program.origin(id).0 as usize] ^ u64::from(zone);
            } else if entry.resolution.redefined
                && entry.mentions.iter().any(|&it| self.addresses_directly(program, it))
            {
                let is_always_direct = program.interface(id).dso_local;
                let facts = program.facts_mut(id);
                // A script may put a symbol anywhere, and a pointer in another file is the usual way to reach that far.
                facts.is_confined = true;
                facts.is_direct_unless_pic = !is_always_direct;
            }
        }
    }

    /// Code that is outlined or cloned from a function, or that turns out to be cold, would get another section's name.
    fn fix_section(&self, program: &mut Program<'_>, id: GlobalId, zone: u32) {
        let Some(placement) = self.request.placements.get(program.source(id).input) else { return };
        let global = program.interface(id);
        if zone != placement.default_zone && global.function().is_some() && global.section == Name::EMPTY {
            let name = program.source_name(id);
            let section = program.context.name([b".text.", name.strip_prefix(b"\x01").unwrap_or(name)].concat());
            program.interface_mut(id).section = section;
        }
    }

    fn zone(&self, program: &Program<'_>, id: GlobalId) -> u32 {
        let Some(placement) = self.request.placements.get(program.source(id).input) else { return 0 };
        let name = program.source_name(id);
        let name = name.strip_prefix(b"\x01").unwrap_or(name);
        match placement.zones.binary_search_by(|(known, _)| known[..].cmp(name)) {
            Ok(position) => placement.zones[position].1,
            // A constant that is merged with another file's would take that file's place.
            Err(_) if program.interface(id).function().is_none() => placement.class,
            Err(_) => 0,
        }
    }
}

/// How a file's code makes addresses.
#[derive(Clone, Copy, PartialEq)]
struct Model {
    code: u64,
    large_data_threshold: u64,
    stays_pic: bool,
}

impl Model {
    fn of(program: &Program<'_>, source: &Source, is_partial: bool) -> Self {
        let flag = |key| program.module_flag(source, key);
        let code = flag("Code Model").unwrap_or(SMALL);
        let large_data_threshold = if code == SMALL { 0 } else { flag("Large Data Threshold").unwrap_or(0) };
        Self { code, large_data_threshold, stays_pic: is_partial && flag("PIC Level").is_some() }
    }
}
