//! Cuts a script into words, quoted strings and punctuation, and places errors on a line.

use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_files::text::lines;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Token<'a> {
    pub text: &'a [u8],
    pub quoted: bool,
}

/// A place in a script.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    path: &'a Path,
    before: &'a [u8],
}

impl Location<'_> {
    pub fn error(self, message: &str) -> Diagnostic {
        // The CR that ends the text before a token is a line end by itself.
        let line = lines(self.before).count() + usize::from(self.before.ends_with(b"\r"));
        Diagnostic::new(format!("{}:{line}: {message}", self.path.display()))
    }
}

#[derive(Clone)]
pub struct Lexer<'a> {
    path: &'a Path,
    text: &'a [u8],
    position: usize,
    pub punctuation: &'static [u8],
    pub words: Words,
}

/// What unquoted words may stand for.
#[derive(Clone, Copy)]
pub enum Words {
    Paths,
    Symbols,
}

impl<'a> Lexer<'a> {
    pub fn new(path: &'a Path, text: &'a [u8], punctuation: &'static [u8]) -> Self {
        Self { path, text, position: 0, punctuation, words: Words::Paths }
    }

    pub fn at_end(&mut self) -> bool {
        self.skip_blanks();
        self.position == self.text.len()
    }

    pub fn token(&mut self) -> Result<Token<'a>> {
        if self.at_end() {
            return Err(self.error("unexpected end of file"));
        }
        let rest = &self.text[self.position..];
        if rest.starts_with(b"/*") {
            return Err(self.error("a comment is never closed"));
        }
        if let Some(inside) = rest.strip_prefix(b"\"") {
            let length = memchr::memchr(b'"', inside).ok_or_else(|| self.error("a quote is never closed"))?;
            self.position += length + 2;
            return Ok(Token { text: &inside[..length], quoted: true });
        }
        let mut length = 0;
        while let Some(byte) = rest.get(length) {
            // The scope operator belongs to a C++ name even where a colon is punctuation.
            if rest[length..].starts_with(b"::") {
                length += 2;
            } else if byte.is_ascii_whitespace()
                || self.punctuation.contains(byte)
                || self.starts_comment(&rest[length..])
            {
                break;
            } else {
                length += 1;
            }
        }
        self.position += length.max(1);
        Ok(Token { text: &rest[..length.max(1)], quoted: false })
    }

    /// Consumes the next tokens if they are these.
    pub fn take(&mut self, expected: &[&str]) -> bool {
        let mut ahead = self.clone();
        let found = expected.iter().all(|text| ahead.token().is_ok_and(|t| !t.quoted && t.text == text.as_bytes()));
        if found {
            *self = ahead;
        }
        found
    }

    pub fn expect(&mut self, expected: &str) -> Result<()> {
        if self.take(&[expected]) { Ok(()) } else { Err(self.error(&format!("expected `{expected}`"))) }
    }

    /// The next token, which must not be punctuation.
    pub fn word(&mut self) -> Result<Token<'a>> {
        match self.token()? {
            Token { text: [mark], quoted: false } if self.punctuation.contains(mark) => {
                Err(self.error(&format!("unexpected `{}`", char::from(*mark))))
            }
            word => Ok(word),
        }
    }

    /// Consumes these characters if they come next, even as part of a longer word.
    pub fn take_punctuation(&mut self, mark: &str) -> bool {
        let found = self.rest().starts_with(mark.as_bytes());
        if found {
            self.position += mark.len();
        }
        found
    }

    pub fn expect_punctuation(&mut self, mark: &str) -> Result<()> {
        if self.take_punctuation(mark) { Ok(()) } else { Err(self.error(&format!("expected `{mark}`"))) }
    }

    /// A name or number as expressions spell them, which ends at any operator.
    pub fn name(&mut self) -> Option<Token<'a>> {
        let rest = self.rest();
        if rest.starts_with(b"\"") {
            return self.token().ok();
        }
        let length =
            rest.iter().take_while(|it| it.is_ascii_alphanumeric() || b"_.$@".contains(it) || !it.is_ascii()).count();
        self.position += length;
        (length > 0).then(|| Token { text: &rest[..length], quoted: false })
    }

    /// The text from the next token on.
    pub fn rest(&mut self) -> &'a [u8] {
        self.skip_blanks();
        &self.text[self.position..]
    }

    pub fn location(&self) -> Location<'a> {
        Location { path: self.path, before: &self.text[..self.position] }
    }

    pub fn error(&self, message: &str) -> Error {
        self.location().error(message).into()
    }

    /// Whether a comment starts here, in the middle of a word. In a path, `/*` is a folder and a wildcard.
    fn starts_comment(&self, text: &[u8]) -> bool {
        match self.words {
            Words::Paths => text.starts_with(b"/* "),
            Words::Symbols => text.starts_with(b"/*") || text.starts_with(b"#"),
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            let rest = &self.text[self.position..];
            self.position += match rest {
                [b'/', b'*', inside @ ..] => match memchr::memmem::find(inside, b"*/") {
                    Some(end) => end + 4,
                    // Reading the next token reports it.
                    None => return,
                },
                [b'#', ..] => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                [blank, ..] if blank.is_ascii_whitespace() => 1,
                _ => return,
            };
        }
    }
}
