//! Inlines only a callee's short way out, and calls it for all else.
//!
//! A *test* is a block without effects, and a *finish* is a short run of blocks that ends in `ret` and makes no call. The
//! part that is inlined is the tests that lead from the entry to a finish, and those finishes. Every other edge out of a
//! test goes to a call of the callee. Nothing has happened by then, so that call can start from the beginning.

use crate::analysis::{Coldness, Frequencies, instruction_size, is_removable};
use crate::engine::{Code, Definition, View};
use crate::intrinsics::Intrinsic;
use crate::scalar;
use ingot_bitcode::ir::{
    Attr, Attribute, BlockId, Body, Call, GlobalId, InstId, Location, Op, Replacements, Slot, TypeId, Value,
};
use rustc_hash::FxHashSet;

/// In instructions.
const MAX_SIZE: u32 = 24;

#[derive(Clone, Copy, Debug)]
pub struct EarlyExit {
    pub size: u32,
    /// The share of calls that take it, as far as weights and cold paths tell.
    pub share: f32,
}

ingot_bitcode::encodable!(struct EarlyExit { size, share });

impl EarlyExit {
    pub fn of(view: &View<'_>, code: &Code) -> Option<Self> {
        let body = &*code.body;
        let region = Region::find(view, code)?;
        let frequencies = Frequencies::new(view, body, &code.cfg);
        let mut missed = 0.0;
        let mut counted = FxHashSet::default();
        for (_, target) in region.edges_out(body) {
            if counted.insert(target) && frequencies.coldness(target) == Coldness::Normal {
                missed += frequencies.entries(target);
            }
        }
        Some(Self { size: region.size, share: 1.0 - missed })
    }
}

/// A function that does what `id` does, by taking its early exit or else calling it.
pub fn wrapper(view: &View<'_>, id: GlobalId) -> Option<Definition> {
    let context = view.context;
    let code = view.code(id)?;
    let region = Region::find(view, code)?;
    let mut function = view.definition(id)?;
    let (result, parameters, _) = context.signature(function.value_type)?;
    // The test must not be inlined a second time.
    let attributes = context.edit_attributes(function.attributes, Slot::Function, |set| {
        *set = vec![Attribute::Flag(Attr::NoInline)];
    });
    let convention = view.interface(id).function()?.convention;
    let call = Call { attributes, convention, ..Call::plain(function.value_type) };
    let subprogram = function.subprogram;
    let body = function.body_mut();
    let location = subprogram.map(|scope| body.add_location(Location::artificial(scope)));
    let rest = body.add_block();
    let mut operands = vec![view.address(id).into()];
    operands.extend((0..parameters.len() as u32).map(Value::Argument));
    let call = body.push(rest, Op::Call(call), result, &operands, location);
    let returned: &[Value] = if result == TypeId::VOID { &[] } else { &[call.into()] };
    body.push(rest, Op::Ret, TypeId::VOID, returned, location);
    for (block, target) in region.edges_out(&code.body) {
        for operand in body.operands_mut(code.body.terminator(block)) {
            if *operand == target.into() {
                *operand = rest.into();
            }
        }
    }
    let mut frame = Replacements::new(body);
    for inst in code.body.inst_ids().filter(|&inst| is_about_frame(view, &code.body, inst)) {
        frame.set(inst, context.poison(body[inst].ty).into());
    }
    frame.apply(body);
    scalar::simplify(view, &mut function);
    Some(function)
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    None,
    Test,
    /// With its size, and that of all that follows it.
    Finish(u32),
}

struct Region {
    blocks: Vec<BlockId>,
    size: u32,
}

impl Region {
    fn find(view: &View<'_>, Code { body, cfg, .. }: &Code) -> Option<Self> {
        // The target of an edge that closes a loop has no role yet, so a region has no loop.
        let mut roles = vec![Role::None; body.blocks.len()];
        for &block in cfg.order.iter().rev() {
            let is_header = cfg.predecessors(block).iter().any(|&from| cfg.rank(from) >= cfg.rank(block));
            if !is_header {
                roles[block.index()] = role_of(view, body, block, &roles);
            }
        }
        if roles[0] != Role::Test {
            return None;
        }
        let mut region = Self { blocks: vec![BlockId::ENTRY], size: 0 };
        let mut next = 0;
        while let Some(&block) = region.blocks.get(next) {
            next += 1;
            region.size += block_size(view, body, block);
            if region.size > MAX_SIZE {
                return None;
            }
            for target in body.successors(block) {
                if roles[target.index()] != Role::None && !region.blocks.contains(&target) {
                    region.blocks.push(target);
                }
            }
        }
        Some(region)
    }

    fn edges_out(&self, body: &Body) -> impl Iterator<Item = (BlockId, BlockId)> {
        let edges = self.blocks.iter().flat_map(|&block| body.successors(block).map(move |target| (block, target)));
        edges.filter(|(_, target)| !self.blocks.contains(target))
    }
}

fn role_of(view: &View<'_>, body: &Body, block: BlockId, roles: &[Role]) -> Role {
    let terminator = body.terminator(block);
    if !matches!(body[terminator].op, Op::Br | Op::Ret) {
        return Role::None;
    }
    let mut has_effects = false;
    for &id in body[block].insts.iter().filter(|&&id| !body[id].op.is_debug() && !is_about_frame(view, body, id)) {
        let uses_frame = body.operands(id).iter().filter_map(|it| it.as_inst()).any(|it| is_alloca(body, it));
        let is_real_call = body[id].op.call().is_some() && view.intrinsic(body, id).is_none();
        if uses_frame || is_real_call || body[id].op.is_pad() {
            return Role::None;
        }
        let is_hint = view.intrinsic(body, id).is_some_and(Intrinsic::is_hint);
        has_effects |= id != terminator && !is_hint && !is_removable(view, body, id);
    }
    let after = body.successors(block).map(|target| match roles[target.index()] {
        Role::Finish(size) => Some(size),
        _ => None,
    });
    match after.sum::<Option<u32>>().map(|after| after + block_size(view, body, block)) {
        Some(size @ ..=MAX_SIZE) => Role::Finish(size),
        _ if !has_effects && body.successors(block).any(|target| roles[target.index()] != Role::None) => Role::Test,
        _ => Role::None,
    }
}

fn block_size(view: &View<'_>, body: &Body, block: BlockId) -> u32 {
    body[block].insts.iter().map(|&id| instruction_size(view, body, id)).sum()
}

fn is_alloca(body: &Body, id: InstId) -> bool {
    matches!(body[id].op, Op::Alloca { .. })
}

fn is_about_frame(view: &View<'_>, body: &Body, id: InstId) -> bool {
    is_alloca(body, id) || view.intrinsic(body, id) == Some(Intrinsic::Lifetime)
}
