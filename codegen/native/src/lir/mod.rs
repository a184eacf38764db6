//! The low-level IR (LIR): SSA over the types that registers hold, and the same for every target.
//!
//! Aggregates, wide integers, address arithmetic and calling conventions are gone by the time that code is in this
//! form. Blocks have parameters in place of phis, and each edge carries the arguments for them, so an edge can be moved
//! without touching its target. Constants and addresses *float*: they are in no block, and are made where needed.
//!
//! An integer narrower than its register leaves the upper bits undefined. One whose width is no [`Ty`], such as `i1`
//! or `i24`, is zero-extended to the next that is.

mod builder;
mod debug;
mod flow;
mod fold;
mod fold_compare;
mod fold_divide;
mod fold_float;
mod op;

pub use builder::{Builder, low_bits};
pub use debug::{DebugOperand, DebugRecord, Fragment};
pub use flow::Flow;
pub use ingot_bitcode::ir::BlockId;
pub use op::{Area, Atomic, Cond, Effect, FloatCond, Op, Order, Overflow, Rounding, TlsModel, Ty, VectorOp};

use crate::assembly::Assembly;
use crate::elf::SymbolId;
use ingot_bitcode::ir::{Cfg, LocationId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

/// A node, and its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

impl Value {
    pub const NONE: Self = Self(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_some(self) -> bool {
        self != Self::NONE
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub ty: Ty,
    /// An integer is less than two to this power, read as unsigned.
    pub bits: u8,
    /// Padded with [`Value::NONE`].
    pub args: [Value; 3],
    pub location: Option<LocationId>,
}

impl Node {
    /// The values that it needs. A debug record needs none.
    #[inline]
    pub fn uses(&self) -> &[Value] {
        if matches!(self.op, Op::Debug(_)) {
            return &[];
        }
        let count = self.args.iter().take_while(|arg| arg.is_some()).count();
        &self.args[..count]
    }
}

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Debug)]
pub struct Edge {
    pub target: BlockId,
    pub args: Values,
    /// Its share of the block's runs is its share of the weights.
    pub weight: f32,
}

impl Edge {
    pub fn to(target: BlockId) -> Self {
        Self { target, args: Values::new(), weight: 1.0 }
    }

    pub fn with(target: BlockId, args: &[Value]) -> Self {
        Self { target, args: args.into(), weight: 1.0 }
    }

    #[must_use]
    pub fn weighing(self, weight: f32) -> Self {
        Self { weight, ..self }
    }
}

/// How a block ends.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Exit {
    #[default]
    Unreachable,
    Jump,
    /// Takes the first edge if the operand is 1, and the second if it is 0.
    Branch,
    /// The default edge comes first. Each case has its value, zero-extended, and the position of its edge.
    Switch(Vec<(u64, u32)>),
    /// The position of the edge for each value of the operand.
    Table(Vec<u32>),
    /// Jumps to the operand, which is the address of one of these labels. There is one for each edge.
    Indirect(Vec<SymbolId>),
    /// The last node is a call, which returns along the first edge or unwinds along the second. Both targets have no
    /// other predecessor, and start by receiving the results.
    Invoke,
    /// Returns what the block passes after its last call.
    Return,
    /// The last node is a call, which takes the place of this function.
    TailCall,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub params: Values,
    pub nodes: Vec<Value>,
    pub exit: Exit,
    /// What the exit decides by, if anything.
    pub operand: Value,
    pub edges: SmallVec<[Edge; 2]>,
    pub location: Option<LocationId>,
    /// The source or a profile gave the weights of the edges.
    pub has_stated_weights: bool,
    /// It makes a cold call, or unwinding leads to it.
    pub is_cold: bool,
}

impl Default for Block {
    fn default() -> Self {
        Self {
            params: Values::new(),
            nodes: Vec::new(),
            exit: Exit::Unreachable,
            operand: Value::NONE,
            edges: SmallVec::new(),
            location: None,
            has_stated_weights: false,
            is_cold: false,
        }
    }
}

impl Block {
    pub fn jump(&mut self, edge: Edge) {
        self.set_exit(Exit::Jump, Value::NONE, [edge]);
    }

