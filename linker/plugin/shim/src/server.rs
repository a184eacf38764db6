//! The `ingot` process that does the work.

use crate::wire::{self, Question, Wire};
use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

pub struct Server {
    socket: UnixStream,
    process: Child,
}

impl Server {
    pub fn start() -> Result<Self, String> {
        let program = own_path().ok_or("the plugin cannot find its own file")?.with_file_name("ingot");
        let start = || {
            let (socket, theirs) = UnixStream::pair()?;
            let process =
                Command::new(&program).args([wire::COMMAND, wire::VERSION]).stdin(OwnedFd::from(theirs)).spawn()?;
            Ok(Self { socket, process })
        };
        start().map_err(|error: std::io::Error| {
            format!(
                "cannot run {}: {error}; use the file that `ingot plugin-path` prints, or a link to it",
                program.display()
            )
        })
    }

    pub fn ask<T: Wire>(&mut self, question: &Question) -> Result<T, String> {
        match wire::send(&self.socket, question).and_then(|()| wire::receive::<Option<T>>(&self.socket)) {
            Ok(answer) => answer.ok_or_else(|| "stopped by the error above".to_owned()),
            Err(error) => match self.finish() {
                Some(status) => Err(format!("its process ended with {status}")),
                None => Err(error.to_string()),
            },
        }
    }

    /// Lets the process remove its files and end.
    pub fn finish(&mut self) -> Option<std::process::ExitStatus> {
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
        self.process.wait().ok()
    }
}

/// The real path of this library.
pub fn own_path() -> Option<PathBuf> {
    unsafe extern "C" {
        /// Fills in four pointers, of which the first is the file's name.
        fn dladdr(address: *const c_void, info: *mut [*const c_char; 4]) -> c_int;
    }
    let mut info = [std::ptr::null(); 4];
    // SAFETY: `info` has the layout of `Dl_info`, and the loader keeps the name for as long as the library.
    let name = unsafe {
        if dladdr(own_path as *const c_void, &mut info) == 0 {
            return None;
        }
        CStr::from_ptr(info[0])
    };
    Path::new(OsStr::from_bytes(name.to_bytes())).canonicalize().ok()
}
