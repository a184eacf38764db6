//! Calls of functions, and of the runtime's helpers.

use super::abi::{Attributes, Place};
use super::{Intrinsic, Result, Translator, one};
use crate::assembly::Assembly;
use crate::lir::{Area, Builder, CallSite, Callee, Cond, Edge, Exit, Op, Tail, Ty, Value, Values};
use crate::unit::Unit;
use ingot_bitcode::ir::{self, Attr, AttrsId, GlobalId, InstId, Slot, TypeId};
use ingot_codegen::Obstacle;

/// Longer comparisons call the C library.
const MAX_INLINE_COMPARISON: i64 = 32;

/// Calls a function that does not unwind, and whose arguments fit into registers.
pub fn call_runtime(b: &mut Builder<'_>, unit: &mut Unit<'_>, name: &str, args: &[Value], results: &[Ty]) -> Values {
    let convention = unit.target.convention;
    let (symbol, is_through_got) = unit.runtime_function(name);
    let types: Vec<Ty> = args.iter().map(|&arg| b.ty(arg)).collect();
    for (reg, &arg) in convention.registers(types.into_iter(), false).zip(args) {
        b.add(Op::Pass(reg), Ty::Void, &[arg]);
    }
    let pointer = is_through_got.then(|| b.floating(Op::Got(symbol), Ty::I64));
    let callee = if is_through_got { Callee::Pointer } else { Callee::Direct(symbol) };
    b.calls.push(CallSite { callee, tail: Tail::Perhaps, may_unwind: false, returns_twice: false, action: 0 });
    b.add(Op::Call(b.calls.len() as u32 - 1), Ty::Void, pointer.as_slice());
    let registers = convention.registers(results.iter().copied(), true);
    registers.zip(results).map(|(reg, &ty)| b.add(Op::Receive(reg), ty, &[])).collect()
}

impl Translator<'_, '_> {
    fn callee(&self, id: InstId) -> Option<GlobalId> {
        self.body[id].op.call()?;
        self.context.as_global(self.body.operands(id)[0].as_constant()?)
    }

    pub(super) fn intrinsic_of(&self, id: InstId) -> Option<Intrinsic> {
        self.unit.member(self.callee(id)?).ok()?.intrinsic
    }

    pub(super) fn call(&mut self, id: InstId) -> Result<Values> {
        let attributes = self.body[id].op.call().map_or(AttrsId::NONE, |call| call.attributes);
        self.b.keeps_calls_apart |= self.context.attributes(attributes, Slot::Function).has(Attr::NoMerge);
        let callee = self.body.operands(id)[0].as_constant().map(|callee| &self.context.constant(callee).kind);
        if let Some(ir::ConstKind::InlineAsm(asm)) = callee {
            return self.assembly(asm, id);
        }
        match self.intrinsic_of(id) {
            Some(intrinsic) => self.intrinsic(intrinsic, id),
            None => self.call_function(id, None),
        }
    }

    fn assembly(&mut self, asm: &ir::InlineAsm, id: InstId) -> Result<Values> {
        let assembly = Assembly::new(self.context, self.unit.target, asm).ok_or(Obstacle::Assembly)?;
        let arguments = self.body.arguments(id).iter().map(|&argument| self.single(argument));
        let arguments: Values = arguments.collect::<Result<_>>()?;
        for (&(reg, _), argument) in assembly.inputs.iter().zip(arguments) {
            let immediate = self.b.as_constant(argument).filter(|_| assembly.immediates & reg.bit() != 0);
            let argument = immediate.map_or(argument, |number| self.b.constant(Ty::I64, number));
            self.b.add(Op::Pass(reg), Ty::Void, &[argument]);
        }
        let callee = Callee::Assembly(self.b.assemblies.len() as u32);
        self.b.calls.push(CallSite { callee, tail: Tail::Never, may_unwind: false, returns_twice: false, action: 0 });
        self.b.add(Op::Call(self.b.calls.len() as u32 - 1), Ty::Void, &[]);
        let results = assembly.outputs.iter().map(|&(reg, ty)| self.b.add(Op::Receive(reg), ty, &[])).collect();
        self.b.assemblies.push(assembly);
        Ok(results)
    }

