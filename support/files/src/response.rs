//! Replaces each `@file` argument with the words in that file.

use ingot_diagnostics::{Diagnostic, Result};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

pub const MAX_NESTING: usize = 32;

pub fn expand(arguments: impl IntoIterator<Item = OsString>) -> Result<Vec<Vec<u8>>> {
    let mut words = Vec::new();
    for argument in arguments {
        expand_word(argument.into_vec(), 0, &mut words)?;
    }
    Ok(words)
}

fn expand_word(word: Vec<u8>, depth: usize, words: &mut Vec<Vec<u8>>) -> Result<()> {
    let Some(path) = word.strip_prefix(b"@").map(OsStr::from_bytes) else {
        words.push(word);
        return Ok(());
    };
    if depth == MAX_NESTING {
        return Err(Diagnostic::new(format!("response file {} includes itself", path.display())).into());
    }
    for word in read(path.as_ref())? {
        expand_word(word, depth + 1, words)?;
    }
    Ok(())
}

/// The words of one response file, as they stand.
pub fn read(path: &Path) -> Result<Vec<Vec<u8>>> {
    let text = fs::read(path)
        .map_err(|error| Diagnostic::new(format!("cannot read response file {}: {error}", path.display())))?;
    Ok(split(&crate::text::decode(&text)))
}

/// Splits at white space, as GNU tools do: either quote groups, and a backslash escapes anywhere.
fn split(text: &[u8]) -> Vec<Vec<u8>> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => word.get_or_insert_default().push(bytes.next().unwrap_or(byte)),
            (_, Some(open)) if byte == open => quote = None,
            (b'"' | b'\'', None) => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            (_, None) if byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn quotes_and_escapes_group_words() {
        let words = split(b"a\r\n\"b c\" d\\ e 'f\"'g \"\"");
        assert_eq!(words, [&b"a"[..], b"b c", b"d e", b"f\"g", b""]);
    }
}
