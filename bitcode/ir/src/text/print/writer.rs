//! A piece of text in the making, and the names, strings and types that everything else is built from.

use super::slots::Slots;
use crate::ir::keywords::Bits;
use crate::ir::{Body, Context, Dialect, Global, GlobalId, Name, StructName, Type, TypeId, Value};
use crate::text::words::TYPES;
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::fmt::{Display, Write};

pub struct Writer<'a> {
    pub text: String,
    pub context: &'a Context,
    pub slots: &'a Slots<'a>,
    /// The function whose body is being printed.
    pub function: Option<&'a Global>,
    pub locals: Locals<'a>,
}

#[derive(Clone)]
pub enum Local<'a> {
    Named(Cow<'a, [u8]>),
    Numbered(u32),
}

/// What the arguments, blocks and instructions of one body are called.
#[derive(Default)]
pub struct Locals<'a> {
    arguments: Vec<Option<Local<'a>>>,
    blocks: Vec<Option<Local<'a>>>,
    instructions: Vec<Option<Local<'a>>>,
}

impl<'a> Locals<'a> {
    pub fn new(body: &'a Body) -> Self {
        let mut locals = Self {
            arguments: vec![None; body.parameters.len()],
            blocks: vec![None; body.blocks.len()],
            instructions: vec![None; body.inst_capacity()],
        };
        // Passes copy names without looking, so one that is taken gets a suffix.
        let mut taken = FxHashSet::default();
        for (index, (value, name)) in body.names.iter().enumerate().filter(|(_, (_, name))| !name.is_empty()) {
            let mut name = Cow::Borrowed(&name[..]);
            while !taken.insert(name.clone()) {
                name.to_mut().extend(format!(".{index}").bytes());
            }
            if let Some(slot) = locals.slot(*value) {
                *slot = Some(Local::Named(name));
            }
        }
        let blocks = body.block_ids().flat_map(|block| {
            let results = body[block].insts.iter().filter(|&&id| body[id].ty != TypeId::VOID);
            std::iter::once(Value::Block(block)).chain(results.map(|&id| id.into()))
        });
        let mut next = 0;
        for value in (0..body.parameters.len() as u32).map(Value::Argument).chain(blocks) {
            if let Some(slot @ None) = locals.slot(value) {
                *slot = Some(Local::Numbered(next));
                next += 1;
            }
        }
        locals
    }

    pub fn slot(&mut self, value: Value) -> Option<&mut Option<Local<'a>>> {
        match value {
            Value::Argument(index) => self.arguments.get_mut(index as usize),
            Value::Block(id) => self.blocks.get_mut(id.index()),
            Value::Inst(id) => self.instructions.get_mut(id.index()),
            _ => None,
        }
    }
}

impl<'a> Writer<'a> {
    pub fn new(slots: &'a Slots<'a>) -> Self {
        Self { text: String::new(), context: slots.context, slots, function: None, locals: Locals::default() }
    }

    pub fn dialect(&self) -> Dialect {
        self.slots.header.dialect
    }

    pub fn enter(&mut self, function: &'a Global) {
        self.function = Some(function);
        self.locals = function.body().map(Locals::new).unwrap_or_default();
    }

