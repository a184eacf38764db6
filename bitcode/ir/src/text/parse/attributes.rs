//! Attributes, their groups, and calling conventions.

use super::error::{Result, fail};
use super::lexer::Kind;
use super::state::Parser;
use super::upgrade;
use crate::ir::keywords::Words;
use crate::ir::{Attr, AttrForm, Attribute, Dialect, Name};
use crate::text::numbers::encode_range;
use crate::text::words::{self, ALL_MEMORY, MEMORY_ACCESSES, MEMORY_PLACES, TARGET_MEMORY};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

static BY_WORD: LazyLock<FxHashMap<&str, Attr>> =
    LazyLock::new(|| Attr::KEYWORDS.0.iter().map(|&(kind, word)| (word, kind)).collect());

impl Parser<'_> {
    pub fn convention(&mut self) -> Result<u16> {
        let at = self.token.start;
        let number = match self.token.word() {
            "cc" if self.eat("cc") => self.integer()?,
            "riscv_vls_cc" if self.eat("riscv_vls_cc") => {
                let bits: u32 = if self.token.is("(") { self.parenthesized(Self::integer)? } else { 128 };
                let is_valid = bits.is_power_of_two() && (32..=65536).contains(&bits);
                if is_valid { words::RISCV_VLS.start() + (bits / 32).ilog2() as u16 } else { u16::MAX }
            }
            word if let Some(Ok(number)) = word.strip_prefix("cc").map(str::parse) => {
                self.advance();
                number
            }
            _ => self.eat_one_of(&words::CONVENTIONS).unwrap_or(0),
        };
        if number < 1024 { Ok(number) } else { fail(at, "there is no such calling convention") }
    }

    pub fn attribute_group(&mut self) -> Result<()> {
        self.advance();
        let name = self.advance();
        self.expect("=")?;
        self.expect("{")?;
        let attributes = self.attributes()?;
        if !self.eat("}") {
            return self.expected("an attribute or `}`");
        }
        if self.groups.insert(name.id(), attributes).is_some() {
            return self.defined_twice(name);
        }
        Ok(())
    }

    /// Those of a parameter or a result.
    pub fn value_attributes(&mut self) -> Result<Vec<Attribute>> {
        self.attributes().map(upgrade::value_attributes)
    }

    /// Those of a function, call or variable, with the contents of groups.
    pub fn function_attributes(&mut self) -> Result<Vec<Attribute>> {
        let mut all = self.attributes()?;
        while self.token.kind == Kind::Hash && self.token.text[0].is_ascii_digit() {
            // LLVM takes a group that is not defined as empty, and snippets often leave theirs out.
            let name = self.advance();
            if let Some(group) = self.groups.get(&name.id()) {
                all.extend_from_slice(group);
            }
            all.extend(self.attributes()?);
        }
        Ok(upgrade::function_attributes(all))
    }

    fn attributes(&mut self) -> Result<Vec<Attribute>> {
        let mut all = Vec::new();
        loop {
            all.push(match BY_WORD.get(self.token.word()) {
                Some(&kind) => {
                    self.advance();
                    let attribute = self.attribute(kind)?;
                    self.require(attribute.since());
                    attribute
                }
                None if self.token.kind == Kind::String => {
                    Attribute::Text(self.string_name()?, if self.eat("=") { self.string_name()? } else { Name::EMPTY })
                }
                None => return Ok(all),
            });
        }
    }

    fn attribute(&mut self, kind: Attr) -> Result<Attribute> {
        Ok(match kind.form() {
            AttrForm::Flag => Attribute::Flag(kind),
            AttrForm::Int => Attribute::Int(kind, self.integer_argument(kind)?),
            AttrForm::Type => Attribute::Type(kind, self.parenthesized(Self::ty)?),
            AttrForm::Range => Attribute::Range(kind, self.parenthesized(Self::typed_range)?),
            AttrForm::RangeList => {
                self.expect("(")?;
                let ranges = self.list(")", |parser| parser.parenthesized(|parser| parser.range(64)))?;
                Attribute::RangeList(kind, [vec![ranges.len() as u64, 64], ranges.concat()].concat().into())
            }
        })
    }

    fn integer_argument(&mut self, kind: Attr) -> Result<u64> {
        Ok(match kind {
            _ if !self.token.is("(")
                && let Some((implied, _)) = kind.former_flag() =>
            {
                implied
            }
            Attr::DenormalFpEnv => self.denormal_modes()?,
            Attr::Alignment | Attr::StackAlignment => {
                self.eat("=");
                let align = if self.token.is("(") { self.parenthesized(Self::alignment)? } else { self.alignment()? };
                align.bytes().unwrap_or(1)
            }
            Attr::UwTable if self.token.is("(") => {
                self.parenthesized(|it| it.one_of(&Words(&[(1, "sync"), (2, "async")]), "`sync` or `async`"))?
            }
            Attr::UwTable => 2,
            Attr::AllocSize | Attr::VscaleRange => self.parenthesized(|parser| {
                let first: u32 = parser.integer()?;
                let absent = if kind == Attr::AllocSize { u32::MAX } else { first };
                Ok(u64::from(first) << 32 | u64::from(if parser.eat(",") { parser.integer()? } else { absent }))
            })?,
            Attr::AllocKind => self.parenthesized(|parser| {
                let token = parser.take(Kind::String, "a string")?;
                let kinds = token.as_str().split(',').map(|word| words::ALLOCATION_KINDS.value(word));
                match kinds.sum::<Option<u64>>() {
                    Some(kinds) => Ok(kinds),
                    None => fail(token.start, "unknown kind of allocation"),
                }
            })?,
            Attr::NoFpClass => self.parenthesized(|parser| match parser.token.kind {
                Kind::Number => parser.integer(),
                _ => Ok(parser.eat_bits(&words::FLOAT_CLASSES)),
            })?,
            Attr::Captures => self.captures()?,
            Attr::Memory => self.memory_effects()?,
            _ => self.parenthesized(Self::integer)?,
        })
    }

    fn typed_range(&mut self) -> Result<Box<[u64]>> {
        let at = self.token.start;
        let ty = self.ty()?;
        let Some(bits) = self.context.int_bits(ty).map(u64::from) else { return self.unfit(at, ty) };
        Ok([vec![bits], self.range(bits)?].concat().into())
    }

    /// Two bounds, in their bitcode encoding.
    pub fn range(&mut self, bits: u64) -> Result<Vec<u64>> {
        let low = self.big_integer()?;
        self.expect(",")?;
        Ok(encode_range(&[low, self.big_integer()?], bits))
    }

    fn captures(&mut self) -> Result<u64> {
        let mut other = 0;
        let mut returned = None;
        self.expect("(")?;
        self.list(")", |parser| {
            if parser.token.kind == Kind::Label && parser.token.text == b"ret" {
                parser.advance();
                returned = Some(0);
            }
            if !parser.eat("none") {
                *returned.as_mut().unwrap_or(&mut other) |= parser.one_of(&words::CAPTURES, "what is captured")?;
            }
            Ok(())
        })?;
        Ok(other << 4 | returned.unwrap_or(other))
    }

    fn denormal_modes(&mut self) -> Result<u64> {
        let mut general = 0;
        let mut float = None;
        self.expect("(")?;
        self.list(")", |parser| {
            if parser.token.kind == Kind::Label && parser.token.text == b"float" {
                parser.advance();
                float = Some(0);
            }
            let what = "`ieee`, `preservesign`, `positivezero` or `dynamic`";
            let outputs = parser.one_of(&words::DENORMALS, what)?;
            let inputs = if parser.eat("|") { parser.one_of(&words::DENORMALS, what)? } else { outputs };
            *float.as_mut().unwrap_or(&mut general) = inputs << 2 | outputs;
            Ok(())
        })?;
        Ok(float.unwrap_or(general) << 4 | general)
    }

    fn memory_effects(&mut self) -> Result<u64> {
        self.expect("(")?;
        let parts = self.list(")", |parser| {
            let mut places = MEMORY_PLACES.value(parser.token.as_str()).map(|shift| 1 << shift);
            if parser.token.as_str() == TARGET_MEMORY.0 {
                parser.require(Dialect::TARGET_MEMORY);
                places = Some(TARGET_MEMORY.1);
            }
            if places.is_some() {
                parser.advance();
            }
            let access = parser.one_of(&MEMORY_ACCESSES, "`none`, `read`, `write` or `readwrite`")?;
            Ok((places.unwrap_or(ALL_MEMORY), access))
        })?;
        Ok(parts
            .into_iter()
            .fold(Attribute::MEMORY_VERSION, |all, (places, access)| all & !(places * 3) | (places * access)))
    }
}
