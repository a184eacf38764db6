//! Jump threading: an edge whose arguments or earlier branches decide its target's branch gets a copy of that block which jumps on.
//!
//! The block then no longer dominates all that it did, so its values become variables and are put into SSA form again.
//! A loop's header is never threaded through, as that could give the loop a second entry.

use super::simplifycfg::{Incoming, edge_for, incoming, remove_unreachable};
use super::ssa;
use crate::lir::{Block, BlockId, Cond, Edge, Effect, Exit, Function, Node, Op, Ty, Value};
use smallvec::SmallVec;

/// The most nodes to copy, beside those that only compute the branch's operand.
const MAX_COPIED: usize = 2;
const MAX_NODES: usize = 8;
const MAX_DEPTH: u32 = 4;

/// Says whether anything changed.
pub fn thread_jumps(function: &mut Function) -> bool {
    let cfg = remove_unreachable(function);
    let incoming = incoming(function);
    let mut threaded = Vec::new();
    let mut is_threaded = vec![false; function.blocks.len()];
    let mut variables = 0;
    for &block in &cfg.order {
        let edges = incoming.of(block.index());
        let is_header = || edges.iter().any(|&(from, _)| cfg.rank(from) >= cfg.rank(block));
        let Some(aim) = aim_of(function, block).filter(|_| edges.len() > 1 && !is_header()) else { continue };
        if variables > ssa::max_variables(function) {
            break;
        }
        for &(from, position) in edges {
            let edge = &function[from].edges[position as usize];
            let way = Way { function, edge, known: known_on_edge(function, &incoming, &is_threaded, from, position) };
            let taken = match aim {
                Aim::Branch => {
                    let operand = function[block].operand;
                    let Some(number) = way.evaluate(operand, MAX_DEPTH) else { continue };
                    Some(edge_for(&function[block].exit, function[operand].ty.unsigned(number)))
                }
                Aim::Address(index) if function.is_floating(edge.args[index]) => None,
                Aim::Address(_) => continue,
            };
            let edge = edge.clone();
            let copy = copy_block(function, &edge, taken);
            function[from].edges[position as usize] = Edge::to(copy).weighing(edge.weight);
            is_threaded[block.index()] = true;
        }
        if is_threaded[block.index()] {
            threaded.push(block);
            variables += function[block].params.len() + function.real_nodes(block).count();
        }
    }
    if threaded.is_empty() {
        return false;
    }
    make_variables(function, &threaded);
    remove_unreachable(function);
    ssa::construct(function);
    true
}

/// What copies of a block would gain.
#[derive(Clone, Copy)]
enum Aim {
    Branch,
    /// The parameter at this position chooses among places in the frame. Once it is known, the slots can be promoted.
    Address(usize),
}

fn aim_of(function: &Function, id: BlockId) -> Option<Aim> {
    let block = &function[id];
    let is_simple = |value: Value| {
        let op = function[value].op;
        op.effect() == Effect::Pure || matches!(op, Op::Load(_) | Op::Store(_) | Op::Lifetime(..))
    };
    let decides = matches!(block.exit, Exit::Branch | Exit::Switch(_));
    if !decides && block.exit != Exit::Jump
        || function.real_nodes(id).nth(MAX_NODES).is_some()
        || !function.real_nodes(id).all(is_simple)
    {
        return None;
    }
    let offset_of = |value: Value| {
        let [a, b, _] = function[value].args;
        let is_in_frame = function[value].op == Op::Add && matches!(function[b].op, Op::Frame(..));
        block.params.iter().position(|&param| is_in_frame && param == a)
    };
    if let Some(index) = function.real_nodes(id).find_map(offset_of).filter(|_| block.edges.len() <= 2) {
        return Some(Aim::Address(index));
    }
    (decides && is_cheap(function, id)).then_some(Aim::Branch)
}

fn is_cheap(function: &Function, id: BlockId) -> bool {
    let block = &function[id];
    let mut deciding = SmallVec::<[Value; 4]>::new();
    let mut value = block.operand;
    while value.is_some() && deciding.len() < MAX_DEPTH as usize {
        deciding.push(value);
        value = function[value].args[0];
    }
    let is_free = |value: &Value| {
        matches!(function[*value].op, Op::Lifetime(..) | Op::Trunc | Op::Freeze) || deciding.contains(value)
    };
    function.real_nodes(id).filter(|value| !is_free(value)).count() <= if function.is_small { 0 } else { MAX_COPIED }
}

/// The flags that the last few branches before an edge have tested, with their values.
fn known_on_edge(
    function: &Function,
    incoming: &Incoming,
    is_threaded: &[bool],
    mut from: BlockId,
    mut position: u32,
) -> SmallVec<[(Value, bool); 3]> {
    let mut known = SmallVec::new();
    for _ in 0..MAX_DEPTH {
        if function[from].exit == Exit::Branch {
            known.push((function[from].operand, position == 0));
        }
        // The copies of a threaded block are new ways out of it, with flags of their own.
        match *incoming.of(from.index()) {
            [(earlier, at)] if !is_threaded[earlier.index()] => (from, position) = (earlier, at),
            _ => break,
        }
    }
    known
}

/// One way into a block.
struct Way<'a> {
    function: &'a Function,
    edge: &'a Edge,
    known: SmallVec<[(Value, bool); 3]>,
}

