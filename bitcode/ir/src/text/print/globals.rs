//! Variables, aliases and functions.

use super::writer::{Local, Writer};
use crate::analysis::Cfg;
use crate::ir::{
    Attachment, BlockId, Body, ConstKind, DataLayout, Function, Global, GlobalId, GlobalKind, Linkage, Name, Slot,
    TypeId, Value, Variable, Visibility,
};
use crate::text::words;

/// Where the comment on a block's predecessors starts.
const COMMENT_COLUMN: usize = 50;

impl<'a> Writer<'a> {
    pub fn global(&mut self, id: GlobalId, global: &'a Global) {
        let (keyword, target) = match &global.kind {
            GlobalKind::Function(function) => return self.function(id, global, function),
            GlobalKind::Variable(variable) => return self.variable(id, global, variable),
            GlobalKind::Alias(target) => (" alias ", *target),
            GlobalKind::IFunc(target) => (" ifunc ", *target),
        };
        self.global_name(id).put(" =").linkage(global).storage(global).put(keyword).ty(global.value_type).put(", ");
        match self.context.constant(target).kind {
            ConstKind::Expression(..) => self.constant(target),
            _ => self.typed_constant(target),
        };
        self.named_text(", partition ", global.partition).attachments(&global.attachments, ", ").put("\n");
    }

    fn linkage(&mut self, global: &Global) -> &mut Self {
        let is_implied = global.linkage.is_local()
            || global.visibility != Visibility::Default && global.linkage != Linkage::ExternalWeak;
        if global.linkage != Linkage::External || global.variable().is_some() && !global.is_definition() {
            self.word(words::LINKAGES.word(global.linkage));
        }
        self.put_if(global.dso_local && !is_implied, " dso_local").word(words::VISIBILITIES.word(global.visibility));
        self.word(words::DLL_STORAGES.word(global.dll_storage))
    }

    fn storage(&mut self, global: &Global) -> &mut Self {
        self.put_if(global.thread_local != 0, " thread_local");
        if global.thread_local > 1 {
            self.put("(").put(words::TLS_MODELS.word(global.thread_local)).put(")");
        }
        self.word(words::UNNAMED_ADDRESSES.word(global.unnamed_addr))
    }

    fn named_text(&mut self, start: &str, name: Name) -> &mut Self {
        if name == Name::EMPTY { self } else { self.put(start).quoted_name(name) }
    }

    fn comdat_and_alignment(&mut self, global: &Global, separator: &str) -> &mut Self {
        if let Some(comdat) = global.comdat {
            self.put(separator).put("comdat");
            if comdat.name != global.name {
                let name = self.context.text(comdat.name);
                self.put("($").identifier(name).put(")");
            }
        }
        if let Some(bytes) = global.align.bytes() {
            self.put(separator).put("align ").number(bytes);
        }
        self
    }

    pub fn attachments(&mut self, attachments: &[Attachment], separator: &str) -> &mut Self {
        for &(kind, node) in attachments {
            self.put(separator).metadata_name(kind).put(" ").metadata(Some(node));
        }
        self
    }

    fn variable(&mut self, id: GlobalId, global: &Global, variable: &Variable) {
        self.global_name(id).put(" =").linkage(global).storage(global);
        if global.address_space != 0 {
            self.address_space(global.address_space);
        }
        self.put_if(variable.externally_initialized, " externally_initialized");
        self.put(if variable.constant { " constant " } else { " global " }).ty(global.value_type);
        if let Some(initializer) = variable.initializer {
            self.put(" ").constant(initializer);
        }
        self.named_text(", section ", global.section).named_text(", partition ", global.partition);
        if variable.code_model != 0 {
            self.put(", code_model ").quoted(words::CODE_MODELS.word(variable.code_model).as_bytes());
        }
        for sanitizer in words::SANITIZERS.split(variable.sanitizer.into()).0 {
            self.put(", ").put(sanitizer);
        }
        self.comdat_and_alignment(global, ", ").attachments(&global.attachments, ", ");
        self.attribute_group(global.attributes).put("\n");
    }

    /// The address space of a function or a callee, unless it goes without saying.
    pub fn code_address_space(&mut self, space: u32) -> &mut Self {
        let layout = &self.slots.header.data_layout;
        if space != 0 || layout.contains('P') && DataLayout::address_space_in(layout, 'P') != 0 {
            self.address_space(space)
        } else {
            self
        }
    }

    fn function(&mut self, id: GlobalId, global: &'a Global, function: &Function) {
        let (result, parameters, variadic) =
            self.context.signature(global.value_type).unwrap_or((TypeId::VOID, &[], false));
        self.enter(global);
        match global.body() {
            Some(_) => self.put("define"),
            None => self.put("declare").attachments(&global.attachments, " "),
        };
        self.linkage(global).convention(function.convention).attributes_of(global.attributes, Slot::Result);
        self.put(" ").ty(result).put(" ").global_name(id).put("(");
        self.list((0..).zip(parameters), |writer, (index, &ty)| {
            writer.ty(ty).attributes_of(global.attributes, Slot::Parameter(index));
            if global.is_definition() { writer.put(" %").local_name(Value::Argument(index)) } else { writer }
        });
        self.ellipsis(variadic, parameters.len()).put(")").word(words::UNNAMED_ADDRESSES.word(global.unnamed_addr));
        self.code_address_space(global.address_space).attribute_group(global.attributes);
        self.named_text(" section ", global.section).named_text(" partition ", global.partition);
        self.comdat_and_alignment(global, " ");
        if let Some(bytes) = function.preferred_align.bytes() {
            self.put(" prefalign(").number(bytes).put(")");
        }
        self.named_text(" gc ", function.gc.unwrap_or(Name::EMPTY));
        let extras =
            [(" prefix ", function.prefix), (" prologue ", function.prologue), (" personality ", function.personality)];
        for (keyword, constant) in extras {
            if let Some(constant) = constant {
                self.put(keyword).typed_constant(constant);
            }
        }
        if let Some(body) = global.body() {
            self.attachments(&global.attachments, " ").put(" {\n").body(body).put("}");
        }
        self.put("\n");
    }

    fn body(&mut self, body: &Body) -> &mut Self {
        let cfg = Cfg::new(body);
        for block in body.block_ids() {
            if block != BlockId::ENTRY {
                let start = self.put("\n").text.len();
                let width = self.local_name(block.into()).put(":").text.len() - start;
                self.text.extend(std::iter::repeat_n(' ', COMMENT_COLUMN.saturating_sub(width).max(1)));
                match cfg.predecessors(block) {
                    [] => self.put("; No predecessors!"),
                    all => {
                        self.put("; preds = ").list(all.iter().rev(), |it, &from| it.put("%").local_name(from.into()))
                    }
                };
                self.put("\n");
            } else if let Some(Some(Local::Named(_))) = self.locals.slot(block.into()) {
                self.local_name(block.into()).put(":\n");
            }
            for &id in &body[block].insts {
                self.instruction(body, id);
            }
        }
        self
    }
}
