//! What most passes ask of a function's body, worked out once for each version of it.
//!
//! Most bodies come through most passes unchanged, and a sweep over all of them is bound by memory, so this spares
//! far more than it costs. A body is shared and copied on write, so its address tells whether it is still the same.

use super::body_size;
use crate::program::Program;
use ingot_bitcode::ir::{Body, Cfg, ConstKind, Context, GlobalId, InstId, Op, Tail, TypeId};
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

pub struct Digest {
    pub cfg: Cfg,
    pub calls: Vec<InstId>,
    pub returns: Vec<InstId>,
    /// In order of id.
    pub targets: Vec<Target>,
    /// The globals that it uses other than by calling them, in order of id.
    pub addressed: Vec<GlobalId>,
    /// Those that its debug records name. They do not count as uses.
    pub described: Vec<GlobalId>,
    pub has_assembly: bool,
    pub has_guaranteed_tail_call: bool,
    /// The number of instructions, debug records aside.
    pub length: u32,
    /// The simplifier has had this body, or made it.
    pub is_simplified: AtomicBool,
    size: OnceLock<u32>,
}

/// All calls of one global in one way.
#[derive(Clone, Copy)]
pub struct Target {
    pub id: GlobalId,
    pub count: u32,
    pub is_guaranteed_tail_call: bool,
    signature: TypeId,
    convention: u16,
}

impl Target {
    /// Whether [`Program::callee`] finds it for these calls.
    pub fn is_direct(&self, program: &Program<'_>) -> bool {
        let callee = &program[self.id];
        callee.value_type == self.signature && callee.function().is_some_and(|it| it.convention == self.convention)
    }
}

impl Digest {
    fn new(context: &Context, body: &Body) -> Self {
        let (mut calls, mut returns, mut targets) = (Vec::new(), Vec::new(), Vec::<Target>::new());
        let (mut addressed, mut described) = (Vec::new(), Vec::new());
        let (mut has_assembly, mut has_guaranteed_tail_call, mut length) = (false, false, 0);
        for id in body.inst_ids() {
            let (op, mut operands) = (&body[id].op, body.operands(id));
            if let Some(call) = op.call() {
                calls.push(id);
                let (signature, convention, is_guaranteed_tail_call) =
                    (call.signature, call.convention, call.tail == Tail::Must);
                has_guaranteed_tail_call |= is_guaranteed_tail_call;
                match operands[0].as_constant().map(|callee| &context.constant(callee).kind) {
                    Some(&ConstKind::Global(id)) => {
                        targets.push(Target { id, count: 1, is_guaranteed_tail_call, signature, convention });
                        operands = &operands[1..];
                    }
                    Some(ConstKind::InlineAsm(_)) => has_assembly = true,
                    _ => {}
                }
            } else if matches!(op, Op::Ret) {
                returns.push(id);
            }
            length += u32::from(!op.is_debug());
            let list = if op.is_debug() { &mut described } else { &mut addressed };
            for constant in operands.iter().filter_map(|value| value.as_constant()) {
                context.for_each_global_in(constant, |id| list.push(id));
            }
        }
        targets.sort_by_key(|target| target.id);
        targets.dedup_by(|next, first| {
            let is_alike = (next.id, next.signature, next.convention) == (first.id, first.signature, first.convention);
            first.count += u32::from(is_alike);
            first.is_guaranteed_tail_call |= is_alike && next.is_guaranteed_tail_call;
            is_alike
        });
        for list in [&mut addressed, &mut described] {
            list.sort_unstable();
            list.dedup();
        }
        Self {
            cfg: Cfg::new(body),
            calls,
            returns,
            targets,
            addressed,
            described,
            has_assembly,
            has_guaranteed_tail_call,
            length,
            is_simplified: AtomicBool::new(false),
            size: OnceLock::new(),
        }
    }

    /// The globals that the body needs, some of them more than once.
    pub fn references(&self) -> impl Iterator<Item = GlobalId> {
        self.targets.iter().map(|target| target.id).chain(self.addressed.iter().copied())
    }

    /// The functions that it calls directly, in order of id.
    pub fn callees(&self, program: &Program<'_>) -> impl Iterator<Item = GlobalId> {
        self.targets.iter().filter(|target| target.is_direct(program)).map(|target| target.id)
    }

    /// The [`body_size`] of the body that this is the digest of.
    pub fn size(&self, program: &Program<'_>, body: &Body) -> u32 {
        *self.size.get_or_init(|| body_size(program, body))
    }
}

/// The digest of one function's latest body. The weak reference keeps any other body from getting the same address,
/// and makes a writer move the body to a new one.
#[derive(Default)]
pub struct Memo(Mutex<Option<(Weak<Body>, Arc<Digest>)>>);

impl Memo {
    pub fn digest(&self, context: &Context, body: &Arc<Body>) -> Arc<Digest> {
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|(known, _)| known.as_ptr() != Arc::as_ptr(body));
        latest.get_or_insert_with(|| (Arc::downgrade(body), Arc::new(Digest::new(context, body)))).1.clone()
    }
}

impl Clone for Memo {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl fmt::Debug for Memo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Memo")
    }
}

impl Program<'_> {
    /// A function's body, with its digest.
    pub(crate) fn digest(&self, id: GlobalId) -> Option<(&Body, Arc<Digest>)> {
        let body = self[id].function()?.body.as_ref()?;
        Some((body, self.facts(id).memo.digest(self.context, body)))
    }
}
