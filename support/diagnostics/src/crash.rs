//! Turns the crashes whose cause is known into errors: one inside foreign code, or a fault on a file that shrank.
//!
//! The heap may be in ruins by then, so each message is written out beforehand and the handler only prints it.

use crate::Error;
use libc::{c_int, c_void, sigaction, siginfo_t};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

const SIGNALS: [c_int; 6] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGABRT];

/// For the start of each mapping, its end and its message.
type Mappings = BTreeMap<usize, (usize, String)>;

static MAPPINGS: Mutex<Mappings> = Mutex::new(BTreeMap::new());
static EARLIER_ACTIONS: OnceLock<[sigaction; SIGNALS.len()]> = OnceLock::new();

thread_local! {
    static THREAD_MESSAGE: Cell<Option<*const str>> = const { Cell::new(None) };
}

/// While this lives, a crash of the thread that made it ends the process with an error.
pub struct CrashGuard {
    _message: String,
    outer: Option<*const str>,
}

impl CrashGuard {
    /// # Safety
    /// A thread's guards are dropped in the reverse order of their making.
    pub unsafe fn new(error: &Error) -> Self {
        install();
        let message = error.to_string();
        Self { outer: THREAD_MESSAGE.replace(Some(&raw const *message)), _message: message }
    }
}

impl Drop for CrashGuard {
    fn drop(&mut self) {
        THREAD_MESSAGE.set(self.outer);
    }
}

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
    let replace = |signal| unsafe {
        let mut action: sigaction = std::mem::zeroed();
        let mut earlier: sigaction = std::mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        // Rust gives each thread a second stack, so an overflow of the first can be reported too.
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(signal, &action, &mut earlier);
        earlier
    };
    EARLIER_ACTIONS.get_or_init(|| SIGNALS.map(replace));
}

unsafe extern "C" fn handle(signal: c_int, info: *mut siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes valid information.
    let info = unsafe { &*info };
    // SAFETY: it is only compared, and only for a fault, which has one.
    let address = unsafe { info.si_addr() }.addr();
    let is_fault = info.si_code > 0 && signal != libc::SIGABRT;
    // A thread that holds the lock touches no mapping, so the one that faulted does not hold it.
    if signal == libc::SIGBUS
        && is_fault
        && let Some((_, (end, message))) = mappings().range(..=address).next_back()
        && address < *end
    {
        exit_with(message);
    }
    if let Some(message) = THREAD_MESSAGE.get() {
        // SAFETY: the guard that owns the message is alive, or it would have taken the pointer back.
        exit_with(unsafe { &*message });
    }
    let position = SIGNALS.iter().position(|&known| known == signal);
    // SAFETY: the action came from the system, or is the default one.
    unsafe {
        let earlier = match (EARLIER_ACTIONS.get(), position) {
            (Some(actions), Some(position)) => actions[position],
            _ => std::mem::zeroed(),
        };
        libc::sigaction(signal, &earlier, std::ptr::null_mut());
        // A fault repeats by itself on return, and the earlier handler then sees its address.
        if !is_fault || signal == libc::SIGTRAP {
            libc::raise(signal);
        }
    }
}
