//! Appends nodes to a block. Each is first folded, and reused if an equal one dominates it.

use super::{BlockId, Cond, Edge, Effect, Exit, Function, Node, Op, Order, Ty, Value};
use ingot_bitcode::ir::{Dominators, LocationId};
use rustc_hash::FxHashMap;
use std::ops::{Deref, DerefMut};

type Expression = (Op, Ty, [Value; 3]);

pub struct Builder<'a> {
    pub function: &'a mut Function,
    pub block: BlockId,
    pub location: Option<LocationId>,
    /// Given if blocks are filled in a preorder walk of this tree.
    dominators: Option<&'a Dominators>,
    /// The latest instance of each. In a preorder walk, no earlier one can dominate what that does not.
    expressions: FxHashMap<Expression, (Value, BlockId)>,
}

impl Deref for Builder<'_> {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        self.function
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Function {
        self.function
    }
}

impl<'a> Builder<'a> {
    pub fn new(function: &'a mut Function, block: BlockId) -> Self {
        Self { function, block, location: None, dominators: None, expressions: FxHashMap::default() }
    }

    /// One that numbers values.
    pub fn with_dominators(function: &'a mut Function, dominators: &'a Dominators) -> Self {
        let expressions = FxHashMap::with_capacity_and_hasher(function.nodes.len() / 2, Default::default());
        Self { dominators: Some(dominators), expressions, ..Self::new(function, BlockId::ENTRY) }
    }

    pub fn add(&mut self, op: Op, ty: Ty, args: &[Value]) -> Value {
        let mut node = Node { op, ty, bits: ty.bits() as u8, args: [Value::NONE; 3], location: self.location };
        node.args[..args.len()].copy_from_slice(args);
        if let Some(equal) = self.find_equal(&mut node) {
            return equal;
        }
        self.function.nodes.push(node);
        let value = Value(self.function.nodes.len() as u32 - 1);
        self.append(value);
        value
    }

    /// Puts back a node that was taken out of its block, or replaces it by an equal value.
    pub fn add_again(&mut self, value: Value) {
        let mut node = self.function[value];
        self.location = node.location;
        match self.find_equal(&mut node) {
            Some(equal) => self.function.replace(value, equal),
            None => {
                self.function[value] = node;
                self.append(value);
            }
        }
    }

    fn is_reusable(op: Op) -> bool {
        op.effect() == Effect::Pure || matches!(op, Op::Div { .. } | Op::Second | Op::ThreadLocal(..))
    }

    fn find_equal(&mut self, node: &mut Node) -> Option<Value> {
        if !Self::is_reusable(node.op) {
            return None;
        }
        if let Some(equal) = self.fold(node) {
            return Some(equal);
        }
        node.bits = node.bits.min(self.significant_bits(node));
        let dominators = self.dominators?;
        let &(earlier, block) = self.expressions.get(&(node.op, node.ty, node.args))?;
        dominators.dominates(block, self.block).then_some(earlier)
    }

    fn append(&mut self, value: Value) {
        let node = &self.function[value];
        if self.dominators.is_some() && Self::is_reusable(node.op) {
            self.expressions.insert((node.op, node.ty, node.args), (value, self.block));
        }
        self.function[self.block].nodes.push(value);
    }

    fn significant_bits(&self, node: &Node) -> u8 {
        let bits = |index: usize| self.function[node.args[index]].bits;
        let amount = || self.as_constant(node.args[1]).map(|amount| amount as u8);
        let all = node.ty.bits() as u8;
        let bound = match node.op {
            Op::Cmp(_) | Op::FCmp(_) => 1,
            Op::And => bits(0).min(bits(1)),
            Op::Or | Op::Xor => bits(0).max(bits(1)),
            Op::Add => bits(0).max(bits(1)) + 1,
            Op::Mul => bits(0) + bits(1),
            Op::Shl => amount().map_or(all, |amount| bits(0) + amount),
            Op::LShr => bits(0).saturating_sub(amount().unwrap_or(0)),
            Op::ZExt | Op::Trunc | Op::Div { is_signed: false } => bits(0),
            Op::Select if node.ty.is_int() => bits(1).max(bits(2)),
            Op::Popcount => 7,
            Op::SignBits(lane) => (16 / lane.bytes()) as u8,
            Op::Second if matches!(self.function[node.args[0]].op, Op::Checked(_)) => 1,
            _ => all,
        };
        bound.min(all)
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.function[value].ty
    }

