//! Turns what LLVM has to say into Ingot's diagnostics.
//!
//! LLVM reports most errors to a handler and then carries on as if it had succeeded, so every step ends with
//! [`Messages::check`]. Its fatal errors and crashes end the worker, whose last words say why.

use crate::api::{Api, ContextRef, DiagnosticRef, copy_text};

use ingot_diagnostics::{Diagnostic, Error, Result};
use std::cell::RefCell;
use std::ffi::{c_char, c_int, c_void};

const SEVERITY_ERROR: c_int = 0;
const SEVERITY_WARNING: c_int = 1;

/// The errors and warnings of one job.
pub struct Messages<'a> {
    api: &'a Api,
    job: &'a str,
    errors: RefCell<Vec<Diagnostic>>,
    warnings: RefCell<Vec<Diagnostic>>,
}

impl<'a> Messages<'a> {
    pub fn new(api: &'a Api, job: &'a str) -> Box<Self> {
        Box::new(Self { api, job, errors: RefCell::default(), warnings: RefCell::default() })
    }

    /// Without a listener LLVM prints its messages, and ends the process at the first error.
    ///
    /// # Safety
    /// `context` is live, and is disposed of before `self` moves or is dropped.
    pub unsafe fn listen(&self, context: ContextRef) {
        // SAFETY: the caller's promise.
        unsafe { (self.api.LLVMContextSetDiagnosticHandler)(context, record, (&raw const *self).cast_mut().cast()) };
    }

    /// A diagnostic that names the job, from text of any number of lines.
    pub fn describe(&self, text: &str) -> Diagnostic {
        let mut lines = text.lines().filter(|line| !line.trim().is_empty());
        let mut diagnostic = Diagnostic::new(lines.next().unwrap_or("LLVM failed without saying why"));
        diagnostic.places.extend(lines.map(String::from));
        diagnostic.place(format!("in {}", self.job))
    }

    /// Fails if LLVM has reported errors.
    pub fn check(&self) -> Result<()> {
        Error::unless_empty(self.errors.take())
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        self.warnings.take()
    }
}

unsafe extern "C" fn record(info: DiagnosticRef, messages: *mut c_void) {
    // SAFETY: `messages` is the pointer that `listen` registered, and `info` is live during this call.
    unsafe {
        let messages = &*messages.cast::<Messages>();
        let api = messages.api;
        let list = match (api.LLVMGetDiagInfoSeverity)(info) {
            SEVERITY_ERROR => &messages.errors,
            SEVERITY_WARNING => &messages.warnings,
            _ => return,
        };
        list.borrow_mut().push(messages.describe(&api.take_message((api.LLVMGetDiagInfoDescription)(info))));
    }
}

/// Makes LLVM print the pass and the function that it was working on when it crashes or gives up.
pub fn report_crashes(api: &Api) {
    // SAFETY: the handler has the type that LLVM expects, and never returns.
    unsafe {
        (api.LLVMEnablePrettyStackTrace)();
        (api.LLVMInstallFatalErrorHandler)(report_and_abort);
        // The link reports the crash, and a core file would only litter the build.
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        // A tool that stops reading its input must not end the worker.
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
    }
}

/// LLVM's own handler would often exit, and then not say where it was.
unsafe extern "C" fn report_and_abort(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    eprintln!("LLVM ERROR: {}", unsafe { copy_text(reason) });
    std::process::abort()
}
