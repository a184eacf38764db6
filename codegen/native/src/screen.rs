//! Says whether the back end can compile a definition, at a small part of the cost of trying.
//!
//! It shares the translator's tables of types, conventions and intrinsics. What slips through still does no harm: the
//! translator declines it, and libLLVM then gets the whole partition.

use crate::assembly::Assembly;
use crate::elf::check_initializer;
use crate::target::Target;
use crate::traits::Traits;
use crate::translate::{Attributes, IntOp, Intrinsic, Scalar, check_atomic, is_known_atomic, leaves};
use ingot_bitcode::ir::{
    Attr, Attribute, AttrsId, BinaryOp, Body, Call, ConstKind, Context, DataLayout, Expression, Global, GlobalId,
    GlobalKind, Header, InstId, Name, Op, Ordering, Slot, Tail, TypeId, Value,
};
use ingot_codegen::{Declarations, Obstacle, Screen, Settings, Subject};

type Verdict = Result<(), Obstacle>;

/// The back end acts on these, or they have no bearing on code.
const KNOWN_FLAGS: [&str; 25] = [
    "CFI Canonical Jump Tables",
    "CG Profile",
    "CSProfileSummary",
    "Debug Info Version",
    "Dwarf Version",
    "EnableSplitLTOUnit",
    "EnableValueProfiling",
    "Large Data Threshold",
    "PIC Level",
    "PIE Level",
    "ProfileSummary",
    "RtLibUseGOT",
    "SemanticInterposition",
    "StrictVTablePointers",
    "StrictVTablePointersRequirement",
    "ThinLTO",
    "UnifiedLTO",
    "Virtual Function Elim",
    "debug-info-assignment-tracking",
    "direct-access-external-data",
    "frame-pointer",
    "openmp",
    "probe-stack",
    "uwtable",
    "wchar_size",
];
const SMALL_CODE_MODEL: u64 = 1;
const KNOWN_METADATA: [&str; 6] =
    ["llvm.dbg.cu", "llvm.dependent-libraries", "llvm.errno.tbaa", "llvm.gcov", "llvm.ident", "llvm.module.flags"];
const KNOWN_ATTACHMENTS: [&str; 8] =
    ["PGOFuncName", "PGOName", "dbg", "guid", "prof", "section_prefix", "type", "vcall_visibility"];
/// These read the exception table that the back end writes, and do nothing in a function without one.
const PERSONALITIES: [&[u8]; 3] = [b"__gxx_personality_v0", b"__gcc_personality_v0", b"rust_eh_personality"];
/// A call or a callee with one of these needs a message, or other code than a plain call.
const SPECIAL_CALLS: [&[u8]; 5] =
    [b"dontcall-", b"no_caller_saved", b"no_callee_saved", b"trap-func-name", b"aarch64_"];

pub struct NativeScreen {
    pub settings: Settings,
}

fn require(holds: bool, obstacle: Obstacle) -> Verdict {
    if holds { Ok(()) } else { Err(obstacle) }
}

fn is_among(context: &Context, name: Name, known: &[&str]) -> bool {
    known.iter().any(|known| known.as_bytes() == context.text(name))
}

/// All of a header but its assembly.
pub fn check_header(context: &Context, header: &Header) -> Result<&'static Target, Obstacle> {
    let target = Target::of(&header.triple).ok_or(Obstacle::Target)?;
    for &flag in header.named(context.name("llvm.module.flags")) {
        let mut operands = context.tuple_operands(flag).skip(1);
        let key = operands.next().and_then(|key| context.metadata_text(key)).unwrap_or_default();
        let value = operands.next().and_then(|value| context.metadata_int(value));
        let is_known = match key {
            b"sign-return-address-all" => true,
            b"branch-protection-pauth-lr" | b"sign-return-address-with-bkey" => value == Some(0),
            _ if key.starts_with(b"ptrauth-") => value == Some(0),
            b"Code Model" => value == Some(SMALL_CODE_MODEL),
            _ => KNOWN_FLAGS.iter().chain(target.property.1).any(|known| known.as_bytes() == key),
        };
        require(is_known, Obstacle::Module)?;
    }
    let is_known = |(name, nodes): &(Name, Vec<_>)| nodes.is_empty() || is_among(context, *name, &KNOWN_METADATA);
    require(header.named_metadata.iter().all(is_known), Obstacle::Module)?;
    crate::dwarf::check_units(context, header)?;
    Ok(target)
}

