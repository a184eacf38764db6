//! Rewrites a module so that LLVM's default target options give the ELF object that a linker wants.
//!
//! The C API cannot turn on `.init_array`, function and data sections, or the address-significance table. Each of
//! them can be had by changing the IR after optimization instead.

mod address_significance;
pub mod constructors;
mod sections;

use crate::module::Module;

pub fn prepare(module: &Module) {
    // Comdats and assembly can only refer to a global by name.
    for global in module.globals().filter(|global| global.is_local() && global.name().is_empty()) {
        global.set_name("__unnamed");
    }
    // The table comes first, to leave out the constructor slots; sections last, as a slot shares only real comdats.
    address_significance::add_table(module);
    constructors::lower(module);
    sections::separate(module);
}
