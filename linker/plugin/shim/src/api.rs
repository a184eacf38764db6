//! The part of binutils' `plugin-api.h` that Ingot uses.

use std::ffi::{c_char, c_int, c_void};

pub type Status = c_int;
pub const OK: Status = 0;
pub const NO_SYMBOLS: Status = 1;
pub const FAILED: Status = 3;

pub const WARNING: c_int = 1;
pub const FATAL: c_int = 3;

pub mod tag {
    use std::ffi::c_int;

    pub const END: c_int = 0;
    pub const OUTPUT_KIND: c_int = 3;
    pub const OPTION: c_int = 4;
    pub const REGISTER_CLAIM_FILE: c_int = 5;
    pub const REGISTER_ALL_SYMBOLS_READ: c_int = 6;
    pub const REGISTER_CLEANUP: c_int = 7;
    pub const ADD_SYMBOLS: c_int = 8;
    pub const ADD_INPUT_FILE: c_int = 10;
    pub const MESSAGE: c_int = 11;
    pub const OUTPUT_NAME: c_int = 15;
    pub const GET_SYMBOLS_V2: c_int = 25;
    pub const GET_SYMBOLS_V3: c_int = 28;
    pub const ADD_SYMBOLS_V2: c_int = 33;
    pub const GET_API_VERSION: c_int = 34;
}

pub mod output {
    pub const RELOCATABLE: u8 = 0;
    pub const EXECUTABLE: u8 = 1;
    pub const POSITION_INDEPENDENT_EXECUTABLE: u8 = 3;
}

pub mod definition {
    pub const STRONG: u8 = 0;
    pub const WEAK: u8 = 1;
    pub const UNDEFINED: u8 = 2;
    pub const WEAK_UNDEFINED: u8 = 3;
    pub const COMMON: u8 = 4;
}

pub mod kind {
    pub const UNKNOWN: u8 = 0;
    pub const FUNCTION: u8 = 1;
    pub const VARIABLE: u8 = 2;
}

pub mod visibility {
    pub const DEFAULT: u8 = 0;
    pub const PROTECTED: u8 = 1;
    pub const HIDDEN: u8 = 3;
}

pub mod resolution {
    /// Nothing defines the name.
    pub const UNDEFINED: u8 = 1;
    /// This definition prevails, and native code uses it.
    pub const PREVAILING: u8 = 2;
    pub const PREVAILING_FOR_BITCODE_ONLY: u8 = 3;
    /// Only bitcode uses it within the link, but it goes into the dynamic symbol table.
    pub const PREVAILING_AND_EXPORTED: u8 = 9;
}

/// One entry of the list that `onload` receives. The tag says which field holds its value.
#[repr(C)]
pub struct Offer {
    pub tag: c_int,
    pub value: Value,
}

#[repr(C)]
pub union Value {
    pub number: c_int,
    pub text: *const c_char,
    pub register_claim_file: unsafe extern "C" fn(ClaimFile) -> Status,
    pub register_hook: unsafe extern "C" fn(extern "C" fn() -> Status) -> Status,
    pub add_symbols: AddSymbols,
    pub get_symbols: GetSymbols,
    pub add_input_file: AddInputFile,
    pub message: Message,
    pub get_api_version: GetApiVersion,
}

pub type ClaimFile = extern "C" fn(&InputFile, &mut c_int) -> Status;
pub type AddSymbols = unsafe extern "C" fn(*mut c_void, c_int, *const Symbol) -> Status;
pub type GetSymbols = unsafe extern "C" fn(*mut c_void, c_int, *mut Symbol) -> Status;
pub type AddInputFile = unsafe extern "C" fn(*const c_char) -> Status;
pub type Message = unsafe extern "C" fn(c_int, *const c_char, ...) -> Status;
pub type GetApiVersion =
    unsafe extern "C" fn(*const c_char, *const c_char, c_int, c_int, *mut *const c_char, *mut *const c_char) -> c_int;

#[repr(C)]
pub struct InputFile {
    /// For a member of an archive, the archive's path.
    pub name: *const c_char,
    pub descriptor: c_int,
    pub offset: i64,
    pub size: i64,
    pub handle: *mut c_void,
}

#[repr(C)]
pub struct Symbol {
    pub name: *const c_char,
    pub version: *const c_char,
    /// The definition in the lowest byte. `add_symbols_v2` takes the kind in the next.
    pub definition: c_int,
    pub visibility: c_int,
    pub size: u64,
    pub comdat: *const c_char,
    pub resolution: c_int,
}