/// What bears on the uses of a global too.
pub fn check_interface<B>(context: &Context, global: &Global<B>) -> Verdict {
    let is_ordinary = global.variable().is_none_or(|it| it.code_model == 0 && it.sanitizer == 0)
        && global.address_space == 0
        && global.partition == Name::EMPTY
        && global.attachments.iter().all(|&(kind, _)| kind == Name::DBG || is_among(context, kind, &KNOWN_ATTACHMENTS));
    require(is_ordinary, Obstacle::Symbol)
}

impl Screen for NativeScreen {
    fn module(&self, context: &Context, header: &Header) -> Verdict {
        check_header(context, header).map(drop)
    }

    fn definition(&self, subject: Subject<'_>, body: Option<&Body>) -> Verdict {
        let Subject { context, layout, global, triple, declarations, .. } = subject;
        let target = Target::of(triple).ok_or(Obstacle::Target)?;
        check_interface(context, global)?;
        match (&global.kind, body) {
            (GlobalKind::Variable(variable), _) => {
                require(global.attributes == AttrsId::NONE, Obstacle::Attribute)?;
                variable.initializer.map_or(Ok(()), |value| check_initializer(subject, value))
            }
            (GlobalKind::Alias(target), _) => check_initializer(subject, *target),
            (GlobalKind::Function(function), Some(body)) => {
                Traits::of(context, target, global.attributes, &self.settings)?;
                require(function.gc.is_none() && function.prefix.or(function.prologue).is_none(), Obstacle::Symbol)?;
                if let Some(personality) = function.personality {
                    let name = context.as_global(personality).map(|id| context.text(declarations(id).name));
                    let is_known = |name: &[u8]| PERSONALITIES.iter().any(|known| name.starts_with(known));
                    require(name.is_some_and(is_known), Obstacle::Convention)?;
                }
                let checker = Checker { context, layout, target, body, declarations };
                checker.signature(global.value_type, function.convention, global.attributes)?;
                checker.body()
            }
            _ => Err(Obstacle::Symbol),
        }
    }
}

struct Checker<'a> {
    context: &'a Context,
    layout: &'a DataLayout,
    target: &'a Target,
    body: &'a Body,
    declarations: Declarations<'a>,
}

fn check_convention(convention: u16) -> Verdict {
    require([Call::C, Call::FAST].contains(&convention), Obstacle::Convention)
}

