//! Infers what functions do not do: unwind, return, free, synchronize, or touch memory.
//!
//! A compiler can say little about a function whose callees are in other files, and nothing about an inline
//! function, since another copy of it may be the one that runs. After resolution both are known.

use super::parameters::infer_parameter_attributes;
use crate::analysis::{CallGraph, Memory, ModRef, Roots, call_memory, may_unwind, parameter_access, strip_offsets};
use crate::intrinsics::Intrinsic;
use crate::program::Program;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Adjacency, Attr, Attribute, Body, ConstId, GlobalId, InstId, Op, Ordering, Slot, Type, Value};
use rayon::prelude::*;

/// A set of things that a function may do; each bit is the opposite of one attribute in `PROMISES`.
type Deeds = u8;
const UNWINDS: Deeds = 1;
const FREES: Deeds = 2;
const SYNCHRONIZES: Deeds = 4;
const MAY_NOT_END: Deeds = 8;
const RETURNS: Deeds = 16;
const PROMISES: [(Deeds, Attr); 5] = [
    (UNWINDS, Attr::NoUnwind),
    (FREES, Attr::NoFree),
    (SYNCHRONIZES, Attr::NoSync),
    (MAY_NOT_END, Attr::WillReturn),
    (RETURNS, Attr::NoReturn),
];

/// A summary leaves out a call that is like one of this many before it.
const RECENT_CALLS: usize = 16;

#[derive(Clone, Copy, Default, PartialEq)]
struct Behaviour {
    deeds: Deeds,
    memory: Memory,
}

#[derive(PartialEq)]
struct CallSummary {
    callee: GlobalId,
    /// The most that the call can do, as its attributes say.
    bound: Behaviour,
    /// What the pointers that it reads through and writes through point into.
    read: Roots,
    written: Roots,
}

#[derive(Default)]
struct Summary {
    own: Behaviour,
    calls: Vec<CallSummary>,
}

encodable!(struct Behaviour { deeds, memory });
encodable!(struct CallSummary { callee, bound, read, written });
encodable!(struct Summary { own, calls });

pub fn infer_attributes(program: &mut Program<'_>, session: &mut Session<'_>) {
    let graph = CallGraph::new(program);
    let order: Vec<GlobalId> = graph.postorder.iter().copied().filter(|&id| program.exact_body(id).is_some()).collect();
    let summaries: Vec<Summary> =
        order.par_iter().map(|&id| program.recall(id, &graph.is_recursive(id), summarize)).collect();
    let behaviours = solve(program.len(), &order, &summaries);
    for &id in &order {
        let attributes = with_behaviour(program, id, behaviours[id.index()]);
        if attributes != program[id].attributes && session.may_change(program, id) {
            program[id].attributes = attributes;
            program.facts_mut(id).has_news = true;
            session.reporter.count("functions given attributes", 1);
        }
    }
    infer_parameter_attributes(program, session, &order);
}

/// Everything starts out doing nothing, so a cycle of calls is not its own reason to be suspected.
fn solve(globals: usize, order: &[GlobalId], summaries: &[Summary]) -> Vec<Behaviour> {
    let mut behaviours = vec![Behaviour::default(); globals];
    order.iter().zip(summaries).for_each(|(id, summary)| behaviours[id.index()] = summary.own);
    let calls = order.iter().zip(summaries).flat_map(|(&caller, summary)| {
        summary.calls.iter().map(move |call| (call.callee.index() as u32, (caller, call)))
    });
    let callers = Adjacency::new(globals, &calls.collect::<Vec<_>>());
    let mut pending: Vec<GlobalId> = order.iter().rev().copied().collect();
    while let Some(callee) = pending.pop() {
        for &(caller, call) in callers.of(callee.index()) {
            let new = behaviours[caller.index()].with_call(call, behaviours[callee.index()]);
            pending.extend((std::mem::replace(&mut behaviours[caller.index()], new) != new).then_some(caller));
        }
    }
    behaviours
}

