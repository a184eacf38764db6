//! Variables, aliases and the headers of functions.

use super::error::{Result, fail};
use super::lexer::{Id, Kind, Token};
use super::state::{GlobalEntry, Parser};
use super::upgrade;
use crate::ir::{
    Alignment, Attachment, Attr, Attribute, Comdat, ConstId, ConstKind, Dialect, Expression, Function, Global,
    GlobalId, GlobalKind, Linkage, Name, Slot, Type, TypeId, UnnamedAddr, Variable, Visibility,
};
use crate::text::words;

fn key(name: Token<'_>) -> Id<'_> {
    match name.id() {
        Id::Named(name) => Id::Named(upgrade::global_name(name)),
        numbered => numbered,
    }
}

impl<'a> Parser<'a> {
    pub fn declare_global(&mut self, name: Token<'a>) -> Result<()> {
        // The old intrinsics become debug records.
        if name.text.starts_with(b"llvm.dbg.") {
            return Ok(());
        }
        let old = self.global_ids.insert(key(name), GlobalId::new(self.globals.len()));
        self.globals.push(GlobalEntry { at: name.start, ..GlobalEntry::default() });
        if old.is_some() {
            return self.defined_twice(name);
        }
        Ok(())
    }

    /// Intrinsics need no declaration.
    pub fn declare_if_intrinsic(&mut self, name: Token<'a>, signature: TypeId) -> Result<()> {
        if name.kind == Kind::Global && name.text.starts_with(b"llvm.") && !self.global_ids.contains_key(&key(name)) {
            self.declare_global(name)?;
            self.define(name, Global::new(self.name_of(name), signature, GlobalKind::Function(Function::default())));
        }
        Ok(())
    }

    fn name_of(&self, name: Token<'a>) -> Name {
        if let Id::Named(text) = key(name) { self.context.name(text) } else { Name::EMPTY }
    }

    fn define(&mut self, name: Token<'a>, mut global: Global) {
        global.dso_local |= global.linkage.is_local()
            || global.visibility != Visibility::Default && global.linkage != Linkage::ExternalWeak;
        if let Some(id) = self.global_ids.get(&key(name)) {
            self.globals[id.index()].global = Some(global);
        }
    }

    fn global_id(&mut self) -> Result<GlobalId> {
        let name = self.take(Kind::Global, "the name of a global")?;
        match self.global_ids.get(&key(name)) {
            Some(&id) => Ok(id),
            None => self.undefined(name),
        }
    }

    pub fn global_address(&mut self, space: u32) -> Result<ConstId> {
        let at = self.token.start;
        let id = self.global_id()?;
        let uses = &mut self.globals[id.index()].uses;
        if uses.iter().all(|&(known, _)| known != space) {
            uses.push((space, at));
        }
        Ok(self.context.address_of(id, space))
    }

    pub fn block_address(&mut self) -> Result<ConstId> {
        let context = self.context;
        let id = self.global_id()?;
        self.expect(",")?;
        let block = self.take(Kind::Local, "a label")?;
        let labels = &mut self.globals[id.index()].labels;
        let label = labels.iter().position(|known| known.id() == block.id()).unwrap_or_else(|| {
            labels.push(block);
            labels.len() - 1
        });
        let function = context.address_of(id, self.default_space('P'));
        let kind = ConstKind::Expression(Expression::BlockAddress(label as u32), [function].into());
        Ok(context.intern_constant(context.constant(function).ty, kind))
    }

    /// Checks what uses assumed before they knew their global.
    pub fn finish_globals(&mut self) -> Result<()> {
        let mut entries = std::mem::take(&mut self.globals);
        for entry in &mut entries {
            let Some(global) = &mut entry.global else { return fail(entry.at, "this definition is incomplete") };
            if let Some(&(space, at)) = entry.uses.iter().find(|&&(space, _)| space != global.address_space) {
                return self.check_type(
                    at,
                    self.context.pointer_type(global.address_space),
                    self.context.pointer_type(space),
                );
            }
            for (label, &name) in (0..).zip(&entry.labels) {
                let block = entry.blocks.get(&name.id()).and_then(|block| block.as_block());
                let (Some(body), Some(block)) = (global.body_mut(), block) else { return self.undefined(name) };
                body[block].label = Some(label);
            }
        }
        self.globals = entries;
        Ok(())
    }

    pub fn global(&mut self) -> Result<()> {
        if self.token.kind != Kind::Global {
            return self.function();
        }
        let name = self.advance();
        self.advance();
        let is_declaration = self.token.is("external") || self.token.is("extern_weak");
        let mut global = self.linkage();
        global.name = self.name_of(name);
        if self.eat("thread_local") {
            let model = |parser: &mut Self| parser.one_of(&words::TLS_MODELS, "a TLS model");
            global.thread_local = if self.token.is("(") { self.parenthesized(model)? } else { 1 };
        }
        global.unnamed_addr = self.eat_one_of(&words::UNNAMED_ADDRESSES).unwrap_or(UnnamedAddr::None);
        global.address_space = self.eat_address_space()?.unwrap_or(0);
        let externally_initialized = self.eat("externally_initialized");
        match self.token.word() {
            "alias" | "ifunc" => self.alias(&mut global)?,
            "global" | "constant" => {
                let constant = self.advance().is("constant");
                global.value_type = self.value_type()?;
                let initializer = if is_declaration { None } else { Some(self.constant(global.value_type)?) };
                let variable = Variable { initializer, constant, externally_initialized, ..Variable::default() };
                global.kind = GlobalKind::Variable(variable);
            }
            _ => return self.expected("`global`, `constant`, `alias` or `ifunc`"),
        }
        while self.eat(",") {
            if !self.property(&mut global)? {
                return self.expected("a property such as `align` or `section`");
            }
        }
        global.attributes = self.context.intern_attributes([(Slot::Function, self.function_attributes()?)]);
        self.sort_attachments(&mut global.attachments);
        self.define(name, global);
        Ok(())
    }

    /// The start of any global, as a function without name and type.
    fn linkage(&mut self) -> Global {
        let mut global = Global::new(Name::EMPTY, TypeId::VOID, GlobalKind::Function(Function::default()));
        global.linkage = self.eat_one_of(&words::LINKAGES).unwrap_or(Linkage::External);
        global.dso_local = !self.eat("dso_preemptable") && self.eat("dso_local");
        self.eat("default");
        global.visibility = self.eat_one_of(&words::VISIBILITIES).unwrap_or_default();
        global.dll_storage = self.eat_one_of(&words::DLL_STORAGES).unwrap_or(0);
        global
    }

    fn alias(&mut self, global: &mut Global) -> Result<()> {
        let kind = if self.advance().is("alias") { GlobalKind::Alias } else { GlobalKind::IFunc };
        global.value_type = self.ty()?;
        self.expect(",")?;
        let target = match self.expression()? {
            Some(expression) => expression,
            None => self.typed_constant()?,
        };
        if let Type::Pointer(space) = *self.context.ty(self.context.constant(target).ty) {
            global.address_space = space;
        }
        global.kind = kind(target);
        Ok(())
    }

    /// Takes one of the properties that end a global's header, if there is one.
    fn property(&mut self, global: &mut Global) -> Result<bool> {
        let token = self.token;
        match (token.word(), &mut global.kind) {
            ("section", _) if self.eat("section") => global.section = self.string_name()?,
            ("partition", _) if self.eat("partition") => global.partition = self.string_name()?,
            ("align", _) if self.eat("align") => global.align = self.alignment()?,
            ("comdat", _) if self.eat("comdat") => {
                let explicit =
                    |parser: &mut Self| Ok(parser.context.name(parser.take(Kind::Comdat, "a comdat")?.unescaped()));
                let name = if self.token.is("(") { self.parenthesized(explicit)? } else { global.name };
                let Some(&kind) = self.comdats.get(&name) else {
                    return fail(token.start, "this comdat is not defined");
                };
                global.comdat = Some(Comdat { name, kind });
            }
            ("code_model", GlobalKind::Variable(variable)) if self.eat("code_model") => {
                let model = words::CODE_MODELS.value(self.take(Kind::String, "a string")?.as_str());
                let Some(model) = model else { return fail(token.start, "there is no such code model") };
                variable.code_model = model;
            }
            (_, GlobalKind::Variable(variable)) if let Some(bit) = self.eat_one_of(&words::SANITIZERS) => {
                variable.sanitizer |= bit as u8;
            }
            ("prefalign", GlobalKind::Function(function)) if self.eat("prefalign") => {
                self.require(Dialect::PREFERRED_ALIGNMENT);
                function.preferred_align = self.parenthesized(Self::alignment)?;
            }
            ("gc", GlobalKind::Function(function)) if self.eat("gc") => function.gc = Some(self.string_name()?),
            ("prefix", GlobalKind::Function(it)) if self.eat("prefix") => it.prefix = Some(self.typed_constant()?),
            ("prologue", GlobalKind::Function(it)) if self.eat("prologue") => {
                it.prologue = Some(self.typed_constant()?)
            }
            ("personality", GlobalKind::Function(it)) if self.eat("personality") => {
                it.personality = Some(self.typed_constant()?);
            }
            _ if token.kind == Kind::MetadataName && !self.peek().is("=") => {
                global.attachments.push(self.attachment()?)
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn function(&mut self) -> Result<()> {
        let is_definition = self.advance().is("define");
        let mut attachments: Vec<Attachment> = Vec::new();
        while self.token.kind == Kind::MetadataName {
            attachments.push(self.attachment()?);
        }
        let mut global = Global { attachments, ..self.linkage() };
        global.kind = GlobalKind::Function(Function { convention: self.convention()?, ..Function::default() });
        let mut slots = vec![(Slot::Result, self.value_attributes()?)];
        let result = self.ty()?;
        let name = self.take(Kind::Global, "the name of a function")?;
        global.name = self.name_of(name);
        self.expect("(")?;
        let (mut parameters, variadic) = self.parameters(|parser| {
            let ty = parser.sized_or_special_type()?;
            let attributes = parser.value_attributes()?;
            Ok((ty, attributes, parser.eat_kind(Kind::Local)))
        })?;
        if upgrade::is_lifetime_marker(name.text) && parameters.len() == 2 {
            parameters.remove(0);
        }
        let (types, names): (Vec<_>, Vec<_>) = parameters.iter().map(|&(ty, _, name)| (ty, name)).unzip();
        slots.extend((0..).map(Slot::Parameter).zip(parameters.into_iter().map(|(_, attributes, _)| attributes)));
        global.value_type = self.context.intern_type(Type::Function { result, parameters: types[..].into(), variadic });
        global.unnamed_addr = self.eat_one_of(&words::UNNAMED_ADDRESSES).unwrap_or(UnnamedAddr::None);
        global.address_space = self.eat_address_space()?.unwrap_or(self.default_space('P'));
        let mut attributes = self.function_attributes()?;
        for alignment in attributes.extract_if(.., |attribute| attribute.kind() == Some(Attr::Alignment)) {
            if let Attribute::Int(_, bytes) = alignment {
                global.align = Alignment::of(bytes);
            }
        }
        slots.push((Slot::Function, attributes));
        global.attributes = self.context.intern_attributes(slots);
        while self.property(&mut global)? {}
        self.sort_attachments(&mut global.attachments);
        if is_definition && let Some(id) = self.global_ids.get(&key(name)).copied() {
            let body = self.body(id, &types, &names)?;
            if let Some(function) = global.function_mut() {
                function.body = Some(body);
            }
        }
        self.define(name, global);
        Ok(())
    }
}
