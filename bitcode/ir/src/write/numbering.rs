//! Finds everything that a module uses, and gives each thing its number in the file.
//!
//! Records refer to types, constants and metadata by position, and the tables come before the code, so one walk over
//! the whole module precedes all writing. It visits globals in the view's order and instructions in layout order, and
//! numbers each thing when it first meets it: a type or a constant after its parts, so that neither refers forward.
//! Maps are only ever looked up in, never iterated, which is why interner ids cannot reach the bytes.
//!
//! The invariant is that whatever a later step asks for has been numbered here. A new kind of operand or field must
//! therefore be added to this walk too.

use super::placeholders::PlaceholderTable;
use super::view::View;
use crate::ir::{
    Attachment, Attribute, AttrsId, Body, Comdat, ConstId, ConstKind, Context, Dialect, Expression, Global, GlobalId,
    GlobalKind, MdId, Metadata, Name, NodeKind, Op, TypeId, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::hash::Hash;

/// Items numbered in the order that they were added.
pub(super) struct Order<T> {
    pub items: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T> Default for Order<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Order<T> {
    pub fn add(&mut self, item: T) -> u64 {
        let number = self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() as u32 - 1
        });
        (*number).into()
    }

    pub fn find(&self, item: T) -> Option<u64> {
        self.numbers.get(&item).map(|&number| number.into())
    }

    pub fn number(&self, item: T) -> u64 {
        self.find(item).expect("everything written was numbered")
    }
}

pub(super) struct Numbering<'a> {
    pub context: &'a Context,
    pub view: &'a View<'a>,
    /// Variables, functions, aliases, then ifuncs, as LLVM has them.
    pub globals: Vec<&'a Global>,
    pub global_numbers: Order<GlobalId>,
    pub types: Order<TypeId>,
    /// Numbered after the globals, each after its operands.
    pub constants: Order<ConstId>,
    pub attribute_lists: Order<AttrsId>,
    pub strings: Order<MdId>,
    /// Numbered after the strings.
    pub nodes: Order<MdId>,
    pub kinds: Order<Name>,
    pub bundle_tags: Order<Name>,
    pub sync_scopes: Order<Name>,
    pub sections: Order<Name>,
    pub gc_names: Order<Name>,
    pub comdats: Order<Comdat>,
    /// Present if lines and checksums are written as placeholders.
    pub placeholder_table: Option<RefCell<PlaceholderTable>>,
    visited: FxHashSet<MdId>,
}

impl<'a> Numbering<'a> {
    pub fn new(context: &'a Context, view: &'a View<'a>) -> Self {
        let mut globals = view.globals.clone();
        globals.sort_by_key(|(_, global)| match global.kind {
            GlobalKind::Variable(_) => 0,
            GlobalKind::Function(_) => 1,
            GlobalKind::Alias(_) => 2,
            GlobalKind::IFunc(_) => 3,
        });
        let mut numbering = Self {
            context,
            view,
            globals: globals.iter().map(|&(_, global)| global).collect(),
            global_numbers: Order::default(),
            types: Order::default(),
            constants: Order::default(),
            attribute_lists: Order::default(),
            strings: Order::default(),
            nodes: Order::default(),
            kinds: Order::default(),
            bundle_tags: Order::default(),
            sync_scopes: Order::default(),
            sections: Order::default(),
            gc_names: Order::default(),
            comdats: Order::default(),
            placeholder_table: None,
            visited: FxHashSet::default(),
        };
        numbering.attribute_lists.add(AttrsId::NONE);
        numbering.sections.add(Name::EMPTY);
        numbering.sync_scopes.add(Name::SINGLE_THREAD);
        numbering.sync_scopes.add(Name::EMPTY);
        for &kind in &view.header.attachment_kinds {
            numbering.kinds.add(kind);
        }
        for &(id, _) in &globals {
            numbering.global_numbers.add(id);
        }
        for (_, global) in &globals {
            numbering.add_global(global);
        }
        for &id in view.header.named_metadata.iter().flat_map(|(_, nodes)| nodes) {
            numbering.add_metadata(id);
        }
        numbering
    }

    pub fn dialect(&self) -> Dialect {
        self.view.header.dialect
    }

    pub fn ty(&self, ty: TypeId) -> u64 {
        self.types.number(ty)
    }

    pub fn constant(&self, id: ConstId) -> u64 {
        match self.context.as_global(id) {
            Some(global) => self.global_numbers.number(global),
            None => self.globals.len() as u64 + self.constants.number(id),
        }
    }

    /// `None` for a constant that names a global which is not being written.
    pub fn optional_metadata(&self, id: MdId) -> Option<u64> {
        let id = (self.view.substitute)(id);
        self.nodes.find(id).map(|number| self.strings.items.len() as u64 + number).or_else(|| self.strings.find(id))
    }

    pub fn metadata(&self, id: MdId) -> u64 {
        self.optional_metadata(id).expect("everything written was numbered")
    }

    pub fn attachment_fields(&self, attachments: &[Attachment]) -> impl Iterator<Item = u64> {
        attachments.iter().flat_map(|&(kind, node)| [self.kinds.number(kind), self.metadata(node)])
    }

