//! Puts registers and immediates into instructions, and encodes loads, stores, constants and jumps.

use super::forms::{self, Form};
use super::{SCRATCH, ZERO};
use crate::lir::Ty;
use crate::machine::{Branches, Code, Reg};

/// An instruction that lacks only its registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word {
    pub bits: u32,
    pub fields: &'static [u8],
}

impl Form {
    pub fn of(&self, ty: Ty) -> Word {
        Word { bits: self.sized(ty), fields: self.fields }
    }

    pub fn plain(&self) -> Word {
        self.of(Ty::I32)
    }
}

impl Word {
    #[must_use]
    pub fn with(self, bits: u32) -> Self {
        Self { bits: self.bits | bits, ..self }
    }

    pub fn filled(self, registers: &[Reg]) -> u32 {
        debug_assert_eq!(registers.len(), self.fields.len());
        registers.iter().zip(self.fields).fold(self.bits, |bits, (reg, field)| bits | u32::from(reg.number()) << field)
    }

    pub fn put(self, code: &mut Code, registers: &[Reg]) {
        put(code, self.filled(registers));
    }

    /// Shifts the last register to the left (0), to the right (1), or to the right with its sign (2).
    #[must_use]
    pub fn shifted(self, kind: u32, amount: u32) -> Self {
        self.with(kind << 22 | amount << 10)
    }

    /// For `ubfm` and `sbfm`.
    #[must_use]
    pub fn bitfield(self, rotation: u32, top: u32) -> Self {
        self.with(rotation << 16 | top << 10)
    }

    /// Gives a form for bytes another size of access.
    #[must_use]
    pub fn accessing(self, ty: Ty) -> Self {
        self.with(ty.bytes().ilog2() << 30)
    }

    /// Gives a form for lanes of bytes, or of `float`, another type of lane.
    #[must_use]
    pub fn lanes(self, lane: Ty) -> Self {
        self.with(if lane.is_int() { lane.bytes().ilog2() } else { lane.bytes() / 8 } << 22)
    }

    /// For `dup` and `umov`.
    #[must_use]
    pub fn element(self, lane: Ty, index: u32) -> Self {
        Self { bits: self.bits & !(1 << 16) | ((2 * index + 1) * lane.bytes()) << 16, ..self }
    }

    /// For the shifts of a vector. A negative amount goes to the right.
    #[must_use]
    pub fn lane_shift(self, lane: Ty, amount: i32) -> Self {
        let field = lane.bits() as i32 * if amount < 0 { 2 } else { 1 } + amount;
        Self { bits: self.bits & !(8 << 16) | (field as u32) << 16, ..self }
    }
}

pub fn put(code: &mut Code, bits: u32) {
    code.instruction(&bits.to_le_bytes());
}

/// The field of `add` and `cmp`: twelve bits, perhaps shifted by twelve.
pub fn arithmetic_immediate(number: i64) -> Option<u32> {
    match number {
        0..0x1000 => Some((number as u32) << 10),
        0x1000..0x100_0000 if number % 0x1000 == 0 => Some(1 << 22 | (number as u32) >> 2),
        _ => None,
    }
}

/// The field of `and`: a rotated run of ones, repeated.
pub fn logical_immediate(ty: Ty, number: i64) -> Option<u32> {
    let mut bits = number as u64;
    if ty != Ty::I64 {
        bits = bits << 32 | bits & 0xFFFF_FFFF;
    }
    if bits == 0 || bits == u64::MAX {
        return None;
    }
    let period = [2, 4, 8, 16, 32, 64].into_iter().find(|&period| bits.rotate_left(period) == bits)?;
    // The lowest bit that starts a run.
    let start = (bits & !bits.rotate_left(1)).trailing_zeros();
    let ones = bits.rotate_right(start).trailing_ones();
    let is_one_run = ones * (64 / period) == bits.count_ones();
    let size = !(2 * period - 1) & 0x3F;
    is_one_run.then_some(u32::from(period == 64) << 22 | ((period - start) % period) << 16 | (size | (ones - 1)) << 10)
}

/// Sets a whole register. The upper half is zero unless the type is `I64`.
pub fn load_number(code: &mut Code, reg: Reg, ty: Ty, number: i64) {
    let ty = if ty == Ty::I64 && number as u64 >> 32 != 0 { Ty::I64 } else { Ty::I32 };
    let pieces = || (0..ty.bytes() / 2).map(|index| (index, (number >> (16 * index)) as u16));
    let count = |filler: u16| pieces().filter(|&(_, piece)| piece != filler).count();
    let filler = if count(u16::MAX) < count(0) { u16::MAX } else { 0 };
    if let Some(field) = logical_immediate(ty, number).filter(|_| count(filler) > 1) {
        return forms::ORR_IMM.of(ty).with(field).put(code, &[reg, ZERO]);
    }
    let mut wanted = pieces().filter(|&(_, piece)| piece != filler);
    let (index, piece) = wanted.next().unwrap_or((0, filler));
    let first = if filler == 0 { forms::MOVZ } else { forms::MOVN };
    first.of(ty).with(index << 21 | u32::from(piece ^ filler) << 5).put(code, &[reg]);
    for (index, piece) in wanted {
        forms::MOVK.of(ty).with(index << 21 | u32::from(piece) << 5).put(code, &[reg]);
    }
}

/// Either register may be the stack pointer, which then moves only once.
pub fn add_offset(code: &mut Code, to: Reg, from: Reg, offset: i64) {
    let (immediate, general) =
        if offset < 0 { (forms::SUB_IMM, forms::SUB_SP) } else { (forms::ADD_IMM, forms::ADD_SP) };
    match arithmetic_immediate(offset.abs()) {
        Some(field) => immediate.of(Ty::I64).with(field).put(code, &[to, from]),
        None => {
            load_number(code, SCRATCH, Ty::I64, offset.abs());
            general.plain().put(code, &[to, from, SCRATCH]);
        }
    }
}

