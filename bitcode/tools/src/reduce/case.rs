//! What is being reduced, and how a reduction learns what to drop.

use crate::output::Form;
use ingot_bitcode::ir::{Context, Global, GlobalId, Module};
use rustc_hash::FxHashSet;

/// A module and a list of passes, to be made smaller.
#[derive(Clone)]
pub struct Case {
    pub module: Module,
    /// Globals keep their ids, so these are left out only when the module is written.
    pub gone: FxHashSet<GlobalId>,
    pub passes: Vec<&'static str>,
}

impl Case {
    pub fn globals(&self) -> Vec<(GlobalId, &Global)> {
        self.module.ids().zip(&self.module.globals).filter(|(id, _)| !self.gone.contains(id)).collect()
    }

    pub fn encode(&self, context: &Context, form: Form) -> Vec<u8> {
        form.encode(context, &self.module.header, self.globals())
    }
}

/// Says, for one thing after another, whether it is to go.
pub struct Picker<'a> {
    pub dropped: &'a [bool],
    pub asked: usize,
}

impl Picker<'_> {
    pub fn drops(&mut self) -> bool {
        self.asked += 1;
        self.dropped.get(self.asked - 1) == Some(&true)
    }
}
