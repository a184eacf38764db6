//! The selection rules for integers, memory and control.

use super::address::{Mode, find_plain_uses};
use super::forms::{self, Alu, Form};
use super::op::{Address, Base, Op as X, Source, Test};
use super::{R11, RAX, RCX, RDX, cc, encode};
use crate::lir::{Atomic, Callee, Exit, Function, Op, Order, Overflow, TlsModel, Ty, Value};
use crate::machine::{Kind, Role, Select, Selector};

pub type S<'a> = Selector<'a, Rules>;

pub struct Rules {
    pub is_pic: bool,
    /// For each value; see [`find_plain_uses`].
    pub has_plain_use: Vec<bool>,
    /// For each value, whether it is the argument of an edge.
    pub is_passed: Vec<bool>,
}

impl Rules {
    pub fn new(function: &Function, is_pic: bool) -> Self {
        let mut is_passed = vec![false; function.nodes.len()];
        for arg in function.blocks.iter().flat_map(|block| &block.edges).flat_map(|edge| &edge.args) {
            is_passed[arg.index()] = true;
        }
        Self { is_pic, has_plain_use: find_plain_uses(function), is_passed }
    }
}

/// Narrower integers are computed in 32 bits.
fn size_of(ty: Ty) -> Ty {
    ty.max(Ty::I32)
}

fn alu_of(op: Op) -> Option<&'static Alu> {
    match op {
        Op::Add | Op::Rmw(Atomic::Add, _) | Op::Checked(Overflow::SignedAdd) => Some(forms::ADD),
        Op::Sub | Op::Checked(Overflow::SignedSub) => Some(forms::SUB),
        Op::And | Op::Rmw(Atomic::And, _) => Some(forms::AND),
        Op::Or | Op::Rmw(Atomic::Or, _) => Some(forms::OR),
        Op::Xor | Op::Rmw(Atomic::Xor, _) => Some(forms::XOR),
        _ => None,
    }
}

/// The form that reads a value of this type, and its size. An integer is zero-extended.
pub fn load_form(ty: Ty) -> (&'static Form, Ty) {
    match ty {
        Ty::I8 => (forms::MOVZX_8, Ty::I32),
        Ty::I16 => (forms::MOVZX_16, Ty::I32),
        Ty::F32 => (forms::MOVSS_LOAD, Ty::I32),
        Ty::F64 => (forms::MOVSD_LOAD, Ty::I32),
        Ty::V128 => (forms::MOVUPS_LOAD, Ty::I32),
        _ => (forms::MOV_LOAD, ty),
    }
}

impl Select for Rules {
    type Op = X;

    fn clears_upper_bits(function: &Function, value: Value) -> bool {
        use Op::*;
        let node = &function[value];
        match node.op {
            Load(_) | ZExt => true,
            And if node.ty < Ty::I32 => function.as_constant(node.args[1]).is_some_and(|mask| mask >= 0),
            Add
            | Sub
            | Mul
            | And
            | Or
            | Xor
            | Shl
            | LShr
            | AShr
            | Rotl
            | Rotr
            | Div { .. }
            | Popcount
            | Bswap
            | SExt
            | Select
            | FloatToInt { .. }
            | SignBits(_)
            | Checked(_) => node.ty == Ty::I32,
            _ => false,
        }
    }

