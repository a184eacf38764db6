//! Sizes, alignments and field offsets, as a module's data layout string defines them.

use super::store::Slots;
use super::{Context, Type, TypeId};

pub struct DataLayout {
    pub big_endian: bool,
    /// Address space, size, alignment and index width, in bits.
    pointers: Vec<[u32; 4]>,
    /// The letter of the kind (`i`, `f` or `v`), then size and alignment in bits.
    scalars: Vec<(u8, u32, u32)>,
    known: Slots<Option<TypeLayout>>,
}

#[derive(Clone, Debug)]
pub struct TypeLayout {
    /// The bytes that a store writes.
    pub store_size: u64,
    /// The distance between array elements.
    pub size: u64,
    pub align: u64,
    /// A struct's field offsets.
    pub offsets: Box<[u64]>,
}

impl DataLayout {
    /// Parts of the string that do not bear on sizes, or cannot be read, are ignored.
    pub fn parse(text: &str) -> Self {
        let defaults = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128";
        let mut layout = Self { big_endian: false, pointers: Vec::new(), scalars: Vec::new(), known: Slots::default() };
        for part in defaults.split('-').chain(text.split('-')) {
            let Some((letter, rest)) = part.split_at_checked(1) else { continue };
            let numbers: Vec<u32> = rest.split(':').map(|number| number.parse().unwrap_or(0)).collect();
            match (letter.as_bytes()[0], &numbers[..]) {
                (b'E', _) => layout.big_endian = true,
                (b'p', &[space, size @ 8..=128, align, ref more @ ..]) => {
                    layout.pointers.retain(|known| known[0] != space);
                    layout.pointers.push([space, size, align, more.get(1).map_or(size, |&index| index.clamp(1, size))]);
                }
                (kind @ (b'i' | b'f' | b'v'), &[size, align, ..]) => {
                    layout.scalars.retain(|known| (known.0, known.1) != (kind, size));
                    layout.scalars.push((kind, size, align));
                }
                _ => {}
            }
        }
        layout.scalars.sort_unstable();
        layout.pointers.sort_unstable();
        layout
    }

    /// The address space that a layout string gives after a letter, as `A5` does for the stack.
    pub(crate) fn address_space_in(text: &str, letter: char) -> u32 {
        text.split('-').find_map(|part| part.strip_prefix(letter)?.parse().ok()).unwrap_or(0)
    }

    fn pointer(&self, address_space: u32) -> [u32; 4] {
        *self.pointers.iter().find(|known| known[0] == address_space).unwrap_or(&self.pointers[0])
    }

    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space)[1]
    }

    /// The width in which address arithmetic is done.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space)[3]
    }

    /// The width of a number, a pointer or a fixed vector of those.
    pub fn bits(&self, context: &Context, ty: TypeId) -> Option<u64> {
        match *context.ty(ty) {
            Type::Int(bits) | Type::Byte(bits) => Some(bits.into()),
            Type::Pointer(space) => Some(self.pointer_bits(space).into()),
            Type::Vector { length, element, scalable: false } => {
                self.bits(context, element)?.checked_mul(length.into())
            }
            ref other => other.float_bits().map(u64::from),
        }
    }

    /// `None` for a type without a fixed size.
    pub fn of(&self, context: &Context, ty: TypeId) -> Option<&TypeLayout> {
        self.known.slot(ty.0).get_or_init(|| self.compute(context, ty)).as_ref()
    }

    pub fn size(&self, context: &Context, ty: TypeId) -> Option<u64> {
        Some(self.of(context, ty)?.size)
    }

    pub fn store_size(&self, context: &Context, ty: TypeId) -> Option<u64> {
        Some(self.of(context, ty)?.store_size)
    }

    fn compute(&self, context: &Context, ty: TypeId) -> Option<TypeLayout> {
        let mut offsets = Vec::new();
        let (store_size, align) = match context.ty(ty) {
            Type::Array { length, element } => {
                let element = self.of(context, *element)?;
                (element.size.checked_mul(*length)?, element.align)
            }
            Type::Struct { fields, packed, .. } => {
                let mut end = 0u64;
                let mut align = 1;
                for &field in fields {
                    let field = self.of(context, field)?;
                    let field_align = if *packed { 1 } else { field.align };
                    let offset = end.checked_next_multiple_of(field_align)?;
                    offsets.push(offset);
                    end = offset.checked_add(field.size)?;
                    align = align.max(field_align);
                }
                (end.checked_next_multiple_of(align)?, align)
            }
            scalar => {
                let bits = self.bits(context, ty)?;
                (bits.div_ceil(8), (self.alignment_bits(scalar, bits) / 8).max(1))
            }
        };
        Some(TypeLayout {
            store_size,
            size: store_size.checked_next_multiple_of(align)?,
            align,
            offsets: offsets.into(),
        })
    }

    fn alignment_bits(&self, scalar: &Type, bits: u64) -> u64 {
        let of_kind = |kind| self.scalars.iter().filter(move |known| known.0 == kind);
        let exact = |kind| of_kind(kind).find(|known| u64::from(known.1) == bits);
        let stated = match *scalar {
            Type::Pointer(space) => return self.pointer(space)[2].into(),
            Type::Int(_) | Type::Byte(_) => {
                of_kind(b'i').find(|known| u64::from(known.1) >= bits).or(of_kind(b'i').next_back())
            }
            Type::Vector { .. } => exact(b'v'),
            _ => exact(b'f'),
        };
        stated.map_or(bits.next_power_of_two(), |known| known.2.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_padded_as_the_x86_64_abi_says() {
        let context = Context::default();
        let layout = DataLayout::parse("e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128");
        let long_double = context.intern_type(Type::X86Fp80);
        let fields = [TypeId::I8, TypeId::I64, context.int_type(24), long_double, context.pointer_type(270)];
        let of = |packed| {
            let ty = context.intern_type(Type::Struct { fields: fields.into(), packed, name: None });
            let found = layout.of(&context, ty).unwrap();
            (found.offsets.to_vec(), found.size)
        };
        assert_eq!(of(false), (vec![0, 8, 16, 32, 48], 64));
        assert_eq!(of(true), (vec![0, 1, 9, 13, 29], 33));
        assert_eq!(layout.store_size(&context, long_double), Some(10));
    }
}
