//! The numbers of all that has no name, and the order of all that is listed, as LLVM gives them.

use crate::ir::{
    Attribute, AttributeSet, AttrsId, Body, Comdat, ConstId, ConstKind, Context, DebugRecord, Expression, Global,
    GlobalId, GlobalKind, Header, InstId, MdId, Metadata, Name, NodeKind, Op, Slot, StructName, Type, TypeId, Value,
};
use crate::text::nodes::operand_order;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub struct Slots<'a> {
    pub context: &'a Context,
    pub header: &'a Header,
    /// In the order of the text.
    pub globals: Vec<(GlobalId, &'a Global)>,
    /// Each global with its number, which only unnamed ones use.
    pub by_id: FxHashMap<GlobalId, (&'a Global, u32)>,
    pub comdats: Vec<Comdat>,
    pub structs: Vec<TypeId>,
    /// Structs of different modules may come with one name; here each has its own.
    pub struct_names: FxHashMap<TypeId, StructName>,
    pub attribute_groups: Vec<&'a AttributeSet>,
    pub group_numbers: FxHashMap<AttrsId, usize>,
    pub nodes: Vec<MdId>,
    pub node_numbers: FxHashMap<MdId, u32>,
    numbers_of_sets: FxHashMap<&'a AttributeSet, usize>,
    seen_types: FxHashSet<TypeId>,
    seen_constants: FxHashSet<ConstId>,
    seen_attributes: FxHashSet<AttrsId>,
    constants_in_metadata: Vec<ConstId>,
}

pub fn rank(global: &Global) -> u8 {
    match global.kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias(_) => 1,
        GlobalKind::IFunc(_) => 2,
        GlobalKind::Function(_) => 3,
    }
}

