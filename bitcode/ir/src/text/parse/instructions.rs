//! Instructions other than calls and memory accesses. Each leaves its operands in `locals.operands`, and returns the operation with the
//! type of its result. Whether the operands fit is the verifier's question.

use super::error::{Result, fail};
use super::state::Parser;
use crate::ir::{BinaryOp, CastOp, CompareOp, Flags, Op, Opcode, Predicate, Tail, TypeId, Value};
use crate::text::words;

const VOID: TypeId = TypeId::VOID;

impl Parser<'_> {
    pub fn instruction(&mut self) -> Result<(Op, TypeId)> {
        if let Some(op) = self.eat_one_of(&BinaryOp::KEYWORDS) {
            self.require(op.since());
            let op = self.flagged(Op::Binary(op, Flags::NONE));
            return Ok((op, self.pair()?));
        }
        if let Some(op) = self.eat_one_of(&CastOp::KEYWORDS) {
            let flags = Flags(self.eat_bits(&op.flags()) as u8);
            self.require(op.since_with(flags));
            self.typed_operand()?;
            self.expect("to")?;
            return Ok((Op::Cast(op, flags), self.value_type()?));
        }
        if let Some(comparison) = self.eat_one_of(&CompareOp::KEYWORDS) {
            return self.comparison(comparison);
        }
        if let Some(tail) = self.eat_one_of(&words::TAILS) {
            self.expect(Opcode::Call.keyword())?;
            return self.call(Opcode::Call, tail);
        }
        let opcode = self.one_of(&Opcode::KEYWORDS, "an instruction")?;
        self.require(opcode.since());
        self.after_keyword(opcode)
    }

    fn after_keyword(&mut self, opcode: Opcode) -> Result<(Op, TypeId)> {
        Ok(match opcode {
            Opcode::Ret => {
                if self.token.is("void") && !self.peek().is("(") {
                    self.advance();
                } else {
                    self.typed_operand()?;
                }
                (Op::Ret, VOID)
            }
            Opcode::Br => {
                if self.typed_operand()? != TypeId::LABEL {
                    self.expect(",")?;
                    self.label_operand()?;
                    self.next_operand()?;
                }
                (Op::Br, VOID)
            }
            Opcode::Switch => self.switch()?,
            Opcode::IndirectBr => {
                self.typed_operand()?;
                self.expect(",")?;
                self.label_list()?;
                (Op::IndirectBr, VOID)
            }
            Opcode::Unreachable => (Op::Unreachable, VOID),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call(opcode, Tail::None)?,
            Opcode::Resume => {
                self.typed_operand()?;
                (Op::Resume, VOID)
            }
            Opcode::LandingPad => {
                let ty = self.value_type()?;
                let cleanup = self.eat("cleanup");
                while self.eat("catch") || self.eat("filter") {
                    self.typed_operand()?;
                }
                (Op::LandingPad { cleanup }, ty)
            }
            Opcode::CleanupRet => {
                self.pad_after("from")?;
                self.unwind_target()?;
                (Op::CleanupRet, VOID)
            }
            Opcode::CatchRet => {
                self.pad_after("from")?;
                self.expect("to")?;
                self.label_operand()?;
                (Op::CatchRet, VOID)
            }
            Opcode::CatchSwitch => {
                self.pad_after("within")?;
                self.label_list()?;
                (Op::CatchSwitch { has_unwind: self.unwind_target()? }, TypeId::TOKEN)
            }
            Opcode::CatchPad | Opcode::CleanupPad => {
                self.pad_after("within")?;
                self.expect("[")?;
                self.list("]", Self::typed_operand)?;
                (if opcode == Opcode::CatchPad { Op::CatchPad } else { Op::CleanupPad }, TypeId::TOKEN)
            }
            Opcode::Phi => self.phi()?,
            Opcode::FNeg => {
                let op = self.flagged(Op::FNeg(Flags::NONE));
                (op, self.typed_operand()?)
            }
            Opcode::Select => {
                let op = self.flagged(Op::Select(Flags::NONE));
                self.typed_operand()?;
                self.next_operand()?;
                (op, self.next_operand()?)
            }
            Opcode::Freeze => (Op::Freeze, self.typed_operand()?),
            Opcode::ExtractElement => {
                let vector = self.typed_operand()?;
                self.next_operand()?;
                (Op::ExtractElement, self.context.scalar_type(vector))
            }
            Opcode::InsertElement => {
                let vector = self.typed_operand()?;
                self.next_operand()?;
                self.next_operand()?;
                (Op::InsertElement, vector)
            }
            Opcode::Shuffle => {
                let vector = self.typed_operand()?;
                self.next_operand()?;
                let mask = self.next_operand()?;
                (Op::Shuffle, self.context.shaped_like(mask, self.context.scalar_type(vector)))
            }
            Opcode::ExtractValue => {
                let aggregate = self.typed_operand()?;
                (Op::ExtractValue, self.indices(aggregate)?)
            }
            Opcode::InsertValue => {
                let aggregate = self.typed_operand()?;
                self.next_operand()?;
                self.indices(aggregate)?;
                (Op::InsertValue, aggregate)
            }
            Opcode::Gep => self.gep()?,
            Opcode::Alloca => self.alloca()?,
            Opcode::Load | Opcode::AtomicLoad => self.load()?,
            Opcode::Store | Opcode::AtomicStore => self.store()?,
            Opcode::CmpXchg => self.compare_exchange()?,
            Opcode::AtomicRmw => self.atomic_update()?,
            Opcode::Fence => {
                let (scope, ordering) = self.synchronization()?;
                (Op::Fence(ordering, scope), VOID)
            }
            Opcode::VaArg => {
                self.typed_operand()?;
                self.expect(",")?;
                (Op::VaArg, self.value_type()?)
            }
            Opcode::Binary
            | Opcode::Cast
            | Opcode::Compare
            | Opcode::DebugValue
            | Opcode::DebugSimpleValue
            | Opcode::DebugDeclare
            | Opcode::DebugDeclareValue
            | Opcode::DebugAssign
            | Opcode::DebugLabel => unreachable!("no word is the keyword of {opcode:?}"),
        })
    }

    /// Reads the flags of an operation into it.
    fn flagged(&mut self, mut op: Op) -> Op {
        let bits = self.eat_bits(&op.flag_keywords());
        if let Some(flags) = op.flags_mut() {
            *flags = Flags(bits as u8);
        }
        op
    }

    /// Two operands that share a type.
    fn pair(&mut self) -> Result<TypeId> {
        let ty = self.typed_operand()?;
        self.expect(",")?;
        self.operand(ty)?;
        Ok(ty)
    }

    fn comparison(&mut self, comparison: CompareOp) -> Result<(Op, TypeId)> {
        let flags = Flags(self.eat_bits(&comparison.flags()) as u8);
        let Some(predicate) = Predicate::named(comparison, self.token.word()) else {
            let example = if comparison == CompareOp::Int { Predicate::Eq } else { Predicate::OEq };
            return self.expected(&format!("a predicate such as `{}`", example.keyword()));
        };
        self.advance();
        let ty = self.pair()?;
        Ok((Op::Compare(predicate, flags), self.context.shaped_like(ty, TypeId::I1)))
    }

    fn phi(&mut self) -> Result<(Op, TypeId)> {
        let op = self.flagged(Op::Phi(Flags::NONE));
        let ty = self.value_type()?;
        let mut has_more = self.token.is("[");
        while has_more {
            self.expect("[")?;
            self.operand(ty)?;
            self.expect(",")?;
            self.operand(TypeId::LABEL)?;
            self.expect("]")?;
            has_more = self.eat_operand_comma();
        }
        Ok((op, ty))
    }

    /// Reads a path into an aggregate, and returns the type at its end.
    fn indices(&mut self, aggregate: TypeId) -> Result<TypeId> {
        let mut ty = aggregate;
        while self.eat_operand_comma() {
            let at = self.token.start;
            let index = self.integer::<u32>()?;
            let Some(member) = self.context.ty(ty).member(index.into()) else {
                return fail(at, "there is no such member");
            };
            ty = member;
            self.locals.operands.push(Value::Index(index));
        }
        Ok(ty)
    }

    fn switch(&mut self) -> Result<(Op, TypeId)> {
        self.typed_operand()?;
        self.expect(",")?;
        self.label_operand()?;
        self.expect("[")?;
        let mut seen = rustc_hash::FxHashSet::default();
        while !self.eat("]") {
            let at = self.token.start;
            self.typed_operand()?;
            if !seen.insert(self.locals.operands.last().copied()) {
                return fail(at, "the switch has this case already");
            }
            self.next_operand()?;
        }
        Ok((Op::Switch, VOID))
    }

    fn pad_after(&mut self, word: &str) -> Result<()> {
        self.expect(word)?;
        self.operand(TypeId::TOKEN)
    }

    /// Says whether there is a block to unwind to.
    fn unwind_target(&mut self) -> Result<bool> {
        self.expect("unwind")?;
        if self.eat("to") {
            self.expect("caller")?;
            return Ok(false);
        }
        self.label_operand()?;
        Ok(true)
    }
}
