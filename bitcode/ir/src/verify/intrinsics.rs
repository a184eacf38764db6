//! The rules for intrinsics: they are only declared and only called, with the types and constants that they require.
//!
//! An intrinsic that the table lacks, such as one of a target, is held only to what its own declaration says.

use super::fault::{Check, require};
use super::signatures::{self, Shape, Signature};
use crate::ir::{Attr, Body, ConstId, ConstKind, Context, Global, GlobalId, InstId, Op, Slot, Type, TypeId, Value};
use smallvec::SmallVec;

/// What follows `llvm.` in the name of an intrinsic.
pub(super) fn intrinsic_name<'c, B>(context: &'c Context, global: &Global<B>) -> Option<&'c [u8]> {
    global.function()?;
    context.text(global.name).strip_prefix(b"llvm.")
}

pub(super) struct Intrinsics<'a, 'g, B> {
    pub context: &'a Context,
    pub find_global: &'a dyn Fn(GlobalId) -> Option<&'g Global<B>>,
}

impl<'g, B> Intrinsics<'_, 'g, B> {
    pub fn check_global(&self, global: &Global) -> Check {
        require(intrinsic_name(self.context, global).is_none() || !global.has_body(), "an intrinsic has a body")?;
        for constant in global.constants() {
            self.check_no_address(constant)?;
        }
        Ok(())
    }

    pub fn check_instruction(&self, body: &Body, id: InstId) -> Check {
        let mut operands = body.operands(id);
        if body[id].op.is_debug() {
            return Ok(());
        }
        if body[id].op.call().is_some()
            && let Some(callee) = self.global_at(operands[0])
        {
            if let Some(name) = intrinsic_name(self.context, callee) {
                self.check_call(body, id, callee, name)
                    .map_err(|problem| format!("{problem}, in a call of llvm.{}", String::from_utf8_lossy(name)))?;
            }
            operands = &operands[1..];
        }
        // This bundle names the Objective-C intrinsic that is to be called on the result.
        let mut may_name_intrinsic = false;
        for &operand in operands {
            match operand {
                Value::Bundle(tag) => may_name_intrinsic = self.context.text(tag) == b"clang.arc.attachedcall",
                Value::Constant(constant) if !may_name_intrinsic => self.check_no_address(constant)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn global_at(&self, address: Value) -> Option<&'g Global<B>> {
        (self.find_global)(self.context.as_global(address.as_constant()?)?)
    }

    fn check_no_address(&self, constant: ConstId) -> Check {
        let mut taken = None;
        self.context.for_each_global_in(constant, |id| {
            if let Some(name) = (self.find_global)(id).and_then(|global| intrinsic_name(self.context, global)) {
                taken = Some(name);
            }
        });
        match taken {
            Some(name) => Err(format!("the address of llvm.{} is taken", String::from_utf8_lossy(name))),
            None => Ok(()),
        }
    }

    fn check_call(&self, body: &Body, id: InstId, callee: &Global<B>, name: &[u8]) -> Check {
        let context = self.context;
        let arguments = body.arguments(id);
        let is_as_declared = body[id].op.call().is_some_and(|call| call.signature == callee.value_type);
        require(is_as_declared, "the types are not those of the declaration")?;
        let Some((stem, signatures)) = signatures::find(name) else {
            for (position, &argument) in arguments.iter().enumerate() {
                if context.attributes(callee.attributes, Slot::Parameter(position as u32)).has(Attr::ImmArg) {
                    self.check_immediate(position, argument)?;
                }
            }
            return Ok(());
        };
        let signature = signatures.iter().find(|signature| fits(context, signature, callee.value_type));
        let signature = signature.ok_or("the types are not those of the intrinsic")?;
        require(matches!(body[id].op, Op::Call(_)) || signature.may_be_invoked, "the intrinsic cannot be invoked")?;
        for &position in signature.immediates {
            self.check_immediate(position, arguments[position])?;
        }
        match (stem, arguments) {
            ("lifetime.start" | "lifetime.end", &[object]) => {
                let is_slot = match object {
                    Value::Inst(object) => matches!(body[object].op, Op::Alloca { .. }),
                    Value::Constant(object) => context.constant(object).kind == ConstKind::Poison,
                    _ => false,
                };
                require(is_slot, "the argument is neither an alloca nor poison")
            }
            ("threadlocal.address", &[address]) => {
                let is_thread_local = self.global_at(address).is_some_and(|global| global.thread_local != 0);
                require(is_thread_local, "the argument is not a thread-local global")
            }
            _ => Ok(()),
        }
    }

    fn check_immediate(&self, position: usize, argument: Value) -> Check {
        if let Value::Constant(id) = argument
            && let ConstKind::Int(_) | ConstKind::WideInt(_) | ConstKind::Float(_) | ConstKind::Zero =
                self.context.constant(id).kind
        {
            return Ok(());
        }
        Err(format!("argument {} must be a plain number", position + 1))
    }
}

/// Whether a function type is an instance of a signature.
fn fits(context: &Context, signature: &Signature, function_type: TypeId) -> bool {
    let Some((result, parameters, is_variadic)) = context.signature(function_type) else { return false };
    let results = match context.ty(result) {
        Type::Void => &[],
        Type::Struct { fields, .. } if signature.results.len() > 1 => &fields[..],
        _ => std::slice::from_ref(&result),
    };
    if results.len() != signature.results.len()
        || parameters.len() != signature.parameters.len()
        || is_variadic != signature.is_variadic
    {
        return false;
    }
    let shapes = signature.results.iter().chain(signature.parameters).copied();
    let pairs: SmallVec<[(Shape, TypeId); 8]> = shapes.zip(results.iter().chain(parameters).copied()).collect();
    let first_of = |wanted: Shape| pairs.iter().find(|(shape, _)| *shape == wanted).map(|&(_, ty)| ty);
    let leader = signature.first_overloaded().and_then(first_of).unwrap_or(TypeId::VOID);
    pairs.iter().all(|&(shape, ty)| {
        let is_consistent = !shape.is_overloaded() || first_of(shape) == Some(ty);
        is_consistent && has_shape(context, ty, shape, leader)
    })
}

/// `leader` is the first overloaded type of the signature.
fn has_shape(context: &Context, ty: TypeId, shape: Shape, leader: TypeId) -> bool {
    let scalar = context.scalar_type(ty);
    match shape {
        Shape::I1 => ty == TypeId::I1,
        Shape::I8 => ty == TypeId::I8,
        Shape::I32 => ty == TypeId::I32,
        Shape::I64 => ty == TypeId::I64,
        Shape::Double => *context.ty(ty) == Type::Double,
        Shape::Ptr => ty == TypeId::PTR,
        Shape::Token => ty == TypeId::TOKEN,
        Shape::Metadata => ty == TypeId::METADATA,
        Shape::Int | Shape::Int2 => context.int_bits(scalar).is_some(),
        Shape::Float | Shape::Float2 => context.ty(scalar).float_bits().is_some(),
        Shape::Pointer | Shape::Pointer2 => matches!(context.ty(ty), Type::Pointer(_)),
        Shape::Vector | Shape::Vector2 => scalar != ty,
        Shape::Any => true,
        Shape::Mask => ty == context.shaped_like(leader, TypeId::I1),
        Shape::Addresses => matches!(context.ty(scalar), Type::Pointer(_)) && ty == context.shaped_like(leader, scalar),
        Shape::Element => ty == context.scalar_type(leader),
    }
}
