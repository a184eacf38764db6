//! The effects of the options that need more than a line of the table.

use super::kinds::{Folding, Severity};
use super::state::Parser;
use super::values::{self, Outcome, choice};
use crate::number::parse_number;
use ingot_linker_common::Machine;
use object::elf;

pub fn unresolved_symbols(parser: &mut Parser, value: &[u8]) -> Outcome {
    let modes = [
        ("report-all", (false, false)),
        ("ignore-all", (true, true)),
        ("ignore-in-object-files", (true, false)),
        ("ignore-in-shared-libs", (false, true)),
    ];
    let (objects, libraries) = choice(value, &modes)?;
    parser.options.allow_undefined = Some(objects);
    parser.options.allow_library_undefined = Some(libraries);
    Ok(())
}

pub fn hash_style(parser: &mut Parser, value: &[u8]) -> Outcome {
    let styles = [("gnu", (true, false)), ("sysv", (false, true)), ("both", (true, true))];
    (parser.options.gnu_hash, parser.options.sysv_hash) = choice(value, &styles)?;
    Ok(())
}

pub fn folding(parser: &mut Parser, value: &[u8]) -> Outcome {
    let modes = [("none", Folding::None), ("safe", Folding::Safe), ("all", Folding::All)];
    parser.options.folding = Some(choice(value, &modes)?);
    Ok(())
}

/// Both of lld's algorithms get the same one.
pub fn call_graph_sort(parser: &mut Parser, value: Option<&[u8]>) -> Outcome {
    let kinds = [("none", true), ("hfsort", false), ("cdsort", false)];
    parser.options.ignores_call_graph = choice(value.unwrap_or(b"hfsort"), &kinds)?;
    Ok(())
}

pub fn is_binary(format: &[u8]) -> Outcome<bool> {
    let elf_formats =
        Machine::FORMATS.iter().map(|&(name, _)| name).chain(["elf", "default"]).map(|name| (name, false));
    choice(format, &elf_formats.chain([("binary", true)]).collect::<Vec<_>>())
}

pub fn compression(parser: &mut Parser, value: &[u8]) -> Outcome {
    let zlib = Some(elf::ELFCOMPRESS_ZLIB);
    let zstd = Some(elf::ELFCOMPRESS_ZSTD);
    parser.options.compression = choice(value, &[("none", None), ("zlib", zlib), ("zlib-gabi", zlib), ("zstd", zstd)])?;
    Ok(())
}

pub fn orphans(parser: &mut Parser, value: &[u8]) -> Outcome {
    parser.options.orphans =
        choice(value, &[("place", Severity::Ignore), ("warn", Severity::Warning), ("error", Severity::Error)])?;
    Ok(())
}

pub fn named_section_start(parser: &mut Parser, value: &[u8]) -> Outcome {
    let equals = memchr::memrchr(b'=', value).ok_or("expected NAME=ADDRESS")?;
    section_start(parser, &value[..equals], &value[equals + 1..])
}

pub fn section_start(parser: &mut Parser, name: &[u8], address: &[u8]) -> Outcome {
    parser.options.section_starts.push((name.to_vec(), values::address(address)?));
    Ok(())
}

pub fn image_base(parser: &mut Parser, address: u64) -> Outcome {
    if !address.is_multiple_of(4096) || address >= 1 << 56 {
        return Err("expected a multiple of the page size below 2^56".into());
    }
    parser.options.image_base = Some(address);
    Ok(())
}

pub fn interpreter(parser: &mut Parser, path: Option<Vec<u8>>) {
    parser.options.no_interpreter = path.is_none();
    parser.options.interpreter = path;
}

pub fn nmagic(parser: &mut Parser) {
    parser.options.paged = false;
    parser.mode.static_only = true;
}

pub fn omagic(parser: &mut Parser) {
    nmagic(parser);
    parser.options.writable_code = true;
}

pub fn no_magic(parser: &mut Parser) {
    parser.options.paged = true;
    parser.options.writable_code = false;
}

pub fn pop_state(parser: &mut Parser) -> Outcome {
    parser.mode = parser.saved_modes.pop().ok_or("no --push-state before it")?;
    Ok(())
}

pub fn why_live(parser: &mut Parser, glob: &[u8]) -> Outcome {
    parser.options.explain.why_live.add(values::text(glob)?);
    parser.forward(b"lto-explain")
}

pub fn lto_report(parser: &mut Parser, path: &[u8]) -> Outcome {
    parser.options.explain.reports.push(values::path(path));
    parser.forward(b"lto-explain")
}

pub fn threads(parser: &mut Parser, value: &[u8]) -> Outcome {
    let count = parse_number(value)?;
    if !(1..=4096).contains(&count) {
        return Err("expected a number from 1 to 4096".into());
    }
    parser.options.threads = Some(count as usize);
    Ok(())
}