    fn is_available(&self, constant: ConstId) -> bool {
        let mut available = true;
        self.context.for_each_global_in(constant, |global| available &= self.global_numbers.find(global).is_some());
        available
    }

    /// The constant that a debug record shows: poison if it names a global which is not being written.
    pub fn debug_constant(&self, id: ConstId) -> ConstId {
        if self.is_available(id) { id } else { self.context.poison(self.context.constant(id).ty) }
    }

    fn add_type(&mut self, ty: TypeId) {
        if self.types.find(ty).is_none() {
            for part in self.context.ty(ty).parts() {
                self.add_type(part);
            }
            self.types.add(ty);
        }
    }

    fn add_constant(&mut self, id: ConstId) {
        if self.constants.find(id).is_some() {
            return;
        }
        let constant = self.context.constant(id);
        self.add_type(constant.ty);
        match &constant.kind {
            ConstKind::Global(_) => return,
            ConstKind::Expression(Expression::Gep { source, .. }, _) => self.add_type(*source),
            ConstKind::InlineAsm(asm) => self.add_type(asm.signature),
            _ => {}
        }
        for &operand in constant.kind.operands() {
            self.add_constant(operand);
        }
        self.constants.add(id);
    }

    fn add_attributes(&mut self, list: AttrsId) {
        if self.attribute_lists.find(list).is_none() {
            self.attribute_lists.add(list);
            for attribute in self.context.attribute_slots(list).flat_map(|(_, set)| set.all()) {
                if let Attribute::Type(_, ty) = *attribute {
                    self.add_type(ty);
                }
            }
        }
    }

    fn add_attachments(&mut self, attachments: &[Attachment]) {
        for &(kind, node) in attachments {
            self.kinds.add(kind);
            self.add_metadata(node);
        }
    }

    /// Uniqued nodes are numbered after their operands, and distinct ones before. LLVM then needs no temporary
    /// nodes to read them, which is several times faster.
    fn add_metadata(&mut self, root: MdId) {
        let root = (self.view.substitute)(root);
        if self.visited.contains(&root) {
            return;
        }
        let context = self.context;
        let mut distinct = Vec::new();
        let mut stack = vec![(root, false)];
        loop {
            let Some((id, operands_done)) = stack.pop() else {
                let Some(node) = distinct.pop() else { return };
                self.push_operands(node, &mut stack);
                continue;
            };
            if operands_done {
                self.nodes.add(id);
            } else if self.visited.insert(id) {
                match context.metadata(id) {
                    Metadata::String(_) => {
                        self.strings.add(id);
                    }
                    Metadata::Constant(constant) if self.is_available(*constant) => {
                        self.add_constant(*constant);
                        self.nodes.add(id);
                    }
                    Metadata::Constant(_) => {}
                    Metadata::Node(node) if node.distinct && node.kind != NodeKind::Location => {
                        self.nodes.add(id);
                        distinct.push(node);
                    }
                    Metadata::Node(node) => {
                        stack.push((id, true));
                        self.push_operands(node, &mut stack);
                    }
                }
            }
        }
    }

    fn push_operands(&self, node: &crate::ir::Node, stack: &mut Vec<(MdId, bool)>) {
        let operands = node.references().rev().map(self.view.substitute);
        stack.extend(operands.filter(|operand| !self.visited.contains(operand)).map(|operand| (operand, false)));
    }

    fn add_global(&mut self, global: &Global) {
        self.add_type(global.value_type);
        self.add_type(self.context.pointer_type(global.address_space));
        self.add_attributes(global.attributes);
        self.sections.add(global.section);
        if let Some(comdat) = global.comdat {
            self.comdats.add(comdat);
        }
        if let Some(gc) = global.function().and_then(|function| function.gc) {
            self.gc_names.add(gc);
        }
        for constant in global.constants() {
            self.add_constant(constant);
        }
        self.add_attachments(&global.attachments);
        if let Some(body) = global.body() {
            self.add_body(body);
        }
    }

    fn add_body(&mut self, body: &Body) {
        let mut last_location = None;
        for id in body.inst_ids() {
            let inst = &body[id];
            self.add_type(inst.ty);
            match inst.op {
                Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                    self.add_type(call.signature);
                    self.add_attributes(call.attributes);
                }
                Op::Gep { source: ty, .. } | Op::Alloca { element: ty, .. } => self.add_type(ty),
                Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => {
                    self.sync_scopes.add(access.scope);
                }
                Op::Fence(_, scope) => {
                    self.sync_scopes.add(scope);
                }
                _ => {}
            }
            for &operand in body.operands(id) {
                match operand {
                    Value::Constant(id) if inst.op.is_debug() => self.add_constant(self.debug_constant(id)),
                    Value::Constant(id) => self.add_constant(id),
                    Value::Metadata(id) => self.add_metadata(id),
                    Value::Bundle(tag) => {
                        self.bundle_tags.add(tag);
                    }
                    _ => {}
                }
            }
            self.add_attachments(body.attachments(id));
            if let Some(location) = inst.location
                && last_location != Some(location)
            {
                last_location = Some(location);
                self.add_metadata(body[location].scope);
                if let Some(call) = body[location].inlined_at {
                    self.add_metadata(call);
                }
            }
        }
    }
}
