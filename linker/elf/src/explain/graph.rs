//! The symbols of a link, what refers to what, and the shortest chain from a root to each.

use ingot_diagnostics::remarks::Backend;
use ingot_diagnostics::{NameFilter, demangle};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

#[derive(Default)]
pub struct Graph {
    pub files: Vec<File>,
    pub nodes: Vec<Node>,
    /// The nodes that stay whether or not anything uses them, each with the reason.
    pub roots: Vec<(usize, &'static str)>,
    /// The reason for what is in the output though no root leads to it.
    pub last_resort: &'static str,
    /// The bytes of constants that equal ones have replaced.
    pub merged_constants: u64,
    /// The node of each of the optimizer's definitions, by its position among the remarks.
    pub definitions: FxHashMap<usize, usize>,
}

pub struct File {
    /// As messages name it.
    pub name: String,
    pub library: Option<String>,
}

/// A symbol, or bytes that have none and go by their section's name.
#[derive(Default)]
pub struct Node {
    pub name: Vec<u8>,
    pub aliases: Vec<Vec<u8>>,
    pub file: usize,
    /// In the output.
    pub section: String,
    /// What it takes in the output, or would have taken.
    pub size: u64,
    pub state: State,
    pub edges: Vec<(usize, Relation)>,
    /// The next step on the shortest way to a root.
    pub parent: Option<(usize, Relation)>,
    /// Why it needs no parent.
    pub root: Option<&'static str>,
    /// Who compiled it, if it is a function of the bitcode.
    pub backend: Option<Backend>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Live,
    Imported,
    Removed,
    Merged,
    Inlined,
}

impl State {
    pub fn word(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Imported => "imported",
            Self::Removed => "removed",
            Self::Merged => "merged",
            Self::Inlined => "inlined",
        }
    }
}

/// What the end of an edge is to its start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Referenced,
    /// The two stay or go together, so this counts only where no reference does.
    Tied,
    Inlined,
    Merged,
}

impl Relation {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Referenced => "referenced by",
            Self::Tied => "in one section or group with",
            Self::Inlined => "inlined into",
            Self::Merged => "merged into",
        }
    }
}

impl Graph {
    pub fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Gives a parent or a root's reason to all that is in the output.
    pub fn find_reasons(&mut self) {
        let roots = std::mem::take(&mut self.roots);
        self.spread(roots);
        let mut has_user = vec![false; self.nodes.len()];
        let edges = self.nodes.iter().filter(|node| node.state == State::Live).flat_map(|node| &node.edges);
        for &(target, _) in edges.filter(|(_, relation)| *relation != Relation::Tied) {
            has_user[target] = true;
        }
        // What is left after those without a user are cycles.
        for is_used in [false, true] {
            for (index, &has_user) in has_user.iter().enumerate() {
                if has_user == is_used && self.nodes[index].state == State::Live {
                    self.spread(vec![(index, self.last_resort)]);
                }
            }
        }
    }

    /// A breadth-first search over what has no reason yet.
    fn spread(&mut self, roots: Vec<(usize, &'static str)>) {
        let is_open = |node: &Node| node.parent.is_none() && node.root.is_none() && node.state != State::Removed;
        let mut queue = VecDeque::new();
        let mut ties = VecDeque::new();
        for (index, reason) in roots {
            if is_open(&self.nodes[index]) {
                self.nodes[index].root = Some(reason);
                queue.extend(self.nodes[index].edges.iter().map(|&(target, relation)| (index, target, relation)));
            }
        }
        while let Some((from, to, relation)) = next_edge(&mut queue, &mut ties) {
            if is_open(&self.nodes[to]) {
                self.nodes[to].parent = Some((from, relation));
                queue.extend(self.nodes[to].edges.iter().map(|&(target, relation)| (to, target, relation)));
            }
        }
    }

    pub fn why_live(&self, filter: &NameFilter) -> String {
        let describe = |name: &[u8], node: &Node| format!("{} ({})", readable(name), self.files[node.file].name);
        let mut text = String::new();
        for mut node in &self.nodes {
            let Some(name) = std::iter::once(&node.name).chain(&node.aliases).find(|it| filter.matches(stem(it)))
            else {
                continue;
            };
            text += &format!("{} symbol: {}\n", node.state.word(), describe(name, node));
            while let Some((parent, relation)) = node.parent {
                node = &self.nodes[parent];
                text += &format!(">>> {} {}\n", relation.phrase(), describe(&node.name, node));
            }
            text += &format!(">>> {}\n", node.root.unwrap_or("nothing in the output needs it"));
        }
        text
    }
}

type Edge = (usize, usize, Relation);

/// Ties wait until no other edge is left.
fn next_edge(queue: &mut VecDeque<Edge>, ties: &mut VecDeque<Edge>) -> Option<Edge> {
    while let Some(edge) = queue.pop_front() {
        if edge.2 != Relation::Tied {
            return Some(edge);
        }
        ties.push_back(edge);
    }
    ties.pop_front()
}

/// A name without the suffix that makes a local of one partition visible to the others.
pub fn stem(name: &[u8]) -> &[u8] {
    memchr::memmem::rfind(name, b".llvm.").map_or(name, |end| &name[..end])
}

pub fn readable(name: &[u8]) -> String {
    demangle(stem(name))
}