    fn select(s: &mut S<'_>, value: Value) {
        let node = s.function[value];
        let [a, b, c] = node.args;
        let size = size_of(node.ty);
        match node.op {
            Op::Add => Self::add(s, value, a, b),
            Op::Sub => Self::subtract(s, value, a, b),
            Op::And => Self::and(s, value, a, b),
            Op::Xor if s.function.as_constant(b) == Some(-1) => Self::tied(s, value, a, X::Unary(forms::NOT, size, 0)),
            Op::Or => Self::alu(s, value, forms::OR, size),
            Op::Xor => Self::alu(s, value, forms::XOR, size),
            Op::Mul => Self::multiply(s, value, a, b),
            Op::Shl | Op::LShr | Op::AShr | Op::Rotl | Op::Rotr => Self::shift(s, value, a, b),
            Op::Div { is_signed } => Self::widening(s, value, if is_signed { forms::IDIV } else { forms::DIV }),
            Op::MulWide { is_signed: true } => Self::widening(s, value, forms::IMUL_WIDE),
            Op::MulWide { is_signed: false } => Self::widening(s, value, forms::MUL_WIDE),
            Op::Checked(kind) => Self::checked(s, value, kind),
            Op::Clz => {
                let position = s.temporary(Kind::Narrow);
                Self::read(s, position, forms::BSR, size, a);
                s.def(value);
                s.read(position, Role::Tied);
                s.finish(X::Alu(forms::XOR, Ty::I32, Source::Immediate(size.bits() as i32 - 1)));
            }
            // An older CPU runs this as `bsf`, which differs only for zero.
            Op::Ctz => Self::read(s, value, forms::TZCNT, size, a),
            Op::Popcount => Self::read(s, value, forms::POPCNT, size, a),
            Op::Bswap => Self::tied(s, value, a, X::Bswap(size)),
            Op::ZExt if matches!(s.function[a].op, Op::Cmp(_) | Op::FCmp(_)) && s.owns(a) => {
                Self::set(s, value, a, true)
            }
            Op::ZExt => Self::zero_extend(s, value, a, s.function[a].ty),
            Op::SExt => {
                let form = [forms::MOVSX_8, forms::MOVSX_16, forms::MOVSX_32][s.function[a].ty as usize];
                Self::read(s, value, form, size, a);
            }
            Op::Cmp(_) | Op::FCmp(_) => Self::set(s, value, value, false),
            Op::Select if node.ty.is_int() => Self::choose(s, value, a, b, c),
            Op::Load(_) => {
                s.def(value);
                let address = Self::address(s, a, Role::Use);
                let (form, size) = load_form(node.ty);
                s.finish(X::Read(form, size, Source::Memory(address)));
            }
            Op::Store(Order::Sequential) => {
                let old = s.temporary(Kind::of(s.function[b].ty));
                Self::exchange(s, old, forms::XCHG, a, b);
            }
            Op::Store(order) => Self::store(s, a, b, order),
            Op::Rmw(atomic, _) => Self::read_modify_write(s, value, atomic),
            Op::CmpXchg(_) => {
                s.read(c, Role::Use);
                let address = Self::address(s, a, Role::Use);
                s.read(b, Role::Fixed(RAX));
                s.def_if_needed(Some(value), RAX);
                s.finish(X::CompareExchange(node.ty, address));
            }
            Op::Fence(Order::Sequential) => s.finish(X::Bytes(encode::MFENCE)),
            Op::Fence(_) => {}
            Op::Prefetch(_, locality) => {
                let forms = [forms::PREFETCH_0, forms::PREFETCH_1, forms::PREFETCH_2, forms::PREFETCH_3];
                let address = Self::address(s, a, Role::Use);
                s.finish(X::Touch(forms[usize::from(locality & 3)], address));
            }
            Op::ThreadLocal(symbol, TlsModel::Dynamic) => {
                s.write(value, Role::FixedDef(RAX));
                s.finish_call(X::ThreadLocal(symbol, TlsModel::Dynamic));
            }
            Op::ThreadLocal(symbol, model) => Self::give(s, value, X::ThreadLocal(symbol, model)),
            Op::Call(site) => Self::call(s, site, a),
            Op::Alloca => {
                s.write(value, Role::EarlyDef);
                s.read(a, Role::Use);
                s.finish(X::Alloca);
            }
            Op::StackSave => Self::give(s, value, X::StackSave),
            Op::StackRestore => {
                s.read(a, Role::Use);
                s.finish(X::StackRestore);
            }
            Op::FrameAddress => Self::give(s, value, X::FrameAddress),
            Op::ReturnAddress => Self::give(s, value, X::ReturnAddress),
            Op::SetGuard | Op::CheckGuard => {
                let guard = s.temporary(Kind::Wide);
                s.write(guard, Role::EarlyDef);
                let address = Self::address(s, a, Role::Use);
                s.finish(X::Guard(address, node.op == Op::CheckGuard));
            }
            Op::Trap => s.finish(X::Bytes(encode::UD2)),
            Op::DebugTrap => s.finish(X::Bytes(encode::INT3)),
            Op::SanitizerTrap(kind) => s.finish(X::SanitizerTrap(kind)),
            Op::Pause => s.finish(X::Bytes(encode::PAUSE)),
            _ => Self::select_float(s, value),
        }
    }

    fn select_exit(s: &mut S<'_>) {
        let function = s.function;
        let operand = function[s.block].operand;
        match function[s.block].exit {
            Exit::Branch => {
                let node = function[operand];
                let (test, code) = match node.op {
                    Op::CheckGuard => (Test::Done, cc::NE),
                    Op::Second if s.has_one_use(operand) && s.is_last(node.args[0]) => {
                        s.keep(node.args[0]);
                        (Test::Done, cc::O)
                    }
                    _ => Self::condition(s, operand),
                };
                s.finish(X::Branch(test, code));
            }
            Exit::Table(_) => {
                for role in [Role::EarlyDef, Role::Def] {
                    let temporary = s.temporary(Kind::Wide);
                    s.write(temporary, role);
                }
                s.read(operand, Role::Use);
                s.finish(X::Table);
            }
            Exit::Indirect(_) => {
                let source = Self::source(s, operand, Ty::I64, Role::Any);
                s.finish(X::Jump(source));
            }
            Exit::Return => {
                s.add_passed();
                s.finish(X::Return);
            }
            _ => {}
        }
    }
}

