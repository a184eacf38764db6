//! Moves failure paths out of functions, so that what is left is smaller to inline and denser in the cache.
//!
//! A failure path is one block that ends in a call and `unreachable`. It has no successors, so nothing that runs needs
//! its results, and a new function can run it if that is given the values which it uses. The parent's frame stays alive
//! during the call, so pointers into it stay valid. Only instructions that mean the same in any frame are moved.
//!
//! It is not in the standard pipeline.

use crate::engine::{Analysis, Code, Definition, Program, Transform, View};
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{
    Attr, Attribute, Block, BlockId, Body, Call, ConstKind, Function, GlobalId, InstId, Linkage, Name, Op,
    Replacements, Slot, Tail, Type, TypeId, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions must move beyond one for each argument, since the call has a cost too.
const MIN_SAVING: usize = 3;
/// Each part starts as a copy of its parent, so without a limit the time would be quadratic.
const MAX_PARTS: usize = 64;

/// Functions with these are cold as a whole, or give their calls a meaning that a plain call does not have.
const UNSPLIT: &[Attr] = &[Attr::Cold, Attr::NoOutline, Attr::NoReturn, Attr::PresplitCoroutine, Attr::StrictFp];

/// The attributes that say how to generate code, which a part inherits. The rest describe the parent's calls.
const INHERITED: &[Attr] = &[
    Attr::DenormalFpEnv,
    Attr::DisableSanitizerInstrumentation,
    Attr::FnRetThunkExtern,
    Attr::MinSize,
    Attr::NoImplicitFloat,
    Attr::NoProfile,
    Attr::NoRedZone,
    Attr::NoUnwind,
    Attr::NullPointerIsValid,
    Attr::OptimizeForSize,
    Attr::SafeStack,
    Attr::SanitizeAddress,
    Attr::SanitizeHwaddress,
    Attr::SanitizeMemory,
    Attr::SanitizeMemtag,
    Attr::SanitizeThread,
    Attr::ShadowCallStack,
    Attr::SpeculativeLoadHardening,
    Attr::StackProtect,
    Attr::StackProtectReq,
    Attr::StackProtectStrong,
    Attr::UwTable,
    Attr::VscaleRange,
];

pub fn split_cold_paths(program: &mut Program<'_>, session: &mut Session<'_>) {
    let mut functions = program.functions();
    // No code is generated for a copy of another object's function, but some would be for its parts.
    functions.retain(|&id| program.is_transparent(id) && program.interface(id).linkage != Linkage::AvailableExternally);
    let paths = program.analyze_all(&functions, |_| FindFailurePaths);
    let mut parts: FxHashMap<GlobalId, Vec<(BlockId, GlobalId)>> = FxHashMap::default();
    for (&parent, blocks) in functions.iter().zip(paths) {
        for block in blocks {
            let Some((part, ())) = program.derive(parent, Extract { block }) else { break };
            if !session.may_change(program, parent) {
                break;
            }
            session.note("failure paths split off", || format!("split a path off {}", program.display_name(parent)));
            let part = program.add_function(part, "cold");
            parts.entry(parent).or_default().push((block, part));
        }
    }
    program.transform_all(&functions, |_, id| Some(CallParts { parts: parts.get(&id)?.clone() }));
}

/// The part of a block that moves.
struct Path {
    /// All but the phis, which stay, and the debug records, which are dropped.
    insts: Vec<InstId>,
    /// The values from outside, in the order of their first uses.
    inputs: Vec<Value>,
}

impl Path {
    fn of(body: &Body, block: BlockId) -> Self {
        let mut insts = body[block].insts.clone();
        insts.retain(|&id| !body[id].op.is_phi() && !body[id].op.is_debug());
        let mut seen: FxHashSet<Value> = insts.iter().map(|&id| id.into()).collect();
        let mut inputs = Vec::new();
        for &operand in insts.iter().flat_map(|&id| body.operands(id)) {
            if matches!(operand, Value::Inst(_) | Value::Argument(_)) && seen.insert(operand) {
                inputs.push(operand);
            }
        }
        Self { insts, inputs }
    }

    fn input_types(&self, view: &View<'_>, body: &Body) -> Vec<TypeId> {
        self.inputs.iter().map(|&input| body.type_of(view.context, input)).collect()
    }
}

struct FindFailurePaths;

encodable!(struct FindFailurePaths);

impl Analysis for FindFailurePaths {
    type Output = Vec<BlockId>;

    fn run(&self, view: &View<'_>, id: GlobalId, code: &Code) -> Vec<BlockId> {
        // A part has its parent's convention, and others than these may restrict its parameters or its callers.
        let is_ordinary = |it: &Function<_>| matches!(it.convention, Call::C | Call::FAST) && it.gc.is_none();
        if !view.interface(id).function().is_some_and(is_ordinary) || view.function_attributes(id).has_any(UNSPLIT) {
            return Vec::new();
        }
        // Some targets mark a handler's convention by this attribute, which a part would inherit.
        if view.function_attributes(id).text(view.context.name("interrupt")).is_some() {
            return Vec::new();
        }
        let body = &*code.body;
        body.block_ids().skip(1).filter(|&block| is_failure_path(view, id, body, block)).take(MAX_PARTS).collect()
    }
}

fn is_failure_path(view: &View<'_>, function: GlobalId, body: &Body, block: BlockId) -> bool {
    if body[body.terminator(block)].op != Op::Unreachable {
        return false;
    }
    let path = Path::of(body, block);
    let [.., last, _] = path.insts[..] else { return false };
    body[last].op.call().is_some()
        && path.insts.len() >= path.inputs.len() + MIN_SAVING
        && path.insts.iter().all(|&id| can_move(view, body, id))
        && path.inputs.iter().all(|&input| can_pass(view, function, body, input))
}

/// Whether an instruction does the same in another frame.
fn can_move(view: &View<'_>, body: &Body, id: InstId) -> bool {
    let call = match body[id].op {
        Op::Call(call) => call,
        Op::Alloca { .. } | Op::VaArg => return false,
        op => return !op.is_pad(),
    };
    let callee = body.operands(id)[0];
    let is_asm =
        callee.as_constant().is_some_and(|it| matches!(view.context.constant(it).kind, ConstKind::InlineAsm(_)));
    // Many intrinsics are about the frame, so only a few are let through.
    let name = view.as_global(callee).map(|callee| view.context.text(view.interface(callee).name));
    let intrinsic = name.and_then(|name| name.strip_prefix(b"llvm."));
    let is_plain = intrinsic.is_none_or(|name| name == b"trap" || name.starts_with(b"mem"));
    let is_bound =
        view.call_attributes(body, id, Slot::Function).any(|set| set.has_any(&[Attr::ReturnsTwice, Attr::Convergent]));
    is_plain && !is_asm && !is_bound && call.tail != Tail::Must && !body.has_bundles(id)
}

/// Whether a value may be an ordinary argument. Only scalars are, which every target passes without copies.
fn can_pass(view: &View<'_>, function: GlobalId, body: &Body, value: Value) -> bool {
    let is_special = match value {
        Value::Inst(id) => {
            matches!(body[id].op, Op::Alloca { in_alloca: true, .. } | Op::Alloca { swift_error: true, .. })
        }
        Value::Argument(index) => {
            let attributes = view.context.attributes(view.interface(function).attributes, Slot::Parameter(index));
            attributes.has_any(&[Attr::SwiftError, Attr::InAlloca, Attr::Preallocated])
        }
        _ => false,
    };
    let ty = view.context.ty(body.type_of(view.context, value));
    !is_special && matches!(ty, Type::Int(..=64) | Type::Pointer(_) | Type::Float | Type::Double)
}

/// Leaves only one failure path of a function, with its inputs for parameters.
struct Extract {
    block: BlockId,
}

encodable!(struct Extract { block });

impl Transform for Extract {
    type Report = ();

    fn run(&self, view: &View<'_>, _: GlobalId, function: &mut Definition) -> Option<()> {
        let body = function.body_mut();
        let path = Path::of(body, self.block);
        let parameters = path.input_types(view, body);
        let arguments: FxHashMap<Value, u32> = path.inputs.iter().copied().zip(0..).collect();
        for &id in &path.insts {
            // The record of the assignment does not come along.
            body.set_attachment(id, Name::ASSIGN_ID, None);
            for operand in body.operands_mut(id) {
                if let Some(&index) = arguments.get(operand) {
                    *operand = Value::Argument(index);
                }
            }
        }
        body.parameters = parameters.as_slice().into();
        body.blocks = vec![Block { insts: path.insts, label: None }];
        body.names.clear();
        body.compact();

        let mut attributes = view.context.attributes(function.attributes, Slot::Function).all().to_vec();
        attributes.retain(|attribute| attribute.kind().is_none_or(|kind| INHERITED.contains(&kind)));
        attributes.extend([Attr::Cold, Attr::NoInline, Attr::NoReturn].map(Attribute::Flag));
        function.attributes = view.context.intern_attributes([(Slot::Function, attributes)]);
        function.value_type = view.context.function_type(TypeId::VOID, &parameters);
        function.personality = None;
        Some(())
    }
}

/// Replaces failure paths by calls.
struct CallParts {
    /// Each block and the function that was made of it.
    parts: Vec<(BlockId, GlobalId)>,
}

encodable!(struct CallParts { parts });

impl Transform for CallParts {
    type Report = ();

    fn run(&self, view: &View<'_>, _: GlobalId, function: &mut Definition) -> Option<()> {
        let body = function.body_mut();
        let mut moved = Replacements::new(body);
        for &(block, part) in &self.parts {
            let path = Path::of(body, block);
            let signature = view.context.function_type(TypeId::VOID, &path.input_types(view, body));
            let call = Call { convention: view.interface(part).function()?.convention, ..Call::plain(signature) };
            let mut operands = vec![view.address(part).into()];
            operands.extend(&path.inputs);
            // Debug records and unreachable code may still name the results.
            for &id in path.insts.iter().filter(|&&id| body[id].ty != TypeId::VOID) {
                moved.set(id, view.context.poison(body[id].ty).into());
            }
            let location = path.insts.iter().rev().skip(1).find_map(|&id| body[id].location);
            let phis = body.phis(block).len();
            body[block].insts.truncate(phis);
            body.push(block, Op::Call(call), TypeId::VOID, &operands, location);
            body.push(block, Op::Unreachable, TypeId::VOID, &[], location);
        }
        moved.apply(body);
        Some(())
    }
}
