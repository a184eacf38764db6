//! Gives size-optimized x86-64 functions a frame pointer, if they have unwind tables.
//!
//! Without one, every push and pop needs a row in the table, and LLVM's size-optimized code even loads constants that way.
//! The rows take more bytes than the frame pointer's three instructions do.

use ingot_bitcode::ir::{Attr, Attribute, Call, ConstKind, Context, Global, InstId, Slot};

pub fn add_if_smaller(context: &Context, function: &mut Global) {
    let key = context.name("frame-pointer");
    let attributes = context.attributes(function.attributes, Slot::Function);
    let has_table = attributes.has(Attr::UwTable) || !attributes.has(Attr::NoUnwind);
    let has_none = attributes.text(key).is_none_or(|value| context.text(value) == b"none");
    if !attributes.has(Attr::MinSize)
        || attributes.has(Attr::Naked)
        || !has_table
        || !has_none
        || needs_register(context, function)
    {
        return;
    }
    function.attributes = context.edit_attributes(function.attributes, Slot::Function, |set| {
        set.retain(|attribute| !matches!(*attribute, Attribute::Text(known, _) if known == key));
        set.push(Attribute::Text(key, context.name("non-leaf")));
    });
}

/// Assembly and unusual conventions may have other uses for `rbp`.
fn needs_register(context: &Context, function: &Global) -> bool {
    let is_usual = |convention| [Call::C, Call::FAST].contains(&convention);
    let Some(body) = function.body() else { return true };
    let is_special = |id: InstId| {
        let Some(call) = body[id].op.call() else { return false };
        let callee = body.operands(id)[0].as_constant().map(|callee| &context.constant(callee).kind);
        !is_usual(call.convention) || matches!(callee, Some(ConstKind::InlineAsm(_)))
    };
    function.function().is_some_and(|it| !is_usual(it.convention)) || body.inst_ids().any(is_special)
}
