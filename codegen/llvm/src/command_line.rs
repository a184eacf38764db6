//! LLVM's global command-line options.
//!
//! `LLVMParseCommandLineOptions` ignores unknown options and returns nothing, so a typing mistake would pass in
//! silence. The C++ function behind it does say whether it succeeded. This is the one place where Ingot looks past
//! the C API: the mangled name spells out the parameter types, so a release that changes them merely lacks the
//! symbol, and its options are then set unchecked.

use crate::api::{Api, c_string};
use crate::library::Library;
use ingot_diagnostics::{Diagnostic, Error, Result};
use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::null;

const CHECKED_PARSER: &str =
    "_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamEPNS_3vfs10FileSystemES2_b";
const NULL_STREAM: &str = "_ZN4llvm5nullsEv";

#[repr(C)]
struct StringRef(*const c_char, usize);

type NullStream = unsafe extern "C" fn() -> *const c_void;
type CheckedParser = unsafe extern "C" fn(
    count: c_int,
    arguments: *const *const c_char,
    overview: StringRef,
    errors: *const c_void,
    file_system: *const c_void,
    environment_variable: *const c_char,
    long_options_need_two_dashes: bool,
) -> bool;

pub fn parse(library: &Library, options: &[String]) -> Result<()> {
    // One option at a time, with any value that follows it, so that the error can name the bad one.
    let rejected = options.chunk_by(|_, next| !next.starts_with('-')).filter(|option| !set(&library.api, option));
    let describe = |option: &[String]| {
        Diagnostic::new(format!("unknown LLVM option or bad value: {}", option.join(" ")))
            .place(format!("given to {} (version {})", library.path.display(), library.version))
            .remedy("`llc --help-list-hidden` lists LLVM's options")
    };
    Error::unless_empty(rejected.map(describe).collect())
}

fn set(api: &Api, option: &[String]) -> bool {
    let words: Vec<CString> = std::iter::once(c"ingot".to_owned()).chain(option.iter().map(c_string)).collect();
    // Some options keep pointers into their arguments.
    let arguments: Vec<*const c_char> = words.leak().iter().map(|word| word.as_ptr()).collect();
    let count = arguments.len() as c_int;
    // SAFETY: the types are those that the mangled names spell out, and `arguments` holds `count` C strings.
    unsafe {
        match (api.library.get::<CheckedParser>(CHECKED_PARSER), api.library.get::<NullStream>(NULL_STREAM)) {
            (Ok(parse), Ok(null_stream)) => {
                parse(count, arguments.as_ptr(), StringRef(c"".as_ptr(), 0), null_stream(), null(), null(), false)
            }
            _ => {
                (api.LLVMParseCommandLineOptions)(count, arguments.as_ptr(), c"".as_ptr());
                true
            }
        }
    }
}
