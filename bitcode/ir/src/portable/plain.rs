//! Numbers and containers.

use super::{Portable, Reader, Stamp, Writer};

pub(super) fn write_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

pub(super) fn read_number(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

pub(super) fn read_stamp(bytes: &mut &[u8]) -> Option<Stamp> {
    Some(Stamp(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?)))
}

macro_rules! numbers {
    ($($name:ty),*) => {$(
        impl Portable for $name {
            #[inline]
            fn write(&self, out: &mut Writer<'_>) {
                write_number(&mut out.bytes, *self as u64);
            }

            #[inline]
            fn read(input: &mut Reader<'_>) -> Option<Self> {
                read_number(&mut input.bytes)?.try_into().ok()
            }
        }
    )*};
}
numbers!(u16, u32, u64, usize);

impl Portable for u8 {
    #[inline]
    fn write(&self, out: &mut Writer<'_>) {
        out.bytes.push(*self);
    }

    #[inline]
    fn read(input: &mut Reader<'_>) -> Option<Self> {
        input.bytes.split_off_first().copied()
    }
}

impl Portable for Stamp {
    #[inline]
    fn write(&self, out: &mut Writer<'_>) {
        out.bytes.extend_from_slice(&self.0.to_le_bytes());
    }

    #[inline]
    fn read(input: &mut Reader<'_>) -> Option<Self> {
        read_stamp(&mut input.bytes)
    }
}

/// Writes a type as another that it converts to and from.
macro_rules! converted {
    ($($name:ty: $write:expr, $read:expr;)*) => {$(
        impl Portable for $name {
            #[inline]
            fn write(&self, out: &mut Writer<'_>) {
                out.put(&$write(self));
            }

            #[inline]
            fn read(input: &mut Reader<'_>) -> Option<Self> {
                input.get().map($read)
            }
        }
    )*};
}
converted! {
    bool: |&value| u8::from(value), |byte: u8| byte != 0;
    f32: |value: &f32| value.to_bits(), f32::from_bits;
    u128: |&value| (value as u64, (value >> 64) as u64), |(low, high): (u64, u64)| u128::from(high) << 64 | u128::from(low);
}

impl Portable for String {
    fn write(&self, out: &mut Writer<'_>) {
        out.bytes(self.as_bytes());
    }

    fn read(input: &mut Reader<'_>) -> Option<Self> {
        str::from_utf8(input.bytes()?).ok().map(Self::from)
    }
}

impl<T: Portable> Portable for Option<T> {
    #[inline]
    fn write(&self, out: &mut Writer<'_>) {
        out.put(&self.is_some());
        self.iter().for_each(|value| value.write(out));
    }

    #[inline]
    fn read(input: &mut Reader<'_>) -> Option<Self> {
        if input.get()? { input.get().map(Some) } else { Some(None) }
    }
}

impl<T: Portable> Portable for Vec<T> {
    fn write(&self, out: &mut Writer<'_>) {
        out.list(self);
    }

    fn read(input: &mut Reader<'_>) -> Option<Self> {
        let length = input.get().filter(|&length| length <= input.bytes.len())?;
        let mut values = Self::with_capacity(length);
        for _ in 0..length {
            values.push(input.get()?);
        }
        Some(values)
    }
}

impl<T: Portable> Portable for Box<[T]> {
    fn write(&self, out: &mut Writer<'_>) {
        out.list(self);
    }

    fn read(input: &mut Reader<'_>) -> Option<Self> {
        input.get().map(Vec::into_boxed_slice)
    }
}

impl<T: Portable> Portable for Box<T> {
    fn write(&self, out: &mut Writer<'_>) {
        T::write(self, out);
    }

    fn read(input: &mut Reader<'_>) -> Option<Self> {
        input.get().map(Self::new)
    }
}

impl<T: Portable, const N: usize> Portable for [T; N] {
    fn write(&self, out: &mut Writer<'_>) {
        out.list(self);
    }

    fn read(input: &mut Reader<'_>) -> Option<Self> {
        input.get::<Vec<T>>()?.try_into().ok()
    }
}

impl Portable for () {
    fn write(&self, _: &mut Writer<'_>) {}

    fn read(_: &mut Reader<'_>) -> Option<Self> {
        Some(())
    }
}

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))*) => {$(
        impl<$($name: Portable),*> Portable for ($($name,)*) {
            #[inline]
            fn write(&self, out: &mut Writer<'_>) {
                $(out.put(&self.$position);)*
            }

            #[inline]
            fn read(input: &mut Reader<'_>) -> Option<Self> {
                Some(($(input.get::<$name>()?,)*))
            }
        }
    )*};
}
tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
