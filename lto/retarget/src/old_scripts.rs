//! Makes the version scripts and dynamic lists of format 1 give the exports that they gave when they were stored.
//!
//! In that format only LF ends a `#` comment, a `/*` comment need not be closed, and only `/* ` starts one inside a word.

use ingot_elf::snapshot::Snapshot;

const SCRIPTS: [&str; 3] = ["version-script", "dynamic-list", "export-dynamic-symbol-list"];

pub fn migrate(snapshot: &mut Snapshot) {
    for (name, value) in &mut snapshot.options {
        if let Some(text) = value
            && SCRIPTS.contains(&name.as_str())
        {
            *text = without_comments(text);
        }
    }
}

fn without_comments(text: &[u8]) -> Vec<u8> {
    let text = ingot_files::text::decode(text);
    let mut rest = &text[..];
    let mut clean = Vec::new();
    while !rest.is_empty() {
        let end_of =
            |mark: &[u8], from: usize| find(&rest[from..], mark).map_or(rest.len(), |at| from + at + mark.len());
        let (length, is_comment) = match rest {
            [b'/', b'*', ..] => (end_of(b"*/", 2), true),
            [b'#', ..] => (end_of(b"\n", 1), true),
            [b'"', ..] => (end_of(b"\"", 1), false),
            _ => (word_length(rest).max(1), false),
        };
        let token = rest.split_off(..length).unwrap_or_default();
        if is_comment {
            clean.push(b'\n');
        } else if token[0] != b'"' && (token.contains(&b'#') || find(token, b"/*").is_some()) {
            clean.extend([b"\"", token, b"\""].concat());
        } else {
            clean.extend(token);
        }
    }
    clean
}

fn word_length(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += match &text[length..] {
            [b':', b':', ..] => 2,
            [] | [b'{' | b'}' | b';' | b':', ..] | [b'/', b'*', b' ', ..] => return length,
            [blank, ..] if blank.is_ascii_whitespace() => return length,
            _ => 1,
        };
    }
}

fn find(text: &[u8], mark: &[u8]) -> Option<usize> {
    text.windows(mark.len()).position(|window| window == mark)
}
