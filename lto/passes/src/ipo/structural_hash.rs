//! Describes a function or constant by a hash that is equal only if the two behave alike.
//!
//! References to globals are left out and listed apart, for the caller to compare by class.

use super::holes::Hole;
use crate::engine::{Analysis, Code, Program, View};
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Attachment, Body, ConstId, ConstKind, GlobalId, MdId, Name, NodeKind, Value};
use ingot_bitcode::stable::{Encodable, Encoder, Fingerprint};
use rustc_hash::FxHashMap;

pub struct StructuralHash {
    pub shape: [Fingerprint; 2],
    pub references: Vec<GlobalId>,
}

encodable!(struct StructuralHash { shape, references });

/// These only serve the debugger, the user's messages, ThinLTO or LLVM's inliner.
const IGNORED: [Name; 7] = [
    Name::DBG,
    Name::ASSIGN_ID,
    Name::HEAP_ALLOC_SITE,
    Name::CALL_TARGET,
    Name::SRCLOC,
    Name::GUID,
    Name::INLINE_HISTORY,
];
/// Each function has nodes of its own for these, so only their structure can be compared.
const STRUCTURAL: [Name; 4] = [Name::ALIAS_SCOPE, Name::NO_ALIAS, Name::LOOP, Name::ACCESS_GROUP];
/// Tuples that are nested deeper are compared by identity.
const MAX_TUPLE_DEPTH: usize = 16;

/// What comes next in the hashed stream, so that no two different streams read alike.
mod tag {
    pub const INSTRUCTION: u8 = 0;
    pub const OTHER_OPERAND: u8 = 1;
    pub const GLOBAL: u8 = 2;
    pub const AGGREGATE: u8 = 3;
    pub const EXPRESSION: u8 = 4;
    pub const OTHER_CONSTANT: u8 = 5;
    pub const ATTACHMENT: u8 = 6;
    pub const ATTACHED_NODE: u8 = 7;
    pub const END_OF_ATTACHMENTS: u8 = 8;
    pub const OTHER_NODE: u8 = 9;
    pub const TUPLE: u8 = 10;
    pub const END_OF_TUPLE: u8 = 11;
    pub const HOLE: u8 = 12;
}

struct HashFunction;

encodable!(struct HashFunction);

impl Analysis for HashFunction {
    type Output = StructuralHash;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, code: &Code) -> StructuralHash {
        StructuralHash::around(view, id, &code.body, &[])
    }
}

impl StructuralHash {
    pub fn of(program: &Program<'_>, id: GlobalId) -> Self {
        program.analyze(id, &HashFunction).unwrap_or_else(|| Self::new(&program.view(), id, None, &[]))
    }

    /// Takes only the type of what is in the holes, which are in layout order.
    pub fn around(view: &View<'_>, id: GlobalId, body: &Body, holes: &[Hole]) -> Self {
        Self::new(view, id, Some(body), holes)
    }

    fn new(view: &View<'_>, id: GlobalId, body: Option<&Body>, holes: &[Hole]) -> Self {
        let global = view.interface(id);
        let mut out = view.encoder();
        out.put(&(global.value_type, global.address_space, global.section, global.partition)).put(&global.attributes);
        out.put(&global.variable().map(|variable| (variable.sanitizer, variable.code_model, variable.constant)));
        out.put(
            &global
                .function()
                .map(|function| (function.convention, function.gc, global.align, function.preferred_align)),
        );
        out.put(&global.constants().count());
        let mut hasher = Hasher { view, out, references: Vec::new(), nodes: FxHashMap::default() };
        hasher.attachments(&global.attachments);
        for constant in global.constants() {
            hasher.constant(constant);
        }
        if let Some(body) = body {
            hasher.body(body, holes);
        }
        Self { shape: hasher.out.wide_fingerprint(), references: hasher.references }
    }
}

struct Hasher<'a> {
    view: &'a View<'a>,
    out: Encoder<'a>,
    references: Vec<GlobalId>,
    nodes: FxHashMap<MdId, usize>,
}

impl Hasher<'_> {
    fn body(&mut self, body: &Body, holes: &[Hole]) {
        let mut holes = holes.iter().peekable();
        let code = || body.inst_ids().filter(|&id| !body[id].op.is_debug());
        let mut numbers = vec![0u32; body.inst_capacity()];
        for (number, id) in (0..).zip(code()) {
            numbers[id.index()] = number;
        }
        self.out.put(&body.block_ids().collect::<Vec<_>>());
        for id in code() {
            self.put((body[id].op, body[id].ty, body.operands(id).len() as u32));
            for (position, &operand) in body.operands(id).iter().enumerate() {
                match operand {
                    _ if holes.next_if_eq(&&(id, position)).is_some() => {
                        self.put((tag::HOLE, body.type_of(self.view.context, operand)))
                    }
                    Value::Inst(used) => self.put((tag::INSTRUCTION, numbers[used.index()])),
                    Value::Constant(constant) => self.constant(constant),
                    Value::Metadata(node) => self.structure(node, 0),
                    _ => self.put((tag::OTHER_OPERAND, operand)),
                }
            }
            self.attachments(body.attachments(id));
        }
    }

    fn constant(&mut self, id: ConstId) {
        let constant = self.view.context.constant(id);
        match &constant.kind {
            ConstKind::Global(global) => {
                self.put((tag::GLOBAL, constant.ty));
                self.references.push(*global);
            }
            ConstKind::Aggregate(_) => self.put((tag::AGGREGATE, constant.ty)),
            ConstKind::Expression(expression, operands) => {
                self.out.put(&(tag::EXPRESSION, constant.ty, operands.len())).put(expression);
            }
            _ => self.put((tag::OTHER_CONSTANT, id)),
        }
        for &operand in constant.kind.operands() {
            self.constant(operand);
        }
    }

    fn put(&mut self, value: impl Encodable) {
        self.out.put(&value);
    }

    fn attachments(&mut self, attachments: &[Attachment]) {
        let context = self.view.context;
        // Debug info gives a loop an id just to say where it is.
        let is_location = |operand| context.node_of_kind(operand, NodeKind::Location).is_some();
        let is_ignored = |kind, node| {
            IGNORED.contains(&kind) || kind == Name::LOOP && context.tuple_operands(node).skip(1).all(is_location)
        };
        for &(kind, node) in attachments.iter().filter(|&&(kind, node)| !is_ignored(kind, node)) {
            self.put((tag::ATTACHMENT, kind));
            if STRUCTURAL.contains(&kind) { self.structure(node, 0) } else { self.put((tag::ATTACHED_NODE, node)) }
        }
        self.put(tag::END_OF_ATTACHMENTS);
    }

    fn structure(&mut self, id: MdId, depth: usize) {
        let context = self.view.context;
        let tuple = match context.node_of_kind(id, NodeKind::Tuple) {
            Some(tuple) if depth < MAX_TUPLE_DEPTH => tuple,
            _ => return self.put((tag::OTHER_NODE, id)),
        };
        let next = self.nodes.len();
        let number = *self.nodes.entry(id).or_insert(next);
        self.put((tag::TUPLE, number, tuple.distinct));
        if number == next {
            // A distinct node's own strings are names for people to read.
            let matters = |&operand: &MdId| {
                context.node_of_kind(operand, NodeKind::Location).is_none()
                    && !(tuple.distinct && context.metadata_text(operand).is_some())
            };
            for operand in tuple.references().filter(matters) {
                self.structure(operand, depth + 1);
            }
            self.put(tag::END_OF_TUPLE);
        }
    }
}
