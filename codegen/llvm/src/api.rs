//! The part of LLVM's C API that Ingot uses, as a table of function pointers.

use crate::invocation::{CodeModel, OptLevel};
use libloading::Library;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};

macro_rules! handles {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(*mut c_void);

        #[allow(dead_code, reason = "not every kind of handle can be null")]
        impl $name {
            pub const NULL: Self = Self(std::ptr::null_mut());

            pub fn non_null(self) -> Option<Self> {
                (self != Self::NULL).then_some(self)
            }
        }
    )*};
}

handles! {
    AttributeRef BlockRef BufferRef ComdatRef ContextRef DiagnosticRef ErrorRef LayoutRef MachineOptionsRef MachineRef
    MetadataRef ModuleRef PassOptionsRef TargetRef TypeRef UseRef ValueRef
}

type Bool = c_int;
type Text = *const c_char;
/// Text that the caller must free.
type Message = *mut c_char;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case, reason = "these are LLVM's names")]
        pub struct Api {
            pub library: &'static Library,
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Api {
            /// Fails with the name of the first function that the library lacks.
            pub fn resolve(library: &'static Library) -> Result<Self, &'static str> {
                // SAFETY: each type is that of the function in LLVM's headers, and the library is never unloaded.
                unsafe {
                    Ok(Self { library, $($name: *library.get(stringify!($name)).map_err(|_| stringify!($name))?,)* })
                }
            }
        }
    };
}

