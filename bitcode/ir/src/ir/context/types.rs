//! Making and looking at types.

use super::Context;
use crate::ir::{Type, TypeId};

impl Context {
    pub fn intern_type(&self, ty: Type) -> TypeId {
        TypeId(self.types.intern(ty))
    }

    #[inline]
    pub fn ty(&self, id: TypeId) -> &Type {
        self.types.get(id.0)
    }

    pub fn int_type(&self, bits: u32) -> TypeId {
        self.intern_type(Type::Int(bits))
    }

    pub fn pointer_type(&self, address_space: u32) -> TypeId {
        if address_space == 0 { TypeId::PTR } else { self.intern_type(Type::Pointer(address_space)) }
    }

    pub fn function_type(&self, result: TypeId, parameters: &[TypeId]) -> TypeId {
        self.intern_type(Type::Function { result, parameters: parameters.into(), variadic: false })
    }

    /// The width of a scalar integer type.
    #[inline]
    pub fn int_bits(&self, id: TypeId) -> Option<u32> {
        match self.ty(id) {
            Type::Int(bits) => Some(*bits),
            _ => None,
        }
    }

    /// A vector's element type; any other type itself.
    pub fn scalar_type(&self, id: TypeId) -> TypeId {
        match self.ty(id) {
            Type::Vector { element, .. } => *element,
            _ => id,
        }
    }

    /// `element`, or a vector of it if `shape` is a vector.
    pub fn shaped_like(&self, shape: TypeId, element: TypeId) -> TypeId {
        match *self.ty(shape) {
            Type::Vector { length, scalable, .. } => self.intern_type(Type::Vector { length, element, scalable }),
            _ => element,
        }
    }

    /// The result, the parameters, and whether more arguments may follow.
    pub fn signature(&self, id: TypeId) -> Option<(TypeId, &[TypeId], bool)> {
        match self.ty(id) {
            Type::Function { result, parameters, variadic } => Some((*result, parameters, *variadic)),
            _ => None,
        }
    }
}
