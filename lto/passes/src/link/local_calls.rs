//! Keeps `-fno-semantic-interposition` to the file that was compiled with it.
//!
//! That file's calls of its own exported functions never leave the library, while other files' calls can be interposed.
//! LLVM tells the two apart by the object that a call is in, and here that is a partition. So the file's own code uses
//! a local alias, and the function itself is like any other that can be interposed.

use super::linker::Linker;
use crate::engine::{Definition, LazyGlobal, Program, Transform, View};
use ingot_bitcode::ir::{Global, GlobalId, GlobalKind, Linkage, Visibility};
use rustc_hash::FxHashMap;

impl Linker<'_, '_> {
    /// `function` is a copy of the record of `id`.
    pub(super) fn local_alias(&self, id: GlobalId, function: &LazyGlobal) -> Global {
        let context = self.context;
        let name = context.name([context.text(function.name), b".local"].concat());
        let target = context.address_of(id, function.address_space);
        let alias = Global::new(name, function.value_type, GlobalKind::Alias(target));
        Global { linkage: Linkage::Private, address_space: function.address_space, ..alias }
    }

    pub(super) fn bind_local_calls(&self, program: &mut Program<'_>) {
        let mut aliases = FxHashMap::default();
        for id in program.ids() {
            let Some(alias) = self.entry(id).local_alias else { continue };
            if !program.facts(id).live {
                continue;
            }
            let flag = |key| program.module_flag(program.source(id), key);
            let is_for_library = flag("PIC Level").is_some() && flag("PIE Level").is_none();
            if is_for_library && program.interface(id).visibility == Visibility::Default {
                program.interface_mut(id).dso_local = false;
                aliases.insert(id, alias);
            }
        }
        if aliases.is_empty() {
            return;
        }
        program.transform_all(&program.functions(), |program, caller| {
            let used = program.summary(caller)?.references();
            let own = used.filter(|&callee| program.origin(callee).0 == program.origin(caller).0);
            let mut pairs: Vec<_> = own.filter_map(|callee| Some((callee, *aliases.get(&callee)?))).collect();
            pairs.sort_unstable();
            pairs.dedup();
            (!pairs.is_empty()).then_some(UseAliases { pairs })
        });
    }
}

struct UseAliases {
    /// Each function and its alias, in order of function.
    pairs: Vec<(GlobalId, GlobalId)>,
}

ingot_bitcode::encodable!(struct UseAliases { pairs });

impl Transform for UseAliases {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, function: &mut Definition) -> Option<()> {
        for operand in function.body_mut().all_operands_mut() {
            let Some(used) = view.as_global(*operand) else { continue };
            if let Ok(position) = self.pairs.binary_search_by_key(&used, |&(function, _)| function) {
                *operand = view.address(self.pairs[position].1).into();
            }
        }
        Some(())
    }
}
