//! Scalar replacement: keeps the contents of a slot in values, if its address is used only to access it.
//!
//! Loads and stores cut the slot into slices. Those that overlap share one, which is then read and written in parts.
//! What only copies touch is cut into slices that a register holds. Each slice becomes a variable.

use super::debug_records::{Residents, as_resident};
use super::ssa;
use crate::lir::{Area, Builder, Function, Op, Order, Ty, Value, Values, low_bits};
use smallvec::SmallVec;
use std::ops::Range;

/// Beyond this many, the slices that are only copied would take more registers than they save accesses.
const MAX_COPIED_SLICES: usize = 8;

#[derive(Clone, Copy)]
struct Slice {
    start: u32,
    ty: Ty,
    variable: u32,
}

impl Slice {
    fn end(self) -> u32 {
        self.start + self.ty.bytes()
    }
}

#[derive(Clone, Default)]
struct Accesses {
    escapes: bool,
    is_read: bool,
    scalars: Vec<(u32, Ty)>,
    blocks: Vec<Range<u32>>,
}

/// Says whether anything changed.
pub fn promote_slots(function: &mut Function) -> bool {
    let mut variables = 0;
    let mut slots: Vec<Option<Vec<Slice>>> = Vec::new();
    for accesses in find_accesses(function) {
        let slices = cut(accesses, variables).filter(|_| (variables as usize) < ssa::max_variables(function));
        variables += slices.as_ref().map_or(0, |slices| slices.len() as u32);
        slots.push(slices);
    }
    if slots.iter().all(Option::is_none) {
        return false;
    }
    let residents = &Residents::find(function);
    for block in function.block_ids() {
        let nodes = std::mem::take(&mut function[block].nodes);
        let mut rewriter = Rewriter { builder: Builder::new(function, block), slots: &slots, residents };
        for value in nodes {
            rewriter.builder.resolve_args(value);
            rewriter.builder.location = rewriter.builder[value].location;
            if !rewriter.rewrite(value) {
                rewriter.builder[block].nodes.push(value);
            }
        }
    }
    ssa::construct(function);
    true
}

fn as_slot(function: &Function, value: Value) -> Option<(usize, u32)> {
    let Op::Frame(Area::Slot(slot), offset) = function[value].op else { return None };
    Some((slot as usize, offset as u32))
}

fn find_accesses(function: &Function) -> Vec<Accesses> {
    let mut all = vec![Accesses::default(); function.slots.len()];
    if all.is_empty() {
        return all;
    }
    for block in &function.blocks {
        for &value in &block.nodes {
            let node = &function[value];
            for (index, &arg) in node.uses().iter().enumerate() {
                let Some((slot, offset)) = as_slot(function, arg) else { continue };
                let accesses = &mut all[slot];
                let size = match (node.op, index) {
                    (Op::Load(Order::Plain) | Op::Store(Order::Plain), 0) => {
                        let ty = if node.ty == Ty::Void { function[node.args[1]].ty } else { node.ty };
                        accesses.is_read |= node.ty != Ty::Void;
                        accesses.scalars.push((offset, ty));
                        ty.bytes()
                    }
                    (Op::Copy(size, _) | Op::Fill(size, _), _) => {
                        accesses.is_read |= index == 1;
                        accesses.blocks.push(offset..offset + size);
                        size
                    }
                    _ => u32::MAX,
                };
                accesses.escapes |= offset.saturating_add(size) > function.slots[slot].size;
            }
        }
        for (slot, _) in block.exit_uses().filter_map(|value| as_slot(function, value)) {
            all[slot].escapes = true;
        }
    }
    all
}

