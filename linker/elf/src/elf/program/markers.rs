//! The symbols that the linker defines if a program uses them and nothing else does.

use super::Program;
use super::sections::Role;
use super::symbols::Place;
use crate::resolve::Definition;
use ingot_linker_common::ids::{Id, SymbolId};
use object::elf;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker<'a> {
    FileHeader,
    /// The bounds of an output section. They are equal if there is no such section.
    Start(&'a [u8]),
    End(&'a [u8]),
    GotBase,
    EndOfCode,
    EndOfData,
    StartOfZeros,
    EndOfImage,
    /// What offsets within the module's TLS block count from.
    TlsBase,
}

const HIDDEN: u8 = elf::STV_HIDDEN;
const VISIBLE: u8 = elf::STV_DEFAULT;

const ALWAYS: &[(&str, Marker<'static>, u8)] = &[
    ("__ehdr_start", Marker::FileHeader, HIDDEN),
    ("__executable_start", Marker::FileHeader, HIDDEN),
    ("__dso_handle", Marker::FileHeader, HIDDEN),
    ("_GLOBAL_OFFSET_TABLE_", Marker::GotBase, HIDDEN),
    ("_TLS_MODULE_BASE_", Marker::TlsBase, HIDDEN),
    ("__preinit_array_start", Marker::Start(b".preinit_array"), HIDDEN),
    ("__preinit_array_end", Marker::End(b".preinit_array"), HIDDEN),
    ("__init_array_start", Marker::Start(b".init_array"), HIDDEN),
    ("__init_array_end", Marker::End(b".init_array"), HIDDEN),
    ("__fini_array_start", Marker::Start(b".fini_array"), HIDDEN),
    ("__fini_array_end", Marker::End(b".fini_array"), HIDDEN),
    ("__GNU_EH_FRAME_HDR", Marker::Start(b".eh_frame_hdr"), HIDDEN),
    ("_etext", Marker::EndOfCode, VISIBLE),
    ("__etext", Marker::EndOfCode, VISIBLE),
    ("etext", Marker::EndOfCode, VISIBLE),
    ("_edata", Marker::EndOfData, VISIBLE),
    ("edata", Marker::EndOfData, VISIBLE),
    ("__bss_start", Marker::StartOfZeros, VISIBLE),
    ("_end", Marker::EndOfImage, VISIBLE),
    ("end", Marker::EndOfImage, VISIBLE),
];

const IF_DYNAMIC: &[(&str, Marker<'static>, u8)] = &[("_DYNAMIC", Marker::Start(b".dynamic"), HIDDEN)];

/// Without a loader, the C library runs the ifunc resolvers itself.
const IF_STATIC: &[(&str, Marker<'static>, u8)] = &[
    ("__rela_iplt_start", Marker::Start(b".rela.plt"), HIDDEN),
    ("__rela_iplt_end", Marker::End(b".rela.plt"), HIDDEN),
];

impl<'a> Program<'a> {
    pub(super) fn define_markers(&mut self) {
        for &(name, marker, visibility) in ALWAYS.iter().chain(if self.is_dynamic { IF_DYNAMIC } else { IF_STATIC }) {
            if let Some(symbol) = self.find(name.as_bytes()) {
                self.define_marker(symbol, marker, visibility);
            }
        }
        let bounds: Vec<(SymbolId, Marker<'a>, &'a [u8])> = (self.globals().map(SymbolId::at))
            .filter_map(|symbol| {
                let name = self.symbols[symbol].name;
                let start = name.strip_prefix(b"__start_").map(|section| (symbol, Marker::Start(section), section));
                start.or_else(|| name.strip_prefix(b"__stop_").map(|section| (symbol, Marker::End(section), section)))
            })
            .collect();
        if bounds.is_empty() {
            return;
        }
        let present = self.sections.iter().filter(|section| section.role == Role::Content);
        let mut names: FxHashSet<&[u8]> = present.filter(|it| it.has_identifier_name()).map(|it| it.name).collect();
        names.extend(self.descriptions().map(|(_, output)| output.name));
        for (symbol, marker, _) in bounds.into_iter().filter(|(.., section)| names.contains(section)) {
            self.define_marker(symbol, marker, self.options.start_stop_visibility);
        }
    }

    fn define_marker(&mut self, id: SymbolId, marker: Marker<'a>, visibility: u8) {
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
        symbol.place = Place::Marker(self.markers.len() as u32);
        symbol.value = 0;
        symbol.size = 0;
        symbol.kind = if marker == Marker::TlsBase { elf::STT_TLS } else { elf::STT_NOTYPE };
        symbol.binding = elf::STB_GLOBAL;
        if symbol.visibility == VISIBLE || visibility == HIDDEN {
            symbol.visibility = visibility;
        }
        symbol.set_scope(if visibility == HIDDEN { Default::default() } else { scope });
        symbol.preemptible = false;
        self.markers.push(marker);
    }
}
