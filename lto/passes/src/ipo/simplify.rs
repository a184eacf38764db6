//! Runs the scalar passes on the functions in which they may find something new.

use crate::engine::{Definition, Program, Transform, View};
use crate::scalar;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::GlobalId;

/// Simplifies each function that is new, or that uses a global about which more is known than last time.
pub fn simplify_functions(program: &mut Program<'_>, session: &mut Session<'_>) {
    let mut functions = program.functions();
    functions.retain(|&id| program.is_transparent(id));
    let changed = session.transform(program, &functions, |program, id| {
        let uses_dirty = program.summary(id)?.references().any(|used| program.untracked(used).is_dirty);
        (uses_dirty || !program.is_simplified(id)).then_some(Simplify)
    });
    for id in functions {
        program.mark_simplified(id);
    }
    for id in program.ids() {
        program.untracked_mut(id).is_dirty = false;
    }
    session.reporter.count("functions simplified", changed.len());
}

struct Simplify;

encodable!(struct Simplify);

impl Transform for Simplify {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, function: &mut Definition) -> Option<()> {
        scalar::simplify_if_possible(view, function).then_some(())
    }
}
