//! The `ingot` program's allocator. The library leaves that choice to its user, and libLLVM keeps the C library's.

use mimalloc::{MiMalloc, sys};
use std::ffi::c_long;

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// Rust's runtime allocates before `main`, and the first allocation already acts on the options. The priority
/// puts this after mimalloc's own constructor, and before the one that makes a process a worker for libLLVM.
#[used]
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array.00102"))]
static CONSTRUCTOR: extern "C" fn() = configure;

/// The default of 1 GiB can leave no room for libLLVM under `ulimit -v`. Later arenas grow from this size.
const FIRST_ARENA_KIB: c_long = 64 << 10;

/// mimalloc's environment variables still outrank these settings.
extern "C" fn configure() {
    // SAFETY: initializing twice is allowed, both options exist, and no other thread is running yet.
    unsafe {
        sys::mi_process_init();
        sys::mi_option_set_default(sys::mi_option_arena_reserve, FIRST_ARENA_KIB);
        // Asking for huge pages adds a quarter to a small link's peak memory. If this were set before initialization, it
        // would turn them off for the whole process, and for the compilers that Ingot runs.
        sys::mi_option_set_default(sys::mi_option_allow_thp, 0);
    }
}

/// Gives the calling thread's free memory back to the system.
pub fn trim() {
    mimalloc::collect(true);
}
