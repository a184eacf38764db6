//! Turns a fault on a mapped file that shrank into an error.
//!
//! A signal handler may not allocate, so each message is written out beforehand and the handler only prints it.

use crate::Error;
use libc::{c_int, c_void, sigaction, siginfo_t};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// For the start of each mapping, its end and its message.
type Mappings = BTreeMap<usize, (usize, String)>;

static MAPPINGS: Mutex<Mappings> = Mutex::new(BTreeMap::new());
static EARLIER_ACTION: OnceLock<sigaction> = OnceLock::new();

/// While this lives, a bus error on a mapped file ends the process with an error.
pub struct BusErrorGuard(usize);

impl BusErrorGuard {
    pub fn new(bytes: &[u8], error: &Error) -> Self {
        install();
        let start = bytes.as_ptr().addr();
        mappings().insert(start, (start + bytes.len(), error.to_string()));
        Self(start)
    }
}

impl Drop for BusErrorGuard {
    fn drop(&mut self) {
        mappings().remove(&self.0);
    }
}

/// Prints the first message that any thread brings, and ends the process without running destructors.
pub fn exit_with(message: &str) -> ! {
    static IS_EXITING: AtomicBool = AtomicBool::new(false);
    // SAFETY: `write` gets a valid buffer, and all three calls are allowed in a signal handler.
    unsafe {
        while IS_EXITING.swap(true, Ordering::Relaxed) {
            libc::pause();
        }
        libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
        libc::_exit(1)
    }
}

fn mappings() -> MutexGuard<'static, Mappings> {
    MAPPINGS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn install() {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the type that SA_SIGINFO asks for.
    EARLIER_ACTION.get_or_init(|| unsafe {
        let mut action: sigaction = std::mem::zeroed();
        let mut earlier: sigaction = std::mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &action, &mut earlier);
        earlier
    });
}

unsafe extern "C" fn handle(signal: c_int, info: *mut siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes valid information.
    let info = unsafe { &*info };
    // SAFETY: it is only compared, and only for a fault, which has one.
    let address = unsafe { info.si_addr() }.addr();
    let is_fault = info.si_code > 0;
    // A thread that holds the lock touches no mapping, so the one that faulted does not hold it.
    if is_fault
        && let Some((_, (end, message))) = mappings().range(..=address).next_back()
        && address < *end
    {
        exit_with(message);
    }
    // SAFETY: the action came from the system, or is the default one.
    unsafe {
        let earlier = EARLIER_ACTION.get().copied().unwrap_or(std::mem::zeroed());
        libc::sigaction(signal, &earlier, std::ptr::null_mut());
        // A fault repeats by itself on return, and the earlier handler then sees its address.
        if !is_fault {
            libc::raise(signal);
        }
    }
}
