//! Puts small heap blocks that never leave their function on its stack.
//!
//! A block qualifies if every pointer to it is its address plus an offset, and is only read or written through, lent to
//! calls that neither keep nor free it, or freed. No such pointer passes through a phi or through memory, so none is left
//! when the allocation runs again, and one slot serves all its runs.

use crate::analysis::{CallGraph, is_captured_by};
use crate::engine::{Definition, Program, Transform, View};
use crate::intrinsics::Intrinsic;
use crate::scalar;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{
    Alignment, Attr, BlockId, Body, ConstId, GlobalId, InstId, Name, Op, Replacements, Slot, Tail, Type, TypeId, Value,
};
use rustc_hash::FxHashMap;

/// The most bytes that one function's blocks may add to its frame.
const MAX_BYTES: u64 = 256;
/// What `malloc` guarantees, and the most that a frame has without being realigned.
const ALIGNMENT: u64 = 16;

/// The bits of `allockind`.
const ALLOCATES: u64 = 1;
const FREES: u64 = 4;
const UNINITIALIZED: u64 = 8;
const ALIGNED: u64 = 32;

/// These watch the heap, or say that the function is not worth a larger frame.
const EXCLUDED: &[Attr] = &[
    Attr::SanitizeAddress,
    Attr::SanitizeAllocToken,
    Attr::SanitizeHwaddress,
    Attr::SanitizeMemory,
    Attr::SanitizeMemtag,
    Attr::SanitizeThread,
    Attr::SanitizeType,
    Attr::OptimizeForSize,
    Attr::Cold,
];

pub fn move_heap_to_stack(program: &mut Program<'_>, session: &mut Session<'_>) {
    if program.is_for_gpu() {
        return;
    }
    let mut functions = program.functions();
    functions.retain(|&id| {
        program.is_transparent(id)
            && program.callees(id).any(|callee| program.function_attributes(callee).int(Attr::AllocKind) == Some(FREES))
            && !program.function_attributes(id).has_any(EXCLUDED)
    });
    if functions.is_empty() {
        return;
    }
    let graph = CallGraph::new(program);
    functions.retain(|&id| !graph.is_recursive(id));
    for (id, count) in session.transform(program, &functions, |_, _| Some(MoveBlocks)) {
        program.facts_mut(id).modified = true;
        for _ in 0..count {
            let describe = || format!("moved a heap block of {} to the stack", program.display_name(id));
            session.note_change(program, id, "heap blocks moved to the stack", "HeapToStack", describe);
        }
    }
}

struct Block {
    allocation: InstId,
    size: u64,
    frees: Vec<InstId>,
    /// The calls that it is lent to.
    borrowers: Vec<InstId>,
    escapes: bool,
}

struct MoveBlocks;

encodable!(struct MoveBlocks);

impl Transform for MoveBlocks {
    /// The number of blocks.
    type Report = usize;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<usize> {
        let code = view.code(id)?;
        let old = &*code.body;
        if code.calls.iter().any(|&call| view.call_has(old, call, Attr::ReturnsTwice)) {
            return None;
        }
        let order: Vec<InstId> = code.cfg.order.iter().flat_map(|&block| &old[block].insts).copied().collect();
        let mut blocks = find_blocks(view, old, &order);
        let mut room = MAX_BYTES;
        blocks.retain(|block| {
            // One that is never freed may be meant to leak.
            let fits = !block.escapes && !block.frees.is_empty() && block.size <= room;
            room -= if fits { block.size } else { 0 };
            fits
        });
        if blocks.is_empty() {
            return None;
        }
        let body = function.body_mut();
        let slots: Vec<InstId> = blocks.iter().map(|block| add_slot(view, body, block.size)).collect();
        let mut replacements = Replacements::new(body);
        for (block, slot) in blocks.iter().zip(slots) {
            replace_call(body, &mut replacements, block.allocation, slot.into());
            for &free in &block.frees {
                replace_call(body, &mut replacements, free, ConstId::NULL.into());
            }
            for &borrower in &block.borrowers {
                if let Some(call) = body[borrower].op.call_mut().filter(|call| call.tail == Tail::Allowed) {
                    call.tail = Tail::None;
                }
            }
        }
        replacements.apply(body);
        scalar::simplify(view, function);
        Some(blocks.len())
    }
}

fn add_slot(view: &View<'_>, body: &mut Body, size: u64) -> InstId {
    let element = view.context.intern_type(Type::Array { length: size, element: TypeId::I8 });
    let alloca = Op::Alloca { element, align: Alignment::of(ALIGNMENT), in_alloca: false, swift_error: false };
    let slot = body.create(alloca, TypeId::PTR, &[view.context.int(TypeId::I32, 1).into()], None);
    body[BlockId::ENTRY].insts.insert(0, slot);
    slot
}

