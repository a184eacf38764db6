//! Scripts such as `libc.so`, which name the files that really make up a library.

use super::lexer::Lexer;
use ingot_diagnostics::Result;
use std::path::Path;

#[derive(Debug, PartialEq, Eq)]
pub enum Command<'a> {
    Input { name: &'a [u8], as_needed: bool },
    SearchDirectory(&'a [u8]),
}

pub fn parse_inputs<'a>(path: &'a Path, text: &'a [u8]) -> Result<Vec<Command<'a>>> {
    let mut lexer = Lexer::new(path, text, b"(){},;");
    let mut commands = Vec::new();
    while !lexer.at_end() {
        match lexer.token()?.text {
            b";" => {}
            b"GROUP" | b"INPUT" => file_list(&mut lexer, false, &mut commands)?,
            b"SEARCH_DIR" => commands.extend(arguments(&mut lexer)?.into_iter().map(Command::SearchDirectory)),
            b"OUTPUT_ARCH" => drop(arguments(&mut lexer)?),
            b"OUTPUT_FORMAT" => {
                if let Some(format) = arguments(&mut lexer)?.first().filter(|format| {
                    !crate::machine::Machine::FORMATS.iter().any(|(name, _)| name.as_bytes() == **format)
                }) {
                    return Err(lexer.error(&format!("the script is for {}, not x86-64", format.escape_ascii())));
                }
            }
            other => {
                let word = other[..other.len().min(40)].escape_ascii();
                let mut error = lexer.error(&format!("`{word}` is not a supported linker script command"));
                error.0[0].remedy = Some(
                    "a text input is read as a script, which may hold GROUP, INPUT, AS_NEEDED, SEARCH_DIR, \
                     OUTPUT_FORMAT and OUTPUT_ARCH"
                        .into(),
                );
                return Err(error);
            }
        }
    }
    Ok(commands)
}

fn file_list<'a>(lexer: &mut Lexer<'a>, as_needed: bool, commands: &mut Vec<Command<'a>>) -> Result<()> {
    lexer.expect("(")?;
    while !lexer.take(&[")"]) {
        if !as_needed && lexer.take(&["AS_NEEDED"]) {
            file_list(lexer, true, commands)?;
        } else if !lexer.take(&[","]) {
            commands.push(Command::Input { name: lexer.word()?.text, as_needed });
        }
    }
    Ok(())
}

fn arguments<'a>(lexer: &mut Lexer<'a>) -> Result<Vec<&'a [u8]>> {
    lexer.expect("(")?;
    let mut words = vec![lexer.word()?.text];
    while lexer.take(&[","]) {
        words.push(lexer.word()?.text);
    }
    lexer.expect(")")?;
    Ok(words)
}
