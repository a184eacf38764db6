//! Infers what functions do not do: unwind, return, free, synchronize, or touch memory.
//!
//! A compiler can say little about a function whose callees are in other files, and nothing about an inline
//! function, since another copy of it may be the one that runs. After resolution both are known.
//!
//! Each exact body is summarized by what it does itself and by the calls that it makes. Every function starts with its
//! own effects, and takes on those of its callees until nothing changes. Effects only grow, and the least solution is
//! right: whatever a run does, some finite chain of calls leads to it. Not ending is the exception, so recursion counts
//! as that from the start.

use super::parameter_attrs::infer_parameter_attributes;
use crate::analysis::{
    CallGraph, Memory, ModRef, Provenance, call_memory, may_unwind, parameter_access, strip_offsets,
};
use crate::engine::{Analysis, Code, Program, View};
use crate::intrinsics::Intrinsic;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{
    Adjacency, Attr, Attribute, AttrsId, Body, ConstId, GlobalId, InstId, Op, Ordering, Slot, Type, Value,
};

/// A set of things that a function may do; each bit is the opposite of one attribute in `PROMISES`.
type Actions = u8;
const UNWINDS: Actions = 1;
const FREES: Actions = 2;
const SYNCHRONIZES: Actions = 4;
const MAY_NOT_END: Actions = 8;
const RETURNS: Actions = 16;
const PROMISES: [(Actions, Attr); 5] = [
    (UNWINDS, Attr::NoUnwind),
    (FREES, Attr::NoFree),
    (SYNCHRONIZES, Attr::NoSync),
    (MAY_NOT_END, Attr::WillReturn),
    (RETURNS, Attr::NoReturn),
];

/// A call that is like one of this many before it is left out.
const RECENT_CALLS: usize = 16;

#[derive(Clone, Copy, Default, PartialEq)]
struct Effects {
    actions: Actions,
    memory: Memory,
}

#[derive(PartialEq)]
struct CallEffects {
    callee: GlobalId,
    /// The most that the call can do, as its attributes say.
    bound: Effects,
    /// What the pointers that it reads through and writes through point into.
    read: Provenance,
    written: Provenance,
}

#[derive(Default)]
struct EffectSummary {
    own: Effects,
    calls: Vec<CallEffects>,
}

encodable!(struct Effects { actions, memory });
encodable!(struct CallEffects { callee, bound, read, written });
encodable!(struct EffectSummary { own, calls });

pub fn infer_attributes(program: &mut Program<'_>, session: &mut Session<'_>) {
    let graph = CallGraph::new(program);
    let order: Vec<GlobalId> = graph.postorder.iter().copied().filter(|&id| program.has_exact_body(id)).collect();
    let summaries: Vec<EffectSummary> =
        program.analyze_all(&order, |id| FindEffects { is_recursive: graph.is_recursive(id) });
    let effects = solve(program.len(), &order, &summaries);
    for &id in &order {
        let attributes = with_effects(program, id, effects[id.index()]);
        if attributes != program.interface(id).attributes && session.may_change(program, id) {
            program.interface_mut(id).attributes = attributes;
            program.untracked_mut(id).is_dirty = true;
            session.reporter.count("functions given attributes", 1);
        }
    }
    infer_parameter_attributes(program, session, &order);
}

/// Everything starts out doing nothing, so a cycle of calls is not its own reason to be suspected.
fn solve(globals: usize, order: &[GlobalId], summaries: &[EffectSummary]) -> Vec<Effects> {
    let mut effects = vec![Effects::default(); globals];
    let mut calls = Vec::new();
    for (&caller, summary) in order.iter().zip(summaries) {
        effects[caller.index()] = summary.own;
        calls.extend(summary.calls.iter().map(|call| (call.callee.0, (caller, call))));
    }
    let callers = Adjacency::new(globals, &calls);
    let mut pending: Vec<GlobalId> = order.iter().rev().copied().collect();
    while let Some(callee) = pending.pop() {
        for &(caller, call) in callers.of(callee.index()) {
            let new = effects[caller.index()].with_call(call, effects[callee.index()]);
            if new != effects[caller.index()] {
                effects[caller.index()] = new;
                pending.push(caller);
            }
        }
    }
    effects
}

