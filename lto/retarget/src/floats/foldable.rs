//! Which values of a function LLVM may turn into constants, in some copy that unrolling or threading makes.
//!
//! One sweep in reverse postorder finds them. A phi counts if any value that reaches it does, but that of a loop only
//! if the loop runs a constant number of times, since no other is unrolled to the end.

use ingot_bitcode::ir::{BinaryOp, BlockId, Body, Cfg, GlobalId, InstId, Name, Op, Value};
use ingot_passes::Program;
use rustc_hash::FxHashSet;

/// A store reaches a load from a larger variable only if a longer loop is unrolled than LLVM allows. For a global both
/// loops must be, and for a local only the one that stores.
const MAX_GLOBAL_BYTES: u64 = 512;
const MAX_LOCAL_BYTES: u64 = 16 << 10;
/// Unasked, LLVM unrolls to at most 300 instructions. That many cover fewer rounds than this, even in the widest vectors.
const MAX_UNROLLED_ROUNDS: u128 = 2048;
/// Every number of rounds that a vectorized loop does at once divides this.
const VECTOR_ROUNDS: u128 = 128;

pub struct Foldable(Vec<bool>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Global(GlobalId),
    Local(InstId),
}

impl Foldable {
    pub fn new(program: &Program<'_>, body: &Body) -> Self {
        let mut foldable = Self(vec![false; body.inst_capacity()]);
        let counted = counters(program, body);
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

/// The phis that are compared with a bound at a constant distance from their start, as they are or after a step.
fn counters(program: &Program<'_>, body: &Body) -> FxHashSet<InstId> {
    let mut counters = FxHashSet::default();
    for block in body.block_ids() {
        for &at in body[block].insts.iter().filter(|&&at| matches!(body[at].op, Op::Compare(..))) {
            let &[left, right] = body.operands(at) else { continue };
            for (compared, bound) in [(left, right), (right, left)] {
                if let Some(phi) = stepped_phi(body, compared)
                    && body.incoming(phi).any(|(start, _)| origin(body, start) == origin(body, bound))
                    && !stays_rolled(program, body, block, phi, compared, bound)
                {
                    counters.insert(phi);
                }
            }
        }
    }
    counters
}

fn stepped_phi(body: &Body, value: Value) -> Option<InstId> {
    let Value::Inst(mut id) = value else { return None };
    for _ in 0..2 {
        if let (Op::Binary(..) | Op::Cast(..) | Op::Gep { .. }, Some(&Value::Inst(before))) =
            (body[id].op, body.operands(id).first())
        {
            id = before;
        }
    }
    body[id].op.is_phi().then_some(id)
}

/// What a value is computed from with the help of constants alone. `None` for a constant.
fn origin(body: &Body, mut value: Value) -> Option<Value> {
    // Bounded, since unreachable instructions may use themselves.
    for _ in 0..8 {
        let Value::Inst(id) = value else { break };
        let mut unknown = body.operands(id).iter().filter(|operand| !is_literal(**operand));
        match (body[id].op, unknown.next(), unknown.next()) {
            (Op::Binary(..) | Op::Cast(..) | Op::Gep { .. } | Op::Freeze, Some(&only), None) => value = only,
            _ => break,
        }
    }
    if is_literal(value) { None } else { Some(value) }
}

fn is_literal(value: Value) -> bool {
    matches!(value, Value::Constant(_) | Value::Index(_))
}

/// Whether `block` is a loop too long to unroll, from which vectorizing cannot split a short one. It does that for the
/// odd rounds, and for loads with gaps between them.
fn stays_rolled(program: &Program<'_>, body: &Body, block: BlockId, phi: InstId, next: Value, bound: Value) -> bool {
    let context = program.context;
    let number = |value: Value| Some(context.as_int(value.as_constant()?)?.0);
    let rounds = || {
        let Value::Inst(sum) = next else { return None };
        let (Op::Binary(BinaryOp::Add, _), &[counter, step]) = (body[sum].op, body.operands(sum)) else { return None };
        let start = body.incoming(phi).find_map(|(value, _)| number(value))?;
        let loops_here = counter == Value::Inst(phi) && body.incoming(phi).any(|edge| edge == (next, block));
        if !loops_here || number(step) != Some(1) {
            return None;
        }
        number(bound)?.checked_sub(start)
    };
    let hints = body.attachment(body.terminator(block), Name::LOOP).into_iter();
    let hints = hints.flat_map(|hints| context.tuple_operands(hints));
    let mut names = hints.filter_map(|hint| context.metadata_text(context.tuple_operands(hint).next()?));
    rounds().is_some_and(|rounds| rounds > MAX_UNROLLED_ROUNDS && rounds.is_multiple_of(VECTOR_ROUNDS))
        && body.phis(block).contains(&phi)
        && !body[block].insts.iter().any(|&at| matches!(body[at].op, Op::Load(_)))
        && names.all(|name| matches!(name, b"llvm.loop.mustprogress" | b"llvm.loop.unroll.disable"))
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
