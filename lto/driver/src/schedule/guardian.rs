//! Returns the jobserver's tokens if the link ends without doing so.
//!
//! No handler runs on a kill, so a shell does it. It is told the number of tokens held whenever that changes, and writes
//! the last number of them back when its input closes. A token is counted after it is taken and uncounted before it is
//! returned, so none is ever returned twice.

use jobserver::Client;
use std::fs::OpenOptions;
use std::io::Write;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

const SCRIPT: &str = r#"held=0
while read -r count; do held=$count; done
while [ "$held" -gt 0 ]; do printf +; held=$((held - 1)); done"#;

pub struct Guardian {
    held: usize,
    /// Absent on a system without a shell, where only an orderly exit returns tokens.
    shell: Option<Child>,
}

impl Guardian {
    pub fn start(client: &Client) -> Self {
        let shell = writing_end(client).and_then(|jobserver| {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", SCRIPT]).env_clear();
            // A group of its own keeps the terminal's Ctrl-C from it.
            shell.process_group(0).stdin(Stdio::piped()).stdout(jobserver).stderr(Stdio::null()).spawn().ok()
        });
        Self { held: 0, shell }
    }

    pub fn add(&mut self, change: isize) {
        self.held = self.held.saturating_add_signed(change);
        if let Some(input) = self.shell.as_mut().and_then(|shell| shell.stdin.as_mut()) {
            // A shell that has gone cannot be helped.
            let _ = input.write_all(format!("{}\n", self.held).as_bytes());
        }
    }
}

impl Drop for Guardian {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.shell {
            let _ = shell.wait();
        }
    }
}

/// The client shows its channel only in the flags that it would give a child.
fn writing_end(client: &Client) -> Option<OwnedFd> {
    let mut child = Command::new("true");
    client.configure(&mut child);
    let flags = child.get_envs().find_map(|(_, value)| value?.to_str())?;
    let (_, channel) = flags.rsplit_once("--jobserver-auth=")?;
    if let Some(path) = channel.strip_prefix("fifo:") {
        return OpenOptions::new().read(true).write(true).open(path).ok().map(OwnedFd::from);
    }
    let descriptor = channel.split_once(',')?.1.parse().ok()?;
    // SAFETY: the client keeps this descriptor open.
    unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned().ok()
}
