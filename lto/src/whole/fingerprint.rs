//! Describes a function or constant by bytes that are equal only if the two behave alike.
//!
//! The bytes hold interner ids, so they may be compared within one run and for nothing else. References to globals
//! that could themselves be merged are left out and listed apart, for the caller to compare by class.

use crate::program::Program;
use ingot_bitcode::ir::{Attachment, Body, ConstId, ConstKind, GlobalId, MdId, Name, NodeKind, Value};
use rustc_hash::FxHashMap;
use std::hash::{Hash, Hasher};

#[derive(Default)]
pub struct Fingerprint {
    pub bytes: Vec<u8>,
    pub references: Vec<GlobalId>,
}

/// Lets `derive(Hash)` do the spelling out.
impl Hasher for Fingerprint {
    fn write(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        twox_hash::XxHash3_64::oneshot(&self.bytes)
    }
}

/// These only serve the debugger or the user's messages.
const IGNORED: [Name; 4] = [Name::DBG, Name::ASSIGN_ID, Name::HEAP_ALLOC_SITE, Name::SRCLOC];
/// Each function has nodes of its own for these, so only their structure can be compared.
const STRUCTURAL: [Name; 4] = [Name::ALIAS_SCOPE, Name::NO_ALIAS, Name::LOOP, Name::ACCESS_GROUP];

pub fn fingerprint(program: &Program<'_>, replaceable: &[bool], id: GlobalId) -> Fingerprint {
    let global = &program[id];
    let mut printer = Printer { program, replaceable, out: Fingerprint::default(), nodes: FxHashMap::default() };
    (global.value_type, global.address_space, global.section, global.partition, global.attributes)
        .hash(&mut printer.out);
    global
        .variable()
        .map(|variable| (variable.sanitizer, variable.code_model, variable.constant))
        .hash(&mut printer.out);
    global.function().map(|function| (function.convention, function.gc, global.align)).hash(&mut printer.out);
    printer.attachments(&global.attachments);
    global.constants().count().hash(&mut printer.out);
    global.constants().for_each(|constant| printer.constant(constant));
    global.body().into_iter().for_each(|body| printer.body(body));
    printer.out
}

struct Printer<'a> {
    program: &'a Program<'a>,
    replaceable: &'a [bool],
    out: Fingerprint,
    nodes: FxHashMap<MdId, usize>,
}

impl Printer<'_> {
    fn body(&mut self, body: &Body) {
        let code = || body.inst_ids().filter(|&id| !body[id].op.is_debug());
        let mut numbers = vec![0u32; body.inst_capacity()];
        (0..).zip(code()).for_each(|(number, id)| numbers[id.index()] = number);
        body.block_ids().for_each(|block| block.hash(&mut self.out));
        for id in code() {
            (body[id].op, body[id].ty, body.operands(id).len() as u32).hash(&mut self.out);
            for &operand in body.operands(id) {
                match operand {
                    Value::Inst(used) => (0u8, numbers[used.index()]).hash(&mut self.out),
                    Value::Constant(constant) => self.constant(constant),
                    Value::Metadata(node) => self.structure(node, 0),
                    _ => (1u8, operand).hash(&mut self.out),
                }
            }
            self.attachments(body.attachments(id));
        }
    }

    fn constant(&mut self, id: ConstId) {
        let constant = self.program.context.constant(id);
        match &constant.kind {
            ConstKind::Global(global) if self.replaceable[global.index()] => {
                (2u8, constant.ty).hash(&mut self.out);
                self.out.references.push(*global);
            }
            ConstKind::Aggregate(_) => (3u8, constant.ty).hash(&mut self.out),
            ConstKind::Expression(expression, operands) => {
                (4u8, constant.ty, expression, operands.len()).hash(&mut self.out)
            }
            _ => (5u8, id).hash(&mut self.out),
        }
        constant.kind.operands().iter().for_each(|&operand| self.constant(operand));
    }

    fn attachments(&mut self, attachments: &[Attachment]) {
        let context = self.program.context;
        // Debug info gives a loop an id just to say where it is.
        let is_location = |operand| context.node_of_kind(operand, NodeKind::Location).is_some();
        let is_ignored = |kind, node| {
            IGNORED.contains(&kind) || kind == Name::LOOP && context.tuple_operands(node).skip(1).all(is_location)
        };
        for &(kind, node) in attachments.iter().filter(|&&(kind, node)| !is_ignored(kind, node)) {
            (6u8, kind).hash(&mut self.out);
            if STRUCTURAL.contains(&kind) { self.structure(node, 0) } else { (7u8, node).hash(&mut self.out) }
        }
        8u8.hash(&mut self.out);
    }

    fn structure(&mut self, id: MdId, depth: usize) {
        let context = self.program.context;
        let Some(tuple) = context.node_of_kind(id, NodeKind::Tuple).filter(|_| depth < 16) else {
            return (9u8, id).hash(&mut self.out);
        };
        let next = self.nodes.len();
        let number = *self.nodes.entry(id).or_insert(next);
        (10u8, number, tuple.distinct).hash(&mut self.out);
        if number == next {
            // A distinct node's own strings are names for people to read.
            let matters = |&operand: &MdId| {
                context.node_of_kind(operand, NodeKind::Location).is_none()
                    && !(tuple.distinct && context.metadata_text(operand).is_some())
            };
            tuple.references().filter(matters).for_each(|operand| self.structure(operand, depth + 1));
            11u8.hash(&mut self.out);
        }
    }
}
