//! Drives instruction selection, which covers trees of LIR with a target's instructions.
//!
//! Nodes are visited last to first, and one is selected only if it has an effect or an instruction has asked for its
//! register. A node that its users have all folded into themselves therefore makes no code.

use super::{Inst, Kind, Operand, Reg, Role, Selection};
use crate::lir::{BlockId, Effect, Exit, Flow, Function, Op, Order, Ty, Value};
use ingot_bitcode::ir::LocationId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;

/// A target's rules.
pub trait Select: Sized {
    type Op: Copy;

    /// Whether the instruction that gives an integer leaves zeros in all of the register above it.
    fn clears_upper_bits(function: &Function, value: Value) -> bool;

    fn select(selector: &mut Selector<'_, Self>, value: Value);

    /// Adds one instruction, if the exit needs any.
    fn select_exit(selector: &mut Selector<'_, Self>);
}

pub type Operands = SmallVec<[Operand; 6]>;

pub struct Selector<'a, T: Select> {
    pub target: T,
    pub function: &'a Function,
    pub flow: &'a Flow,
    pub block: BlockId,
    /// Those of the instruction that is being put together.
    pub operands: Operands,
    uses: Vec<u32>,
    homes: Vec<BlockId>,
    /// Equal for two nodes of a block if nothing between them writes memory.
    epochs: Vec<u32>,
    epoch: u32,
    /// The position of the current node in its block.
    position: usize,
    location: Option<LocationId>,
    is_needed: Vec<bool>,
    kinds: Vec<Kind>,
    /// The value that a node's second result is wanted in.
    seconds: FxHashMap<Value, Value>,
    selected: Vec<Entry<T::Op>>,
    all_operands: Vec<Operand>,
}

enum Entry<O> {
    Inst(Option<O>, Inst),
    Debug(Value),
}

/// Returns the instructions, and the operation of each. Edges and debug records then name the values that have registers.
pub fn select<T: Select>(
    target: T,
    function: &mut Function,
    flow: &Flow,
    order: Vec<BlockId>,
) -> (Selection, Vec<Option<T::Op>>) {
    let mut selector = Selector::new(target, function, flow);
    let mut ranges = vec![0..0; function.blocks.len()];
    for &block in flow.cfg.order.iter().rev() {
        let start = selector.selected.len();
        selector.select_block(block);
        ranges[block.index()] = start..selector.selected.len();
    }
    let Selector { selected, all_operands, kinds, .. } = selector;
    let mut selection = Selection { blocks: vec![0..0; ranges.len()], kinds, ..Selection::default() };
    selection.insts.reserve(selected.len());
    selection.operands.reserve(all_operands.len());
    let mut ops = Vec::with_capacity(selected.len());
    for &block in &order {
        let start = ops.len() as u32;
        for entry in selected[ranges[block.index()].clone()].iter().rev() {
            match entry {
                Entry::Debug(record) => selection.debug_records.push((ops.len() as u32, *record)),
                Entry::Inst(op, inst) => {
                    let first = selection.operands.len() as u32;
                    let Range { start, end } = inst.operands;
                    selection.operands.extend_from_slice(&all_operands[start as usize..end as usize]);
                    selection.insts.push(Inst { operands: first..first + end - start, ..inst.clone() });
                    ops.push(*op);
                }
            }
        }
        selection.blocks[block.index()] = start..ops.len() as u32;
        let mut edges = std::mem::take(&mut function[block].edges);
        for arg in edges.iter_mut().flat_map(|edge| &mut edge.args) {
            *arg = root::<T>(function, *arg).0;
        }
        function[block].edges = edges;
    }
    for &(_, record) in &selection.debug_records {
        if function[record].args[0].is_some() {
            function[record].args[0] = root::<T>(function, function[record].args[0]).0;
        }
    }
    selection.order = order;
    (selection, ops)
}

/// The value whose register already holds this one, as after a truncation.
fn alias<T: Select>(function: &Function, value: Value) -> Option<Value> {
    let node = &function[value];
    let is_alias = match node.op {
        Op::Trunc | Op::Freeze => true,
        Op::ZExt => T::clears_upper_bits(function, node.args[0]),
        Op::Bitcast => function[node.args[0]].ty == Ty::V128 && !node.ty.is_int(),
        _ => false,
    };
    is_alias.then_some(node.args[0])
}

/// The value that has the register, and whether this one needs more of it.
fn root<T: Select>(function: &Function, mut value: Value) -> (Value, bool) {
    let mut is_widened = false;
    while let Some(source) = alias::<T>(function, value) {
        is_widened |= Kind::of(function[value].ty) > Kind::of(function[source].ty);
        value = source;
    }
    (value, is_widened)
}

impl<'a, T: Select> Selector<'a, T> {
    fn new(target: T, function: &'a Function, flow: &'a Flow) -> Self {
        Self {
            target,
            function,
            flow,
            block: BlockId::ENTRY,
            operands: Operands::new(),
            uses: function.use_counts(),
            homes: function.homes(),
            epochs: vec![0; function.nodes.len()],
            epoch: 0,
            position: 0,
            location: None,
            is_needed: vec![false; function.nodes.len()],
            kinds: function.nodes.iter().map(|node| Kind::of(node.ty)).collect(),
            seconds: FxHashMap::default(),
            selected: Vec::with_capacity(function.nodes.len()),
            all_operands: Vec::with_capacity(function.nodes.len() * 2),
        }
    }

