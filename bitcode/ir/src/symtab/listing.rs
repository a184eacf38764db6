//! The symbols of a bitcode file as `nm` and an archive's index see them: locals included, in LLVM's order.

use super::read::{aliased_object, describe, is_for_llvm_only};
use super::{Symbol, assembly, embedded};
use crate::Result;
use crate::bitstream::codes::module;
use crate::ir::Linkage;
use crate::read::File;

pub struct Listing<'data> {
    pub triple: String,
    pub data_layout: String,
    pub symbols: Vec<Listed<'data>>,
}

pub struct Listed<'data> {
    pub symbol: Symbol<'data>,
    pub local: bool,
    pub code: bool,
    pub constant: bool,
}

impl<'data> Listing<'data> {
    pub fn read(bytes: &'data [u8]) -> Result<Self> {
        let file = File::read(bytes)?;
        let mut symbols = Vec::new();
        for outline in &file.modules {
            for code in [module::FUNCTION, module::VARIABLE, module::ALIAS, module::IFUNC] {
                let globals = outline.globals.iter().filter(|global| {
                    global.code == code && global.linkage != Linkage::Private && !is_for_llvm_only(outline, global)
                });
                symbols.extend(globals.map(|global| {
                    let object = aliased_object(outline, global);
                    Listed {
                        symbol: describe(outline, global, object),
                        local: global.linkage.is_local(),
                        code: matches!(object.code, module::FUNCTION | module::IFUNC),
                        constant: outline.is_constant(global),
                    }
                }));
            }
        }
        let first = &file.modules[0];
        let of_assembly = |(symbol, local)| Listed { symbol, local, code: true, constant: false };
        let texts = || file.modules.iter().map(|module| &module.asm).filter(|text| !text.is_empty());
        match embedded::Table::new(file.symbol_table, first.strings).filter(|_| texts().next().is_some()) {
            Some(embedded) => symbols.extend(embedded.assembly_symbols().map(of_assembly)),
            None => {
                let declared = texts().flat_map(|text| assembly::symbols(text));
                symbols.extend(declared.map(|symbol| of_assembly((symbol, false))));
            }
        }
        Ok(Self { triple: first.triple.clone(), data_layout: first.data_layout.clone(), symbols })
    }
}
