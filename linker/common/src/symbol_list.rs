//! Symbol names as people type and paste them into lists.
//!
//! A name that matches nothing is no error in most lists. So a character that a word processor or a web page put in
//! the place of a space or a quote would silently change what a library exports, and is refused instead.

use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::text::lines;
use std::path::Path;

/// The names in a text that has one on each line, or else a comment after `#`. A replay of a stored link does not check
/// them, since its user cannot correct the list.
pub fn name_list<'a>(path: &Path, text: &'a [u8], is_replay: bool) -> Result<Vec<&'a [u8]>> {
    let mut names = Vec::new();
    for (number, line) in (1..).zip(lines(text)) {
        let name = line.trim_ascii();
        if !matches!(name, [] | [b'#', ..]) {
            if !is_replay {
                check_name(name).map_err(|why| Diagnostic::new(format!("{}:{number}: {why}", path.display())))?;
            }
            names.push(name);
        }
    }
    Ok(names)
}

/// Fails, with the cause and the remedy, if the text has a character that no identifier has.
pub fn check_name(name: &[u8]) -> std::result::Result<(), String> {
    let name = str::from_utf8(name).map_err(|_| "the text is not UTF-8; save the file as UTF-8".to_owned())?;
    for character in name.chars() {
        let (what, remedy) = match character {
            ' ' | '\t' => continue,
            '\0' => ("a null character", "save the file as UTF-8"),
            '\n' | '\r' => ("a line end between quotes", "close the quote"),
            '\u{A0}' | '\u{2007}' | '\u{202F}' => ("a no-break space", "replace it with a plain space"),
            '\u{2018}'..='\u{201F}' | '«' | '»' | '´' => ("a curly quote", "use a straight double quote, or none"),
            '\u{FFFD}' => ("a replacement character, left by a failed conversion", "retype the name"),
            '\u{FEFF}' => ("a byte order mark inside the file", "remove it"),
            '\u{AD}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' => {
                ("an invisible character", "remove it")
            }
            '\u{2010}'..='\u{2027}' | '\u{2212}' | '\u{2217}' | '\u{FF01}'..='\u{FF0F}' | '\u{FF1A}'..='\u{FF20}' => {
                ("typographic punctuation", "retype it in ASCII")
            }
            _ if character.is_whitespace() => ("an unusual space", "replace it with a plain space"),
            _ if character.is_control() => ("a control character", "remove it"),
            _ => continue,
        };
        return Err(format!("{what} (U+{:04X}); {remedy}", u32::from(character)));
    }
    Ok(())
}
