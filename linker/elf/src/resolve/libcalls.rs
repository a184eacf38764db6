//! The functions that code generation may call though no bitcode mentions them.
//!
//! If such a function is itself bitcode, it must be loaded before LTO and survive it: afterwards is too late.

use super::Resolved;
use super::names::Definition;
use ingot_bitcode::symtab::{State, runtime_functions};
use ingot_linker_common::ids::SymbolId;
use rustc_hash::FxHashSet;

impl Resolved<'_> {
    pub(super) fn load_libcall_bitcode(&mut self) {
        let libcalls: Vec<SymbolId> =
            runtime_functions().iter().filter_map(|name| self.names.find(name.as_bytes())).collect();
        for &symbol in &libcalls {
            self.names[symbol].visible_to_native = true;
            if matches!(self.names[symbol].definition, Definition::Lazy(file) if self.files[file].bitcode().is_some()) {
                self.want(symbol);
            }
        }
        self.keep_needs_of_native_members(libcalls);
        self.expose_emulated_tls();
    }

    /// With emulated TLS, machine code knows the variable `x` as `__emutls_v.x`, while bitcode still calls it `x`.
    fn expose_emulated_tls(&mut self) {
        if self.names.find(b"__emutls_get_address").is_none() {
            return;
        }
        let controls = self.names.globals.iter().filter(|global| global.definition == Definition::None);
        let names = controls.filter_map(|global| global.name.strip_prefix(b"__emutls_v."));
        let variables: Vec<SymbolId> = names.filter_map(|name| self.names.find(name)).collect();
        for symbol in variables {
            self.names[symbol].visible_to_native = true;
            self.want(symbol);
        }
    }

    /// A native member that a late call loads may in turn use bitcode, as Rust's `compiler_builtins` use the
    /// personality routine of `std`.
    fn keep_needs_of_native_members(&mut self, mut pending: Vec<SymbolId>) {
        let mut seen = FxHashSet::default();
        while let Some(symbol) = pending.pop() {
            match self.names[symbol].definition {
                Definition::Regular { .. } => self.names[symbol].visible_to_native = true,
                Definition::Lazy(member) if self.files[member].object().is_some() && seen.insert(member) => {
                    let mentions = self.bindings[member].symbols.iter().zip(&self.files[member].interface.symbols);
                    pending.extend(mentions.filter(|(_, entry)| entry.state == State::Undefined).map(|(&id, _)| id));
                }
                _ => {}
            }
        }
    }
}
