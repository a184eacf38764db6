//! Variables that are never changed become constants; stores to those that are never read go away.

use super::nodes::without_repeats;
use crate::analysis::{is_captured_by, parameter_access, split_address};
use crate::intrinsics::Intrinsic;
use crate::local::{self, read_constant};
use crate::program::Program;
use crate::session::Session;
use ingot_bitcode::ir::{Body, ConstId, ConstKind, Global, GlobalId, InstId, Op, Type, UnnamedAddr, Value};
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
    let findings: Vec<Findings> = users.par_iter().map(|&id| Findings::of(program, id)).collect();
    let mut usage = vec![0; program.len()];
    findings.iter().flat_map(|findings| &findings.usage).for_each(|&(id, how)| usage[id.index()] |= how);
    let mut needs_no_writes = vec![false; program.len()];
    for id in users.iter().copied() {
        let usage = usage[id.index()];
        let global = &program[id];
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
        let unchanged = usage & CHANGED == 0;
        let unread = usage & (READ | NEEDED_WRITE) == 0;
        if program.facts(id).immutable || !(unchanged || unread) || !session.may_change(program, id) {
            continue;
        }
        needs_no_writes[id.index()] = true;
        if !unchanged {
            program.describe_as_optimized_out(id);
        }
        let facts = program.facts_mut(id);
        facts.immutable = true;
        facts.has_news = true;
        program[id].variable_mut().into_iter().for_each(|variable| variable.constant = !stays_in_bss);
        let (counter, what) =
            if unchanged { ("variables made constant", "constant") } else { ("variables never read", "unread") };
        session.note(counter, || format!("found {} {what}", program.display_name(id)));
    }
    let rewritten = users.par_iter().zip(&findings).filter_map(|(&id, findings)| {
        let doomed = findings.writes.iter().filter(|(_, variable)| needs_no_writes[variable.index()]);
        let doomed: Vec<InstId> = doomed.map(|&(write, _)| write).collect();
        doomed.first()?;
        Some((id, program.revise(id, doomed, |program, id, doomed| (without_writes(program, id, doomed), ())).0?))
    });
    rewritten.collect::<Vec<_>>().into_iter().for_each(|(id, function)| program.install(id, function));
}

fn without_writes(program: &Program<'_>, id: GlobalId, writes: &[InstId]) -> Option<Global> {
    let mut function = program.whole(id);
    let body = function.body_mut()?;
    let mut gone = local::Replacements::new(body);
    writes.iter().for_each(|&write| gone.delete(write));
    gone.apply(body);
    Some(function)
}

/// What one global does with variables.
#[derive(Default)]
struct Findings {
    usage: Vec<(GlobalId, u8)>,
    /// The writes that could be deleted.
    writes: Vec<(InstId, GlobalId)>,
}

ingot_bitcode::encodable!(struct Findings { usage, writes });

impl Findings {
    fn of(program: &Program<'_>, user: GlobalId) -> Self {
        let Some(digest) = program.transparent_body(user).and(program.digest(user)) else {
            let mut findings = Self::default();
            program.for_each_reference(user, |id| findings.usage.push((id, ESCAPED)));
            return findings;
        };
        let is_in_question = |id: GlobalId| {
            let is_settled = program.facts(id).immutable && program[id].unnamed_addr == UnnamedAddr::Global;
            program[id].variable().is_some() && program.is_closed(id) && !is_settled
        };
        let is_of_interest = digest.references().any(is_in_question);
        let mut findings = if is_of_interest { program.recall(user, &(), Survey::run) } else { Self::default() };
        program[user].constants().for_each(|constant| findings.escape(program, constant));
        findings
    }

    fn escape(&mut self, program: &Program<'_>, constant: ConstId) {
        program.context.for_each_global_in(constant, |id| self.usage.push((id, ESCAPED)));
    }
}

struct Survey<'a> {
    program: &'a Program<'a>,
    body: &'a Body,
    /// The variable that each instruction's result points into.
    targets: Vec<Option<GlobalId>>,
    findings: Findings,
}

impl Survey<'_> {
    fn run(program: &Program<'_>, user: GlobalId, (): &()) -> Findings {
        let Some(code) = program.code(user) else { return Findings::default() };
        let body = &*code.body;
        let mut survey =
            Survey { program, body, targets: vec![None; body.inst_capacity()], findings: Findings::default() };
        // Phis come last, as they may name a pointer that is defined further on. Unreachable code does not count.
        let all =
            code.cfg.order.iter().flat_map(|&block| &body[block].insts).copied().filter(|&id| !body[id].op.is_debug());
        let (phis, others): (Vec<_>, Vec<_>) = all.partition(|&id| body[id].op.is_phi());
        others.into_iter().chain(phis).for_each(|id| survey.visit(id));
        Findings { usage: without_repeats(survey.findings.usage), ..survey.findings }
    }

    fn visit(&mut self, id: InstId) {
        let program = self.program;
        let body = self.body;
        for (position, &operand) in body.operands(id).iter().enumerate() {
            let target = match operand {
                Value::Inst(pointer) => self.targets[pointer.index()],
                Value::Constant(constant) => program.as_global(split_address(program, body, operand).0).or_else(|| {
                    self.findings.escape(program, constant);
                    None
                }),
                _ => None,
            };
            if let Some(variable) = target.filter(|&target| program[target].variable().is_some()) {
                let how = self.classify(id, position, variable);
                self.findings.usage.push((variable, how));
            }
        }
    }

    fn classify(&mut self, id: InstId, position: usize, variable: GlobalId) -> u8 {
        let program = self.program;
        let body = self.body;
        let operands = self.body.operands(id);
        let is_pointer = |value| matches!(program.context.ty(body.type_of(program.context, value)), Type::Pointer(_));
        let intrinsic = program.intrinsic(body, id);
        match (body[id].op, position, intrinsic) {
            (Op::Gep { .. }, 0, _) | (_, _, Some(Intrinsic::ThreadLocalAddress)) if is_pointer(id.into()) => {
                self.targets[id.index()] = Some(variable);
                0
            }
            (Op::Load(access), ..) if access.is_plain() => READ,
            (Op::Store(access), 0, _) if access.is_plain() => {
                self.findings.writes.push((id, variable));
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
                self.findings.writes.push((id, variable));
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