fn with_effects(program: &Program<'_>, id: GlobalId, effects: Effects) -> AttrsId {
    let context = program.context;
    let old = program.function_attributes(id);
    let promises = PROMISES.iter().filter(|&&(action, promise)| effects.actions & action == 0 && !old.has(promise));
    let mut new: Vec<Attribute> = promises.map(|&(_, promise)| Attribute::Flag(promise)).collect();
    let mut list = program.interface(id).attributes;
    let memory = effects.memory & Memory::of(old);
    if memory != Memory::of(old) {
        new.push(memory.attribute());
        // LLVM rejects a `writable` parameter of a function that writes through none.
        if !memory.of_arguments().writes() {
            for index in 0..program.view().parameters(id).map_or(0, <[_]>::len) as u32 {
                list = context.without_attributes(list, Slot::Parameter(index), &[Attr::Writable]);
            }
        }
    }
    if new.is_empty() { list } else { context.edit_attributes(list, Slot::Function, |set| set.extend(new)) }
}

impl Effects {
    fn touch(&mut self, provenance: Provenance, access: ModRef) {
        if provenance.intersects(Provenance::PARAMETERS.union(Provenance::UNKNOWN)) {
            self.memory = self.memory | Memory::arguments(access);
        }
        if provenance.intersects(Provenance::GLOBAL.union(Provenance::UNKNOWN)) {
            self.memory = self.memory | Memory::other(access);
        }
    }

    fn with_call(mut self, call: &CallEffects, callee: Self) -> Self {
        let memory = callee.memory & call.bound.memory;
        self.actions |= callee.actions & call.bound.actions;
        // An argument whose address has escaped is other memory to the callee.
        self.memory =
            self.memory | memory.without_arguments() | Memory::arguments(memory.without_arguments().of_accessible());
        self.touch(call.read, memory.of_arguments() & ModRef::READ);
        self.touch(call.written, memory.of_arguments() & ModRef::WRITE);
        self
    }
}

struct FindEffects {
    is_recursive: bool,
}

encodable!(struct FindEffects { is_recursive });

impl Analysis for FindEffects {
    type Output = EffectSummary;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, function: GlobalId, code: &Code) -> EffectSummary {
        let mut summary = EffectSummary::default();
        let body = &*code.body;
        let cfg = &code.cfg;
        let is_unknown = |id| view.callee(body, id).is_none_or(|callee| !view.has_exact_body(callee));
        // After one call that may touch anything, where pointers lead no longer matters.
        let is_unbounded = code.calls.iter().any(|&id| {
            is_unknown(id) && view.intrinsic(body, id).is_none() && call_memory(view, body, id) == Memory::ANY
        });
        let provenance = (!is_unbounded).then(|| Provenance::compute(view, body, cfg));
        let provenance_of = |pointer| match &provenance {
            Some(provenance) => mutable_provenance(view, body, provenance, pointer),
            None => Provenance::UNKNOWN,
        };
        let own = &mut summary.own;
        own.memory = if is_unbounded { Memory::ANY } else { Memory::NONE };
        own.actions = if self.is_recursive || cfg.has_cycle() { MAY_NOT_END } else { 0 };
        for &id in cfg.order.iter().flat_map(|&block| &body[block].insts) {
            match body[id].op {
                Op::Ret => own.actions |= RETURNS,
                Op::Resume => own.actions |= UNWINDS,
                Op::Load(access) if access.is_plain() => own.touch(provenance_of(body.operands(id)[0]), ModRef::READ),
                Op::Store(access) if access.is_plain() => own.touch(provenance_of(body.operands(id)[0]), ModRef::WRITE),
                Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => {
                    own.memory = Memory::ANY;
                    own.actions |= SYNCHRONIZES;
                    if access.ordering == Ordering::NotAtomic || access.volatile {
                        own.actions |= MAY_NOT_END;
                    }
                }
                Op::Fence(..) | Op::VaArg => {
                    own.memory = Memory::ANY;
                    own.actions |= SYNCHRONIZES;
                }
                Op::CleanupRet | Op::CatchRet | Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad => {
                    *own = Effects { actions: Actions::MAX, memory: Memory::ANY };
                }
                Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                    let callee =
                        view.callee(body, id).filter(|&callee| view.has_exact_body(callee) && !body.has_bundles(id));
                    let call = effects_of_call(view, body, id, callee.unwrap_or(function), provenance.as_deref());
                    // Copying a `byval` argument reads it, whatever the callee does.
                    for (index, &argument) in (0..).zip(body.arguments(id)) {
                        let mut sets = view.call_attributes(body, id, Slot::Parameter(index));
                        if !is_unbounded && sets.any(|set| set.has(Attr::ByVal)) {
                            own.touch(provenance_of(argument), ModRef::READ);
                        }
                    }
                    if callee.is_none() {
                        *own = own.with_call(&call, call.bound);
                    } else if !summary.calls.iter().rev().take(RECENT_CALLS).any(|known| *known == call) {
                        summary.calls.push(call);
                    }
                }
                _ => {}
            }
        }
        summary
    }
}

