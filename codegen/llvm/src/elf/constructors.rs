//! Lowers `llvm.global_ctors` and `llvm.global_dtors` to `.init_array` and `.fini_array`.
//!
//! Left alone, LLVM would use `.ctors` and `.dtors`, which today's C libraries do not run.

use crate::api::{ValueRef, c_string};
use crate::global::{Global, linkage};
use crate::module::Module;
use std::ffi::CStr;

pub const DEFAULT_PRIORITY: u64 = 65535;

pub struct Entry<'a> {
    pub priority: u64,
    pub function: ValueRef,
    /// The entry counts only if the linker keeps this module's copy of the key.
    pub key: Option<Global<'a>>,
}

pub fn lower(module: &Module) {
    for (list, section) in [(c"llvm.global_ctors", ".init_array"), (c"llvm.global_dtors", ".fini_array")] {
        for entry in take_entries(module, list) {
            if entry.key.is_none_or(Global::is_emitted) {
                add_slot(module, &entry, section);
            }
        }
    }
}

/// Deletes the list and returns what was in it.
pub fn take_entries<'a>(module: &'a Module, name: &CStr) -> Vec<Entry<'a>> {
    let api = module.api;
    let mut entries = Vec::new();
    // SAFETY: in valid IR the list is an unused array of `{ i32, ptr, ptr }`. The constants in it outlive it.
    unsafe {
        let Some(list) = (api.LLVMGetNamedGlobal)(module.raw, name.as_ptr()).non_null() else { return entries };
        let Some(array) = (api.LLVMGetInitializer)(list).non_null() else { return entries };
        for index in 0..(api.LLVMGetArrayLength)((api.LLVMTypeOf)(array)) {
            let element = (api.LLVMGetAggregateElement)(array, index);
            let priority = (api.LLVMGetAggregateElement)(element, 0);
            let function = (api.LLVMGetAggregateElement)(element, 1);
            let key = (api.LLVMGetAggregateElement)(element, 2);

            // A null function ends the list.
            if (api.LLVMIsNull)(function) != 0 {
                break;
            }
            entries.push(Entry {
                priority: (api.LLVMConstIntGetZExtValue)(priority),
                function,
                key: (api.LLVMIsAGlobalValue)(key).non_null().map(|key| Global::new(api, key)),
            });
        }
        (api.LLVMDeleteGlobal)(list);
    }
    entries
}

/// LLVM emits variables in the order of their creation, and takes a section's type from its name.
pub fn add_slot(module: &Module, entry: &Entry, section: &str) {
    let api = module.api;
    let section = match entry.priority {
        DEFAULT_PRIORITY.. => section.to_owned(),
        priority => format!("{section}.{priority}"),
    };
    // SAFETY: the function and the comdat belong to the live module, and LLVM copies the names.
    unsafe {
        let pointer = (api.LLVMTypeOf)(entry.function);
        let slot = (api.LLVMAddGlobal)(module.raw, pointer, c"ingot.slot".as_ptr());
        (api.LLVMSetInitializer)(slot, entry.function);
        (api.LLVMSetLinkage)(slot, linkage::PRIVATE);
        (api.LLVMSetSection)(slot, c_string(section).as_ptr());
        (api.LLVMSetAlignment)(slot, (api.LLVMABIAlignmentOfType)((api.LLVMGetModuleDataLayout)(module.raw), pointer));
        if let Some(comdat) = entry.key.and_then(Global::comdat) {
            (api.LLVMSetComdat)(slot, comdat);
        }
    }
}