impl Rules {
    fn give(s: &mut S<'_>, value: Value, op: X) {
        s.def(value);
        s.finish(op);
    }

    pub fn tied(s: &mut S<'_>, value: Value, source: Value, op: X) {
        s.def(value);
        s.read(source, Role::Tied);
        s.finish(op);
    }

    pub fn read(s: &mut S<'_>, value: Value, form: &'static Form, size: Ty, source: Value) {
        s.def(value);
        let source = Self::source(s, source, s.function[source].ty, Role::Any);
        s.finish(X::Read(form, size, source));
    }

    /// Adds the operands of a two-address instruction. If it commutes, the one that is likelier to die here is tied.
    pub fn two_address(s: &mut S<'_>, value: Value, [mut a, mut b]: [Value; 2], size: Ty, commutes: bool) -> Source {
        let fitness = |value: Value| match () {
            _ if s.is_constant(value) => 1,
            _ if Self::load_of(s, value, size).is_some() => 0,
            _ => 2 + u8::from(s.has_one_use(value) && s.is_near(value)) + u8::from(s.is_near(value)),
        };
        if commutes && fitness(b) > fitness(a) {
            std::mem::swap(&mut a, &mut b);
        }
        let may_share = a == b || commutes && !s.is_constant(a) && Self::load_of(s, b, size).is_none();
        s.def(value);
        s.read(a, Role::Tied);
        Self::source(s, b, size, if may_share { Role::Any } else { Role::LateAny })
    }

    fn alu(s: &mut S<'_>, value: Value, alu: &'static Alu, size: Ty) {
        let [a, b, _] = s.function[value].args;
        let source = match Self::immediate(s, b) {
            Some(number) => return Self::tied(s, value, a, X::Alu(alu, size, Source::Immediate(number))),
            None => Self::two_address(s, value, [a, b], size, alu != forms::SUB),
        };
        s.finish(X::Alu(alu, size, source));
    }

    fn lea(s: &mut S<'_>, value: Value, mode: Mode) {
        s.def(value);
        let address = Self::add_mode(s, mode, Role::Use);
        s.finish(X::Lea(size_of(s.function[value].ty), address));
    }

    fn add(s: &mut S<'_>, value: Value, a: Value, b: Value) {
        if Self::with_carry(s, value, forms::ADC, a, b) || Self::with_carry(s, value, forms::ADC, b, a) {
            return;
        }
        let mut mode = Mode { base: None, index: None, displacement: 0 };
        let sum = Self::take_offset(s, value, &mut mode);
        let inner = s.function[sum];
        if inner.op == Op::Add && (sum == value || s.owns(sum)) {
            Self::take_sum(s, sum, &mut mode);
        }
        let is_address = |base: Value| matches!(s.function[base].op, Op::Frame(..));
        let has_load = [a, b].into_iter().any(|side| Self::load_of(s, side, size_of(inner.ty)).is_some());
        if let (Some(base), Some((_, scale))) = (mode.base, mode.index)
            && (scale > 0 || is_address(base) || mode.displacement != 0 && !has_load)
        {
            return Self::lea(s, value, mode);
        }
        Self::alu(s, value, forms::ADD, size_of(s.function[value].ty));
    }

    /// Says whether `bit` is the carry of a comparison.
    fn with_carry(s: &mut S<'_>, value: Value, alu: &'static Alu, other: Value, bit: Value) -> bool {
        let flag = s.function[bit].args[0];
        let is_carry = s.function[bit].op == Op::ZExt
            && s.function[flag].op == Op::Cmp(crate::lir::Cond::ULt)
            && s.function.as_constant(s.function[flag].args[1]) != Some(0);
        if !is_carry || !s.owns(bit) || !s.is_near(flag) {
            return false;
        }
        s.def(value);
        let (test, _) = Self::condition(s, flag);
        s.read(other, Role::Tied);
        s.finish(X::Carry(test, alu, size_of(s.function[value].ty)));
        true
    }

