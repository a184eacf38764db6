//! Constants, in the same canonical forms as bitcode gives them.

use super::error::{Result, fail};
use super::lexer::Kind;
use super::state::Parser;
use crate::ir::{
    BinaryOp, CastOp, CompareOp, ConstId, ConstKind, Context, Expression, Flags, Opcode, Property, Type, TypeId,
};
use crate::text::{floats, numbers};
use crate::verify::cast_fits;

/// The most lanes that `splat` is spelled out for; it bounds the memory that a short text can ask for.
const MAX_SPLAT: u32 = 1 << 20;

impl Parser<'_> {
    pub fn typed_constant(&mut self) -> Result<ConstId> {
        let ty = self.value_type()?;
        self.constant(ty)
    }

    pub fn constant(&mut self, ty: TypeId) -> Result<ConstId> {
        let at = self.token.start;
        let id = self.nested(|parser| parser.any_constant(ty))?;
        self.check_type(at, self.context.constant(id).ty, ty)?;
        Ok(id)
    }

    pub fn check_type(&self, at: usize, found: TypeId, wanted: TypeId) -> Result<()> {
        if found == wanted {
            return Ok(());
        }
        fail(at, format!("this has the type `{}`, but `{}` is needed", self.type_text(found), self.type_text(wanted)))
    }

    fn any_constant(&mut self, ty: TypeId) -> Result<ConstId> {
        let context = self.context;
        let shape = self.context.ty(ty);
        match (self.token.kind, self.token.word(), shape) {
            (Kind::Global, _, &Type::Pointer(space)) => self.global_address(space),
            (Kind::Number, _, &(Type::Int(..=64) | Type::Byte(..=64))) => {
                Ok(context.int(ty, self.integer::<i128>()? as u128))
            }
            (Kind::Number, _, &(Type::Int(bits) | Type::Byte(bits))) => {
                let words = numbers::words(&self.big_integer()?, bits.into());
                let kind = match words[..] {
                    [0] => return Ok(context.zero(ty)),
                    _ if bits > 128 => ConstKind::WideInt(words.into()),
                    _ => ConstKind::Int([words[0], words.get(1).copied().unwrap_or(0)]),
                };
                Ok(context.intern_constant(ty, kind))
            }
            (kind, word, _) if shape.float_bits().is_some() && (kind == Kind::Number || is_float_word(word)) => {
                Ok(match self.float(shape)? {
                    [0, 0] => context.zero(ty),
                    words => context.intern_constant(ty, ConstKind::Float(words)),
                })
            }
            (_, "true" | "false", _) => Ok(ConstId::from_bool(self.advance().is("true"))),
            (_, "null", Type::Pointer(_)) | (_, "none", Type::Token) | (_, "zeroinitializer", _) => {
                self.advance();
                Ok(context.zero(ty))
            }
            (_, "undef", _) if self.eat("undef") => Ok(context.undef(ty)),
            (_, "poison", _) if self.eat("poison") => Ok(context.poison(ty)),
            (_, "c", _) if self.eat("c") => {
                let bytes = self.string()?;
                let element = shape.member(0).filter(|&it| *context.ty(it) == Type::Byte(8)).unwrap_or(TypeId::I8);
                let ty = context.intern_type(Type::Array { length: bytes.len() as u64, element });
                Ok(data(context, ty, bytes.into()))
            }
            (_, "[", Type::Array { .. }) => self.members(ty, &["["], &["]"]),
            (_, "<", Type::Vector { scalable: false, .. }) => self.members(ty, &["<"], &[">"]),
            (_, "{", Type::Struct { packed: false, .. }) => self.members(ty, &["{"], &["}"]),
            (_, "<", Type::Struct { packed: true, .. }) => self.members(ty, &["<", "{"], &["}", ">"]),
            (_, "splat", Type::Vector { length: ..=MAX_SPLAT, element, .. }) if self.eat("splat") => {
                let at = self.token.end;
                let value = self.parenthesized(Self::typed_constant)?;
                self.check_type(at, context.constant(value).ty, *element)?;
                Ok(splat(context, ty, value))
            }
            _ => match self.expression()? {
                Some(expression) => Ok(expression),
                None => self.expected(&format!("a value of type `{}`", self.type_text(ty))),
            },
        }
    }

    fn float(&mut self, ty: &Type) -> Result<[u64; 2]> {
        let mut token = self.advance();
        if token.word().ends_with("nan") && self.eat("(") {
            self.advance();
            token.text = &self.source[token.start..self.token.end];
            self.expect(")")?;
        }
        let hex = |digits: &str| u64::from_str_radix(digits, 16).ok();
        let own = numbers::float_letter(ty).and_then(|letter| token.as_str().strip_prefix("0x")?.strip_prefix(letter));
        let words = match (own, token.as_str().strip_prefix("0x")) {
            (Some(digits), _) if ty.float_bits() == Some(16) => {
                u16::from_str_radix(digits, 16).ok().map(|bits| [bits.into(), 0])
            }
            (Some(digits), _) => {
                digits.split_at_checked(16).and_then(|(first, second)| Some([hex(first)?, hex(second)?]))
            }
            (None, Some(digits)) => hex(digits).and_then(|double| Some([numbers::narrow(double, ty)?, 0])),
            (None, None) => {
                token.as_str().parse().ok().and_then(|it: f64| Some([numbers::narrow(it.to_bits(), ty)?, 0]))
            }
        };
        match words.or_else(|| floats::parse(ty, token.as_str())) {
            Some(words) => Ok(words),
            None => fail(token.start, "this type cannot hold this number"),
        }
    }

    fn members(&mut self, ty: TypeId, open: &[&str], close: &[&str]) -> Result<ConstId> {
        let at = self.token.start;
        let shape = self.context.ty(ty);
        for mark in open {
            self.expect(mark)?;
        }
        let mut indices = 0..;
        let members = self.list(close[0], |parser| {
            let at = parser.token.start;
            let member = parser.typed_constant()?;
            let found = parser.context.constant(member).ty;
            let wanted = indices.next().and_then(|index| shape.member(index)).unwrap_or(found);
            parser.check_type(at, found, wanted)?;
            Ok(member)
        })?;
        for mark in &close[1..] {
            self.expect(mark)?;
        }
        if members.len() as u64 != shape.member_count() {
            return fail(at, format!("the type has {} members, but {} are given", shape.member_count(), members.len()));
        }
        Ok(aggregate(self.context, ty, members))
    }

    /// A constant that has a type of its own, if one starts here.
    pub fn expression(&mut self) -> Result<Option<ConstId>> {
        let context = self.context;
        let token = self.token;
        let type_of = |id: ConstId| context.constant(id).ty;
        let make = |ty, expression, operands: &[ConstId]| {
            Ok(Some(context.intern_constant(ty, ConstKind::Expression(expression, operands.into()))))
        };
        let unfit = || fail(token.start, "the operands do not fit the operation");
        if let Some(op) = self.eat_one_of(&CastOp::KEYWORDS) {
            self.expect("(")?;
            let value = self.typed_constant()?;
            self.expect("to")?;
            let ty = self.ty()?;
            self.expect(")")?;
            return match op {
                CastOp::BitCast if type_of(value) == ty => Ok(Some(value)),
                _ if cast_fits(context, op, type_of(value), ty) => make(ty, Expression::Cast(op), &[value]),
                _ => unfit(),
            };
        }
        let word = token.word();
        let binary = BinaryOp::KEYWORDS.value(word);
        let opcode = Opcode::KEYWORDS.value(word);
        let expression = match word {
            _ if let Some(op) = binary.filter(|op| op.has(Property::Constant)) => {
                self.advance();
                Expression::Binary(op, Flags(self.eat_bits(&op.flags()) as u8))
            }
            _ if binary.is_some() || CompareOp::KEYWORDS.value(word).is_some() || opcode == Some(Opcode::Select) => {
                return fail(token.start, format!("`{word}` can no longer be a constant; make it an instruction"));
            }
            _ if self.eat(Opcode::Gep.keyword()) => return self.constant_address().map(Some),
            "blockaddress" if self.eat("blockaddress") => return self.parenthesized(Self::block_address).map(Some),
            "dso_local_equivalent" | "no_cfi" => {
                let expression =
                    if self.advance().is("no_cfi") { Expression::NoCfi } else { Expression::DsoLocalEquivalent };
                let function = self.global_address(self.default_space('P'))?;
                return make(type_of(function), expression, &[function]);
            }
            _ if self.eat(Opcode::ExtractElement.keyword()) => Expression::ExtractElement,
            _ if self.eat(Opcode::InsertElement.keyword()) => Expression::InsertElement,
            _ if self.eat(Opcode::Shuffle.keyword()) => Expression::Shuffle,
            "ptrauth" if self.eat("ptrauth") => Expression::PtrAuth,
            _ => return Ok(None),
        };
        self.expect("(")?;
        let mut operands = self.list(")", Self::typed_constant)?;
        let types: Vec<TypeId> = operands.iter().map(|&id| type_of(id)).collect();
        let is_vector = |ty| context.scalar_type(ty) != ty;
        let ty = match (&expression, &types[..]) {
            (Expression::Binary(..), &[left, right]) if left == right => left,
            (Expression::ExtractElement, &[vector, _]) if is_vector(vector) => context.scalar_type(vector),
            (Expression::InsertElement, &[vector, _, _]) if is_vector(vector) => vector,
            (Expression::Shuffle, &[vector, _, mask]) => context.shaped_like(mask, context.scalar_type(vector)),
            (Expression::PtrAuth, &[pointer, _, ref more @ ..]) if more.len() <= 3 => {
                operands.extend([context.zero(TypeId::I64), ConstId::NULL].into_iter().skip(more.len()));
                pointer
            }
            _ => return unfit(),
        };
        make(ty, expression, &operands)
    }

    fn constant_address(&mut self) -> Result<ConstId> {
        let context = self.context;
        let flags = Flags(self.eat_bits(&Opcode::Gep.flags()) as u8);
        let range = if self.eat("inrange") { Some(self.parenthesized(|parser| parser.range(64))?) } else { None };
        self.expect("(")?;
        let at = self.token.start;
        let source = self.ty()?;
        self.expect(",")?;
        let operands = self.list(")", |parser| {
            // Older versions marked one index like this.
            parser.eat("inrange");
            parser.typed_constant()
        })?;
        let typed: Vec<_> = operands.iter().map(|&id| (context.constant(id).ty, Some(id))).collect();
        let ty = self.address_type(at, source, &typed)?;
        let in_range = range.map(|range| {
            let bits = crate::ir::DataLayout::parse(&self.header.data_layout).index_bits(0);
            Box::new([bits.into(), range[0], range[1]])
        });
        Ok(context
            .intern_constant(ty, ConstKind::Expression(Expression::Gep { source, flags, in_range }, operands.into())))
    }

    /// Checks the pointer and indices of a `getelementptr`, each given with its value if that is constant.
    pub fn address_type(&self, at: usize, source: TypeId, operands: &[(TypeId, Option<ConstId>)]) -> Result<TypeId> {
        let context = self.context;
        let is_pointer = |(ty, _): &&(TypeId, _)| matches!(context.ty(context.scalar_type(*ty)), Type::Pointer(_));
        let Some(&(base, _)) = operands.first().filter(is_pointer) else {
            return fail(at, "a pointer must follow this type");
        };
        let mut inside = source;
        for &(_, index) in operands.iter().skip(2) {
            let number = index.and_then(|index| match &context.constant(index).kind {
                ConstKind::Int([number, 0]) => Some(*number),
                ConstKind::Zero => Some(0),
                ConstKind::Data(lanes) => Some(u32::from_le_bytes(*lanes.first_chunk()?).into()),
                _ => None,
            });
            let Some(member) = context.ty(inside).member(number.unwrap_or(u64::MAX)) else {
                return fail(at, format!("an index selects no member of `{}`", self.type_text(inside)));
            };
            inside = member;
        }
        let vector = operands.iter().map(|&(ty, _)| ty).find(|&ty| context.scalar_type(ty) != ty);
        Ok(context.shaped_like(vector.unwrap_or(base), context.scalar_type(base)))
    }
}

