//! Says where each part of an argument or a result goes, by a target's table for the C convention.

use super::types::{Leaves, Scalar, leaves};
use crate::lir::Ty;
use crate::machine::Reg;
use ingot_bitcode::ir::{Attr, AttrsId, Context, DataLayout, Slot, Type, TypeId};
use smallvec::SmallVec;

pub struct Convention {
    pub int_arguments: &'static [Reg],
    pub float_arguments: &'static [Reg],
    pub int_results: &'static [Reg],
    pub float_results: &'static [Reg],
    /// Where the address for a result in memory goes. Without one it is the first argument, and is also returned.
    pub result_address: Option<Reg>,
    /// Tells a variadic function how many floating-point registers hold arguments.
    pub float_count: Option<Reg>,
    /// A 128-bit integer starts at an even register, and an array takes neighbouring registers or none. What finds too
    /// few leaves none for later arguments.
    pub keeps_blocks: bool,
    /// A result that is marked so is extended to 32 bits, rather than to the next whole type.
    pub extends_results: bool,
}

#[derive(Clone, Copy)]
pub enum Place {
    Register(Reg),
    Stack(u32),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Extension {
    #[default]
    None,
    Zero,
    Sign,
}

/// One argument, or the result.
#[derive(Default)]
pub struct Passing {
    pub leaves: Leaves,
    /// One for each value of each leaf.
    pub places: SmallVec<[Place; 2]>,
    pub extension: Extension,
    /// The pointer stands for a copy of this size, at the one place.
    pub copied: Option<u32>,
    pub is_result_address: bool,
}

pub struct Signature {
    pub arguments: SmallVec<[Passing; 4]>,
    pub result: Passing,
    pub used: Used,
}

/// What the arguments so far have taken.
#[derive(Clone, Copy, Default)]
pub struct Used {
    pub ints: usize,
    pub floats: usize,
    pub stack: u32,
}

/// The attributes of a call and of its callee, or twice those of a function.
#[derive(Clone, Copy)]
pub struct Attributes<'a>(pub &'a Context, pub [AttrsId; 2]);

impl Attributes<'_> {
    pub fn has(self, slot: Slot, kind: Attr) -> bool {
        self.1.iter().any(|&list| self.0.attributes(list, slot).has(kind))
    }
}

/// Attributes that change how a value is passed, in ways that the tables do not describe.
const UNKNOWN: [Attr; 8] = [
    Attr::InReg,
    Attr::Nest,
    Attr::InAlloca,
    Attr::Preallocated,
    Attr::ByRef,
    Attr::SwiftSelf,
    Attr::SwiftAsync,
    Attr::SwiftError,
];
const MAX_COPIED: u64 = 1 << 22;

impl Convention {
    /// `None` if something would be passed in a way that the table does not describe.
    pub fn assign(
        &self,
        layout: &DataLayout,
        attributes: Attributes<'_>,
        result: TypeId,
        arguments: impl Iterator<Item = TypeId>,
    ) -> Option<Signature> {
        let context = attributes.0;
        let mut used = Used::default();
        let mut all = SmallVec::new();
        for (index, ty) in (0..).zip(arguments) {
            let slot = Slot::Parameter(index);
            let sets = attributes.1.map(|list| context.attributes(list, slot));
            let mut passing = describe(layout, attributes, slot, ty)?;
            let stated_align = |kind| sets.iter().find_map(|set| set.int(kind));
            if let Some(pointee) = sets.iter().find_map(|set| set.type_of(Attr::ByVal)) {
                let pointee = layout.of(context, pointee).filter(|pointee| pointee.size <= MAX_COPIED)?;
                let align = stated_align(Attr::StackAlignment).or(stated_align(Attr::Alignment));
                let align = Some(align.unwrap_or(pointee.align).max(8)).filter(|&align| align <= 16)?;
                passing.copied = Some(pointee.size as u32);
                passing.places.push(used.take_stack((pointee.size as u32).max(1), align as u32));
            } else if let Some(reg) = self.result_address.filter(|_| passing.is_result_address) {
                passing.places.push(Place::Register(reg));
            } else if self.keeps_blocks && matches!(context.ty(ty), Type::Array { .. }) {
                self.assign_block(&mut passing, &mut used, stated_align(Attr::StackAlignment))?;
            } else if stated_align(Attr::StackAlignment).is_some() {
                return None;
            } else {
                for (scalar, _) in passing.leaves.clone() {
                    self.assign_scalar(scalar, &mut passing, &mut used);
                }
            }
            all.push(passing);
        }
        let mut result = describe(layout, attributes, Slot::Result, result)?;
        let mut ints = self.int_results.iter();
        let mut floats = self.float_results.iter();
        for ty in result.leaves.iter().flat_map(|(scalar, _)| scalar.parts()) {
            result.places.push(Place::Register(*if ty.is_int() { ints.next()? } else { floats.next()? }));
        }
        Some(Signature { arguments: all, result, used })
    }