/// The slices in order, if the slot can be promoted. One that is never read needs none.
fn cut(mut accesses: Accesses, first_variable: u32) -> Option<Vec<Slice>> {
    if accesses.escapes {
        return None;
    }
    let mut slices: Vec<Slice> = Vec::new();
    if !accesses.is_read {
        return Some(slices);
    }
    accesses.scalars.sort_unstable_by_key(|&(start, ty)| (start, u32::MAX - ty.bytes(), ty));
    for (start, ty) in accesses.scalars {
        match slices.last() {
            Some(last) if start < last.end() => {
                let is_whole = ty.bytes() == last.ty.bytes();
                if start + ty.bytes() > last.end() || last.ty == Ty::V128 && !is_whole {
                    return None;
                }
            }
            _ => slices.push(Slice { start, ty, variable: 0 }),
        }
    }
    let mut bounds: Vec<u32> = accesses.blocks.iter().flat_map(|range| [range.start, range.end]).collect();
    if slices.iter().any(|it| it.ty == Ty::V128 && bounds.iter().any(|&at| it.start < at && at < it.end())) {
        return None;
    }
    bounds.extend(slices.iter().flat_map(|slice| [slice.start, slice.end()]));
    bounds.sort_unstable();
    bounds.dedup();
    let mut copied = Vec::new();
    for pair in bounds.windows(2) {
        let is_sliced = slice_at(&slices, pair[0]).is_some();
        if !is_sliced && accesses.blocks.iter().any(|range| range.contains(&pair[0])) {
            copied.extend(pieces(pair[0]..pair[1]).map(|(start, ty)| Slice { start, ty, variable: 0 }));
        }
        if copied.len() > MAX_COPIED_SLICES {
            return None;
        }
    }
    slices.extend(copied);
    slices.sort_unstable_by_key(|slice| slice.start);
    for (slice, variable) in slices.iter_mut().zip(first_variable..) {
        slice.variable = variable;
    }
    Some(slices)
}

fn slice_at(slices: &[Slice], offset: u32) -> Option<Slice> {
    slices.get(slices.partition_point(|slice| slice.end() <= offset)).copied().filter(|slice| slice.start <= offset)
}

/// Covers a range with the widest types that fit.
fn pieces(mut range: Range<u32>) -> impl Iterator<Item = (u32, Ty)> {
    std::iter::from_fn(move || {
        let ty =
            [Ty::V128, Ty::I64, Ty::I32, Ty::I16, Ty::I8].into_iter().find(|ty| ty.bytes() <= range.len() as u32)?;
        range.start += ty.bytes();
        Some((range.start - ty.bytes(), ty))
    })
}

struct Rewriter<'a> {
    builder: Builder<'a>,
    slots: &'a [Option<Vec<Slice>>],
    residents: &'a Residents,
}

impl<'a> Rewriter<'a> {
    /// The slices of the slot that an address points into, and the offset.
    fn promoted(&self, address: Value) -> Option<(&'a [Slice], u32)> {
        let (slot, offset) = as_slot(&self.builder, address)?;
        Some((self.slots[slot].as_deref()?, offset))
    }

    /// Says whether the node has given way to others.
    fn rewrite(&mut self, value: Value) -> bool {
        let node = self.builder[value];
        let [address, source, _] = node.args;
        match node.op {
            Op::Load(_) if self.promoted(address).is_some() => {
                let read = self.read(address, 0, node.ty);
                self.builder.replace(value, read);
            }
            Op::Store(_) if self.promoted(address).is_some() => self.write(address, 0, source),
            Op::Fill(size, byte) if self.promoted(address).is_some() => {
                for (offset, ty) in self.pieces_for(&[address], size) {
                    let filled = self.builder.repeated_byte(ty, byte);
                    self.write(address, offset, filled);
                }
            }
            Op::Copy(..) if self.promoted(address).is_some_and(|(slices, _)| slices.is_empty()) => {}
            Op::Copy(size, _) if self.promoted(address).or(self.promoted(source)).is_some() => {
                let pieces = self.pieces_for(&[address, source], size);
                let values: Values = pieces.iter().map(|&(offset, ty)| self.read(source, offset, ty)).collect();
                for ((offset, _), value) in pieces.into_iter().zip(values) {
                    self.write(address, offset, value);
                }
            }
            Op::Lifetime(slot, _) if let Some(slices) = &self.slots[slot as usize] => {
                for &slice in slices {
                    let nothing = self.builder.floating(Op::Undef, slice.ty);
                    self.set(slot as usize, slice, nothing);
                }
            }
            Op::Debug(_) if as_resident(&self.builder, value).is_some_and(|(slot, ..)| self.slots[slot].is_some()) => {}
            _ => return false,
        }
        true
    }

