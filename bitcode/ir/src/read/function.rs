//! A function block: its value numbering, nested blocks, locations and debug records.
//!
//! Bitcode numbers a function's values in one sequence: the module's globals and constants, the arguments, the
//! function's own constants, and then each instruction that has a result. `values` mirrors that sequence as records
//! arrive, so an operand that refers backward is resolved at once. One that refers forward, as a phi's may, is stored
//! as its marked number, and one sweep over the operand pool replaces all such marks at the end.
//!
//! Blocks have no records of their own. Their count comes first, and each terminator moves on to the next. Reading only
//! ensures that every reference exists; whether the result is valid IR is the verifier's question.

use super::constants;
use super::fields::{Fields, bytes, lookup};
use super::metadata::{Entry, Table};
use super::module::{ModuleReader, block_addresses};
use crate::bitstream::codes::{block, function as code, metadata, value_name};
use crate::bitstream::{self, Record};
use crate::ir::{
    Attachment, Block, BlockId, Body, ConstId, Context, DebugRecord, Global, InstId, Location, LocationId, MdId, Op,
    Opcode, Property, TypeId, Value,
};
use crate::{Error, Result};
use std::sync::Arc;

/// Until the end of the function, an operand that refers forward is an instruction id with this bit and its value
/// number.
const FORWARD: u32 = 1 << 31;

pub(super) struct FunctionReader<'a> {
    pub module: &'a ModuleReader<'a>,
    pub context: &'a Context,
    pub body: Body,
    pub metadata: Table<'a>,
    /// The operands of the instruction being read.
    pub operands: Vec<Value>,
    /// Bundles that wait for their call.
    pub bundles: Vec<Value>,
    /// The arguments, constants and results so far; they are numbered after the module's values.
    values: Vec<(Value, TypeId)>,
    /// The instructions without the debug records, as attachments count them.
    instructions: Vec<InstId>,
    current: usize,
    last_location: Option<LocationId>,
    labels: Vec<u32>,
    all_blocks_labelled: bool,
    attachments: Vec<Attachment>,
}

impl ModuleReader<'_> {
    /// Decodes the body and attachments of the function at an index of the outline, if it has any, into `global`.
    pub fn load_body(&self, index: usize, global: &mut Global) -> Result<()> {
        self.load_body_with_nodes(index, global)?;
        Ok(())
    }

    /// As [`Self::load_body`], and returns the function's counterpart of [`Self::own_nodes`].
    pub fn load_body_with_nodes(&self, index: usize, global: &mut Global) -> Result<Vec<MdId>> {
        match self.bodies[index] {
            Some(block) => read(self, index, block, global),
            None => Ok(Vec::new()),
        }
    }
}

/// Returns the metadata nodes that got an id of their own.
fn read(module: &ModuleReader<'_>, index: usize, block: bitstream::Block, global: &mut Global) -> Result<Vec<MdId>> {
    let context = module.context;
    let parameters = context.signature(global.value_type).map_or(&[][..], |(_, parameters, _)| parameters);
    let address = module.values[index];
    let mut reader = FunctionReader {
        module,
        context,
        body: Body::new(parameters),
        metadata: Table::inside(&module.metadata),
        operands: Vec::new(),
        bundles: Vec::new(),
        values: (0..).map(Value::Argument).zip(parameters.iter().copied()).collect(),
        instructions: Vec::new(),
        current: 0,
        last_location: None,
        labels: module.block_labels.get(&address).cloned().unwrap_or_default(),
        all_blocks_labelled: false,
        attachments: Vec::new(),
    };
    let mut cursor = module.outline.enter(block);
    let mut record = Record::default();
    loop {
        match cursor.next(&mut record)? {
            bitstream::Entry::Record => reader.record(&record, block.end)?,
            bitstream::Entry::Block(nested) => reader.nested_block(nested, address)?,
            bitstream::Entry::End => break,
        }
    }
    reader.finish()?;
    global.attachments.append(&mut reader.attachments);
    if let Some(function) = global.function_mut() {
        function.body = Some(Arc::new(reader.body));
    }
    Ok(reader.metadata.own_nodes)
}

