//! A function block: its value numbering, locations, debug records, names and attachments.

use super::metadata::write_node;
use super::numbering::{Numbering, Order};
use super::placeholders::file_of;
use crate::bitstream::Sink;
use crate::bitstream::codes::{block, function as code, metadata, value_name};
use crate::ir::{Attachment, Body, DebugRecord, InstId, Location, Op, TypeId, Value};

pub(super) struct FunctionWriter<'a> {
    pub numbering: &'a Numbering<'a>,
    pub body: &'a Body,
    /// The number that the next result will get.
    pub next_number: u32,
    pub fields: Vec<u64>,
    first_argument: u32,
    results: Vec<u32>,
    blocks: Vec<u32>,
    /// What the debug records need beyond the module's metadata, numbered after that.
    local_metadata: Order<Local<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Local<'a> {
    Location(Location),
    Value(Value),
    List(&'a [Value]),
}

pub(super) fn write(sink: &mut Sink, numbering: &Numbering<'_>, body: &Body, attachments: &[Attachment]) {
    let first_argument = (numbering.globals.len() + numbering.constants.items.len()) as u32;
    let mut writer = FunctionWriter {
        numbering,
        body,
        next_number: first_argument + body.parameters.len() as u32,
        fields: Vec::new(),
        first_argument,
        results: vec![0; body.inst_capacity()],
        blocks: vec![0; body.blocks.len()],
        local_metadata: Order::default(),
    };
    for (number, block) in (0..).zip(body.block_ids()) {
        writer.blocks[block.index()] = number;
    }
    let results = body.inst_ids().filter(|&id| body[id].ty != TypeId::VOID);
    for (number, id) in (writer.next_number..).zip(results) {
        writer.results[id.index()] = number;
    }

    sink.record(code::BLOCK_COUNT, &[body.block_ids().count() as u64]);
    writer.write_local_metadata(sink);
    writer.write_instructions(sink);
    writer.write_names(sink);
    writer.write_attachments(sink, attachments);
}

/// Splits a debug record's operands into its nodes, an assignment's address, and its values.
fn debug_operands(record: DebugRecord, operands: &[Value]) -> (&[Value], Option<Value>, Option<Local<'_>>) {
    let values =
        |list, rest| Some(if list { Local::List(rest) } else { Local::Value(<[Value]>::first(rest).copied()?) });
    match record {
        DebugRecord::Label => (operands, None, None),
        DebugRecord::Assign { list } => (&operands[..4], Some(operands[4]), values(list, &operands[5..])),
        DebugRecord::Value { list } | DebugRecord::Declare { list } | DebugRecord::DeclareValue { list } => {
            (&operands[..2], None, values(list, &operands[2..]))
        }
    }
}

impl<'a> FunctionWriter<'a> {
    /// The absolute number of a value, block or metadata operand.
    pub fn number(&self, value: Value) -> u32 {
        match value {
            Value::Inst(id) => self.results[id.index()],
            Value::Argument(index) => self.first_argument + index,
            Value::Constant(id) => self.numbering.constant(id) as u32,
            Value::Block(id) => self.blocks[id.index()],
            Value::Metadata(id) => self.numbering.metadata(id) as u32,
            Value::Index(index) => index,
            Value::Bundle(tag) => self.numbering.bundle_tags.number(tag) as u32,
        }
    }

    pub fn type_number(&self, value: Value) -> u64 {
        self.numbering.ty(self.body.type_of(self.numbering.context, value))
    }

    fn local_number(&self, local: Local<'a>) -> u64 {
        match local {
            Local::Value(Value::Metadata(id)) => self.numbering.metadata(id),
            _ => {
                (self.numbering.strings.items.len() + self.numbering.nodes.items.len()) as u64
                    + self.local_metadata.number(local)
            }
        }
    }

    fn write_local_metadata(&mut self, sink: &mut Sink) {
        let body = self.body;
        for id in body.inst_ids() {
            let Op::Debug(record) = body[id].op else { continue };
            let (_, address, values) = debug_operands(record, body.operands(id));
            let members = if let Some(Local::List(members)) = values { members } else { &[] };
            let location = body[id].location.map(|at| Local::Location(body[at]));
            for local in members.iter().copied().chain(address).map(Local::Value).chain(values).chain(location) {
                if !matches!(local, Local::Value(Value::Metadata(_))) {
                    self.local_metadata.add(local);
                }
            }
        }
        if self.local_metadata.items.is_empty() {
            return;
        }
        let mut fields = Vec::new();
        sink.block(block::METADATA, |sink| {
            for &local in &self.local_metadata.items {
                match local {
                    Local::Location(location) => write_node(sink, self.numbering, &location.to_node(), &mut fields),
                    Local::Value(value) => {
                        let shown = value.as_constant().map_or(value, |id| self.numbering.debug_constant(id).into());
                        sink.record(metadata::VALUE, &[self.type_number(shown), self.number(shown).into()]);
                    }
                    Local::List(members) => {
                        let numbers = members.iter().map(|&member| self.local_number(Local::Value(member)));
                        sink.record(metadata::ARGUMENT_LIST, &numbers.collect::<Vec<_>>());
                    }
                }
            }
        });
    }

