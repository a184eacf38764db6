//! What a file says about all its code that no attribute of a function carries: its code model and its `.symver` lines.
//!
//! A partition has one such environment, and takes it from its files. So code must not move between environments, by
//! inlining or merging, and nor must an address that only its own environment is sure to reach.

use super::Linker;
use crate::program::{Program, Source};
use twox_hash::XxHash3_64;

/// As the `Code Model` flag numbers it. It is every target's default.
const SMALL: u64 = 1;

impl Linker<'_, '_> {
    pub(super) fn assign_environments(&self, program: &mut Program<'_>) {
        let models: Vec<_> = program.sources.iter().map(|source| code_model(program, source)).collect();
        let are_mixed = models.iter().any(|model| *model != models[0]);
        let mut environments = Vec::new();
        for (unit, (model, threshold)) in models.into_iter().enumerate() {
            let bindings = &program.sources[unit].version_bindings;
            environments.push(XxHash3_64::oneshot_with_seed(model ^ threshold << 8, bindings));
            if are_mixed && model != SMALL {
                for &id in &self.symbols.ids[unit] {
                    program.facts_mut(id).is_confined = true;
                }
            }
        }
        for id in program.live().collect::<Vec<_>>() {
            let global = &program[id];
            let is_definition = global.is_definition();
            // A script may put a symbol anywhere, and a pointer to it in another file is the usual way to reach that far.
            let may_be_far = !is_definition && global.dso_local && self.entry(id).resolution.redefined;
            let facts = program.facts_mut(id);
            facts.is_confined |= may_be_far;
            if is_definition {
                facts.environment = environments[facts.origin.0 as usize];
            }
        }
    }
}

/// The model, and the size from which data is large in it.
fn code_model(program: &Program<'_>, source: &Source) -> (u64, u64) {
    match program.module_flag(source, "Code Model") {
        None | Some(SMALL) => (SMALL, 0),
        Some(model) => (model, program.module_flag(source, "Large Data Threshold").unwrap_or(0)),
    }
}