    pub fn unary(&mut self, op: Op, value: Value) -> Value {
        self.add(op, self.ty(value), &[value])
    }

    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.add(op, self.ty(left), &[left, right])
    }

    /// With a constant on the right.
    pub fn immediate(&mut self, op: Op, left: Value, right: i64) -> Value {
        let ty = self.ty(left);
        let right = self.constant(ty, right);
        self.add(op, ty, &[left, right])
    }

    pub fn negate(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        let zero = self.constant(ty, 0);
        self.binary(Op::Sub, zero, value)
    }

    pub fn compare(&mut self, cond: Cond, left: Value, right: Value) -> Value {
        self.add(Op::Cmp(cond), Ty::I8, &[left, right])
    }

    pub fn compare_with(&mut self, cond: Cond, left: Value, right: i64) -> Value {
        let ty = self.ty(left);
        let right = self.constant(ty, right);
        self.compare(cond, left, right)
    }

    /// The opposite of 0 or 1.
    pub fn invert(&mut self, flag: Value) -> Value {
        self.immediate(Op::Xor, flag, 1)
    }

    pub fn select(&mut self, flag: Value, yes: Value, no: Value) -> Value {
        self.add(Op::Select, self.ty(yes), &[flag, yes, no])
    }

    pub fn zero_extend(&mut self, value: Value, ty: Ty) -> Value {
        self.resize(value, ty, false)
    }

    /// Extends or truncates an integer.
    pub fn resize(&mut self, value: Value, ty: Ty, is_signed: bool) -> Value {
        match self.ty(value).cmp(&ty) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.add(Op::Trunc, ty, &[value]),
            std::cmp::Ordering::Less => self.add(if is_signed { Op::SExt } else { Op::ZExt }, ty, &[value]),
        }
    }

    /// The low bits of any value, as any type. An integer that grows is zero-extended.
    pub fn reinterpret(&mut self, value: Value, ty: Ty) -> Value {
        let from = self.ty(value);
        if from.is_int() && ty.is_int() {
            return self.zero_extend(value, ty);
        }
        if from == ty {
            return value;
        }
        let is_direct = |a: Ty, b: Ty| a == Ty::V128 && b >= Ty::I32 || a.bytes() == b.bytes();
        if is_direct(from, ty) || is_direct(ty, from) {
            return self.add(Op::Bitcast, ty, &[value]);
        }
        let between = match from {
            Ty::F32 | Ty::F64 => from.as_int(),
            _ if matches!(ty, Ty::F32 | Ty::F64) => ty.as_int(),
            _ => Ty::I32,
        };
        let between = self.reinterpret(value, between);
        self.reinterpret(between, ty)
    }

    /// A logical shift to the right by a constant, of an integer of any type.
    pub fn shift_down(&mut self, value: Value, amount: u32) -> Value {
        if amount == 0 {
            return value;
        }
        let ty = self.ty(value);
        let wide = self.zero_extend(value, ty.max(Ty::I32));
        let shifted = self.immediate(Op::LShr, wide, amount.into());
        self.zero_extend(shifted, ty)
    }

    /// Clears all but the low bits.
    pub fn mask(&mut self, value: Value, bits: u32) -> Value {
        self.immediate(Op::And, value, low_bits(bits))
    }

    pub fn offset(&mut self, address: Value, offset: impl Into<i64>) -> Value {
        self.immediate(Op::Add, address, offset.into())
    }

    pub fn load(&mut self, ty: Ty, address: Value, offset: u32) -> Value {
        let address = self.offset(address, offset);
        self.add(Op::Load(Order::Plain), ty, &[address])
    }

    pub fn store(&mut self, address: Value, offset: u32, value: Value) {
        let address = self.offset(address, offset);
        self.add(Op::Store(Order::Plain), Ty::Void, &[address, value]);
    }

    /// A value whose bytes are all the same.
    pub fn repeated_byte(&mut self, ty: Ty, byte: u8) -> Value {
        match ty {
            Ty::V128 => self.vector(u128::from_le_bytes([byte; 16])),
            _ => self.constant(ty, i64::from_le_bytes([byte; 8])),
        }
    }

    pub fn end(&mut self, exit: Exit, operand: Value, edges: impl IntoIterator<Item = Edge>) {
        let block = &mut self.function[self.block];
        block.set_exit(exit, operand, edges);
        block.location = self.location;
    }

    pub fn jump(&mut self, edge: Edge) {
        self.end(Exit::Jump, Value::NONE, [edge]);
    }

    pub fn branch(&mut self, flag: Value, yes: Edge, no: Edge) {
        self.end(Exit::Branch, flag, [yes, no]);
    }
}

/// A mask of up to 64 bits.
pub fn low_bits(count: u32) -> i64 {
    if count >= 64 { -1 } else { ((1u64 << count) - 1) as i64 }
}
