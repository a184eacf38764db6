//! The Mach-O header and its load commands.

use crate::bytes::Append;
use crate::graph::{Graph, Place};
use crate::input::DylibId;
use crate::layout::{Layout, READ, Segment};
use crate::linkedit::{Linkedit, Part, is_weak_import};
use crate::options::{Kind, Mode};
use crate::target::{Cpu, Version};
use object::macho;

const HEADER_SIZE: usize = 32;
const MAX_PATH: u64 = 1024;
/// The loader makes such a segment read-only once it has fixed it up.
const SG_READ_ONLY: u32 = 0x10;

pub struct Header {
    pub bytes: Vec<u8>,
    pub uuid_at: Option<usize>,
    count: u32,
}

/// The room to leave before the first section. Tools that sign the file or change its paths need some to spare.
pub fn header_size(graph: &Graph<'_>, layout: &Layout) -> u64 {
    let options = graph.options;
    let paths = if options.pad_for_install_names {
        graph.dylibs.len() as u64 + u64::from(options.kind == Kind::Dylib)
    } else {
        0
    };
    let header = header(graph, layout, &Linkedit::default(), options.sign.then_some(0), 0);
    header.bytes.len() as u64 + options.header_padding.max(paths * MAX_PATH)
}

/// `signature` is where the code signature starts, and `size` is that of the whole file.
pub fn header(
    graph: &Graph<'_>,
    layout: &Layout,
    linkedit: &Linkedit,
    signature: Option<usize>,
    size: usize,
) -> Header {
    let options = graph.options;
    let mut header = Header { bytes: vec![0; HEADER_SIZE], uuid_at: None, count: 0 };
    header.add_segments(graph, layout, size as u64);
    header.add_tables(graph, layout, linkedit);
    header.add_identity(graph, layout);
    for &dylib in &graph.dylibs {
        let found = &graph.resolved.inputs.dylibs[dylib];
        let versions = [found.current_version, found.compatibility_version];
        header.add_dylib(load_command(graph, dylib), &found.install_name, versions);
    }
    for (index, path) in options.run_paths.iter().enumerate() {
        // The loader refuses an image that names one twice.
        if !options.run_paths[..index].contains(path) {
            header.add_with_text(macho::LC_RPATH, &[], path);
        }
    }
    for (command, part, is_left_out) in [
        (macho::LC_FUNCTION_STARTS, Part::FunctionStarts, options.no_function_starts),
        (macho::LC_DATA_IN_CODE, Part::DataInCode, options.no_data_in_code),
    ] {
        if !is_left_out {
            header.add(command, |out| out.u32s(&range(layout, linkedit, part)));
        }
    }
    if let Some(start) = signature {
        header.add(macho::LC_CODE_SIGNATURE, |out| out.u32s(&[start as u32, (size - start) as u32]));
    }
    let (cpu, mut subtype) = options.cpu.numbers();
    let kind = match options.kind {
        Kind::Executable => macho::MH_EXECUTE,
        Kind::Dylib => macho::MH_DYLIB,
        Kind::Bundle => macho::MH_BUNDLE,
    };
    if options.kind == Kind::Executable && options.cpu == Cpu::X86_64 {
        subtype |= macho::CPU_SUBTYPE_LIB64;
    }
    let commands_size = (header.bytes.len() - HEADER_SIZE) as u32;
    let fields = [macho::MH_MAGIC_64, cpu, subtype, kind, header.count, commands_size, flags(graph, layout, linkedit)];
    for (index, field) in fields.into_iter().enumerate() {
        header.bytes.set_u32(4 * index, field);
    }
    header
}

fn range(layout: &Layout, linkedit: &Linkedit, part: Part) -> [u32; 2] {
    let (offset, size) = linkedit.range(part);
    [(layout.end.1 + offset as u64) as u32, size as u32]
}