    /// Cuts a block operation so that no piece crosses a slice's bound on any side.
    fn pieces_for(&self, addresses: &[Value], size: u32) -> SmallVec<[(u32, Ty); 8]> {
        let sides = || addresses.iter().filter_map(|&address| self.promoted(address));
        let mut found = SmallVec::new();
        let mut done = 0;
        while done < size {
            let mut length = size - done;
            let mut whole = None;
            for (slices, offset) in sides() {
                if let Some(slice) = slice_at(slices, offset + done) {
                    length = length.min(slice.end() - offset - done);
                    whole = Some(slice.ty);
                }
            }
            let Some((_, widest)) = pieces(0..length).next() else { break };
            let ty = whole.filter(|ty| ty.bytes() == length).unwrap_or(widest);
            found.push((done, ty));
            done += ty.bytes();
        }
        found
    }

    fn read(&mut self, address: Value, offset: u32, ty: Ty) -> Value {
        let Some((slices, start)) = self.promoted(address) else { return self.builder.load(ty, address, offset) };
        let Some(slice) = slice_at(slices, start + offset) else { return self.builder.floating(Op::Undef, ty) };
        let whole = self.builder.add(Op::Get(slice.variable), slice.ty, &[]);
        let at = start + offset - slice.start;
        if at == 0 {
            return self.builder.reinterpret(whole, ty);
        }
        let parts = self.words(whole);
        let low = self.builder.shift_down(parts[at as usize / 8], at % 8 * 8);
        let mut bits = low;
        if at % 8 + ty.bytes() > 8 {
            let high = self.builder.immediate(Op::Shl, parts[1], (64 - at % 8 * 8).into());
            bits = self.builder.binary(Op::Or, low, high);
        }
        self.builder.reinterpret(bits, ty)
    }

    fn write(&mut self, address: Value, offset: u32, mut value: Value) {
        let Some((slices, start)) = self.promoted(address) else { return self.builder.store(address, offset, value) };
        let Some(slice) = slice_at(slices, start + offset) else { return };
        let ty = self.builder.ty(value);
        if ty.bytes() < slice.ty.bytes() {
            let old = self.builder.add(Op::Get(slice.variable), slice.ty, &[]);
            value = self.insert(old, start + offset - slice.start, value);
        }
        let value = self.builder.reinterpret(value, slice.ty);
        if let Some((slot, _)) = as_slot(&self.builder, address) {
            self.set(slot, slice, value);
        }
    }

    fn set(&mut self, slot: usize, slice: Slice, value: Value) {
        self.builder.add(Op::Set(slice.variable), Ty::Void, &[value]);
        self.residents.assign(&mut self.builder, slot, slice.start, value);
    }

    /// A value as one integer, or a vector as two.
    fn words(&mut self, value: Value) -> Values {
        let ty = self.builder.ty(value);
        let mut words = Values::new();
        words.push(self.builder.reinterpret(value, ty.as_int()));
        if ty == Ty::V128 {
            let high = self.builder.unary(Op::HighHalf, value);
            words.push(self.builder.reinterpret(high, Ty::I64));
        }
        words
    }

    /// `whole` with some of its bytes replaced.
    fn insert(&mut self, whole: Value, at: u32, part: Value) -> Value {
        let mut words = self.words(whole);
        let builder = &mut self.builder;
        let bits = builder.ty(part).bits();
        let part = builder.reinterpret(part, Ty::holding(bits));
        for (word, start) in words.iter_mut().zip([0, 64]) {
            let shift = i64::from(at * 8) - start;
            if shift >= 64 || shift <= -i64::from(bits) {
                continue;
            }
            let wide = builder.zero_extend(part, builder.ty(*word));
            let (placed, covered) = if shift >= 0 {
                (builder.immediate(Op::Shl, wide, shift), low_bits(bits) << shift)
            } else {
                (builder.shift_down(wide, -shift as u32), low_bits(bits - -shift as u32))
            };
            let kept = builder.immediate(Op::And, *word, !covered);
            *word = builder.binary(Op::Or, kept, placed);
        }
        let [low, high] = words[..] else { return words[0] };
        let halves = [low, high].map(|word| builder.reinterpret(word, Ty::V128));
        builder.add(Op::Interleave(Ty::I64), Ty::V128, &halves)
    }
}
