//! Variables that are never changed become constants; stores to those that are never read go away.
//!
//! Each user reports how it uses each variable, by following the pointers that address arithmetic derives from it. Any
//! use that is not understood counts as an escape, and so does any mention by an initializer or an opaque function. A
//! variable that is local to the program and does not escape is therefore read and written only where reported.

use super::flow_graph::sorted_unique;
use crate::analysis::{is_captured_by, parameter_access, split_address};
use crate::engine::{Analysis, Code, Definition, Program, Transform, View};
use crate::intrinsics::Intrinsic;
use crate::scalar::read_constant;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Body, ConstId, ConstKind, GlobalId, InstId, Op, Replacements, Type, UnnamedAddr, Value};
use rayon::prelude::*;

const READ: u8 = 1;
/// Some write may store another value than the initial one.
const CHANGED: u8 = 2;
/// Some write cannot simply be deleted.
const NEEDED_WRITE: u8 = 4;
const COMPARED: u8 = 8;
const ESCAPED: u8 = u8::MAX;

/// A larger variable of zeros stays in `.bss`, where it takes no room in the file.
const MAX_CONSTANT_ZEROS: u64 = 16;

pub fn optimize_variables(program: &mut Program<'_>, session: &mut Session<'_>) {
    let users: Vec<GlobalId> = program.live().collect();
    let uses: Vec<VariableUses> = users.par_iter().map(|&id| VariableUses::of(program, id)).collect();
    let mut usage = vec![0; program.len()];
    for &(id, how) in uses.iter().flat_map(|uses| &uses.usage) {
        usage[id.index()] |= how;
    }
    let mut needs_no_writes = vec![false; program.len()];
    for id in users.iter().copied() {
        let usage = usage[id.index()];
        let global = program.interface(id);
        let Some(variable) = global.variable().filter(|variable| !variable.externally_initialized) else { continue };
        if usage == ESCAPED || !program.is_closed(id) || !program.context.text(global.section).is_empty() {
            continue;
        }
        let is_zeros = variable
            .initializer
            .is_some_and(|value| matches!(program.context.constant(value).kind, ConstKind::Zero | ConstKind::Undef));
        let stays_in_bss =
            is_zeros && program.layout.size(program.context, global.value_type) > Some(MAX_CONSTANT_ZEROS);
        if usage & COMPARED == 0 {
            program.interface_mut(id).unnamed_addr = UnnamedAddr::Global;
        }
        let unchanged = usage & CHANGED == 0;
        let unread = usage & (READ | NEEDED_WRITE) == 0;
        if program.facts(id).immutable || !(unchanged || unread) || !session.may_change(program, id) {
            continue;
        }
        needs_no_writes[id.index()] = true;
        if !unchanged {
            program.describe_as_optimized_out(id);
        }
        program.facts_mut(id).immutable = true;
        program.untracked_mut(id).is_dirty = true;
        if let Some(variable) = program.interface_mut(id).variable_mut() {
            variable.constant = !stays_in_bss;
        }
        let (counter, what) =
            if unchanged { ("variables made constant", "constant") } else { ("variables never read", "unread") };
        session.note_change(program, id, counter, "Variable", || format!("found {} {what}", program.display_name(id)));
    }
    program.transform_all(&users, |_, id| {
        let writes = &uses[users.binary_search(&id).ok()?].writes;
        let useless = writes.iter().filter(|(_, variable)| needs_no_writes[variable.index()]);
        let writes: Vec<InstId> = useless.map(|&(write, _)| write).collect();
        (!writes.is_empty()).then_some(DeleteWrites { writes })
    });
}

struct DeleteWrites {
    writes: Vec<InstId>,
}

encodable!(struct DeleteWrites { writes });

impl Transform for DeleteWrites {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, _: &View<'_>, _: GlobalId, function: &mut Definition) -> Option<()> {
        let body = function.body_mut();
        let mut replacements = Replacements::new(body);
        for &write in &self.writes {
            replacements.delete(write);
        }
        replacements.apply(body);
        Some(())
    }
}

/// What one global does with variables.
#[derive(Default)]
struct VariableUses {
    usage: Vec<(GlobalId, u8)>,
    /// The writes that could be deleted.
    writes: Vec<(InstId, GlobalId)>,
}

encodable!(struct VariableUses { usage, writes });

impl VariableUses {
    fn of(program: &Program<'_>, user: GlobalId) -> Self {
        let mut uses = Self::default();
        let summary = match program.summary(user) {
            Some(summary) if program.is_transparent(user) => summary,
            _ => {
                program.for_each_reference(user, |id| uses.usage.push((id, ESCAPED)));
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
        view.context.for_each_global_in(constant, |id| self.usage.push((id, ESCAPED)));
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
            (Op::Load(access), ..) if access.is_plain() => READ,
            (Op::Store(access), 0, _) if access.is_plain() => {
                self.uses.writes.push((id, variable));
                match operands[1] {
                    Value::Constant(value) if self.initial_value(operands[0], value) == Some(value) => 0,
                    // Leak checkers count a pointer in a variable as a reference to its block.
                    Value::Inst(_) | Value::Argument(_) if is_pointer(operands[1]) => CHANGED | NEEDED_WRITE,
                    _ => CHANGED,
                }
            }
            (Op::Compare(..), ..) => COMPARED,
            (_, _, Some(Intrinsic::Copy | Intrinsic::Fill)) if operands[4] != ConstId::FALSE.into() => ESCAPED,
            (Op::Call(_), 1, Some(Intrinsic::Copy | Intrinsic::Fill)) => {
                self.uses.writes.push((id, variable));
                CHANGED
            }
            (Op::Call(_) | Op::Invoke(_), 1.., _)
                if position <= body.arguments(id).len() && !is_captured_by(view, body, id, position - 1) =>
            {
                if parameter_access(view, body, id, position - 1).writes() {
                    READ | CHANGED | NEEDED_WRITE
                } else {
                    READ
                }
            }
            _ => ESCAPED,
        }
    }

    fn initial_value(&self, pointer: Value, like: ConstId) -> Option<ConstId> {
        let (base, offset) = split_address(self.view, self.body, pointer);
        let initializer = self.view.interface(self.view.as_global(base)?).initializer()?;
        read_constant(self.view, initializer, offset.try_into().ok()?, self.view.context.constant(like).ty)
    }
}
