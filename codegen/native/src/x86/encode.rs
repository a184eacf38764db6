//! Turns a form and its operands into bytes. The few instructions without a ModRM byte are here too.

use super::forms::{self, Alu, Extra, Field, Form, Rm};
use super::{RAX, RBP, RSP, cc};
use crate::elf::SymbolId;
use crate::lir::Ty;
use crate::machine::{Branches, Code, Reg};

pub const RET: &[u8] = &[0xC3];
pub const UD2: &[u8] = &[0x0F, 0x0B];
pub const INT3: &[u8] = &[0xCC];
pub const PAUSE: &[u8] = &[0xF3, 0x90];
pub const MFENCE: &[u8] = &[0x0F, 0xAE, 0xF0];
pub const ENDBR64: &[u8] = &[0xF3, 0x0F, 0x1E, 0xFA];
pub const CDQ: &[u8] = &[0x99];
pub const CQO: &[u8] = &[0x48, 0x99];
/// `ud1 eax, [eax + N]`, before its N.
pub const UD1: &[u8] = &[0x67, 0x0F, 0xB9, 0x40];
pub const LOCK: u8 = 0xF0;
pub const NOTRACK: u8 = 0x3E;
pub const CALL: u8 = 0xE8;
pub const JUMP: u8 = 0xE9;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mem {
    pub base: Option<Reg>,
    /// With the logarithm of its factor.
    pub index: Option<(Reg, u8)>,
    pub displacement: i32,
    /// With the kind of relocation.
    pub symbol: Option<(SymbolId, u32)>,
    /// It counts from the end of the instruction, and has no register.
    pub is_relative: bool,
    /// It counts from the thread pointer.
    pub is_thread_local: bool,
}

impl Mem {
    pub fn at(base: Reg, displacement: i32) -> Self {
        Self { base: Some(base), displacement, ..Self::default() }
    }

    pub fn relative(symbol: SymbolId, kind: u32, displacement: i32) -> Self {
        Self { symbol: Some((symbol, kind)), displacement, is_relative: true, ..Self::default() }
    }

