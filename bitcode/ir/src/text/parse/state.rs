//! What the parser knows so far. Its methods stand in the other files, one for each part of the grammar.

use super::drafts::Graph;
use super::lexer::{self, Id, Token};
use crate::ir::{
    Attribute, Body, ComdatKind, Context, DataLayout, Dialect, Global, GlobalId, Header, Name, TypeId, Value,
};
use crate::text::words::FIXED_ATTACHMENTS;
use rustc_hash::FxHashMap;

/// What a module gets where its text says nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Defaults<'a> {
    pub source_filename: &'a [u8],
    pub triple: &'a str,
    /// It decides the alignment of accesses that state none.
    pub data_layout: &'a str,
}

pub struct Parser<'a> {
    pub context: &'a Context,
    pub source: &'a [u8],
    pub token: Token<'a>,
    pub depth: u32,
    pub header: Header,
    pub layout: Option<DataLayout>,
    pub types: NamedTypes<'a>,
    pub comdats: FxHashMap<Name, ComdatKind>,
    pub groups: FxHashMap<Id<'a>, Vec<Attribute>>,
    pub graph: Graph<'a>,
    /// The place of each kind of attachment in LLVM's order, and the first dialect that has it.
    pub attachment_ranks: FxHashMap<Name, (usize, Dialect)>,
    pub global_ids: FxHashMap<Id<'a>, GlobalId>,
    pub globals: Vec<GlobalEntry<'a>>,
    pub locals: Locals<'a>,
}

impl<'a> Parser<'a> {
    pub fn new(context: &'a Context, source: &'a [u8], defaults: &Defaults<'_>) -> Self {
        let kinds =
            FIXED_ATTACHMENTS.iter().flat_map(|&(since, kinds)| kinds.split(' ').map(move |kind| (kind, since)));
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
            attachment_ranks: kinds
                .enumerate()
                .map(|(rank, (kind, since))| (context.name(kind), (rank, since)))
                .collect(),
            global_ids: FxHashMap::default(),
            globals: Vec::new(),
            locals: Default::default(),
        }
    }
}

/// A global, and what the text has said about it so far.
#[derive(Default)]
pub struct GlobalEntry<'a> {
    pub at: usize,
    pub global: Option<Global>,
    /// Where each instruction is in the text.
    pub instruction_starts: Vec<usize>,
    pub blocks: FxHashMap<Id<'a>, Value>,
    /// The blocks whose address is taken, by label.
    pub labels: Vec<Token<'a>>,
    /// The address spaces that uses have assumed, each with the first such use.
    pub uses: Vec<(u32, usize)>,
}

/// The function being read.
#[derive(Default)]
pub struct Locals<'a> {
    pub body: Body,
    /// Those of the instruction being read.
    pub operands: Vec<Value>,
    /// The instruction being read is to be left out.
    pub is_obsolete: bool,
    pub values: FxHashMap<Id<'a>, Value>,
    pub forward: Vec<(Token<'a>, TypeId)>,
    pub next_number: u32,
}

#[derive(Clone, Copy)]
pub enum TypeState {
    /// The position after its name.
    Unread(usize),
    Reading,
    /// Also the position after its definition.
    Read(TypeId, usize),
}

#[derive(Default)]
pub struct NamedTypes<'a> {
    pub states: FxHashMap<Id<'a>, TypeState>,
    /// Definitions that are being read. They may refer to themselves behind a `*`.
    pub open: u32,
    /// Looking ahead for that `*`, with any type standing in for the named ones.
    pub is_skimming: bool,
    pub depths: FxHashMap<TypeId, u32>,
}

impl NamedTypes<'_> {
    /// Earlier definitions are known, so this recurses only as deep as the text of one.
    pub fn depth(&mut self, context: &Context, ty: TypeId) -> u32 {
        if let Some(&known) = self.depths.get(&ty) {
            return known;
        }
        let depth = context.ty(ty).parts().map(|part| self.depth(context, part) + 1).max().unwrap_or(0);
        self.depths.insert(ty, depth);
        depth
    }
}
