//! `--compress-debug-sections` and `--compress-sections`. Each section is cut into shards that threads compress by themselves.

use super::blocks::contents;
use super::encoding::append;
use crate::arch::Arch;
use crate::layout::Image;
use crate::options::{Compression, Options};
use crate::sections::OutputSection;
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_linker_common::Pattern;
use ingot_linker_common::collect::all_or_errors;
use miniz_oxide::deflate::core::{self as deflate, CompressorOxide, TDEFLFlush};
use object::{LittleEndian as LE, U32, U64, elf};
use rayon::prelude::*;

const SHARD_SIZE: usize = 1 << 20;
/// Deflate with a 32 KiB window, at its fastest.
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];

/// The new contents of each chosen section that gets smaller, with its index.
pub fn compress<A: Arch>(image: &Image<'_>, reporter: &Reporter) -> Result<Vec<(usize, Vec<u8>)>> {
    let mut choices = image.layout.sections.iter().filter_map(|section| choose(image.program.options, section));
    if let Some(it) = choices.find(|it| it.format == elf::ELFCOMPRESS_ZSTD && it.level > 1) {
        let warning = Diagnostic::new(format!("zstd's level {} is not supported, so level 1 is used", it.level));
        reporter.warn(&warning.remedy("for smaller sections, ask for zlib:9"));
    }
    let sections = image.layout.sections.par_iter().enumerate().filter(|(_, it)| it.file_size() > 0);
    let chosen = sections.filter_map(|(index, it)| Some((index, it, choose(image.program.options, it)?)));
    let packed = all_or_errors(chosen.map(|(index, section, compression)| {
        if section.has(elf::SHF_ALLOC) {
            let error = Diagnostic::new(format!("cannot compress {}, which is loaded", section.name.escape_ascii()));
            return Err(error.remedy("narrow the pattern of --compress-sections").into());
        }
        let bytes = pack::<A>(&contents::<A>(image, section)?, section.alignment, compression);
        Ok(((bytes.len() as u64) < section.size).then_some((index, bytes)))
    }))?;
    Ok(packed.into_iter().flatten().collect())
}

fn choose(options: &Options, section: &OutputSection<'_>) -> Option<Compression> {
    let is_match = |glob: &[u8]| Pattern::new(glob, false, false).is_ok_and(|it| it.matches(section.name));
    match options.compressed_sections.iter().rfind(|(glob, _)| is_match(glob)) {
        // No tool could read the file without its tables.
        _ if section.synthetic.is_some_and(|it| it.ends_file()) => None,
        Some(&(_, compression)) => compression,
        None => options.compression.filter(|_| section.name.starts_with(b".debug_") && !section.has(elf::SHF_ALLOC)),
    }
}

fn pack<A: Arch>(bytes: &[u8], alignment: u64, Compression { format, level }: Compression) -> Vec<u8> {
    let header = elf::CompressionHeader64 {
        ch_type: U32::new(LE, format),
        ch_reserved: U32::new(LE, 0),
        ch_size: U64::new(LE, bytes.len() as u64),
        ch_addralign: U64::new(LE, alignment),
    };
    let shards = bytes.par_chunks(SHARD_SIZE).enumerate().map(|(index, shard)| match format {
        elf::ELFCOMPRESS_ZSTD => ruzstd::encoding::compress_to_vec(shard, ruzstd::encoding::CompressionLevel::Fastest),
        _ => deflate_shard(shard, level, (index + 1) * SHARD_SIZE >= bytes.len()),
    });
    let mut packed = Vec::new();
    append(A::FORMAT, &mut packed, &header);
    let shards = shards.collect::<Vec<_>>().concat();
    match format {
        elf::ELFCOMPRESS_ZSTD => [packed, shards].concat(),
        _ => [&packed[..], &ZLIB_HEADER, &shards, &adler2::adler32_slice(bytes).to_be_bytes()].concat(),
    }
}

/// A flush ends on a byte boundary, so the shards join into one stream.
fn deflate_shard(shard: &[u8], level: u8, is_last: bool) -> Vec<u8> {
    let mut compressor =
        Box::new(CompressorOxide::new(deflate::create_comp_flags_from_zip_params(level.into(), -15, 0)));
    let mut packed = Vec::new();
    deflate::compress_to_output(
        &mut compressor,
        shard,
        if is_last { TDEFLFlush::Finish } else { TDEFLFlush::Sync },
        |bytes| {
            packed.extend(bytes);
            true
        },
    );
    packed
}