fn flags(graph: &Graph<'_>, layout: &Layout, linkedit: &Linkedit) -> u32 {
    let options = graph.options;
    let resolved = graph.resolved;
    let has_reexports = graph.dylibs.iter().any(|&dylib| resolved.inputs.dylibs[dylib].is(Mode::Reexport));
    let defines_weak = resolved.globals.entries().any(|(symbol, global)| {
        let is_kept = matches!(graph.places[symbol], Place::At(location) if graph.is_kept(location.atom));
        is_kept && (global.overrides_dylib || graph.is_coalesced(symbol))
    });
    let has_thread_locals = layout.sections().any(|it| graph.sections[it.id].kind() == macho::S_THREAD_LOCAL_VARIABLES);
    let flags = [
        (macho::MH_DYLDLINK, true),
        (macho::MH_NOUNDEFS | macho::MH_TWOLEVEL, !options.flat_namespace),
        (macho::MH_PIE, options.kind == Kind::Executable && !options.no_pie),
        (macho::MH_NO_REEXPORTED_DYLIBS, options.kind == Kind::Dylib && !has_reexports),
        (macho::MH_APP_EXTENSION_SAFE, options.kind == Kind::Dylib && options.application_extension),
        (macho::MH_WEAK_DEFINES, defines_weak),
        (macho::MH_BINDS_TO_WEAK, linkedit.binds_to_weak),
        (macho::MH_HAS_TLV_DESCRIPTORS, has_thread_locals),
    ];
    flags.into_iter().filter(|&(_, applies)| applies).fold(0, |all, (flag, _)| all | flag)
}

/// A dylib may be missing if it was asked for that way, or if every import from it may be.
fn load_command(graph: &Graph<'_>, id: DylibId) -> u32 {
    let dylib = &graph.resolved.inputs.dylibs[id];
    let mut imports = graph.imports().filter(|&(_, from)| from == Some(id)).peekable();
    if dylib.is(Mode::Reexport) {
        macho::LC_REEXPORT_DYLIB
    } else if dylib.is(Mode::Weak)
        || imports.peek().is_some() && imports.all(|(symbol, _)| is_weak_import(graph, symbol))
    {
        macho::LC_LOAD_WEAK_DYLIB
    } else if dylib.is(Mode::Upward) {
        macho::LC_LOAD_UPWARD_DYLIB
    } else {
        macho::LC_LOAD_DYLIB
    }
}

fn append_name(out: &mut Vec<u8>, name: &[u8]) {
    out.extend(name.iter().chain(&[0; 16]).take(16));
}

impl Header {
    fn add(&mut self, command: u32, fill: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len();
        self.bytes.u32s(&[command, 0]);
        fill(&mut self.bytes);
        self.bytes.align(8);
        self.bytes.set_u32(start + 4, (self.bytes.len() - start) as u32);
        self.count += 1;
    }

    fn add_with_text(&mut self, command: u32, fields: &[u32], text: &[u8]) {
        self.add(command, |out| {
            out.u32(12 + 4 * fields.len() as u32);
            out.u32s(fields);
            out.c_string(text);
        });
    }

    fn add_dylib(&mut self, command: u32, name: &[u8], [current, compatibility]: [Version; 2]) {
        self.add_with_text(command, &[0, current.0, compatibility.0], name);
    }

    fn add_segments(&mut self, graph: &Graph<'_>, layout: &Layout, file_size: u64) {
        let page_zero = Segment { name: b"__PAGEZERO".into(), size: layout.base, ..Segment::default() };
        let (address, offset) = layout.end;
        let linkedit = Segment {
            name: b"__LINKEDIT".into(),
            sections: Vec::new(),
            address,
            size: (file_size - offset).next_multiple_of(graph.options.cpu.page_size()),
            offset,
            file_size: file_size - offset,
            max_protection: READ,
            protection: READ,
        };
        let mut indirect_count = 0;
        let mut segments = if layout.base == 0 { Vec::new() } else { vec![&page_zero] };
        segments.extend(&layout.segments);
        segments.push(&linkedit);
        for segment in segments {
            self.add(macho::LC_SEGMENT_64, |out| {
                append_name(out, &segment.name);
                for field in [segment.address, segment.size, segment.offset, segment.file_size] {
                    out.u64(field);
                }
                let flags = if segment.name == b"__DATA_CONST" { SG_READ_ONLY } else { 0 };
                out.u32s(&[segment.max_protection, segment.protection, segment.sections.len() as u32, flags]);
                for placed in &segment.sections {
                    let section = &graph.sections[placed.id];
                    append_name(out, &section.name.section);
                    append_name(out, &segment.name);
                    out.u64(placed.address);
                    out.u64(placed.size);
                    let first_indirect = if section.is_indirect() { indirect_count } else { 0 };
                    if section.is_indirect() {
                        indirect_count += placed.atoms.len() as u32;
                    }
                    let stub_size = if section.kind() == macho::S_SYMBOL_STUBS { graph.stub_size() } else { 0 };
                    out.u32s(&[
                        placed.offset as u32,
                        placed.align.into(),
                        0,
                        0,
                        section.flags,
                        first_indirect,
                        stub_size,
                        0,
                    ]);
                }
            });
        }
    }

