//! The output file, which appears whole or not at all.
//!
//! Threads hand over finished blocks with positioned writes. That needs less memory than a mapping of the whole
//! file, takes no page faults, and turns a full disk into an error where a mapping would raise a signal.

use crate::mapping::check_inputs;
use crate::pending::PendingFile;
use crate::size_limit::survive_size_limit;
use ingot_diagnostics::{Diagnostic, Error, Result};
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// Stands for standard output in messages. No device has this name.
const STANDARD_OUTPUT: &str = "to standard output";

pub struct OutputFile<'a> {
    path: &'a Path,
    target: Target,
}

enum Target {
    /// A new file beside the output. It is renamed on success and removed when dropped.
    Temporary(PendingFile),
    /// The contents for a device or pipe, which must be written in order and never replaced.
    Buffer(Mutex<Vec<u8>>),
}

impl<'a> OutputFile<'a> {
    pub fn create(path: &'a Path, size: u64) -> Result<Self> {
        Self::with_mode(path, size, 0o777)
    }

    /// A plain file that takes the place of whatever has its name: a link or a device is never written through.
    pub fn plain(path: &'a Path, size: u64, mode: u32) -> Result<Self> {
        Ok(Self { path, target: temporary_beside(path, size, mode).map_err(|error| cannot_write(path, &error))? })
    }

    /// Contents that go to standard output once they are complete.
    pub fn standard_output(size: u64) -> Result<Self> {
        let path = Path::new(STANDARD_OUTPUT);
        Ok(Self { path, target: buffer(size).map_err(|error| cannot_write(path, &error))? })
    }

    /// The new file, for setting its dates and permissions. A device or pipe has none.
    pub fn file(&self) -> Option<&fs::File> {
        if let Target::Temporary(pending) = &self.target { Some(&pending.file) } else { None }
    }

    pub fn with_mode(path: &'a Path, size: u64, mode: u32) -> Result<Self> {
        let target = match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            Ok(metadata) if !metadata.is_file() => buffer(size),
            // These are links to an open file, and only the system may replace them.
            Ok(_) if path.is_symlink() && (path.starts_with("/dev") || path.starts_with("/proc")) => buffer(size),
            _ => temporary_beside(path, size, mode),
        };
        Ok(Self { path, target: target.map_err(|error| cannot_write(path, &error))? })
    }

    /// Claims the disk space in one step. Writes then go faster, and ext4 has no reason to flush before the rename.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub fn reserve(&self, size: u64) {
        #[cfg(target_os = "linux")]
        if let Some(file) = self.file() {
            // Where this fails for lack of space or support, the writes will tell which.
            let _ = rustix::fs::fallocate(file, rustix::fs::FallocateFlags::empty(), 0, size);
        }
    }

    pub fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        match &self.target {
            Target::Temporary(pending) => {
                pending.file.write_all_at(bytes, offset).map_err(|error| cannot_write(self.path, &error))
            }
            Target::Buffer(buffer) => {
                let mut buffer = buffer.lock().unwrap_or_else(PoisonError::into_inner);
                buffer[offset as usize..][..bytes.len()].copy_from_slice(bytes);
                Ok(())
            }
        }
    }

    /// Fails if an input has changed since it was opened.
    pub fn commit(self) -> Result<()> {
        check_inputs()?;
        let result = match self.target {
            Target::Temporary(pending) => pending.rename(self.path),
            Target::Buffer(buffer) => {
                let bytes = buffer.into_inner().unwrap_or_else(PoisonError::into_inner);
                if self.path == Path::new(STANDARD_OUTPUT) {
                    return print(&bytes);
                }
                OpenOptions::new()
                    .write(true)
                    .truncate(true)
                    .open(self.path)
                    .and_then(|mut device| device.write_all(&bytes))
            }
        };
        result.map_err(|error| cannot_write(self.path, &error))
    }
}

fn temporary_beside(path: &Path, size: u64, mode: u32) -> io::Result<Target> {
    survive_size_limit();
    let pending = PendingFile::beside(path, mode)?;
    pending.file.set_len(size)?;
    Ok(Target::Temporary(pending))
}

fn buffer(size: u64) -> io::Result<Target> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    bytes.resize(size as usize, 0);
    Ok(Target::Buffer(Mutex::new(bytes)))
}

/// Writes a whole file, or leaves it as it was.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let file = OutputFile::with_mode(path, bytes.len() as u64, 0o666)?;
    file.write_at(0, bytes)?;
    file.commit()
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Error {
    let problem = Diagnostic::new(format!("cannot write {}: {error}", path.display()));
    match error.kind() {
        io::ErrorKind::FileTooLarge => problem.remedy("raise the limit on file sizes that `ulimit -f` shows").into(),
        _ => problem.into(),
    }
}

/// Writes to standard output. A reader that has seen enough, as `head` has, is no error.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut output = io::stdout().lock();
    match output.write_all(bytes).and_then(|()| output.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(cannot_write(STANDARD_OUTPUT.as_ref(), &error)),
        _ => Ok(()),
    }
}
