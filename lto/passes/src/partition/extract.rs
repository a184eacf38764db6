//! Turns a manifest into a module, for a code generator or for storage.
//!
//! Nothing here can reach the program except to materialize what the manifest lists. So a partition's contents are a
//! function of its manifest and its debug info, and [`Manifest::key`] can stand for them.

use super::debug::DebugView;
use super::manifest::{Manifest, Materializer};
use super::target::{MAX_PLAIN_DEFINITIONS, contains, is_plain_elf};
use crate::link::defined_by_inline_assembly;
use ingot_bitcode::ir::{
    Attr, Attribute, ConstKind, Context, Global, GlobalId, GlobalKind, Header, InstId, MdId, Name, Slot, TypeId,
    Variable,
};
use ingot_bitcode::write::{View, write_view};
use ingot_codegen::Partition;
use rustc_hash::FxHashMap;

/// The text attribute by which a stored function keeps [`crate::Facts::modified`]. It is part of the stored format.
pub const RESHAPED: &str = "ingot-reshaped";

impl Manifest {
    /// Whether its assembly text has any of these words.
    fn mentions(&self, words: &[&str]) -> bool {
        let bodies = self.definitions.iter().filter_map(|member| member.global.function()?.body.as_ref());
        let mut texts = bodies.filter_map(|body| body.summary.assembly.as_ref()).chain([&self.header.asm]);
        texts.any(|text| words.iter().any(|word| contains(text, word)))
    }

    pub fn is_self_contained(&self) -> bool {
        !self.mentions(&[".incbin", ".include"])
    }

    pub fn into_partition<'a>(mut self, inputs: Materializer<'a>, debug: DebugView, weight: u64) -> Partition<'a> {
        // Assembly can add lines of its own.
        let allows_placeholders = !debug.substitutes.is_empty()
            && is_plain_elf(&self.header.triple)
            && self.definitions.len() < MAX_PLAIN_DEFINITIONS
            && !self.mentions(&[".loc ", ".loc\t", ".debug_", ".include"]);
        let functions = self.definitions.iter().filter_map(|member| member.function).collect();
        if !debug.constant_statics.is_empty() {
            self.extra.push(holder_of_values(inputs.context(), &debug.constant_statics));
        }
        let is_native = self.is_native;
        let (header, mut globals) = self.into_module(inputs, debug.units);
        attach_expressions(&mut globals, &debug.imported_statics);
        Partition {
            context: inputs.context(),
            layout: inputs.layout(),
            header,
            globals,
            metadata_substitutes: debug.substitutes,
            functions,
            weight,
            allows_placeholders,
            is_native,
        }
    }

    /// Bitcode for a later link.
    pub fn into_stored(self, inputs: Materializer<'_>, debug: DebugView) -> Vec<u8> {
        let context = inputs.context();
        let functions: Vec<_> = self.definitions.iter().filter_map(|member| member.function).collect();
        let (header, mut globals) = self.into_module(inputs, debug.units);
        let mark = context.name(RESHAPED);
        for function in functions.iter().filter(|function| function.is_modified) {
            let (_, global) = &mut globals[function.position];
            let mark = Attribute::Text(mark, Name::EMPTY);
            global.attributes = context.with_attribute(global.attributes, Slot::Function, mark);
        }
        let globals = globals.iter().map(|(id, global)| (*id, global)).collect();
        let substitute = |id: MdId| debug.substitutes.get(&id).copied().unwrap_or(id);
        write_view(context, &View { header: &header, globals, substitute: &substitute })
    }

    /// The definitions come in their order, then the imports, then globals that the program does not have.
    fn into_module(self, inputs: Materializer<'_>, units: Vec<MdId>) -> (Header, Vec<(GlobalId, Global)>) {
        let context = inputs.context();
        let mut globals = Vec::with_capacity(self.definitions.len() + self.imports.len() + self.extra.len());
        for member in self.definitions {
            let mut global = inputs.materialize(member.id, member.global);
            // Linking makes new pairs of caller and callee that both have debug info.
            global.locate_calls();
            if member.is_pinned {
                forbid_copies_of_labels(context, &mut global);
            }
            globals.push((member.id, global));
        }
        for (id, mut import) in self.imports {
            if units.is_empty() {
                import.attachments.retain(|(kind, _)| *kind != Name::DBG);
            }
            globals.push((id, inputs.materialize(id, import)));
        }
        globals.extend(inputs.unused_ids().zip(self.extra));
        let mut header = self.header;
        header.named_metadata.insert(1, (context.name("llvm.dbg.cu"), units));
        header.named_metadata.retain(|(_, nodes)| !nodes.is_empty());
        (header, globals)
    }
}

fn attach_expressions(globals: &mut [(GlobalId, Global)], expressions: &[(GlobalId, MdId)]) {
    let mut by_global: FxHashMap<GlobalId, Vec<MdId>> = FxHashMap::default();
    for &(id, expression) in expressions {
        by_global.entry(id).or_default().push(expression);
    }
    for (id, global) in globals {
        for &expression in by_global.get(id).into_iter().flatten() {
            global.attachments.push((Name::DBG, expression));
        }
    }
}

/// LLVM 23 ignores the value of a function's static unless its expression is attached to a global. This one is only
/// declared, and leaves no symbol.
fn holder_of_values(context: &Context, expressions: &[MdId]) -> Global {
    let kind = GlobalKind::Variable(Variable::default());
    let mut holder = Global::new(context.name("llvm.ingot.values"), TypeId::I8, kind);
    holder.attachments = expressions.iter().map(|&expression| (Name::DBG, expression)).collect();
    holder
}

/// Keeps LLVM from unrolling or threading through inline assembly that defines a name.
fn forbid_copies_of_labels(context: &Context, function: &mut Global) {
    let Some(body) = function.body() else { return };
    let defines_name = |&id: &InstId| {
        let callee = body[id].op.call().and_then(|_| body.operands(id)[0].as_constant());
        matches!(callee.map(|callee| &context.constant(callee).kind),
            Some(ConstKind::InlineAsm(asm)) if !defined_by_inline_assembly(&asm.text).is_empty())
    };
    for id in body.inst_ids().filter(defines_name).collect::<Vec<_>>() {
        if let Some(call) = function.body_mut().and_then(|body| body[id].op.call_mut()) {
            call.attributes =
                context.with_attribute(call.attributes, Slot::Function, Attribute::Flag(Attr::NoDuplicate));
        }
    }
}
