//! Version scripts. A dynamic list has the same grammar as one with a single nameless version.

use super::lexer::{Lexer, Words};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::Pattern;
use ingot_linker_common::symbol_list::check_name;
use std::path::Path;

#[derive(Clone, Default)]
pub struct Version<'a> {
    pub name: Option<&'a [u8]>,
    pub global: Vec<Pattern<'a>>,
    pub local: Vec<Pattern<'a>>,
}

pub fn parse_versions<'a>(path: &'a Path, text: &'a [u8], is_replay: bool) -> Result<Vec<Version<'a>>> {
    let mut lexer = Lexer::new(path, text, b"");
    // A step of the build that failed leaves such a file. Taking it as no rules at all would export everything.
    if lexer.at_end() && !is_replay {
        let error = Diagnostic::new(format!("{} is empty, or holds only comments", path.display()));
        return Err(error.remedy("list the symbols, as in `{ name; };`, or leave out the option that names it").into());
    }
    let versions = read_versions(&mut lexer, is_replay)?;
    if lexer.at_end() { Ok(versions) } else { Err(lexer.error("unexpected `}`")) }
}

/// Reads up to the end, or to a brace that closes a linker script's `VERSION` command.
pub(super) fn version_list<'a>(lexer: &mut Lexer<'a>) -> Result<Vec<Version<'a>>> {
    read_versions(lexer, false)
}

fn read_versions<'a>(lexer: &mut Lexer<'a>, is_replay: bool) -> Result<Vec<Version<'a>>> {
    let outer = std::mem::replace(&mut lexer.punctuation, b"{};:");
    lexer.words = Words::Symbols;
    if !is_replay {
        check_words(lexer.clone())?;
    }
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
    lexer.words = Words::Paths;
    Ok(versions)
}

/// Runs ahead of the parser, which would blame the grammar for a character that only looks like a space or a quote.
fn check_words(mut lexer: Lexer<'_>) -> Result<()> {
    let mut depth = 0;
    while !lexer.at_end() {
        let start = lexer.location();
        let token = lexer.token()?;
        check_name(token.text).map_err(|why| start.error(&why))?;
        match token.text {
            _ if token.quoted => {}
            b"{" => depth += 1,
            b"}" if depth == 0 => break,
            b"}" => depth -= 1,
            text if text.iter().any(|byte| b"'\"`".contains(byte)) => {
                return Err(start.error("a stray quote; write names bare, or between double quotes").into());
            }
            _ => {}
        }
    }
    Ok(())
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
