//! Types. A typed pointer such as `i32*` becomes `ptr`.

use super::error::{Result, fail};
use super::lexer::{Id, Kind, Token};
use super::state::{Parser, TypeState};
use crate::ir::{Dialect, StructName, Type, TypeId};
use crate::text::print::type_text;
use crate::text::words::TYPES;

impl<'a> Parser<'a> {
    pub fn declare_type(&mut self, name: Token<'a>) -> Result<()> {
        if self.types.states.insert(name.id(), TypeState::Unread(name.end)).is_some() {
            return self.defined_twice(name);
        }
        Ok(())
    }

    pub fn type_definition(&mut self) -> Result<()> {
        let (_, end) = self.named_type(self.token)?;
        self.seek(end);
        Ok(())
    }

    fn named_type(&mut self, name: Token<'a>) -> Result<(TypeId, usize)> {
        let start = match self.types.states.get(&name.id()) {
            None => {
                return fail(name.start, format!("expected a type, but no type `{}` is defined", self.spelling(name)));
            }
            Some(_) if self.types.is_skimming => return Ok((TypeId::I8, 0)),
            Some(&TypeState::Read(ty, end)) => return Ok((ty, end)),
            Some(TypeState::Reading) => return fail(name.start, "a type cannot contain itself"),
            Some(&TypeState::Unread(start)) => start,
        };
        self.types.states.insert(name.id(), TypeState::Reading);
        let resume = self.token;
        self.seek(start);
        self.expect("=")?;
        if !self.eat("type") {
            return fail(name.start, "outside a function, `%name =` can only define a type");
        }
        let identity = match name.id() {
            Id::Named(name) => StructName::Named(self.context.name(name)),
            Id::Numbered(number) => StructName::Numbered(number),
        };
        self.types.open += 1;
        let contents = if self.eat("opaque") { None } else { Some(self.ty()?) };
        self.types.open -= 1;
        let ty = self.context.intern_type(match contents.map(|ty| self.context.ty(ty).clone()) {
            None => Type::Opaque(identity),
            Some(Type::Struct { fields, packed, name: None }) => Type::Struct { fields, packed, name: Some(identity) },
            Some(other) => other,
        });
        // Names let types nest without their text doing so.
        if self.types.depth(self.context, ty) > Type::MAX_NESTING {
            return fail(name.start, format!("this type is nested more than {} deep", Type::MAX_NESTING));
        }
        let end = std::mem::replace(&mut self.token, resume).start;
        self.types.states.insert(name.id(), TypeState::Read(ty, end));
        Ok((ty, end))
    }

    pub fn ty(&mut self) -> Result<TypeId> {
        if self.types.open > 0 && !self.types.is_skimming {
            let start = self.token;
            self.types.is_skimming = true;
            let skimmed = self.ty()?;
            self.types.is_skimming = false;
            if matches!(self.context.ty(skimmed), Type::Pointer(_)) {
                return Ok(skimmed);
            }
            self.token = start;
        }
        let mut ty = self.nested(Self::base_type)?;
        loop {
            ty = match self.token.word() {
                "*" | "addrspace" => {
                    let space = self.eat_address_space()?.unwrap_or(0);
                    self.expect("*")?;
                    self.context.pointer_type(space)
                }
                "(" if self.context.signature(ty).is_none() => {
                    self.advance();
                    let (parameters, variadic) = self.parameters(Self::sized_or_special_type)?;
                    self.context.intern_type(Type::Function { result: ty, parameters: parameters.into(), variadic })
                }
                _ => return Ok(ty),
            };
        }
    }

    /// A type that a value can have.
    pub fn value_type(&mut self) -> Result<TypeId> {
        let at = self.token.start;
        let ty = self.sized_or_special_type()?;
        if matches!(ty, TypeId::LABEL | TypeId::METADATA) { self.unfit(at, ty) } else { Ok(ty) }
    }

