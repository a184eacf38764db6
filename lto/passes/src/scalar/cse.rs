//! One walk down the dominator tree that folds instructions, reuses equal ones, and forwards stored values.
//!
//! The walk is in preorder, so an instruction's operands have been simplified before it is. An expression or a branch
//! condition is reused only where its block dominates the use. What memory holds is carried only into a block with a
//! single predecessor, so no other path can have written it; a store or a call forgets all that it may overwrite.

use super::instsimplify::simplify_instruction;
use crate::analysis::{call_memory, split_address, strip_offsets};
use crate::engine::View;
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::{
    Attr, BlockId, Body, Cfg, ConstId, Dominators, Flags, GlobalKind, InstId, Name, Op, Replacements, TypeId, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many memory contents are remembered at once; it keeps the walk linear.
const MAX_AVAILABLE: usize = 16;

/// What a range of memory holds.
#[derive(Clone, Copy)]
struct AvailableValue {
    base: Value,
    offset: i64,
    size: i64,
    value: Value,
    /// The load that gave the value, if it was not stored.
    load: Option<InstId>,
}

type Contents = SmallVec<[AvailableValue; 4]>;
type Expression = (Op, TypeId, SmallVec<[Value; 3]>);

struct Cse<'a> {
    view: &'a View<'a>,
    dominators: &'a Dominators,
    replacements: Replacements,
    /// The latest instance of each expression. In a preorder walk, no earlier one can dominate what that does not.
    expressions: FxHashMap<Expression, (InstId, BlockId)>,
    /// The outcome of each branch condition, and the block from which on it holds.
    conditions: FxHashMap<Value, (ConstId, BlockId)>,
    has_folded_condition: bool,
}

pub fn remove_redundancy(view: &View<'_>, body: &mut Body, cfg: &Cfg, dominators: &Dominators) -> bool {
    let mut cse = Cse {
        view,
        dominators,
        replacements: Replacements::new(body),
        expressions: FxHashMap::default(),
        conditions: FxHashMap::default(),
        has_folded_condition: false,
    };
    let mut pending = vec![(BlockId::ENTRY, Contents::new())];
    while let Some((block, mut contents)) = pending.pop() {
        if let &[from] = cfg.predecessors(block)
            && let branch = body.terminator(from)
            && body[branch].op == Op::Br
            && let &[condition @ Value::Inst(_), yes, _] = body.operands(branch)
        {
            cse.conditions.insert(condition, (ConstId::from_bool(yes == block.into()), block));
        }
        for position in 0..body[block].insts.len() {
            cse.visit(body, block, body[block].insts[position], &mut contents);
        }
        for &child in dominators.children(block).iter().rev() {
            let has_one_predecessor = cfg.predecessors(child).len() == 1;
            let inherited = if has_one_predecessor { contents.clone() } else { Contents::new() };
            pending.push((child, inherited));
        }
    }
    let has_replaced = cse.replacements.apply(body);
    has_replaced || cse.has_folded_condition
}