impl Way<'_> {
    /// What a value of the block is called before the edge.
    fn translate(&self, value: Value) -> Option<Value> {
        let block = &self.function[self.edge.target];
        match block.params.iter().position(|&param| param == value) {
            Some(index) => Some(self.edge.args[index]),
            None => (!block.nodes.contains(&value)).then_some(value),
        }
    }

    /// The outcome of a comparison that an earlier branch has made.
    fn recall(&self, cond: Cond, left: Value, right: Value) -> Option<bool> {
        let operands = [self.translate(left)?, self.translate(right)?];
        self.known.iter().find_map(|&(flag, holds)| match self.function[flag] {
            Node { op: Op::Cmp(own), args, .. } if args[..2] == operands && (own == cond || own == cond.inverse()) => {
                Some(holds == (own == cond))
            }
            _ => None,
        })
    }

    /// The value that a node of the block has when control comes this way, if it is a constant.
    fn evaluate(&self, value: Value, depth: u32) -> Option<i64> {
        let function = self.function;
        if let Some(outer) = self.translate(value) {
            let tested = self.known.iter().find(|known| known.0 == outer).map(|known| known.1.into());
            return function.as_constant(outer).or(tested);
        }
        let depth = depth.checked_sub(1)?;
        let node = &function[value];
        let operand = |index: usize| self.evaluate(node.args[index], depth);
        let is_in_frame = |value| self.translate(value).is_some_and(|it| matches!(function[it].op, Op::Frame(..)));
        let result = match node.op {
            Op::Cmp(cond) if let Some(holds) = self.recall(cond, node.args[0], node.args[1]) => holds.into(),
            Op::Cmp(cond) if is_in_frame(node.args[0]) => {
                (cond.is_equality() && operand(1)? == 0).then(|| cond.holds(1, 0))?.into()
            }
            Op::Cmp(cond) => cond.holds(operand(0)?, operand(1)?).into(),
            Op::Add => operand(0)?.wrapping_add(operand(1)?),
            Op::And if operand(0) == Some(0) || operand(1) == Some(0) => 0,
            Op::And => operand(0)? & operand(1)?,
            Op::Or if node.bits == 1 && (operand(0) == Some(1) || operand(1) == Some(1)) => 1,
            Op::Or => operand(0)? | operand(1)?,
            Op::Xor => operand(0)? ^ operand(1)?,
            Op::ZExt => function[node.args[0]].ty.unsigned(operand(0)?) as i64,
            Op::SExt | Op::Trunc | Op::Freeze => operand(0)?,
            _ => return None,
        };
        Some(node.ty.signed(result))
    }
}

/// The copy writes each of its values to the variable that is named after the original. It keeps the exit unless one edge is taken.
fn copy_block(function: &mut Function, edge: &Edge, taken: Option<usize>) -> BlockId {
    let copy = function.add_block();
    let original = &function[edge.target];
    let mut ending =
        Block { location: original.location, has_stated_weights: original.has_stated_weights, ..Block::default() };
    match taken {
        Some(taken) => ending.jump(original.edges[taken].clone()),
        None => ending.set_exit(original.exit.clone(), original.operand, original.edges.clone()),
    }
    let mut renamed: SmallVec<[(Value, Value); 8]> = original.params.iter().copied().zip(edge.args.clone()).collect();
    let rename = |renamed: &[(Value, Value)], value| renamed.iter().find(|it| it.0 == value).map_or(value, |it| it.1);
    for value in original.nodes.clone() {
        let mut node = function[value];
        node.args = node.args.map(|arg| rename(&renamed, arg));
        let new = function.create(node.op, node.ty, &[]);
        function[new] = node;
        function[copy].nodes.push(new);
        renamed.push((value, new));
    }
    for &(old, new) in renamed.iter().filter(|(old, _)| function[*old].ty != Ty::Void).collect::<Vec<_>>() {
        let write = function.create(Op::Set(old.0), Ty::Void, &[new]);
        function[copy].nodes.push(write);
    }
    for value in ending.exit_uses_mut() {
        *value = rename(&renamed, *value);
    }
    function[copy].take_exit(&mut ending);
    copy
}

/// Makes all other blocks read the values of the threaded ones from variables.
fn make_variables(function: &mut Function, threaded: &[BlockId]) {
    let mut owners = vec![None; function.nodes.len()];
    for &block in threaded {
        let defined: Vec<Value> = function[block].params.iter().chain(&function[block].nodes).copied().collect();
        for value in defined {
            owners[value.index()] = Some(block);
            if function[value].ty != Ty::Void {
                let write = function.create(Op::Set(value.0), Ty::Void, &[value]);
                function[block].nodes.push(write);
            }
        }
    }
    for id in function.block_ids() {
        let is_foreign = |value: Value| owners.get(value.index()).is_some_and(|owner| owner.is_some_and(|it| it != id));
        // The reads go first, since the block's own writes are for those that follow it.
        let mut reads = Vec::new();
        let mut block = std::mem::take(&mut function[id]);
        let mut read = |function: &mut Function, value: Value| {
            let new = function.create(Op::Get(value.0), function[value].ty, &[]);
            reads.push(new);
            new
        };
        for &value in &block.nodes {
            for index in 0..function[value].uses().len() {
                if is_foreign(function[value].args[index]) {
                    function[value].args[index] = read(function, function[value].args[index]);
                }
            }
        }
        for value in block.exit_uses_mut().filter(|value| is_foreign(**value)) {
            *value = read(function, *value);
        }
        block.nodes.splice(..0, reads);
        function[id] = block;
    }
}