    fn assign_scalar(&self, scalar: Scalar, passing: &mut Passing, used: &mut Used) {
        let count = scalar.parts().count();
        let is_int = matches!(scalar, Scalar::Int(_));
        if count == 2 && self.keeps_blocks {
            used.ints = used.ints.next_multiple_of(2);
        }
        if self.take_registers(is_int, count, passing, used) {
            return;
        }
        let is_long = count == 2 || matches!(scalar, Scalar::Vector(..)) && (!self.keeps_blocks || scalar.bits() > 64);
        let size = if is_long { 16 } else { 8 };
        let first = used.take_stack(size, size);
        passing.places.push(first);
        if let (2, Place::Stack(offset)) = (count, first) {
            passing.places.push(Place::Stack(offset + 8));
        }
    }

    fn assign_block(&self, passing: &mut Passing, used: &mut Used, align: Option<u64>) -> Option<()> {
        let Some(&(member, _)) = passing.leaves.first() else { return Some(()) };
        let is_uniform = passing.leaves.iter().all(|&(scalar, _)| scalar == member);
        if !is_uniform || matches!(member, Scalar::Int(bits) if bits != 64) || align.is_some_and(|align| align > 16) {
            return None;
        }
        let count = passing.leaves.len();
        if self.take_registers(member == Scalar::Int(64), count, passing, used) {
            return Some(());
        }
        let size = member.bits() / 8;
        let align = align.map_or(size, |align| align as u32).max(8);
        let Place::Stack(start) = used.take_stack(size * count as u32, align) else { return None };
        passing.places.extend((0..count as u32).map(|index| Place::Stack(start + index * size)));
        Some(())
    }

    /// Says whether there were enough.
    fn take_registers(&self, is_int: bool, count: usize, passing: &mut Passing, used: &mut Used) -> bool {
        let (all, next) =
            if is_int { (self.int_arguments, &mut used.ints) } else { (self.float_arguments, &mut used.floats) };
        let Some(taken) = all.get(*next..*next + count) else {
            if self.keeps_blocks {
                *next = all.len();
            }
            return false;
        };
        *next += count;
        passing.places.extend(taken.iter().map(|&reg| Place::Register(reg)));
        true
    }

    /// For the helpers of the runtime, whose arguments all fit into registers.
    pub fn registers(&self, types: impl Iterator<Item = Ty>, are_results: bool) -> impl Iterator<Item = Reg> {
        let mut ints = if are_results { self.int_results } else { self.int_arguments }.iter();
        let mut floats = if are_results { self.float_results } else { self.float_arguments }.iter();
        types.filter_map(move |ty| if ty.is_int() { ints.next() } else { floats.next() }.copied())
    }
}

impl Used {
    fn take_stack(&mut self, size: u32, align: u32) -> Place {
        let offset = self.stack.next_multiple_of(align);
        self.stack = offset + size.next_multiple_of(8);
        Place::Stack(offset)
    }
}

fn describe(layout: &DataLayout, attributes: Attributes<'_>, slot: Slot, ty: TypeId) -> Option<Passing> {
    let context = attributes.0;
    let sets = attributes.1.map(|list| context.attributes(list, slot));
    let has = |kind| sets.iter().any(|set| set.has(kind));
    let leaves = leaves(context, layout, ty)?;
    let is_described = |&(scalar, _): &(Scalar, u32)| match scalar {
        Scalar::Int(bits) => bits <= 64 || slot == Slot::Result || bits == 128 && !context.ty(ty).is_aggregate(),
        Scalar::Float(_) => true,
        Scalar::Vector(..) => scalar.bits() >= 64,
        Scalar::Mask(_) => false,
    };
    if UNKNOWN.into_iter().any(has) || !leaves.iter().all(is_described) {
        return None;
    }
    let extension = match (has(Attr::ZeroExtend), has(Attr::SignExtend)) {
        (true, _) => Extension::Zero,
        (_, true) => Extension::Sign,
        _ => Extension::None,
    };
    Some(Passing { leaves, extension, is_result_address: has(Attr::StructRet), ..Passing::default() })
}
