//! Type tests, which clang emits for `-fwhole-program-vtables` and for control-flow integrity.
//!
//! They can only be answered with every vtable in view, and code generation cannot handle them, so this pass runs
//! at every level. A test that is only assumed serves to make virtual calls direct. One that is checked becomes a
//! comparison with each address of the type, so no check is ever dropped.

use super::dead::remove_dead_globals;
use super::virtual_tables::{Hierarchy, SlotUse};
use crate::analysis::split_address;
use crate::config::Level;
use crate::intrinsics::Intrinsic;
use crate::local::Replacements;
use crate::program::Program;
use crate::recall::Code;
use crate::session::Session;
use ingot_bitcode::ir::{
    Access, Alignment, BinaryOp, Body, ConstId, Dominators, Flags, Global, GlobalId, InstId, MdId, Name, Op, Predicate,
    TypeId, Value,
};
use ingot_diagnostics::{Diagnostic, Result};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

const TESTS: [Intrinsic; 3] = [Intrinsic::TypeTest, Intrinsic::PublicTypeTest, Intrinsic::CheckedLoad];

/// Refuses the kinds of check that this pass cannot keep.
pub fn check_type_tests(program: &Program<'_>) -> Result<()> {
    let relative =
        program.live().any(|id| program.context.text(program[id].name) == b"llvm.type.checked.load.relative");
    let cross_library = program.sources.iter().any(|source| program.module_flag(source, "Cross-DSO CFI") > Some(0));
    let flag = match (relative, cross_library) {
        (true, _) => "-fexperimental-relative-c++-abi-vtables",
        (_, true) => "-fsanitize-cfi-cross-dso",
        _ => return Ok(()),
    };
    Err(Diagnostic::new(format!("cannot keep the type checks of code built with {flag}"))
        .remedy("compile without that flag")
        .into())
}

pub fn lower_type_tests(program: &mut Program<'_>, session: &mut Session<'_>) {
    if !program.live().any(|id| program.facts(id).intrinsic.is_some_and(|intrinsic| TESTS.contains(&intrinsic))) {
        return;
    }
    let visibility = session.config.whole_program_visibility;
    let optimize = session.config.level != Level::O0;
    let typed = program.live().filter(|&id| program[id].attachment(Name::TYPE).is_some());
    let with_vtables: FxHashSet<usize> = typed.map(|id| program.facts(id).origin.0 as usize).collect();
    let flags: Vec<_> =
        program.sources.iter().map(|source| program.module_flag(source, "Virtual Function Elim")).collect();
    let all_calls_are_checked = flags.contains(&Some(1))
        && (0..flags.len()).all(|at| flags[at] == Some(1) || flags[at].is_none() && !with_vtables.contains(&at));
    // A slot that only dead functions load is unused too, so this goes on until nothing more dies.
    while optimize
        && all_calls_are_checked
        && Hierarchy::new(program, visibility).clear_unused_slots(program, session, &used_slots(program))
    {
        remove_dead_globals(program, session);
    }
    let hierarchy = Hierarchy::new(program, visibility);
    let functions = program.functions();
    if optimize {
        for (id, calls) in session.update(program, &functions, |program, id| devirtualize(program, &hierarchy, id)) {
            (0..calls).for_each(|_| {
                session.note("virtual calls made direct", || {
                    format!("made a virtual call in {} direct", program.display_name(id))
                })
            });
        }
    }
    let lowered: Vec<_> = functions.par_iter().filter_map(|&id| Some((id, lower(program, &hierarchy, id)?))).collect();
    for (id, function) in lowered {
        program[id] = function;
        program.facts_mut(id).reshaped = true;
    }
}

struct Test {
    kind: Intrinsic,
    pointer: Value,
    /// The offset of a checked load.
    offset: Option<Value>,
    ty: MdId,
}

/// What becomes of a test depends on every vtable, so no note is kept, and these bodies are read on every link.
fn code_with_tests<'a>(program: &'a Program<'_>, id: GlobalId) -> Option<&'a Code> {
    let is_test = |callee| program.facts(callee).intrinsic.is_some_and(|kind| TESTS.contains(&kind));
    program.digest(id)?.callees(program).any(is_test).then(|| program.code(id))?
}

fn tests_in(program: &Program<'_>, body: &Body) -> BTreeMap<InstId, Test> {
    let tests = body.inst_ids().filter_map(|id| {
        let kind = program.intrinsic(body, id).filter(|kind| TESTS.contains(kind))?;
        let &[pointer, ref offset @ .., Value::Metadata(ty)] = body.arguments(id) else { return None };
        Some((id, Test { kind, pointer, offset: offset.first().copied(), ty }))
    });
    tests.collect()
}

impl Test {
    fn constant_offset(&self, program: &Program<'_>) -> Option<i64> {
        program.context.as_signed(self.offset?.as_constant()?).map(|offset| offset as i64)
    }
}

fn used_slots(program: &Program<'_>) -> FxHashSet<SlotUse> {
    let code = program.live().filter_map(|id| code_with_tests(program, id));
    // Checks that only trap also keep every slot, as the load that follows them is an ordinary one.
    let tests = code.flat_map(|code| tests_in(program, &code.body).into_values());
    tests.map(|test| (test.ty, test.constant_offset(program))).collect()
}

