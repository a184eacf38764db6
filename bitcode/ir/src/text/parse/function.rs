//! A function's body: its blocks, and the names of its values.

use super::error::{Result, fail};
use super::lexer::{Id, Kind, Token};
use super::state::{Locals, Parser};
use crate::ir::{BlockId, Body, GlobalId, InstId, Location, Name, TypeId, Value};
use std::sync::Arc;

/// Until the end of the function, a use that comes before its definition is an instruction id with this bit.
const FORWARD: u32 = 1 << 31;

impl<'a> Parser<'a> {
    pub fn body(&mut self, function: GlobalId, types: &[TypeId], names: &[Option<Token<'a>>]) -> Result<Arc<Body>> {
        if let Some(&ty) = types.iter().find(|&&ty| matches!(ty, TypeId::LABEL | TypeId::METADATA)) {
            return self.unfit(self.token.start, ty);
        }
        self.locals = Locals { body: Body::new(types), ..Locals::default() };
        for (index, &name) in (0..).zip(names) {
            self.define_local(name, Value::Argument(index))?;
        }
        self.expect("{")?;
        let mut starts = Vec::new();
        while self.locals.body.blocks.is_empty() || !self.eat("}") {
            self.block(&mut starts)?;
        }
        let Locals { mut body, mut values, forward, .. } = std::mem::take(&mut self.locals);
        let mut resolved = Vec::with_capacity(forward.len());
        for (name, ty) in forward {
            let Some(&value) = values.get(&name.id()) else { return self.undefined(name) };
            self.check_type(name.start, body.type_of(self.context, value), ty)?;
            resolved.push(value);
        }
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
        let label = self.eat_kind(Kind::Label);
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
        let name = self.eat_kind(Kind::Local);
        if name.is_some() {
            self.expect("=")?;
        }
        self.locals.operands.clear();
        let (op, ty, mut location) = match self.token.kind {
            Kind::Hash => {
                let (op, location) = self.debug_record()?;
                (op, TypeId::VOID, Some(location))
            }
            _ => {
                let (op, ty) = self.instruction()?;
                (op, ty, None)
            }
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
        let mut location_id = None;
        if let Some((at, node)) = location {
            let Some(location) = self.context.node(node).and_then(Location::from_node) else {
                return fail(at, "this must be a `DILocation` with a scope");
            };
            location_id = Some(self.locals.body.add_location(location));
        }
        let id = self.locals.body.push(block, op, ty, &self.locals.operands, location_id);
        self.locals.body.set_attachments(id, &attachments);
        match name {
            Some(name) if ty == TypeId::VOID => fail(name.start, "this instruction has no result to name"),
            None if ty == TypeId::VOID => Ok(id),
            _ => {
                self.define_local(name, id.into())?;
                Ok(id)
            }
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
        if locals.values.insert(id, value).is_some()
            && let Some(name) = name
        {
            return self.defined_twice(name);
        }
        Ok(())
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
            self.check_type(name.start, self.locals.body.type_of(self.context, value), ty)?;
            return Ok(value);
        }
        self.locals.forward.push((name, ty));
        Ok(Value::Inst(InstId(FORWARD | (self.locals.forward.len() as u32 - 1))))
    }

    /// Adds a value of a known type to the operands.
    pub fn operand(&mut self, ty: TypeId) -> Result<()> {
        let value = self.value(ty)?;
        self.locals.operands.push(value);
        Ok(())
    }

    pub fn typed_operand(&mut self) -> Result<TypeId> {
        let ty = self.sized_or_special_type()?;
        self.operand(ty)?;
        Ok(ty)
    }

    /// A comma and a typed operand.
    pub fn next_operand(&mut self) -> Result<TypeId> {
        self.expect(",")?;
        self.typed_operand()
    }

    pub fn label_list(&mut self) -> Result<()> {
        self.expect("[")?;
        self.list("]", Self::label_operand)?;
        Ok(())
    }

    pub fn label_operand(&mut self) -> Result<()> {
        self.expect("label")?;
        self.operand(TypeId::LABEL)
    }
}
