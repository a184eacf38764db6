//! Instruction records. Most result types are not stored, and must be worked out from the operands.

use super::fields::{Fields, lookup};
use super::function::FunctionReader;
use crate::bitstream::codes::call;
use crate::bitstream::decode_signed;
use crate::ir::{
    Access, Alignment, BinaryOp, Call, CastOp, Flags, Name, Op, Opcode, Ordering, Predicate, RmwOp, Tail, Type, TypeId,
    Value,
};
use crate::{Error, Result};

const VOID: TypeId = TypeId::VOID;

fn flags(fields: &mut Fields<'_>) -> Result<Flags> {
    narrow_flags(fields.optional().unwrap_or(0))
}

fn narrow_flags(bits: u64) -> Result<Flags> {
    u8::try_from(bits).map(Flags).map_err(|_| Error::unsupported(format!("instruction flags {bits:#x}")))
}

fn wrong_type() -> Error {
    Error::malformed("an operand has the wrong type")
}

impl FunctionReader<'_> {
    /// Leaves the operands in `self.operands`, and returns the operation with the type of its result.
    pub(super) fn instruction(&mut self, opcode: Opcode, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        let context = self.context;
        Ok(match opcode {
            Opcode::Ret => {
                if !fields.is_empty() {
                    self.typed_operand(fields)?;
                }
                (Op::Ret, VOID)
            }
            Opcode::Br => {
                let targets = fields.take(if fields.0.len() > 1 { 2 } else { 1 })?;
                if targets.len() == 2 {
                    self.operand(fields)?;
                }
                self.block_operands(targets)?;
                (Op::Br, VOID)
            }
            Opcode::Switch => {
                self.ty(fields)?;
                self.operand(fields)?;
                self.block_operands(fields.take(1)?)?;
                while !fields.is_empty() {
                    self.absolute_operand(fields)?;
                    self.block_operands(fields.take(1)?)?;
                }
                (Op::Switch, VOID)
            }
            Opcode::IndirectBr => {
                self.ty(fields)?;
                self.operand(fields)?;
                self.block_operands(fields.rest())?;
                (Op::IndirectBr, VOID)
            }
            Opcode::Unreachable => (Op::Unreachable, VOID),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call(opcode, fields)?,
            Opcode::Resume => {
                self.typed_operand(fields)?;
                (Op::Resume, VOID)
            }
            Opcode::LandingPad => {
                let ty = self.ty(fields)?;
                let cleanup = fields.flag()?;
                for _ in 0..fields.next()? {
                    fields.next()?;
                    self.typed_operand(fields)?;
                }
                (Op::LandingPad { cleanup }, ty)
            }
            Opcode::CleanupRet | Opcode::CatchRet => {
                self.operand(fields)?;
                self.block_operands(fields.rest())?;
                (if opcode == Opcode::CatchRet { Op::CatchRet } else { Op::CleanupRet }, VOID)
            }
            Opcode::CatchSwitch => {
                self.operand(fields)?;
                let has_unwind = fields.next()? < fields.0.len() as u64;
                self.block_operands(fields.rest())?;
                (Op::CatchSwitch { has_unwind }, TypeId::TOKEN)
            }
            Opcode::CatchPad | Opcode::CleanupPad => {
                self.operand(fields)?;
                for _ in 0..fields.next()? {
                    self.typed_operand(fields)?;
                }
                (if opcode == Opcode::CatchPad { Op::CatchPad } else { Op::CleanupPad }, TypeId::TOKEN)
            }
            Opcode::Phi => self.phi(fields)?,
            Opcode::Binary => {
                let ty = self.typed_operand(fields)?;
                self.operand(fields)?;
                let is_float = context.ty(context.scalar_type(ty)).float_bits().is_some();
                let op = BinaryOp::from_code(fields.next()?, is_float)?;
                (Op::Binary(op, flags(fields)?), ty)
            }
            Opcode::FNeg => {
                let ty = self.typed_operand(fields)?;
                match fields.next()? {
                    0 => (Op::FNeg(flags(fields)?), ty),
                    other => return Err(Error::unsupported(format!("unary operation {other}"))),
                }
            }
            Opcode::Cast => {
                self.typed_operand(fields)?;
                let ty = self.ty(fields)?;
                let op = CastOp::decode(fields.next()?)?;
                (Op::Cast(op, narrow_flags(op.decode_flags(fields.optional().unwrap_or(0)))?), ty)
            }
            Opcode::Compare => {
                let ty = self.typed_operand(fields)?;
                self.operand(fields)?;
                let predicate = Predicate::decode(fields.next()?)?;
                (Op::Compare(predicate, flags(fields)?), context.shaped_like(ty, TypeId::I1))
            }
            Opcode::Select => {
                let ty = self.typed_operand(fields)?;
                self.operand(fields)?;
                self.typed_operand(fields)?;
                self.operands.rotate_right(1);
                (Op::Select(flags(fields)?), ty)
            }
            Opcode::Freeze => (Op::Freeze, self.typed_operand(fields)?),
            Opcode::Gep => self.gep(fields)?,
            Opcode::ExtractElement | Opcode::InsertElement | Opcode::Shuffle => self.vector(opcode, fields)?,
            Opcode::ExtractValue => {
                let aggregate = self.typed_operand(fields)?;
                (Op::ExtractValue, self.indices(aggregate, fields)?)
            }
            Opcode::InsertValue => {
                let aggregate = self.typed_operand(fields)?;
                self.typed_operand(fields)?;
                self.indices(aggregate, fields)?;
                (Op::InsertValue, aggregate)
            }
            Opcode::Alloca => self.alloca(fields)?,
            Opcode::Load | Opcode::AtomicLoad => {
                self.typed_operand(fields)?;
                let ty = self.ty(fields)?;
                (Op::Load(self.access(fields, opcode == Opcode::AtomicLoad)?), ty)
            }
            Opcode::Store | Opcode::AtomicStore => {
                self.typed_operand(fields)?;
                self.typed_operand(fields)?;
                (Op::Store(self.access(fields, opcode == Opcode::AtomicStore)?), VOID)
            }
            Opcode::CmpXchg => self.compare_exchange(fields)?,
            Opcode::AtomicRmw => self.atomic_update(fields)?,
            Opcode::Fence => {
                let (ordering, scope) = self.synchronization(fields)?;
                (Op::Fence(ordering, scope), VOID)
            }
            Opcode::VaArg => {
                self.ty(fields)?;
                self.operand(fields)?;
                (Op::VaArg, self.ty(fields)?)
            }
            Opcode::DebugValue
            | Opcode::DebugSimpleValue
            | Opcode::DebugDeclare
            | Opcode::DebugDeclareValue
            | Opcode::DebugAssign
            | Opcode::DebugLabel => unreachable!("debug records are read apart from instructions"),
        })
    }

    fn phi(&mut self, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        let ty = self.ty(fields)?;
        for pair in fields.take(fields.0.len() as u64 & !1)?.chunks_exact(2) {
            self.operands.push(self.value(self.next_number().wrapping_sub(decode_signed(pair[0]) as u32)).0);
            self.block_operands(&pair[1..])?;
        }
        Ok((Op::Phi(flags(fields)?), ty))
    }

    fn gep(&mut self, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        let flags = flags(fields)?;
        let source = self.ty(fields)?;
        let mut ty = self.typed_operand(fields)?;
        while !fields.is_empty() {
            let index = self.typed_operand(fields)?;
            if self.context.scalar_type(ty) == ty {
                ty = self.context.shaped_like(index, ty);
            }
        }
        Ok((Op::Gep { source, flags }, ty))
    }

    /// Reads a path into an aggregate, and returns the type at its end.
    fn indices(&mut self, aggregate: TypeId, fields: &mut Fields<'_>) -> Result<TypeId> {
        let mut ty = aggregate;
        for &index in fields.rest() {
            self.operands.push(Value::Index(index as u32));
            ty = self.context.ty(ty).member(index).ok_or_else(wrong_type)?;
        }
        Ok(ty)
    }

    fn vector(&mut self, opcode: Opcode, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        let vector = self.typed_operand(fields)?;
        let &Type::Vector { element, .. } = self.context.ty(vector) else { return Err(wrong_type()) };
        if opcode != Opcode::ExtractElement {
            self.operand(fields)?;
        }
        let last = self.typed_operand(fields)?;
        Ok(match opcode {
            Opcode::ExtractElement => (Op::ExtractElement, element),
            Opcode::InsertElement => (Op::InsertElement, vector),
            _ => (Op::Shuffle, self.context.shaped_like(last, element)),
        })
    }

    fn synchronization(&self, fields: &mut Fields<'_>) -> Result<(Ordering, Name)> {
        Ok((Ordering::decode(fields.next()?)?, lookup(&self.module.sync_scopes, fields.next()?, "sync scope")?))
    }

    fn access(&self, fields: &mut Fields<'_>, atomic: bool) -> Result<Access> {
        let align = Alignment::decode(fields.next()?)?;
        let volatile = fields.flag()?;
        let (ordering, scope) = if atomic { self.synchronization(fields)? } else { (Ordering::NotAtomic, Name::EMPTY) };
        Ok(Access { volatile, ordering, scope, ..Access::plain(align) })
    }

    fn compare_exchange(&mut self, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        self.typed_operand(fields)?;
        let ty = self.typed_operand(fields)?;
        self.operand(fields)?;
        let volatile = fields.flag()?;
        let (ordering, scope) = self.synchronization(fields)?;
        let failure = Ordering::decode(fields.next()?)?;
        let weak = fields.flag()?;
        let access = Access { volatile, ordering, scope, ..Access::plain(Alignment::decode(fields.next()?)?) };
        let result = Type::Struct { fields: [ty, TypeId::I1].into(), packed: false, name: None };
        Ok((Op::CmpXchg { access, failure, weak }, self.context.intern_type(result)))
    }

    fn atomic_update(&mut self, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        self.typed_operand(fields)?;
        let ty = self.typed_operand(fields)?;
        let code = fields.next()?;
        let op = RmwOp::decode(code & !RmwOp::ELEMENTWISE)?;
        let elementwise = code & RmwOp::ELEMENTWISE != 0;
        let volatile = fields.flag()?;
        let (ordering, scope) = self.synchronization(fields)?;
        let access = Access { align: Alignment::decode(fields.next()?)?, volatile, elementwise, ordering, scope };
        Ok((Op::AtomicRmw(op, access), ty))
    }

    fn alloca(&mut self, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        let element = self.ty(fields)?;
        self.ty(fields)?;
        self.absolute_operand(fields)?;
        // The alignment's five low bits, three flags, then its high bits.
        let packed = fields.next()?;
        let align = Alignment::decode(packed & 31 | packed >> 8 << 5)?;
        let op = Op::Alloca { element, align, in_alloca: packed & 1 << 5 != 0, swift_error: packed & 1 << 7 != 0 };
        let default_space =
            || self.module.outline.data_layout.split('-').find_map(|p| p.strip_prefix('A')?.parse().ok());
        Ok((op, self.context.pointer_type(fields.optional().or_else(default_space).unwrap_or(0) as u32)))
    }

    fn call(&mut self, opcode: Opcode, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        let attributes = lookup(&self.module.attribute_lists, fields.next()?, "attribute list")?;
        let mut markers = fields.next()?;
        let targets = match opcode {
            Opcode::Invoke => {
                markers = (markers & !call::INVOKE_EXPLICIT_TYPE) << 1;
                fields.take(2)?.to_vec()
            }
            Opcode::CallBr => {
                let fall_through = fields.take(1)?;
                let count = fields.next()?;
                [fall_through, fields.take(count)?].concat()
            }
            _ => Vec::new(),
        };
        let flags = if markers & call::FAST_MATH != 0 { flags(fields)? } else { Flags::NONE };
        let signature = self.ty(fields)?;
        let (result, parameters, variadic) = self.context.signature(signature).ok_or_else(wrong_type)?;
        self.typed_operand(fields)?;
        for &parameter in parameters {
            match parameter {
                TypeId::METADATA => self.metadata_operand(fields)?,
                TypeId::LABEL => return Err(Error::unsupported("a label as an argument")),
                _ => self.operand(fields)?,
            }
        }
        while variadic && !fields.is_empty() {
            self.typed_operand(fields)?;
        }
        self.operands.append(&mut self.bundles);
        self.block_operands(&targets)?;
        let tail = match markers {
            _ if markers & call::NO_TAIL != 0 => Tail::Never,
            _ if markers & call::MUST_TAIL != 0 => Tail::Must,
            _ if markers & call::TAIL != 0 => Tail::Allowed,
            _ => Tail::None,
        };
        let call = Call { signature, attributes, convention: (markers >> 1 & 0x3FF) as u16, tail, flags };
        let op = match opcode {
            Opcode::Invoke => Op::Invoke(call),
            Opcode::CallBr => Op::CallBr(call),
            _ => Op::Call(call),
        };
        Ok((op, result))
    }
}