    fn write_instructions(&mut self, sink: &mut Sink) {
        let body = self.body;
        let mut records = Vec::new();
        let mut last_location = None;
        for id in body.inst_ids() {
            if let Op::Debug(record) = body[id].op {
                records.push((id, record));
                continue;
            }
            self.write_instruction(sink, id);
            self.next_number += u32::from(body[id].ty != TypeId::VOID);
            if let Some(location) = body[id].location.map(|at| body[at]) {
                if last_location.replace(location) == Some(location) {
                    sink.record(code::SAME_LOCATION, &[]);
                } else {
                    self.write_location(sink, location);
                }
            }
            // Records belong before their instruction, but follow it in the stream.
            for (id, record) in records.drain(..) {
                self.write_debug_record(sink, id, record);
            }
        }
    }

    fn write_location(&self, sink: &mut Sink, at: Location) {
        let node = |id| self.numbering.metadata(id) + 1;
        let scope = node(at.scope);
        let inlined_at = at.inlined_at.map_or(0, node);
        let line = match &self.numbering.placeholder_table {
            Some(placeholder_table) => {
                placeholder_table.borrow_mut().line(file_of(self.numbering.context, at.scope), at.line)
            }
            None => at.line,
        };
        let line = line.into();
        let column = at.column.into();
        sink.record(
            code::LOCATION,
            &[line, column, scope, inlined_at, at.implicit.into(), at.atom_group, at.atom_rank.into()],
        );
    }

    fn write_debug_record(&mut self, sink: &mut Sink, id: InstId, record: DebugRecord) {
        let body = self.body;
        let (nodes, address, values) = debug_operands(record, body.operands(id));
        let (variable, target) = nodes.split_at(nodes.len().min(2));
        let mut locals = smallvec::SmallVec::<[Local<'_>; 7]>::new();
        locals.extend(body[id].location.map(|at| Local::Location(body[at])));
        locals.extend(variable.iter().copied().map(Local::Value));
        locals.extend(values);
        locals.extend(target.iter().copied().map(Local::Value));
        locals.extend(address.map(Local::Value));
        let fields: smallvec::SmallVec<[u64; 7]> = locals.into_iter().map(|local| self.local_number(local)).collect();
        sink.record(Op::Debug(record).opcode() as u32, &fields);
    }

    fn write_names(&self, sink: &mut Sink) {
        if self.body.names.is_empty() {
            return;
        }
        sink.block(block::VALUE_NAMES, |sink| {
            for (value, name) in &self.body.names {
                // Until a body is compacted it keeps the names of what is gone. Number 0 is the module's first global.
                let is_gone = match *value {
                    Value::Inst(id) => self.results[id.index()] == 0,
                    Value::Block(id) => self.body[id].insts.is_empty(),
                    _ => false,
                };
                if is_gone {
                    continue;
                }
                let code = if value.as_block().is_some() { value_name::BLOCK } else { value_name::VALUE };
                let mut fields = vec![u64::from(self.number(*value))];
                fields.extend(name.iter().map(|&byte| u64::from(byte)));
                sink.record(code, &fields);
            }
        });
    }

    fn write_attachments(&mut self, sink: &mut Sink, of_function: &[Attachment]) {
        let body = self.body;
        let numbering = self.numbering;
        let fields = &mut self.fields;
        let instructions = (0..).zip(body.inst_ids().filter(|&id| !body[id].op.is_debug()));
        sink.block(block::ATTACHMENTS, |sink| {
            if !of_function.is_empty() {
                fields.clear();
                fields.extend(numbering.attachment_fields(of_function));
                sink.record(metadata::ATTACHMENT, fields);
            }
            for (number, id) in instructions {
                if !body.attachments(id).is_empty() {
                    fields.clear();
                    fields.push(number);
                    fields.extend(numbering.attachment_fields(body.attachments(id)));
                    sink.record(metadata::ATTACHMENT, fields);
                }
            }
        });
    }
}
