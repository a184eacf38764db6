//! Makes LLVM emit `.llvm_addrsig`, the table of symbols that safe identical-code folding must leave alone.
//!
//! The option is out of the C API's reach, but the assembler directives behind it work from module assembly.

use crate::global::{AddressMatters, Global, linkage};
use crate::module::Module;

pub fn add_table(module: &Module) {
    let mut assembly = b".addrsig\n".to_vec();
    for global in module.globals().filter(|&global| is_significant(global)) {
        let name = global.name();
        // Without a table every symbol counts as significant, which is safe.
        if name.is_empty() || name.iter().any(|byte| b"\"\\\n\r\0".contains(byte)) {
            return;
        }
        assembly.extend(b".addrsig_sym \"");
        match name.strip_prefix(b"\x01") {
            Some(verbatim) => assembly.extend(verbatim),
            None if global.linkage() == linkage::PRIVATE => assembly.extend(b".L".iter().chain(&name)),
            None => assembly.extend(&name),
        }
        assembly.extend(b"\"\n");
    }
    module.append_assembly(&assembly);
}

/// Declarations count too: an address may be compared in another object than the one that defines it.
fn is_significant(global: Global) -> bool {
    let matters = match global.address_matters() {
        AddressMatters::Everywhere => global.is_emitted() || global.is_used(),
        AddressMatters::InOtherModules => global.is_emitted() && !global.is_local() && global.has_default_visibility(),
        AddressMatters::Nowhere => false,
    };
    matters && !global.is_thread_local_variable() && !global.belongs_to_llvm()
}
