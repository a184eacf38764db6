//! The instructions that allocate, address and access memory, each from after its keyword.

use super::error::{Result, fail};
use super::lexer::Kind;
use super::state::Parser;
use crate::ir::{Access, Alignment, Dialect, Flags, Name, Op, Opcode, Ordering, RmwOp, Type, TypeId};

impl Parser<'_> {
    fn ordering(&mut self) -> Result<Ordering> {
        self.one_of(&Ordering::KEYWORDS, "an ordering such as `seq_cst`")
    }

    pub fn synchronization(&mut self) -> Result<(Name, Ordering)> {
        let scope = if self.eat("syncscope") { self.parenthesized(Self::string_name)? } else { Name::EMPTY };
        Ok((scope, self.ordering()?))
    }

    /// Without `align`, an access has the alignment that the data layout gives its type, or `least`.
    fn alignment_for(&mut self, at: usize, ty: TypeId, least: impl FnOnce(u64) -> u64) -> Result<Alignment> {
        if self.eat_after_comma("align") {
            return self.alignment();
        }
        match (self.layout.as_ref().and_then(|layout| layout.of(self.context, ty)), self.context.ty(ty)) {
            (Some(layout), _) => {
                Ok(Alignment::of(layout.align.max(least(layout.store_size.min(1 << 32).next_power_of_two()))))
            }
            (None, Type::Vector { .. }) => Ok(Alignment::of(16)),
            (None, _) => fail(at, format!("the type `{}` has no known size", self.type_text(ty))),
        }
    }

    /// The type that `load` and `getelementptr` name before their pointer, and its comma.
    fn accessed_type(&mut self) -> Result<TypeId> {
        let at = self.token.start;
        let ty = self.value_type()?;
        if matches!(self.token.kind, Kind::Local | Kind::Global) {
            return fail(at, "since LLVM 3.7, the type in memory comes first, as in `i32, ptr %p`");
        }
        self.expect(",")?;
        Ok(ty)
    }

    pub fn gep(&mut self) -> Result<(Op, TypeId)> {
        let flags = Flags(self.eat_bits(&Opcode::Gep.flags()) as u8);
        let at = self.token.start;
        let source = self.accessed_type()?;
        let mut types = vec![self.typed_operand()?];
        while self.eat_operand_comma() {
            types.push(self.typed_operand()?);
        }
        let operands: Vec<_> = types.into_iter().zip(self.locals.operands.iter().map(|it| it.as_constant())).collect();
        Ok((Op::Gep { source, flags }, self.address_type(at, source, &operands)?))
    }

    /// What follows the operands of an access to the type at `at`.
    fn access(&mut self, at: usize, ty: TypeId, atomic: bool, volatile: bool) -> Result<Access> {
        let (scope, ordering) = if atomic { self.synchronization()? } else { (Name::EMPTY, Ordering::NotAtomic) };
        let align = self.alignment_for(at, ty, |size| if atomic { size } else { 1 })?;
        Ok(Access { volatile, ordering, scope, ..Access::plain(align) })
    }

    pub fn load(&mut self) -> Result<(Op, TypeId)> {
        let atomic = self.eat("atomic");
        let volatile = self.eat("volatile");
        let at = self.token.start;
        let ty = self.accessed_type()?;
        self.typed_operand()?;
        Ok((Op::Load(self.access(at, ty, atomic, volatile)?), ty))
    }

    pub fn store(&mut self) -> Result<(Op, TypeId)> {
        let atomic = self.eat("atomic");
        let volatile = self.eat("volatile");
        let at = self.token.start;
        let ty = self.typed_operand()?;
        self.next_operand()?;
        self.locals.operands.reverse();
        Ok((Op::Store(self.access(at, ty, atomic, volatile)?), TypeId::VOID))
    }

    pub fn compare_exchange(&mut self) -> Result<(Op, TypeId)> {
        let weak = self.eat("weak");
        let volatile = self.eat("volatile");
        let at = self.token.start;
        self.typed_operand()?;
        let ty = self.next_operand()?;
        self.next_operand()?;
        let (scope, ordering) = self.synchronization()?;
        let failure = self.ordering()?;
        let access = Access { volatile, ordering, scope, ..Access::plain(self.alignment_for(at, ty, |size| size)?) };
        let result = Type::Struct { fields: [ty, TypeId::I1].into(), packed: false, name: None };
        Ok((Op::CmpXchg { access, failure, weak }, self.context.intern_type(result)))
    }

    pub fn atomic_update(&mut self) -> Result<(Op, TypeId)> {
        let volatile = self.eat("volatile");
        let elementwise = self.eat("elementwise");
        if elementwise {
            self.require(Dialect::ELEMENTWISE_ATOMICS);
        }
        let op = self.one_of(&RmwOp::KEYWORDS, "an operation such as `add`")?;
        self.require(op.since());
        let at = self.token.start;
        self.typed_operand()?;
        let ty = self.next_operand()?;
        Ok((Op::AtomicRmw(op, Access { elementwise, ..self.access(at, ty, true, volatile)? }), ty))
    }

    pub fn alloca(&mut self) -> Result<(Op, TypeId)> {
        let in_alloca = self.eat("inalloca");
        let swift_error = self.eat("swifterror");
        let at = self.token.start;
        let element = self.value_type()?;
        if !matches!(self.peek().word(), "align" | "addrspace") && self.eat_operand_comma() {
            self.typed_operand()?;
        } else {
            self.locals.operands.push(self.context.int(TypeId::I32, 1).into());
        }
        // LLVM prefers eight bytes for structs and for `i64`.
        let preferred = match self.context.ty(element) {
            Type::Struct { .. } | Type::Int(33..) | Type::Byte(33..) => 8,
            _ => 1,
        };
        let align = self.alignment_for(at, element, |_| preferred)?;
        let space = if self.eat_after_comma("addrspace") { self.parenthesized(Self::address_space)? } else { 0 };
        Ok((Op::Alloca { element, align, in_alloca, swift_error }, self.context.pointer_type(space)))
    }
}
