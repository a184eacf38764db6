//! Makes virtual calls direct, and clears the slots of vtables that no call can load.
//!
//! clang marks each virtual call with the type of its object: by a type test that is assumed, or by a checked load. If
//! every vtable of that type is private to the link and has the same function in the slot, that function is the callee.
//! The queries see only their function. The hierarchy is consulted between them, so an edit to a class reaches just the
//! functions for which the answer changes.

use super::globaldce::remove_dead_globals;
use super::guarded_calls::may_call_indirectly;
use super::hierarchy::{Hierarchy, is_hidden, types_of};
use super::type_tests::{TypeKey, functions_with_tests, has_tests, tests_in};
use crate::analysis::split_address;
use crate::engine::{Analysis, Code, Definition, Program, Transform, View};
use crate::intrinsics::Intrinsic;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{ConstId, ConstKind, Dominators, GlobalId, InstId, Name, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// A slot that some code loads: its type, and its offset from the address point if that is constant.
type SlotUse = (TypeKey, Option<i64>);

pub fn devirtualize(program: &mut Program<'_>, session: &mut Session<'_>) {
    if !has_tests(program) {
        return;
    }
    let visibility = session.config.whole_program_visibility;
    if are_all_calls_checked(program) {
        // A slot that only dead functions load is unused too, so this goes on until nothing more dies.
        while clear_unused_slots(program, session, &Hierarchy::new(program, visibility)) {
            remove_dead_globals(program, session);
        }
    }
    let hierarchy = Hierarchy::new(program, visibility);
    let mut functions = functions_with_tests(program);
    functions.retain(|&id| program.is_transparent(id));
    let changed = session.transform(program, &functions, |program, id| {
        let mut calls = Vec::new();
        for VirtualCall { call, slots } in program.analyze(id, &FindVirtualCalls)? {
            if let Some(target) = slots.iter().find_map(|&(ty, offset)| hierarchy.only_target(program, ty, offset)) {
                calls.push((call, target));
            }
        }
        (!calls.is_empty()).then_some(CallDirectly { calls })
    });
    for (id, count) in changed {
        for _ in 0..count {
            let describe = || format!("made a virtual call in {} direct", program.display_name(id));
            session.note_change(program, id, "virtual calls made direct", "Devirtualized", describe);
        }
    }
}

struct FindVirtualCalls;

struct VirtualCall {
    call: InstId,
    /// Each type that the object is known to have, with the slot's offset from the address point.
    slots: Vec<(TypeKey, i64)>,
}

encodable!(struct FindVirtualCalls);
encodable!(struct VirtualCall { call, slots });

impl Analysis for FindVirtualCalls {
    type Output = Vec<VirtualCall>;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, code: &Code) -> Vec<VirtualCall> {
        let body = &*code.body;
        let tests = tests_in(view, body);
        let dominators = Dominators::new(&code.cfg);
        let mut places = vec![None; body.inst_capacity()];
        for &block in &code.cfg.order {
            for (position, id) in body[block].insts.iter().enumerate() {
                places[id.index()] = Some((block, position));
            }
        }
        let precedes = |a: InstId, b: InstId| match (places[a.index()], places[b.index()]) {
            (Some(a), Some(b)) if a.0 == b.0 => a.1 < b.1,
            (Some(a), Some(b)) => dominators.dominates(a.0, b.0),
            _ => false,
        };
        let mut assumed: FxHashMap<Value, Vec<(InstId, TypeKey)>> = FxHashMap::default();
        for &id in &code.calls {
            if view.intrinsic(body, id) == Some(Intrinsic::Assume)
                && let Some(Value::Inst(condition)) = body.arguments(id).first()
                && let Some(test) = tests.get(condition)
            {
                assumed.entry(test.pointer).or_default().push((id, test.ty));
            }
        }
        let slots_of = |call: InstId| -> Option<Vec<(TypeKey, i64)>> {
            let loaded = body.operands(call)[0].as_inst()?;
            match (body[loaded].op, body.operands(loaded)) {
                (Op::Load(_), &[slot]) => {
                    let (vtable, offset) = split_address(view, body, slot);
                    let known = assumed.get(&vtable)?.iter().filter(|&&(at, _)| precedes(at, call));
                    Some(known.map(|&(_, ty)| (ty, offset)).collect())
                }
                (Op::ExtractValue, &[Value::Inst(checked), Value::Index(0)]) => {
                    let test = tests.get(&checked)?;
                    Some(vec![(test.ty, test.constant_offset(view)?)])
                }
                _ => None,
            }
        };
        code.calls.iter().filter_map(|&call| Some(VirtualCall { call, slots: slots_of(call)? })).collect()
    }
}

