//! Matches sums to the addressing mode `base + index * scale + displacement`.

use super::op::{Address, Base, Source};
use super::select::{Rules, S};
use crate::lir::{Function, Op, Ty, Value};
use crate::machine::Role;

/// Leaves room for the offsets of frames and symbols.
const MAX_DISPLACEMENT: i64 = 1 << 28;
const MAX_SYMBOL_OFFSET: i64 = 1 << 23;

#[derive(Clone, Copy)]
pub struct Mode {
    pub base: Option<Value>,
    pub index: Option<(Value, u8)>,
    pub displacement: i64,
}

/// For each value, whether anything needs it but accesses, to which it is an address or a constant away from one.
pub fn find_plain_uses(function: &Function) -> Vec<bool> {
    let mut is_plain = vec![false; function.nodes.len()];
    let mut offsets = Vec::new();
    for block in &function.blocks {
        for &value in &block.nodes {
            let node = &function[value];
            let is_offset = node.op == Op::Add && function.as_constant(node.args[1]).is_some();
            let is_access = matches!(node.op, Op::Load(_) | Op::Store(_) | Op::Rmw(..) | Op::CmpXchg(_));
            offsets.extend(is_offset.then_some(value));
            for arg in node.uses().iter().skip(usize::from(is_offset || is_access)) {
                is_plain[arg.index()] = true;
            }
        }
        for value in block.exit_uses() {
            is_plain[value.index()] = true;
        }
    }
    for offset in offsets {
        is_plain[function[offset].args[0].index()] |= is_plain[offset.index()];
    }
    is_plain
}

impl Rules {
    /// The mode for an access.
    fn access_mode(s: &S<'_>, address: Value) -> Mode {
        let mut mode = Mode { base: Some(address), index: None, displacement: 0 };
        // A pointer that a loop advances is in a register anyway, and its old value should die.
        if !s.target.is_passed[address.index()] || s.home(address) != s.block {
            mode.base = Some(Self::take_offset(s, address, &mut mode));
        }
        let Some(sum) = mode.base.filter(|&it| s.function[it].op == Op::Add && s.is_near(it)) else { return mode };
        let is_local = s.home(sum) == s.block || s.has_one_use(sum) && s.has_one_use(address);
        if is_local && !s.target.has_plain_use[sum.index()] {
            Self::take_sum(s, sum, &mut mode);
        }
        mode
    }

    /// Moves a constant addend into the displacement, and returns the rest.
    pub fn take_offset(s: &S<'_>, value: Value, mode: &mut Mode) -> Value {
        let node = &s.function[value];
        let offset = if node.op == Op::Add { s.function.as_constant(node.args[1]) } else { None };
        match offset.and_then(|offset| offset.checked_add(mode.displacement)) {
            Some(sum) if sum.unsigned_abs() < MAX_DISPLACEMENT as u64 => {
                mode.displacement = sum;
                node.args[0]
            }
            _ => value,
        }
    }

    /// Makes the operands of a sum the base and the index.
    pub fn take_sum(s: &S<'_>, sum: Value, mode: &mut Mode) {
        let [mut base, mut index, _] = s.function[sum].args;
        if s.function.as_constant(index).is_some() {
            return;
        }
        if s.function.is_floating(index) || Self::scaled(s, base).is_some() && Self::scaled(s, index).is_none() {
            std::mem::swap(&mut base, &mut index);
        }
        if s.owns(base) {
            base = Self::take_offset(s, base, mode);
        }
        mode.base = Some(base);
        mode.index = Some(Self::scaled(s, index).unwrap_or((index, 0)));
    }

    fn scaled(s: &S<'_>, value: Value) -> Option<(Value, u8)> {
        let node = &s.function[value];
        let amount = s.function.as_constant(*node.uses().get(1)?).filter(|_| node.op == Op::Shl)?;
        (amount <= 3 && s.is_near(value)).then_some((node.args[0], amount as u8))
    }

    /// Adds the mode's operands.
    pub fn add_mode(s: &mut S<'_>, Mode { base, index, mut displacement }: Mode, role: Role) -> Address {
        let is_absolute = !s.target.is_pic;
        let base = match base.map(|base| (base, s.function[base].op)) {
            None => Base::None,
            Some((_, Op::Frame(area, offset))) => {
                displacement += i64::from(offset);
                Base::Frame(area)
            }
            Some((_, Op::Symbol(symbol, offset)))
                if displacement.abs() < MAX_SYMBOL_OFFSET && (index.is_none() || is_absolute) =>
            {
                displacement += i64::from(offset);
                Base::Symbol(symbol)
            }
            Some((value, _)) => {
                s.read(value, role);
                Base::Register
            }
        };
        if let Some((index, _)) = index {
            s.read(index, role);
        }
        Address { base, scale: index.map(|(_, scale)| scale), displacement: displacement as i32 }
    }

    pub fn address(s: &mut S<'_>, address: Value, role: Role) -> Address {
        Self::add_mode(s, Self::access_mode(s, address), role)
    }

    pub fn immediate(s: &S<'_>, value: Value) -> Option<i32> {
        s.function.as_constant(value).filter(|_| s.function[value].ty.is_int())?.try_into().ok()
    }

    /// The address of a load that an operation of this size can do itself. Vectors would have to be aligned.
    pub fn load_of(s: &S<'_>, value: Value, size: Ty) -> Option<Value> {
        s.foldable_load(value).filter(|_| size != Ty::V128 && s.function[value].ty.bytes() >= size.bytes())
    }

    /// A register or memory. The role is [`Role::Any`] or [`Role::LateAny`].
    pub fn source(s: &mut S<'_>, value: Value, size: Ty, role: Role) -> Source {
        match Self::load_of(s, value, size) {
            Some(address) => {
                Source::Memory(Self::address(s, address, if role == Role::Any { Role::Use } else { Role::Late }))
            }
            None => {
                s.read(value, role);
                Source::Operand
            }
        }
    }

    pub fn register_or_immediate(s: &mut S<'_>, value: Value) -> Source {
        Self::immediate(s, value).map(Source::Immediate).unwrap_or_else(|| {
            s.read(value, Role::Use);
            Source::Operand
        })
    }
}
