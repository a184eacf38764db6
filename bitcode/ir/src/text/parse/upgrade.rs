//! What older versions of LLVM wrote, in today's terms. Tutorials are full of it.

use crate::ir::{Attr, Attribute};
use crate::text::words::ALL_MEMORY;
use std::borrow::Cow;

pub fn value_attributes(mut attributes: Vec<Attribute>) -> Vec<Attribute> {
    for attribute in attributes.iter_mut().filter(|attribute| **attribute == Attribute::Flag(Attr::NoCapture)) {
        *attribute = Attribute::Int(Attr::Captures, 0);
    }
    attributes
}

/// Folds `readonly`, `argmemonly` and their kin into `memory`.
pub fn function_attributes(mut attributes: Vec<Attribute>) -> Vec<Attribute> {
    let allowed = |attribute: &Attribute| match attribute.kind()? {
        Attr::ReadNone => Some(0),
        Attr::ReadOnly => Some(ALL_MEMORY),
        Attr::WriteOnly => Some(ALL_MEMORY << 1),
        Attr::ArgMemOnly => Some(0b11),
        Attr::InaccessibleMemOnly => Some(0b1100),
        Attr::InaccessibleOrArgMemOnly => Some(0b1111),
        _ => None,
    };
    let effects = attributes.iter().filter_map(allowed).reduce(|all, more| all & more);
    attributes.retain(|attribute| allowed(attribute).is_none());
    if let Some(effects) = effects {
        attributes.push(Attribute::Int(Attr::Memory, Attribute::MEMORY_VERSION | effects));
    }
    attributes
}

/// The name of an intrinsic without the types that its pointers once had: `llvm.memset.p0.i64` for
/// `llvm.memset.p0i8.i64`.
pub fn global_name(name: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    if !name.starts_with(b"llvm.mem") && !is_lifetime_marker(&name) {
        return name;
    }
    let parts = name.split(|&byte| byte == b'.').map(|part| match part {
        [b'p', b'0'..=b'9', ..] => part.strip_suffix(b"i8").unwrap_or(part),
        _ => part,
    });
    parts.collect::<Vec<_>>().join(&b'.').into()
}

/// These once took a size before their pointer. Such calls are dropped: they are only hints, and may mark what
/// today's cannot.
pub fn is_lifetime_marker(name: &[u8]) -> bool {
    name.starts_with(b"llvm.lifetime.")
}
