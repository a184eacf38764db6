//! Describes an ELF output as a graph of symbols, for `--why-live` and `--lto-report`.
//!
//! The linker keeps or drops whole sections, but people think in symbols. So each section is cut at its symbols, a
//! relocation becomes an edge between the parts at its two ends, and the parts of one section are tied together.

use super::files::emit;
use super::graph::{File, Graph, Node, Relation, State, stem};
use super::{optimized, report};
use crate::layout::Image;
use crate::options::Options;
use crate::program::{LinkerSymbol, LoadedObject, Place, Relocation, Role, Section};
use crate::sections::Chunk;
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_linker_common::Machine;
use ingot_linker_common::ids::{FileId, Id, SectionId, SymbolId, Table};
use object::elf;
use rustc_hash::FxHashMap;
use std::path::Path;

pub fn explain_output(image: &Image<'_>, reporter: &Reporter) -> Result<()> {
    let program = image.program;
    if !program.options.explain.need_graph() {
        return Ok(());
    }
    let files =
        program.resolved.files.iter().map(|it| File { name: it.name().into(), library: it.origin.archive.clone() });
    let files = files.chain([File { name: "the linker".into(), library: Some("(tables and padding)".into()) }]);
    let last_resort = if program.options.gc_sections {
        "a script or its kind of section keeps it"
    } else {
        "nothing uses it, and --gc-sections would remove it"
    };
    let graph = Graph { files: files.collect(), last_resort, ..Graph::default() };
    let mut builder =
        Builder { image, graph, parts: vec![Vec::new(); program.sections.len()].into(), imports: FxHashMap::default() };
    builder.cut_sections();
    builder.attribute_to_bitcode(reporter);
    builder.add_roots();
    for id in program.sections.ids().filter(|&id| image.kept.live.sections[id]) {
        builder.add_edges(id);
    }
    answer(builder.graph, program.options, reporter)
}

struct Builder<'a> {
    image: &'a Image<'a>,
    graph: Graph,
    /// The offset and node of each part of a section.
    parts: Table<SectionId, Vec<(u64, usize)>>,
    imports: FxHashMap<SymbolId, usize>,
}

impl<'a> Builder<'a> {
    fn cut_sections(&mut self) {
        let program = self.image.program;
        let kept = self.image.kept;
        let linker = self.graph.files.len() - 1;
        let mut placed = FxHashMap::default();
        for output in &self.image.layout.sections {
            let section = String::from_utf8_lossy(output.name).into_owned();
            let mut size = output.size;
            for member in &output.members {
                if let Chunk::Input(id) = member.chunk {
                    placed.insert(id, (section.clone(), member.size));
                    size = size.saturating_sub(member.size);
                }
            }
            if size > 0 {
                let name = if output.synthetic.is_some() { section.clone() } else { format!("padding in {section}") };
                let node = self.graph.add(Node { name: name.into(), file: linker, section, size, ..Node::default() });
                self.graph.roots.push((node, "the linker makes it"));
            }
        }
        let mut symbols: Table<SectionId, Vec<(u64, &[u8])>> = vec![Vec::new(); program.sections.len()].into();
        for symbol in program.symbols.iter().filter(|it| !matches!(it.name, [] | [b'.', b'L', ..] | [b'$', ..])) {
            if let Place::Section(section) = symbol.place
                && (symbol.kind != elf::STT_NOTYPE || symbol.binding != elf::STB_LOCAL)
            {
                symbols[section].push((symbol.value, symbol.name));
            }
        }
        for (id, section) in program.sections.entries().filter(|(_, section)| section.role == Role::Content) {
            let (state, (output, size)) = match placed.remove(&id) {
                Some(placement) => (State::Live, placement),
                None if kept.leaders[id] != id => (State::Merged, (String::new(), section.size)),
                None if section.pieces.is_some() && kept.live.sections[id] => (State::Live, (String::new(), 0)),
                None if section.has(elf::SHF_ALLOC) => (State::Removed, (String::new(), section.size)),
                None => continue,
            };
            if let Some(pieces) = &section.pieces
                && section.has(elf::SHF_ALLOC)
            {
                let live = (0..pieces.len()).filter(|piece| kept.live.pieces[pieces.first + piece]);
                self.graph.merged_constants +=
                    (live.map(|it| pieces.range(it).len() as u64).sum::<u64>()).saturating_sub(size);
                // Its pieces move, so it stays one node, with its symbols as other names.
                for (offset, _) in symbols[id].iter_mut() {
                    *offset = 0;
                }
                symbols[id].insert(0, (0, section.name));
            }
            let file = program.object_of(section).map_or(linker, |object| object.file.index());
            let blank = || Node { file, state, section: output.clone(), ..Node::default() };
            self.cut(id, std::mem::take(&mut symbols[id]), size, blank);
        }
    }

