//! Tells LLVM, in a partition that imports an alias, that two names may be one object.
//!
//! LLVM takes any two declarations for different objects. So a variable's alias is imported as an alias, and what it
//! names as a definition, both `available_externally`: they describe, and make no code. Of a function only the address
//! can be told apart, and LLVM never compares one that is `unnamed_addr`.

use crate::engine::{LazyGlobal, Program};
use ingot_bitcode::ir::{GlobalId, GlobalKind, Linkage, UnnamedAddr};

/// Bounds the walk along a cycle of aliases, which LLVM will reject.
const MAX_CHAIN: usize = 64;

/// The globals that a variable's alias leads through, up to the variable. Empty for any other global.
pub fn chain(program: &Program<'_>, mut id: GlobalId) -> Vec<GlobalId> {
    let mut chain = Vec::new();
    while let GlobalKind::Alias(target) = program.interface(id).kind
        && chain.len() < MAX_CHAIN
    {
        // LLVM allows no expression in an `available_externally` alias.
        let Some(next) = program.context.as_global(target) else { break };
        chain.push(next);
        id = next;
    }
    if program.interface(id).initializer().is_some() { chain } else { Vec::new() }
}

/// Completes the declaration `import` of a global. With `needs_definition`, a variable gets one that only describes it.
pub fn describe(program: &Program<'_>, id: GlobalId, needs_definition: bool, import: &mut LazyGlobal) {
    let original = program.interface(id);
    if let GlobalKind::Alias(target) = original.kind {
        if chain(program, id).is_empty() {
            import.unnamed_addr = UnnamedAddr::Global;
        } else {
            import.kind = GlobalKind::Alias(target);
            import.linkage = Linkage::AvailableExternally;
        }
    } else if let GlobalKind::Variable(variable) = &mut import.kind
        && needs_definition
        && variable.initializer.is_none()
    {
        variable.initializer = Some(program.context.zero(import.value_type));
        variable.constant = false;
        import.linkage = Linkage::AvailableExternally;
    }
}

/// Whether LLVM would look into a definition that another may replace at run time, unless the module forbids that.
pub fn is_interposable_data(program: &Program<'_>, id: GlobalId) -> bool {
    let global = program.interface(id);
    let is_data = matches!(global.kind, GlobalKind::Alias(_)) || global.variable().is_some_and(|it| it.constant);
    is_data && global.is_definition() && !global.dso_local && !global.linkage.is_odr()
}
