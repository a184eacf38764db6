//! Metadata nodes that have been read but not yet built.

use super::lexer::{Id, Token};
use crate::ir::{MdId, Node, NodeKind};
use rustc_hash::FxHashMap;

/// An operand of a draft.
#[derive(Clone, Copy)]
pub enum Operand {
    Built(MdId),
    Draft(usize),
}

/// A node, with some of its references still to be filled in.
pub struct Draft {
    pub node: Node,
    pub references: Vec<(usize, usize)>,
}

impl Draft {
    pub fn new(kind: NodeKind, numbers: &[u64]) -> Self {
        Self { node: Node::new(kind, numbers), references: Vec::new() }
    }

    pub fn set(&mut self, at: usize, operand: Option<Operand>) {
        match operand {
            Some(Operand::Built(id)) => self.node.set_reference(at, Some(id)),
            Some(Operand::Draft(position)) => self.references.push((at, position)),
            None => {}
        }
    }
}

pub struct Entry<'a> {
    pub first_use: Token<'a>,
    pub draft: Option<Draft>,
    pub id: Option<MdId>,
    pub is_visited: bool,
}

#[derive(Default)]
pub struct Graph<'a> {
    pub entries: Vec<Entry<'a>>,
    pub numbered: FxHashMap<Id<'a>, usize>,
    /// How many of the entries have been built.
    pub built: usize,
}

impl<'a> Graph<'a> {
    pub fn add(&mut self, first_use: Token<'a>, draft: Option<Draft>) -> usize {
        self.entries.push(Entry { first_use, draft, id: None, is_visited: false });
        self.entries.len() - 1
    }

    pub fn position(&mut self, name: Token<'a>) -> usize {
        if let Some(&position) = self.numbered.get(&name.id()) {
            return position;
        }
        self.numbered.insert(name.id(), self.entries.len());
        self.add(name, None)
    }
}
