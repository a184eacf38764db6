//! The expressions of linker scripts, which have C's operators and precedence.

use super::lexer::Lexer;
use crate::number::parse_number;
use ingot_diagnostics::Result;

/// Bounds the recursion of the parser and of all that walks its trees.
const MAX_DEPTH: usize = 1000;

#[derive(Clone, PartialEq, Eq)]
pub enum Expression<'a> {
    Number(u64),
    Symbol(&'a [u8]),
    /// The location counter.
    Dot,
    Unary(Unary, Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
    Conditional(Box<[Self; 3]>),
    /// A fact about the named section, region or symbol, or about the output.
    Builtin(Builtin, &'a [u8]),
    Assert(Box<Self>, &'a [u8]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Complement,
    Not,
    Absolute,
    Log2Ceiling,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Binary {
    Multiply, Divide, Remainder, Add, Subtract, ShiftLeft, ShiftRight, Less, AtMost, Greater, AtLeast, Equal, Unequal,
    And, Xor, Or, LogicalAnd, LogicalOr, Minimum, Maximum, Align,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Builtin {
    Address, LoadAddress, Size, Alignment, Origin, Length, Defined, HeaderSize, MaxPageSize, CommonPageSize,
}

/// Each with its precedence. A longer one stands before any that it starts with.
#[rustfmt::skip]
pub(super) const OPERATORS: [(&str, Binary, u8); 18] = {
    use Binary::*;
    [
        ("<<", ShiftLeft, 8), (">>", ShiftRight, 8), ("<=", AtMost, 7), (">=", AtLeast, 7), ("==", Equal, 6),
        ("!=", Unequal, 6), ("&&", LogicalAnd, 2), ("||", LogicalOr, 1), ("*", Multiply, 10), ("/", Divide, 10),
        ("%", Remainder, 10), ("+", Add, 9), ("-", Subtract, 9), ("<", Less, 7), (">", Greater, 7), ("&", And, 5),
        ("^", Xor, 4), ("|", Or, 3),
    ]
};

impl Binary {
    /// `None` for a division by zero.
    pub fn apply(self, a: u64, b: u64) -> Option<u64> {
        Some(match self {
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.checked_div(b)?,
            Self::Remainder => a.checked_rem(b)?,
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => a.wrapping_shr(b as u32),
            Self::Less => (a < b).into(),
            Self::AtMost => (a <= b).into(),
            Self::Greater => (a > b).into(),
            Self::AtLeast => (a >= b).into(),
            Self::Equal => (a == b).into(),
            Self::Unequal => (a != b).into(),
            Self::And => a & b,
            Self::Xor => a ^ b,
            Self::Or => a | b,
            Self::LogicalAnd => (a != 0 && b != 0).into(),
            Self::LogicalOr => (a != 0 || b != 0).into(),
            Self::Minimum => a.min(b),
            Self::Maximum => a.max(b),
            Self::Align => a.checked_next_multiple_of(b.max(1)).unwrap_or(0),
        })
    }
}

impl Unary {
    pub fn apply(self, value: u64) -> u64 {
        match self {
            Self::Negate => value.wrapping_neg(),
            Self::Complement => !value,
            Self::Not => (value == 0).into(),
            Self::Absolute => value,
            Self::Log2Ceiling => value.checked_next_power_of_two().map_or(64, u64::ilog2).into(),
        }
    }
}

impl<'a> Expression<'a> {
    pub fn binary(operator: Binary, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    /// The names whose values or existence it depends on.
    pub fn symbols(&self) -> Vec<&'a [u8]> {
        match self {
            Self::Symbol(name) | Self::Builtin(Builtin::Defined, name) => vec![name],
            Self::Unary(_, operand) | Self::Assert(operand, _) => operand.symbols(),
            Self::Binary(_, operands) => operands.iter().flat_map(Self::symbols).collect(),
            Self::Conditional(operands) => operands.iter().flat_map(Self::symbols).collect(),
            Self::Number(_) | Self::Dot | Self::Builtin(..) => Vec::new(),
        }
    }

    /// Whether it is computed from the location counter or a section's address.
    pub fn uses_location(&self) -> bool {
        match self {
            Self::Dot | Self::Assert(..) | Self::Builtin(Builtin::Address | Builtin::Origin, _) => true,
            Self::Unary(_, operand) => operand.uses_location(),
            Self::Binary(_, operands) => operands.iter().any(Self::uses_location),
            Self::Conditional(operands) => operands.iter().any(Self::uses_location),
            Self::Number(_) | Self::Symbol(_) | Self::Builtin(..) => false,
        }
    }

    /// If it is a constant, or one symbol plus a constant, those two.
    pub fn as_offset(&self) -> Option<(Option<&'a [u8]>, u64)> {
        match self {
            Self::Number(number) => Some((None, *number)),
            Self::Symbol(name) => Some((Some(name), 0)),
            Self::Unary(operator, operand) => {
                operand.as_offset().filter(|(base, _)| base.is_none()).map(|(_, it)| (None, operator.apply(it)))
            }
            Self::Binary(operator, operands) => match (operator, operands[0].as_offset()?, operands[1].as_offset()?) {
                (Binary::Add | Binary::Subtract, (base, a), (None, b))
                | (Binary::Add, (None, a), (base, b))
                | (_, (base @ None, a), (None, b)) => Some((base, operator.apply(a, b)?)),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn parse(lexer: &mut Lexer<'a>) -> Result<Self> {
        conditional(lexer, 0)
    }
}

fn conditional<'a>(lexer: &mut Lexer<'a>, depth: usize) -> Result<Expression<'a>> {
    let condition = operation(lexer, 1, depth)?;
    if !lexer.take_punctuation("?") {
        return Ok(condition);
    }
    let chosen = conditional(lexer, depth + 1)?;
    lexer.expect_punctuation(":")?;
    Ok(Expression::Conditional(Box::new([condition, chosen, conditional(lexer, depth + 1)?])))
}

fn operation<'a>(lexer: &mut Lexer<'a>, lowest: u8, mut depth: usize) -> Result<Expression<'a>> {
    let mut left = operand(lexer, depth)?;
    loop {
        let rest = lexer.rest();
        let next =
            OPERATORS.iter().find(|(mark, ..)| rest.starts_with(mark.as_bytes()) && !rest.starts_with(b"/DISCARD/"));
        let Some(&(mark, operator, precedence)) = next.filter(|&&(.., it)| it >= lowest) else { return Ok(left) };
        lexer.take_punctuation(mark);
        depth += 1;
        left = Expression::binary(operator, left, operation(lexer, precedence + 1, depth)?);
    }
}

fn operand<'a>(lexer: &mut Lexer<'a>, depth: usize) -> Result<Expression<'a>> {
    if depth > MAX_DEPTH {
        return Err(lexer.error("the expression is nested too deeply"));
    }
    for (mark, operator) in
        [("-", Some(Unary::Negate)), ("~", Some(Unary::Complement)), ("!", Some(Unary::Not)), ("+", None)]
    {
        if lexer.take_punctuation(mark) {
            let inner = operand(lexer, depth + 1)?;
            return Ok(if let Some(operator) = operator {
                Expression::Unary(operator, Box::new(inner))
            } else {
                inner
            });
        }
    }
    if lexer.take_punctuation("(") {
        let inner = conditional(lexer, depth + 1)?;
        lexer.expect_punctuation(")")?;
        return Ok(inner);
    }
    let token = lexer.name().ok_or_else(|| lexer.error("expected an expression"))?;
    match token.text {
        name if token.quoted => Ok(Expression::Symbol(name)),
        b"." => Ok(Expression::Dot),
        b"SIZEOF_HEADERS" => Ok(Expression::Builtin(Builtin::HeaderSize, b"")),
        digits @ [b'0'..=b'9', ..] => (number(digits).map(Expression::Number))
            .ok_or_else(|| lexer.error(&format!("`{}` is not a number", digits.escape_ascii()))),
        name => {
            let mut ahead = lexer.clone();
            let call = if ahead.take_punctuation("(") { call(&mut ahead, name, depth + 1)? } else { None };
            let Some(call) = call else { return Ok(Expression::Symbol(name)) };
            *lexer = ahead;
            lexer.expect_punctuation(")")?;
            Ok(call)
        }
    }
}

/// `None` if the name is not that of a function.
fn call<'a>(lexer: &mut Lexer<'a>, name: &[u8], depth: usize) -> Result<Option<Expression<'a>>> {
    let next = |lexer: &mut Lexer<'a>| conditional(lexer, depth);
    let further = |lexer: &mut Lexer<'a>| lexer.expect_punctuation(",").and_then(|()| next(lexer));
    let builtin = |builtin, lexer: &mut Lexer<'a>| lexer.word().map(|name| Expression::Builtin(builtin, name.text));
    let align = |value, alignment| Expression::binary(Binary::Align, value, alignment);
    Ok(Some(match name {
        b"ADDR" => builtin(Builtin::Address, lexer)?,
        b"LOADADDR" => builtin(Builtin::LoadAddress, lexer)?,
        b"SIZEOF" => builtin(Builtin::Size, lexer)?,
        b"ALIGNOF" => builtin(Builtin::Alignment, lexer)?,
        b"ORIGIN" => builtin(Builtin::Origin, lexer)?,
        b"LENGTH" => builtin(Builtin::Length, lexer)?,
        b"DEFINED" => builtin(Builtin::Defined, lexer)?,
        b"CONSTANT" => match lexer.word()?.text {
            b"MAXPAGESIZE" => Expression::Builtin(Builtin::MaxPageSize, b""),
            b"COMMONPAGESIZE" => Expression::Builtin(Builtin::CommonPageSize, b""),
            _ => return Err(lexer.error("expected MAXPAGESIZE or COMMONPAGESIZE")),
        },
        b"ABSOLUTE" => Expression::Unary(Unary::Absolute, Box::new(next(lexer)?)),
        b"LOG2CEIL" => Expression::Unary(Unary::Log2Ceiling, Box::new(next(lexer)?)),
        b"MIN" => Expression::binary(Binary::Minimum, next(lexer)?, further(lexer)?),
        b"MAX" => Expression::binary(Binary::Maximum, next(lexer)?, further(lexer)?),
        b"ALIGN" | b"BLOCK" | b"NEXT" => match next(lexer)? {
            value if lexer.rest().starts_with(b",") => align(value, further(lexer)?),
            alignment => align(Expression::Dot, alignment),
        },
        b"ASSERT" => {
            let condition = next(lexer)?;
            lexer.expect_punctuation(",")?;
            Expression::Assert(Box::new(condition), lexer.word()?.text)
        }
        b"SEGMENT_START" => {
            lexer.word()?;
            further(lexer)?
        }
        // The writable data starts on a page of its own, and so does what follows its read-only part.
        b"DATA_SEGMENT_ALIGN" => {
            let page_size = next(lexer)?;
            further(lexer)?;
            align(Expression::Dot, page_size)
        }
        b"DATA_SEGMENT_RELRO_END" => {
            next(lexer)?;
            align(further(lexer)?, Expression::Builtin(Builtin::MaxPageSize, b""))
        }
        b"DATA_SEGMENT_END" => next(lexer)?,
        _ => return Ok(None),
    }))
}

fn number(text: &[u8]) -> Option<u64> {
    match text {
        [digits @ .., b'K' | b'k'] => parse_number(digits).ok()?.checked_mul(1 << 10),
        [digits @ .., b'M' | b'm'] => parse_number(digits).ok()?.checked_mul(1 << 20),
        [digits @ .., b'H' | b'h'] => u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok(),
        digits => parse_number(digits).ok(),
    }
}
