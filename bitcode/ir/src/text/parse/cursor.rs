//! Taking tokens, and saying which one was expected.

use super::error::{Result, fail};
use super::lexer::{Kind, Token, token_at};
use super::state::Parser;
use crate::ir::keywords::{Bits, Words};
use crate::ir::{Alignment, DataLayout, Name};
use num_bigint::BigInt;

/// Deeper nesting than any program has, and shallow enough for a thread's stack.
const MAX_DEPTH: u32 = 256;
/// Converting decimal digits takes quadratic time.
const MAX_DIGITS: usize = 100_000;

impl<'a> Parser<'a> {
    pub fn advance(&mut self) -> Token<'a> {
        let token = self.token;
        self.seek(token.end);
        token
    }

    pub fn seek(&mut self, position: usize) {
        self.token = token_at(self.source, position);
    }

    /// The token after the current one.
    pub fn peek(&self) -> Token<'a> {
        token_at(self.source, self.token.end)
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let Token { kind, start, end, .. } = self.token;
        match kind {
            Kind::Bad(problem) => fail(start, problem),
            Kind::End => fail(start, format!("expected {what}, but the text ends")),
            _ => fail(
                start,
                format!("expected {what}, found `{}`", self.source[start..end.min(start + 40)].escape_ascii()),
            ),
        }
    }

    pub fn defined_twice<T>(&self, name: Token<'_>) -> Result<T> {
        fail(name.start, format!("`{}` is defined twice", self.spelling(name)))
    }

    pub fn undefined<T>(&self, name: Token<'_>) -> Result<T> {
        fail(name.start, format!("`{}` is not defined", self.spelling(name)))
    }

    /// The text of a token, for a message.
    pub fn spelling(&self, token: Token<'_>) -> String {
        String::from_utf8_lossy(&self.source[token.start..token.end]).into_owned()
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let is_next = self.token.is(word);
        if is_next {
            self.advance();
        }
        is_next
    }

    pub fn eat_kind(&mut self, kind: Kind) -> Option<Token<'a>> {
        if self.token.kind == kind { Some(self.advance()) } else { None }
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    /// Takes a comma and a word, or nothing.
    pub fn eat_after_comma(&mut self, word: &str) -> bool {
        self.token.is(",") && self.peek().is(word) && self.eat(",") && self.eat(word)
    }

    /// Takes a comma, unless attachments follow it.
    pub fn eat_operand_comma(&mut self) -> bool {
        self.token.is(",") && self.peek().kind != Kind::MetadataName && self.eat(",")
    }

    pub fn take(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        if self.token.kind == kind { Ok(self.advance()) } else { self.expected(what) }
    }

    pub fn eat_one_of<T: PartialEq + Clone>(&mut self, table: &Words<T>) -> Option<T> {
        let value = table.value(self.token.word())?;
        self.advance();
        Some(value)
    }

    pub fn one_of<T: PartialEq + Clone>(&mut self, table: &Words<T>, what: &str) -> Result<T> {
        match self.eat_one_of(table) {
            Some(value) => Ok(value),
            None => self.expected(what),
        }
    }

    pub fn eat_bits(&mut self, table: &Bits) -> u64 {
        let mut all = 0;
        while let Some(bits) = self.eat_one_of(table) {
            all |= bits;
        }
        all
    }

    /// Items between commas, up to and with a closing mark.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let value = inside(self)?;
        self.expect(")")?;
        Ok(value)
    }

    /// Guards a step of recursion.
    pub fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return fail(self.token.start, "this is nested too deeply");
        }
        self.depth += 1;
        let value = inside(self);
        self.depth -= 1;
        value
    }

    pub fn string(&mut self) -> Result<std::borrow::Cow<'a, [u8]>> {
        Ok(self.take(Kind::String, "a string")?.unescaped())
    }

    pub fn string_name(&mut self) -> Result<Name> {
        Ok(self.context.name(self.string()?))
    }

    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let at = self.token.start;
        let value = if self.token.kind == Kind::Number
            && let Ok(small) = self.token.as_str().parse::<i128>()
        {
            self.advance();
            Some(small)
        } else {
            i128::try_from(self.big_integer()?).ok()
        };
        match value.and_then(|value| value.try_into().ok()) {
            Some(value) => Ok(value),
            None => fail(at, "this number is out of range"),
        }
    }

    pub fn big_integer(&mut self) -> Result<BigInt> {
        let value = match self.token.text {
            _ if self.token.kind != Kind::Number => None,
            [b'u', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16),
            [b's', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16)
                .map(|value| &value - (BigInt::from(u8::from(value.bits() > 0)) << value.bits())),
            digits if digits.len() > MAX_DIGITS => {
                return fail(
                    self.token.start,
                    format!("a number of more than {MAX_DIGITS} digits must be written as u0x..."),
                );
            }
            digits => BigInt::parse_bytes(digits, 10),
        };
        let Some(value) = value else { return self.expected("an integer") };
        self.advance();
        Ok(value)
    }

    /// The number after `align`.
    pub fn alignment(&mut self) -> Result<Alignment> {
        let at = self.token.start;
        let bytes = self.integer::<u64>()?;
        let is_valid = bytes.is_power_of_two() && bytes <= 1 << 32;
        if is_valid { Ok(Alignment::of(bytes)) } else { fail(at, "an alignment must be a power of two, up to 2^32") }
    }

    pub fn eat_address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat("addrspace") {
            return Ok(None);
        }
        Ok(Some(self.parenthesized(Self::address_space)?))
    }

    pub fn address_space(&mut self) -> Result<u32> {
        let at = self.token.start;
        if let (Kind::String, &[letter @ (b'A' | b'G' | b'P')]) = (self.token.kind, self.token.text) {
            self.advance();
            return Ok(self.default_space(letter.into()));
        }
        let space = self.integer()?;
        if space < 1 << 24 { Ok(space) } else { fail(at, "no such address space") }
    }

    pub fn default_space(&self, letter: char) -> u32 {
        DataLayout::address_space_in(&self.header.data_layout, letter)
    }
}
