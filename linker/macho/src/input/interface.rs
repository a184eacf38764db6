//! What a dylib offers, whether it was read from a Mach-O file or from a text stub.

use crate::options::Mode;
use crate::target::Version;
use ingot_linker_common::id;
use rustc_hash::FxHashMap;

id!(DylibId);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Export {
    pub is_weak: bool,
    pub is_thread_local: bool,
    /// The oldest system that the output is for lacks it.
    pub may_be_missing: bool,
}

/// What one dylib or stub says about itself.
#[derive(Clone, Default)]
pub struct Interface {
    pub install_name: Vec<u8>,
    pub current_version: Version,
    pub compatibility_version: Version,
    pub exports: Vec<(Vec<u8>, Export)>,
    pub reexports: Vec<Vec<u8>>,
    pub run_paths: Vec<Vec<u8>>,
}

pub struct Dylib {
    /// The file that it was read from.
    pub name: String,
    pub install_name: Vec<u8>,
    pub current_version: Version,
    pub compatibility_version: Version,
    pub exports: FxHashMap<Vec<u8>, Export>,
    pub position: usize,
    /// Each way in which it was asked for.
    pub(super) modes: Vec<Mode>,
}

impl Dylib {
    pub fn is(&self, mode: Mode) -> bool {
        self.modes.contains(&mode)
    }

    pub fn is_only_implicit(&self) -> bool {
        self.modes.iter().all(|&mode| mode == Mode::Implicit)
    }
}
