//! Takes the source's names out of the metadata that is not debug info.
//!
//! Type-based alias analysis names every struct, and an alias scope names a function and its parameter. LLVM only
//! compares those strings, and within one function, so numbers do as well and nothing has to be restored.

use ingot_bitcode::ir::{Attachment, Context, MdId, Metadata, Module, Name, Value};
use rustc_hash::FxHashMap;

const WITH_LABELS: [&str; 4] = ["tbaa", "tbaa.struct", "alias.scope", "noalias"];
/// These name files, functions or types, for passes that have run by now.
const SPENT: [&str; 5] = ["PGOFuncName", "PGOName", "annotation", "alloc_token", "inlined.from"];
const SCOPE_DECLARATION: &[u8] = b"llvm.experimental.noalias.scope.decl";

pub fn hide_names(context: &Context, module: &mut Module) {
    let mut copier = Copier {
        context,
        with_labels: WITH_LABELS.map(|kind| context.name(kind)),
        spent: SPENT.map(|kind| context.name(kind)),
        copies: FxHashMap::default(),
        unfilled: Vec::new(),
    };
    let scope_declaration = module.ids().find(|&id| context.text(module[id].name) == SCOPE_DECLARATION);
    for global in &mut module.globals {
        global.attachments = copier.attachments(&global.attachments);
        let Some(body) = global.body_mut() else { continue };
        for id in body.inst_ids().collect::<Vec<_>>() {
            let attachments = copier.attachments(body.attachments(id));
            body.set_attachments(id, &attachments);
            if let [Value::Constant(callee), Value::Metadata(scopes)] = body.operands_mut(id)
                && context.as_global(*callee) == scope_declaration
            {
                *scopes = copier.copy(*scopes);
            }
        }
    }
    for (name, nodes) in &mut module.header.named_metadata {
        if context.text(*name).ends_with(b".tbaa") {
            for node in nodes {
                *node = copier.copy(*node);
            }
        }
    }
    copier.fill();
}

/// Copies graphs of nodes, with a number for each string. Scopes refer to themselves, so a copy is filled in later.
struct Copier<'c> {
    context: &'c Context,
    with_labels: [Name; WITH_LABELS.len()],
    spent: [Name; SPENT.len()],
    copies: FxHashMap<MdId, MdId>,
    unfilled: Vec<MdId>,
}

impl Copier<'_> {
    fn attachments(&mut self, attachments: &[Attachment]) -> Vec<Attachment> {
        let mut kept = Vec::new();
        for &(kind, node) in attachments {
            if self.with_labels.contains(&kind) {
                kept.push((kind, self.copy(node)));
            } else if !self.spent.contains(&kind) {
                kept.push((kind, node));
            }
        }
        kept
    }

    fn copy(&mut self, original: MdId) -> MdId {
        let number = self.copies.len();
        *self.copies.entry(original).or_insert_with(|| match self.context.metadata(original) {
            Metadata::String(_) => self.context.string_metadata(number.to_string()),
            Metadata::Constant(_) => original,
            Metadata::Node(_) => {
                self.unfilled.push(original);
                self.context.reserve_node()
            }
        })
    }

    fn fill(&mut self) {
        while let Some(original) = self.unfilled.pop() {
            let mut node = self.context.node(original).expect("only nodes wait to be filled").clone();
            for index in 0..node.len() {
                let reference = node.reference(index).map(|reference| self.copy(reference));
                node.set_reference(index, reference);
            }
            self.context.fill_node(self.copies[&original], node);
        }
    }
}