    pub fn set_exit(&mut self, exit: Exit, operand: Value, edges: impl IntoIterator<Item = Edge>) {
        self.exit = exit;
        self.operand = operand;
        self.edges = edges.into_iter().collect();
    }

    /// The values that its exit and its edges need.
    pub fn exit_uses(&self) -> impl Iterator<Item = Value> {
        let args = self.edges.iter().flat_map(|edge| edge.args.iter().copied());
        args.chain(self.operand.is_some().then_some(self.operand))
    }

    pub fn exit_uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let args = self.edges.iter_mut().flat_map(|edge| edge.args.iter_mut());
        args.chain(self.operand.is_some().then_some(&mut self.operand))
    }

    /// Takes over how another block ends. That one is left without an exit.
    pub fn take_exit(&mut self, other: &mut Self) {
        self.exit = std::mem::take(&mut other.exit);
        self.operand = std::mem::replace(&mut other.operand, Value::NONE);
        self.edges = std::mem::take(&mut other.edges);
        self.location = other.location;
        self.has_stated_weights = other.has_stated_weights;
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Callee {
    Direct(SymbolId),
    /// The call's operand.
    Pointer,
    /// A position in the function's list of inline assembly. It leaves alone the registers that it does not name.
    Assembly(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct CallSite {
    pub callee: Callee,
    pub tail: Tail,
    pub may_unwind: bool,
    pub returns_twice: bool,
    /// For an invoke, the landing pad's entry in the function's table of actions.
    pub action: u32,
}

/// Whether a call just before a return may become a jump.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tail {
    Never,
    /// If the function has nothing in its frame that the callee could reach.
    Perhaps,
    Allowed,
    Must,
}

/// An object in the frame.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub size: u32,
    pub align: u32,
    pub risk: Risk,
}

/// How likely an object is to be overrun. The riskiest lie next to the stack protector's guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// The back end's own.
    None,
    Scalar,
    Array,
    /// An array that is large enough for `-fstack-protector`.
    Buffer,
    Guard,
}

#[derive(Default)]
pub struct Function {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub calls: Vec<CallSite>,
    pub assemblies: Vec<Assembly>,
    pub slots: Vec<Slot>,
    pub vectors: Vec<u128>,
    pub debug_records: Vec<DebugRecord>,
    /// The bytes that its calls need for arguments on the stack.
    pub outgoing_size: u32,
    pub has_dynamic_alloca: bool,
    /// Something asks for the frame's address.
    pub needs_frame_pointer: bool,
    /// A callee may be given an address among the incoming arguments.
    pub exposes_arguments: bool,
    /// Some call must not be merged with another.
    pub keeps_calls_apart: bool,
    /// Size matters more than speed.
    pub is_small: bool,
    /// Some loop is the remainder of a vectorized one, or must stay scalar.
    pub forbids_vectorizing: bool,
    /// Some floating-point sum must keep its order. Equal nodes are merged, so one node cannot say this for itself.
    pub has_strict_sum: bool,
    floating: FxHashMap<(Op, Ty), Value>,
}

impl Index<Value> for Function {
    type Output = Node;

