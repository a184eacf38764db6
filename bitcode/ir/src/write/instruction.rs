//! Instruction records.

use super::function::FunctionWriter;
use crate::bitstream::codes::{call, function as code};
use crate::bitstream::{Sink, encode_signed};
use crate::ir::{Access, Call, Flags, InstId, Name, Op, Ordering, RmwOp, Tail, Type, Value};

impl FunctionWriter<'_> {
    fn put(&mut self, fields: &[u64]) -> &mut Self {
        self.fields.extend_from_slice(fields);
        self
    }

    /// Values by their distance, where the record implies their types.
    fn relative(&mut self, values: &[Value]) -> &mut Self {
        for &value in values {
            self.fields.push(self.next_number.wrapping_sub(self.number(value)).into());
        }
        self
    }

    /// Values by their distance, with the type of any that is defined further on.
    fn typed(&mut self, values: &[Value]) -> &mut Self {
        for &value in values {
            let number = self.number(value);
            self.fields.push(self.next_number.wrapping_sub(number).into());
            if number >= self.next_number {
                self.fields.push(self.type_number(value));
            }
        }
        self
    }

    fn absolute(&mut self, values: &[Value]) -> &mut Self {
        for &value in values {
            self.fields.push(self.number(value).into());
        }
        self
    }

    fn flags(&mut self, flags: Flags) -> &mut Self {
        if flags != Flags::NONE {
            self.fields.push(flags.0.into());
        }
        self
    }

    fn emit(&mut self, sink: &mut Sink, code: u32) {
        sink.record(code, &self.fields);
        self.fields.clear();
    }

    pub(super) fn write_instruction(&mut self, sink: &mut Sink, id: InstId) {
        let numbering = self.numbering;
        let body = self.body;
        let operands = body.operands(id);
        let (first, rest) = operands.split_at(operands.len().min(1));
        let ty = numbering.ty(body[id].ty);
        let first_type = |writer: &Self| [writer.type_number(first[0])];
        let writer = match body[id].op {
            Op::Ret | Op::Resume | Op::Unreachable | Op::Freeze | Op::ExtractElement => self.typed(operands),
            Op::Br if rest.is_empty() => self.absolute(first),
            Op::Br => self.absolute(rest).relative(first),
            Op::Switch | Op::IndirectBr => self.put(&first_type(self)).relative(first).absolute(rest),
            Op::CleanupRet | Op::CatchRet => self.relative(first).absolute(rest),
            Op::CatchSwitch { has_unwind } => {
                let handlers = rest.len() as u64 - u64::from(has_unwind);
                self.relative(first).put(&[handlers]).absolute(rest)
            }
            Op::CatchPad | Op::CleanupPad => self.relative(first).put(&[rest.len() as u64]).typed(rest),
            Op::LandingPad { cleanup } => {
                self.put(&[ty, cleanup.into(), operands.len() as u64]);
                for &clause in operands {
                    let clause_type = numbering.context.ty(body.type_of(numbering.context, clause));
                    self.put(&[matches!(clause_type, Type::Array { .. }).into()]).typed(&[clause]);
                }
                self
            }
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => self.call(sink, id, call),
            Op::Phi(flags) => {
                self.put(&[ty]);
                for pair in operands.chunks_exact(2) {
                    let distance = i64::from(self.next_number) - i64::from(self.number(pair[0]));
                    self.put(&[encode_signed(distance)]).absolute(&pair[1..]);
                }
                self.flags(flags)
            }
            Op::Binary(op, flags) => self.typed(first).relative(rest).put(&[op.code()]).flags(flags),
            Op::FNeg(flags) => self.typed(first).put(&[0]).flags(flags),
            Op::Cast(op, Flags::NONE) => self.typed(first).put(&[ty, op as u64]),
            Op::Cast(op, flags) => self.typed(first).put(&[ty, op as u64, op.encode_flags(flags)]),
            Op::Compare(predicate, flags) => self.typed(first).relative(rest).put(&[predicate as u64]).flags(flags),
            Op::Select(flags) => self.typed(&rest[..1]).relative(&rest[1..]).typed(first).flags(flags),
            Op::Gep { source, flags } => self.put(&[flags.0.into(), numbering.ty(source)]).typed(operands),
            Op::InsertElement => self.typed(first).relative(&rest[..1]).typed(&rest[1..]),
            Op::Shuffle => self.typed(first).relative(rest),
            Op::ExtractValue => self.typed(first).absolute(rest),
            Op::InsertValue => self.typed(&operands[..2]).absolute(&operands[2..]),
            Op::Alloca { element, align, in_alloca, swift_error } => {
                const EXPLICIT_TYPE: u64 = 1 << 6;
                let markers = u64::from(in_alloca) << 5 | EXPLICIT_TYPE | u64::from(swift_error) << 7;
                let packed = u64::from(align.0 & 31) | markers | u64::from(align.0 >> 5) << 8;
                let space = if let Type::Pointer(space) = *numbering.context.ty(body[id].ty) { space } else { 0 };
                let types = [numbering.ty(element), self.type_number(first[0])];
                self.put(&types).absolute(first).put(&[packed, space.into()])
            }
            Op::Load(access) => self.typed(first).put(&[ty]).access(access),
            Op::Store(access) => self.typed(operands).access(access),
            Op::CmpXchg { access, failure, weak } => {
                self.typed(&operands[..2]).relative(&operands[2..]).put(&[access.volatile.into()]);
                self.synchronization(access.ordering, access.scope);
                self.put(&[failure as u64, weak.into(), access.align.0.into()])
            }
            Op::AtomicRmw(op, access) => {
                let elementwise = if access.elementwise { RmwOp::ELEMENTWISE } else { 0 };
                self.typed(operands).put(&[op as u64 | elementwise, access.volatile.into()]);
                self.synchronization(access.ordering, access.scope).put(&[access.align.0.into()])
            }
            Op::Fence(ordering, scope) => self.synchronization(ordering, scope),
            Op::VaArg => self.put(&first_type(self)).relative(first).put(&[ty]),
            Op::Debug(_) => unreachable!("debug records are written after the instruction that follows them"),
        };
        writer.emit(sink, body[id].op.opcode() as u32);
    }

    fn synchronization(&mut self, ordering: Ordering, scope: Name) -> &mut Self {
        self.put(&[ordering as u64, self.numbering.sync_scopes.number(scope)])
    }

    fn access(&mut self, access: Access) -> &mut Self {
        self.put(&[access.align.0.into(), access.volatile.into()]);
        if access.ordering != Ordering::NotAtomic {
            self.synchronization(access.ordering, access.scope);
        }
        self
    }

    /// The call's bundles are records of their own, which go before it.
    fn call(&mut self, sink: &mut Sink, id: InstId, call: Call) -> &mut Self {
        let numbering = self.numbering;
        let body = self.body;
        let operands = body.operands(id);
        let arguments = body.arguments(id);
        let trailing = &operands[1 + arguments.len()..];
        let (bundles, targets) = trailing.split_at(trailing.iter().take_while(|v| v.as_block().is_none()).count());
        for bundle in bundles.chunk_by(|_, next| !matches!(next, Value::Bundle(_))) {
            self.absolute(&bundle[..1]);
            for &value in &bundle[1..] {
                match value {
                    Value::Metadata(_) => self.put(&[call::METADATA_MARKER]).relative(&[value]),
                    _ => self.typed(&[value]),
                };
            }
            self.emit(sink, code::BUNDLE);
        }
        self.put(&[numbering.attribute_lists.number(call.attributes)]);
        let markers = u64::from(call.convention) << 1 | call::EXPLICIT_TYPE;
        match body[id].op {
            Op::Invoke(_) => {
                self.put(&[u64::from(call.convention) | call::INVOKE_EXPLICIT_TYPE]).absolute(targets);
            }
            Op::CallBr(_) => {
                self.put(&[markers]).absolute(&targets[..1]).put(&[targets.len() as u64 - 1]).absolute(&targets[1..]);
            }
            _ => {
                let tail = match call.tail {
                    Tail::None => 0,
                    Tail::Allowed => call::TAIL,
                    Tail::Must => call::TAIL | call::MUST_TAIL,
                    Tail::Never => call::NO_TAIL,
                };
                let fast_math = if call.flags == Flags::NONE { 0 } else { call::FAST_MATH };
                self.put(&[markers | tail | fast_math]).flags(call.flags);
            }
        }
        let fixed = numbering.context.signature(call.signature).map_or(0, |(_, parameters, _)| parameters.len());
        self.put(&[numbering.ty(call.signature)]).typed(&operands[..1]);
        self.relative(&arguments[..fixed]).typed(&arguments[fixed..])
    }
}