    fn subtract(s: &mut S<'_>, value: Value, a: Value, b: Value) {
        let function = s.function;
        let size = size_of(function[value].ty);
        if function[b].op == Op::Mul {
            let [left, right, _] = function[b].args;
            for (quotient, divisor) in [(left, right), (right, left)] {
                let node = &function[quotient];
                if matches!(node.op, Op::Div { .. }) && node.args[..2] == [a, divisor] && s.second(quotient).is_none() {
                    return s.want_second(quotient, value);
                }
            }
        }
        if function.as_constant(a) == Some(0) {
            Self::tied(s, value, b, X::Unary(forms::NEG, size, 0));
        } else if !Self::with_carry(s, value, forms::SBB, a, b) {
            Self::alu(s, value, forms::SUB, size);
        }
    }

    fn and(s: &mut S<'_>, value: Value, a: Value, b: Value) {
        let ty = s.function[value].ty;
        match s.function.as_constant(b).filter(|&mask| mask >= 0) {
            Some(0xFF) => Self::zero_extend(s, value, a, Ty::I8),
            Some(0xFFFF) => Self::zero_extend(s, value, a, Ty::I16),
            Some(0xFFFF_FFFF) => Self::zero_extend(s, value, a, Ty::I32),
            Some(mask @ ..0xFFFF_FFFF) => {
                Self::tied(s, value, a, X::Alu(forms::AND, Ty::I32, Source::Immediate(mask as i32)))
            }
            _ => Self::alu(s, value, forms::AND, size_of(ty)),
        }
    }

    fn zero_extend(s: &mut S<'_>, value: Value, source: Value, from: Ty) {
        let (form, size) = load_form(from);
        s.def(value);
        let source = Self::source(s, source, from, Role::Any);
        s.finish(X::Read(form, size, source));
    }

    fn multiply(s: &mut S<'_>, value: Value, a: Value, b: Value) {
        let size = size_of(s.function[value].ty);
        match Self::immediate(s, b) {
            Some(factor @ (3 | 5 | 9)) => {
                Self::lea(
                    s,
                    value,
                    Mode { base: Some(a), index: Some((a, (factor - 1).ilog2() as u8)), displacement: 0 },
                );
            }
            Some(factor) => {
                let form = if i8::try_from(factor).is_ok() { forms::IMUL_BYTE } else { forms::IMUL_IMM };
                s.def(value);
                let source = Self::source(s, a, size, Role::Any);
                s.finish(X::ReadWith(form, size, source, factor));
            }
            None => {
                let source = Self::two_address(s, value, [a, b], size, true);
                s.finish(X::Binary(forms::IMUL, size, source));
            }
        }
    }

    fn shift(s: &mut S<'_>, value: Value, a: Value, amount: Value) {
        let node = s.function[value];
        let shift = match node.op {
            Op::Shl => forms::SHL,
            Op::LShr => forms::SHR,
            Op::AShr => forms::SAR,
            Op::Rotl => forms::ROL,
            _ => forms::ROR,
        };
        let count = s.function.as_constant(amount).map(|count| count as u8);
        s.def(value);
        s.read(a, Role::Tied);
        if count.is_none() {
            s.read(amount, Role::Fixed(RCX));
            s.clobber(RCX);
        }
        s.finish(X::Shift(shift, size_of(node.ty), count));
    }

    /// A division or a multiplication that uses both `rax` and `rdx`.
    fn widening(s: &mut S<'_>, value: Value, form: &'static Form) {
        let node = s.function[value];
        let [mut a, mut b, _] = node.args;
        if node.op.is_commutative() && s.is_constant(b) {
            std::mem::swap(&mut a, &mut b);
        }
        let source = Self::source(s, b, node.ty, if node.op.is_commutative() { Role::Any } else { Role::LateAny });
        s.read(a, Role::Fixed(RAX));
        s.write(value, Role::FixedDef(RAX));
        s.def_if_needed(s.second(value).filter(|_| !matches!(node.op, Op::Checked(_))), RDX);
        s.finish(X::Widening(form, node.ty, source));
    }

    fn checked(s: &mut S<'_>, value: Value, kind: Overflow) {
        let node = s.function[value];
        if kind == Overflow::UnsignedMul {
            Self::widening(s, value, forms::MUL_WIDE);
        } else {
            let form = alu_of(node.op).map_or(forms::IMUL, |alu| &alu.load);
            let commutes = node.op.is_commutative();
            let source = Self::two_address(s, value, [node.args[0], node.args[1]], node.ty, commutes);
            s.finish(X::Binary(form, node.ty, source));
        }
        if let Some(flag) = s.second(value) {
            Self::give(s, flag, X::SetOverflow);
        }
    }

    fn set(s: &mut S<'_>, value: Value, flag: Value, is_extended: bool) {
        s.def(value);
        // Its other users compare again, so its loads must stay.
        let (test, code) = Self::condition(s, flag);
        s.finish(X::Set(test, code, is_extended));
    }