impl<'a> Slots<'a> {
    pub fn new(context: &'a Context, header: &'a Header, mut globals: Vec<(GlobalId, &'a Global)>) -> Self {
        globals.sort_by_key(|(_, global)| rank(global));
        let mut unnamed = 0..;
        let mut number = |global: &Global| if global.name == Name::EMPTY { unnamed.next().unwrap_or(0) } else { 0 };
        let (data, functions) = globals.split_at(globals.partition_point(|(_, global)| global.function().is_none()));
        let mut seen = FxHashSet::default();
        let comdats = functions.iter().chain(data).filter_map(|(_, global)| global.comdat);
        let mut slots = Self {
            context,
            header,
            globals: globals.clone(),
            by_id: globals.iter().map(|&(id, global)| (id, (global, number(global)))).collect(),
            comdats: comdats.filter(|comdat| seen.insert(comdat.name)).collect(),
            structs: Vec::new(),
            struct_names: FxHashMap::default(),
            attribute_groups: Vec::new(),
            group_numbers: FxHashMap::default(),
            nodes: Vec::new(),
            node_numbers: FxHashMap::default(),
            numbers_of_sets: FxHashMap::default(),
            seen_types: FxHashSet::default(),
            seen_constants: FxHashSet::default(),
            seen_attributes: FxHashSet::default(),
            constants_in_metadata: Vec::new(),
        };
        for (_, global) in &globals {
            slots.add_group(global.attributes);
        }
        for (_, global) in data {
            slots.add_global(global);
        }
        for &node in header.named_metadata.iter().flat_map(|(_, nodes)| nodes) {
            slots.add_node(node);
        }
        for (_, global) in functions {
            slots.add_global(global);
        }
        for constant in std::mem::take(&mut slots.constants_in_metadata) {
            slots.add_constant(constant);
        }
        slots.name_structs();
        slots
    }

    /// Whether all globals that a constant names are in the text.
    pub fn is_available(&self, constant: ConstId) -> bool {
        let mut available = true;
        self.context.for_each_global_in(constant, |id| available &= self.by_id.contains_key(&id));
        available
    }

    fn add_global(&mut self, global: &Global) {
        self.add_type(global.value_type);
        self.add_attribute_types(global.attributes);
        for constant in global.constants() {
            self.add_constant(constant);
        }
        for &(_, node) in &global.attachments {
            self.add_node(node);
        }
        let Some(body) = global.body() else { return };
        let mut last_location = None;
        for id in body.inst_ids() {
            self.add_instruction(body, id);
            if let Some(at) = body[id].location
                && last_location != Some(at)
            {
                last_location = Some(at);
                self.add_node(self.context.add_node(body[at].to_node()));
            }
            for &(_, node) in body.attachments(id) {
                self.add_node(node);
            }
        }
    }

    fn add_instruction(&mut self, body: &Body, id: InstId) {
        let mut operands = SmallVec::<[Value; 8]>::from(body.operands(id));
        match body[id].op {
            Op::Store(_) | Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => operands.rotate_left(1),
            Op::Debug(DebugRecord::Assign { .. }) => operands.rotate_left(5),
            Op::Debug(DebugRecord::Label) => {}
            Op::Debug(_) => operands.rotate_left(2),
            _ => {}
        }
        self.add_type(body[id].ty);
        for operand in operands {
            match operand {
                Value::Constant(constant) => self.add_constant(constant),
                Value::Metadata(node) => self.add_node(node),
                _ => {}
            }
        }
        if let Op::Gep { source: ty, .. } | Op::Alloca { element: ty, .. } = body[id].op {
            self.add_type(ty);
        }
        if let Some(call) = body[id].op.call() {
            self.add_attribute_types(call.attributes);
            self.add_group(call.attributes);
        }
    }

    fn add_group(&mut self, list: AttrsId) {
        let set = self.context.attributes(list, Slot::Function);
        if !set.all().is_empty() && !self.group_numbers.contains_key(&list) {
            let number = self.numbers_of_sets.entry(set).or_insert_with(|| {
                self.attribute_groups.push(set);
                self.attribute_groups.len() - 1
            });
            self.group_numbers.insert(list, *number);
        }
    }

    fn add_attribute_types(&mut self, list: AttrsId) {
        if self.seen_attributes.insert(list) {
            for attribute in self.context.attribute_slots(list).flat_map(|(_, set)| set.all()) {
                if let Attribute::Type(_, ty) = *attribute {
                    self.add_type(ty);
                }
            }
        }
    }

    fn add_constant(&mut self, id: ConstId) {
        let constant = self.context.constant(id);
        if matches!(constant.kind, ConstKind::Global(_) | ConstKind::Int(_)) || !self.seen_constants.insert(id) {
            return;
        }
        self.add_type(constant.ty);
        if let ConstKind::Expression(Expression::Gep { source, .. }, _) = constant.kind {
            self.add_type(source);
        }
        for &operand in constant.kind.operands() {
            self.add_constant(operand);
        }
    }

    fn add_type(&mut self, root: TypeId) {
        if !self.seen_types.insert(root) {
            return;
        }
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            let ty = self.context.ty(id);
            if let Type::Struct { name: Some(name), .. } | Type::Opaque(name) = *ty {
                self.structs.push(id);
                self.struct_names.insert(id, name);
            }
            let parts: Vec<TypeId> = ty.parts().collect();
            pending.extend(parts.into_iter().rev().filter(|&part| self.seen_types.insert(part)));
        }
    }

    fn name_structs(&mut self) {
        self.structs.sort_by_key(|id| matches!(self.struct_names[id], StructName::Named(_)));
        let mut taken = FxHashSet::default();
        for (number, id) in (0..).zip(&self.structs) {
            let name = match self.struct_names[id] {
                StructName::Numbered(_) => StructName::Numbered(number),
                StructName::Named(mut name) => {
                    while !taken.insert(name) {
                        name = self.context.name([self.context.text(name), format!(".{number}").as_bytes()].concat());
                    }
                    StructName::Named(name)
                }
            };
            self.struct_names.insert(*id, name);
        }
    }

    /// Numbers nodes in preorder. Expressions are printed where they are used, and get no number.
    fn add_node(&mut self, root: MdId) {
        let mut pending: SmallVec<[MdId; 32]> = smallvec::smallvec![root];
        while let Some(id) = pending.pop() {
            let node = match self.context.metadata(id) {
                Metadata::Node(node) if node.kind != NodeKind::Expression => node,
                Metadata::Constant(constant) => {
                    self.constants_in_metadata.push(*constant);
                    continue;
                }
                _ => continue,
            };
            if let std::collections::hash_map::Entry::Vacant(entry) = self.node_numbers.entry(id) {
                entry.insert(self.nodes.len() as u32);
                self.nodes.push(id);
                match operand_order(node.kind) {
                    Some(order) => pending.extend(order.iter().rev().filter_map(|&at| node.reference(at))),
                    None => pending.extend(node.references().rev()),
                }
            }
        }
    }
}
