//! The intrinsics that passes treat specially, and those that they may call.

use ingot_bitcode::ir::{
    Alignment, Attr, Attribute, Body, Call, ConstId, Context, Function, Global, GlobalId, GlobalKind, InstId,
    LocationId, Op, Slot, TypeId, Value,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Lifetime,
    /// `memcpy` and `memmove`.
    Copy,
    Fill,
    Assume,
    ScopeDeclaration,
    ThreadLocalAddress,
    /// Its meaning depends on the frame that it is in.
    FrameBound,
    Coroutine,
    TypeTest,
    PublicTypeTest,
    CheckedLoad,
    IsConstant,
    ObjectSize,
    Expect,
    UMin,
    UMax,
    SMin,
    SMax,
    Other,
}

#[rustfmt::skip]
ingot_bitcode::encodable!(enum Intrinsic {
    Lifetime, Copy, Fill, Assume, ScopeDeclaration, ThreadLocalAddress, FrameBound, Coroutine, TypeTest, PublicTypeTest,
    CheckedLoad, IsConstant, ObjectSize, Expect, UMin, UMax, SMin, SMax, Other,
});

impl Intrinsic {
    /// The intrinsic that a global declares, if any.
    pub fn of<B>(context: &Context, global: &Global<B>) -> Option<Self> {
        match global.kind {
            GlobalKind::Function(_) => Self::named(context.text(global.name)),
            _ => None,
        }
    }

    pub fn named(name: &[u8]) -> Option<Self> {
        const PREFIXES: &[(&str, Intrinsic)] = &[
            ("lifetime.", Intrinsic::Lifetime),
            ("memcpy.p", Intrinsic::Copy),
            ("memmove.p", Intrinsic::Copy),
            ("memset.p", Intrinsic::Fill),
            ("assume", Intrinsic::Assume),
            ("experimental.noalias.scope.decl", Intrinsic::ScopeDeclaration),
            ("threadlocal.address", Intrinsic::ThreadLocalAddress),
            ("va_start", Intrinsic::FrameBound),
            ("localescape", Intrinsic::FrameBound),
            ("localaddress", Intrinsic::FrameBound),
            ("frameaddress", Intrinsic::FrameBound),
            ("returnaddress", Intrinsic::FrameBound),
            ("addressofreturnaddress", Intrinsic::FrameBound),
            ("sponentry", Intrinsic::FrameBound),
            ("icall.branch.funnel", Intrinsic::FrameBound),
            ("eh.dwarf.cfa", Intrinsic::FrameBound),
            ("eh.return", Intrinsic::FrameBound),
            ("eh.sjlj", Intrinsic::FrameBound),
            ("eh.unwind.init", Intrinsic::FrameBound),
            ("experimental.deoptimize", Intrinsic::FrameBound),
            ("gcroot", Intrinsic::FrameBound),
            ("coro.", Intrinsic::Coroutine),
            ("type.test", Intrinsic::TypeTest),
            ("public.type.test", Intrinsic::PublicTypeTest),
            ("type.checked.load", Intrinsic::CheckedLoad),
            ("is.constant", Intrinsic::IsConstant),
            ("objectsize.", Intrinsic::ObjectSize),
            ("expect.", Intrinsic::Expect),
            ("umin.", Intrinsic::UMin),
            ("umax.", Intrinsic::UMax),
            ("smin.", Intrinsic::SMin),
            ("smax.", Intrinsic::SMax),
        ];
        let name = name.strip_prefix(b"llvm.")?;
        for &(prefix, intrinsic) in PREFIXES {
            if name.starts_with(prefix.as_bytes()) {
                return Some(intrinsic);
            }
        }
        Some(Self::Other)
    }

    /// Whether it only tells the optimizer something, and becomes no code.
    pub fn is_hint(self) -> bool {
        matches!(self, Self::Lifetime | Self::Assume | Self::ScopeDeclaration | Self::Expect | Self::IsConstant)
    }
}

/// Intrinsics declared before any pass runs, because passes on many threads cannot add globals.
#[derive(Clone)]
pub struct Declared {
    pub lifetime_start: Callable,
    pub lifetime_end: Callable,
    pub scope_declaration: Callable,
    memcpy: Callable,
}

#[derive(Clone, Copy)]
pub struct Callable {
    pub global: GlobalId,
    address: ConstId,
    signature: TypeId,
}

impl Callable {
    /// Makes a call that is in no block yet.
    pub fn call(self, body: &mut Body, arguments: &[Value], location: Option<LocationId>) -> InstId {
        let operands = [&[self.address.into()], arguments].concat();
        body.create(Op::Call(Call::plain(self.signature)), TypeId::VOID, &operands, location)
    }
}

impl Declared {
    /// `declare` gives the id of a declaration, adding it unless an input has one of that name.
    pub fn new(context: &Context, mut declare: impl FnMut(&'static [u8], Global) -> GlobalId) -> Self {
        let attributes = [Attr::NoUnwind, Attr::WillReturn, Attr::NoFree].map(Attribute::Flag).to_vec();
        let attributes = context.intern_attributes([(Slot::Function, attributes)]);
        let mut callable = |name: &'static str, parameters: &[TypeId]| {
            let signature = context.function_type(TypeId::VOID, parameters);
            let declaration = Global::new(context.name(name), signature, GlobalKind::Function(Function::default()));
            let global = declare(name.as_bytes(), Global { attributes, ..declaration });
            Callable { global, address: context.address_of(global, 0), signature }
        };
        Self {
            lifetime_start: callable("llvm.lifetime.start.p0", &[TypeId::PTR]),
            lifetime_end: callable("llvm.lifetime.end.p0", &[TypeId::PTR]),
            scope_declaration: callable("llvm.experimental.noalias.scope.decl", &[TypeId::METADATA]),
            memcpy: callable("llvm.memcpy.p0.p0.i64", &[TypeId::PTR, TypeId::PTR, TypeId::I64, TypeId::I1]),
        }
    }

    pub fn globals(&self) -> [GlobalId; 4] {
        [self.lifetime_start, self.lifetime_end, self.scope_declaration, self.memcpy].map(|callable| callable.global)
    }

    /// Makes a copy between two pointers of address space zero, the first of which has the given alignment.
    pub fn copy(
        &self,
        context: &Context,
        body: &mut Body,
        target: Value,
        source: Value,
        size: u64,
        align: Alignment,
    ) -> InstId {
        let size = context.int(TypeId::I64, size.into());
        let id = self.memcpy.call(body, &[target, source, size.into(), ConstId::FALSE.into()], None);
        if let Some(call) = body[id].op.call_mut()
            && let Some(bytes) = align.bytes()
        {
            call.attributes =
                context.with_attribute(call.attributes, Slot::Parameter(0), Attribute::Int(Attr::Alignment, bytes));
        }
        id
    }
}