impl Checker<'_> {
    fn signature(&self, ty: TypeId, convention: u16, attributes: AttrsId) -> Verdict {
        check_convention(convention)?;
        let (result, parameters, _) = self.context.signature(ty).ok_or(Obstacle::Type)?;
        for &ty in parameters.iter().chain([&result]) {
            self.ty(ty)?;
        }
        let attributes = Attributes(self.context, [attributes; 2]);
        let signature = self.target.convention.assign(self.layout, attributes, result, parameters.iter().copied());
        require(signature.is_some(), Obstacle::Convention)
    }

    fn ty(&self, ty: TypeId) -> Verdict {
        let is_common = [TypeId::VOID, TypeId::PTR, TypeId::I64, TypeId::I32, TypeId::I8, TypeId::I1].contains(&ty);
        require(is_common || leaves(self.context, self.layout, ty).is_some(), Obstacle::Type)
    }

    fn body(&self) -> Verdict {
        let body = self.body;
        let mut indirect_branches = 0;
        for id in body.inst_ids().filter(|&id| !body[id].op.is_debug()) {
            self.ty(body[id].ty)?;
            self.instruction(id)?;
            let values = match body[id].op {
                // A filter and a shuffle's mask are constants, but never values.
                Op::LandingPad { .. } => &[],
                Op::Shuffle => &body.operands(id)[..2],
                _ => body.operands(id),
            };
            for &operand in values {
                self.operand(operand)?;
            }
            indirect_branches += usize::from(body[id].op == Op::IndirectBr);
        }
        let has_labels = body.blocks.iter().any(|block| block.label.is_some());
        require(indirect_branches == usize::from(has_labels), Obstacle::Instruction)
    }

    fn operand(&self, operand: Value) -> Verdict {
        let Value::Constant(id) = operand else { return Ok(()) };
        let constant = self.context.constant(id);
        self.ty(constant.ty)?;
        let mut verdict = Ok(());
        if !constant.kind.operands().is_empty() {
            self.context.walk_constant(id, |part| {
                use Expression::*;
                if let ConstKind::Expression(
                    ExtractElement | InsertElement | Shuffle | DsoLocalEquivalent | PtrAuth,
                    _,
                ) = part.kind
                {
                    verdict = Err(Obstacle::Constant);
                }
            });
        }
        verdict
    }

    fn instruction(&self, id: InstId) -> Verdict {
        let scalar = |ty| Scalar::of(self.context, ty).ok_or(Obstacle::Type);
        let operand_type = |index: usize| self.body.type_of(self.context, self.body.operands(id)[index]);
        match self.body[id].op {
            Op::Call(call) | Op::Invoke(call) => self.call(id, call),
            Op::Load(access) if access.ordering != Ordering::NotAtomic => {
                check_atomic(access, scalar(self.body[id].ty)?)
            }
            Op::Store(access) if access.ordering != Ordering::NotAtomic => {
                check_atomic(access, scalar(operand_type(1))?)
            }
            Op::AtomicRmw(op, _) if !is_known_atomic(op) => Err(Obstacle::Instruction),
            Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => check_atomic(access, scalar(operand_type(1))?),
            Op::Gep { .. } => require(self.body[id].ty == TypeId::PTR, Obstacle::Type),
            Op::Alloca { in_alloca, swift_error, .. } => require(!in_alloca && !swift_error, Obstacle::Convention),
            Op::CallBr(_) => Err(Obstacle::Assembly),
            Op::CleanupRet | Op::CatchRet | Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad | Op::VaArg => {
                Err(Obstacle::Instruction)
            }
            _ => Ok(()),
        }
    }

    fn call(&self, id: InstId, call: Call) -> Verdict {
        let context = self.context;
        let callee = self.body.operands(id)[0].as_constant().map(|callee| &context.constant(callee).kind);
        let declared = match callee {
            Some(ConstKind::InlineAsm(asm)) => {
                let is_known = Assembly::new(context, self.target, asm).is_some();
                return require(is_known && !self.body[id].op.is_terminator(), Obstacle::Assembly);
            }
            Some(&ConstKind::Global(callee)) => Some(self.declaration(callee)),
            _ => None,
        };
        let attributes = Attributes(context, [call.attributes, declared.map_or(AttrsId::NONE, |it| it.1)]);
        let is_special = |attribute: &Attribute| match *attribute {
            Attribute::Text(key, _) => SPECIAL_CALLS.iter().any(|start| context.text(key).starts_with(start)),
            _ => attribute.kind() == Some(Attr::NoCfCheck),
        };
        let sets = attributes.1.map(|list| context.attributes(list, Slot::Function));
        require(!sets.iter().flat_map(|set| set.all()).any(is_special), Obstacle::Attribute)?;
        if let Some(name) = declared.and_then(|(name, _)| name.strip_prefix(b"llvm.")) {
            return self.intrinsic(id, Intrinsic::named(name).ok_or(Obstacle::Intrinsic)?);
        }
        require(!self.body.has_bundles(id), Obstacle::Instruction)?;
        check_convention(call.convention)?;
        let types = self.body.arguments(id).iter().map(|&argument| self.body.type_of(context, argument));
        let signature = self.target.convention.assign(self.layout, attributes, self.body[id].ty, types);
        let is_variadic = context.signature(call.signature).is_some_and(|(.., is_variadic)| is_variadic);
        let can_jump = signature.ok_or(Obstacle::Convention)?.used.stack == 0 && !is_variadic;
        require(can_jump || call.tail != Tail::Must, Obstacle::Convention)
    }

    fn declaration(&self, id: GlobalId) -> (&[u8], AttrsId) {
        let declared = (self.declarations)(id);
        (self.context.text(declared.name), declared.attributes)
    }

    fn intrinsic(&self, id: InstId, intrinsic: Intrinsic) -> Verdict {
        let arguments = self.body.arguments(id);
        let is_zero = |index: usize| {
            let number = arguments.get(index).and_then(|it| self.context.as_int(it.as_constant()?));
            number.is_some_and(|(number, _)| number == 0)
        };
        let first = || Scalar::of(self.context, self.body.type_of(self.context, *arguments.first()?));
        let is_known = match intrinsic {
            Intrinsic::Copy { .. } | Intrinsic::Fill => is_zero(3),
            Intrinsic::FrameAddress | Intrinsic::ReturnAddress => is_zero(0),
            Intrinsic::Int(IntOp::Checked(op, _)) => {
                matches!(first(), Some(Scalar::Int(bits)) if bits <= 64 || op != BinaryOp::Mul)
            }
            Intrinsic::PointerMask => self.body[id].ty == TypeId::PTR,
            Intrinsic::Float(_) => {
                // The C library takes an `int` for an exponent, and returns at most a `long`.
                let bits = |ty| self.context.int_bits(self.context.scalar_type(ty));
                let mut types = arguments.iter().map(|&argument| self.body.type_of(self.context, argument));
                types.all(|ty| bits(ty).is_none_or(|bits| bits == 32))
                    && bits(self.body[id].ty).is_none_or(|bits| bits <= 64)
            }
            _ => true,
        };
        require(is_known, Obstacle::Intrinsic)
    }
}
