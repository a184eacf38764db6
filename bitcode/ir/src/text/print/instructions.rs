//! Instructions and debug records.

use super::writer::Writer;
use crate::ir::{
    Access, Alignment, Body, Call, DebugRecord, InstId, Name, Op, Ordering, Slot, Tail, Type, TypeId, Value,
};
use crate::text::words;

/// What starts the further lines of an instruction.
const CONTINUED: &str = "\n          ";

impl Writer<'_> {
    /// One whole line, or several.
    pub fn instruction(&mut self, body: &Body, id: InstId) {
        let mut op = body[id].op;
        let location = body[id].location.map(|at| self.context.add_node(body[at].to_node()));
        self.put("  ");
        if body[id].ty != TypeId::VOID {
            self.put("%").local_name(id.into()).put(" = ");
        }
        if let Op::Call(Call { tail: tail @ (Tail::Allowed | Tail::Must | Tail::Never), .. }) = op {
            self.put(words::TAILS.word(tail)).put(" ");
        }
        if let Op::Debug(record) = op {
            self.put("  ").put(op.keyword()).put("(");
            self.debug_operands(body, record, body.operands(id)).put(", ").metadata(location).put(")\n");
            return;
        }
        self.put(op.keyword());
        if let Some(flags) = op.flags_mut().copied() {
            self.words(&op.flag_keywords(), flags.0);
        }
        self.operands(body, id);
        if location.is_some() {
            self.put(", !dbg ").metadata(location);
        }
        self.attachments(body.attachments(id), ", ").put("\n");
    }

    fn value(&mut self, value: Value) -> &mut Self {
        match value {
            Value::Constant(id) => self.constant(id),
            Value::Metadata(id) => self.metadata(Some(id)),
            Value::Index(index) => self.number(index),
            _ => self.put("%").local_name(value),
        }
    }

    fn typed(&mut self, body: &Body, value: Value) -> &mut Self {
        if !matches!(value, Value::Index(_)) {
            self.ty(body.type_of(self.context, value)).put(" ");
        }
        self.value(value)
    }

    fn all_typed(&mut self, body: &Body, values: &[Value]) -> &mut Self {
        self.list(values, |writer, &value| writer.typed(body, value))
    }

    fn operands(&mut self, body: &Body, id: InstId) -> &mut Self {
        let ty = body[id].ty;
        let all = body.operands(id);
        match (body[id].op, all) {
            (Op::Call(call) | Op::Invoke(call) | Op::CallBr(call), _) => self.call(body, id, call),
            (Op::Ret, []) => self.put(" void"),
            (Op::Unreachable, _) => self,
            (Op::Switch, _) => {
                self.put(" ").all_typed(body, &all[..2]).put(" [");
                for case in all[2..].chunks(2) {
                    self.put("\n    ").all_typed(body, case);
                }
                self.put("\n  ]")
            }
            (Op::IndirectBr, _) => self.put(" ").typed(body, all[0]).put(", [").all_typed(body, &all[1..]).put("]"),
            (Op::CleanupRet, _) => self.put(" from ").value(all[0]).unwind_target(body, all.get(1)),
            (Op::CatchRet, _) => self.put(" from ").value(all[0]).put(" to ").typed(body, all[1]),
            (Op::CatchSwitch { has_unwind }, _) => {
                let (handlers, unwind) = all[1..].split_at(all.len() - 1 - usize::from(has_unwind));
                self.put(" within ").value(all[0]).put(" [").all_typed(body, handlers).put("]");
                self.unwind_target(body, unwind.first())
            }
            (Op::CatchPad | Op::CleanupPad, _) => {
                self.put(" within ").value(all[0]).put(" [").all_typed(body, &all[1..]).put("]")
            }
            (Op::LandingPad { cleanup }, _) => {
                self.put(" ").ty(ty).put_if(cleanup, CONTINUED).put_if(cleanup, "cleanup");
                for &clause in all {
                    let is_filter = matches!(self.context.ty(body.type_of(self.context, clause)), Type::Array { .. });
                    self.put(CONTINUED).put(if is_filter { "filter " } else { "catch " }).typed(body, clause);
                }
                self
            }
            (Op::Phi(_), _) => {
                self.put(" ").ty(ty).put(" ").list(all.chunks(2), |writer, pair| {
                    writer.put("[ ").value(pair[0]).put(", ").value(pair[1]).put(" ]")
                })
            }
            (Op::Binary(..), _) => self.put(" ").typed(body, all[0]).put(", ").value(all[1]),
            (Op::Compare(predicate, _), _) => {
                self.word(predicate.keyword()).put(" ").typed(body, all[0]).put(", ").value(all[1])
            }
            (Op::Cast(..), _) => self.put(" ").typed(body, all[0]).put(" to ").ty(ty),
            (Op::Shuffle, &[.., Value::Constant(mask)]) => {
                self.put(" ").all_typed(body, &all[..2]).put(", ").mask(mask)
            }
            (Op::VaArg, _) => self.put(" ").typed(body, all[0]).put(", ").ty(ty),
            (Op::Gep { source, .. }, _) => self.put(" ").ty(source).put(", ").all_typed(body, all),
            (Op::Alloca { element, align, in_alloca, swift_error }, _) => {
                self.put_if(in_alloca, " inalloca").put_if(swift_error, " swifterror").put(" ").ty(element);
                if all[0].as_constant().and_then(|count| self.context.as_int(count)) != Some((1, 32)) {
                    self.put(", ").typed(body, all[0]);
                }
                self.alignment(align);
                match *self.context.ty(ty) {
                    Type::Pointer(space @ 1..) => self.put(",").address_space(space),
                    _ => self,
                }
            }
            (Op::Load(access), _) => self.qualifiers(access).ty(ty).put(", ").typed(body, all[0]).access(access),
            (Op::Store(access), _) => self.qualifiers(access).all_typed(body, &[all[1], all[0]]).access(access),
            (Op::CmpXchg { access, failure, weak }, _) => {
                self.put_if(weak, " weak").put_if(access.volatile, " volatile").put(" ").all_typed(body, all);
                self.ordering(access.scope, access.ordering).ordering(Name::EMPTY, failure).alignment(access.align)
            }
            (Op::AtomicRmw(op, access), _) => {
                self.put_if(access.volatile, " volatile").put_if(access.elementwise, " elementwise").word(op.keyword());
                self.put(" ").all_typed(body, all).access(access)
            }
            (Op::Fence(ordering, scope), _) => self.ordering(scope, ordering),
            _ => self.put(" ").all_typed(body, all),
        }
    }

    fn unwind_target(&mut self, body: &Body, target: Option<&Value>) -> &mut Self {
        match target {
            Some(&block) => self.put(" unwind ").typed(body, block),
            None => self.put(" unwind to caller"),
        }
    }

    fn qualifiers(&mut self, access: Access) -> &mut Self {
        self.put_if(access.ordering != Ordering::NotAtomic, " atomic").put_if(access.volatile, " volatile").put(" ")
    }

    fn access(&mut self, access: Access) -> &mut Self {
        self.ordering(access.scope, access.ordering).alignment(access.align)
    }

    fn ordering(&mut self, scope: Name, ordering: Ordering) -> &mut Self {
        if scope != Name::EMPTY {
            self.put(" syncscope(").quoted_name(scope).put(")");
        }
        self.word(ordering.keyword())
    }

    fn alignment(&mut self, align: Alignment) -> &mut Self {
        if let Some(bytes) = align.bytes() {
            self.put(", align ").number(bytes);
        }
        self
    }

    fn call(&mut self, body: &Body, id: InstId, call: Call) -> &mut Self {
        let context = self.context;
        let all = body.operands(id);
        let arguments = body.arguments(id);
        let is_variadic = |ty| context.signature(ty).is_some_and(|(.., variadic)| variadic);
        self.words(&body[id].op.flag_keywords(), call.flags.0).convention(call.convention);
        self.attributes_of(call.attributes, Slot::Result);
        if let Type::Pointer(space) = *context.ty(body.type_of(context, all[0])) {
            self.code_address_space(space);
        }
        self.put(" ").ty(if is_variadic(call.signature) { call.signature } else { body[id].ty });
        self.put(" ").value(all[0]).put("(").list((0..).zip(arguments), |writer, (index, &argument)| {
            writer.ty(body.type_of(context, argument)).attributes_of(call.attributes, Slot::Parameter(index));
            writer.put(" ").value(argument)
        });
        let forwards = call.tail == Tail::Must && self.function.is_some_and(|caller| is_variadic(caller.value_type));
        self.ellipsis(forwards, arguments.len()).put(")").attribute_group(call.attributes);
        let rest = &all[1 + arguments.len()..];
        let (bundles, targets) = rest.split_at(rest.partition_point(|value| value.as_block().is_none()));
        self.put_if(!bundles.is_empty(), " [ ");
        self.list(bundles.chunk_by(|_, next| !matches!(next, Value::Bundle(_))), |writer, bundle| {
            let tag = if let Value::Bundle(tag) = bundle[0] { tag } else { Name::EMPTY };
            writer.quoted_name(tag).put("(").all_typed(body, &bundle[1..]).put(")")
        });
        self.put_if(!bundles.is_empty(), " ]");
        let Some((&next, others)) = targets.split_first() else { return self };
        self.put(CONTINUED).put("to ").typed(body, next);
        match body[id].op {
            Op::Invoke(_) => self.unwind_target(body, others.first()),
            _ => self.put(" [").all_typed(body, others).put("]"),
        }
    }

    fn debug_operands(&mut self, body: &Body, record: DebugRecord, all: &[Value]) -> &mut Self {
        let (list, count) = match record {
            DebugRecord::Label => return self.value(all[0]),
            DebugRecord::Assign { list } => (list, 5),
            DebugRecord::Value { list } | DebugRecord::Declare { list } | DebugRecord::DeclareValue { list } => {
                (list, 2)
            }
        };
        self.put_if(list, "!DIArgList(").list(&all[count..], |writer, &value| writer.debug_value(body, value));
        self.put_if(list, ")");
        for &at in &[0, 1, 2, 4, 3][..count] {
            self.put(", ").debug_value(body, all[at]);
        }
        self
    }

    fn debug_value(&mut self, body: &Body, value: Value) -> &mut Self {
        match value {
            Value::Metadata(_) => self.value(value),
            Value::Constant(id) if !self.slots.is_available(id) => self.ty(self.context.constant(id).ty).put(" poison"),
            _ => self.typed(body, value),
        }
    }
}
