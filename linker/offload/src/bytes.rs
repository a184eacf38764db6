//! Little-endian fields at offsets that may lie outside the data.

pub fn number(bytes: &[u8], offset: u64, width: u64) -> Option<u64> {
    Some(part(bytes, offset, width)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

pub fn part(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(offset.try_into().ok()?..)?.get(..length.try_into().ok()?)
}

pub fn c_string(bytes: &[u8], offset: u64) -> Option<&str> {
    std::ffi::CStr::from_bytes_until_nul(bytes.get(offset.try_into().ok()?..)?).ok()?.to_str().ok()
}

/// Skips the padding that a linker leaves between records which never start with a zero.
pub fn skip_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..]
}