impl FunctionReader<'_> {
    /// The number that the next result will get.
    pub fn next_number(&self) -> u32 {
        (self.module.values.len() + self.values.len()) as u32
    }

    /// The value with a number, and its type unless it is defined further on.
    #[inline]
    pub fn value(&self, number: u32) -> (Value, Option<TypeId>) {
        match self.module.values.get(number as usize) {
            Some(&constant) => (constant.into(), Some(self.context.constant(constant).ty)),
            None => match self.values.get(number as usize - self.module.values.len()) {
                Some(&(value, ty)) => (value, Some(ty)),
                None => (Value::Inst(InstId(FORWARD | number)), None),
            },
        }
    }

    fn constant(&self, number: usize) -> Option<ConstId> {
        self.value(number as u32).0.as_constant()
    }

    pub fn block(&self, number: u64) -> Result<Value> {
        if number < self.body.blocks.len() as u64 {
            Ok(Value::Block(BlockId(number as u32)))
        } else {
            Err(Error::malformed("reference to an undefined block"))
        }
    }

    fn record(&mut self, record: &Record<'_>, size_bound: usize) -> Result<()> {
        let mut fields = Fields(&record.fields);
        let strip = self.module.options.strip_debug;
        match record.code {
            code::BLOCK_COUNT => match fields.next()? as usize {
                count if count <= size_bound * 2 && self.body.blocks.is_empty() => {
                    self.body.blocks.resize_with(count, Block::default);
                }
                _ => return Err(Error::malformed("invalid block count")),
            },
            // Another function holds the address of one of these blocks, and it is not known which.
            code::BLOCK_ADDRESS_USERS => self.all_blocks_labelled = !fields.rest().is_empty(),
            code::BUNDLE => self.bundle(&mut fields)?,
            code::LOCATION | code::SAME_LOCATION if strip => return Ok(()),
            code::LOCATION | code::SAME_LOCATION => {
                if record.code == code::LOCATION {
                    self.last_location = self.location(&mut fields)?.map(|location| self.body.add_location(location));
                }
                let last = self.last_instruction()?;
                self.body[last].location = self.last_location;
            }
            other => {
                let opcode = Opcode::decode(other.into())?;
                self.operands.clear();
                if !opcode.has(Property::Debug) {
                    let (op, ty) = self.instruction(opcode, &mut fields)?;
                    self.append(op, ty)?;
                } else if strip {
                    return Ok(());
                } else {
                    self.debug_record(opcode, &mut fields)?;
                }
            }
        }
        fields.finish("instruction", record.code)
    }

    fn append(&mut self, op: Op, ty: TypeId) -> Result<()> {
        if self.current >= self.body.blocks.len() || !self.bundles.is_empty() {
            return Err(Error::malformed("an instruction is outside any block, or a bundle has no call"));
        }
        let id = self.body.push(BlockId::new(self.current), op, ty, &self.operands, None);
        self.instructions.push(id);
        self.current += usize::from(op.is_terminator());
        if ty != TypeId::VOID {
            self.values.push((id.into(), ty));
        }
        Ok(())
    }

    fn last_instruction(&self) -> Result<InstId> {
        self.instructions.last().copied().ok_or_else(|| Error::malformed("debug info before the first instruction"))
    }

    fn location(&self, fields: &mut Fields<'_>) -> Result<Option<Location>> {
        let line = fields.next()? as u32;
        let column = fields.next()? as u16;
        let mut node = || fields.next()?.checked_sub(1).map(|n| self.metadata.require(self.context, n)).transpose();
        let scope = node()?;
        let inlined_at = node()?;
        let mut number = || fields.optional().unwrap_or(0);
        let implicit = number() != 0;
        let atom_group = number();
        let atom_rank = number() as u8;
        Ok(scope.map(|scope| Location { line, column, implicit, atom_rank, scope, inlined_at, atom_group }))
    }

    fn debug_record(&mut self, opcode: Opcode, fields: &mut Fields<'_>) -> Result<()> {
        let node = |reader: &Self, number| reader.metadata.require(reader.context, number).map(Value::Metadata);
        let location = self.context.node(self.metadata.require(self.context, fields.next()?)?);
        let location = location.and_then(Location::from_node);
        let location = location.ok_or_else(|| Error::malformed("a debug record has no location"))?;
        let node_count = if opcode == Opcode::DebugLabel { 1 } else { 2 };
        for _ in 0..node_count {
            self.operands.push(node(self, fields.next()?)?);
        }
        let is_list = match opcode {
            Opcode::DebugLabel => false,
            Opcode::DebugSimpleValue => {
                self.typed_operand(fields)?;
                false
            }
            Opcode::DebugAssign => {
                let values = fields.next()?;
                let assignment = node(self, fields.next()?)?;
                let address_expression = node(self, fields.next()?)?;
                let address = self.debug_value(fields.next()?)?;
                self.operands.extend([assignment, address_expression, address]);
                self.debug_values(values)?
            }
            _ => self.debug_values(fields.next()?)?,
        };
        let record = DebugRecord::from_opcode(opcode, is_list).expect("the opcode is that of a debug record");
        // The record follows its instruction in the stream, but belongs before it.
        let last = self.last_instruction()?;
        let block = self.current - usize::from(self.body[last].op.is_terminator());
        let location = self.body.add_location(location);
        let id = self.body.create(Op::Debug(record), TypeId::VOID, &self.operands, Some(location));
        let insts = &mut self.body.blocks[block].insts;
        insts.insert(insts.len() - 1, id);
        Ok(())
    }

    /// Adds a record's values to the operands, and says whether they form a list.
    fn debug_values(&mut self, number: u64) -> Result<bool> {
        let Entry::List(list) = self.metadata.entry(self.context, number)? else {
            self.operands.push(self.debug_value(number)?);
            return Ok(false);
        };
        for &member in self.metadata.list(list) {
            self.operands.push(self.debug_value(member)?);
        }
        Ok(true)
    }

    fn debug_value(&self, number: u64) -> Result<Value> {
        match self.metadata.entry(self.context, number)? {
            Entry::Local(number) => Ok(self.value(number).0),
            Entry::Known(id) => Ok(self.context.metadata_constant(id).map_or(Value::Metadata(id), Value::Constant)),
            _ => Err(Error::malformed("invalid value in a debug record")),
        }
    }

    fn nested_block(&mut self, nested: bitstream::Block, address: ConstId) -> Result<()> {
        let module = self.module;
        let mut cursor = module.outline.enter(nested);
        let mut record = Record::default();
        match nested.id {
            block::CONSTANTS => {
                let first = self.next_number() as usize;
                let new = constants::read(self.context, cursor, &module.types, first, |n| self.constant(n))?;
                let own = block_addresses(self.context, &new).filter(|&(function, _)| function == address);
                self.labels.extend(own.map(|(_, label)| label));
                self.values.extend(new.iter().map(|&id| (id.into(), self.context.constant(id).ty)));
            }
            block::METADATA => {
                let mut table = std::mem::take(&mut self.metadata);
                table.read(&module.environment(), cursor, |number| self.constant(number))?;
                self.metadata = table;
            }
            block::ATTACHMENTS => {
                let mut found = Vec::new();
                while cursor.next_record(&mut record)? {
                    let (instruction, pairs) = record.fields.split_at(record.fields.len() % 2);
                    if record.code != metadata::ATTACHMENT {
                        return Err(Error::unsupported(format!("attachment record {}", record.code)));
                    }
                    found.clear();
                    self.metadata.attachments(&module.environment(), pairs, &mut found)?;
                    match instruction {
                        &[index] => {
                            self.body.set_attachments(lookup(&self.instructions, index, "instruction")?, &found)
                        }
                        _ => self.attachments.extend_from_slice(&found),
                    }
                }
            }
            block::VALUE_NAMES if !module.options.discard_names => {
                while cursor.next_record(&mut record)? {
                    let mut fields = Fields(&record.fields);
                    let value = match (record.code, fields.next()?) {
                        (value_name::BLOCK, number) => self.block(number)?,
                        (value_name::VALUE, number) if number < self.next_number().into() => {
                            self.value(number as u32).0
                        }
                        _ => return Err(Error::malformed("invalid value name")),
                    };
                    self.body.names.push((value, bytes(fields.rest())));
                }
            }
            // Use-list order is dropped on purpose: the IR has no use lists.
            block::VALUE_NAMES | block::USE_LISTS => {}
            other => return Err(Error::unsupported(format!("block {other} in a function"))),
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if self.current != self.body.blocks.len() || self.current == 0 {
            return Err(Error::malformed("a block has no terminator"));
        }
        let first_local = self.module.values.len() as u64;
        for operand in self.body.all_operands_mut() {
            if let Value::Inst(InstId(marked @ FORWARD..)) = *operand {
                *operand = lookup(&self.values, u64::from(marked - FORWARD).wrapping_sub(first_local), "value")?.0;
            }
        }
        if self.all_blocks_labelled {
            self.labels.extend(1..self.current as u32);
        }
        for &label in &self.labels {
            self.block(label.into())?;
            self.body[BlockId(label)].label = Some(label);
        }
        Ok(())
    }
}
