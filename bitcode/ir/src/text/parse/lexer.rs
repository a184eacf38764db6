//! Tokens. The lexer has no state, so the parser can go back to any place.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    End,
    /// A keyword, `...` or one mark of punctuation.
    Word,
    /// A name and its colon.
    Label,
    Number,
    String,
    Global,
    Local,
    Comdat,
    MetadataName,
    MetadataNumber,
    /// `#0` or `#dbg_value`
    Hash,
    /// `^0`
    Summary,
    Bad(&'static str),
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
    /// Without sigil, quotes and colon.
    pub text: &'a [u8],
    is_quoted: bool,
}

/// What a value, block or type is called.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Id<'a> {
    Named(Cow<'a, [u8]>),
    Numbered(u32),
}

impl<'a> Token<'a> {
    pub fn is(&self, word: &str) -> bool {
        self.kind == Kind::Word && self.text == word.as_bytes()
    }

    pub fn as_str(&self) -> &'a str {
        std::str::from_utf8(self.text).unwrap_or_default()
    }

    /// Empty for any other kind of token.
    pub fn word(&self) -> &'a str {
        if self.kind == Kind::Word { self.as_str() } else { "" }
    }

    pub fn unescaped(&self) -> Cow<'a, [u8]> {
        if !self.text.contains(&b'\\') {
            return self.text.into();
        }
        let mut bytes = Vec::new();
        let mut rest = self.text;
        let digit = |byte: &u8| char::from(*byte).to_digit(16);
        while let Some(&first) = rest.first() {
            let (byte, length) = match rest {
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] if let (Some(high), Some(low)) = (digit(high), digit(low)) => {
                    ((high * 16 + low) as u8, 3)
                }
                _ => (first, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        bytes.into()
    }

    pub fn id(&self) -> Id<'a> {
        let is_number = !self.is_quoted && self.text.first().is_some_and(u8::is_ascii_digit);
        if is_number && let Ok(number) = self.as_str().parse() {
            return Id::Numbered(number);
        }
        Id::Named(self.unescaped())
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

fn skip_blanks(source: &[u8], mut at: usize) -> usize {
    loop {
        at += match &source[at..] {
            [b' ' | b'\t' | b'\n' | b'\r' | 0x0C, ..] => 1,
            // A no-break space, as web pages have.
            [0xC2, 0xA0, ..] => 2,
            rest @ [b';', ..] => rest.iter().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count(),
            [b'/', b'*', rest @ ..] if let Some(length) = rest.windows(2).position(|pair| pair == b"*/") => length + 4,
            _ => return at,
        };
    }
}

/// The first token from a position on.
pub fn token_at(source: &[u8], position: usize) -> Token<'_> {
    let start = skip_blanks(source, position);
    let token = |kind, text, end| Token { kind, start, end, text, is_quoted: false };
    let bad = |problem| token(Kind::Bad(problem), &[], start + 1);
    let run = |from: usize, is_part: fn(u8) -> bool| {
        &source[from..from + source[from..].iter().take_while(|&&byte| is_part(byte)).count()]
    };
    let quoted = |kind, from: usize| match run(from, |byte| byte != b'"') {
        text if from + text.len() == source.len() => bad("this string has no end"),
        text => Token { is_quoted: true, ..token(kind, text, from + text.len() + 1) },
    };
    let after_sigil = |kind, is_part| match run(start + 1, is_part) {
        [] => bad("a name must follow this sign"),
        text => token(kind, text, start + 1 + text.len()),
    };
    let named = |kind| match source.get(start + 1) {
        Some(b'"') => quoted(kind, start + 2),
        _ => after_sigil(kind, is_name_byte),
    };
    let plain = match source[start..] {
        [] => return token(Kind::End, &[], start),
        [b'@', ..] => return named(Kind::Global),
        [b'%', ..] => return named(Kind::Local),
        [b'#', ..] => return after_sigil(Kind::Hash, is_name_byte),
        [b'^', ..] => return after_sigil(Kind::Summary, is_name_byte),
        [b'!', b'0'..=b'9', ..] => return after_sigil(Kind::MetadataNumber, |byte| byte.is_ascii_digit()),
        [b'!', next, ..] if is_name_byte(next) || next == b'\\' => {
            return after_sigil(Kind::MetadataName, |byte| is_name_byte(byte) || byte == b'\\');
        }
        [b'$', ..] if source.get(start + run(start, is_name_byte).len()) != Some(&b':') => return named(Kind::Comdat),
        [b'"', ..] => quoted(Kind::String, start + 1),
        [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..] | [b'u' | b's', b'0', b'x', ..] => {
            let text = run(start, |byte| is_name_byte(byte) || byte == b'+');
            token(Kind::Number, text, start + text.len())
        }
        [b'+', b'a'..=b'z', ..] => {
            let length = 1 + run(start + 1, is_name_byte).len();
            token(Kind::Word, &source[start..start + length], start + length)
        }
        [first, ..] if is_name_byte(first) => {
            let text = run(start, is_name_byte);
            token(Kind::Word, text, start + text.len())
        }
        [first, ..] if b"=,*()[]{}<>|!:".contains(&first) => {
            return token(Kind::Word, &source[start..=start], start + 1);
        }
        [0xE2, 0x80, 0x9C | 0x9D, ..] => return bad("a string needs straight quotes"),
        _ => return bad("this character has no meaning in LLVM IR"),
    };
    match (plain.kind, source.get(plain.end)) {
        (Kind::Word | Kind::Number | Kind::String, Some(b':')) => {
            Token { kind: Kind::Label, end: plain.end + 1, ..plain }
        }
        _ => plain,
    }
}
