//! Version scripts. A dynamic list has the same grammar as one with a single nameless version.

use super::Pattern;
use super::lexer::Lexer;
use ingot_diagnostics::Result;
use std::path::Path;

#[derive(Clone, Default)]
pub struct Version<'a> {
    pub name: Option<&'a [u8]>,
    pub global: Vec<Pattern<'a>>,
    pub local: Vec<Pattern<'a>>,
}

pub fn parse_versions<'a>(path: &'a Path, text: &'a [u8]) -> Result<Vec<Version<'a>>> {
    let mut lexer = Lexer::new(path, text, b"");
    let versions = version_list(&mut lexer)?;
    if lexer.at_end() { Ok(versions) } else { Err(lexer.error("unexpected `}`")) }
}

/// Reads up to the end, or to a brace that closes a linker script's `VERSION` command.
pub(super) fn version_list<'a>(lexer: &mut Lexer<'a>) -> Result<Vec<Version<'a>>> {
    let outer = std::mem::replace(&mut lexer.punctuation, b"{};:");
    let mut versions = Vec::new();
    while !matches!(lexer.rest(), [] | [b'}', ..]) {
        let mut version = Version::default();
        if !lexer.take(&["{"]) {
            version.name = Some(lexer.word()?.text);
            lexer.expect("{")?;
        }
        body(lexer, &mut version)?;
        // The versions that this one extends follow. No loader acts on them.
        while !lexer.take(&[";"]) {
            lexer.word()?;
        }
        versions.push(version);
    }
    lexer.punctuation = outer;
    Ok(versions)
}

fn body<'a>(lexer: &mut Lexer<'a>, version: &mut Version<'a>) -> Result<()> {
    let mut patterns = &mut version.global;
    while !lexer.take(&["}"]) {
        if lexer.take(&["global", ":"]) {
            patterns = &mut version.global;
        } else if lexer.take(&["local", ":"]) {
            patterns = &mut version.local;
        } else if lexer.take(&["extern"]) {
            let demangled = match lexer.word()?.text {
                b"C" => false,
                b"C++" => true,
                _ => return Err(lexer.error("expected the language \"C\" or \"C++\"")),
            };
            lexer.expect("{")?;
            while !lexer.take(&["}"]) {
                patterns.push(pattern(lexer, demangled)?);
            }
            lexer.take(&[";"]);
        } else {
            patterns.push(pattern(lexer, false)?);
        }
    }
    Ok(())
}

fn pattern<'a>(lexer: &mut Lexer<'a>, demangled: bool) -> Result<Pattern<'a>> {
    let word = lexer.word()?;
    if !lexer.clone().take(&["}"]) {
        lexer.expect(";")?;
    }
    Pattern::new(word.text, word.quoted, demangled).map_err(|why| lexer.error(&why))
}