    fn cut(&mut self, id: SectionId, mut symbols: Vec<(u64, &'a [u8])>, size: u64, blank: impl Fn() -> Node) {
        symbols.sort_by_key(|&(offset, _)| offset);
        let section = &self.image.program.sections[id];
        if symbols.first().map_or(section.size > 0, |&(offset, _)| offset > 0) {
            symbols.insert(0, (0, section.name));
        }
        let mut groups = symbols.chunk_by(|a, b| a.0 == b.0).peekable();
        while let Some(&[(offset, name), ref others @ ..]) = groups.next() {
            let end = groups.peek().map_or(size, |next| next[0].0.min(size));
            let aliases = others.iter().map(|&(_, name)| name.into()).collect();
            let node = self.graph.add(Node { name: name.into(), aliases, size: end.saturating_sub(offset), ..blank() });
            self.parts[id].push((offset, node));
        }
    }

    /// A partition holds the code of several inputs. What has no name goes with the symbol before it.
    fn attribute_to_bitcode(&mut self, reporter: &Reporter) {
        let program = self.image.program;
        let remarks = reporter.remarks();
        let positions: FxHashMap<(&str, &[u8]), usize> =
            remarks.iter().map(|it| (&it.input[..], &it.name[..])).zip(0..).collect();
        for object in program.objects.iter() {
            let Some(compiled) = &program.resolved.bindings[object.file].compiled else { continue };
            let mut file = compiled.sources.first().unwrap_or(&object.file).index();
            for &(_, node) in object.sections().flat_map(|section| &self.parts[section]) {
                let name = stem(&self.graph.nodes[node].name);
                let in_source = |source: &FileId| {
                    Some((source.index(), *positions.get(&(program.resolved.files[*source].name(), name))?))
                };
                let mut namesakes = compiled.sources.iter().filter_map(in_source);
                if let Some((source, position)) = namesakes.find(|(_, it)| !self.graph.definitions.contains_key(it)) {
                    file = source;
                    self.graph.definitions.insert(position, node);
                    self.graph.nodes[node].backend = remarks[position].backend;
                }
                self.graph.nodes[node].file = file;
            }
        }
    }

    fn add_roots(&mut self) {
        let program = self.image.program;
        if let Some(entry) = program.resolved.entry_name().and_then(|name| program.find(name)) {
            self.add_root(entry, "it is the entry point");
        }
        for &symbol in &program.resolved.roots {
            self.add_root(symbol, "an option or a script names it");
        }
        for symbol in program.globals().map(SymbolId::at).filter(|&symbol| program.symbols[symbol].exported) {
            self.add_root(symbol, "it is exported");
        }
        for (id, section) in program.sections.entries() {
            let reason = match section.kind {
                _ if !section.has(elf::SHF_ALLOC) => "it is not loaded, and describes the program",
                elf::SHT_NOTE => "the loader reads it",
                elf::SHT_INIT_ARRAY | elf::SHT_PREINIT_ARRAY | elf::SHT_FINI_ARRAY => "it runs at start-up or exit",
                _ if [".init", ".fini", ".ctors", ".dtors"].iter().any(|it| section.is_named(it)) => {
                    "it runs at start-up or exit"
                }
                _ if section.has(elf::SHF_GNU_RETAIN) => "it is marked to be retained",
                _ => continue,
            };
            self.graph.roots.extend(self.parts[id].iter().map(|&(_, node)| (node, reason)));
        }
    }

    fn add_root(&mut self, symbol: SymbolId, reason: &'static str) {
        for node in self.targets(symbol, 0) {
            self.graph.roots.push((node, reason));
        }
    }

    fn part_at(&self, section: SectionId, offset: u64) -> Option<usize> {
        let parts = &self.parts[section];
        parts.get(parts.partition_point(|&(start, _)| start <= offset).saturating_sub(1)).map(|&(_, node)| node)
    }

    /// What a reference keeps.
    fn targets(&mut self, id: SymbolId, addend: i64) -> Vec<usize> {
        let program = self.image.program;
        if let Some((section, offset)) = program.target(id, addend) {
            return Vec::from_iter(self.part_at(section, offset));
        }
        match program.symbols[id].place {
            Place::Shared(file) => {
                let import = || Node {
                    name: program.symbols[id].name.into(),
                    file: file.index(),
                    state: State::Imported,
                    ..Node::default()
                };
                vec![*self.imports.entry(id).or_insert_with(|| self.graph.add(import()))]
            }
            Place::LinkerSymbol(linker_symbol)
                if let LinkerSymbol::Start(name) | LinkerSymbol::End(name) =
                    program.linker_symbols[linker_symbol as usize] =>
            {
                let bounded = program.sections.entries().filter(|(_, it)| it.name == name && it.has_identifier_name());
                bounded.flat_map(|(section, _)| &self.parts[section]).map(|&(_, node)| node).collect()
            }
            _ => Vec::new(),
        }
    }

    fn add_edges(&mut self, id: SectionId) {
        let program = self.image.program;
        let section = &program.sections[id];
        let Some(object) = program.object_of(section) else { return };
        let Some(first) = self.part_at(id, 0) else { return };
        if !section.has(elf::SHF_ALLOC) {
            return;
        }
        for relocation in section.relocations.iter().map(|rela| object.decode(rela)) {
            let from = self.part_at(id, relocation.offset).unwrap_or(first);
            let targets =
                self.targets(relocation.symbol, relocation.addend.wrapping_add(self.bias(section, relocation)));
            self.connect(from, targets, Relation::Referenced);
        }
        for relocation in unwinding(object, section) {
            let targets = self.targets(relocation.symbol, relocation.addend);
            self.connect(first, targets, Relation::Referenced);
        }
        let dependents = object.dependents_of(id).flat_map(|dependent| self.part_at(dependent, 0));
        let others: Vec<usize> = self.parts[id].iter().map(|&(_, node)| node).chain(dependents).collect();
        for (_, node) in self.parts[id].clone() {
            self.connect(node, vec![first], Relation::Tied);
        }
        self.connect(first, others, Relation::Tied);
    }

    /// x86 code counts distances from the end of an instruction, so an addend falls short of what it means.
    fn bias(&self, section: &Section<'_>, relocation: Relocation) -> i64 {
        let is_x86 = self.image.program.resolved.loader.machine() == Machine::X86_64;
        let is_relative = matches!(relocation.kind, elf::R_X86_64_PC32 | elf::R_X86_64_PLT32);
        if is_x86 && is_relative && section.has(elf::SHF_EXECINSTR) { 4 } else { 0 }
    }

    fn connect(&mut self, from: usize, targets: Vec<usize>, relation: Relation) {
        self.graph.nodes[from].edges.extend(targets.into_iter().filter(|&it| it != from).map(|it| (it, relation)));
    }
}

/// The references to a section's exception tables and personality routines.
fn unwinding<'a>(object: &'a LoadedObject<'a>, section: &Section<'_>) -> impl Iterator<Item = Relocation> {
    let frames = object.frames.of(section).iter();
    let relocations = frames
        .flat_map(|fde| fde.record.relocations[1..].iter().chain(object.frames.cies[fde.cie as usize].relocations));
    relocations.map(|rela| object.decode(rela))
}

/// Answers `--why-live` and writes the reports.
fn answer(mut graph: Graph, options: &Options, reporter: &Reporter) -> Result<()> {
    let requests = &options.explain;
    optimized::add_definitions(&mut graph, reporter.remarks());
    graph.find_reasons();
    if !requests.why_live.is_empty() {
        let answers = graph.why_live(&requests.why_live);
        if answers.is_empty() {
            reporter.warn(&Diagnostic::new(format!("--why-live: no symbol matches {}", requests.why_live)));
        }
        emit(Path::new("-"), answers.as_bytes())?;
    }
    for path in &requests.reports {
        emit(path, report::render(&graph, options, reporter, path).as_bytes())?;
    }
    Ok(())
}