    fn select_block(&mut self, id: BlockId) {
        let function = self.function;
        let block = &function[id];
        let mut epoch = 0;
        for &value in &block.nodes {
            self.epochs[value.index()] = epoch;
            epoch += u32::from(function[value].op.effect() == Effect::Writes);
        }
        self.block = id;
        self.epoch = epoch;
        self.position = block.nodes.len();
        self.location = block.location;
        for &arg in block.edges.iter().flat_map(|edge| &edge.args) {
            self.register(arg);
        }
        let start = self.selected.len();
        T::select_exit(self);
        if self.selected.len() == start {
            self.push(None, false);
        }
        self.selected[start..].reverse();
        for (position, &value) in block.nodes.iter().enumerate().rev() {
            let node = &function[value];
            match node.op {
                Op::Debug(_) => self.selected.push(Entry::Debug(value)),
                Op::Pass(_) | Op::Receive(_) | Op::Lifetime(..) => {}
                Op::Second if self.is_needed[value.index()] => self.want_second(node.args[0], value),
                op if self.is_needed[value.index()] || matches!(op.effect(), Effect::Writes | Effect::Marker) => {
                    self.epoch = self.epochs[value.index()];
                    self.position = position;
                    self.location = node.location;
                    let start = self.selected.len();
                    T::select(self, value);
                    self.selected[start..].reverse();
                }
                _ => {}
            }
        }
        let follows_call =
            |&from: &BlockId| function[from].exit == Exit::Invoke && function[from].edges[0].target == id;
        if !self.flow.cfg.predecessors(id).first().is_some_and(follows_call) {
            self.location = None;
            self.add_received(&block.nodes);
            if !self.operands.is_empty() {
                self.push(None, false);
            }
        }
    }

    fn push(&mut self, op: Option<T::Op>, is_call: bool) {
        let start = self.all_operands.len() as u32;
        self.all_operands.extend(self.operands.drain(..));
        let operands = start..self.all_operands.len() as u32;
        self.selected.push(Entry::Inst(op, Inst { operands, is_call, block: self.block, location: self.location }));
    }

    /// Adds an instruction with the operands that were given since the last.
    pub fn finish(&mut self, op: T::Op) {
        self.push(Some(op), false);
    }

    pub fn finish_call(&mut self, op: T::Op) {
        self.push(Some(op), true);
    }

    /// Asks for a value in a register, and returns the one that has it.
    fn register(&mut self, value: Value) -> Value {
        if value.index() >= self.is_needed.len() {
            return value;
        }
        let (root, is_widened) = root::<T>(self.function, value);
        self.is_needed[root.index()] = true;
        if is_widened && self.kinds[root.index()] == Kind::Narrow {
            self.kinds[root.index()] = Kind::Wide;
        }
        root
    }

    pub fn read(&mut self, value: Value, mut role: Role) {
        let value = self.register(value);
        if self.is_constant(value) && !self.kinds[value.index()].is_float() {
            role = match role {
                Role::Any => Role::Use,
                Role::LateAny => Role::Late,
                other => other,
            };
        }
        self.operands.push(Operand { value, role });
    }

    /// Whether the value is made where it is needed.
    pub fn is_constant(&self, value: Value) -> bool {
        value.index() < self.is_needed.len() && self.function.is_floating(root::<T>(self.function, value).0)
    }

