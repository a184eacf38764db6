//! Which attributes are promises: statements about a function that optimizers rely on, and that may always be dropped.

use ingot_bitcode::ir::{Attr, Attribute, AttrsId, Context, Slot};

/// What a compiler infers from a body, or knows of a library function. `nounwind` is apart, as dropping it can cost an
/// unwind table.
const OF_FUNCTION: [Attr; 10] = [
    Attr::Memory,
    Attr::NoFree,
    Attr::NoSync,
    Attr::WillReturn,
    Attr::NoRecurse,
    Attr::NoReturn,
    Attr::NoCallback,
    Attr::Speculatable,
    Attr::AllocKind,
    Attr::AllocSize,
];
const OF_ALLOCATOR: [&[u8]; 2] = [b"alloc-family", b"alloc-variant-zeroed"];
const OF_PARAMETER: [Attr; 10] = [
    Attr::NonNull,
    Attr::Captures,
    Attr::ReadNone,
    Attr::ReadOnly,
    Attr::WriteOnly,
    Attr::Initializes,
    Attr::Returned,
    Attr::NoFree,
    Attr::AllocAlign,
    Attr::AllocatedPointer,
];
/// On a result these are the function's promises, and on a parameter its callers'.
const OF_VALUE: [Attr; 6] =
    [Attr::NoAlias, Attr::NonNull, Attr::Dereferenceable, Attr::DereferenceableOrNull, Attr::Range, Attr::NoFpClass];

/// Drops what a function promises its callers.
pub fn without_promises(context: &Context, list: AttrsId) -> AttrsId {
    retain(context, list, |slot, attribute| !is_promise(context, slot, attribute))
}

/// Also drops `nounwind`, and what the function demands of its callers. What is left is how it is called.
pub fn without_all_promises(context: &Context, list: AttrsId) -> AttrsId {
    let others = [Attr::NoUnwind, Attr::NoUndef, Attr::Builtin];
    let is_other = |kind| OF_VALUE.contains(&kind) || others.contains(&kind);
    retain(context, list, |slot, attribute| {
        !is_promise(context, slot, attribute) && !attribute.kind().is_some_and(is_other)
    })
}

fn is_promise(context: &Context, slot: Slot, attribute: &Attribute) -> bool {
    let Some(kind) = attribute.kind() else {
        return matches!(*attribute, Attribute::Text(key, _) if OF_ALLOCATOR.contains(&context.text(key)));
    };
    match slot {
        Slot::Function => OF_FUNCTION.contains(&kind),
        Slot::Result => OF_VALUE.contains(&kind) || kind == Attr::Alignment,
        Slot::Parameter(_) => OF_PARAMETER.contains(&kind),
    }
}

fn retain(context: &Context, list: AttrsId, keeps: impl Fn(Slot, &Attribute) -> bool) -> AttrsId {
    let slots = context.attribute_slots(list);
    context.intern_attributes(
        slots.map(|(slot, set)| (slot, set.all().iter().filter(|&it| keeps(slot, it)).cloned().collect())),
    )
}
