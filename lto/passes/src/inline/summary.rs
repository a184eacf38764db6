//! What the inliner needs to know about a callee, whatever the call.

use crate::analysis::body_size;
use crate::intrinsics::Intrinsic;
use crate::program::Program;
use crate::recall::Code;
use ingot_bitcode::ir::{Attr, BlockId, Body, GlobalId, InstId, Op, Slot, Tail, Type, TypeId};
use ingot_bitcode::stable::{Decoder, Encodable, Encoder};

/// The error is a reason not to inline.
pub type Possible<T> = Result<T, &'static str>;

#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub size: u32,
    pub stack_bytes: u64,
    pub has_loop: bool,
    /// How vectors are passed depends on the caller's CPU features.
    pub passes_vectors: bool,
}

ingot_bitcode::encodable!(struct Summary { size, stack_bytes, has_loop, passes_vectors });

/// What the inliner knows of a function while it runs. It is among the facts so that queries can read it.
#[derive(Clone, Copy, Debug)]
pub struct Inlining {
    pub summary: Possible<Summary>,
    /// One direct call is its only use.
    pub has_one_call: bool,
    pub is_recursive: bool,
    /// `--why-inline` asks about its calls.
    pub is_asked_about: bool,
}

impl Default for Inlining {
    fn default() -> Self {
        Self { summary: Err(NO_CODE), has_one_call: false, is_recursive: false, is_asked_about: false }
    }
}

const NO_CODE: &str = "its code is not in the bitcode";

/// A link that shows reasons keeps no notes, so they are left out.
impl Encodable for Inlining {
    fn write(&self, out: &mut Encoder<'_>) {
        let Self { summary, has_one_call, is_recursive, is_asked_about } = *self;
        out.put(&(summary.ok(), has_one_call, is_recursive, is_asked_about));
    }

    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        let (summary, has_one_call, is_recursive, is_asked_about): (Option<_>, _, _, _) = input.get()?;
        Some(Self { summary: summary.ok_or("an earlier link said so"), has_one_call, is_recursive, is_asked_about })
    }
}

impl Summary {
    /// The error says why the function can never be inlined.
    pub fn of(program: &Program<'_>, id: GlobalId) -> Possible<Self> {
        let query =
            |program: &Program<'_>, id, (): &()| Inlining { summary: Self::new(program, id), ..Inlining::default() };
        program.recall(id, &(), query).summary
    }

    fn new(program: &Program<'_>, id: GlobalId) -> Possible<Self> {
        let context = program.context;
        let global = &program[id];
        let facts = program.facts(id);
        let function = global.function().filter(|_| global.is_definition()).ok_or(NO_CODE)?;
        refuse_if(facts.is_isolated, "it uses a name that may stand for another object or function")?;
        let code = program.transparent_body(id).and_then(|_| program.code(id));
        let Code { body, cfg, .. } = code.ok_or("it is optnone (compiled at -O0), naked or a coroutine")?;
        let attributes = program.function_attributes(id);
        let special_parameters = [Attr::InAlloca, Attr::Preallocated, Attr::SwiftError];
        let has_odd_copy = |(index, &ty): (u32, &TypeId)| {
            let copied = context.attributes(global.attributes, Slot::Parameter(index)).type_of(Attr::ByVal);
            copied.is_some_and(|copied| ty != TypeId::PTR || program.layout.size(context, copied).is_none())
        };
        refuse_if(attributes.has(Attr::NoInline), "it is noinline")?;
        refuse_if(!facts.exact && !global.linkage.is_odr(), "another definition may replace it")?;
        refuse_if(facts.pinned, "assembly text ties it to its file")?;
        refuse_if(function.prologue.is_some(), "it has prologue data")?;
        refuse_if(attributes.has(Attr::ReturnsTwice), "it returns twice")?;
        refuse_if(context.signature(global.value_type).is_none_or(|(.., variadic)| variadic), "it is variadic")?;
        refuse_if(
            context.attribute_slots(global.attributes).any(|(_, set)| set.has_any(&special_parameters))
                || (0..).zip(&body.parameters).any(has_odd_copy),
            "a parameter is passed in a special way",
        )?;
        let has_loop = cfg.has_cycle();
        let mut summary = Self { size: body_size(program, body), stack_bytes: 0, has_loop, passes_vectors: false };
        for block in body.block_ids() {
            refuse_if(body[block].label.is_some(), "the address of one of its labels is taken")?;
            body[block].insts.iter().try_for_each(|&inst| summary.add(program, id, body, block, inst))?;
        }
        Ok(summary)
    }

    fn add(
        &mut self,
        program: &Program<'_>,
        function: GlobalId,
        body: &Body,
        block: BlockId,
        id: InstId,
    ) -> Possible<()> {
        let context = program.context;
        match body[id].op {
            Op::IndirectBr | Op::CallBr(_) => return Err("it has a computed goto or an asm goto"),
            Op::CatchSwitch { .. } | Op::CleanupPad => return Err("it uses Windows exception handling"),
            // A dynamic alloca would grow the caller's frame on every trip round a loop.
            Op::Alloca { element, in_alloca, .. } => {
                let count = body.operands(id)[0].as_constant().filter(|_| block == BlockId::ENTRY && !in_alloca);
                let fixed = count.and_then(|count| context.as_int(count)).zip(program.layout.size(context, element));
                let ((count, _), size) = fixed.ok_or("it allocates stack space at run time")?;
                self.stack_bytes = self.stack_bytes.saturating_add(size.saturating_mul(count as u64));
            }
            Op::Call(call) | Op::Invoke(call) => {
                let intrinsic = program.intrinsic(body, id);
                let is_bound_to_frame = call.tail == Tail::Must
                    || matches!(intrinsic, Some(Intrinsic::FrameBound | Intrinsic::Coroutine))
                    || program
                        .call_attributes(body, id, Slot::Function)
                        .any(|set| set.has_any(&[Attr::ReturnsTwice, Attr::NoDuplicate]));
                refuse_if(is_bound_to_frame, "one of its calls needs its own frame, as setjmp does")?;
                let has_foreign_bundle = body.has_bundles(id) && intrinsic != Some(Intrinsic::Assume);
                refuse_if(has_foreign_bundle, "one of its calls has an operand bundle")?;
                refuse_if(program.callee(body, id) == Some(function), "it calls itself")?;
                self.passes_vectors |= intrinsic.is_none() && holds_vector(program, call.signature);
            }
            _ => {}
        }
        Ok(())
    }
}

pub fn refuse_if(condition: bool, reason: &'static str) -> Possible<()> {
    if condition { Err(reason) } else { Ok(()) }
}

fn holds_vector(program: &Program<'_>, ty: TypeId) -> bool {
    let ty = program.context.ty(ty);
    matches!(ty, Type::Vector { .. }) || ty.parts().any(|part| holds_vector(program, part))
}
