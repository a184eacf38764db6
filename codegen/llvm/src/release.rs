//! Which release of LLVM a link needs, going by its inputs.

use ingot_bitcode::ir::Dialect;
use ingot_lto_interface::Input;

pub struct Needs {
    /// The oldest libLLVM that will do.
    pub minimum_major: u32,
    /// The input that raises the minimum, if one does.
    pub reason: Option<String>,
    /// Every input is in a dialect that Ingot reads, so libLLVM need not check or mend its debug info.
    pub is_all_modelled: bool,
}

impl Needs {
    pub fn of(inputs: &[Input<'_>]) -> Self {
        let oldest = Dialect::OLDEST.major();
        let newer = inputs.iter().filter(|input| input.table.llvm_version() > Some(oldest));
        let newest = newer.max_by_key(|input| input.table.llvm_version());
        Self {
            minimum_major: newest.and_then(|input| input.table.llvm_version()).unwrap_or(oldest),
            reason: newest.map(|input| format!("{} was written by {}", input.name, input.table.producer)),
            is_all_modelled: inputs.iter().all(|input| input.table.llvm_version().and_then(Dialect::of).is_some()),
        }
    }
}

/// Sharing types between partitions relies on the order in which a release makes debug info. A release joins
/// once the case `lto/debug-types` passes with it.
pub fn can_share_types(major: u32) -> bool {
    matches!(major, 22 | 23)
}
