//! The names that the linker defines, or uses by itself.

use crate::options::Kind;

pub const OBJC_STUB_PREFIX: &[u8] = b"_objc_msgSend$";
pub const OBJC_SEND: &[u8] = b"_objc_msgSend";
pub const STUB_BINDER: &[u8] = b"dyld_stub_binder";

pub fn header_name(kind: Kind) -> &'static [u8] {
    match kind {
        Kind::Executable => b"__mh_execute_header",
        Kind::Dylib => b"__mh_dylib_header",
        Kind::Bundle => b"__mh_bundle_header",
    }
}

pub fn is_synthetic(name: &[u8], kind: Kind) -> bool {
    name == header_name(kind)
        || name == b"___dso_handle"
        || name.starts_with(OBJC_STUB_PREFIX)
        || Bound::named(name).is_some()
}

/// One end of a section or segment, as in `section$start$__DATA$__data` and `segment$end$__TEXT`.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    pub segment: &'a [u8],
    pub section: Option<&'a [u8]>,
    pub is_end: bool,
}

impl<'a> Bound<'a> {
    pub fn named(name: &'a [u8]) -> Option<Self> {
        let mut parts = name.splitn(4, |&byte| byte == b'$');
        let what = parts.next()?;
        let end = parts.next()?;
        let segment = parts.next()?;
        let section = parts.next();
        let expected: &[u8] = if section.is_some() { b"section" } else { b"segment" };
        let fits = |name: &[u8]| (1..=16).contains(&name.len());
        if what != expected || !matches!(end, b"start" | b"end") || !fits(segment) || !section.is_none_or(fits) {
            return None;
        }
        Some(Self { segment, section, is_end: end == b"end" })
    }
}
