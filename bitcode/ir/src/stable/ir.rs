//! The IR's own types.

use super::Encoder;
use crate::ir::{
    Access, Alignment, Attribute, BlockId, Body, Call, Comdat, ConstKind, Constant, DebugRecord, Expression, Flags,
    Function, Global, GlobalKind, Header, InlineAsm, InstId, Location, Name, Op, Slot, StructName, Tail, Type, Value,
    Variable,
};

#[rustfmt::skip]
const _: () = {
    encodable!(enum Type {
        Void, Label, Metadata, Token, Half, BFloat, Float, Double, X86Fp80, Fp128, PpcFp128, X86Amx, Int(bits),
        Pointer(space), Array { length, element }, Vector { length, element, scalable }, Struct { fields, packed, name },
        Opaque(name), Function { result, parameters, variadic }, Target { name, types, integers }, Byte(bits),
    });
    encodable!(enum StructName { Named(name), Numbered(number) });

    encodable!(struct Constant { ty, kind });
    encodable!(enum ConstKind {
        Zero, Undef, Poison, Int(words), WideInt(words), Float(words), Data(bytes), Aggregate(members), Global(id),
        Expression(expression, operands), InlineAsm(assembly),
    });
    encodable!(enum Expression {
        Binary(op, flags), Cast(op), Gep { source, flags, in_range }, ExtractElement, InsertElement, Shuffle,
        BlockAddress(label), DsoLocalEquivalent, NoCfi, PtrAuth,
    });
    encodable!(struct InlineAsm { signature, flags, text, constraints });

    encodable!(enum Attribute {
        Flag(kind), Int(kind, number), Type(kind, ty), Range(kind, words), RangeList(kind, words), Text(key, value),
    });
    encodable!(enum Slot { Function, Result, Parameter(index) });

    encodable!(enum Op {
        Ret, Br, Switch, IndirectBr, Invoke(call), CallBr(call), Resume, Unreachable, CleanupRet, CatchRet,
        CatchSwitch { has_unwind }, CatchPad, CleanupPad, LandingPad { cleanup }, Call(call), Phi(flags),
        Binary(op, flags), FNeg(flags), Cast(op, flags), Compare(predicate, flags), Select(flags), Freeze,
        Gep { source, flags }, ExtractElement, InsertElement, Shuffle, ExtractValue, InsertValue,
        Alloca { element, align, in_alloca, swift_error }, Load(access), Store(access),
        CmpXchg { access, failure, weak }, AtomicRmw(op, access), Fence(ordering, scope), VaArg, Debug(record),
    });
    encodable!(enum DebugRecord { Value { list }, Declare { list }, DeclareValue { list }, Assign { list }, Label });
    encodable!(enum Value { Inst(id), Argument(index), Constant(id), Block(id), Metadata(id), Index(index), Bundle(tag) });
    encodable!(struct Call { signature, attributes, convention, tail, flags });
    encodable!(enum Tail { None, Allowed, Must, Never });
    encodable!(struct Access { align, volatile, elementwise, ordering, scope });
    encodable!(struct Flags(bits));
    encodable!(struct Alignment(exponent));
    encodable!(struct InstId(number));
    encodable!(struct BlockId(number));
    encodable!(struct Location { line, column, implicit, atom_rank, scope, inlined_at, atom_group });

    encodable!(struct Variable { initializer, constant, externally_initialized, sanitizer, code_model });
    encodable!(struct Comdat { name, kind });
    encodable!(struct Header {
        dialect, source_filename, triple, data_layout, asm, asm_targets, named_metadata, attachment_kinds,
    });
};

impl Encoder<'_> {
    /// All of a global but its body and its debug info. It cannot be read back.
    pub fn global<B>(&mut self, global: &Global<B>) -> &mut Self {
        #[rustfmt::skip]
        let Global {
            name, kind, value_type, address_space, linkage, visibility, unnamed_addr, dso_local, thread_local,
            dll_storage, align, section, partition, comdat, attributes, attachments,
        } = global;
        self.put(name).put(value_type).put(address_space).put(linkage).put(visibility).put(unnamed_addr);
        self.put(dso_local).put(thread_local).put(dll_storage).put(align).put(section).put(partition).put(comdat);
        self.put(attributes).put(&attachments.len());
        for &(kind, node) in attachments {
            self.put(&kind).put(&(kind != Name::DBG).then_some(node));
        }
        match kind {
            GlobalKind::Function(Function { body, convention, gc, personality, prefix, prologue, preferred_align }) => {
                self.put(&0u8).put(&body.is_some()).put(convention).put(gc).put(preferred_align);
                self.put(personality).put(prefix).put(prologue)
            }
            GlobalKind::Variable(variable) => self.put(&1u8).put(variable),
            GlobalKind::Alias(target) => self.put(&2u8).put(target),
            GlobalKind::IFunc(resolver) => self.put(&3u8).put(resolver),
        }
    }

    /// What [`Self::global`] leaves out of a global's attachments.
    pub fn debug_attachments<B>(&mut self, global: &Global<B>) -> &mut Self {
        for (_, node) in global.attachments.iter().filter(|(kind, _)| *kind == Name::DBG) {
            self.put(&true).put(node);
        }
        self.put(&false)
    }

    /// A body, with the very numbers of its instructions and blocks. It cannot be read back.
    pub fn body(&mut self, body: &Body) -> &mut Self {
        self.bytes.reserve(64 * body.inst_capacity());
        self.list(&body.parameters).list(&body.names).put(&body.inst_capacity()).put(&body.blocks.len());
        let mut last_location = None;
        for block in &body.blocks {
            self.put(&block.label).put(&block.insts.len());
            for &id in &block.insts {
                let inst = &body[id];
                self.put(&id).put(&inst.op).put(&inst.ty).put(&body.operands(id).len());
                for operand in body.operands(id) {
                    match *operand {
                        Value::Metadata(list) if !inst.op.is_debug() => self.put(&u8::MAX).scopes(list),
                        _ => self.put(operand),
                    };
                }
                self.put(&body.attachments(id).len());
                for &(kind, node) in body.attachments(id) {
                    match kind {
                        Name::LOOP | Name::ALIAS_SCOPE | Name::NO_ALIAS => self.put(&kind).scopes(node),
                        _ => self.put(&kind).put(&node),
                    };
                }
                self.put(&inst.location.map(|at| at.index()));
                if let Some(at) = inst.location
                    && last_location != Some(at)
                {
                    last_location = Some(at);
                    self.put(&body[at]);
                }
            }
        }
        self
    }
}
