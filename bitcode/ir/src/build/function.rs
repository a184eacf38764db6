//! The instructions of one function.

use super::{Any, Bool, Float, Func, Int, Kind, ModuleBuilder, Ptr, Ty, Val, Void};
use crate::ir::{
    Access, Alignment, BinaryOp, BlockId, Body, Call, CastOp, ConstKind, Flags, Op, Predicate, Type, TypeId, Value,
};
use std::sync::Arc;

/// Adds instructions at the end of the current block of a function whose result is of the kind `R`.
#[must_use = "the function gets its body from `finish`"]
pub struct FunctionBuilder<'m, 'c, R> {
    module: &'m mut ModuleBuilder<'c>,
    function: Func<R>,
    body: Body,
    current: BlockId,
}

impl<'c> ModuleBuilder<'c> {
    /// Starts a function's body, at its entry block.
    pub fn define<R>(&mut self, function: Func<R>) -> FunctionBuilder<'_, 'c, R> {
        FunctionBuilder::new(self, function)
    }
}

impl<'m, 'c, R> FunctionBuilder<'m, 'c, R> {
    fn new(module: &'m mut ModuleBuilder<'c>, function: Func<R>) -> Self {
        let signature = module.context.signature(module.module[function.id].value_type);
        let mut body = Body::new(signature.map_or(&[], |(_, parameters, _)| parameters));
        let current = body.add_block();
        Self { module, function, body, current }
    }

