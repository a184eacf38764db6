//! Passes that need to see the whole program. Each gathers facts from all functions in parallel, decides on one
//! thread, and rewrites in parallel again.

mod arguments;
mod attributes;
mod constants;
mod dead;
mod merge;
mod nodes;
mod parameters;
mod structural_hash;
mod substitute;
mod type_tests;
mod variables;
mod virtual_tables;

pub use arguments::remove_dead_arguments;
pub use attributes::infer_attributes;
pub use constants::propagate_constants;
pub use dead::{remove_dead_globals, remove_global};
pub use merge::merge_identical;
pub use substitute::resolve_aliases;
pub use type_tests::{check_type_tests, lower_type_tests};
pub use variables::optimize_variables;

use crate::local;
use crate::program::Program;
use crate::session::Session;

/// Simplifies each function that is new, or that uses a global about which more is known than last time.
pub fn simplify_functions(program: &mut Program<'_>, session: &mut Session<'_>) {
    let functions = program.functions();
    let changed = session.revise(program, &functions, |program, id| {
        let digest = program.transparent_body(id).and(program.digest(id))?;
        if program.mark_simplified(id) && !digest.references().any(|used| program.facts(used).has_news) {
            return None;
        }
        let (revision, ()) = program.revise(id, (), |program, id, ()| {
            let mut function = program.whole(id);
            (local::simplify_if_possible(program, &mut function).then_some(function), ())
        });
        Some((revision?, ()))
    });
    changed.iter().for_each(|&(id, ())| _ = program.mark_simplified(id));
    program.facts.iter_mut().for_each(|facts| facts.has_news = false);
    session.reporter.count("functions simplified", changed.len());
}