functions! {
    LLVMDisposeMessage(Message);
    LLVMGetErrorMessage(ErrorRef) -> Message;
    LLVMDisposeErrorMessage(Message);
    LLVMInstallFatalErrorHandler(unsafe extern "C" fn(Text));
    LLVMEnablePrettyStackTrace();
    LLVMShutdown();
    LLVMParseCommandLineOptions(c_int, *const Text, Text);

    LLVMGetHostCPUName() -> Message;
    LLVMGetHostCPUFeatures() -> Message;

    LLVMContextCreate() -> ContextRef;
    LLVMContextDispose(ContextRef);
    LLVMContextSetDiscardValueNames(ContextRef, Bool);
    LLVMContextSetDiagnosticHandler(ContextRef, unsafe extern "C" fn(DiagnosticRef, *mut c_void), *mut c_void);
    LLVMGetDiagInfoDescription(DiagnosticRef) -> Message;
    LLVMGetDiagInfoSeverity(DiagnosticRef) -> c_int;

    LLVMCreateMemoryBufferWithMemoryRange(*const u8, usize, Text, Bool) -> BufferRef;
    LLVMGetBufferStart(BufferRef) -> *const u8;
    LLVMGetBufferSize(BufferRef) -> usize;
    LLVMDisposeMemoryBuffer(BufferRef);

    LLVMParseBitcodeInContext2(ContextRef, BufferRef, *mut ModuleRef) -> Bool;
    LLVMWriteBitcodeToMemoryBuffer(ModuleRef) -> BufferRef;
    LLVMVerifyModule(ModuleRef, c_int, *mut Message) -> Bool;
    LLVMGetTarget(ModuleRef) -> Text;
    LLVMGetDataLayoutStr(ModuleRef) -> Text;
    LLVMGetModuleDataLayout(ModuleRef) -> LayoutRef;
    LLVMSetModuleDataLayout(ModuleRef, LayoutRef);
    LLVMGetModuleFlag(ModuleRef, *const u8, usize) -> MetadataRef;
    LLVMMetadataAsValue(ContextRef, MetadataRef) -> ValueRef;
    LLVMGetMDString(ValueRef, *mut c_uint) -> *const u8;
    LLVMAppendModuleInlineAsm(ModuleRef, *const u8, usize);

    LLVMGetFirstFunction(ModuleRef) -> ValueRef;
    LLVMGetFirstBasicBlock(ValueRef) -> BlockRef;
    LLVMGetNextBasicBlock(BlockRef) -> BlockRef;
    LLVMGetFirstInstruction(BlockRef) -> ValueRef;
    LLVMGetNextInstruction(ValueRef) -> ValueRef;
    LLVMGetNextFunction(ValueRef) -> ValueRef;
    LLVMGetFirstGlobal(ModuleRef) -> ValueRef;
    LLVMGetNextGlobal(ValueRef) -> ValueRef;
    LLVMGetFirstGlobalAlias(ModuleRef) -> ValueRef;
    LLVMGetNextGlobalAlias(ValueRef) -> ValueRef;
    LLVMGetFirstGlobalIFunc(ModuleRef) -> ValueRef;
    LLVMGetNextGlobalIFunc(ValueRef) -> ValueRef;
    LLVMGetNamedGlobal(ModuleRef, Text) -> ValueRef;
    LLVMAddGlobal(ModuleRef, TypeRef, Text) -> ValueRef;
    LLVMDeleteGlobal(ValueRef);

    LLVMGetValueName2(ValueRef, *mut usize) -> *const u8;
    LLVMSetValueName2(ValueRef, *const u8, usize);
    LLVMGetFirstUse(ValueRef) -> UseRef;
    LLVMGetNextUse(UseRef) -> UseRef;
    LLVMGetUser(UseRef) -> ValueRef;
    LLVMIsDeclaration(ValueRef) -> Bool;
    LLVMGetLinkage(ValueRef) -> c_int;
    LLVMSetLinkage(ValueRef, c_int);
    LLVMGetVisibility(ValueRef) -> c_int;
    LLVMGetUnnamedAddress(ValueRef) -> c_int;
    LLVMGetSection(ValueRef) -> Text;
    LLVMSetSection(ValueRef, Text);
    LLVMSetAlignment(ValueRef, c_uint);
    LLVMGetInitializer(ValueRef) -> ValueRef;
    LLVMSetInitializer(ValueRef, ValueRef);
    LLVMIsGlobalConstant(ValueRef) -> Bool;
    LLVMIsThreadLocal(ValueRef) -> Bool;
    LLVMGetComdat(ValueRef) -> ComdatRef;
    LLVMSetComdat(ValueRef, ComdatRef);
    LLVMGetOrInsertComdat(ModuleRef, Text) -> ComdatRef;
    LLVMSetComdatSelectionKind(ComdatRef, c_int);

    LLVMIsAGlobalValue(ValueRef) -> ValueRef;
    LLVMIsAGlobalVariable(ValueRef) -> ValueRef;
    LLVMIsAConstantDataArray(ValueRef) -> ValueRef;
    LLVMIsAConstantInt(ValueRef) -> ValueRef;
    LLVMIsAValueAsMetadata(ValueRef) -> ValueRef;
    LLVMIsABlockAddress(ValueRef) -> ValueRef;
    LLVMIsNull(ValueRef) -> Bool;
    LLVMGetNumOperands(ValueRef) -> c_int;
    LLVMGetOperand(ValueRef, c_uint) -> ValueRef;
    LLVMSetOperand(ValueRef, c_uint, ValueRef);
    LLVMConstInt(TypeRef, u64, Bool) -> ValueRef;
    LLVMGetAggregateElement(ValueRef, c_uint) -> ValueRef;
    LLVMConstIntGetZExtValue(ValueRef) -> u64;
    LLVMTypeOf(ValueRef) -> TypeRef;
    LLVMGetTypeKind(TypeRef) -> c_int;
    LLVMGetElementType(TypeRef) -> TypeRef;
    LLVMGetArrayLength(TypeRef) -> c_uint;
    LLVMABISizeOfType(LayoutRef, TypeRef) -> u64;
    LLVMABIAlignmentOfType(LayoutRef, TypeRef) -> c_uint;

    LLVMGetEnumAttributeKindForName(*const u8, usize) -> c_uint;
    LLVMCreateEnumAttribute(ContextRef, c_uint, u64) -> AttributeRef;
    LLVMCreateStringAttribute(ContextRef, *const u8, c_uint, *const u8, c_uint) -> AttributeRef;
    LLVMAddAttributeAtIndex(ValueRef, c_uint, AttributeRef);
    LLVMGetEnumAttributeAtIndex(ValueRef, c_uint, c_uint) -> AttributeRef;
    LLVMGetStringAttributeAtIndex(ValueRef, c_uint, *const u8, c_uint) -> AttributeRef;
    LLVMRemoveEnumAttributeAtIndex(ValueRef, c_uint, c_uint);
    LLVMRemoveStringAttributeAtIndex(ValueRef, c_uint, *const u8, c_uint);

    LLVMCreatePassBuilderOptions() -> PassOptionsRef;
    LLVMPassBuilderOptionsSetLoopVectorization(PassOptionsRef, Bool);
    LLVMPassBuilderOptionsSetLoopInterleaving(PassOptionsRef, Bool);
    LLVMPassBuilderOptionsSetSLPVectorization(PassOptionsRef, Bool);
    LLVMPassBuilderOptionsSetLoopUnrolling(PassOptionsRef, Bool);
    LLVMDisposePassBuilderOptions(PassOptionsRef);
    LLVMRunPasses(ModuleRef, Text, MachineRef, PassOptionsRef) -> ErrorRef;

    LLVMGetTargetFromTriple(Text, *mut TargetRef, *mut Message) -> Bool;
    LLVMCreateTargetMachineOptions() -> MachineOptionsRef;
    LLVMTargetMachineOptionsSetCPU(MachineOptionsRef, Text);
    LLVMTargetMachineOptionsSetFeatures(MachineOptionsRef, Text);
    LLVMTargetMachineOptionsSetABI(MachineOptionsRef, Text);
    LLVMTargetMachineOptionsSetCodeGenOptLevel(MachineOptionsRef, OptLevel);
    LLVMTargetMachineOptionsSetRelocMode(MachineOptionsRef, c_int);
    LLVMTargetMachineOptionsSetCodeModel(MachineOptionsRef, CodeModel);
    LLVMDisposeTargetMachineOptions(MachineOptionsRef);
    LLVMCreateTargetMachineWithOptions(TargetRef, Text, MachineOptionsRef) -> MachineRef;
    LLVMSetTargetMachineFastISel(MachineRef, Bool);
    LLVMCreateTargetDataLayout(MachineRef) -> LayoutRef;
    LLVMDisposeTargetData(LayoutRef);
    LLVMTargetMachineEmitToMemoryBuffer(MachineRef, ModuleRef, c_int, *mut Message, *mut BufferRef) -> Bool;
    LLVMDisposeTargetMachine(MachineRef);
}