    /// A type that an operand can have.
    pub fn sized_or_special_type(&mut self) -> Result<TypeId> {
        let at = self.token.start;
        let ty = self.ty()?;
        if ty == TypeId::VOID || self.context.signature(ty).is_some() { self.unfit(at, ty) } else { Ok(ty) }
    }

    pub fn unfit<T>(&self, at: usize, ty: TypeId) -> Result<T> {
        fail(at, format!("the type `{}` is not allowed here", self.type_text(ty)))
    }

    pub fn type_text(&self, ty: TypeId) -> String {
        type_text(self.context, ty)
    }

    /// The parameters after a `(`, and whether `...` ends them.
    pub fn parameters<T>(&mut self, mut one: impl FnMut(&mut Self) -> Result<T>) -> Result<(Vec<T>, bool)> {
        let mut variadic = false;
        let mut all = Vec::new();
        self.list(")", |parser| {
            if variadic {
                return parser.expected("nothing after `...`");
            }
            variadic = parser.eat("...");
            if !variadic {
                all.push(one(parser)?);
            }
            Ok(())
        })?;
        Ok((all, variadic))
    }

    fn base_type(&mut self) -> Result<TypeId> {
        let token = self.token;
        let ty = match token.word() {
            _ if token.kind == Kind::Local => {
                self.advance();
                return Ok(self.named_type(token)?.0);
            }
            "ptr" if self.eat("ptr") => Type::Pointer(self.eat_address_space()?.unwrap_or(0)),
            "{" => self.struct_type(false)?,
            "[" if self.eat("[") => {
                let (length, element) = self.sequence("]")?;
                Type::Array { length, element }
            }
            "<" if self.eat("<") => self.after_angle()?,
            "target" if self.eat("target") => self.parenthesized(Self::target_type)?,
            word if let Some(Ok(bits)) = word.strip_prefix('i').map(str::parse) => match self.advance() {
                _ if (1..=Type::MAX_INTEGER_BITS).contains(&bits) => Type::Int(bits),
                _ => return fail(token.start, "no integer has this width"),
            },
            word if let Some(Ok(bits @ 1..=Type::MAX_INTEGER_BITS)) = word.strip_prefix('b').map(str::parse) => {
                self.advance();
                self.require(Dialect::BYTES);
                Type::Byte(bits)
            }
            _ => self.one_of(&TYPES, "a type")?,
        };
        Ok(self.context.intern_type(ty))
    }

    fn struct_type(&mut self, packed: bool) -> Result<Type> {
        self.advance();
        Ok(Type::Struct { fields: self.list("}", Self::value_type)?.into(), packed, name: None })
    }

    fn after_angle(&mut self) -> Result<Type> {
        if self.token.is("{") {
            let ty = self.struct_type(true)?;
            self.expect(">")?;
            return Ok(ty);
        }
        let at = self.token.start;
        let scalable = self.eat("vscale");
        if scalable {
            self.expect("x")?;
        }
        let (length, element) = self.sequence(">")?;
        let ty = self.context.ty(element);
        match length {
            1.. if matches!(ty, Type::Int(_) | Type::Byte(_) | Type::Pointer(_)) || ty.float_bits().is_some() => {
                Ok(Type::Vector { length, element, scalable })
            }
            _ => fail(at, "a vector must hold one or more numbers or pointers"),
        }
    }

    fn sequence<T: TryFrom<i128>>(&mut self, close: &str) -> Result<(T, TypeId)> {
        let length = self.integer()?;
        self.expect("x")?;
        let element = self.value_type()?;
        self.expect(close)?;
        Ok((length, element))
    }

    fn target_type(&mut self) -> Result<Type> {
        let name = self.string_name()?;
        let mut types = Vec::new();
        let mut integers = Vec::new();
        while self.eat(",") {
            match self.token.kind {
                Kind::Number => integers.push(self.integer::<u32>()?.into()),
                _ => types.push(self.ty()?),
            }
        }
        Ok(Type::Target { name, types: types.into(), integers: integers.into() })
    }
}
