//! The symbols that the linker defines if a program uses them and nothing else does.

use super::Program;
use super::section::Role;
use super::symbol::{LinkerSymbol, Place};
use crate::resolve::Definition;
use ingot_linker_common::Machine;
use ingot_linker_common::ids::{Id, SymbolId};
use object::elf;
use rustc_hash::FxHashSet;

const HIDDEN: u8 = elf::STV_HIDDEN;
const VISIBLE: u8 = elf::STV_DEFAULT;

const ALWAYS: &[(&str, LinkerSymbol<'static>, u8)] = &[
    ("__ehdr_start", LinkerSymbol::FileHeader, HIDDEN),
    ("__executable_start", LinkerSymbol::FileHeader, HIDDEN),
    ("__dso_handle", LinkerSymbol::FileHeader, HIDDEN),
    ("_GLOBAL_OFFSET_TABLE_", LinkerSymbol::GotBase, HIDDEN),
    ("_TLS_MODULE_BASE_", LinkerSymbol::TlsBase, HIDDEN),
    ("__preinit_array_start", LinkerSymbol::Start(b".preinit_array"), HIDDEN),
    ("__preinit_array_end", LinkerSymbol::End(b".preinit_array"), HIDDEN),
    ("__init_array_start", LinkerSymbol::Start(b".init_array"), HIDDEN),
    ("__init_array_end", LinkerSymbol::End(b".init_array"), HIDDEN),
    ("__fini_array_start", LinkerSymbol::Start(b".fini_array"), HIDDEN),
    ("__fini_array_end", LinkerSymbol::End(b".fini_array"), HIDDEN),
    ("__GNU_EH_FRAME_HDR", LinkerSymbol::Start(b".eh_frame_hdr"), HIDDEN),
    ("_etext", LinkerSymbol::EndOfCode, VISIBLE),
    ("__etext", LinkerSymbol::EndOfCode, VISIBLE),
    ("etext", LinkerSymbol::EndOfCode, VISIBLE),
    ("_edata", LinkerSymbol::EndOfData, VISIBLE),
    ("edata", LinkerSymbol::EndOfData, VISIBLE),
    ("__bss_start", LinkerSymbol::StartOfZeros, VISIBLE),
    ("_end", LinkerSymbol::EndOfImage, VISIBLE),
    ("end", LinkerSymbol::EndOfImage, VISIBLE),
];

const IF_DYNAMIC: &[(&str, LinkerSymbol<'static>, u8)] = &[("_DYNAMIC", LinkerSymbol::Start(b".dynamic"), HIDDEN)];

/// Without a loader, the C library runs the ifunc resolvers itself.
const IF_STATIC: &[(&str, LinkerSymbol<'static>, u8)] = &[
    ("__rela_iplt_start", LinkerSymbol::Start(b".rela.plt"), HIDDEN),
    ("__rela_iplt_end", LinkerSymbol::End(b".rela.plt"), HIDDEN),
    ("__rel_iplt_start", LinkerSymbol::Start(b".rel.plt"), HIDDEN),
    ("__rel_iplt_end", LinkerSymbol::End(b".rel.plt"), HIDDEN),
];

const ON_ARM: &[(&str, LinkerSymbol<'static>, u8)] = &[
    ("__exidx_start", LinkerSymbol::Start(b".ARM.exidx"), HIDDEN),
    ("__exidx_end", LinkerSymbol::End(b".ARM.exidx"), HIDDEN),
];

/// A signed offset of twelve bits reaches this far back from RISC-V's `gp`.
const GLOBAL_POINTER_OFFSET: u64 = 0x800;

impl<'a> Program<'a> {
    pub(super) fn define_linker_symbols(&mut self) {
        if self.machine.is_riscv() && !self.options.shared {
            self.define_global_pointer();
        }
        let of_machine = if self.machine == Machine::Arm { ON_ARM } else { &[] };
        for &(name, linker_symbol, visibility) in
            ALWAYS.iter().chain(if self.is_dynamic { IF_DYNAMIC } else { IF_STATIC }).chain(of_machine)
        {
            if let Some(symbol) = self.find(name.as_bytes()) {
                self.define_linker_symbol(symbol, linker_symbol, visibility);
            }
        }
        let bounds: Vec<(SymbolId, LinkerSymbol<'a>, &'a [u8])> = (self.globals().map(SymbolId::at))
            .filter_map(|symbol| {
                let name = self.symbols[symbol].name;
                let start =
                    name.strip_prefix(b"__start_").map(|section| (symbol, LinkerSymbol::Start(section), section));
                start.or_else(|| {
                    name.strip_prefix(b"__stop_").map(|section| (symbol, LinkerSymbol::End(section), section))
                })
            })
            .collect();
        if bounds.is_empty() {
            return;
        }
        let present = self.sections.iter().filter(|section| section.role == Role::Content);
        let mut names: FxHashSet<&[u8]> = present.filter(|it| it.has_identifier_name()).map(|it| it.name).collect();
        names.extend(self.descriptions().map(|(_, output)| output.name));
        for (symbol, linker_symbol, _) in bounds.into_iter().filter(|(.., section)| names.contains(section)) {
            self.define_linker_symbol(symbol, linker_symbol, self.options.start_stop_visibility);
        }
    }

    fn define_global_pointer(&mut self) {
        let Some(id) = self.find(b"__global_pointer$").filter(|&id| !self.resolved.names[id].is_defined()) else {
            return;
        };
        let has_small_data = self.sections.iter().any(|it| it.role == Role::Content && it.is_named(".sdata"));
        self.define_linker_symbol(id, LinkerSymbol::Start(if has_small_data { b".sdata" } else { b".data" }), VISIBLE);
        if let Place::LinkerSymbol(_) = self.symbols[id].place {
            self.symbols[id].value = GLOBAL_POINTER_OFFSET;
        }
    }

    fn define_linker_symbol(&mut self, id: SymbolId, linker_symbol: LinkerSymbol<'a>, visibility: u8) {
        let global = &self.resolved.names[id];
        if global.is_defined() || !(global.referenced || global.visible_to_native) {
            return;
        }
        // A library's own `_end` says nothing about whether this output should have one.
        if matches!(global.definition, Definition::Shared { .. }) && !global.visible_to_native {
            return;
        }
        let scope = self.resolved.scope(global, global.name, false, false);
        let symbol = &mut self.symbols[id];
        symbol.place = Place::LinkerSymbol(self.linker_symbols.len() as u32);
        symbol.value = 0;
        symbol.size = 0;
        symbol.kind = if linker_symbol == LinkerSymbol::TlsBase { elf::STT_TLS } else { elf::STT_NOTYPE };
        symbol.binding = elf::STB_GLOBAL;
        if symbol.visibility == VISIBLE || visibility == HIDDEN {
            symbol.visibility = visibility;
        }
        symbol.set_scope(if visibility == HIDDEN { Default::default() } else { scope });
        symbol.preemptible = false;
        self.linker_symbols.push(linker_symbol);
    }
}
