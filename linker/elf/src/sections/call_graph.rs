//! How often sections call each other, by the profile that compilers leave in objects or by `--call-graph-ordering-file`.

use super::clusters::Edge;
use crate::program::{LoadedObject, Place, Program, without_suffix};
use crate::prune::Kept;
use ingot_diagnostics::{Diagnostic, Reporter, Result, demangle};
use ingot_linker_common::ids::{SectionId, SymbolId};
use object::read::elf::SectionHeader as _;
use object::{LittleEndian as LE, U64Bytes, elf};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

const SHT_LLVM_CALL_GRAPH_PROFILE: u32 = 0x6FFF_4C09;

/// Only those between sections that stay and go to one output section.
pub fn edges(program: &Program<'_>, kept: &Kept, reporter: &Reporter) -> Result<Vec<Edge>> {
    let calls = match &program.resolved.call_graph {
        _ if program.options.ignores_call_graph || program.options.relocatable => Vec::new(),
        Some(lines) => listed_calls(program, lines, reporter)?,
        None => {
            let objects: Vec<&LoadedObject<'_>> = program.objects.iter().collect();
            objects.into_par_iter().filter_map(profiled_calls).flatten().collect()
        }
    };
    let section_of = |symbol: SymbolId| match program.symbols[symbol].place {
        Place::Section(section) => Some(kept.leaders[section]).filter(|&leader| kept.is_emitted(leader)),
        _ => None,
    };
    let output_of = |id: SectionId| (program.rule_of(id), program.output_name(&program.sections[id]));
    let edges = calls.into_iter().filter_map(|(caller, callee, weight)| {
        let edge = Edge { from: section_of(caller)?, to: section_of(callee)?, weight };
        (output_of(edge.from) == output_of(edge.to)).then_some(edge)
    });
    Ok(edges.collect())
}

/// The section has a count for each call, and two relocations that name the caller and the callee.
fn profiled_calls(object: &LoadedObject<'_>) -> Option<Vec<(SymbolId, SymbolId, u64)>> {
    let file = object.elf;
    let index = file.sections.iter().position(|header| header.sh_type(LE) == SHT_LLVM_CALL_GRAPH_PROFILE)?;
    let counts: &[U64Bytes<LE>] = file.sections[index].data_as_array(LE, file.bytes).ok()?;
    let is_relocations = |kind| matches!(kind, elf::SHT_REL | elf::SHT_RELA);
    let header = file.sections.iter().find(|it| is_relocations(it.sh_type(LE)) && it.sh_info(LE) as usize == index)?;
    // `strip` turns REL into RELA. The symbol is in the second word of either.
    let words: &[U64Bytes<LE>] = header.data_as_array(LE, file.bytes).ok()?;
    let stride = if header.sh_type(LE) == elf::SHT_REL { 2 } else { 3 };
    let symbol = |entry: &[U64Bytes<LE>]| object.symbols().get((entry[1].get(LE) >> 32) as usize).copied();
    let calls = words.chunks_exact(2 * stride).zip(counts);
    calls.map(|(pair, count)| Some((symbol(pair)?, symbol(&pair[stride..])?, count.get(LE)))).collect()
}

fn listed_calls(program: &Program<'_>, lines: &[&[u8]], reporter: &Reporter) -> Result<Vec<(SymbolId, SymbolId, u64)>> {
    let defined = program.symbols.ids().filter(|&id| matches!(program.symbols[id].place, Place::Section(_)));
    let symbols: FxHashMap<&[u8], SymbolId> =
        defined.map(|id| (without_suffix(program.symbols[id].name), id)).collect();
    let mut calls = Vec::new();
    let mut missing = Vec::new();
    for line in lines {
        let (names, count) = parse_line(line).ok_or_else(|| {
            let path = program.options.call_graph.clone().unwrap_or_default();
            Diagnostic::new(format!("{}: cannot read the line: {}", path.display(), String::from_utf8_lossy(line)))
                .remedy("write CALLER CALLEE COUNT")
        })?;
        let found = names.map(|name| symbols.get(without_suffix(name)).copied().ok_or(name));
        match found {
            [Ok(caller), Ok(callee)] => calls.push((caller, callee, count)),
            _ => missing.extend(found.into_iter().filter_map(|it| it.err())),
        }
    }
    report_missing(program, missing, reporter)?;
    Ok(calls)
}

fn parse_line(line: &[u8]) -> Option<([&[u8]; 2], u64)> {
    let words: Vec<&[u8]> = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
    let [caller, callee, count] = words[..] else { return None };
    Some(([caller, callee], str::from_utf8(count).ok()?.parse().ok()?))
}

/// Reports the names of a list that no section defines.
pub fn report_missing(program: &Program<'_>, mut names: Vec<&[u8]>, reporter: &Reporter) -> Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    // LTO may have inlined a function everywhere, which is no mistake in the list.
    let bitcode = program.resolved.files.iter().filter_map(|file| file.bitcode());
    let in_bitcode: FxHashSet<&[u8]> = bitcode.flat_map(|file| file.definitions()).map(|it| &it.name[..]).collect();
    let was_bitcode = |name| program.find(name).is_some_and(|id| program.resolved.names[id].was_bitcode);
    names.retain(|&name| !was_bitcode(name) && !in_bitcode.contains(name));
    let problems =
        names.iter().map(|name| Diagnostic::new(format!("cannot order {}, which no input defines", demangle(name))));
    program.options.unordered_symbols.report(problems.collect(), reporter)
}
