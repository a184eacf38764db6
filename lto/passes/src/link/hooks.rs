//! Finds a `memcpy`, `memmove` or `memset` of the program's own that does more than its name says, such as count calls.
//!
//! Most calls of these are intrinsics, whose meaning LLVM fixes. Without LTO that meaning stops at the end of the
//! function that holds the intrinsic. So here such a function is isolated, which keeps other code out of it and it out
//! of other code, and Ingot takes the intrinsic for a call that may do anything.

use super::linker::Linker;
use crate::analysis::{Memory, without_promises};
use crate::engine::Program;
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::GlobalId;

const FUNCTIONS: [&str; 3] = ["memcpy", "memmove", "memset"];

impl Linker<'_, '_> {
    /// Returns the intrinsics that lead to such a function.
    pub(super) fn isolate_hooked_intrinsics(&self, program: &mut Program<'_>) -> Vec<GlobalId> {
        let hooked = FUNCTIONS.into_iter().filter(|name| self.is_hooked(program, name));
        let prefixes: Vec<String> = hooked.map(|name| format!("llvm.{name}.p")).collect();
        if prefixes.is_empty() {
            return Vec::new();
        }
        let name = |id: GlobalId| program.name(id);
        let is_hooked = |&id: &GlobalId| prefixes.iter().any(|prefix| name(id).starts_with(prefix.as_bytes()));
        let intrinsics: Vec<GlobalId> = program.live().filter(is_hooked).collect();
        for &id in &intrinsics {
            program.facts_mut(id).intrinsic = Some(Intrinsic::Other);
            program.interface_mut(id).attributes = without_promises(self.context, program.interface(id).attributes);
        }
        for id in program.functions() {
            let mut is_user = false;
            program.for_each_reference(id, |used| is_user |= intrinsics.contains(&used));
            program.facts_mut(id).is_isolated |= is_user;
        }
        intrinsics
    }

    /// An honest one may have assembly or helpers, but names no variable that it could change.
    fn is_hooked(&self, program: &Program<'_>, name: &str) -> bool {
        let candidates = [name.to_owned(), format!("__wrap_{name}")];
        candidates.iter().filter_map(|name| self.symbols.find(name.as_bytes())).any(|id| {
            let is_mutable =
                |&used: &GlobalId| program.interface(used).variable().is_some_and(|variable| !variable.constant);
            Memory::of(program.function_attributes(id)).without_arguments().writes()
                && program.summary(id).is_some_and(|summary| summary.addressed.iter().any(is_mutable))
        })
    }
}