/// What a pointer may be based on. A constant variable counts as nothing, since to read it is no effect.
fn mutable_provenance(view: &View<'_>, body: &Body, provenance: &[Provenance], pointer: Value) -> Provenance {
    if let Some(global) = view.as_global(strip_offsets(view, body, pointer))
        && view.interface(global).variable().is_some_and(|variable| variable.constant)
    {
        return Provenance::NONE;
    }
    Provenance::of(view, provenance, pointer)
}

fn effects_of_call(
    view: &View<'_>,
    body: &Body,
    id: InstId,
    callee: GlobalId,
    provenance: Option<&[Provenance]>,
) -> CallEffects {
    let context = view.context;
    let mut actions = 0;
    for (action, promise) in PROMISES {
        if !view.call_has(body, id, promise) {
            actions |= action;
        }
    }
    actions &= !RETURNS;
    let mut memory = call_memory(view, body, id);
    match view.intrinsic(body, id) {
        Some(intrinsic) if intrinsic.is_hint() => {
            actions = 0;
            memory = Memory::NONE;
        }
        Some(Intrinsic::Copy | Intrinsic::Fill) if body.operands(id)[4] == ConstId::FALSE.into() => actions = 0,
        Some(Intrinsic::Copy | Intrinsic::Fill) => memory = Memory::ANY,
        // These may leave the function by other ways than `ret`.
        Some(Intrinsic::FrameBound | Intrinsic::Coroutine) => actions |= RETURNS,
        _ => {}
    }
    if !may_unwind(view, body, id) || catches_everything(view, body, id) {
        actions &= !UNWINDS;
    }
    let mut read = Provenance::NONE;
    let mut written = Provenance::NONE;
    for (position, &argument) in body.arguments(id).iter().enumerate() {
        let Some(provenance) = provenance else { break };
        if matches!(context.ty(context.scalar_type(body.type_of(context, argument))), Type::Pointer(_)) {
            let access = parameter_access(view, body, id, position);
            if access.reads() {
                read = read.union(mutable_provenance(view, body, provenance, argument));
            }
            if access.writes() {
                written = written.union(mutable_provenance(view, body, provenance, argument));
            }
        }
    }
    CallEffects { callee, bound: Effects { actions, memory }, read, written }
}

/// An exception that no clause matches passes through an invoke without landing.
fn catches_everything(view: &View<'_>, body: &Body, id: InstId) -> bool {
    let (Op::Invoke(_), Some(&Value::Block(pad))) = (body[id].op, body.operands(id).last()) else { return false };
    let Some(&landing) = body[pad].insts.iter().find(|&&id| matches!(body[id].op, Op::LandingPad { .. })) else {
        return false;
    };
    body.operands(landing).iter().any(|&clause| {
        let is_empty_filter =
            matches!(view.context.ty(body.type_of(view.context, clause)), Type::Array { length: 0, .. });
        clause == ConstId::NULL.into() || is_empty_filter
    })
}
