//! Replaces type tests by ordinary code.
//!
//! They can only be answered with every vtable in view, and code generation cannot handle them, so a link runs this
//! pass at every level. A test that is only assumed becomes true. One that is checked becomes a comparison with each
//! address of the type, so no check is ever dropped.

use super::hierarchy::{Hierarchy, Member};
use super::type_tests::{Test, TypeKey, functions_with_tests, has_tests, tests_in};
use crate::engine::{Analysis, Code, Definition, Program, Transform, View};
use crate::intrinsics::Intrinsic;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{
    Access, Alignment, BinaryOp, Body, ConstId, Flags, GlobalId, InstId, Op, Predicate, Replacements, TypeId, Value,
};
use ingot_diagnostics::{Diagnostic, Result};
use rustc_hash::FxHashSet;

/// Refuses the kinds of check that this pass cannot keep.
fn check_type_tests(program: &Program<'_>) -> Result<()> {
    let flag = if program.live().any(|id| program.name(id) == b"llvm.type.checked.load.relative") {
        "-fexperimental-relative-c++-abi-vtables"
    } else if program.sources.iter().any(|source| program.module_flag(source, "Cross-DSO CFI") > Some(0)) {
        "-fsanitize-cfi-cross-dso"
    } else {
        return Ok(());
    };
    let problem = Diagnostic::new(format!("cannot keep the type checks of code built with {flag}"));
    Err(problem.remedy("compile without that flag").into())
}

pub fn lower_type_tests(program: &mut Program<'_>, session: &mut Session<'_>) -> Result<()> {
    check_type_tests(program)?;
    if !has_tests(program) {
        return Ok(());
    }
    let hierarchy = Hierarchy::new(program, session.config.whole_program_visibility);
    let lowered = program.transform_all(&functions_with_tests(program), |program, id| {
        let checks = program.analyze(id, &FindChecks)?;
        Some(LowerTests { checks: checks.into_iter().map(|(test, ty)| (test, hierarchy.members(ty).into())).collect() })
    });
    for (id, ()) in lowered {
        program.facts_mut(id).modified = true;
    }
    Ok(())
}

/// Finds the tests whose results decide something, in order of id.
struct FindChecks;

encodable!(struct FindChecks);

impl Analysis for FindChecks {
    type Output = Vec<(InstId, TypeKey)>;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, code: &Code) -> Self::Output {
        let deciding = deciding_values(view, &code.body);
        let tests = tests_in(view, &code.body).into_iter();
        let checks = tests.filter(|(id, test)| test.kind != Intrinsic::PublicTypeTest && deciding.contains(id));
        checks.map(|(id, test)| (id, test.ty)).collect()
    }
}

/// The results that decide something, as opposed to being assumed, even by way of phis.
fn deciding_values(view: &View<'_>, body: &Body) -> FxHashSet<InstId> {
    let decides = |&user: &InstId| match (body[user].op, body.operands(user)) {
        (Op::Debug(_) | Op::Phi(_), _) | (Op::ExtractValue, [_, Value::Index(0)]) => false,
        _ => view.intrinsic(body, user) != Some(Intrinsic::Assume),
    };
    let mut deciding = FxHashSet::default();
    let mut users: Vec<InstId> = body.inst_ids().filter(decides).collect();
    while let Some(user) = users.pop() {
        for used in body.operands(user).iter().filter_map(|value| value.as_inst()) {
            if deciding.insert(used) && body[used].op.is_phi() {
                users.push(used);
            }
        }
    }
    deciding
}

struct LowerTests {
    /// Each test that is checked, in order of id, with the addresses that pass it.
    checks: Vec<(InstId, Vec<Member>)>,
}

encodable!(struct LowerTests { checks });

impl Transform for LowerTests {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<()> {
        let old = &*view.code(id)?.body;
        let tests = tests_in(view, old);
        if tests.is_empty() {
            return None;
        }
        let body = function.body_mut();
        let mut replacements = Replacements::new(body);
        for block in old.block_ids() {
            body[block].insts.clear();
            for &id in &old[block].insts {
                let Some(test) = tests.get(&id) else {
                    body[block].insts.push(id);
                    continue;
                };
                let position = self.checks.binary_search_by_key(&id, |&(test, _)| test).ok();
                let members = position.map(|position| &self.checks[position].1[..]);
                let emit = |op, ty, operands: &[Value]| body.push(block, op, ty, operands, old[id].location).into();
                replacements.set(id, lower(view, test, old[id].ty, members, emit));
            }
        }
        replacements.apply(body);
        Some(())
    }
}

/// Emits what stands for one test, whose result has the type `ty`. Without `members`, it always passes.
fn lower(
    view: &View<'_>,
    test: &Test,
    ty: TypeId,
    members: Option<&[Member]>,
    mut emit: impl FnMut(Op, TypeId, &[Value]) -> Value,
) -> Value {
    let context = view.context;
    let byte_offset = Op::Gep { source: TypeId::I8, flags: Flags::NONE };
    let mut passes: Value = ConstId::from_bool(members.is_none()).into();
    for &(member, offset) in members.unwrap_or_default() {
        let offset = context.int(TypeId::I64, offset.into());
        let address = emit(byte_offset, TypeId::PTR, &[view.address(member).into(), offset.into()]);
        let is_member = emit(Op::Compare(Predicate::Eq, Flags::NONE), TypeId::I1, &[test.pointer, address]);
        passes = emit(Op::Binary(BinaryOp::Or, Flags::NONE), TypeId::I1, &[passes, is_member]);
    }
    let Some(offset) = test.offset else { return passes };
    let slot = emit(byte_offset, TypeId::PTR, &[test.pointer, offset]);
    let align = Alignment::of((view.layout.pointer_bits(0) / 8).into());
    let target = emit(Op::Load(Access::plain(align)), TypeId::PTR, &[slot]);
    let half = emit(Op::InsertValue, ty, &[context.poison(ty).into(), target, Value::Index(0)]);
    emit(Op::InsertValue, ty, &[half, passes, Value::Index(1)])
}