/// An invoke becomes a jump, and stays.
fn replace_call(body: &mut Body, replacements: &mut Replacements, call: InstId, result: Value) {
    let [.., normal @ Value::Block(_), _] = *body.operands(call) else { return replacements.set(call, result) };
    body.rewrite(call, Op::Br, &[normal]);
    body[call].ty = TypeId::VOID;
    for operand in body.all_operands_mut().iter_mut().filter(|operand| **operand == call.into()) {
        *operand = result;
    }
}

/// `order` has each instruction after its operands, except for those of phis.
fn find_blocks(view: &View<'_>, body: &Body, order: &[InstId]) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut points_into: FxHashMap<Value, usize> = FxHashMap::default();
    for &id in order {
        if let Some(size) = allocated_size(view, body, id) {
            points_into.insert(id.into(), blocks.len());
            blocks.push(Block { allocation: id, size, frees: Vec::new(), borrowers: Vec::new(), escapes: false });
        } else if matches!(body[id].op, Op::Gep { .. })
            && body[id].ty == TypeId::PTR
            && let Some(&block) = points_into.get(&body.operands(id)[0])
        {
            points_into.insert(id.into(), block);
        }
    }
    for &id in order {
        for (position, operand) in body.operands(id).iter().enumerate() {
            if let Some(&block) = points_into.get(operand) {
                note_use(view, body, id, position, &mut blocks[block]);
            }
        }
    }
    blocks
}

fn note_use(view: &View<'_>, body: &Body, id: InstId, position: usize, block: &mut Block) {
    let operands = body.operands(id);
    match (body[id].op, position) {
        (Op::Debug(_), _) => {}
        (Op::Gep { .. }, 0) if body[id].ty == TypeId::PTR => {}
        (Op::Load(access) | Op::Store(access), 0) if access.is_plain() && access.align <= Alignment::of(ALIGNMENT) => {}
        (Op::Compare(..), 0) if operands[1] == ConstId::NULL.into() => {}
        (Op::Call(call) | Op::Invoke(call), 1..) if call.tail != Tail::Must && !body.has_bundles(id) => {
            let has =
                |kind| view.call_attributes(body, id, Slot::Parameter(position as u32 - 1)).any(|it| it.has(kind));
            let is_memory_intrinsic = matches!(view.intrinsic(body, id), Some(Intrinsic::Copy | Intrinsic::Fill));
            if kind_of(view, body, id) == Some(FREES) && has(Attr::AllocatedPointer) {
                block.escapes |= operands[position] != block.allocation.into()
                    || family_of(view, body, id) != family_of(view, body, block.allocation)
                    || body[id].ty != TypeId::VOID;
                block.frees.push(id);
            } else {
                block.escapes |= is_captured_by(view, body, id, position - 1)
                    || !(is_memory_intrinsic || has(Attr::NoFree) || view.call_has(body, id, Attr::NoFree));
                block.borrowers.push(id);
            }
        }
        _ => block.escapes = true,
    }
}

/// A call may be left out only if its callee is the language's own allocator.
fn kind_of(view: &View<'_>, body: &Body, id: InstId) -> Option<u64> {
    let callee = view.callee(body, id)?;
    if view.call_has(body, id, Attr::NoBuiltin) && !view.call_has(body, id, Attr::Builtin) {
        return None;
    }
    view.function_attributes(callee).int(Attr::AllocKind)
}

fn family_of(view: &View<'_>, body: &Body, id: InstId) -> Option<Name> {
    view.function_attributes(view.callee(body, id)?).text(view.context.name("alloc-family"))
}

/// `None` unless the instruction allocates a constant number of bytes that need no zeros.
fn allocated_size(view: &View<'_>, body: &Body, id: InstId) -> Option<u64> {
    /// The half of `allocsize` that would name a count of elements.
    const NO_COUNT: u64 = u32::MAX as u64;
    let kind = kind_of(view, body, id)?;
    if kind & !ALIGNED != ALLOCATES | UNINITIALIZED || body[id].ty != TypeId::PTR || body.has_bundles(id) {
        return None;
    }
    let number = |index: usize| {
        let (value, _) = view.context.as_int(body.arguments(id).get(index)?.as_constant()?)?;
        u64::try_from(value).ok()
    };
    for index in 0..body.arguments(id).len() {
        let mut attributes = view.call_attributes(body, id, Slot::Parameter(index as u32));
        if attributes.any(|set| set.has(Attr::AllocAlign)) && number(index)? > ALIGNMENT {
            return None;
        }
    }
    let is_overaligned =
        view.call_attributes(body, id, Slot::Result).any(|it| it.int(Attr::Alignment) > Some(ALIGNMENT));
    let allocator = view.callee(body, id)?;
    // Their attributes are those of `malloc`.
    let gives_pages = matches!(view.name(allocator), b"valloc" | b"pvalloc");
    let positions = view.function_attributes(allocator).int(Attr::AllocSize)?;
    if is_overaligned || gives_pages || positions & NO_COUNT != NO_COUNT || body[id].op.call()?.tail == Tail::Must {
        return None;
    }
    number((positions >> 32) as usize).filter(|&size| size > 0)
}