    /// The module, for declaring more on the way.
    pub fn module(&mut self) -> &mut ModuleBuilder<'c> {
        self.module
    }

    /// Gives the function its body.
    pub fn finish(self) {
        if let Some(function) = self.module.module[self.function.id].function_mut() {
            function.body = Some(Arc::new(self.body));
        }
    }

    /// Adds an empty block. The current one stays current.
    pub fn add_block(&mut self) -> BlockId {
        self.body.add_block()
    }

    /// Makes a block the current one.
    pub fn switch_to(&mut self, block: BlockId) {
        self.current = block;
    }

    /// The block that instructions go to.
    pub fn current_block(&self) -> BlockId {
        self.current
    }

    /// `None` if there is no such parameter, or it is of another kind.
    pub fn parameter<K: Kind>(&self, index: usize) -> Option<Val<K>> {
        if index >= self.body.parameters.len() {
            return None;
        }
        self.downcast(Val::new(Value::Argument(index as u32)))
    }

    /// `None` if the value is of another kind.
    pub fn downcast<K: Kind>(&self, value: Val<Any>) -> Option<Val<K>> {
        K::includes(self.module.context.ty(self.type_of(value))).then(|| Val::new(value.value()))
    }

    /// A constant, cut to the width of its type.
    pub fn int(&self, ty: Ty<Int>, value: i64) -> Val<Int> {
        Val::new(self.module.context.int(ty.id(), i128::from(value) as u128).into())
    }

    /// A constant `double`.
    pub fn double(&self, value: f64) -> Val<Float> {
        let context = self.module.context;
        let kind = if value.to_bits() == 0 { ConstKind::Zero } else { ConstKind::Float([value.to_bits(), 0]) };
        Val::new(context.intern_constant(context.intern_type(Type::Double), kind).into())
    }

    /// Any instruction, for those that have no method here. [`Op`] lists the operands of each.
    pub fn instruction<K>(&mut self, op: Op, result: Ty<K>, operands: &[Value]) -> Val<K> {
        self.push(op, result.id(), operands)
    }

    /// Integer arithmetic that wraps around.
    pub fn int_op(&mut self, op: BinaryOp, left: Val<Int>, right: Val<Int>) -> Val<Int> {
        self.push(Op::Binary(op, Flags::NONE), self.type_of(left), &[left.value(), right.value()])
    }

    /// Floating-point arithmetic.
    pub fn float_op(&mut self, op: BinaryOp, left: Val<Float>, right: Val<Float>) -> Val<Float> {
        self.push(Op::Binary(op, Flags::NONE), self.type_of(left), &[left.value(), right.value()])
    }

    /// Compares two numbers or two pointers.
    pub fn compare<K>(&mut self, predicate: Predicate, left: Val<K>, right: Val<K>) -> Val<Bool> {
        self.push(Op::Compare(predicate, Flags::NONE), TypeId::I1, &[left.value(), right.value()])
    }

    /// Converts a value to another type.
    pub fn cast<K, T>(&mut self, op: CastOp, value: Val<K>, to: Ty<T>) -> Val<T> {
        self.push(Op::Cast(op, Flags::NONE), to.id(), &[value.value()])
    }

    /// One of two values.
    pub fn select<K>(&mut self, condition: Val<Bool>, yes: Val<K>, no: Val<K>) -> Val<K> {
        self.push(Op::Select(Flags::NONE), self.type_of(yes), &[condition.value(), yes.value(), no.value()])
    }

    /// The value that belongs to the block which control came from. It must be first in its block.
    pub fn phi<K>(&mut self, ty: Ty<K>, incoming: &[(Val<K>, BlockId)]) -> Val<K> {
        let operands: Vec<Value> = incoming.iter().flat_map(|&(value, from)| [value.value(), from.into()]).collect();
        self.push(Op::Phi(Flags::NONE), ty.id(), &operands)
    }

    /// A stack slot for the whole call. It goes to the entry block, where passes can make it a register.
    pub fn alloca<K>(&mut self, ty: Ty<K>) -> Val<Ptr> {
        let op = Op::Alloca { element: ty.id(), align: self.alignment(ty.id()), in_alloca: false, swift_error: false };
        let id = self.body.create(op, TypeId::PTR, &[self.int(Ty::I32, 1).value()], None);
        self.body[BlockId::ENTRY].insts.insert(0, id);
        Val::new(id.into())
    }

    /// Reads a value from an address that is aligned for it.
    pub fn load<K>(&mut self, ty: Ty<K>, address: Val<Ptr>) -> Val<K> {
        self.push(Op::Load(Access::plain(self.alignment(ty.id()))), ty.id(), &[address.value()])
    }

    /// Writes a value to an address that is aligned for it.
    pub fn store<K>(&mut self, value: Val<K>, address: Val<Ptr>) {
        let access = Access::plain(self.alignment(self.type_of(value)));
        self.effect(Op::Store(access), &[address.value(), value.value()]);
    }

    /// The address of an element of the array that starts at `base`.
    pub fn element<K>(&mut self, ty: Ty<K>, base: Val<Ptr>, index: Val<Int>) -> Val<Ptr> {
        self.push(Op::Gep { source: ty.id(), flags: Flags::NONE }, self.type_of(base), &[base.value(), index.value()])
    }

    /// Calls a function of the module.
    pub fn call<K>(&mut self, callee: Func<K>, arguments: &[Val<Any>]) -> Val<K> {
        let global = &self.module.module[callee.id];
        let convention = global.function().map_or(Call::C, |function| function.convention);
        let call = Call { convention, ..Call::plain(global.value_type) };
        let address = self.module.context.address_of(callee.id, global.address_space).into();
        let operands: Vec<Value> = std::iter::once(address).chain(arguments.iter().map(|it| it.value())).collect();
        self.push(Op::Call(call), callee.result.id(), &operands)
    }

    /// Ends the block with a jump.
    pub fn jump(&mut self, target: BlockId) {
        self.effect(Op::Br, &[target.into()]);
    }

    /// Ends the block with a choice of two.
    pub fn branch(&mut self, condition: Val<Bool>, yes: BlockId, no: BlockId) {
        self.effect(Op::Br, &[condition.value(), yes.into(), no.into()]);
    }

    /// Ends the block, and returns a value.
    pub fn ret(&mut self, value: Val<R>) {
        if self.function.result.id() == TypeId::VOID {
            self.effect(Op::Ret, &[]);
        } else {
            self.effect(Op::Ret, &[value.value()]);
        }
    }

    /// Ends a block that control never reaches the end of.
    pub fn unreachable(&mut self) {
        self.effect(Op::Unreachable, &[]);
    }

    fn type_of<K>(&self, value: Val<K>) -> TypeId {
        self.body.type_of(self.module.context, value.value())
    }

    fn alignment(&self, ty: TypeId) -> Alignment {
        Alignment::of(self.module.layout.of(self.module.context, ty).map_or(1, |layout| layout.align))
    }

    fn push<K>(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Val<K> {
        Val::new(self.body.push(self.current, op, ty, operands, None).into())
    }

    fn effect(&mut self, op: Op, operands: &[Value]) {
        self.body.push(self.current, op, TypeId::VOID, operands, None);
    }
}

impl FunctionBuilder<'_, '_, Void> {
    /// Ends the block, and returns.
    pub fn ret_void(&mut self) {
        self.effect(Op::Ret, &[]);
    }
}
