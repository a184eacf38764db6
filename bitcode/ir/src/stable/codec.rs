//! The encoder, the decoder, and the trait of what they handle.

use super::fingerprints::{Fingerprint, Fingerprints};
use super::handle::Handle;
use crate::ir::{Context, MdId};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::OnceLock;
use twox_hash::XxHash3_128;

/// Where the definition of each fingerprint lies, and this run's handle for it once that is known.
pub(super) type Definitions = FxHashMap<Fingerprint, (Range<usize>, OnceLock<Handle>)>;

/// A value with a stable encoding. [`encodable!`](crate::encodable) implements it.
pub trait Encodable: Sized {
    fn write(&self, out: &mut Encoder<'_>);

    /// `None` if the bytes are not such a value, or name a global that this program lacks.
    fn read(input: &mut Decoder<'_>) -> Option<Self>;
}

pub struct Encoder<'a> {
    pub(super) context: &'a Context,
    pub(super) fingerprints: Option<&'a Fingerprints>,
    pub(super) bytes: Vec<u8>,
    /// The handles that a reader will need definitions of. `None` if the bytes are only to be hashed.
    pub(super) mentions: Option<Vec<Handle>>,
    /// The metadata nodes without a fingerprint that it has spelled out, numbered in that order.
    pub(super) anonymous: FxHashMap<MdId, u32>,
}

impl<'a> Encoder<'a> {
    /// Without `fingerprints`, handles are written as their numbers, which mean something in this run alone.
    pub fn new(context: &'a Context, fingerprints: Option<&'a Fingerprints>) -> Self {
        Self { context, fingerprints, bytes: Vec::with_capacity(128), mentions: None, anonymous: FxHashMap::default() }
    }

    pub fn context(&self) -> &'a Context {
        self.context
    }

    #[inline]
    pub fn put(&mut self, value: &impl Encodable) -> &mut Self {
        value.write(self);
        self
    }

    /// As a `Vec` of them would be written.
    pub fn list(&mut self, values: &[impl Encodable]) -> &mut Self {
        self.put(&values.len());
        for value in values {
            value.write(self);
        }
        self
    }

    /// As a `Vec<u8>` would be written, but faster.
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.put(&bytes.len()).bytes.extend_from_slice(bytes);
        self
    }

    /// The hash of all that was written. It is enough to tell two versions of one thing apart.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of_bytes(&self.bytes)
    }

    /// For telling apart any two among millions of things.
    pub fn wide_fingerprint(&self) -> [Fingerprint; 2] {
        let hash = XxHash3_128::oneshot(&self.bytes);
        [Fingerprint(hash as u64), Fingerprint((hash >> 64) as u64)]
    }
}

pub struct Decoder<'a> {
    pub(super) context: &'a Context,
    pub(super) fingerprints: &'a Fingerprints,
    pub(super) definitions: &'a Definitions,
    /// The bytes in which the definitions lie.
    pub(super) page: &'a [u8],
    pub(super) bytes: &'a [u8],
    /// How many definitions are being read around this one.
    pub(super) depth: usize,
}

impl<'a> Decoder<'a> {
    pub fn context(&self) -> &'a Context {
        self.context
    }

    #[inline]
    pub fn get<T: Encodable>(&mut self) -> Option<T> {
        T::read(self)
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.get()?;
        self.bytes.split_off(..length)
    }
}