impl Cse<'_> {
    fn visit(&mut self, body: &mut Body, block: BlockId, id: InstId, contents: &mut Contents) {
        self.replacements.update(body, id);
        let op = body[id].op;
        if op.is_debug() {
            return;
        }
        if matches!(op, Op::Br | Op::Select(_))
            && let Some(&(outcome, from)) = self.conditions.get(&body.operands(id)[0])
            && self.dominators.dominates(from, block)
        {
            body.operands_mut(id)[0] = outcome.into();
            self.has_folded_condition = true;
        }
        if let Some(equal) = simplify_instruction(self.view, body, id, body.operands(id)) {
            return self.replacements.set(id, equal);
        }
        match op {
            Op::Binary(..) | Op::Cast(..) | Op::Compare(..) | Op::Select(_) | Op::Gep { .. } | Op::ExtractValue => {
                self.reuse(body, block, id);
            }
            Op::Load(access) if access.is_plain() => self.load(body, id, contents),
            Op::Store(access) if access.is_plain() => self.store(body, id, contents),
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.call(body, id, contents),
            Op::Load(_) | Op::Store(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::Fence(..) | Op::VaArg => {
                contents.clear()
            }
            _ if op.is_pad() => contents.clear(),
            _ => {}
        }
    }

    fn reuse(&mut self, body: &mut Body, block: BlockId, id: InstId) {
        let mut op = body[id].op;
        let mut flags = Flags::NONE;
        if let Some(own) = op.flags_mut() {
            flags = *own;
            *own = Flags::NONE;
        }
        let latest = self.expressions.entry((op, body[id].ty, body.operands(id).into())).or_insert((id, block));
        let (earlier, earlier_block) = *latest;
        if earlier == id || !self.dominators.dominates(earlier_block, block) {
            *latest = (id, block);
            return;
        }
        // The survivor may promise only what both did.
        if let Some(kept) = body[earlier].op.flags_mut() {
            kept.0 &= flags.0;
        }
        self.replacements.set(id, earlier.into());
    }

    fn describe(&self, body: &Body, pointer: Value, value: Value, load: Option<InstId>) -> Option<AvailableValue> {
        let (base, offset) = split_address(self.view, body, pointer);
        let size = self.view.layout.store_size(self.view.context, body.type_of(self.view.context, value))?;
        Some(AvailableValue { base, offset, size: size.try_into().ok()?, value, load })
    }

    fn load(&mut self, body: &mut Body, id: InstId, contents: &mut Contents) {
        let Some(new) = self.describe(body, body.operands(id)[0], id.into(), Some(id)) else { return };
        let same = |known: &&AvailableValue| {
            known.base == new.base
                && known.offset == new.offset
                && body.type_of(self.view.context, known.value) == body[id].ty
        };
        let Some(&known) = contents.iter().find(same) else { return remember(contents, new) };
        if let Some(earlier) = known.load
            && body.attachment(earlier, Name::NO_UNDEF).is_none()
        {
            // Without `noundef`, these turn a value that breaks them into poison, which the later load never gave.
            for kind in [Name::RANGE, Name::NON_NULL, Name::ALIGN, Name::NO_FP_CLASS] {
                if body.attachment(earlier, kind) != body.attachment(id, kind) {
                    body.set_attachment(earlier, kind, None);
                }
            }
        }
        self.replacements.set(id, known.value);
    }

    fn store(&self, body: &Body, id: InstId, contents: &mut Contents) {
        let operands = body.operands(id);
        let Some(new) = self.describe(body, operands[0], operands[1], None) else { return contents.clear() };
        contents.retain(|known| {
            if known.base != new.base {
                return self.are_distinct_objects(body, known.base, new.base);
            }
            known.offset >= new.offset.saturating_add(new.size) || new.offset >= known.offset.saturating_add(known.size)
        });
        remember(contents, new);
    }

    fn call(&mut self, body: &Body, id: InstId, contents: &mut Contents) {
        match (self.view.intrinsic(body, id), body.operands(id)) {
            (Some(Intrinsic::Assume), [_, Value::Constant(ConstId::TRUE)]) => self.replacements.delete(id),
            (Some(Intrinsic::Lifetime), &[_, object]) => contents.retain(|known| known.base != object),
            (Some(Intrinsic::Assume | Intrinsic::ScopeDeclaration), _) => {}
            _ if call_memory(self.view, body, id).writes() || self.view.call_has(body, id, Attr::Convergent) => {
                contents.clear()
            }
            _ => {}
        }
    }

    fn are_distinct_objects(&self, body: &Body, a: Value, b: Value) -> bool {
        let a = strip_offsets(self.view, body, a);
        let b = strip_offsets(self.view, body, b);
        let is_alloca = |value: Value| value.as_inst().is_some_and(|id| matches!(body[id].op, Op::Alloca { .. }));
        let is_variable = |value| {
            let global = self.view.as_global(value).filter(|&id| self.view.facts(id).exact);
            global.is_some_and(|id| matches!(self.view.interface(id).kind, GlobalKind::Variable(_)))
        };
        let predates_frame = |value| matches!(value, Value::Argument(_)) || self.view.as_global(value).is_some();
        a != b
            && (is_alloca(a) && (is_alloca(b) || predates_frame(b))
                || is_alloca(b) && predates_frame(a)
                || is_variable(a) && is_variable(b))
    }
}

fn remember(contents: &mut Contents, known: AvailableValue) {
    if contents.len() == MAX_AVAILABLE {
        contents.remove(0);
    }
    contents.push(known);
}