    /// An invoke has its action and its two edges, and goes on in the first one's target.
    pub(super) fn call_function(&mut self, id: InstId, invoke: Option<(u32, [Edge; 2])>) -> Result<Values> {
        let convention = self.unit.target.convention;
        let call = self.body[id].op.call().ok_or(Obstacle::Instruction)?;
        let member = self.callee(id).map(|callee| self.unit.member(callee)).transpose()?;
        let member = member.filter(|member| member.tls_model.is_none());
        let declared = member.filter(|member| member.global.value_type == call.signature);
        let declared = declared.map_or(AttrsId::NONE, |member| member.global.attributes);
        let attributes = Attributes(self.context, [call.attributes, declared]);
        let has = |kind| attributes.has(Slot::Function, kind);
        let arguments = self.body.arguments(id);
        if let Some(member) = member.filter(|_| invoke.is_none() && !has(Attr::NoBuiltin))
            && let Some(result) = self.expand_library_call(self.context.text(member.global.name), id)?
        {
            return Ok(result);
        }

        let types = arguments.iter().map(|&argument| self.type_of(argument));
        let signature = convention.assign(self.layout, attributes, self.body[id].ty, types);
        let signature = signature.ok_or(Obstacle::Convention)?;
        let (callee, pointer) = match member {
            Some(member) if !member.is_called_through_got => (Callee::Direct(member.symbol), None),
            _ => (Callee::Pointer, Some(self.single(self.body.operands(id)[0])?)),
        };
        let mut passed = Vec::with_capacity(arguments.len() + 1);
        for (passing, &argument) in signature.arguments.iter().zip(arguments) {
            let parts = self.operand(argument)?;
            if let (Some(size), &[Place::Stack(offset)]) = (passing.copied, &passing.places[..]) {
                let copy = self.b.floating(Op::Frame(Area::Outgoing, offset as i32), Ty::I64);
                let size = self.b.constant(Ty::I64, size.into());
                self.copy(copy, parts[0], size, false, Tail::Never);
            } else {
                self.pack(passing, &parts, Ty::I32, &mut passed);
            }
        }
        let is_variadic = self.context.signature(call.signature).is_some_and(|(.., is_variadic)| is_variadic);
        if let Some(reg) = convention.float_count.filter(|_| is_variadic) {
            passed.push((reg, self.b.constant(Ty::I32, signature.used.floats as i64)));
        }
        self.pass(&passed);
        self.b.outgoing_size = self.b.outgoing_size.max(signature.used.stack);
        let tail = match call.tail {
            ir::Tail::Must if signature.used.stack > 0 || is_variadic => return Err(Obstacle::Convention),
            ir::Tail::Must => Tail::Must,
            _ if signature.used.stack > 0 || has(Attr::ReturnsTwice) => Tail::Never,
            ir::Tail::Never => Tail::Never,
            ir::Tail::Allowed => Tail::Allowed,
            ir::Tail::None => Tail::Perhaps,
        };
        let action = invoke.as_ref().map_or(0, |invoke| invoke.0);
        let site =
            CallSite { callee, tail, may_unwind: !has(Attr::NoUnwind), returns_twice: has(Attr::ReturnsTwice), action };
        self.b.calls.push(site);
        self.b.add(Op::Call(self.b.calls.len() as u32 - 1), Ty::Void, pointer.as_slice());
        self.current().is_cold |= has(Attr::Cold);
        if tail == Tail::Must {
            // Only the return follows, and it is unreachable.
            self.b.end(Exit::TailCall, Value::NONE, []);
            self.b.block = self.b.add_block();
        }
        if let Some((_, edges)) = invoke {
            let returned = edges[0].target;
            self.b.end(Exit::Invoke, Value::NONE, edges);
            self.b.block = returned;
        }
        let received = self.receive(&signature.result, convention.extends_results);
        Ok(self.unpack(&signature.result, &received))
    }

    /// Does in place what a function of the C library would, where that is short.
    fn expand_library_call(&mut self, name: &[u8], id: InstId) -> Result<Option<Values>> {
        let result = self.body[id].ty;
        let arguments = self.body.arguments(id);
        let types = || arguments.iter().map(|&argument| self.type_of(argument));
        let is_square_root = match name {
            b"bcmp" if result == TypeId::I32 && types().eq([TypeId::PTR, TypeId::PTR, TypeId::I64]) => false,
            b"sqrt" if self.context.ty(result) == &ir::Type::Double && types().eq([result]) => true,
            b"sqrtf" if self.context.ty(result) == &ir::Type::Float && types().eq([result]) => true,
            _ => return Ok(None),
        };
        let is_defined = self.callee(id).is_some_and(|callee| self.unit.member(callee).is_ok_and(|it| it.is_near));
        let is_must_tail = self.body[id].op.call().is_some_and(|call| call.tail == ir::Tail::Must);
        if !self.features.knows_library || is_defined || is_must_tail {
            return Ok(None);
        }
        let first = self.single(arguments[0])?;
        if is_square_root {
            return Ok((!self.b.is_small).then(|| one(self.square_root(first))));
        }
        let second = self.single(arguments[1])?;
        let size = self.single(arguments[2])?;
        let size = self.b.as_constant(size).filter(|size| (1..=MAX_INLINE_COMPARISON).contains(size));
        Ok(size.map(|size| one(self.compare_bytes(first, second, size as u32))))
    }

    /// Only a failure needs the library, which sets `errno`.
    fn square_root(&mut self, value: Value) -> Value {
        let ty = self.b.ty(value);
        let root = self.b.unary(Op::FSqrt, value);
        let failed = self.b.add_block();
        let done = self.b.add_block();
        let zero = self.b.constant(ty, 0);
        let is_negative = self.float_compare(crate::lir::FloatCond::LESS, value, zero);
        self.b.branch(is_negative, Edge::to(failed), Edge::with(done, &[root]));
        self.b.block = failed;
        self.current().is_cold = true;
        let name = if ty == Ty::F32 { "sqrtf" } else { "sqrt" };
        let result = call_runtime(&mut self.b, self.unit, name, &[value], &[ty]);
        self.b.jump(Edge::with(done, &result));
        self.b.block = done;
        self.b.add_param(done, ty)
    }

    /// Gives an `I32` that is zero if the bytes are equal.
    fn compare_bytes(&mut self, first: Value, second: Value, size: u32) -> Value {
        let ty = Ty::holding(8 << size.ilog2());
        let mut differences = self.b.constant(ty, 0);
        for offset in (0..size).step_by(ty.bytes() as usize).map(|offset| offset.min(size - ty.bytes())) {
            let [left, right] = [first, second].map(|address| self.b.load(ty, address, offset));
            let difference = self.b.binary(Op::Xor, left, right);
            differences = self.b.binary(Op::Or, differences, difference);
        }
        let differs = self.b.compare_with(Cond::Ne, differences, 0);
        self.b.zero_extend(differs, Ty::I32)
    }
}
