//! An LLVM module together with the context that owns it.

use crate::api::{Api, ContextRef, ModuleRef, ValueRef, c_string, copy_bytes, copy_text};
use crate::global::Global;
use crate::messages::Messages;
use ingot_diagnostics::Result;
use std::ffi::c_int;

const VERIFIER_RETURNS_STATUS: c_int = 2;

#[derive(Clone, Copy, Default)]
pub struct Reading {
    /// The names of instructions, blocks and arguments.
    pub keeps_names: bool,
    /// LLVM prints its messages itself, which is the only way to have it filter its remarks.
    pub prints_messages: bool,
}

impl Reading {
    pub const WITH_NAMES: Self = Self { keeps_names: true, prints_messages: false };
}

/// Both handles are live for as long as this is, which is what its users' `unsafe` blocks rely on.
pub struct Module<'a> {
    pub api: &'a Api,
    pub context: ContextRef,
    pub raw: ModuleRef,
    name: &'a str,
    reading: Reading,
    messages: Box<Messages<'a>>,
}

impl<'a> Module<'a> {
    pub fn read(api: &'a Api, name: &'a str, bitcode: &[u8], reading: Reading) -> Result<Self> {
        let mut module = Self {
            api,
            context: ContextRef::NULL,
            raw: ModuleRef::NULL,
            name,
            reading,
            messages: Messages::new(api, name),
        };
        module.replace(bitcode)?;
        Ok(module)
    }

    /// Reads another module in this one's place, into a new context so that its types keep their names.
    pub fn replace(&mut self, bitcode: &[u8]) -> Result<()> {
        let api = self.api;
        // SAFETY: nothing borrows the old context, and `drop` disposes of the new one before the boxed messages. The
        // reader finishes with the buffer, which only borrows `bitcode`, before it returns.
        unsafe {
            (api.LLVMContextDispose)(self.context);
            self.context = (api.LLVMContextCreate)();
            (api.LLVMContextSetDiscardValueNames)(self.context, (!self.reading.keeps_names).into());
            if !self.reading.prints_messages {
                self.messages.listen(self.context);
            }
            let name = c_string(self.name);
            let buffer = (api.LLVMCreateMemoryBufferWithMemoryRange)(bitcode.as_ptr(), bitcode.len(), name.as_ptr(), 0);
            (api.LLVMParseBitcodeInContext2)(self.context, buffer, &mut self.raw);
            (api.LLVMDisposeMemoryBuffer)(buffer);
        }
        if let Err(mut error) = self.messages.check() {
            for cause in &mut error.0 {
                cause.headline.insert_str(0, "LLVM cannot read the bitcode: ");
            }
            return Err(error);
        }
        match self.raw.non_null() {
            Some(_) => Ok(()),
            None => Err(self.messages.describe("LLVM cannot read the bitcode").into()),
        }
    }

    pub fn write(&self) -> Vec<u8> {
        // SAFETY: the module is live, and the buffer is ours.
        unsafe { self.api.take_buffer((self.api.LLVMWriteBitcodeToMemoryBuffer)(self.raw)) }
    }

    pub fn verify(&self) -> Result<()> {
        let mut report = std::ptr::null_mut();
        // SAFETY: the module is live.
        let status = unsafe { (self.api.LLVMVerifyModule)(self.raw, VERIFIER_RETURNS_STATUS, &mut report) };
        // SAFETY: the report is ours.
        let report = unsafe { self.api.take_message(report) };
        match status {
            0 => Ok(()),
            _ => Err(self.messages.describe(&format!("LLVM's verifier rejects the module: {report}")).into()),
        }
    }

    pub fn messages(&self) -> &Messages<'a> {
        &self.messages
    }

    pub fn triple(&self) -> String {
        // SAFETY: the module is live.
        unsafe { copy_text((self.api.LLVMGetTarget)(self.raw)) }
    }

    /// The value of a module flag; empty if there is none, or if it is not a string.
    pub fn string_flag(&self, key: &str) -> Vec<u8> {
        let api = self.api;
        // SAFETY: the module is live, and `LLVMGetMDString` returns null for other kinds of metadata.
        unsafe {
            let Some(flag) = (api.LLVMGetModuleFlag)(self.raw, key.as_ptr(), key.len()).non_null() else {
                return Vec::new();
            };
            let mut length = 0;
            let start = (api.LLVMGetMDString)((api.LLVMMetadataAsValue)(self.context, flag), &mut length);
            copy_bytes(start, length as usize)
        }
    }

    /// The value of a module flag, if it is an integer.
    pub fn number_flag(&self, key: &str) -> Option<u64> {
        let api = self.api;
        // SAFETY: the module is live, and the kind of each value is checked before it is taken apart.
        unsafe {
            let flag = (api.LLVMGetModuleFlag)(self.raw, key.as_ptr(), key.len()).non_null()?;
            let wrapper = (api.LLVMIsAValueAsMetadata)((api.LLVMMetadataAsValue)(self.context, flag)).non_null()?;
            let number = (api.LLVMIsAConstantInt)((api.LLVMGetOperand)(wrapper, 0)).non_null()?;
            Some((api.LLVMConstIntGetZExtValue)(number))
        }
    }

    pub fn append_assembly(&self, text: &[u8]) {
        // SAFETY: the module is live, and LLVM copies the text.
        unsafe { (self.api.LLVMAppendModuleInlineAsm)(self.raw, text.as_ptr(), text.len()) }
    }

    pub fn functions(&self) -> impl Iterator<Item = Global<'_>> {
        self.list(self.api.LLVMGetFirstFunction, self.api.LLVMGetNextFunction)
    }

    /// Functions and variables: the globals that can have a section and a comdat.
    pub fn objects(&self) -> impl Iterator<Item = Global<'_>> {
        self.functions().chain(self.list(self.api.LLVMGetFirstGlobal, self.api.LLVMGetNextGlobal))
    }

    pub fn globals(&self) -> impl Iterator<Item = Global<'_>> {
        self.objects()
            .chain(self.list(self.api.LLVMGetFirstGlobalAlias, self.api.LLVMGetNextGlobalAlias))
            .chain(self.list(self.api.LLVMGetFirstGlobalIFunc, self.api.LLVMGetNextGlobalIFunc))
    }

    fn list(
        &self,
        first: unsafe extern "C" fn(ModuleRef) -> ValueRef,
        next: unsafe extern "C" fn(ValueRef) -> ValueRef,
    ) -> impl Iterator<Item = Global<'_>> {
        // SAFETY: the two functions walk one list of this module's globals, and no walker deletes any.
        unsafe {
            std::iter::successors(first(self.raw).non_null(), move |&global| next(global).non_null())
                .map(|global| Global::new(self.api, global))
        }
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the context any more. It takes its module with it.
        unsafe { (self.api.LLVMContextDispose)(self.context) }
    }
}
