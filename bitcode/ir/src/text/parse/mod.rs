//! Text to IR.
//!
//! Everything at the top level may be used before it is defined. So a first scan only finds where each definition
//! starts; then the definitions are parsed kind by kind, in an order in which nothing but locals refers forward.

mod attributes;
mod calls;
mod constants;
mod cursor;
mod dialect;
mod drafts;
mod error;
mod function;
mod globals;
mod instructions;
mod lexer;
mod memory;
mod metadata;
mod nodes;
mod outline;
mod state;
mod types;
mod upgrade;

pub use error::SyntaxError;
pub use state::Defaults;

use crate::ir::{AsmTarget, ComdatKind, Context, DataLayout, Dialect, Global, MdId, Module};
use crate::text::words::COMDAT_KINDS;
use crate::verify;
use error::{Result, fail};
use lexer::Kind;
use outline::{Item, Part};
use state::Parser;

/// Reads and verifies a module. It takes the syntax of every dialect, and that of older versions with typed pointers.
///
/// The source is UTF-8 without a byte order mark, except that strings and quoted names may hold any bytes.
pub fn parse(context: &Context, source: &[u8], defaults: &Defaults<'_>) -> std::result::Result<Module, SyntaxError> {
    Parser::new(context, source, defaults).module().map_err(|failure| SyntaxError::new(source, *failure))
}

/// Whether text starts as a module does. No linker script does.
pub fn looks_like_ir(source: &[u8]) -> bool {
    let first = lexer::token_at(source, 0);
    let second = lexer::token_at(source, first.end);
    match outline::part_starting(first, second) {
        Some(Part::Comdat) => lexer::token_at(source, second.end).is("comdat"),
        part => part.is_some(),
    }
}

impl Parser<'_> {
    fn module(mut self) -> Result<Module> {
        let mut items = self.outline()?;
        items.sort_by_key(|item| item.part);
        let (tables, users) = items.split_at(items.partition_point(|item| item.part <= Part::Node));
        for item in tables {
            self.item(item)?;
        }
        self.build_nodes()?;
        self.layout = Some(DataLayout::parse(&self.header.data_layout));
        for item in users {
            self.item(item)?;
        }
        self.finish_globals()?;
        self.settle_dialect();
        let globals: Vec<Global> = self.globals.iter_mut().filter_map(|entry| entry.global.take()).collect();
        let module = Module { header: self.header, globals };
        let Some((culprit, fault)) = verify::first_fault(self.context, &module) else { return Ok(module) };
        let entry = &self.globals[culprit.index()];
        let at = fault.instruction.map_or(entry.at, |id| entry.instruction_starts[id.index()]);
        fail(at, fault.problem)
    }

    fn item(&mut self, item: &Item) -> Result<()> {
        self.seek(item.start);
        match item.part {
            Part::Header => self.header_line()?,
            Part::Type => self.type_definition()?,
            Part::Comdat => self.comdat_definition()?,
            Part::Group => self.attribute_group()?,
            Part::Node => self.node_definition()?,
            Part::NamedMetadata => self.named_metadata()?,
            Part::Global => self.global()?,
            Part::Ignored => return Ok(()),
        }
        match self.token.start.cmp(&item.end) {
            std::cmp::Ordering::Equal => Ok(()),
            std::cmp::Ordering::Less => self.expected("a definition or a declaration"),
            std::cmp::Ordering::Greater => fail(item.end, "the definition before this one is incomplete"),
        }
    }

    fn header_line(&mut self) -> Result<()> {
        if self.eat("module") {
            return self.module_assembly();
        }
        self.eat("target");
        let what = self.advance();
        self.expect("=")?;
        let text = self.string()?;
        match what.word() {
            "triple" => self.header.triple = String::from_utf8_lossy(&text).into(),
            "datalayout" => self.header.data_layout = String::from_utf8_lossy(&text).into(),
            _ => self.header.source_filename = text.into(),
        }
        Ok(())
    }

    fn module_assembly(&mut self) -> Result<()> {
        self.expect("asm")?;
        let mut target = AsmTarget::default();
        if self.eat("(") {
            self.require(Dialect::ASM_TARGETS);
            self.list(")", |parser| {
                let key = parser.take(Kind::Label, "`target_features:` or `target_cpu:`")?;
                let Some(value) = target.property_mut(key.text) else {
                    return fail(key.start, "there is no such property");
                };
                *value = parser.string()?.into();
                Ok(())
            })?;
        }
        loop {
            let line = self.string()?;
            self.header.append_asm(&[&line[..], b"\n"].concat(), &target);
            if self.token.kind != Kind::String {
                return Ok(());
            }
        }
    }

    fn comdat_definition(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect("=")?;
        self.expect("comdat")?;
        let kind = if self.eat("noduplicates") {
            ComdatKind::NoDeduplicate
        } else {
            self.one_of(&COMDAT_KINDS, "a selection kind such as `any`")?
        };
        let old = self.comdats.insert(self.context.name(name.unescaped()), kind);
        if old.is_some() {
            return self.defined_twice(name);
        }
        Ok(())
    }

    fn named_metadata(&mut self) -> Result<()> {
        let name = self.context.name(self.advance().unescaped());
        self.expect("=")?;
        self.expect("!")?;
        self.expect("{")?;
        let nodes: Vec<MdId> = self.list("}", Self::node)?;
        match self.header.named_metadata.iter_mut().find(|(known, _)| *known == name) {
            Some((_, earlier)) => earlier.extend(nodes),
            None => self.header.named_metadata.push((name, nodes)),
        }
        Ok(())
    }
}
