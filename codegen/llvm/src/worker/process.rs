//! The link's side of a worker.

use super::protocol::{self, Loaded, ROLE, Request, Setup};
use crate::failure;
use ingot_diagnostics::{Diagnostic, Error, Result};
use serde::de::DeserializeOwned;
use std::io::{self, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ChildStderr, ChildStdin, Command, Stdio};

/// Dropping it ends the process.
pub struct Worker {
    child: Child,
    /// `None` once the worker has been told to end.
    requests: Option<ChildStdin>,
    replies: BufReader<ChildStderr>,
    /// Its answer to the setup has not been read.
    is_loading: bool,
}

/// A reply from a worker that is still alive.
pub struct Answer<T> {
    pub result: Result<T>,
    /// What LLVM wrote to standard error meanwhile.
    pub printed: Vec<u8>,
}

impl Worker {
    /// Does not wait for the library to load.
    pub fn start(setup: &Setup) -> Result<Self> {
        let cannot_start = |error: io::Error| {
            Diagnostic::new(format!("cannot start a process for libLLVM: {error}")).remedy("try a lower --threads")
        };
        let mut command = Command::new(own_program().map_err(cannot_start)?);
        command.arg0("ingot-llvm").env(ROLE, "1").stdin(Stdio::piped()).stderr(Stdio::piped());
        // Looking up the names in a crash's backtrace would take seconds.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let mut child = command.spawn().map_err(cannot_start)?;
        let requests = child.stdin.take();
        let replies = BufReader::with_capacity(1 << 16, child.stderr.take().expect("it is piped"));
        let mut worker = Self { child, requests, replies, is_loading: true };
        worker.send(setup);
        Ok(worker)
    }

    /// Waits for the library to load. Call it at most once, before any request.
    pub fn loaded(&mut self) -> Result<Loaded> {
        self.is_loading = false;
        let answer = self.receive(None)?;
        // The dynamic loader may have had something to say.
        let _ = io::stderr().write_all(&answer.printed);
        answer.result
    }

    /// After an error the worker is dead. `job` is what that error calls the work.
    pub fn ask<T: DeserializeOwned>(&mut self, request: &Request<'_>, job: Option<&str>) -> Result<Answer<T>> {
        if self.is_loading {
            self.loaded()?;
        }
        self.send(request);
        self.receive(job)
    }

    /// Lets the process end, without waiting for it.
    pub fn dismiss(&mut self) {
        self.requests = None;
    }

    fn send(&mut self, message: &impl serde::Serialize) {
        // A worker that has died shows it when its reply is read.
        if self.requests.as_mut().is_some_and(|requests| protocol::send(requests, message).is_err()) {
            self.dismiss();
        }
    }

    fn receive<T: DeserializeOwned>(&mut self, job: Option<&str>) -> Result<Answer<T>> {
        let mut printed = Vec::new();
        if let Ok(body) = protocol::receive(&mut self.replies, &mut printed)
            && let Ok(result) = postcard::from_bytes::<std::result::Result<T, Vec<Diagnostic>>>(&body)
        {
            return Ok(Answer { result: result.map_err(Error), printed });
        }
        self.dismiss();
        let status = self.child.wait().ok();
        Err(failure::explain("libLLVM", status, &printed, job).into())
    }
}

impl Drop for Worker {
    /// Waiting counts the worker's CPU time as the link's.
    fn drop(&mut self) {
        self.dismiss();
        if self.is_loading {
            let _ = self.child.kill();
        }
        // Some options make LLVM print a report at its end.
        let mut printed = Vec::new();
        if self.replies.read_to_end(&mut printed).is_ok() && !self.is_loading {
            let _ = io::stderr().write_all(&printed);
        }
        let _ = self.child.wait();
    }
}

/// On Linux this stays right even if the program's file is replaced during the link.
fn own_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}
