//! Instruction records. Operands are relative to the next value number, and carry a type only if they refer
//! forward; most result types are not stored at all and must be worked out.

use super::fields::{Fields, lookup};
use super::function::FunctionReader;
use crate::bitstream::codes::{call, function as code};
use crate::bitstream::decode_signed;
use crate::ir::{
    Access, Alignment, BinaryOp, Call, CastOp, Flags, Name, Op, Ordering, Predicate, RmwOp, Tail, Type, TypeId, Value,
};
use crate::{Error, Result};

const VOID: TypeId = TypeId::VOID;

fn flags(fields: &mut Fields<'_>) -> Result<Flags> {
    let bits = fields.optional().unwrap_or(0);
    u8::try_from(bits).map(Flags).map_err(|_| Error::unsupported(format!("instruction flags {bits:#x}")))
}

fn wrong_type() -> Error {
    Error::malformed("an operand has the wrong type")
}

impl FunctionReader<'_> {
    fn ty(&self, fields: &mut Fields<'_>) -> Result<TypeId> {
        lookup(&self.module.types, fields.next()?, "type")
    }

    fn relative(&self, fields: &mut Fields<'_>) -> Result<u32> {
        Ok(self.next_number().wrapping_sub(fields.next()? as u32))
    }

    /// Reads an operand whose type the record implies.
    fn operand(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        self.operands.push(self.value(self.relative(fields)?).0);
        Ok(())
    }

    pub(super) fn typed_operand(&mut self, fields: &mut Fields<'_>) -> Result<TypeId> {
        let (value, known) = self.value(self.relative(fields)?);
        self.operands.push(value);
        known.map_or_else(|| self.ty(fields), Ok)
    }

    fn absolute_operand(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        self.operands.push(self.value(fields.next()? as u32).0);
        Ok(())
    }

    fn metadata_operand(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        self.operands.push(Value::Metadata(self.metadata.require(self.context, self.relative(fields)?.into())?));
        Ok(())
    }

    fn block_operands(&mut self, numbers: &[u64]) -> Result<()> {
        numbers.iter().try_for_each(|&number| self.block(number).map(|block| self.operands.push(block)))
    }

    pub(super) fn bundle(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        self.operands.clear();
        self.operands.push(Value::Bundle(lookup(&self.module.bundle_tags, fields.next()?, "bundle tag")?));
        while let Some(&first) = fields.0.first() {
            if first == call::METADATA_MARKER {
                fields.next()?;
                self.metadata_operand(fields)?;
            } else {
                self.typed_operand(fields)?;
            }
        }
        self.bundles.append(&mut self.operands);
        Ok(())
    }

    /// Leaves the operands in `self.operands`, and returns the operation with the type of its result.
    pub(super) fn instruction(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        match code {
            code::CALL | code::INVOKE | code::CALL_BR => self.call(code, fields),
            code::ALLOCA | code::LOAD | code::ATOMIC_LOAD | code::STORE | code::ATOMIC_STORE => {
                self.memory(code, fields)
            }
            code::CMPXCHG | code::ATOMIC_RMW | code::FENCE => self.memory(code, fields),
            code::RET | code::BR | code::SWITCH | code::INDIRECT_BR | code::UNREACHABLE => {
                Ok((self.branch(code, fields)?, VOID))
            }
            code::RESUME | code::LANDING_PAD..=code::CATCH_SWITCH => self.exception(code, fields),
            code::EXTRACT_ELEMENT | code::INSERT_ELEMENT | code::SHUFFLE => self.vector(code, fields),
            _ => self.computation(code, fields),
        }
    }

    fn computation(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        let context = self.context;
        Ok(match code {
            code::BINARY => {
                let ty = self.typed_operand(fields)?;
                self.operand(fields)?;
                let float = context.ty(context.scalar_type(ty)).float_bits().map_or(0, |_| BinaryOp::FLOAT);
                (Op::Binary(BinaryOp::decode(fields.next()?.saturating_add(float))?, flags(fields)?), ty)
            }
            code::UNARY => match (self.typed_operand(fields)?, fields.next()?) {
                (ty, 0) => (Op::FNeg(flags(fields)?), ty),
                (_, other) => return Err(Error::unsupported(format!("unary operation {other}"))),
            },
            code::CAST => {
                self.typed_operand(fields)?;
                let ty = self.ty(fields)?;
                (Op::Cast(CastOp::decode(fields.next()?)?, flags(fields)?), ty)
            }
            code::COMPARE => {
                let ty = self.typed_operand(fields)?;
                self.operand(fields)?;
                (Op::Compare(Predicate::decode(fields.next()?)?, flags(fields)?), context.shaped_like(ty, TypeId::I1))
            }
            code::SELECT => {
                let ty = self.typed_operand(fields)?;
                self.operand(fields)?;
                self.typed_operand(fields)?;
                self.operands.rotate_right(1);
                (Op::Select(flags(fields)?), ty)
            }
            code::FREEZE => (Op::Freeze, self.typed_operand(fields)?),
            code::GEP => {
                let flags = flags(fields)?;
                let source = self.ty(fields)?;
                let mut ty = self.typed_operand(fields)?;
                while !fields.is_empty() {
                    let index = self.typed_operand(fields)?;
                    if context.scalar_type(ty) == ty {
                        ty = context.shaped_like(index, ty);
                    }
                }
                (Op::Gep { source, flags }, ty)
            }
            code::PHI => {
                let ty = self.ty(fields)?;
                for pair in fields.take(fields.0.len() as u64 & !1)?.chunks_exact(2) {
                    self.operands.push(self.value(self.next_number().wrapping_sub(decode_signed(pair[0]) as u32)).0);
                    self.block_operands(&pair[1..])?;
                }
                (Op::Phi(flags(fields)?), ty)
            }
            code::EXTRACT_VALUE => {
                let aggregate = self.typed_operand(fields)?;
                (Op::ExtractValue, self.indices(aggregate, fields)?)
            }
            code::INSERT_VALUE => {
                let aggregate = self.typed_operand(fields)?;
                self.typed_operand(fields)?;
                self.indices(aggregate, fields)?;
                (Op::InsertValue, aggregate)
            }
            code::VA_ARG => {
                self.ty(fields)?;
                self.operand(fields)?;
                (Op::VaArg, self.ty(fields)?)
            }
            other => return Err(Error::unsupported(format!("instruction record {other}"))),
        })
    }

    /// Reads a path into an aggregate, and returns the type at its end.
    fn indices(&mut self, aggregate: TypeId, fields: &mut Fields<'_>) -> Result<TypeId> {
        fields.rest().iter().try_fold(aggregate, |ty, &index| {
            self.operands.push(Value::Index(index as u32));
            self.context.ty(ty).member(index).ok_or_else(wrong_type)
        })
    }

    fn vector(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        let vector = self.typed_operand(fields)?;
        let &Type::Vector { element, .. } = self.context.ty(vector) else { return Err(wrong_type()) };
        if code != code::EXTRACT_ELEMENT {
            self.operand(fields)?;
        }
        let last = self.typed_operand(fields)?;
        Ok(match code {
            code::EXTRACT_ELEMENT => (Op::ExtractElement, element),
            code::INSERT_ELEMENT => (Op::InsertElement, vector),
            _ => (Op::Shuffle, self.context.shaped_like(last, element)),
        })
    }

    fn branch(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Op> {
        Ok(match code {
            code::RET => {
                if !fields.is_empty() {
                    self.typed_operand(fields)?;
                }
                Op::Ret
            }
            code::BR => {
                let targets = fields.take(if fields.0.len() > 1 { 2 } else { 1 })?;
                if targets.len() == 2 {
                    self.operand(fields)?;
                }
                self.block_operands(targets)?;
                Op::Br
            }
            code::SWITCH => {
                self.ty(fields)?;
                self.operand(fields)?;
                self.block_operands(fields.take(1)?)?;
                while !fields.is_empty() {
                    self.absolute_operand(fields)?;
                    self.block_operands(fields.take(1)?)?;
                }
                Op::Switch
            }
            code::INDIRECT_BR => {
                self.ty(fields)?;
                self.operand(fields)?;
                self.block_operands(fields.rest())?;
                Op::IndirectBr
            }
            _ => Op::Unreachable,
        })
    }

    fn exception(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        Ok(match code {
            code::RESUME => self.typed_operand(fields).map(|_| (Op::Resume, VOID))?,
            code::LANDING_PAD => {
                let ty = self.ty(fields)?;
                let cleanup = fields.flag()?;
                for _ in 0..fields.next()? {
                    fields.next()?;
                    self.typed_operand(fields)?;
                }
                (Op::LandingPad { cleanup }, ty)
            }
            code::CLEANUP_RET | code::CATCH_RET => {
                self.operand(fields)?;
                self.block_operands(fields.rest())?;
                (if code == code::CATCH_RET { Op::CatchRet } else { Op::CleanupRet }, VOID)
            }
            code::CATCH_SWITCH => {
                self.operand(fields)?;
                let has_unwind = fields.next()? < fields.0.len() as u64;
                self.block_operands(fields.rest())?;
                (Op::CatchSwitch { has_unwind }, TypeId::TOKEN)
            }
            _ => {
                self.operand(fields)?;
                for _ in 0..fields.next()? {
                    self.typed_operand(fields)?;
                }
                (if code == code::CATCH_PAD { Op::CatchPad } else { Op::CleanupPad }, TypeId::TOKEN)
            }
        })
    }

    fn synchronization(&self, fields: &mut Fields<'_>) -> Result<(Ordering, Name)> {
        Ok((Ordering::decode(fields.next()?)?, lookup(&self.module.sync_scopes, fields.next()?, "sync scope")?))
    }

    fn access(&self, fields: &mut Fields<'_>, atomic: bool) -> Result<Access> {
        let align = Alignment::decode(fields.next()?)?;
        let volatile = fields.flag()?;
        let (ordering, scope) = if atomic { self.synchronization(fields)? } else { (Ordering::NotAtomic, Name::EMPTY) };
        Ok(Access { align, volatile, ordering, scope })
    }

    fn memory(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        match code {
            code::ALLOCA => return self.alloca(fields),
            code::FENCE => return self.synchronization(fields).map(|(order, scope)| (Op::Fence(order, scope), VOID)),
            _ => self.typed_operand(fields)?,
        };
        if let code::LOAD | code::ATOMIC_LOAD = code {
            let ty = self.ty(fields)?;
            return Ok((Op::Load(self.access(fields, code == code::ATOMIC_LOAD)?), ty));
        }
        let ty = self.typed_operand(fields)?;
        Ok(match code {
            code::CMPXCHG => {
                self.operand(fields)?;
                let volatile = fields.flag()?;
                let (ordering, scope) = self.synchronization(fields)?;
                let failure = Ordering::decode(fields.next()?)?;
                let weak = fields.flag()?;
                let access = Access { align: Alignment::decode(fields.next()?)?, volatile, ordering, scope };
                let result = Type::Struct { fields: [ty, TypeId::I1].into(), packed: false, name: None };
                (Op::CmpXchg { access, failure, weak }, self.context.intern_type(result))
            }
            code::ATOMIC_RMW => {
                let op = RmwOp::decode(fields.next()?)?;
                let volatile = fields.flag()?;
                let (ordering, scope) = self.synchronization(fields)?;
                (Op::AtomicRmw(op, Access { align: Alignment::decode(fields.next()?)?, volatile, ordering, scope }), ty)
            }
            _ => (Op::Store(self.access(fields, code == code::ATOMIC_STORE)?), VOID),
        })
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

    fn call(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<(Op, TypeId)> {
        let attributes = lookup(&self.module.attribute_lists, fields.next()?, "attribute list")?;
        let mut markers = fields.next()?;
        let targets = match code {
            code::INVOKE => {
                markers = (markers & !call::INVOKE_EXPLICIT_TYPE) << 1;
                fields.take(2)?.to_vec()
            }
            code::CALL_BR => {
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
        let op = match code {
            code::INVOKE => Op::Invoke(call),
            code::CALL_BR => Op::CallBr(call),
            _ => Op::Call(call),
        };
        Ok((op, result))
    }
}