    pub fn thread(displacement: i32) -> Self {
        Self { displacement, is_thread_local: true, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arg {
    Reg(Reg),
    Mem(Mem),
}

impl From<Reg> for Arg {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

impl From<Mem> for Arg {
    fn from(mem: Mem) -> Self {
        Self::Mem(mem)
    }
}

/// For a form with a register in its field, and no immediate.
pub fn binary(code: &mut Code, form: &Form, size: Ty, reg: Reg, rm: impl Into<Arg>) {
    encode(code, form, size, reg, rm.into(), 0);
}

/// For a form with a digit in its field.
pub fn unary(code: &mut Code, form: &Form, size: Ty, rm: impl Into<Arg>, immediate: i32) {
    encode(code, form, size, RAX, rm.into(), immediate);
}

pub fn encode(code: &mut Code, form: &Form, size: Ty, reg: Reg, rm: Arg, immediate: i32) {
    debug_assert!(form.sizes.contains(&size), "{} has no form for {size:?}", form.name);
    let field = if let Field::Digit(digit) = form.field { digit } else { reg.number() };
    let (base, index) = match rm {
        Arg::Reg(reg) => (reg.number(), 0),
        Arg::Mem(mem) => (mem.base.map_or(0, Reg::number), mem.index.map_or(0, |(reg, _)| reg.number())),
    };
    let is_byte_rm = form.rm == Rm::Sized(Ty::I8) || form.rm == Rm::Int && size == Ty::I8;
    // Without a prefix, these numbers would name the second bytes of the first four registers.
    let needs_prefix = size == Ty::I8 && form.field == Field::Int && field >= 4
        || is_byte_rm && matches!(rm, Arg::Reg(_)) && base >= 4;
    let rex = u8::from(size == Ty::I64) << 3 | field >> 3 << 2 | index >> 3 << 1 | base >> 3;
    let bytes = &mut code.bytes;
    if matches!(rm, Arg::Mem(mem) if mem.is_thread_local) {
        bytes.push(0x64);
    }
    if size == Ty::I16 {
        bytes.push(0x66);
    }
    if form.prefix != 0 {
        bytes.push(form.prefix);
    }
    if rex != 0 || needs_prefix {
        bytes.push(0x40 | rex);
    }
    for (position, &byte) in form.opcode.iter().enumerate() {
        bytes.push(byte - u8::from(size == Ty::I8 && position + 1 == form.opcode.len()));
    }
    let length = match form.extra {
        Extra::Byte => 1,
        Extra::Immediate => size.bytes().min(4) as usize,
        _ => 0,
    };
    match rm {
        Arg::Reg(_) => bytes.push(0xC0 | (field & 7) << 3 | base & 7),
        Arg::Mem(mem) => address(code, field, mem, length),
    }
    code.bytes.extend_from_slice(&immediate.to_le_bytes()[..length]);
    code.finish_instruction();
}

/// `trailing` is the number of bytes that follow the displacement.
fn address(code: &mut Code, field: u8, mem: Mem, trailing: usize) {
    let field = (field & 7) << 3;
    let index = mem.index.map(|(reg, scale)| scale << 6 | (reg.number() & 7) << 3);
    let no_index = RSP.number() << 3;
    let length = match mem.base.map(|base| base.number() & 7) {
        None if mem.is_relative => {
            code.bytes.push(field | RBP.number());
            4
        }
        None => {
            code.bytes.extend([field | RSP.number(), index.unwrap_or(no_index) | RBP.number()]);
            4
        }
        Some(base) => {
            let (mode, length) = match mem.displacement {
                _ if mem.symbol.is_some() => (0x80, 4),
                0 if base != RBP.number() => (0, 0),
                -128..=127 => (0x40, 1),
                _ => (0x80, 4),
            };
            if index.is_some() || base == RSP.number() {
                code.bytes.extend([mode | field | RSP.number(), index.unwrap_or(no_index) | base]);
            } else {
                code.bytes.push(mode | field | base);
            }
            length
        }
    };
    let mut displacement = mem.displacement;
    if let Some((symbol, kind)) = mem.symbol {
        let to_end = if mem.is_relative { 4 + trailing as i32 } else { 0 };
        code.fix_up(kind, symbol, std::mem::take(&mut displacement) - to_end);
    }
    code.bytes.extend_from_slice(&displacement.to_le_bytes()[..length]);
}

/// The shortest form of an operation with an immediate.
pub fn with_immediate(code: &mut Code, alu: &Alu, size: Ty, rm: Arg, immediate: i32) {
    if size != Ty::I8 && i8::try_from(immediate).is_ok() {
        unary(code, &alu.byte, size, rm, immediate);
    } else if rm == Arg::Reg(RAX) {
        with_accumulator(code, alu.accumulator, size, immediate);
    } else {
        unary(code, &alu.immediate, size, rm, immediate);
    }
}

pub fn test_immediate(code: &mut Code, size: Ty, rm: Arg, immediate: i32) {
    match rm {
        Arg::Reg(RAX) => with_accumulator(code, 0xA9, size, immediate),
        _ => unary(code, forms::TEST_IMM, size, rm, immediate),
    }
}

fn with_accumulator(code: &mut Code, opcode: u8, size: Ty, immediate: i32) {
    match size {
        Ty::I16 => code.bytes.push(0x66),
        Ty::I64 => code.bytes.push(0x48),
        _ => {}
    }
    code.bytes.push(opcode - u8::from(size == Ty::I8));
    code.instruction(&immediate.to_le_bytes()[..size.bytes().min(4) as usize]);
}

/// Starts an instruction whose last opcode byte holds a register.
fn with_register(code: &mut Code, opcode: &[u8], size: Ty, reg: Reg) {
    let rex = u8::from(size == Ty::I64) << 3 | reg.number() >> 3;
    if rex != 0 {
        code.bytes.push(0x40 | rex);
    }
    code.bytes.extend_from_slice(opcode);
    let last = code.bytes.len() - 1;
    code.bytes[last] += reg.number() & 7;
}

pub fn push(code: &mut Code, reg: Reg) {
    with_register(code, &[0x50], Ty::I32, reg);
    code.finish_instruction();
}

pub fn pop(code: &mut Code, reg: Reg) {
    with_register(code, &[0x58], Ty::I32, reg);
    code.finish_instruction();
}

pub fn bswap(code: &mut Code, size: Ty, reg: Reg) {
    with_register(code, &[0x0F, 0xC8], size, reg);
    code.finish_instruction();
}

/// Sets all 64 bits, and leaves the flags alone.
pub fn load_number(code: &mut Code, reg: Reg, number: i64) {
    if let Ok(number) = u32::try_from(number) {
        with_register(code, &[0xB8], Ty::I32, reg);
        code.instruction(&number.to_le_bytes());
    } else if let Ok(number) = i32::try_from(number) {
        unary(code, forms::MOV_IMM, Ty::I64, reg, number);
    } else {
        with_register(code, &[0xB8], Ty::I64, reg);
        code.instruction(&number.to_le_bytes());
    }
}

/// Leaves the rest of the register, and the flags, as they are.
pub fn load_byte(code: &mut Code, reg: Reg, byte: u8) {
    if (4..8).contains(&reg.number()) {
        code.bytes.push(0x40);
    }
    with_register(code, &[0xB0], Ty::I32, reg);
    code.instruction(&[byte]);
}

/// For an address below 4 GiB.
pub fn load_address(code: &mut Code, reg: Reg, symbol: SymbolId, offset: i32) {
    with_register(code, &[0xB8], Ty::I32, reg);
    code.fix_up(object::elf::R_X86_64_32, symbol, offset);
    code.instruction(&[0; 4]);
}

/// A call or a jump.
pub fn to_symbol(code: &mut Code, opcode: u8, symbol: SymbolId) {
    code.bytes.push(opcode);
    code.fix_up(object::elf::R_X86_64_PLT32, symbol, -4);
    code.instruction(&[0; 4]);
}

/// `vfmadd231`: adds a product to `sum`.
pub fn fused_multiply_add(code: &mut Code, ty: Ty, sum: Reg, left: Reg, right: Reg) {
    let extensions = !(sum.number() >> 3 << 7 | right.number() >> 3 << 5) & 0xE0;
    let third = u8::from(ty == Ty::F64) << 7 | (!left.number() & 15) << 3;
    code.instruction(&[0xC4, extensions | 2, third | 1, 0xB9, 0xC0 | (sum.number() & 7) << 3 | right.number() & 7]);
}

/// A jump within one macro-instruction. The distance counts from its end.
pub fn short_jump(code: &mut Code, condition: u8, distance: i8) {
    code.instruction(&[0x70 + condition, distance as u8]);
}

pub const BRANCHES: Branches =
    Branches { invert: |condition| condition ^ 1, size, reaches, encode: jump, pad, trap: INT3 };

fn size(condition: Option<u32>, is_long: bool) -> u32 {
    let (short, long) = match condition.map(|condition| condition as u8) {
        None => (2, 5),
        Some(cc::EQUAL_AND_ORDERED) => (4, 8),
        Some(cc::UNEQUAL_OR_UNORDERED) => (4, 12),
        Some(_) => (2, 6),
    };
    if is_long { long } else { short }
}

fn reaches(condition: Option<u32>, distance: i64) -> bool {
    [2, size(condition, false)].into_iter().all(|end| i8::try_from(distance - i64::from(end)).is_ok())
}

fn jump(bytes: &mut Vec<u8>, condition: Option<u32>, is_long: bool, distance: i64) {
    let one = |code: u8| Some(u32::from(code));
    let single = size(one(cc::E), is_long);
    match condition.map(|condition| condition as u8) {
        Some(cc::EQUAL_AND_ORDERED) => {
            bytes.extend([0x70 + cc::NE, single as u8]);
            return jump(bytes, one(cc::NP), is_long, distance - 2);
        }
        Some(cc::UNEQUAL_OR_UNORDERED) => {
            jump(bytes, one(cc::NE), is_long, distance);
            return jump(bytes, one(cc::P), is_long, distance - i64::from(single));
        }
        None => bytes.push(if is_long { JUMP } else { 0xEB }),
        Some(code) if is_long => bytes.extend([0x0F, 0x80 + code]),
        Some(code) => bytes.push(0x70 + code),
    }
    let rest = distance - i64::from(size(condition, is_long));
    bytes.extend_from_slice(&rest.to_le_bytes()[..if is_long { 4 } else { 1 }]);
}

/// One instruction that does nothing, of up to ten bytes.
fn pad(bytes: &mut Vec<u8>, length: u32) {
    const NOPS: [&[u8]; 10] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0F, 0x1F, 0x00],
        &[0x0F, 0x1F, 0x40, 0x00],
        &[0x0F, 0x1F, 0x44, 0x00, 0x00],
        &[0x66, 0x0F, 0x1F, 0x44, 0x00, 0x00],
        &[0x0F, 0x1F, 0x80, 0x00, 0x00, 0x00, 0x00],
        &[0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        &[0x66, 0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        &[0x66, 0x2E, 0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    ];
    let mut rest = length as usize;
    while rest > 0 {
        let nop = NOPS[rest.min(NOPS.len()) - 1];
        bytes.extend(nop);
        rest -= nop.len();
    }
}
