//! libLLVM runs in worker processes, never in the link's own.
//!
//! Its options are process-wide, and its fatal errors and crashes cannot be survived. In a worker they cost only that
//! process: the link learns how it ended, and goes on to clean up and report.
//!
//! A worker is the running program started again. It takes over before `main`, so a program that uses Ingot as a library
//! needs no code for it. It serves one request at a time. Requests arrive on its standard input, and replies go to its
//! standard error behind a marker, so whatever LLVM prints reaches the link in order with the reply that it belongs to.

mod process;
mod protocol;
mod serve;

pub use process::{Answer, Worker};
pub use protocol::{Loaded, Request, Setup};
