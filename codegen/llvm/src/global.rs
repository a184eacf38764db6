//! Safe questions about a function, variable, alias or ifunc.

use crate::api::{Api, ComdatRef, ValueRef, copy_bytes, copy_text};
use std::ffi::c_int;

/// The values of `LLVMLinkage` that matter here.
pub mod linkage {
    use std::ffi::c_int;

    pub const AVAILABLE_EXTERNALLY: c_int = 1;
    pub const INTERNAL: c_int = 8;
    pub const PRIVATE: c_int = 9;
    pub const COMMON: c_int = 14;
}

/// Who may depend on a global's address being its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AddressMatters {
    Everywhere,
    /// `local_unnamed_addr`
    InOtherModules,
    /// `unnamed_addr`
    Nowhere,
}

#[derive(Clone, Copy)]
pub struct Global<'a> {
    api: &'a Api,
    pub raw: ValueRef,
}

impl<'a> Global<'a> {
    /// # Safety
    /// `raw` is a global value that outlives the result.
    pub unsafe fn new(api: &'a Api, raw: ValueRef) -> Self {
        Self { api, raw }
    }

    /// Calls one of LLVM's getters that accept any global value.
    fn get<T>(self, getter: unsafe extern "C" fn(ValueRef) -> T) -> T {
        // SAFETY: the value is a live global, as promised to `new`.
        unsafe { getter(self.raw) }
    }

    pub fn name(self) -> Vec<u8> {
        let mut length = 0;
        // SAFETY: the value is live, and LLVM gives the name's length.
        unsafe {
            let start = (self.api.LLVMGetValueName2)(self.raw, &mut length);
            copy_bytes(start, length)
        }
    }

    /// LLVM adds a number if the name is taken.
    pub fn set_name(self, name: &str) {
        // SAFETY: the value is live, and LLVM copies the name.
        unsafe { (self.api.LLVMSetValueName2)(self.raw, name.as_ptr(), name.len()) }
    }

    /// Whether it is an intrinsic or a list such as `llvm.used`, neither of which becomes a symbol.
    pub fn belongs_to_llvm(self) -> bool {
        self.name().starts_with(b"llvm.")
    }

    pub fn linkage(self) -> c_int {
        self.get(self.api.LLVMGetLinkage)
    }

    pub fn is_local(self) -> bool {
        matches!(self.linkage(), linkage::INTERNAL | linkage::PRIVATE)
    }

    pub fn has_default_visibility(self) -> bool {
        self.get(self.api.LLVMGetVisibility) == 0
    }

    pub fn is_declaration(self) -> bool {
        self.get(self.api.LLVMIsDeclaration) != 0
    }

    /// Whether the object file will hold its definition.
    pub fn is_emitted(self) -> bool {
        !self.is_declaration() && self.linkage() != linkage::AVAILABLE_EXTERNALLY
    }

    pub fn is_used(self) -> bool {
        self.get(self.api.LLVMGetFirstUse).non_null().is_some()
    }

    pub fn address_matters(self) -> AddressMatters {
        match self.get(self.api.LLVMGetUnnamedAddress) {
            0 => AddressMatters::Everywhere,
            1 => AddressMatters::InOtherModules,
            _ => AddressMatters::Nowhere,
        }
    }

    pub fn has_explicit_section(self) -> bool {
        // SAFETY: LLVM returns null or a C string.
        !unsafe { copy_text(self.get(self.api.LLVMGetSection)) }.is_empty()
    }

    pub fn comdat(self) -> Option<ComdatRef> {
        self.get(self.api.LLVMGetComdat).non_null()
    }

    fn is_variable(self) -> bool {
        self.get(self.api.LLVMIsAGlobalVariable).non_null().is_some()
    }

    pub fn is_thread_local_variable(self) -> bool {
        self.is_variable() && self.get(self.api.LLVMIsThreadLocal) != 0
    }

    /// The initializer, if this is a variable that is never written.
    pub fn constant_value(self) -> Option<ValueRef> {
        let is_constant = self.is_variable() && self.get(self.api.LLVMIsGlobalConstant) != 0;
        if !is_constant {
            return None;
        }
        self.get(self.api.LLVMGetInitializer).non_null()
    }
}
