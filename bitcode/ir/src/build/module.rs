//! A module, its target and its globals.

use super::kinds::{Any, Func, Ptr, Ty, Val};
use crate::ir::{
    ConstId, ConstKind, Context, DataLayout, Function, Global, GlobalId, GlobalKind, Header, Linkage, Module, Type,
    TypeId, UnnamedAddr, Variable,
};
use crate::verify::{Fault, verify_module};

/// The triple and the data layout of the machine that this was compiled for.
pub const HOST: (&str, &str) = match (cfg!(target_arch = "aarch64"), cfg!(target_os = "macos")) {
    (true, true) => {
        ("arm64-apple-macosx11.0.0", "e-m:o-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-n32:64-S128-Fn32")
    }
    (false, true) => {
        ("x86_64-apple-macosx11.0.0", "e-m:o-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128")
    }
    (true, false) => AARCH64_LINUX,
    (false, false) => X86_64_LINUX,
};
/// A triple and its data layout.
pub const X86_64_LINUX: (&str, &str) =
    ("x86_64-unknown-linux-gnu", "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128");
/// A triple and its data layout.
pub const AARCH64_LINUX: (&str, &str) = (
    "aarch64-unknown-linux-gnu",
    "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
);

/// A module in the making.
pub struct ModuleBuilder<'c> {
    pub(super) context: &'c Context,
    pub(super) module: Module,
    pub(super) layout: DataLayout,
}

impl<'c> ModuleBuilder<'c> {
    /// An empty module for a triple and its data layout.
    pub fn new(context: &'c Context, source_filename: &str, (triple, data_layout): (&str, &str)) -> Self {
        let source_filename = source_filename.into();
        let triple = triple.into();
        let header = Header { source_filename, triple, data_layout: data_layout.into(), ..Header::default() };
        Self { context, module: Module { header, globals: Vec::new() }, layout: DataLayout::parse(data_layout) }
    }

    /// An empty module for [`HOST`].
    pub fn for_host(context: &'c Context, source_filename: &str) -> Self {
        Self::new(context, source_filename, HOST)
    }

    /// Adds an external function, which [`Self::define`] can give a body.
    pub fn declare<R>(&mut self, name: &str, result: Ty<R>, parameters: &[Ty<Any>]) -> Func<R> {
        self.add_function(name, result, parameters, false)
    }

    /// Adds an external function that takes more arguments after its parameters, as `printf` does.
    pub fn declare_variadic<R>(&mut self, name: &str, result: Ty<R>, parameters: &[Ty<Any>]) -> Func<R> {
        self.add_function(name, result, parameters, true)
    }

    fn add_function<R>(&mut self, name: &str, result: Ty<R>, parameters: &[Ty<Any>], variadic: bool) -> Func<R> {
        let parameters = parameters.iter().map(|ty| ty.id()).collect();
        let signature = self.context.intern_type(Type::Function { result: result.id(), parameters, variadic });
        let global = Global::new(self.context.name(name), signature, GlobalKind::Function(Function::default()));
        Func { id: self.module.add(global), result }
    }

    /// Adds a variable that other modules can use, and gives its address.
    pub fn variable(&mut self, name: &str, initializer: ConstId) -> Val<Ptr> {
        self.add_variable(name, initializer, false)
    }

    /// Adds constant bytes with a NUL after them, and gives their address.
    pub fn c_string(&mut self, text: impl AsRef<[u8]>) -> Val<Ptr> {
        let bytes = [text.as_ref(), &[0]].concat();
        let ty = self.context.intern_type(Type::Array { length: bytes.len() as u64, element: TypeId::I8 });
        self.add_variable("", self.context.intern_constant(ty, ConstKind::Data(bytes.into())), true)
    }

    fn add_variable(&mut self, name: &str, initializer: ConstId, is_literal: bool) -> Val<Ptr> {
        let variable = Variable { initializer: Some(initializer), constant: is_literal, ..Variable::default() };
        let ty = self.context.constant(initializer).ty;
        let mut global = Global::new(self.context.name(name), ty, GlobalKind::Variable(variable));
        if is_literal {
            global.linkage = Linkage::Private;
            global.unnamed_addr = UnnamedAddr::Global;
            global.dso_local = true;
        }
        Val::new(self.context.address_of(self.module.add(global), 0).into())
    }

    /// A global's linkage, attributes and other properties.
    pub fn global_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.module[id]
    }

    /// The module, if it is valid.
    pub fn finish(self) -> Result<Module, Fault> {
        let mut names = rustc_hash::FxHashSet::default();
        let mut texts = self.module.globals.iter().map(|global| self.context.text(global.name));
        if let Some(name) = texts.find(|name| !name.is_empty() && !names.insert(*name)) {
            return Err(Fault { global: name.into(), problem: "two globals have this name".into(), instruction: None });
        }
        verify_module(self.context, &self.module)?;
        Ok(self.module)
    }
}
