//! The messages between the shim and `ingot`. The shim asks, and `ingot` answers with `None` after printing an error.

use std::io::{self, Read, Write};

/// The first argument with which the shim starts `ingot`. Standard input is then the socket.
pub const COMMAND: &str = "plugin-serve";
/// The second argument. A copy of the shim may outlive its `ingot`, so change this whenever a message changes.
pub const VERSION: &str = "1";

pub type Text = Vec<u8>;

pub trait Wire: Sized {
    fn put(&self, bytes: &mut Vec<u8>);
    fn take(bytes: &mut &[u8]) -> Option<Self>;
}

macro_rules! messages {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Default)]
        pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }

        impl Wire for $name {
            fn put(&self, bytes: &mut Vec<u8>) {
                $(self.$field.put(bytes);)*
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Wire::take(bytes)?,)* })
            }
        }
    )*};
}

messages! {
    /// Any number of claims come first, and then at most one link.
    struct Question {
        claim: Option<Claim>,
        link: Option<Link>,
    }

    /// Where a bitcode file lies. The answer is its [`Symbol`]s.
    struct Claim {
        path: Text,
        offset: u64,
        size: u64,
    }

    /// The numbers are those of `plugin-api.h`.
    struct Symbol {
        name: Text,
        comdat: Option<Text>,
        definition: u8,
        kind: u8,
        visibility: u8,
        size: u64,
    }

    /// The answer is the paths of the compiled objects, which last until the socket closes.
    struct Link {
        output: Text,
        output_kind: u8,
        options: Vec<Text>,
        /// The linker's own arguments, for what the interface does not tell.
        command_line: Vec<Text>,
        /// For each claim, the resolution of each symbol, unless the linker did not load the file after all.
        resolutions: Vec<Option<Vec<u8>>>,
    }
}

impl Wire for u8 {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.push(*self);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        bytes.split_off_first().copied()
    }
}

impl Wire for u64 {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.to_le_bytes());
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Some(Self::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?))
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        (self.len() as u64).put(bytes);
        for item in self.iter() {
            item.put(bytes);
        }
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        (0..u64::take(bytes)?).map(|_| T::take(bytes)).collect()
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        u8::from(self.is_some()).put(bytes);
        if let Some(item) = self {
            item.put(bytes);
        }
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        if u8::take(bytes)? == 0 { Some(None) } else { T::take(bytes).map(Some) }
    }
}

pub fn send(mut stream: impl Write, message: &impl Wire) -> io::Result<()> {
    let mut bytes = vec![0; 8];
    message.put(&mut bytes);
    let length = bytes.len() as u64 - 8;
    bytes[..8].copy_from_slice(&length.to_le_bytes());
    stream.write_all(&bytes)
}

pub fn receive<T: Wire>(mut stream: impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    let mut bytes = Vec::new();
    stream.read_exact(&mut length)?;
    stream.take(u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
    T::take(&mut &bytes[..]).ok_or_else(|| io::ErrorKind::InvalidData.into())
}