/// A load or a store, without its addressing mode.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    bits: u32,
    /// The logarithm of its bytes.
    pub scale: u32,
}

/// How an index register counts.
#[derive(Clone, Copy, Debug)]
pub enum Index {
    Whole = 3,
    Unsigned = 2,
    Signed = 6,
}

impl Access {
    pub fn store(ty: Ty) -> Self {
        let scale = ty.bytes().ilog2();
        Self { bits: 0x3800_0000 | (scale % 4) << 30 | u32::from(!ty.is_int()) << 26 | (scale / 4) << 23, scale }
    }

    /// An integer is zero-extended.
    pub fn load(ty: Ty) -> Self {
        Self { bits: Self::store(ty).bits | 1 << 22, ..Self::store(ty) }
    }

    pub fn load_signed(from: Ty, to: Ty) -> Self {
        Self { bits: Self::store(from).bits | if to == Ty::I64 { 2 << 22 } else { 3 << 22 }, ..Self::store(from) }
    }

    /// Its register is the kind of prefetch.
    pub fn prefetch() -> Self {
        Self::load_signed(Ty::I64, Ty::I64)
    }

    fn with(self, mode: u32, reg: Reg, base: Reg) -> u32 {
        self.bits | mode | u32::from(base.number()) << 5 | u32::from(reg.number())
    }

    /// The field for an offset, if one instruction can have it.
    pub fn offset_mode(self, offset: i64) -> Option<u32> {
        let scaled = offset >> self.scale;
        if scaled << self.scale == offset && (0..0x1000).contains(&scaled) {
            return Some(1 << 24 | (scaled as u32) << 10);
        }
        (-256..256).contains(&offset).then_some((offset as u32 & 0x1FF) << 12)
    }

    pub fn at(self, code: &mut Code, reg: Reg, base: Reg, offset: i64) {
        match self.offset_mode(offset) {
            Some(mode) => put(code, self.with(mode, reg, base)),
            None => {
                load_number(code, SCRATCH, Ty::I64, offset);
                self.indexed(code, reg, base, SCRATCH, Index::Whole, false);
            }
        }
    }

    pub fn indexed(self, code: &mut Code, reg: Reg, base: Reg, index: Reg, kind: Index, is_scaled: bool) {
        let mode = 0x20_0800 | u32::from(index.number()) << 16 | (kind as u32) << 13 | u32::from(is_scaled) << 12;
        put(code, self.with(mode, reg, base));
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Writeback {
    None,
    Before,
    After,
}

/// Loads or stores one or two registers of one class, 8 bytes each.
pub fn transfer(code: &mut Code, is_load: bool, registers: &[Reg], base: Reg, offset: i32, writeback: Writeback) {
    let first = registers[0];
    let Some(second) = registers.get(1) else {
        let ty = if first.is_float() { Ty::F64 } else { Ty::I64 };
        let access = if is_load { Access::load(ty) } else { Access::store(ty) };
        let mode = match writeback {
            Writeback::None => return access.at(code, first, base, offset.into()),
            Writeback::Before => 0xC00,
            Writeback::After => 0x400,
        };
        return put(code, access.with(mode | (offset as u32 & 0x1FF) << 12, first, base));
    };
    let class = if first.is_float() { 0x6C00_0000 } else { 0xA800_0000 };
    let mode = match writeback {
        Writeback::None => 2,
        Writeback::Before => 3,
        Writeback::After => 1,
    };
    let bits = class | mode << 23 | u32::from(is_load) << 22 | ((offset / 8) as u32 & 0x7F) << 15;
    Word { bits, fields: &[0, 10, 5] }.put(code, &[first, *second, base]);
}

/// A condition is the instruction that branches on it, with a distance of zero.
pub const BRANCHES: Branches = Branches { invert, size, reaches, encode: jump, pad, trap: &[0x20, 0x00, 0x20, 0xD4] };

pub fn invert(branch: u32) -> u32 {
    branch ^ if branch >> 24 == forms::B_COND.word >> 24 { 1 } else { 1 << 24 }
}

/// The bits of a branch's distance in instructions.
fn width(condition: Option<u32>) -> u32 {
    match condition {
        None => 26,
        Some(branch) if branch >> 25 & 0x3F == forms::TBZ.word >> 25 => 14,
        Some(_) => 19,
    }
}

fn size(condition: Option<u32>, is_long: bool) -> u32 {
    if is_long && condition.is_some() { 8 } else { 4 }
}

fn reaches(condition: Option<u32>, distance: i64) -> bool {
    distance.unsigned_abs() < 2 << width(condition)
}

pub fn with_distance(condition: Option<u32>, distance: i64) -> u32 {
    let field = (distance / 4) as u32 & ((1 << width(condition)) - 1);
    condition.map_or(forms::B.word | field, |branch| branch | field << 5)
}

fn jump(bytes: &mut Vec<u8>, condition: Option<u32>, is_long: bool, distance: i64) {
    match condition.filter(|_| is_long) {
        Some(branch) => {
            bytes.extend(with_distance(Some(invert(branch)), 8).to_le_bytes());
            bytes.extend(with_distance(None, distance - 4).to_le_bytes());
        }
        None => bytes.extend(with_distance(condition, distance).to_le_bytes()),
    }
}

fn pad(bytes: &mut Vec<u8>, length: u32) {
    for _ in 0..length / 4 {
        bytes.extend(forms::NOP.word.to_le_bytes());
    }
}
