//! Macros that declare handles and coded enums.

/// Declares a `u32` handle. Interned handles have no order, because their numbers depend on thread timing.
macro_rules! handle {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) u32);
    };
    ($(#[$meta:meta])* $name:ident dense) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

/// Declares an enum together with the numbers that bitcode gives its variants.
macro_rules! coded {
    ($(#[$meta:meta])* $name:ident, $what:literal { $($(#[$doc:meta])* $variant:ident = $code:literal),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $(#[$meta])*
        #[repr(u8)]
        pub enum $name {
            $($(#[$doc])* $variant = $code),*
        }

        impl $name {
            #[inline]
            #[allow(dead_code)]
            pub(crate) fn decode(code: u64) -> $crate::Result<Self> {
                match code {
                    $($code => Ok(Self::$variant),)*
                    _ => Err($crate::Error::unsupported(format!("{} {code}", $what))),
                }
            }
        }

        $crate::encodable!(enum $name { $($variant),* });
    };
}