    pub fn write(&mut self, value: Value, role: Role) {
        self.operands.push(Operand { value, role });
    }

    pub fn def(&mut self, value: Value) {
        self.write(value, Role::Def);
    }

    pub fn clobber(&mut self, reg: Reg) {
        self.write(Value::NONE, Role::Clobber(reg));
    }

    /// A result in a fixed register, if anything wants it.
    pub fn def_if_needed(&mut self, value: Option<Value>, reg: Reg) {
        match value.filter(|&value| self.is_needed(value)) {
            Some(value) => self.write(value, Role::FixedDef(reg)),
            None => self.clobber(reg),
        }
    }

    pub fn temporary(&mut self, kind: Kind) -> Value {
        self.kinds.push(kind);
        Value(self.kinds.len() as u32 - 1)
    }

    pub fn is_needed(&self, value: Value) -> bool {
        self.is_needed[value.index()]
    }

    /// Has the instruction for `node` also give `value`.
    pub fn want_second(&mut self, node: Value, value: Value) {
        self.is_needed[node.index()] = true;
        self.seconds.insert(node, value);
    }

    pub fn second(&self, node: Value) -> Option<Value> {
        self.seconds.get(&node).copied()
    }

    /// Has a node selected though nothing reads its register.
    pub fn keep(&mut self, node: Value) {
        self.is_needed[node.index()] = true;
    }

    pub fn has_one_use(&self, value: Value) -> bool {
        self.uses[value.index()] == 1
    }

    pub fn home(&self, value: Value) -> BlockId {
        self.homes[value.index()]
    }

    /// Whether computing a value here, rather than where it is, runs it no more often.
    pub fn is_near(&self, value: Value) -> bool {
        self.flow.loops.loop_of(self.home(value)) == self.flow.loops.loop_of(self.block)
    }

    /// Whether only the current node uses a value, so that it can do that work too.
    pub fn owns(&self, value: Value) -> bool {
        self.has_one_use(value) && self.is_near(value) && !self.function.is_floating(value)
    }

    /// The address of a load that the current node can do in its place. The way there must have no other user.
    pub fn foldable_load(&self, value: Value) -> Option<Value> {
        let node = &self.function[value];
        let is_current = self.home(value) == self.block && self.epochs[value.index()] == self.epoch;
        (node.op == Op::Load(Order::Plain) && self.has_one_use(value) && is_current).then_some(node.args[0])
    }

    /// Whether nothing that makes code comes after a node in the current block.
    pub fn is_last(&self, value: Value) -> bool {
        let is_silent = |node: Value| matches!(self.function[node].op, Op::Second | Op::Lifetime(..));
        self.function.real_nodes(self.block).rfind(|&node| !is_silent(node)) == Some(value)
    }

    /// Adds what the block passes to the current call or to its return.
    pub fn add_passed(&mut self) {
        let function = self.function;
        for &value in function[self.block].nodes[..self.position].iter().rev() {
            match function[value].op {
                Op::Pass(reg) => self.read(function[value].args[0], Role::Fixed(reg)),
                Op::Call(_) => break,
                _ => {}
            }
        }
    }

    /// Adds the results of the current call.
    pub fn add_results(&mut self) {
        let function = self.function;
        let block = &function[self.block];
        let is_invoke = self.ends_block() && block.exit == Exit::Invoke;
        self.add_received(if is_invoke {
            &function[block.edges[0].target].nodes
        } else {
            &block.nodes[self.position + 1..]
        });
    }

    /// Adds the current call, which is this inline assembly.
    pub fn finish_assembly(&mut self, index: u32, op: T::Op) {
        self.add_passed();
        self.add_results();
        for reg in Reg::members(self.function.assemblies[index as usize].clobbers) {
            if !self.operands.iter().any(|operand| operand.role == Role::FixedDef(reg)) {
                self.clobber(reg);
            }
        }
        self.finish(op);
    }

    /// Whether the current node is its block's last.
    pub fn ends_block(&self) -> bool {
        self.position + 1 == self.function[self.block].nodes.len()
    }

    fn add_received(&mut self, nodes: &[Value]) {
        for &value in nodes {
            let Op::Receive(reg) = self.function[value].op else { break };
            if self.is_needed(value) {
                self.write(value, Role::FixedDef(reg));
            }
        }
    }
}
