//! Addresses, stack slots, loads and stores.

use super::{Result, Scalar, Translator, atomics, one};
use crate::lir::{BlockId, Op, Order, Risk, Ty, Value, Values};
use ingot_bitcode::ir::{self, Access, Alignment, BinaryOp, Context, Ordering, Slot, Type, TypeId};
use ingot_codegen::Obstacle;

/// The stack's own alignment. An object that needs more gets room to be moved up in.
const STACK_ALIGN: u64 = 16;
/// Offsets in the frame must fit into 32 bits.
const MAX_FRAME: u64 = 1 << 30;
const DEFAULT_BUFFER_SIZE: u64 = 8;

impl Translator<'_, '_> {
    /// The constant part is added last, where an access can take it as its displacement.
    pub(super) fn address(&mut self, source: TypeId, operands: &[ir::Value]) -> Result<Value> {
        let base = self.single(operands[0])?;
        let (mut base, mut offset) = self.b.with_constant(Op::Add, base).unwrap_or((base, 0));
        let mut ty = source;
        for (position, &index) in operands[1..].iter().enumerate() {
            let Scalar::Int(bits) = self.scalar_of(index)? else { return Err(Obstacle::Type) };
            let is_disjoint =
                index.as_inst().is_some_and(|id| self.body[id].op == ir::Op::Binary(BinaryOp::Or, ir::Flags::DISJOINT));
            let parts = self.operand(index)?;
            let index = self.resize(&parts, bits, 64, true)[0];
            let known = self.b.as_constant(index);
            if position > 0 {
                let outer = ty;
                ty = self.context.ty(outer).member(known.unwrap_or(0) as u64).ok_or(Obstacle::Type)?;
                if let Type::Struct { .. } = self.context.ty(outer) {
                    let layout = self.layout.of(self.context, outer).ok_or(Obstacle::Type)?;
                    offset = offset.wrapping_add(layout.offsets[known.unwrap_or(0) as usize] as i64);
                    continue;
                }
            }
            let size = self.layout.size(self.context, ty).ok_or(Obstacle::Type)? as i64;
            if let Some(known) = known {
                offset = offset.wrapping_add(known.wrapping_mul(size));
                continue;
            }
            let split = self
                .b
                .with_constant(if is_disjoint && bits == 64 { Op::Or } else { Op::Add }, index)
                .filter(|(_, more)| more.unsigned_abs() < 1 << 16);
            let (index, more) = split.unwrap_or((index, 0));
            offset = offset.wrapping_add(more.wrapping_mul(size));
            let scaled = self.scale(index, size);
            base = self.b.binary(Op::Add, base, scaled);
        }
        if self.b.ty(base) != Ty::I64 {
            return Err(Obstacle::Type);
        }
        Ok(self.b.offset(base, offset))
    }

    /// Leaves a factor that an addressing mode can take for the end, if one instruction does the rest.
    fn scale(&mut self, index: Value, size: i64) -> Value {
        let shift = size.trailing_zeros().min(3);
        if !matches!(size >> shift, 3 | 5 | 9) {
            return self.b.immediate(Op::Mul, index, size);
        }
        let product = self.b.immediate(Op::Mul, index, size >> shift);
        self.b.immediate(Op::Shl, product, shift.into())
    }

    pub(super) fn alloca(&mut self, block: BlockId, ty: TypeId, align: Alignment, count: ir::Value) -> Result<Value> {
        let layout = self.layout.of(self.context, ty).ok_or(Obstacle::Type)?;
        let align = align.bytes().unwrap_or(layout.align);
        let slack = align.saturating_sub(STACK_ALIGN);
        let count = self.single(count)?;
        let count = self.b.zero_extend(count, Ty::I64);
        let fixed_count = self.b.as_constant(count).filter(|_| block == BlockId::ENTRY);
        let mut address = match fixed_count {
            Some(count) => {
                let size = layout.size.saturating_mul(count as u64).max(1).saturating_add(slack);
                self.frame.size = self.frame.size.saturating_add(size);
                if self.frame.size > MAX_FRAME {
                    return Err(Obstacle::Size);
                }
                let risk = self.risk(ty, count as u64);
                self.b.add_slot(size as u32, align.min(STACK_ALIGN) as u32, risk)
            }
            None => {
                self.b.has_dynamic_alloca = true;
                let size = self.b.immediate(Op::Mul, count, layout.size as i64);
                let size = self.b.offset(size, (slack + STACK_ALIGN - 1) as i64);
                let size = self.b.immediate(Op::And, size, -(STACK_ALIGN as i64));
                self.b.unary(Op::Alloca, size)
            }
        };
        if slack > 0 {
            let raised = self.b.offset(address, slack as i64);
            address = self.b.immediate(Op::And, raised, -(align as i64));
        }
        if fixed_count.is_none() {
            self.keep_address(address);
        }
        Ok(address)
    }

    /// A debugger needs a dynamic object's address after its last use: gdb shows an array without one as a null pointer.
    /// The store is there without `-g` too, which must not change the code.
    fn keep_address(&mut self, address: Value) {
        let slot = self.b.add_slot(8, 8, Risk::None);
        self.b.add(Op::Store(Order::Relaxed), Ty::Void, &[slot, address]);
        self.frame.address_slots.insert(address, slot);
    }

