//! Reductions of whole globals and of what stands outside them.

use super::case::{Case, Picker};
use ingot_bitcode::ir::{
    Alignment, AttrsId, Context, Function, Global, GlobalId, GlobalKind, Linkage, Name, UnnamedAddr, Variable,
    Visibility,
};
use ingot_passes::for_each_reference;

/// A dropped global goes for good, unless something that stays uses it. Then it becomes a declaration.
pub fn drop_globals(context: &Context, case: &mut Case, picker: &mut Picker<'_>) {
    let module = &mut case.module;
    case.gone = module.ids().filter(|_| picker.drops()).collect();
    for &id in &case.gone {
        declare(context, &mut module[id]);
    }
    let names_a_declaration = |module: &ingot_bitcode::ir::Module, id: GlobalId| {
        let mut found = false;
        if let GlobalKind::Alias(target) | GlobalKind::IFunc(target) = module[id].kind {
            context.for_each_global_in(target, |target| found |= !module[target].is_definition());
        }
        found
    };
    while let Some(id) = module.ids().find(|&id| names_a_declaration(module, id)) {
        declare(context, &mut module[id]);
    }
    for global in &module.globals {
        for_each_reference(context, global, |used| {
            case.gone.remove(&used);
        });
    }
}

fn declare(context: &Context, global: &mut Global) {
    if !global.is_definition() {
        return;
    }
    let convention = global.function().map_or(0, |function| function.convention);
    global.kind = match context.signature(global.value_type) {
        Some(_) => GlobalKind::Function(Function { convention, ..Function::default() }),
        None => GlobalKind::Variable(Variable::default()),
    };
    global.linkage = Linkage::External;
    global.comdat = None;
    global.attachments.clear();
}

pub fn drop_debug_info(context: &Context, case: &mut Case, picker: &mut Picker<'_>) {
    if !picker.drops() {
        return;
    }
    case.module.header.named_metadata.retain(|(name, _)| context.text(*name) != b"llvm.dbg.cu");
    for global in &mut case.module.globals {
        global.attachments.retain(|(kind, _)| *kind != Name::DBG);
        let Some(body) = global.body_mut() else { continue };
        for id in body.inst_ids().collect::<Vec<_>>() {
            body[id].location = None;
            // Loop hints hold locations.
            for kind in [Name::ASSIGN_ID, Name::HEAP_ALLOC_SITE, Name::CALL_TARGET, Name::LOOP] {
                body.set_attachment(id, kind, None);
            }
        }
        super::instructions::delete(context, body, |body, id| body[id].op.is_debug());
    }
}

pub fn drop_properties(context: &Context, case: &mut Case, picker: &mut Picker<'_>) {
    let header = &mut case.module.header;
    header.named_metadata.retain(|_| !picker.drops());
    if picker.drops() {
        header.asm.clear();
    }
    for global in &mut case.module.globals {
        global.attachments.retain(|_| !picker.drops());
        // LLVM gives intrinsics their attributes back.
        if !context.text(global.name).starts_with(b"llvm.") && picker.drops() {
            global.attributes = AttrsId::NONE;
        }
        if picker.drops() {
            global.comdat = None;
            global.section = Name::EMPTY;
            global.align = Alignment::default();
            global.visibility = Visibility::Default;
            global.unnamed_addr = UnnamedAddr::None;
        }
        let zero = global.initializer().map(|_| context.zero(global.value_type));
        match &mut global.kind {
            GlobalKind::Function(function) if picker.drops() => {
                function.personality = None;
                function.prefix = None;
                function.prologue = None;
            }
            GlobalKind::Variable(variable) if picker.drops() => variable.initializer = zero,
            _ => {}
        }
    }
}
