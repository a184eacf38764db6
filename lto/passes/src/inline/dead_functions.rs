//! Removes each function as soon as its last call has been inlined. Along a chain of single callers every link holds a
//! copy of all below it, and keeping those until the pass ends would take many times the program's memory.

use crate::analysis::Uses;
use crate::engine::{CallEdge, Program};
use crate::ipo::remove_global;
use crate::session::Session;
use ingot_bitcode::ir::GlobalId;

pub struct DeadFunctions<'a> {
    uses: &'a Uses,
    /// The direct calls of each function, as they are now.
    calls: Vec<u32>,
    uncalled: Vec<GlobalId>,
}

impl<'a> DeadFunctions<'a> {
    pub fn new(program: &Program<'_>, uses: &'a Uses) -> Self {
        Self { uses, calls: program.ids().map(|id| uses.calls(id)).collect(), uncalled: Vec::new() }
    }

    /// Notes that a function's body, which made the calls `old`, has been replaced.
    pub fn replace(&mut self, program: &Program<'_>, id: GlobalId, old: &[CallEdge]) {
        for edge in program.summary(id).iter().flat_map(|new| &new.edges) {
            self.calls[edge.id.index()] += edge.count;
        }
        self.forget(old);
    }

    pub fn remove(&mut self, program: &mut Program<'_>, session: &mut Session<'_>) {
        while let Some(id) = self.uncalled.pop() {
            let is_unused = self.calls[id.index()] == 0 && self.uses.has_only_known_calls(program, id);
            if is_unused
                && program.interface(id).comdat.is_none()
                && let Some(summary) = program.summary(id)
            {
                self.forget(&summary.edges);
                remove_global(program, session, id);
            }
        }
    }

    fn forget(&mut self, calls: &[CallEdge]) {
        for edge in calls.iter().filter(|edge| !self.uses.is_address_taken(edge.id)) {
            self.calls[edge.id.index()] -= edge.count;
            if self.calls[edge.id.index()] == 0 {
                self.uncalled.push(edge.id);
            }
        }
    }
}
