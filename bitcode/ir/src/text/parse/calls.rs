//! Calls, and debug records, which once were calls.

use super::error::{Result, fail};
use super::lexer::Kind;
use super::state::Parser;
use super::upgrade;
use crate::ir::{Call, ConstKind, DebugRecord, Flags, InlineAsm, MdId, Op, Opcode, Slot, Tail, Type, TypeId, Value};
use crate::text::words;

impl Parser<'_> {
    pub fn call(&mut self, opcode: Opcode, tail: Tail) -> Result<(Op, TypeId)> {
        let context = self.context;
        let flags = Flags(self.eat_bits(&opcode.flags()) as u8);
        let convention = self.convention()?;
        let mut slots = vec![(Slot::Result, self.value_attributes()?)];
        let space = self.eat_address_space()?.unwrap_or(self.default_space('P'));
        let written = self.ty()?;
        let callee = self.token;
        if let (Kind::Global, Some(name)) = (callee.kind, callee.text.strip_prefix(b"llvm.dbg.")) {
            let op = self.debug_operands(name, true)?;
            self.expect(")")?;
            self.function_attributes()?;
            return Ok((op, TypeId::VOID));
        }
        // The callee is read last: an intrinsic or inline assembly takes its type from the arguments.
        self.skip_callee()?;
        self.expect("(")?;
        let (mut arguments, _) = self.parameters(|parser| {
            let at = parser.token.start;
            let ty = parser.sized_or_special_type()?;
            let attributes = parser.value_attributes()?;
            if ty == TypeId::LABEL {
                return parser.unfit(at, ty);
            }
            parser.operand(ty)?;
            Ok((ty, attributes))
        })?;
        if callee.kind == Kind::Global && upgrade::is_lifetime_marker(callee.text) && arguments.len() == 2 {
            arguments.remove(0);
            self.locals.operands.remove(0);
            self.locals.is_obsolete = true;
        }
        let (types, attributes): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        let (result, signature) = match context.ty(written) {
            Type::Function { result, .. } => (*result, written),
            Type::Label | Type::Metadata => return self.unfit(callee.start, written),
            _ => (written, context.function_type(written, &types)),
        };
        slots.extend((0..).map(Slot::Parameter).zip(attributes));
        let rest = std::mem::replace(&mut self.token, callee);
        self.declare_if_intrinsic(callee, signature)?;
        let callee =
            if callee.is("asm") { self.inline_assembly(signature)? } else { self.value(context.pointer_type(space))? };
        self.locals.operands.insert(0, callee);
        self.token = rest;
        slots.push((Slot::Function, self.function_attributes()?));
        if self.eat("[") {
            self.list("]", Self::bundle)?;
        }
        let call = Call { signature, attributes: context.intern_attributes(slots), convention, tail, flags };
        if opcode == Opcode::Call {
            return Ok((Op::Call(call), result));
        }
        self.expect("to")?;
        self.label_operand()?;
        if opcode == Opcode::CallBr {
            self.label_list()?;
            return Ok((Op::CallBr(call), result));
        }
        self.expect("unwind")?;
        self.label_operand()?;
        Ok((Op::Invoke(call), result))
    }

    fn skip_callee(&mut self) -> Result<()> {
        if self.token.is("asm") {
            self.inline_assembly(TypeId::VOID)?;
        } else if self.expression()?.is_none() {
            if self.token.is("(") {
                return self.expected("a function to call");
            }
            self.advance();
        }
        Ok(())
    }

    fn inline_assembly(&mut self, signature: TypeId) -> Result<Value> {
        self.advance();
        let flags = self.eat_bits(&words::ASM_FLAGS) as u8;
        let text = self.string()?.into();
        self.expect(",")?;
        let assembly = InlineAsm { signature, flags, text, constraints: self.string()?.into() };
        Ok(self.context.intern_constant(TypeId::PTR, ConstKind::InlineAsm(Box::new(assembly))).into())
    }

    fn bundle(&mut self) -> Result<()> {
        let tag = self.string_name()?;
        self.locals.operands.push(Value::Bundle(tag));
        self.expect("(")?;
        self.list(")", Self::typed_operand)?;
        Ok(())
    }

    /// The record, and its location with that one's place in the text.
    pub fn debug_record(&mut self) -> Result<(Op, (usize, MdId))> {
        let op = self.debug_operands(self.token.text.strip_prefix(b"dbg_").unwrap_or_default(), false)?;
        self.expect(",")?;
        let location = (self.token.start, self.node()?);
        self.expect(")")?;
        Ok((op, location))
    }

    /// Reads from the name up to the last operand. In a call, each operand follows the word `metadata`.
    fn debug_operands(&mut self, name: &[u8], is_call: bool) -> Result<Op> {
        let start = self.advance().start;
        self.expect("(")?;
        let start_operand = |parser: &mut Self| if is_call { parser.expect("metadata") } else { Ok(()) };
        start_operand(self)?;
        let list = self.token.kind == Kind::MetadataName && self.token.text == b"DIArgList";
        let Some(record) = debug_record_named(name, list) else {
            return fail(start, "there is no such debug record");
        };
        if list {
            self.advance();
            self.expect("(")?;
            self.list(")", Self::typed_operand)?;
        } else {
            self.debug_operand()?;
        }
        let count = match record {
            DebugRecord::Label => 0,
            DebugRecord::Assign { .. } => 5,
            _ => 2,
        };
        for _ in 0..count {
            self.expect(",")?;
            start_operand(self)?;
            self.debug_operand()?;
        }
        self.locals.operands.rotate_right(count);
        if count == 5 {
            self.locals.operands.swap(3, 4);
        }
        Ok(Op::Debug(record))
    }

    fn debug_operand(&mut self) -> Result<()> {
        if self.token.is("!") || matches!(self.token.kind, Kind::MetadataName | Kind::MetadataNumber) {
            return self.operand(TypeId::METADATA);
        }
        self.typed_operand()?;
        Ok(())
    }
}

/// The record for what follows `#dbg_`, or once followed `llvm.dbg.` in the name of an intrinsic.
fn debug_record_named(name: &[u8], list: bool) -> Option<DebugRecord> {
    let mut rows = Opcode::KEYWORDS.0.iter();
    let &(opcode, _) = rows.find(|(_, keyword)| keyword.as_bytes().strip_prefix(b"#dbg_") == Some(name))?;
    DebugRecord::from_opcode(opcode, list)
}
