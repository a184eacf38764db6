//! Types, values and functions that know their kind at compile time.

use crate::ir::{Context, GlobalId, Type, TypeId, Value};
use std::marker::PhantomData;

/// A family of IR types.
pub trait Kind: Copy {
    /// Whether a type belongs to the family.
    fn includes(ty: &Type) -> bool;
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident = $pattern:pat,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}

        impl Kind for $name {
            fn includes(ty: &Type) -> bool {
                matches!(ty, $pattern)
            }
        }
    )*};
}

kinds! {
    /// Integers of any width.
    Int = Type::Int(_),
    /// The results of comparisons.
    Bool = Type::Int(1),
    /// Floating-point numbers.
    Float = Type::Half | Type::BFloat | Type::Float | Type::Double | Type::X86Fp80 | Type::Fp128 | Type::PpcFp128,
    /// Pointers.
    Ptr = Type::Pointer(_),
    /// The result of a function that has none.
    Void = Type::Void,
    /// Any type, as in a list of arguments.
    Any = _,
}

/// A type of the kind `K`.
#[derive(Debug)]
pub struct Ty<K>(TypeId, PhantomData<K>);

/// A value of the kind `K`: a constant, or a parameter or result of the function being built.
#[derive(Debug)]
pub struct Val<K>(Value, PhantomData<K>);

/// A function whose result is of the kind `R`.
#[derive(Debug)]
pub struct Func<R> {
    /// For [`ModuleBuilder::global_mut`](super::ModuleBuilder::global_mut).
    pub id: GlobalId,
    pub(super) result: Ty<R>,
}

/// Deriving these would ask the same of the kind.
macro_rules! copy_for_any_kind {
    ($($name:ident)*) => {$(
        impl<K> Copy for $name<K> {}

        impl<K> Clone for $name<K> {
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}

copy_for_any_kind!(Ty Val Func);

impl<K> Ty<K> {
    /// Any type of the IR, if it is of this kind.
    pub fn new(context: &Context, id: TypeId) -> Option<Self>
    where
        K: Kind,
    {
        K::includes(context.ty(id)).then_some(Self(id, PhantomData))
    }

    /// The type as the rest of the IR knows it.
    pub fn id(self) -> TypeId {
        self.0
    }

    /// Forgets the kind.
    pub fn erase(self) -> Ty<Any> {
        Ty(self.0, PhantomData)
    }
}

impl Ty<Int> {
    /// `i8`
    pub const I8: Self = Self(TypeId::I8, PhantomData);
    /// `i32`
    pub const I32: Self = Self(TypeId::I32, PhantomData);
    /// `i64`
    pub const I64: Self = Self(TypeId::I64, PhantomData);
}

impl Ty<Bool> {
    /// `i1`
    pub const BOOL: Self = Self(TypeId::I1, PhantomData);
}

impl Ty<Float> {
    /// `double`
    pub fn double(context: &Context) -> Self {
        Self(context.intern_type(Type::Double), PhantomData)
    }
}

impl Ty<Ptr> {
    /// `ptr`
    pub const PTR: Self = Self(TypeId::PTR, PhantomData);
}

impl Ty<Void> {
    /// `void`
    pub const VOID: Self = Self(TypeId::VOID, PhantomData);
}

impl<K> Val<K> {
    pub(super) fn new(value: Value) -> Self {
        Self(value, PhantomData)
    }

    /// The value as the rest of the IR knows it.
    pub fn value(self) -> Value {
        self.0
    }

    /// Forgets the kind.
    pub fn erase(self) -> Val<Any> {
        Val::new(self.0)
    }
}

impl From<Val<Bool>> for Val<Int> {
    fn from(flag: Val<Bool>) -> Self {
        Self::new(flag.0)
    }
}
