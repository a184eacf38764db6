//! Turns what LLVM has to say into Ingot's diagnostics.
//!
//! LLVM reports most errors to a handler and then carries on as if it had succeeded, so every step ends with
//! [`Messages::check`]. Its fatal errors and crashes cannot be survived at all, and end the process with an error.

use crate::api::{Api, ContextRef, DiagnosticRef, copy_text};
use ingot_diagnostics::crash::{self, CrashGuard};
use ingot_diagnostics::{Diagnostic, Error, Result};
use std::cell::RefCell;
use std::ffi::{c_char, c_int, c_void};

const SEVERITY_ERROR: c_int = 0;
const SEVERITY_WARNING: c_int = 1;
const HOW_TO_REPORT: &str =
    "compile these files again; if it persists, link with --reproduce=case.tar and send that with a report";

thread_local! {
    /// The fatal-error handler takes no argument of ours, but runs on the thread that failed.
    static CURRENT_JOB: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// The errors and warnings of the job that this thread is running.
pub struct Messages<'a> {
    api: &'a Api,
    job: &'a str,
    errors: RefCell<Vec<Diagnostic>>,
    warnings: RefCell<Vec<Diagnostic>>,
    _guard: CrashGuard,
}

impl<'a> Messages<'a> {
    /// # Safety
    /// `context` is live, and is disposed of before the result is dropped. A thread has one job at a time.
    pub unsafe fn listen(api: &'a Api, context: ContextRef, job: &'a str) -> Box<Self> {
        CURRENT_JOB.set(Some(job.to_owned()));
        // SAFETY: no other job of this thread is alive.
        let _guard = unsafe { CrashGuard::new(&describe("libLLVM crashed", Some(job)).remedy(HOW_TO_REPORT).into()) };
        let messages = Box::new(Self { api, job, errors: RefCell::default(), warnings: RefCell::default(), _guard });
        // SAFETY: the box keeps its address for as long as the context can call the handler.
        unsafe { (api.LLVMContextSetDiagnosticHandler)(context, record, (&raw const *messages).cast_mut().cast()) };
        messages
    }

    /// A diagnostic that names the job, from text of any number of lines.
    pub fn describe(&self, text: &str) -> Diagnostic {
        describe(text, Some(self.job))
    }

    /// Fails if LLVM has reported errors.
    pub fn check(&self) -> Result<()> {
        Error::unless_empty(self.errors.take())
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        self.warnings.take()
    }
}

impl Drop for Messages<'_> {
    fn drop(&mut self) {
        CURRENT_JOB.set(None);
    }
}

fn describe(text: &str, job: Option<&str>) -> Diagnostic {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let mut diagnostic = Diagnostic::new(lines.next().unwrap_or("LLVM failed without saying why"));
    diagnostic.places.extend(lines.map(String::from));
    if let Some(job) = job {
        diagnostic = diagnostic.place(format!("in {job}"));
    }
    diagnostic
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

pub fn install_fatal_error_handler(api: &Api) {
    // SAFETY: the handler has the type that LLVM expects, and never returns.
    unsafe { (api.LLVMInstallFatalErrorHandler)(report_and_exit) }
}

unsafe extern "C" fn report_and_exit(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let text = format!("LLVM cannot continue: {}", unsafe { copy_text(reason) });
    let problem = CURRENT_JOB.with_borrow(|job| describe(&text, job.as_deref()));
    // `exit` would run LLVM's static destructors under the feet of the other jobs.
    crash::exit_with(&Error::from(problem.remedy(HOW_TO_REPORT)).to_string())
}
