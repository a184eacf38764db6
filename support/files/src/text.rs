//! The one place where the bytes of a text input become text.

use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::Read;

/// Removes a byte order mark, and converts the UTF-16 that one announces to UTF-8.
///
/// All other bytes pass through, valid UTF-8 or not. The result is therefore not a `String`: the names of files and
/// symbols are any bytes, and a replacement character would silently make one name another.
pub fn decode(bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(bytes.len());
    let mut decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    decoder.read_to_end(&mut text).expect("reading from memory cannot fail");
    text
}

/// The lines of a text, which may end in LF, CR LF or CR.
pub fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = text.split(|&byte| byte == b'\n');
    lines.flat_map(|line| line.strip_suffix(b"\r").unwrap_or(line).split(|&byte| byte == b'\r'))
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn byte_order_marks_select_the_encoding() {
        assert_eq!(decode(b"\xEF\xBB\xBF-s"), b"-s");
        assert_eq!(decode(b"\xFF\xFE-\0s\0"), b"-s");
        assert_eq!(decode(b"\xFE\xFF\0-\0\xE9"), "-é".as_bytes());
        assert_eq!(decode(b"\xFF\xFE"), b"");
    }

    #[test]
    fn names_that_are_not_utf8_are_unchanged() {
        assert_eq!(decode(b"caf\xE9.o"), b"caf\xE9.o");
        assert_eq!(decode(b"\xEF\xBB\xBFcaf\xE9.o"), b"caf\xE9.o");
    }
}