    fn add_tables(&mut self, graph: &Graph<'_>, layout: &Layout, linkedit: &Linkedit) {
        let range = |part| range(layout, linkedit, part);
        let range_if_any = |part| match range(part) {
            [_, 0] => [0, 0],
            range => range,
        };
        if graph.options.chained_fixups {
            self.add(macho::LC_DYLD_CHAINED_FIXUPS, |out| out.u32s(&range(Part::Chains)));
            self.add(macho::LC_DYLD_EXPORTS_TRIE, |out| out.u32s(&range(Part::Exports)));
        } else {
            let parts = [Part::Rebases, Part::Bindings, Part::WeakBindings, Part::LazyBindings, Part::Exports];
            self.add(macho::LC_DYLD_INFO_ONLY, |out| out.u32s(parts.map(range_if_any).as_flattened()));
        }
        let [symbols_at, _] = range(Part::Symbols);
        let [strings_at, strings_size] = range(Part::Strings);
        let [locals, exports, imports] = linkedit.symbol_counts;
        let [indirect_at, indirect_size] = range_if_any(Part::IndirectSymbols);
        self.add(macho::LC_SYMTAB, |out| out.u32s(&[symbols_at, locals + exports + imports, strings_at, strings_size]));
        self.add(macho::LC_DYSYMTAB, |out| {
            out.u32s(&[0, locals, locals, exports, locals + exports, imports]);
            out.u32s(&[0, 0, 0, 0, 0, 0, indirect_at, indirect_size / 4, 0, 0, 0, 0]);
        });
    }

    fn add_identity(&mut self, graph: &Graph<'_>, layout: &Layout) {
        let options = graph.options;
        if options.kind == Kind::Executable {
            self.add_with_text(macho::LC_LOAD_DYLINKER, &[], b"/usr/lib/dyld");
        } else if options.kind == Kind::Dylib {
            let name = options.install_name.as_deref().unwrap_or(options.final_name());
            self.add_dylib(macho::LC_ID_DYLIB, name, [options.current_version, options.compatibility_version]);
            if let Some(umbrella) = &options.umbrella {
                self.add_with_text(macho::LC_SUB_FRAMEWORK, &[], umbrella);
            }
        }
        if !options.no_uuid {
            self.add(macho::LC_UUID, |out| out.extend([0; 16]));
            self.uuid_at = Some(self.bytes.len() - 16);
        }
        let oldest = options.minimum_os.0;
        let sdk = options.sdk.0;
        if options.minimum_os >= Version::new(10, 14) {
            self.add(macho::LC_BUILD_VERSION, |out| out.u32s(&[macho::PLATFORM_MACOS, oldest, sdk, 0]));
        } else {
            self.add(macho::LC_VERSION_MIN_MACOSX, |out| out.u32s(&[oldest, sdk]));
        }
        if let Some(entry) = graph.entry {
            // There are no addresses yet when the header is only being measured.
            let offset = if layout.addresses.is_empty() { 0 } else { layout.address(entry).wrapping_sub(layout.base) };
            self.add(macho::LC_MAIN, |out| {
                out.u64(offset);
                out.u64(options.stack_size);
            });
        }
    }
}