fn with_behaviour(program: &Program<'_>, id: GlobalId, behaviour: Behaviour) -> ingot_bitcode::ir::AttrsId {
    let context = program.context;
    let old = program.function_attributes(id);
    let promises = PROMISES.iter().filter(|&&(deed, promise)| behaviour.deeds & deed == 0 && !old.has(promise));
    let mut new: Vec<Attribute> = promises.map(|&(_, promise)| Attribute::Flag(promise)).collect();
    let mut list = program[id].attributes;
    let memory = behaviour.memory & Memory::of(old);
    if memory != Memory::of(old) {
        new.push(memory.attribute());
        let parameters =
            program[id].body().filter(|_| !memory.of_arguments().writes()).map_or(0, |body| body.parameters.len());
        // LLVM rejects a `writable` parameter of a function that writes through none.
        list = (0..parameters as u32)
            .fold(list, |list, i| context.without_attributes(list, Slot::Parameter(i), &[Attr::Writable]));
    }
    if new.is_empty() { list } else { context.edit_attributes(list, Slot::Function, |set| set.extend(new)) }
}

impl Behaviour {
    fn touch(&mut self, roots: Roots, access: ModRef) {
        if roots.meets(Roots::PARAMETERS.union(Roots::UNKNOWN)) {
            self.memory = self.memory | Memory::arguments(access);
        }
        if roots.meets(Roots::GLOBAL.union(Roots::UNKNOWN)) {
            self.memory = self.memory | Memory::other(access);
        }
    }

    fn with_call(mut self, call: &CallSummary, callee: Self) -> Self {
        let memory = callee.memory & call.bound.memory;
        self.deeds |= callee.deeds & call.bound.deeds;
        // An argument whose address has escaped is other memory to the callee.
        self.memory =
            self.memory | memory.without_arguments() | Memory::arguments(memory.without_arguments().of_accessible());
        self.touch(call.read, memory.of_arguments() & ModRef::READ);
        self.touch(call.written, memory.of_arguments() & ModRef::WRITE);
        self
    }
}

fn summarize(program: &Program<'_>, function: GlobalId, &is_recursive: &bool) -> Summary {
    let mut summary = Summary::default();
    let Some(code) = program.code(function) else { return summary };
    let body = &*code.body;
    let cfg = &code.cfg;
    let is_unknown = |id| program.callee(body, id).is_none_or(|callee| program.exact_body(callee).is_none());
    // After one call that may touch anything, where pointers lead no longer matters.
    let is_unbounded = code.calls.iter().any(|&id| {
        is_unknown(id) && program.intrinsic(body, id).is_none() && call_memory(program, body, id) == Memory::ANY
    });
    let roots = (!is_unbounded).then(|| Roots::compute(program, body, cfg));
    let roots_of = roots.as_ref().map(|roots| {
        move |pointer: Value| match program.as_global(strip_offsets(program, body, pointer)) {
            Some(global) if program[global].variable().is_some_and(|variable| variable.constant) => Roots::NONE,
            _ => Roots::of(program, roots, pointer),
        }
    });
    let tracked = roots_of.as_ref();
    let roots_of = |pointer| roots_of.map_or(Roots::UNKNOWN, |roots_of| roots_of(pointer));
    let own = &mut summary.own;
    own.memory = if is_unbounded { Memory::ANY } else { Memory::NONE };
    own.deeds = if is_recursive || cfg.has_cycle() { MAY_NOT_END } else { 0 };
    for &id in cfg.order.iter().flat_map(|&block| &body[block].insts) {
        match body[id].op {
            Op::Ret => own.deeds |= RETURNS,
            Op::Resume => own.deeds |= UNWINDS,
            Op::Load(access) if access.is_plain() => own.touch(roots_of(body.operands(id)[0]), ModRef::READ),
            Op::Store(access) if access.is_plain() => own.touch(roots_of(body.operands(id)[0]), ModRef::WRITE),
            Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => {
                own.memory = Memory::ANY;
                own.deeds |= if access.ordering == Ordering::NotAtomic || access.volatile {
                    SYNCHRONIZES | MAY_NOT_END
                } else {
                    SYNCHRONIZES
                };
            }
            Op::Fence(..) | Op::VaArg => *own = Behaviour { deeds: own.deeds | SYNCHRONIZES, memory: Memory::ANY },
            Op::CleanupRet | Op::CatchRet | Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad => {
                *own = Behaviour { deeds: Deeds::MAX, memory: Memory::ANY };
            }
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                let callee = program
                    .callee(body, id)
                    .filter(|&callee| program.exact_body(callee).is_some() && !body.has_bundles(id));
                let call = summarize_call(program, body, id, callee.unwrap_or(function), tracked);
                // Copying a `byval` argument reads it, whatever the callee does.
                let by_value = |&(index, _): &(u32, _)| {
                    program.call_attributes(body, id, Slot::Parameter(index)).any(|set| set.has(Attr::ByVal))
                };
                (0..)
                    .zip(body.arguments(id))
                    .filter(|argument| !is_unbounded && by_value(argument))
                    .for_each(|(_, &copied)| own.touch(roots_of(copied), ModRef::READ));
                match callee {
                    Some(_) if summary.calls.iter().rev().take(RECENT_CALLS).any(|known| *known == call) => {}
                    Some(_) => summary.calls.push(call),
                    None => *own = own.with_call(&call, call.bound),
                }
            }
            _ => {}
        }
    }
    summary
}

