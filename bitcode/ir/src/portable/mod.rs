//! IR values in a form that outlasts the run that made them, for caches.
//!
//! A handle's number depends on thread timing, so it is written as its *stamp*: a hash of what it stands for. Equal
//! bytes then mean equal values in every run, which makes them fit for keys. To read such bytes back, a [`Page`] keeps
//! the definition of each stamp beside them.
//!
//! serde cannot do this, as its impls have no way to reach the [`Context`].

/// Implements [`Portable`] for a struct or enum, given all its fields. Leaving one out does not compile.
#[macro_export]
macro_rules! portable {
    (struct $name:ident $(($($position:ident),*))? $({$($field:ident),* $(,)?})?) => {
        impl $crate::portable::Portable for $name {
            #[inline]
            fn write(&self, out: &mut $crate::portable::Writer<'_>) {
                let Self $(($($position),*))? $({$($field),*})? = self;
                $($(out.put($position);)*)?
                $($(out.put($field);)*)?
            }

            #[inline]
            fn read(input: &mut $crate::portable::Reader<'_>) -> Option<Self> {
                $($(let $position = input.get()?;)*)?
                $($(let $field = input.get()?;)*)?
                Some(Self $(($($position),*))? $({$($field),*})?)
            }
        }
    };
    (enum $name:ident { $($variant:ident $(($($position:ident),*))? $({$($field:ident),*})?),* $(,)? }) => {
        const _: () = {
            enum Tag { $($variant),* }

            impl $crate::portable::Portable for $name {
                #[inline]
                fn write(&self, out: &mut $crate::portable::Writer<'_>) {
                    match self {$(
                        Self::$variant $(($($position),*))? $({$($field),*})? => {
                            out.put(&(Tag::$variant as u8));
                            $($(out.put($position);)*)?
                            $($(out.put($field);)*)?
                        }
                    )*}
                }

                fn read(input: &mut $crate::portable::Reader<'_>) -> Option<Self> {
                    let tag: u8 = input.get()?;
                    $(if tag == Tag::$variant as u8 {
                        $($(let $position = input.get()?;)*)?
                        $($(let $field = input.get()?;)*)?
                        return Some(Self::$variant $(($($position),*))? $({$($field),*})?);
                    })*
                    None
                }
            }
        };
    };
}

mod handles;
mod ir;
mod metadata;
mod page;
mod plain;
mod stamps;

pub use page::{Key, Page};
pub use stamps::{Stamp, Stamps};

use crate::ir::{Context, MdId};
use handles::Handle;
use rustc_hash::FxHashMap;
use twox_hash::XxHash3_128;

pub trait Portable: Sized {
    fn write(&self, out: &mut Writer<'_>);

    /// `None` if the bytes are not such a value, or name a global that this program lacks.
    fn read(input: &mut Reader<'_>) -> Option<Self>;
}

pub struct Writer<'a> {
    context: &'a Context,
    stamps: Option<&'a Stamps>,
    bytes: Vec<u8>,
    /// The handles that a reader will need definitions of. `None` if the bytes are only to be hashed.
    mentions: Option<Vec<Handle>>,
    /// The metadata nodes without a stamp that it has spelled out, numbered in that order.
    unstamped: FxHashMap<MdId, u32>,
}

impl<'a> Writer<'a> {
    /// Without `stamps`, handles are written as their numbers, which mean something in this run alone.
    pub fn new(context: &'a Context, stamps: Option<&'a Stamps>) -> Self {
        Self { context, stamps, bytes: Vec::with_capacity(128), mentions: None, unstamped: FxHashMap::default() }
    }

    pub fn context(&self) -> &'a Context {
        self.context
    }

    #[inline]
    pub fn put(&mut self, value: &impl Portable) -> &mut Self {
        value.write(self);
        self
    }

    /// As a `Vec` of them would be written.
    pub fn list(&mut self, values: &[impl Portable]) -> &mut Self {
        self.put(&values.len());
        values.iter().for_each(|value| value.write(self));
        self
    }

    /// As a `Vec<u8>` would be written, but faster.
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.put(&bytes.len()).bytes.extend_from_slice(bytes);
        self
    }

    /// The hash of all that was written. It is enough to tell two versions of one thing apart.
    pub fn stamp(&self) -> Stamp {
        Stamp::of_bytes(&self.bytes)
    }

    /// For telling apart any two among millions of things.
    pub fn wide_stamp(&self) -> [Stamp; 2] {
        let hash = XxHash3_128::oneshot(&self.bytes);
        [Stamp(hash as u64), Stamp((hash >> 64) as u64)]
    }
}

pub struct Reader<'a> {
    context: &'a Context,
    stamps: &'a Stamps,
    page: &'a Page,
    bytes: &'a [u8],
    /// How many definitions are being read around this one.
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn context(&self) -> &'a Context {
        self.context
    }

    #[inline]
    pub fn get<T: Portable>(&mut self) -> Option<T> {
        T::read(self)
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.get()?;
        self.bytes.split_off(..length)
    }
}
