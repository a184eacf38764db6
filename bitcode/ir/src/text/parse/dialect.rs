//! Text does not say which LLVM it is for. A module gets the oldest dialect that has all that it uses, but none older than
//! the clang that made it: the same words may mean more to a later release.

use super::state::Parser;
use crate::ir::{Dialect, MdId, NodeKind, field};
use crate::verify;

impl Parser<'_> {
    /// Notes the use of something that older dialects lack.
    pub fn require(&mut self, since: Dialect) {
        self.header.dialect = self.header.dialect.max(since);
    }

    /// Takes in what only shows once all is read.
    pub fn settle_dialect(&mut self) {
        let context = self.context;
        let names = self.globals.iter().filter_map(|entry| Some(context.text(entry.global.as_ref()?.name)));
        let intrinsics = names.filter_map(|name| name.strip_prefix(b"llvm.")).map(verify::intrinsic_since);
        let nodes = self.graph.entries.iter().filter_map(|entry| entry.id).map(|id| self.node_since(id));
        let producers = self.header.named(context.name("llvm.ident")).iter().filter_map(|&id| self.producer(id));
        self.require(intrinsics.chain(nodes).chain(producers).max().unwrap_or_default());
    }

    fn node_since(&self, id: MdId) -> Dialect {
        let context = self.context;
        let Some(node) = context.node(id) else { return Dialect::OLDEST };
        if node.kind == NodeKind::Subprogram
            && let Some(retained) = node.reference(field::SUBPROGRAM_RETAINED_NODES)
            && context.tuple_operands(retained).filter_map(|id| context.node(id)).any(|node| {
                matches!(
                    node.kind,
                    NodeKind::GlobalVariableExpression | NodeKind::CompositeType | NodeKind::DerivedType
                )
            })
        {
            return node.since().max(Dialect::RETAINED_LOCALS);
        }
        node.since()
    }

    /// Apple numbers its releases in its own way.
    fn producer(&self, ident: MdId) -> Option<Dialect> {
        let text = self.context.metadata_text(self.context.tuple_operands(ident).next()?)?;
        let (vendor, version) = str::from_utf8(text).ok()?.split_once("clang version ")?;
        let major: u32 = version.split('.').next()?.parse().ok()?;
        Dialect::of(major.min(Dialect::NEWEST.major())).filter(|_| !vendor.starts_with("Apple"))
    }
}
