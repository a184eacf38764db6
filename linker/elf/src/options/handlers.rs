//! The effects of the options that need more than a line of the table.

use super::kinds::{Compression, Folding, Severity};
use super::state::Parser;
use super::values::{self, Outcome, choice};
use crate::number::parse_number;
use ingot_linker_common::{Machine, Pattern};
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

/// `FORMAT` or `FORMAT:LEVEL`
pub fn compression(value: &[u8]) -> Outcome<Option<Compression>> {
    let zlib = Some((elf::ELFCOMPRESS_ZLIB, 9));
    let zstd = Some((elf::ELFCOMPRESS_ZSTD, 22));
    let (name, level) = match memchr::memchr(b':', value) {
        Some(colon) => (&value[..colon], parse_number(&value[colon + 1..])?),
        None => (value, 1),
    };
    match choice(name, &[("none", None), ("zlib", zlib), ("zlib-gabi", zlib), ("zstd", zstd)])? {
        Some((_, highest)) if level > highest => Err(format!("expected a level from 0 to {highest}")),
        chosen => Ok(chosen.map(|(format, _)| Compression { format, level: level as u8 })),
    }
}

fn checked_glob(text: &[u8]) -> Outcome<Vec<u8>> {
    Pattern::new(text, false, false).map(|_| text.to_vec())
}

/// `GLOB=VALUE`
fn glob_and_value(text: &[u8]) -> Outcome<(Vec<u8>, &[u8])> {
    let equals = memchr::memrchr(b'=', text).ok_or("expected a pattern, `=` and a value")?;
    Ok((checked_glob(&text[..equals])?, &text[equals + 1..]))
}

pub fn compress_sections(parser: &mut Parser, value: &[u8]) -> Outcome {
    let (glob, format) = glob_and_value(value)?;
    parser.options.compressed_sections.push((glob, compression(format)?));
    Ok(())
}

pub fn shuffle_sections(parser: &mut Parser, value: &[u8]) -> Outcome {
    let (glob, seed) = glob_and_value(value)?;
    let seed = match values::text(seed)?.parse().map_err(|_| "its seed is not a number")? {
        0 => getrandom::u32().map_err(|error| format!("no random bytes: {error}"))?.into(),
        seed => seed,
    };
    parser.options.shuffled_sections.push((glob, seed));
    Ok(())
}

pub fn remap_inputs(parser: &mut Parser, value: &[u8]) -> Outcome {
    let (glob, file) = glob_and_value(value)?;
    parser.options.remapped_inputs.push((glob, values::path(file)));
    Ok(())
}

pub fn remap_inputs_file(parser: &mut Parser, path: &[u8]) -> Outcome {
    let bytes = std::fs::read(values::path(path)).map_err(|error| format!("cannot read it: {error}"))?;
    let text = ingot_files::text::decode(&bytes);
    for line in ingot_files::text::lines(&text) {
        let rule = line.split(|&byte| byte == b'#').next().unwrap_or_default().trim_ascii();
        if !rule.is_empty() {
            remap_inputs(parser, rule)?;
        }
    }
    Ok(())
}

pub fn unique(parser: &mut Parser, glob: Option<&[u8]>) -> Outcome {
    match glob {
        Some(glob) => parser.options.unique_sections.push(checked_glob(glob)?),
        None => parser.options.unique_orphans = true,
    }
    Ok(())
}

pub fn spare_dynamic_tags(parser: &mut Parser, value: &[u8]) -> Outcome {
    let count = u16::try_from(parse_number(value)?).map_err(|_| "expected a number up to 65535")?;
    parser.options.spare_dynamic_tags = count.into();
    Ok(())
}

pub fn output(parser: &mut Parser, path: Vec<u8>) {
    parser.options.output = values::path(path);
    parser.options.names_output = true;
}

pub fn group(parser: &mut Parser) {
    parser.options.dynamic_flags_1 |= elf::DF_1_GROUP;
    parser.options.allow_undefined = Some(false);
    parser.options.allow_library_undefined = Some(false);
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

/// Any other plugin is LLVM's, whose work Ingot does itself.
pub fn plugin(parser: &mut Parser, path: Vec<u8>) {
    let path = values::path(path);
    if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"liblto_plugin")) {
        parser.options.gcc_plugin = Some(path);
    }
}
