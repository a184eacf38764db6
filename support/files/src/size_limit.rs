//! Turns a write past `ulimit -f` from a fatal signal into an error of that write.

use std::sync::Once;

/// Call this before writing files. A program that has made its own choice for the signal keeps it.
pub fn survive_size_limit() {
    static INSTALLED: Once = Once::new();
    // SAFETY: all zeros is a valid `sigaction`, and the handler does nothing.
    INSTALLED.call_once(|| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGXFSZ, std::ptr::null(), &mut action);
        if action.sa_sigaction == libc::SIG_DFL {
            // Unlike `SIG_IGN`, a handler does not pass to the compilers that Ingot runs.
            action.sa_sigaction = do_nothing as *const () as usize;
            action.sa_flags = libc::SA_RESTART;
            libc::sigaction(libc::SIGXFSZ, &action, std::ptr::null_mut());
        }
    });
}

extern "C" fn do_nothing(_: libc::c_int) {}
