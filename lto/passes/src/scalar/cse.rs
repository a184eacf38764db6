//! One walk down the dominator tree that folds instructions, reuses equal ones, and forwards stored values.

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
const MAX_KNOWN: usize = 16;

/// What a range of memory holds.
#[derive(Clone, Copy)]
struct Known {
    base: Value,
    offset: i64,
    size: i64,
    value: Value,
    /// The load that gave the value, if it was not stored.
    load: Option<InstId>,
}

type Contents = SmallVec<[Known; 4]>;
type Expression = (Op, TypeId, SmallVec<[Value; 3]>);

struct Walk<'a> {
    view: &'a View<'a>,
    dominators: &'a Dominators,
    replacements: Replacements,
    /// The latest instance of each expression. In a preorder walk, no earlier one can dominate what that does not.
    expressions: FxHashMap<Expression, (InstId, BlockId)>,
    /// The outcome of each branch condition, and the block from which on it holds.
    conditions: FxHashMap<Value, (ConstId, BlockId)>,
    decided: bool,
}

pub fn remove_redundancy(view: &View<'_>, body: &mut Body, cfg: &Cfg, dominators: &Dominators) -> bool {
    let (expressions, conditions) = Default::default();
    let mut walk =
        Walk { view, dominators, replacements: Replacements::new(body), expressions, conditions, decided: false };
    let mut pending = vec![(BlockId::ENTRY, Contents::new())];
    while let Some((block, mut contents)) = pending.pop() {
        if let &[from] = cfg.predecessors(block)
            && let (Op::Br, &[condition @ Value::Inst(_), yes, _]) =
                (body[body.terminator(from)].op, body.operands(body.terminator(from)))
        {
            walk.conditions.insert(condition, (ConstId::from_bool(yes == block.into()), block));
        }
        for position in 0..body[block].insts.len() {
            walk.visit(body, block, body[block].insts[position], &mut contents);
        }
        for &child in dominators.children(block).iter().rev() {
            pending.push((child, if cfg.predecessors(child).len() == 1 { contents.clone() } else { Contents::new() }));
        }
    }
    walk.replacements.apply(body) | walk.decided
}

impl Walk<'_> {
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
            self.decided = true;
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
        let flags = op.flags_mut().map_or(Flags::NONE, |flags| std::mem::replace(flags, Flags::NONE));
        let latest = self.expressions.entry((op, body[id].ty, body.operands(id).into())).or_insert((id, block));
        if latest.0 == id || !self.dominators.dominates(latest.1, block) {
            *latest = (id, block);
            return;
        }
        // The survivor may promise only what both did.
        body[latest.0].op.flags_mut().into_iter().for_each(|kept| kept.0 &= flags.0);
        self.replacements.set(id, latest.0.into());
    }

    fn describe(&self, body: &Body, pointer: Value, value: Value, load: Option<InstId>) -> Option<Known> {
        let (base, offset) = split_address(self.view, body, pointer);
        let size = self.view.layout.store_size(self.view.context, body.type_of(self.view.context, value))?;
        Some(Known { base, offset, size: size.try_into().ok()?, value, load })
    }

    fn load(&mut self, body: &mut Body, id: InstId, contents: &mut Contents) {
        let Some(new) = self.describe(body, body.operands(id)[0], id.into(), Some(id)) else { return };
        let same = |known: &&Known| {
            (known.base, known.offset) == (new.base, new.offset)
                && body.type_of(self.view.context, known.value) == body[id].ty
        };
        let Some(&known) = contents.iter().find(same) else { return remember(contents, new) };
        if let Some(earlier) = known.load.filter(|&earlier| body.attachment(earlier, Name::NO_UNDEF).is_none()) {
            // Without `noundef`, these turn a value that breaks them into poison, which the later load never gave.
            for kind in [Name::RANGE, Name::NON_NULL, Name::ALIGN] {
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
        contents.retain(|known| match known.base == new.base {
            true => {
                known.offset >= new.offset.saturating_add(new.size)
                    || new.offset >= known.offset.saturating_add(known.size)
            }
            false => self.are_distinct_objects(body, known.base, new.base),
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

fn remember(contents: &mut Contents, known: Known) {
    if contents.len() == MAX_KNOWN {
        contents.remove(0);
    }
    contents.push(known);
}
