//! Debug info of inlined code: each location gains the call as the outermost link of its inlined-at chain.

use crate::engine::Definition;
use ingot_bitcode::ir::{
    Body, Context, DebugRecord, InstId, Location, LocationId, MdId, Name, Node, NodeKind, Op, Value,
};
use rustc_hash::FxHashMap;

pub struct Relocator<'a> {
    context: &'a Context,
    /// Where code goes that has no location of its own.
    fallback: Option<LocationId>,
    /// The call as a distinct node, which tells this copy from others. `None` unless both sides have debug info.
    call: Option<MdId>,
    /// The new version of each inlined-at node, loop id and assignment id.
    clones: FxHashMap<MdId, MdId>,
}

impl<'a> Relocator<'a> {
    pub fn new(context: &'a Context, body: &Body, subprogram: Option<MdId>, site: InstId, callee: &Definition) -> Self {
        let mut relocator = Self { context, fallback: None, call: None, clones: FxHashMap::default() };
        if let Some(scope) = subprogram
            && callee.subprogram.is_some()
        {
            let location = body[site].location.map_or(Location::artificial(scope), |at| body[at]);
            relocator.call = Some(distinct(context, Location { atom_group: 0, atom_rank: 0, ..location }.to_node()));
        } else {
            relocator.fallback = body[site].location;
        }
        relocator
    }

    pub fn keeps_debug_info(&self) -> bool {
        self.call.is_some()
    }

    /// Gives the copy `new` of the callee's instruction `old` its location and its own debug attachments.
    pub fn relocate(&mut self, body: &mut Body, new: InstId, source: &Body, old: InstId) {
        let location = source[old].location.and_then(|at| self.location(source[at]));
        let is_alloca = matches!(body[new].op, Op::Alloca { .. });
        let location = location.map(|at| body.add_location(at)).or(self.fallback);
        body[new].location = if is_alloca { None } else { location };
        if let Op::Debug(DebugRecord::Assign { .. }) = body[new].op
            && let Some(&Value::Metadata(id)) = body.operands(new).get(2)
        {
            body.operands_mut(new)[2] = Value::Metadata(self.assignment(id));
        }
        for &(kind, node) in source.attachments(old) {
            match kind {
                Name::LOOP => body.set_attachment(new, kind, Some(self.loop_id(node))),
                Name::ASSIGN_ID => body.set_attachment(new, kind, self.call.map(|_| self.assignment(node))),
                Name::HEAP_ALLOC_SITE | Name::CALL_TARGET if self.call.is_none() => {
                    body.set_attachment(new, kind, None)
                }
                _ => {}
            }
        }
    }

    fn location(&mut self, location: Location) -> Option<Location> {
        let mut outer = self.call?;
        let mut chain = Vec::new();
        let mut next = location.inlined_at;
        while let Some(link) = next {
            if let Some(&known) = self.clones.get(&link) {
                outer = known;
                break;
            }
            let call = Location::from_node(self.context.node(link)?)?;
            chain.push((link, call));
            next = call.inlined_at;
        }
        for (link, call) in chain.into_iter().rev() {
            outer = distinct(self.context, Location { inlined_at: Some(outer), ..call }.to_node());
            self.clones.insert(link, outer);
        }
        Some(Location { inlined_at: Some(outer), ..location })
    }

    fn assignment(&mut self, id: MdId) -> MdId {
        *self.clones.entry(id).or_insert_with(|| distinct(self.context, Node::new(NodeKind::AssignId, &[0])))
    }

    /// A loop's id holds the locations where it starts and ends.
    fn loop_id(&mut self, id: MdId) -> MdId {
        let context = self.context;
        if let Some(&known) = self.clones.get(&id) {
            return known;
        }
        let rest = context.tuple_operands(id).skip(1).filter_map(|operand| {
            match context.node(operand).and_then(Location::from_node) {
                Some(location) => self.location(location).map(|location| context.add_node(location.to_node())),
                None => Some(operand),
            }
        });
        let new = context.self_referential_tuple(&rest.collect::<Vec<_>>());
        self.clones.insert(id, new);
        new
    }
}

fn distinct(context: &Context, mut node: Node) -> MdId {
    node.distinct = true;
    context.add_node(node)
}
