//! Gives each definition a section of its own, as `-ffunction-sections -fdata-sections` would.
//!
//! LLVM gives any member of a comdat its own section, and a function's jump tables and exception table too, while
//! still choosing the kind and the prefix (`.tbss`, `.text.unlikely`) itself. A `nodeduplicate` comdat becomes a
//! section group without `GRP_COMDAT`, which a linker never discards as a duplicate.

use crate::api::{Api, ComdatRef, ValueRef, c_string};
use crate::global::{AddressMatters, Global, linkage};
use crate::module::Module;
use std::collections::HashSet;
use std::ffi::{c_int, c_uint};

const NO_DEDUPLICATE: c_int = 3;
const INTEGER_TYPE: c_int = 8;
const ARRAY_TYPE: c_int = 11;
/// Larger variables are buffers, which scripts place by the names of their sections.
const MAX_POOLED_SIZE: u64 = 16;

pub fn separate(module: &Module) {
    let api = module.api;
    let mut taken: HashSet<ComdatRef> = module.objects().filter_map(Global::comdat).collect();
    let shares_bases = ["arm", "thumb", "riscv"].iter().any(|name| module.triple().starts_with(name));
    let stays_in_pool = |global| shares_bases && is_small_local_variable(module, global);
    for global in module.objects().filter(|&global| needs_own_section(module, global) && !stays_in_pool(global)) {
        let mut name = c_string(global.name()).into_bytes();
        // SAFETY: the module and the global are live, and LLVM copies the name.
        unsafe {
            let comdat = loop {
                let comdat = (api.LLVMGetOrInsertComdat)(module.raw, c_string(&name).as_ptr());
                if !name.is_empty() && taken.insert(comdat) {
                    break comdat;
                }
                name.extend(b".own");
            };
            (api.LLVMSetComdatSelectionKind)(comdat, NO_DEDUPLICATE);
            (api.LLVMSetComdat)(global.raw, comdat);
        }
    }
}

fn needs_own_section(module: &Module, global: Global) -> bool {
    global.is_emitted()
        && global.comdat().is_none()
        && global.linkage() != linkage::COMMON
        && !global.has_explicit_section()
        && !global.belongs_to_llvm()
        && !is_mergeable(module, global)
}

/// On Arm and RISC-V, LLVM joins such variables so that one base address reaches several, but never those in a comdat.
fn is_small_local_variable(module: &Module, global: Global) -> bool {
    let api = module.api;
    if global.linkage() != linkage::INTERNAL || global.constant_value().is_some() || global.is_thread_local_variable() {
        return false;
    }
    // SAFETY: the global is live, and a variable that is emitted has an initializer.
    unsafe {
        let layout = (api.LLVMGetModuleDataLayout)(module.raw);
        let size = |variable| (api.LLVMABISizeOfType)(layout, (api.LLVMTypeOf)((api.LLVMGetInitializer)(variable)));
        (api.LLVMIsAGlobalVariable)(global.raw).non_null().is_some_and(|variable| size(variable) <= MAX_POOLED_SIZE)
    }
}

/// Whether LLVM will put it in a `.rodata.str*` or `.rodata.cst*` section, which linkers take apart anyway.
fn is_mergeable(module: &Module, global: Global) -> bool {
    let api = module.api;
    let Some(value) = global.constant_value() else { return false };
    if global.address_matters() != AddressMatters::Nowhere || global.is_thread_local_variable() {
        return false;
    }
    // SAFETY: `value` is a constant of the live module.
    unsafe {
        let layout = (api.LLVMGetModuleDataLayout)(module.raw);
        let size = (api.LLVMABISizeOfType)(layout, (api.LLVMTypeOf)(value));
        (matches!(size, 4 | 8 | 16 | 32) && !holds_address(api, value)) || is_terminated_string(module, value)
    }
}

/// # Safety
/// `value` is a live constant.
unsafe fn holds_address(api: &Api, value: ValueRef) -> bool {
    // SAFETY: the operands of any constant but a global or a block address are constants.
    unsafe {
        (api.LLVMIsAGlobalValue)(value).non_null().is_some()
            || (api.LLVMIsABlockAddress)(value).non_null().is_some()
            || (0..(api.LLVMGetNumOperands)(value))
                .any(|index| holds_address(api, (api.LLVMGetOperand)(value, index as c_uint)))
    }
}

/// Whether it is an array of characters whose only zero is its last.
///
/// # Safety
/// `value` is a constant of `module`.
unsafe fn is_terminated_string(module: &Module, value: ValueRef) -> bool {
    let api = module.api;
    // SAFETY: each query follows the check that makes it valid, and every index is within the array.
    unsafe {
        let array = (api.LLVMTypeOf)(value);
        if (api.LLVMGetTypeKind)(array) != ARRAY_TYPE {
            return false;
        }
        let character = (api.LLVMGetElementType)(array);
        let length = (api.LLVMGetArrayLength)(array);
        let is_zero = |index| (api.LLVMIsNull)((api.LLVMGetAggregateElement)(value, index)) != 0;
        (api.LLVMGetTypeKind)(character) == INTEGER_TYPE
            && matches!((api.LLVMABISizeOfType)((api.LLVMGetModuleDataLayout)(module.raw), character), 1 | 2 | 4)
            && (length == 1 || (api.LLVMIsAConstantDataArray)(value).non_null().is_some())
            && is_zero(length - 1)
            && !(0..length - 1).any(is_zero)
    }
}
