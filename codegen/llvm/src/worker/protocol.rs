//! What a link and its workers say to each other.

use crate::invocation::{Invocation, Stage};
use crate::library::{Search, Version};
use crate::tools::Tools;
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

/// Its presence in the environment makes a process a worker.
pub const ROLE: &str = "INGOT_LLVM_WORKER";

/// Starts each message. LLVM prints no such bytes.
const MARKER: &[u8] = b"\0\xffingot message\xff\0\n";

/// The first message to a worker, which answers with [`Loaded`].
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Setup {
    pub search: Search,
    /// LLVM's command line.
    pub options: Vec<String>,
    /// LLVM prints its remarks, and with them its other messages, instead of handing them over.
    pub prints_remarks: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Loaded {
    pub path: PathBuf,
    pub version: Version,
}

#[derive(Serialize, Deserialize)]
pub enum Request<'a> {
    /// Hands words to LLVM's option parser, which prints its complaints.
    ParseOptions(Vec<String>),
    HostCpu,
    Compile(#[serde(borrow)] Invocation<'a>, Vec<Stage>, Option<Tools>),
    Translate {
        invocation: Invocation<'a>,
        as_assembly: bool,
    },
    DataLayout(Invocation<'a>),
    Upgrade {
        name: &'a str,
        bitcode: &'a [u8],
    },
    Verify {
        name: &'a str,
        bitcode: &'a [u8],
    },
}

pub fn send(stream: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = postcard::to_allocvec(message).map_err(|error| io::Error::other(error.to_string()))?;
    stream.write_all(&[MARKER, &(body.len() as u64).to_le_bytes(), &body].concat())
}

/// Reads the next message, and adds whatever comes before it to `printed`.
pub fn receive(stream: &mut impl BufRead, printed: &mut Vec<u8>) -> io::Result<Vec<u8>> {
    while !printed.ends_with(MARKER) {
        if stream.read_until(b'\n', printed)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    printed.truncate(printed.len() - MARKER.len());
    let mut length = [0; 8];
    stream.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let mut body = Vec::new();
    if stream.take(length).read_to_end(&mut body)? as u64 != length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(body)
}