fn devirtualize(program: &Program<'_>, hierarchy: &Hierarchy, id: GlobalId) -> Option<(Global, usize)> {
    let code = program.transparent_body(id).and_then(|_| code_with_tests(program, id))?;
    let body = &*code.body;
    let cfg = &code.cfg;
    let tests = tests_in(program, body);
    let dominators = Dominators::new(cfg);
    let mut places = vec![None; body.inst_capacity()];
    cfg.order.iter().for_each(|&block| {
        body[block].insts.iter().enumerate().for_each(|(at, id)| places[id.index()] = Some((block, at)))
    });
    let precedes = |a: InstId, b: InstId| {
        places[a.index()]
            .zip(places[b.index()])
            .is_some_and(|(a, b)| if a.0 == b.0 { a.1 < b.1 } else { dominators.dominates(a.0, b.0) })
    };
    let assumptions = body.inst_ids().filter(|&id| program.intrinsic(body, id) == Some(Intrinsic::Assume));
    let mut assumed: FxHashMap<Value, Vec<(InstId, MdId)>> = FxHashMap::default();
    for (id, test) in assumptions.filter_map(|id| Some((id, tests.get(&body.arguments(id).first()?.as_inst()?)?))) {
        assumed.entry(test.pointer).or_default().push((id, test.ty));
    }
    let target_of = |call: InstId| {
        let loaded = body[call].op.call().and(body.operands(call).first())?.as_inst()?;
        match (body[loaded].op, body.operands(loaded)) {
            (Op::Load(_), &[slot]) => {
                let (vtable, offset) = split_address(program, body, slot);
                let mut known = assumed.get(&vtable)?.iter().filter(|&&(at, _)| precedes(at, call));
                known.find_map(|&(_, ty)| hierarchy.only_target(program, ty, offset))
            }
            (Op::ExtractValue, &[Value::Inst(checked), Value::Index(0)]) => {
                let test = tests.get(&checked)?;
                hierarchy.only_target(program, test.ty, test.constant_offset(program)?)
            }
            _ => None,
        }
    };
    let calls: Vec<(InstId, ConstId)> = body.inst_ids().filter_map(|call| Some((call, target_of(call)?))).collect();
    let mut function = (!calls.is_empty()).then(|| program.whole(id))?;
    for &(call, target) in &calls {
        function.body_mut()?.operands_mut(call)[0] = target.into();
    }
    Some((function, calls.len()))
}

/// The results that decide something, as opposed to being assumed, even by way of phis.
fn checked_values(program: &Program<'_>, body: &Body) -> FxHashSet<InstId> {
    let decides = |&user: &InstId| match (body[user].op, body.operands(user)) {
        (Op::Debug(_) | Op::Phi(_), _) | (Op::ExtractValue, [_, Value::Index(0)]) => false,
        _ => program.intrinsic(body, user) != Some(Intrinsic::Assume),
    };
    let mut checked = FxHashSet::default();
    let mut users = body.inst_ids().filter(decides).collect::<Vec<_>>();
    while let Some(user) = users.pop() {
        let operands = body.operands(user).iter().filter_map(|value| value.as_inst());
        users.extend(operands.filter(|&used| checked.insert(used) && body[used].op.is_phi()));
    }
    checked
}

fn lower(program: &Program<'_>, hierarchy: &Hierarchy, id: GlobalId) -> Option<Global> {
    let context = program.context;
    let old = &*code_with_tests(program, id)?.body;
    let tests = Some(tests_in(program, old)).filter(|tests| !tests.is_empty())?;
    let checked = checked_values(program, old);
    let mut function = program.whole(id);
    let body = function.body_mut()?;
    let mut replacements = Replacements::new(body);
    for block in old.block_ids() {
        body[block].insts.clear();
        for &id in &old[block].insts {
            let Some(test) = tests.get(&id) else {
                body[block].insts.push(id);
                continue;
            };
            let mut emit =
                |op, ty, operands: &[Value]| Value::Inst(body.push(block, op, ty, operands, old[id].location));
            let byte_offset = Op::Gep { source: TypeId::I8, flags: Flags::NONE };
            let is_checked = test.kind != Intrinsic::PublicTypeTest && checked.contains(&id);
            let mut result: Value = ConstId::from_bool(!is_checked).into();
            for &(member, offset) in hierarchy.members(test.ty).iter().filter(|_| is_checked) {
                let address = emit(
                    byte_offset,
                    TypeId::PTR,
                    &[program.address(member).into(), context.int(TypeId::I64, offset.into()).into()],
                );
                let is_member = emit(Op::Compare(Predicate::Eq, Flags::NONE), TypeId::I1, &[test.pointer, address]);
                result = emit(Op::Binary(BinaryOp::Or, Flags::NONE), TypeId::I1, &[result, is_member]);
            }
            if let Some(offset) = test.offset {
                let slot = emit(byte_offset, TypeId::PTR, &[test.pointer, offset]);
                let align = Alignment::of((program.layout.pointer_bits(0) / 8).into());
                let target = emit(Op::Load(Access::plain(align)), TypeId::PTR, &[slot]);
                let half =
                    emit(Op::InsertValue, old[id].ty, &[context.poison(old[id].ty).into(), target, Value::Index(0)]);
                result = emit(Op::InsertValue, old[id].ty, &[half, result, Value::Index(1)]);
            }
            replacements.set(id, result);
        }
    }
    replacements.apply(body);
    Some(function)
}
