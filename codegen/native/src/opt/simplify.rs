//! One walk down the dominator tree that folds nodes, reuses equal ones, forwards stored values, and decides branches
//! by those that lead to them.
//!
//! What memory holds is carried only into a block with a single predecessor, so no other path can have written it.

use super::simplifycfg::fold_exit;
use crate::lir::{Area, BlockId, Builder, Cond, Effect, Exit, Function, Op, Order, Ty, Value};
use ingot_bitcode::analysis::Dominators;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many memory contents are remembered at once; it keeps the walk linear.
const MAX_AVAILABLE: usize = 12;

/// What a range of memory holds.
#[derive(Clone, Copy)]
struct Available {
    base: (Op, Value),
    offset: i64,
    value: Value,
}

type Contents = SmallVec<[Available; 4]>;
/// A comparison, or any other flag with nothing on the right.
type Question = (Cond, Value, Value);

/// Says whether a branch was decided.
pub fn run(function: &mut Function) -> bool {
    let mut has_decided = false;
    let cfg = function.cfg();
    let dominators = Dominators::new(&cfg);
    let mut builder = Builder::with_dominators(function, &dominators);
    // The answer to each question, and the block from which on it holds.
    let mut answers: FxHashMap<Question, (bool, BlockId)> = FxHashMap::default();
    // The second result of each node that has given way to plain ones.
    let mut folded: FxHashMap<Value, Value> = FxHashMap::default();
    let mut pending = vec![(BlockId::ENTRY, Contents::new())];
    while let Some((block, mut contents)) = pending.pop() {
        if let &[from] = cfg.predecessors(block)
            && builder[from].exit == Exit::Branch
        {
            let (question, is_inverted) = question(&builder, builder[from].operand);
            answers.insert(question, ((builder[from].edges[0].target == block) != is_inverted, block));
        }
        builder.block = block;
        let nodes = std::mem::take(&mut builder[block].nodes);
        builder[block].nodes.reserve(nodes.len());
        for value in nodes {
            if let Some(&second) = folded.get(&builder[value].args[0]).filter(|_| builder[value].op == Op::Second) {
                builder.replace(value, second);
                continue;
            }
            builder.resolve_args(value);
            let node = builder[value];
            builder.location = node.location;
            if matches!(node.op, Op::Checked(_) | Op::MulWide { .. })
                && let Some([first, second]) = builder.fold_both(node.op, node.args[0], node.args[1])
            {
                builder.replace(value, first);
                folded.insert(value, second);
                continue;
            }
            if track_memory(&mut builder, value, &mut contents) {
                builder.add_again(value);
            }
        }
        builder.resolve_exit(block);
        if builder[block].exit == Exit::Branch {
            let (question, is_inverted) = question(&builder, builder[block].operand);
            if let Some(&(answer, from)) = answers.get(&question)
                && dominators.dominates(from, block)
            {
                builder[block].operand = builder.constant(Ty::I8, (answer != is_inverted).into());
            }
        }
        has_decided |= fold_exit(&mut builder, block);
        for &child in dominators.children(block).iter().rev() {
            let has_one_predecessor = cfg.predecessors(child).len() == 1;
            pending.push((child, if has_one_predecessor { contents.clone() } else { Contents::new() }));
        }
    }
    has_decided
}

/// Folds the nodes that have a constant argument, and changes nothing else. Selection relies on what folding promises.
pub fn fold_constants(function: &mut Function) {
    let cfg = function.cfg();
    let mut builder = Builder::new(function, BlockId::ENTRY);
    for &block in &cfg.order {
        builder.block = block;
        for value in std::mem::take(&mut builder[block].nodes) {
            builder.resolve_args(value);
            if builder[value].uses().iter().any(|&arg| builder.is_floating(arg)) {
                builder.add_again(value);
            } else {
                builder[block].nodes.push(value);
            }
        }
    }
    function.resolve_all();
}

/// A comparison and its inverse ask the same.
fn question(function: &Function, flag: Value) -> (Question, bool) {
    let node = &function[flag];
    let Op::Cmp(cond) = node.op else { return ((Cond::Ne, flag, Value::NONE), false) };
    let is_inverted = cond as u8 > cond.inverse() as u8;
    ((if is_inverted { cond.inverse() } else { cond }, node.args[0], node.args[1]), is_inverted)
}

/// Says whether the node is still needed.
fn track_memory(builder: &mut Builder<'_>, value: Value, contents: &mut Contents) -> bool {
    let node = builder[value];
    let describe = |value| {
        let (kind, base, offset) = builder.split_address(node.args[0]);
        Available { base: (kind, base), offset, value }
    };
    let new = match node.op {
        Op::Load(Order::Plain) => {
            let new = describe(value);
            let is_same = |known: &&Available| {
                known.base == new.base && known.offset == new.offset && builder.ty(known.value) == node.ty
            };
            if let Some(known) = contents.iter().find(is_same) {
                builder.replace(value, known.value);
                return false;
            }
            new
        }
        Op::Store(Order::Plain) => {
            let new = describe(node.args[1]);
            contents.retain(|known| !may_overlap(builder, known, &new));
            new
        }
        Op::Lifetime(slot, _) => {
            contents.retain(|known| known.base.0 != Op::Frame(Area::Slot(slot), 0));
            return true;
        }
        op => {
            if op.effect() == Effect::Writes {
                contents.clear();
            }
            return true;
        }
    };
    if contents.len() == MAX_AVAILABLE {
        contents.remove(0);
    }
    contents.push(new);
    true
}

fn may_overlap(function: &Function, a: &Available, b: &Available) -> bool {
    if a.base == b.base {
        let size = |it: &Available| u64::from(function[it.value].ty.bytes());
        return (b.offset.wrapping_sub(a.offset) as u64) < size(a)
            || (a.offset.wrapping_sub(b.offset) as u64) < size(b);
    }
    // Two symbols may name one object.
    let are_distinct = matches!(
        (a.base.0, b.base.0),
        (Op::Frame(..), Op::Frame(..) | Op::Symbol(..)) | (Op::Symbol(..), Op::Frame(..))
    );
    !are_distinct
}