/// Whether a word is a literal such as `+inf` or `f0x3C00`.
fn is_float_word(word: &str) -> bool {
    word.starts_with(['+', '-']) || word.starts_with("f0x")
}

fn data(context: &Context, ty: TypeId, bytes: Vec<u8>) -> ConstId {
    if bytes.iter().all(|&byte| byte == 0) {
        context.zero(ty)
    } else {
        context.intern_constant(ty, ConstKind::Data(bytes.into()))
    }
}

fn aggregate(context: &Context, ty: TypeId, members: Vec<ConstId>) -> ConstId {
    let kinds = || members.iter().map(|&id| &context.constant(id).kind);
    let bits = |kind: &ConstKind| match *kind {
        ConstKind::Zero => Some(0),
        ConstKind::Int([bits, 0]) | ConstKind::Float([bits, 0]) => Some(bits),
        _ => None,
    };
    if kinds().all(|kind| bits(kind) == Some(0)) {
        return context.zero(ty);
    }
    if let Some(uniform) = [ConstKind::Undef, ConstKind::Poison].into_iter().find(|it| kinds().all(|kind| kind == it)) {
        return context.intern_constant(ty, uniform);
    }
    if let Some(size) = context.data_element_size(ty)
        && let Some(all) = kinds().map(bits).collect::<Option<Vec<u64>>>()
    {
        return data(context, ty, all.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(size)).collect());
    }
    context.intern_constant(ty, ConstKind::Aggregate(members.into()))
}

fn splat(context: &Context, ty: TypeId, value: ConstId) -> ConstId {
    if let Type::Vector { length, scalable: false, .. } = *context.ty(ty) {
        return aggregate(context, ty, vec![value; length as usize]);
    }
    if value == context.zero(context.scalar_type(ty)) {
        return context.zero(ty);
    }
    let make = |expression, operands: [ConstId; 3]| {
        context.intern_constant(ty, ConstKind::Expression(expression, operands.into()))
    };
    let first_lane = make(Expression::InsertElement, [context.poison(ty), value, context.zero(TypeId::I64)]);
    make(Expression::Shuffle, [first_lane, context.poison(ty), context.zero(context.shaped_like(ty, TypeId::I32))])
}
