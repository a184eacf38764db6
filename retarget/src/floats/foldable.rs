//! Which values of a function LLVM may turn into constants, in some copy that unrolling or threading makes.
//!
//! One sweep in reverse postorder finds them. A phi counts if any value that reaches it does, but that of a loop only
//! if the loop runs a constant number of times, since no other is unrolled to the end.

use ingot_bitcode::ir::{BlockId, Body, Cfg, GlobalId, InstId, Op, Value};
use ingot_lto::Program;
use rustc_hash::FxHashSet;

/// A store reaches a load from a larger variable only if a longer loop is unrolled than LLVM allows. For a global both
/// loops must be, and for a local only the one that stores.
const MAX_GLOBAL_BYTES: u64 = 512;
const MAX_LOCAL_BYTES: u64 = 16 << 10;

pub struct Foldable(Vec<bool>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Global(GlobalId),
    Local(InstId),
}

impl Foldable {
    pub fn new(program: &Program<'_>, body: &Body) -> Self {
        let mut foldable = Self(vec![false; body.inst_capacity()]);
        let counted = counters(body);
        let mut seen: FxHashSet<BlockId> = FxHashSet::default();
        // The small variables that were given such a value.
        let mut filled: FxHashSet<Variable> = FxHashSet::default();
        for block in Cfg::new(body).order {
            let phis = body.phis(block);
            let is_loop = phis.first().is_some_and(|&phi| body.incoming(phi).any(|(_, from)| !seen.contains(&from)));
            let is_unrollable = !is_loop || phis.iter().any(|phi| counted.contains(phi));
            for &at in &body[block].insts {
                let operands = body.operands(at);
                foldable.0[at.index()] = match body[at].op {
                    Op::Phi(_) => is_unrollable && body.incoming(at).any(|(value, _)| foldable.has(value)),
                    Op::Select(_) => foldable.has(operands[1]) || foldable.has(operands[2]),
                    Op::Alloca { .. } => true,
                    Op::Load(access) => {
                        let variable = variable_at(program, body, operands[0]);
                        let is_known = variable.is_some_and(|it| filled.contains(&it) || is_constant(program, it));
                        !access.volatile && is_known && foldable.has(operands[0])
                    }
                    Op::Store(_) => {
                        if foldable.has(operands[1]) {
                            filled.extend(small_variable_at(program, body, operands[0]));
                        }
                        false
                    }
                    Op::Call(_) | Op::Invoke(_) => {
                        let arguments = body.arguments(at);
                        let callee = program.callee(body, at).map(|callee| &program[callee]);
                        let name = callee.map_or(&[][..], |callee| program.context.text(callee.name));
                        let is_known = !arguments.is_empty() && arguments.iter().all(|&value| foldable.has(value));
                        if is_known && name.starts_with(b"llvm.mem") {
                            filled.extend(small_variable_at(program, body, arguments[0]));
                        }
                        // LLVM knows intrinsics and the maths library, and looks into no other function.
                        is_known && callee.is_some_and(|callee| !callee.is_definition())
                    }
                    Op::Binary(..)
                    | Op::FNeg(_)
                    | Op::Cast(..)
                    | Op::Compare(..)
                    | Op::Freeze
                    | Op::Gep { .. }
                    | Op::ExtractElement
                    | Op::InsertElement
                    | Op::Shuffle
                    | Op::ExtractValue
                    | Op::InsertValue => operands.iter().all(|&value| foldable.has(value)),
                    _ => false,
                };
            }
            seen.insert(block);
        }
        foldable
    }

    pub fn has(&self, value: Value) -> bool {
        match value {
            Value::Inst(id) => self.0[id.index()],
            Value::Constant(_) | Value::Index(_) => true,
            _ => false,
        }
    }
}

/// The phis that start at a constant and are compared with one, as they are or after a step.
fn counters(body: &Body) -> FxHashSet<InstId> {
    let mut counters = FxHashSet::default();
    for at in body.inst_ids().filter(|&at| matches!(body[at].op, Op::Compare(..))) {
        let &[Value::Inst(mut compared), Value::Constant(_)] = body.operands(at) else { continue };
        for _ in 0..2 {
            if let (Op::Binary(..) | Op::Cast(..) | Op::Gep { .. }, Some(&Value::Inst(before))) =
                (body[compared].op, body.operands(compared).first())
            {
                compared = before;
            }
        }
        if body[compared].op.is_phi() && body.incoming(compared).any(|(value, _)| value.as_constant().is_some()) {
            counters.insert(compared);
        }
    }
    counters
}

fn variable_at(program: &Program<'_>, body: &Body, mut pointer: Value) -> Option<Variable> {
    while let Value::Inst(id) = pointer {
        match body[id].op {
            Op::Alloca { .. } => return Some(Variable::Local(id)),
            Op::Gep { .. } => pointer = body.operands(id)[0],
            // A pointer that walks through an array starts at its address.
            Op::Phi(_) => pointer = body.incoming(id).find_map(|(value, _)| value.as_constant())?.into(),
            _ => return None,
        }
    }
    let mut variable = None;
    program.context.for_each_global_in(pointer.as_constant()?, |id| variable = Some(Variable::Global(id)));
    variable
}

fn small_variable_at(program: &Program<'_>, body: &Body, pointer: Value) -> Option<Variable> {
    let variable = variable_at(program, body, pointer)?;
    let (ty, limit) = match variable {
        Variable::Global(id) => (program[id].value_type, MAX_GLOBAL_BYTES),
        Variable::Local(id) if let Op::Alloca { element, .. } = body[id].op => (element, MAX_LOCAL_BYTES),
        Variable::Local(_) => return None,
    };
    (program.layout.size(program.context, ty)? <= limit).then_some(variable)
}

fn is_constant(program: &Program<'_>, variable: Variable) -> bool {
    matches!(variable, Variable::Global(id) if program[id].variable().is_some_and(|it| it.constant))
}
