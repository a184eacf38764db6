//! Numbers and containers.

use super::{Decoder, Encodable, Encoder, Fingerprint};
use gimli::{EndianSlice, LittleEndian, leb128};

#[inline]
pub(super) fn write_number(bytes: &mut Vec<u8>, number: u64) {
    for &byte in leb128::write::Leb128::unsigned(number).bytes() {
        bytes.push(byte);
    }
}

#[inline]
pub(super) fn read_number(bytes: &mut &[u8]) -> Option<u64> {
    let mut reader = EndianSlice::new(bytes, LittleEndian);
    let number = leb128::read::unsigned(&mut reader).ok()?;
    *bytes = reader.slice();
    Some(number)
}

pub(super) fn read_fingerprint(bytes: &mut &[u8]) -> Option<Fingerprint> {
    Some(Fingerprint(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?)))
}

macro_rules! numbers {
    ($($name:ty),*) => {$(
        impl Encodable for $name {
            #[inline]
            fn write(&self, out: &mut Encoder<'_>) {
                write_number(&mut out.bytes, *self as u64);
            }

            #[inline]
            fn read(input: &mut Decoder<'_>) -> Option<Self> {
                read_number(&mut input.bytes)?.try_into().ok()
            }
        }
    )*};
}
numbers!(u16, u32, u64, usize);

impl Encodable for u8 {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.bytes.push(*self);
    }

    #[inline]
    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        input.bytes.split_off_first().copied()
    }
}

impl Encodable for Fingerprint {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.bytes.extend_from_slice(&self.0.to_le_bytes());
    }

    #[inline]
    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        read_fingerprint(&mut input.bytes)
    }
}

/// Writes a type as another that it converts to and from.
macro_rules! converted {
    ($($name:ty: $write:expr, $read:expr;)*) => {$(
        impl Encodable for $name {
            #[inline]
            fn write(&self, out: &mut Encoder<'_>) {
                out.put(&$write(self));
            }

            #[inline]
            fn read(input: &mut Decoder<'_>) -> Option<Self> {
                input.get().map($read)
            }
        }
    )*};
}
converted! {
    bool: |&value| u8::from(value), |byte: u8| byte != 0;
    i64: |&value| value as u64, |bits: u64| bits as i64;
    f32: |value: &f32| value.to_bits(), f32::from_bits;
    u128: |&value| (value as u64, (value >> 64) as u64), |(low, high): (u64, u64)| u128::from(high) << 64 | u128::from(low);
}

impl Encodable for String {
    fn write(&self, out: &mut Encoder<'_>) {
        out.bytes(self.as_bytes());
    }

    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        str::from_utf8(input.bytes()?).ok().map(Self::from)
    }
}

impl<T: Encodable> Encodable for Option<T> {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&self.is_some());
        if let Some(value) = self {
            value.write(out);
        }
    }

    #[inline]
    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        if input.get()? { input.get().map(Some) } else { Some(None) }
    }
}

impl<T: Encodable, E: Encodable> Encodable for Result<T, E> {
    fn write(&self, out: &mut Encoder<'_>) {
        match self {
            Ok(value) => out.put(&true).put(value),
            Err(error) => out.put(&false).put(error),
        };
    }

    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        if input.get()? { input.get().map(Ok) } else { input.get().map(Err) }
    }
}

impl<T: Encodable> Encodable for Vec<T> {
    fn write(&self, out: &mut Encoder<'_>) {
        out.list(self);
    }

    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        let length = input.get().filter(|&length| length <= input.bytes.len())?;
        let mut values = Self::with_capacity(length);
        for _ in 0..length {
            values.push(input.get()?);
        }
        Some(values)
    }
}

impl<T: Encodable> Encodable for Box<[T]> {
    fn write(&self, out: &mut Encoder<'_>) {
        out.list(self);
    }

    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        input.get().map(Vec::into_boxed_slice)
    }
}

impl<T: Encodable> Encodable for Box<T> {
    fn write(&self, out: &mut Encoder<'_>) {
        T::write(self, out);
    }

    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        input.get().map(Self::new)
    }
}

impl<T: Encodable, const N: usize> Encodable for [T; N] {
    fn write(&self, out: &mut Encoder<'_>) {
        out.list(self);
    }

    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        input.get::<Vec<T>>()?.try_into().ok()
    }
}

impl Encodable for () {
    fn write(&self, _: &mut Encoder<'_>) {}

    fn read(_: &mut Decoder<'_>) -> Option<Self> {
        Some(())
    }
}

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))*) => {$(
        impl<$($name: Encodable),*> Encodable for ($($name,)*) {
            #[inline]
            fn write(&self, out: &mut Encoder<'_>) {
                $(out.put(&self.$position);)*
            }

            #[inline]
            fn read(input: &mut Decoder<'_>) -> Option<Self> {
                Some(($(input.get::<$name>()?,)*))
            }
        }
    )*};
}
tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