fn summarize_call(
    program: &Program<'_>,
    body: &Body,
    id: InstId,
    callee: GlobalId,
    roots_of: Option<&impl Fn(Value) -> Roots>,
) -> CallSummary {
    let context = program.context;
    let broken = PROMISES.iter().filter(|&&(_, promise)| !program.call_has(body, id, promise));
    let mut deeds = broken.fold(0, |all, (deed, _)| all | deed) & !RETURNS;
    let mut memory = call_memory(program, body, id);
    match program.intrinsic(body, id) {
        Some(intrinsic) if intrinsic.is_hint() => (deeds, memory) = (0, Memory::NONE),
        Some(Intrinsic::Copy | Intrinsic::Fill) if body.operands(id)[4] == ConstId::FALSE.into() => deeds = 0,
        Some(Intrinsic::Copy | Intrinsic::Fill) => memory = Memory::ANY,
        // These may leave the function by other ways than `ret`.
        Some(Intrinsic::FrameBound | Intrinsic::Coroutine) => deeds |= RETURNS,
        _ => {}
    }
    if !may_unwind(program, body, id) || catches_everything(program, body, id) {
        deeds &= !UNWINDS;
    }
    let mut read = Roots::NONE;
    let mut written = Roots::NONE;
    for (position, &argument) in body.arguments(id).iter().enumerate() {
        let Some(roots_of) = roots_of else { break };
        if matches!(context.ty(context.scalar_type(body.type_of(context, argument))), Type::Pointer(_)) {
            let access = parameter_access(program, body, id, position);
            read = read.union(if access.reads() { roots_of(argument) } else { Roots::NONE });
            written = written.union(if access.writes() { roots_of(argument) } else { Roots::NONE });
        }
    }
    CallSummary { callee, bound: Behaviour { deeds, memory }, read, written }
}

/// An exception that no clause matches passes through an invoke without landing.
fn catches_everything(program: &Program<'_>, body: &Body, id: InstId) -> bool {
    let (Op::Invoke(_), Some(&Value::Block(pad))) = (body[id].op, body.operands(id).last()) else { return false };
    let landing = body[pad].insts.iter().find(|&&id| matches!(body[id].op, Op::LandingPad { .. }));
    landing.into_iter().flat_map(|&landing| body.operands(landing)).any(|&clause| {
        let is_empty_filter =
            matches!(program.context.ty(body.type_of(program.context, clause)), Type::Array { length: 0, .. });
        clause == ConstId::NULL.into() || is_empty_filter
    })
}
