//! Keeps `-fno-semantic-interposition` to the file that was compiled with it.
//!
//! That file's calls of its own exported functions never leave the library, while other files' calls can be interposed.
//! LLVM tells the two apart by the object that a call is in, and here that is a partition. So the file's own code uses
//! a local alias, and the function itself is like any other that can be interposed.

use super::Linker;
use crate::program::Program;
use ingot_bitcode::ir::{Global, GlobalId, GlobalKind, Linkage, Visibility};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

impl Linker<'_, '_> {
    /// `function` is a copy of the record of `id`.
    pub(super) fn local_alias(&self, id: GlobalId, function: &Global) -> Global {
        let context = self.context;
        let name = context.name([context.text(function.name), b".local"].concat());
        let target = context.address_of(id, function.address_space);
        let alias = Global::new(name, function.value_type, GlobalKind::Alias(target));
        Global { linkage: Linkage::Private, address_space: function.address_space, ..alias }
    }

    pub(super) fn bind_local_calls(&self, program: &mut Program<'_>) {
        let mut aliases = FxHashMap::default();
        for id in program.module.ids() {
            let Some(alias) = self.entry(id).local_alias.filter(|_| program.facts(id).live) else { continue };
            let flag = |key| program.module_flag(program.source(id), key);
            let is_for_library = flag("PIC Level").is_some() && flag("PIE Level").is_none();
            if is_for_library && program[id].visibility == Visibility::Default {
                program[id].dso_local = false;
                aliases.insert(id, alias);
            }
        }
        if aliases.is_empty() {
            return;
        }
        let changes = program.functions().into_par_iter().filter_map(|caller| {
            let own = program
                .digest(caller)?
                .references()
                .filter(|&callee| program.facts(callee).origin.0 == program.facts(caller).origin.0);
            let mut pairs: Vec<_> = own.filter_map(|callee| Some((callee, *aliases.get(&callee)?))).collect();
            pairs.sort_unstable();
            pairs.dedup();
            if pairs.is_empty() {
                return None;
            }
            Some((caller, program.revise(caller, pairs, |program, id, pairs| (redirect(program, id, pairs), ())).0?))
        });
        for (id, revision) in changes.collect::<Vec<_>>() {
            program.install(id, revision);
        }
    }
}

/// `pairs` has each function and its alias, in order of function.
fn redirect(program: &Program<'_>, id: GlobalId, pairs: &[(GlobalId, GlobalId)]) -> Option<Global> {
    let mut function = program.whole(id);
    for operand in function.body_mut()?.all_operands_mut() {
        let Some(used) = program.as_global(*operand) else { continue };
        if let Ok(position) = pairs.binary_search_by_key(&used, |pair| pair.0) {
            *operand = program.address(pairs[position].1).into();
        }
    }
    Some(function)
}
