//! The graph of metadata.
//!
//! Nodes refer forward and form cycles, so they are first read as drafts that refer to each other by position, and
//! then built operands first. A node on a cycle gets an id of its own instead of being interned.

use super::drafts::{Draft, Operand};
use super::error::{Result, fail};
use super::lexer::Kind;
use super::state::Parser;
use crate::ir::{Attachment, Dialect, MdId, NodeKind};

impl Parser<'_> {
    pub fn node_definition(&mut self) -> Result<()> {
        let name = self.advance();
        self.advance();
        let position = self.graph.position(name);
        let draft = self.draft()?;
        if self.graph.entries[position].draft.replace(draft).is_some() {
            return self.defined_twice(name);
        }
        Ok(())
    }

    fn draft(&mut self) -> Result<Draft> {
        let distinct = self.eat("distinct");
        let mut draft = match self.token.kind == Kind::MetadataName {
            true => self.nested(Self::debug_node)?,
            false if self.eat("!") => self.nested(|parser| parser.operands(Draft::new(NodeKind::Tuple, &[])))?,
            false => return self.expected("a metadata node"),
        };
        draft.node.distinct = distinct;
        Ok(draft)
    }

    /// Adds the operands between braces to the end of a node.
    pub fn operands(&mut self, mut draft: Draft) -> Result<Draft> {
        self.expect("{")?;
        let first = draft.node.len();
        let operands = self.list("}", Self::metadata_operand)?;
        draft.node.fields = draft.node.fields.iter().copied().chain(operands.iter().map(|_| 0)).collect();
        for (at, operand) in (first..).zip(operands) {
            draft.set(at, operand);
        }
        Ok(draft)
    }

    /// `None` for `null`.
    pub fn metadata_operand(&mut self) -> Result<Option<Operand>> {
        let context = self.context;
        let token = self.token;
        Ok(Some(match token.kind {
            _ if self.eat("null") => return Ok(None),
            Kind::MetadataNumber => {
                self.advance();
                Operand::Draft(self.graph.position(token))
            }
            _ if token.is("!") && self.peek().kind == Kind::String && self.eat("!") => {
                Operand::Built(context.string_metadata(self.string()?))
            }
            _ if token.kind == Kind::MetadataName || token.is("!") || token.is("distinct") => {
                let draft = self.draft()?;
                Operand::Draft(self.graph.add(token, Some(draft)))
            }
            _ => Operand::Built(context.constant_metadata(self.typed_constant()?)),
        }))
    }

    /// Builds all drafts that have been read since the last call.
    pub fn build_nodes(&mut self) -> Result<()> {
        let context = self.context;
        let first = self.graph.built;
        if let Some(missing) = self.graph.entries[first..].iter().find(|entry| entry.draft.is_none()) {
            return self.undefined(missing.first_use);
        }
        let entries = &mut self.graph.entries;
        for entry in entries[first..].iter_mut().filter(|it| it.draft.as_ref().is_some_and(|it| it.node.distinct)) {
            entry.id = Some(context.reserve_node());
        }
        let mut pending: Vec<usize> = (first..entries.len()).collect();
        while let Some(position) = pending.pop() {
            let Some(mut draft) = entries[position].draft.take() else { continue };
            if !std::mem::replace(&mut entries[position].is_visited, true) {
                let operands = draft.references.iter().map(|&(_, operand)| operand);
                pending.push(position);
                pending.extend(operands.filter(|&it| entries[it].id.is_none() && !entries[it].is_visited));
                entries[position].draft = Some(draft);
                continue;
            }
            for (at, operand) in draft.references {
                draft.node.set_reference(at, Some(*entries[operand].id.get_or_insert_with(|| context.reserve_node())));
            }
            match entries[position].id {
                Some(reserved) => context.fill_node(reserved, draft.node),
                None => entries[position].id = Some(context.add_node(draft.node)),
            }
        }
        self.graph.built = entries.len();
        Ok(())
    }

    /// Any metadata, once all numbered nodes have been built.
    pub fn metadata(&mut self) -> Result<MdId> {
        let at = self.token.start;
        match self.metadata_operand()? {
            Some(Operand::Draft(position)) => {
                self.build_nodes()?;
                Ok(self.graph.entries[position].id.expect("every draft has been built"))
            }
            Some(Operand::Built(id)) => Ok(id),
            None => fail(at, "metadata cannot be null here"),
        }
    }

    pub fn node(&mut self) -> Result<MdId> {
        let at = self.token.start;
        let id = self.metadata()?;
        if self.context.node(id).is_some() { Ok(id) } else { fail(at, "expected a metadata node") }
    }

    pub fn attachment(&mut self) -> Result<Attachment> {
        let kind = self.context.name(self.take(Kind::MetadataName, "an attachment such as `!dbg !0`")?.unescaped());
        let next = self.attachment_ranks.len();
        let (_, since) = *self.attachment_ranks.entry(kind).or_insert_with(|| {
            self.header.attachment_kinds.push(kind);
            (next, Dialect::OLDEST)
        });
        self.require(since);
        Ok((kind, self.node()?))
    }

    pub fn sort_attachments(&self, attachments: &mut [Attachment]) {
        attachments.sort_by_key(|(kind, _)| self.attachment_ranks[kind]);
    }
}
