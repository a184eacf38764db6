//! A function's body: its blocks, and the names of its values.

use super::Parser;
use super::error::{Result, fail};
use super::lexer::{Id, Kind, Token};
use crate::ir::{BlockId, Body, GlobalId, InstId, Location, Name, TypeId, Value};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Until the end of the function, a use that comes before its definition is an instruction id with this bit.
const FORWARD: u32 = 1 << 31;

#[derive(Default)]
pub struct Locals<'a> {
    pub body: Body,
    /// Those of the instruction being read.
    pub operands: Vec<Value>,
    /// The instruction being read is to be left out.
    pub is_obsolete: bool,
    values: FxHashMap<Id<'a>, Value>,
    forward: Vec<(Token<'a>, TypeId)>,
    next_number: u32,
}

impl<'a> Parser<'a> {
    pub fn body(&mut self, function: GlobalId, types: &[TypeId], names: &[Option<Token<'a>>]) -> Result<Arc<Body>> {
        if let Some(&ty) = types.iter().find(|&&ty| matches!(ty, TypeId::LABEL | TypeId::METADATA)) {
            return self.unfit(self.token.start, ty);
        }
        self.locals = Locals { body: Body::new(types), ..Locals::default() };
        (0..).zip(names).try_for_each(|(index, &name)| self.define_local(name, Value::Argument(index)))?;
        self.expect("{")?;
        let mut starts = Vec::new();
        while self.locals.body.blocks.is_empty() || !self.eat("}") {
            self.block(&mut starts)?;
        }
        let Locals { mut body, mut values, forward, .. } = std::mem::take(&mut self.locals);
        let resolved = forward.into_iter().map(|(name, ty)| match values.get(&name.id()) {
            Some(&value) => self.check_type(name.start, body.type_of(self.context, value), ty).map(|()| value),
            None => self.undefined(name),
        });
        let resolved = resolved.collect::<Result<Vec<Value>>>()?;
        for operand in body.all_operands_mut() {
            if let Value::Inst(InstId(marked @ FORWARD..)) = *operand {
                *operand = resolved[(marked - FORWARD) as usize];
            }
        }
        values.retain(|_, value| value.as_block().is_some());
        let entry = &mut self.globals[function.index()];
        entry.blocks = values;
        entry.instruction_starts = starts;
        Ok(Arc::new(body))
    }

    fn block(&mut self, starts: &mut Vec<usize>) -> Result<()> {
        let label = (self.token.kind == Kind::Label).then(|| self.advance());
        let block = self.locals.body.add_block();
        self.define_local(label, block.into())?;
        loop {
            if self.token.is("}") || self.token.kind == Kind::Label {
                return fail(
                    self.token.start,
                    "the block before this must end with a terminator, such as `br` or `ret`",
                );
            }
            starts.push(self.token.start);
            let id = self.statement(block)?;
            if self.locals.body[id].op.is_terminator() {
                return self.skip_use_list_orders();
            }
            if std::mem::take(&mut self.locals.is_obsolete) && self.locals.body[id].ty == TypeId::VOID {
                self.locals.body[block].insts.pop();
            }
        }
    }

    fn skip_use_list_orders(&mut self) -> Result<()> {
        while self.eat("uselistorder") {
            self.typed_operand()?;
            self.expect(",")?;
            self.expect("{")?;
            self.list("}", Self::integer::<u32>)?;
        }
        Ok(())
    }

    fn statement(&mut self, block: BlockId) -> Result<InstId> {
        let name = (self.token.kind == Kind::Local).then(|| self.advance());
        if name.is_some() {
            self.expect("=")?;
        }
        self.locals.operands.clear();
        let (op, ty, mut location) = match self.token.kind {
            Kind::Hash => self.debug_record().map(|(op, location)| (op, TypeId::VOID, Some(location)))?,
            _ => self.instruction().map(|(op, ty)| (op, ty, None))?,
        };
        let mut attachments = Vec::new();
        while self.eat(",") {
            let at = self.token.start;
            match self.attachment()? {
                (Name::DBG, node) => location = Some((at, node)),
                other => attachments.push(other),
            }
        }
        self.sort_attachments(&mut attachments);
        let location = location.map(|(at, node)| match self.context.node(node).and_then(Location::from_node) {
            Some(location) => Ok(self.locals.body.add_location(location)),
            None => fail(at, "this must be a `DILocation` with a scope"),
        });
        let id = self.locals.body.push(block, op, ty, &self.locals.operands, location.transpose()?);
        self.locals.body.set_attachments(id, &attachments);
        match name {
            Some(name) if ty == TypeId::VOID => fail(name.start, "this instruction has no result to name"),
            None if ty == TypeId::VOID => Ok(id),
            _ => self.define_local(name, id.into()).map(|()| id),
        }
    }

    /// What has no name gets the next number.
    fn define_local(&mut self, name: Option<Token<'a>>, value: Value) -> Result<()> {
        let locals = &mut self.locals;
        let id = name.map_or(Id::Numbered(locals.next_number), |name| name.id());
        match (&id, name) {
            (&Id::Numbered(number), Some(name)) if number < locals.next_number => {
                let next = locals.next_number;
                return fail(
                    name.start,
                    format!("the next free number is {next}; unnamed arguments and blocks count too"),
                );
            }
            (Id::Numbered(number), _) => locals.next_number = number.saturating_add(1),
            (Id::Named(text), _) => locals.body.names.push((value, text[..].into())),
        }
        locals.values.insert(id, value).and(name).map_or(Ok(()), |name| self.defined_twice(name))
    }

    pub fn value(&mut self, ty: TypeId) -> Result<Value> {
        match (self.token.kind, ty) {
            (_, TypeId::METADATA) => self.metadata().map(Value::Metadata),
            (Kind::Local, _) => {
                let name = self.advance();
                self.local(name, ty)
            }
            (_, TypeId::LABEL) => self.expected("a label"),
            _ => self.constant(ty).map(Value::Constant),
        }
    }

    fn local(&mut self, name: Token<'a>, ty: TypeId) -> Result<Value> {
        if let Some(&value) = self.locals.values.get(&name.id()) {
            return self.check_type(name.start, self.locals.body.type_of(self.context, value), ty).map(|()| value);
        }
        self.locals.forward.push((name, ty));
        Ok(Value::Inst(InstId(FORWARD | (self.locals.forward.len() as u32 - 1))))
    }

    /// Adds a value of a known type to the operands.
    pub fn operand(&mut self, ty: TypeId) -> Result<()> {
        self.value(ty).map(|value| self.locals.operands.push(value))
    }

    pub fn typed_operand(&mut self) -> Result<TypeId> {
        let ty = self.sized_or_special_type()?;
        self.operand(ty).map(|()| ty)
    }

    /// A comma and a typed operand.
    pub fn next_operand(&mut self) -> Result<TypeId> {
        self.expect(",")?;
        self.typed_operand()
    }

    pub fn label_operand(&mut self) -> Result<()> {
        self.expect("label")?;
        self.operand(TypeId::LABEL)
    }
}