    #[inline]
    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    #[inline]
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Function {
    #[inline]
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}

impl Function {
    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId::new(self.blocks.len() - 1)
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len()).map(BlockId::new)
    }

    pub fn cfg(&self) -> Cfg {
        Cfg::of_graph(self.blocks.len(), |block| self[block].edges.iter().map(|edge| edge.target))
    }

    /// Makes a node that is in no block yet.
    pub fn create(&mut self, op: Op, ty: Ty, args: &[Value]) -> Value {
        let mut node = Node { op, ty, bits: ty.bits() as u8, args: [Value::NONE; 3], location: None };
        node.args[..args.len()].copy_from_slice(args);
        self.nodes.push(node);
        Value(self.nodes.len() as u32 - 1)
    }

    pub fn add_param(&mut self, block: BlockId, ty: Ty) -> Value {
        let param = self.create(Op::Param, ty, &[]);
        self[block].params.push(param);
        param
    }

    pub fn add_slot(&mut self, size: u32, align: u32, risk: Risk) -> Value {
        self.slots.push(Slot { size, align, risk });
        self.floating(Op::Frame(Area::Slot(self.slots.len() as u32 - 1), 0), Ty::I64)
    }

    /// The one node for a constant or an address.
    pub fn floating(&mut self, op: Op, ty: Ty) -> Value {
        if let Some(&known) = self.floating.get(&(op, ty)) {
            return known;
        }
        let value = self.create(op, ty, &[]);
        if let Op::Const(number) = op {
            self[value].bits = 64 - ty.unsigned(number).leading_zeros() as u8;
        }
        self.floating.insert((op, ty), value);
        value
    }

    /// An integer, or the bits of a floating-point number.
    pub fn constant(&mut self, ty: Ty, number: i64) -> Value {
        self.floating(Op::Const(ty.signed(number)), ty)
    }

    pub fn vector(&mut self, bits: u128) -> Value {
        let known = self.vectors.iter().rev().take(64).position(|&known| known == bits);
        if known.is_none() {
            self.vectors.push(bits);
        }
        let index = self.vectors.len() - 1 - known.unwrap_or(0);
        self.floating(Op::Vector(index as u32), Ty::V128)
    }

    /// Sign-extended.
    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<i64> {
        if let Op::Const(number) = self[value].op { Some(number) } else { None }
    }

    pub fn as_vector(&self, value: Value) -> Option<u128> {
        if let Op::Vector(index) = self[value].op { Some(self.vectors[index as usize]) } else { None }
    }

    #[inline]
    pub fn is_floating(&self, value: Value) -> bool {
        self[value].op.effect() == Effect::Floating
    }

    /// An address as another one and a constant distance from it. A floating one has no base but its kind.
    pub fn split_address(&self, address: Value) -> (Op, Value, i64) {
        let node = &self[address];
        match node.op {
            Op::Frame(area, offset) => (Op::Frame(area, 0), Value::NONE, offset.into()),
            Op::Symbol(symbol, offset) => (Op::Symbol(symbol, 0), Value::NONE, offset.into()),
            Op::Add if let Some(offset) = self.as_constant(node.args[1]) => (Op::Add, node.args[0], offset),
            _ => (Op::Add, address, 0),
        }
    }

    /// Notes that all uses of `old` are to be given `new`. The caller takes it out of its block.
    pub fn replace(&mut self, old: Value, new: Value) {
        self[old].op = Op::Alias;
        self[old].args = [new, Value::NONE, Value::NONE];
    }

    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while value.is_some() && self[value].op == Op::Alias {
            value = self[value].args[0];
        }
        value
    }

    /// Brings one node's arguments up to date.
    #[inline]
    pub fn resolve_args(&mut self, value: Value) {
        self[value].args = self[value].args.map(|arg| self.resolve(arg));
    }

    pub fn resolve_exit(&mut self, block: BlockId) {
        let nodes = &self.nodes;
        for value in self.blocks[block.index()].exit_uses_mut() {
            while nodes[value.index()].op == Op::Alias {
                *value = nodes[value.index()].args[0];
            }
        }
    }

    /// Applies all replacements.
    pub fn resolve_all(&mut self) {
        for index in 0..self.nodes.len() {
            self.resolve_args(Value(index as u32));
        }
        for block in self.block_ids() {
            self.resolve_exit(block);
        }
    }

    /// A block's nodes without its debug records, which must never decide anything.
    pub fn real_nodes(&self, block: BlockId) -> impl DoubleEndedIterator<Item = Value> {
        self[block].nodes.iter().copied().filter(|&value| !matches!(self[value].op, Op::Debug(_)))
    }

    /// How often each value is used.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.nodes.len()];
        for block in &self.blocks {
            for &value in &block.nodes {
                for used in self[value].uses() {
                    counts[used.index()] += 1;
                }
            }
            for used in block.exit_uses() {
                counts[used.index()] += 1;
            }
        }
        counts
    }

    /// The block that defines each value. A floating one counts as the entry's.
    pub fn homes(&self) -> Vec<BlockId> {
        let mut homes = vec![BlockId::ENTRY; self.nodes.len()];
        for block in self.block_ids() {
            for value in self[block].params.iter().chain(&self[block].nodes) {
                homes[value.index()] = block;
            }
        }
        homes
    }

    pub fn calls_twice_returning(&self) -> bool {
        self.calls.iter().any(|call| call.returns_twice)
    }
}