impl Api {
    /// Copies a message and frees it.
    ///
    /// # Safety
    /// `message` is null, or came from this library and is not used again.
    pub unsafe fn take_message(&self, message: Message) -> String {
        // SAFETY: the caller's promise; freeing null does nothing.
        unsafe {
            let copy = copy_text(message);
            (self.LLVMDisposeMessage)(message);
            copy
        }
    }

    /// Copies a buffer and frees it.
    ///
    /// # Safety
    /// `buffer` came from this library and is not used again.
    pub unsafe fn take_buffer(&self, buffer: BufferRef) -> Vec<u8> {
        // SAFETY: the caller's promise.
        unsafe {
            let copy = copy_bytes((self.LLVMGetBufferStart)(buffer), (self.LLVMGetBufferSize)(buffer));
            (self.LLVMDisposeMemoryBuffer)(buffer);
            copy
        }
    }
}

/// # Safety
/// `text` is null or ends in a NUL.
pub unsafe fn copy_text(text: Text) -> String {
    // SAFETY: the caller's promise.
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() }
}

/// # Safety
/// `start` is null or points at `length` bytes.
pub unsafe fn copy_bytes(start: *const u8, length: usize) -> Vec<u8> {
    // SAFETY: the caller's promise.
    if start.is_null() { Vec::new() } else { unsafe { std::slice::from_raw_parts(start, length) }.to_vec() }
}

/// The text as C would see it: up to its first NUL.
pub fn c_string(text: impl AsRef<[u8]>) -> CString {
    let before_nul = text.as_ref().split(|&byte| byte == 0).next().unwrap_or_default();
    CString::new(before_nul).unwrap_or_default()
}
