//! The stable encoding: IR values in a form that outlasts the run that made them, for caches.
//!
//! A handle's number depends on thread timing, so it is written as its *fingerprint*: a hash of what it stands for.
//! Equal bytes then mean equal values in every run, which makes them fit for keys. To read such bytes back, a [`Page`]
//! keeps the definition of each fingerprint beside them.
//!
//! serde cannot do this, as its impls have no way to reach the [`Context`](crate::ir::Context).

/// Implements [`Encodable`] for a struct or enum, given all its fields. Leaving one out does not compile.
#[macro_export]
macro_rules! encodable {
    (struct $name:ident) => {
        impl $crate::stable::Encodable for $name {
            fn write(&self, _: &mut $crate::stable::Encoder<'_>) {}

            fn read(_: &mut $crate::stable::Decoder<'_>) -> Option<Self> {
                Some(Self)
            }
        }
    };
    (struct $name:ident $(($($position:ident),*))? $({$($field:ident),* $(,)?})?) => {
        impl $crate::stable::Encodable for $name {
            #[inline]
            fn write(&self, out: &mut $crate::stable::Encoder<'_>) {
                let Self $(($($position),*))? $({$($field),*})? = self;
                $($(out.put($position);)*)?
                $($(out.put($field);)*)?
            }

            #[inline]
            fn read(input: &mut $crate::stable::Decoder<'_>) -> Option<Self> {
                $($(let $position = input.get()?;)*)?
                $($(let $field = input.get()?;)*)?
                Some(Self $(($($position),*))? $({$($field),*})?)
            }
        }
    };
    (enum $name:ident { $($variant:ident $(($($position:ident),*))? $({$($field:ident),*})?),* $(,)? }) => {
        const _: () = {
            enum Tag { $($variant),* }

            impl $crate::stable::Encodable for $name {
                #[inline]
                fn write(&self, out: &mut $crate::stable::Encoder<'_>) {
                    match self {$(
                        Self::$variant $(($($position),*))? $({$($field),*})? => {
                            out.put(&(Tag::$variant as u8));
                            $($(out.put($position);)*)?
                            $($(out.put($field);)*)?
                        }
                    )*}
                }

                fn read(input: &mut $crate::stable::Decoder<'_>) -> Option<Self> {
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

mod codec;
mod definitions;
mod fingerprints;
mod handle;
mod ir;
mod metadata;
mod page;
mod plain;

pub use codec::{Decoder, Encodable, Encoder};
pub use fingerprints::{Fingerprint, Fingerprints};
pub use page::{Key, Page};
