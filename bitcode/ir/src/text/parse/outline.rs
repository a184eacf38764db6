//! The first scan: where each definition starts, and the names of types and globals.

use super::error::{Result, fail};
use super::lexer::{Kind, Token};
use super::state::Parser;

/// In the order in which they are parsed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Header,
    Type,
    Comdat,
    Group,
    Node,
    Global,
    NamedMetadata,
    /// Summaries and the order of use lists, which the IR does not have.
    Ignored,
}

pub struct Item {
    pub part: Part,
    pub start: usize,
    /// The start of the next one.
    pub end: usize,
}

pub fn part_starting(first: Token<'_>, second: Token<'_>) -> Option<Part> {
    Some(match (first.kind, first.word(), second.word()) {
        (_, "source_filename", "=") | (_, "target", "triple" | "datalayout") | (_, "module", "asm") => Part::Header,
        (_, "define" | "declare", _) | (Kind::Global, _, "=") => Part::Global,
        (_, "attributes", _) if second.kind == Kind::Hash => Part::Group,
        (_, "uselistorder" | "uselistorder_bb", _) | (Kind::Summary, _, "=") => Part::Ignored,
        (Kind::Local, _, "=") => Part::Type,
        (Kind::Comdat, _, "=") => Part::Comdat,
        (Kind::MetadataNumber, _, "=") => Part::Node,
        (Kind::MetadataName, _, "=") => Part::NamedMetadata,
        _ => return None,
    })
}

impl Parser<'_> {
    pub fn outline(&mut self) -> Result<Vec<Item>> {
        let mut items = Vec::<Item>::new();
        let mut open = Vec::<Token<'_>>::new();
        let mut awaits_name = false;
        while self.token.kind != Kind::End {
            if let Kind::Bad(problem) = self.token.kind {
                return fail(self.token.start, problem);
            }
            let token = self.advance();
            let starts_function = token.is("define") || token.is("declare");
            match open.last() {
                Some(&opener) if starts_function => return self.unclosed(opener),
                Some(_) => {}
                None if let Some(part) = part_starting(token, self.token) => {
                    if let Some(last) = items.last_mut() {
                        last.end = token.start;
                    }
                    items.push(Item { part, start: token.start, end: self.source.len() });
                    awaits_name = part == Part::Global;
                    if part == Part::Type {
                        self.declare_type(token)?;
                    }
                }
                None if items.is_empty() => {
                    self.token = token;
                    return self.expected("a definition or a declaration");
                }
                None => {}
            }
            match (token.kind, token.text) {
                (Kind::Global, _) if open.is_empty() && std::mem::take(&mut awaits_name) => {
                    self.declare_global(token)?
                }
                (Kind::Word, b"(" | b"[" | b"{") => open.push(token),
                (Kind::Word, &[close @ (b')' | b']' | b'}')]) => match open.pop() {
                    Some(opener) if matches!((opener.text[0], close), (b'(', b')') | (b'[', b']') | (b'{', b'}')) => {}
                    Some(opener) => return self.unclosed(opener),
                    None => return fail(token.start, "there is nothing for this bracket to close"),
                },
                _ => {}
            }
        }
        match open.pop() {
            Some(opener) => self.unclosed(opener),
            None => Ok(items),
        }
    }

    fn unclosed<T>(&self, opener: Token<'_>) -> Result<T> {
        fail(opener.start, format!("this `{}` is never closed", opener.word()))
    }
}
