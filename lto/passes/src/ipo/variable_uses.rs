//! How the program uses each of its variables.
//!
//! Each user reports how it uses each variable, by following the pointers that address arithmetic derives from it. Any
//! use that is not understood counts as an escape, and so does any mention by an initializer or an opaque function. A
//! variable that is local to the program and does not escape is therefore read and written only where reported.

use super::flow_graph::sorted_unique;
use crate::analysis::{is_captured_by, parameter_access, split_address};
use crate::engine::{Analysis, Code, Program, View};
use crate::intrinsics::Intrinsic;
use crate::scalar::read_constant;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Body, ConstId, GlobalId, InstId, Op, Type, UnnamedAddr, Value};
use rayon::prelude::*;

/// The bits that say how a variable is used.
pub struct Usage;

impl Usage {
    pub const READ: u8 = 1;
    /// Some write may store another value than the initial one.
    pub const CHANGED: u8 = 2;
    /// Some write cannot simply be deleted.
    pub const NEEDED_WRITE: u8 = 4;
    pub const COMPARED: u8 = 8;
    /// A function gets a pointer to it, for the length of a call.
    pub const LENT: u8 = 16;
    pub const ESCAPED: u8 = u8::MAX;
}

/// What one global does with variables.
#[derive(Default)]
pub struct VariableUses {
    usage: Vec<(GlobalId, u8)>,
    /// The writes that could be deleted.
    pub writes: Vec<(InstId, GlobalId)>,
}

encodable!(struct VariableUses { usage, writes });

impl VariableUses {
    /// Those of each user, and the [`Usage`] of each global by them all.
    pub fn of_all(program: &Program<'_>, users: &[GlobalId]) -> (Vec<Self>, Vec<u8>) {
        let uses: Vec<Self> = users.par_iter().map(|&id| Self::of(program, id)).collect();
        let mut usage = vec![0; program.len()];
        for &(id, how) in uses.iter().flat_map(|uses| &uses.usage) {
            usage[id.index()] |= how;
        }
        (uses, usage)
    }

    fn of(program: &Program<'_>, user: GlobalId) -> Self {
        let mut uses = Self::default();
        let summary = match program.summary(user) {
            Some(summary) if program.is_transparent(user) => summary,
            _ => {
                program.for_each_reference(user, |id| uses.usage.push((id, Usage::ESCAPED)));
                return uses;
            }
        };
        let is_in_question = |id: GlobalId| {
            let is_settled = program.facts(id).immutable && program.interface(id).unnamed_addr == UnnamedAddr::Global;
            program.interface(id).variable().is_some() && program.is_closed(id) && !is_settled
        };
        if summary.references().any(is_in_question) {
            uses = program.analyze(user, &FindVariableUses).unwrap_or_default();
        }
        for constant in program.interface(user).constants() {
            uses.escape(&program.view(), constant);
        }
        uses
    }

    fn escape(&mut self, view: &View<'_>, constant: ConstId) {
        view.context.for_each_global_in(constant, |id| self.usage.push((id, Usage::ESCAPED)));
    }
}

struct FindVariableUses;

encodable!(struct FindVariableUses);

impl Analysis for FindVariableUses {
    type Output = VariableUses;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, code: &Code) -> VariableUses {
        let body = &*code.body;
        let mut visitor =
            UseVisitor { view, body, targets: vec![None; body.inst_capacity()], uses: VariableUses::default() };
        // Phis come last, as they may name a pointer that is defined further on. Unreachable code does not count.
        let reachable = code.cfg.order.iter().flat_map(|&block| &body[block].insts).copied();
        let (phis, others): (Vec<_>, Vec<_>) =
            reachable.filter(|&id| !body[id].op.is_debug()).partition(|&id| body[id].op.is_phi());
        for id in others.into_iter().chain(phis) {
            visitor.visit(id);
        }
        VariableUses { usage: sorted_unique(visitor.uses.usage), ..visitor.uses }
    }
}

struct UseVisitor<'a> {
    view: &'a View<'a>,
    body: &'a Body,
    /// The variable that each instruction's result points into.
    targets: Vec<Option<GlobalId>>,
    uses: VariableUses,
}

impl UseVisitor<'_> {
    fn visit(&mut self, id: InstId) {
        let view = self.view;
        let body = self.body;
        for (position, &operand) in body.operands(id).iter().enumerate() {
            let target = match operand {
                Value::Inst(pointer) => self.targets[pointer.index()],
                Value::Constant(constant) => {
                    let base = view.as_global(split_address(view, body, operand).0);
                    if base.is_none() {
                        self.uses.escape(view, constant);
                    }
                    base
                }
                _ => None,
            };
            if let Some(variable) = target.filter(|&target| view.interface(target).variable().is_some()) {
                let how = self.classify(id, position, variable);
                self.uses.usage.push((variable, how));
            }
        }
    }

    fn classify(&mut self, id: InstId, position: usize, variable: GlobalId) -> u8 {
        let view = self.view;
        let body = self.body;
        let operands = self.body.operands(id);
        let is_pointer = |value| matches!(view.context.ty(body.type_of(view.context, value)), Type::Pointer(_));
        let intrinsic = view.intrinsic(body, id);
        match (body[id].op, position, intrinsic) {
            (Op::Gep { .. }, 0, _) | (_, _, Some(Intrinsic::ThreadLocalAddress)) if is_pointer(id.into()) => {
                self.targets[id.index()] = Some(variable);
                0
            }
            (Op::Load(access), ..) if access.is_plain() => Usage::READ,
            (Op::Store(access), 0, _) if access.is_plain() => {
                self.uses.writes.push((id, variable));
                match operands[1] {
                    Value::Constant(value) if self.initial_value(operands[0], value) == Some(value) => 0,
                    // Leak checkers count a pointer in a variable as a reference to its block.
                    Value::Inst(_) | Value::Argument(_) if is_pointer(operands[1]) => {
                        Usage::CHANGED | Usage::NEEDED_WRITE
                    }
                    _ => Usage::CHANGED,
                }
            }
            (Op::Compare(..), ..) => Usage::COMPARED,
            (_, _, Some(Intrinsic::Copy | Intrinsic::Fill)) if operands[4] != ConstId::FALSE.into() => Usage::ESCAPED,
            (Op::Call(_), 1, Some(Intrinsic::Copy | Intrinsic::Fill)) => {
                self.uses.writes.push((id, variable));
                Usage::CHANGED
            }
            (Op::Call(_) | Op::Invoke(_), 1.., _)
                if position <= body.arguments(id).len() && !is_captured_by(view, body, id, position - 1) =>
            {
                let lent = if intrinsic.is_some() { 0 } else { Usage::LENT };
                let writes = parameter_access(view, body, id, position - 1).writes();
                Usage::READ | lent | if writes { Usage::CHANGED | Usage::NEEDED_WRITE } else { 0 }
            }
            _ => Usage::ESCAPED,
        }
    }

    fn initial_value(&self, pointer: Value, like: ConstId) -> Option<ConstId> {
        let (base, offset) = split_address(self.view, self.body, pointer);
        let initializer = self.view.interface(self.view.as_global(base)?).initializer()?;
        read_constant(self.view, initializer, offset.try_into().ok()?, self.view.context.constant(like).ty)
    }
}
