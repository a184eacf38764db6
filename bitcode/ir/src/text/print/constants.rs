//! Constants.

use super::writer::{Locals, Writer};
use crate::ir::{ConstId, ConstKind, Expression, Opcode, Type, TypeId};
use crate::text::{floats, numbers, words};

impl Writer<'_> {
    pub fn typed_constant(&mut self, id: ConstId) -> &mut Self {
        self.ty(self.context.constant(id).ty).put(" ").constant(id)
    }

    pub fn constant(&mut self, id: ConstId) -> &mut Self {
        let context = self.context;
        let constant = context.constant(id);
        let ty = context.ty(constant.ty);
        let scalar = context.scalar_type(constant.ty);
        let is_vector = scalar != constant.ty;
        match &constant.kind {
            ConstKind::Global(global) => self.global_name(*global),
            ConstKind::Int(_) | ConstKind::WideInt(_) | ConstKind::Float(_) if is_vector => {
                self.splat(context.intern_constant(scalar, constant.kind.clone()))
            }
            ConstKind::Int(words) | ConstKind::Float(words) => self.scalar(scalar, *words),
            ConstKind::WideInt(words) => self.number(numbers::signed(words, ty.int_or_byte_bits().unwrap_or(0).into())),
            ConstKind::Zero => match ty {
                Type::Pointer(_) => self.put("null"),
                Type::Token => self.put("none"),
                Type::Int(_) | Type::Byte(_) => self.put("0"),
                Type::Vector { .. }
                    if self.dialect().release().has_null_splats && matches!(context.ty(scalar), Type::Pointer(_)) =>
                {
                    self.splat(context.zero(scalar))
                }
                _ if ty.float_bits().is_some() => self.scalar(scalar, [0, 0]),
                _ => self.put("zeroinitializer"),
            },
            ConstKind::Undef => self.put("undef"),
            ConstKind::Poison => self.put("poison"),
            ConstKind::Data(bytes) => self.data(constant.ty, bytes),
            ConstKind::Aggregate(members) => match members.first() {
                Some(&first) if is_vector && self.is_number(first) && members.iter().all(|&it| it == first) => {
                    self.splat(first)
                }
                _ => self.bracketed(ty, |writer| writer.list(members, |writer, &it| writer.typed_constant(it))),
            },
            ConstKind::Expression(expression, operands) => self.expression(constant.ty, expression, operands),
            ConstKind::InlineAsm(asm) => {
                self.put("asm").words(&words::ASM_FLAGS, asm.flags).put(" ");
                self.quoted(&asm.text).put(", ").quoted(&asm.constraints)
            }
        }
    }

    /// LLVM spells out the lanes of a shuffle's mask even if they are equal.
    pub fn mask(&mut self, id: ConstId) -> &mut Self {
        let constant = self.context.constant(id);
        let ConstKind::Data(lanes) = &constant.kind else { return self.typed_constant(id) };
        let lanes = lanes.as_chunks().0.iter().map(|&lane| u32::from_le_bytes(lane));
        self.ty(constant.ty).put(" <").list(lanes, |writer, lane| writer.put("i32 ").number(lane)).put(">")
    }

    fn is_number(&self, id: ConstId) -> bool {
        let constant = self.context.constant(id);
        matches!(constant.kind, ConstKind::Int(_) | ConstKind::WideInt(_) | ConstKind::Float(_))
    }

    fn splat(&mut self, element: ConstId) -> &mut Self {
        self.put("splat (").typed_constant(element).put(")")
    }

    fn scalar(&mut self, ty: TypeId, [low, high]: [u64; 2]) -> &mut Self {
        match *self.context.ty(ty) {
            Type::Int(1) => self.put(if low == 0 { "false" } else { "true" }),
            Type::Int(bits @ ..=64) | Type::Byte(bits @ ..=64) => {
                self.number((low as i64) << (64 - bits) >> (64 - bits))
            }
            Type::Int(bits) | Type::Byte(bits) => self.number(numbers::signed(&[low, high], bits.into())),
            ref float if self.dialect().release().has_float_literals => self.put(&floats::print(float, [low, high])),
            ref float => self.put(&numbers::float_text(float, [low, high])),
        }
    }

    fn bracketed(&mut self, ty: &Type, members: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let (open, close) = match ty {
            Type::Array { .. } => ("[", "]"),
            Type::Struct { packed: false, .. } => ("{ ", " }"),
            Type::Struct { .. } => ("<{ ", " }>"),
            _ => ("<", ">"),
        };
        members(self.put(open)).put(close)
    }

    fn data(&mut self, id: TypeId, bytes: &[u8]) -> &mut Self {
        let ty = self.context.ty(id);
        let element = ty.member(0).unwrap_or(TypeId::I8);
        let size = self.context.data_element_size(id).unwrap_or(1);
        let typed = |writer: &mut Self, bytes: &[u8]| {
            let bits = bytes.iter().rev().fold(0, |all, &byte| all << 8 | u64::from(byte));
            writer.ty(element).put(" ").scalar(element, [bits, 0]);
        };
        match ty {
            Type::Array { .. } if size == 1 => self.put("c").quoted(bytes),
            Type::Vector { .. } if !bytes.is_empty() && bytes.chunks(size).all(|it| *it == bytes[..size]) => {
                typed(self.put("splat ("), &bytes[..size]);
                self.put(")")
            }
            _ => self.bracketed(ty, |writer| {
                writer.list(bytes.chunks(size), |writer, bytes| {
                    typed(writer, bytes);
                    writer
                })
            }),
        }
    }

    /// The number that a shuffle puts into every lane of a scalable vector.
    fn broadcast(&self, operands: &[ConstId]) -> Option<ConstId> {
        let kind = |id: ConstId| &self.context.constant(id).kind;
        let ConstKind::Expression(Expression::InsertElement, inserted) = kind(operands[0]) else { return None };
        let is_broadcast = *kind(operands[2]) == ConstKind::Zero && *kind(inserted[2]) == ConstKind::Int([0, 0]);
        (is_broadcast && self.is_number(inserted[1])).then_some(inserted[1])
    }

    fn expression(&mut self, ty: TypeId, expression: &Expression, mut operands: &[ConstId]) -> &mut Self {
        match *expression {
            Expression::Binary(op, flags) => self.put(op.keyword()).words(&op.flags(), flags.0).put(" ("),
            Expression::Cast(op) => {
                return self.put(op.keyword()).put(" (").typed_constant(operands[0]).put(" to ").ty(ty).put(")");
            }
            Expression::Gep { source, flags, ref in_range } => {
                self.put(Opcode::Gep.keyword()).words(&Opcode::Gep.flags(), flags.0);
                if let Some(range) = in_range {
                    self.put(" inrange(").range(&mut &range[1..], range[0]).put(")");
                }
                self.put(" (").ty(source).put(", ")
            }
            Expression::ExtractElement => self.put(Opcode::ExtractElement.keyword()).put(" ("),
            Expression::InsertElement => self.put(Opcode::InsertElement.keyword()).put(" ("),
            Expression::Shuffle => match self.broadcast(operands) {
                Some(element) => return self.splat(element),
                None => self.put(Opcode::Shuffle.keyword()).put(" ("),
            },
            Expression::BlockAddress(label) => return self.block_address(operands[0], label),
            Expression::DsoLocalEquivalent => return self.put("dso_local_equivalent ").constant(operands[0]),
            Expression::NoCfi => return self.put("no_cfi ").constant(operands[0]),
            Expression::PtrAuth => {
                let is_null = |id| matches!(self.context.constant(id).kind, ConstKind::Zero | ConstKind::Int([0, 0]));
                while operands.len() > 2 && is_null(operands[operands.len() - 1]) {
                    operands = &operands[..operands.len() - 1];
                }
                self.put("ptrauth (")
            }
        };
        self.list(operands, |writer, &operand| writer.typed_constant(operand)).put(")")
    }

    fn block_address(&mut self, function: ConstId, label: u32) -> &mut Self {
        self.put("blockaddress(").constant(function).put(", %");
        let global = self.context.as_global(function).and_then(|id| self.slots.by_id.get(&id));
        if let Some(body) = global.and_then(|(global, _)| global.body())
            && let Some(block) = body.block_ids().find(|&block| body[block].label == Some(label))
        {
            let own = std::mem::replace(&mut self.locals, Locals::new(body));
            self.local_name(block.into());
            self.locals = own;
        }
        self.put(")")
    }
}
