//! Where in the text something is wrong.

use std::fmt;

/// A message at a byte offset.
pub struct Failure {
    pub at: usize,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Box<Failure>>;

#[cold]
pub fn fail<T>(at: usize, message: impl Into<String>) -> Result<T> {
    Err(Box::new(Failure { at, message: message.into() }))
}

/// Text that is not valid IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Counted from one.
    pub line: usize,
    /// In characters, counted from one.
    pub column: usize,
    pub message: String,
    /// The line or the nearest part of it, and a line with a caret under the place.
    pub excerpt: [String; 2],
}

/// How many characters are shown on each side of the place.
const REACH: usize = 100;

impl SyntaxError {
    pub(super) fn new(source: &[u8], Failure { at, message }: Failure) -> Self {
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let (before, after) = source.split_at(at);
        let visible = |bytes| -> Vec<char> {
            let text = String::from_utf8_lossy(bytes);
            text.chars()
                .map(|character| if character.is_control() && character != '\t' { '?' } else { character })
                .collect()
        };
        let left = visible(before.rsplit(is_break).next().unwrap_or_default());
        let right = visible(after.split(is_break).next().unwrap_or_default());
        let shown = &left[left.len().saturating_sub(REACH)..];
        let indent = shown.iter().map(|&character| if character == '\t' { '\t' } else { ' ' });
        let ends_line = |&(index, byte): &(usize, &u8)| is_break(byte) && !source[index..].starts_with(b"\r\n");
        Self {
            line: 1 + before.iter().enumerate().filter(ends_line).count(),
            column: 1 + left.len(),
            message,
            excerpt: [shown.iter().chain(right.iter().take(REACH)).collect(), indent.chain(['^']).collect()],
        }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [text, caret] = &self.excerpt;
        write!(f, "{}:{}: {}\n    {text}\n    {caret}", self.line, self.column, self.message)
    }
}

impl std::error::Error for SyntaxError {}