    #[inline]
    pub fn put(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    pub fn put_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.put(text) } else { self }
    }

    /// A space and a keyword, unless that is empty.
    pub fn word(&mut self, word: &str) -> &mut Self {
        self.put_if(!word.is_empty(), " ").put(word)
    }

    pub fn words(&mut self, table: &Bits, bits: u8) -> &mut Self {
        if bits != 0 {
            for word in table.split(bits.into()).0 {
                self.word(word);
            }
        }
        self
    }

    pub fn number(&mut self, number: impl Display) -> &mut Self {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{number}");
        self
    }

    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            write(self.put_if(index > 0, ", "), item);
        }
        self
    }

    fn escaped(&mut self, bytes: &[u8], is_plain: impl Fn(usize, u8) -> bool) -> &mut Self {
        for (index, &byte) in bytes.iter().enumerate() {
            if is_plain(index, byte) {
                self.text.push(byte.into());
            } else {
                self.put("\\").number(format_args!("{byte:02X}"));
            }
        }
        self
    }

    pub fn quoted(&mut self, bytes: &[u8]) -> &mut Self {
        self.put("\"");
        for (index, part) in bytes.split(|&byte| byte == b'\\').enumerate() {
            self.put_if(index > 0, "\\\\").escaped(part, |_, byte| matches!(byte, b' '..=b'~') && byte != b'"');
        }
        self.put("\"")
    }

    pub fn quoted_name(&mut self, name: Name) -> &mut Self {
        self.quoted(self.context.text(name))
    }

    pub fn identifier(&mut self, name: &[u8]) -> &mut Self {
        let is_bare = name.first().is_some_and(|first| !first.is_ascii_digit())
            && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_'));
        if is_bare { self.escaped(name, |_, _| true) } else { self.quoted(name) }
    }

    pub fn metadata_name(&mut self, name: Name) -> &mut Self {
        let name = self.context.text(name);
        self.put("!").escaped(name, |index, byte| {
            byte.is_ascii_alphabetic() || b"-$._".contains(&byte) || index > 0 && byte.is_ascii_digit()
        })
    }

    pub fn global_name(&mut self, id: GlobalId) -> &mut Self {
        let context = self.context;
        match self.slots.by_id.get(&id) {
            Some((global, number)) if global.name == Name::EMPTY => self.put("@").number(number),
            Some((global, _)) => self.put("@").identifier(context.text(global.name)),
            None => self.put("<badref>"),
        }
    }

    /// Without `%`.
    pub fn local_name(&mut self, value: Value) -> &mut Self {
        match self.locals.slot(value).and_then(|slot| slot.clone()) {
            Some(Local::Named(name)) => self.identifier(&name),
            Some(Local::Numbered(number)) => self.number(number),
            None => self.put("<badref>"),
        }
    }

    pub fn address_space(&mut self, space: u32) -> &mut Self {
        self.put(" addrspace(").number(space).put(")")
    }

    pub fn ty(&mut self, id: TypeId) -> &mut Self {
        let context = self.context;
        match *context.ty(id) {
            Type::Struct { name: Some(own), .. } | Type::Opaque(own) => {
                match self.slots.struct_names.get(&id).copied().unwrap_or(own) {
                    StructName::Named(name) => self.put("%").identifier(context.text(name)),
                    StructName::Numbered(number) => self.put("%").number(number),
                }
            }
            _ => self.type_contents(id),
        }
    }

    fn types(&mut self, types: &[TypeId]) -> &mut Self {
        self.list(types, |writer, &ty| writer.ty(ty))
    }

    pub fn type_contents(&mut self, id: TypeId) -> &mut Self {
        match self.context.ty(id) {
            Type::Pointer(0) => self.put("ptr"),
            Type::Pointer(space) => self.put("ptr").address_space(*space),
            Type::Int(bits) => self.put("i").number(bits),
            Type::Byte(bits) => self.put("b").number(bits),
            Type::Array { length, element } => self.put("[").number(length).put(" x ").ty(*element).put("]"),
            Type::Vector { length, element, scalable } => {
                self.put("<").put_if(*scalable, "vscale x ").number(length).put(" x ").ty(*element).put(">")
            }
            Type::Struct { fields, packed, .. } => {
                self.put_if(*packed, "<").put("{").put_if(!fields.is_empty(), " ").types(fields);
                self.put_if(!fields.is_empty(), " ").put("}").put_if(*packed, ">")
            }
            Type::Opaque(_) => self.put("opaque"),
            Type::Function { result, parameters, variadic } => {
                self.ty(*result).put(" (").types(parameters);
                self.ellipsis(*variadic, parameters.len()).put(")")
            }
            Type::Target { name, types, integers } => {
                self.put("target(").quoted_name(*name);
                for &ty in types {
                    self.put(", ").ty(ty);
                }
                for integer in integers {
                    self.put(", ").number(integer);
                }
                self.put(")")
            }
            simple => self.put(TYPES.word(simple.clone())),
        }
    }

    /// Ends a list of this many parameters, if more may follow.
    pub fn ellipsis(&mut self, is_variadic: bool, count: usize) -> &mut Self {
        self.put_if(is_variadic && count > 0, ", ").put_if(is_variadic, "...")
    }
}
