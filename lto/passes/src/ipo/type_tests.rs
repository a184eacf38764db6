//! Finds type tests, which clang emits for `-fwhole-program-vtables` and for control-flow integrity.

use crate::engine::{Program, View};
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::{Body, GlobalId, InstId, MdId, Value};
use ingot_bitcode::stable::Fingerprint;
use std::collections::BTreeMap;

const TESTS: [Intrinsic; 3] = [Intrinsic::TypeTest, Intrinsic::PublicTypeTest, Intrinsic::CheckedLoad];

/// Names a class or a function type. Its node may be distinct, and a query's result can hold no such node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeKey(Fingerprint);

ingot_bitcode::encodable!(struct TypeKey(fingerprint));

impl TypeKey {
    pub fn of(view: &View<'_>, node: MdId) -> Self {
        Self(view.encoder().put(&node).fingerprint())
    }
}

pub struct Test {
    pub kind: Intrinsic,
    pub pointer: Value,
    /// The offset of a checked load.
    pub offset: Option<Value>,
    pub ty: TypeKey,
}

impl Test {
    pub fn constant_offset(&self, view: &View<'_>) -> Option<i64> {
        view.context.as_signed(self.offset?.as_constant()?).map(|offset| offset as i64)
    }
}

fn is_test(program: &Program<'_>, id: GlobalId) -> bool {
    program.facts(id).intrinsic.is_some_and(|kind| TESTS.contains(&kind))
}

pub fn has_tests(program: &Program<'_>) -> bool {
    program.live().any(|id| is_test(program, id))
}

pub fn functions_with_tests(program: &Program<'_>) -> Vec<GlobalId> {
    let mut functions = program.functions();
    functions.retain(|&id| program.callees(id).any(|callee| is_test(program, callee)));
    functions
}

pub fn tests_in(view: &View<'_>, body: &Body) -> BTreeMap<InstId, Test> {
    let tests = body.inst_ids().filter_map(|id| {
        let kind = view.intrinsic(body, id).filter(|kind| TESTS.contains(kind))?;
        let &[pointer, ref offset @ .., Value::Metadata(ty)] = body.arguments(id) else { return None };
        Some((id, Test { kind, pointer, offset: offset.first().copied(), ty: TypeKey::of(view, ty) }))
    });
    tests.collect()
}
