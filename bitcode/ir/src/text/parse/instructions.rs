//! Instructions other than calls. Each leaves its operands in `locals.operands`, and returns the operation with the
//! type of its result. Whether the operands fit is the verifier's question.

use super::Parser;
use super::error::{Result, fail};
use super::lexer::Kind;
use crate::ir::{Access, Alignment, Flags, Name, Op, Ordering, Predicate, Type, TypeId, Value};
use crate::text::words;

const VOID: TypeId = TypeId::VOID;

impl Parser<'_> {
    pub fn instruction(&mut self) -> Result<(Op, TypeId)> {
        let start = self.token;
        let parse: fn(&mut Self, &str) -> Result<(Op, TypeId)> = match start.word() {
            "call" | "tail" | "musttail" | "notail" | "invoke" | "callbr" => Self::call,
            "alloca" | "load" | "store" | "cmpxchg" | "atomicrmw" | "fence" => Self::memory,
            "ret" | "br" | "switch" | "indirectbr" | "unreachable" => |it, word| Ok((it.branch(word)?, VOID)),
            "resume" | "landingpad" | "cleanupret" | "catchret" | "catchswitch" | "catchpad" | "cleanuppad" => {
                Self::exception
            }
            "extractelement" | "insertelement" | "shufflevector" | "extractvalue" | "insertvalue" => Self::member,
            "getelementptr" | "phi" | "select" | "icmp" | "fcmp" | "fneg" | "freeze" | "va_arg" => Self::computation,
            word if words::BINARY_OPS.value(word).is_some() || words::CASTS.value(word).is_some() => Self::computation,
            _ => return self.expected("an instruction"),
        };
        self.advance();
        parse(self, start.word())
    }

    /// Reads the flags of an operation into it.
    fn flagged(&mut self, mut op: Op) -> Op {
        let bits = self.eat_bits(&words::flags_of(op));
        op.flags_mut().into_iter().for_each(|flags| *flags = Flags(bits as u8));
        op
    }

    fn pair(&mut self) -> Result<TypeId> {
        let ty = self.typed_operand()?;
        self.expect(",")?;
        self.operand(ty).map(|()| ty)
    }

    fn computation(&mut self, word: &str) -> Result<(Op, TypeId)> {
        const NONE: Flags = Flags::NONE;
        Ok(match word {
            _ if let Some(op) = words::BINARY_OPS.value(word) => (self.flagged(Op::Binary(op, NONE)), self.pair()?),
            _ if let Some(op) = words::CASTS.value(word) => {
                let op = self.flagged(Op::Cast(op, NONE));
                self.typed_operand()?;
                self.expect("to")?;
                (op, self.value_type()?)
            }
            "icmp" | "fcmp" => {
                let (any, table) = match word {
                    "icmp" => (Predicate::Eq, words::INT_PREDICATES),
                    _ => (Predicate::OEq, words::FLOAT_PREDICATES),
                };
                let flags = Flags(self.eat_bits(&words::flags_of(Op::Compare(any, NONE))) as u8);
                let op =
                    Op::Compare(self.one_of(&table, &format!("a predicate such as `{}`", table.word(any)))?, flags);
                (op, self.context.shaped_like(self.pair()?, TypeId::I1))
            }
            "getelementptr" => self.address()?,
            "phi" => {
                let op = self.flagged(Op::Phi(NONE));
                let ty = self.value_type()?;
                let mut has_more = self.token.is("[");
                while has_more {
                    self.expect("[")?;
                    self.operand(ty)?;
                    self.expect(",")?;
                    self.operand(TypeId::LABEL)?;
                    self.expect("]")?;
                    has_more = self.eat_operand_comma();
                }
                (op, ty)
            }
            "select" => {
                let op = self.flagged(Op::Select(NONE));
                self.typed_operand()?;
                self.next_operand()?;
                (op, self.next_operand()?)
            }
            "fneg" => (self.flagged(Op::FNeg(NONE)), self.typed_operand()?),
            "freeze" => (Op::Freeze, self.typed_operand()?),
            _ => {
                self.typed_operand()?;
                self.expect(",")?;
                (Op::VaArg, self.value_type()?)
            }
        })
    }

    /// The type that `load` and `getelementptr` name before their pointer, and its comma.
    fn accessed_type(&mut self) -> Result<TypeId> {
        let at = self.token.start;
        let ty = self.value_type()?;
        match self.token.kind {
            Kind::Local | Kind::Global => {
                fail(at, "since LLVM 3.7, the type in memory comes first, as in `i32, ptr %p`")
            }
            _ => self.expect(",").map(|()| ty),
        }
    }

    fn address(&mut self) -> Result<(Op, TypeId)> {
        let flags = Flags(self.eat_bits(&words::GEP_FLAGS) as u8);
        let at = self.token.start;
        let source = self.accessed_type()?;
        let mut types = vec![self.typed_operand()?];
        while self.eat_operand_comma() {
            types.push(self.typed_operand()?);
        }
        let operands: Vec<_> = types.into_iter().zip(self.locals.operands.iter().map(|it| it.as_constant())).collect();
        Ok((Op::Gep { source, flags }, self.address_type(at, source, &operands)?))
    }

    fn member(&mut self, word: &str) -> Result<(Op, TypeId)> {
        let context = self.context;
        let whole = self.typed_operand()?;
        if word != "extractvalue" {
            self.next_operand()?;
        }
        let element = context.scalar_type(whole);
        Ok(match word {
            "extractelement" => (Op::ExtractElement, element),
            "insertelement" => (Op::InsertElement, self.next_operand().map(|_| whole)?),
            "shufflevector" => (Op::Shuffle, context.shaped_like(self.next_operand()?, element)),
            _ => {
                let mut ty = whole;
                while self.eat_operand_comma() {
                    let at = self.token.start;
                    let index = self.integer::<u32>()?;
                    ty = context.ty(ty).member(index.into()).map_or_else(|| fail(at, "there is no such member"), Ok)?;
                    self.locals.operands.push(Value::Index(index));
                }
                if word == "extractvalue" { (Op::ExtractValue, ty) } else { (Op::InsertValue, whole) }
            }
        })
    }

    pub fn label_list(&mut self) -> Result<()> {
        self.expect("[")?;
        self.list("]", Self::label_operand).map(drop)
    }

    fn branch(&mut self, word: &str) -> Result<Op> {
        match word {
            "unreachable" => return Ok(Op::Unreachable),
            "ret" if self.token.is("void") && !self.peek().is("(") && self.eat("void") => return Ok(Op::Ret),
            _ => {}
        }
        let ty = self.typed_operand()?;
        match word {
            "ret" => return Ok(Op::Ret),
            "br" if ty == TypeId::LABEL => return Ok(Op::Br),
            _ => self.expect(",")?,
        }
        if word == "indirectbr" {
            return self.label_list().map(|()| Op::IndirectBr);
        }
        self.label_operand()?;
        if word == "br" {
            return self.next_operand().map(|_| Op::Br);
        }
        self.expect("[")?;
        let mut seen = rustc_hash::FxHashSet::default();
        while !self.eat("]") {
            let at = self.token.start;
            self.typed_operand()?;
            if !seen.insert(self.locals.operands.last().copied()) {
                return fail(at, "the switch has this case already");
            }
            self.next_operand()?;
        }
        Ok(Op::Switch)
    }

    /// Says whether there is a block to unwind to.
    fn unwind_target(&mut self) -> Result<bool> {
        self.expect("unwind")?;
        if self.eat("to") { self.expect("caller").map(|()| false) } else { self.label_operand().map(|()| true) }
    }

    fn exception(&mut self, word: &str) -> Result<(Op, TypeId)> {
        if word == "resume" {
            return self.typed_operand().map(|_| (Op::Resume, VOID));
        }
        if word == "landingpad" {
            let ty = self.value_type()?;
            let cleanup = self.eat("cleanup");
            while self.eat("catch") || self.eat("filter") {
                self.typed_operand()?;
            }
            return Ok((Op::LandingPad { cleanup }, ty));
        }
        self.expect(if word.ends_with("ret") { "from" } else { "within" })?;
        self.operand(TypeId::TOKEN)?;
        Ok(match word {
            "cleanupret" => (self.unwind_target().map(|_| Op::CleanupRet)?, VOID),
            "catchret" => (self.expect("to").and_then(|()| self.label_operand()).map(|()| Op::CatchRet)?, VOID),
            "catchswitch" => {
                self.label_list()?;
                (Op::CatchSwitch { has_unwind: self.unwind_target()? }, TypeId::TOKEN)
            }
            _ => {
                self.expect("[")?;
                self.list("]", Self::typed_operand)?;
                (if word == "catchpad" { Op::CatchPad } else { Op::CleanupPad }, TypeId::TOKEN)
            }
        })
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.one_of(&words::ORDERINGS, "an ordering such as `seq_cst`")
    }

    fn synchronization(&mut self) -> Result<(Name, Ordering)> {
        let scope = if self.eat("syncscope") { self.parenthesized(Self::string_name)? } else { Name::EMPTY };
        Ok((scope, self.ordering()?))
    }

    /// Without `align`, an access has the alignment that the data layout gives its type, or `least`.
    fn alignment_for(&mut self, at: usize, ty: TypeId, least: impl FnOnce(u64) -> u64) -> Result<Alignment> {
        if self.eat_after_comma("align") {
            return self.alignment();
        }
        match (self.layout.as_ref().and_then(|layout| layout.of(self.context, ty)), self.context.ty(ty)) {
            (Some(layout), _) => {
                Ok(Alignment::of(layout.align.max(least(layout.store_size.min(1 << 32).next_power_of_two()))))
            }
            (None, Type::Vector { .. }) => Ok(Alignment::of(16)),
            (None, _) => fail(at, format!("the type `{}` has no known size", self.type_text(ty))),
        }
    }

    fn memory(&mut self, word: &str) -> Result<(Op, TypeId)> {
        match word {
            "alloca" => return self.alloca(),
            "fence" => return self.synchronization().map(|(scope, ordering)| (Op::Fence(ordering, scope), VOID)),
            _ => {}
        }
        let is_update = matches!(word, "cmpxchg" | "atomicrmw");
        let weak = word == "cmpxchg" && self.eat("weak");
        let atomic = is_update || self.eat("atomic");
        let volatile = self.eat("volatile");
        let update =
            (word == "atomicrmw").then(|| self.one_of(&words::RMW_OPS, "an operation such as `add`")).transpose()?;
        let at = self.token.start;
        let ty = match word {
            "load" => self.accessed_type().and_then(|ty| self.typed_operand().map(|_| ty))?,
            "store" => {
                let ty = self.typed_operand()?;
                self.next_operand()?;
                self.locals.operands.reverse();
                ty
            }
            _ => self.typed_operand().and_then(|_| self.next_operand())?,
        };
        if word == "cmpxchg" {
            self.next_operand()?;
        }
        let (scope, ordering) = if atomic { self.synchronization()? } else { (Name::EMPTY, Ordering::NotAtomic) };
        let failure = (word == "cmpxchg").then(|| self.ordering()).transpose()?;
        let align = self.alignment_for(at, ty, |size| if atomic { size } else { 1 })?;
        let access = Access { align, volatile, ordering, scope };
        Ok(match (update, failure) {
            (Some(op), _) => (Op::AtomicRmw(op, access), ty),
            (_, Some(failure)) => {
                let result = Type::Struct { fields: [ty, TypeId::I1].into(), packed: false, name: None };
                (Op::CmpXchg { access, failure, weak }, self.context.intern_type(result))
            }
            _ if word == "load" => (Op::Load(access), ty),
            _ => (Op::Store(access), VOID),
        })
    }

    fn alloca(&mut self) -> Result<(Op, TypeId)> {
        let in_alloca = self.eat("inalloca");
        let swift_error = self.eat("swifterror");
        let at = self.token.start;
        let element = self.value_type()?;
        if !matches!(self.peek().word(), "align" | "addrspace") && self.eat_operand_comma() {
            self.typed_operand()?;
        } else {
            self.locals.operands.push(self.context.int(TypeId::I32, 1).into());
        }
        // LLVM prefers eight bytes for structs and for `i64`.
        let preferred = match self.context.ty(element) {
            Type::Struct { .. } | Type::Int(33..) => 8,
            _ => 1,
        };
        let align = self.alignment_for(at, element, |_| preferred)?;
        let space = self.eat_after_comma("addrspace").then(|| self.parenthesized(Self::address_space)).transpose()?;
        Ok((Op::Alloca { element, align, in_alloca, swift_error }, self.context.pointer_type(space.unwrap_or(0))))
    }
}
