//! A new file that gets its name when it is complete.
//!
//! On Linux it has no name at all until then, so not even a kill leaves it behind.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use tempfile::{Builder, TempPath};

const PREFIX: &str = ".ingot-";

pub struct PendingFile {
    pub file: File,
    name: Option<TempPath>,
}

impl PendingFile {
    pub fn beside(path: &Path, mode: u32) -> io::Result<Self> {
        let folder = folder_of(path);
        // The error of a missing folder should not mention a temporary name.
        std::fs::metadata(folder)?;
        #[cfg(target_os = "linux")]
        if let Some(file) = nameless::create(folder, mode) {
            return Ok(Self { file, name: None });
        }
        let named = Builder::new().prefix(PREFIX).permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
        let (file, name) = named.into_parts();
        Ok(Self { file, name: Some(name) })
    }

    pub fn rename(self, path: &Path) -> io::Result<()> {
        let name = match self.name {
            Some(name) => name,
            // A link cannot replace a file, so it takes two steps.
            #[cfg(target_os = "linux")]
            None => {
                let link = |name: &Path| nameless::link(&self.file, name);
                Builder::new().prefix(PREFIX).make_in(folder_of(path), link)?.into_temp_path()
            }
            #[cfg(not(target_os = "linux"))]
            None => unreachable!("only Linux has nameless files"),
        };
        // A program cannot be run while it is open for writing.
        drop(self.file);
        name.persist(path).map_err(|failure| failure.error)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(target_os = "linux")]
mod nameless {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    /// Fails where the file system has no such files, or there is no `/proc` through which to name one.
    pub fn create(folder: &Path, mode: u32) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(mode)).ok()?);
        handle_of(&file).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle_of(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle_of(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}
