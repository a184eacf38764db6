//! Template arguments, the parameters that stand for them, and packs.

use super::{Printer, Scope, ScopeId};
use crate::itanium::tree::{Id, Modifier, Node, Part};

impl<'t> Printer<'t> {
    pub(super) fn open_scope(&mut self, arguments: &'t [Id]) {
        self.scopes.push(Scope { arguments, outer: self.scope });
        self.scope = Some(self.scopes.len() - 1);
    }

    /// What a template parameter stands for, and the scope to print that in.
    pub(super) fn argument(&self, index: usize) -> Option<(Id, ScopeId)> {
        let scope = self.scopes[self.scope?];
        let argument = *scope.arguments.get(index)?;
        match (&self.tree[argument], self.pack_index) {
            (Node::Pack(members), Some(member)) => Some((*members.get(member)?, scope.outer)),
            _ => Some((argument, scope.outer)),
        }
    }

    pub(super) fn template(&mut self, name: Id, arguments: &'t [Id]) -> Option<()> {
        let outer = self.own_arguments.replace(arguments);
        self.node(name)?;
        self.angle_brackets(arguments)?;
        self.own_arguments = outer;
        Some(())
    }

    fn angle_brackets(&mut self, arguments: &[Id]) -> Option<()> {
        self.write(if self.last == '<' { " <" } else { "<" });
        self.list(arguments)?;
        self.write(if self.last == '>' { " >" } else { ">" });
        Some(())
    }

    /// The type in `operator T<int>` refers to arguments that come after it.
    pub(super) fn conversion(&mut self, target: Id) -> Option<()> {
        self.write("operator ");
        let outer = self.scope;
        if let Some(arguments) = self.own_arguments {
            self.open_scope(arguments);
        }
        self.node(target)?;
        self.scope = outer;
        Some(())
    }

    pub(super) fn lambda(&mut self, head: &'t [Id], parameters: &[Id], number: usize) -> Option<()> {
        let outer = self.lambda_head.replace(head);
        self.write("{lambda");
        for (index, &declaration) in head.iter().enumerate() {
            self.write(if index == 0 { "<" } else { ", " });
            self.node(declaration)?;
            self.write(" ");
            self.lambda_parameter(index);
        }
        self.enclosed(if head.is_empty() { "(" } else { ">(" }, parameters, &format!(")#{number}}}"))?;
        self.lambda_head = outer;
        Some(())
    }

    pub(super) fn lambda_parameter(&mut self, index: usize) {
        match self.lambda_head.and_then(|head| head.get(index)).map(|&id| &self.tree[id]) {
            Some(Node::Declaration(_, stem)) => self.write(&format!("{stem}{index}")),
            _ => self.write(&format!("auto:{}", index + 1)),
        }
    }

    pub(super) fn expansion(&mut self, pattern: Id) -> Option<()> {
        let Some(length) = self.pack_length(pattern)? else {
            self.operand(pattern)?;
            self.write("...");
            return Some(());
        };
        for index in 0..length {
            if index > 0 {
                self.write(", ");
            }
            self.pack_index = Some(index);
            self.node(pattern)?;
        }
        Some(())
    }

    pub(super) fn pack_size(&mut self, operand: Id) -> Option<usize> {
        let Node::Pack(members) = &self.tree[operand] else { return Some(self.pack_length(operand)?.unwrap_or(0)) };
        let mut size = 0;
        for &member in members {
            size += match self.tree[member] {
                Node::Expansion(pattern) => self.pack_length(pattern)?.unwrap_or(0),
                _ => 1,
            };
        }
        Some(size)
    }

    /// The length of the first pack that a pattern mentions, if it mentions any.
    fn pack_length(&mut self, pattern: Id) -> Option<Option<usize>> {
        if let Node::TemplateParameter(index) = self.tree[pattern] {
            if let Some(scope) = self.scope
                && self.lambda_head.is_none()
                && let Some(&argument) = self.scopes[scope].arguments.get(index)
                && let Node::Pack(members) = &self.tree[argument]
            {
                return Some(Some(members.len()));
            }
            return Some(None);
        }
        self.enter(pattern)?;
        let mut length = None;
        for child in expanded_children(&self.tree[pattern]) {
            length = self.pack_length(child)?;
            if length.is_some() {
                break;
            }
        }
        self.path.pop();
        Some(length)
    }
}

/// The children whose packs an expansion around the node would expand.
fn expanded_children(node: &Node<'_>) -> Vec<Id> {
    match *node {
        Node::Nested(first, second)
        | Node::Local(first, second)
        | Node::Encoding(first, second)
        | Node::Modified(Modifier::MemberOf(first), second) => vec![first, second],
        Node::Modified(_, only)
        | Node::Conversion(only)
        | Node::AddressOf(only)
        | Node::PackSize(only)
        | Node::Fold(only)
        | Node::Literal { kind: only, .. } => vec![only],
        Node::Template(name, ref arguments) => [&[name], &arguments[..]].concat(),
        Node::Function(ref signature) => [signature.result.as_slice(), &signature.parameters].concat(),
        Node::Array { bound, element } => [bound.as_slice(), &[element]].concat(),
        Node::Pack(ref members) => members.clone(),
        Node::Braced(kind, ref members) => [kind.as_slice(), members].concat(),
        Node::Sequence(ref parts) => parts.iter().flat_map(nodes_in).copied().collect(),
        _ => Vec::new(),
    }
}

fn nodes_in<'p>(part: &'p Part<'_>) -> &'p [Id] {
    match part {
        Part::Text(_) | Part::Number(_) => &[],
        Part::Plain(id) | Part::Operand(id) => std::slice::from_ref(id),
        Part::List(ids) => ids,
    }
}
