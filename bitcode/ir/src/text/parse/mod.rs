//! Text to IR.
//!
//! Everything at the top level may be used before it is defined. So a first scan only finds where each definition
//! starts; then the definitions are parsed kind by kind, in an order in which nothing but locals refers forward.

mod attributes;
mod calls;
mod constants;
mod cursor;
mod error;
mod function;
mod globals;
mod instructions;
mod lexer;
mod metadata;
mod nodes;
mod outline;
mod types;
mod upgrade;

pub use error::SyntaxError;

use crate::ir::{Attribute, ComdatKind, Context, DataLayout, Global, GlobalId, Header, MdId, Module, Name};
use crate::text::words::{COMDAT_KINDS, FIXED_ATTACHMENTS};
use crate::verify;
use error::{Result, fail};
use lexer::{Id, Token};
use outline::{Item, Part};
use rustc_hash::FxHashMap;

/// What a module gets where its text says nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Defaults<'a> {
    pub source_filename: &'a [u8],
    pub triple: &'a str,
    /// It decides the alignment of accesses that state none.
    pub data_layout: &'a str,
}

/// Reads and verifies a module. It takes LLVM 22's syntax, and that of older versions with typed pointers.
pub fn parse(context: &Context, source: &[u8], defaults: &Defaults<'_>) -> std::result::Result<Module, SyntaxError> {
    Parser::new(context, source, defaults).module().map_err(|failure| SyntaxError::new(source, *failure))
}

/// Whether text starts as a module does. No linker script does.
pub fn looks_like_ir(source: &[u8]) -> bool {
    let first = lexer::token_at(source, 0);
    outline::part_starting(first, lexer::token_at(source, first.end)).is_some_and(|part| {
        part != Part::Comdat || { lexer::token_at(source, lexer::token_at(source, first.end).end).is("comdat") }
    })
}

struct Parser<'a> {
    context: &'a Context,
    source: &'a [u8],
    token: Token<'a>,
    depth: u32,
    header: Header,
    layout: Option<DataLayout>,
    types: types::NamedTypes<'a>,
    comdats: FxHashMap<Name, ComdatKind>,
    groups: FxHashMap<Id<'a>, Vec<Attribute>>,
    graph: metadata::Graph<'a>,
    /// The place of each kind of attachment in LLVM's order.
    attachment_ranks: FxHashMap<Name, usize>,
    global_ids: FxHashMap<Id<'a>, GlobalId>,
    globals: Vec<globals::Entry<'a>>,
    locals: function::Locals<'a>,
}

impl<'a> Parser<'a> {
    fn new(context: &'a Context, source: &'a [u8], defaults: &Defaults<'_>) -> Self {
        Self {
            context,
            source,
            token: lexer::token_at(source, 0),
            depth: 0,
            header: Header {
                source_filename: defaults.source_filename.into(),
                triple: defaults.triple.into(),
                data_layout: defaults.data_layout.into(),
                ..Header::default()
            },
            layout: None,
            types: Default::default(),
            comdats: FxHashMap::default(),
            groups: FxHashMap::default(),
            graph: Default::default(),
            attachment_ranks: FIXED_ATTACHMENTS.split(' ').map(|kind| context.name(kind)).zip(0..).collect(),
            global_ids: FxHashMap::default(),
            globals: Vec::new(),
            locals: Default::default(),
        }
    }

    fn module(mut self) -> Result<Module> {
        let mut items = self.outline()?;
        items.sort_by_key(|item| item.part);
        let (tables, users) = items.split_at(items.partition_point(|item| item.part <= Part::Node));
        tables.iter().try_for_each(|item| self.item(item))?;
        self.build_nodes()?;
        self.layout = Some(DataLayout::parse(&self.header.data_layout));
        users.iter().try_for_each(|item| self.item(item))?;
        self.finish_globals()?;
        let globals: Vec<Global> = self.globals.iter_mut().filter_map(|entry| entry.global.take()).collect();
        let module = Module { header: self.header, globals };
        let Err(fault) = verify::verify_module(self.context, &module) else { return Ok(module) };
        let culprit =
            module.globals.iter().position(|it| verify::verify_global(self.context, it).err().as_ref() == Some(&fault));
        let entry = culprit.map(|index| &self.globals[index]);
        let at = entry.map_or(0, |entry| fault.instruction.map_or(entry.at, |id| entry.instruction_starts[id.index()]));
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
            self.expect("asm")?;
            let line = self.string()?;
            self.header.asm.extend(line.iter().chain(b"\n"));
            return Ok(());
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

    fn comdat_definition(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect("=")?;
        self.expect("comdat")?;
        let kind = match self.eat("noduplicates") {
            true => ComdatKind::NoDeduplicate,
            false => self.one_of(&COMDAT_KINDS, "a selection kind such as `any`")?,
        };
        let old = self.comdats.insert(self.context.name(name.unescaped()), kind);
        old.map_or(Ok(()), |_| self.defined_twice(name))
    }

    fn named_metadata(&mut self) -> Result<()> {
        let name = self.context.name(self.advance().unescaped());
        ["=", "!", "{"].into_iter().try_for_each(|mark| self.expect(mark))?;
        let nodes: Vec<MdId> = self.list("}", Self::node)?;
        match self.header.named_metadata.iter_mut().find(|(known, _)| *known == name) {
            Some((_, earlier)) => earlier.extend(nodes),
            None => self.header.named_metadata.push((name, nodes)),
        }
        Ok(())
    }

    fn defined_twice<T>(&self, name: Token<'_>) -> Result<T> {
        fail(name.start, format!("`{}` is defined twice", self.spelling(name)))
    }

    fn undefined<T>(&self, name: Token<'_>) -> Result<T> {
        fail(name.start, format!("`{}` is not defined", self.spelling(name)))
    }
}