    fn risk(&self, ty: TypeId, count: u64) -> Risk {
        let context = self.context;
        let attributes = context.attributes(self.global.attributes, Slot::Function);
        let stated = attributes.text(self.unit.buffer_size_key);
        let stated = stated.and_then(|size| str::from_utf8(context.text(size)).ok()?.parse().ok());
        let buffer_size = stated.unwrap_or(DEFAULT_BUFFER_SIZE);
        match count {
            1 => risk_of(context, ty, buffer_size),
            _ if count >= buffer_size => Risk::Buffer,
            _ => Risk::Array,
        }
    }

    pub(super) fn load(&mut self, ty: TypeId, access: Access, pointer: ir::Value) -> Result<Values> {
        let address = self.single(pointer)?;
        let mut parts = Values::new();
        for (scalar, offset) in self.leaves(ty)? {
            let order = order_of(access, scalar)?;
            let address = self.b.offset(address, offset);
            parts.extend(self.load_scalar(scalar, address, order));
        }
        Ok(parts)
    }

    pub(super) fn load_scalar(&mut self, scalar: Scalar, address: Value, order: Order) -> Values {
        if let Some(ty) = access_type(scalar, order) {
            let loaded = self.b.add(Op::Load(order), ty, &[address]);
            return scalar.parts().map(|part| self.b.reinterpret(loaded, part)).collect();
        }
        let bits = scalar.bits();
        let mut all = self.int(bits, 0);
        for (offset, ty) in pieces(bits) {
            let address = self.b.offset(address, offset);
            let piece = self.b.add(Op::Load(order), ty, &[address]);
            let word = &mut all[offset as usize / 8];
            let piece = self.b.zero_extend(piece, self.b.ty(*word));
            let piece = self.b.immediate(Op::Shl, piece, (offset % 8 * 8).into());
            *word = self.b.binary(Op::Or, *word, piece);
        }
        let all = self.normalize(bits, all);
        self.bitcast(Scalar::Int(bits), scalar, &all)
    }

    pub(super) fn store(&mut self, access: Access, pointer: ir::Value, value: ir::Value) -> Result<()> {
        let address = self.single(pointer)?;
        let parts = self.operand(value)?;
        let mut rest = &parts[..];
        for (scalar, offset) in self.leaves(self.type_of(value))? {
            let order = order_of(access, scalar)?;
            let address = self.b.offset(address, offset);
            let own = rest.split_off(..scalar.parts().count()).ok_or(Obstacle::Type)?;
            self.store_scalar(scalar, address, order, own);
        }
        Ok(())
    }

    pub(super) fn store_scalar(&mut self, scalar: Scalar, address: Value, order: Order, parts: &[Value]) {
        if let Some(ty) = access_type(scalar, order) {
            let value = self.b.reinterpret(parts[0], ty);
            self.b.add(Op::Store(order), Ty::Void, &[address, value]);
            return;
        }
        let bits = scalar.bits();
        let all = self.bitcast(scalar, Scalar::Int(bits), parts);
        for (offset, ty) in pieces(bits) {
            let word = all[offset as usize / 8];
            let width = self.b.ty(word).bits();
            let lowered = self.with_number(BinaryOp::LShr, width, &one(word), (offset % 8 * 8).into());
            let piece = self.b.zero_extend(lowered[0], ty);
            let address = self.b.offset(address, offset);
            self.b.add(Op::Store(order), Ty::Void, &[address, piece]);
        }
    }
}

fn order_of(access: Access, scalar: Scalar) -> Result<Order> {
    if access.ordering == Ordering::NotAtomic {
        return Ok(if access.volatile { Order::Relaxed } else { Order::Plain });
    }
    atomics::check(access, scalar)?;
    Ok(atomics::order_of(access.ordering, access.scope))
}

/// The type of the one access that reads or writes all of a scalar and no more, if it needs no masking.
fn access_type(scalar: Scalar, order: Order) -> Option<Ty> {
    let ty = match (scalar, scalar.bits()) {
        (Scalar::Mask(_), _) => return None,
        (Scalar::Int(_), 8 | 16 | 32 | 64) | (Scalar::Vector(..), 16) => Ty::holding(scalar.bits()),
        (Scalar::Int(_), _) => return None,
        (_, 32) => Ty::F32,
        (_, 64) => Ty::F64,
        _ => return Some(Ty::V128),
    };
    Some(if matches!(order, Order::Plain | Order::Relaxed) { ty } else { ty.as_int() })
}

/// The accesses that cover the bytes of an integer.
fn pieces(bits: u32) -> impl Iterator<Item = (u32, Ty)> {
    let size = bits.div_ceil(8);
    let mut done = 0;
    std::iter::from_fn(move || {
        let ty = [Ty::I64, Ty::I32, Ty::I16, Ty::I8].into_iter().find(|ty| done + ty.bytes() <= size)?;
        done += ty.bytes();
        Some((done - ty.bytes(), ty))
    })
}

fn risk_of(context: &Context, ty: TypeId, buffer_size: u64) -> Risk {
    match context.ty(ty) {
        &Type::Array { length, element } if element == TypeId::I8 && length >= buffer_size => Risk::Buffer,
        &Type::Array { element, .. } => risk_of(context, element, buffer_size).max(Risk::Array),
        Type::Struct { fields, .. } => {
            fields.iter().map(|&field| risk_of(context, field, buffer_size)).max().unwrap_or(Risk::Scalar)
        }
        _ => Risk::Scalar,
    }
}
