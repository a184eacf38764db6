//! Variables that are never changed become constants; stores to those that are never read go away.

use crate::analysis::{is_captured_by, parameter_access, split_address};
use crate::intrinsics::Intrinsic;
use crate::local::{self, read_constant};
use crate::program::Program;
use crate::session::Session;
use ingot_bitcode::ir::{Body, ConstId, ConstKind, GlobalId, InstId, Op, Type, UnnamedAddr, Value};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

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
    let usage: Vec<AtomicU8> = std::iter::repeat_with(AtomicU8::default).take(program.len()).collect();
    let users: Vec<GlobalId> = program.live().collect();
    let writes: Vec<Vec<(InstId, GlobalId)>> = users.par_iter().map(|&id| Survey::run(program, &usage, id)).collect();
    let mut needs_no_writes = vec![false; program.len()];
    for id in users.iter().copied() {
        let (usage, global) = (usage[id.index()].load(Relaxed), &program[id]);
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
            program[id].unnamed_addr = UnnamedAddr::Global;
        }
        let (unchanged, unread) = (usage & CHANGED == 0, usage & (READ | NEEDED_WRITE) == 0);
        if program.facts(id).immutable || !(unchanged || unread) || !session.may_change(program, id) {
            continue;
        }
        needs_no_writes[id.index()] = true;
        let facts = program.facts_mut(id);
        (facts.immutable, facts.has_news) = (true, true);
        program[id].variable_mut().into_iter().for_each(|variable| variable.constant = !stays_in_bss);
        let (counter, what) =
            if unchanged { ("variables made constant", "constant") } else { ("variables never read", "unread") };
        session.note(counter, || format!("found {} {what}", program.display_name(id)));
    }
    let rewritten = users.par_iter().zip(&writes).filter_map(|(&id, writes)| {
        let doomed = writes.iter().filter(|(_, variable)| needs_no_writes[variable.index()]);
        doomed.clone().next()?;
        let mut function = program[id].clone();
        let body = function.body_mut()?;
        let mut gone = local::Replacements::new(body);
        doomed.for_each(|&(write, _)| gone.delete(write));
        gone.apply(body);
        Some((id, function))
    });
    rewritten.collect::<Vec<_>>().into_iter().for_each(|(id, function)| program[id] = function);
}

struct Survey<'a> {
    program: &'a Program<'a>,
    usage: &'a [AtomicU8],
    body: &'a Body,
    /// The variable that each instruction's result points into.
    targets: Vec<Option<GlobalId>>,
    /// The writes that could be deleted.
    writes: Vec<(InstId, GlobalId)>,
}

impl Survey<'_> {
    fn run(program: &Program<'_>, usage: &[AtomicU8], user: GlobalId) -> Vec<(InstId, GlobalId)> {
        let escape = |id: GlobalId| usage[id.index()].store(ESCAPED, Relaxed);
        let Some((body, digest)) = program.transparent_body(user).and(program.digest(user)) else {
            program.for_each_reference(user, escape);
            return Vec::new();
        };
        program[user].constants().for_each(|constant| program.context.for_each_global_in(constant, escape));
        let is_in_question = |id: GlobalId| {
            let is_settled = program.facts(id).immutable && program[id].unnamed_addr == UnnamedAddr::Global;
            program[id].variable().is_some() && program.is_closed(id) && !is_settled
        };
        if !digest.references().any(|id| usage[id.index()].load(Relaxed) != ESCAPED && is_in_question(id)) {
            return Vec::new();
        }
        let mut survey = Survey { program, usage, body, targets: vec![None; body.inst_capacity()], writes: Vec::new() };
        // Phis come last, as they may name a pointer that is defined further on. Unreachable code does not count.
        let all = digest
            .cfg
            .order
            .iter()
            .flat_map(|&block| &body[block].insts)
            .copied()
            .filter(|&id| !body[id].op.is_debug());
        let (phis, others): (Vec<_>, Vec<_>) = all.partition(|&id| body[id].op.is_phi());
        others.into_iter().chain(phis).for_each(|id| survey.visit(id));
        survey.writes
    }

    fn visit(&mut self, id: InstId) {
        let (program, body) = (self.program, self.body);
        for (position, &operand) in body.operands(id).iter().enumerate() {
            let target = match operand {
                Value::Inst(pointer) => self.targets[pointer.index()],
                Value::Constant(constant) => program.as_global(split_address(program, body, operand).0).or_else(|| {
                    program.context.for_each_global_in(constant, |id| self.usage[id.index()].store(ESCAPED, Relaxed));
                    None
                }),
                _ => None,
            };
            if let Some(variable) = target.filter(|&target| program[target].variable().is_some()) {
                self.usage[variable.index()].fetch_or(self.classify(id, position, variable), Relaxed);
            }
        }
    }

    fn classify(&mut self, id: InstId, position: usize, variable: GlobalId) -> u8 {
        let (program, body, operands) = (self.program, self.body, self.body.operands(id));
        let is_pointer = |value| matches!(program.context.ty(body.type_of(program.context, value)), Type::Pointer(_));
        let intrinsic = program.intrinsic(body, id);
        match (body[id].op, position, intrinsic) {
            (Op::Gep { .. }, 0, _) | (_, _, Some(Intrinsic::ThreadLocalAddress)) if is_pointer(id.into()) => {
                self.targets[id.index()] = Some(variable);
                0
            }
            (Op::Load(access), ..) if access.is_plain() => READ,
            (Op::Store(access), 0, _) if access.is_plain() => {
                self.writes.push((id, variable));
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
                self.writes.push((id, variable));
                CHANGED
            }
            (Op::Call(_) | Op::Invoke(_), 1.., _)
                if position <= body.arguments(id).len() && !is_captured_by(program, body, id, position - 1) =>
            {
                if parameter_access(program, body, id, position - 1).writes() {
                    READ | CHANGED | NEEDED_WRITE
                } else {
                    READ
                }
            }
            _ => ESCAPED,
        }
    }

    fn initial_value(&self, pointer: Value, like: ConstId) -> Option<ConstId> {
        let (base, offset) = split_address(self.program, self.body, pointer);
        let initializer = self.program[self.program.as_global(base)?].initializer()?;
        read_constant(self.program, initializer, offset.try_into().ok()?, self.program.context.constant(like).ty)
    }
}