struct CallDirectly {
    calls: Vec<(InstId, ConstId)>,
}

encodable!(struct CallDirectly { calls });

impl Transform for CallDirectly {
    /// The number of calls.
    type Report = usize;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, _: &View<'_>, _: GlobalId, function: &mut Definition) -> Option<usize> {
        for &(call, target) in &self.calls {
            function.body_mut().operands_mut(call)[0] = target.into();
        }
        Some(self.calls.len())
    }
}

/// Whether every file that has vtables or may load from them promises to make its virtual calls through checked loads.
fn are_all_calls_checked(program: &Program<'_>) -> bool {
    let typed = program.live().filter(|&id| program.interface(id).attachment(Name::TYPE).is_some());
    let callers = program.functions().into_iter().filter(|&id| may_call_virtually(program, id));
    let concerned: FxHashSet<u32> = typed.chain(callers).map(|id| program.origin(id).0).collect();
    let mut is_promised = false;
    for (module, source) in (0..).zip(&program.sources) {
        match program.module_flag(source, "Virtual Function Elim") {
            Some(1) => is_promised = true,
            None if !concerned.contains(&module) => {}
            _ => return false,
        }
    }
    is_promised
}

/// Without a type test, a virtual call looks like any other indirect one. C has none.
fn may_call_virtually(program: &Program<'_>, id: GlobalId) -> bool {
    may_call_indirectly(program, id) && !program.source(id).header.source_filename.ends_with(b".c")
}

struct FindUsedSlots;

encodable!(struct FindUsedSlots);

impl Analysis for FindUsedSlots {
    type Output = Vec<SlotUse>;
    const DEPENDS_ON_ID_ORDER: bool = false;

    /// A check that only traps keeps every slot, as the load that follows it is an ordinary one.
    fn run(&self, view: &View<'_>, _: GlobalId, code: &Code) -> Vec<SlotUse> {
        tests_in(view, &code.body).values().map(|test| (test.ty, test.constant_offset(view))).collect()
    }
}

/// Says whether it cleared any. This is sound only if [`are_all_calls_checked`].
fn clear_unused_slots(program: &mut Program<'_>, session: &mut Session<'_>, hierarchy: &Hierarchy) -> bool {
    let used = program.analyze_all(&functions_with_tests(program), |_| FindUsedSlots);
    let used: FxHashSet<SlotUse> = used.into_iter().flatten().collect();
    let mut changed = false;
    for vtable in program.ids() {
        let types: Vec<_> = types_of(program, vtable).map(|(ty, at)| (TypeKey::of(&program.view(), ty), at)).collect();
        let Some(old) = program.interface(vtable).initializer() else { continue };
        // Calls on any other class are ordinary loads, even under `--lto-whole-program-visibility`.
        if types.is_empty() || !is_hidden(program, vtable) || !hierarchy.is_private(program, vtable) {
            continue;
        }
        let is_used = |slot: u64| {
            types.iter().any(|&(ty, point)| {
                used.contains(&(ty, None)) || used.contains(&(ty, Some(slot as i64 - point as i64)))
            })
        };
        let new = without_functions(program, old, 0, &is_used);
        if new == old || !session.may_change(program, vtable) {
            continue;
        }
        if let Some(variable) = program.interface_mut(vtable).variable_mut() {
            variable.initializer = Some(new);
        }
        session.note("vtables trimmed", || format!("cleared unused slots of {}", program.display_name(vtable)));
        changed = true;
    }
    changed
}

fn without_functions(program: &Program<'_>, id: ConstId, offset: u64, is_used: &impl Fn(u64) -> bool) -> ConstId {
    let context = program.context;
    let constant = context.constant(id);
    match (&constant.kind, program.layout.of(context, constant.ty)) {
        (ConstKind::Global(global), _) if program.interface(*global).function().is_some() && !is_used(offset) => {
            context.zero(constant.ty)
        }
        (ConstKind::Aggregate(members), Some(layout)) => {
            let mut cleared = Vec::new();
            for (index, &member) in members.iter().enumerate() {
                let start = match context.ty(constant.ty) {
                    Type::Struct { .. } => layout.offsets[index],
                    _ => layout.size / members.len() as u64 * index as u64,
                };
                cleared.push(without_functions(program, member, offset + start, is_used));
            }
            context.intern_constant(constant.ty, ConstKind::Aggregate(cleared.into()))
        }
        _ => id,
    }
}
