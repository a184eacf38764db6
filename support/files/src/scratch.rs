//! A private temporary folder that is removed however the process ends.
//!
//! No handler runs on a kill, so a shell waits on a pipe that only this process holds open, and cleans up when it closes.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

pub struct ScratchFolder {
    folder: TempDir,
    /// Absent on a system without a shell, where only an orderly exit cleans up.
    sweeper: Option<Child>,
}

impl ScratchFolder {
    /// In the system's folder for temporary files.
    pub fn new() -> io::Result<Self> {
        Self::inside(&std::env::temp_dir(), "ingot-")
    }

    pub fn inside(parent: &Path, prefix: &str) -> io::Result<Self> {
        let private = Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix(prefix).permissions(private).tempdir_in(parent)?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"read -r _; exec /bin/rm -rf -- "$0""#]).arg(folder.path()).env_clear();
        // A group of its own keeps the terminal's Ctrl-C from it.
        shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { folder, sweeper: shell.spawn().ok() })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(self.path());
        self.folder.disable_cleanup(true);
        if let Some(sweeper) = &mut self.sweeper {
            let _ = sweeper.kill().and_then(|()| sweeper.wait());
        }
    }
}
