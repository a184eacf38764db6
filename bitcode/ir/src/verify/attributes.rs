//! The rules for the attributes of functions and calls. What each may stand on is in the IR's table of attributes;
//! here are the rules that involve several attributes, or the rest of the signature.

use super::fault::{Check, require};
use crate::ir::{Attr, Attribute, AttributeSet, AttrsId, Context, Slot, Type, TypeId};

/// One slot may have at most one attribute of each group.
const EXCLUSIVE: &[&[Attr]] = &[
    &[Attr::ByVal, Attr::ByRef, Attr::InAlloca, Attr::Preallocated, Attr::Nest, Attr::StructRet],
    &[Attr::ByVal, Attr::ByRef, Attr::InAlloca, Attr::Preallocated, Attr::Nest, Attr::InReg],
    &[Attr::ReadNone, Attr::ReadOnly, Attr::WriteOnly],
    &[Attr::ReadNone, Attr::ReadOnly, Attr::Writable],
    &[Attr::InAlloca, Attr::ReadOnly],
    &[Attr::StructRet, Attr::Returned],
    &[Attr::ZeroExtend, Attr::SignExtend],
    &[Attr::NoInline, Attr::AlwaysInline],
    &[Attr::OptimizeNone, Attr::OptimizeForDebugging, Attr::OptimizeForSize],
    &[Attr::OptimizeNone, Attr::OptimizeForDebugging, Attr::MinSize],
    &[Attr::SanitizeRealtime, Attr::SanitizeRealtimeBlocking],
];

/// At most one parameter may have each of these.
const UNIQUE: &[Attr] =
    &[Attr::Nest, Attr::Returned, Attr::StructRet, Attr::SwiftSelf, Attr::SwiftAsync, Attr::SwiftError];

/// The argument of these is the type of an object in memory.
const SIZED: &[Attr] = &[Attr::ByVal, Attr::ByRef, Attr::InAlloca, Attr::Preallocated];

/// In the argument of `memory`.
const WRITES_ARGUMENT_MEMORY: u64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    Function,
    Call,
    AssemblyCall,
    IntrinsicCall,
}

/// The attributes of a function or a call, with the types that they speak of.
pub(super) struct Attributed<'a> {
    pub context: &'a Context,
    pub holder: Holder,
    pub list: AttrsId,
    pub result: TypeId,
    /// For a call, the types of all its arguments.
    pub parameters: &'a [TypeId],
}

impl Attributed<'_> {
    pub fn check(&self) -> Check {
        for (slot, set) in self.context.attribute_slots(self.list) {
            self.check_slot(slot, set).map_err(|problem| match slot {
                Slot::Function => problem,
                Slot::Result => format!("{problem}, on the result"),
                Slot::Parameter(index) => format!("{problem}, on parameter {}", index + 1),
            })?;
        }
        for &kind in UNIQUE {
            if self.context.attribute_slots(self.list).filter(|(_, set)| set.has(kind)).count() > 1 {
                return Err(format!("more than one parameter has `{}`", kind.keyword()));
            }
        }
        Ok(())
    }

    fn check_slot(&self, slot: Slot, set: &AttributeSet) -> Check {
        let ty = match slot {
            Slot::Function => None,
            Slot::Result => Some(self.result),
            Slot::Parameter(index) => {
                Some(*self.parameters.get(index as usize).ok_or("there are attributes beyond the last parameter")?)
            }
        };
        for attribute in set.all() {
            let Some(kind) = attribute.kind() else { continue };
            let problem = if attribute.form() != Some(kind.form()) {
                "has the wrong kind of argument"
            } else if !kind.applies_to(slot) {
                "does not apply in this position"
            } else if ty.is_some_and(|ty| !self.context.attribute_fits(attribute, ty)) {
                "does not fit the type"
            } else if SIZED.contains(&kind) && set.type_of(kind).is_some_and(|ty| !is_sized(self.context, ty)) {
                "needs a type that has a size"
            } else {
                continue;
            };
            return Err(format!("`{}` {problem}", kind.keyword()));
        }
        for group in EXCLUSIVE {
            let mut present = group.iter().filter(|&&kind| set.has(kind));
            if let (Some(first), Some(second)) = (present.next(), present.next()) {
                return Err(format!("`{}` and `{}` exclude each other", first.keyword(), second.keyword()));
            }
        }
        match slot {
            Slot::Function => self.check_function(set),
            Slot::Result => Ok(()),
            Slot::Parameter(index) => self.check_parameter(index as usize, set),
        }
    }

    fn check_function(&self, set: &AttributeSet) -> Check {
        require(!set.has(Attr::OptimizeNone) || set.has(Attr::NoInline), "`optnone` needs `noinline`")?;
        require(!set.has(Attr::Builtin) || self.holder != Holder::Function, "`builtin` applies only to calls")?;
        if let Some(packed) = set.int(Attr::AllocSize) {
            let is_integer =
                |index: u32| self.parameters.get(index as usize).is_some_and(|&ty| self.context.int_bits(ty).is_some());
            let size = (packed >> 32) as u32;
            let count = packed as u32;
            require(is_integer(size) && (count == u32::MAX || is_integer(count)), "`allocsize` must name integers")?;
        }
        Ok(())
    }

    fn check_parameter(&self, index: usize, set: &AttributeSet) -> Check {
        let context = self.context;
        if set.has(Attr::ImmArg) {
            require(self.holder == Holder::IntrinsicCall, "`immarg` applies only to intrinsics")?;
            let may_join = |attribute: &Attribute| matches!(attribute.kind(), Some(Attr::ImmArg | Attr::Range));
            require(set.all().iter().all(may_join), "`immarg` excludes every attribute but `range`")?;
        }
        if set.has(Attr::ElementType) {
            let is_allowed = matches!(self.holder, Holder::IntrinsicCall | Holder::AssemblyCall);
            require(is_allowed, "`elementtype` applies only to intrinsics and inline assembly")?;
        }
        if set.has(Attr::StructRet) {
            require(index < 2, "`sret` applies only to the first two parameters")?;
            require(self.holder != Holder::Function || self.result == TypeId::VOID, "`sret` needs a void result")?;
        }
        if set.has(Attr::InAlloca) {
            require(index + 1 == self.parameters.len(), "`inalloca` applies only to the last parameter")?;
        }
        if set.has(Attr::Returned) {
            // LLVM also lets vectors of one size stand for each other.
            let is_vector = |ty| context.scalar_type(ty) != ty;
            let ty = self.parameters[index];
            require(
                ty == self.result || is_vector(ty) && is_vector(self.result),
                "`returned` needs the result's type",
            )?;
        }
        if set.has(Attr::Writable) {
            let effects = context.attributes(self.list, Slot::Function).int(Attr::Memory);
            let may_write = effects.is_none_or(|effects| effects & WRITES_ARGUMENT_MEMORY != 0);
            require(may_write, "`writable` needs a function that may write to argument memory")?;
        }
        Ok(())
    }
}

/// Visits each part once, since a short module can describe a type with an exponential number of leaves.
fn is_sized(context: &Context, root: TypeId) -> bool {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut pending = vec![root];
    while let Some(id) = pending.pop() {
        match context.ty(id) {
            Type::Void | Type::Label | Type::Metadata | Type::Token | Type::Opaque(_) | Type::Function { .. } => {
                return false;
            }
            ty if ty.is_aggregate() => pending.extend(ty.parts().filter(|&part| seen.insert(part))),
            _ => {}
        }
    }
    true
}
