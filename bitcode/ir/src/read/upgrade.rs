//! What LLVM's reader mends without a word.

use crate::ir::{AttrsId, Context, Global, InstId, Slot, TypeId};

/// Drops the attributes that do not fit the types of a function and its calls.
pub(super) fn drop_incompatible_attributes(context: &Context, global: &mut Global) {
    if let Some((result, parameters, _)) = context.signature(global.value_type) {
        global.attributes = compatible(context, global.attributes, result, |index| parameters.get(index).copied());
    }
    let Some(body) = global.body_mut() else { return };
    for id in (0..body.inst_capacity()).map(InstId::new) {
        let Some(call) = body[id].op.call() else { continue };
        let arguments = body.arguments(id);
        let type_at = |index| Some(body.type_of(context, *arguments.get(index)?));
        let attributes = compatible(context, call.attributes, body[id].ty, type_at);
        if let Some(call) = body[id].op.call_mut() {
            call.attributes = attributes;
        }
    }
}

fn compatible(
    context: &Context,
    mut list: AttrsId,
    result: TypeId,
    type_at: impl Fn(usize) -> Option<TypeId>,
) -> AttrsId {
    for (slot, set) in context.attribute_slots(list) {
        let ty = match slot {
            Slot::Function => None,
            Slot::Result => Some(result),
            Slot::Parameter(index) => type_at(index as usize),
        };
        if let Some(ty) = ty
            && !set.all().iter().all(|attribute| context.attribute_fits(attribute, ty))
        {
            list = context.edit_attributes(list, slot, |set| set.retain(|it| context.attribute_fits(it, ty)));
        }
    }
    list
}