    fn choose(s: &mut S<'_>, value: Value, flag: Value, mut yes: Value, mut no: Value) {
        let size = size_of(s.function[value].ty);
        s.def(value);
        let (test, mut code) = Self::condition(s, flag);
        let is_better_tied = s.is_constant(yes) || !s.is_constant(no) && s.owns(yes) && !s.owns(no);
        if code == cc::EQUAL_AND_ORDERED || code < cc::EQUAL_AND_ORDERED && is_better_tied {
            std::mem::swap(&mut yes, &mut no);
            code ^= 1;
        }
        s.read(no, Role::Tied);
        s.read(yes, if s.is_constant(no) || code > cc::G { Role::LateAny } else { Role::Any });
        s.finish(X::Select(test, code, size));
    }

    fn store(s: &mut S<'_>, address: Value, mut value: Value, order: Order) {
        let node = s.function[value];
        if let Some(alu) = alu_of(node.op).filter(|_| {
            order == Order::Plain && s.has_one_use(value) && !matches!(node.op, Op::Rmw(..) | Op::Checked(_))
        }) {
            let [a, b, _] = node.args;
            let sides = [(a, b), (b, a)];
            let mut sides = sides[..1 + usize::from(node.op.is_commutative())].iter();
            if let Some(&(_, other)) = sides.find(|(old, _)| s.foldable_load(*old) == Some(address)) {
                let address = Self::address(s, address, Role::Use);
                let source = Self::register_or_immediate(s, other);
                return s.finish(X::Modify(alu, node.ty, address, source, false));
            }
        }
        let mut ty = node.ty;
        if node.op == Op::Bitcast && ty != Ty::V128 && s.has_one_use(value) {
            value = node.args[0];
            ty = if s.function[value].ty.is_int() {
                ty.as_int()
            } else {
                [Ty::F32, Ty::F64][usize::from(ty.bytes() == 8)]
            };
        }
        let address = Self::address(s, address, Role::Use);
        let bits = s.function.as_constant(value).and_then(|bits| i32::try_from(bits).ok());
        if let Some(bits) = bits {
            return s.finish(X::Store(ty.as_int(), address, Source::Immediate(bits)));
        }
        s.read(value, Role::Use);
        s.finish(X::Store(ty, address, Source::Operand));
    }

    fn exchange(s: &mut S<'_>, old: Value, form: &'static Form, address: Value, new: Value) {
        s.def(old);
        s.read(new, Role::Tied);
        let address = Self::address(s, address, Role::Late);
        s.finish(X::Exchange(form, s.function[new].ty, address));
    }

    fn read_modify_write(s: &mut S<'_>, value: Value, atomic: Atomic) {
        let node = s.function[value];
        let [address, operand, _] = node.args;
        match alu_of(node.op) {
            None => Self::exchange(s, value, forms::XCHG, address, operand),
            Some(alu) if !s.is_needed(value) => {
                let address = Self::address(s, address, Role::Use);
                let source = Self::register_or_immediate(s, operand);
                s.finish(X::Modify(alu, node.ty, address, source, true));
            }
            Some(_) if atomic == Atomic::Add => Self::exchange(s, value, forms::XADD, address, operand),
            Some(alu) => {
                let new = s.temporary(Kind::Wide);
                s.write(new, Role::EarlyDef);
                s.read(operand, Role::Late);
                let address = Self::address(s, address, Role::Late);
                s.write(value, Role::FixedDef(RAX));
                s.finish(X::FetchAnd(alu, node.ty, address));
            }
        }
    }

    fn call(s: &mut S<'_>, site: u32, pointer: Value) {
        let is_tail = s.ends_block() && s.function[s.block].exit == Exit::TailCall;
        let source = match s.function.calls[site as usize].callee {
            Callee::Assembly(index) => return s.finish_assembly(index, X::Call(site, None, false)),
            Callee::Direct(_) => None,
            Callee::Pointer if let Op::Got(symbol) = s.function[pointer].op => {
                Some(Source::Memory(Address { base: Base::Got(symbol), scale: None, displacement: 0 }))
            }
            // The epilogue comes between, and restores all others that may be free.
            Callee::Pointer if is_tail => {
                s.read(pointer, Role::Fixed(R11));
                Some(Source::Operand)
            }
            Callee::Pointer => Some(Self::source(s, pointer, Ty::I64, Role::Any)),
        };
        s.add_passed();
        if is_tail {
            return s.finish(X::Call(site, source, true));
        }
        s.add_results();
        s.finish_call(X::Call(site, source, false));
    }
}
