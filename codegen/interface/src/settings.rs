//! What is the same for all partitions of a link. The target triple is not here: each partition has it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Settings {
    /// For functions without a `target-cpu` attribute; empty means the target's baseline.
    pub cpu: String,
    /// For functions without a `target-features` attribute, such as `+avx2,-sse4a`.
    pub features: String,
    pub relocation: Relocation,
    pub level: Level,
    /// The generator checks its input before it relies on it.
    pub verify: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Relocation {
    /// Whichever of the others the module was compiled for.
    AsCompiled,
    Static,
    /// For shared libraries and position-independent executables; `dso_local` in the IR tells them apart.
    #[default]
    Pic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Level {
    /// Dead code is dropped, and nothing else is optimized.
    O0,
    /// Favours link time.
    O1,
    #[default]
    O2,
    /// Favours run time.
    O3,
    /// Favours size.
    Os,
}

ingot_bitcode::encodable!(
    enum Level {
        O0,
        O1,
        O2,
        O3,
        Os,
    }
);
